/* The cells that are drawn with GLSL. */
#include "tests/games/gl-cells/cells.h"

#include <stdio.h>

#define PLACED "gl_Position = vec4(place[1].xy + corner * place[1].zw, 0, 1);"
#define SAMPLED "texture(picture, vec2(0.5))"

const struct shader_text plain_vertex = {"in vec2 corner; uniform vec4 place[2];", PLACED};
const struct shader_text plain_fragment = {"OUTPUT uniform sampler2D picture;",
                                           "colour = " SAMPLED ";"};

static void write_shader(char *source, size_t size, int version, GLenum type,
                         struct shader_text text)
{
    const char *number = version == 110 ? "110" : version == 330 ? "330" : "430";
    if (is_profile("es"))
        number = version == 110 ? "100" : version == 330 ? "300 es" : "310 es";
    const char *names =
        version > 110 ? "#define OUTPUT layout(location = 0) out vec4 colour;\n"
        : type == GL_VERTEX_SHADER
            ? "#define in attribute\n"
            : "#define OUTPUT\n#define colour gl_FragColor\n#define texture texture2D\n";
    snprintf(source, size, "#version %s\n%s%s%s\nvoid main() { %s }", number, names,
             is_profile("es") ? "precision highp float; precision highp int;" : "", text.head,
             text.body);
}

static GLuint check_link(GLuint program)
{
    GLint linked;
    char log[1024] = "";
    GL(GetProgramiv)(program, GL_LINK_STATUS, &linked);
    GL(GetProgramInfoLog)(program, sizeof log, NULL, log);
    if (!linked)
        fail("cannot link: %s", log);
    return program;
}

static GLuint compile(int version, GLenum type, struct shader_text text)
{
    char source[2048];
    write_shader(source, sizeof source, version, type, text);
    const GLuint shader = GL(CreateShader)(type);
    GL(ShaderSource)(shader, 1, &(const char *){source}, NULL);
    GL(CompileShader)(shader);
    return shader;
}

/* Like most games, this keeps no shader. */
GLuint build_program(int version, struct shader_text vertex, struct shader_text fragment,
                     const char *feedback)
{
    const GLuint program = GL(CreateProgram)();
    GLuint shaders[2];
    for (int i = 0; i < 2; i++) {
        const GLenum type = i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER;
        shaders[i] = compile(version, type, i ? fragment : vertex);
        GL(AttachShader)(program, shaders[i]);
    }
    GL(BindAttribLocation)(program, CORNER_ATTRIBUTE, "corner");
    if (feedback)
        GL(TransformFeedbackVaryings)(program, 1, &feedback, GL_INTERLEAVED_ATTRIBS);
    GL(LinkProgram)(program);
    for (int i = 0; i < 2; i++) {
        GL(DetachShader)(program, shaders[i]);
        GL(DeleteShader)(shaders[i]);
    }
    return check_link(program);
}

GLuint build_stage(GLenum type, struct shader_text text)
{
    char source[2048];
    write_shader(source, sizeof source, 430, type, text);
    return check_link(GL(CreateShaderProgramv)(type, 1, &(const char *){source}));
}

/* A square has a margin of an eighth of its cell. */
float cell_left(int cell)
{
    return ((float)cell + 0.125f) * 2 / CELL_COUNT - 1;
}

void place_cell(GLuint program, int cell)
{
    GL(UseProgram)(program);
    GL(Uniform4f)
    (GL(GetUniformLocation)(program, "place[1]"), cell_left(cell), -0.75f, 1.5f / CELL_COUNT, 1.5f);
}

void draw_square(void)
{
    CHECKED(GL(DrawArrays)(GL_TRIANGLES, 0, CELL_VERTICES));
}

/* Several cells share it, so its uniforms change between draws. */
static GLuint plain_program(void)
{
    static GLuint program;
    if (!program)
        program = build_program(110, plain_vertex, plain_fragment, NULL);
    return program;
}

