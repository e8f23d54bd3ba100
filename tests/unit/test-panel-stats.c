/* The numbers that the HUD shows. */
#include "monitor/panel/graph.h"
#include "monitor/panel/lines.h"
#include "monitor/panel/spikes.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

struct run {
    struct gg_frame_history history;
    uint64_t now_ns;
};

static void play(struct run *run, size_t count, struct gg_frame frame)
{
    for (size_t i = 0; i < count; i++) {
        frame.begin_ns = run->now_ns;
        frame.end_ns = run->now_ns += (uint64_t)(frame.frame_ms * 1e6);
        gg_frame_history_add(&run->history, &frame);
    }
}

static struct gg_frame frame_of(double ms)
{
    return (struct gg_frame){.frame_ms = ms, .cpu_busy_ms = NAN, .gpu_busy_ms = NAN};
}

TEST(fps_is_frames_over_time_and_not_a_mean_of_rates)
{
    struct run *run = test_allocate(sizeof *run);
    play(run, 50, frame_of(100));
    for (int i = 0; i < 20; i++) {
        play(run, 1, frame_of(10));
        play(run, 1, frame_of(40));
    }
    struct gg_hud_stats stats = gg_frame_history_stats(&run->history);
    CHECK_NEAR(stats.fps, 40, 1e-9);
    CHECK_NEAR(stats.frame_ms, 25, 1e-9);
}

TEST(the_cpu_thread_is_the_one_with_most_of_the_time)
{
    struct run *run = test_allocate(sizeof *run);
    play(run, 10, (struct gg_frame){.frame_ms = 10, .cpu_busy_ms = 9, .cpu_thread = "dxvk-cs"});
    play(run, 20, (struct gg_frame){.frame_ms = 10, .cpu_busy_ms = 2, .cpu_thread = "game.exe"});
    CHECK_TEXT(gg_frame_history_stats(&run->history).cpu_thread, "dxvk-cs");
    play(run, 30, frame_of(10));
    CHECK_TEXT(gg_frame_history_stats(&run->history).cpu_thread, "");
}

TEST(the_low_needs_a_hundred_frames)
{
    struct run *run = test_allocate(sizeof *run);
    CHECK(isnan(gg_frame_history_stats(&run->history).fps));
    play(run, 99, frame_of(10));
    CHECK(isnan(gg_frame_history_stats(&run->history).low_fps));
    play(run, 1, frame_of(50));
    CHECK_NEAR(gg_frame_history_stats(&run->history).low_fps, 20, 1e-9);
}

TEST(the_low_forgets_a_stall_after_a_minute)
{
    struct run *run = test_allocate(sizeof *run);
    play(run, 1, frame_of(1000));
    play(run, 2999, frame_of(20));
    CHECK_NEAR(gg_frame_history_stats(&run->history).low_fps, 1000 * 30 / (1000 + 29 * 20.0), 1e-9);
    play(run, 1, frame_of(20));
    CHECK_NEAR(gg_frame_history_stats(&run->history).low_fps, 50, 1e-9);
}

static int slowest_first(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a < b) - (a > b);
}

TEST(the_low_agrees_with_sorting)
{
    for (int round = 0; round < 40; round++) {
        struct run *run = test_allocate(sizeof *run);
        size_t count = 100 + test_random() % (2 * GG_HISTORY_FRAMES);
        double *times = test_allocate(count * sizeof *times);
        for (size_t i = 0; i < count; i++) {
            times[i] = (double)(1 + test_random() % (round % 2 ? 4 : 256)) / 64;
            play(run, 1, frame_of(times[i]));
        }
        size_t kept = GG_MIN(count, GG_HISTORY_FRAMES), slowest = (kept + 99) / 100;
        times += count - kept;
        qsort(times, kept, sizeof *times, slowest_first);
        double total_ms = 0;
        for (size_t i = 0; i < slowest; i++)
            total_ms += times[i];
        CHECK_NEAR(gg_frame_history_stats(&run->history).low_fps, 1000 * (double)slowest / total_ms,
                   1e-6);
    }
}

TEST(unknown_gpu_times_are_not_averaged_in_as_zero)
{
    struct run *run = test_allocate(sizeof *run);
    play(run, 30, (struct gg_frame){.frame_ms = 10, .gpu_busy_ms = 8, .limit = GG_LIMIT_GPU});
    play(run, 20, frame_of(10));
    CHECK_EQUAL(gg_frame_history_stats(&run->history).gpu_ms, 8);
    CHECK_EQUAL(gg_frame_history_stats(&run->history).limit, GG_LIMIT_GPU);
    play(run, 10, frame_of(10));
    CHECK(isnan(gg_frame_history_stats(&run->history).gpu_ms));
    CHECK_EQUAL(gg_frame_history_stats(&run->history).limit, GG_LIMIT_UNKNOWN);
}

TEST(display_times_are_means_of_the_shown_frames_and_errors_do_not_cancel)
{
    struct run *run = test_allocate(sizeof *run);
    struct gg_frame dropped = {0}, shown = {.frame_ms = 5, .displayed_ms = 20};
    gg_frame_clear_fields(&dropped);
    dropped.frame_ms = 5;
    dropped.dropped = 1;
    for (int i = 0; i < 20; i++) {
        shown.display_latency_ms = i % 2 ? 30 : 40;
        shown.animation_error_ms = i % 2 ? 2 : -2;
        play(run, 1, shown);
        play(run, 3, dropped);
    }
    struct gg_hud_stats stats = gg_frame_history_stats(&run->history);
    CHECK_EQUAL(stats.displayed_ms, 20);
    CHECK_EQUAL(stats.latency_ms, 35);
    CHECK_EQUAL(stats.error_ms, 2);
    CHECK_EQUAL(stats.dropped_pct, 75);

    dropped.dropped = NAN;
    play(run, 60, dropped);
    stats = gg_frame_history_stats(&run->history);
    CHECK(isnan(stats.displayed_ms) && isnan(stats.error_ms) && isnan(stats.dropped_pct));
}

