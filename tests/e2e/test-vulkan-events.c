/* What the layer tells the monitor, and that the game stays valid Vulkan whatever it does. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

#include <stdlib.h>
#include <vulkan/vulkan_core.h>

struct frame {
    struct gg_present present;
    uint32_t batches, side_batches, ends;
    bool failed;
    size_t presents_before_lost; /* how many had been sent when a batch of it was given up */
    uint64_t gpu_ns;
    uint64_t submit_ns, begin_ns; /* of its last batch */
};

struct run {
    struct process *game;
    struct gg_status status;
    struct frame *frames;
    size_t frame_count, hud_batches, lost_batches;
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
            unsound += !(frame->present.promised_fields & GG_FIELD_BIT(GG_PRESENT_FAILED));
            /* A busy machine can slow the making of the panel's buffers at any time. */
            frame->present.flags &= ~(uint32_t)GG_PRESENT_HUD_SETUP;
        } else if (event->type == GG_EVENT_FIELD && event->value.field == GG_PRESENT_FAILED) {
            unsound += event->frame + 1 != run->frame_count;
            frame->ends++;
            frame->failed = event->value.number == 1;
        } else if (event->type != GG_EVENT_BATCH) {
            continue;
        } else if (batch->flags == GG_BATCH_SIDE_QUEUE) {
            frame->side_batches++;
        } else if (batch->flags & GG_BATCH_LOST) {
            frame->presents_before_lost = run->frame_count;
            run->lost_batches++;
        } else if (batch->flags == GG_BATCH_HUD) {
            run->hud_batches++;
        } else {
            unsound += batch->flags || batch->begin_ns + GG_MILLISECOND < batch->submit_ns ||
                       batch->end_ns < batch->begin_ns ||
                       batch->end_ns > batch->submit_ns + 60 * GG_SECOND;
            frame->batches++;
            frame->submit_ns = batch->submit_ns;
            frame->begin_ns = batch->begin_ns;
            frame->gpu_ns += batch->end_ns - batch->begin_ns;
        }
    }
    for (size_t i = 0; i < run->frame_count; i++)
        unsound += run->frames[i].ends != 1;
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
    CHECK_EQUAL(incomplete + run->lost_batches, 0);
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
        CHECK_EQUAL(run.frames[0].present.flags, 0);
        const struct gg_present *last = &run.frames[39].present;
        CHECK(last->batch_count == 3 && last->width == 64 && last->height == 48 && !last->flags);
        CHECK(last->overhead_ns > 0 && run.hud_batches > 0);
    }
}

TEST(the_engine_names_the_translator_and_cpu_time_is_the_threads)
{
    const struct {
        const char *engine;
        enum gg_translator translator;
    } cases[] = {{"DXVK", GG_TRANSLATOR_DXVK},
                 {"vkd3d", GG_TRANSLATOR_VKD3D},
                 {"Damavand", GG_TRANSLATOR_WINED3D},
                 {"mesa zink", GG_TRANSLATOR_ZINK},
                 {"Godot", GG_TRANSLATOR_NONE}};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct run run = play(monitor, test_format("--frames 5 --frame-ms 60 --cpu-stall 3:40 "
                                                   "--engine '%s'",
                                                   cases[i].engine));
        check_every_batch_is_timed(&run);
        CHECK_TEXT(monitor->hello.engine, cases[i].engine);
        CHECK_EQUAL(run.status.device.translator, cases[i].translator);
        CHECK(!(run.frames[4].present.flags & GG_PRESENT_CPU_UNKNOWN));
        CHECK(run.frames[3].present.cpu_clock_ns - run.frames[2].present.cpu_clock_ns >=
              40 * GG_MILLISECOND);
        CHECK(run.frames[4].present.cpu_clock_ns - run.frames[3].present.cpu_clock_ns <
              30 * GG_MILLISECOND);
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
        "--frames 12 --device-group --timeline --reuse",
        "--frame-ms 1 --threads 4:100",
    };
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(modes); i++) {
        struct run run = play(monitor, modes[i]);
        check_every_batch_is_timed(&run);
    }
    CHECK_EQUAL(play(monitor, "--frames 5 --no-cleanup").frame_count, 5);
    /* Only without validation do the children run our destructors. */
    test_setenv("VK_INSTANCE_LAYERS", NULL);
    const struct run forking = play(monitor, "--frames 12 --fork 3");
    check_every_batch_is_timed(&forking);
}

/* The game allocates no memory itself, so a remark on a small allocation is about ours. */
TEST(validation_sits_below_the_layer)
{
    struct stand_in *monitor = set_up();
    test_setenv("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT");
    test_write("vk_layer_settings.txt", "khronos_validation.report_flags = error,warn,perf\n");
    struct process *bare = process_run("GPUGAUGE=0 vk-game --frames 3");
    CHECK_EXIT(bare, 0);
    CHECK(!strstr(bare->out, "vkAllocateMemory"));
    struct process *game = process_start("exec vk-game --frames 3");
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, 0);
    CHECK_CONTAINS(process_wait(game)->out, "vkAllocateMemory");
}