void draw_plain(int cell)
{
    place_cell(plain_program(), cell);
    draw_square();
}

static void exit_at_error(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                          const GLchar *message, const void *data)
{
    (void)id, (void)severity, (void)length, (void)data;
    if (source == GL_DEBUG_SOURCE_SHADER_COMPILER && type == GL_DEBUG_TYPE_ERROR)
        fail("the debug callback got: %s", message);
}

/* A link takes what was compiled, so the shaders' sources may be anything by then. */
void draw_with_replaced_source(int cell)
{
    static GLuint program;
    if (!program) {
        program = GL(CreateProgram)();
        for (int i = 0; i < 2; i++) {
            const GLuint shader = compile(110, i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER,
                                          i ? plain_fragment : plain_vertex);
            GL(ShaderSource)(shader, 1, &(const char *){"freed"}, NULL);
            GL(AttachShader)(program, shader);
        }
        GL(BindAttribLocation)(program, CORNER_ATTRIBUTE, "corner");
        GL(LinkProgram)(program);
        check_link(program);
        GL(DebugMessageCallback)(exit_at_error, NULL);
        GL(Enable)(GL_DEBUG_OUTPUT);
    }
    place_cell(program, cell);
    draw_square();
    if (!GL(IsEnabled)(GL_DEBUG_OUTPUT))
        fail("debug output was switched off");
}

void draw_screen_quad(int cell)
{
    place_cell(plain_program(), cell);
    CHECKED(GL(DrawArrays)(GL_TRIANGLES, 0, 6));
}

/* With indices, scissors, and a sampler object in another unit. */
void draw_with_own_state(int cell)
{
    static GLuint sampler;
    if (!sampler)
        GL(GenSamplers)(1, &sampler);
    const GLint picture = GL(GetUniformLocation)(plain_program(), "picture");
    place_cell(plain_program(), cell);
    GL(Uniform1i)(picture, 2);
    GL(ActiveTexture)(GL_TEXTURE2);
    GL(BindTexture)(GL_TEXTURE_2D, cell_texture);
    GL(ActiveTexture)(GL_TEXTURE1);
    GL(BindSampler)(2, sampler);
    GL(Scissor)(cell * CELL_SIZE + 8, 6, 100, 100);
    GL(Enable)(GL_SCISSOR_TEST);
    if (!is_profile("es")) {
        GL(ScissorIndexed)(1, 1, 2, 3, 4);
        GL(Disablei)(GL_SCISSOR_TEST, 1);
    }
    CHECKED(GL(DrawElements)(GL_TRIANGLES, CELL_VERTICES, GL_UNSIGNED_SHORT, (void *)2));
    GL(Disable)(GL_SCISSOR_TEST);
    GL(ActiveTexture)(GL_TEXTURE0);
    GL(Uniform1i)(picture, 0);
}

void draw_with_deleted_program(int cell)
{
    const GLuint program = build_program(110, plain_vertex, plain_fragment, NULL);
    place_cell(program, cell);
    GL(DeleteProgram)(program);
    draw_square();
    GL(UseProgram)(0);
}

static GLuint make_buffer(GLenum target, GLuint point, const void *data, GLsizeiptr size)
{
    GLuint buffer;
    GL(GenBuffers)(1, &buffer);
    GL(BindBufferBase)(target, point, buffer);
    GL(BufferData)(target, size, data, GL_DYNAMIC_DRAW);
    return buffer;
}

