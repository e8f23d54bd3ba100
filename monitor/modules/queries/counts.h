/* Pipeline statistics and performance counters (the "counts" of common/protocol/queries.h): their
 * names, and their sums over a frame's batches. */
#pragma once

#include "common/protocol/protocol.h"

#include <gpugauge.h>
#include <stdbool.h>

struct gg_driver_counter {
    const char *name; /* NULL past the end of a list */
    const char *driver_names;
    enum gg_counter_sum sum;
};

extern const struct gg_driver_counter gg_driver_counters[GG_COUNTER_LISTS][GG_COUNTER_LIMIT];

/* The name of the raw counter that a count feeds; NULL if there is no count of that number. */
const char *gg_count_name(size_t count);
/* Why no driver gives this count, or NULL. */
const char *gg_count_lack(size_t count);
/* `wanted` has a bit for each count. Returns the gg_feature bits that they need. */
uint32_t gg_counts_features(uint64_t wanted);
/* Fills in a request for each gg_counter_list. Captures get every counter that still fits. */
void gg_counts_request(uint64_t wanted, bool for_captures, struct gg_counter_request *requests);

struct gg_absence_reason {
    enum gpugauge_status status;
    const char *reason;
};

/* Accepts any value from the game, even one that is out of range. */
struct gg_absence_reason gg_query_problem_reason(unsigned problem);

struct gg_frame_counts {
    uint32_t frame;
    bool presented; /* the frame was presented, and all its work was timed */
    uint32_t batch_count;
    uint32_t reports[GG_COUNT_LIMIT];
    uint8_t problems[GG_COUNT_LIMIT];
    double sums[GG_COUNT_LIMIT];
};

/* Adds a present event or a counts event of this frame. The event's contents are not trusted. */
void gg_frame_counts_add(struct gg_frame_counts *counts, const struct gg_event *event);
/* GPUGAUGE_OK only if every batch of the frame has reported this count. */
struct gg_absence_reason gg_frame_counts_check(const struct gg_frame_counts *counts, size_t count);
