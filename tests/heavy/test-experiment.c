/* `ctl experiment` on games that are built to have one bottleneck, on lavapipe and llvmpipe. */
#include "tests/support/display.h"
#include "tests/support/rig.h"

#include <stdlib.h>

#define ATTEMPTS 4

static bool is_undecided(const char *found)
{
    return !found || strcmp(found, "mixed") == 0 || strcmp(found, "pixels") == 0;
}

/* A busy machine may leave an experiment undecided, but it must never name something else. */
static void check_bottleneck(const char *game, const char *bottleneck)
{
    display_start();
    process_start("exec gpugauge run --override none -- %s %s", game, bottleneck);
    rig_wait_for(NULL, "games/0/drawing", "true");
    const char *found = NULL, *printed = "";
    for (int i = 0; i < ATTEMPTS && is_undecided(found); i++) {
        json_t *answer = test_json(process_run("gpugauge ctl experiment --json")->out);
        json_t *experiment = test_json_at(answer, "games/0/experiment");
        REQUIRE(experiment);
        found = json_string_value(json_object_get(experiment, "bottleneck"));
        printed = test_defer(free, json_dumps(experiment, JSON_REAL_PRECISION(3)));
    }
    CHECK_THAT(found && strcmp(found, bottleneck) == 0, "%s %s: %s", game, bottleneck, printed);
}

#define CASE(api, name, bottleneck)                                                                \
    TIMED_TEST(the_experiment_finds_##name##_in_##api)                                             \
    {                                                                                              \
        check_bottleneck("bound-" #api, bottleneck);                                               \
    }

CASE(vulkan, vertices, "vertices")
CASE(vulkan, pixel_shading, "pixel-shading")
CASE(vulkan, textures, "textures")
CASE(vulkan, the_cpu, "cpu")
CASE(opengl, vertices, "vertices")
CASE(opengl, pixel_shading, "pixel-shading")
CASE(opengl, textures, "textures")
CASE(opengl, the_cpu, "cpu")
