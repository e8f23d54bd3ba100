/* The overrides on Mesa's real RADV, NVK and ANV, which compile the variants but draw nothing. */
#include "tests/support/anv.h"
#include "tests/support/display.h"
#include "tests/support/drivers.h"

#include <stdio.h>

static const char *const overrides[] = {"no-draws", "scissor-1x1", "flat-shader", "small-textures",
                                        "wireframe"};

static struct process *run_tiles(const char *options, const char *style)
{
    struct process *run = process_run(
        "NO_SHADERS=1 gpugauge run --no-hud --no-display-times %s -- vk-tiles 3 no-shaders %s",
        options, style);
    CHECK_THAT(run->status == 0, "%s %s: %s%s", options, style, run->out, run->err);
    CHECK_VALID(run);
    return run;
}

static void run_every_override(void)
{
    static const char *const styles[] = {"libraries chained flags2 counted", "cached flags2",
                                         "objects linked"};
    for (size_t i = 0; i < GG_COUNT(styles); i++) {
        /* Every run builds all the variants, so the styles can share the overrides out. */
        for (size_t override = i; override < GG_COUNT(overrides); override += 2)
            run_tiles(test_format("--override %s", overrides[override]), styles[i]);
    }
}

static void start_validating(void)
{
    display_start();
    display_validate_vulkan();
}

TEST(radv_takes_the_variants)
{
    start_validating();
    drivers_use("navi21");
    run_every_override();
}

TEST(nvk_takes_the_variants)
{
    start_validating();
    drivers_use("nvk");
    run_every_override();
}

TEST(anv_takes_the_variants)
{
    start_validating();
    anv_use("tgl");
    anv_require_mesa_25();
    run_every_override();
}

TEST(only_the_spared_draws_reach_radv_under_no_draws)
{
    start_validating();
    drivers_use("navi21");
    run_tiles("--override no-draws", "");
    CHECK_EQUAL(drivers_count_in_log("submit: 3 draws, 1 dispatches"), 3);
}

TEST(the_games_pipeline_cache_gets_no_variants)
{
    start_validating();
    drivers_use("navi21");
    const char *plain = run_tiles("", "cached")->out;
    size_t size = 0;
    CHECK(sscanf(plain, "the cache has %zu bytes", &size) == 1 && size > 1000);
    CHECK_TEXT(run_tiles("--override flat-shader", "cached")->out, plain);
}

TEST(a_game_that_names_shaders_by_identifier_is_asked_for_their_code)
{
    start_validating();
    drivers_use("navi21");
    CHECK(!strstr(run_tiles("", "identifiers flags2")->out, "identifiers missed"));
    CHECK(
        !strstr(run_tiles("--override flat-shader", "identifiers flags2")->out, "identifiers hit"));
}
