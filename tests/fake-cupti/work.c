/* What the fake GPU does, and what NVIDIA's metrics then show. The setting `work` is one of:
 *
 *   steady    full load, which is the default
 *   pattern   a cycle of 40 ms on CLOCK_MONOTONIC, as in `pattern` below
 *   vulkan    full load during the submissions that vulkan.c notes in $FAKE_CUPTI.work */
#include "tests/fake-cupti/fake.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"
#define STEP_NS (FAKE_MS / 20)
#define MAX_CHANGES 16384

/* The load in each 5 ms. */
static const double pattern[] = {1, 1, 0.5, 0.5, 1, 0.25, 0, 0};

enum planted_kind {
    SHARE,          /* at full load */
    GRAPHICS_SHARE, /* at full load of graphics work */
    COUNT,          /* in a millisecond of full load */
    HIT_RATE,       /* at full load; at no load it would be 50 points less */
};

static const struct {
    const char *name;
    enum planted_kind kind;
    double value;
} planted[] = {
    {"gr__cycles_active" OF_PEAK, SHARE, 96},
    {"sm__cycles_active" OF_PEAK, SHARE, 80},
    {"sm__inst_executed_realtime" OF_PEAK, SHARE, 32},
    {"sm__inst_executed_realtime.sum", COUNT, 4e6},
    {"sm__warps_active_realtime" OF_PEAK, SHARE, 56},
    {"tpc__warps_active_shader_ps_realtime" OF_PEAK, GRAPHICS_SHARE, 40},
    {"tpc__warps_active_shader_vtg_realtime" OF_PEAK, GRAPHICS_SHARE, 4},
    {"tpc__warps_active_shader_cs_realtime" OF_PEAK, SHARE, 12},
    {"dram__bytes_read.sum", COUNT, 200 << 20},
    {"dram__bytes_op_read.sum", COUNT, 200 << 20},
    {"dram__bytes_write.sum", COUNT, 80 << 20},
    {"dram__bytes_op_write.sum", COUNT, 80 << 20},
    {"dramc__read_throughput" OF_PEAK, SHARE, 20},
    {"dram__read_throughput" OF_PEAK, SHARE, 20},
    {"dramc__write_throughput" OF_PEAK, SHARE, 8},
    {"dram__write_throughput" OF_PEAK, SHARE, 8},
    {"pcie__read_bytes.sum", COUNT, 4 << 20},
    {"pcie__write_bytes.sum", COUNT, 1 << 20},
    {"lts__t_sectors.sum", COUNT, 1e6},
    {"lts__average_t_sector_hit_rate_realtime.pct", HIT_RATE, 90},
    {"l1tex__t_sectors.sum", COUNT, 4e6},
    {"l1tex__t_sectors_lookup_hit.sum", COUNT, 3e6},
    {"gr__dispatch_count.sum", COUNT, 8},
    {"sm__pipe_tensor_cycles_active_realtime" OF_PEAK, SHARE, 24},
};

static struct {
    char kind[16];
    char blind[16];
    int64_t skew_ns;
    struct change {
        int64_t ns;
        long work; /* 0 for none, 1 for compute, 2 for graphics */
    } changes[MAX_CHANGES];
    size_t change_count;
} plan;

void fake_work_refresh(void)
{
    snprintf(plan.kind, sizeof plan.kind, "%s", fake_text("work", "steady"));
    snprintf(plan.blind, sizeof plan.blind, "%s", fake_text("blind", ""));
    plan.skew_ns = (int64_t)(fake_number("skew_ms", 0) * FAKE_MS);
    plan.change_count = 0;
    FILE *file = fake_open(".work", "re");
    for (char line[64];
         file && plan.change_count < MAX_CHANGES && fgets(line, sizeof line, file);) {
        char *rest;
        int64_t ns = strtoll(line, &rest, 10);
        plan.changes[plan.change_count++] = (struct change){ns, strtol(rest, NULL, 10)};
    }
    if (file)
        fclose(file);
}

static double load_at(int64_t ns, bool *is_graphics)
{
    *is_graphics = true;
    if (strcmp(plan.kind, "pattern") == 0)
        return pattern[ns / (5 * FAKE_MS) % 8];
    if (strcmp(plan.kind, "vulkan") != 0)
        return 1;
    size_t i = plan.change_count;
    while (i && plan.changes[i - 1].ns > ns)
        i--;
    *is_graphics = i && plan.changes[i - 1].work == 2;
    return i && plan.changes[i - 1].work;
}

struct fake_work fake_work_between(int64_t begin_ns, int64_t end_ns)
{
    struct fake_work work = {.length_ns = (double)(end_ns - begin_ns)};
    for (int64_t ns = begin_ns; ns < end_ns && strcmp(plan.blind, "all") != 0; ns += STEP_NS) {
        bool is_graphics;
        double amount = load_at(ns - plan.skew_ns, &is_graphics) * STEP_NS;
        work.any += amount;
        work.graphics += is_graphics && strcmp(plan.blind, "graphics") != 0 ? amount : 0;
    }
    return work;
}

bool fake_metric(const char *name, struct fake_work work, double *value)
{
    for (size_t i = 0; i < sizeof planted / sizeof *planted; i++) {
        if (strcmp(planted[i].name, name) != 0)
            continue;
        double load = work.any / work.length_ns;
        const double values[] = {
            [SHARE] = planted[i].value * load,
            [GRAPHICS_SHARE] = planted[i].value * work.graphics / work.length_ns,
            [COUNT] = planted[i].value * work.any / FAKE_MS,
            [HIT_RATE] = load > 0 ? planted[i].value - 50 * (1 - load) : NAN,
        };
        *value = values[planted[i].kind];
        return true;
    }
    return false;
}
