/* The previews in captures of vk-targets, whose pictures are known. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/previews.h"

#include <glib.h>
#include <vulkan/vulkan_core.h>

#define RED 0xff0000
#define GREEN 0x00ff00
#define BLUE 0x0000ff
#define BACKGROUND 0x336699
#define LINEAR_BACKGROUND 0x7caacb /* the same numbers as light, in sRGB */

/* The quarters of a picture: top left, top right, and both at the bottom. */
struct quarters {
    uint32_t left, right, bottom;
};

static const struct quarters as_stored = {RED, GREEN, BACKGROUND};
static const struct quarters as_light = {RED, GREEN, LINEAR_BACKGROUND};
static const struct quarters as_depth = {0, 0xe3e3e3, 0xffffff};

static struct process *run(const char *api, const char *passes)
{
    struct process *game =
        process_run("gpugauge run --capture-frame 6 --out out -- vk-targets 14 %s %s && "
                    "mv out/*.capture.json taken.json",
                    api, passes);
    CHECK_THAT(game->status == 0, "%s %s: %s", api, passes, game->err);
    CHECK_VALID(game);
    return game;
}

static json_t *taken_passes(void)
{
    return previews_by_pass(test_json(test_read("taken.json")));
}

static json_t *capture(const char *api, const char *passes)
{
    run(api, passes);
    return taken_passes();
}

static json_t *preview_at(json_t *passes, size_t pass, size_t target)
{
    json_t *preview = json_array_get(json_array_get(passes, pass), target);
    if (!preview)
        test_abort(__FILE__, __LINE__, "pass %zu has no preview %zu", pass, target);
    return preview;
}

static void check_picture(json_t *preview, struct quarters expected, const char *what)
{
    const struct image *image = preview_image(preview);
    const unsigned x = image->width / 2, y = image->height / 2;
    const struct area areas[] = {{0, 0, x, y}, {x, 0, x, y}, {0, y, 2 * x, y}};
    const uint32_t colours[] = {expected.left, expected.right, expected.bottom};
    for (size_t i = 0; i < GG_COUNT(areas); i++) {
        const struct image *part = image_crop(image, areas[i]);
        CHECK_THAT(image_count(part, colours[i], 1) == (size_t)part->width * part->height,
                   "%s, %s: part %zu is %06x, not %06x", what, preview_text(preview, "format"), i,
                   image_pixel(part, 0, 0), colours[i]);
    }
}

static void check_depth(json_t *preview, const char *what)
{
    CHECK_TEXT(preview_text(preview, "aspect"), "depth");
    check_picture(preview, as_depth, what);
    CHECK_NEAR(test_json_number(test_json_at(preview, "range/0")), 0.25, 1e-4);
}

static void start(void)
{
    display_start();
    display_validate_vulkan();
}

/* A VkFormat, and its name. */
#define FORMAT(name) VK_FORMAT_##name, #name

TEST(each_colour_format_shows_what_the_pass_left)
{
    const struct {
        VkFormat format;
        const char *name, *settings;
        struct quarters expected;
    } cases[] = {
        {FORMAT(R8G8B8A8_UNORM), "", as_stored},
        {FORMAT(B8G8R8A8_UNORM), "", as_stored},
        {FORMAT(B8G8R8A8_SRGB), "", as_light},
        {FORMAT(A2B10G10R10_UNORM_PACK32), "", as_stored},
        {FORMAT(R16G16B16A16_UNORM), "", as_stored},
        {FORMAT(R16G16B16A16_SFLOAT), "", as_light},
        {FORMAT(R32G32B32A32_SFLOAT), "", as_light},
        {FORMAT(B10G11R11_UFLOAT_PACK32), "", {RED, GREEN, 0x7baaca}},
        /* The curve is x (1 + x / 64) / (1 + x). */
        {FORMAT(R16G16B16A16_SFLOAT), ",bright=8", {RED, 0x00bd00, 0x7292a5}},
        {FORMAT(R8_UNORM), "", {0xffffff, 0, 0x333333}},
        {FORMAT(R16G16_SFLOAT), "", {RED, GREEN, 0x78f000}},
        {FORMAT(R8G8B8A8_UINT), ",integer", as_stored},
        {FORMAT(R16G16B16A16_SINT), ",integer", as_stored},
        {FORMAT(R32_UINT), ",integer", {0xffffff, 0, 0xe3e3e3}},
        {FORMAT(R32_SFLOAT), "", {0xffffff, 0, 0xe3e3e3}},
        {FORMAT(R8G8B8A8_UNORM), ",samples=4", as_stored},
        {FORMAT(R16G16B16A16_SFLOAT), ",samples=4", as_light},
        {FORMAT(R8G8B8A8_UINT), ",integer,samples=4", as_stored},
    };
    const char *passes = "";
    for (size_t i = 0; i < GG_COUNT(cases); i++)
        passes = test_format("%s colour=%d%s", passes, cases[i].format, cases[i].settings);
    start();
    json_t *taken = capture("1.0", passes);
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        json_t *preview = preview_at(taken, 2 * i, 0);
        CHECK_TEXT(preview_text(preview, "format"), cases[i].name);
        check_picture(preview, cases[i].expected, cases[i].settings);
    }
    const struct image *later = preview_image(preview_at(taken, 1, 0));
    CHECK_EQUAL(image_count(later, BLUE, 0), 128 * 72);
    const struct image *window = preview_image(preview_at(taken, 2 * GG_COUNT(cases) + 1, 0));
    CHECK_EQUAL(image_count(window, BACKGROUND, 0), 64 * 64);
}

