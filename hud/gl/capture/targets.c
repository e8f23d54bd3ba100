#include "hud/gl/capture/targets.h"

#include "common/base/macros.h"
#include "hud/common/hash.h"
#include "hud/common/utf8.h"
#include "hud/gl/current.h"

#define GL_NUM_VIEWS_OVR 0x9630

/* A cache of attached textures: a hash of the context, then the target, then the name. */
static _Atomic uint64_t attached[4096];

static uint64_t attached_entry(GLuint texture, uint16_t target)
{
    const void *handle = gg_gl_current_handle();
    return (uint64_t)gg_hash_id(&handle, sizeof handle) << 48 | (uint64_t)target << 32 | texture;
}

void gg_gl_targets_note_attached(GLuint texture, GLenum target)
{
    atomic_store_explicit(&attached[texture % GG_COUNT(attached)],
                          attached_entry(texture, (uint16_t)target), memory_order_relaxed);
}

static GLenum attached_target(GLuint texture)
{
    const uint64_t entry = attached[texture % GG_COUNT(attached)];
    const uint16_t target = (uint16_t)(entry >> 32);
    return entry == attached_entry(texture, target) ? target : 0;
}

static GLenum without_face(GLenum target)
{
    return target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z
               ? GL_TEXTURE_CUBE_MAP
               : target;
}

/* GL_NONE for a target that we do not know, or that the context may lack. */
static GLenum binding_of(const struct gg_gl *gl, GLenum target)
{
    static const struct {
        GLenum target, binding;
        enum gg_gl_capability needs;
    } bindings[] = {
        {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D, GG_GL_ANY},
        {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP, GG_GL_SHADERS},
        {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D, GG_GL_VERSION_3},
        {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY, GG_GL_VERSION_3},
        {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE, GG_GL_GEOMETRY},
        {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE, GG_GL_SAMPLE_MASK},
    };
    for (size_t i = 0; i < GG_COUNT(bindings); i++) {
        if (bindings[i].target == without_face(target) && gl->has[bindings[i].needs])
            return bindings[i].binding;
    }
    return GL_NONE;
}

GLuint gg_gl_bound_texture(const struct gg_gl *gl, GLenum target)
{
    const GLenum binding = binding_of(gl, target);
    return binding ? (GLuint)gg_gl_integer(gl, binding) : 0;
}

void gg_gl_read_label(const struct gg_gl *gl, GLenum kind, GLuint object,
                      char name[GG_GL_NAME_SIZE])
{
    char label[GG_GL_NAME_SIZE + 1] = "";
    if (object && gl->has[GG_GL_LABELS])
        gl->GetObjectLabel(kind, object, sizeof label, NULL, label);
    label[gg_utf8_fitting_length(label, GG_GL_NAME_SIZE)] = '\0';
    memcpy(name, label, GG_GL_NAME_SIZE);
}

GLuint gg_gl_draw_framebuffer(const struct gg_gl *gl)
{
    return gl->has[GG_GL_FRAMEBUFFERS] ? (GLuint)gg_gl_integer(gl, GL_DRAW_FRAMEBUFFER_BINDING) : 0;
}

/* In a query, GL_FRAMEBUFFER means the draw framebuffer. */
static GLuint parameter(const struct gg_gl *gl, GLenum attachment, GLenum name)
{
    GLint value = 0;
    gl->GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, attachment, name, &value);
    return (GLuint)value;
}

static bool exists(const struct gg_gl *gl, GLenum attachment)
{
    return parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != GL_NONE;
}

static bool is_depth(GLenum attachment)
{
    return attachment == GL_DEPTH_ATTACHMENT || attachment == GL_DEPTH;
}

struct gg_gl_format gg_gl_attachment_format(const struct gg_gl *gl, GLenum attachment)
{
    struct gg_gl_format format = {
        .type = parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE),
        .is_srgb = !is_depth(attachment) &&
                   parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB};
    for (GLenum i = 0; i < GG_GL_CHANNELS; i++) {
        if (is_depth(attachment) == (i >= GG_GL_DEPTH))
            format.bits[i] =
                (uint8_t)parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + i);
    }
    if (attachment == GL_DEPTH && exists(gl, GL_STENCIL))
        format.bits[GG_GL_STENCIL] =
            (uint8_t)parameter(gl, GL_STENCIL, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE);
    return format;
}

