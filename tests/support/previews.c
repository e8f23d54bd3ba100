#include "tests/support/previews.h"

#include <glib.h>

static void collect(json_t *nodes, json_t *passes)
{
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        json_t *previews = json_object_get(node, "previews");
        if (json_array_size(previews))
            json_array_append(passes, previews);
        collect(json_object_get(node, "children"), passes);
    }
}

json_t *previews_by_pass(json_t *capture)
{
    json_t *passes = test_json("[]");
    collect(json_object_get(capture, "tree"), passes);
    return passes;
}

const char *preview_text(json_t *preview, const char *key)
{
    const char *text = json_string_value(test_json_at(preview, key));
    return text ? text : "";
}

struct image *preview_image(json_t *preview)
{
    gsize size = 0;
    guchar *png = test_defer(g_free, g_base64_decode(preview_text(preview, "image/png"), &size));
    if (!size)
        test_abort(__FILE__, __LINE__, "%s has no picture: %s", preview_text(preview, "format"),
                   preview_text(preview, "reason"));
    test_write_bytes("preview.png", png, size);
    return image_read_png("preview.png");
}
