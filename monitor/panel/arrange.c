#include "common/base/macros.h"
#include "monitor/panel/theme.h"

#include <math.h>
#include <string.h>

#define REFERENCE_LINES 1080.0
#define REFERENCE_EM 17.0
/* Small windows get more than their share, to stay readable. */
#define READABLE_EM 14.0
#define READABLE_LINES 540.0
#define TINY_WINDOW_EM 11.0
#define MIN_EM 9

static bool fits(const struct gg_look *look, const struct gg_panel_lines *lines, int width,
                 int height)
{
    if (gg_look_width(look) > width)
        return false;
    height -= 2 * gg_look_padding(look);
    for (size_t i = 0; i < lines->count; i++)
        height -= gg_look_height(look, &lines->items[i]);
    return height >= 0;
}

void gg_look_arrange(struct gg_look *look, struct gg_panel_lines *lines, uint32_t surface_width,
                     uint32_t surface_height, struct gg_arrangement *arrangement)
{
    const struct gg_panel_style *style = look->style;
    uint32_t short_side = GG_MIN(surface_width, surface_height);
    double window_scale = short_side / REFERENCE_LINES;
    uint32_t margin = (uint32_t)fmin(round(style->margin * window_scale), short_side / 4.0);
    int width = (int)GG_MIN(surface_width - 2 * margin, GG_PANEL_MAX_WIDTH);
    int height = (int)GG_MIN(surface_height - 2 * margin, GG_PANEL_MAX_HEIGHT);

    double readable_em = fmax(READABLE_EM * fmin(short_side / READABLE_LINES, 1), TINY_WINDOW_EM);
    double natural_em = fmax(REFERENCE_EM * window_scale, readable_em);
    look->em = (int)lround(fmax(fmin(natural_em * style->scale, width / 10.0), MIN_EM));
    while (look->em > MIN_EM && gg_look_width(look) > width)
        look->em--;
    /* Text shrinks by a third, and no more, before lines go. */
    int least_em = GG_MAX((int)fmin(look->em, natural_em) * 2 / 3, MIN_EM);
    while (look->em > least_em && !fits(look, lines, width, height))
        look->em--;
    while (lines->count && !fits(look, lines, width, height))
        gg_panel_lines_shorten(lines);

    memset(arrangement, 0, sizeof(*arrangement));
    if (!lines->count)
        return;
    arrangement->em = look->em;
    arrangement->edges[0] = gg_look_padding(look);
    for (size_t i = 0; i < lines->count; i++)
        arrangement->edges[i + 1] = arrangement->edges[i] + gg_look_height(look, &lines->items[i]);
    arrangement->layout = (struct gg_panel_layout){
        .width = (uint32_t)gg_look_width(look),
        .height = (uint32_t)(arrangement->edges[lines->count] + gg_look_padding(look)),
        .align_x = style->anchor % 3,
        .align_y = style->anchor / 3,
        .margin = margin,
        .white_nits = style->white_nits,
    };
}