/* The cell is in its place only if each of these uniforms has its value of the moment. */
void draw_with_block(int cell)
{
    static const struct shader_text vertex = {
        "in vec2 corner; uniform mat3x2 matrix; uniform bool shown; uniform uvec2 count;"
        "layout(std140) uniform Block { vec4 factor; };",
        "gl_Position = vec4(matrix * vec3(corner, 1) * factor.x * float(shown && count.y == 2u),"
        "0, 1);"};
    static GLuint program;
    if (!program) {
        program = build_program(330, vertex, plain_fragment, NULL);
        make_buffer(GL_UNIFORM_BUFFER, 0, (GLfloat[4]){0}, sizeof(GLfloat[4]));
        make_buffer(GL_UNIFORM_BUFFER, 5, (GLfloat[4]){1}, sizeof(GLfloat[4]));
    }
    for (GLuint on = 0; on < 2; on++) {
        const GLfloat rows[] = {1.5f / CELL_COUNT * (float)on, 0, cell_left(cell), 0, 1.5f, -0.75f};
        GL(UseProgram)(0);
        GL(ProgramUniform2ui)(program, GL(GetUniformLocation)(program, "count"), 0, 2 * on);
        GL(UniformBlockBinding)(program, 0, 5 * on);
        GL(UseProgram)(program);
        GL(Uniform1f)(GL(GetUniformLocation)(program, "shown"), (float)on);
        GL(UniformMatrix3x2fv)(GL(GetUniformLocation)(program, "matrix"), 1, GL_TRUE, rows);
        draw_square();
    }
}

static GLuint make_target(GLenum format)
{
    GLuint texture;
    GL(GenTextures)(1, &texture);
    GL(BindTexture)(GL_TEXTURE_2D, texture);
    GL(TexStorage2D)(GL_TEXTURE_2D, 1, format, CELL_COUNT * CELL_SIZE, CELL_SIZE);
    GL(BindTexture)(GL_TEXTURE_2D, cell_texture);
    return texture;
}

static void attach(GLuint index, GLuint texture)
{
    GL(FramebufferTexture2D)
    (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + index, GL_TEXTURE_2D, texture, 0);
}

