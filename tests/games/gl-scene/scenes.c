#include "tests/games/gl-scene/scene.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static GLuint compute, textures[3];

static void prepare_passes(void)
{
    static const char *const labels[] = {"sky colour", "first", "second"};
    prepare_drawing();
    GL(GenTextures)(3, textures);
    for (int i = 0; i < 3; i++) {
        const GLsizei scale = i ? 1 : 16;
        GL(BindTexture)(GL_TEXTURE_2D, textures[i]);
        GL(TexImage2D)
        (GL_TEXTURE_2D, 0, GL_RGBA, scale * WIDTH, scale * HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE,
         NULL);
        GL(ObjectLabel)(GL_TEXTURE, textures[i], -1, labels[i]);
    }
    bind_target(framebuffers[0], 16);
    GL(ObjectLabel)(GL_FRAMEBUFFER, framebuffers[0], -1, "sky target");
    attach_texture(textures[0]);
    attach_renderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT16, 0, 16);
    if (context_version() >= (is_profile("es") ? 31 : 43)) {
        compute = GL(CreateProgram)();
        add_shader(compute, GL_COMPUTE_SHADER,
                   is_profile("es") ? "#version 310 es\n" : "#version 430\n",
                   "layout(local_size_x = 4) in; void main() {}");
        GL(LinkProgram)(compute);
    }
    GL(PushDebugGroup)(GL_DEBUG_SOURCE_APPLICATION, 0, 4, "game, without a NUL");
}

/* As in engines, each group opens before its framebuffer is bound. */
static void draw_passes(struct window *window)
{
    push("sky");
    bind_target(framebuffers[0], 16);
    clear(0x0000ff);
    bind_target(framebuffers[0], 16);
    draw_top(plain, 0xff0000);
    pop();
    push("shadows");
    bind_target(framebuffers[1], 1);
    attach_texture(textures[1]);
    push("light");
    clear(0x00ff00);
    draw_top(plain, 0x101010);
    pop();
    push("heavy");
    draw_top(heavy, 0xffff00);
    pop();
    attach_texture(textures[2]);
    clear(0x00ffff);
    draw_top(plain, 0xff00ff);
    pop();
    GL(GenerateMipmap)(GL_TEXTURE_2D);
    if (compute) {
        GL(UseProgram)(compute);
        GL(DispatchCompute)(2, 3, 1);
    }
    draw_window(window);
}

/* test-gl-capture.c expects this order. */
static const struct {
    GLenum colour, depth;
    GLsizei samples;
} formats[] = {
    {GL_RGBA8, GL_DEPTH24_STENCIL8, 4},      {GL_SRGB8_ALPHA8, GL_DEPTH_COMPONENT24, 0},
    {GL_RGB10_A2, GL_DEPTH_COMPONENT32F, 0}, {GL_R8, GL_DEPTH32F_STENCIL8, 0},
    {GL_RGBA16F, GL_DEPTH_COMPONENT32F, 4},  {GL_R11F_G11F_B10F, GL_DEPTH_COMPONENT16, 0},
    {GL_R32F, GL_DEPTH_COMPONENT16, 0},      {GL_R32UI, GL_DEPTH_COMPONENT16, 0},
    {GL_RGBA16I, GL_DEPTH_COMPONENT16, 0},
};

static void prepare_formats(void)
{
    prepare_drawing();
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        bind_target(framebuffers[i], 1);
        attach_renderbuffer(GL_COLOR_ATTACHMENT1, formats[i].colour, formats[i].samples, 1);
        attach_renderbuffer(GL_DEPTH_ATTACHMENT, formats[i].depth, formats[i].samples, 1);
        GL(DrawBuffers)(2, (GLenum[]){GL_NONE, GL_COLOR_ATTACHMENT1});
        GL(ReadBuffer)(GL_NONE);
    }
}

