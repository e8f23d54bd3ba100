/* The shipped rules over the real sources, whose samples the test commits at chosen times. */
#include "counters/sampler/internal.h"
#include "report/read/rules.h"
#include "tests/support/test.h"

#include <math.h>

#define HWMON "sys/class/drm/card0/device/hwmon/hwmon0/"
#define START_NS (100 * GG_SECOND)
#define STEP_NS (100 * GG_MILLISECOND)

static struct gpugauge_machine *machine;
static struct gpugauge_catalog *catalog;
static struct gpugauge_sampler *sampler;
static struct gpugauge_value values[4];

static void release(void *unused)
{
    (void)unused;
    gpugauge_sampler_destroy(sampler);
    gpugauge_catalog_destroy(catalog);
    gpugauge_machine_destroy(machine);
}

/* An Arc card with a critical power of 328 W. */
static void start(const char *names, const char *metric_file)
{
    static const char *const files[][2] = {
        {"temp1_input", "50000"},  {"fan1_input", "0"},          {"freq1_input", "0"},
        {"power1_label", "card"},  {"power1_crit", "328000000"}, {"power1_max", "150000000"},
        {"energy1_label", "card"}, {"energy1_input", "1"},
    };
    test_write("sys/class/drm/card0/device/uevent", "DRIVER=xe\nPCI_ID=8086:E20C\n");
    for (size_t i = 0; i < GG_COUNT(files); i++)
        test_write(test_format(HWMON "%s", files[i][0]), files[i][1]);
    test_write("my.ini", metric_file);
    machine = gpugauge_machine_create(".");
    catalog = gpugauge_catalog_create();
    CHECK_EQUAL(gpugauge_catalog_load(catalog, "my.ini"), 0);
    sampler = gpugauge_sampler_create(machine, gpugauge_machine_gpu_at(machine, 0), catalog);
    test_defer(release, NULL);
    char *rest = test_format("%s", names);
    for (char *name; (name = strtok_r(rest, " ", &rest));)
        REQUIRE(gpugauge_sampler_add_metric(sampler, name) >= 0);
    REQUIRE(gg_sampler_start_without_threads(sampler) == 0);
}

/* Sets a counter for its source's next sample. */
static struct gg_runner *stage(const char *counter, double number)
{
    struct gg_runner *runner;
    for (size_t i = 0; (runner = gg_sampler_runner_at(sampler, i)); i++) {
        for (size_t j = 0; j < runner->source.type->counter_count; j++) {
            if (strcmp(runner->source.type->counters[j].name, counter) == 0) {
                gg_source_set(&runner->source, j, number);
                return runner;
            }
        }
    }
    test_abort(__FILE__, __LINE__, "no source has %s", counter);
}

/* Adds `count` samples. Sample n ends n steps after the start. */
static void add(const char *counter, double number, unsigned count)
{
    while (count-- > 0) {
        struct gg_runner *runner = stage(counter, number);
        gg_source_commit(&runner->source,
                         runner->last_end_ns ? runner->last_end_ns + STEP_NS : START_NS);
    }
}

static double read_steps(double begin, double end)
{
    REQUIRE(gpugauge_sampler_read(sampler, START_NS + (uint64_t)(begin * STEP_NS),
                                  START_NS + (uint64_t)(end * STEP_NS), values) == 0);
    return values[0].number;
}

TEST(a_wild_reading_is_left_out_of_a_mean)
{
    start("gpu_temp_c", "");
    add("hwmon.chip_temp_c", 60, 10);
    add("hwmon.chip_temp_c", 0, 1);
    add("hwmon.chip_temp_c", 70, 9);
    add("hwmon.chip_temp_c", 191, 1);
    CHECK_EQUAL(read_steps(0, 20), 65);
    CHECK_EQUAL(values[0].samples, 18);
    CHECK(isnan(read_steps(10.1, 10.2)));
    CHECK_TEXT(values[0].reason,
               "hwmon gave an implausible value: a temperature outside -200 to 150 C, or the 0 C "
               "of a sensor that is not there [rule temperature]");
    CHECK_EQUAL(read_steps(11.1, 11.2), 70);
}

TEST(a_sensor_that_is_mostly_wild_is_not_believed_until_it_recovers)
{
    start("gpu_temp_c", "");
    add("hwmon.chip_temp_c", 0, 7);
    add("hwmon.chip_temp_c", 60, 14);
    CHECK(isnan(read_steps(0, 10)));
    gpugauge_sampler_describe(sampler, 0, values);
    CHECK_CONTAINS(values[0].reason, "[rule temperature]");
    CHECK_EQUAL(read_steps(10, 20), 60);
    gpugauge_sampler_describe(sampler, 0, values);
    CHECK_EQUAL(values[0].status, GPUGAUGE_OK);
}

TEST(true_readings_may_have_a_mean_that_a_reading_may_not)
{
    start("gpu_temp_c", "");
    add("hwmon.chip_temp_c", 2, 6);
    add("hwmon.chip_temp_c", -2, 5);
    CHECK_EQUAL(read_steps(0, 10), 0);
}

