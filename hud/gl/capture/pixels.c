#include "hud/gl/capture/pixels.h"

#include "common/base/macros.h"
#include "hud/gl/overlay/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    GL_MAP_COLOR = 0x0D10,
    GL_RED_SCALE = 0x0D14,
    GL_RED_BIAS = 0x0D15,
    GL_GREEN_SCALE = 0x0D18,
    GL_GREEN_BIAS = 0x0D19,
    GL_BLUE_SCALE = 0x0D1A,
    GL_BLUE_BIAS = 0x0D1B,
    GL_DEPTH_SCALE = 0x0D1E,
    GL_DEPTH_BIAS = 0x0D1F,
    GL_PACK_INVERT_MESA = 0x8758,
    GL_PACK_REVERSE_ROW_ORDER_ANGLE = 0x93A4,
};

static const struct setting {
    GLenum name;
    enum gg_gl_capability needs;
    GLint wanted;
} packing[GG_GL_PACK_SETTINGS] = {
    {GL_PACK_ALIGNMENT, GG_GL_ANY, 4},
    {GL_PACK_ROW_LENGTH, GG_GL_READ_BUFFER, 0},
    {GL_PACK_SKIP_ROWS, GG_GL_READ_BUFFER, 0},
    {GL_PACK_SKIP_PIXELS, GG_GL_READ_BUFFER, 0},
    {GL_PACK_SWAP_BYTES, GG_GL_DESKTOP, GL_FALSE},
    {GL_PACK_INVERT_MESA, GG_GL_PACK_INVERT, GL_FALSE},
    {GL_PACK_REVERSE_ROW_ORDER_ANGLE, GG_GL_PACK_REVERSE, GL_FALSE},
};

static const struct setting enables[] = {
    {GL_SCISSOR_TEST, GG_GL_ANY, GL_FALSE},
    {GL_RASTERIZER_DISCARD, GG_GL_VERSION_3, GL_FALSE},
    {GL_FRAMEBUFFER_SRGB, GG_GL_SRGB_WRITE_CONTROL, GL_FALSE},
};

static const struct {
    GLenum name;
    GLfloat wanted;
} transfers[GG_GL_TRANSFER_SETTINGS] = {
    {GL_MAP_COLOR, 0},  {GL_RED_SCALE, 1},   {GL_GREEN_SCALE, 1},
    {GL_BLUE_SCALE, 1}, {GL_DEPTH_SCALE, 1}, {GL_RED_BIAS, 0},
    {GL_GREEN_BIAS, 0}, {GL_BLUE_BIAS, 0},   {GL_DEPTH_BIAS, 0},
};

static void set_up_packing(const struct gg_gl *gl, struct gg_gl_read_state *state)
{
    for (size_t i = 0; i < GG_COUNT(packing); i++) {
        state->packing[i] =
            gl->has[packing[i].needs] ? gg_gl_integer(gl, packing[i].name) : packing[i].wanted;
        if (state->packing[i] != packing[i].wanted)
            gl->PixelStorei(packing[i].name, packing[i].wanted);
    }
    for (size_t i = 0; i < GG_COUNT(transfers); i++) {
        state->transfers[i] = transfers[i].wanted;
        if (gl->has[GG_GL_COMPATIBILITY])
            gl->GetFloatv(transfers[i].name, &state->transfers[i]);
        if (state->transfers[i] != transfers[i].wanted)
            gl->PixelTransferf(transfers[i].name, transfers[i].wanted);
    }
    if (gl->has[GG_GL_DESKTOP_3] &&
        (state->clamp = gg_gl_integer(gl, GL_CLAMP_READ_COLOR)) == GL_TRUE)
        gl->ClampColor(GL_CLAMP_READ_COLOR, GL_FIXED_ONLY);
    if (gl->has[GG_GL_PIXEL_BUFFERS] &&
        (state->pack_buffer = gg_gl_integer(gl, GL_PIXEL_PACK_BUFFER_BINDING)))
        gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void restore_packing(const struct gg_gl *gl, const struct gg_gl_read_state *state)
{
    if (state->pack_buffer)
        gl->BindBuffer(GL_PIXEL_PACK_BUFFER, (GLuint)state->pack_buffer);
    if (state->clamp == GL_TRUE)
        gl->ClampColor(GL_CLAMP_READ_COLOR, GL_TRUE);
    for (size_t i = 0; i < GG_COUNT(transfers); i++) {
        if (state->transfers[i] != transfers[i].wanted)
            gl->PixelTransferf(transfers[i].name, state->transfers[i]);
    }
    for (size_t i = 0; i < GG_COUNT(packing); i++) {
        if (state->packing[i] != packing[i].wanted)
            gl->PixelStorei(packing[i].name, state->packing[i]);
    }
}

static bool has_read_framebuffer(const struct gg_gl *gl)
{
    return gl->has[GG_GL_FRAMEBUFFERS] && gl->has[GG_GL_DRAW_FRAMEBUFFER];
}

void gg_gl_read_set_up(const struct gg_gl *gl, GLuint source, struct gg_gl_read_state *state)
{
    *state =
        (struct gg_gl_read_state){source, .draw_framebuffer = (GLint)gg_gl_draw_framebuffer(gl)};
    if (has_read_framebuffer(gl))
        state->read_framebuffer = gg_gl_integer(gl, GL_READ_FRAMEBUFFER_BINDING);
    if (gl->has[GG_GL_FRAMEBUFFERS])
        gl->BindFramebuffer(GL_FRAMEBUFFER, source);
    if (gl->has[GG_GL_READ_BUFFER])
        state->read_buffer = gg_gl_integer(gl, GL_READ_BUFFER);
    for (size_t i = 0; i < GG_COUNT(enables); i++) {
        if (gl->has[enables[i].needs] && gl->IsEnabled(enables[i].name)) {
            state->disabled |= 1u << i;
            gg_gl_set_enabled(gl, enables[i].name, false);
        }
    }
    set_up_packing(gl, state);
}

void gg_gl_read_restore(const struct gg_gl *gl, const struct gg_gl_read_state *state)
{
    restore_packing(gl, state);
    for (size_t i = 0; i < GG_COUNT(enables); i++) {
        if (state->disabled >> i & 1)
            gg_gl_set_enabled(gl, enables[i].name, true);
    }
    gg_gl_read_from(gl, state->source, GL_NONE);
    if (gl->has[GG_GL_READ_BUFFER])
        gl->ReadBuffer((GLenum)state->read_buffer);
    if (gl->has[GG_GL_FRAMEBUFFERS])
        gl->BindFramebuffer(GL_FRAMEBUFFER, (GLuint)state->draw_framebuffer);
    if (has_read_framebuffer(gl))
        gl->BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)state->read_framebuffer);
}

