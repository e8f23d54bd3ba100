#include "counters/catalog/catalog.h"
#include "tests/support/test.h"

#include <math.h>

static void release(void *catalog)
{
    gpugauge_catalog_destroy(catalog);
}

static struct gpugauge_catalog *create(void)
{
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    REQUIRE(catalog);
    return test_defer(release, catalog);
}

static const char *problems_of(const struct gpugauge_catalog *catalog)
{
    const char *all = "";
    for (size_t i = 0; i < gpugauge_catalog_problem_count(catalog); i++)
        all = test_format("%s%s\n", all, gpugauge_catalog_problem_at(catalog, i));
    return all;
}

static struct gpugauge_catalog *load(const char *text)
{
    struct gpugauge_catalog *catalog = create();
    test_write("my.ini", text);
    int result = gpugauge_catalog_load(catalog, "my.ini");
    CHECK_EQUAL(result, gpugauge_catalog_problem_count(catalog) ? -1 : 0);
    return catalog;
}

static const struct gpugauge_metric *metric_of(struct gpugauge_catalog *catalog, const char *name)
{
    const struct gpugauge_metric *metric = gpugauge_catalog_find_metric(catalog, name);
    REQUIRE(metric);
    return metric;
}

TEST(shipped_metrics_are_sound_and_described)
{
    struct gpugauge_catalog *catalog = create();
    CHECK_TEXT(problems_of(catalog), "");
    const struct gpugauge_metric *metric;
    for (size_t i = 0; (metric = gpugauge_catalog_metric_at(catalog, i)); i++)
        CHECK_THAT(gpugauge_metric_description(metric)[0], "%s has no description", metric->name);
    CHECK(gpugauge_catalog_find_set(catalog, "default"));
}

TEST(every_problem_is_reported_with_its_line)
{
    struct gpugauge_catalog *catalog = load("unit = ms\n"
                                            "[metric a]\n"
                                            "formula = frame.cuont + fsp\n"
                                            "unti = ms\n"
                                            "just words\n"
                                            "[metric b]\n"
                                            "formula = 1 +\n"
                                            "[metric empty]\n"
                                            "[metrik c]\n"
                                            "formula = 1\n"
                                            "[metric 9lives]\n"
                                            "[set mine]\n"
                                            "metrics = a, gpu_load\n"
                                            "[metric sound]\n"
                                            "formula = fps\n");
    CHECK_TEXT(problems_of(catalog),
               "my.ini:1: 'unit' stands before any section, such as [metric NAME]\n"
               "my.ini:3: unknown counter 'frame.cuont'; did you mean 'frame.count'?\n"
               "my.ini:3: unknown metric 'fsp'; did you mean 'fps'?\n"
               "my.ini:4: unknown key 'unti'; did you mean 'unit'?\n"
               "my.ini:5: expected 'key = value', a [section] or a # comment\n"
               "my.ini:7: expected a number, a name or '(' at the end of the formula\n"
               "my.ini:8: metric 'empty' has no formula\n"
               "my.ini:9: unknown section 'metrik'; the kinds are metric, set, rule, fault, "
               "config and file\n"
               "my.ini:11: '9lives' is no name: begin with a letter, and use at most 127 of "
               "a-z0-9_\n"
               "my.ini:13: unknown metric 'gpu_load'; did you mean 'gpu_load_pct'?\n");
    CHECK(!metric_of(catalog, "sound")->alternatives[0].problem);

    size_t count = gpugauge_catalog_problem_count(catalog);
    CHECK_EQUAL(gpugauge_catalog_define(catalog, "more", "sound * 2"), 0);
    CHECK_EQUAL(gpugauge_catalog_problem_count(catalog), count);
}

TEST(a_cycle_is_reported_at_the_users_line)
{
    CHECK_TEXT(problems_of(load("[metric vram_used_mib]\nformula = vram_used_pct\n")),
               "my.ini:2: the metrics form a cycle: vram_used_mib -> vram_used_pct -> "
               "vram_used_mib\n");
    CHECK_CONTAINS(problems_of(load("[metric a]\nformula = a + 1\n")), ":2: the metrics form");
}

