/* The overrides in Vulkan, judged by the pixels of vk-tiles. */
#include "tests/support/display.h"
#include "tests/support/table.h"

#include <ctype.h>
#include <math.h>
#include <unistd.h>

enum {
    SIDE = 32,
    TILES = 10,
    DRAWS = 11,
    LACKS_EXTENSION = 77
};

/* A letter for each tile's colour: upper case if it is filled, and lower case for lines. A tile
 * with one pixel is '.', and an empty one '_'. The third tile's fragment shader writes memory, the
 * ninth's vertex shader does, and the last feeds transform feedback. */
#define UNCHANGED "GYYGGGGGYY"
static const struct step {
    const char *override, *tiles;
} steps[] = {
    {"no-draws", "__Y_____YY"},       {"scissor-1x1", "..Y______Y"}, {"flat-shader", "MMYMMMMMMY"},
    {"small-textures", "BYYBBBBBYY"}, {"wireframe", "gyYGggggyY"},   {"none", UNCHANGED},
};

static char describe_tile(const struct image *tile)
{
    static const struct {
        char letter;
        uint32_t colour;
    } colours[] = {{'G', 0x00ff00}, {'B', 0x0000ff}, {'Y', 0xffff00}, {'M', 0xff00ff}};
    const size_t all = (size_t)tile->width * tile->height, drawn = all - image_count(tile, 0, 0);
    if (drawn <= 1)
        return drawn ? '.' : '_';
    for (size_t i = 0; i < GG_COUNT(colours); i++) {
        if (image_count(tile, colours[i].colour, 0) != drawn)
            continue;
        if (drawn == all)
            return colours[i].letter;
        if (drawn >= (size_t)2 * SIDE && drawn < all / 3)
            return (char)tolower(colours[i].letter);
    }
    return '?';
}

/* A tile's last column is left out, because its neighbour's lines may reach it. */
static char *describe(const struct image *picture)
{
    char *letters = test_allocate(TILES + 1);
    for (unsigned i = 0; i < TILES; i++)
        letters[i] = describe_tile(image_crop(picture, (struct area){i * SIDE, 0, SIDE - 1, SIDE}));
    return letters;
}

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Of two screenshots, the second is of a frame that began after the first was asked for. */
static struct image *take_picture(const struct process *run)
{
    for (int i = 0; i < 2; i++) {
        const size_t saved = count_in(test_read(run->err_path), ".png");
        CHECK_EXIT(process_run("rm -f out/*.png && gpugauge ctl screenshot"), 0);
        for (int waited_ms = 0; count_in(test_read(run->err_path), ".png") == saved;
             waited_ms += 5) {
            if (process_has_ended(run) || waited_ms > 60000)
                test_abort(__FILE__, __LINE__, "no screenshot: %s", test_read(run->err_path));
            test_sleep_ms(5);
        }
    }
    CHECK_EXIT(process_run("mv out/*.png picture.png"), 0);
    return image_read_png("picture.png");
}

static struct process *start_game(const char *override, const char *style)
{
    unlink("stop");
    struct process *run = process_start(
        "exec gpugauge run --override %s --out out -- vk-tiles 100000 %s", override, style);
    while (!strstr(test_read(run->out_path), " samples\n") && !process_has_ended(run))
        test_sleep_ms(10);
    if (process_has_ended(run) && process_wait(run)->status == LACKS_EXTENSION)
        test_skip("%.*s", (int)strcspn(run->out, "\n"), run->out);
    return run;
}

static void stop_game(struct process *run)
{
    test_write("stop", "");
    CHECK_EXIT(process_wait(run), 0);
}

static void check_style(const char *style)
{
    display_start();
    display_validate_vulkan();
    struct process *run = start_game("none", style);
    CHECK_TEXT(describe(take_picture(run)), UNCHANGED);
    for (const struct step *step = steps; step < steps + GG_COUNT(steps); step++) {
        CHECK_EXIT(process_run("gpugauge ctl override %s", step->override), 0);
        const char *tiles = describe(take_picture(run));
        CHECK_THAT(strcmp(tiles, step->tiles) == 0, "%s gave %s, not %s", step->override, tiles,
                   step->tiles);
    }
    stop_game(run);
    CHECK_VALID(run);
    CHECK_CONTAINS(run->out, "\n1024 samples\n0 samples\n1 samples\n1024 samples\n");
}

