/* The sampler over scripted sources, which take the place of the backends and shipped metrics. */
#include "backends/backends.h"
#include "backends/core/source.h"
#include "tests/support/test.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    LEVEL,
    WORK,
    UNITS,
    DENIED
};
static const struct gg_counter chip_counters[] = {
    [LEVEL] = {.name = "chip.level", .kind = GG_LEVEL},
    [WORK] = {.name = "chip.work", .kind = GG_AMOUNT},
    [UNITS] = {.name = "chip.units", .kind = GG_CONSTANT},
    [DENIED] = {.name = "chip.denied", .kind = GG_LEVEL},
};
static const struct gg_counter slow_counters[] = {{.name = "slow.work", .kind = GG_AMOUNT}};

static struct script {
    atomic_int chip_opens, chip_reads, chip_rests, slow_opens;
    atomic_bool chip_busy, slow_stuck, work_wanted;
} script;

static void open_chip(struct gg_source *source)
{
    script.chip_opens++;
    gg_source_offer(source, GG_ALL_COUNTERS);
    gg_source_set(source, UNITS, 4);
    gg_source_absent(source, DENIED, GPUGAUGE_PERMISSION, "ask nicely", "not for you");
}

static void read_chip(struct gg_source *source)
{
    script.chip_reads++;
    script.work_wanted = gg_source_wants(source, WORK);
    uint64_t now_ns = gpugauge_now_ns();
    gg_source_set(source, LEVEL, 42);
    gg_source_set_total(source, WORK, (double)now_ns / 4);
    if (script.chip_busy)
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_IN_USE, NULL, "taken");
    gg_source_commit(source, now_ns);
}

static void rest_chip(struct gg_source *source)
{
    (void)source;
    script.chip_rests++;
}

static bool chip_accepts(struct gg_source *source, const struct gg_config *config)
{
    (void)source;
    return strcmp(gg_config_value(config, "chip"), "ours") == 0;
}

static void open_slow(struct gg_source *source)
{
    script.slow_opens++;
    gg_source_offer(source, 0);
}

static void read_slow(struct gg_source *source)
{
    while (script.slow_stuck)
        test_sleep_ms(5);
    gg_source_set(source, 0, 1);
}

static const struct gg_source_type chip = {
    .name = "chip",
    .counters = chip_counters,
    .counter_count = GG_COUNT(chip_counters),
    .method = GPUGAUGE_COUNTED,
    .period_ns = 2 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .commits_itself = true,
    .open = open_chip,
    .accepts_config = chip_accepts,
    .read = read_chip,
    .suspend = rest_chip,
};
static const struct gg_source_type slow = {
    .name = "slow",
    .counters = slow_counters,
    .counter_count = 1,
    .method = GPUGAUGE_COUNTED,
    .period_ns = 100 * GG_MILLISECOND,
    .open = open_slow,
    .read = read_slow,
};

extern const struct gg_source_type *const gg_game_sources[];

const struct gg_source_type *gg_source_type_at(size_t index)
{
    const struct gg_source_type *types[] = {&chip, &slow, gg_game_sources[0]};
    return index < GG_COUNT(types) ? types[index] : NULL;
}

extern const char gg_shipped_metrics[];
const char gg_shipped_metrics[] =
    "scripted.ini\0"
    "[metric level]\nformula = chip.denied\nformula = chip.level\nformula = slow.work\n"
    "[metric load]\nformula = 100 * chip.work / elapsed_ns\n"
    "[metric per_unit]\nformula = load / chip.units\n"
    "[metric denied]\nformula = chip.level + chip.denied\n"
    "[metric by_zero]\nformula = chip.level / (chip.level - 42)\n"
    "[metric broken]\nformula = chip.nothing\n"
    "[metric big_only]\nrequire = chip.units > 4\nformula = chip.level\n"
    "[metric slow]\nformula = slow.work\n"
    "[metric frame]\nformula = frame.number\n"
    "[metric frame_ns]\nformula = frame.time_ns / frame.count\n"
    "[metric busy]\nformula = frame.gpu_busy_ns / frame.time_ns\n"
    "[metric thrifty]\npassive = yes\nformula = per_unit\npassive = no\nformula = slow.work\n"
    "[metric only_passive]\npassive = Yes\nconfig = a\nformula = chip.level\n"
    "[metric twice_passive]\nformula = 2 * only_passive\n"
    "[config a]\nchip = ours\n[config b]\nchip = ours\n[config c]\nchip = theirs\n"
    "[metric in_a]\nconfig = a\nformula = chip.level\n"
    "[metric in_b]\nconfig = b\nformula = chip.level\n"
    "[metric in_c]\nconfig = c\nformula = chip.level\n\0";

