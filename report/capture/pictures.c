#include "report/capture/pictures.h"

#include "common/base/macros.h"
#include "report/capture/capture.h"
#include "report/capture/node.h"

#include <glib.h>
#include <png.h>

#define NOT_PNG "is not a PNG in base64"

static const char *decode(png_image *png, const json_t *image, uint32_t max_edge,
                          uint64_t *pixels_left)
{
    const uint64_t pixels = (uint64_t)png->width * png->height;
    if (GG_MAX(png->width, png->height) > max_edge || pixels > *pixels_left)
        return "has too many pixels";
    if (png->width != gg_number_in(image, "width") || png->height != gg_number_in(image, "height"))
        return "does not have the stated width and height";
    *pixels_left -= pixels;
    png->format = PNG_FORMAT_RGBA;
    g_autofree void *decoded = g_try_malloc_n(pixels, 4);
    if (!decoded)
        return "does not fit in memory";
    return png_image_finish_read(png, NULL, decoded, 0, NULL) ? NULL : NOT_PNG;
}

const char *gg_picture_problem(const json_t *image, uint32_t max_edge, uint64_t *pixels_left)
{
    const char *base64 = json_string_value(json_object_get(image, "png"));
    size_t size;
    g_autofree uint8_t *bytes = g_base64_decode(base64, &size);
    /* GLib skips invalid characters, so only a round trip shows that there were none. */
    g_autofree char *encoded = g_base64_encode(bytes, size);
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (strcmp(encoded, base64) != 0 || !png_image_begin_read_from_memory(&png, bytes, size))
        return NOT_PNG;
    const char *problem = decode(&png, image, max_edge, pixels_left);
    png_image_free(&png);
    return problem;
}

static void drop_previews(const json_t *nodes)
{
    size_t index, preview_index;
    const json_t *node, *preview;
    json_array_foreach (nodes, index, node) {
        json_array_foreach (json_object_get(node, "previews"), preview_index, preview)
            json_object_del(json_object_get(preview, "image"), "png");
        drop_previews(json_object_get(node, "children"));
    }
}

void gg_capture_drop_pictures(json_t *capture)
{
    json_object_del(json_object_get(capture, "image"), "png");
    drop_previews(json_object_get(capture, "tree"));
}
