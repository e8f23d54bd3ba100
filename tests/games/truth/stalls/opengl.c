#include "tests/games/truth/opengl.h"

#include "tests/games/truth/stalls/stalls.h"

#include <stdio.h>
#include <string.h>

enum {
    TEXTURE_SIDE = 2048,
    TEXTURE_SIZE = 4 * TEXTURE_SIDE * TEXTURE_SIDE,
    MAX_OBJECTS = 64,
};

/* Loops that linking unrolls and folds to one constant, which leaves little to the first draw. */
static const char folding_body[] =
    "#define LOOP for (uint i = 0u; i < 24u; i++) v = (v ^ (v >> 15)) * 2654435761u + i;\n"
    "    uint v = SEED;\n"
    "    FOUR(FOUR(LOOP))\n"
    "    colour = vec4(float(v) / 1e12);\n";
/* Nothing here folds, and llvmpipe generates its code at the first draw. */
static const char unfolding_body[] = "    colour = gl_FragCoord.xyxy / float(SEED);\n"
                                     "    FOUR(FOUR(colour = sin(colour * colour.yzwx + 0.37);))\n";

static void *pixels;
static GLuint objects[MAX_OBJECTS]; /* textures and buffers in turn */
static size_t object_count;

static GLuint link_new(const char *body)
{
    static _Atomic unsigned seeds;
    char source[512];
    snprintf(source, sizeof source,
             "#version 140\n"
             "#define SEED %uu\n"
             "#define FOUR(code) code code code code\n"
             "out vec4 colour;\n"
             "void main() {\n%s}\n",
             ++seeds, body);
    return renderer_link(source);
}

static void draw_once(GLuint program)
{
    GLint usual;
    glGetIntegerv(GL_CURRENT_PROGRAM, &usual);
    glUseProgram(program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glUseProgram((GLuint)usual);
    glDeleteProgram(program);
}

static void compile_unused(void)
{
    renderer_share_context();
    glDeleteProgram(link_new(folding_body));
}

/* As a game makes all the variants of a material, and needs one of them now. */
static void compile(int64_t ns)
{
    const int64_t end_ns = now_ns() + ns;
    GLuint program = 0;
    do {
        glDeleteProgram(program);
        program = link_new(folding_body);
    } while (now_ns() < end_ns);
    draw_once(program);
}

static void compile_at_draw(int64_t ns)
{
    for (const int64_t end_ns = now_ns() + ns; now_ns() < end_ns;)
        draw_once(link_new(unfolding_body));
}

static void allocate(int64_t ns)
{
    for (const int64_t end_ns = now_ns() + ns; object_count < MAX_OBJECTS && now_ns() < end_ns;) {
        GLuint *object = &objects[object_count];
        if (object_count++ % 2) {
            glGenBuffers(1, object);
            glBindBuffer(GL_COPY_WRITE_BUFFER, *object);
            glBufferData(GL_COPY_WRITE_BUFFER, TEXTURE_SIZE, pixels, GL_STATIC_DRAW);
        } else {
            glGenTextures(1, object);
            glBindTexture(GL_TEXTURE_2D, *object);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
            glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, TEXTURE_SIDE, TEXTURE_SIDE, 0, GL_RGBA,
                         GL_UNSIGNED_BYTE, pixels);
        }
    }
    require(glGetError() == GL_NO_ERROR, "allocating");
}

static bool free_some(void)
{
    if (!object_count)
        return false;
    object_count--;
    (object_count % 2 ? glDeleteBuffers : glDeleteTextures)(1, &objects[object_count]);
    return true;
}

static void init(void)
{
    pixels = memset(system_allocate(TEXTURE_SIZE), 1, TEXTURE_SIZE);
}

const struct content content = {.init = init,
                                .compile = compile,
                                .compile_at_draw = compile_at_draw,
                                .compile_unused = compile_unused,
                                .allocate = allocate,
                                .free_some = free_some};
