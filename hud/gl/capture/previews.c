#include "hud/gl/capture/previews.h"

#include "common/base/macros.h"
#include "hud/common/capture.h"
#include "hud/gl/overlay/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_EDGE = 16
};

/* How a target becomes a picture. */
struct method {
    GLenum storage; /* of the small copy; GL_NONE if there is no way */
    GLenum filter, format, type;
    enum gg_texel_format texels;
};

/* A framebuffer of ours, with one image. */
struct copy {
    GLuint framebuffer, renderbuffer, texture;
    struct gg_gl_size size;
    bool is_ours; /* otherwise it is the game's, from which we start */
};

/* OpenGL ES has 32 bits of fixed-point depth only in a texture of unsized format. */
static bool needs_texture(const struct gg_gl *gl, GLenum storage)
{
    return storage == GL_DEPTH_COMPONENT32 && !gl->has[GG_GL_DESKTOP];
}

static struct method choose_method(const struct gg_gl *gl, const struct gg_gl_format *format)
{
    const bool desktop = gl->has[GG_GL_DESKTOP];
    if (format->bits[GG_GL_DEPTH]) {
        const GLenum same = gg_gl_format_enum(format); /* a depth blit cannot convert */
        const bool works = gl->has[GG_GL_READ_DEPTH] &&
                           (!needs_texture(gl, same) || gl->has[GG_GL_DEPTH_TEXTURES]);
        return (struct method){works ? same : GL_NONE, GL_NEAREST, GL_DEPTH_COMPONENT,
                               format->type == GL_FLOAT ? GL_FLOAT : GL_UNSIGNED_INT,
                               GG_TEXELS_R32F};
    }
    if (format->type == GL_INT)
        return (struct method){GL_RGBA32I, GL_NEAREST, GL_RGBA_INTEGER, GL_INT, GG_TEXELS_RGBA32I};
    if (format->type == GL_UNSIGNED_INT)
        return (struct method){GL_RGBA32UI, GL_NEAREST, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                               GG_TEXELS_RGBA32UI};
    /* OpenGL ES may decode sRGB in a blit, so the copy must encode it again. */
    if (format->type == GL_UNSIGNED_NORMALIZED)
        return (struct method){format->is_srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, GL_LINEAR, GL_RGBA,
                               GL_UNSIGNED_BYTE, GG_TEXELS_RGBA8};
    if (format->type != GL_FLOAT && !desktop)
        return (struct method){GL_NONE};
    const GLenum storage = format->bits[GG_GL_RED] > 16 ? GL_RGBA32F : GL_RGBA16F;
    if (storage == GL_RGBA16F && gl->has[GG_GL_DESKTOP_3])
        return (struct method){storage, GL_LINEAR, GL_RGBA, GL_HALF_FLOAT, GG_TEXELS_RGBA16F};
    return (struct method){storage, GL_LINEAR, GL_RGBA, GL_FLOAT, GG_TEXELS_RGBA32F};
}

/* 0 by 0 if even the smallest picture needs more than `bytes`. */
static struct gg_gl_size choose_size(struct gg_gl_size area, uint32_t texel_size, uint32_t bytes)
{
    const uint32_t longer = GG_MAX(area.width, area.height);
    for (uint32_t edge = GG_PREVIEW_EDGE; edge >= MIN_EDGE; edge -= MIN_EDGE) {
        const uint32_t scale = GG_MIN(edge, longer);
        const struct gg_gl_size size = {GG_MAX((area.width * scale + longer / 2) / longer, 1),
                                        GG_MAX((area.height * scale + longer / 2) / longer, 1)};
        if (size.width * size.height * texel_size <= bytes)
            return size;
    }
    return (struct gg_gl_size){0};
}

static void delete_copy(const struct gg_gl *gl, const struct copy *copy)
{
    if (!copy->is_ours)
        return;
    gl->DeleteFramebuffers(1, &copy->framebuffer);
    gl->DeleteRenderbuffers(1, &copy->renderbuffer);
    gl->DeleteTextures(1, &copy->texture);
}

