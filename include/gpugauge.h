/* libgpugauge: GPU counters, turned into metrics that files define.
 *
 * A machine lists GPUs. A catalog holds metrics and named sets of them. A sampler reads the
 * counters that some metrics need on one GPU, and gives their values over any span of time.
 *
 * Failure is NULL or -1, with errno set and a sentence in gpugauge_last_error(). The library never
 * prints or exits. Destroying NULL is harmless. Returned strings and handles belong to the object
 * that gave them. Times are nanoseconds on CLOCK_MONOTONIC.
 *
 * Threads: a machine, a loaded catalog and a started sampler may be used by any number of threads.
 * While a catalog is loading or a sampler is being set up, one thread uses it at a time.
 */
#ifndef GPUGAUGE_H
#define GPUGAUGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct gpugauge_machine;
struct gpugauge_gpu;
struct gpugauge_facts;
struct gpugauge_catalog;
struct gpugauge_metric;
struct gpugauge_set;
struct gpugauge_sampler;

const char *gpugauge_version(void);
/* Why this thread's last failed call failed. Valid until its next failure. */
const char *gpugauge_last_error(void);
uint64_t gpugauge_now_ns(void);

/* Values */

enum gpugauge_status {
    GPUGAUGE_OK = 0,
    GPUGAUGE_UNSUPPORTED = 1,    /* no such hardware, or the driver does not report it */
    GPUGAUGE_DRIVER_TOO_OLD = 2, /* or the driver's library is missing or mismatched */
    GPUGAUGE_PERMISSION = 3,
    GPUGAUGE_IN_USE = 4, /* by another program */
    GPUGAUGE_ASLEEP = 5,
    GPUGAUGE_NOT_SAMPLED = 6, /* not yet, or no sample falls in this span */
    GPUGAUGE_GAP = 7,         /* data was lost, or a read failed for now */
    GPUGAUGE_NEEDS_GAME = 8,  /* measured in or about a running program */
    GPUGAUGE_UNDEFINED = 9,   /* the formula divided by zero */
    GPUGAUGE_FAILED = 10,     /* the device or its driver is broken or gone */
};

enum gpugauge_method {
    GPUGAUGE_CONSTANT = 0, /* a property of the hardware */
    GPUGAUGE_COUNTED = 1,  /* counted within the span */
    GPUGAUGE_SAMPLED = 2,  /* the mean of `samples` instants within the span */
    GPUGAUGE_HELD = 3,     /* from a slower sensor, whose reading covers `window_ns` */
};

/* A number, or why there is none. The strings live as long as the sampler. */
struct gpugauge_value {
    double number;      /* NaN unless status is GPUGAUGE_OK */
    uint64_t window_ns; /* the length of time that the number covers */
    uint32_t samples;
    uint16_t status;      /* enum gpugauge_status */
    uint16_t method;      /* enum gpugauge_method */
    const char *reason;   /* NULL when status is GPUGAUGE_OK */
    const char *fix;      /* what would make it available, or NULL */
    const char *source;   /* where it comes from, or NULL */
    const char *verified; /* how far that source has been verified, or NULL */
    const char *note;     /* a caveat of that source, or NULL */
    uint64_t reserved[2];
};

/* A status as an identifier ("permission"), and as text for people ("no permission"). */
const char *gpugauge_status_name(enum gpugauge_status status);
const char *gpugauge_status_summary(enum gpugauge_status status);
const char *gpugauge_method_name(enum gpugauge_method method);

/* The machine and its GPUs */

/* Lists the GPUs without waking any. `root` is NULL for this machine; otherwise ROOT/sys and
 * ROOT/proc are read in place of /sys and /proc, and no device is opened. */
struct gpugauge_machine *gpugauge_machine_create(const char *root);
/* Destroy its samplers first. */
void gpugauge_machine_destroy(struct gpugauge_machine *machine);
size_t gpugauge_machine_gpu_count(const struct gpugauge_machine *machine);
/* NULL past the end. The primary GPU comes first. */
const struct gpugauge_gpu *gpugauge_machine_gpu_at(const struct gpugauge_machine *machine,
                                                   size_t index);
/* By id, PCI address ("0000:03:00.0", "03:00.0") or DRM node ("card1", "renderD128"). */
const struct gpugauge_gpu *gpugauge_machine_find_gpu(const struct gpugauge_machine *machine,
                                                     const char *name);

/* The PCI address, or the DRM card's name for a GPU that is not on PCI. */
const char *gpugauge_gpu_id(const struct gpugauge_gpu *gpu);
const char *gpugauge_gpu_name(const struct gpugauge_gpu *gpu);
/* NULL when no kernel driver is bound. */
const char *gpugauge_gpu_driver(const struct gpugauge_gpu *gpu);
/* Why no vendor counter can be read from the GPU now, or NULL if some can. */
const char *gpugauge_gpu_unsupported_reason(const struct gpugauge_gpu *gpu);

