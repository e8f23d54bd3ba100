#include "monitor/modules/overrides/verdict.h"

#include "common/base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* These are shares of the unchanged time. */
#define MIN_SAVING 0.05    /* an override that saves less has made no difference */
#define MAX_NO_SAVING 0.25 /* which cannot be said of one that may have saved this much */
#define MIN_BOTTLENECK 0.4
#define MAX_MIXED_PART 0.6 /* a load is not mixed if one part may be larger */
#define MAX_MIXED_NOISE 0.1
#define MIN_GPU_SHARE 0.5 /* below this, the GPU's time says little about the frame */
#define MAX_SHIFT 0.3     /* in frame time or draws, within one scene */

/* No driver takes this long over a draw call, so the time must go to the draw's vertices. */
#define MAX_CALL_MS 0.2

static const struct {
    const char *name;
    const char *phrase;
} bottlenecks[] = {
    [GG_BOTTLENECK_VERTICES] = {"vertices", "vertices"},
    [GG_BOTTLENECK_BLENDING] = {"blending", "blending and target bandwidth"},
    [GG_BOTTLENECK_SHADING] = {"pixel-shading", "pixel shading"},
    [GG_BOTTLENECK_TEXTURES] = {"textures", "textures"},
    [GG_BOTTLENECK_OTHER_GPU] = {"other-gpu-work", "GPU work that no override touches"},
    [GG_BOTTLENECK_CPU] = {"cpu", "the CPU"},
    [GG_BOTTLENECK_DRAW_CALLS] = {"draw-calls", "the driver's CPU time for draws"},
    [GG_BOTTLENECK_WAIT] = {"wait", "vsync, a limiter or another wait"},
    [GG_BOTTLENECK_MIXED] = {"mixed", "no single part"},
    [GG_BOTTLENECK_PIXELS] = {"pixels", "pixels"},
};

static const char *const timing_phrases[GG_TIMINGS] = {"the frame", "the GPU's time",
                                                       "the busiest thread's time"};

const char *gg_bottleneck_name(enum gg_bottleneck bottleneck)
{
    return bottlenecks[bottleneck].name;
}

const char *gg_doubt_name(enum gg_doubt doubt)
{
    static const char *const names[] = {[GG_DOUBT_NOISE] = "noise",
                                        [GG_DOUBT_SCENE_CHANGED] = "scene-changed",
                                        [GG_DOUBT_DRAWS_UNCHANGED] = "draws-unchanged",
                                        [GG_DOUBT_AMBIGUOUS] = "ambiguous",
                                        [GG_DOUBT_FEW_FRAMES] = "few-frames",
                                        [GG_DOUBT_STOPPED] = "stopped"};
    return names[doubt];
}

GG_PRINTF(3, 0)
static void write_text(struct gg_conclusion *conclusion, const char *opening, const char *format,
                       va_list arguments)
{
    char rest[sizeof conclusion->text];
    vsnprintf(rest, sizeof rest, format, arguments);
    gg_append(conclusion->text, sizeof conclusion->text, "%s: %s.", opening, rest);
}

struct gg_conclusion gg_cannot_tell(enum gg_doubt doubt, const char *format, ...)
{
    struct gg_conclusion conclusion = {.doubt = doubt};
    va_list arguments;
    va_start(arguments, format);
    write_text(&conclusion, "Cannot tell", format, arguments);
    va_end(arguments);
    return conclusion;
}

GG_PRINTF(2, 3)
static struct gg_conclusion bound_by(enum gg_bottleneck bottleneck, const char *format, ...)
{
    struct gg_conclusion conclusion = {.bottleneck = bottleneck, .text = "Bound by "};
    va_list arguments;
    va_start(arguments, format);
    write_text(&conclusion, bottlenecks[bottleneck].phrase, format, arguments);
    va_end(arguments);
    return conclusion;
}

static struct gg_conclusion too_noisy(void)
{
    return gg_cannot_tell(GG_DOUBT_NOISE, "the frame time varies too much by itself; hold the "
                                          "camera still, and close other programs");
}

