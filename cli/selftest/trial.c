#include "backends/core/gpu.h"
#include "cli/common/common.h"
#include "cli/selftest/bursts.h"
#include "cli/selftest/load.h"
#include "cli/selftest/selftest.h"
#include "common/base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Drivers average over up to a second, so each phase runs for longer before it is measured. */
#define SETTLE_NS (GG_PHASE_NS / 2)
#define MEASURE_NS (GG_PHASE_NS / 2)
#define FLUSH_TIMEOUT_NS (2 * GG_SECOND)
/* The load continues this long after the measured span, because samples that straddle its end count
 * towards it. */
#define TAIL_NS (300 * GG_MILLISECOND)

const char *const gg_phase_names[GG_PHASE_COUNT] = {"idle", "half", "full"};

static uint64_t cpu_time_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * GG_SECOND + (uint64_t)time.tv_nsec;
}

static void sleep_for(uint64_t ns)
{
    nanosleep(&(struct timespec){(time_t)(ns / GG_SECOND), (long)(ns % GG_SECOND)}, NULL);
}

static void record_load_error(struct gg_trial *trial)
{
    snprintf(trial->load_error, sizeof trial->load_error, "%s", gpugauge_last_error());
}

/* Applies the phase's load for `length_ns`, and returns the summed times of its batches. */
static struct gg_load_batch run_phase(struct gg_trial *trial, struct gg_load *load,
                                      enum gg_phase phase, uint64_t length_ns)
{
    struct gg_load_batch sum = {0};
    for (uint64_t end_ns = gpugauge_now_ns() + length_ns; gpugauge_now_ns() < end_ns;) {
        struct gg_load_batch batch;
        if (phase == GG_IDLE || *trial->load_error) {
            sleep_for(20 * GG_MILLISECOND);
        } else if (!gg_load_run(load, &batch)) {
            record_load_error(trial);
            trial->device_failed = true;
        } else {
            sum.gpu_ns += batch.gpu_ns;
            sum.wall_ns += batch.wall_ns;
            trial->best_timestamp_ratio =
                GG_MAX(trial->best_timestamp_ratio, (double)batch.gpu_ns / (double)batch.wall_ns);
            /* Pauses vary in length, so that sampling cannot alias with the batches. */
            if (phase == GG_HALF_LOAD)
                sleep_for(batch.wall_ns * (50 + batch.wall_ns / GG_MICROSECOND % 101) / 100);
        }
    }
    return sum;
}

static bool measure(struct gg_trial *trial, const struct gg_target *target, struct gg_load *load,
                    enum gg_phase phase)
{
    struct gg_measurement *measurement = &trial->phases[phase];
    run_phase(trial, load, phase, SETTLE_NS);
    uint64_t begin_ns = gpugauge_now_ns();
    uint64_t cpu_ns = cpu_time_ns();
    struct gg_load_batch sum = run_phase(trial, load, phase, MEASURE_NS);
    uint64_t end_ns = gpugauge_now_ns();
    measurement->cpu_cores = (double)(cpu_time_ns() - cpu_ns) / (double)(end_ns - begin_ns);
    measurement->busy_pct = 100 * (double)sum.gpu_ns / (double)(end_ns - begin_ns);
    if (sum.wall_ns)
        trial->timestamp_ratio = (double)sum.gpu_ns / (double)sum.wall_ns;

    run_phase(trial, load, phase, TAIL_NS);
    gpugauge_sampler_flush(trial->sampler, FLUSH_TIMEOUT_NS);
    return gg_recorder_mark_row(target->recorder, begin_ns, end_ns) &&
           gpugauge_sampler_read(trial->sampler, begin_ns, end_ns, measurement->values) == 0;
}

static bool start_sampler(struct gg_trial *trial, const struct gg_target *target,
                          const struct gpugauge_gpu *gpu)
{
    size_t count = gpugauge_catalog_metric_count(target->catalog);
    trial->described = calloc((1 + GG_PHASE_COUNT) * count, sizeof *trial->described);
    if (!trial->described) {
        gg_fail_memory();
        return false;
    }
    for (size_t i = 0; i < GG_PHASE_COUNT; i++)
        trial->phases[i].values = trial->described + (1 + i) * count;
    struct gpugauge_sampler *sampler =
        gpugauge_sampler_create(target->machine, gpu, target->catalog);
    trial->sampler = sampler;
    for (size_t i = 0; sampler && i < count; i++)
        gpugauge_sampler_add_metric(
            sampler, gpugauge_metric_name(gpugauge_catalog_metric_at(target->catalog, i)));
    if (!sampler || gpugauge_sampler_set_process(sampler, getpid()) < 0 ||
        gg_recorder_start_sampler(target->recorder, sampler) < 0)
        return false;
    gpugauge_sampler_flush(sampler, FLUSH_TIMEOUT_NS);
    for (size_t i = 0; i < count; i++)
        gpugauge_sampler_describe(sampler, i, &trial->described[i]);
    return true;
}

bool gg_trial_run(struct gg_trial *trial, const struct gg_target *target,
                  const struct gpugauge_gpu *gpu)
{
    static const char *const phase_labels[GG_PHASE_COUNT] = {"idle", "half load", "full load"};
    struct gg_load *load = gg_load_create(gpu, GG_LOAD_DISPATCHES);
    trial->device_failed = !load && errno == EIO;
    if (load)
        snprintf(trial->device, sizeof trial->device, "%s", gg_load_device_name(load));
    else
        record_load_error(trial);
    bool succeeded = start_sampler(trial, target, gpu);
    for (enum gg_phase phase = 0;
         succeeded && phase < GG_PHASE_COUNT && (phase == GG_IDLE || !*trial->load_error);
         phase++) {
        gg_message("%s: %s", gpu ? gpugauge_gpu_id(gpu) : "no GPU", phase_labels[phase]);
        succeeded = measure(trial, target, load, phase);
        if (succeeded && phase == GG_IDLE && gpu && gpu->vendor_id == GG_VENDOR_NVIDIA)
            gg_check_bursts(trial, gpu);
    }
    gg_load_destroy(load);
    return succeeded;
}

void gg_trial_finish(struct gg_trial *trial)
{
    gpugauge_sampler_destroy(trial->sampler);
    free(trial->described);
}
