#include "hud/gl/calls.h"

#include "common/base/macros.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    NEVER = 99,
    RESERVED_NAMES = 1024,
};

/* The first versions of OpenGL and of OpenGL ES that have each capability. */
static const struct {
    uint8_t desktop, es;
} versions[GG_GL_CAPABILITY_COUNT] = {
    [GG_GL_ANY] = {10, 10},
    [GG_GL_DESKTOP] = {10, NEVER},
    [GG_GL_COMPATIBILITY] = {NEVER, NEVER},
    [GG_GL_SHADERS] = {20, 20},
    [GG_GL_VERSION_3] = {30, 30},
    [GG_GL_DESKTOP_3] = {30, NEVER},
    [GG_GL_VERTEX_ARRAYS] = {30, 30},
    [GG_GL_FRAMEBUFFERS] = {30, 20},
    [GG_GL_DRAW_FRAMEBUFFER] = {30, 30},
    [GG_GL_PIXEL_BUFFERS] = {21, 30},
    [GG_GL_UNPACK_ROWS] = {10, 30},
    [GG_GL_TEXTURE_SIZES] = {10, 31},
    [GG_GL_SAMPLERS] = {33, 30},
    [GG_GL_INDEXED_ENABLES] = {30, 32},
    [GG_GL_INDEXED_BLENDING] = {40, 32},
    [GG_GL_VIEWPORTS] = {41, NEVER},
    [GG_GL_TRANSFORM_FEEDBACK] = {40, 30},
    [GG_GL_SUBROUTINES] = {40, NEVER},
    [GG_GL_SRGB_WRITE_CONTROL] = {30, NEVER},
    [GG_GL_SRGB_DECODE] = {NEVER, NEVER},
    [GG_GL_READ_BUFFER] = {10, 30},
    [GG_GL_SAMPLE_MASK] = {32, 31},
    [GG_GL_LABELS] = {43, 32},
    [GG_GL_PIPELINES] = {41, 31},
    [GG_GL_DIRECT_ACCESS] = {45, NEVER},
    [GG_GL_FENCES] = {32, 30},
    [GG_GL_CLIP_CONTROL] = {45, NEVER},
    [GG_GL_READ_DEPTH] = {10, NEVER},
    [GG_GL_DEPTH_TEXTURES] = {14, NEVER},
    [GG_GL_PACK_INVERT] = {NEVER, NEVER},
    [GG_GL_PACK_REVERSE] = {NEVER, NEVER},
    [GG_GL_MULTIVIEW] = {NEVER, NEVER},
    [GG_GL_QUERIES] = {15, 30},
    [GG_GL_ANY_SAMPLES] = {33, 30},
    [GG_GL_QUERY_BUFFER] = {44, NEVER},
    [GG_GL_TIMESTAMPS] = {33, NEVER},
    [GG_GL_CLOCK] = {32, 30},
    [GG_GL_STATISTICS] = {46, NEVER},
    [GG_GL_GEOMETRY] = {32, NEVER},
    [GG_GL_TESSELLATION] = {40, NEVER},
    [GG_GL_COMPUTE] = {43, NEVER},
    [GG_GL_GEOMETRY_STAGE] = {32, 32},
    [GG_GL_TESSELLATION_STAGES] = {40, 32},
    [GG_GL_UNIFORM_BLOCKS] = {31, 30},
    [GG_GL_RESOURCES] = {43, 31},
    [GG_GL_STORAGE_BLOCKS] = {43, 31},
    [GG_GL_STORAGE_BINDINGS] = {43, NEVER},
    [GG_GL_INSTANCES] = {31, 30},
    [GG_GL_BASE_VERTEX] = {32, 32},
    [GG_GL_MULTI_DRAW] = {14, NEVER},
};

