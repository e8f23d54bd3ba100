#include "monitor/modules/overrides/experiment.h"

#include "common/tool/json.h"

#include <math.h>

/* After a switch, shaders compile, the queue of frames changes its length and clocks adapt. */
#define SETTLING_NS (80 * GG_MILLISECOND)
#define OVERRIDDEN_MS 500
#define UNCHANGED_MS 250
#define MIN_FRAMES 6
#define STRETCH_TIMEOUT_NS (20 * GG_SECOND)
/* The hooks take up an override within a few frames, if the game draws at all. */
#define SWITCH_TIMEOUT_NS (3 * GG_SECOND)
#define SWITCH_TIMEOUT_FRAMES 30

void gg_experiment_start(struct gg_experiment *experiment, bool software, uint64_t now_ns)
{
    *experiment = (struct gg_experiment){.software = software, .open.asked_ns = now_ns};
}

/* Every other round runs backwards, so that nothing periodic in the game favours one override. */
enum gg_override gg_experiment_override(const struct gg_experiment *experiment)
{
    if (experiment->count % 2 == 0)
        return GG_OVERRIDE_NONE;
    const size_t place = experiment->count % GG_STRETCHES_PER_ROUND / 2;
    const bool backwards = experiment->count / GG_STRETCHES_PER_ROUND % 2;
    return (enum gg_override)(backwards ? GG_TRIED_END - 1 - place : GG_OVERRIDE_NO_DRAWS + place);
}

void gg_experiment_end(struct gg_experiment *experiment, struct gg_conclusion conclusion)
{
    if (experiment->finished)
        return;
    experiment->finished = true;
    experiment->conclusion = conclusion;
}

/* The rounds before a change of scene are dropped. More rounds follow while they may help. */
static void judge(struct gg_experiment *experiment, size_t rounds)
{
    struct gg_conclusion conclusion = {.doubt = GG_DOUBT_SCENE_CHANGED};
    for (size_t first = 0;
         conclusion.doubt == GG_DOUBT_SCENE_CHANGED && first + GG_MIN_ROUNDS <= rounds; first++) {
        experiment->savings =
            gg_savings_of(&experiment->stretches[first * GG_STRETCHES_PER_ROUND], rounds - first);
        conclusion = gg_conclude(&experiment->savings, experiment->software);
    }
    const bool may_improve = conclusion.doubt == GG_DOUBT_NOISE ||
                             conclusion.doubt == GG_DOUBT_SCENE_CHANGED ||
                             conclusion.bottleneck == GG_BOTTLENECK_MIXED ||
                             conclusion.bottleneck == GG_BOTTLENECK_PIXELS;
    if (may_improve && rounds < GG_MAX_ROUNDS)
        return;
    experiment->has_savings = true;
    gg_experiment_end(experiment, conclusion);
}

static void close_stretch(struct gg_experiment *experiment, const struct gg_draw_counters *counters,
                          uint64_t now_ns)
{
    struct gg_stretch stretch = gg_stretch_of(experiment->frames, experiment->open.count);
    stretch.override = gg_experiment_override(experiment);
    stretch.draws = gg_draws_between(&experiment->open.counters, counters, stretch.override);
    experiment->stretches[experiment->count++] = stretch;
    experiment->open = (struct gg_open_stretch){.asked_ns = now_ns};
    if (experiment->count % GG_STRETCHES_PER_ROUND == 1)
        judge(experiment, experiment->count / GG_STRETCHES_PER_ROUND);
}

/* Once the switch has shown, frames without draws count too: a translator's presents may lag its
 * submits, so that one frame has the draws of several. */
static bool has_settled(struct gg_open_stretch *open, enum gg_override override,
                        const struct gg_frame *frame)
{
    const uint32_t wanted = override == GG_OVERRIDE_NONE ? 0 : 1u << override;
    if (frame->overrides & ~wanted) {
        *open = (struct gg_open_stretch){.asked_ns = open->asked_ns};
        return false;
    }
    if (!open->switched_ns) {
        open->waited_frames++;
        open->switched_ns =
            frame->overrides == wanted && frame->end_ns > open->asked_ns ? frame->end_ns : 0;
        return false;
    }
    return ++open->settled_frames >= GG_SETTLING_FRAMES &&
           frame->begin_ns >= open->switched_ns + SETTLING_NS;
}

