/* The HUD, GPU times, captures, statistics and counters on Mesa's real RADV, radeonsi and NVK, with
 * the rig of docs/dev/real-drivers.md for a GPU. Each value must be the planted one. */
#include "tests/support/display.h"
#include "tests/support/drivers.h"
#include "tests/support/table.h"

#include <gpugauge.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RUN "gpugauge run " DRIVERS_ROOT " --out out --overwrite "
#define FRAMES 30
#define END(array) ((array) + GG_COUNT(array))

/* The log's numbers have six digits, and Vega's clock ticks every 37 ns. */
#define RELATIVE_TOLERANCE 1e-5
#define TIME_TOLERANCE_MS 1e-4

static const struct chip {
    const char *name;
    const char *device; /* part of the name that the driver gives it */
    bool is_amd;
    bool has_counters; /* in every Mesa that has the shim; others may gain them */
} chips[] = {
    {"polaris10", "polaris10", true, false},
    {"vega10", "vega10", true, false},
    {"navi21", "navi21", true, true},
    {"vangogh", "vangogh", true, true},
    {"navi31", "navi31", true, false},
    {"gfx1201", "gfx1201", true, false},
    {"nvk", "NVK", false, false},
};

#define GRAPHICS_STATISTICS                                                                        \
    X(vertices)                                                                                    \
    X(primitives)                                                                                  \
    X(vertex_invocations)                                                                          \
    X(geometry_invocations)                                                                        \
    X(geometry_primitives)                                                                         \
    X(clipping_invocations)                                                                        \
    X(clipping_primitives)                                                                         \
    X(fragment_invocations) X(tessellation_patches) X(tessellation_invocations)

#define X(name) #name,
static const char *const graphics_statistics[] = {GRAPHICS_STATISTICS};
#undef X
#define X(name) #name ","
static const char all_statistics[] = "--metrics " GRAPHICS_STATISTICS "compute_invocations";
#undef X

/* One game's run on one chip, with its rows in CHIP.csv. */
struct run {
    const struct chip *chip;
    const char *game, *log_path;
    uint64_t deadline_ns;
    struct process *process;
};

static void start_validating(void)
{
    display_start();
    display_validate_vulkan();
}

static struct run start(const struct chip *chip, const char *options, const char *game)
{
    struct run run = {chip, game, test_format("%s.csv", chip->name),
                      gpugauge_now_ns() + 60 * GG_SECOND, NULL};
    test_write(run.log_path, "");
    drivers_use(chip->name);
    run.process = process_start("exec " RUN "--log %s %s -- %s", run.log_path, options, game);
    return run;
}

static json_t *description_of(const struct run *run)
{
    return test_json(test_read(test_format("%s.json", run->log_path)));
}

/* Also checks that the game ran on that chip, and that the monitor found it. */
static void finish(const struct run *run, int status)
{
    process_wait(run->process);
    if (run->process->status != status)
        test_abort(__FILE__, __LINE__, "%s on %s ended with %d: %s", run->game, run->chip->name,
                   run->process->status, run->process->err);
    json_t *description = description_of(run);
    const char *device = json_string_value(test_json_at(description, "device/name"));
    CHECK_THAT(device && strcasestr(device, run->chip->device), "%s is not %s",
               device ? device : "an unnamed device", run->chip->name);
    CHECK(json_is_string(test_json_at(description, "gpu/pci_address")));
}

static struct run play(const struct chip *chip, const char *options, const char *game)
{
    const struct run run = start(chip, options, game);
    finish(&run, 0);
    return run;
}

static void stop(const struct run *run, int status)
{
    process_signal(run->process, SIGTERM);
    finish(run, status);
}

static void let_play(const struct run *run, const char *awaited)
{
    if (gpugauge_now_ns() > run->deadline_ns || process_has_ended(run->process))
        test_abort(__FILE__, __LINE__, "%s on %s never gave enough of \"%s\": %s", run->game,
                   run->chip->name, awaited, test_read(run->process->err_path));
    test_sleep_ms(50);
}

static size_t count_busy_times(const struct run *run)
{
    char *text = test_read(run->log_path);
    char *last_newline = strrchr(text, '\n');
    if (!last_newline)
        return 0;
    last_newline[1] = '\0';
    const struct table *log = table_parse(text);
    size_t count = 0;
    for (size_t row = 1; row < log->rows; row++)
        count += table_number(log, row, "gpu_busy_ms") >= 0;
    return count;
}

static void wait_for_busy_times(const struct run *run)
{
    while (count_busy_times(run) < FRAMES)
        let_play(run, "gpu_busy_ms");
}

static double draw_ms(void)
{
    return drivers_planted("draw_us") / 1000;
}

