/* The HUD module: feeds a game's frames and metrics to the painter, and repaints the panel. */
#include "monitor/game/module.h"
#include "common/base/error.h"
#include "common/tool/message.h"
#include "monitor/modules/hud/encoding.h"
#include "monitor/modules/hud/style.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MIN_PAINT_PERIOD_NS (55 * GG_MILLISECOND) /* every other tick: two pixels of the graph */
#define TEXT_PERIOD_NS (175 * GG_MILLISECOND)
#define NOTICE_DURATION_NS (3 * GG_SECOND)
#define FIX_NOTICE_DURATION_NS (20 * GG_SECOND)

struct hud {
    bool configured;
    bool enabled;
    bool broken;
    bool visible_in_settings; /* `ctl hud` overrides the setting until the setting changes */
    struct gg_panel_style style;
    struct gg_painter *painter;
    struct gg_link *painted_link;
    uint64_t painted_ns, text_painted_ns;
    char painted_banner[GG_OVERRIDES_TEXT_SIZE];
    size_t metric_count;
    const struct gpugauge_set *set;
    uint64_t metrics_started_ns;
    char fix[200];
    uint16_t width, height; /* of the main window */
    uint32_t reported_problems;
    struct gg_hud_encoding encoding;
};

static void apply_style(struct hud *hud)
{
    if (hud->painter)
        gg_painter_set_style(hud->painter, &hud->style);
}

static void configure(struct gg_game *game, void *state)
{
    struct hud *hud = state;
    bool was_visible = hud->style.visible;
    hud->enabled = !hud->broken && gg_settings_switch(&game->settings, "hud.enabled", true);
    gg_hud_read_style(&game->settings, &hud->style);
    hud->encoding.forced = gg_hud_read_encoding(&game->settings);
    bool keep = hud->configured && hud->style.visible == hud->visible_in_settings;
    hud->configured = true;
    hud->visible_in_settings = hud->style.visible;
    if (keep)
        hud->style.visible = was_visible;
    apply_style(hud);
}

static uint32_t features(const struct gg_game *game, const void *state)
{
    (void)game;
    const struct hud *hud = state;
    return hud->enabled ? GG_FEATURE_HUD : 0;
}

static void request_metrics(struct gg_game *game, void *state, struct gg_game_metrics *metrics)
{
    struct hud *hud = state;
    if (hud->enabled && gg_game_missing_reason(game, GG_FIELD_GPU_BUSY) &&
        !gg_game_missing_reason(game, GG_FIELD_GPU_SPAN))
        gg_game_metrics_add(metrics, "gpu_span_ms");
    if (hud->enabled && (gg_game_metrics_add_list(
                             metrics, gg_settings_text(&game->settings, "hud.metrics", NULL)) < 0 ||
                         gg_game_metrics_add_list(
                             metrics, gg_settings_text(&game->settings, "hud.graphs", NULL)) < 0))
        gg_message("%s", gpugauge_last_error());
    hud->metric_count = metrics->count;
}

static void metrics_started(struct gg_game *game, void *state)
{
    struct hud *hud = state;
    hud->set = *game->set ? gpugauge_catalog_find_set(game->metrics->catalog, game->set) : NULL;
    hud->metrics_started_ns = gpugauge_now_ns();
    hud->fix[0] = '\0';
    for (size_t i = 0; i < hud->metric_count && !hud->fix[0]; i++) {
        struct gpugauge_value value;
        if (gpugauge_sampler_describe(game->metrics->sampler, i, &value) == 0 &&
            value.status == GPUGAUGE_PERMISSION && value.fix)
            snprintf(hud->fix, sizeof hud->fix, "For %s: %s",
                     gpugauge_metric_label(game->metrics->items[i]), value.fix);
    }
}

/* Takes the window size from the first present events, because the first frame is delayed until its
 * GPU times are known. */
