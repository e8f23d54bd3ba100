#include "tests/games/truth/opengl.h"
#include "tests/games/bound/scene.h"
#include "tests/games/truth/renderer.h"

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char(name)[]

EMBED(vertex_text, "tests/games/bound/load.vert");
EMBED(fragment_text, "tests/games/bound/load.frag");

static void attach(GLuint program, GLenum kind, const char *text)
{
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

void scene_init(uint32_t texture_levels)
{
    renderer_init(TARGET_SIDE);
    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex_text);
    attach(program, GL_FRAGMENT_SHADER, fragment_text);
    glLinkProgram(program);
    glUseProgram(program);

    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    const GLsizei side = 1 << (texture_levels - 1);
    glTexStorage2D(GL_TEXTURE_2D, (GLsizei)texture_levels, GL_RGBA8, side, side);
    for (uint32_t level = 0; level < texture_levels; level++)
        glClearTexImage(texture, (GLint)level, GL_RGBA, GL_UNSIGNED_BYTE, "\x40\x50\x60\x70");
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    require(glGetError() == GL_NO_ERROR, "making the scene");
}

void scene_draw(uint32_t triangles, struct shader_load load)
{
    renderer_begin_frame();
    glUniform4i(0, load.vertex_rounds, load.pixel_rounds, load.fetches, load.frame);
    glDrawArrays(GL_TRIANGLES, 0, 3 * (GLsizei)triangles);
    renderer_present();
}