TEST(each_depth_format_shows_what_the_pass_left)
{
    const VkFormat formats[] = {VK_FORMAT_D16_UNORM, VK_FORMAT_X8_D24_UNORM_PACK32,
                                VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT,
                                VK_FORMAT_D32_SFLOAT_S8_UINT};
    /* At this width, the rows of 16 bits need padding. */
    const char *passes = test_format("depth=%d,width=101,height=60", VK_FORMAT_D16_UNORM);
    for (size_t i = 0; i < GG_COUNT(formats); i++)
        passes = test_format("%s depth=%d depth=%d,samples=4", passes, formats[i], formats[i]);
    start();
    json_t *taken = capture("1.0", passes);
    CHECK_EQUAL(image_count(preview_image(preview_at(taken, 0, 0)), 0, 0), 50 * 30);
    CHECK_EQUAL(image_bounds(preview_image(preview_at(taken, 0, 0)), 0xffffff, 0).width, 100);
    for (size_t i = 0; i < 2 * GG_COUNT(formats); i++)
        check_depth(preview_at(taken, 2 * i + 2, 0), i % 2 ? "multisampled" : "plain");
}

#define BOTH "colour=37,depth=130" /* R8G8B8A8_UNORM and D32_SFLOAT_S8_UINT */

TEST(every_way_to_begin_a_pass_gives_previews)
{
    const char *apis[] = {"1.3", "imageless", "dynamic", "suspended", "secondary", "reused"};
    start();
    for (size_t i = 0; i < GG_COUNT(apis); i++) {
        json_t *taken = capture(apis[i], BOTH " " BOTH ",samples=4,resolve " BOTH ",general");
        CHECK_THAT(json_array_size(taken) == 8, "%s: %zu passes", apis[i], json_array_size(taken));
        for (size_t pass = 0; pass < 6; pass += 2) {
            check_picture(preview_at(taken, pass, 0), as_stored, apis[i]);
            check_depth(preview_at(taken, pass, 1), apis[i]);
        }
        json_t *resolved = preview_at(taken, 2, 0);
        CHECK_TEXT(preview_text(resolved, "name"), "albedo");
        CHECK_TEXT(preview_text(preview_at(taken, 2, 1), "name"), "z-buffer");
        CHECK_EQUAL(test_json_number(test_json_at(resolved, "samples")), 4);
        CHECK_EQUAL(test_json_number(test_json_at(resolved, "height")), 180);
        CHECK_EQUAL(test_json_number(test_json_at(resolved, "image/height")), 144);
    }
}

TEST(resolved_depth_and_the_targets_of_an_earlier_subpass_are_shown)
{
    start();
    for (int dynamic = 0; dynamic < 2; dynamic++) {
        const char *api = dynamic ? "dynamic" : "imageless";
        json_t *taken = capture(api, BOTH ",samples=4,resolve,resolve_depth,discard " BOTH
                                          ",subpasses,discard");
        for (size_t pass = 0; pass < 4; pass += 2) {
            check_picture(preview_at(taken, pass, 0), as_stored, api);
            check_depth(preview_at(taken, pass, 1), api);
        }
    }
}

TEST(a_windows_imageless_framebuffer_stays_valid_without_a_capture)
{
    start();
    struct process *game = process_run("gpugauge run -- vk-targets 5 imageless");
    CHECK_EXIT(game, 0);
    CHECK_VALID(game);
}