static double low(struct gg_share share)
{
    return share.value - share.noise;
}

static double high(struct gg_share share)
{
    return share.value + share.noise;
}

static double unchanged_share(const struct gg_saving *saving)
{
    return (saving->draws.missed + saving->draws.spared) / fmax(saving->draws.all, 1);
}

static struct gg_conclusion bound_by_other_gpu_work(const struct gg_savings *savings)
{
    const bool has_draws = unchanged_share(&savings->of[GG_OVERRIDE_NO_DRAWS]) > 0;
    return bound_by(GG_BOTTLENECK_OTHER_GPU, "compute, copies%s",
                    has_draws ? ", clears, or the draws that were left unchanged" : " or clears");
}

/* The thread's own time goes on falling where vsync stops the frame time. */
static struct gg_conclusion bound_by_cpu(const struct gg_savings *savings)
{
    const struct gg_saving *no_draws = &savings->of[GG_OVERRIDE_NO_DRAWS];
    const bool has_cpu_time =
        no_draws->limit != GG_LIMIT_CPU && !isnan(no_draws->saved[GG_TIMING_CPU].value);
    const enum gg_timing timing = has_cpu_time ? GG_TIMING_CPU : GG_TIMING_FRAME;
    const struct gg_share saved = no_draws->saved[timing];
    const struct gg_draw_counts *draws = &savings->of[GG_OVERRIDE_NONE].draws;
    if (low(saved) > MIN_SAVING)
        return bound_by(saved.value > 0.5 && low(saved) > MIN_BOTTLENECK ? GG_BOTTLENECK_DRAW_CALLS
                                                                         : GG_BOTTLENECK_CPU,
                        "dropping %.0f draws saves %.0f%% of %s",
                        draws->all / fmax(draws->presents, 1), 100 * saved.value,
                        timing_phrases[timing]);
    if (unchanged_share(no_draws) > 0)
        return bound_by(GG_BOTTLENECK_CPU, "the game's own code, a limiter that spins, or the "
                                           "draws that were left unchanged");
    return bound_by(GG_BOTTLENECK_CPU, "the game's own code, or a limiter that spins");
}

/* The frames are as long without their draws, so whatever limits them then is the bottleneck. */
static struct gg_conclusion conclude_without_saving(const struct gg_savings *savings, bool software)
{
    const struct gg_saving *no_draws = &savings->of[GG_OVERRIDE_NO_DRAWS];
    if (high(no_draws->saved[GG_TIMING_FRAME]) > MAX_NO_SAVING)
        return too_noisy();
    if (no_draws->limit == GG_LIMIT_GPU)
        return bound_by_other_gpu_work(savings);
    if (no_draws->limit == GG_LIMIT_WAIT)
        return bound_by(GG_BOTTLENECK_WAIT, "without draws the frames are no faster, and neither "
                                            "the CPU nor the GPU is busy");
    if (no_draws->limit == GG_LIMIT_UNKNOWN)
        return gg_cannot_tell(GG_DOUBT_AMBIGUOUS, "dropping the draws saves nothing, and it is "
                                                  "not known what the frames wait for");
    if (software && unchanged_share(no_draws) > 0)
        return gg_cannot_tell(GG_DOUBT_DRAWS_UNCHANGED,
                              "no-draws left draws unchanged, and this driver draws on the CPU");
    return bound_by_cpu(savings);
}

/* Each override switches off a part of what the one before it does. So a part's cost is what its
 * override saves, less what the next one saves. */
struct part {
    enum gg_bottleneck bottleneck;
    enum gg_override override;
    struct gg_share share;
};

enum {
    PARTS = GG_TRIED_END - GG_OVERRIDE_NO_DRAWS
};

static struct gg_share at_least(struct gg_share share, struct gg_share bound)
{
    return share.value < bound.value ? bound : share;
}

static struct gg_share at_most(struct gg_share share, struct gg_share bound)
{
    return share.value > bound.value ? bound : share;
}

static struct gg_share less(struct gg_share whole, struct gg_share part)
{
    return (struct gg_share){whole.value - part.value, hypot(whole.noise, part.noise)};
}

