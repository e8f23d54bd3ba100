/* The handlers of capture-hooks.h. */
#include "hud/common/frame.h"
#include "hud/gl/capture/capture.h"
#include "hud/gl/overrides/tracking.h"

#include <errno.h>

struct transfer {
    enum gg_gl_place place;
    /* What it writes: a texture, the texture that is bound to a target, or the draw framebuffer. */
    GLuint texture;
    GLenum target;
    bool to_framebuffer;
    int width, height;
};

/* The functions from here to the handlers are the last column of capture-hooks.h. */

static struct transfer clear_bound(void)
{
    return (struct transfer){.place = GG_GL_IN_PASS};
}

static struct transfer clear_framebuffer(GLuint framebuffer)
{
    const struct gg_gl_context *context = gg_gl_current_context();
    const bool is_bound = context && gg_gl_draw_framebuffer(&context->gl) == framebuffer;
    return (struct transfer){.place = is_bound ? GG_GL_IN_PASS : GG_GL_OUTSIDE_PASS};
}

static struct transfer blit(bool to_bound, int64_t left, int64_t bottom, int64_t right, int64_t top)
{
    return (struct transfer){GG_GL_OUTSIDE_PASS, .to_framebuffer = to_bound,
                             .width = (int)GG_MAX(right - left, left - right),
                             .height = (int)GG_MAX(top - bottom, bottom - top)};
}

static struct transfer write_texture(GLuint texture, int width, int height)
{
    return (struct transfer){GG_GL_OUTSIDE_PASS, texture, .width = width, .height = height};
}

static struct transfer write_bound(GLenum target, int width, int height)
{
    return (struct transfer){GG_GL_OUTSIDE_PASS, .target = target, .width = width,
                             .height = height};
}

/* Some games copy vertices between their draws, which must not split the pass. */
static struct transfer write_buffer(void)
{
    return (struct transfer){.place = GG_GL_ANYWHERE};
}

static void end_pass(void)
{
    gg_gl_capture_end_pass();
}

static void bind_framebuffer(GLenum target, GLuint framebuffer)
{
    gg_gl_track_framebuffer(target, framebuffer);
    const struct gg_gl_context *context = gg_gl_capture_pass_context();
    if (context && target != GL_READ_FRAMEBUFFER && framebuffer != context->capture.framebuffer)
        gg_gl_capture_end_pass();
}

static void use_framebuffer(GLuint framebuffer)
{
    const struct gg_gl_context *context = gg_gl_capture_pass_context();
    if (context && framebuffer == context->capture.framebuffer)
        gg_gl_capture_end_pass();
}

static void use_bound(GLenum target)
{
    const struct gg_gl_context *context = gg_gl_capture_pass_context();
    if (context && target == GL_READ_FRAMEBUFFER && context->gl.has[GG_GL_DRAW_FRAMEBUFFER])
        use_framebuffer((GLuint)gg_gl_integer(&context->gl, GL_READ_FRAMEBUFFER_BINDING));
    else
        gg_gl_capture_end_pass();
}

#define IMAGE(point, object, level, layer)                                                         \
    ((struct gg_gl_attached){point, object, level, (GLuint)(layer)})

static void attach(GLuint framebuffer, struct gg_gl_attached image)
{
    gg_gl_track_attachment(0, framebuffer, image);
    use_framebuffer(framebuffer);
    gg_gl_passes_forget_framebuffers();
}

static void attach_to_bound(GLenum target, GLuint texture, GLenum texture_target,
                            struct gg_gl_attached image)
{
    gg_gl_track_attachment(target, 0, image);
    use_bound(target);
    gg_gl_passes_forget_framebuffers();
    gg_gl_targets_note_attached(texture, texture_target);
}

static void delete_framebuffers(int count, const GLuint *framebuffers)
{
    gg_gl_track_deleted_framebuffers(count, framebuffers);
    for (int i = 0; framebuffers && i < count; i++)
        use_framebuffer(framebuffers[i]);
    gg_gl_passes_forget_framebuffers();
}

