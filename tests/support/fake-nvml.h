/* The fake NVML (tests/fake-nvml/driver.h) for the commands that a test starts. */
#pragma once

#include "tests/support/process.h"

#define FAKE_NVML_ADDRESS "0000:01:00.0"

/* `age` is "new" or "old". The machine's own GPUs are hidden, and only NVML shows the fake. */
void fake_nvml_start(const char *age, const char *settings);
/* Sets the target of /proc/self/ns/pid. The default is the host's, wherever the test runs. */
void fake_nvml_enter_namespace(const char *name);
/* Running clients see the change at their next call. */
void fake_nvml_set(const char *settings);
/* Shows a GPU of NVIDIA's on the PCI bus, with no DRM node, and returns its folder. */
char *fake_nvml_add_to_bus(const char *address, const char *driver);
/* How often a function has been called; "" counts all. */
size_t fake_nvml_calls(const char *function);

/* The folder of NVIDIA's own toolkit that holds this file, such as "include/nvml.h". Skips the test
 * if there is none. */
char *nvidia_toolkit_with(const char *file);
