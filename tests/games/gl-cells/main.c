/* usage: gl-cells compatibility|core|es CELLS, with a letter of `ways` for each cell. Runs until
 * SIGTERM. */
#include "tests/games/gl-cells/cells.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void (*const ways[128])(int cell) = {
    ['p'] = draw_plain,          ['s'] = draw_with_own_state,
    ['q'] = draw_screen_quad,    ['d'] = draw_with_deleted_program,
    ['u'] = draw_with_block,     ['o'] = draw_offscreen,
    ['b'] = draw_baked,          ['w'] = draw_writing_memory,
    ['r'] = draw_reading_memory, ['f'] = draw_with_feedback,
    ['P'] = draw_with_pipeline,  ['i'] = draw_immediate,
    ['l'] = draw_list,           ['a'] = draw_with_arb_program,
    ['L'] = draw_stateful_list,  ['e'] = draw_with_unseen_end,
    ['n'] = draw_unseen_list,    ['R'] = draw_with_replaced_source,
};

struct options options = {
    .profile = "", .swap = "symbol", .width = (long)CELL_COUNT * CELL_SIZE, .height = CELL_SIZE};
GLuint cell_texture;
static atomic_bool stopping;

static struct state {
    GLint program, unit, pipeline, fragment_program, modes[2], boxes[2][4], scissors[2];
    GLint textures[3], samplers[3], lod;
} remembered;

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(1);
}

bool is_profile(const char *name)
{
    return strcmp(options.profile, name) == 0;
}

int context_version(void)
{
    const char *number = strpbrk((const char *)GL(GetString)(GL_VERSION), "123456789");
    return (number[0] - '0') * 10 + number[2] - '0';
}

static struct state read_state(void)
{
    struct state state = {0};
    const bool is_modern = context_version() >= 31;
    GL(GetIntegerv)(GL_CURRENT_PROGRAM, &state.program);
    GL(GetIntegerv)(GL_ACTIVE_TEXTURE, &state.unit);
    GL(GetIntegerv)(GL_SCISSOR_BOX, state.boxes[0]);
    state.scissors[0] = GL(IsEnabled)(GL_SCISSOR_TEST);
    if (!is_profile("es"))
        GL(GetIntegerv)(GL_POLYGON_MODE, state.modes);
    if (!is_modern)
        return state;
    if (!is_profile("es")) {
        GL(GetIntegeri_v)(GL_SCISSOR_BOX, 1, state.boxes[1]);
        state.scissors[1] = GL(IsEnabledi)(GL_SCISSOR_TEST, 1);
    }
    GL(GetIntegerv)(GL_PROGRAM_PIPELINE_BINDING, &state.pipeline);
    if (state.pipeline)
        GL(GetProgramPipelineiv)
    ((GLuint)state.pipeline, GL_FRAGMENT_SHADER, &state.fragment_program);
    for (GLuint unit = 0; unit < 3; unit++) {
        GL(ActiveTexture)(GL_TEXTURE0 + unit);
        GL(GetIntegerv)(GL_TEXTURE_BINDING_2D, &state.textures[unit]);
        GL(GetIntegerv)(GL_SAMPLER_BINDING, &state.samplers[unit]);
    }
    GL(ActiveTexture)((GLenum)state.unit);
    GL(GetTexParameteriv)(GL_TEXTURE_2D, GL_TEXTURE_MIN_LOD, &state.lod);
    return state;
}

void remember_state(void)
{
    remembered = read_state();
}

void check_state(const char *calls)
{
    const struct state state = read_state();
    if (memcmp(&state, &remembered, sizeof state) != 0)
        fail("%s changed the state", calls);
}

static void make_texture(void)
{
    static const GLubyte orange[4] = {0xe0, 0x80, 0x20, 0xff}, green[4] = {0x20, 0xc0, 0x60, 0xff};
    GLubyte texels[16][4];
    GL(GenTextures)(1, &cell_texture);
    GL(BindTexture)(GL_TEXTURE_2D, cell_texture);
    for (int level = 0; level < 3; level++) {
        for (size_t i = 0; i < 16; i++)
            memcpy(texels[i], level == 2 ? green : orange, 4);
        GL(TexImage2D)
        (GL_TEXTURE_2D, level, GL_RGBA, 4 >> level, 4 >> level, 0, GL_RGBA, GL_UNSIGNED_BYTE,
         texels);
    }
}

static void make_square(void)
{
    static const GLfloat corners[CELL_VERTICES][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0},
                                                      {1, 1}, {0, 1}, {0, 0}, {1, 0},
                                                      {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    static const GLushort indices[1 + CELL_VERTICES] = {0, 0, 1, 2, 0, 2, 5, 0, 1, 2, 0, 2, 5};
    GLuint array, buffers[2];
    if (is_profile("core")) {
        GL(GenVertexArrays)(1, &array);
        GL(BindVertexArray)(array);
    }
    GL(GenBuffers)(2, buffers);
    GL(BindBuffer)(GL_ARRAY_BUFFER, buffers[0]);
    GL(BufferData)(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    GL(BindBuffer)(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    GL(BufferData)(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    GL(VertexAttribPointer)(CORNER_ATTRIBUTE, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    GL(EnableVertexAttribArray)(CORNER_ATTRIBUTE);
}

static void stop(int number)
{
    (void)number;
    stopping = true;
}

int main(int count, char **words)
{
    if (count != 3)
        fail("usage: gl-cells PROFILE CELLS");
    options.profile = words[1];
    options.egl = is_profile("es");
    signal(SIGTERM, stop);
    struct window window = {0};
    window_open(&window, 0);
    window_renew_context(&window);
    make_texture();
    make_square();
    GL(ClearColor)(0.2f, 0.4f, 0.6f, 1);
    for (long frame = 0; !stopping; frame++) {
        /* Every other frame has an error of its own pending. */
        const GLenum expected = frame % 2 ? GL_INVALID_VALUE : GL_NO_ERROR;
        if (expected)
            GL(Scissor)(0, 0, -1, -1);
        GL(Clear)(GL_COLOR_BUFFER_BIT);
        for (int cell = 0; words[2][cell]; cell++)
            ways[words[2][cell] & 127](cell);
        window_swap(&window);
        const GLenum error = GL(GetError)();
        if (error != expected)
            fail("frame %ld has the error %#x, not %#x", frame, error, expected);
        usleep(2000);
    }
    return 0;
}
