/* What the OpenGL hook tells the monitor: windows, the GPU's end of a frame, and busy time. */
#include "tests/support/display.h"
#include "tests/support/stand-in.h"

#include <stdlib.h>
#include <unistd.h>

/* Mesa lets a user rename the driver. llvmpipe's timer then shows the plumbing, and no more. */
#define RADEONSI "force_gl_renderer='llvmpipe (radeonsi, navi21, ACO, DRM 3.61, 6.12.0)'"
#define SETTLED_GAME "gl-game triangles=5 settle=1"

enum {
    FRAMES = 14,
    SETTLED_FRAMES = 10, /* the last spans are never collected */
};

struct frame {
    struct gg_present present;
    struct gg_batch batch;
};

static struct stand_in *set_up(void)
{
    display_start_sized(800, 400);
    return stand_in_start();
}

static struct process *start(struct stand_in *monitor, const char *command)
{
    struct process *game =
        process_start("exec env LD_PRELOAD='%s' %s frames=%d",
                      test_build_path("lib/gpugauge/libgpugauge-gl.so"), command, FRAMES);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_HUD);
    return game;
}

static const struct frame *play(struct stand_in *monitor, const char *command)
{
    struct process *game = start(monitor, command);
    stand_in_wait_for_exit(monitor);
    CHECK_EXIT(process_wait(game), 0);
    struct frame *frames = test_allocate(FRAMES * sizeof *frames);
    memset(frames, 0, FRAMES * sizeof *frames);
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_event *event = &monitor->events[i];
        REQUIRE(event->frame < FRAMES);
        if (event->type == GG_EVENT_PRESENT)
            frames[event->frame].present = event->present;
        if (event->type == GG_EVENT_BATCH)
            frames[event->frame].batch = event->batch;
    }
    return frames;
}

TEST(two_windows_of_one_context_keep_their_ids_and_sizes)
{
    struct stand_in *monitor = set_up();
    for (int egl = 0; egl < 2; egl++) {
        const struct frame *frames = play(monitor, test_format("gl-game two=windows egl=%d", egl));
        CHECK(frames[0].present.surface != frames[1].present.surface);
        for (size_t i = 0; i < FRAMES; i++) {
            CHECK_EQUAL(frames[i].present.surface, frames[i % 2].present.surface);
            CHECK_EQUAL(frames[i].present.width, i % 2 ? 100 : 200);
        }
    }
}

TEST(two_contexts_of_one_window_give_one_id_and_its_size)
{
    struct stand_in *monitor = set_up();
    for (int egl = 0; egl < 2; egl++) {
        /* Only the first context changes its viewport. The second has been idle for a while. */
        const struct frame *frames = play(
            monitor, test_format("gl-game two=contexts grow=6 busy=6 frame_ms=30 egl=%d", egl));
        for (size_t i = 0; i < FRAMES; i++) {
            CHECK_EQUAL(frames[i].present.surface, frames[0].present.surface);
            CHECK_EQUAL(frames[i].present.height, i < 6 ? 100 : 200);
        }
    }
}

TEST(threads_lose_no_swap)
{
    struct stand_in *monitor = set_up();
    struct process *game = start(monitor, "gl-game threads=4 renew=5");
    stand_in_wait_for_exit(monitor);
    CHECK_EXIT(process_wait(game), 0);
    CHECK_EQUAL(monitor->shared->status.frames_presented, 4 * FRAMES);
}

