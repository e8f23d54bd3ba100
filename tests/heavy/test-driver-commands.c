/* Secondary buffers, suspended passes, multiview and long passes on Mesa's real RADV, NVK and ANV,
 * with the rigs of docs/dev/real-drivers.md for a GPU. A query that a driver would wait for in vain
 * aborts the game. */
#include "tests/support/anv.h"
#include "tests/support/display.h"
#include "tests/support/drivers.h"

#include <math.h>

#define TOLERANCE_MS 2e-4 /* of converting between clocks */

static const char *const scenes[] = {"secondaries", "suspend", "suspend secondaries", "multiview",
                                     "multiview dynamic secondaries"};

/* What a draw of one triangle adds. */
struct planted {
    double ms, fragments;
};

static double number_at(json_t *root, const char *path)
{
    const json_t *number = test_json_at(root, path);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static json_t *capture(const char *variables, const char *flags, const char *words)
{
    struct process *run =
        process_run("%s gpugauge run --no-hud --capture-frame 8 --out out %s -- vk-scene 12 %s && "
                    "mv out/*.capture.json taken.json",
                    variables, flags, words);
    REQUIRE(CHECK_EXIT(run, 0));
    CHECK_VALID(run);
    return test_json(test_read("taken.json"));
}

/* The first pass that has this many draws, or NULL. */
static json_t *find_pass(json_t *nodes, double draws)
{
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        json_t *pass = number_at(node, "details/draws") == draws
                           ? node
                           : find_pass(json_object_get(node, "children"), draws);
        if (pass)
            return pass;
    }
    return NULL;
}

static void check_shadows(const char *chip, const char *flags, const char *words,
                          struct planted draw)
{
    json_t *file = capture("", flags, words);
    json_t *pass = find_pass(json_object_get(file, "tree"), 2);
    const double ms = number_at(pass, "gpu_ms");
    const double fragments = number_at(pass, "statistics/fragment_invocations");
    CHECK_THAT(fabs(ms - 2 * draw.ms) < TOLERANCE_MS && fragments == 2 * draw.fragments,
               "'%s' on %s: %g ms and %g fragments", words, chip, ms, fragments);
    const size_t last = json_array_size(json_object_get(pass, "children")) - 1;
    CHECK_NEAR(number_at(pass, test_format("children/%zu/gpu_ms", last)), draw.ms, TOLERANCE_MS);
    CHECK(json_is_true(json_object_get(file, "complete_ranking")));
}

TEST(radv_and_nvk_give_the_planted_values)
{
    const char *chips[] = {"navi21", "nvk"};
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        for (size_t j = 0; j < GG_COUNT(scenes); j++) {
            drivers_use(chips[i]);
            /* RADV draws each view by itself. */
            const double runs = i == 0 && strstr(scenes[j], "multiview") ? 2 : 1;
            check_shadows(chips[i], DRIVERS_ROOT, scenes[j],
                          (struct planted){runs * drivers_planted("draw_us") / 1000,
                                           runs * drivers_planted("fragment_invocations")});
        }
    }
}

TEST(anv_gives_the_planted_values)
{
    anv_require_mesa_25();
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(scenes); i++) {
        anv_use("tgl");
        /* ANV draws all views at once. */
        check_shadows(
            "tgl", "", scenes[i],
            (struct planted){3 * PLANTED_NS_PER_UNIT / 1e6, 3 * PLANTED_FRAGMENT_INVOCATIONS});
    }
}

TEST(a_suspended_pass_is_the_sum_of_its_parts_counters)
{
    display_start();
    display_validate_vulkan();
    drivers_use("navi21");
    json_t *file = capture("", DRIVERS_ROOT " --capture-counters", "suspend");
    CHECK_EQUAL(number_at(find_pass(json_object_get(file, "tree"), 2), "counters/waves"),
                2 * drivers_planted("waves"));
}

TEST(radv_times_a_hundred_thousand_draws_in_one_pass)
{
    display_start();
    drivers_use("navi21");
    drivers_plant("draw_us=2");
    json_t *file = capture("MANY_DRAWS=8 EMPTY_DRAWS=100000", DRIVERS_ROOT, "");
    json_t *pass = find_pass(json_object_get(file, "tree"), 100002);
    CHECK_NEAR(number_at(pass, "children/100001/gpu_ms"), 0.002, TOLERANCE_MS);
    CHECK(json_is_true(json_object_get(file, "complete_ranking")));
}
