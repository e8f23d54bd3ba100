/* The fake CUDA driver and CUPTI (tests/fake-cupti/fake.h) for the commands that a test starts. */
#pragma once

#include "tests/support/fake-nvml.h"

/* Starts the fake NVML too, with its own settings. */
void fake_cupti_start(const char *settings, const char *nvml_settings);
/* Running clients see the change at their next call. */
void fake_cupti_set(const char *settings, ...) GG_PRINTF(1, 2);
/* From now on NVIDIA's library answers the host calls. Skips the test without it. */
void fake_cupti_use_real_host(void);
/* After display_start() and fake_cupti_start(): lavapipe poses as the GPU, and the counters show
 * the work of each program that loads Vulkan by name. */
void fake_cupti_follow_vulkan(void);
/* How often a function has been called; "" counts all. */
size_t fake_cupti_calls(const char *function);