static bool is_near(double actual, double expected)
{
    return fabs(actual - expected) <= fmax(RELATIVE_TOLERANCE * expected, TIME_TOLERANCE_MS);
}

/* Each frame but the first, which holds the game's setup, must have the value or be empty. Returns
 * how many have it. */
static size_t count_exact_cells(const struct run *run, const char *column, double expected)
{
    const struct table *log = table_read(run->log_path);
    size_t count = 0;
    for (size_t row = 1; row < log->rows; row++) {
        double value = table_number(log, row, column);
        if (!isnan(value) &&
            !CHECK_THAT(is_near(value, expected), "%s on %s, frame %zu: %s is %g, not %g",
                        run->game, run->chip->name, row, column, value, expected))
            break;
        count += is_near(value, expected);
    }
    return count;
}

static void check_column(const struct run *run, const char *column, double expected, size_t frames)
{
    size_t count = count_exact_cells(run, column, expected);
    CHECK_THAT(count >= frames, "%s on %s: %zu frames have the right %s, not %zu: %s", run->game,
               run->chip->name, count, column, frames, run->process->err);
}

static void check_statistics(const struct run *run, double draws, double dispatches, size_t frames)
{
    for (size_t i = 0; i < GG_COUNT(graphics_statistics); i++) {
        const char *name = graphics_statistics[i];
        /* radeonsi's queries for these write out of bounds, so the hook must leave them alone. */
        if (strstr(run->game, "pbuffer") && strstr(name, "geometry"))
            CHECK_EQUAL(count_exact_cells(run, name, draws * drivers_planted(name)), 0);
        else
            check_column(run, name, draws * drivers_planted(name), frames);
    }
    check_column(run, "compute_invocations", dispatches * drivers_planted("compute_invocations"),
                 frames);
}

/* With a game that draws nothing. */
#define HUD_SUBMISSION "submit: 1 draws"

static void wait_for_submissions(const struct run *run, const char *line, size_t count)
{
    while (drivers_count_in_log(line) < count)
        let_play(run, line);
}

/* vk-game only clears, which is free. */
TEST(the_hud_is_drawn_and_counts_in_none_of_the_games_numbers)
{
    start_validating();
    for (const struct chip *chip = chips; chip < END(chips); chip++) {
        const struct run run = start(chip, all_statistics, "vk-game --frames 0");
        wait_for_submissions(&run, HUD_SUBMISSION, FRAMES);
        stop(&run, 0);
        CHECK_VALID(run.process);
        size_t frames = table_read(run.log_path)->rows - 1;
        CHECK(frames >= FRAMES - 2);
        check_column(&run, "gpu_busy_ms", 0, frames);
        check_statistics(&run, 0, 0, frames);
        CHECK_NEAR(
            test_json_number(test_json_at(description_of(&run), "cost/hud_gpu_us_per_frame")),
            drivers_planted("draw_us"), 0.1);
        play(chip, "--no-hud", "vk-game --frames 30");
        CHECK_EQUAL(drivers_count_in_log(HUD_SUBMISSION), 0);
    }
}

/* vk-scene's work, as its source describes it. */
static const struct node {
    const char *path, *type;
    double draws_before, draws, dispatches;
} scene[] = {
    {"0", "submit", 0, 3, 1},
    {"0/children/0", "label", 0, 3, 0},
    {"0/children/0/children/0/children/0", "pass", 0, 1, 0},
    {"0/children/0/children/0/children/0/children/0", "draw", 0, 1, 0},
    {"0/children/0/children/1/children/0", "pass", 1, 2, 0},
    {"0/children/0/children/1/children/0/children/0", "draw", 1, 1, 0},
    {"0/children/0/children/1/children/0/children/1", "draw", 2, 1, 0},
    {"0/children/1/children/0", "dispatch", 3, 0, 1},
};

static void check_member(const struct chip *chip, json_t *capture, const char *path,
                         double expected)
{
    const json_t *member = test_json_at(capture, path);
    double value = json_is_number(member) ? json_number_value(member) : NAN;
    CHECK_THAT(is_near(value, expected), "on %s, %s is %g, not %g", chip->name, path, value,
               expected);
}

static void check_node(const struct chip *chip, json_t *capture, const struct node *node)
{
    const char *path = test_format("tree/%s/", node->path);
    CHECK_TEXT(json_string_value(test_json_at(capture, test_format("%stype", path))), node->type);
    check_member(chip, capture, test_format("%sstart_ms", path), node->draws_before * draw_ms());
    check_member(chip, capture, test_format("%sgpu_ms", path), node->draws * draw_ms());
    if (strcmp(node->type, "pass") != 0 && strcmp(node->type, "dispatch") != 0)
        return;
    for (size_t i = 0; i < GG_COUNT(graphics_statistics); i++)
        check_member(chip, capture, test_format("%sstatistics/%s", path, graphics_statistics[i]),
                     node->draws * drivers_planted(graphics_statistics[i]));
    check_member(chip, capture, test_format("%sstatistics/compute_invocations", path),
                 node->dispatches * drivers_planted("compute_invocations"));
}

