#include "tests/games/gl-scene/scene.h"

enum {
    HEAVY_LOOPS = 20000
};

GLuint plain, heavy, framebuffers[FRAMEBUFFER_COUNT];

static bool is_modern(void)
{
    return context_version() >= 30;
}

void push(const char *name)
{
    GL(PushDebugGroup)(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
}

void pop(void)
{
    GL(PopDebugGroup)();
}

void add_shader(GLuint program, GLenum stage, const char *start, const char *source)
{
    const GLuint shader = GL(CreateShader)(stage);
    GL(ShaderSource)(shader, 2, (const char *[]){start, source}, NULL);
    GL(CompileShader)(shader);
    GL(AttachShader)(program, shader);
}

static GLuint create_program(const char *label, const char *fragment)
{
    const char *start = is_profile("es")     ? "#version 100\nprecision highp float;\n"
                        : is_profile("core") ? "#version 140\n"
                                             : "#version 110\n";
    const GLuint program = GL(CreateProgram)();
    add_shader(program, GL_VERTEX_SHADER, start,
               "attribute vec4 at; void main() { gl_Position = at; }");
    add_shader(program, GL_FRAGMENT_SHADER, start, fragment);
    if (is_modern())
        GL(TransformFeedbackVaryings)
    (program, 1, (const char *[]){"gl_Position"}, GL_SEPARATE_ATTRIBS);
    GL(LinkProgram)(program);
    GL(ObjectLabel)(GL_PROGRAM, program, -1, label);
    return program;
}

GLuint bind_new_buffer(GLenum target, GLsizeiptr size, const void *data)
{
    GLuint buffer;
    GL(GenBuffers)(1, &buffer);
    GL(BindBuffer)(target, buffer);
    GL(BufferData)(target, size, data, GL_STATIC_DRAW);
    return buffer;
}

/* One triangle covers the upper half of the target, at depth 0.25. */
void prepare_drawing(void)
{
    static const GLfloat corners[] = {-1, 0, -0.5f, 3, 0, -0.5f, -1, 4, -0.5f};
    plain = create_program("plain", "uniform vec4 colour; void main() { gl_FragColor = colour; }");
    heavy = create_program("slow \"one\"",
                           "uniform vec4 colour; uniform int loops; void main() { float x = "
                           "gl_FragCoord.x; for (int i = 0; i < loops; i++) x = sin(x); "
                           "gl_FragColor = x > 2.0 ? vec4(0) : colour; }");
    GL(UseProgram)(heavy);
    GL(Uniform1i)(GL(GetUniformLocation)(heavy, "loops"), HEAVY_LOOPS);
    GLuint array;
    if (is_profile("core")) {
        GL(GenVertexArrays)(1, &array);
        GL(BindVertexArray)(array);
    }
    bind_new_buffer(GL_ARRAY_BUFFER, sizeof corners, corners);
    GL(VertexAttribPointer)(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    GL(EnableVertexAttribArray)(0);
    GL(Enable)(GL_DEPTH_TEST);
    GL(DepthFunc)(GL_ALWAYS);
    GL(GenFramebuffers)(FRAMEBUFFER_COUNT, framebuffers);
}

GLfloat channel(long colour, int shift)
{
    return (GLfloat)(colour >> shift & 0xff) / 255;
}

void clear(long colour)
{
    GL(ClearColor)(channel(colour, 16), channel(colour, 8), channel(colour, 0), 1);
    GL(Clear)(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void use(GLuint program, long colour)
{
    GL(UseProgram)(program);
    GL(Uniform4f)
    (GL(GetUniformLocation)(program, "colour"), channel(colour, 16), channel(colour, 8),
     channel(colour, 0), 1);
}

void draw_top(GLuint program, long colour)
{
    use(program, colour);
    GL(DrawArrays)(GL_TRIANGLES, 0, 3);
}

void bind_target(GLuint framebuffer, GLsizei scale)
{
    GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(Viewport)(0, 0, scale * WIDTH, scale * HEIGHT);
}

void draw_window(struct window *window)
{
    bind_target(0, 1);
    clear(WINDOW_BOTTOM);
    draw_top(plain, WINDOW_TOP);
    swap(window);
}

void attach_renderbuffer(GLenum attachment, GLenum format, GLsizei samples, GLsizei scale)
{
    GLuint renderbuffer;
    GL(GenRenderbuffers)(1, &renderbuffer);
    GL(BindRenderbuffer)(GL_RENDERBUFFER, renderbuffer);
    if (samples)
        GL(RenderbufferStorageMultisample)
    (GL_RENDERBUFFER, samples, format, scale * WIDTH, scale * HEIGHT);
    else GL(RenderbufferStorage)(GL_RENDERBUFFER, format, scale * WIDTH, scale * HEIGHT);
    GL(FramebufferRenderbuffer)(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
}

void attach_texture(GLuint texture)
{
    GL(FramebufferTexture2D)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
}
