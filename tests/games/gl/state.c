/* Sets unusual OpenGL state, and checks that a swap changes none. The check does not assume what a
 * HUD might touch: it queries every enum that the driver accepts. */
#include "tests/games/gl/game.h"

#include <stdlib.h>
#include <string.h>

/* The enums from ENUM_LIMIT on include device UUIDs, and querying those crashes llvmpipe. */
enum {
    ENUM_LIMIT = 0x9590,
    MAX_ITEMS = 2048,
    MAX_VALUES = 16
};

struct item {
    const char *kind;
    GLenum name;
    GLuint index;
    GLint values[MAX_VALUES];
};

struct snapshot {
    bool searched;
    bool answered[ENUM_LIMIT];
    size_t count;
    bool checking;
    struct item items[MAX_ITEMS];
};

struct snapshot *snapshot_create(void)
{
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        fail("out of memory");
    return snapshot;
}

static void note(struct snapshot *snapshot, const char *kind, GLenum name, GLuint index,
                 const void *values, size_t size)
{
    struct item item = {kind, name, index, {0}};
    memcpy(item.values, values, size);
    if (snapshot->count == MAX_ITEMS)
        fail("too much state");
    struct item *kept = &snapshot->items[snapshot->count++];
    if (snapshot->checking && memcmp(kept->values, item.values, sizeof item.values) != 0)
        fail("the swap changed %s %#x[%u] from %#x to %#x", kind, name, index,
             (unsigned)kept->values[0], (unsigned)item.values[0]);
    *kept = item;
}

/* The clock and the memory figures are not state: they change by themselves. */
static bool is_measurement(GLenum name)
{
    return name == GL_TIMESTAMP ||
           (name >= GL_VBO_FREE_MEMORY_ATI && name <= GL_RENDERBUFFER_FREE_MEMORY_ATI) ||
           (name >= GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX &&
            name <= GL_GPU_MEMORY_INFO_EVICTED_MEMORY_NVX);
}

static void note_plain_state(struct snapshot *snapshot)
{
    __typeof__(glGetFloatv) *get = GL(GetFloatv);
    __typeof__(glGetError) *error = GL(GetError);
    for (GLenum name = 0; name < ENUM_LIMIT; name++) {
        if (is_measurement(name) || (snapshot->searched && !snapshot->answered[name]))
            continue;
        GLfloat values[1024] = {0};
        get(name, values);
        snapshot->answered[name] = error() == GL_NO_ERROR;
        if (snapshot->answered[name])
            note(snapshot, "state", name, 0, values, sizeof(GLint[MAX_VALUES]));
    }
    snapshot->searched = true;
}

static void note_indexed_state(struct snapshot *snapshot)
{
    static const GLenum names[] = {GL_BLEND,         GL_COLOR_WRITEMASK,    GL_VIEWPORT,
                                   GL_BLEND_SRC_RGB, GL_BLEND_EQUATION_RGB, GL_SCISSOR_TEST};
    for (size_t i = 0; context_version() >= 30 && i < sizeof names / sizeof *names; i++) {
        GLint values[4] = {GL(IsEnabledi)(names[i], 1)};
        GL(GetIntegeri_v)(names[i], 1, values);
        note(snapshot, "indexed state", names[i], 1, values, sizeof values);
    }
}

static GLint integer(GLenum name)
{
    GLint value = 0;
    GL(GetIntegerv)(name, &value);
    return value;
}

static void note_units_and_attributes(struct snapshot *snapshot)
{
    const GLint active = integer(GL_ACTIVE_TEXTURE);
    for (GLuint unit = 0; unit < (GLuint)integer(GL_MAX_TEXTURE_IMAGE_UNITS); unit++) {
        GL(ActiveTexture)(GL_TEXTURE0 + unit);
        GLint values[3] = {integer(GL_TEXTURE_BINDING_2D), integer(GL_SAMPLER_BINDING)};
        GL(GetTexParameteriv)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &values[2]);
        note(snapshot, "texture unit", 0, unit, values, sizeof values);
    }
    GL(ActiveTexture)((GLenum)active);
    static const GLenum names[] = {
        GL_VERTEX_ATTRIB_ARRAY_ENABLED,    GL_VERTEX_ATTRIB_ARRAY_SIZE,
        GL_VERTEX_ATTRIB_ARRAY_STRIDE,     GL_VERTEX_ATTRIB_ARRAY_TYPE,
        GL_VERTEX_ATTRIB_ARRAY_NORMALIZED, GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        GLint value = 0;
        GL(GetVertexAttribiv)(0, names[i], &value);
        note(snapshot, "attribute", names[i], 0, &value, sizeof value);
    }
    void *pointer = NULL;
    GL(GetVertexAttribPointerv)(0, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
    note(snapshot, "attribute", GL_VERTEX_ATTRIB_ARRAY_POINTER, 0, &pointer, sizeof pointer);
}

