#include "hud/gl/capture/screenshot.h"

#include "common/base/macros.h"
#include "hud/common/capture.h"

#include <stdlib.h>
#include <string.h>

struct layout {
    enum gg_pixel_format format;
    GLenum type;
    uint32_t size; /* of a pixel as it is read */
};

/* OpenGL ES reads float buffers only as floats, and ten bits only from RGB10_A2. */
static struct layout choose_layout(const struct gg_gl *gl, const struct gg_gl_format *format)
{
    const bool desktop = gl->has[GG_GL_DESKTOP];
    if (format->type == GL_FLOAT && gl->has[GG_GL_DESKTOP_3])
        return (struct layout){GG_PIXELS_RGBA16F, GL_HALF_FLOAT, 8};
    if (format->type == GL_FLOAT)
        return (struct layout){GG_PIXELS_RGBA16F,
                               desktop || gl->has[GG_GL_VERSION_3] ? GL_FLOAT : GL_NONE, 16};
    if (format->bits[GG_GL_RED] > 8 &&
        (desktop || (gl->has[GG_GL_VERSION_3] && gg_gl_format_enum(format) == GL_RGB10_A2)))
        return (struct layout){GG_PIXELS_RGB10A2, GL_UNSIGNED_INT_2_10_10_10_REV, 4};
    return (struct layout){GG_PIXELS_RGBA8, GL_UNSIGNED_BYTE, 4};
}

static uint64_t size_of(const struct gg_image *image)
{
    return (uint64_t)image->width * image->height * (image->format == GG_PIXELS_RGBA16F ? 8 : 4);
}

/* The value came from a half, so it needs no rounding. Subnormals become 0. */
static uint16_t to_half(uint32_t bits)
{
    const int32_t exponent = (int32_t)(bits >> 23 & 0xff) - 127 + 15;
    const uint32_t magnitude =
        exponent <= 0 ? 0 : GG_MIN((uint32_t)exponent << 10 | (bits >> 13 & 0x3ff), 0x7bffu);
    return (uint16_t)((bits >> 16 & 0x8000) | magnitude);
}

static void narrow_floats(uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
        const uint16_t half = to_half(bits);
        memcpy(bytes + i * sizeof half, &half, sizeof half);
    }
}

void gg_gl_screenshot_refuse(uint32_t request, enum gg_image_problem problem)
{
    gg_capture_send_image(request, &(struct gg_image){.problem = problem}, NULL, 0);
}

static void finish(struct gg_gl_screenshot *shot, const struct gg_gl *gl)
{
    if (gl && shot->fence)
        gl->DeleteSync(shot->fence);
    gg_gl_pixels_discard(&shot->pixels, gl);
    *shot = (struct gg_gl_screenshot){0};
    gg_capture_end_work();
}

void gg_gl_screenshot_cancel(struct gg_gl_screenshot *shot, const struct gg_gl *gl)
{
    if (!shot->request)
        return;
    gg_gl_screenshot_refuse(shot->request, GG_IMAGE_RESOURCES);
    finish(shot, gl);
}

/* A read from a multisampled window resolves it. */
static enum gg_image_problem read_window(struct gg_gl_screenshot *shot, const struct gg_gl *gl,
                                         const struct gg_gl_window *window)
{
    const struct gg_gl_size size = {window->width, window->height};
    const struct gg_gl_attachment colour = gg_gl_targets_describe_window(gl, size);
    const struct layout layout = choose_layout(gl, &colour.format);
    shot->image = (struct gg_image){GG_IMAGE_FINE, size.width,       size.height,
                                    layout.format, window->transfer, window->primaries};
    if (!layout.type)
        return GG_IMAGE_FORMAT;
    if (size_of(&shot->image) > GG_IMAGE_BYTE_LIMIT)
        return GG_IMAGE_SIZE;
    const bool deferred = gl->has[GG_GL_VERSION_3] && gl->has[GG_GL_FENCES];
    shot->pixels = (struct gg_gl_pixels){size, .pixel_size = layout.size};
    gg_gl_read_from(gl, 0, colour.buffer);
    if (!gg_gl_pixels_read(&shot->pixels, gl, GL_RGBA, layout.type, deferred))
        return GG_IMAGE_RESOURCES;
    if (deferred)
        shot->fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    return GG_IMAGE_FINE;
}

void gg_gl_screenshot_take(struct gg_gl_screenshot *shot, const struct gg_gl *gl,
                           const struct gg_gl_window *window, uint32_t request)
{
    gg_gl_screenshot_cancel(shot, gl);
    gg_capture_begin_work();
    shot->request = request;
    struct gg_gl_read_state state;
    gg_gl_read_set_up(gl, 0, &state);
    const enum gg_image_problem problem = read_window(shot, gl, window);
    gg_gl_read_restore(gl, &state);
    if (problem) {
        gg_gl_screenshot_refuse(request, problem);
        finish(shot, gl);
    } else if (shot->fence) {
        gl->Flush(); /* the swap of a pixel buffer surface does not */
    }
}

void gg_gl_screenshot_collect(struct gg_gl_screenshot *shot, const struct gg_gl *gl)
{
    GLint status = GL_SIGNALED;
    if (shot->fence)
        gl->GetSynciv(shot->fence, GL_SYNC_STATUS, 1, NULL, &status);
    if (!shot->request || status != GL_SIGNALED)
        return;
    const size_t size = (size_t)size_of(&shot->image);
    uint8_t *bytes = gg_gl_pixels_take(&shot->pixels, gl, true);
    if (!bytes) {
        gg_gl_screenshot_cancel(shot, gl);
        return;
    }
    if (shot->pixels.pixel_size == 4 * sizeof(float))
        narrow_floats(bytes, size / sizeof(uint16_t));
    gg_capture_send_image(shot->request, &shot->image, bytes, size);
    free(bytes);
    finish(shot, gl);
}
