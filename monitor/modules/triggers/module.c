/* The triggers module: arms a game's triggers, evaluates them in each frame, and
 * reports on them. */
#include "monitor/game/module.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/json.h"
#include "common/tool/message.h"
#include "monitor/modules/trace/trace.h"
#include "monitor/modules/triggers/command.h"
#include "monitor/modules/triggers/firing.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KEY "triggers.when"
#define MAX_FIRINGS_REPORTED 20
#define REASON_SIZE 600

struct trigger_entry {
    struct trigger_entry *next;
    struct gg_trigger *trigger;
    bool was_armed;
    char refusal_reason[REASON_SIZE]; /* set while an input cannot be measured */
    bool was_refused;                 /* it was refused at some point */
    char unknown_reason[REASON_SIZE]; /* why the condition last had no value */
    uint64_t manual_firings, failures;
    uint64_t slowed_frames;  /* not evaluated, because gpugauge slowed or changed them */
    bool had_override;       /* in any of those */
    uint64_t worse_stutters; /* traced although the trigger did not fire */
    /* The worst stutter that came too late to be traced; `untraced_ms` is 0 if there is none. */
    uint64_t untraced_frame;
    double untraced_ms;
};

struct triggers {
    struct trigger_entry *entries;
    struct gg_firings firings;
    uint64_t first_frame_ns;
};

static const struct gg_option options[] = {
    {KEY, "trigger", "EXPR", "save a trace, or do more, whenever this holds: 'fps < 25'",
     .check = gg_check_trigger, .repeats = true},
};

static void report_trigger(const struct gg_game *game, const struct trigger_entry *entry)
{
    const struct gg_trigger *trigger = entry->trigger;
    uint64_t evaluated_frames = trigger->true_frames + trigger->false_frames;
    char text[3 * REASON_SIZE] = "";
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    fprintf(line, "fired %" PRIu64 " time%s", trigger->times, gg_plural(trigger->times));
    if (trigger->times == trigger->max_times)
        fputs(", its limit", line);
    if (entry->manual_firings)
        fprintf(line, ", and %" PRIu64 " by hand", entry->manual_firings);
    if (entry->failures)
        fprintf(line, "; an action failed %" PRIu64 " time%s", entry->failures,
                gg_plural(entry->failures));
    if (evaluated_frames)
        fprintf(line, "; it held in %" PRIu64 " of %" PRIu64 " frame%s", trigger->true_frames,
                evaluated_frames, gg_plural(evaluated_frames));
    if (entry->untraced_ms > 0)
        fprintf(line, "; after its limit it held in frame %" PRIu64 ", a stutter of %" PRIu64 " ms",
                entry->untraced_frame, (uint64_t)llround(entry->untraced_ms));
    if (trigger->stall_begin_ns && trigger->stall_begin_ns >= trigger->judged_until_ns)
        fputs("; it held in the frame that never ended", line);
    if (trigger->unknown_frames)
        fprintf(line, "; it had no value in %" PRIu64 " frame%s: %s", trigger->unknown_frames,
                gg_plural(trigger->unknown_frames), entry->unknown_reason);
    if (entry->slowed_frames)
        fprintf(line, "; it left out %" PRIu64 " frame%s that gpugauge slowed%s",
                entry->slowed_frames, gg_plural(entry->slowed_frames),
                entry->had_override ? " or overrode" : "");
    if (entry->was_refused)
        fprintf(line, "; it was refused%s%s", *entry->refusal_reason ? ": " : " for a while",
                entry->refusal_reason);
    else if (!evaluated_frames && !trigger->unknown_frames && !entry->slowed_frames)
        fputs(trigger->warmup_ns || game->measured_from_ns ? "; no frame came after its warm-up"
                                                           : "; no frame came",
              line);
    fclose(line);
    gg_message("%s: trigger '%.200s' %s", game->program, trigger->title, text);
}

/* That a `fail` trigger has not fired proves nothing unless it has seen the whole of a sound run.
 */
static void doubt_if_unproven(const struct gg_game *game, const struct trigger_entry *entry)
{
    const struct gg_trigger *trigger = entry->trigger;
    if (!(trigger->actions & GG_TRIGGER_FAIL))
        return;
    char ending[GG_ENDING_TEXT_SIZE];
    const struct gg_drops drops = gg_game_drops(game);
    const bool has_drops =
        drops.frames > game->warmup_drops.frames || drops.events > game->warmup_drops.events;
    const bool is_judged =
        (trigger->true_frames || trigger->false_frames) && !*entry->refusal_reason;
    const char *cause = gg_ending_is_failure(&game->ending)
                            ? gg_ending_describe(&game->ending, ending)
                        : has_drops           ? "had frames or events dropped"
                        : game->log_failed    ? "has no whole log"
                        : entry->had_override ? "had frames changed by an override"
                                              : NULL;
    if (cause)
        gg_session_doubt(game->session, "trigger '%.200s' could not be judged: %s %s",
                         trigger->title, game->program, cause);
    else if (!is_judged)
        gg_session_doubt(game->session, "trigger '%.200s' could not be judged", trigger->title);
}

