/* Prints the summary when a game ends, and requests the frame metrics that `ctl list` shows. */
#include "monitor/game/module.h"
#include "common/stats/summary.h"
#include "common/tool/message.h"
#include "monitor/game/stall.h"

#include <inttypes.h>
#include <math.h>

struct summary_state {
    struct gg_summary *summary;
    int power;
    int throttle;
};

static const struct gg_option options[] = {
    {"output.summary", "no-summary", NULL, "print no figures when a game ends", gg_check_switch,
     .switch_value = "no"},
};

static void request_metrics(struct gg_game *game, void *state, struct gg_game_metrics *metrics)
{
    (void)game;
    struct summary_state *self = state;
    gg_game_metrics_add(metrics, "fps");
    for (size_t i = 0; i < GG_FIELD_COUNT; i++)
        gg_game_metrics_add(metrics, gg_fields[i].name);
    /* The summary reads no extra sensors: it uses these two only if they are measured anyway. */
    self->power = gg_game_metrics_find(metrics, "gpu_power_w");
    self->throttle = gg_game_metrics_find(metrics, "throttle_reasons");
}

static void count_frame(struct gg_game *game, void *state, const struct gg_frame *frame,
                        const struct gpugauge_value *values)
{
    struct summary_state *self = state;
    if (!self->summary)
        self->summary = gg_summary_create();
    char reasons[GG_ITEM_SIZE] = "";
    if (self->throttle >= 0)
        gpugauge_metric_format(game->metrics->items[self->throttle], values[self->throttle].number,
                               reasons, sizeof reasons);
    if (self->summary)
        gg_summary_add(self->summary, frame, self->power >= 0 ? values[self->power].number : NAN,
                       reasons);
}

static void add_frame(struct gg_game *game, void *state, const struct gg_frame *frame,
                      const struct gpugauge_value *values)
{
    if (gg_game_measures(game, frame))
        count_frame(game, state, frame, values);
}

static void detach(struct gg_game *game, void *state)
{
    struct summary_state *self = state;
    struct gg_frame stall;
    if (gg_stall_find(game, &stall))
        count_frame(game, state, &stall, gg_stall_read_values(game, &stall));
    if (self->summary && gg_settings_switch(&game->settings, "output.summary", true)) {
        gg_message("%s (pid %d):", game->program, game->pid);
        gg_summary_print(self->summary, gg_game_missing_reason(game, GG_FIELD_DISPLAYED),
                         gg_game_translator(game), stderr);
    }
    gg_summary_destroy(self->summary);
    char ending[GG_ENDING_TEXT_SIZE];
    if (game->presenter &&
        (gg_ending_is_failure(&game->ending) || game->ending.kind == GG_ENDING_SIGNAL))
        gg_message("%s %s", game->program, gg_ending_describe(&game->ending, ending));
    if (game->several_windows)
        gg_message("%s presented to several windows; the figures are those of the largest",
                   game->program);
    struct gg_drops drops = gg_game_drops(game);
    if (drops.frames || drops.events)
        gg_message("fell behind %s: %" PRIu64 " events were dropped, and %" PRIu64
                   " frames with them",
                   game->program, drops.events, drops.frames);
    if (drops.invalid_events)
        gg_message("%" PRIu64 " events of %s made no sense and were left out", drops.invalid_events,
                   game->program);
}

static int reset(struct gg_game *game, void *state, const char *argument)
{
    (void)argument;
    struct summary_state *self = state;
    gg_game_flush(game);
    gg_summary_destroy(self->summary);
    self->summary = NULL;
    return 0;
}

static const struct gg_action actions[] = {{"reset", "", NULL, reset}};

const struct gg_module gg_summary_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .actions = actions,
    .action_count = GG_COUNT(actions),
    .state_size = sizeof(struct summary_state),
    .request_metrics = request_metrics,
    .frame = add_frame,
    .detach = detach,
};