/* Facts: a list of keys and values that describe the system or a GPU. The caller destroys it. */
struct gpugauge_facts *gpugauge_machine_read_facts(const struct gpugauge_machine *machine);
struct gpugauge_facts *gpugauge_gpu_read_facts(const struct gpugauge_gpu *gpu);
void gpugauge_facts_destroy(struct gpugauge_facts *facts);
size_t gpugauge_facts_count(const struct gpugauge_facts *facts);
const char *gpugauge_facts_key(const struct gpugauge_facts *facts, size_t index);
const char *gpugauge_facts_label(const struct gpugauge_facts *facts, size_t index);
/* NULL when the fact is unknown. */
const char *gpugauge_facts_text(const struct gpugauge_facts *facts, size_t index);
/* NaN when the fact is unknown or is no number. */
double gpugauge_facts_number(const struct gpugauge_facts *facts, size_t index);

/* Metrics and sets */

/* Holds the shipped metrics and sets. Later definitions replace earlier ones of the same name. */
struct gpugauge_catalog *gpugauge_catalog_create(void);
/* Destroy its samplers first. */
void gpugauge_catalog_destroy(struct gpugauge_catalog *catalog);
/* These four return -1 if they found problems, but still load every valid definition. They
 * invalidate handles taken from the catalog earlier. `path` is a file or a folder of *.ini. */
int gpugauge_catalog_load(struct gpugauge_catalog *catalog, const char *path);
/* Loads $XDG_CONFIG_HOME/gpugauge/metrics, if it exists. Of Intel's sets, imported there or
 * installed with the library, it loads those for this machine's GPUs. */
int gpugauge_catalog_load_user(struct gpugauge_catalog *catalog);
/* The same, with Intel's sets for the GPUs of `machine`, which may have another root or be NULL. */
int gpugauge_catalog_load_user_for(struct gpugauge_catalog *catalog,
                                   const struct gpugauge_machine *machine);
int gpugauge_catalog_define(struct gpugauge_catalog *catalog, const char *name,
                            const char *formula);
/* Each problem reads "FILE:LINE: cause". */
size_t gpugauge_catalog_problem_count(const struct gpugauge_catalog *catalog);
const char *gpugauge_catalog_problem_at(const struct gpugauge_catalog *catalog, size_t index);

/* Each *_at returns NULL past the end. */
size_t gpugauge_catalog_metric_count(const struct gpugauge_catalog *catalog);
const struct gpugauge_metric *gpugauge_catalog_metric_at(const struct gpugauge_catalog *catalog,
                                                         size_t index);
const struct gpugauge_metric *gpugauge_catalog_find_metric(const struct gpugauge_catalog *catalog,
                                                           const char *name);
size_t gpugauge_catalog_set_count(const struct gpugauge_catalog *catalog);
const struct gpugauge_set *gpugauge_catalog_set_at(const struct gpugauge_catalog *catalog,
                                                   size_t index);
const struct gpugauge_set *gpugauge_catalog_find_set(const struct gpugauge_catalog *catalog,
                                                     const char *name);

const char *gpugauge_metric_name(const struct gpugauge_metric *metric);
/* A few words for a HUD row. */
const char *gpugauge_metric_label(const struct gpugauge_metric *metric);
const char *gpugauge_metric_unit(const struct gpugauge_metric *metric);
const char *gpugauge_metric_description(const struct gpugauge_metric *metric);
/* True if the metric's number is a bit mask whose bits have names, as with throttle reasons. */
bool gpugauge_metric_has_words(const struct gpugauge_metric *metric);
/* Writes a number as logs show it, whatever the locale: "12.5", "power+thermal", "none", or ""
 * for NaN. Returns `text`. */
char *gpugauge_metric_format(const struct gpugauge_metric *metric, double number, char *text,
                             size_t size);

const char *gpugauge_set_name(const struct gpugauge_set *set);
const char *gpugauge_set_description(const struct gpugauge_set *set);
size_t gpugauge_set_metric_count(const struct gpugauge_set *set);
const struct gpugauge_metric *gpugauge_set_metric_at(const struct gpugauge_set *set, size_t index);
/* True for a member that only some GPUs have, and that a HUD leaves out where it is unsupported. */
bool gpugauge_set_has_optional(const struct gpugauge_set *set,
                               const struct gpugauge_metric *metric);
/* False for a member that the set has only for other drivers' GPUs. `gpu` may be NULL. */
bool gpugauge_set_has_for_gpu(const struct gpugauge_set *set, const struct gpugauge_metric *metric,
                              const struct gpugauge_gpu *gpu);

/* Setting up a sampler */