static void report_and_free(const struct gg_game *game, struct trigger_entry *entries)
{
    for (struct trigger_entry *entry; (entry = entries);) {
        entries = entry->next;
        /* Stay silent about processes that never drew, such as launchers and shader compilers. */
        if (game->presenter) {
            report_trigger(game, entry);
            doubt_if_unproven(game, entry);
        }
        gg_trigger_destroy(entry->trigger);
        free(entry);
    }
}

static struct trigger_entry **find_text(struct trigger_entry **link, const char *text)
{
    while (*link && strcmp((*link)->trigger->text, text + strspn(text, " \t")) != 0)
        link = &(*link)->next;
    return link;
}

static struct trigger_entry *create_entry(const char *text)
{
    struct trigger_entry *entry = calloc(1, sizeof *entry);
    if (entry && (entry->trigger = gg_trigger_create(text)))
        return entry;
    gg_message("cannot arm the trigger '%.200s': out of memory", text);
    free(entry);
    return NULL;
}

/* Rebuilds the list from the settings. A trigger whose text is unchanged keeps its state. */
static void configure(struct gg_game *game, void *state)
{
    struct triggers *triggers = state;
    struct trigger_entry *earlier = triggers->entries;
    triggers->entries = NULL;
    const char *text;
    for (size_t i = 0; (text = gg_settings_text_at(&game->settings, KEY, i)); i++) {
        struct trigger_entry **end = find_text(&triggers->entries, text);
        struct trigger_entry **kept = find_text(&earlier, text);
        if (*end)
            continue;
        *end = *kept ? *kept : create_entry(text);
        if (*kept) {
            *kept = (*end)->next;
            (*end)->next = NULL;
        }
    }
    report_and_free(game, earlier);
}

static uint32_t features(const struct gg_game *game, const void *state)
{
    (void)game;
    const struct triggers *triggers = state;
    for (const struct trigger_entry *entry = triggers->entries; entry; entry = entry->next) {
        if (entry->trigger->actions & GG_TRIGGER_CAPTURE)
            return GG_FEATURE_CAPTURE;
    }
    return 0;
}

static void request_metrics(struct gg_game *game, void *state, struct gg_game_metrics *metrics)
{
    (void)game;
    struct triggers *triggers = state;
    for (struct trigger_entry *entry = triggers->entries; entry; entry = entry->next)
        gg_trigger_request_metrics(entry->trigger, metrics);
}

static void explain_unknown(const struct gg_trigger *trigger, size_t input,
                            const struct gpugauge_value *values, char text[REASON_SIZE])
{
    if (input == GG_FORMULA_UNDEFINED) {
        snprintf(text, REASON_SIZE, "the formula has no result, as in dividing by 0");
        return;
    }
    const struct gpugauge_value *value = gg_trigger_input(trigger, input, values);
    snprintf(text, REASON_SIZE, "%s: %s%s%s", gg_formula_input_name(trigger->formula, input),
             value->reason ? value->reason : "unknown", value->fix ? "; fix: " : "",
             value->fix ? value->fix : "");
}

/* False if the condition needs an input that cannot be measured. Checked in every frame, because
 * only a frame's values show that, and it can change with the GPU. */
static bool check_armed(struct gg_game *game, struct trigger_entry *entry,
                        const struct gpugauge_value *values)
{
    struct gg_trigger *trigger = entry->trigger;
    size_t unmeasurable = gg_trigger_unmeasurable_input(trigger, values);
    if (unmeasurable == GG_FORMULA_UNDEFINED) {
        entry->refusal_reason[0] = '\0';
        if (!entry->was_armed && trigger->actions & GG_TRIGGER_TRACE && !gg_trace_is_enabled(game))
            gg_message("%s: trigger '%.200s' can save no trace: tracing is switched off",
                       game->program, trigger->title);
        entry->was_armed = true;
        return true;
    }
    trigger->holding = false;
    if (!*entry->refusal_reason)
        explain_unknown(trigger, unmeasurable, values, entry->refusal_reason);
    if (!entry->was_refused) {
        gg_message("%s: trigger '%.200s' is refused: %s", game->program, trigger->title,
                   entry->refusal_reason);
        gg_game_notify(game, "trigger refused: %s", trigger->title);
    }
    entry->was_refused = true;
    return false;
}

