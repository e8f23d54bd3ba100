#include "monitor/panel/scroll.h"

#include "common/base/macros.h"

#include <math.h>

static bool is_same(const struct gg_drawn_column *one, const struct gg_drawn_column *other)
{
    for (size_t i = 0; i < GG_MAX_LAYERS; i++)
        if (one->numbers[i] != other->numbers[i] || one->spikes[i] != other->spikes[i])
            return false;
    return !one->labelled && !other->labelled;
}

void gg_plot_scroll(struct gg_drawn_plot *drawn, const struct gg_layer *layers, size_t layer_count,
                    int corner, const struct gg_canvas *canvas, bool stale[GG_PANEL_MAX_WIDTH])
{
    const struct gg_plot *plot = &layers->plot;
    const int width = layers->curve.width, reach = gg_plot_reach(plot);
    const int64_t moved = layers->curve.first_column - drawn->first_column;
    const bool scrolls = drawn->width == width && drawn->y_min == plot->y_min &&
                         drawn->y_max == plot->y_max && moved >= 0 && moved < width;
    const int shift = scrolls ? (int)moved : width;
    if (scrolls) {
        const struct gg_canvas box = gg_canvas_clip(canvas, plot->box);
        gg_canvas_scroll(&box, shift);
    }
    drawn->width = width;
    drawn->first_column = layers->curve.first_column;
    drawn->y_min = plot->y_min;
    drawn->y_max = plot->y_max;

    /* The corners stay where they are, and the first columns have lost their neighbours. */
    const int edge = shift ? GG_MAX(corner, reach) : 0;
    int stale_until = edge;
    for (int x = 0; x < width; x++) {
        struct gg_drawn_column column = {.labelled = stale[x]};
        for (size_t i = 0; i < layer_count; i++) {
            const float number = layers[i].curve.columns[x];
            column.numbers[i] = isnan(number) ? INFINITY : number;
            column.spikes[i] = number > layers[i].plot.spike;
        }
        if (x + shift >= width - edge || !is_same(&column, &drawn->columns[x + shift])) {
            for (int before = GG_MAX(x - reach, 0); before < x; before++)
                stale[before] = true;
            stale_until = GG_MAX(stale_until, x + reach + 1);
        }
        stale[x] = x < stale_until;
        drawn->columns[x] = column;
    }
}
