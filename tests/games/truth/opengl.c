#include "tests/games/truth/opengl.h"

#include "tests/games/truth/renderer.h"

#define FENCE_TIMEOUT_NS UINT64_C(60000000000)

static const char vertex_source[] =
    "#version 140\n"
    "void main() {\n"
    "    gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);\n"
    "}\n";
static const char layer_source[] = "#version 140\n"
                                   "out vec4 colour;\n"
                                   "void main() {\n"
                                   "    colour = gl_FragCoord.xyxy / 97;\n"
                                   "    for (int i = 0; i < 100; i++)\n"
                                   "        colour = fract(colour * colour.yzwx + 0.37);\n"
                                   "}\n";

static Display *display;
static Window window;
static GLXFBConfig config;
static GLXContext context;
static GLsync fence;

static void open_window(unsigned side)
{
    static const int wanted[] = {GLX_DOUBLEBUFFER,
                                 True,
                                 GLX_RED_SIZE,
                                 8,
                                 GLX_DRAWABLE_TYPE,
                                 GLX_WINDOW_BIT | GLX_PBUFFER_BIT,
                                 None};
    XInitThreads();
    display = XOpenDisplay(NULL);
    require(display, "XOpenDisplay");
    int count;
    GLXFBConfig *configs = glXChooseFBConfig(display, 0, wanted, &count);
    require(configs, "glXChooseFBConfig");
    config = configs[0];
    const XVisualInfo *visual = glXGetVisualFromFBConfig(display, config);
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    window = XCreateWindow(display, root, 0, 0, side, side, 0, visual->depth, InputOutput,
                           visual->visual, CWColormap | CWBorderPixel, &attributes);
    XMapWindow(display, window);
    context = glXCreateNewContext(display, config, GLX_RGBA_TYPE, NULL, True);
    require(context && glXMakeCurrent(display, window, context), "an OpenGL context");
}

void renderer_share_context(void)
{
    static const int one_pixel[] = {GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None};
    if (glXGetCurrentContext())
        return;
    GLXContext shared = glXCreateNewContext(display, config, GLX_RGBA_TYPE, context, True);
    const GLXPbuffer surface = glXCreatePbuffer(display, config, one_pixel);
    require(shared && glXMakeContextCurrent(display, surface, surface, shared), "a second context");
}

static void attach_shader(GLuint program, GLenum kind, const char *source)
{
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint renderer_link(const char *fragment_source)
{
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    require(linked, "linking the shaders");
    return program;
}

void renderer_init(unsigned side)
{
    open_window(side);
    glUseProgram(renderer_link(layer_source));
    glViewport(0, 0, LAYER_SIDE, LAYER_SIDE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glClearColor(0, 0, 0.125F, 1);
    require(glGetError() == GL_NO_ERROR, "setting OpenGL's state");
}

void renderer_begin_frame(void)
{
    glClear(GL_COLOR_BUFFER_BIT);
}

void renderer_draw(unsigned layers)
{
    glDrawArraysInstanced(GL_TRIANGLES, 0, 3, (GLsizei)layers);
    glFlush();
}

void renderer_set_fence(void)
{
    /* On Mesa 22's Zink a fence right after a flush is signalled too early. */
    glDrawArrays(GL_TRIANGLES, 0, 3);
    fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
}

void renderer_wait_for_fence(void)
{
    renderer_share_context();
    const GLenum result = glClientWaitSync(fence, 0, FENCE_TIMEOUT_NS);
    require(result == GL_ALREADY_SIGNALED || result == GL_CONDITION_SATISFIED, "glClientWaitSync");
    glDeleteSync(fence);
}

void renderer_present(void)
{
    glXSwapBuffers(display, window);
}
