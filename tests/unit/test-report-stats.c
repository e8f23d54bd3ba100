#include "common/stats/print.h"
#include "common/stats/summary.h"
#include "report/analyse/run.h"
#include "report/read/csv.h"
#include "tests/support/frame-log.h"

#include <math.h>
#include <stdlib.h>

static struct gg_frame_stats exact_stats(const double *times, size_t count)
{
    frame_log_write("run.csv", times, count);
    struct gg_log *log = gg_log_read("run.csv", NULL);
    REQUIRE(log);
    struct gg_run run;
    REQUIRE(gg_run_init(&run, log, GG_WHOLE_LOG));
    gg_run_finish(&run);
    return run.stats;
}

TEST(percentiles_and_lows_of_a_ramp)
{
    double times[1000];
    for (size_t i = 0; i < GG_COUNT(times); i++)
        times[i] = (double)(i * 7 % 1000 + 1);
    struct gg_frame_stats stats = exact_stats(times, GG_COUNT(times));
    CHECK_EQUAL(stats.of[GG_FRAMES], 1001);
    CHECK_NEAR(stats.of[GG_AVG_FPS], 1000 / 500.5, 1e-9);
    CHECK_EQUAL(stats.of[GG_MIN_MS], 1);
    CHECK_EQUAL(stats.of[GG_P50_MS], 500);
    CHECK_EQUAL(stats.of[GG_P95_MS], 950);
    CHECK_EQUAL(stats.of[GG_P999_MS], 999);
    CHECK_NEAR(stats.of[GG_LOW_1PCT_FPS], 1000 / 995.5, 1e-9);
    CHECK_NEAR(stats.of[GG_LOW_01PCT_FPS], 1, 1e-9);
    CHECK_NEAR(stats.low_1pct_fps[GG_LOW_PERCENTILE], 1000.0 / 991, 1e-9);
    /* 1000 + 999 + ... + 995 is the first sum to reach 5005. */
    CHECK_NEAR(stats.low_1pct_fps[GG_LOW_INTEGRAL], 1000.0 / 995, 1e-9);
}

TEST(a_stutter_stands_out_from_the_frames_before_it)
{
    double *times = frame_times(300, 10, 0);
    times[50] = 20; /* no more than twice */
    times[100] = 21;
    times[101] = 50;
    for (size_t i = 150; i < 300; i++)
        times[i] = 1;
    times[250] = 4.5; /* too short to see */
    times[280] = 5.5;
    CHECK_EQUAL(exact_stats(times, 300).of[GG_STUTTERS], 3);
}

static struct gg_frame frame_of(double frame_ms)
{
    struct gg_frame frame = {0};
    gg_frame_clear_fields(&frame);
    frame.frame_ms = frame_ms;
    return frame;
}

/* Destroys the summary. */
static const char *summary_text(struct gg_summary *summary, const char *no_display,
                                const char *translator)
{
    FILE *file = fopen("out", "w");
    REQUIRE(file);
    gg_summary_print(summary, no_display, translator, file);
    fclose(file);
    gg_summary_destroy(summary);
    return test_read("out");
}

TEST(the_summary_agrees_with_the_report)
{
    for (int round = 0; round < 20; round++) {
        size_t count = 1 + test_random() % 5000;
        double *times = frame_times(count, 12, 4);
        struct gg_summary *summary = gg_summary_create();
        REQUIRE(summary);
        struct gg_frame frame = frame_of(NAN);
        gg_summary_add(summary, &frame, NAN, NULL);
        for (size_t i = 0; i < count; i++) {
            times[i] *= test_random() % 100 ? 1 : (double)(2 + test_random() % 50);
            frame.frame_ms = times[i];
            gg_summary_add(summary, &frame, NAN, NULL);
        }
        struct gg_frame_stats rough = gg_summary_stats(summary), exact = exact_stats(times, count);
        gg_summary_destroy(summary);
        for (size_t i = 0; i < GG_STAT_COUNT; i++) {
            bool agree = isnan(exact.of[i]) ? isnan(rough.of[i])
                                            : fabs(rough.of[i] - exact.of[i]) <= exact.of[i] / 1000;
            CHECK_THAT(agree, "%s is %g, not %g", gg_stat_infos[i].name, rough.of[i], exact.of[i]);
        }
    }
}

TEST(the_summary_names_limits_throttling_and_energy)
{
    struct gg_summary *summary = gg_summary_create();
    REQUIRE(summary);
    for (int i = 0; i < 100; i++)
        gg_summary_add(
            summary,
            &(struct gg_frame){.frame_ms = 20, .limit = i < 75 ? GG_LIMIT_GPU : GG_LIMIT_CPU},
            i < 50 ? 150 : NAN,
            i < 10   ? "power+thermal"
            : i < 25 ? "power"
                     : "none");
    gg_summary_add(summary, &(struct gg_frame){.frame_ms = 900, .flags = GG_FRAME_CAPTURE}, 1, "x");
    const char *text = summary_text(summary, NULL, NULL);
    CHECK_CONTAINS(text, "101 frames in 2.0 s");
    CHECK_CONTAINS(text, "slowest 20.00\n  Stutters     0\n  Left out     1 frame that");
    CHECK_CONTAINS(text, "50.0 FPS");
    CHECK_CONTAINS(text, "GPU 75.0%, CPU 25.0%");
    CHECK_CONTAINS(text, "0.50 s, 25.0% of the time: power 0.50 s, thermal 0.20 s");
    CHECK_CONTAINS(text, "3.000 J per frame, at 150.0 W (known for 50% of the run)");
}

