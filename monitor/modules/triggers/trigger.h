/* One trigger: its parsed text, and the state that decides in which frames it fires. */
#pragma once

#include "common/formula/formula.h"
#include "monitor/game/metrics.h"

#define GG_EXIT_TRIGGER_FAILED 90
#define GG_TRIGGER_NAME_SIZE 64

enum gg_trigger_action {
    GG_TRIGGER_TRACE = 1u << 0,
    GG_TRIGGER_CAPTURE = 1u << 1,
    GG_TRIGGER_SCREENSHOT = 1u << 2,
    GG_TRIGGER_RUN = 1u << 3,
    GG_TRIGGER_QUIT = 1u << 4,
    GG_TRIGGER_FAIL = 1u << 5,
};

struct gg_trigger {
    char *text;
    char *condition;
    struct gg_formula *formula;
    char name[GG_TRIGGER_NAME_SIZE]; /* or empty */
    const char *title;               /* the name, or else the condition */
    uint64_t hold_ns, warmup_ns, delay_ns;
    uint64_t max_times;
    bool repeats;
    unsigned actions; /* enum gg_trigger_action */
    int exit_status;
    const char *command; /* points into `text` */

    /* These two arrays have an element for each of the formula's inputs. */
    int *indexes; /* in the game's metrics, or -1 */
    unsigned *severity;

    bool has_metrics;

    bool holding; /* the condition has been true ever since `held_from_ns` */
    uint64_t held_from_ns;
    bool latched; /* the trigger has fired, and its condition has not been false since */
    uint64_t judged_until_ns; /* the end of the last frame given to gg_trigger_step() */
    uint64_t stall_begin_ns;  /* of the last stall that it fired in, or 0 */
    uint64_t fired_ns;
    uint64_t times;
    double slowest_ms; /* of the frame that it last fired in, and the worse stutters since */
    uint64_t true_frames, false_frames, unknown_frames;
};

/* NULL on failure, with the cause in gpugauge_last_error(). */
struct gg_trigger *gg_trigger_create(const char *text);
void gg_trigger_destroy(struct gg_trigger *trigger);
/* Adds the condition's inputs to `metrics`, which must not have started sampling. */
void gg_trigger_request_metrics(struct gg_trigger *trigger, struct gg_game_metrics *metrics);
/* Parses the argument of `fail`, which may be empty. Returns the exit status, or gg_fail(). */
int gg_read_exit_status(const char *text);
/* The `check` function of the trigger option. */
int gg_check_trigger(const char *text, struct gpugauge_catalog *catalog);

/* Below, `values` are one frame's, indexed like the game's metrics. */

/* The value of one of the formula's inputs. */
const struct gpugauge_value *gg_trigger_input(const struct gg_trigger *trigger, size_t input,
                                              const struct gpugauge_value *values);
/* An input that the condition needs and that cannot be measured, or GG_FORMULA_UNDEFINED. */
size_t gg_trigger_unmeasurable_input(struct gg_trigger *trigger,
                                     const struct gpugauge_value *values);
struct gg_formula_result gg_trigger_evaluate(const struct gg_trigger *trigger,
                                             const struct gpugauge_value *values);
/* Call it for each frame with the condition's value, NaN if unknown. True if the trigger fires. */
bool gg_trigger_step(struct gg_trigger *trigger, const struct gg_frame *frame, double value);
/* Call it after gg_trigger_step() has not fired. True if only the trigger's limits kept it from
 * firing, in a stutter that is slower than the frame that fired last and any such stutter since. */
bool gg_trigger_take_worse_stutter(struct gg_trigger *trigger, const struct gg_frame *frame);
/* As gg_trigger_step(), any number of times, for a stall. The frame is not counted. */
bool gg_trigger_step_stall(struct gg_trigger *trigger, const struct gg_frame *frame, double value);
