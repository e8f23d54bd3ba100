/* Chooses the override that a game's hooks apply: by flag, profile, `ctl`, hotkey or experiment. */
#include "monitor/game/module.h"

#include "common/base/error.h"
#include "common/tool/json.h"
#include "common/tool/message.h"
#include "monitor/modules/overrides/experiment.h"
#include "monitor/modules/overrides/observer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KEY "override.name"
/* `ctl experiment` renews its lease several times a second, so one that was killed is noticed. */
#define LEASE_NS (5 * GG_SECOND)

struct overrides {
    bool configured;
    bool ready;  /* the hooks were told to prepare, which they can do only at their start */
    int setting; /* the option's latest value, or -1 */
    enum gg_override chosen; /* by the user; an experiment leaves it as it is */
    struct gg_override_observer observer;

    struct gg_experiment *experiment; /* the latest one, or NULL */
    const struct gg_link *experiment_link;
    uint64_t lease_until_ns; /* 0 if no client waits for it */
    bool announced;
};

static bool is_experimenting(const struct overrides *self)
{
    return self->experiment && !self->experiment->finished;
}

static void stop_experiment(struct overrides *self, const char *reason)
{
    if (self->experiment)
        gg_experiment_end(self->experiment, gg_cannot_tell(GG_DOUBT_STOPPED, "%s", reason));
}

static void choose(struct overrides *self, enum gg_override override)
{
    stop_experiment(self, "the override was switched during the experiment");
    self->chosen = override;
}

static enum gg_override asked_override(const struct overrides *self)
{
    return is_experimenting(self) ? gg_experiment_override(self->experiment) : self->chosen;
}

static int parse_name(const char *name)
{
    const char *names[GG_OVERRIDES];
    for (enum gg_override i = 0; i < GG_OVERRIDES; i++)
        names[i] = gg_override_name(i);
    return gg_choose_word(name, names, GG_OVERRIDES);
}

static int check_name(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    return parse_name(value) < 0 ? -1 : 0;
}

static const struct gg_option options[] = {
    {KEY, "override", "NAME", "allow overrides, and start with this one or none",
     .check = check_name},
};

static void configure(struct gg_game *game, void *state)
{
    struct overrides *self = state;
    const char *name = gg_settings_text(&game->settings, KEY, NULL);
    const int setting = name ? parse_name(name) : -1;
    if (!self->configured)
        self->ready = name;
    if (self->ready && (!self->configured || setting != self->setting))
        choose(self, setting < 0 ? GG_OVERRIDE_NONE : (enum gg_override)setting);
    self->setting = setting;
    self->configured = true;
}

static bool has_opengl_link(const struct gg_game *game)
{
    for (const struct gg_link *link = game->links; link; link = link->next) {
        if (link->hello.api == GG_API_OPENGL && !link->closed)
            return true;
    }
    return false;
}

/* Under Zink both links see the same draws, and only the one that presents may change them. */
static bool applies_overrides(const struct gg_game *game, const struct gg_link *link)
{
    if (game->presenter && game->presenter->has_device && !game->presenter->closed)
        return link == game->presenter;
    return !(strcasestr(link->hello.engine, "zink") && has_opengl_link(game));
}

static void send_override(const struct gg_game *game, enum gg_override override)
{
    for (struct gg_link *link = game->links; link; link = link->next)
        link->shared->control.override =
            applies_overrides(game, link) ? override : GG_OVERRIDE_NONE;
}

/* This hook runs before a hello is answered, so a game's first frame has the override too. */
static uint32_t features(const struct gg_game *game, const void *state)
{
    const struct overrides *self = state;
    if (!self->ready)
        return 0;
    send_override(game, asked_override(self));
    return GG_FEATURE_OVERRIDES;
}

static void add_frame(struct gg_game *game, void *state, const struct gg_frame *frame)
{
    struct overrides *self = state;
    if (!self->ready)
        return;
    const struct gg_draw_counters counters =
        gg_draw_counters_read(&game->presenter->shared->status);
    gg_override_observe(&self->observer, frame, &counters);
    if (!is_experimenting(self))
        return;
    if (game->presenter == self->experiment_link)
        gg_experiment_add_frame(self->experiment, frame, &counters, gpugauge_now_ns());
    else
        stop_experiment(self, "the game changed its graphics API");
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    struct overrides *self = state;
    if (self->lease_until_ns && now_ns > self->lease_until_ns)
        stop_experiment(self, "gpugauge ctl went away during the experiment");
    if (self->experiment)
        gg_experiment_tick(self->experiment, now_ns);
    game->banner = gg_override_banner(&self->observer, self->chosen);
    if (is_experimenting(self)) {
        /* The banner stays in unchanged stretches, so that the HUD costs the same in all. */
        game->banner = (struct gg_banner){.title = "EXPERIMENT", .text = "unchanged"};
        if (self->observer.overrides)
            gg_format_overrides(self->observer.overrides, game->banner.text);
    } else if (self->experiment && !self->announced) {
        self->announced = true;
        gg_game_notify(game, "%s", self->experiment->conclusion.text);
        if (!self->lease_until_ns)
            gg_message("%s: %s", game->program, game->notice);
    }
}

