/* Checks the default HUD's pixels on the screen, in unmodified programs. */
#include "monitor/panel/panel.h"
#include "tests/support/display.h"
#include "tests/support/rig.h"

#include <gpugauge.h>
#include <unistd.h>

/* The screen position of vkcube's window, and its clear colour. */
#define CORNER 100
#define CLEAR 0x333333

static size_t count_ink(const struct image *image, enum gg_panel_color color)
{
    return image_count(image, gg_panel_default_style.colors[color], 24);
}

static struct image *crop_panel(const struct image *screen)
{
    return image_crop(screen, (struct area){CORNER, CORNER, 215, 190});
}

/* The word "GPU" has a few dozen green pixels; the rest are the graph's line of GPU times. */
static bool shows_gpu_times(const struct image *screen, void *context)
{
    (void)context;
    return count_ink(crop_panel(screen), GG_COLOR_GPU) > 120;
}

static bool differs(const struct image *screen, void *earlier)
{
    const struct area graph = {CORNER + 20, CORNER + 95, 100, 35};
    return image_differences(image_crop(screen, graph), image_crop(earlier, graph), 8) > 20;
}

static uint32_t panel_over(uint32_t under)
{
    const struct gg_panel_style *style = &gg_panel_default_style;
    uint32_t colour = 0;
    for (int shift = 0; shift < 24; shift += 8)
        colour |= (uint32_t)((style->colors[GG_COLOR_BACKGROUND] >> shift & 0xff) * style->opacity +
                             (under >> shift & 0xff) * (1 - style->opacity))
                  << shift;
    return colour;
}

TEST(vkcube_shows_a_translucent_live_panel)
{
    require_program("vkcube");
    display_start_sized(640, 640);
    process_start("exec gpugauge run -- vkcube");
    struct image *screen = display_wait_until(shows_gpu_times, NULL, "a graph of GPU times");
    image_save_png(screen, "hud.png");

    /* The game shows unchanged in the margin and outside the round corner, and dimmed under the
     * panel. */
    CHECK(colour_near(image_pixel(screen, CORNER + 2, CORNER + 50), CLEAR, 1));
    CHECK(colour_near(image_pixel(screen, CORNER + 7, CORNER + 7), CLEAR, 1));
    CHECK(colour_near(image_pixel(screen, CORNER + 10, CORNER + 50), panel_over(CLEAR), 2));
    CHECK(colour_near(image_pixel(screen, CORNER + 490, CORNER + 490), CLEAR, 1));

    struct image *fps = image_crop(screen, (struct area){CORNER + 15, CORNER + 15, 60, 38});
    size_t solid = count_ink(fps, GG_COLOR_TEXT), edges = image_count(fps, 0x858585, 64);
    CHECK_THAT(solid > 50 && edges > 20, "the FPS has %zu solid and %zu soft pixels", solid, edges);
    CHECK(count_ink(crop_panel(screen), GG_COLOR_CPU) > 5);
    display_wait_until(differs, screen, "the graph scrolling");
}

/* Plays frames of 10 ms in real time, and returns a copy of the panel that they lead to. */
static struct image *play_and_look(struct client *game, uint64_t *time_ns)
{
    usleep(10000);
    while (*time_ns + 10 * GG_MILLISECOND < gpugauge_now_ns())
        client_present(game, *time_ns += 10 * GG_MILLISECOND, 0);
    REQUIRE(client_wait_until_read(game));
    const struct gg_panel_page *page = &game->shared->panel.pages[game->shared->panel.version & 1];
    struct image *image = image_create(page->layout.width, page->layout.height);
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        memcpy(image->rgb + 3 * i, page->pixels + 4 * i, 3);
    return image;
}

TEST(a_stutters_cause_reaches_the_graph)
{
    rig_isolate();
    rig_monitor("");
    struct client *game = rig_game("demo");
    game->waits_for_room = true;
    game->next_present.width = game->next_present.height = 1080;
    /* The spike and its caption have under 300 solid red pixels, and a label has over 300 more. The
     * spike recurs, in case a loaded machine lets it scroll out unseen. */
    uint64_t time_ns = gpugauge_now_ns() - GG_SECOND;
    size_t most = 0;
    for (int look = 0; look < 600 && most < 400; look++) {
        const struct image *panel = play_and_look(game, &time_ns);
        most = GG_MAX(most, count_ink(panel, GG_COLOR_ALERT));
        if (look % 200 == 0) {
            client_batch(game, 0, time_ns, time_ns + 49 * GG_MILLISECOND);
            client_present(game, time_ns += 50 * GG_MILLISECOND, 0);
        }
    }
    CHECK_THAT(most >= 400, "the panel has %zu red pixels", most);
}