static void attach_renderbuffer(const struct gg_gl *gl, struct copy *copy, GLenum attachment,
                                GLenum storage)
{
    const GLint bound = gg_gl_integer(gl, GL_RENDERBUFFER_BINDING);
    gl->GenRenderbuffers(1, &copy->renderbuffer);
    gl->BindRenderbuffer(GL_RENDERBUFFER, copy->renderbuffer);
    gl->RenderbufferStorage(GL_RENDERBUFFER, storage, (GLsizei)copy->size.width,
                            (GLsizei)copy->size.height);
    gl->BindRenderbuffer(GL_RENDERBUFFER, (GLuint)bound);
    gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, copy->renderbuffer);
}

static void attach_depth_texture(const struct gg_gl *gl, struct copy *copy)
{
    const GLuint bound = gg_gl_bound_texture(gl, GL_TEXTURE_2D);
    struct gg_gl_unpack_state unpacking;
    gl->GenTextures(1, &copy->texture);
    gl->BindTexture(GL_TEXTURE_2D, copy->texture);
    gg_gl_unpack_set_up(gl, &unpacking);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, (GLsizei)copy->size.width,
                   (GLsizei)copy->size.height, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, NULL);
    gg_gl_unpack_restore(gl, &unpacking);
    gl->BindTexture(GL_TEXTURE_2D, bound);
    gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, copy->texture, 0);
}

/* Binds a new copy for drawing. Its names cannot collide with those that the game chooses, since
 * it is deleted before the game's next call. */
static struct copy create_copy(const struct gg_gl *gl, const struct gg_gl_format *source,
                               GLenum storage, struct gg_gl_size size)
{
    struct copy copy = {.size = size, .is_ours = true};
    const bool is_depth = source->bits[GG_GL_DEPTH];
    gl->GenFramebuffers(1, &copy.framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, copy.framebuffer);
    if (needs_texture(gl, storage))
        attach_depth_texture(gl, &copy);
    else
        attach_renderbuffer(gl, &copy, is_depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                            storage);
    /* Before OpenGL 4.1, a framebuffer that names a missing buffer is incomplete. */
    if (is_depth && gl->has[GG_GL_DESKTOP]) {
        gl->DrawBuffer(GL_NONE);
        gl->ReadBuffer(GL_NONE);
    }
    return copy;
}