TEST(a_capture_has_the_time_and_statistics_of_each_pass)
{
    start_validating();
    for (const struct chip *chip = chips; chip < END(chips); chip++) {
        const struct run run = play(chip, "--capture-frame 10", "vk-scene 20");
        CHECK_VALID(run.process);
        json_t *capture = test_json(process_run("cat out/*.capture.json && rm -r out")->out);
        check_member(chip, capture, "frame/gpu_busy_ms", 3 * draw_ms());
        for (size_t i = 0; i < GG_COUNT(scene); i++)
            check_node(chip, capture, &scene[i]);
    }
}

/* A finding of the validation layer that these programs have without us. */
#define REUSED_SEMAPHORE "VUID-vkAcquireNextImageKHR-semaphore-01779"

static const struct program {
    const char *command;
    double draws;
    const char *own_findings;
    bool has_own_hazards; /* so its synchronization is not checked */
} programs[] = {
    {"vkcube", 1, "", false},
    {"vkgears", 3, REUSED_SEMAPHORE, true},
    {"vkmark --winsys xcb -b cube:duration=600", 1, REUSED_SEMAPHORE, false},
};

static void check_findings(const struct run *run, const char *allowed)
{
    for (const char *rest = run->process->out; (rest = strstr(rest, "Validation ")); rest++) {
        char name[128];
        if (sscanf(rest, "Validation %*[A-Za-z]: [ %127s", name) == 1 &&
            !CHECK_THAT(strstr(allowed, name), "%s on %s: %.1000s", run->game, run->chip->name,
                        rest))
            break;
    }
}

TEST(other_peoples_programs_get_exact_times_and_statistics)
{
    display_start();
    for (const struct program *program = programs; program < END(programs); program++) {
        display_validate_vulkan();
        if (program->has_own_hazards)
            test_setenv("VK_LAYER_ENABLES", NULL);
        require_program(test_format("%.*s", (int)strcspn(program->command, " "), program->command));
        for (const struct chip *chip = chips; chip < END(chips); chip++) {
            /* Unbuffered, so that findings outlive the signal. */
            const struct run run =
                start(chip, all_statistics, test_format("stdbuf -o0 %s", program->command));
            wait_for_busy_times(&run);
            process_signal(run.process, SIGTERM);
            finish(&run, process_wait(run.process)->status ? 128 + SIGTERM : 0);
            check_findings(&run, program->own_findings);
            check_column(&run, "gpu_busy_ms", program->draws * draw_ms(), FRAMES);
            check_statistics(&run, program->draws, 0, FRAMES);
        }
    }
}

static double hit_pct(const char *cache)
{
    return 100 * (1 - drivers_planted(test_format("%s_misses", cache)) /
                          drivers_planted(test_format("%s_requests", cache)));
}

/* Three draws and a dispatch. */
#define SCENE_WORK 4

TEST(counters_are_exact_where_the_driver_has_them_and_else_empty_with_the_reason)
{
    start_validating();
    for (const struct chip *chip = chips; chip < END(chips); chip++) {
        drivers_use(chip->name);
        require_program("vulkaninfo");
        bool has_counters = strstr(process_run("vulkaninfo")->out, "VK_KHR_performance_query");
        CHECK(has_counters || !chip->has_counters);
        const struct run run = play(chip, "--set radv-shaders", "vk-scene 20");
        CHECK_VALID(run.process);
        check_column(&run, "gpu_busy_ms", 3 * draw_ms(), 19);
        const struct {
            const char *column;
            double value;
        } cells[] = {
            {"waves", SCENE_WORK * drivers_planted("waves")},
            {"l0_hit_pct", hit_pct("l0")},
            {"l1_hit_pct", hit_pct("l1")},
            {"l2_hit_pct", hit_pct("l2")},
        };
        for (size_t i = 0; i < GG_COUNT(cells); i++)
            CHECK_EQUAL(count_exact_cells(&run, cells[i].column, cells[i].value),
                        has_counters ? 19 : 0);
        if (!has_counters) {
            const json_t *reason = test_json_at(description_of(&run), "columns/waves/reason");
            if (chip->is_amd)
                CHECK_CONTAINS(run.process->err, "the driver has no such queries");
            else
                CHECK_TEXT(json_string_value(reason), "this GPU does not report it");
            CHECK_EQUAL(drivers_count_in_log("pstate"), 0);
        }
    }
}