static void fire(struct gg_game *game, struct triggers *triggers, struct trigger_entry *entry,
                 const struct gg_frame *frame, const struct gpugauge_value *values)
{
    const struct gg_trigger *trigger = entry->trigger;
    char inputs[REASON_SIZE];
    gg_trigger_describe_inputs(trigger, values, inputs, sizeof inputs);
    if (trigger->times <= MAX_FIRINGS_REPORTED)
        gg_message("%s: trigger '%.200s' fires in frame %" PRIu64 "%s%s%s%s", game->program,
                   trigger->title, frame->number,
                   frame->flags & GG_FRAME_UNFINISHED ? ", which has not ended" : "",
                   *inputs ? ": " : "", inputs,
                   trigger->times == MAX_FIRINGS_REPORTED
                       ? "; from now on, firings are only counted"
                       : "");
    gg_game_notify(game, "trigger: %s", trigger->title);
    if (gg_trigger_fire(&triggers->firings, game, trigger, frame, values) < 0 &&
        entry->failures++ < MAX_FIRINGS_REPORTED)
        gg_message("%s: trigger '%.200s': %s", game->program, trigger->title,
                   gpugauge_last_error());
}

/* A stutter that is worse than the one that fired is what the user wants to see, so it gets a trace
 * in spite of `delay`. The trigger does not fire: its other actions keep to their limits. */
static void trace_worse_stutter(struct gg_game *game, const struct triggers *triggers,
                                struct trigger_entry *entry, const struct gg_frame *frame)
{
    const struct gg_trigger *trigger = entry->trigger;
    if (!(trigger->actions & GG_TRIGGER_TRACE) || !gg_trace_is_enabled(game) ||
        triggers->firings.quitting)
        return;
    if (GG_MAX(trigger->times, entry->worse_stutters) >= trigger->max_times) {
        entry->untraced_frame = frame->number;
        entry->untraced_ms = frame->frame_ms;
        return;
    }
    entry->worse_stutters++;
    char cause[REASON_SIZE];
    snprintf(cause, sizeof cause, "%.200s: a worse stutter", trigger->title);
    struct gg_trace *trace = gg_trace_request(game, frame, cause);
    if (!trace && entry->failures++ < MAX_FIRINGS_REPORTED)
        gg_message("%s: trigger '%.200s': no trace: %s", game->program, trigger->title,
                   gpugauge_last_error());
    gg_trace_unref(trace);
}

static bool reads_only_frame_number(const struct gg_trigger *trigger)
{
    for (size_t i = 0; i < gg_formula_input_count(trigger->formula); i++) {
        if (strcmp(gg_formula_input_name(trigger->formula, i), "frame") != 0)
            return false;
    }
    return true;
}

/* A stall can come before the frames that precede it. */
static void note_first_frame(struct triggers *triggers, const struct gg_frame *frame)
{
    if (!triggers->first_frame_ns || frame->begin_ns < triggers->first_frame_ns)
        triggers->first_frame_ns = frame->begin_ns;
}

static bool is_left_out(const struct gg_game *game, const struct triggers *triggers,
                        const struct gg_trigger *trigger, const struct gg_frame *frame)
{
    return !gg_game_measures(game, frame) ||
           frame->begin_ns < triggers->first_frame_ns + trigger->warmup_ns;
}

static void evaluate_triggers(struct gg_game *game, void *state, const struct gg_frame *frame,
                              const struct gpugauge_value *values)
{
    struct triggers *triggers = state;
    note_first_frame(triggers, frame);
    for (struct trigger_entry *entry = triggers->entries; entry; entry = entry->next) {
        struct gg_trigger *trigger = entry->trigger;
        if (!trigger->has_metrics || !check_armed(game, entry, values) ||
            is_left_out(game, triggers, trigger, frame))
            continue;
        if (frame->flags & GG_FRAME_SLOWED && !reads_only_frame_number(trigger)) {
            entry->slowed_frames++;
            entry->had_override |= frame->overrides != 0;
            continue;
        }
        struct gg_formula_result result = gg_trigger_evaluate(trigger, values);
        /* The first frame never has a frame time, so do not count it as unknown. */
        if (isnan(result.number) && frame->number == 0)
            continue;
        if (isnan(result.number))
            explain_unknown(trigger, result.absent_input, values, entry->unknown_reason);
        else if (result.number != 0)
            gg_trace_mark_held(game, frame, trigger->title);
        if (gg_trigger_step(trigger, frame, result.number))
            fire(game, triggers, entry, frame, values);
        else if (gg_trigger_take_worse_stutter(trigger, frame))
            trace_worse_stutter(game, triggers, entry, frame);
    }
}