TEST(a_preview_shows_the_views_part_of_the_image_in_the_views_format)
{
    const char *passes =
        test_format(BOTH ",level=1,layer=2 " BOTH ",multiview colour=37,volume,level=1,layer=3 "
                         "colour=%d,view=%d",
                    VK_FORMAT_R16G16B16A16_UINT, VK_FORMAT_R16G16B16A16_SFLOAT);
    start();
    for (int dynamic = 0; dynamic < 2; dynamic++) {
        json_t *taken = capture(dynamic ? "dynamic" : "1.3", passes);
        for (size_t pass = 0; pass < 8; pass += 2)
            check_picture(preview_at(taken, pass, 0), pass < 6 ? as_stored : as_light,
                          test_format("pass %zu", pass));
        check_depth(preview_at(taken, 0, 1), "a level");
        check_depth(preview_at(taken, 2, 1), "multiview");
        CHECK_EQUAL(test_json_number(test_json_at(taken, "0/0/width")), 320);
        CHECK_EQUAL(test_json_number(test_json_at(taken, "2/0/layers")), 2);
    }
}

TEST(discarded_targets_are_shown_and_unreadable_ones_have_a_reason)
{
    const char *apis[] = {"1.0", "dynamic", "suspended"};
    start();
    for (size_t i = 0; i < GG_COUNT(apis); i++) {
        json_t *taken = capture(apis[i], BOTH ",discard " BOTH ",transient " BOTH ",query " BOTH
                                              ",samples=4,resolve,transient,discard");
        CHECK_CONTAINS(preview_text(taken, "2/0/reason"), "does not allow copies");
        CHECK_CONTAINS(preview_text(taken, "4/1/reason"), "queries");
        CHECK(!test_json_at(taken, "4/1/image"));
        check_picture(preview_at(taken, 6, 0), as_stored, apis[i]);
        if (strcmp(apis[i], "suspended") == 0) {
            CHECK_CONTAINS(preview_text(taken, "0/0/reason"), "does not store");
            continue;
        }
        check_picture(preview_at(taken, 0, 0), as_stored, apis[i]);
        check_depth(preview_at(taken, 0, 1), apis[i]);
        check_depth(preview_at(taken, 6, 1), apis[i]);
    }
}

TEST(the_games_pictures_bindings_and_queries_are_unchanged)
{
    const char *passes = BOTH ",check " BOTH ",query " BOTH ",samples=4";
    start();
    for (int dynamic = 0; dynamic < 2; dynamic++) {
        const char *api = dynamic ? "dynamic" : "1.0";
        const char *alone = process_run("vk-targets 14 %s %s", api, passes)->out;
        CHECK_CONTAINS(alone, ", 4096 samples drawn");
        CHECK_CONTAINS(run(api, passes)->out, alone);
        check_depth(preview_at(taken_passes(), 4, 1), api);
    }
}

TEST(two_hundred_passes_of_noise_stay_under_20_mib)
{
    display_start();
    json_t *taken = capture("dynamic", "colour=37,depth=124,width=256,height=256,noise=198");
    CHECK(strlen(test_read("taken.json")) < 20u << 20);
    REQUIRE(json_array_size(taken) == 200);
    for (size_t pass = 0; pass < 198; pass++) {
        for (size_t target = 0; target < 2; target++)
            CHECK(test_json_number(test_json_at(preview_at(taken, pass, target), "image/width")) >
                  100);
    }
    CHECK_EXIT(process_run("gpugauge report --html page.html taken.json"), 0);
}

TEST(scratch_images_are_shared_and_soon_destroyed)
{
    display_start();
    disguise_gpu("images");
    const char *log = run("dynamic", "colour=37,depth=124,width=64,height=64,noise=50")->out;
    CHECK_EQUAL(json_array_size(taken_passes()), 52);
    int images = 0, most = 0, at_last_frame = 0;
    for (const char *line = log; line; line = strchr(line + 1, '\n')) {
        const char *text = line + (*line == '\n');
        images += g_str_has_prefix(text, "an image is created") -
                  g_str_has_prefix(text, "an image is destroyed");
        most = GG_MAX(most, images);
        at_last_frame = g_str_has_prefix(text, "sum") ? images : at_last_frame;
    }
    /* The game has three. We add one for the rows of depth, and one for each kind of picture. */
    CHECK_EQUAL(most, 6);
    CHECK_EQUAL(at_last_frame, 3);
    CHECK_EQUAL(images, 0);
}

TEST(a_game_runs_on_when_the_driver_refuses_what_previews_need)
{
    start();
    disguise_validated_gpu("images unreadable");
    json_t *taken = capture("dynamic", BOTH " depth=126,samples=4");
    CHECK_CONTAINS(preview_text(taken, "0/0/reason"), "does not allow copies");
    CHECK_CONTAINS(preview_text(taken, "2/0/reason"), "no memory");

    disguise_validated_gpu("refuse-additions");
    test_setenv("TRANSFER_WINDOW", "1");
    taken = capture("1.0", BOTH ",samples=4");
    check_picture(preview_at(taken, 0, 0), as_stored, "without additions");
    CHECK_CONTAINS(preview_text(taken, "0/1/reason"), "cannot resolve");
}