/* Sorts the parts with the largest first, and returns the share that is not in draws. */
static struct gg_share split(const struct gg_savings *savings, enum gg_timing timing,
                             struct part parts[PARTS])
{
    struct gg_share saved[GG_TRIED_END];
    for (enum gg_override i = 0; i < GG_TRIED_END; i++) {
        saved[i] = savings->of[i].saved[timing];
        saved[i].value = fmax(saved[i].value, 0);
    }
    const struct gg_share pixels = saved[GG_OVERRIDE_SCISSOR];
    const struct gg_share draws = at_least(saved[GG_OVERRIDE_NO_DRAWS], pixels);
    const struct gg_share textures = at_most(saved[GG_OVERRIDE_SMALL_TEXTURES], pixels);
    /* A flat shader also saves vertex work, if the compiler drops the outputs that it ignores. */
    const struct gg_share shaders =
        at_least(at_most(saved[GG_OVERRIDE_FLAT_SHADER], pixels), textures);
    const struct part unsorted[PARTS] = {
        {GG_BOTTLENECK_VERTICES, GG_OVERRIDE_NO_DRAWS, less(draws, pixels)},
        {GG_BOTTLENECK_BLENDING, GG_OVERRIDE_SCISSOR, less(pixels, shaders)},
        {GG_BOTTLENECK_SHADING, GG_OVERRIDE_FLAT_SHADER, less(shaders, textures)},
        {GG_BOTTLENECK_TEXTURES, GG_OVERRIDE_SMALL_TEXTURES, textures},
    };
    for (size_t i = 0; i < PARTS; i++) {
        size_t place = i;
        for (; place > 0 && parts[place - 1].share.value < unsorted[i].share.value; place--)
            parts[place] = parts[place - 1];
        parts[place] = unsorted[i];
    }
    return (struct gg_share){1 - draws.value, draws.noise};
}

/* The two kinds are compared apart, so that many spared draws cannot hide a few missed ones. */
static bool leaves_more_draws(const struct gg_saving *saving, const struct gg_saving *other)
{
    const struct gg_draw_counts *a = &saving->draws, *b = &other->draws;
    const double scale = (1 + MAX_SHIFT) * fmax(a->all, 1) / fmax(b->all, 1);
    return a->missed > scale * b->missed || a->spared > scale * b->spared;
}

/* A part is what the next override does not save. So it looks too large if that override left
 * draws alone that no-draws drops, or has a cost of its own. One such draw may be the costliest. */
static struct gg_conclusion check_next_override(const struct gg_savings *savings,
                                                enum gg_timing timing, const struct part *part)
{
    const enum gg_override next = part->override + 1;
    if (next == GG_TRIED_END)
        return (struct gg_conclusion){0};
    const char *name = gg_override_name(next), *phrase = bottlenecks[part->bottleneck].phrase;
    const double unchanged = unchanged_share(&savings->of[next]);
    if (leaves_more_draws(&savings->of[next], &savings->of[GG_OVERRIDE_NO_DRAWS]))
        return gg_cannot_tell(
            GG_DOUBT_DRAWS_UNCHANGED,
            "it looks like %s, but the time may be in the %.0f%% of draws that %s "
            "left unchanged",
            phrase, ceil(100 * unchanged), name);
    if (high(savings->of[next].saved[timing]) < -MAX_NO_SAVING)
        return gg_cannot_tell(GG_DOUBT_AMBIGUOUS, "it looks like %s, but %s made the frames slower",
                              phrase, name);
    return (struct gg_conclusion){0};
}

/* Dropping a draw saves the driver's work for the call as well as its vertices. Frames of one
 * pixel may be waiting for either. */
static bool may_be_calls(const struct gg_savings *savings, enum gg_timing timing, bool software)
{
    if (!software &&
        (timing == GG_TIMING_GPU || savings->of[GG_OVERRIDE_SCISSOR].limit == GG_LIMIT_GPU))
        return false;
    const double share = savings->of[GG_OVERRIDE_NO_DRAWS].saved[timing].value -
                         savings->of[GG_OVERRIDE_SCISSOR].saved[timing].value;
    const struct gg_draw_counts *draws = &savings->of[GG_OVERRIDE_NONE].draws;
    return share * savings->unchanged_ms[timing] * draws->presents < MAX_CALL_MS * draws->all;
}