static void evaluate_stall(struct gg_game *game, void *state, const struct gg_frame *frame,
                           const struct gpugauge_value *values)
{
    struct triggers *triggers = state;
    note_first_frame(triggers, frame);
    for (struct trigger_entry *entry = triggers->entries; entry; entry = entry->next) {
        struct gg_trigger *trigger = entry->trigger;
        if (!trigger->has_metrics || *entry->refusal_reason ||
            is_left_out(game, triggers, trigger, frame))
            continue;
        const double value = gg_trigger_evaluate(trigger, values).number;
        if (!isnan(value) && value != 0)
            gg_trace_mark_held(game, frame, trigger->title);
        if (gg_trigger_step_stall(trigger, frame, value))
            fire(game, triggers, entry, frame, values);
    }
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    gg_firings_advance(&((struct triggers *)state)->firings, game, now_ns);
}

static void list(struct gg_game *game, void *state, json_t *object)
{
    (void)game;
    const struct triggers *triggers = state;
    json_t *items = json_array();
    for (const struct trigger_entry *entry = triggers->entries; entry; entry = entry->next) {
        const struct gg_trigger *trigger = entry->trigger;
        uint64_t fired = trigger->times + entry->manual_firings;
        json_array_append_new(
            items, json_pack("{s:o, s:o, s:I, s:o}", "condition", gg_json_text(trigger->condition),
                             "name", gg_json_text(*trigger->name ? trigger->name : NULL), "fired",
                             (json_int_t)fired, "refused",
                             gg_json_text(*entry->refusal_reason ? entry->refusal_reason : NULL)));
    }
    json_object_set_new(object, "triggers", items);
}

static void detach(struct gg_game *game, void *state)
{
    struct triggers *triggers = state;
    gg_firings_finish(&triggers->firings, game);
    report_and_free(game, triggers->entries);
}

static void session_end(struct gg_session *session)
{
    gg_command_await_all();
    const char *text;
    for (size_t i = 0;
         !session->games_drawn && (text = gg_settings_text_at(&session->settings, KEY, i)); i++) {
        struct gg_trigger *trigger = gg_trigger_create(text);
        if (!trigger)
            continue;
        gg_message("trigger '%.200s' was never armed: there was no frame", trigger->title);
        if (trigger->actions & GG_TRIGGER_FAIL)
            gg_session_doubt(session, "trigger '%.200s' could not be judged", trigger->title);
        gg_trigger_destroy(trigger);
    }
}

/* Fires only configured triggers, and takes no command from the client. Otherwise a sandboxed
 * process that reaches our socket could run a command outside its sandbox. */
static int trigger_action(struct gg_game *game, void *state, const char *argument)
{
    struct triggers *triggers = state;
    size_t fired = 0;
    int result = 0;
    if (!game->presenter)
        return gg_fail(EAGAIN, "it has not drawn yet");
    for (struct trigger_entry *entry = triggers->entries; entry; entry = entry->next) {
        if (*argument && strcasecmp(argument, entry->trigger->title) != 0)
            continue;
        fired++;
        entry->manual_firings++;
        if (gg_trigger_fire(&triggers->firings, game, entry->trigger, NULL, NULL) < 0) {
            entry->failures++;
            result = -1;
        }
    }
    if (!fired)
        return gg_fail(ENOENT, "it has no trigger%s%.100s", *argument ? " called " : "", argument);
    gg_game_notify(game, "fired %zu trigger%s", fired, gg_plural(fired));
    return result;
}

static int quit_action(struct gg_game *game, void *state, const char *argument)
{
    (void)state;
    if (*argument)
        return gg_fail(EINVAL, "quit takes no argument; --game chooses");
    /* Any program with markers may be attached, so only end processes that have drawn. */
    if (!game->presenter)
        return gg_fail(EAGAIN, "it has not drawn yet");
    if (gg_game_quit(game) < 0)
        return -1;
    gg_game_notify(game, "told to quit");
    return 0;
}

static int fail_action(struct gg_game *game, void *state, const char *argument)
{
    (void)state;
    int status = gg_read_exit_status(argument);
    if (status < 0)
        return -1;
    gg_fail_run(game->session, status);
    gg_game_notify(game, "gpugauge %s will exit with status %d", game->session->mode,
                   game->session->exit_status);
    gg_message("%s", game->notice);
    return 0;
}

static const struct gg_action actions[] = {
    {"trigger", "[NAME]", "do what that trigger does, or what all do", trigger_action},
    {"quit", "", "end the game", quit_action},
    {"fail", "[STATUS]", "have the run end with this exit status, or 90", fail_action},
};

const struct gg_module gg_triggers_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .actions = actions,
    .action_count = GG_COUNT(actions),
    .state_size = sizeof(struct triggers),
    .configure = configure,
    .features = features,
    .request_metrics = request_metrics,
    .frame = evaluate_triggers,
    .stall = evaluate_stall,
    .tick = tick,
    .list = list,
    .detach = detach,
    .session_end = session_end,
};
