#include "cli/selftest/bursts.h"

#include "cli/selftest/load.h"
#include "cli/selftest/rules.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define METRIC "sm_pixel_occupancy_pct"
/* Lets the batches reach their size, and the GPU wake. */
#define WARM_UP_NS GG_SECOND
#define DRAWING_NS (2 * GG_SECOND)
#define FLUSH_TIMEOUT_NS (2 * GG_SECOND)
#define MIN_BURSTS 4
/* A sample's length, and as much again for the clock. */
#define SLACK_NS (2 * GG_MILLISECOND)
#define MIN_RISE_POINTS 0.05
#define MIN_SHARE_INSIDE 0.9

/* Pixel warps beyond those of the idle GPU, in percent times nanoseconds. */
struct burst_tally {
    double inside;
    double outside;
    uint64_t length_ns;
    size_t count;
    const char *missing; /* why a burst had no value */
};

bool gg_draw_bursts(const struct gpugauge_gpu *gpu)
{
    struct gg_load *load = gg_load_create(gpu, GG_LOAD_DRAWS);
    struct gg_load_batch batch;
    uint64_t begin_ns = gpugauge_now_ns() + WARM_UP_NS;
    bool is_drawing = load != NULL;
    while (is_drawing && gpugauge_now_ns() < begin_ns + DRAWING_NS) {
        is_drawing = gg_load_run(load, &batch);
        if (!is_drawing || batch.begin_ns < begin_ns)
            continue;
        printf("%" PRIu64 " %" PRIu64 "\n", batch.begin_ns, batch.begin_ns + batch.wall_ns);
        /* Pauses vary in length, so that no shift in time maps the bursts onto one another. */
        double pause_ns = (double)batch.wall_ns * g_random_double_range(1, 3) + 4.0 * SLACK_NS;
        g_usleep((gulong)(pause_ns / GG_MICROSECOND));
    }
    gg_load_destroy(load);
    return is_drawing;
}

/* Returns what the child printed, or NULL after failing the finding. */
static char *run_child(const struct gpugauge_gpu *gpu, struct gg_finding *finding)
{
    char *arguments[] = {"/proc/self/exe",
                         "selftest",
                         ("--" GG_DRAW_BURSTS_FLAG),
                         "--gpu",
                         (char *)gpugauge_gpu_id(gpu),
                         NULL};
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (g_spawn_sync(NULL, arguments, NULL, 0, NULL, NULL, &out, &err, &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return g_steal_pointer(&out);
    gg_finding_add(finding, GG_FAIL, "no other process could draw: %s",
                   err && *err ? g_strstrip(err) : error->message);
    return NULL;
}

static struct burst_tally add_up(const struct gg_trial *trial, size_t index, char *lines)
{
    struct gpugauge_value *values =
        g_new(struct gpugauge_value, gpugauge_sampler_metric_count(trial->sampler));
    double idle = gg_trial_idle_number(trial, index);
    struct burst_tally tally = {.missing = "too few bursts were drawn"};
    uint64_t pause_ns = 0;
    for (uint64_t begin_ns; (begin_ns = strtoull(lines, &lines, 10));) {
        /* A pause, and the burst after it. */
        const uint64_t times[] = {pause_ns, begin_ns - SLACK_NS,
                                  strtoull(lines, &lines, 10) + SLACK_NS};
        double amounts[2] = {NAN, NAN};
        for (size_t i = 0; i < 2 && pause_ns; i++) {
            if (gpugauge_sampler_read(trial->sampler, times[i], times[i + 1], values) < 0)
                break;
            amounts[i] = (values[index].number - idle) * (double)(times[i + 1] - times[i]);
            tally.missing = values[index].reason ? values[index].reason : tally.missing;
        }
        pause_ns = times[2];
        if (isnan(amounts[0] + amounts[1]))
            continue;
        tally.outside += amounts[0];
        tally.inside += amounts[1];
        tally.length_ns += times[2] - times[0];
        tally.count++;
    }
    g_free(values);
    return tally;
}

static void judge(struct gg_trial *trial, const struct burst_tally *tally)
{
    double total = tally->inside + tally->outside;
    if (tally->count < MIN_BURSTS) {
        gg_finding_add(&trial->sees_others, GG_FAIL, "no value: %s", tally->missing);
    } else if (total < MIN_RISE_POINTS * (double)tally->length_ns) {
        gg_finding_add(&trial->sees_others, GG_FAIL,
                       "pixel warps do not rise while another process draws");
    } else {
        gg_finding_add(&trial->sees_others, GG_PASS,
                       "pixel warps rise while another process draws");
        double share = GG_MIN(tally->inside / total, 1);
        gg_finding_add(&trial->sample_times, share >= MIN_SHARE_INSIDE ? GG_PASS : GG_FAIL,
                       "%.0f%% of the pixel warps lie within 2 ms of its %zu bursts", 100 * share,
                       tally->count);
    }
}

void gg_check_bursts(struct gg_trial *trial, const struct gpugauge_gpu *gpu)
{
    int index = gpugauge_sampler_add_metric(trial->sampler, METRIC);
    if (index < 0)
        return;
    const struct gpugauge_value *described = &trial->described[index];
    enum gpugauge_status status = described->status;
    if (status == GPUGAUGE_UNSUPPORTED || status == GPUGAUGE_PERMISSION ||
        status == GPUGAUGE_DRIVER_TOO_OLD || status == GPUGAUGE_IN_USE) {
        gg_finding_add_absence(&trial->sees_others, described);
        trial->sample_times = trial->sees_others;
        return;
    }
    if (*trial->load_error) {
        gg_finding_add(&trial->sees_others, GG_UNSUPPORTED, "%s", trial->load_error);
        trial->sample_times = trial->sees_others;
        return;
    }
    g_autofree char *lines = run_child(gpu, &trial->sees_others);
    if (lines) {
        gpugauge_sampler_flush(trial->sampler, FLUSH_TIMEOUT_NS);
        struct burst_tally tally = add_up(trial, (size_t)index, lines);
        judge(trial, &tally);
    }
    if (trial->sees_others.verdict != GG_PASS)
        gg_finding_add(&trial->sample_times, GG_FAIL, "no burst was seen to check them by");
}