TEST(pipelines_with_static_state)
{
    check_style("cached");
}

TEST(dynamic_scissors_in_a_secondary_buffer)
{
    check_style("scissor secondary");
}

TEST(counted_scissors_and_a_dynamic_polygon_mode)
{
    check_style("counted");
}

TEST(pipeline_libraries)
{
    check_style("libraries");
}

TEST(buffers_that_are_recorded_once)
{
    check_style("reused secondary");
}

TEST(newer_libraries_with_chained_code_and_flags)
{
    check_style("libraries chained flags2 counted cached");
}

TEST(newer_mesh_shaders)
{
    check_style("mesh flags2 cached");
}

TEST(newer_shader_objects)
{
    check_style("objects");
}

TEST(newer_linked_shader_objects)
{
    check_style("objects linked");
}

/* The feedback behind the unknown structure cannot be diverted, so no variant is built. */
TEST(a_pipeline_that_cannot_be_copied_draws_as_the_game_asked)
{
    display_start();
    struct process *run = start_game("flat-shader", "cached unknown");
    CHECK_TEXT(describe(take_picture(run)), UNCHANGED);
    stop_game(run);
}

static const char *samples_without_draws(const char *style)
{
    struct process *run =
        process_run("gpugauge run --override no-draws -- vk-tiles 45 offscreen %s", style);
    CHECK_EXIT(run, 0);
    CHECK_VALID(run);
    const char *first = strstr(run->out, "1024 samples");
    return first ? first : run->out;
}

TEST(only_targets_that_are_drawn_to_all_the_time_are_overridden)
{
    display_start();
    display_validate_vulkan();
    CHECK_TEXT(samples_without_draws("seldom"), "1024 samples\n");
    CHECK_TEXT(samples_without_draws("seldom reused"), "1024 samples\n");
    CHECK_TEXT(samples_without_draws(""), "1024 samples\n0 samples\n");
    CHECK_TEXT(samples_without_draws("reused"), "1024 samples\n0 samples\n");
}

/* Off screen, the window gets a render pass object and no tiles. */
TEST(a_window_that_is_never_cleared_keeps_no_old_frame_or_hud)
{
    display_start();
    display_validate_vulkan();
    const char *const cases[][2] = {{"uncleared", "__Y_____YY"},
                                    {"loaded reused", "__Y_____YY"},
                                    {"uncleared offscreen", "__________"}};
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *run = start_game("none", cases[i][0]);
        take_picture(run);
        CHECK_EXIT(process_run("gpugauge ctl override no-draws"), 0);
        CHECK_TEXT(describe(take_picture(run)), cases[i][1]);
        stop_game(run);
        CHECK_VALID(run);
    }
}

static double count_compiles(const char *options)
{
    CHECK_EXIT(process_run("gpugauge run %s --overwrite --log log.csv -- vk-tiles 3", options), 0);
    const struct table *log = table_read("log.csv");
    double sum = 0;
    for (size_t row = 0; row < log->rows; row++)
        sum += table_number(log, row, "compiles");
    return sum;
}

TEST(variants_do_not_count_as_the_games_compiles)
{
    display_start();
    const double plain = count_compiles("");
    CHECK(plain >= 5);
    CHECK_EQUAL(count_compiles("--override flat-shader"), plain);
}

static bool is_share(json_t *override, const char *key, double draws)
{
    const json_t *share = test_json_at(override, key);
    return json_is_number(share) && fabs(json_number_value(share) - 100 * draws / DRAWS) < 1;
}

static void check_shares(const char *override, const char *style, double spared, double missed)
{
    struct process *run = start_game(override, style);
    json_t *shown = NULL;
    bool right = false;
    for (int tries = 0; !right && tries < 200; tries++) {
        test_sleep_ms(100);
        json_t *list = test_json(process_run("gpugauge ctl list --json")->out);
        shown = test_json_at(list, "games/0/override");
        right = is_share(shown, "spared_pct", spared) && is_share(shown, "missed_pct", missed);
    }
    CHECK_THAT(right, "%s: %g%% spared, %g%% missed", override,
               test_json_number(test_json_at(shown, "spared_pct")),
               test_json_number(test_json_at(shown, "missed_pct")));
    stop_game(run);
}

TEST(spared_and_missed_draws_are_counted)
{
    display_start();
    check_shares("no-draws", "secondary", 3, 0);
    check_shares("flat-shader", "scissor cached unknown", 2, 9);
}
