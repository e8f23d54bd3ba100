/* The game's side of the panel, whose monitor may have written anything. */
#include "hud/common/panel.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void check_place(const struct gg_panel_layout *layout, uint32_t width, uint32_t height)
{
    const struct gg_rectangle place = gg_panel_place(layout, width, height);
    EXPECT(place.x >= 0 && (uint32_t)place.x + place.width <= width);
    EXPECT(place.y >= 0 && (uint32_t)place.y + place.height <= height);
}

static void publish(struct gg_panel *panel, struct fuzz_input *input)
{
    panel->version = (uint32_t)fuzz_take(input, 4);
    struct gg_panel_page *page = &panel->pages[fuzz_take(input, 1) % 2];
    fuzz_take_bytes(input, &page->layout, sizeof page->layout);
    page->band_versions[fuzz_take(input, 1) % GG_PANEL_BANDS]++;
}

FUZZ(panel)
{
    static struct gg_panel panel;
    for (size_t i = 0; i < GG_COUNT(panel.pages); i++)
        memset(&panel.pages[i], 0, offsetof(struct gg_panel_page, pixels));
    publish(&panel, &input);
    struct gg_panel_layout layout;
    EXPECT(gg_panel_read_layout(&panel, &layout));
    EXPECT(layout.width <= GG_PANEL_MAX_WIDTH && layout.height <= GG_PANEL_MAX_HEIGHT);
    if (!layout.width)
        return;
    const uint32_t width = (uint32_t)fuzz_take(&input, 2);
    check_place(&layout, width, (uint32_t)fuzz_take(&input, 2));

    struct gg_panel_copy copy = {0};
    uint8_t *pixels = malloc((size_t)layout.width * layout.height * 4);
    for (unsigned round = 0; round < 4; round++) {
        if (gg_panel_read(&panel, &layout, &copy, pixels))
            EXPECT(copy.changed_top <= copy.changed_bottom && copy.changed_bottom <= layout.height);
        publish(&panel, &input);
    }
    free(pixels);
}
