#include "monitor/modules/capture/pictures/tones.h"

#include "common/base/macros.h"
#include "monitor/modules/capture/pictures/picture.h"

#include <math.h>
#include <string.h>

/* The two lowest and the two highest distinct finite values, and what tells light from data. */
struct spread {
    double lowest, low, high, highest;
    size_t negative, positive;
    int64_t exponent_sum; /* of the positive values */
};

void gg_tones_init(struct gg_tones *tones)
{
    for (unsigned i = 0; i < GG_COUNT(tones->halves); i++) {
        const bool is_finite = (i >> 10 & 31) != 31;
        tones->halves[i] =
            is_finite ? gg_from_half(i) : gg_from_half(i) * (i & 1023 ? NAN : INFINITY);
    }
    const size_t last = sizeof tones->srgb - 1;
    for (size_t i = 0; i <= last; i++)
        tones->srgb[i] = gg_to_srgb((float)i / (float)last);
}

bool gg_preview_is_grey(const struct gg_preview *preview)
{
    return preview->aspect == GG_ASPECT_DEPTH || preview->texel_format == GG_TEXELS_R32F ||
           preview->channels == 1;
}

static double read_value(const struct gg_tones *tones, enum gg_texel_format format,
                         const uint8_t *texel, size_t channel)
{
    union {
        uint16_t half;
        float real;
        uint32_t natural;
        int32_t integer;
    } value;
    if (format == GG_TEXELS_RGBA16F) {
        memcpy(&value, texel + channel * 2, 2);
        return tones->halves[value.half];
    }
    memcpy(&value, texel + channel * 4, 4);
    if (format == GG_TEXELS_RGBA32UI)
        return value.natural;
    return format == GG_TEXELS_RGBA32I ? (double)value.integer : value.real;
}

static void add_value(struct spread *spread, double value)
{
    if (value < spread->low && value != spread->lowest) {
        spread->low = GG_MAX(value, spread->lowest);
        spread->lowest = GG_MIN(value, spread->lowest);
    }
    if (value > spread->high && value != spread->highest) {
        spread->high = GG_MIN(value, spread->highest);
        spread->highest = GG_MAX(value, spread->highest);
    }
    spread->negative += value < 0;
    if (value > 0) {
        spread->positive++;
        spread->exponent_sum += ilogb(value);
    }
}

/* A clear value, such as the far plane or an id of ~0, may lie far from all that was drawn. The
 * range then ends a little past the next value, so that the two still look different. */
static double range_end(double extreme, double next, double other_next, double other_extreme)
{
    const bool has_inner_span = (next - other_next) * (extreme - next) > 0;
    const double span = next - (has_inner_span ? other_next : other_extreme);
    return span != 0 && fabs(extreme - next) > fabs(span) ? next + span / 8 : extreme;
}

static void choose_range(struct gg_tones *tones, const struct spread *spread)
{
    if (spread->lowest < spread->highest) {
        tones->black = range_end(spread->lowest, spread->low, spread->high, spread->highest);
        tones->white = range_end(spread->highest, spread->high, spread->low, spread->lowest);
    } else {
        tones->black = fmin(spread->lowest, 0);
        tones->white = fmax(spread->highest, 1);
    }
}

/* NaN gives 0. */
static double saturate(double value)
{
    return value > 0 ? GG_MIN(value, 1) : 0;
}

static void stretch(struct gg_tones *tones, size_t count, const struct spread *spread)
{
    choose_range(tones, spread);
    const double scale = 1 / (tones->white - tones->black);
    for (size_t i = 0; i < count; i++)
        tones->shown[i] =
            (uint8_t)(saturate((tones->values[i] - tones->black) * scale) * 255 + 0.5);
}

/* Reinhard's curve with a white point, which changes nothing in a picture that stays within 1.
 * A picture that is bright on the whole, such as one in nits, is first exposed down. */
static void tone_map(struct gg_tones *tones, size_t count, const struct spread *spread)
{
    tones->black = 0;
    tones->white = fmax(spread->highest, 1);
    const double mean_exponent = (double)spread->exponent_sum / (double)GG_MAX(spread->positive, 1);
    const double exposure = exp2(-fmax(mean_exponent, 0));
    const double shoulder = pow(tones->white * exposure, -2);
    for (size_t i = 0; i < count; i++) {
        const double value = tones->values[i];
        const double light = (value > 0 ? GG_MIN(value, tones->white) : 0) * exposure;
        const double mapped = saturate(light * (1 + light * shoulder) / (1 + light));
        tones->shown[i] = tones->srgb[(size_t)(mapped * (sizeof tones->srgb - 1) + 0.5)];
    }
}

void gg_tones_map(struct gg_tones *tones, const struct gg_preview *preview, const uint8_t *texels)
{
    const enum gg_texel_format format = preview->texel_format;
    const size_t pixels = (size_t)preview->picture_width * preview->picture_height;
    const size_t stride = gg_preview_is_grey(preview) ? 1 : 3, size = gg_texel_size(format);
    const size_t channels = stride == 3 && preview->channels == 2 ? 2 : stride;
    tones->has_range = format != GG_TEXELS_RGBA8;
    if (!tones->has_range) {
        for (size_t i = 0; i < pixels; i++) {
            for (size_t channel = 0; channel < stride; channel++)
                tones->shown[i * stride + channel] = texels[i * size + channel];
        }
        return;
    }
    struct spread spread = {INFINITY, INFINITY, -INFINITY, -INFINITY, 0, 0, 0};
    for (size_t i = 0; i < pixels; i++) {
        for (size_t channel = 0; channel < stride; channel++) {
            const double value =
                channel < channels ? read_value(tones, format, texels + i * size, channel) : NAN;
            tones->values[i * stride + channel] = value;
            if (isfinite(value))
                add_value(&spread, value);
        }
    }
    /* Normals and positions are often negative. Light is only where it leaves the gamut. */
    const bool is_signed = spread.negative * 20 > spread.positive && spread.lowest < -0.01;
    const bool is_float = format == GG_TEXELS_RGBA16F || format == GG_TEXELS_RGBA32F;
    if (is_float && channels == 3 && !is_signed)
        tone_map(tones, pixels * stride, &spread);
    else
        stretch(tones, pixels * stride, &spread);
}