TEST(nesting_is_limited_in_either_order)
{
    for (int length = 32; length <= 33; length++) {
        const char *upwards = "[metric m0]\nformula = 1\n";
        const char *downwards = upwards;
        for (int i = 1; i <= length; i++) {
            const char *link = test_format("[metric m%d]\nformula = m%d\n", i, i - 1);
            upwards = test_format("%s%s", upwards, link);
            downwards = test_format("%s%s", link, downwards);
        }
        CHECK_EQUAL(strstr(problems_of(load(upwards)), "limit of 32") != NULL, length > 32);
        CHECK_EQUAL(strstr(problems_of(load(downwards)), "limit of 32") != NULL, length > 32);
    }
}

TEST(files_read_alike_however_they_were_saved)
{
    static const char *const texts[] = {
        "[metric a]\nlabel = \"One; two #3\" # why\nformula =\xc2\xa0"
        "fps # what\n[set s]\nmetrics = \"a, fps\"\n",
        "[metric a]\nlabel = One; two #3\nformula = fps\n[set s]\nmetrics = a, fps\n",
        "\xef\xbb\xbf[metric a]\r\nlabel = One; two #3\r\n\r\nformula = fps\r\n[set s]\r\n"
        "metrics = a; fps",
        "[metric a]\rlabel = One; two #3\rformula = fps\r[set s]\rmetrics = a fps\r",
        " [ Metric  A ] # mine\n\tLabel: One; two #3 \n  FORMULA=FPS\n; x\n[SET s]\n"
        "metrics = A,\nmetrics = fps, a\n",
    };
    for (size_t i = 0; i < GG_COUNT(texts); i++) {
        struct gpugauge_catalog *catalog = load(texts[i]);
        CHECK_TEXT(problems_of(catalog), "");
        CHECK_TEXT(gpugauge_metric_label(metric_of(catalog, "a")), "One; two #3");
        CHECK_EQUAL(gpugauge_set_metric_count(gpugauge_catalog_find_set(catalog, "s")), 2);
    }
}

TEST(long_lines_are_whole_or_refused)
{
    struct gpugauge_catalog *catalog = load(
        test_format("[metric a]\ndescription = %03000d\nlabel = %04000d\nformula = 1\n", 1, 1));
    CHECK_EQUAL(strlen(gpugauge_metric_description(metric_of(catalog, "a"))), 3000);
    CHECK_TEXT(problems_of(catalog),
               "my.ini:3: the line is longer than the limit of 4000 characters\n");
}

TEST(what_cannot_be_read_says_why)
{
    struct gpugauge_catalog *catalog = load("[file]\nversion = 2\n[metric a]\nnew = 1\n");
    CHECK_TEXT(problems_of(catalog),
               "my.ini:2: format version '2' is not known; this gpugauge reads version 1\n");
    CHECK(!gpugauge_catalog_find_metric(catalog, "a"));

    test_write_bytes("wide.ini", "[\0m\0", 4);
    CHECK_EQUAL(gpugauge_catalog_load(catalog, "wide.ini"), -1);
    CHECK_CONTAINS(gpugauge_last_error(), "wide.ini:1: this is not UTF-8");
    CHECK_EQUAL(gpugauge_catalog_load(catalog, "none.ini"), -1);
    CHECK_TEXT(gpugauge_last_error(), "cannot open none.ini: No such file or directory");
}

TEST(users_files_add_and_override)
{
    test_write("config/gpugauge/metrics/a.ini", "[metric fps]\nprefer = later\nprefer = 2\n"
                                                "fallback = 3\n[set default]\nadd = later\n");
    test_write("config/gpugauge/metrics/b.INI", "[metric later]\nformula = 1\n"
                                                "[metric frame_ms]\nformula = 5\nformula = 6\n");
    test_write("config/gpugauge/metrics/b.ini~", "an editor's copy");
    struct gpugauge_catalog *catalog = create();
    const struct gpugauge_set *set = gpugauge_catalog_find_set(catalog, "default");
    size_t shipped = gpugauge_set_metric_count(set);
    CHECK_EQUAL(gpugauge_catalog_load_user(catalog), 0);
    CHECK_EQUAL(gpugauge_set_metric_count(set), shipped + 1);

    const struct gpugauge_metric *fps = metric_of(catalog, "fps");
    REQUIRE(fps->alternative_count == 4);
    CHECK_EQUAL(fps->alternatives[0].position.line, 2);
    CHECK_EQUAL(fps->alternatives[1].position.line, 3);
    CHECK_TEXT(fps->alternatives[2].position.file, "00-frame.ini");
    CHECK_EQUAL(metric_of(catalog, "frame_ms")->alternative_count, 2);
    CHECK_TEXT(gpugauge_metric_unit(metric_of(catalog, "frame_ms")), "ms");
}

