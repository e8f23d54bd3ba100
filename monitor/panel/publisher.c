#include "monitor/panel/publisher.h"

#include "common/base/macros.h"

#include <string.h>

struct band {
    size_t offset;
    size_t size;
};

static struct band band_at(const struct gg_panel_layout *layout, size_t index)
{
    size_t row_size = (size_t)layout->width * 4;
    size_t top = GG_MIN(index * GG_PANEL_BAND_ROWS, layout->height);
    return (struct band){top * row_size,
                         GG_MIN(GG_PANEL_BAND_ROWS, layout->height - top) * row_size};
}

void gg_publisher_mark_dirty(struct gg_publisher *publisher, int top, int bottom)
{
    for (size_t i = (size_t)top / GG_PANEL_BAND_ROWS; i * GG_PANEL_BAND_ROWS < (size_t)bottom; i++)
        publisher->dirty[i] = true;
}

void gg_publisher_publish(struct gg_publisher *publisher, const struct gg_panel_layout *layout,
                          const uint8_t *pixels, struct gg_panel *panel)
{
    uint32_t last = atomic_load_explicit(&panel->version, memory_order_relaxed);
    uint32_t next = last == UINT32_MAX ? 2 : last + 1;
    bool all_new = panel != publisher->panel || last != publisher->version ||
                   memcmp(layout, &publisher->layout, sizeof(*layout)) != 0;
    bool changed = all_new;
    const uint8_t *shown = panel->pages[last & 1].pixels;
    /* Bands below the panel matter only when the layout is new. */
    const size_t bands =
        all_new ? GG_PANEL_BANDS : (layout->height + GG_PANEL_BAND_ROWS - 1) / GG_PANEL_BAND_ROWS;
    for (size_t i = 0; i < bands; i++) {
        struct band band = band_at(layout, i);
        if (all_new || (publisher->dirty[i] &&
                        memcmp(pixels + band.offset, shown + band.offset, band.size) != 0)) {
            publisher->band_versions[i] = next;
            changed = true;
        }
        publisher->dirty[i] = false;
    }
    if (!changed)
        return;

    /* Order the last version store before the writes below, so that a game that is still copying
     * this page sees the new version and discards its copy. */
    atomic_thread_fence(memory_order_seq_cst);
    /* This page is two versions old, so copy the bands that changed in the last version or this. */
    struct gg_panel_page *page = &panel->pages[next & 1];
    for (size_t i = 0; i < bands; i++)
        if (publisher->band_versions[i] == next || publisher->band_versions[i] == last) {
            struct band band = band_at(layout, i);
            memcpy(page->pixels + band.offset, pixels + band.offset, band.size);
        }
    page->layout = *layout;
    memcpy(page->band_versions, publisher->band_versions, sizeof(page->band_versions));
    atomic_store_explicit(&panel->version, next, memory_order_release);
    publisher->panel = panel;
    publisher->version = next;
    publisher->layout = *layout;
}
