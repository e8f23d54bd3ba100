/* Plays the monitor, so that a test sees a game's raw events and chooses the HUD's pixels. */
#pragma once

#include "common/protocol/protocol.h"
#include "tests/support/test.h"

struct stand_in {
    int listener, peer;
    struct gg_hello hello;
    int seals;
    struct gg_shared *shared;
    struct gg_event *events; /* all events drained from the ring so far */
    size_t event_count;
};

/* Listens on a socket of its own, and sets the variables that bring games to it. */
struct stand_in *stand_in_start(void);
/* Takes a game's hello and memory, and does not answer yet. */
void stand_in_accept(struct stand_in *monitor);
void stand_in_answer(struct stand_in *monitor, enum gg_link_state state, uint32_t features);
void stand_in_hang_up(struct stand_in *monitor);
/* Empties the ring into `events`. */
void stand_in_take(struct stand_in *monitor);
/* These keep taking events, and abort the test after a minute. */
void stand_in_wait_for_frames(struct stand_in *monitor, uint32_t more);
void stand_in_wait_for_exit(struct stand_in *monitor);
/* Publishes a panel of upright stripes of equal width. A colour is 0xRRGGBBAA, premultiplied. */
void stand_in_show(struct stand_in *monitor, struct gg_panel_layout layout, const uint32_t *stripes,
                   size_t count);
