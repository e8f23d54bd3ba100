/* Makes a trigger from its text: "CONDITION; CLAUSE; CLAUSE". */
#include "monitor/modules/triggers/trigger.h"

#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "monitor/config/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Equals the default --trace-after, so frames ignored during the delay are still in the trace. */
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
    int (*read)(struct gg_trigger *trigger, const char *argument); /* NULL if no argument */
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

/* Parses "; hold 1s; trace; run COMMAND". The command extends to the end of the text. */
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
