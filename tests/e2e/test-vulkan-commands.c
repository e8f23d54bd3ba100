/* Each kind of Vulkan command gets its time and exact statistics. vk-scene's work is known. */
#include "tests/support/display.h"
#include "tests/support/table.h"

#include <math.h>

#define PIXELS (64 * 64)

struct run {
    const char *words;
    json_t *file;
    const struct table *log;
};

static const char *text_at(json_t *root, const char *path)
{
    const char *text = json_string_value(test_json_at(root, path));
    return text ? text : "";
}

static double number_at(json_t *root, const char *path)
{
    const json_t *number = test_json_at(root, path);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static void start_validating(void)
{
    display_start();
    display_validate_vulkan();
}

/* Captures frame 8, and logs the statistics of all frames. */
static struct run play(const char *variables, const char *words)
{
    struct process *run = process_run(
        "rm -rf out run.csv* && %s gpugauge run --no-hud --set statistics --log run.csv "
        "--capture-frame 8 --out out -- vk-scene 12 %s",
        variables, words);
    if (strstr(run->err, "&gpu->device) returned -7"))
        test_skip("this lavapipe lacks the extension");
    if (run->status != 0)
        test_abort(__FILE__, __LINE__, "%s: %s", words, run->err);
    CHECK_VALID(run);
    CHECK_EXIT(process_run("mv out/*.capture.json taken.json"), 0);
    return (struct run){words, test_json(test_read("taken.json")), table_read("run.csv")};
}

static void collect(json_t *nodes, const char *type, json_t *found)
{
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        if (strcmp(text_at(node, "type"), type) == 0)
            json_array_append(found, node);
        collect(json_object_get(node, "children"), type, found);
    }
}

/* The nodes of one type in the scene's submit, in order. There must be `count`. */
static json_t *nodes_of(struct run run, const char *type, size_t count)
{
    json_t *found = test_json("[]");
    collect(test_json_at(run.file, "tree/0/children"), type, found);
    if (json_array_size(found) != count)
        test_abort(__FILE__, __LINE__, "'%s' has %zu nodes of type %s, not %zu", run.words,
                   json_array_size(found), type, count);
    return found;
}

static size_t count_timed(json_t *nodes)
{
    size_t index, count = 0;
    json_t *node;
    json_array_foreach (nodes, index, node)
        count += number_at(node, "gpu_ms") >= 0;
    return count;
}

static size_t costliest(json_t *nodes)
{
    size_t index, best = 0;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        if (number_at(node, "gpu_ms") > number_at(json_array_get(nodes, best), "gpu_ms"))
            best = index;
    }
    return best;
}

#define CHECK_NUMBER(run, nodes, path, expected)                                                   \
    CHECK_THAT(number_at(nodes, path) == (expected), "'%s' has %g at %s, not %g", (run).words,     \
               number_at(nodes, path), path, (double)(expected))

/* In the captured frame, and in frames that are timed by pass. */
static void check_logged(struct run run, const char *column, const char *expected)
{
    const size_t frames[] = {2, 8, 10};
    for (size_t i = 0; i < GG_COUNT(frames); i++) {
        const char *cell = table_text(run.log, frames[i], column);
        CHECK_THAT(strcmp(cell, expected) == 0, "'%s' has %s '%s' in frame %zu, not '%s'",
                   run.words, column, cell, frames[i], expected);
    }
}

static void check_scene(const char *words)
{
    const struct run run = play("HEAVY_PASS=8", words);
    const int views = strstr(words, "multiview") ? 2 : 1;
    json_t *passes = nodes_of(run, "pass", 2), *draws = nodes_of(run, "draw", 3);
    json_t *dispatches = nodes_of(run, "dispatch", 1);
    nodes_of(run, "commands", 0);
    CHECK_THAT(count_timed(passes) + count_timed(draws) + count_timed(dispatches) == 6, "%s",
               words);
    CHECK_THAT(costliest(draws) == 2 && costliest(passes) == 1, "%s", words);
    CHECK(number_at(draws, "2/gpu_ms") > number_at(passes, "1/gpu_ms") / 2);
    CHECK(json_is_true(json_object_get(run.file, "complete_ranking")));
    CHECK_NUMBER(run, passes, "0/details/draws", 1);
    CHECK_NUMBER(run, passes, "1/details/draws", 2);
    CHECK_NUMBER(run, passes, "0/statistics/fragment_invocations", 2 * PIXELS * views);
    CHECK_NUMBER(run, passes, "1/statistics/fragment_invocations", 2 * PIXELS * views);
    CHECK_NUMBER(run, dispatches, "0/statistics/compute_invocations", 4096);
    CHECK_TEXT(text_at(run.file, "tree/0/children/0/name"), "scene");
    check_logged(run, "fragment_invocations", test_format("%d", 4 * PIXELS * views));
    check_logged(run, "compute_invocations", "4096");
}

