#include "monitor/modules/triggers/trigger.h"

#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "monitor/config/settings.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* As long as a trace goes on by default, so that no frame that is passed over goes unrecorded. */
#define DEFAULT_DELAY_NS (2 * GG_SECOND)
#define DEFAULT_MAX_TIMES 100
#define BLANKS " \t"

static int read_time(const char *argument, uint64_t *ns)
{
    return gg_parse_duration(argument, ns) ? 0 : gg_check_duration(argument, NULL);
}

static int read_hold(struct gg_trigger *trigger, const char *argument)
{
    return read_time(argument, &trigger->hold_ns);
}

static int read_warmup(struct gg_trigger *trigger, const char *argument)
{
    return read_time(argument, &trigger->warmup_ns);
}

static int read_delay(struct gg_trigger *trigger, const char *argument)
{
    return read_time(argument, &trigger->delay_ns);
}

static int read_times(struct gg_trigger *trigger, const char *argument)
{
    trigger->max_times = strcasecmp(argument, "unlimited") == 0 ? UINT64_MAX : 0;
    if (!argument[strspn(argument, "0123456789")])
        trigger->max_times = strtoull(argument, NULL, 10);
    if (!trigger->max_times)
        return gg_fail(EINVAL, "times takes a number from 1, or unlimited, not '%.60s'", argument);
    return 0;
}

static int read_repeat(struct gg_trigger *trigger, const char *argument)
{
    trigger->repeats = true;
    return *argument ? gg_fail(EINVAL, "repeat takes nothing; delay sets how often") : 0;
}

static int read_name(struct gg_trigger *trigger, const char *argument)
{
    if (!*argument || strlen(argument) >= sizeof trigger->name)
        return gg_fail(EINVAL, "a name has 1 to %zu bytes", sizeof trigger->name - 1);
    snprintf(trigger->name, sizeof trigger->name, "%s", argument);
    return 0;
}

int gg_read_exit_status(const char *text)
{
    char *end;
    long status = strtol(text, &end, 10);
    if (!*text)
        return GG_EXIT_TRIGGER_FAILED;
    if (*end || status < 1 || status > UINT8_MAX)
        return gg_fail(EINVAL, "'%.60s' is not an exit status from 1 to 255", text);
    return (int)status;
}

static int read_status(struct gg_trigger *trigger, const char *argument)
{
    trigger->exit_status = gg_read_exit_status(argument);
    return trigger->exit_status < 0 ? -1 : 0;
}

static const struct clause {
    const char *word;
    int (*read)(struct gg_trigger *trigger, const char *argument); /* NULL if it takes none */
    unsigned action;
} clauses[] = {
    {"hold", read_hold, 0},
    {"warmup", read_warmup, 0},
    {"delay", read_delay, 0},
    {"repeat", read_repeat, 0},
    {"times", read_times, 0},
    {"name", read_name, 0},
    {"trace", NULL, GG_TRIGGER_TRACE},
    {"capture", NULL, GG_TRIGGER_CAPTURE},
    {"screenshot", NULL, GG_TRIGGER_SCREENSHOT},
    {"quit", NULL, GG_TRIGGER_QUIT},
    {"fail", read_status, GG_TRIGGER_FAIL},
    {"run", NULL, GG_TRIGGER_RUN},
};

static int find_clause(const char *text, size_t length)
{
    const char *words[GG_COUNT(clauses)];
    for (size_t i = 0; i < GG_COUNT(clauses); i++)
        words[i] = clauses[i].word;
    char word[GG_ITEM_SIZE];
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    return gg_choose_word(word, words, GG_COUNT(words));
}

/* "; hold 1s; trace; run COMMAND", where the command is all the rest. */
static int read_clauses(struct gg_trigger *trigger, const char *text)
{
    for (unsigned seen = 0; *(text += strspn(text, ";" BLANKS));) {
        size_t length = strcspn(text, ";=" BLANKS);
        int index = find_clause(text, length);
        if (index < 0)
            return -1;
        const struct clause *clause = &clauses[index];
        if (seen & 1u << index)
            return gg_fail(EINVAL, "%s stands twice", clause->word);
        seen |= 1u << index;
        trigger->actions |= clause->action;
        text += length + strspn(text + length, "=" BLANKS);
        if (clause->action == GG_TRIGGER_RUN) {
            trigger->command = text;
            return *text && *text != ';' ? 0 : gg_fail(EINVAL, "a command must follow run");
        }
        char argument[GG_ITEM_SIZE];
        length = strcspn(text, ";");
        snprintf(argument, sizeof argument, "%.*s", (int)length, text);
        text += length;
        if (!clause->read && length)
            return gg_fail(EINVAL, "%s takes nothing; put a ; before '%.60s'", clause->word,
                           argument);
        if (clause->read && clause->read(trigger, gg_trim(argument)) < 0)
            return -1;
    }
    return 0;
}

static int read_text(struct gg_trigger *trigger, const char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strcspn(text, ";");
    trigger->text = strdup(text);
    trigger->condition = strndup(text, length);
    if (!trigger->text || !trigger->condition)
        return gg_fail_memory();
    trigger->formula = gg_formula_compile(gg_trim(trigger->condition));
    if (!trigger->formula || read_clauses(trigger, trigger->text + length) < 0)
        return -1;
    trigger->title = *trigger->name ? trigger->name : trigger->condition;
    if (!trigger->actions)
        trigger->actions = GG_TRIGGER_TRACE;
    size_t count = gg_formula_input_count(trigger->formula);
    trigger->indexes = calloc(count + 1, sizeof *trigger->indexes);
    trigger->severity = calloc(count + 1, sizeof *trigger->severity);
    return trigger->indexes && trigger->severity ? 0 : gg_fail_memory();
}

