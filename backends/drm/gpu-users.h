/* The processes that have a GPU open, with each one's load and memory. */
#pragma once

#include <gpugauge.h>

/* Unknown values are NaN. */
struct gg_gpu_user {
    int32_t pid;
    char name[32];
    double load_pct; /* of the busier of the graphics and compute engines */
    double video_pct;
    double vram_mib;
    double gtt_mib;
};

struct gg_gpu_users;

/* `interval_ns` is the time between updates. NULL, with the last error set, on failure. */
struct gg_gpu_users *gg_gpu_users_create(const struct gpugauge_gpu *gpu, uint64_t interval_ns);
void gg_gpu_users_destroy(struct gg_gpu_users *users);
/* While idle, nothing is held that would keep the GPU awake. */
void gg_gpu_users_set_idle(struct gg_gpu_users *users, bool idle);
/* Measures the time since the previous update. On some drivers this wakes the GPU. */
void gg_gpu_users_update(struct gg_gpu_users *users);
/* NULL past the end. */
const struct gg_gpu_user *gg_gpu_users_at(const struct gg_gpu_users *users, size_t index);
/* Why the list may be incomplete, or NULL. */
const char *gg_gpu_users_caveat(const struct gg_gpu_users *users);