static bool has_subroutines(void)
{
    return !is_profile("es") && context_version() >= 40;
}

static void note_all(struct snapshot *snapshot, bool checking)
{
    snapshot->count = 0;
    snapshot->checking = checking;
    note_plain_state(snapshot);
    note_indexed_state(snapshot);
    note_units_and_attributes(snapshot);
    if (has_subroutines()) {
        GLuint chosen = 0;
        GL(GetUniformSubroutineuiv)(GL_VERTEX_SHADER, 0, &chosen);
        note(snapshot, "subroutine", 0, 0, &chosen, sizeof chosen);
    }
    GL(GetError)();
}

void snapshot_take(struct snapshot *snapshot)
{
    note_all(snapshot, false);
}

void snapshot_check(struct snapshot *snapshot)
{
    note_all(snapshot, true);
}

/* Mesa accepts calls from versions that an override hides, but an old game would not make them. */
static bool is_modern(void)
{
    return context_version() >= 30;
}

static void bind_new_buffer(GLenum target)
{
    GLuint buffer;
    GL(GenBuffers)(1, &buffer);
    GL(BindBuffer)(target, buffer);
    GL(BufferData)(target, 64, NULL, GL_STATIC_DRAW);
}

static void bind_odd_objects(void)
{
    for (GLuint unit = 0; unit < (GLuint)integer(GL_MAX_TEXTURE_IMAGE_UNITS); unit++) {
        GLuint texture, sampler = 0;
        GL(ActiveTexture)(GL_TEXTURE0 + unit);
        GL(GenTextures)(1, &texture);
        GL(BindTexture)(GL_TEXTURE_2D, texture);
        if (is_modern())
            GL(GenSamplers)(1, &sampler);
        GL(BindSampler)(unit, sampler);
    }
    GL(ActiveTexture)(GL_TEXTURE3);
    bind_new_buffer(GL_ARRAY_BUFFER);
    GL(VertexAttribPointer)(0, 3, GL_SHORT, GL_TRUE, 12, (void *)4);
    GL(DisableVertexAttribArray)(0);
    static const GLenum targets[] = {GL_ARRAY_BUFFER, GL_PIXEL_UNPACK_BUFFER, GL_QUERY_BUFFER};
    for (size_t i = 0; i < (is_modern() ? sizeof targets / sizeof *targets : 1); i++)
        bind_new_buffer(targets[i]);
    GLuint framebuffer;
    GL(GenFramebuffers)(1, &framebuffer);
    GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
}

static void start_feedback_with_subroutine(void)
{
    static const char *const source =
        "#version 400\n subroutine vec4 kind(); subroutine uniform kind chosen;\n"
        "subroutine(kind) vec4 one() { return vec4(1); }\n"
        "subroutine(kind) vec4 two() { return vec4(2); }\n"
        "void main() { gl_Position = chosen(); }";
    const GLuint program = GL(CreateProgram)(), shader = GL(CreateShader)(GL_VERTEX_SHADER);
    GL(ShaderSource)(shader, 1, &source, NULL);
    GL(CompileShader)(shader);
    GL(AttachShader)(program, shader);
    GL(TransformFeedbackVaryings)(program, 1, (const char *[]){"gl_Position"}, GL_SEPARATE_ATTRIBS);
    GL(LinkProgram)(program);
    GL(UseProgram)(program);
    GLuint usual = 0;
    GL(GetUniformSubroutineuiv)(GL_VERTEX_SHADER, 0, &usual);
    GL(UniformSubroutinesuiv)(GL_VERTEX_SHADER, 1, (GLuint[]){!usual});
    bind_new_buffer(GL_TRANSFORM_FEEDBACK_BUFFER);
    GL(BindBufferBase)
    (GL_TRANSFORM_FEEDBACK_BUFFER, 0, (GLuint)integer(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING));
    GL(BeginTransformFeedback)(GL_POINTS);
    if (GL(GetError)())
        fail("cannot start transform feedback");
}