static int compare(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

/* How long after its swap call the median frame's GPU work ends, as a share of the frame's time. */
static double lateness(struct stand_in *monitor, const char *command)
{
    const struct frame *frames = play(monitor, command);
    CHECK_THAT(monitor->shared->status.device.flags & GG_DEVICE_CALIBRATED, "%s", command);
    double shares[SETTLED_FRAMES - 1];
    for (size_t i = 1; i < SETTLED_FRAMES; i++) {
        const uint64_t time_ns = frames[i].present.time_ns, end_ns = frames[i].batch.end_ns;
        CHECK_THAT(end_ns + GG_MILLISECOND > time_ns, "%s: frame %zu ends early", command, i);
        shares[i - 1] =
            (double)(int64_t)(end_ns - time_ns) / (double)(time_ns - frames[i - 1].present.time_ns);
    }
    qsort(shares, GG_COUNT(shares), sizeof *shares, compare);
    return shares[GG_COUNT(shares) / 2];
}

static void check_lateness(struct stand_in *monitor, const char *game)
{
    const double loaded = lateness(monitor, test_format("%s triangles=100", game));
    const double resting =
        lateness(monitor, test_format("%s triangles=10 flush=1 frame_ms=40", game));
    CHECK_THAT(loaded > 0.5 && resting < 0.25, "%s: %g loaded, %g resting", game, loaded, resting);
}

TIMED_TEST(the_end_stamp_tells_a_late_gpu_from_a_sleeping_game)
{
    struct stand_in *monitor = set_up();
    check_lateness(monitor, "gl-game");
    check_lateness(monitor, "mesa_glthread=true gl-game profile=core");
    check_lateness(monitor, "gl-game egl=1 profile=es");
}

TIMED_TEST(so_it_does_on_zink)
{
    static const char *const ways[] = {"GALLIUM_DRIVER=zink",
                                       "-u GALLIUM_DRIVER MESA_LOADER_DRIVER_OVERRIDE=zink"};
    struct stand_in *monitor = set_up();
    test_setenv(GG_ENABLE_VARIABLE, NULL); /* the stand-in takes one link */
    test_setenv("XDG_RUNTIME_DIR", getcwd(test_allocate(4096), 4096));
    for (size_t i = 0; i < GG_COUNT(ways); i++) {
        if (process_run("env %s gl-game frames=1", ways[i])->status)
            continue;
        check_lateness(monitor, test_format("env %s gl-game", ways[i]));
        CHECK_EQUAL(monitor->shared->status.device.translator, GG_TRANSLATOR_ZINK);
        return;
    }
    test_skip("this Mesa cannot run Zink on lavapipe");
}

/* The copy holds the driver's thread up until the triangles are drawn. */
TIMED_TEST(a_backlog_in_the_drivers_thread_is_no_late_gpu)
{
    CHECK(lateness(set_up(), "mesa_glthread=true gl-game triangles=100 copy=1") < 0.25);
}

/* One letter for each frame: b if it has a busy time. */
static const char *busy_frames(struct stand_in *monitor, const char *command)
{
    const struct frame *frames = play(monitor, command);
    const char *letters = "";
    for (size_t i = 0; i < SETTLED_FRAMES; i++) {
        const struct gg_batch *batch = &frames[i].batch;
        const bool has_busy = batch->flags & GG_BATCH_HAS_BUSY;
        CHECK(!has_busy || (batch->busy_ns && batch->busy_ns <= batch->end_ns - batch->begin_ns));
        letters = test_format("%s%c", letters, has_busy ? 'b' : '-');
    }
    return letters;
}

static bool claims_busy_time(const struct stand_in *monitor)
{
    return monitor->shared->status.device.flags & GG_DEVICE_BUSY_QUERY;
}

TEST(only_a_driver_that_leaves_out_idle_time_gives_busy_time)
{
    struct stand_in *monitor = set_up();
    CHECK_TEXT(busy_frames(monitor, RADEONSI " " SETTLED_GAME), "--bbbbbbbb");
    CHECK(claims_busy_time(monitor));
    CHECK_TEXT(busy_frames(monitor, SETTLED_GAME), "----------");
    CHECK(!claims_busy_time(monitor));
}

static void check_busy_query_stops(struct stand_in *monitor, const char *options,
                                   const char *expected)
{
    CHECK_TEXT(busy_frames(monitor, test_format(RADEONSI " " SETTLED_GAME " %s", options)),
               expected);
    CHECK_THAT(!claims_busy_time(monitor), "%s", options);
}

TEST(the_games_timer_stops_the_busy_query)
{
    static const char *const ways[] = {"plain", "ARB", "indexed profile=core",
                                       "EXT egl=1 profile=es", "across"};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(ways); i++)
        check_busy_query_stops(monitor, test_format("own_timer=%s", ways[i]), "--bbb-----");
}