TEST(figures_keep_three_digits)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {
        {0.42, "0.42"},
        {16.666, "16.7"},
        {9.996, "10.0"},
        {99.96, "100"},
        {1440, "1440"},
        {99999, "99999"},
        {250000, "250k"},
        {999600, "1.00M"},
        {-3.5, "-3.50"},
        {-0.0001, "0.00"},
        {NAN, GG_PANEL_NO_NUMBER},
        {INFINITY, GG_PANEL_NO_NUMBER},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        char text[GG_PANEL_NUMBER_SIZE];
        gg_panel_format_number(cases[i].number, 2, text);
        CHECK_TEXT(text, cases[i].text);
    }
}

TEST(one_slow_frame_shows_in_a_graph_of_any_width)
{
    struct gg_series *series = test_allocate(sizeof *series);
    gg_series_init(series, 6 * GG_SECOND);
    uint64_t now_ns = 100 * GG_SECOND;
    for (int i = 0; i < 10000; i++) {
        uint64_t length_ns = (i == 5000 ? 900 : 300) * GG_MICROSECOND;
        gg_series_add(series, now_ns, now_ns + length_ns, (double)length_ns / 1e6);
        now_ns += length_ns;
    }
    struct gg_curve curve;
    for (int width = 50; width <= (int)GG_PANEL_MAX_WIDTH; width += 53) {
        gg_series_resample(series, now_ns, width, &curve);
        CHECK_NEAR(curve.max, 0.9, 1e-6);
        CHECK_NEAR(curve.columns[width - 1], 0.3, 1e-6);
        CHECK(isnan(curve.columns[0]));
    }
    gg_series_resample(series, now_ns + 7 * GG_SECOND, 200, &curve);
    CHECK(isnan(curve.max));
}

struct chart {
    struct gg_series series;
    struct gg_spikes spikes;
    struct gg_spike_label labels[GG_SPIKE_SLOTS];
    uint64_t now_ns;
};

static struct chart *create_chart(void)
{
    struct chart *chart = test_allocate(sizeof *chart);
    gg_series_init(&chart->series, 6 * GG_SECOND);
    chart->spikes.span_ns = 6 * GG_SECOND;
    chart->now_ns = 100 * GG_SECOND;
    return chart;
}

static void add_time(struct chart *chart, uint64_t ms, enum gg_cause cause)
{
    struct gg_frame frame = {.begin_ns = chart->now_ns, .stutter.cause = cause};
    frame.end_ns = chart->now_ns += ms * GG_MILLISECOND;
    gg_series_add(&chart->series, frame.begin_ns, frame.end_ns, (double)ms);
    gg_spikes_add(&chart->spikes, &frame);
}

static int width_of_name(const void *context, enum gg_cause cause)
{
    (void)context;
    return 6 * (int)strlen(gg_cause_name(cause));
}

/* A column is 30 ms. */
static size_t place_labels(struct chart *chart)
{
    struct gg_curve curve;
    gg_series_resample(&chart->series, chart->now_ns, 200, &curve);
    return gg_spikes_place(&chart->spikes, &chart->series, &curve,
                           (struct gg_spike_ruler){width_of_name, NULL, 3}, chart->labels);
}

TEST(the_worst_of_crowded_spikes_gets_the_label)
{
    struct chart *chart = create_chart();
    add_time(chart, 50, GG_CAUSE_GPU);
    add_time(chart, 3000, GG_CAUSE_NONE);
    add_time(chart, 60, GG_CAUSE_DISK);
    add_time(chart, 300, GG_CAUSE_NONE);
    add_time(chart, 90, GG_CAUSE_COMPILE);
    add_time(chart, 20, GG_CAUSE_PAGING);
    add_time(chart, 300, GG_CAUSE_NONE);
    add_time(chart, 70, GG_CAUSE_CPU);
    REQUIRE(place_labels(chart) == 2);
    CHECK_EQUAL(chart->labels[0].cause, GG_CAUSE_COMPILE);
    CHECK_NEAR(chart->labels[0].x + chart->labels[0].width, 199 - 480 / 30.0, 1);
    CHECK_EQUAL(chart->labels[1].cause, GG_CAUSE_GPU);
}

TEST(labels_never_overlap_or_leave_the_graph)
{
    struct chart *chart = create_chart();
    size_t most = 0, faults = 0;
    for (int round = 0; round < 5000; round++) {
        add_time(chart, test_random() % (round % 500 < 250 ? 50 : 2000), GG_CAUSE_NONE);
        add_time(chart, 5 + test_random() % (round % 50 ? 200 : 9000),
                 1 + test_random() % GG_CAUSE_UNKNOWN);
        const size_t count = place_labels(chart);
        most = GG_MAX(most, count);
        faults += !count;
        for (const struct gg_spike_label *one = chart->labels; one < chart->labels + count; one++) {
            faults += one->x < 0 || one->x + one->width > 200;
            for (const struct gg_spike_label *other = chart->labels; other < one; other++)
                faults += one->x < other->x + other->width && other->x < one->x + one->width;
        }
    }
    CHECK_EQUAL(faults, 0);
    CHECK(most >= 3);
}