/* Extensions that provide a capability in earlier versions, and the suffix of their functions. */
static const struct {
    enum gg_gl_capability capability;
    const char *name, *suffix;
} extensions[] = {
    {GG_GL_COMPATIBILITY, "GL_ARB_compatibility", ""},
    {GG_GL_VERTEX_ARRAYS, "GL_ARB_vertex_array_object", ""},
    {GG_GL_VERTEX_ARRAYS, "GL_OES_vertex_array_object", "OES"},
    {GG_GL_FRAMEBUFFERS, "GL_ARB_framebuffer_object", ""},
    {GG_GL_FRAMEBUFFERS, "GL_EXT_framebuffer_object", "EXT"},
    {GG_GL_DRAW_FRAMEBUFFER, "GL_ARB_framebuffer_object", ""},
    {GG_GL_DRAW_FRAMEBUFFER, "GL_EXT_framebuffer_blit", ""},
    {GG_GL_DRAW_FRAMEBUFFER, "GL_NV_framebuffer_blit", ""},
    {GG_GL_PIXEL_BUFFERS, "GL_ARB_pixel_buffer_object", ""},
    {GG_GL_PIXEL_BUFFERS, "GL_NV_pixel_buffer_object", ""},
    {GG_GL_UNPACK_ROWS, "GL_EXT_unpack_subimage", ""},
    {GG_GL_SAMPLERS, "GL_ARB_sampler_objects", ""},
    {GG_GL_INDEXED_ENABLES, "GL_OES_draw_buffers_indexed", "OES"},
    {GG_GL_INDEXED_BLENDING, "GL_ARB_draw_buffers_blend", "ARB"},
    {GG_GL_INDEXED_BLENDING, "GL_OES_draw_buffers_indexed", "OES"},
    {GG_GL_VIEWPORTS, "GL_ARB_viewport_array", ""},
    {GG_GL_VIEWPORTS, "GL_OES_viewport_array", "OES"},
    {GG_GL_TRANSFORM_FEEDBACK, "GL_ARB_transform_feedback2", ""},
    {GG_GL_SRGB_WRITE_CONTROL, "GL_ARB_framebuffer_sRGB", ""},
    {GG_GL_SRGB_WRITE_CONTROL, "GL_EXT_sRGB_write_control", ""},
    {GG_GL_SRGB_DECODE, "GL_EXT_texture_sRGB_decode", ""},
    {GG_GL_LABELS, "GL_KHR_debug", ""},
    {GG_GL_DIRECT_ACCESS, "GL_ARB_direct_state_access", ""},
    {GG_GL_FENCES, "GL_ARB_sync", ""},
    {GG_GL_CLIP_CONTROL, "GL_ARB_clip_control", ""},
    {GG_GL_CLIP_CONTROL, "GL_EXT_clip_control", ""},
    {GG_GL_READ_DEPTH, "GL_NV_read_depth", ""},
    {GG_GL_DEPTH_TEXTURES, "GL_OES_depth_texture", ""},
    {GG_GL_PACK_INVERT, "GL_MESA_pack_invert", ""},
    {GG_GL_PACK_REVERSE, "GL_ANGLE_pack_reverse_row_order", ""},
    {GG_GL_MULTIVIEW, "GL_OVR_multiview", ""},
    {GG_GL_QUERIES, "GL_EXT_disjoint_timer_query", "EXT"},
    {GG_GL_QUERY_BUFFER, "GL_ARB_query_buffer_object", ""},
    {GG_GL_TIMESTAMPS, "GL_ARB_timer_query", ""},
    {GG_GL_TIMESTAMPS, "GL_EXT_disjoint_timer_query", "EXT"},
    /* Not EXT_disjoint_timer_query: Mesa refuses GL_TIMESTAMP in OpenGL ES 2. */
    {GG_GL_CLOCK, "GL_ARB_sync", ""},
    {GG_GL_STATISTICS, "GL_ARB_pipeline_statistics_query", ""},
    {GG_GL_PIPELINES, "GL_ARB_separate_shader_objects", ""},
    {GG_GL_GEOMETRY_STAGE, "GL_EXT_geometry_shader", ""},
    {GG_GL_TESSELLATION_STAGES, "GL_ARB_tessellation_shader", ""},
    {GG_GL_TESSELLATION_STAGES, "GL_EXT_tessellation_shader", ""},
    {GG_GL_UNIFORM_BLOCKS, "GL_ARB_uniform_buffer_object", ""},
    {GG_GL_RESOURCES, "GL_ARB_program_interface_query", ""},
    {GG_GL_STORAGE_BLOCKS, "GL_ARB_shader_storage_buffer_object", ""},
    {GG_GL_STORAGE_BINDINGS, "GL_ARB_shader_storage_buffer_object", ""},
    {GG_GL_MULTI_DRAW, "GL_EXT_multi_draw_arrays", "EXT"},
};

#define DESCRIBE_CALL(capability, name) {GG_GL_##capability, offsetof(struct gg_gl, name), #name},
static const struct {
    enum gg_gl_capability capability;
    uint16_t offset;
    char name[36]; /* an array, since a pointer would cost a relocation in every process */
} calls[] = {GG_GL_CALLS(DESCRIBE_CALL)};