TEST(a_shared_context_stops_the_busy_query)
{
    struct stand_in *monitor = set_up();
    check_busy_query_stops(monitor, "share=4", "--bb------");
    check_busy_query_stops(monitor, "share=4 egl=1", "--bb------");
}

TEST(the_busy_query_ends_when_its_context_is_destroyed)
{
    struct stand_in *monitor = set_up();
    for (int egl = 0; egl < 2; egl++) {
        struct process *game =
            start(monitor, test_format(RADEONSI " " SETTLED_GAME " renew=8 egl=%d", egl));
        stand_in_wait_for_exit(monitor);
        CHECK_EXIT(process_wait(game), 0);
    }
}

TEST(our_queries_end_when_their_context_is_released)
{
    static const char *const ways[] = {"plain",        "other",           "read",
                                       "SGI",          "plain egl=1",     "other egl=1",
                                       "thread egl=1", "terminate egl=1", "elsewhere egl=1"};
    display_start();
    for (size_t i = 0; i < GG_COUNT(ways); i++)
        CHECK_EXIT(process_run("gpugauge run --set statistics -- gl-game triangles=1 frames=9 "
                               "renew=4 release=%s",
                               ways[i]),
                   0);
    const char *busy =
        busy_frames(stand_in_start(), RADEONSI " " SETTLED_GAME " renew=8 release=plain");
    CHECK_THAT(strncmp(busy, "--bbbb", 6) == 0, "%s", busy);
}

TEST(our_queries_end_when_their_display_is_closed)
{
    display_start();
    CHECK_EXIT(process_run("gpugauge run --set statistics -- gl-game frames=5 release=close"), 0);
}

TEST(a_game_that_rebinds_its_context_keeps_its_busy_time)
{
    struct stand_in *monitor = set_up();
    CHECK_TEXT(busy_frames(monitor, RADEONSI " " SETTLED_GAME " release=plain rebind=2"),
               "--bbbbbbbb");
}

/* The game swaps once more in its destroyed context, and then draws in a new one. */
TEST(no_busy_query_begins_just_after_a_context_is_destroyed)
{
    const char *busy =
        busy_frames(set_up(), RADEONSI " sh -c 'exec " SETTLED_GAME " renew=5 egl=1 frames=9'");
    CHECK_THAT(strncmp(busy, "--bb", 4) == 0 && !strchr(busy + 6, 'b'), "%s", busy);
}

TEST(a_game_whose_queries_we_cannot_see_gets_no_busy_query)
{
    struct stand_in *monitor = set_up();
    CHECK_TEXT(busy_frames(monitor, RADEONSI " gl-game-linked triangles=5 settle=1"), "----------");
    CHECK(!claims_busy_time(monitor));
    /* The second asks for the next function after itself, which only libc can answer. */
    static const char *const plug_ins[] = {
        "void glBeginQuery(int, int);\nvoid unused(void) { glBeginQuery(0, 0); }\n",
        "#define _GNU_SOURCE\n#include <dlfcn.h>\n"
        "__attribute__((constructor)) void load(void) { dlsym(RTLD_NEXT, \"glBeginQuery\"); }\n"};
    for (size_t i = 0; i < GG_COUNT(plug_ins); i++) {
        test_write("plug-in.c", plug_ins[i]);
        CHECK_EXIT(
            process_run("cc -shared -fPIC -o libGLRenderer.so plug-in.c -Wl,--no-as-needed -lGL"),
            0);
        check_busy_query_stops(monitor, "plug_in=./libGLRenderer.so", "----------");
    }
}