/* The upper half is 7 in an integer target, and 4 in a float one. The lower half is 0. */
static void draw_formats(struct window *window)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const GLenum format = formats[i].colour;
        const bool is_float =
            format == GL_RGBA16F || format == GL_R11F_G11F_B10F || format == GL_R32F;
        bind_target(framebuffers[i], 1);
        for (GLint top = 0; top < 2; top++) {
            const GLfloat level = (GLfloat)top * (is_float ? 4 : 0.2f);
            GL(Scissor)(0, top * HEIGHT / 2, WIDTH, HEIGHT / 2);
            GL(Enable)(GL_SCISSOR_TEST);
            if (format == GL_R32UI)
                GL(ClearBufferuiv)(GL_COLOR, 1, (GLuint[4]){7 * (GLuint)top});
            else if (format == GL_RGBA16I)
                GL(ClearBufferiv)(GL_COLOR, 1, (GLint[4]){7 * top, 7 * top, 7 * top});
            else
                GL(ClearBufferfv)(GL_COLOR, 1, (GLfloat[4]){level, level, level, 1});
            GL(ClearBufferfv)(GL_DEPTH, 0, &(GLfloat){top ? 0.25f : 0.75f});
        }
        GL(InvalidateFramebuffer)(GL_FRAMEBUFFER, 1, (GLenum[]){GL_DEPTH_ATTACHMENT});
    }
    GL(Disable)(GL_SCISSOR_TEST);
    draw_window(window);
}

/* A cube map and an array as layered targets, a 32-bit depth texture, and a deleted texture. */
static void prepare_textures(void)
{
    static const GLenum targets[] = {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_2D,
                                     GL_TEXTURE_2D};
    GLuint names[4];
    prepare_drawing();
    GL(GenTextures)(4, names);
    for (int i = 0; i < 4; i++) {
        GL(BindTexture)(targets[i], names[i]);
        if (i == 1)
            GL(TexStorage3D)(targets[i], 1, GL_RGBA8, WIDTH, HEIGHT, 3);
        else if (i == 2)
            GL(TexImage2D)
        (targets[i], 0, GL_DEPTH_COMPONENT, WIDTH, HEIGHT, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT,
         NULL);
        else GL(TexStorage2D)(targets[i], 1, GL_RGBA8, WIDTH, i ? HEIGHT : WIDTH);
        bind_target(framebuffers[i], 1);
        GL(FramebufferTexture)
        (GL_FRAMEBUFFER, i == 2 ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, names[i], 0);
    }
    bind_target(0, 1);
    GL(DeleteTextures)(1, &names[3]);
}

static void draw_textures(struct window *window)
{
    for (int i = 0; i < 4; i++) {
        bind_target(framebuffers[i], 1);
        clear(0x00ff00);
        draw_top(plain, 0xff0000);
    }
    draw_window(window);
}

static GLuint queries[3], query_buffer;
static struct snapshot *snapshot;

static void prepare_state(void)
{
    prepare_passes();
    snapshot = snapshot_create();
    GL(GenQueries)(3, queries);
    GL(BindBufferBase)
    (GL_TRANSFORM_FEEDBACK_BUFFER, 0, bind_new_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, 1024, NULL));
    query_buffer = bind_new_buffer(GL_QUERY_BUFFER, 64, NULL);
    bind_new_buffer(GL_PIXEL_PACK_BUFFER, 64, NULL);
    GL(PixelStorei)(GL_PACK_ALIGNMENT, 8);
    GL(PixelStorei)(GL_PACK_ROW_LENGTH, 7);
    GL(PixelStorei)(GL_PACK_SKIP_ROWS, 5000);
    GL(PixelStorei)(GL_PACK_SWAP_BYTES, GL_TRUE);
    GL(PixelStorei)(GL_PACK_INVERT_MESA, GL_TRUE);
    if (!is_profile("core"))
        GL(PixelTransferf)(GL_RED_SCALE, 0);
    GL(ReadBuffer)(GL_NONE);
    bind_target(framebuffers[1], 1);
    attach_texture(textures[1]);
    bind_target(0, 1);
    GL(ReadBuffer)(GL_NONE);
}