TEST(a_leap_of_energy_does_not_hide_in_a_long_interval)
{
    start("gpu_power_w gpu_energy_j", "");
    add("hwmon.card_energy_j", 10, 30);
    add("hwmon.card_energy_j", 1000, 1);
    add("hwmon.card_energy_j", 10, 20);
    CHECK_NEAR(read_steps(0, 20), 100, 1e-9);
    CHECK_NEAR(values[1].number, 200, 1e-9);
    CHECK(isnan(read_steps(0, 50)));
    CHECK_CONTAINS(values[0].reason, "[rule power-ceiling]");
    CHECK(isnan(values[1].number));
    CHECK_TEXT(values[1].reason, values[0].reason);
}

TEST(a_spike_and_an_energy_counter_that_steps_are_true)
{
    start("gpu_power_w", "");
    add("hwmon.card_energy_j", 20, 2);
    add("hwmon.card_energy_j", 60, 1);
    add("hwmon.card_energy_j", 1, 5);
    add("hwmon.card_energy_j", 120, 1);
    add("hwmon.card_energy_j", 1, 2);
    CHECK_NEAR(read_steps(1.5, 1.51), 600, 1e-3);
    CHECK_NEAR(read_steps(0, 10), 207, 1e-9);
}

TEST(another_counter_of_the_same_source_takes_over)
{
    test_write(HWMON "energy2_label", "pkg");
    test_write(HWMON "energy2_input", "1");
    start("gpu_power_w", "");
    static const double card_joules[] = {12, 12, 387};
    for (size_t i = 0; i < GG_COUNT(card_joules); i++) {
        stage("hwmon.chip_energy_j", 9);
        add("hwmon.card_energy_j", card_joules[i], 1);
    }
    CHECK_NEAR(read_steps(0, 1), 120, 1e-9);
    CHECK_NEAR(read_steps(1, 2), 90, 1e-9);
}

TEST(no_other_source_is_started_just_in_case)
{
    start("gpu_temp_c", "[metric gpu_temp_c]\nfallback = cputemp.package_temp_c\n");
    CHECK_TEXT(gg_sampler_runner_at(sampler, 0)->source.type->name, "hwmon");
    CHECK(!gg_sampler_runner_at(sampler, 1));
}

TEST(a_bound_may_be_another_metric_and_is_void_while_that_is_unknown)
{
    start("gpu_power_w", "[rule mine]\nmetrics = gpu_power_w\nreason = too much\n"
                         "plausible = value <= 2 * gpu_power_limit_w\n");
    add("hwmon.card_energy_j", 40, 11);
    CHECK_NEAR(read_steps(0, 10), 400, 1e-9);
    add("hwmon.power_limit_w", 150, 11);
    CHECK(isnan(read_steps(0, 10)));
    CHECK_TEXT(values[0].reason, "hwmon-power gave an implausible value: too much [rule mine]");
}

TEST(a_metric_whose_formulas_are_replaced_leaves_earlier_rules_behind)
{
    start("gpu_temp_c", "[metric gpu_temp_c]\nunit = K\nformula = hwmon.chip_temp_c + 273\n");
    add("hwmon.chip_temp_c", 60, 2);
    CHECK_EQUAL(read_steps(0, 1), 333);
}

TEST(extreme_hardware_is_plausible_and_failures_are_not)
{
    static const struct {
        const char *metric;
        double true_values[3], false_values[2];
    } cases[] = {
        {"gpu_load_pct", {0, 100, 101}, {655, -1}},
        {"gpu_temp_c", {-180, 1, 115}, {0, 511}},
        {"cpu_temp_c", {-190, 30, 110}, {0, 255}},
        {"gpu_power_w", {0, 1000, 1400}, {3868, -1}},
        {"gpu_clock_mhz", {0, 6, 4500}, {65535, -1}},
        {"cpu_clock_mhz", {400, 6200, 9100}, {65535, 4294967}},
        {"mem_clock_mhz", {0, 96, 17001}, {6, 65535}},
        {"gpu_voltage_mv", {0, 6, 1600}, {65535, -1}},
        {"fan_rpm", {0, 3000, 15000}, {65535, -1}},
        {"vram_used_mib", {0, 24576, 294912}, {1.7e13, -1}},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct gg_sensor_rules *rules = gg_sensor_rules_create(cases[i].metric);
        for (size_t j = 0; j < 3; j++)
            CHECK_THAT(gg_sensor_rules_allow(rules, cases[i].true_values[j]), "%s rejects %g",
                       cases[i].metric, cases[i].true_values[j]);
        for (size_t j = 0; j < 2; j++)
            CHECK_THAT(!gg_sensor_rules_allow(rules, cases[i].false_values[j]), "%s allows %g",
                       cases[i].metric, cases[i].false_values[j]);
        gg_sensor_rules_destroy(rules);
    }
}
