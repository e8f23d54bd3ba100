/* The test game by itself, so that what other tests find under the layer is the layer's doing. */
#include "tests/support/display.h"

TEST(the_screen_shows_the_colour_in_every_format_and_usage)
{
    const char *modes[] = {"--format unorm", "--format srgb", "--format srgb --transfer-only"};
    display_start();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        struct process *game = process_start(
            "exec vk-game --frames 0 --frame-ms 10 --size 200x100 --colour c08020 %s", modes[i]);
        struct image *screen = display_wait_for_pixel(199, 99, 0xc08020);
        struct area window = image_bounds(screen, 0x000000, 0);
        CHECK(window.x == 0 && window.y == 0 && window.width == 200 && window.height == 100);
        CHECK_EQUAL(image_count(screen, 0xc08020, 1), 200 * 100);

        image_save_png(screen, "screen.png");
        CHECK_EQUAL(image_differences(screen, image_read_png("screen.png"), 0), 0);
        process_signal(game, SIGTERM);
        CHECK_EXIT(process_wait(game), 0);
        display_wait_for_pixel(199, 99, 0x000000);
    }
}

TEST(every_mode_is_valid_vulkan)
{
    const char *modes[] = {
        "--cpu-stall 2:5 --gpu-heavy 3 --gpu-load 10 --submits 3 --queries --no-cleanup",
        "--submit2 --timeline --reuse --swapchains 3 --format srgb --recreate 4",
        "--transfer-only --resize 300x200,1x1,7x300 --timeline --throwaway 2",
        "--fork 2 --exec 2 --api 1.1",
    };
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        struct process *game = process_run("vk-game --frames 10 --size 64x64 %s", modes[i]);
        CHECK_EXIT(game, 0);
        CHECK_TEXT(game->out, "10 presents\n");
    }
    struct process *game = process_run("vk-game --size 64x64 --frame-ms 1 --threads 4:25");
    CHECK_EXIT(game, 0);
    CHECK_VALID(game);
    CHECK_CONTAINS(game->out, "\n100 thread rounds\n");
}

TEST(validation_is_really_loaded)
{
    display_start();
    display_validate_vulkan();
    /* Timeline semaphores are no part of Vulkan 1.1. */
    struct process *game = process_run("vk-game --frames 1 --timeline --api 1.1");
    CHECK_CONTAINS(game->out, "Validation Error");
}

TEST(it_dies_where_told_and_fails_on_errors)
{
    display_start();
    struct process *killed = process_run("exec vk-game --size 64x64 --kill-at 4");
    CHECK_EXIT(killed, 128 + SIGKILL);
    CHECK_TEXT(killed->out, "5 presents\n");
    CHECK_EXIT(process_run("vk-game --size 64x64 --exec 1:false"), 1);
    CHECK_EXIT(process_run("VK_ICD_FILENAMES=absent.json vk-game"), 1);
    CHECK_EXIT(process_run("vk-game --cpu-stall 3"), 1);
}