static void record_initial_size(struct gg_game *game, void *state, struct gg_link *link,
                                const struct gg_event *event)
{
    struct hud *hud = state;
    if (event->type == GG_EVENT_PRESENT && link == game->presenter && !game->next_frame) {
        hud->width = GG_MAX(hud->width, event->present.width);
        hud->height = GG_MAX(hud->height, event->present.height);
    }
}

static bool can_paint(const struct gg_game *game, struct hud *hud)
{
    if (!hud->enabled || !game->metrics || !game->presenter || !game->presenter->has_device)
        return false;
    if (hud->painter)
        return true;
    hud->painter = gg_painter_create();
    if (!hud->painter) {
        gg_message("cannot paint the HUD: %s", gpugauge_last_error());
        hud->broken = true;
        hud->enabled = false;
    }
    apply_style(hud);
    return hud->painter;
}

static void add_frame(struct gg_game *game, void *state, const struct gg_frame *frame)
{
    struct hud *hud = state;
    hud->width = frame->width;
    hud->height = frame->height;
    if (can_paint(game, hud))
        gg_painter_add_frame(hud->painter, frame);
}

static void add_cause(struct gg_game *game, void *state, const struct gg_frame *frame,
                      const struct gpugauge_value *values)
{
    (void)game;
    (void)values;
    const struct hud *hud = state;
    if (hud->painter)
        gg_painter_add_cause(hud->painter, frame);
}

static void clear_panel(struct hud *hud, uint64_t now_ns)
{
    if (!hud->painted_link)
        return;
    struct gg_panel_style hidden = hud->style;
    hidden.visible = false;
    gg_painter_set_style(hud->painter, &hidden);
    gg_painter_paint(hud->painter, &(struct gg_panel_content){0}, now_ns,
                     &hud->painted_link->shared->panel);
    apply_style(hud);
    hud->painted_link = NULL;
}

static void report_problem(const struct gg_game *game, struct hud *hud)
{
    static const char *const causes[] = {
        [GG_HUD_SURFACE_USAGE] = "its window's images cannot be drawn on",
        [GG_HUD_FORMAT] = "its window has a pixel format that we cannot draw in",
        [GG_HUD_QUEUE] = "it presents from a queue that cannot draw",
        [GG_HUD_RESOURCES] = "the driver refused what the HUD needs",
        [GG_HUD_OLD_API] = "its OpenGL context is too old to have shaders",
        [GG_HUD_GAME_STATE] = "it swaps with OpenGL state that drawing would spoil",
    };
    uint32_t problem = atomic_load(&game->presenter->shared->status.hud_problem);
    if (problem == GG_HUD_FINE || problem >= GG_COUNT(causes) ||
        hud->reported_problems >> problem & 1)
        return;
    hud->reported_problems |= 1u << problem;
    gg_message("%s is measured, but has no HUD: %s", game->program, causes[problem]);
}