static struct gpugauge_machine machine = {.root = "."};
static const struct gpugauge_gpu gpu = {.machine = &machine, .device_path = "/gpu"};
static struct gpugauge_catalog *catalog;
static struct gpugauge_sampler *sampler;
static struct gpugauge_value values[8];

static void release(void *unused)
{
    (void)unused;
    script.slow_stuck = false;
    gpugauge_sampler_destroy(sampler);
    gpugauge_catalog_destroy(catalog);
    script = (struct script){0};
}

static void prepare(const char *names)
{
    catalog = gpugauge_catalog_create();
    sampler = gpugauge_sampler_create(&machine, &gpu, catalog);
    test_defer(release, NULL);
    char *suspend = test_format("%s", names);
    for (char *name; (name = strtok_r(suspend, " ", &suspend));)
        REQUIRE(gpugauge_sampler_add_metric(sampler, name) >= 0);
    REQUIRE(gpugauge_sampler_prepare(sampler) == 0);
}

static void start(const char *names)
{
    prepare(names);
    REQUIRE(gpugauge_sampler_start(sampler) == 0);
}

/* Reads spans of 20 ms until the first value has this status. */
static void read_until(enum gpugauge_status status)
{
    for (int i = 0; i < 1000; i++) {
        uint64_t begin_ns = gpugauge_now_ns();
        test_sleep_ms(20);
        uint64_t end_ns = gpugauge_now_ns();
        gpugauge_sampler_flush(sampler, GG_SECOND);
        gpugauge_sampler_read(sampler, begin_ns, end_ns, values);
        if (values[0].status == status)
            return;
    }
    test_abort(__FILE__, __LINE__, "the status stayed %s", gpugauge_status_name(values[0].status));
}

TEST(values_say_how_they_were_obtained)
{
    start("per_unit level load");
    read_until(GPUGAUGE_OK);
    CHECK_NEAR(values[0].number, 6.25, 0.001);
    CHECK_EQUAL(values[1].number, 42);
    CHECK_EQUAL(values[1].method, GPUGAUGE_HELD);
    CHECK_TEXT(values[1].source, "chip");
    CHECK_NEAR(values[2].number, 25, 0.001);
    CHECK(values[2].window_ns >= 20 * GG_MILLISECOND);
}

TEST(only_what_is_needed_is_opened_and_read)
{
    prepare("level");
    CHECK_EQUAL(script.chip_reads, 0);
    gpugauge_sampler_start(sampler);
    read_until(GPUGAUGE_OK);
    CHECK_EQUAL(script.slow_opens, 0);
    CHECK(!script.work_wanted);
    CHECK_EQUAL(gpugauge_sampler_add_metric(sampler, "level"), 0);
    CHECK_EQUAL(gpugauge_sampler_add_metric(sampler, "load"), -1);
}

TEST(a_passive_formula_starts_no_source)
{
    start("thrifty only_passive");
    read_until(GPUGAUGE_OK);
    CHECK_TEXT(values[0].source, "slow");
    CHECK_CONTAINS(values[1].reason, "only beside other");
    CHECK_EQUAL(script.chip_opens, 0);
}