TEST(each_of_rdna_2s_counts_comes_from_its_own_event)
{
    static const char *const counts[][2] = {
        {"shader_cycles", "active_cycles"},
        {"shader_instructions", "instructions"},
        {"valu_instructions", "valu_instructions"},
        {"salu_instructions", "salu_instructions"},
        {"vmem_loads", "vmem_loads"},
        {"smem_loads", "smem_loads"},
        {"vmem_stores", "vmem_stores"},
        {"lds_instructions", "lds_instructions"},
        {"gds_instructions", "gds_instructions"},
    };
    const char *options = "--metrics frame_vram_read_mib";
    for (size_t i = 0; i < GG_COUNT(counts); i++)
        options = test_format("%s,%s", options, counts[i][0]);
    display_start();
    for (const struct chip *chip = chips; chip < END(chips); chip++) {
        if (!chip->has_counters)
            continue;
        const struct run run = play(chip, options, "vk-scene 20");
        for (size_t i = 0; i < GG_COUNT(counts); i++)
            check_column(&run, counts[i][0], SCENE_WORK * drivers_planted(counts[i][1]), 19);
        double bytes = 0;
        for (int size = 32; size <= 128; size += 32)
            bytes += size * drivers_planted(test_format("reads_%d", size));
        check_column(&run, "frame_vram_read_mib", SCENE_WORK * bytes / (1 << 20), 19);
    }
}

/* pbuffer-game's two submissions of two draws, and its sleep between them. */
#define GL_GAME "pbuffer-game 2"
#define GL_DRAWS 4
#define GL_SLEEP_MS 10

static void check_spans(const struct run *run)
{
    const struct table *log = table_read(run->log_path);
    size_t spans = 0, short_spans = 0;
    for (size_t row = 1; row < log->rows; row++) {
        double span_ms = table_number(log, row, "gpu_span_ms");
        spans += span_ms >= 0;
        short_spans += span_ms < GL_SLEEP_MS + GL_DRAWS * draw_ms() - TIME_TOLERANCE_MS;
    }
    CHECK_THAT(spans >= FRAMES && short_spans == 0, "on %s, %zu of %zu spans are too short",
               run->chip->name, short_spans, spans);
}

TEST(radeonsi_gives_exact_busy_times_and_statistics)
{
    /* Side by side, since busy times begin only after 3 s. */
    struct run runs[GG_COUNT(chips)];
    size_t count = 0;
    display_start();
    for (const struct chip *chip = chips; chip < END(chips); chip++) {
        if (chip->is_amd)
            runs[count++] = start(chip, all_statistics, GL_GAME);
    }
    for (const struct run *run = runs; run < runs + count; run++) {
        wait_for_busy_times(run);
        stop(run, 0);
        check_column(run, "gpu_busy_ms", GL_DRAWS * draw_ms(), FRAMES);
        check_statistics(run, GL_DRAWS, 0, FRAMES);
        check_spans(run);
    }
}

/* Until busy times begin, and with no load from the kernel, only the span is known. */
TEST(an_opengl_game_that_waits_for_the_gpu_is_not_called_idle)
{
    display_start();
    drivers_use("navi21");
    drivers_plant("draw_us=50000");
    CHECK_EXIT(process_run(RUN "--no-hud --log run.csv --duration 1500ms -- " GL_GAME), 0);
    const struct table *log = table_read("run.csv");
    size_t filled = 0;
    for (size_t row = 0; row < log->rows; row++) {
        if (isnan(table_number(log, row, "gpu_busy_ms")) &&
            table_number(log, row, "gpu_span_ms") > 0.9 * table_number(log, row, "frame_ms")) {
            CHECK_TEXT(table_text(log, row, "limit"), "");
            filled++;
        }
    }
    CHECK(filled > 0);
}

TEST(the_hud_is_drawn_on_radeonsi)
{
    display_start();
    for (const struct chip *chip = chips; chip < END(chips); chip++) {
        if (!chip->is_amd)
            continue;
        /* The game draws nothing here, so each draw is the HUD's. */
        const struct run run = start(chip, "", "pbuffer-game 0");
        wait_for_submissions(&run, HUD_SUBMISSION, FRAMES);
        stop(&run, 0);
        const struct run without = start(chip, "--no-hud", "pbuffer-game 0");
        wait_for_submissions(&without, "submit: 0 draws", FRAMES);
        stop(&without, 0);
        CHECK_EQUAL(drivers_count_in_log(HUD_SUBMISSION), 0);
    }
}
