/* A fake NVML with one GPU, at 0000:01:00.0. It reads "key=value" words from the file that
 * FAKE_NVML names at every call; the last of a key counts. `fail:CALL=STATUS` and `delay:CALL=MS`
 * inject faults, and the CALL `any` stands for all that concern the GPU. Each call's name is added
 * to that file's name plus ".log". */
#pragma once

#include "backends/nvidia/abi.h"

#include <stddef.h>

/* Declares an exported function, and begins its definition. */
#define CALL(name, ...)                                                                            \
    __attribute__((visibility("default"))) int name(__VA_ARGS__);                                  \
    int name(__VA_ARGS__)

/* Leaves the function if it is to fail. */
#define ENTER(device)                                                                              \
    do {                                                                                           \
        int status = fake_enter(__func__, device);                                                 \
        if (status)                                                                                \
            return status;                                                                         \
    } while (0)

/* The room that a real driver asks for, however few processes there are. */
#define FAKE_SAMPLES 100

extern char fake_device;

int fake_enter(const char *call, const void *device);
double fake_setting(const char *key, double fallback);
uint64_t fake_now_us(void);
/* Fills in `samples`, and returns how many there are: another program's, and the busy game's. */
uint32_t fake_process_samples(struct gg_nvml_process_sample samples[FAKE_SAMPLES],
                              uint64_t since_us);
