/* Where each revision of gpu_metrics keeps its fields. The kernel's structs are no use for this:
 * their layout depends on the compiler's word size. */
#pragma once

#include "backends/amd/table.h"

enum gg_amd_encoding {
    GG_AMD_WHOLE,
    GG_AMD_TENTHS,
    GG_AMD_HUNDREDTHS,
    GG_AMD_THOUSANDTHS,
    GG_AMD_Q16,
    GG_AMD_DEGREES, /* here and in CENTIDEGREES, 0 means that there is no sensor */
    GG_AMD_CENTIDEGREES,
    GG_AMD_ACTIVITY, /* this scale and SOCKET's depend on the chip */
    GG_AMD_SOCKET,
    GG_AMD_THROTTLER_BITS,
    GG_AMD_RESIDENCY, /* the target is a throttler */
};

/* If two fields have the same target, the first that is present is used. */
struct gg_amd_field {
    uint16_t location; /* the offset; in revision 1.9, the attribute's id */
    uint8_t target;
    uint8_t encoding;
    uint8_t width;  /* in bytes */
    uint16_t count; /* an array gives the mean of the elements that are present; 0 ends a list */
};

struct gg_amd_layout {
    uint8_t format, revision;
    uint16_t size; /* 0 for revision 1.9, which is self-describing */
    /* A revision that extends another shares its lists. Fields past `size` are skipped. */
    const struct gg_amd_field *lists[2];
};

/* NULL for an unknown revision. */
const struct gg_amd_layout *gg_amd_find_layout(unsigned format, unsigned revision);