TEST(a_passive_formula_is_used_where_its_source_is_read_anyway)
{
    start("load thrifty twice_passive");
    read_until(GPUGAUGE_OK);
    CHECK_NEAR(values[1].number, 6.25, 0.001);
    CHECK_EQUAL(values[2].number, 84);
}

TEST(a_passive_formula_does_not_choose_the_config)
{
    start("only_passive in_b");
    read_until(GPUGAUGE_IN_USE);
    CHECK_EQUAL(values[1].number, 42);
}

TEST(what_is_missing_has_a_reason_and_no_number)
{
    start("by_zero denied broken big_only busy");
    read_until(GPUGAUGE_UNDEFINED);
    static const enum gpugauge_status statuses[] = {GPUGAUGE_UNDEFINED, GPUGAUGE_PERMISSION,
                                                    GPUGAUGE_FAILED, GPUGAUGE_UNSUPPORTED,
                                                    GPUGAUGE_NEEDS_GAME};
    for (size_t i = 0; i < GG_COUNT(statuses); i++) {
        CHECK_EQUAL(values[i].status, statuses[i]);
        CHECK(isnan(values[i].number) && values[i].reason);
    }
    CHECK_TEXT(values[1].fix, "ask nicely");
    CHECK_CONTAINS(values[2].reason, "unknown counter 'chip.nothing'");
}

TEST(a_share_of_a_longer_sample_is_called_held)
{
    start("slow");
    read_until(GPUGAUGE_OK);
    uint64_t end_ns = gpugauge_sampler_settled_ns(sampler);
    gpugauge_sampler_read(sampler, end_ns - 2, end_ns - 1, values);
    CHECK_EQUAL(values[0].status, GPUGAUGE_OK);
    CHECK_EQUAL(values[0].method, GPUGAUGE_HELD);
    CHECK(values[0].window_ns > 1);
}

TEST(a_stuck_source_delays_no_other)
{
    script.slow_stuck = true;
    start("load slow");
    uint64_t begin_ns = gpugauge_now_ns();
    read_until(GPUGAUGE_OK);
    CHECK_EQUAL(values[1].status, GPUGAUGE_NOT_SAMPLED);
    for (int i = 0; i < 1000 && gpugauge_sampler_settled_ns(sampler) <= begin_ns; i++)
        test_sleep_ms(10);
    CHECK(gpugauge_sampler_settled_ns(sampler) > begin_ns);
}

TEST(a_passing_failure_is_a_gap_and_no_spike)
{
    start("load");
    script.chip_busy = true;
    read_until(GPUGAUGE_IN_USE);
    script.chip_busy = false;
    read_until(GPUGAUGE_OK);
    CHECK_NEAR(values[0].number, 25, 0.001);
}

TEST(a_sleeping_gpu_is_not_touched_until_it_wakes)
{
    test_write("gpu/power/runtime_status", "suspended\n");
    start("per_unit in_a");
    read_until(GPUGAUGE_ASLEEP);
    CHECK_EQUAL(script.chip_opens + script.chip_reads, 0);
    test_write("gpu/power/runtime_status", "active\n");
    read_until(GPUGAUGE_OK);
    CHECK_NEAR(values[0].number, 6.25, 0.001);
    CHECK_EQUAL(values[1].number, 42);
}

TEST(an_idle_sampler_lets_the_gpu_sleep)
{
    start("level");
    read_until(GPUGAUGE_OK);
    gpugauge_sampler_set_idle(sampler, true);
    read_until(GPUGAUGE_NOT_SAMPLED);
    int reads = script.chip_reads;
    read_until(GPUGAUGE_NOT_SAMPLED);
    CHECK_EQUAL(script.chip_reads, reads);
    CHECK_EQUAL(script.chip_rests, 1);
    gpugauge_sampler_set_idle(sampler, false);
    read_until(GPUGAUGE_OK);
}