TEST(validation_accepts_how_timestamps_are_read_on_hardware)
{
    struct stand_in *monitor = set_up();
    disguise_validated_gpu("discrete");
    const char *versions[] = {"--api 1.1", "--submit2"};
    for (size_t i = 0; i < GG_COUNT(versions); i++) {
        struct run run = play(monitor, test_format("--frames 60 --submits 3 %s", versions[i]));
        check_every_batch_is_timed(&run);
        CHECK_EQUAL(run.status.device.flags, GG_DEVICE_TIMESTAMPS | GG_DEVICE_CALIBRATED);
        CHECK_TEXT(run.status.device.pci_address, "0000:03:00.0");
        CHECK_TEXT(run.status.device.drm_node, "renderD129");
    }
}

TEST(features_are_added_behind_any_structure_of_the_registry)
{
    const VkStructureType types[] = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES,
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
        VK_STRUCTURE_TYPE_DEVICE_PRIVATE_DATA_CREATE_INFO,
    };
    struct stand_in *monitor = set_up();
    disguise_gpu("discrete needs-host-reset");
    for (size_t i = 0; i < GG_COUNT(types); i++) {
        struct run run = play(monitor, test_format("--frames 3 --api 1.2 --chain %d", types[i]));
        check_every_batch_is_timed(&run);
    }
}

/* The blocks of queries are used several times, and an old result would lie before its submit. */
TEST(without_host_reset_the_gpu_still_only_writes_timestamps)
{
    struct stand_in *monitor = set_up();
    disguise_validated_gpu("discrete no-host-reset no-query-copies");
    struct run run = play(monitor, "--frames 80 --submits 3 --api 1.2");
    check_every_batch_is_timed(&run);
    disguise_gpu("discrete no-query-copies");
    run = play(monitor, "--frames 80 --submits 3 --api 1.2 --chain 1000999000");
    check_every_batch_is_timed(&run);
}

TEST(only_graphics_and_compute_queues_belong_to_a_frame)
{
    const struct {
        const char *disguise;
        uint32_t family, batches, side_batches;
    } cases[] = {
        {"discrete queues", 1, 2, 0},
        {"discrete queues", 2, 1, 1},
        {"discrete queues", 3, 1, 0},
        {"discrete queues no-host-reset", 2, 1, 0},
    };
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        disguise_validated_gpu(cases[i].disguise);
        struct run run = play(monitor, test_format("--frames 9 --submit-on %u", cases[i].family));
        check_every_batch_is_timed(&run);
        CHECK_EQUAL(run.frames[5].batches, cases[i].batches);
        CHECK_EQUAL(run.frames[5].side_batches, cases[i].side_batches);
    }
}

TEST(a_stalled_queue_holds_back_neither_other_batches_nor_frames)
{
    struct stand_in *monitor = set_up();
    disguise_gpu("queues compute-stalls");
    const struct run run = play(monitor, "--frames 60 --frame-ms 10 --submit-on 1");
    CHECK_EQUAL(run.lost_batches, 60);
    for (size_t i = 0; i < 30; i++) {
        CHECK(run.frames[i].present.batch_count == 2 && run.frames[i].batches == 1);
        CHECK_EQUAL(run.frames[i].presents_before_lost, i + 17);
    }
}

TEST(a_failed_present_is_told_and_a_suboptimal_one_is_no_failure)
{
    struct stand_in *monitor = set_up();
    disguise_gpu("queues present-errors");
    const struct run one = play(monitor, "--frames 8");
    /* The frame is the first window's, and the error the second's. */
    const struct run two = play(monitor, "--frames 8 --swapchains 2");
    for (size_t i = 0; i < 8; i++) {
        CHECK_EQUAL(one.frames[i].failed, i == 3);
        CHECK(!two.frames[i].failed);
    }
}

TEST(presents_are_flagged_while_frames_are_generated)
{
    const struct {
        const char *options, *flagged;
    } cases[] = {
        {"--metered 3", "..GGG..."},
        {"--metered 1", "........"},
        {"--present-on 0,1 --out-of-band 1", ".G.G.G.G"},
        {"--present-on 0,1 --out-of-band 0", "........"},
    };
    struct stand_in *monitor = set_up();
    disguise_gpu("queues");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        const struct run run = play(monitor, test_format("--frames 8 %s", cases[i].options));
        char flagged[9] = "";
        for (size_t frame = 0; frame < 8; frame++)
            flagged[frame] = run.frames[frame].present.flags & GG_PRESENT_GENERATION ? 'G' : '.';
        CHECK_TEXT(flagged, cases[i].flagged);
    }
}

TEST(a_narrow_odd_clock_wraps_unnoticed)
{
    const char *clocks[] = {"discrete odd-clock", "discrete odd-clock no-calibration"};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(clocks); i++) {
        disguise_gpu(clocks[i]);
        struct run run = play(monitor, "--frames 70 --frame-ms 20");
        check_every_batch_is_timed(&run);
        CHECK_EQUAL(run.status.device.flags & GG_DEVICE_CALIBRATED, i ? 0 : GG_DEVICE_CALIBRATED);
        CHECK_NEAR(run.frames[69].begin_ns - run.frames[8].begin_ns,
                   run.frames[69].submit_ns - run.frames[8].submit_ns, 200 * GG_MILLISECOND);
    }
}

