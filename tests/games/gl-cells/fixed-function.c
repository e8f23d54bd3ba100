/* The cells that only the compatibility profile can draw. */
#include "tests/games/gl-cells/cells.h"

#include <dlfcn.h>
#include <string.h>

static void begin_square(int cell)
{
    const float left = cell_left(cell), right = left + 1.5f / CELL_COUNT;
    GL(Begin)(GL_QUADS);
    GL(Vertex2f)(left, -0.75f);
    GL(Vertex2f)(right, -0.75f);
    GL(Vertex2f)(right, 0.75f);
    GL(Vertex2f)(left, 0.75f);
}

static void send_square(int cell)
{
    begin_square(cell);
    GL(End)();
}

/* A lookup with RTLD_NEXT tells the hook that it is bypassed. */
static void *find_unseen(const char *name)
{
    (void)dlsym(RTLD_NEXT, name);
    return find_past_hook(name);
}

/* The depth test tells the square from a full-screen pass. */
static void push_state(void)
{
    GL(UseProgram)(0);
    GL(PushAttrib)(GL_ALL_ATTRIB_BITS);
    GL(Clear)(GL_DEPTH_BUFFER_BIT);
    GL(Enable)(GL_DEPTH_TEST);
    GL(Enable)(GL_TEXTURE_2D);
    GL(PolygonMode)(GL_BACK, GL_POINT);
    GL(Scissor)(0, 1, 1000, 1000);
    GL(Enable)(GL_SCISSOR_TEST);
}

void draw_immediate(int cell)
{
    push_state();
    CHECKED(send_square(cell));
    GL(PopAttrib)();
}

/* As a game that gives GLU's tessellator a callback of its own for glBegin, and glEnd itself. */
void draw_with_unseen_end(int cell)
{
    __typeof__(glEnd) *end = find_unseen("glEnd");
    push_state();
    CHECKED(begin_square(cell), end());
    GL(PopAttrib)();
}

/* Calls the list past the hook too, so that the cell shows what the list holds. */
void draw_unseen_list(int cell)
{
    push_state();
    ((__typeof__(glNewList) *)find_unseen("glNewList"))(3, GL_COMPILE);
    send_square(cell);
    GL(EndList)();
    CHECKED(((__typeof__(glCallList) *)find_past_hook("glCallList"))(3));
    GL(PopAttrib)();
}

/* Compiles the list in every frame, and checks that it still sets the normal. */
void draw_list(int cell)
{
    GLfloat normal[3];
    push_state();
    GL(NewList)(1, GL_COMPILE);
    GL(Normal3f)(0, 1, 0);
    send_square(cell);
    GL(EndList)();
    CHECKED(GL(CallList)(1));
    GL(GetFloatv)(GL_CURRENT_NORMAL, normal);
    if (normal[1] != 1)
        fail("a display list has not set the normal");
    GL(PopAttrib)();
}

/* The list is compiled before the first swap, and sets the very state that scissor-1x1 sets. */
void draw_stateful_list(int cell)
{
    GLint box[4];
    if (!GL(IsList)(2)) {
        GL(NewList)(2, GL_COMPILE);
        send_square(cell);
        GL(Enable)(GL_SCISSOR_TEST);
        GL(Scissor)(0, 0, 1, 1);
        GL(EndList)();
    }
    push_state();
    GL(Disable)(GL_SCISSOR_TEST);
    GL(CallList)(2);
    CHECKED(send_square(cell));
    GL(GetIntegerv)(GL_SCISSOR_BOX, box);
    if (!GL(IsEnabled)(GL_SCISSOR_TEST) || box[2] != 1)
        fail("a display list has not set the scissor");
    GL(PopAttrib)();
}

void draw_with_arb_program(int cell)
{
    static const char text[] =
        "!!ARBfp1.0 TEX result.color, fragment.texcoord[0], texture[0], 2D; END";
    static GLuint program;
    if (!program) {
        GL(GenProgramsARB)(1, &program);
        GL(BindProgramARB)(GL_FRAGMENT_PROGRAM_ARB, program);
        GL(ProgramStringARB)
        (GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, (GLsizei)strlen(text), text);
    }
    push_state();
    GL(Disable)(GL_TEXTURE_2D);
    GL(Enable)(GL_FRAGMENT_PROGRAM_ARB);
    CHECKED(send_square(cell));
    GL(PopAttrib)();
}
