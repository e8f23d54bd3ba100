/* Sums the time of graphics calls that can stall a thread, for any graphics API. Thread-safe, with
 * no lock and no system call. */
#pragma once

#include "hud/common/link.h"

#define GG_COMPILE_FIELDS (GG_FIELD_BIT(GG_FIELD_COMPILE_TIME) | GG_FIELD_BIT(GG_FIELD_COMPILES))
#define GG_ALLOCATION_FIELDS                                                                       \
    (GG_FIELD_BIT(GG_FIELD_ALLOCATION_TIME) | GG_FIELD_BIT(GG_FIELD_ALLOCATED))
/* A present promises those of these fields whose calls the hooks can all see. */
#define GG_CALL_FIELDS                                                                             \
    (GG_FIELD_BIT(GG_FIELD_PRESENT_TIME) | GG_COMPILE_FIELDS | GG_ALLOCATION_FIELDS)

/* Call when the real call has returned. `count` and `bytes` are as in struct gg_call. */
void gg_timed_call_end(enum gg_call_kind kind, uint64_t begin_ns, uint32_t count, uint64_t bytes);
/* Counts time inside the real acquire or present call. */
void gg_timed_calls_add_present(uint64_t ns);
/* Sends the sums of these promised fields, and restarts all sums. Returns the fields that are 0,
 * for which it sends nothing. */
uint32_t gg_timed_calls_close_frame(uint32_t frame, uint32_t promised_fields);
