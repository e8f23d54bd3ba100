/* What `top` and `serve` show: the host, every GPU with its processes, and the attached games. */
#pragma once

#include "cli/common/common.h"

#include <jansson.h>

struct gg_live_options {
    const char *root;
    const char *gpu;
    const char *set;
    const char *metrics;
    const char *metric_file;
    uint64_t interval_ns;
};

/* Parses the flags that `top` and `serve` share, and the table `own_flags`, which may be NULL.
 * Exits as gg_parse_flags() does. */
struct gg_live_options gg_live_parse(const char *synopsis, const struct gg_flag *own_flags,
                                     int argc, char **argv);

struct gg_live;

/* Prints the error if it fails. From now on, stop signals arrive through gg_live_wait(). */
struct gg_live *gg_live_create(const struct gg_live_options *options);
void gg_live_destroy(struct gg_live *live);

const struct gpugauge_catalog *gg_live_catalog(const struct gg_live *live);
/* True if it is time for the next snapshot. */
bool gg_live_is_due(const struct gg_live *live);
/* Waits until a snapshot is due, `other` (or -1) is readable or the deadline has passed. It may
 * return earlier. False if a stop signal has come. */
bool gg_live_wait(const struct gg_live *live, int other, uint64_t deadline_ns);
/* A new reference to the values since the previous snapshot:
 *     {"host": {"metrics"},
 *      "gpus": [{"id", "name", "driver", "state", "metrics", "caveat",
 *                "processes": [{"pid", "program", "metrics"}]}],
 *      "games": [...]}
 * Games and "metrics" are as in gg_control_list(). "state" is "awake", "asleep" or "resting". */
json_t *gg_live_snapshot(struct gg_live *live);

/* The string under `key`, or "". */
const char *gg_live_text(const json_t *object, const char *key);
/* A metric's value in `owner`, which is a snapshot's host, GPU, process or game. NaN if missing. */
double gg_live_value(const json_t *owner, const char *metric);
