/* gpugauge on the real ANV, with the planted values of tests/drivers-intel/planted.h. */
#include "tests/support/anv.h"
#include "tests/support/display.h"
#include "tests/support/table.h"

#define UNIT_MS (PLANTED_NS_PER_UNIT / 1e6)
#define SCENE_MS ((SCENE_VERTICES + PHYSICS_GROUPS) * UNIT_MS)
#define TOLERANCE_MS 0.0002 /* of converting between clocks */

enum {
    CUBE_VERTICES = 36,
    SKY_VERTICES = 6, /* and anv-counters' draw */
    SCENE_VERTICES = 12,
    PHYSICS_GROUPS = 64, /* and anv-counters' dispatch */
};

static const char *const chips[] = {"tgl", "a770", "mtl"};

static struct process *run_valid(const char *command)
{
    struct process *run = process_run("%s", command);
    REQUIRE(CHECK_EXIT(run, 0));
    CHECK_VALID(run);
    return run;
}

static void start_display(void)
{
    anv_require_mesa_25();
    display_start();
    display_validate_vulkan();
}

TEST(vkcube_gets_a_hud_and_gpu_times)
{
    require_program("vkcube");
    start_display();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        const int gpu = anv_use(chips[i]);
        const char *path = test_format("%s.csv", chips[i]);
        struct process *run = process_start("exec gpugauge run --log %s -- vkcube", path);
        wait_for_text(path, "\n20,");
        fake_gpu_wait_for(gpu, 5, "vertices=4\n"); /* the HUD's quad */
        process_signal(run, SIGTERM);
        CHECK_VALID(process_wait(run));
        CHECK_CONTAINS(run->err, "measuring vkcube on 0000:00:02.0");
        /* ANV submits a command buffer for simultaneous use by itself, and the gaps count too. */
        const struct table *log = table_read(path);
        for (size_t row = 1; row <= 20; row++)
            CHECK(table_number(log, row, "gpu_busy_ms") > CUBE_VERTICES * UNIT_MS - TOLERANCE_MS);
    }
}

TEST(the_log_has_the_planted_gpu_time)
{
    start_display();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        anv_use(chips[i]);
        run_valid(test_format("gpugauge run --log %s.csv -- vk-scene 80", chips[i]));
        const struct table *log = table_read(test_format("%s.csv", chips[i]));
        REQUIRE(log->rows == 80);
        for (size_t row = 1; row < log->rows; row++)
            CHECK_NEAR(table_number(log, row, "gpu_busy_ms"), SCENE_MS, TOLERANCE_MS);
    }
}

#define SKY "tree/0/children/0/children/0/children/0/"
#define SHADOWS "tree/0/children/0/children/1/children/0/"
#define PHYSICS "tree/0/children/1/children/0/"
#define NUMBER_AT(root, path) test_json_number(test_json_at(root, path))

static json_t *capture(const char *flags, const char *words)
{
    run_valid(test_format("gpugauge run --capture-frame 8 --out out %s -- vk-scene 12 %s && "
                          "mv out/*.capture.json taken.json",
                          flags, words));
    return test_json(test_read("taken.json"));
}

TEST(a_capture_has_the_planted_times_and_statistics)
{
    start_display();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        anv_use(chips[i]);
        json_t *file = capture("", i == 0 ? "" : "dynamic");
        CHECK_NEAR(NUMBER_AT(file, "frame/gpu_busy_ms"), SCENE_MS, TOLERANCE_MS);
        CHECK_NEAR(NUMBER_AT(file, SKY "gpu_ms"), SKY_VERTICES * UNIT_MS, TOLERANCE_MS);
        CHECK_NEAR(NUMBER_AT(file, SHADOWS "children/1/gpu_ms"), 3 * UNIT_MS, TOLERANCE_MS);
        CHECK_NEAR(NUMBER_AT(file, PHYSICS "gpu_ms"), PHYSICS_GROUPS * UNIT_MS, TOLERANCE_MS);
        CHECK_EQUAL(NUMBER_AT(file, SKY "statistics/fragment_invocations"),
                    SKY_VERTICES * PLANTED_FRAGMENT_INVOCATIONS);
        CHECK_EQUAL(NUMBER_AT(file, PHYSICS "statistics/compute_invocations"),
                    PHYSICS_GROUPS * PLANTED_COMPUTE_INVOCATIONS);
    }
}

/* The next two check the stand-in itself, through a client that does not use gpugauge. */

static struct table *count(const char *names)
{
    struct process *client = process_run("anv-counters %s", names);
    REQUIRE(CHECK_EXIT(client, 0));
    CHECK_CONTAINS(client->err, "opened 1 streams");
    return table_parse(client->out);
}

TEST(anvs_own_equations_give_the_planted_counters)
{
    anv_require_mesa_25();
    display_start();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        anv_use(chips[i]);
        const char *unit = i == 0 ? "EU" : "XVE";
        const struct table *values =
            count(test_format("'%s Thread Occupancy' '%s Active' 'GPU Time Elapsed'", unit, unit));
        const char *active = test_format("%s Active", unit);
        CHECK_EQUAL(table_number(values, 0, active), PLANTED_DRAW_ACTIVE_PCT);
        CHECK_EQUAL(table_number(values, 1, active), PLANTED_DISPATCH_ACTIVE_PCT);
        CHECK_EQUAL(table_number(values, 0, test_format("%s Thread Occupancy", unit)),
                    PLANTED_DRAW_OCCUPANCY_PCT);
        CHECK_EQUAL(table_number(values, 0, "GPU Time Elapsed"),
                    SKY_VERTICES * PLANTED_NS_PER_UNIT);

        values = count("'Rasterized Pixels' 'CS Threads Dispatched' 'GTI Read Throughput'");
        CHECK_EQUAL(table_number(values, 0, "Rasterized Pixels"),
                    SKY_VERTICES * PLANTED_RASTERIZED_PIXELS);
        CHECK_EQUAL(table_number(values, 1, "CS Threads Dispatched"),
                    PHYSICS_GROUPS * PLANTED_CS_THREADS);
        CHECK_EQUAL(table_number(values, 1, "GTI Read Throughput"),
                    PHYSICS_GROUPS * PLANTED_BYTES_READ);
    }
}

/* Mesa 26 reports success for that lock, and loses the device at the next submission. */
TEST(anv_gets_no_stream_while_ours_is_open)
{
    anv_require_mesa_25();
    display_start();
    const int gpu = anv_use("tgl");
    struct process *sample = process_start("exec gpugauge sample --metrics eu_active_pct");
    wait_for_text(fake_kernel_path("/log"), " oa-stream");
    struct process *client = process_run("anv-counters 'EU Active'");
    CHECK_EXIT(client, 1);
    CHECK_CONTAINS(client->err, "opened 0 streams");
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "no-stream errno=16"), 1);

    process_signal(sample, SIGTERM);
    process_wait(sample);
    CHECK_EQUAL(table_number(count("'EU Active'"), 0, "EU Active"), PLANTED_DRAW_ACTIVE_PCT);
}