GLint gg_gl_integer(const struct gg_gl *gl, GLenum name)
{
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

bool gg_gl_has_extension(const char *list, const char *extension)
{
    const size_t length = strlen(extension);
    for (const char *at = list; at && (at = strstr(at, extension)); at += length) {
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    }
    return false;
}

/* "4.6 (Core Profile) Mesa", "OpenGL ES 3.2 NVIDIA" or "OpenGL ES-CM 1.1". */
static bool read_version(struct gg_gl *gl)
{
    const char *text = (const char *)gl->GetString(GL_VERSION);
    const char *number = text ? strpbrk(text, "123456789") : NULL;
    if (!number || number[1] != '.' || !isdigit((unsigned char)number[2]))
        return false;
    gl->version = (unsigned)(number[0] - '0') * 10 + (unsigned)(number[2] - '0');
    const bool es = strncmp(text, "OpenGL ES", strlen("OpenGL ES")) == 0;
    for (size_t i = 0; i < GG_GL_CAPABILITY_COUNT; i++)
        gl->has[i] = gl->version >= (es ? versions[i].es : versions[i].desktop);
    return true;
}

static void enable_extensions(struct gg_gl *gl, const char *list, const char **suffixes)
{
    for (size_t i = 0; i < GG_COUNT(extensions); i++) {
        if (!gl->has[extensions[i].capability] && gg_gl_has_extension(list, extensions[i].name)) {
            gl->has[extensions[i].capability] = true;
            suffixes[extensions[i].capability] = extensions[i].suffix;
        }
    }
}

static void read_extensions(struct gg_gl *gl, const char **suffixes)
{
    if (!gl->has[GG_GL_VERSION_3]) {
        enable_extensions(gl, (const char *)gl->GetString(GL_EXTENSIONS), suffixes);
        return;
    }
    for (GLint i = gg_gl_integer(gl, GL_NUM_EXTENSIONS); i-- > 0;)
        enable_extensions(gl, (const char *)gl->GetStringi(GL_EXTENSIONS, (GLuint)i), suffixes);
}

static bool is_compatibility_profile(const struct gg_gl *gl)
{
    if (!gl->has[GG_GL_DESKTOP_3])
        return gl->has[GG_GL_DESKTOP];
    if (gg_gl_integer(gl, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT)
        return false;
    if (gl->version < 32)
        return gl->version == 30 || gl->has[GG_GL_COMPATIBILITY];
    return gg_gl_integer(gl, GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
}

static void load_calls(struct gg_gl *gl, gg_gl_lookup *look_up, const char **suffixes)
{
    for (size_t i = 0; i < GG_COUNT(calls); i++) {
        const enum gg_gl_capability capability = calls[i].capability;
        if (!gl->has[capability])
            continue;
        char name[48];
        snprintf(name, sizeof name, "gl%s%s", calls[i].name,
                 suffixes[capability] ? suffixes[capability] : "");
        gg_function *function = look_up(name);
        memcpy((char *)gl + calls[i].offset, &function, sizeof function);
        gl->has[capability] = function;
    }
}

bool gg_gl_load(struct gg_gl *gl, gg_gl_lookup *look_up)
{
    const char *suffixes[GG_GL_CAPABILITY_COUNT] = {0};
    gl->GetString = (PFNGLGETSTRINGPROC)look_up("glGetString");
    gl->GetStringi = (PFNGLGETSTRINGIPROC)look_up("glGetStringi");
    gl->GetIntegerv = (PFNGLGETINTEGERVPROC)look_up("glGetIntegerv");
    if (!gl->GetString || !gl->GetIntegerv || !read_version(gl) ||
        (gl->has[GG_GL_VERSION_3] && !gl->GetStringi))
        return false;
    read_extensions(gl, suffixes);
    gl->has[GG_GL_COMPATIBILITY] = is_compatibility_profile(gl);
    /* KHR_debug's functions have a suffix only in OpenGL ES. */
    if (suffixes[GG_GL_LABELS] && !gl->has[GG_GL_DESKTOP])
        suffixes[GG_GL_LABELS] = "KHR";
    load_calls(gl, look_up, suffixes);
    return gl->has[GG_GL_ANY];
}

void gg_gl_generate_names(const struct gg_gl *gl, void (*generate)(GLsizei, GLuint *),
                          void (*delete)(GLsizei, const GLuint *), GLsizei count, GLuint *names)
{
    GLuint spare[RESERVED_NAMES];
    const bool allows_user_names = gl->has[GG_GL_COMPATIBILITY] || !gl->has[GG_GL_DESKTOP];
    if (allows_user_names)
        generate(RESERVED_NAMES, spare);
    generate(count, names);
    if (allows_user_names)
        delete (RESERVED_NAMES, spare);
}

GLuint gg_gl_unbind_query_buffer(const struct gg_gl *gl)
{
    const GLint buffer =
        gl->has[GG_GL_QUERY_BUFFER] ? gg_gl_integer(gl, GL_QUERY_BUFFER_BINDING) : 0;
    if (buffer)
        gl->BindBuffer(GL_QUERY_BUFFER, 0);
    return (GLuint)buffer;
}

void gg_gl_rebind_query_buffer(const struct gg_gl *gl, GLuint buffer)
{
    if (buffer)
        gl->BindBuffer(GL_QUERY_BUFFER, buffer);
}

bool gg_gl_is_listing_or_selecting(const struct gg_gl *gl)
{
    return gl->has[GG_GL_COMPATIBILITY] &&
           (gg_gl_integer(gl, GL_LIST_INDEX) || gg_gl_integer(gl, GL_RENDER_MODE) != GL_RENDER);
}
