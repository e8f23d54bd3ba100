#include "monitor/modules/triggers/firing.h"

#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "common/tool/message.h"
#include "monitor/modules/capture/capture.h"
#include "monitor/modules/trace/trace.h"
#include "monitor/modules/triggers/command.h"
#include "monitor/system/processes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WAITING 16
#define CAPTURE_TIMEOUT_NS (30 * GG_SECOND)

static const struct {
    enum gg_trigger_action action;
    enum gg_capture_kind kind;
    const char *word;
    const char *variable;
} capture_kinds[] = {
    {GG_TRIGGER_CAPTURE, GG_CAPTURE_FRAME, "capture", "GPUGAUGE_CAPTURE"},
    {GG_TRIGGER_SCREENSHOT, GG_CAPTURE_SCREENSHOT, "screenshot", "GPUGAUGE_SCREENSHOT"},
};

struct gg_firing {
    struct gg_firing *next;
    struct gg_trace *trace;
    int tickets[GG_COUNT(capture_kinds)]; /* capture tickets; -1 if not requested or finished */
    char *command;                        /* NULL once it has been started */
    json_t *variables;
    int command_ticket;
    bool quits;
    uint64_t deadline_ns; /* first for the captures, and then for the command */
};

void gg_trigger_describe_inputs(const struct gg_trigger *trigger,
                                const struct gpugauge_value *values, char *text, size_t size)
{
    text[0] = '\0';
    for (size_t i = 0; values && i < gg_formula_input_count(trigger->formula); i++) {
        char number[GG_NUMBER_SIZE];
        gg_format_number(gg_trigger_input(trigger, i, values)->number, number, sizeof number);
        gg_append(text, size, "%s%s = %s", i ? ", " : "",
                  gg_formula_input_name(trigger->formula, i), *number ? number : "unknown");
    }
}

/* Skips jansson's UTF-8 check, because a path need not be UTF-8. */
static void set_variable(struct gg_firing *firing, const char *name, const char *value)
{
    json_object_set_new(firing->variables, name, json_string_nocheck(value));
}

static void set_variables(struct gg_firing *firing, const struct gg_game *game,
                          const struct gg_trigger *trigger, const struct gg_frame *frame,
                          const struct gpugauge_value *values)
{
    char pid[16], number[24] = "", inputs[1000];
    snprintf(pid, sizeof pid, "%d", game->pid);
    if (frame)
        snprintf(number, sizeof number, "%" PRIu64, frame->number);
    gg_trigger_describe_inputs(trigger, values, inputs, sizeof inputs);
    firing->variables = json_object();
    set_variable(firing, "GPUGAUGE_TRIGGER", trigger->title);
    set_variable(firing, "GPUGAUGE_PROGRAM", game->program);
    /* Leave an unknown pid empty: `kill 0` in the command would signal the whole process group. */
    set_variable(firing, "GPUGAUGE_PID", game->pid ? pid : "");
    set_variable(firing, "GPUGAUGE_FRAME", number);
    set_variable(firing, "GPUGAUGE_VALUES", inputs);
    set_variable(firing, "GPUGAUGE_CAUSE", frame ? gg_cause_name(frame->stutter.cause) : "");
    set_variable(firing, "GPUGAUGE_EVIDENCE", frame ? frame->stutter.evidence : "");
    for (size_t i = 0; i < GG_COUNT(capture_kinds); i++)
        set_variable(firing, capture_kinds[i].variable, "");
}

static void destroy(struct gg_firing *firing)
{
    gg_trace_unref(firing->trace);
    json_decref(firing->variables);
    free(firing->command);
    free(firing);
}

static void append_failure(char *failures, size_t size, const char *what)
{
    gg_append(failures, size, "%sno %s: %s", *failures ? "; " : "", what, gpugauge_last_error());
}

