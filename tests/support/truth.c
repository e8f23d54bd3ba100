#include "tests/support/truth.h"

#include "common/base/text.h"
#include "tests/support/process.h"

#include <math.h>
#include <stdlib.h>

enum {
    FRAMES = 80,
    WARM_UP_FRAMES = 30,
    MIN_TRUE_PERCENT = 90,
    /* Drawing and presenting, on top of the planted time. */
    MAX_EXTRA_CPU_MS = 8,
    THREAD_NAME_BYTES = 15,
};

/* Where the game and the X server do not overlap, longer frames keep the server's share small.
 * They also make the warm-up long enough for a steady estimate of llvmpipe's load. */
#define LONG_PLANTED_MS (2 * TRUTH_PLANTED_MS)
/* The GPU idles while one thread after another wakes. On a busy machine that takes up to 10 ms,
 * which must stay within a tenth of the frame. */
#define WAITER_PLANTED_MS (5 * TRUTH_PLANTED_MS)

static const struct scenario {
    const char *name;
    const char *limit;
    int planted_ms;
    const char *thread; /* that limits a `cpu` scenario; NULL for the main thread */
} scenarios[] = {
    {"spin", "cpu", LONG_PLANTED_MS, NULL},
    {"worker", "cpu", LONG_PLANTED_MS, "physics-simulation"},
    {"sleep", "wait", TRUTH_PLANTED_MS, NULL},
    {"compiler", "wait", TRUTH_PLANTED_MS, NULL},
    {"background", "wait", TRUTH_PLANTED_MS, NULL},
    {"gpu", "gpu", LONG_PLANTED_MS, NULL},
    {"gpu-waiter", "gpu", WAITER_PLANTED_MS, NULL},
};

static struct process *play(const struct truth_game *game, const char *scenario, int planted_ms)
{
    return process_run(
        "gpugauge run --overwrite --log %s.csv -- %s %s --frames %d --ms %d -nosplash", scenario,
        game->command, scenario, FRAMES, planted_ms);
}

/* Wine 10 dies in about 1 exit of 200 under load, inside its own ntdll, and as often without
 * gpugauge. */
static bool wine_died_at_exit(const struct truth_game *game, const struct process *run)
{
    return gg_starts_with(game->command, "wine ") && run->status != 0 &&
           strstr(run->out, test_format("%d frames of", FRAMES));
}

static struct table *run_for(const struct truth_game *game, const char *scenario, int planted_ms)
{
    struct process *run = play(game, scenario, planted_ms);
    if (wine_died_at_exit(game, run))
        run = play(game, scenario, planted_ms);
    REQUIRE(CHECK_EXIT(run, 0));
    struct table *log = table_read(test_format("%s.csv", scenario));
    /* A translator may still hold the last few frames when the game exits. */
    if (log->rows < FRAMES - 5 || log->rows > FRAMES)
        test_abort(__FILE__, __LINE__, "%s: %zu rows for %d frames", scenario, log->rows, FRAMES);
    log->rows -= WARM_UP_FRAMES;
    char **first_row = log->cells + log->columns;
    memmove(first_row, first_row + WARM_UP_FRAMES * log->columns,
            log->rows * log->columns * sizeof *log->cells);
    return log;
}

struct table *truth_run(const struct truth_game *game, const char *scenario)
{
    return run_for(game, scenario, TRUTH_PLANTED_MS);
}

static int compare_numbers(const void *one, const void *other)
{
    const double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

double truth_median(const struct table *frames, const char *column)
{
    double *values = test_allocate(frames->rows * sizeof *values);
    size_t count = 0;
    for (size_t row = 0; row < frames->rows; row++) {
        const double value = table_number(frames, row, column);
        if (!isnan(value))
            values[count++] = value;
    }
    qsort(values, count, sizeof *values, compare_numbers);
    return count ? values[count / 2] : NAN;
}

/* Checks that nearly all frames have this text in the column; with NULL, any text. */
static void check_most(const struct table *frames, const char *context, const char *column,
                       const char *expected)
{
    if (!CHECK_THAT(table_has_column(frames, column), "the log has no column %s", column))
        return;
    size_t right = 0;
    const char *wrong = "";
    for (size_t row = 0; row < frames->rows; row++) {
        const char *text = table_text(frames, row, column);
        if (expected ? strcmp(text, expected) == 0 : *text != '\0')
            right++;
        else
            wrong = test_format("%s \"%s\"", wrong, text);
    }
    CHECK_THAT(100 * right >= MIN_TRUE_PERCENT * frames->rows,
               "%s: %s is %s in only %zu of %zu frames, and otherwise%s", context, column,
               expected ? expected : "known", right, frames->rows, wrong);
}

static void check_description(const struct truth_game *game, const char *scenario)
{
    json_t *description = test_json(test_read(test_format("%s.csv.json", scenario)));
    CHECK_TEXT(json_string_value(test_json_at(description, "program")), game->program);
    const json_t *translator = test_json_at(description, "translator");
    if (game->translator)
        CHECK_TEXT(json_string_value(translator), game->translator);
    else
        CHECK(json_is_null(translator));
}

static void check_scenario(const struct truth_game *game, const struct scenario *scenario)
{
    const bool spins = strcmp(scenario->limit, "cpu") == 0;
    const struct table *frames = run_for(game, scenario->name, scenario->planted_ms);
    const double frame_ms = truth_median(frames, "frame_ms");
    const double cpu_ms = truth_median(frames, "cpu_busy_ms");
    const double gpu_ms = truth_median(frames, "gpu_busy_ms");
    const char *context =
        test_format("%s (medians in ms: frame %.1f, CPU %.1f, GPU %.1f, span %.1f)", scenario->name,
                    frame_ms, cpu_ms, gpu_ms, truth_median(frames, "gpu_span_ms"));

    check_description(game, scenario->name);
    check_most(frames, context, "limit", scenario->limit);
    check_most(frames, context, "cpu_busy_ms", NULL);
    if (spins) {
        const char *thread = scenario->thread ? scenario->thread : game->program;
        check_most(frames, context, "cpu_thread", test_format("%.*s", THREAD_NAME_BYTES, thread));
        CHECK_THAT(cpu_ms > 0.9 * LONG_PLANTED_MS && cpu_ms < LONG_PLANTED_MS + MAX_EXTRA_CPU_MS,
                   "%s: %d ms of CPU time were planted", context, LONG_PLANTED_MS);
    } else {
        /* WineD3D polls while it waits, which costs a share of the frame. */
        CHECK_THAT(cpu_ms < fmax(MAX_EXTRA_CPU_MS, frame_ms / 5), "%s: no CPU time was planted",
                   context);
    }
    if (strcmp(scenario->limit, "gpu") == 0 && !game->spans_only) {
        check_most(frames, context, "gpu_busy_ms", NULL);
        CHECK_THAT(gpu_ms > frame_ms / 2 && gpu_ms < 1.1 * frame_ms,
                   "%s: the GPU was busy for most of each frame", context);
    }
}

void truth_check_scenarios(const struct truth_game *game)
{
    for (size_t i = 0; i < GG_COUNT(scenarios); i++)
        check_scenario(game, &scenarios[i]);
}