struct gg_trigger *gg_trigger_create(const char *text)
{
    struct gg_trigger *trigger = calloc(1, sizeof *trigger);
    if (!trigger) {
        gg_fail_memory();
        return NULL;
    }
    trigger->delay_ns = DEFAULT_DELAY_NS;
    trigger->max_times = DEFAULT_MAX_TIMES;
    if (read_text(trigger, text) == 0)
        return trigger;
    gg_trigger_destroy(trigger);
    return NULL;
}

void gg_trigger_destroy(struct gg_trigger *trigger)
{
    if (!trigger)
        return;
    gg_formula_destroy(trigger->formula);
    free(trigger->text);
    free(trigger->condition);
    free(trigger->indexes);
    free(trigger->severity);
    free(trigger);
}

/* Meters hold only metrics, so a raw counter or the elapsed time is given one. False for a name
 * that needs none. */
static bool needs_helper_metric(const char *input, char name[GG_ITEM_SIZE])
{
    snprintf(name, GG_ITEM_SIZE, "raw_%s", input);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    return strchr(input, '.') || strcmp(input, "elapsed_ns") == 0 ||
           strcmp(input, "elapsed_s") == 0;
}

void gg_trigger_request_metrics(struct gg_trigger *trigger, struct gg_game_metrics *metrics)
{
    trigger->has_metrics = true;
    for (size_t i = 0; i < gg_formula_input_count(trigger->formula); i++) {
        const char *input = gg_formula_input_name(trigger->formula, i);
        char name[GG_ITEM_SIZE];
        trigger->indexes[i] = needs_helper_metric(input, name)
                                  ? gg_game_metrics_define(metrics, name, input)
                                  : gg_game_metrics_add(metrics, input);
    }
}

int gg_check_trigger(const char *text, struct gpugauge_catalog *catalog)
{
    struct gg_trigger *trigger = gg_trigger_create(text);
    bool valid = trigger;
    for (size_t i = 0; valid && i < gg_formula_input_count(trigger->formula); i++) {
        const char *input = gg_formula_input_name(trigger->formula, i);
        char name[GG_ITEM_SIZE];
        valid = needs_helper_metric(input, name)
                    ? gpugauge_catalog_define(catalog, "condition", input) == 0
                    : gpugauge_catalog_find_metric(catalog, input) != NULL;
    }
    gg_trigger_destroy(trigger);
    return valid ? 0 : -1;
}

const struct gpugauge_value *gg_trigger_input(const struct gg_trigger *trigger, size_t input,
                                              const struct gpugauge_value *values)
{
    static const struct gpugauge_value undefined = {
        .number = NAN, .status = GPUGAUGE_UNSUPPORTED, .reason = "no metric file defines it"};
    return trigger->indexes[input] < 0 ? &undefined : &values[trigger->indexes[input]];
}

static bool is_permanent(enum gpugauge_status status)
{
    return status == GPUGAUGE_UNSUPPORTED || status == GPUGAUGE_DRIVER_TOO_OLD ||
           status == GPUGAUGE_PERMISSION || status == GPUGAUGE_IN_USE ||
           status == GPUGAUGE_NEEDS_GAME || status == GPUGAUGE_FAILED;
}

size_t gg_trigger_unmeasurable_input(struct gg_trigger *trigger,
                                     const struct gpugauge_value *values)
{
    for (size_t i = 0; i < gg_formula_input_count(trigger->formula); i++)
        trigger->severity[i] = is_permanent(gg_trigger_input(trigger, i, values)->status);
    size_t input = gg_formula_weakest_input(trigger->formula, trigger->severity);
    return input != GG_FORMULA_UNDEFINED && trigger->severity[input] ? input : GG_FORMULA_UNDEFINED;
}

struct trigger_inputs {
    const struct gg_trigger *trigger;
    const struct gpugauge_value *values;
};

static double fetch(void *context, size_t input)
{
    const struct trigger_inputs *inputs = context;
    return gg_trigger_input(inputs->trigger, input, inputs->values)->number;
}

struct gg_formula_result gg_trigger_evaluate(const struct gg_trigger *trigger,
                                             const struct gpugauge_value *values)
{
    return gg_formula_run(trigger->formula, fetch, &(struct trigger_inputs){trigger, values});
}

bool gg_trigger_step(struct gg_trigger *trigger, const struct gg_frame *frame, double value)
{
    /* What is unknown, like a frame that was lost, breaks a hold but does not count as false. */
    bool holds = !isnan(value) && value != 0;
    if (!trigger->holding || frame->lost_before)
        trigger->held_from_ns = frame->begin_ns;
    trigger->holding = holds;
    trigger->latched &= value != 0;
    trigger->true_frames += holds;
    trigger->false_frames += value == 0;
    trigger->unknown_frames += isnan(value) ? 1 : 0;

    if (!holds || frame->end_ns - trigger->held_from_ns < trigger->hold_ns ||
        (trigger->latched && !trigger->repeats) || trigger->times >= trigger->max_times ||
        (trigger->times && frame->end_ns - trigger->fired_ns < trigger->delay_ns))
        return false;
    trigger->latched = true;
    trigger->fired_ns = frame->end_ns;
    trigger->times++;
    return true;
}
