/* CUPTI on one GPU. Each step fills in a reply without pointers, which is all that the source
 * learns, so that recordings can hold it. */
#pragma once

#include "backends/nvidia/cupti/clock.h"
#include "backends/nvidia/cupti/pass.h"

#define GG_CUPTI_MAX_BATCH 128

struct gg_cupti_device {
    const char *pci_address;
    struct gg_cupti_term terms[GG_CUPTI_COUNTERS]; /* what to look up or count */

    struct gg_cupti_library library;
    struct gg_cupti_chip chip;
    struct gg_cupti_choice choices[GG_CUPTI_COUNTERS];
    struct gg_cupti_pass pass;
    void *sampler;
    bool is_started;
    uint8_t *data;
    size_t data_size;
};

struct gg_cupti_setup_reply {
    struct gg_cupti_failure failure;
    char chip[16];
    struct gg_cupti_choice choices[GG_CUPTI_COUNTERS];
    struct gg_cupti_moment started;
};

struct gg_cupti_batch {
    int32_t result; /* CUPTI's; on failure there are no samples */
    uint32_t has_more;
    struct gg_cupti_moment decoded;
    struct gg_cupti_sample {
        uint64_t begin; /* on CUPTI's clock */
        uint64_t end;
        double amounts[GG_CUPTI_COUNTERS]; /* NaN for an impossible value */
    } samples[GG_CUPTI_MAX_BATCH];
};

/* These have the form that gg_io_query needs, with the device as context. */

/* Loads CUPTI and looks the terms up, without taking the counters. Gives a setup reply. */
ssize_t gg_cupti_probe(void *context, void *reply, size_t size);
/* Takes the counters, and starts to sample the terms. Gives a setup reply. */
ssize_t gg_cupti_start(void *context, void *reply, size_t size);
/* Gives a batch, cut off after its last sample. */
ssize_t gg_cupti_decode(void *context, void *reply, size_t size);

/* Lets go of the counters, and frees all. Harmless if nothing was started. */
void gg_cupti_stop(struct gg_cupti_device *device);
