/* What the scenarios need from a graphics API. Each program links one implementation. */
#pragma once

#include <stdbool.h>

enum {
    /* One llvmpipe tile, so that a software GPU keeps only one core busy. */
    LAYER_SIDE = 64,
    MAX_LAYERS = 20000,
};

/* Ends the program with status 1 unless `succeeded`. */
void require(bool succeeded, const char *what);

/* Opens a square window at the screen's top left. Presents do not wait for a refresh. */
void renderer_init(unsigned side);
void renderer_begin_frame(void);
/* Submits a number of blended squares, each shaded with some hundred dependent operations. */
void renderer_draw(unsigned layers);
/* Submits a fence behind what has been drawn. */
void renderer_set_fence(void);
/* Sleeps until the GPU passes that fence. Any thread may call it while the main thread waits. */
void renderer_wait_for_fence(void);
void renderer_present(void);