/* Before version 3, only the framebuffer as a whole has bits, and none has a type. */
static struct gg_gl_format format_of(const struct gg_gl *gl, GLenum attachment)
{
    if (gl->has[GG_GL_VERSION_3])
        return gg_gl_attachment_format(gl, attachment);
    struct gg_gl_format format = {.type = GL_UNSIGNED_NORMALIZED};
    for (GLenum i = 0; i < GG_GL_CHANNELS; i++) {
        if (is_depth(attachment) == (i >= GG_GL_DEPTH))
            format.bits[i] = (uint8_t)gg_gl_integer(gl, GL_RED_BITS + i);
    }
    if (format.bits[GG_GL_RED] > 10)
        format.type = GL_FLOAT;
    return format;
}

static void describe_renderbuffer(const struct gg_gl *gl, GLuint renderbuffer,
                                  struct gg_gl_attachment *item)
{
    GLint width = 0, height = 0;
    const GLint bound = gg_gl_integer(gl, GL_RENDERBUFFER_BINDING);
    gl->BindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &width);
    gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_HEIGHT, &height);
    gl->BindRenderbuffer(GL_RENDERBUFFER, (GLuint)bound);
    item->size = (struct gg_gl_size){(uint32_t)width, (uint32_t)height};
    gg_gl_read_label(gl, GL_RENDERBUFFER, renderbuffer, item->name);
}

/* 0 if the texture's target is needed and not known. */
static uint32_t level_parameter(const struct gg_gl *gl, GLuint texture, GLint level, GLenum name)
{
    GLint value = 0;
    const GLenum target = attached_target(texture);
    if (gl->has[GG_GL_DIRECT_ACCESS]) {
        gl->GetTextureLevelParameteriv(texture, level, name, &value);
    } else if (gl->has[GG_GL_TEXTURE_SIZES] && binding_of(gl, target)) {
        const GLuint bound = gg_gl_bound_texture(gl, target);
        gl->BindTexture(without_face(target), texture);
        gl->GetTexLevelParameteriv(target, level, name, &value);
        gl->BindTexture(without_face(target), bound);
    }
    return (uint32_t)value;
}

/* A cube map has a depth of 1. Mesa tells a texture's target only in a core profile; elsewhere we
 * take a square of one layer for a cube map, since nobody renders one layer as an array. */
static uint32_t count_layers(const struct gg_gl *gl, GLuint texture, GLint level,
                             struct gg_gl_size size)
{
    enum {
        CUBE_FACES = 6
    };
    const uint32_t depth = level_parameter(gl, texture, level, GL_TEXTURE_DEPTH);
    GLint target = depth == 1 && size.width == size.height ? GL_TEXTURE_CUBE_MAP : GL_NONE;
    if (gg_gl_integer(gl, GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT)
        gl->GetTextureParameteriv(texture, GL_TEXTURE_TARGET, &target);
    return target == GL_TEXTURE_CUBE_MAP ? CUBE_FACES : depth;
}

static void describe_texture(const struct gg_gl *gl, GLenum attachment, GLuint texture,
                             struct gg_gl_attachment *item)
{
    const GLint level = (GLint)parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL);
    item->size = (struct gg_gl_size){level_parameter(gl, texture, level, GL_TEXTURE_WIDTH),
                                     level_parameter(gl, texture, level, GL_TEXTURE_HEIGHT)};
    if (gl->has[GG_GL_DIRECT_ACCESS] && gl->has[GG_GL_GEOMETRY] &&
        parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_LAYERED))
        item->layers = count_layers(gl, texture, level, item->size);
    gg_gl_read_label(gl, GL_TEXTURE, texture, item->name);
}

