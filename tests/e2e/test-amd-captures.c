/* Real GPUs' sysfs, against the kernel's layout (expected.json) and LACT's own decoding. */
#include "tests/support/amd.h"

#include <glob.h>
#include <math.h>
#include <unistd.h>

#define MIB (1024.0 * 1024.0)

enum {
    CARD = 1,
    APU = 2,
    BOTH = CARD | APU
};

static const struct comparison {
    const char *metric;
    int chips;
    const char *table_keys[2]; /* in expected.json; the first that has a value counts */
    double table_factor;
    const char *lact_key;
    double lact_factor;
    double lact_tolerance; /* LACT drops fractions, and hwmon's power has a wrong one */
} comparisons[] = {
    {"gpu_load_pct", BOTH, {"gfx_activity_pct"}, 1, "busy_percent", 1, 0},
    {"mem_load_pct", CARD, {"mem_activity_pct"}, 1, NULL, 0, 0},
    {"video_load_pct", CARD, {"media_activity_pct"}, 1, NULL, 0, 0},
    {"gpu_clock_mhz", BOTH, {"gfxclk_mhz", "gfxclk_avg_mhz"}, 1, "clockspeed/gpu_clockspeed", 1, 1},
    {"amd_mean_clock_mhz", BOTH, {"gfxclk_avg_mhz"}, 1, NULL, 0, 0},
    {"mem_clock_mhz",
     BOTH,
     {"memclk_mhz", "memclk_avg_mhz"},
     1,
     "clockspeed/vram_clockspeed",
     1,
     0},
    {"gpu_temp_c", BOTH, {"temp_edge_c", "temp_gfx_c"}, 1, "temps/edge/current", 1, 0},
    {"gpu_temp_c", CARD, {NULL}, 0, "temps/1/current", 1, 0},
    {"gpu_hotspot_c", CARD, {"temp_hotspot_c"}, 1, "temps/junction/current", 1, 0},
    {"mem_temp_c", CARD, {"temp_mem_c"}, 1, "temps/mem/current", 1, 0},
    {"amd_soc_temp_c", APU, {"temp_soc_c"}, 1, NULL, 0, 0},
    {"amd_skin_temp_c", APU, {NULL}, 0, "temps/skin/current", 1, 1},
    {"amd_core_regulator_temp_c", CARD, {NULL}, 0, "temps/vrgfx/current", 1, 0},
    {"gpu_power_w", CARD, {"socket_power_w"}, 1, "power/average", 1, 0},
    {"package_power_w", APU, {"socket_power_w"}, 1, "power/average", 1, 0},
    {"amd_cpu_power_w", APU, {"cpu_power_w"}, 1, NULL, 0, 0},
    {"gpu_voltage_mv", CARD, {"gfx_voltage_v"}, 1000, "voltage/gpu", 1, 0},
    {"amd_soc_voltage_mv", CARD, {NULL}, 0, "voltage/sensors/soc", 1, 0},
    {"amd_soc_clock_mhz", CARD, {NULL}, 0, "clockspeed/sensors/SOCCLK", 1, 0},
    {"fan_rpm", CARD, {"fan_rpm"}, 1, "fan/speed_current", 1, 0},
    {"pcie_lanes", CARD, {"pcie_lanes"}, 1, NULL, 0, 0},
    {"pcie_speed_gt_s", CARD, {"pcie_gts"}, 1, NULL, 0, 0},
    {"amd_dram_read_mb_s", APU, {"dram_read_mb_s"}, 1, NULL, 0, 0},
    {"amd_dram_write_mb_s", APU, {"dram_write_mb_s"}, 1, NULL, 0, 0},
    {"vram_used_mib", BOTH, {NULL}, 0, "vram/used", 1 / MIB, 0},
    {"vram_total_mib", BOTH, {NULL}, 0, "vram/total", 1 / MIB, 0},
};

static json_t *read_if_present(const char *folder, const char *name)
{
    char *path = test_format("%s/%s", folder, name);
    return test_json(access(path, R_OK) == 0 ? test_read(path) : "{}");
}

static struct table *sample_tree(const char *tree, const char *metrics)
{
    return amd_sample("--root '%s' --metrics %s", test_data_path(test_format("sysfs/%s", tree)),
                      metrics);
}

static size_t compare(const char *folder, const struct table *row, const struct comparison *what)
{
    json_t *table = json_object_get(read_if_present(folder, "expected.json"), "values");
    json_t *value = NULL;
    for (size_t i = 0; i < 2 && what->table_keys[i] && !json_is_number(value); i++)
        value = json_object_get(table, what->table_keys[i]);
    double expected = json_number_value(value) * what->table_factor;
    /* Navi 33's current clock is stuck at 1200 MHz, so LACT's, from hwmon, is the true one. */
    if (strcmp(what->metric, "gpu_clock_mhz") == 0 && strstr(folder, "rx7600s"))
        value = NULL;
    double tolerance = 0.001;
    if (!json_is_number(value) && what->lact_key) {
        value = test_json_at(read_if_present(folder, "lact-stats.json"), what->lact_key);
        expected = json_number_value(value) * what->lact_factor;
        tolerance += what->lact_tolerance;
    }
    if (!json_is_number(value))
        return 0;
    double actual = table_number(row, 0, what->metric);
    /* LACT shows the 0 of a sensor that the card lacks. */
    bool lacks_sensor = expected == 0 && strstr(what->metric, "temp");
    CHECK_THAT(lacks_sensor ? isnan(actual) : fabs(actual - expected) <= tolerance,
               "%s: %s is %g, not %g", basename(folder), what->metric, actual, expected);
    return 1;
}

