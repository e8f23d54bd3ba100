/* The processes on a GPU of NVIDIA's driver. NVML is asked on a thread of its own, at most once a
 * second, and less often while its calls are slow. */
#pragma once

#include "backends/drm/gpu-users.h"

struct gg_nvml_users;

/* NULL, with the last error set, on failure. */
struct gg_nvml_users *gg_nvml_users_create(const struct gpugauge_gpu *gpu, uint64_t interval_ns);
void gg_nvml_users_destroy(struct gg_nvml_users *users);
/* While idle, NVML is shut down, so that the GPU can sleep. */
void gg_nvml_users_set_idle(struct gg_nvml_users *users, bool idle);
/* Calls `found` for each process of the latest reading. Returns what that reading lacks and why, or
 * NULL. The text is valid until the next call. */
const char *gg_nvml_users_read(struct gg_nvml_users *users,
                               void (*found)(void *context, const struct gg_gpu_user *user),
                               void *context);
