/* A running OA stream, whose reports become a source's samples. */
#pragma once

#include "backends/intel/forcewake.h"
#include "backends/intel/oa-driver.h"

/* Reports come at least this often, and at most twice as often. */
#define GG_OA_REPORT_NS GG_MILLISECOND

struct gg_oa_stream {
    struct gg_source *source;
    struct gg_oa_device *device;
    const struct gg_oa_program *program;
    const struct gg_oa_layout *layout;
    int file; /* -1 while closed */
    struct gg_forcewake forcewake;
    uint32_t period_ticks;
    struct gg_oa_clock clock;
    uint64_t now_ns;
    uint64_t committed_ns; /* where the last sample ended */

    uint8_t previous[GG_OA_MAX_REPORT_SIZE];
    bool has_previous;
    uint64_t totals[GG_OA_SLOTS]; /* since the last sample */
    const char *gap;              /* why the sample in progress is invalid, or NULL */
    bool loses_reports;
    uint64_t behind_since_ns; /* since when reads have had no recent report, or 0 */
    const char *fault;        /* why the unit must be programmed again, or NULL */

    bool group_has_moved[GG_OA_SLOTS + 1];
    uint64_t busy_clocks;

    uint8_t buffer[64 << 10];
};

enum gg_oa_step {
    GG_OA_STEP_CONFIG,
    GG_OA_STEP_OPEN
};

/* Loads the program and starts the unit. On failure, *step says which step the kernel refused. */
bool gg_oa_stream_open(struct gg_oa_stream *stream, enum gg_oa_step *step);
/* Commits a sample for each pending report. False if the stream has failed; then `fault` is set, or
 * else errno. */
bool gg_oa_stream_drain(struct gg_oa_stream *stream);
void gg_oa_stream_close(struct gg_oa_stream *stream);
/* Ends a sample at `end_ns`, or just after the previous sample if that is later. */
void gg_oa_stream_commit(struct gg_oa_stream *stream, uint64_t end_ns);