/* Each of these settings would hide or corrupt a HUD. One that the profile lacks only raises an
 * error, which is cleared. */
void set_odd_state(void)
{
    static const GLenum switches[] = {GL_SCISSOR_TEST,    GL_DEPTH_TEST,       GL_STENCIL_TEST,
                                      GL_CULL_FACE,       GL_ALPHA_TEST,       GL_COLOR_LOGIC_OP,
                                      GL_POLYGON_STIPPLE, GL_FRAMEBUFFER_SRGB, GL_CLIP_DISTANCE0,
                                      GL_CLIP_DISTANCE5,  GL_SAMPLE_COVERAGE,  GL_SAMPLE_MASK,
                                      GL_POLYGON_SMOOTH,  GL_LIGHTING,         GL_FOG};
    if (has_subroutines())
        start_feedback_with_subroutine();
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        GL(Enable)(switches[i]);
    GL(Scissor)(0, 0, 1, 1);
    GL(Viewport)(3, 4, 5, 6);
    GL(DepthFunc)(GL_NEVER);
    GL(StencilFunc)(GL_NEVER, 0, 0);
    GL(CullFace)(GL_FRONT_AND_BACK);
    GL(AlphaFunc)(GL_NEVER, 0);
    GL(LogicOp)(GL_INVERT);
    GL(PolygonStipple)((GLubyte[128]){0});
    GL(PolygonMode)(GL_FRONT_AND_BACK, GL_LINE);
    GL(PolygonMode)(GL_BACK, GL_POINT);
    GL(ClipControl)(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    GL(BlendFuncSeparate)(GL_ZERO, GL_DST_COLOR, GL_DST_ALPHA, GL_ZERO);
    GL(BlendEquationSeparate)(GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT);
    GL(PixelStorei)(GL_UNPACK_ALIGNMENT, 8);
    if (is_modern()) {
        GL(PixelStorei)(GL_UNPACK_ROW_LENGTH, 7);
        GL(PixelStorei)(GL_UNPACK_SKIP_ROWS, 5000);
        GL(PixelStorei)(GL_UNPACK_SKIP_PIXELS, 3);
        GL(ViewportIndexedf)(1, 9, 8, 7, 6);
        GL(BlendFunci)(1, GL_SRC_COLOR, GL_ONE);
        GL(BlendEquationi)(1, GL_MAX);
    }
    bind_odd_objects();
    GL(GetError)();
}

void clear_in_odd_state(void)
{
    const GLint framebuffer = integer(GL_FRAMEBUFFER_BINDING);
    GL(BindFramebuffer)(GL_FRAMEBUFFER, 0);
    GL(Disable)(GL_SCISSOR_TEST);
    GL(Disable)(GL_RASTERIZER_DISCARD);
    GL(Disable)(GL_FRAMEBUFFER_SRGB);
    GL(ColorMask)(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    GL(DrawBuffer)(GL_BACK);
    GL(Clear)(GL_COLOR_BUFFER_BIT);
    GL(DrawBuffer)(GL_NONE);
    GL(ReadBuffer)(GL_NONE);
    GL(ColorMask)(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    GL(Enable)(GL_SCISSOR_TEST);
    if (is_modern()) {
        GL(ColorMaski)(1, GL_TRUE, GL_FALSE, GL_FALSE, GL_TRUE);
        GL(Enablei)(GL_BLEND, 1);
        GL(Disablei)(GL_SCISSOR_TEST, 1);
        GL(Enable)(GL_FRAMEBUFFER_SRGB);
        GL(Enable)(GL_RASTERIZER_DISCARD);
    }
    GL(BindFramebuffer)(GL_FRAMEBUFFER, (GLuint)framebuffer);
    GL(GetError)();
}
