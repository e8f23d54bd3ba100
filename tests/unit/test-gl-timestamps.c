/* OpenGL spans on a made-up driver, whose clock misbehaves as llvmpipe's never does. */
#include "hud/common/frame.h"
#include "hud/gl/loader.h"
#include "hud/gl/timing/timestamps.h"
#include "tests/support/test.h"

/* Included so that each test can undo the stop, which is for the whole process. */
#include "hud/gl/timing/busy.c" /* NOLINT(bugprone-suspicious-include) */

#define SPAN_NS (4 * GG_MILLISECOND)
#define WRAP_NS (UINT64_C(1) << 36)

static struct world {
    uint64_t now_ns, gpu_ahead_ns, gpu_mask;
    GLint claimed_bits;
    GLuint last_name;
    uint64_t results[3 * GG_GL_SPAN_COUNT + 2];
    GLuint active_timer, late_query;
    unsigned clock_readings;
    uint64_t libraries_loaded;
    struct gg_batch sent;
    struct gg_gl_timestamps timestamps;
} world;

uint64_t gg_clock_ns(void)
{
    return world.now_ns;
}

uint32_t gg_thread_id(void)
{
    return 1;
}

uint32_t gg_frame_number(void)
{
    return 0;
}

uint32_t gg_frame_add_batch(void)
{
    return 0;
}

void gg_frame_send_batch(uint32_t frame, uint32_t thread, const struct gg_batch *batch)
{
    (void)frame, (void)thread;
    world.sent = *batch;
}

bool gg_link_wants(uint32_t features)
{
    (void)features;
    return false;
}

void gg_link_send(const struct gg_event *event)
{
    CHECK_THAT(false, "event %u was not asked for", event->type);
}

bool gg_loader_is_imported(const char *name)
{
    (void)name;
    return false;
}

bool gg_hook_was_bypassed(const char *name)
{
    (void)name;
    return false;
}

uint64_t gg_loader_load_count(void)
{
    return 1 + world.libraries_loaded;
}

static uint64_t gpu_clock(void)
{
    return (world.now_ns + world.gpu_ahead_ns) & world.gpu_mask;
}

static void generate(GLsizei count, GLuint *names)
{
    for (GLsizei i = 0; i < count; i++)
        names[i] = ++world.last_name;
}

static void get_query(GLenum target, GLenum name, GLint *value)
{
    (void)target;
    *value = name == GL_CURRENT_QUERY ? (GLint)world.active_timer : world.claimed_bits;
}

static void begin_timer(GLenum target, GLuint query)
{
    CHECK_THAT(target == GL_TIME_ELAPSED && !world.active_timer, "an error in glBeginQuery");
    world.active_timer = query;
    world.results[query] = 0;
}

static void end_timer(GLenum target)
{
    CHECK_THAT(target == GL_TIME_ELAPSED && world.active_timer, "an error in glEndQuery");
    world.active_timer = 0;
}

static void query_counter(GLuint query, GLenum target)
{
    (void)target;
    world.results[query] = gpu_clock();
}

static void get_query_available(GLuint query, GLenum name, GLuint *value)
{
    (void)name;
    *value = query != world.late_query;
}

static void get_query_result(GLuint query, GLenum name, GLuint64 *value)
{
    (void)name;
    CHECK_THAT(query != world.late_query, "it waits for query %u", query);
    *value = world.results[query];
}

static void get_clock(GLenum name, GLint64 *value)
{
    (void)name;
    world.clock_readings++;
    *value = (GLint64)gpu_clock();
}

static const struct gg_gl gl = {
    .has = {[GG_GL_DESKTOP] = true,
            [GG_GL_QUERIES] = true,
            [GG_GL_TIMESTAMPS] = true,
            [GG_GL_CLOCK] = true},
    .GenQueries = generate,
    .GetQueryiv = get_query,
    .BeginQuery = begin_timer,
    .EndQuery = end_timer,
    .QueryCounter = query_counter,
    .GetQueryObjectuiv = get_query_available,
    .GetQueryObjectui64v = get_query_result,
    .GetInteger64v = get_clock,
};

/* The GPU's clock has 36 bits, and wraps in the middle of the eleventh span. */
static void set_up(GLint claimed_bits)
{
    world = (struct world){.now_ns = 500 * GG_SECOND,
                           .gpu_ahead_ns = WRAP_NS - 500 * GG_SECOND - 21 * SPAN_NS / 2,
                           .gpu_mask = WRAP_NS - 1,
                           .claimed_bits = claimed_bits};
    REQUIRE(gg_gl_timestamps_init(&world.timestamps, &gl, &(struct gg_device){0}) &
            GG_DEVICE_CALIBRATED);
}