TIMED_TEST(secondary_buffers_are_inlined)
{
    start_validating();
    check_scene("secondary");
    check_scene("secondaries");
    check_scene("secondaries dynamic");
    CHECK_TEXT(text_at(test_json(test_read("taken.json")), "tree/0/children/1/name"), "physics");
}

TEST(so_are_nested_secondary_buffers)
{
    const char *scenes[] = {"secondaries nested dynamic", "secondaries nested dynamic reuse"};
    start_validating();
    for (size_t i = 0; i < GG_COUNT(scenes); i++) {
        const struct run run = play("", scenes[i]);
        CHECK_EQUAL(count_timed(nodes_of(run, "draw", 3)), 3);
        CHECK_NUMBER(run, nodes_of(run, "pass", 2), "1/details/draws", 2);
        CHECK(json_is_true(json_object_get(run.file, "complete_ranking")));
        check_logged(run, "fragment_invocations", "16384");
    }
}

TIMED_TEST(a_suspended_pass_is_one_pass)
{
    start_validating();
    check_scene("suspend");
    check_scene("suspend secondaries");
}

TIMED_TEST(all_views_are_counted)
{
    start_validating();
    check_scene("multiview");
    check_scene("multiview secondaries");
    check_scene("multiview dynamic secondaries");
}

TEST(each_of_many_subpasses_has_its_own_views)
{
    start_validating();
    const struct run run = play("", "multiview subpasses");
    CHECK_NUMBER(run, nodes_of(run, "pass", 3), "2/statistics/vertices", 0);
    check_logged(run, "fragment_invocations", "32768");
}

TEST(a_secondary_buffer_that_runs_twice_is_timed_twice)
{
    const char *scenes[] = {"shared", "shared reuse"};
    start_validating();
    for (size_t i = 0; i < GG_COUNT(scenes); i++) {
        const struct run run = play("", scenes[i]);
        json_t *passes = nodes_of(run, "pass", 2), *draws = nodes_of(run, "draw", 4);
        CHECK_EQUAL(count_timed(draws), 4);
        CHECK(number_at(draws, "1/start_ms") > number_at(draws, "0/start_ms"));
        CHECK_NUMBER(run, passes, "0/statistics/fragment_invocations", 2 * PIXELS);
        CHECK(json_is_true(json_object_get(run.file, "complete_ranking")));
    }
}

TIMED_TEST(draws_and_dispatches_name_their_pipelines)
{
    start_validating();
    const struct run run = play("HEAVY_PASS=8", "names indirect secondaries");
    json_t *draws = nodes_of(run, "draw", 3), *dispatches = nodes_of(run, "dispatch", 1);
    CHECK_TEXT(text_at(draws, "2/name"), "vkCmdDrawIndirect");
    CHECK_EQUAL(costliest(draws), 2);
    CHECK_TEXT(text_at(draws, "0/pipeline_name"), "paint");
    CHECK_TEXT(text_at(dispatches, "0/pipeline_name"), "forces");
    CHECK_NUMBER(run, draws, "2/pipeline", 1);
    CHECK_NUMBER(run, dispatches, "0/pipeline", 2);
    check_logged(run, "vertices", "12");
}

static void check_transfers(const char *words, const char *suffix)
{
    static const struct {
        const char *name, *image;
        bool has_suffix;
    } expected[] = {
        {"ClearAttachments", "", false},
        {"ClearColorImage", "edges", false},
        {"ClearDepthStencilImage", "depth", false},
        {"FillBuffer", "", false},
        {"UpdateBuffer", "", false},
        {"CopyBuffer", "", true},
        {"CopyBufferToImage", "", true},
        {"BlitImage", "atlas", true},
        {"CopyImage", "atlas", true},
        {"ResolveImage", "", true},
        {"CopyImageToBuffer", "", true},
    };
    const struct run run = play("", words);
    json_t *transfers = nodes_of(run, "transfer", GG_COUNT(expected));
    CHECK(count_timed(transfers) == GG_COUNT(expected));
    for (size_t i = 0; i < GG_COUNT(expected); i++) {
        json_t *node = json_array_get(transfers, i);
        CHECK_TEXT(text_at(node, "name"), test_format("vkCmd%s%s", expected[i].name,
                                                      expected[i].has_suffix ? suffix : ""));
        CHECK_TEXT(text_at(node, "image_name"), expected[i].image);
    }
    /* The file rounds its times. */
    const double cleared_ms = number_at(transfers, "0/start_ms") + number_at(transfers, "0/gpu_ms");
    CHECK(fabs(number_at(nodes_of(run, "draw", 3), "2/start_ms") - cleared_ms) < 1e-3);
    CHECK_NUMBER(run, nodes_of(run, "pass", 2), "1/details/draws", 2);
}

