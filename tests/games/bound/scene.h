/* What the games of known bottleneck need from a graphics API. Each links one implementation. */
#pragma once

#include <stdint.h>

enum {
    TARGET_SIDE = 64,
    /* 256 MiB in the first level, which is more than any cache holds. */
    LARGE_TEXTURE_LEVELS = 14,
};

/* The shaders' `load`. */
struct shader_load {
    int32_t vertex_rounds, pixel_rounds, fetches, frame;
};

/* Opens a window, and makes a square RGBA8 texture with this many mip levels, down to 1x1. */
void scene_init(uint32_t texture_levels);
/* Draws and presents a frame, without waiting for a refresh. */
void scene_draw(uint32_t triangles, struct shader_load load);