/* False if its span was lost. Any other must be exact. */
static bool play_frame(uint64_t jump_after_ns)
{
    const uint64_t begin_ns = world.now_ns;
    gg_gl_timestamps_begin(&world.timestamps, &gl);
    world.now_ns += SPAN_NS;
    REQUIRE(gg_gl_timestamps_end(&world.timestamps, &gl));
    world.gpu_ahead_ns += jump_after_ns;
    gg_gl_timestamps_collect(&world.timestamps, &gl);
    if (world.sent.flags & GG_BATCH_LOST)
        return false;
    CHECK_EQUAL(world.sent.begin_ns, begin_ns);
    CHECK_EQUAL(world.sent.end_ns, begin_ns + SPAN_NS);
    return true;
}

TEST(a_wrap_that_the_driver_owns_up_to_costs_nothing)
{
    set_up(36);
    for (int frame = 0; frame < 20; frame++)
        CHECK(play_frame(0));
    CHECK_EQUAL(world.clock_readings, 1);
}

TEST(any_other_wrap_costs_one_span_and_moves_none)
{
    set_up(64);
    for (int frame = 0; frame < 20; frame++)
        CHECK_EQUAL(play_frame(0), frame != 10);
}

TEST(a_span_from_before_a_jump_is_lost_and_not_moved)
{
    set_up(36);
    CHECK(!play_frame(3 * GG_SECOND));
    CHECK(play_frame(3 * GG_SECOND));
    CHECK(play_frame(0));
}

TEST(busy_time_is_for_radeonsi_and_r600_alone)
{
    static const struct {
        const char *renderer, *version;
        bool supported;
    } drivers[] = {
        {"AMD Radeon RX 6800 (radeonsi, navi21, ACO, DRM 3.61, 6.12.0)", "4.6 Mesa 26.1.6", true},
        {"AMD Radeon RX 6800 (navi21, LLVM 15.0.6, DRM 3.49, 6.1.0)", "4.6 Mesa 22.3.6", true},
        {"AMD CAYMAN (DRM 2.50.0 / 6.1.0, LLVM 15.0.6)", "OpenGL ES 3.1 Mesa 22.3.6", true},
        {"virgl (AMD CAYMAN (DRM 2.50.0 / 6.1.0))", "4.3 Mesa 22.3.6", false},
        {"zink Vulkan 1.4(AMD Radeon RX 6800 (RADV NAVI21) (MESA_RADV))", "4.6 Mesa 26.1.6", false},
        {"Mesa Intel(R) Graphics (ADL GT2)", "4.6 Mesa 26.1.6", false},
        {"NVIDIA GeForce RTX 4070/PCIe/SSE2", "4.6.0 NVIDIA 570.86", false},
    };
    for (size_t i = 0; i < GG_COUNT(drivers); i++)
        CHECK_THAT(gg_gl_busy_is_supported(drivers[i].renderer, drivers[i].version) ==
                       drivers[i].supported,
                   "%s", drivers[i].renderer);
}

static void set_up_radeonsi(void)
{
    static const struct gg_device device = {.name = "AMD (radeonsi, DRM 3.61)", .driver = "Mesa"};
    world = (struct world){.now_ns = GG_SECOND, .gpu_mask = UINT64_MAX, .claimed_bits = 64};
    stopped = false;
    REQUIRE(gg_gl_timestamps_init(&world.timestamps, &gl, &device));
    REQUIRE(!gg_gl_busy_may_begin());
    world.now_ns += 3 * GG_SECOND;
}

static void submit_and_idle(uint64_t work_ns)
{
    world.results[world.active_timer] += work_ns;
    world.now_ns += SPAN_NS;
}

/* Ends the frame, draws a HUD and begins the next. Returns the frame's busy time, or -1. */
static int64_t swap(void)
{
    world.sent = (struct gg_batch){0};
    gg_gl_timestamps_end(&world.timestamps, &gl);
    submit_and_idle(777);
    gg_gl_timestamps_collect(&world.timestamps, &gl);
    gg_gl_timestamps_begin(&world.timestamps, &gl);
    return world.sent.flags & GG_BATCH_HAS_BUSY ? (int64_t)world.sent.busy_ns : -1;
}