/* The size stays 0 if it cannot be read. A deleted image stays attached, but loses its name. */
static struct gg_gl_attachment describe_image(const struct gg_gl *gl, GLenum attachment)
{
    struct gg_gl_attachment item = {.format = format_of(gl, attachment), .layers = 1};
    const GLuint object = parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
    if (parameter(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != GL_TEXTURE) {
        if (gl->IsRenderbuffer(object))
            describe_renderbuffer(gl, object, &item);
        return item;
    }
    if (gl->IsTexture(object))
        describe_texture(gl, attachment, object, &item);
    const GLuint views = gl->has[GG_GL_MULTIVIEW] ? parameter(gl, attachment, GL_NUM_VIEWS_OVR) : 0;
    item.is_multiview = views > 1;
    item.layers = GG_MAX(item.layers, views);
    return item;
}

static bool is_draw_buffer(const struct gg_gl *gl, GLenum attachment)
{
    if (!gl->has[GG_GL_VERSION_3])
        return true;
    const GLint count = GG_MIN(gg_gl_integer(gl, GL_MAX_DRAW_BUFFERS), GG_GL_MAX_COLOURS);
    for (GLint i = 0; i < count; i++) {
        if ((GLenum)gg_gl_integer(gl, GL_DRAW_BUFFER0 + (GLenum)i) == attachment)
            return true;
    }
    return false;
}

static struct gg_gl_size viewport_extent(const struct gg_gl *gl)
{
    GLint viewport[4] = {0};
    gl->GetIntegerv(GL_VIEWPORT, viewport);
    return (struct gg_gl_size){(uint32_t)GG_MAX(viewport[0] + viewport[2], 1),
                               (uint32_t)GG_MAX(viewport[1] + viewport[3], 1)};
}

static void describe_attachments(const struct gg_gl *gl, struct gg_gl_targets *targets)
{
    const GLint most = gl->has[GG_GL_VERSION_3] ? gg_gl_integer(gl, GL_MAX_COLOR_ATTACHMENTS) : 1;
    const uint32_t colours = (uint32_t)GG_MIN(most, GG_GL_MAX_COLOURS);
    struct gg_gl_size size = {UINT32_MAX, UINT32_MAX};
    for (uint32_t i = 0; i <= colours; i++) {
        const GLenum attachment = i < colours ? GL_COLOR_ATTACHMENT0 + i : GL_DEPTH_ATTACHMENT;
        if (!exists(gl, attachment))
            continue;
        struct gg_gl_attachment item = describe_image(gl, attachment);
        if (item.size.width)
            size = (struct gg_gl_size){GG_MIN(size.width, item.size.width),
                                       GG_MIN(size.height, item.size.height)};
        item.buffer = i < colours ? attachment : GL_NONE;
        item.index = i < colours ? i : 0;
        if (!item.buffer || is_draw_buffer(gl, attachment))
            targets->items[targets->count++] = item;
    }
    targets->size = size.width == UINT32_MAX ? viewport_extent(gl) : size;
    for (size_t i = 0; i < targets->count; i++) {
        if (!targets->items[i].size.width)
            targets->items[i].size = targets->size;
    }
}

struct gg_gl_attachment gg_gl_targets_describe_window(const struct gg_gl *gl,
                                                      struct gg_gl_size size)
{
    GLenum buffer = GL_BACK;
    if (gl->has[GG_GL_DESKTOP])
        buffer = gg_gl_integer(gl, GL_DOUBLEBUFFER) ? GL_BACK_LEFT : GL_FRONT_LEFT;
    return (struct gg_gl_attachment){buffer, .format = format_of(gl, buffer), size, .layers = 1};
}

static void describe_default(const struct gg_gl *gl, struct gg_gl_targets *targets)
{
    const GLint drawn = gl->has[GG_GL_DESKTOP] ? gg_gl_integer(gl, GL_DRAW_BUFFER) : GL_BACK;
    if (drawn != GL_NONE) {
        struct gg_gl_attachment *colour = &targets->items[targets->count++];
        *colour = gg_gl_targets_describe_window(gl, targets->size);
        if (drawn == GL_FRONT || drawn == GL_FRONT_LEFT || drawn == GL_BACK_RIGHT)
            colour->buffer = (GLenum)drawn;
    }
    if (gl->has[GG_GL_VERSION_3] && !exists(gl, GL_DEPTH))
        return;
    const struct gg_gl_attachment depth = {
        .format = format_of(gl, GL_DEPTH), targets->size, .layers = 1};
    if (depth.format.bits[GG_GL_DEPTH])
        targets->items[targets->count++] = depth;
}

void gg_gl_targets_describe(const struct gg_gl *gl, struct gg_gl_size window,
                            struct gg_gl_targets *targets)
{
    *targets = (struct gg_gl_targets){.framebuffer = gg_gl_draw_framebuffer(gl)};
    if (gl->has[GG_GL_FRAMEBUFFERS] &&
        gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return;
    if (gl->has[GG_GL_SHADERS])
        targets->samples = (uint32_t)gg_gl_integer(gl, GL_SAMPLES);
    if (targets->framebuffer) {
        describe_attachments(gl, targets);
    } else {
        targets->size = window.width && window.height ? window : viewport_extent(gl);
        describe_default(gl, targets);
    }
}
