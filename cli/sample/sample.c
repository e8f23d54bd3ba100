#include "cli/sample/sample.h"

#include "cli/common/common.h"
#include "common/base/text.h"
#include "common/tool/signals.h"
#include "counters/sampler/internal.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FLUSH_TIMEOUT_NS GG_SECOND
/* Rows that are further behind than this, as after Ctrl-Z, are skipped. */
#define MAX_LAG_NS (3 * GG_SECOND)

static bool add_set(struct gg_rows *rows, const struct gpugauge_catalog *catalog, const char *name)
{
    const struct gpugauge_set *set = gpugauge_catalog_find_set(catalog, name);
    for (size_t i = 0; set && i < gpugauge_set_metric_count(set); i++) {
        const struct gpugauge_metric *metric = gpugauge_set_metric_at(set, i);
        if (gpugauge_set_has_for_gpu(set, metric, gg_sampler_get_setup(rows->sampler).gpu) &&
            !gg_rows_add_metric(rows, gpugauge_metric_name(metric)))
            return false;
    }
    return set != NULL;
}

static bool add_list(struct gg_rows *rows, const char *list)
{
    g_autofree char *copy = g_strdup(list);
    for (char *remaining = copy, *name; (name = gg_next_item(&remaining, ", "));) {
        if (!gg_rows_add_metric(rows, name) ||
            gpugauge_sampler_demand_metric(rows->sampler, name) < 0)
            return false;
    }
    return true;
}

static bool choose_metrics(struct gg_rows *rows, const struct gg_sampling *sampling)
{
    const struct gpugauge_catalog *catalog = sampling->target.catalog;
    if (sampling->set || sampling->metrics)
        return (!sampling->set || add_set(rows, catalog, sampling->set)) &&
               (!sampling->metrics || add_list(rows, sampling->metrics));
    if (!sampling->target.player && !sampling->defaults_to_all)
        return add_set(rows, catalog, "default");
    for (size_t i = 0;; i++) {
        const struct gpugauge_metric *metric = sampling->target.player
                                                   ? gpugauge_sampler_metric_at(rows->sampler, i)
                                                   : gpugauge_catalog_metric_at(catalog, i);
        if (!metric || !gg_rows_add_metric(rows, gpugauge_metric_name(metric)))
            return !metric;
    }
}

/* False if a stop signal came first. */
static bool sleep_until(uint64_t time_ns, int signals)
{
    do {
        if (gg_signals_wait_for_stop(signals, -1, time_ns))
            return false;
    } while (gpugauge_now_ns() < time_ns);
    return true;
}

/* Rows end at exact multiples of the interval. If flushing a source takes longer than the interval,
 * several rows are printed at once. */
static bool print_rows(struct gg_rows *rows, const struct gg_sampling *sampling)
{
    uint64_t interval_ns = sampling->interval_ns;
    gpugauge_sampler_flush(rows->sampler, FLUSH_TIMEOUT_NS);
    uint64_t start_ns = gpugauge_now_ns();
    uint64_t end_ns = start_ns;
    uint64_t flushed_ns = start_ns;
    for (uint64_t row = 0; row < sampling->count || !sampling->count; row++) {
        end_ns += interval_ns;
        if (!sleep_until(end_ns, sampling->signals))
            break;
        uint64_t now_ns = gpugauge_now_ns();
        if (now_ns - end_ns > MAX_LAG_NS)
            end_ns += (now_ns - end_ns) / interval_ns * interval_ns;
        if (flushed_ns < end_ns) {
            gpugauge_sampler_flush(rows->sampler, FLUSH_TIMEOUT_NS);
            flushed_ns = now_ns;
        }
        if (!gg_recorder_mark_row(sampling->target.recorder, end_ns - interval_ns, end_ns) ||
            !gg_rows_print(rows, start_ns, end_ns - interval_ns, end_ns))
            return false;
    }
    return true;
}

static bool sample_live(struct gg_rows *rows, const struct gg_sampling *sampling)
{
    struct gpugauge_sampler *sampler = rows->sampler;
    return choose_metrics(rows, sampling) &&
           gpugauge_sampler_set_process(sampler, sampling->pid) == 0 &&
           gpugauge_sampler_keep_history(sampler, sampling->interval_ns + 2 * MAX_LAG_NS) == 0 &&
           gg_recorder_start_sampler(sampling->target.recorder, sampler) == 0 &&
           gg_rows_begin(rows) && print_rows(rows, sampling);
}

static bool replay(struct gg_rows *rows, const struct gg_sampling *sampling)
{
    struct gg_player *player = sampling->target.player;
    bool succeeded = gg_player_set_up_sampler(player, rows->sampler) &&
                     choose_metrics(rows, sampling) &&
                     gg_player_start_sampler(rows->sampler) == 0 && gg_rows_begin(rows);
    uint64_t start_ns = 0;
    uint64_t begin_ns;
    uint64_t end_ns;
    for (uint64_t row = 0; succeeded && (row < sampling->count || !sampling->count) &&
                           gg_player_next_row(player, rows->sampler, &begin_ns, &end_ns);
         row++) {
        start_ns = row ? start_ns : begin_ns;
        succeeded = gg_rows_print(rows, start_ns, begin_ns, end_ns);
    }
    return succeeded;
}

static bool choose_gpu(const struct gg_sampling *sampling, const struct gpugauge_gpu **gpu)
{
    const struct gg_target *target = &sampling->target;
    for (size_t i = 0;
         target->player && !sampling->gpu && (*gpu = gpugauge_machine_gpu_at(target->machine, i));
         i++) {
        if (gg_player_enter_section(target->player, "samples", *gpu))
            return true;
    }
    return gg_choose_gpu(target->machine, sampling->gpu, gpu);
}

static bool sample_gpu(const struct gg_sampling *sampling, const struct gpugauge_gpu *gpu)
{
    const struct gg_target *target = &sampling->target;
    struct gg_rows rows = {.sampler =
                               gpugauge_sampler_create(target->machine, gpu, target->catalog),
                           .format = sampling->format};
    bool done = rows.sampler && (target->player ? replay : sample_live)(&rows, sampling);
    if (!done)
        gg_message("%s", gpugauge_last_error());
    gg_rows_finish(&rows);
    gpugauge_sampler_destroy(rows.sampler);
    return done;
}

bool gg_sampling_run(struct gg_sampling *sampling)
{
    /* Reading a metric file from a pipe may block, so Ctrl-C must still work then. */
    if (!gg_target_load_catalog(&sampling->target))
        return false;
    /* A replay never waits for signals, so they keep their default action. */
    sampling->signals = -1;
    if (!sampling->target.replay && (sampling->signals = gg_signals_watch()) < 0) {
        gg_message("%s", gpugauge_last_error());
        gg_target_finish(&sampling->target);
        return false;
    }
    const struct gpugauge_gpu *gpu;
    bool done = gg_target_open(&sampling->target) && choose_gpu(sampling, &gpu) &&
                sample_gpu(sampling, gpu);
    if (sampling->signals >= 0)
        close(sampling->signals);
    return gg_target_finish(&sampling->target) && done;
}