static struct gg_conclusion name_parts(const struct gg_savings *savings, enum gg_timing timing,
                                       bool or_calls, const struct part parts[PARTS], size_t count)
{
    char list[160] = "";
    double others = 1;
    for (size_t i = 0; i < count; i++) {
        const struct gg_conclusion doubt = check_next_override(savings, timing, &parts[i]);
        if (doubt.doubt)
            return doubt;
        gg_append(list, sizeof list, "%s%s%s %.0f%%", i ? ", " : "",
                  bottlenecks[parts[i].bottleneck].phrase,
                  or_calls && parts[i].bottleneck == GG_BOTTLENECK_VERTICES ? " or draw calls" : "",
                  100 * parts[i].share.value);
        others -= parts[i].share.value;
    }
    return bound_by(GG_BOTTLENECK_MIXED, "%s, the rest %.0f%% of %s", list, 100 * fmax(others, 0),
                    timing_phrases[timing]);
}

/* The time of all pixel work takes one measurement, so it may be sure where its parts are not. */
static struct gg_conclusion bound_by_pixels(const struct gg_savings *savings, enum gg_timing timing,
                                            const struct part parts[PARTS])
{
    char list[120] = "";
    for (const struct part *part = parts; part < parts + PARTS; part++) {
        if (part->bottleneck != GG_BOTTLENECK_VERTICES && low(part->share) > MIN_SAVING &&
            !check_next_override(savings, timing, part).doubt)
            gg_append(list, sizeof list, "%s%s about %.0f%%", *list ? ", " : " (",
                      bottlenecks[part->bottleneck].phrase, 100 * part->share.value);
    }
    return bound_by(GG_BOTTLENECK_PIXELS, "%.0f%% of %s%s%s",
                    100 * savings->of[GG_OVERRIDE_SCISSOR].saved[timing].value,
                    timing_phrases[timing], list, *list ? ")" : "");
}

/* Frame times stop falling at the CPU's time or at vsync, while the GPU's time goes on. */
static enum gg_timing choose_timing(const struct gg_savings *savings)
{
    bool has_gpu_times = savings->of[GG_OVERRIDE_NONE].limit != GG_LIMIT_CPU &&
                         savings->unchanged_ms[GG_TIMING_GPU] >
                             MIN_GPU_SHARE * savings->unchanged_ms[GG_TIMING_FRAME];
    for (enum gg_override i = GG_OVERRIDE_NO_DRAWS; i < GG_TRIED_END; i++)
        has_gpu_times &= !isnan(savings->of[i].saved[GG_TIMING_GPU].value);
    return has_gpu_times ? GG_TIMING_GPU : GG_TIMING_FRAME;
}

/* The share of the frame below that floor, in which any part may hide more of its time. */
static double hidden_share(const struct gg_savings *savings, enum gg_timing timing, bool or_calls)
{
    const struct gg_saving *floor =
        &savings->of[or_calls ? GG_OVERRIDE_SCISSOR : GG_OVERRIDE_NO_DRAWS];
    return timing == GG_TIMING_GPU || floor->limit == GG_LIMIT_GPU ? 0
                                                                   : 1 - floor->saved[timing].value;
}

static struct gg_conclusion conclude_from_parts(const struct gg_savings *savings, bool software)
{
    const enum gg_timing timing = choose_timing(savings);
    struct part parts[PARTS];
    const struct gg_share rest = split(savings, timing, parts), largest = parts[0].share;
    if (savings->of[GG_OVERRIDE_NO_DRAWS].limit == GG_LIMIT_GPU && low(rest) > 0.5)
        return bound_by_other_gpu_work(savings);
    const bool or_calls = may_be_calls(savings, timing, software);
    if (or_calls && parts[0].bottleneck == GG_BOTTLENECK_VERTICES && low(largest) > MIN_BOTTLENECK)
        return gg_cannot_tell(GG_DOUBT_AMBIGUOUS,
                              "without pixel work, %.0f%% of %s is left to vertices or to the "
                              "driver's work for many draws",
                              100 * largest.value, timing_phrases[timing]);

