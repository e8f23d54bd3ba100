#include "backends/nvidia/cupti/counters.h"

#include "common/base/text.h"

#include <stdio.h>

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"
#define PREFIX "cupti."

/* Where a pass cannot hold all that is wanted, the earlier rows win. */
/* clang-format off */
#define BUILT_IN(X) \
    X("sm_active_ns", GG_CUPTI_TIME, "sm__cycles_active" OF_PEAK) \
    X("pixel_warps_ns", GG_CUPTI_TIME, "tpc__warps_active_shader_ps_realtime" OF_PEAK) \
    X("vertex_warps_ns", GG_CUPTI_TIME, "tpc__warps_active_shader_vtg_realtime" OF_PEAK) \
    X("compute_warps_ns", GG_CUPTI_TIME, "tpc__warps_active_shader_cs_realtime" OF_PEAK) \
    X("warps_ns", GG_CUPTI_TIME, "sm__warps_active_realtime" OF_PEAK) \
    X("engine_active_ns", GG_CUPTI_TIME, "gr__cycles_active" OF_PEAK) \
    X("issue_ns", GG_CUPTI_TIME, "sm__inst_executed_realtime" OF_PEAK) \
    X("instructions", "", "sm__inst_executed_realtime.sum") \
    X("vram_read_bytes", "", "dram__bytes_read.sum", "dram__bytes_op_read.sum") \
    X("vram_written_bytes", "", "dram__bytes_write.sum", "dram__bytes_op_write.sum") \
    X("vram_reading_ns", GG_CUPTI_TIME, "dramc__read_throughput" OF_PEAK, \
      "dram__read_throughput" OF_PEAK) \
    X("vram_writing_ns", GG_CUPTI_TIME, "dramc__write_throughput" OF_PEAK, \
      "dram__write_throughput" OF_PEAK) \
    X("pcie_rx_bytes", "", "pcie__read_bytes.sum") \
    X("pcie_tx_bytes", "", "pcie__write_bytes.sum") \
    X("l2_hit_sectors", "lts__t_sectors.sum", "lts__average_t_sector_hit_rate_realtime.pct") \
    X("l2_sectors", "", "lts__t_sectors.sum") \
    X("l1_sectors", "", "l1tex__t_sectors.sum") \
    X("l1_hit_sectors", "", "l1tex__t_sectors_lookup_hit.sum")
#define USER(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)

#define AS_COUNTER(name, ...) {PREFIX name, GG_AMOUNT, 0},
#define AS_USER_COUNTER(number) AS_COUNTER("user" #number, 0)
const struct gg_counter gg_cupti_counters[GG_CUPTI_COUNTERS] = {
    AS_COUNTER(GG_CUPTI_TIME, 0) BUILT_IN(AS_COUNTER) USER(AS_USER_COUNTER)};

/* Each built-in metric that has a weight is a percentage of it. */
#define AS_TERM(name, weight, ...) {{__VA_ARGS__}, weight, sizeof(weight) > 1},
static const struct gg_cupti_term built_in[] = {BUILT_IN(AS_TERM)};
/* clang-format on */

_Static_assert(1 + GG_COUNT(built_in) == GG_CUPTI_FIRST_USER, "the user's counters follow ours");

/* NVIDIA's counts end in the way that units are combined. Rates and ratios have a further suffix.
 */
static bool adds_up(const char *name)
{
    return gg_has_suffix(name, ".sum") || gg_has_suffix(name, ".avg");
}

static bool copy_name(char copy[GG_CUPTI_NAME_SIZE], const char *name)
{
    return !strpbrk(name, " \t,") &&
           snprintf(copy, GG_CUPTI_NAME_SIZE, "%s", name) < GG_CUPTI_NAME_SIZE;
}

/* Reads "METRIC" or "METRIC * WEIGHT". */
static bool parse_term(struct gg_cupti_term *term, const char *text)
{
    char *rest = strdupa(text);
    const char *name = gg_next_item(&rest, "*");
    const char *weight = gg_next_item(&rest, "*");
    return name && copy_name(term->names[0], name) &&
           copy_name(term->weight, weight ? weight : "") && !gg_next_item(&rest, "*");
}

static bool define_by_config(struct gg_cupti_term *term, const char *key,
                             const struct gg_config *config, struct gg_cupti_failure *failure)
{
    static const char fix[] = "correct the metric file";
    if (!config)
        return gg_cupti_fail(failure, GPUGAUGE_FAILED, fix,
                             PREFIX "%s needs `config = NAME` before the formula", key);
    const char *text = gg_config_value(config, key);
    if (!text || !parse_term(term, text))
        return gg_cupti_fail(failure, GPUGAUGE_FAILED, fix,
                             "config %s needs `%s = METRIC` or `%s = METRIC * WEIGHT`",
                             config->name, key, key);
    const char *amount = *term->weight ? term->weight : term->names[0];
    if (!adds_up(amount) && strcmp(term->weight, GG_CUPTI_TIME) != 0)
        return gg_cupti_fail(
            failure, GPUGAUGE_FAILED,
            "use a count that ends in .sum or .avg; multiply a rate by " GG_CUPTI_TIME
            ", and a hit rate by its accesses",
            "config %s: %s does not add up over a frame", config->name, amount);
    return true;
}

bool gg_cupti_define(struct gg_cupti_term *term, size_t counter, const struct gg_config *config,
                     struct gg_cupti_failure *failure)
{
    if (counter < GG_CUPTI_FIRST_USER) {
        *term = built_in[counter - 1];
        return true;
    }
    struct gg_cupti_term parsed = {0};
    if (!define_by_config(&parsed, gg_cupti_counters[counter].name + strlen(PREFIX), config,
                          failure))
        return false;
    *term = parsed;
    return true;
}
