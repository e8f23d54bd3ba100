#include "hud/common/panel.h"

#include "common/base/macros.h"

#include <string.h>

enum {
    DEFAULT_WHITE_NITS = 203,
    MAX_WHITE_NITS = 10000,
};

static bool still_published(const struct gg_panel *panel, uint32_t version)
{
    atomic_thread_fence(memory_order_acquire);
    return panel->version == version;
}

bool gg_panel_read_layout(const struct gg_panel *panel, struct gg_panel_layout *layout)
{
    const uint32_t version = panel->version;
    struct gg_panel_layout read =
        *(const volatile struct gg_panel_layout *)&panel->pages[version & 1].layout;
    if (!still_published(panel, version))
        return false;
    if (!version || !read.width || !read.height || read.width > GG_PANEL_MAX_WIDTH ||
        read.height > GG_PANEL_MAX_HEIGHT)
        read = (struct gg_panel_layout){0};
    read.align_x = GG_MIN(read.align_x, 2);
    read.align_y = GG_MIN(read.align_y, 2);
    read.white_nits =
        read.white_nits ? GG_MIN(read.white_nits, MAX_WHITE_NITS) : DEFAULT_WHITE_NITS;
    *layout = read;
    return true;
}

bool gg_panel_is_newer(const struct gg_panel *panel, const struct gg_panel_copy *copy)
{
    return panel->version != copy->version;
}

bool gg_panel_read(const struct gg_panel *panel, const struct gg_panel_layout *layout,
                   struct gg_panel_copy *copy, uint8_t *pixels)
{
    const uint32_t version = panel->version;
    const struct gg_panel_page *page = &panel->pages[version & 1];
    if (!version || page->layout.width != layout->width || page->layout.height != layout->height)
        return false;

    const size_t row_size = (size_t)layout->width * 4;
    copy->changed_top = copy->changed_bottom = 0;
    for (uint32_t band = 0, top = 0; top < layout->height; band++, top += GG_PANEL_BAND_ROWS) {
        const uint32_t band_version = page->band_versions[band];
        if (copy->version && band_version == copy->band_versions[band])
            continue;
        const uint32_t bottom = GG_MIN(top + GG_PANEL_BAND_ROWS, layout->height);
        memcpy(pixels + top * row_size, page->pixels + top * row_size, (bottom - top) * row_size);
        copy->band_versions[band] = band_version;
        if (!copy->changed_bottom)
            copy->changed_top = top;
        copy->changed_bottom = bottom;
    }
    copy->version = still_published(panel, version) ? version : 0;
    return copy->version;
}

static int32_t align(uint32_t size, uint32_t available, uint32_t alignment, uint32_t margin)
{
    const uint32_t spare = available > size ? available - size : 0;
    margin = GG_MIN(margin, spare / 2);
    return (int32_t)(margin + (uint64_t)(spare - 2 * margin) * alignment / 2);
}

struct gg_rectangle gg_panel_place(const struct gg_panel_layout *layout, uint32_t width,
                                   uint32_t height)
{
    return (struct gg_rectangle){align(layout->width, width, layout->align_x, layout->margin),
                                 align(layout->height, height, layout->align_y, layout->margin),
                                 GG_MIN(layout->width, width), GG_MIN(layout->height, height)};
}
