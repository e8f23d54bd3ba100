/* Evaluates a trigger's condition in each frame, and decides when the trigger fires. */
#include "monitor/modules/triggers/trigger.h"

#include "monitor/config/settings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A game samples only metrics, so a raw counter or the elapsed time needs a helper metric. Writes
 * that metric's name, and returns false if `input` needs none. */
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

static bool fire_if_due(struct gg_trigger *trigger, uint64_t held_from_ns,
                        const struct gg_frame *frame)
{
    const uint64_t now_ns = frame->end_ns;
    if (now_ns - held_from_ns < trigger->hold_ns || (trigger->latched && !trigger->repeats) ||
        trigger->times >= trigger->max_times ||
        (trigger->times && now_ns < trigger->fired_ns + trigger->delay_ns))
        return false;
    trigger->latched = true;
    trigger->fired_ns = now_ns;
    trigger->slowest_ms = frame->frame_ms;
    trigger->times++;
    return true;
}

bool gg_trigger_step(struct gg_trigger *trigger, const struct gg_frame *frame, double value)
{
    /* An unknown value or a lost frame restarts the hold time, but does not count as false. */
    bool holds = !isnan(value) && value != 0;
    if (!trigger->holding || frame->lost_before)
        trigger->held_from_ns = frame->begin_ns;
    trigger->holding = holds;
    trigger->judged_until_ns = frame->end_ns;
    /* The frames just before a stall may come after it has fired, and must not rearm the trigger.
     */
    if (!trigger->stall_begin_ns || frame->end_ns > trigger->stall_begin_ns)
        trigger->latched &= value != 0;
    trigger->true_frames += holds;
    trigger->false_frames += value == 0;
    trigger->unknown_frames += isnan(value) ? 1 : 0;
    return holds && fire_if_due(trigger, trigger->held_from_ns, frame);
}

bool gg_trigger_take_worse_stutter(struct gg_trigger *trigger, const struct gg_frame *frame)
{
    if (!trigger->times || !trigger->holding || frame->frame_ms <= trigger->slowest_ms)
        return false;
    /* A stall that it fired in has only grown. */
    const bool has_fired = frame->begin_ns == trigger->stall_begin_ns;
    const bool is_worse = !has_fired && frame->stutter.cause != GG_CAUSE_NONE &&
                          frame->end_ns - trigger->held_from_ns >= trigger->hold_ns;
    if (has_fired || is_worse)
        trigger->slowest_ms = frame->frame_ms;
    return is_worse;
}

bool gg_trigger_step_stall(struct gg_trigger *trigger, const struct gg_frame *frame, double value)
{
    const bool continues = trigger->holding && trigger->judged_until_ns == frame->begin_ns;
    if (isnan(value) || value == 0 ||
        !fire_if_due(trigger, continues ? trigger->held_from_ns : frame->begin_ns, frame))
        return false;
    trigger->stall_begin_ns = frame->begin_ns;
    return true;
}