int gg_trigger_fire(struct gg_firings *firings, struct gg_game *game,
                    const struct gg_trigger *trigger, const struct gg_frame *frame,
                    const struct gpugauge_value *values)
{
    if (trigger->actions & GG_TRIGGER_FAIL)
        gg_fail_run(game->session, trigger->exit_status);
    struct gg_firing *firing = calloc(1, sizeof *firing);
    if (!firing)
        return gg_fail_memory();
    char failures[1000] = "";
    const char *cause = trigger->title;
    if (trigger->actions & GG_TRIGGER_TRACE &&
        !(firing->trace = gg_trace_request(game, frame, cause)))
        append_failure(failures, sizeof failures, "trace");
    for (size_t i = 0; i < GG_COUNT(capture_kinds); i++) {
        bool wanted = trigger->actions & capture_kinds[i].action;
        firing->tickets[i] = wanted ? gg_capture_request_for_trigger(game, capture_kinds[i].kind,
                                                                     cause, frame, values)
                                    : -1;
        if (wanted && firing->tickets[i] < 0)
            append_failure(failures, sizeof failures, capture_kinds[i].word);
    }
    if (trigger->actions & GG_TRIGGER_RUN) {
        if (firings->count >= MAX_WAITING)
            gg_fail(EBUSY, "%d earlier firings still wait for their files", MAX_WAITING);
        else if (!(firing->command = strdup(trigger->command)))
            gg_fail_memory();
        if (firing->command)
            set_variables(firing, game, trigger, frame, values);
        else
            append_failure(failures, sizeof failures, "command");
    }
    firing->quits = trigger->actions & GG_TRIGGER_QUIT && !firings->quitting;
    firings->quitting |= firing->quits;
    firing->deadline_ns = gpugauge_now_ns() + CAPTURE_TIMEOUT_NS;
    if (firing->command || firing->quits) {
        struct gg_firing **end = &firings->waiting;
        while (*end)
            end = &(*end)->next;
        *end = firing;
        firings->count++;
    } else {
        destroy(firing);
    }
    return *failures ? gg_fail(EIO, "%s", failures) : 0;
}

static bool poll_captures(struct gg_firing *firing, struct gg_game *game)
{
    bool has_all = true;
    for (size_t i = 0; i < GG_COUNT(capture_kinds); i++) {
        if (firing->tickets[i] < 0)
            continue;
        const char *path;
        enum gg_capture_state state = gg_capture_poll(game, firing->tickets[i], &path);
        if (state == GG_CAPTURE_SAVED)
            set_variable(firing, capture_kinds[i].variable, path);
        if (state != GG_CAPTURE_PENDING)
            firing->tickets[i] = -1;
        has_all &= state != GG_CAPTURE_PENDING;
    }
    return has_all;
}

static void start_command(struct gg_firing *firing)
{
    firing->command_ticket = gg_command_start(firing->command, firing->variables, firing->trace);
    if (firing->command_ticket < 0)
        gg_message("a trigger's command did not start: %s: %s", gpugauge_last_error(),
                   firing->command);
    free(firing->command);
    firing->command = NULL;
    firing->variables = NULL;
    firing->deadline_ns = gpugauge_now_ns() + GG_COMMAND_TIMEOUT_NS;
}

/* Takes the firing's next steps. True once it is finished. */
static bool advance(struct gg_firing *firing, struct gg_game *game, uint64_t now_ns)
{
    const char *path;
    if ((!poll_captures(firing, game) && now_ns < firing->deadline_ns) ||
        (firing->trace && gg_trace_poll(firing->trace, &path) == GG_TRACE_PENDING))
        return false;
    if (firing->command)
        start_command(firing);
    if (!firing->quits)
        return true;
    if (gg_command_is_running(firing->command_ticket) && now_ns < firing->deadline_ns)
        return false;
    if (gg_game_quit(game) < 0)
        gg_message("cannot end %s: %s", game->program, gpugauge_last_error());
    return true;
}

void gg_firings_advance(struct gg_firings *firings, struct gg_game *game, uint64_t now_ns)
{
    for (struct gg_firing **link = &firings->waiting, *firing; (firing = *link);) {
        if (!advance(firing, game, now_ns)) {
            link = &firing->next;
            continue;
        }
        *link = firing->next;
        firings->count--;
        destroy(firing);
    }
}

void gg_firings_finish(struct gg_firings *firings, struct gg_game *game)
{
    for (struct gg_firing *firing; (firing = firings->waiting);) {
        firings->waiting = firing->next;
        poll_captures(firing, game);
        if (firing->command)
            start_command(firing);
        destroy(firing);
    }
}

void gg_fail_run(struct gg_session *session, int exit_status)
{
    if (!session->exit_status)
        session->exit_status = exit_status;
}