TEST(every_tree_gives_its_recorded_values)
{
    const char *metrics = "gpu_load_pct";
    for (size_t i = 1; i < GG_COUNT(comparisons); i++) {
        if (!strstr(metrics, comparisons[i].metric))
            metrics = test_format("%s,%s", metrics, comparisons[i].metric);
    }
    glob_t found;
    REQUIRE(glob(test_format("%s/amd-*/lact-stats.json", test_data_path("sysfs")), 0, NULL,
                 &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *folder = found.gl_pathv[i];
        *strrchr(folder, '/') = '\0';
        json_t *lact = read_if_present(folder, "lact-stats.json");
        int chip = test_json_at(lact, "voltage/sensors/northbridge") ? APU : CARD;
        struct table *row = sample_tree(basename(folder), metrics);
        size_t compared = 0;
        for (size_t j = 0; j < GG_COUNT(comparisons); j++)
            compared += comparisons[j].chips & chip ? compare(folder, row, &comparisons[j]) : 0;
        CHECK_THAT(compared >= 2, "%s: nothing to compare", folder);
    }
    globfree(&found);
}

TEST(a_card_without_hwmon_still_has_load_and_memory)
{
    struct table *row = sample_tree("amd-vega-procfs", "gpu_load_pct,vram_total_mib,gpu_temp_c");
    CHECK_EQUAL(table_number(row, 0, "gpu_load_pct"), 4);
    CHECK_EQUAL(table_number(row, 0, "vram_total_mib"), 8176);
    CHECK_TEXT(table_text(row, 0, "gpu_temp_c"), "");
}

TEST(an_idle_rdna3_card_is_not_called_hot)
{
    struct table *row = sample_tree("amd-rx7600s", "throttle_reasons,amd_throttle_word");
    CHECK_TEXT(table_text(row, 0, "throttle_reasons"), "none");
    CHECK_EQUAL(table_number(row, 0, "amd_throttle_word"), 2);
}

TEST(an_rdna_card_does_not_promise_pcie_packets)
{
    struct process *probe =
        process_run("gpugauge probe --json --root '%s'", test_data_path("sysfs/amd-rx6900xt"));
    CHECK(json_is_false(
        test_json_at(test_json(probe->out), "gpus/0/metrics/amd_pcie_rx_packets_hz/available")));
}

TEST(gpu_power_of_an_apu_never_includes_the_cpu)
{
    struct table *row = sample_tree("amd-phoenix", "gpu_power_w,amd_core_rail_power_w");
    CHECK_TEXT(table_text(row, 0, "gpu_power_w"), "");
    CHECK_EQUAL(table_number(row, 0, "amd_core_rail_power_w"), 0.585);
    CHECK_EQUAL(table_number(sample_tree("amd-strixpoint", "gpu_power_w"), 0, "gpu_power_w"),
                1.536);
}

/* Of every vendor: with all rules lifted, each metric must come out the same. */
TEST(no_rule_rejects_a_value_of_a_real_gpu)
{
    CHECK_EXIT(
        process_run("grep '^.rule ' '%s' >lifted.ini", test_source_path("metrics/90-rules.ini")),
        0);
    char *metrics = process_run("sed -n 's/^metrics = //p' '%s' | tr -d ' ' | paste -sd,",
                                test_source_path("metrics/90-rules.ini"))
                        ->out;
    metrics[strcspn(metrics, "\n")] = '\0';
    glob_t found;
    REQUIRE(glob(test_format("%s/*/sys", test_data_path("sysfs")), 0, NULL, &found) == 0);
    size_t values = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *options = test_format("--root '%s/..' --metrics %s", found.gl_pathv[i], metrics);
        struct process *probe =
            process_start("gpugauge probe --json --root '%s/..'", found.gl_pathv[i]);
        struct process *lifted = process_start(
            "gpugauge sample --count 1 --interval 100ms --metric-file lifted.ini %s", options);
        struct process *judged =
            process_run("gpugauge sample --count 1 --interval 100ms %s", options);
        CHECK_THAT(!strstr(judged->err, "[rule "), "%s: %s", found.gl_pathv[i], judged->err);
        CHECK(!strstr(process_wait(probe)->out, "[rule "));
        struct table *row = table_parse(judged->out), *raw = table_parse(process_wait(lifted)->out);
        for (size_t j = 1; j < row->columns; j++) {
            const char *own = table_text(row, 0, row->cells[j]);
            const char *unjudged = table_text(raw, 0, row->cells[j]);
            /* A value that is late on a busy machine is no rejection. */
            if (*own && *unjudged && ++values)
                CHECK_TEXT(own, unjudged);
        }
    }
    globfree(&found);
    CHECK(values > 200);
}