static void list(struct gg_game *game, void *state, json_t *entry)
{
    (void)game;
    const struct overrides *self = state;
    const struct gg_draw_counts *draws = &self->observer.draws;
    char names[GG_OVERRIDES_TEXT_SIZE];
    gg_format_overrides(self->observer.overrides, names);
    json_t *override =
        self->ready
            ? json_pack("{s:s, s:s, s:o, s:o}", "asked", gg_override_name(asked_override(self)),
                        "active", *names ? names : gg_override_name(GG_OVERRIDE_NONE), "spared_pct",
                        gg_json_number(100 * draws->spared / draws->all), "missed_pct",
                        gg_json_number(100 * draws->missed / draws->all))
            : json_null();
    json_object_set_new(entry, "override", override);
    json_object_set_new(entry, "experiment",
                        self->experiment ? gg_experiment_describe(self->experiment) : json_null());
}

static void detach(struct gg_game *game, void *state)
{
    (void)game;
    struct overrides *self = state;
    free(self->experiment);
}

static int fail_unready(void)
{
    return gg_fail(ENOTSUP, "it is not ready for overrides; start it with --override none");
}

static int switch_override(struct gg_game *game, void *state, const char *argument)
{
    struct overrides *self = state;
    const int chosen = strcasecmp(argument, "next") == 0 ? (int)(self->chosen + 1) % GG_OVERRIDES
                                                         : parse_name(argument);
    if (chosen < 0)
        return -1;
    if (!self->ready)
        return fail_unready();
    choose(self, (enum gg_override)chosen);
    send_override(game, self->chosen);
    gg_game_notify(game, "override: %s", gg_override_name(self->chosen));
    return 0;
}

static int start_experiment(struct gg_game *game, struct overrides *self, bool is_leased)
{
    if (is_experimenting(self))
        return gg_fail(EBUSY, "an experiment is running already");
    if (!game->presenter || !game->presenter->has_device || game->idle)
        return gg_fail(EAGAIN, "it is not drawing");
    if (!self->experiment && !(self->experiment = malloc(sizeof *self->experiment)))
        return gg_fail_memory();
    const uint64_t now_ns = gpugauge_now_ns();
    gg_experiment_start(self->experiment, game->presenter->device.flags & GG_DEVICE_SOFTWARE,
                        now_ns);
    self->experiment_link = game->presenter;
    self->lease_until_ns = is_leased ? now_ns + LEASE_NS : 0;
    self->announced = false;
    if (!is_leased)
        gg_game_notify(game, "experiment started");
    return 0;
}

static int control_experiment(struct gg_game *game, void *state, const char *argument)
{
    enum {
        START,
        STOP
    };
    static const char *const words[] = {[START] = "start", [STOP] = "stop"};
    struct overrides *self = state;
    if (!self->ready)
        return fail_unready();
    if (strcmp(argument, GG_EXPERIMENT_LEASE) == 0)
        return start_experiment(game, self, true);
    const bool renews = strcmp(argument, GG_EXPERIMENT_RENEW) == 0;
    const int word =
        *argument && !renews ? gg_choose_word(argument, words, GG_COUNT(words)) : START;
    if (word < 0)
        return -1;
    if (word == START && !renews)
        return start_experiment(game, self, false);
    if (!is_experimenting(self)) {
        /* Each action clears the HUD's notice, so the last renewal would take the conclusion down.
         */
        self->announced &= !renews;
        return gg_fail(EINVAL, "no experiment is running");
    }
    if (renews) {
        self->lease_until_ns = gpugauge_now_ns() + LEASE_NS;
        return 0;
    }
    stop_experiment(self, "the experiment was stopped");
    send_override(game, self->chosen);
    gg_game_notify(game, "experiment stopped");
    return 0;
}

static const struct gg_action actions[] = {
    {"override", "NAME|none|next", "switch a part of the rendering off; needs --override",
     switch_override},
    {"experiment", "[start|stop]", "find the bottleneck by trying each override",
     control_experiment},
};

const struct gg_module gg_overrides_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .actions = actions,
    .action_count = GG_COUNT(actions),
    .state_size = sizeof(struct overrides),
    .configure = configure,
    .features = features,
    .frame_timed = add_frame,
    .tick = tick,
    .list = list,
    .detach = detach,
};