/* With `gpu` NULL, only what needs no GPU is available. */
struct gpugauge_sampler *gpugauge_sampler_create(const struct gpugauge_machine *machine,
                                                 const struct gpugauge_gpu *gpu,
                                                 const struct gpugauge_catalog *catalog);
/* Waits for reads that are under way. */
void gpugauge_sampler_destroy(struct gpugauge_sampler *sampler);
/* Returns the metric's index among the values; adding it again returns the same index. */
int gpugauge_sampler_add_metric(struct gpugauge_sampler *sampler, const char *name);
/* Adds a metric that the user has asked for by name. Its passive formulas may then start their
 * sources, even those that keep the GPU awake. */
int gpugauge_sampler_demand_metric(struct gpugauge_sampler *sampler, const char *name);
int gpugauge_sampler_add_set(struct gpugauge_sampler *sampler, const char *name);
/* The process that the game_* metrics describe. By default there is none. */
int gpugauge_sampler_set_process(struct gpugauge_sampler *sampler, int32_t pid);
/* How far back spans may begin: 6 seconds unless more is asked for. At most 256 MiB of a source
 * and 65,536 frames are kept. */
int gpugauge_sampler_keep_history(struct gpugauge_sampler *sampler, uint64_t history_ns);
/* Ends the set-up: finds what is available and picks each metric's source, without sampling. */
int gpugauge_sampler_prepare(struct gpugauge_sampler *sampler);
/* Prepares if need be, then reads each source that is needed on a thread of its own. */
int gpugauge_sampler_start(struct gpugauge_sampler *sampler);

size_t gpugauge_sampler_metric_count(const struct gpugauge_sampler *sampler);
const struct gpugauge_metric *gpugauge_sampler_metric_at(const struct gpugauge_sampler *sampler,
                                                         size_t index);
/* Whether a prepared sampler can measure a metric now, and how, or why not. `number` is NaN. */
int gpugauge_sampler_describe(struct gpugauge_sampler *sampler, size_t index,
                              struct gpugauge_value *value);

/* Reading a sampler. `values` has room for gpugauge_sampler_metric_count() entries. */

/* Evaluates the metrics over a span within the history. It never waits for a source, so either end
 * the span at gpugauge_sampler_settled_ns(), or note the end time, flush, and then read. */
int gpugauge_sampler_read(struct gpugauge_sampler *sampler, uint64_t begin_ns, uint64_t end_ns,
                          struct gpugauge_value *values);
/* Spans that end by this time have all their samples. An overdue source is not waited for. */
uint64_t gpugauge_sampler_settled_ns(struct gpugauge_sampler *sampler);
/* Asks the sources to read now, and waits until they have, or for `timeout_ns`. */
void gpugauge_sampler_flush(struct gpugauge_sampler *sampler, uint64_t timeout_ns);
/* While idle, sources that would keep the GPU awake are not read. */
void gpugauge_sampler_set_idle(struct gpugauge_sampler *sampler, bool idle);
/* While yielding, the sampler leaves Intel's OA unit to a program that counts for itself. Returns
 * true once it holds no such unit. It never waits, so call it again until then. */
bool gpugauge_sampler_set_yielding(struct gpugauge_sampler *sampler, bool yielding);

/* Ends a frame and begins the next. */
void gpugauge_sampler_mark_frame(struct gpugauge_sampler *sampler);
/* Reads and removes the oldest marked frame whose samples are complete. Returns its number,
 * counting from 0, or -1 if there is none yet. When more than 4096 frames wait, the oldest are
 * dropped. */
int64_t gpugauge_sampler_next_frame(struct gpugauge_sampler *sampler,
                                    struct gpugauge_value *values);

/* Feeding a started sampler the counters that only the game's side can measure (frame.*). */

/* The slot of a fed counter, or -1 if none of the sampler's metrics uses it. */
int gpugauge_sampler_feed_slot(const struct gpugauge_sampler *sampler, const char *counter);
/* These two set a counter for the next fed frame, and ignore slot -1. */
void gpugauge_sampler_feed_number(struct gpugauge_sampler *sampler, int slot, double number);
void gpugauge_sampler_feed_absence(struct gpugauge_sampler *sampler, int slot,
                                   enum gpugauge_status status, const char *reason);
/* Adds a frame with the counters set above, in place of gpugauge_sampler_mark_frame(). Feed frames
 * in order. */
void gpugauge_sampler_feed_frame(struct gpugauge_sampler *sampler, uint64_t begin_ns,
                                 uint64_t end_ns);

/* What the measuring costs */

struct gpugauge_cost {
    const char *source;
    uint64_t period_ns;
    uint64_t reads;
    uint64_t total_ns; /* wall time inside reads */
    uint64_t longest_ns;
    uint64_t reserved[3];
};

/* The cost of each source in use. False past the last. */
bool gpugauge_sampler_cost_at(struct gpugauge_sampler *sampler, size_t index,
                              struct gpugauge_cost *cost);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
