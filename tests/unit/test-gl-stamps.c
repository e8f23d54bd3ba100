/* OpenGL spans on a made-up driver, whose clock misbehaves as llvmpipe's never does. */
#include "hud/frame.h"
#include "hud/gl/loader.h"
#include "hud/gl/stamps.h"
#include "tests/support/test.h"

#define SPAN_NS (4 * GG_MILLISECOND)
#define WRAP_NS (UINT64_C(1) << 36)

static struct world {
    uint64_t now_ns, gpu_ahead_ns, gpu_mask;
    GLint claimed_bits;
    GLuint last_name;
    uint64_t results[2 * GG_GL_SPAN_COUNT + 1];
    unsigned clock_readings;
    struct gg_batch sent;
    struct gg_gl_stamps stamps;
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

bool gg_loader_is_linked_to(const char *name)
{
    (void)name;
    return false;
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

static void tell_bits(GLenum target, GLenum name, GLint *value)
{
    (void)target, (void)name;
    *value = world.claimed_bits;
}

static void stamp(GLuint query, GLenum target)
{
    (void)target;
    world.results[query] = gpu_clock();
}

static void tell_ready(GLuint query, GLenum name, GLuint *value)
{
    (void)query, (void)name;
    *value = GL_TRUE;
}

static void tell_result(GLuint query, GLenum name, GLuint64 *value)
{
    (void)name;
    *value = world.results[query];
}

static void tell_clock(GLenum name, GLint64 *value)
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
    .GetQueryiv = tell_bits,
    .QueryCounter = stamp,
    .GetQueryObjectuiv = tell_ready,
    .GetQueryObjectui64v = tell_result,
    .GetInteger64v = tell_clock,
};

/* The GPU's clock has 36 bits, and wraps in the middle of the eleventh span. */
static void set_up(GLint claimed_bits)
{
    world = (struct world){.now_ns = 500 * GG_SECOND,
                           .gpu_ahead_ns = WRAP_NS - 500 * GG_SECOND - 21 * SPAN_NS / 2,
                           .gpu_mask = WRAP_NS - 1,
                           .claimed_bits = claimed_bits};
    REQUIRE(gg_gl_stamps_init(&world.stamps, &gl, false) & GG_DEVICE_CALIBRATED);
}

/* False if its span was lost. Any other must be exact. */
static bool play_frame(uint64_t jump_after_ns)
{
    const uint64_t begin_ns = world.now_ns;
    gg_gl_stamps_begin(&world.stamps, &gl);
    world.now_ns += SPAN_NS;
    REQUIRE(gg_gl_stamps_end(&world.stamps, &gl));
    world.gpu_ahead_ns += jump_after_ns;
    gg_gl_stamps_collect(&world.stamps, &gl);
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