TEST(a_clock_that_restarts_gives_no_false_time)
{
    struct stand_in *monitor = set_up();
    disguise_gpu("discrete clock-restarts");
    const struct run run = play(monitor, "--frames 40");
    CHECK_EQUAL(run.lost_batches, 1);
    CHECK_EQUAL(run.frames[39].batches, 1);
}

TEST(it_does_without_what_the_device_lacks)
{
    const struct {
        const char *disguise, *options;
        uint32_t flags, problem;
    } cases[] = {
        {"discrete no-host-reset", "--api 1.2", GG_DEVICE_CALIBRATED, GG_HUD_FINE},
        {"discrete no-host-reset no-calibration", "", 0, GG_HUD_FINE},
        {"discrete refuse-additions", "--transfer-only", 0, GG_HUD_SURFACE_USAGE},
        {"discrete transfer-surface", "--transfer-only", GG_DEVICE_CALIBRATED,
         GG_HUD_SURFACE_USAGE},
        {"discrete queues", "--present-on 2,2", GG_DEVICE_CALIBRATED, GG_HUD_QUEUE},
        {"discrete any-colour-space", "--colour-space 1000104009", GG_DEVICE_CALIBRATED,
         GG_HUD_FORMAT},
    };
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        disguise_gpu(cases[i].disguise);
        struct run run = play(monitor, test_format("--frames 5 %s", cases[i].options));
        check_every_batch_is_timed(&run);
        CHECK_EQUAL(run.status.device.flags, GG_DEVICE_TIMESTAMPS | cases[i].flags);
        CHECK_EQUAL(run.status.hud_problem, cases[i].problem);
    }
    disguise_gpu("discrete no-timestamps");
    struct run run = play(monitor, "--frames 5");
    CHECK(!(run.status.device.flags & GG_DEVICE_TIMESTAMPS));
    CHECK(run.frames[4].present.flags == GG_PRESENT_UNTIMED_WORK && !run.frames[4].batches);
}

TEST(a_steady_frame_makes_records_and_waits_for_nothing)
{
    struct stand_in *monitor = set_up();
    disguise_gpu("census");
    const char *out = play(monitor, "--frames 300 --submits 2").game->out;
    CHECK_CONTAINS(out, "frame 0 calls BeginCommandBuffer");
    CHECK_CONTAINS(out, "frame 300 calls WaitForFences");
    for (const char *line = out; (line = strstr(line, "frame ")); line++) {
        const long frame = strtol(line + strlen("frame "), NULL, 10);
        if (!CHECK_THAT(frame < 20 || frame == 300, "%.50s", line))
            break;
    }
}

TEST(the_game_goes_on_whichever_of_our_objects_cannot_be_made)
{
    struct stand_in *monitor = set_up();
    disguise_gpu("census");
    const char *calls = play(monitor, "--frames 2").game->out;
    disguise_gpu("");
    unsigned number = 0, tried = 0;
    for (const char *call = calls; (call = strstr(call, " calls ")); call++) {
        const char *name = call + strlen(" calls ");
        number += name[0] != 'W'; /* waits never fail */
        /* Most calls make the timestamps' command buffers, which are all alike. */
        if (name[0] == 'W' || (number > 10 && number < 266 && name[0] != 'C'))
            continue;
        test_setenv("DISGUISE_FAIL", test_format("%u", number));
        struct run run = play(monitor, "--frames 2");
        CHECK_CONTAINS(run.game->out, "failed ");
        CHECK_EQUAL(run.frame_count, 2);
        tried++;
    }
    CHECK(tried > 30);
}

TEST(without_a_monitor_or_when_skipped_it_does_nothing)
{
    struct stand_in *monitor = set_up();
    disguise_gpu("census refuse-additions");
    struct process *alone = process_run(
        "GPUGAUGE_SOCKET=$GPUGAUGE_SOCKET-absent vk-game --transfer-only --frames 5 2>&1");
    CHECK_TEXT(alone->out, "5 presents\n");

    struct process *skipped = process_start("exec vk-game --transfer-only --frames 5 2>&1");
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_CLOSED, GG_FEATURE_HUD);
    CHECK_TEXT(process_wait(skipped)->out, "5 presents\n");
    CHECK_EQUAL(monitor->shared->status.frames_presented, 0);
}

TEST(the_library_is_small_and_needs_only_libc)
{
    require_program("readelf");
    const char *path = test_build_path("lib/gpugauge/libgpugauge-vulkan.so");
    const char *needed = process_run("readelf -d %s | grep -o 'library: .*'", path)->out;
    if (strstr(needed, "san.so"))
        test_skip("this build has sanitizers");
    CHECK_TEXT(needed, "library: [libc.so.6]\n");
    CHECK_TEXT(process_run("nm -D --defined-only --format=just-symbols %s", path)->out,
               "vkNegotiateLoaderLayerInterfaceVersion\n");
    CHECK(strtol(process_run("wc -c <%s", path)->out, NULL, 10) < 600000);
}
