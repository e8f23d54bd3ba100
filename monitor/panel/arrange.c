/* Chooses the HUD's text size and position, and drops lines until the HUD fits the window. */
#include "common/base/macros.h"
#include "monitor/panel/theme.h"

#include <math.h>
#include <string.h>

#define REFERENCE_HEIGHT 1080.0
#define REFERENCE_EM 17.0
/* In small windows the text shrinks less than the window does, to stay readable. */
#define READABLE_EM 14.0
#define READABLE_HEIGHT 540.0
#define TINY_WINDOW_EM 11.0
#define MIN_EM 9

static bool fits(const struct gg_theme *theme, const struct gg_panel_lines *lines, int width,
                 int height)
{
    if (gg_theme_width(theme) > width)
        return false;
    height -= 2 * gg_theme_padding(theme);
    for (size_t i = 0; i < lines->count; i++)
        height -= gg_theme_height(theme, &lines->items[i]);
    return height >= 0;
}

void gg_theme_arrange(struct gg_theme *theme, struct gg_panel_lines *lines, uint32_t surface_width,
                      uint32_t surface_height, struct gg_arrangement *arrangement)
{
    const struct gg_panel_style *style = theme->style;
    uint32_t short_side = GG_MIN(surface_width, surface_height);
    double window_scale = short_side / REFERENCE_HEIGHT;
    uint32_t margin = (uint32_t)fmin(round(style->margin * window_scale), short_side / 4.0);
    int width = (int)GG_MIN(surface_width - 2 * margin, GG_PANEL_MAX_WIDTH);
    int height = (int)GG_MIN(surface_height - 2 * margin, GG_PANEL_MAX_HEIGHT);

    double readable_em = fmax(READABLE_EM * fmin(short_side / READABLE_HEIGHT, 1), TINY_WINDOW_EM);
    double natural_em = fmax(REFERENCE_EM * window_scale, readable_em);
    theme->em = (int)lround(fmax(fmin(natural_em * style->scale, width / 10.0), MIN_EM));
    while (theme->em > MIN_EM && gg_theme_width(theme) > width)
        theme->em--;
    /* Shrink the text by up to a third before dropping lines. */
    int min_em = GG_MAX((int)fmin(theme->em, natural_em) * 2 / 3, MIN_EM);
    while (theme->em > min_em && !fits(theme, lines, width, height))
        theme->em--;
    while (lines->count && !fits(theme, lines, width, height))
        gg_panel_lines_shorten(lines);

    memset(arrangement, 0, sizeof(*arrangement));
    if (!lines->count)
        return;
    arrangement->em = theme->em;
    arrangement->edges[0] = gg_theme_padding(theme);
    for (size_t i = 0; i < lines->count; i++)
        arrangement->edges[i + 1] =
            arrangement->edges[i] + gg_theme_height(theme, &lines->items[i]);
    arrangement->layout = (struct gg_panel_layout){
        .width = (uint32_t)gg_theme_width(theme),
        .height = (uint32_t)(arrangement->edges[lines->count] + gg_theme_padding(theme)),
        .align_x = style->anchor % 3,
        .align_y = style->anchor / 3,
        .margin = margin,
        .white_nits = style->white_nits,
    };
}
