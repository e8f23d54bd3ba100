/* What a PCI device id says about an Intel GPU. */
#pragma once

#include "common/base/macros.h"

struct gg_intel_platform {
    const char *chipset; /* as Intel's XML names it, in lower case */
    uint16_t version;    /* of the graphics core, times 100 */
    uint8_t tier;        /* the number in "GT2", or 0 where it does not matter */
    uint8_t eu_threads;
    uint8_t slice_stride; /* bits for each slice in the subslice mask of Intel's equations */
};

/* NULL for a GPU before Haswell, or one newer than this table. */
const struct gg_intel_platform *gg_intel_find_platform(uint16_t device_id);
/* NULL past the end. Neighbours may share a chipset. */
const struct gg_intel_platform *gg_intel_platform_at(size_t index);