TEST(one_config_is_counted_at_a_time)
{
    prepare("in_b in_c in_a");
    gpugauge_sampler_describe(sampler, 2, values);
    CHECK_EQUAL(values[0].status, GPUGAUGE_OK);
    gpugauge_sampler_start(sampler);
    read_until(GPUGAUGE_OK);
    CHECK_EQUAL(values[1].status, GPUGAUGE_UNSUPPORTED);
    CHECK_EQUAL(values[2].status, GPUGAUGE_IN_USE);
}

TEST(fed_frames_are_summed_before_the_formula)
{
    start("busy frame frame_ns");
    int slot = gpugauge_sampler_feed_slot(sampler, "frame.gpu_busy_ns");
    CHECK_EQUAL(gpugauge_sampler_feed_slot(sampler, "frame.pixels"), -1);
    static const uint64_t ends_ns[] = {1000, 1000, 1100, 2000};
    for (size_t i = 1; i < GG_COUNT(ends_ns); i++) {
        gpugauge_sampler_feed_number(sampler, slot, 100);
        gpugauge_sampler_feed_frame(sampler, ends_ns[i - 1], ends_ns[i]);
    }
    gpugauge_sampler_feed_absence(sampler, slot, GPUGAUGE_GAP, "untimed");
    gpugauge_sampler_feed_frame(sampler, 2000, 3000);

    gpugauge_sampler_read(sampler, 1000, 1000, values);
    CHECK_EQUAL(values[1].number, 0);
    CHECK_EQUAL(values[2].status, GPUGAUGE_NOT_SAMPLED);
    gpugauge_sampler_read(sampler, 1000, 2000, values);
    CHECK_EQUAL(values[0].number, 0.2);
    CHECK_EQUAL(values[0].method, GPUGAUGE_COUNTED);
    CHECK_EQUAL(values[2].number, 500);
    gpugauge_sampler_read(sampler, 2000, 3000, values);
    CHECK_TEXT(values[0].reason, "untimed");
    CHECK_EQUAL(values[1].number, 3);
}

TEST(a_flood_of_frames_is_kept_only_so_far_back)
{
    start("frame_ns");
    const uint64_t end_ns = 100000, kept_ns = end_ns - 65536;
    for (uint64_t begin_ns = 0; begin_ns < end_ns; begin_ns++)
        gpugauge_sampler_feed_frame(sampler, begin_ns, begin_ns + 1);
    gpugauge_sampler_read(sampler, kept_ns, end_ns, values);
    CHECK_EQUAL(values[0].number, 1);
    gpugauge_sampler_read(sampler, kept_ns - 1, end_ns, values);
    CHECK_EQUAL(values[0].status, GPUGAUGE_GAP);
    CHECK_CONTAINS(values[0].reason, "further back");
}

static void *mark_frames(void *unused)
{
    struct gpugauge_value own[2];
    for (int i = 0; i < 500; i++) {
        gpugauge_sampler_mark_frame(sampler);
        gpugauge_sampler_read(sampler, 0, gpugauge_sampler_settled_ns(sampler), own);
        gpugauge_sampler_set_idle(sampler, false);
    }
    return unused;
}

TEST(frames_marked_by_many_threads_come_out_in_order)
{
    start("load frame");
    read_until(GPUGAUGE_OK);
    pthread_t threads[4];
    for (size_t i = 0; i < GG_COUNT(threads); i++)
        REQUIRE(pthread_create(&threads[i], NULL, mark_frames, NULL) == 0);
    int64_t expected = 0;
    for (int waits = 0; expected < 2000 && waits < 20000;) {
        int64_t number = gpugauge_sampler_next_frame(sampler, values);
        if (number < 0) {
            test_sleep_ms(1);
            waits++;
            continue;
        }
        CHECK_EQUAL(number, expected++);
        if (values[0].status == GPUGAUGE_OK)
            CHECK_NEAR(values[0].number, 25, 0.01);
    }
    for (size_t i = 0; i < GG_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_EQUAL(expected, 2000);
    CHECK_EQUAL(values[1].number, 1999);
}
