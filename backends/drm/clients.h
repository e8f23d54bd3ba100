/* Tracks the DRM clients that some processes have on one GPU, and sums their work. */
#pragma once

#include "backends/core/gpu.h"
#include "backends/drm/usage.h"

enum gg_engine_class {
    GG_MAIN_ENGINES, /* graphics and compute together */
    GG_GRAPHICS_ENGINES,
    GG_COMPUTE_ENGINES,
    GG_COPY_ENGINES,
    GG_VIDEO_ENGINES,
    GG_ENGINE_CLASS_COUNT,
};

struct gg_client {
    int32_t pid;
    int32_t descriptor;
    bool has_baseline;    /* gg_clients_read has read its engine times, and none had fallen */
    bool has_rocm_queues; /* its process has, and fdinfo leaves their work out */
    struct gg_drm_usage usage;
};

struct gg_clients {
    const struct gpugauge_gpu *gpu;
    struct gg_io *io;
    struct gg_client *items; /* each client id once */
    size_t count;
    bool allows_user_queues;     /* amdgpu does, and fdinfo leaves their work out */
    bool saw_node_without_usage; /* a process has the GPU open, but its fdinfo has no usage */
};

/* What the clients did between two reads. */
struct gg_client_work {
    double busy_ns[GG_ENGINE_CLASS_COUNT]; /* of the class's busiest engine */
    bool has_class[GG_ENGINE_CLASS_COUNT];
    bool is_uncounted[GG_ENGINE_CLASS_COUNT]; /* its work may bypass fdinfo; has_class is false */
    bool is_complete; /* false if a client has busy time but no baseline, or a total has fallen */
    double resident_bytes[GG_REGION_COUNT];
    bool has_region[GG_REGION_COUNT];
};

/* Adds the clients that a process has opened. False, with errno, if it cannot be inspected. */
bool gg_clients_scan(struct gg_clients *clients, int32_t pid);
/* Reads each client again, and forgets those that are closed. */
struct gg_client_work gg_clients_read(struct gg_clients *clients, uint64_t elapsed_ns);
void gg_clients_finish(struct gg_clients *clients);