TEST(transfers_are_timed_and_name_their_images)
{
    display_start();
    /* The validation layer never reuses a handle, but lavapipe does. */
    check_transfers("transfers", "");
    display_validate_vulkan();
    check_transfers("transfers dynamic", "2");
}

TIMED_TEST(the_planted_blit_is_the_costliest_transfer)
{
    display_start();
    json_t *transfers = nodes_of(play("", "transfers"), "transfer", 11);
    CHECK_TEXT(text_at(json_array_get(transfers, costliest(transfers)), "name"), "vkCmdBlitImage");
}

TIMED_TEST(mesh_draws_are_timed_and_their_pixels_counted)
{
    start_validating();
    const struct run run = play("HEAVY_PASS=8", "mesh names");
    json_t *passes = nodes_of(run, "pass", 2), *draws = nodes_of(run, "draw", 3);
    CHECK_EQUAL(costliest(draws), 2);
    CHECK_TEXT(text_at(draws, "2/name"), "vkCmdDrawMeshTasksEXT");
    CHECK_TEXT(text_at(draws, "2/pipeline_name"), "meshes");
    CHECK_NUMBER(run, passes, "0/statistics/vertices", 6);
    CHECK_NUMBER(run, passes, "1/statistics/fragment_invocations", 2 * PIXELS);
    CHECK(json_is_null(test_json_at(passes, "1/statistics/vertices")));
    check_logged(run, "fragment_invocations", "16384");
    check_logged(run, "vertices", "");
    CHECK_CONTAINS(test_read("run.csv.json"), "mesh shaders");
}

TIMED_TEST(ray_tracing_is_timed)
{
    start_validating();
    json_t *dispatches = nodes_of(play("HEAVY_RAYS=8", "rays"), "dispatch", 4);
    CHECK_EQUAL(count_timed(dispatches), 4);
    CHECK_TEXT(text_at(dispatches, "1/name"), "vkCmdBuildAccelerationStructuresKHR");
    CHECK_TEXT(text_at(dispatches, "3/name"), "vkCmdTraceRaysIndirect2KHR");
    CHECK_TEXT(text_at(dispatches, "2/pipeline_name"), "sun");
    CHECK_EQUAL(costliest(dispatches), 2);
}

TIMED_TEST(a_hundred_thousand_draws_in_one_pass_are_timed)
{
    display_start();
    const struct run run = play("MANY_DRAWS=8 EMPTY_DRAWS=100000", "");
    json_t *draws = nodes_of(run, "draw", 100004);
    CHECK_EQUAL(count_timed(draws), 100004);
    CHECK(number_at(draws, "100001/gpu_ms") > 5 * number_at(draws, "100003/gpu_ms"));
    CHECK(json_is_true(json_object_get(run.file, "complete_ranking")));
}

/* The empty draws get no queries, which makes them quick to run. */
TEST(passes_outlast_the_limit_on_draws_and_labels)
{
    display_start();
    const struct run run = play("MANY_DRAWS=8 EMPTY_DRAWS=100000", "shared one-time labels");
    json_t *passes = nodes_of(run, "pass", 2);
    CHECK_EQUAL(count_timed(passes) + count_timed(nodes_of(run, "dispatch", 1)), 3);
    CHECK(json_array_size(test_json_at(passes, "1/previews")) == 1);
    CHECK_TEXT(text_at(run.file, "tree/0/children/1/name"), "physics");
    CHECK_CONTAINS(text_at(passes, "1/children/0/reason"), "more draws and labels than a capture");
    CHECK(json_is_false(json_object_get(run.file, "complete_ranking")));
    CHECK_CONTAINS(text_at(run.file, "notes/0"), "100004 of 100004 draws have no time");
}
