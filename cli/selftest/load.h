/* A known load: batches of arithmetic, each timed by the GPU's own timestamps. Failure sets the
 * last error. */
#pragma once

#include <gpugauge.h>

struct gg_load;

enum gg_load_kind {
    GG_LOAD_DISPATCHES,
    GG_LOAD_DRAWS
};

struct gg_load_batch {
    uint64_t gpu_ns;  /* between its timestamps */
    uint64_t wall_ns; /* from its submission until the fence wait returned */
    uint64_t begin_ns;
};

/* On `gpu`, or with NULL on the first Vulkan device. On failure, errno is EIO if the device was
 * found but did not work. */
struct gg_load *gg_load_create(const struct gpugauge_gpu *gpu, enum gg_load_kind kind);
void gg_load_destroy(struct gg_load *load);
const char *gg_load_device_name(const struct gg_load *load);
/* Runs one batch and waits for it. Batches grow or shrink until they take about 10 ms. */
bool gg_load_run(struct gg_load *load, struct gg_load_batch *batch);
