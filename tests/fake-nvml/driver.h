/* A fake NVML with one GPU, at 0000:01:00.0. At every call it reads "key=value" words from the file
 * $FAKE_NVML; a key's last value wins. `fail:CALL=STATUS` and `delay:CALL=MS` inject faults, and
 * `fail:any` applies to every call but nvmlInit_v2 and nvmlShutdown. Each call's name is appended
 * to $FAKE_NVML.log. */
#pragma once

#include "backends/nvidia/abi.h"

#include <stddef.h>

/* Declares an exported function, and begins its definition. */
#define CALL(name, ...)                                                                            \
    __attribute__((visibility("default"))) int name(__VA_ARGS__);                                  \
    int name(__VA_ARGS__)

/* Logs the call, and returns from the calling function if the call is to fail. */
#define ENTER(device)                                                                              \
    do {                                                                                           \
        int status = fake_enter(__func__, device);                                                 \
        if (status)                                                                                \
            return status;                                                                         \
    } while (0)

/* The array length that a real driver demands, however few processes there are. */
#define FAKE_SAMPLES 100

extern char fake_device;

int fake_enter(const char *call, const void *device);
double fake_setting(const char *key, double fallback);
uint64_t fake_now_us(void);
/* Fills in `samples`, and returns how many there are: another program's, and the busy game's. */
uint32_t fake_process_samples(struct gg_nvml_process_sample samples[FAKE_SAMPLES],
                              uint64_t since_us);