    const double hidden = hidden_share(savings, timing, or_calls);
    double rival = high(rest), noise = largest.noise;
    for (size_t i = 1; i < PARTS; i++) {
        const bool is_in_hidden =
            or_calls && hidden > 0 && parts[i].bottleneck == GG_BOTTLENECK_VERTICES;
        rival = fmax(rival, (is_in_hidden ? parts[i].share.noise : high(parts[i].share)) + hidden);
        noise = fmax(noise, parts[i].share.noise);
    }
    if (largest.value >= MIN_BOTTLENECK && low(largest) > rival) {
        const struct gg_conclusion doubt = check_next_override(savings, timing, &parts[0]);
        return doubt.doubt ? doubt
                           : bound_by(parts[0].bottleneck, "%.0f%% of %s", 100 * largest.value,
                                      timing_phrases[timing]);
    }
    size_t count = 0;
    while (count < PARTS && low(parts[count].share) > MIN_SAVING)
        count++;
    const bool is_hidden = largest.value + hidden > MAX_MIXED_PART && hidden > MIN_SAVING;
    const bool is_noisy = noise > MAX_MIXED_NOISE
                              ? count == 0 || largest.value + noise > MAX_MIXED_PART
                              : count == 0 && !is_hidden;
    if ((is_noisy || is_hidden) && low(savings->of[GG_OVERRIDE_SCISSOR].saved[timing]) > 0.5)
        return bound_by_pixels(savings, timing, parts);
    if (is_noisy)
        return too_noisy();
    if (is_hidden)
        return gg_cannot_tell(GG_DOUBT_AMBIGUOUS,
                              "the largest saving, %.0f%% of the frame, is in %s, but the CPU or a "
                              "limiter hides what the rest costs",
                              100 * largest.value,
                              parts[0].bottleneck == GG_BOTTLENECK_VERTICES && or_calls
                                  ? "vertices or draw calls"
                                  : bottlenecks[parts[0].bottleneck].phrase);
    return name_parts(savings, timing, or_calls, parts, count);
}

struct gg_conclusion gg_conclude(const struct gg_savings *savings, bool software)
{
    const struct gg_saving *unchanged = &savings->of[GG_OVERRIDE_NONE];
    if (savings->time_shift > MAX_SHIFT || savings->draws_shift > MAX_SHIFT)
        return gg_cannot_tell(GG_DOUBT_SCENE_CHANGED, "the scene or the machine's speed changed "
                                                      "during the experiment");
    const struct gg_share draws = savings->of[GG_OVERRIDE_NO_DRAWS].saved[GG_TIMING_FRAME];
    const struct gg_share pixels = savings->of[GG_OVERRIDE_SCISSOR].saved[GG_TIMING_FRAME];
    if (low(draws) <= MIN_SAVING && low(pixels) <= MIN_SAVING)
        return conclude_without_saving(savings, software);

    /* A game that culls by occlusion queries sees nothing under an override, and draws less. */
    for (enum gg_override i = GG_OVERRIDE_NO_DRAWS; i < GG_TRIED_END; i++) {
        if (gg_draws_shift(unchanged->draws, savings->of[i].draws, savings->rounds) > MAX_SHIFT)
            return gg_cannot_tell(GG_DOUBT_SCENE_CHANGED,
                                  "the game makes a different number of draws under %s",
                                  gg_override_name(i));
    }
    /* A thread also looks busy while it spins for the GPU, or does a software driver's work. */
    if (unchanged->limit != GG_LIMIT_CPU || low(pixels) > MIN_SAVING ||
        (software && draws.value > MIN_BOTTLENECK))
        return conclude_from_parts(savings, software);
    return high(pixels) > MAX_NO_SAVING ? too_noisy() : bound_by_cpu(savings);
}