TEST(the_summary_totals_lost_time_and_names_the_three_worst_stutters)
{
    static const struct {
        double ms;
        struct gg_stutter stutter;
    } stutters[] = {{60, {.cause = GG_CAUSE_COMPILE, .evidence = "the fourth"}},
                    {210, {.cause = GG_CAUSE_GPU, .evidence = "on \033[2J"}},
                    {110, {.cause = GG_CAUSE_NONE}},
                    {160, {.cause = GG_CAUSE_COMPILE, .evidence = "3 pipelines"}},
                    {510, {.cause = GG_CAUSE_CPU, .evidence = "ours"}}};
    struct gg_summary *summary = gg_summary_create();
    REQUIRE(summary);
    for (size_t number = 1; number <= 500 * GG_COUNT(stutters); number++) {
        struct gg_frame frame = frame_of(10);
        frame.number = number;
        if (number % 500 == 0) {
            frame.frame_ms = stutters[number / 500 - 1].ms;
            frame.stutter = stutters[number / 500 - 1].stutter;
            frame.flags = number == 2500 ? GG_FRAME_CAPTURE : 0;
        }
        gg_summary_add(summary, &frame, NAN, NULL);
    }
    CHECK_CONTAINS(summary_text(summary, "no source", "DXVK"),
                   "  Stutters     4\n"
                   "  Lost time    gpu            200 ms  40.0%  in 1 stutter\n"
                   "               compile        200 ms  40.0%  in 2 stutters\n"
                   "               unknown        100 ms  20.0%  in 1 stutter\n"
                   "  Worst        frame 1,000   210 ms   gpu       on ?[2J\n"
                   "               frame 2,000   160 ms   compile   3 pipelines\n"
                   "               frame 1,500   110 ms   unknown\n"
                   "  Left out     1 frame that gpugauge slowed\n"
                   "  Display      unknown: no source\n");
}

TEST(the_summary_counts_dropped_frames_among_those_that_are_known)
{
    struct gg_summary *summary = gg_summary_create();
    REQUIRE(summary);
    for (int i = 0; i < 100; i++) {
        struct gg_frame frame = frame_of(10);
        if (i < 50)
            frame.dropped = i < 10;
        if (frame.dropped == 0) {
            frame.displayed_ms = 12.5;
            frame.display_latency_ms = 30;
            frame.animation_error_ms = i % 2 ? -3 : 1;
        }
        gg_summary_add(summary, &frame, NAN, NULL);
    }
    CHECK_CONTAINS(summary_text(summary, "no source", "DXVK"),
                   "  Dropped      10 frames, 20.0% (known for 50% of the run)\n"
                   "  Display      shown for 12.50 ms, latency 30.00 ms, animation error 2.00 ms "
                   "on average (known for 50% of the run)\n"
                   "  Note         display latency leaves out");
}

TEST(latency_has_a_note_under_each_translator_that_presents_on_its_own_thread)
{
    const struct gg_frame_stats stats = {.of[GG_AVG_DISPLAY_LATENCY_MS] = 30};
    CHECK(gg_latency_note(&stats, "DXVK") && gg_latency_note(&stats, "vkd3d"));
    CHECK(gg_latency_note(&stats, "WineD3D"));
    CHECK(!gg_latency_note(&stats, "Zink") && !gg_latency_note(&stats, NULL));
}

TEST(numbers_are_read_as_strtod_reads_them)
{
    static const char *const formats[] = {"%.0f", "%.3f", "%.14f", "%.25f", "%g", "%.4E"};
    struct gg_csv *csv = test_allocate(sizeof *csv);
    for (int round = 0; round < 5000; round++) {
        double wanted =
            ((double)(test_random() % 2000001) - 1e6) * pow(10, (double)(test_random() % 30) - 16);
        char text[80];
        snprintf(text, sizeof text, formats[test_random() % GG_COUNT(formats)], wanted);
        wanted = strtod(text, NULL);
        double number;
        if (gg_csv_number(csv, text, &number) != GG_CELL_NUMBER ||
            !(fabs(number - wanted) <= fabs(wanted) * 1e-15))
            test_abort(__FILE__, __LINE__, "%s was read as %.17g", text, number);
    }
    static const char *const others[] = {"1e", "e5", ".", "1 2", "12ms", "0x10", "1e99", "--1"};
    for (size_t i = 0; i < GG_COUNT(others); i++)
        CHECK_THAT(gg_csv_number(csv, others[i], &(double){0}) == GG_CELL_TEXT, "%s", others[i]);
}
