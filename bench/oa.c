/* The time to add one OA report to running totals, against libi915_perf in the same run. */
#include "backends/intel/oa-report.h"
#include "tests/support/oa-oracle.h"

#include <gpugauge.h>
#include <stdio.h>
#include <stdlib.h>

/* One read of the backend's buffer. */
#define REPORTS 248
#define RECORD_SIZE (ORACLE_RECORD_HEADER + 256)
#define PASSES 20
#define TRIALS 50
#define GOAL 4.0

static _Alignas(8) uint8_t records[REPORTS][RECORD_SIZE];

static uint64_t time_ours(const struct gg_oa_layout *layout, uint64_t totals[GG_OA_SLOTS])
{
    uint64_t began_ns = gpugauge_now_ns();
    for (size_t pass = 0; pass < PASSES; pass++) {
        for (size_t i = 1; i < REPORTS; i++)
            layout->accumulate(totals, records[i - 1] + ORACLE_RECORD_HEADER,
                               records[i] + ORACLE_RECORD_HEADER);
    }
    return gpugauge_now_ns() - began_ns;
}

/* The library gives one pair's growth. Adding that to totals is left out, in its favour. */
static uint64_t time_theirs(const struct oracle *oracle, const struct oracle_set *set)
{
    uint64_t growth[ORACLE_TOTALS];
    uint64_t began_ns = gpugauge_now_ns();
    for (size_t pass = 0; pass < PASSES; pass++) {
        for (size_t i = 1; i < REPORTS; i++)
            oracle->accumulate(growth, oracle->device, set, records[i - 1], records[i]);
    }
    return gpugauge_now_ns() - began_ns;
}

static bool sums_agree(const struct oracle *oracle, const struct oracle_set *set,
                       const struct gg_oa_layout *layout)
{
    uint64_t ours[GG_OA_SLOTS] = {0};
    uint64_t difference = 0;
    for (size_t i = 1; i < REPORTS; i++) {
        uint64_t growth[ORACLE_TOTALS];
        oracle->accumulate(growth, oracle->device, set, records[i - 1], records[i]);
        layout->accumulate(ours, records[i - 1] + ORACLE_RECORD_HEADER,
                           records[i] + ORACLE_RECORD_HEADER);
        for (size_t slot = 1; slot < ORACLE_TOTALS; slot++)
            difference += growth[slot];
    }
    for (size_t slot = 1; slot < GG_OA_SLOTS; slot++)
        difference -= ours[slot];
    return difference == 0;
}

static bool compare(const char *name, uint16_t device_id)
{
    uint8_t topology[256];
    oracle_write_topology(topology, 1, 4, 0);
    struct oracle oracle;
    const char *obstacle = oracle_open(&oracle, device_id, 0, 19200000, topology);
    const struct oracle_set *set = obstacle ? NULL : oracle_find_set(&oracle, "RenderBasic");
    const struct gg_oa_layout *layout = gg_oa_layout_of(gg_intel_find_platform(device_id), false);
    if (!set || !sums_agree(&oracle, set, layout)) {
        fprintf(stderr, "%s: %s\n", name, obstacle ? obstacle : "the sums differ");
        oracle_close(&oracle);
        return false;
    }
    uint64_t totals[GG_OA_SLOTS] = {0};
    uint64_t best[2] = {UINT64_MAX, UINT64_MAX};
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t ours_ns = time_ours(layout, totals), theirs_ns = time_theirs(&oracle, set);
        best[0] = GG_MIN(best[0], ours_ns);
        best[1] = GG_MIN(best[1], theirs_ns);
    }
    oracle_close(&oracle);
    double count = PASSES * (REPORTS - 1);
    double ratio = (double)best[1] / (double)best[0];
    printf("%-12s %8.1f %13.1f %8.1fx%s\n", name, (double)best[0] / count, (double)best[1] / count,
           ratio, ratio < GOAL ? "  below the goal of 4" : "");
    return true;
}

int main(void)
{
    uint64_t state = 1;
    for (size_t i = 0; i < sizeof records; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        records[i / RECORD_SIZE][i % RECORD_SIZE] = (uint8_t)(state >> 56);
    }
    printf("Nanoseconds for a report of random bytes, best of %d trials\n", TRIALS);
    printf("%-12s %8s %13s %9s\n", "layout", "gpugauge", "libi915_perf", "ratio");
    return compare("Haswell", 0x0412) && compare("Tiger Lake", 0x9a49) &&
                   compare("Meteor Lake", 0x7d55)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
