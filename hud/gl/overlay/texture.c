#include "hud/gl/overlay/texture.h"

#include "common/base/macros.h"

/* llvmpipe compiles another shader variant for a texture whose width or height is a power of two.
 * Ours are always odd and at least 3, so the warm-up draw covers every panel size. */
GLsizei gg_gl_texture_storage_size(uint32_t picture_size)
{
    return (GLsizei)GG_MAX(picture_size | 1, 3u);
}

static bool bind_if_ours(const struct gg_gl_texture *texture, const struct gg_gl *gl)
{
    if (!texture->name || !gl->IsTexture(texture->name))
        return false;
    gl->BindTexture(GL_TEXTURE_2D, texture->name);
    if (!gl->has[GG_GL_TEXTURE_SIZES])
        return true;
    GLint width = 0, height = 0;
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &height);
    return texture->width ? width == gg_gl_texture_storage_size(texture->width) &&
                                height == gg_gl_texture_storage_size(texture->height)
                          : !width;
}

void gg_gl_texture_bind(struct gg_gl_texture *texture, const struct gg_gl *gl)
{
    if (bind_if_ours(texture, gl))
        return;
    *texture = (struct gg_gl_texture){0};
    gg_gl_generate_names(gl, gl->GenTextures, gl->DeleteTextures, 1, &texture->name);
    gl->BindTexture(GL_TEXTURE_2D, texture->name);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    if (gl->has[GG_GL_SRGB_DECODE])
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SRGB_DECODE_EXT, GL_SKIP_DECODE_EXT);
}

void gg_gl_texture_allocate(struct gg_gl_texture *texture, const struct gg_gl *gl, uint32_t width,
                            uint32_t height)
{
    texture->width = width;
    texture->height = height;
    gl->TexImage2D(GL_TEXTURE_2D, 0, gl->has[GG_GL_DESKTOP] ? GL_RGBA8 : GL_RGBA,
                   gg_gl_texture_storage_size(width), gg_gl_texture_storage_size(height), 0,
                   GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

/* A format that holds the window's pixels exactly, or GL_NONE. OpenGL ES copies only to a format
 * that matches the window's. */
static GLenum format_for_copy(const struct gg_gl *gl, bool srgb)
{
    if (gl->has[GG_GL_DESKTOP])
        return GL_RGBA16;
    const GLint bits = gg_gl_integer(gl, GL_RED_BITS), alpha = gg_gl_integer(gl, GL_ALPHA_BITS);
    if (bits <= 8 && !srgb)
        return alpha ? GL_RGBA : GL_RGB;
    if (!gl->has[GG_GL_VERSION_3])
        return GL_NONE;
    if (bits == 8 && gl->has[GG_GL_SRGB_DECODE])
        return alpha ? GL_SRGB8_ALPHA8 : GL_SRGB8;
    return bits == 10 && alpha == 2 ? GL_RGB10_A2 : GL_NONE;
}

bool gg_gl_texture_copy_window(struct gg_gl_texture *texture, const struct gg_gl *gl,
                               struct gg_rectangle area, bool srgb)
{
    const GLenum format = format_for_copy(gl, srgb);
    if (!format)
        return false;
    const GLint framebuffer = gl->has[GG_GL_FRAMEBUFFERS] && gl->has[GG_GL_DRAW_FRAMEBUFFER]
                                  ? gg_gl_integer(gl, GL_READ_FRAMEBUFFER_BINDING)
                                  : 0;
    if (framebuffer)
        gl->BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    const GLint wanted =
        gl->has[GG_GL_DESKTOP] && !gg_gl_integer(gl, GL_DOUBLEBUFFER) ? GL_FRONT : GL_BACK;
    const GLint buffer = gl->has[GG_GL_READ_BUFFER] ? gg_gl_integer(gl, GL_READ_BUFFER) : wanted;
    if (buffer != wanted)
        gl->ReadBuffer((GLenum)wanted);

    texture->width = area.width;
    texture->height = area.height;
    gl->CopyTexImage2D(GL_TEXTURE_2D, 0, format, area.x, area.y,
                       gg_gl_texture_storage_size(area.width),
                       gg_gl_texture_storage_size(area.height), 0);

    if (buffer != wanted)
        gl->ReadBuffer((GLenum)buffer);
    if (framebuffer)
        gl->BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)framebuffer);
    return true;
}