static void show_target(int cell)
{
    const int left = cell * CELL_SIZE, right = left + CELL_SIZE;
    GL(BindFramebuffer)(GL_DRAW_FRAMEBUFFER, 0);
    GL(BlitFramebuffer)
    (left, 0, right, CELL_SIZE, left, 0, right, CELL_SIZE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    GL(BindFramebuffer)(GL_FRAMEBUFFER, 0);
}

/* A second, integer target must hold the constant whenever the first does. */
void draw_offscreen(int cell)
{
    static const struct shader_text fragment = {
        "OUTPUT layout(location = 1) out uvec4 id; uniform sampler2D picture;",
        "colour = " SAMPLED "; id = uvec4(7);"};
    static GLuint program, framebuffer;
    if (!program) {
        program = build_program(330, plain_vertex, fragment, NULL);
        GL(GenFramebuffers)(1, &framebuffer);
        GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
        attach(0, make_target(GL_RGBA8));
        attach(1, make_target(GL_RGBA32UI));
        GL(DrawBuffers)(2, (GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
    }
    GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(ClearBufferfv)(GL_COLOR, 0, (GLfloat[]){0.2f, 0.4f, 0.6f, 1});
    place_cell(program, cell);
    draw_square();
    GLubyte colour[4];
    GLuint id[4];
    GL(ReadBuffer)(GL_COLOR_ATTACHMENT1);
    GL(ReadPixels)(cell * CELL_SIZE + 20, 10, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, id);
    GL(ReadBuffer)(GL_COLOR_ATTACHMENT0);
    GL(ReadPixels)(cell * CELL_SIZE + 20, 10, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, colour);
    if (colour[0] == 0xff && (id[0] != 1 || id[1] != 0))
        fail("the integer target holds %u, %u", id[0], id[1]);
    show_target(cell);
}

/* Renders another texture in each frame, through one framebuffer. */
void draw_baked(int cell)
{
    static GLuint framebuffer, textures[16], turn;
    GLuint *texture = &textures[turn++ % 16];
    if (!framebuffer)
        GL(GenFramebuffers)(1, &framebuffer);
    if (!*texture)
        *texture = make_target(GL_RGBA8);
    GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    attach(0, *texture);
    GL(Clear)(GL_COLOR_BUFFER_BIT);
    draw_plain(cell);
    show_target(cell);
}

static GLuint read_word(GLenum target)
{
    const GLuint *word = GL(MapBufferRange)(target, 0, sizeof *word, GL_MAP_READ_BIT);
    const GLuint value = *word;
    GL(UnmapBuffer)(target);
    return value;
}

void draw_writing_memory(int cell)
{
    static const struct shader_text fragment = {
        "OUTPUT uniform sampler2D picture; uniform uint serial; /* readonly */"
        "layout(std430, binding = 1) buffer Block { uint latest; };",
        "colour = " SAMPLED "; latest = serial;"};
    static GLuint program, buffer, serial;
    if (!program) {
        program = build_program(430, plain_vertex, fragment, NULL);
        buffer = make_buffer(GL_SHADER_STORAGE_BUFFER, 1, NULL, sizeof serial);
    }
    place_cell(program, cell);
    GL(Uniform1ui)(GL(GetUniformLocation)(program, "serial"), ++serial);
    draw_square();
    GL(MemoryBarrier)(GL_ALL_BARRIER_BITS);
    GL(BindBuffer)(GL_SHADER_STORAGE_BUFFER, buffer);
    if (read_word(GL_SHADER_STORAGE_BUFFER) != serial)
        fail("a shader's store was lost");
}

void draw_reading_memory(int cell)
{
    static const struct shader_text vertex = {
        "in vec2 corner; uniform vec4 place[2];"
        "layout(std430, binding = 2) readonly buffer Block { float factor; };",
        PLACED "gl_Position.xy *= factor;"};
    static GLuint program;
    if (!program) {
        program = build_program(430, vertex, plain_fragment, NULL);
        make_buffer(GL_SHADER_STORAGE_BUFFER, is_profile("es") ? 2 : 3, &(GLfloat){1}, 4);
        if (!is_profile("es"))
            GL(ShaderStorageBlockBinding)(program, 0, 3);
    }
    place_cell(program, cell);
    draw_square();
}

void draw_with_feedback(int cell)
{
    static const struct shader_text vertex = {
        "in vec2 corner; uniform vec4 place[2]; uniform uint serial; flat out uint latest;",
        PLACED "latest = serial;"};
    static GLuint program, serial;
    if (!program) {
        program = build_program(330, vertex, plain_fragment, "latest");
        make_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, 0, NULL, CELL_VERTICES * sizeof serial);
    }
    place_cell(program, cell);
    GL(Uniform1ui)(GL(GetUniformLocation)(program, "serial"), ++serial);
    GL(BeginTransformFeedback)(GL_TRIANGLES);
    draw_square();
    GL(EndTransformFeedback)();
    if (read_word(GL_TRANSFORM_FEEDBACK_BUFFER) != serial)
        fail("transform feedback was lost");
}

void draw_with_pipeline(int cell)
{
    static const struct shader_text vertex = {
        "layout(location = 3) in vec2 corner; uniform vec4 place[2];\n"
        "#ifndef GL_ES\nout gl_PerVertex { vec4 gl_Position; };\n#endif",
        PLACED};
    static GLuint pipeline, program;
    if (!pipeline) {
        program = build_stage(GL_VERTEX_SHADER, vertex);
        GL(GenProgramPipelines)(1, &pipeline);
        GL(UseProgramStages)(pipeline, GL_VERTEX_SHADER_BIT, program);
        GL(UseProgramStages)
        (pipeline, GL_FRAGMENT_SHADER_BIT, build_stage(GL_FRAGMENT_SHADER, plain_fragment));
    }
    place_cell(program, cell);
    GL(UseProgram)(0);
    GL(BindProgramPipeline)(pipeline);
    draw_square();
    GL(BindProgramPipeline)(0);
}
