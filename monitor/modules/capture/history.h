/* The recent frames that the game timed by pass (struct gg_pass_ring). Frames have the numbers of
 * their link. */
#pragma once

#include "monitor/modules/capture/nodes.h"

#include <glib.h>

/* Initialise with zeros. */
struct gg_pass_history {
    GQueue frames; /* the oldest first */
    size_t node_count;
    uint32_t position; /* in the ring */
};

void gg_pass_history_clear(struct gg_pass_history *history);
/* Takes the batches that are new in the ring. */
void gg_pass_history_read(struct gg_pass_history *history, const struct gg_pass_ring *ring);
void gg_pass_history_note_present(struct gg_pass_history *history, uint32_t number,
                                  const struct gg_present *present);
void gg_pass_history_forget_before(struct gg_pass_history *history, uint32_t number);
/* Copies the nodes of `count` frames from `first` on. False unless all their batches are here, and
 * none was slowed by timing its draws. */
bool gg_pass_history_copy(const struct gg_pass_history *history, uint32_t first, uint32_t count,
                          struct gg_nodes *nodes);
/* A bit for each gg_override that the frame's draws had. */
uint32_t gg_pass_history_overrides(const struct gg_pass_history *history, uint32_t number);
