#include "monitor/modules/hud/style.h"

#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Indexed by enum gg_anchor. */
static const char *const positions[] = {"top-left",    "top",    "top-right",
                                        "left",        "center", "right",
                                        "bottom-left", "bottom", "bottom-right"};
/* Indexed by bit number in enum gg_panel_row. */
static const char *const rows[] = {"fps",   "low",    "limit",      "times",
                                   "graph", "device", "cpu_thread", "display"};

static const char *const encodings[] = {[GG_HINT_NONE] = "auto",
                                        [GG_HINT_FORCE_SRGB] = "srgb",
                                        [GG_HINT_FORCE_HDR10] = "hdr10",
                                        [GG_HINT_FORCE_SCRGB] = "scrgb"};

static int check_encoding(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return gg_choose_word(value, encodings, GG_COUNT(encodings));
}

static int check_position(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return gg_choose_word(value, positions, GG_COUNT(positions));
}

static int parse_rows(const char *list)
{
    int mask = 0;
    g_autofree char *copy = g_strdup(list);
    for (char *rest = copy, *word; (word = gg_next_item(&rest, ","));) {
        int bit = gg_choose_word(word, rows, GG_COUNT(rows));
        if (bit < 0)
            return -1;
        mask |= 1 << bit;
    }
    return mask;
}

static int check_rows(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return parse_rows(value);
}

static int check_range(const char *value, double min, double max)
{
    char *end;
    double number = gg_parse_number(value, &end);
    if (end == value || *end || !(number >= min && number <= max))
        return gg_fail(EINVAL, "'%.60s' is not a number from %g to %g", value, min, max);
    return 0;
}

static int check_scale(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return check_range(value, 0.25, 4);
}

static int check_opacity(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return check_range(value, 0, 1);
}

static int check_margin(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return check_range(value, 0, 500);
}

static int check_nits(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return check_range(value, 10, 10000);
}

/* Copies up to `max` names, and returns how many the list has in all. */
static size_t parse_names(const char *list, char (*names)[GG_PANEL_NAME_SIZE], size_t max)
{
    size_t count = 0;
    g_autofree char *copy = g_strdup(list);
    for (char *rest = copy, *name; (name = gg_next_item(&rest, ",")); count++) {
        if (count < max)
            snprintf(names[count], GG_PANEL_NAME_SIZE, "%.*s", GG_PANEL_NAME_SIZE - 1, name);
    }
    return count;
}

static int check_names(const char *value, struct gpugauge_catalog *catalog, size_t max)
{
    if (parse_names(value, NULL, 0) > max)
        return gg_fail(EINVAL, "the HUD holds at most %zu of these", max);
    return gg_check_metric_list(value, catalog);
}

static int check_metrics(const char *value, struct gpugauge_catalog *catalog)
{
    return check_names(value, catalog, GG_PANEL_MAX_METRICS);
}

static int check_graphs(const char *value, struct gpugauge_catalog *catalog)
{
    return check_names(value, catalog, GG_PANEL_MAX_GRAPHS);
}

static long parse_color(const char *text)
{
    const char *digits = text + (*text == '#');
    if (strlen(digits) != 6 || strspn(digits, "0123456789abcdefABCDEF") != 6)
        return gg_fail(EINVAL, "'%.60s' is not a colour such as #40c0ff", text);
    return strtol(digits, NULL, 16);
}

static int check_color(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return parse_color(value) < 0 ? -1 : 0;
}

/* The colours come first, so that enum gg_panel_color indexes them. */
const struct gg_option gg_hud_options[GG_HUD_OPTION_COUNT] = {
    [GG_COLOR_BACKGROUND] = {"colors.background", .check = check_color},
    [GG_COLOR_TEXT] = {"colors.text", .check = check_color},
    [GG_COLOR_LABEL] = {"colors.label", .check = check_color},
    [GG_COLOR_FRAME] = {"colors.frame", .check = check_color},
    [GG_COLOR_CPU] = {"colors.cpu", .check = check_color},
    [GG_COLOR_GPU] = {"colors.gpu", .check = check_color},
    [GG_COLOR_NOTICE] = {"colors.notice", .check = check_color},
    [GG_COLOR_ALERT] = {"colors.alert", .check = check_color},
    [GG_COLOR_COUNT] = {"hud.enabled", "no-hud", NULL, "measure, but never draw in the game",
                        gg_check_switch, .switch_value = "no"},
    {"hud.visible", .check = gg_check_switch},
    {"hud.position", "position", "PLACE", "where the HUD sits: top-left, top, ... bottom-right",
     .check = check_position},
    {"hud.scale", "scale", "N", "the HUD's size, from 0.25 to 4", .check = check_scale},
    {"hud.margin", .check = check_margin},
    {"hud.opacity", .check = check_opacity},
    {"hud.white_nits", .check = check_nits},
    {"hud.encoding", .check = check_encoding},
    {"hud.rows", .check = check_rows},
    {"hud.metrics", .check = check_metrics},
    {"hud.graphs", .check = check_graphs},
};

void gg_hud_read_style(const struct gg_settings *settings, struct gg_panel_style *style)
{
    *style = gg_panel_default_style;
    style->visible = gg_settings_switch(settings, "hud.visible", style->visible);
    const char *position = gg_settings_text(settings, "hud.position", positions[style->anchor]);
    style->anchor = (enum gg_anchor)check_position(position, NULL);
    style->scale = gg_settings_number(settings, "hud.scale", style->scale);
    style->margin = (uint32_t)gg_settings_number(settings, "hud.margin", style->margin);
    style->opacity = gg_settings_number(settings, "hud.opacity", style->opacity);
    style->white_nits = (uint32_t)gg_settings_number(settings, "hud.white_nits", style->white_nits);
    const char *list = gg_settings_text(settings, "hud.rows", NULL);
    style->rows_chosen = list;
    if (list)
        style->rows = (uint32_t)parse_rows(list);
    list = gg_settings_text(settings, "hud.metrics", NULL);
    style->all_metrics = !list;
    style->metric_count = parse_names(list, style->metrics, GG_PANEL_MAX_METRICS);
    list = gg_settings_text(settings, "hud.graphs", NULL);
    style->graph_count = parse_names(list, style->graphs, GG_PANEL_MAX_GRAPHS);
    for (size_t i = 0; i < GG_COLOR_COUNT; i++) {
        const char *color = gg_settings_text(settings, gg_hud_options[i].key, NULL);
        if (color)
            style->colors[i] = (uint32_t)parse_color(color);
    }
}

enum gg_encoding_hint gg_hud_read_encoding(const struct gg_settings *settings)
{
    return (enum gg_encoding_hint)check_encoding(gg_settings_text(settings, "hud.encoding", "auto"),
                                                 NULL);
}
