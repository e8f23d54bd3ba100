/* A fake CUDA driver and CUPTI, with a GPU at 0000:01:00.0 that is CUDA's device 1. Each call reads
 * "key=value" words from the file $FAKE_CUPTI, where a key's last value wins, and appends its name
 * to $FAKE_CUPTI.log. The keys:
 *
 *   chip, capability, cuda   "AD102", 89 and 12090 by default
 *   real=PATH                NVIDIA's CUPTI, which then answers the host calls
 *   fail:CALL, delay:CALL    an error to return, and milliseconds to sleep first
 *   clock_offset_ms          what is added to the timestamps, which are on CLOCK_REALTIME
 *   drift_ppm, latency_ms    how the timestamps drift, and how late samples can be decoded
 *   jitter_us                every second decode stamps its samples this much earlier
 *   lose_every=N, overflow=1 drops the sample of each Nth millisecond; sets the overflow flag
 *   work                     see work.c
 *   skew_ms                  samples hold the work of this much earlier
 *   blind=all|graphics       work of that kind is not counted */
#pragma once

#include "backends/nvidia/cupti/abi.h"

#include <stdbool.h>
#include <stdio.h>

#define FAKE_DEVICE 1
#define FAKE_INVALID_PARAMETER 1
#define FAKE_MS INT64_C(1000000)

/* Declares an exported function, and begins its definition. */
#define CALL(name, ...)                                                                            \
    __attribute__((visibility("default"))) int name(__VA_ARGS__);                                  \
    int name(__VA_ARGS__)

/* Logs the call, and returns from the calling function if the call is to fail. */
#define ENTER()                                                                                    \
    do {                                                                                           \
        int result = fake_enter(__func__);                                                         \
        if (result)                                                                                \
            return result;                                                                         \
    } while (0)

int fake_enter(const char *call);
/* Valid until this thread's next call. */
const char *fake_text(const char *key, const char *fallback);
double fake_number(const char *key, double fallback);
int64_t fake_now_ns(int clock);
/* Opens $FAKE_CUPTI with this suffix, as fopen does. */
FILE *fake_open(const char *suffix, const char *mode);

/* What the GPU did in a sample. The amounts are nanoseconds, weighted by the load. */
struct fake_work {
    double length_ns;
    double any;
    double graphics;
};

/* Reads the settings anew for the calls of fake_work_between that follow. */
void fake_work_refresh(void);
struct fake_work fake_work_between(int64_t begin_ns, int64_t end_ns);
/* The planted value of one of NVIDIA's metrics. False if it has none. */
bool fake_metric(const char *name, struct fake_work work, double *value);

/* A counter data image. */
struct fake_image {
    size_t count;
    struct fake_sample {
        uint64_t begin;
        uint64_t end;
        struct fake_work work;
    } samples[];
};

/* The passes that a configuration needs. */
size_t fake_passes(const uint8_t *image, size_t size);
