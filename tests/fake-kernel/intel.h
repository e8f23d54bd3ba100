/* The Intel GPU behind the fake i915 and xe drivers. It shares no code with the backend.
 *
 * Settings, with their defaults:
 *   busy=0.5 eu_active=0.4 eu_stall=0.2 eu_occupancy=0.6   shares of the clocks
 *   pixels_hz=4e8       pixels written; any other counter N grows by (N + 1) million a second
 *   clock_mhz=1000 throttle=pl1
 *   idle=0.25           share of time in RC6, which an OA stream or an engine event of xe prevents
 *   awake=1             share of each 1/60 s outside RC6; the clock reads 0 in the rest
 *   drift_ppm=0         of the GPU's timestamp, which wraps half a second after plugging
 *   capable=0           CAP_PERFMON; paranoid=1 and perf_paranoid=2 are the sysctls at plugging
 *   lose_reports=0      while 1, reports are lost
 *   overflow=0          each change overflows the ring
 *   counters_wrap=0     1 sets xe's status bit for that, anew with each report
 *   resets=0            each change stops the unit, as a reset or a system suspend does
 *   clock_back_s=0      taken off the GPU's timestamp
 *   context_switches=0  1 adds a report between any two
 *   dead=none           eu or all: those counters never move
 *   skew_s=0            added to the time in reports
 *   no_oa=0 perf_revision=7 refuse_removal=0
 *   old_guc=0           1 leaves out xe's engine events
 *   vram_used_mib=1500  of a card's 8192; old_regions=1 makes xe hide it without CAP_PERFMON
 *   power_w=8           in a card's hwmon, or in RAPL beside package_w=20; no_rapl=0
 *   powercap_readable=0 wrap_j=1000   powercap's counters start that far short of wrapping
 *   fan_rpm=1000
 */
#pragma once

#include "tests/fake-kernel/kernel.h"

struct fake_intel_chip {
    uint16_t device_id;
    unsigned version;                         /* times 100 */
    unsigned slices, subslices, eus, threads; /* each per unit of the field before it */
    unsigned engine_hz, oa_hz;
};

const struct fake_intel_chip *fake_intel_chip(const struct fake_gpu *gpu);
unsigned fake_intel_engine_count(const struct fake_gpu *gpu, unsigned gt, unsigned engine_class);
bool fake_intel_has_media_gt(const struct fake_gpu *gpu);
bool fake_intel_is_discrete(const struct fake_gpu *gpu);
#define FAKE_INTEL_VRAM_BYTES (UINT64_C(8) << 30)
uint64_t fake_intel_vram_used_bytes(const struct fake_gpu *gpu);
/* The command streamer's timestamp, which has 36 bits before Xe2. */
uint64_t fake_intel_engine_ticks(const struct fake_gpu *gpu, uint64_t ns);
uint64_t fake_intel_oa_ticks(const struct fake_gpu *gpu, uint64_t ns);
uint64_t fake_intel_oa_ticks_to_ns(const struct fake_gpu *gpu, uint64_t ticks);
/* Seconds of work since plugging. The render engine follows `busy`; the others work less. */
double fake_intel_busy_s(const struct fake_gpu *gpu, unsigned engine_class);
/* For the files clock, idle0, idle1, throttled, those named after a throttle reason, and those of
 * fake_intel_add_power. */
int fake_intel_show(struct fake_gpu *gpu, const char *name, FILE *page);
extern const char *const fake_intel_throttle_reasons[8];

/* Sleep and energy */

struct fake_forcewake {
    int file; /* -1 for none */
    unsigned gt;
};

struct fake_forcewake fake_forcewake_get(struct fake_gpu *gpu, unsigned gt);
void fake_forcewake_put(struct fake_gpu *gpu, struct fake_forcewake hold);
/* Seconds in RC6 since plugging. */
double fake_intel_idle_s(struct fake_gpu *gpu, unsigned gt);
/* Adds hwmon to a card, and RAPL to built-in graphics. */
void fake_intel_add_power(struct fake_gpu *gpu);
int fake_intel_show_power(struct fake_gpu *gpu, const char *name, FILE *page);
bool fake_intel_is_rapl_event(const struct fake_gpu *gpu, const struct perf_event_attr *event);
long fake_intel_open_rapl_event(struct fake_gpu *gpu, const struct perf_event_attr *event);