void gg_experiment_add_frame(struct gg_experiment *experiment, const struct gg_frame *frame,
                             const struct gg_draw_counters *counters, uint64_t now_ns)
{
    if (experiment->width &&
        (frame->width != experiment->width || frame->height != experiment->height))
        gg_experiment_end(experiment,
                          gg_cannot_tell(GG_DOUBT_SCENE_CHANGED, "the window's size changed"));
    experiment->width = frame->width;
    experiment->height = frame->height;
    struct gg_open_stretch *open = &experiment->open;
    const enum gg_override override = gg_experiment_override(experiment);
    if (experiment->finished || !has_settled(open, override, frame) || !(frame->frame_ms > 0) ||
        frame->flags & GG_FRAME_OVERHEAD)
        return;
    if (open->count == 0)
        open->counters = *counters;
    experiment->frames[open->count++] = (struct gg_timed_frame){
        {frame->frame_ms, frame->gpu_busy_ms, frame->cpu_busy_ms}, frame->limit};
    open->ms += frame->frame_ms;
    const double wanted_ms = override == GG_OVERRIDE_NONE ? UNCHANGED_MS : OVERRIDDEN_MS;
    if ((open->count >= MIN_FRAMES && open->ms >= wanted_ms) ||
        open->count == GG_MAX_STRETCH_FRAMES)
        close_stretch(experiment, counters, now_ns);
}

void gg_experiment_tick(struct gg_experiment *experiment, uint64_t now_ns)
{
    const struct gg_open_stretch *open = &experiment->open;
    if (!open->switched_ns && open->waited_frames > SWITCH_TIMEOUT_FRAMES &&
        now_ns > open->asked_ns + SWITCH_TIMEOUT_NS)
        gg_experiment_end(experiment,
                          gg_cannot_tell(GG_DOUBT_DRAWS_UNCHANGED,
                                         "the game makes no draws that %s reaches",
                                         gg_override_name(gg_experiment_override(experiment))));
    if (now_ns > open->asked_ns + STRETCH_TIMEOUT_NS)
        gg_experiment_end(experiment,
                          gg_cannot_tell(GG_DOUBT_FEW_FRAMES, "too few frames came in %d s",
                                         (int)(STRETCH_TIMEOUT_NS / GG_SECOND)));
}

static void put_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, gg_json_number(number));
}

static json_t *describe_saving(const struct gg_savings *savings, enum gg_override override)
{
    static const char *const keys[GG_TIMINGS][3] = {
        {"frame_ms", "saved_ms", "noise_ms"},
        {"gpu_busy_ms", "gpu_saved_ms", "gpu_noise_ms"},
        {"cpu_busy_ms", "cpu_saved_ms", "cpu_noise_ms"}};
    const struct gg_saving *saving = &savings->of[override];
    const bool is_changed = override != GG_OVERRIDE_NONE;
    json_t *object = json_pack("{s:s, s:I, s:s?}", "name", gg_override_name(override), "frames",
                               (json_int_t)saving->frames, "limit",
                               saving->limit ? gg_limit_name(saving->limit) : NULL);
    for (enum gg_timing timing = 0; timing < GG_TIMINGS; timing++) {
        const double ms = savings->unchanged_ms[timing];
        put_number(object, keys[timing][0], ms * (1 - saving->saved[timing].value));
        if (is_changed) {
            put_number(object, keys[timing][1], ms * saving->saved[timing].value);
            put_number(object, keys[timing][2], ms * saving->saved[timing].noise);
        }
    }
    const struct gg_draw_counts *draws = &saving->draws;
    put_number(object, "draws_per_frame", draws->presents > 0 ? draws->all / draws->presents : NAN);
    if (is_changed) {
        put_number(object, "spared_pct", draws->all > 0 ? 100 * draws->spared / draws->all : NAN);
        put_number(object, "missed_pct", draws->all > 0 ? 100 * draws->missed / draws->all : NAN);
    }
    return object;
}

json_t *gg_experiment_describe(const struct gg_experiment *experiment)
{
    const struct gg_conclusion *conclusion = &experiment->conclusion;
    const struct gg_savings *savings = experiment->has_savings ? &experiment->savings : NULL;
    json_t *overrides = json_array();
    for (enum gg_override i = GG_OVERRIDE_NO_DRAWS; savings && i < GG_TRIED_END; i++)
        json_array_append_new(overrides, describe_saving(savings, i));
    return json_pack(
        "{s:b, s:s?, s:s?, s:s?, s:I, s:o?, s:o}", "running", !experiment->finished, "bottleneck",
        gg_bottleneck_name(conclusion->bottleneck), "doubt", gg_doubt_name(conclusion->doubt),
        "conclusion", experiment->finished ? conclusion->text : NULL, "rounds",
        (json_int_t)(savings ? savings->rounds : 0), "unchanged",
        savings ? describe_saving(savings, GG_OVERRIDE_NONE) : NULL, "overrides", overrides);
}