/* Runs `action` in unusual state and with an error pending, and checks that both survive. */
static void check_state_across(void (*action)(struct window *), struct window *window)
{
    static const GLenum switches[] = {GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD, GL_FRAMEBUFFER_SRGB};
    GL(BindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffers[1]);
    GL(Scissor)(0, 0, 1, 1);
    for (size_t i = 0; i < 3; i++)
        GL(Enable)(switches[i]);
    GL(Disable)(GL_DEBUG_OUTPUT);
    snapshot_take(snapshot);
    GL(LineWidth)(-1);
    GL(Enable)(GL_DEBUG_OUTPUT);
    action(window);
    if (GL(GetError)() != GL_INVALID_VALUE)
        fail("the pending error was lost");
    GL(Disable)(GL_DEBUG_OUTPUT);
    snapshot_check(snapshot);
    GL(Enable)(GL_DEBUG_OUTPUT);
    for (size_t i = 0; i < 3; i++)
        GL(Disable)(switches[i]);
    GLint framebuffer, buffer;
    GL(GetIntegerv)(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
    GL(BindFramebuffer)(GL_READ_FRAMEBUFFER, (GLuint)framebuffer);
    GL(GetIntegerv)(GL_READ_BUFFER, &buffer);
    if (buffer != GL_NONE)
        fail("the read buffer of framebuffer %d has changed", framebuffer);
}

static void flush(struct window *window)
{
    (void)window;
    GL(Flush)();
}

static void check_query(size_t index, GLenum target, GLuint expected)
{
    GLuint result = 0;
    GL(EndQuery)(target);
    GL(BindBuffer)(GL_QUERY_BUFFER, 0);
    GL(GetQueryObjectuiv)(queries[index], GL_QUERY_RESULT, &result);
    GL(BindBuffer)(GL_QUERY_BUFFER, query_buffer);
    if (result != expected)
        fail("query %#x counted %u, not %u", target, result, expected);
}

/* The game's queries and transform feedback go on across the end of a pass. */
static void draw_state(struct window *window)
{
    bind_target(framebuffers[0], 16);
    clear(0x0000ff);
    GLint active = -1;
    GL(GetQueryiv)(GL_VERTICES_SUBMITTED, GL_CURRENT_QUERY, &active);
    if (active)
        fail("query %d is not the game's", active);
    use(plain, 0xff0000);
    GL(BeginQuery)(GL_SAMPLES_PASSED, queries[0]);
    GL(BeginQuery)(GL_VERTICES_SUBMITTED, queries[1]);
    GL(BeginQuery)(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, queries[2]);
    GL(BeginTransformFeedback)(GL_TRIANGLES);
    GL(DrawArrays)(GL_TRIANGLES, 0, 3);
    check_state_across(flush, window);
    bind_target(framebuffers[1], 1);
    GL(DrawArrays)(GL_TRIANGLES, 0, 3);
    GL(EndTransformFeedback)();
    check_query(0, GL_SAMPLES_PASSED, (16 * 16 + 1) * WIDTH * HEIGHT / 2);
    check_query(1, GL_VERTICES_SUBMITTED, 6);
    check_query(2, GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, 2);
    GL(BeginConditionalRender)(queries[0], GL_QUERY_WAIT_INVERTED);
    bind_target(0, 1);
    GL(EndConditionalRender)();
    clear(WINDOW_BOTTOM);
    draw_top(plain, WINDOW_TOP);
    check_state_across(swap, window);
}

static void draw_immediately(void)
{
    GL(Begin)(GL_TRIANGLES);
    GL(CallList)(2);
    GL(Vertex2f)(-1, 0);
    GL(Vertex2f)(3, 0);
    GL(Vertex2f)(-1, 4);
    GL(End)();
}

static void prepare_lists(void)
{
    GL(NewList)(2, GL_COMPILE);
    GL(Color3f)(channel(WINDOW_TOP, 16), channel(WINDOW_TOP, 8), channel(WINDOW_TOP, 0));
    GL(EndList)();
}

static void draw_lists(struct window *window)
{
    static long frame;
    clear(WINDOW_BOTTOM);
    draw_immediately();
    GL(NewList)((GLuint)(3 + frame++), GL_COMPILE);
    draw_immediately();
    GL(EndList)();
    GL(CallList)((GLuint)(2 + frame));
    const GLuint own_name = (GLuint)frame; /* without glGenQueries */
    GL(BeginQuery)(GL_SAMPLES_PASSED, own_name);
    GL(EndQuery)(GL_SAMPLES_PASSED);
    swap(window);
}

/* `draw_count` draws, of which only the last is slow. */
static void draw_many(struct window *window)
{
    __typeof__(glDrawArrays) *draw_arrays = GL(DrawArrays);
    clear(WINDOW_BOTTOM);
    use(plain, WINDOW_TOP);
    for (long i = 1; i < draw_count; i++)
        draw_arrays(GL_POINTS, 0, 0);
    draw_top(heavy, WINDOW_TOP);
    swap(window);
}

/* `draw_count` passes with large targets. */
static void draw_many_passes(struct window *window)
{
    for (long i = 1; i < draw_count; i++) {
        bind_target(framebuffers[0], 1);
        draw_top(plain, i);
        GL(Flush)();
    }
    draw_window(window);
}

static GLsync add_fence(void)
{
    return GL(FenceSync)(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

static void await_new_fence(void)
{
    GLsync fence = add_fence();
    GL(ClientWaitSync)(fence, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX);
    GL(DeleteSync)(fence);
}

static void draw_and_await_query(void)
{
    GLuint query, samples;
    GL(GenQueries)(1, &query);
    GL(BeginQuery)(GL_SAMPLES_PASSED, query);
    draw_top(plain, WINDOW_TOP);
    GL(EndQuery)(GL_SAMPLES_PASSED);
    GL(GetQueryObjectuiv)(query, GL_QUERY_RESULT, &samples);
    GL(DeleteQueries)(1, &query);
}

static void draw_and_wait(enum wait wait)
{
    for (int i = 0; wait == WAIT_AFTER_MANY_FENCES && i < 10; i++) {
        draw_top(plain, WINDOW_TOP);
        GL(DeleteSync)(add_fence());
    }
    if (wait == WAIT_QUERY)
        draw_and_await_query();
    else
        draw_top(wait == WAIT_AFTER_MANY_FENCES ? heavy : plain, WINDOW_TOP);
    if (wait == WAIT_FINISH)
        GL(Finish)();
    if (wait == WAIT_FENCE || wait == WAIT_AFTER_MANY_FENCES)
        await_new_fence();
    if (wait == WAIT_MAP && GL(MapBuffer)(GL_ARRAY_BUFFER, GL_READ_ONLY))
        GL(UnmapBuffer)(GL_ARRAY_BUFFER);
}

static void draw_and_sleep(struct window *window)
{
    clear(WINDOW_BOTTOM);
    draw_and_wait((enum wait)draw_count);
    usleep(SLEEP_MS * 1000);
    swap(window);
}

static void sleep_between_draws(struct window *window)
{
    clear(WINDOW_BOTTOM);
    draw_and_wait((enum wait)draw_count);
    usleep(SLEEP_MS * 1000);
    draw_top(plain, WINDOW_TOP);
    swap(window);
}

static void draw_past_hook(struct window *window)
{
    __typeof__(glDrawArrays) *draw_arrays = dlsym(RTLD_NEXT, "glDrawArrays");
    if (draw_arrays)
        draw_arrays(GL_TRIANGLES, 0, 3);
    draw_window(window);
}

static void draw_in_two_contexts(struct window *window)
{
    static struct window other;
    if (!other.context) {
        other = *window;
        other.context = NULL;
        window_renew_context(&other);
    }
    window_make_current(&other);
    clear(0);
    window_make_current(window);
    draw_window(window);
}

const struct scene scenes[] = {
    {"passes", prepare_passes, draw_passes},
    {"formats", prepare_formats, draw_formats},
    {"textures", prepare_textures, draw_textures},
    {"state", prepare_state, draw_state},
    {"lists", prepare_lists, draw_lists},
    {"many", prepare_drawing, draw_many},
    {"many-passes", prepare_passes, draw_many_passes},
    {"window", prepare_drawing, draw_window},
    {"sleep", prepare_drawing, draw_and_sleep},
    {"sleep-between", prepare_drawing, sleep_between_draws},
    {"unseen", prepare_drawing, draw_past_hook},
    {"contexts", prepare_drawing, draw_in_two_contexts},
    {0},
};
