#include "monitor/modules/capture/pictures/previews.h"

#include "common/base/macros.h"
#include "common/tool/json.h"
#include "monitor/modules/capture/pictures/picture.h"
#include "monitor/modules/capture/pictures/tones.h"

#include <stdlib.h>

#define DAMAGED GG_PREVIEW_PROBLEMS

static const char *const reasons[] = {
    [GG_PREVIEW_FORMAT] = "the driver cannot read or scale this format",
    [GG_PREVIEW_MULTISAMPLED] = "the driver cannot resolve this multisampled target",
    [GG_PREVIEW_DISCARDED] = "the pass does not store this target",
    [GG_PREVIEW_UNREADABLE] = "the game's image does not allow copies",
    [GG_PREVIEW_RESOURCES] = "there was no memory for the copy",
    [GG_PREVIEW_NO_ROOM] = "the frame has more targets than a capture holds",
    [GG_PREVIEW_GAME_STATE] = "a copy would have disturbed the game's state or queries",
    [DAMAGED] = "the game sent a damaged preview",
};

struct size {
    uint32_t width, height;
};

/* `*total` keeps pictures that overlap from multiplying the work. */
static bool has_valid_picture(const struct gg_preview *preview, uint64_t *total)
{
    if (preview->texel_format >= GG_TEXEL_FORMATS || !preview->picture_width ||
        !preview->picture_height ||
        GG_MAX(preview->picture_width, preview->picture_height) > GG_PREVIEW_EDGE)
        return false;
    const uint64_t bytes = (uint64_t)preview->picture_width * preview->picture_height *
                           gg_texel_size(preview->texel_format);
    if (GG_MAX(preview->offset, *total) + bytes > GG_PREVIEW_BYTE_LIMIT)
        return false;
    *total += bytes;
    return true;
}

static void validate(struct gg_preview *preview, uint64_t *total)
{
    preview->format[sizeof preview->format - 1] = preview->name[sizeof preview->name - 1] = '\0';
    if (preview->problem >= GG_PREVIEW_PROBLEMS || preview->aspect >= GG_ASPECTS ||
        (!preview->problem && !has_valid_picture(preview, total)))
        preview->problem = DAMAGED;
}

static struct size shown_size(const struct gg_preview *preview, uint32_t edge)
{
    const uint32_t longer = GG_MAX(edge, GG_MAX(preview->picture_width, preview->picture_height));
    return (struct size){GG_MAX(1, (preview->picture_width * edge + longer / 2) / longer),
                         GG_MAX(1, (preview->picture_height * edge + longer / 2) / longer)};
}

/* The longest side at which the pictures fit even if none compresses. Deciding this ahead also
 * bounds the time that compression takes. */
static uint32_t choose_edge(const struct gg_preview *previews, size_t count)
{
    uint32_t edge = GG_PREVIEW_EDGE;
    for (; edge > 8; edge -= 4) {
        size_t text = 0;
        for (size_t i = 0; i < count; i++) {
            if (previews[i].problem)
                continue;
            const struct size size = shown_size(&previews[i], edge);
            const bool grey = gg_preview_is_grey(&previews[i]);
            text += (gg_png_size_limit(size.width, size.height, grey) + 2) / 3 * 4;
        }
        if (text <= GG_PREVIEW_TEXT_LIMIT)
            break;
    }
    return edge;
}

/* A box filter. It works in place, because no pixel is read after its place is written. */
static void shrink(uint8_t *values, size_t stride, struct size from, struct size to)
{
    uint8_t *next = values;
    for (size_t y = 0; y < to.height; y++) {
        const size_t top = y * from.height / to.height, bottom = (y + 1) * from.height / to.height;
        for (size_t x = 0; x < to.width; x++) {
            const size_t left = x * from.width / to.width, right = (x + 1) * from.width / to.width;
            const size_t area = GG_MAX(1, (bottom - top) * (right - left));
            for (size_t channel = 0; channel < stride; channel++) {
                size_t sum = area / 2;
                for (size_t row = top; row < bottom; row++) {
                    for (size_t column = left; column < right; column++)
                        sum += values[(row * from.width + column) * stride + channel];
                }
                *next++ = (uint8_t)(sum / area);
            }
        }
    }
}

static int add_picture(json_t *entry, const struct gg_preview *preview, const uint8_t *texels,
                       uint32_t edge, struct gg_tones *tones)
{
    const bool grey = gg_preview_is_grey(preview);
    const struct size sent = {preview->picture_width, preview->picture_height};
    const struct size size = shown_size(preview, edge);
    gg_tones_map(tones, preview, texels + preview->offset);
    if (size.width != sent.width || size.height != sent.height)
        shrink(tones->shown, grey ? 1 : 3, sent, size);
    struct gg_png png;
    if (gg_png_write(size.width, size.height, grey, tones->shown, &png) < 0)
        return -1;
    const int result = json_object_set_new(entry, "image", gg_png_json(&png));
    free(png.bytes);
    if (result < 0 || !tones->has_range)
        return result;
    return json_object_set_new(entry, "range", json_pack("[f, f]", tones->black, tones->white));
}

static json_t *describe(const struct gg_preview *preview, const uint8_t *texels, uint32_t edge,
                        struct gg_tones *tones)
{
    json_t *entry = json_pack(
        "{s:s, s:i, s:o, s:I, s:I, s:I, s:I, s:o*, s:s*}", "aspect",
        preview->aspect == GG_ASPECT_DEPTH ? "depth" : "colour", "attachment", preview->attachment,
        "format", gg_json_text(preview->format), "width", (json_int_t)preview->width, "height",
        (json_int_t)preview->height, "samples", (json_int_t)preview->samples, "layers",
        (json_int_t)preview->layers, "name", *preview->name ? gg_json_text(preview->name) : NULL,
        "reason", reasons[preview->problem]);
    if (entry && !preview->problem && add_picture(entry, preview, texels, edge, tones) < 0) {
        json_decref(entry);
        return NULL;
    }
    return entry;
}

/* `previews` gets a private copy of the headers, which the game could still change. */
static json_t *describe_all(const struct gg_previews *sent, struct gg_preview *previews,
                            uint32_t count, struct gg_tones *tones)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        previews[i] = sent->items[i];
        validate(&previews[i], &total);
    }
    gg_tones_init(tones);
    const uint32_t edge = choose_edge(previews, count);
    json_t *entries = json_array();
    for (uint32_t i = 0; entries && i < count; i++) {
        if (json_array_append_new(entries, describe(&previews[i], sent->texels, edge, tones)) < 0) {
            json_decref(entries);
            return NULL;
        }
    }
    return entries;
}

json_t *gg_capture_previews(const struct gg_previews *sent)
{
    const uint32_t sent_count = sent->count, count = GG_MIN(sent_count, GG_PREVIEW_LIMIT);
    if (!count)
        return json_array();
    struct gg_preview *previews = malloc(count * sizeof *previews);
    struct gg_tones *tones = malloc(sizeof *tones);
    json_t *entries = previews && tones ? describe_all(sent, previews, count, tones) : NULL;
    free(tones);
    free(previews);
    return entries;
}
