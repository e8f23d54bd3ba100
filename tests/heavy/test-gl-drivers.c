/* OpenGL captures on Mesa's real radeonsi, with the rig of docs/dev/real-drivers.md for a GPU.
 * Nothing is drawn, so previews have no contents. The game fails at any OpenGL error. */
#include "tests/support/display.h"
#include "tests/support/drivers.h"

#define SHADOWS "tree/0/children/0/children/1/children/0/"

static const char *const chips[] = {"polaris10", "navi21", "navi31", "gfx1201"};

static json_t *capture(const char *chip, const char *words)
{
    drivers_use(chip);
    struct process *run =
        process_run("gpugauge run " DRIVERS_ROOT " --capture-frame 2 --out out -- "
                    "gl-scene %s frames=8 && mv out/*.capture.json taken.json",
                    words);
    if (run->status)
        test_abort(__FILE__, __LINE__, "%s on %s: %s", words, chip, run->err);
    json_t *file = test_json(test_read("taken.json"));
    CHECK_CONTAINS(json_string_value(test_json_at(file, "device/name")), chip);
    CHECK_THAT(json_is_true(json_object_get(file, "complete_ranking")), "%s on %s", words, chip);
    CHECK(test_json_at(file, "image/png"));
    return file;
}

static double number_at(json_t *root, const char *path)
{
    return json_number_value(test_json_at(root, path));
}

TEST(radeonsi_gives_the_planted_times_and_statistics)
{
    display_start();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        json_t *file = capture(chips[i], i % 2 ? "passes bits=8 profile=core" : "passes bits=8");
        const double draw_ms = drivers_planted("draw_us") / 1000;
        CHECK_NEAR(number_at(file, SHADOWS "children/1/children/0/gpu_ms"), draw_ms, 1e-4);
        CHECK_NEAR(number_at(file, SHADOWS "gpu_ms"), 2 * draw_ms, 1e-4);
        CHECK_EQUAL(number_at(file, SHADOWS "statistics/vertices"),
                    2 * drivers_planted("vertices"));
        CHECK(json_is_null(test_json_at(file, SHADOWS "statistics/geometry_invocations")));
    }
}

TEST(radeonsi_accepts_previews_of_every_kind)
{
    display_start();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        json_t *file =
            capture(chips[i], i % 2 ? "formats bits=16 profile=es" : "formats bits=10 samples=4");
        json_t *passes = test_json_at(file, "tree/0/children"), *pass;
        size_t index;
        CHECK_EQUAL(json_array_size(passes), 10);
        json_array_foreach (passes, index, pass)
            CHECK_THAT(test_json_at(pass, "previews/0/image") &&
                           test_json_at(pass, "previews/1/image"),
                       "pass %zu on %s", index, chips[i]);
    }
}
