/* What the layer tells the monitor, and that the game stays valid Vulkan whatever it does. */
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

#include <stdlib.h>

struct frame {
    struct gg_present present;
    uint32_t batches;
    uint64_t gpu_ns;
};

struct run {
    struct process *game;
    struct gg_status status;
    struct frame *frames;
    size_t frame_count, hud_batches;
};

/* Holds the events to the protocol's promises, and adds up each frame's. */
static void digest(const struct stand_in *monitor, struct run *run)
{
    run->frames = test_allocate((monitor->event_count + 1) * sizeof *run->frames);
    size_t unsound = 0;
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_event *event = &monitor->events[i];
        const struct gg_batch *batch = &event->batch;
        struct frame *frame = &run->frames[GG_MIN(event->frame, monitor->event_count)];
        if (event->type == GG_EVENT_PRESENT) {
            unsound += event->frame != run->frame_count++;
            frame->present = event->present;
        } else if (batch->flags == GG_BATCH_HUD) {
            run->hud_batches++;
        } else {
            unsound += batch->flags || batch->begin_ns + GG_MILLISECOND < batch->submit_ns ||
                       batch->end_ns < batch->begin_ns ||
                       batch->end_ns > batch->submit_ns + 60 * GG_SECOND;
            frame->batches++;
            frame->gpu_ns += batch->end_ns - batch->begin_ns;
        }
    }
    CHECK_EQUAL(unsound, 0);
    memcpy(&run->status, &monitor->shared->status, sizeof run->status);
    CHECK_EQUAL(run->status.events_dropped, 0);
    CHECK_EQUAL(run->status.frames_presented, run->frame_count);
}

static struct run play(struct stand_in *monitor, const char *options)
{
    struct run run = {.game = process_start("exec vk-game --size 64x48 %s", options)};
    stand_in_accept(monitor);
    stand_in_show(monitor, (struct gg_panel_layout){.width = 20, .height = 20}, &(uint32_t){255},
                  1);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_HUD);
    stand_in_wait_for_exit(monitor);
    CHECK_THAT(process_wait(run.game)->status == 0, "%s: %s", options, run.game->err);
    CHECK_VALID(run.game);
    digest(monitor, &run);
    return run;
}

static void check_every_batch_is_timed(const struct run *run)
{
    size_t incomplete = 0;
    for (size_t i = 0; i < run->frame_count; i++) {
        const struct frame *frame = &run->frames[i];
        incomplete += !frame->batches || frame->batches != frame->present.batch_count ||
                      (frame->present.flags & GG_PRESENT_UNTIMED_WORK);
    }
    CHECK_EQUAL(incomplete, 0);
    CHECK_EQUAL(run->frame_count, strtol(run->game->out, NULL, 10));
}

static struct stand_in *set_up(void)
{
    display_start_sized(640, 480);
    display_validate_vulkan();
    return stand_in_start();
}

TEST(each_present_and_batch_is_told_once)
{
    const char *versions[] = {"--api 1.0", "--api 1.1", "--api 1.2", "--submit2"};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(versions); i++) {
        struct run run = play(monitor, test_format("--frames 40 --submits 3 %s", versions[i]));
        check_every_batch_is_timed(&run);
        CHECK_TEXT(monitor->hello.program, "vk-game");
        CHECK_CONTAINS(run.status.device.name, "llvmpipe");
        CHECK_CONTAINS(run.status.device.driver, "Mesa");
        CHECK_TEXT(run.status.device.pci_address, "");
        CHECK_EQUAL(run.status.device.flags,
                    GG_DEVICE_SOFTWARE | GG_DEVICE_TIMESTAMPS | GG_DEVICE_CALIBRATED);
        CHECK_EQUAL(run.frames[0].present.flags, GG_PRESENT_CPU_UNKNOWN);
        const struct gg_present *last = &run.frames[39].present;
        CHECK(last->batch_count == 3 && last->width == 64 && last->height == 48 && !last->flags);
        CHECK(last->overhead_ns > 0 && run.hud_batches > 0);
    }
}

TEST(hostile_games_stay_valid_and_timed)
{
    const char *modes[] = {
        "--frames 70 --queries --reuse --timeline",
        "--frames 40 --submit2 --timeline --reuse --swapchains 3 --format srgb --recreate 20",
        "--frames 12 --transfer-only --resize 300x200,1x1,7x300 --throwaway 3",
        "--frames 12 --fork 3 --exec 3",
        "--frames 3 --submits 300",
        "--frame-ms 1 --threads 4:100",
    };
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        struct run run = play(monitor, modes[i]);
        check_every_batch_is_timed(&run);
    }
    CHECK_EQUAL(play(monitor, "--frames 5 --no-cleanup").frame_count, 5);
}