/* A driver may give a depth buffer more bits than were asked for. */
static bool can_receive(const struct gg_gl *gl, const struct gg_gl_format *source)
{
    if (gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return false;
    if (!source->bits[GG_GL_DEPTH])
        return true;
    const struct gg_gl_format format = gg_gl_attachment_format(gl, GL_DEPTH_ATTACHMENT);
    return format.type == source->type && format.bits[GG_GL_DEPTH] == source->bits[GG_GL_DEPTH];
}

/* Replaces `*current` by a copy of it, which is then the read framebuffer. */
static bool blit(const struct gg_gl *gl, const struct gg_gl_attachment *target,
                 struct copy *current, GLenum storage, struct gg_gl_size size, GLenum filter)
{
    const struct copy from = *current;
    *current = create_copy(gl, &target->format, storage, size);
    const bool works = can_receive(gl, &target->format);
    gg_gl_read_from(gl, from.framebuffer, from.is_ours ? GL_NONE : target->buffer);
    if (works)
        gl->BlitFramebuffer(0, 0, (GLint)from.size.width, (GLint)from.size.height, 0, 0,
                            (GLint)size.width, (GLint)size.height,
                            target->buffer ? GL_COLOR_BUFFER_BIT : GL_DEPTH_BUFFER_BIT, filter);
    gg_gl_read_from(gl, current->framebuffer, GL_NONE);
    delete_copy(gl, &from);
    return works;
}

/* A resolve cannot scale. In OpenGL ES it cannot convert either. */
static GLenum resolved_storage(const struct gg_gl *gl, const struct gg_gl_format *format,
                               const struct method *method)
{
    const GLenum same = gg_gl_format_enum(format);
    return gl->has[GG_GL_DESKTOP] ? (same && same != GL_RGB565 ? same : method->storage) : same;
}

/* A linear blit averages only two texels each way, so a large target is halved in steps. */
static struct gg_gl_size next_size(struct gg_gl_size size, struct gg_gl_size goal, GLenum filter)
{
    if (filter == GL_NEAREST)
        return goal;
    return (struct gg_gl_size){GG_MAX(size.width / 2, goal.width),
                               GG_MAX(size.height / 2, goal.height)};
}

static enum gg_preview_problem shrink_on_gpu(const struct gg_gl *gl,
                                             const struct gg_gl_targets *targets,
                                             const struct gg_gl_attachment *target,
                                             const struct method *method,
                                             struct gg_gl_pixels *pixels)
{
    struct copy copy = {targets->framebuffer, .size = targets->size};
    enum gg_preview_problem problem = GG_PREVIEW_FINE;
    if (targets->samples) {
        const GLenum storage = resolved_storage(gl, &target->format, method);
        if (!storage || !blit(gl, target, &copy, storage, copy.size, GL_NEAREST))
            problem = GG_PREVIEW_MULTISAMPLED;
    }
    for (bool done = false; !problem && !done;) {
        const struct gg_gl_size size = next_size(copy.size, pixels->size, method->filter);
        done = size.width == pixels->size.width && size.height == pixels->size.height;
        if (!blit(gl, target, &copy, method->storage, size, method->filter))
            problem = GG_PREVIEW_FORMAT;
    }
    if (!problem)
        gg_gl_pixels_read(pixels, gl, method->format, method->type, true);
    delete_copy(gl, &copy);
    return problem;
}

/* Reads the whole target, which waits for the GPU, and keeps the nearest texels. */
static enum gg_preview_problem shrink_on_cpu(const struct gg_gl *gl,
                                             const struct gg_gl_targets *targets,
                                             const struct gg_gl_attachment *target,
                                             const struct method *method,
                                             struct gg_gl_pixels *pixels)
{
    if (targets->framebuffer && targets->samples)
        return GG_PREVIEW_MULTISAMPLED;
    if (!gl->has[GG_GL_DESKTOP] && method->texels != GG_TEXELS_RGBA8 &&
        (!gl->has[GG_GL_VERSION_3] || !target->buffer))
        return targets->samples ? GG_PREVIEW_MULTISAMPLED : GG_PREVIEW_FORMAT;
    const struct gg_gl_size from = targets->size, to = pixels->size;
    const size_t texel = pixels->pixel_size;
    struct gg_gl_pixels whole = {from, .pixel_size = pixels->pixel_size};
    gg_gl_read_from(gl, targets->framebuffer, target->buffer);
    if (gg_gl_pixels_read(&whole, gl, method->format, method->type, false))
        pixels->bytes = malloc((size_t)to.width * to.height * texel);
    for (size_t y = 0; pixels->bytes && y < to.height; y++) {
        const size_t row = (2 * y + 1) * from.height / (2 * (size_t)to.height);
        for (size_t x = 0; x < to.width; x++) {
            const size_t column = (2 * x + 1) * from.width / (2 * (size_t)to.width);
            memcpy(pixels->bytes + (y * to.width + x) * texel,
                   whole.bytes + (row * from.width + column) * texel, texel);
        }
    }
    gg_gl_pixels_discard(&whole, gl);
    return pixels->bytes ? GG_PREVIEW_FINE : GG_PREVIEW_RESOURCES;
}

static enum gg_preview_problem take(const struct gg_gl *gl, const struct gg_gl_targets *targets,
                                    const struct gg_gl_attachment *target, uint32_t bytes,
                                    struct gg_gl_preview *preview)
{
    const struct method method = choose_method(gl, &target->format);
    if (target->is_multiview)
        return GG_PREVIEW_UNREADABLE;
    if (!method.storage)
        return GG_PREVIEW_FORMAT;
    struct gg_gl_pixels *pixels = &preview->pixels;
    pixels->pixel_size = gg_texel_size(method.texels);
    pixels->size = choose_size(targets->size, pixels->pixel_size, bytes);
    if (!pixels->size.width)
        return GG_PREVIEW_NO_ROOM;
    preview->sent.texel_format = (uint8_t)method.texels;
    preview->sent.picture_width = pixels->size.width;
    preview->sent.picture_height = pixels->size.height;
    preview->is_fixed_depth = !target->buffer && method.type == GL_UNSIGNED_INT;
    /* A game that moves the origin, as Wine does, draws its pictures top row first. */
    preview->is_top_first = targets->framebuffer && gl->has[GG_GL_CLIP_CONTROL] &&
                            gg_gl_integer(gl, GL_CLIP_ORIGIN) == GL_UPPER_LEFT;
    /* OpenGL ES does not tell a window's channel order, which a resolve would have to match. */
    const bool can_blit =
        gl->has[GG_GL_VERSION_3] &&
        (gl->has[GG_GL_DESKTOP] || targets->framebuffer || !targets->samples || !target->buffer);
    return (can_blit ? shrink_on_gpu : shrink_on_cpu)(gl, targets, target, &method, pixels);
}

static struct gg_preview describe(const struct gg_gl_attachment *target, uint32_t samples)
{
    const uint8_t *bits = target->format.bits;
    struct gg_preview preview = {.aspect = target->buffer ? GG_ASPECT_COLOUR : GG_ASPECT_DEPTH,
                                 .attachment = (uint8_t)target->index,
                                 .width = target->size.width,
                                 .height = target->size.height,
                                 .layers = target->layers,
                                 .samples = GG_MAX(samples, 1)};
    if (target->buffer && !bits[GG_GL_BLUE])
        preview.channels = bits[GG_GL_GREEN] ? 2 : 1;
    gg_gl_format_name(&target->format, preview.format, sizeof preview.format);
    memcpy(preview.name, target->name, sizeof preview.name);
    return preview;
}

void gg_gl_previews_take(const struct gg_gl *gl, const struct gg_gl_targets *targets,
                         enum gg_preview_problem problem, uint32_t bytes_each,
                         struct gg_gl_preview *previews)
{
    struct gg_gl_read_state state;
    if (!problem)
        gg_gl_read_set_up(gl, targets->framebuffer, &state);
    for (size_t i = 0; i < targets->count; i++) {
        const struct gg_gl_attachment *target = &targets->items[i];
        previews[i] = (struct gg_gl_preview){.sent = describe(target, targets->samples)};
        previews[i].sent.problem =
            (uint8_t)(problem ? problem : take(gl, targets, target, bytes_each, &previews[i]));
    }
    if (!problem)
        gg_gl_read_restore(gl, &state);
}

uint32_t gg_gl_preview_bytes(const struct gg_gl_preview *preview)
{
    const struct gg_gl_pixels *pixels = &preview->pixels;
    return preview->sent.problem ? 0
                                 : pixels->size.width * pixels->size.height * pixels->pixel_size;
}

static void fixed_to_float(uint8_t *texels, size_t size)
{
    for (size_t offset = 0; offset < size; offset += sizeof(float)) {
        uint32_t fixed;
        memcpy(&fixed, texels + offset, sizeof fixed);
        const float depth = (float)((double)fixed / UINT32_MAX);
        memcpy(texels + offset, &depth, sizeof depth);
    }
}

uint32_t gg_gl_preview_send(struct gg_gl_preview *preview, const struct gg_gl *gl, uint32_t request)
{
    uint8_t *texels = NULL;
    if (gl && !preview->sent.problem)
        texels = gg_gl_pixels_take(&preview->pixels, gl, !preview->is_top_first);
    if (!texels && !preview->sent.problem)
        preview->sent.problem = GG_PREVIEW_RESOURCES;
    if (texels && preview->is_fixed_depth)
        fixed_to_float(texels, gg_gl_preview_bytes(preview));
    const uint32_t index = gg_capture_send_preview(request, &preview->sent, texels);
    free(texels);
    return index;
}
