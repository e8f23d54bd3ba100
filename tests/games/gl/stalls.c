/* Calls that can stall a game. Each scenario begins in STALL_FRAME, and draws two frames later. */
#include "tests/games/gl/game.h"

#include <string.h>

enum {
    STALL_FRAME = 4,
    SIDE = 256,
};

static const char vertex_source[] = "void main() { gl_Position = gl_Vertex; }";
static const char fragment_source[] = "void main() { gl_FragColor = cos(gl_FragCoord) / 7.0; }";
static GLuint program, pipeline;

static void link_program(void)
{
    const GLuint shader = GL(CreateShader)(GL_FRAGMENT_SHADER);
    GLint linked = 0;
    GL(ShaderSource)(shader, 1, (const char *[]){fragment_source}, NULL);
    GL(CompileShader)(shader);
    program = GL(CreateProgram)();
    GL(AttachShader)(program, shader);
    GL(LinkProgram)(program);
    GL(GetProgramiv)(program, GL_LINK_STATUS, &linked);
    if (!linked)
        fail("cannot link");
}

static void use_program(void)
{
    GL(UseProgram)(program);
}

static void link_arb_program(void)
{
    const GLhandleARB shader = GL(CreateShaderObjectARB)(GL_FRAGMENT_SHADER);
    GL(ShaderSourceARB)(shader, 1, (const char *[]){fragment_source}, NULL);
    GL(CompileShaderARB)(shader);
    program = GL(CreateProgramObjectARB)();
    GL(AttachObjectARB)(program, shader);
    GL(LinkProgramARB)(program);
}

static void use_arb_program(void)
{
    GL(UseProgramObjectARB)(program);
}

static void relink_bound_program(void)
{
    GLint bound = 0;
    GL(GetIntegerv)(GL_CURRENT_PROGRAM, &bound);
    GL(LinkProgram)((GLuint)bound);
}

static void create_pipeline(void)
{
    GL(GenProgramPipelines)(1, &pipeline);
    program = GL(CreateShaderProgramv)(GL_VERTEX_SHADER, 1, (const char *[]){vertex_source});
    GL(UseProgramStages)(pipeline, GL_VERTEX_SHADER_BIT, program);
}

static void use_pipeline(void)
{
    GL(UseProgram)(0);
    GL(BindProgramPipeline)(pipeline);
}

static void load_assembly(void)
{
    static const char text[] = "!!ARBfp1.0\nMOV result.color, fragment.position;\nEND";
    GL(BindProgramARB)(GL_FRAGMENT_PROGRAM_ARB, 7);
    GL(ProgramStringARB)
    (GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, sizeof text - 1, text);
    GL(BindProgramARB)(GL_FRAGMENT_PROGRAM_ARB, 0);
}

static void use_assembly(void)
{
    GL(UseProgram)(0);
    GL(Enable)(GL_FRAGMENT_PROGRAM_ARB);
    GL(BindProgramARB)(GL_FRAGMENT_PROGRAM_ARB, 7);
}

static void bind_new_texture(GLenum target)
{
    GLuint texture;
    GL(GenTextures)(1, &texture);
    GL(BindTexture)(target, texture);
}

static void allocate(void)
{
    GLuint name;
    GL(BindBuffer)(GL_COPY_READ_BUFFER, 50);
    GL(BufferData)(GL_COPY_READ_BUFFER, 1000, NULL, GL_STATIC_DRAW);
    GL(BufferDataARB)(GL_COPY_READ_BUFFER, 2000, NULL, GL_STATIC_DRAW);
    GL(NamedBufferStorage)(50, 3000, NULL, 0);
    GL(TexImage2D)(GL_PROXY_TEXTURE_2D, 0, GL_RGB, SIDE, SIDE, 0, GL_RGB, GL_FLOAT, NULL);
    GL(TexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA16F, SIDE, SIDE, 0, GL_RGBA, GL_FLOAT, NULL);
    GL(CompressedTexImage2D)(GL_TEXTURE_2D, 0, GL_COMPRESSED_RED_RGTC1, 8, 8, 0, 32, NULL);
    bind_new_texture(GL_TEXTURE_CUBE_MAP);
    GL(TexStorage2D)(GL_TEXTURE_CUBE_MAP, 3, GL_R8, 4, 4);
    bind_new_texture(GL_TEXTURE_3D);
    GL(TexStorage3D)(GL_TEXTURE_3D, 2, GL_RG8, 4, 4, 4);
    GL(CreateTextures)(GL_TEXTURE_2D_ARRAY, 1, &name);
    GL(TextureStorage3D)(name, 2, GL_COMPRESSED_RG_RGTC2, 8, 8, 5);
    GL(CreateRenderbuffers)(1, &name);
    GL(NamedRenderbufferStorageMultisample)(name, 4, GL_DEPTH24_STENCIL8, 10, 10);
}

static void draw_much(void)
{
    GL(Enable)(GL_BLEND);
    GL(DrawArraysInstanced)(GL_TRIANGLES, 0, 3, 300);
}

static void finish(void)
{
    draw_much();
    GL(Finish)();
}

static void wait_for_fence(void)
{
    draw_much();
    GL(ClientWaitSync)
    (GL(FenceSync)(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX);
}

static void read_pixel(void)
{
    GLuint pixel;
    draw_much();
    GL(ReadPixels)(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
}

void run_stall(long frame)
{
    static const struct {
        const char *name;
        void (*begin)(void), (*use)(void);
    } scenarios[] = {
        {"link", link_program, use_program},
        {"arb", link_arb_program, use_arb_program},
        {"relink", .begin = relink_bound_program},
        {"pipeline", create_pipeline, use_pipeline},
        {"assembly", load_assembly, use_assembly},
        {"allocate", .begin = allocate},
        {"finish", .begin = finish},
        {"fence", .begin = wait_for_fence},
        {"read", .begin = read_pixel},
    };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(scenarios[i].name, options.stall) != 0)
            continue;
        if (frame == STALL_FRAME)
            scenarios[i].begin();
        if (frame >= STALL_FRAME + 2 && scenarios[i].use)
            scenarios[i].use();
        return;
    }
    fail("unknown stall %s", options.stall);
}