/* Configs */

enum fake_oa_list {
    FAKE_OA_MUX = 1,
    FAKE_OA_BOOLEAN = 2,
    FAKE_OA_FLEX = 4
};

struct fake_oa_config {
    char uuid[37]; /* empty when its id is free */
    bool has_mux_program;
    uint32_t flex[7];
    uint32_t pec_events[64];
};

bool fake_oa_is_allowed(struct fake_gpu *gpu);
/* Stores address and value pairs. False if an address is on none of the whitelists in `lists`. */
bool fake_oa_add_writes(const struct fake_gpu *gpu, struct fake_oa_config *config, unsigned lists,
                        uint64_t pairs, uint32_t count);
long fake_oa_add_config(struct fake_gpu *gpu, struct fake_oa_config *config, const char uuid[36]);
long fake_oa_remove_config(struct fake_gpu *gpu, uint64_t id);
const struct fake_oa_config *fake_oa_find_config(struct fake_gpu *gpu, uint64_t id);

/* Streams */

struct fake_oa_stream {
    struct fake_oa_config config;
    bool is_media;
    bool is_enabled;
    bool halves_eus;
    uint64_t period_ticks;
    uint64_t poll_ns;
    uint64_t opened_ns;
    uint64_t next_ticks;
    double overflows;
    double resets;
    bool was_losing;
    uint64_t status_read_ticks;
    uint64_t status; /* xe's, until it is asked for */
    struct fake_forcewake forcewake;
};

#define FAKE_OA_REPORT_LOST 1
#define FAKE_OA_OVERFLOW 2
#define FAKE_OA_COUNTER_WRAPPED 4

size_t fake_oa_report_size(const struct fake_gpu *gpu, const struct fake_oa_stream *stream);
/* Opens a copy of `wanted`, which needs its config, is_media, period_ticks and poll_ns. */
long fake_oa_open(struct fake_gpu *gpu, const struct fake_stream_type *type,
                  const struct fake_oa_stream *wanted, bool enabled, int flags);
/* Starts the stream with an empty ring. */
void fake_oa_enable(struct fake_gpu *gpu, struct fake_oa_stream *stream);
/* The FAKE_OA_* status bits that have been set since the last call. */
unsigned fake_oa_take_status(struct fake_gpu *gpu, struct fake_oa_stream *stream);
/* Writes the oldest report up to `until_ns`, if there is one. */
bool fake_oa_take_report(struct fake_gpu *gpu, struct fake_oa_stream *stream, uint64_t until_ns,
                         uint8_t *report);
uint64_t fake_oa_ready_ns(struct fake_gpu *gpu, void *state);
/* fake_oa_open, holding the unit's GT awake until fake_intel_close_stream. */
long fake_intel_open_stream(struct fake_gpu *gpu, const struct fake_stream_type *type,
                            struct fake_oa_stream *wanted, bool enabled, int flags);
void fake_intel_close_stream(struct fake_gpu *gpu, void *state);

/* The PMU */

void fake_intel_add_pmu(struct fake_gpu *gpu, const char *name);
/* The checks that perf and both drivers make; 0 if they pass. */
long fake_intel_check_event(struct fake_gpu *gpu, const struct perf_event_attr *event, pid_t pid,
                            int cpu);
/* Counts `scale` times the growth of `total`. It holds the GT `awake_gt` awake, or none for -1. */
long fake_intel_open_event(struct fake_gpu *gpu, const struct perf_event_attr *attributes,
                           double (*total)(const struct fake_gpu *gpu, unsigned engine_class),
                           unsigned engine_class, double scale, int awake_gt);
