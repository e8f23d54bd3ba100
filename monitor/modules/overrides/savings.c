#include "monitor/modules/overrides/savings.h"

#include "common/base/macros.h"

#include <math.h>
#include <stdlib.h>

/* A hitch is this many times as long as the frame at the 90th percentile. The median would not do,
 * because queued presents come in bursts of very short frames. */
#define HITCH_RATIO 3
#define MIN_KNOWN_SHARE 0.8
#define MIN_LIMIT_SHARE 0.6
#define MIN_NOISE 0.005

static double square(double number)
{
    return number * number;
}

static int compare_frame_times(const void *one, const void *other)
{
    const double a = ((const struct gg_timed_frame *)one)->ms[GG_TIMING_FRAME];
    const double b = ((const struct gg_timed_frame *)other)->ms[GG_TIMING_FRAME];
    return (a > b) - (a < b);
}

static double mean_ms(const struct gg_timed_frame *frames, size_t count, enum gg_timing timing)
{
    double known = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(frames[i].ms[timing])) {
            known++;
            sum += frames[i].ms[timing];
        }
    }
    return known >= MIN_KNOWN_SHARE * (double)count ? sum / known : NAN;
}

struct gg_stretch gg_stretch_of(struct gg_timed_frame *frames, size_t count)
{
    qsort(frames, count, sizeof *frames, compare_frame_times);
    const double usual_ms = frames[count - 1 - GG_MAX(count / 10, 1)].ms[GG_TIMING_FRAME];
    while (count > 2 && frames[count - 1].ms[GG_TIMING_FRAME] > HITCH_RATIO * usual_ms)
        count--;
    struct gg_stretch stretch = {.frames = count};
    for (enum gg_timing timing = 0; timing < GG_TIMINGS; timing++)
        stretch.ms[timing] = mean_ms(frames, count, timing);
    for (size_t i = 0; i < count; i++)
        stretch.limited[frames[i].limit]++;
    return stretch;
}

/* The variance of a stretch's mean, relative to that mean. It comes from the steps between
 * unchanged stretches, so it includes scatter, drift and whatever makes neighbouring frames alike.
 */
static double variance_between(const struct gg_stretch *stretches, size_t rounds,
                               enum gg_timing timing)
{
    const size_t steps = rounds * GG_STRETCHES_PER_ROUND / 2;
    double sum = 0;
    for (size_t i = 0; i < steps; i++)
        sum += square(log(stretches[2 * i + 2].ms[timing] / stretches[2 * i].ms[timing]));
    return sum / (double)steps / 2;
}

/* Student's t for 95%. A round's four steps overlap, and are worth 8/3 degrees of freedom. */
static double student_t(size_t rounds)
{
    static const double factors[] = {[2] = 2.52, 2.31, 2.21};
    return factors[GG_MIN(rounds, GG_COUNT(factors) - 1)];
}

/* Each stretch is compared with the mean of its two neighbours, which cancels a steady drift. */
static struct gg_share saved_share(const struct gg_stretch *stretches, size_t rounds,
                                   enum gg_override override, enum gg_timing timing)
{
    const double n = (double)rounds;
    double sum = 0, squares = 0;
    for (size_t i = 1; i < rounds * GG_STRETCHES_PER_ROUND; i += 2) {
        const struct gg_stretch *stretch = &stretches[i];
        if (stretch->override != override)
            continue;
        const double unchanged_ms = (stretch[-1].ms[timing] + stretch[1].ms[timing]) / 2;
        sum += stretch->ms[timing] / unchanged_ms;
        squares += square(stretch->ms[timing] / unchanged_ms);
    }
    const double ratio = sum / n, between = variance_between(stretches, rounds, timing);
    if (!isfinite(ratio + between))
        return (struct gg_share){NAN, NAN};
    /* A disturbance may scale with a frame or add to it, so a shorter frame is taken to be only
     * partly quieter. */
    const double expected = between * (fmax(ratio, square(ratio)) + square(ratio) / 2);
    const double across_rounds = (squares - square(sum) / n) / (n - 1);
    const double variance = fmax(expected, across_rounds);
    return (struct gg_share){1 - ratio, fmax(student_t(rounds) * sqrt(variance / n), MIN_NOISE)};
}

static void add_draws(struct gg_draw_counts *sum, struct gg_draw_counts counts)
{
    sum->presents += counts.presents;
    sum->all += counts.all;
    sum->spared += counts.spared;
    sum->missed += counts.missed;
}

static struct gg_saving saving_of(const struct gg_stretch *stretches, size_t rounds,
                                  enum gg_override override)
{
    struct gg_saving saving = {0};
    size_t limited[GG_LIMIT_WAIT + 1] = {0};
    for (size_t i = 0; i <= rounds * GG_STRETCHES_PER_ROUND; i++) {
        if (stretches[i].override != override)
            continue;
        saving.frames += stretches[i].frames;
        add_draws(&saving.draws, stretches[i].draws);
        for (size_t limit = 0; limit < GG_COUNT(limited); limit++)
            limited[limit] += stretches[i].limited[limit];
    }
    for (enum gg_limit limit = 0; limit <= GG_LIMIT_WAIT; limit++) {
        if ((double)limited[limit] >= MIN_LIMIT_SHARE * (double)saving.frames)
            saving.limit = limit;
    }
    for (enum gg_timing timing = 0; override != GG_OVERRIDE_NONE && timing < GG_TIMINGS; timing++)
        saving.saved[timing] = saved_share(stretches, rounds, override, timing);
    return saving;
}

/* The counters are read in mid-frame, so each stretch may have a frame's draws too many or few. */
double gg_draws_shift(struct gg_draw_counts one, struct gg_draw_counts other, size_t stretches)
{
    const double slack = (double)stretches;
    if (one.presents <= slack || other.presents <= slack || one.all + other.all == 0)
        return 0;
    const double more = one.all / (one.presents + slack) / (other.all / (other.presents - slack));
    const double fewer = other.all / (other.presents + slack) / (one.all / (one.presents - slack));
    return fmax(fmax(more, fewer) - 1, 0);
}

static void compare_halves(struct gg_savings *savings, const struct gg_stretch *stretches)
{
    const size_t last = savings->rounds * GG_STRETCHES_PER_ROUND, per_half = last / 4;
    double early_ms = 0, late_ms = 0;
    struct gg_draw_counts early = {0}, late = {0};
    for (size_t i = 0; i < 2 * per_half; i += 2) {
        early_ms += stretches[i].ms[GG_TIMING_FRAME];
        late_ms += stretches[last - i].ms[GG_TIMING_FRAME];
        add_draws(&early, stretches[i].draws);
        add_draws(&late, stretches[last - i].draws);
    }
    savings->time_shift = fmax(early_ms, late_ms) / fmin(early_ms, late_ms) - 1;
    savings->draws_shift = gg_draws_shift(early, late, per_half);
}

struct gg_savings gg_savings_of(const struct gg_stretch *stretches, size_t rounds)
{
    struct gg_savings savings = {.rounds = rounds};
    const size_t unchanged = rounds * GG_STRETCHES_PER_ROUND / 2 + 1;
    for (size_t i = 0; i < unchanged; i++) {
        for (enum gg_timing timing = 0; timing < GG_TIMINGS; timing++)
            savings.unchanged_ms[timing] += stretches[2 * i].ms[timing] / (double)unchanged;
    }
    for (enum gg_override override = 0; override < GG_TRIED_END; override++)
        savings.of[override] = saving_of(stretches, rounds, override);
    compare_halves(&savings, stretches);
    return savings;
}