TEST(busy_time_leaves_out_idle_time_and_the_hud)
{
    set_up_radeonsi();
    swap();
    for (uint64_t frame = 0; frame < 3 * (uint64_t)GG_GL_SPAN_COUNT; frame++) {
        submit_and_idle(1000);
        submit_and_idle(frame);
        CHECK_EQUAL(swap(), 1000 + frame);
        CHECK_EQUAL(world.sent.end_ns - world.sent.begin_ns, 2 * SPAN_NS);
    }
    submit_and_idle(2 * SPAN_NS);
    CHECK_EQUAL(swap(), -1);
}

TEST(after_a_timer_of_the_games_frames_have_a_span_and_no_busy_time)
{
    set_up_radeonsi();
    swap();
    GLuint games_query = 3 * GG_GL_SPAN_COUNT + 1;
    gg_gl_busy_stop();
    gg_gl_timestamps_yield_target(&world.timestamps, &gl, GL_TIME_ELAPSED);
    begin_timer(GL_TIME_ELAPSED, games_query);
    submit_and_idle(1000);
    CHECK_EQUAL(swap(), -1);
    CHECK_EQUAL(world.sent.end_ns - world.sent.begin_ns, SPAN_NS);
    CHECK_EQUAL(world.active_timer, games_query);
    end_timer(GL_TIME_ELAPSED);
    CHECK_EQUAL(swap(), -1);
    submit_and_idle(1000);
    CHECK_EQUAL(swap(), -1);
    CHECK(!gg_gl_timestamps_is_measuring_busy(&world.timestamps));
    /* Any call of this driver would crash. */
    static const struct gg_gl no_calls = {.has = {[GG_GL_COMPATIBILITY] = true}};
    gg_gl_timestamps_yield_target(&world.timestamps, &no_calls, GL_TIME_ELAPSED);
}

TEST(the_busy_query_pauses_after_a_library_is_loaded)
{
    set_up_radeonsi();
    swap();
    CHECK(gg_gl_timestamps_is_measuring_busy(&world.timestamps));
    world.libraries_loaded++;
    for (int second = 0; second < 3; second++) {
        swap();
        CHECK(!world.active_timer && !gg_gl_timestamps_is_measuring_busy(&world.timestamps));
        world.now_ns += GG_SECOND;
    }
    swap();
    CHECK(world.active_timer && gg_gl_timestamps_is_measuring_busy(&world.timestamps));
}

TEST(a_game_that_ends_our_query_gets_no_more_of_them)
{
    set_up_radeonsi();
    swap();
    end_timer(GL_TIME_ELAPSED);
    CHECK_EQUAL(swap(), -1);
    CHECK_EQUAL(world.active_timer, 0);
    CHECK(gg_gl_busy_is_stopped());
}

TEST(busy_time_is_the_sum_of_its_parts_or_unknown)
{
    set_up_radeonsi();
    swap();
    submit_and_idle(1000);
    gg_gl_timestamps_suspend_queries(&world.timestamps, &gl);
    CHECK_EQUAL(world.active_timer, 0);
    gg_gl_timestamps_resume_queries(&world.timestamps, &gl);
    submit_and_idle(200);
    CHECK_EQUAL(swap(), 1200);
    /* The release fails, so the game goes on drawing. */
    gg_gl_timestamps_suspend_queries(&world.timestamps, &gl);
    submit_and_idle(1000);
    CHECK_EQUAL(swap(), -1);
    /* Likewise, and a later release succeeds. */
    gg_gl_timestamps_suspend_queries(&world.timestamps, &gl);
    submit_and_idle(1000);
    gg_gl_timestamps_suspend_queries(&world.timestamps, &gl);
    gg_gl_timestamps_resume_queries(&world.timestamps, &gl);
    CHECK_EQUAL(swap(), -1);
    gg_gl_timestamps_cancel_queries(&world.timestamps, &gl);
    gg_gl_timestamps_resume_queries(&world.timestamps, &gl);
    CHECK_EQUAL(swap(), -1);
    submit_and_idle(300);
    CHECK_EQUAL(swap(), 300);
}

TEST(a_late_busy_result_is_not_waited_for)
{
    set_up_radeonsi();
    swap();
    world.late_query = world.active_timer;
    CHECK_EQUAL(swap(), -1);
    CHECK_EQUAL(world.timestamps.collected, 0);
    world.late_query = 0;
    swap();
    CHECK_EQUAL(world.timestamps.collected, 2);
}
