/* A ring buffer of the latest frames, and the statistics that the HUD computes from them. */
#pragma once

#include "common/frame/frame.h"

#include <stddef.h>

#define GG_HISTORY_FRAMES 10000

/* Unknown numbers are NaN. */
struct gg_hud_stats {
    double fps;
    double low_fps; /* 1000 over the mean time of the slowest 1% of frames */
    double frame_ms;
    double cpu_ms;
    double gpu_ms;
    double displayed_ms, latency_ms; /* of the frames that were shown */
    double error_ms;                 /* their animation error, without its sign */
    double dropped_pct;
    enum gg_limit limit;
    char cpu_thread[GG_THREAD_NAME_SIZE]; /* the thread with most of the CPU time, or empty */
    bool generation;                      /* some of the frames were generated */
};

extern const struct gg_hud_stats gg_unknown_hud_stats;

/* Initialise with zeros. */
struct gg_frame_history {
    uint64_t count; /* of all frames ever added */
    struct gg_past_frame {
        uint64_t end_ns;
        float frame_ms;
        float cpu_ms;
        float gpu_ms;
        float displayed_ms, latency_ms, error_ms, dropped;
        uint8_t limit;     /* enum gg_limit */
        uint8_t overrides; /* as in gg_frame */
        uint16_t flags;    /* enum gg_frame_flag */
        char cpu_thread[GG_THREAD_NAME_SIZE];
    } frames[GG_HISTORY_FRAMES];
};

/* The frame time must be known and above zero. */
void gg_frame_history_add(struct gg_frame_history *history, const struct gg_frame *frame);
struct gg_hud_stats gg_frame_history_stats(const struct gg_frame_history *history);
