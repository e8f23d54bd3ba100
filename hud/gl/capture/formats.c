#include "hud/gl/capture/formats.h"

#include "common/base/macros.h"

#include <stdio.h>
#include <string.h>

#define UNORM GL_UNSIGNED_NORMALIZED
#define FORMAT(name, type, ...)                                                                    \
    {                                                                                              \
#name, GL_##name,                                                                          \
        {                                                                                          \
            type, {__VA_ARGS__}, false                                                             \
        }                                                                                          \
    }
#define FAMILY(bits, suffix, type)                                                                 \
    FORMAT(R##bits##suffix, type, bits), FORMAT(RG##bits##suffix, type, bits, bits),               \
        FORMAT(RGB##bits##suffix, type, bits, bits, bits),                                         \
        FORMAT(RGBA##bits##suffix, type, bits, bits, bits, bits)

static const struct known_format {
    char name[20];
    GLenum value;
    struct gg_gl_format format;
} known[] = {
    FAMILY(8, , UNORM),
    FAMILY(16, , UNORM),
    FAMILY(8, _SNORM, GL_SIGNED_NORMALIZED),
    FAMILY(16, _SNORM, GL_SIGNED_NORMALIZED),
    FAMILY(16, F, GL_FLOAT),
    FAMILY(32, F, GL_FLOAT),
    FAMILY(8, I, GL_INT),
    FAMILY(16, I, GL_INT),
    FAMILY(32, I, GL_INT),
    FAMILY(8, UI, GL_UNSIGNED_INT),
    FAMILY(16, UI, GL_UNSIGNED_INT),
    FAMILY(32, UI, GL_UNSIGNED_INT),
    {"SRGB8", GL_SRGB8, {UNORM, {8, 8, 8}, true}},
    {"SRGB8_ALPHA8", GL_SRGB8_ALPHA8, {UNORM, {8, 8, 8, 8}, true}},
    FORMAT(RGB565, UNORM, 5, 6, 5),
    FORMAT(RGB5, UNORM, 5, 5, 5),
    FORMAT(RGB5_A1, UNORM, 5, 5, 5, 1),
    FORMAT(RGBA4, UNORM, 4, 4, 4, 4),
    FORMAT(RGB10, UNORM, 10, 10, 10),
    FORMAT(RGB10_A2, UNORM, 10, 10, 10, 2),
    FORMAT(RGB10_A2UI, GL_UNSIGNED_INT, 10, 10, 10, 2),
    FORMAT(R11F_G11F_B10F, GL_FLOAT, 11, 11, 10),
    FORMAT(DEPTH_COMPONENT16, UNORM, [GG_GL_DEPTH] = 16),
    FORMAT(DEPTH_COMPONENT24, UNORM, [GG_GL_DEPTH] = 24),
    FORMAT(DEPTH_COMPONENT32, UNORM, [GG_GL_DEPTH] = 32),
    FORMAT(DEPTH_COMPONENT32F, GL_FLOAT, [GG_GL_DEPTH] = 32),
    FORMAT(DEPTH24_STENCIL8, UNORM, [GG_GL_DEPTH] = 24, 8),
    FORMAT(DEPTH32F_STENCIL8, GL_FLOAT, [GG_GL_DEPTH] = 32, 8),
};

static const struct known_format *find(const struct gg_gl_format *format)
{
    for (size_t i = 0; i < GG_COUNT(known); i++) {
        const struct gg_gl_format *other = &known[i].format;
        if (other->type == format->type && other->is_srgb == format->is_srgb &&
            memcmp(other->bits, format->bits, sizeof other->bits) == 0)
            return &known[i];
    }
    return NULL;
}

GLenum gg_gl_format_enum(const struct gg_gl_format *format)
{
    const struct known_format *found = find(format);
    return found ? found->value : GL_NONE;
}

void gg_gl_format_name(const struct gg_gl_format *format, char *name, size_t size)
{
    const struct known_format *found = find(format);
    size_t length = (size_t)snprintf(name, size, "%s", found ? found->name : "");
    for (size_t i = 0; !found && i < GG_GL_CHANNELS && length < size; i++) {
        if (format->bits[i])
            length += (size_t)snprintf(name + length, size - length, "%c%u", "RGBADS"[i],
                                       format -> bits[i]);
    }
}