static void label(GLenum kind)
{
    if (kind == GL_FRAMEBUFFER)
        gg_gl_passes_forget_framebuffers();
}

static void push_group(const char *text, int length)
{
    struct gg_gl_context *context = gg_gl_current_state();
    if (context)
        gg_gl_groups_push(&context->capture.groups, text, length);
}

static void pop_group(void)
{
    struct gg_gl_context *context = gg_gl_current_state();
    if (context)
        gg_gl_groups_pop(&context->capture.groups);
}

static void set_conditional(bool on)
{
    gg_gl_track_condition();
    struct gg_gl_context *context = gg_gl_current_state();
    if (context)
        context->capture.is_conditional = on;
}

static void name_image(const struct gg_gl *gl, const struct transfer *transfer,
                       struct gg_gl_node *node)
{
    const GLenum kind = transfer->to_framebuffer ? GL_FRAMEBUFFER : GL_TEXTURE;
    GLuint name = transfer->target ? gg_gl_bound_texture(gl, transfer->target) : transfer->texture;
    if (transfer->to_framebuffer)
        name = gg_gl_draw_framebuffer(gl);
    if (!name || (kind == GL_TEXTURE && !gl->IsTexture(name)))
        return;
    node->object = (uint64_t)kind << 32 | name;
    gg_gl_read_label(gl, kind, name, node->object_name);
}

static struct gg_gl_context *begin_transfer(const char *name, struct transfer transfer)
{
    const int saved_errno = errno;
    gg_gl_calls_are_ours = true;
    struct gg_gl_context *context = gg_gl_current_context();
    struct gg_gl_node *node =
        gg_gl_capture_begin_command(context, name, GG_NODE_TRANSFER, transfer.place);
    if (node && transfer.width > 0 && transfer.height > 0) {
        node->shape = GG_SHAPE_AREA;
        node->details[0] = (uint32_t)transfer.width;
        node->details[1] = (uint32_t)transfer.height;
    }
    if (node && context->capture.recording->level == GG_LEVEL_DRAWS)
        name_image(&context->gl, &transfer, node);
    gg_gl_calls_are_ours = false;
    errno = saved_errno;
    return context;
}

static void end_transfer(struct gg_gl_context *context)
{
    const int saved_errno = errno;
    gg_gl_calls_are_ours = true;
    gg_gl_capture_end_command(context);
    gg_gl_calls_are_ours = false;
    errno = saved_errno;
}

static bool is_recorded(void)
{
    return gg_gl_draws_are_captured() && !gg_gl_calls_are_ours && gg_gl_draws_allow_calls();
}

/* Until the first swap, we do not know whether a capture will need the state. The overrides
 * need some of it too. */
static bool is_followed(void)
{
    return (gg_gl_draws_are_captured() || gg_frame_number() == 0 || gg_gl_tracking_is_on()) &&
           !gg_gl_calls_are_ours;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_TRANSFER(X, aliases, result, name, parameters, arguments, description)              \
    void gg_capture_##name(void(*next) parameters GG_FOLLOWED_BY(parameters, arguments))           \
    {                                                                                              \
        struct gg_gl_context *context = is_recorded() ? begin_transfer(#name, description) : NULL; \
        next arguments;                                                                            \
        if (context)                                                                               \
            end_transfer(context);                                                                 \
    }

#define DEFINE_STATE(X, aliases, result, name, parameters, arguments, action)                      \
    void gg_capture_##name(void(*next) parameters GG_FOLLOWED_BY(parameters, arguments))           \
    {                                                                                              \
        if (is_followed())                                                                         \
            action;                                                                                \
        next arguments;                                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GG_GL_TRANSFER_CALLS(DEFINE_TRANSFER, )
GG_GL_STATE_CALLS(DEFINE_STATE, )