void gg_gl_read_from(const struct gg_gl *gl, GLuint framebuffer, GLenum buffer)
{
    if (has_read_framebuffer(gl))
        gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    if (buffer && gl->has[GG_GL_READ_BUFFER])
        gl->ReadBuffer(buffer);
}

static size_t row_size(const struct gg_gl_pixels *pixels)
{
    return (size_t)pixels->size.width * pixels->pixel_size;
}

bool gg_gl_pixels_read(struct gg_gl_pixels *pixels, const struct gg_gl *gl, GLenum format,
                       GLenum type, bool deferred)
{
    const size_t size = row_size(pixels) * pixels->size.height;
    if (deferred) {
        gg_gl_generate_names(gl, gl->GenBuffers, gl->DeleteBuffers, 1, &pixels->buffer);
        gl->BindBuffer(GL_PIXEL_PACK_BUFFER, pixels->buffer);
        gl->BufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)size, NULL, GL_STREAM_READ);
    } else if (!(pixels->bytes = calloc(size, 1))) {
        return false;
    }
    gl->ReadPixels(0, 0, (GLsizei)pixels->size.width, (GLsizei)pixels->size.height, format, type,
                   pixels->bytes);
    if (deferred)
        gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return true;
}

static uint8_t *copy_rows(const struct gg_gl_pixels *pixels, const uint8_t *from, bool flip)
{
    const size_t row = row_size(pixels), height = pixels->size.height;
    uint8_t *copy = from ? malloc(row * height) : NULL;
    for (size_t y = 0; copy && y < height; y++)
        memcpy(copy + y * row, from + (flip ? height - 1 - y : y) * row, row);
    return copy;
}

static uint8_t *copy_buffer(const struct gg_gl_pixels *pixels, const struct gg_gl *gl, bool flip)
{
    const GLint bound = gg_gl_integer(gl, GL_PIXEL_PACK_BUFFER_BINDING);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, pixels->buffer);
    const void *mapped =
        gl->MapBufferRange(GL_PIXEL_PACK_BUFFER, 0,
                           (GLsizeiptr)(row_size(pixels) * pixels->size.height), GL_MAP_READ_BIT);
    uint8_t *copy = copy_rows(pixels, mapped, flip);
    if (mapped && !gl->UnmapBuffer(GL_PIXEL_PACK_BUFFER)) {
        free(copy);
        copy = NULL;
    }
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, (GLuint)bound);
    return copy;
}

void *gg_gl_pixels_take(struct gg_gl_pixels *pixels, const struct gg_gl *gl, bool flip)
{
    uint8_t *copy =
        pixels->buffer ? copy_buffer(pixels, gl, flip) : copy_rows(pixels, pixels->bytes, flip);
    gg_gl_pixels_discard(pixels, gl);
    return copy;
}

void gg_gl_pixels_discard(struct gg_gl_pixels *pixels, const struct gg_gl *gl)
{
    if (gl && pixels->buffer)
        gl->DeleteBuffers(1, &pixels->buffer);
    free(pixels->bytes);
    pixels->buffer = 0;
    pixels->bytes = NULL;
}