static const char *current_notice(const struct gg_game *game, const struct hud *hud,
                                  uint64_t now_ns)
{
    if (*game->notice && now_ns < game->notice_ns + NOTICE_DURATION_NS)
        return game->notice;
    const struct gg_profile *profiles[] = {&game->session->named_profile, &game->profile,
                                           &game->session->default_profile};
    for (size_t i = 0; i < GG_COUNT(profiles); i++) {
        if (*profiles[i]->first_error)
            return profiles[i]->first_error;
    }
    return now_ns < hud->metrics_started_ns + FIX_NOTICE_DURATION_NS ? hud->fix : NULL;
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    struct hud *hud = state;
    /* On a link of markers, the panel's memory holds the markers. */
    if (game->presenter && game->presenter->hello.api != GG_API_MARKERS)
        gg_hud_encoding_update(&hud->encoding, game->pid, &game->presenter->shared->panel);
    bool wanted = (hud->style.visible || *game->banner.title) && can_paint(game, hud);
    if (!wanted || hud->painted_link != game->presenter)
        clear_panel(hud, now_ns);
    if (!wanted || (game->idle && hud->painted_link) ||
        now_ns - hud->painted_ns < MIN_PAINT_PERIOD_NS)
        return;
    report_problem(game, hud);
    const struct gpugauge_value *values = gg_game_recent_values(game);
    const int held = game->metrics->held_gpu_busy;
    const char *translator = gg_game_translator(game);
    struct gg_panel_content content = {
        .surface_width = hud->width,
        .surface_height = hud->height,
        .gpu_name = game->presenter->device.name,
        .api_name = translator ? translator : gg_link_api_name(game->presenter),
        .gpu_time_reason = gg_game_missing_reason(game, GG_FIELD_GPU_BUSY),
        .display_reason = gg_game_missing_reason(game, GG_FIELD_DISPLAYED),
        .held_gpu_busy = held >= 0 ? &values[held] : NULL,
        .metrics = game->metrics->items,
        .values = values,
        .metric_count = hud->metric_count,
        .set = hud->set,
        .notice = current_notice(game, hud, now_ns),
        .banner = &game->banner,
        .logging = game->log_path,
        .frame_overdue = gg_game_frame_is_overdue(game),
    };
    /* A notice, a new banner, and the dashes of an overdue frame show at once. */
    content.graphs_only = hud->painted_link && !content.frame_overdue &&
                          strcmp(hud->painted_banner, game->banner.text) == 0 &&
                          game->notice_ns < hud->text_painted_ns &&
                          now_ns - hud->text_painted_ns < TEXT_PERIOD_NS;
    if (!content.graphs_only)
        hud->text_painted_ns = now_ns;
    memcpy(hud->painted_banner, game->banner.text, sizeof hud->painted_banner);
    hud->painted_link = game->presenter;
    hud->painted_ns = now_ns;
    gg_painter_paint(hud->painter, &content, now_ns, &game->presenter->shared->panel);
}

static void list(struct gg_game *game, void *state, json_t *entry)
{
    (void)game;
    const struct hud *hud = state;
    const char *shown = hud->style.visible ? "shown" : "hidden";
    json_object_set_new(entry, "hud", json_string(hud->enabled ? shown : "off"));
}

static void detach(struct gg_game *game, void *state)
{
    (void)game;
    gg_hud_encoding_finish(&((struct hud *)state)->encoding);
    gg_painter_destroy(((struct hud *)state)->painter);
}

static int show_or_hide(struct gg_game *game, void *state, const char *argument)
{
    enum {
        HIDE,
        SHOW,
        TOGGLE
    };
    static const char *const words[] = {[HIDE] = "hide", [SHOW] = "show", [TOGGLE] = "toggle"};
    struct hud *hud = state;
    int word = *argument ? gg_choose_word(argument, words, GG_COUNT(words)) : TOGGLE;
    if (word < 0)
        return -1;
    if (!hud->enabled)
        return gg_fail(ENOTSUP, "its HUD is off; `visible = no` in a profile starts one hidden");
    hud->style.visible = word == TOGGLE ? !hud->style.visible : word == SHOW;
    apply_style(hud);
    gg_game_notify(game, "HUD %s", hud->style.visible ? "shown" : "hidden");
    return 0;
}

static int reset(struct gg_game *game, void *state, const char *argument)
{
    struct hud *hud = state;
    if (*argument)
        return gg_fail(EINVAL, "reset takes no argument");
    if (hud->painter)
        gg_painter_reset_statistics(hud->painter);
    gg_game_notify(game, "statistics reset");
    return 0;
}

static const struct gg_action actions[] = {
    {"hud", "[show|hide|toggle]", "show or hide the HUD", show_or_hide},
    {"reset", "", "start the HUD's statistics and the final summary again", reset},
};

const struct gg_module gg_hud_module = {
    .options = gg_hud_options,
    .option_count = GG_HUD_OPTION_COUNT,
    .actions = actions,
    .action_count = GG_COUNT(actions),
    .state_size = sizeof(struct hud),
    .configure = configure,
    .features = features,
    .request_metrics = request_metrics,
    .metrics_started = metrics_started,
    .event = record_initial_size,
    .frame_timed = add_frame,
    .frame = add_cause,
    .tick = tick,
    .list = list,
    .detach = detach,
};