TEST(masks_are_written_as_words)
{
    const struct gpugauge_metric *metric = metric_of(create(), "throttle_reasons");
    char text[64];
    CHECK_TEXT(gpugauge_metric_format(metric, 0, text, sizeof text), "none");
    CHECK_TEXT(gpugauge_metric_format(metric, 3, text, sizeof text), "power+thermal");
    CHECK_TEXT(gpugauge_metric_format(metric, NAN, text, sizeof text), "");
    CHECK_TEXT(gpugauge_metric_format(metric, 1024, text, sizeof text), "1024");
    CHECK_TEXT(gpugauge_metric_format(metric, 31, text, 4), "pow");
}

TEST(mistakes_in_rules_and_faults_have_a_line_and_a_cause)
{
    CHECK_TEXT(problems_of(load("[rule a]\n"
                                "metrics = gpu_temp, fan_rpm\n"
                                "plausible = valeu < hwmon.fan_rmp\n"
                                "reason = wild\n"
                                "[rule b]\n"
                                "plausible = value <\n"
                                "plausible = 1\n"
                                "[rule tempreature]\n"
                                "[rule c]\n"
                                "metrics = gpu_power_w\n"
                                "plausible = gpu_energy_j < 1\n"
                                "reason = wild\n")),
               "my.ini:2: unknown metric 'gpu_temp'; did you mean 'gpu_temp_c'?\n"
               "my.ini:3: unknown counter 'hwmon.fan_rmp'; did you mean 'hwmon.fan_rpm'?\n"
               "my.ini:3: unknown metric 'valeu'\n"
               "my.ini:5: rule 'b' has no 'metrics'\n"
               "my.ini:6: expected a number, a name or '(' at the end of the formula\n"
               "my.ini:7: a rule has one 'plausible': join them with &&, or add another rule\n"
               "my.ini:8: rule 'tempreature' is empty, but there is none of that name to lift\n"
               "my.ini:11: the metrics form a cycle: gpu_power_w -> gpu_energy_j -> gpu_power_w\n");
    static const char *const cases[][2] = {
        {"devises = 1002:15d8", ":4: unknown key 'devises'; did you mean 'devices'?"},
        {"devices = 15d8", ":4: '15d8' is no PCI id"},
        {"devices = 1002:745f-7440", ":4: '1002:745f-7440' is no PCI id"},
        {"devices = 1002:15d8x", ":4: '1002:15d8x' is no PCI id"},
        {"devices = ,", ":4: 'devices' is empty"},
        {"driver = xe, i915", ":4: 'driver' is one kernel driver"},
        {"kernel_from = 6", ":4: '6' is no kernel version"},
        {"kernel_before = 6,5", ":4: '6,5' is no kernel version"},
        {"kernel_before = 6.5-rc1", ":4: '6.5-rc1' is no kernel version"},
        {"kernel_from = 6.10\nkernel_before = 6.9", ":1: fault 'a' matches no kernel"},
        {"firmware_from = 55.50.0", ":4: '55.50.0' is no firmware version"},
        {"counters = gpu_temp_c", ":4: unknown counter 'gpu_temp_c'"},
        {"instead = frame.count", ":4: 'frame.count' comes from the game"},
        {"instead = amd.energy_j", ":1: fault 'a' needs an 'instead' of its counters' kind"},
        {"passive = maybe", ":4: 'passive' is yes or no"},
        {"reason =", ":1: fault 'a' has no 'reason'"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct gpugauge_catalog *catalog = load(
            test_format("[fault a]\ncounters = amd.fan_rpm\nreason = wild\n%s\n", cases[i][0]));
        CHECK_CONTAINS(problems_of(catalog), cases[i][1]);
        CHECK_EQUAL(gpugauge_catalog_define(catalog, "more", "1"), 0);
    }
}
