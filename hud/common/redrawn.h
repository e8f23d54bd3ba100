/* Tells the targets that a game redraws all the time from those that it renders once and keeps. An
 * override would spoil the latter for good. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A target counts as redrawn once this many recent frames have drawn to it. */
#define GG_REDRAWN_FRAMES 4
/* The frames that count as recent. In OpenGL two targets may take turns. A Vulkan game may have one
 * for each of up to five swapchain images. */
#define GG_OPENGL_RECENT_FRAMES (2 * GG_REDRAWN_FRAMES)
#define GG_VULKAN_RECENT_FRAMES (5 * GG_REDRAWN_FRAMES)

/* Initialise with zeros. */
struct gg_target_history {
    uint32_t frame; /* of its latest draw */
    uint32_t drawn; /* bit n: it was drawn to n frames before that */
};

/* Bit n: it was drawn to n frames before `frame`. */
static inline uint32_t gg_target_history_at(struct gg_target_history history, uint32_t frame)
{
    const uint32_t age = frame - history.frame;
    return age < 32 ? history.drawn << age : 0;
}

static inline void gg_target_history_note(struct gg_target_history *history, uint32_t frame)
{
    *history = (struct gg_target_history){frame, gg_target_history_at(*history, frame) | 1};
}

/* Judges by the `recent_frames` before `frame`, which are at most 31. */
static inline bool gg_target_is_redrawn(struct gg_target_history history, uint32_t frame,
                                        uint32_t recent_frames)
{
    const uint32_t earlier = gg_target_history_at(history, frame) >> 1;
    return __builtin_popcount(earlier & ((1u << recent_frames) - 1)) >= GG_REDRAWN_FRAMES;
}
