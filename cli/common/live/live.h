/* What `top` and `serve` show: the host, every GPU with its processes, and the attached games. */
#pragma once

#include "cli/common/common.h"

#include <jansson.h>
#include <signal.h>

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

/* From now on SIGINT, SIGTERM and SIGHUP set gg_live_stopping. */
struct gg_live *gg_live_create(const struct gg_live_options *options);
void gg_live_destroy(struct gg_live *live);
extern volatile sig_atomic_t gg_live_stopping;

const struct gpugauge_catalog *gg_live_catalog(const struct gg_live *live);
/* How long to wait for other things before the next snapshot: 0 if it is due. */
int gg_live_wait_ms(const struct gg_live *live);
/* A new reference to the values since the previous snapshot:
 *     {"host": {"metrics"},
 *      "gpus": [{"id", "name", "driver", "state", "metrics", "caveat",
 *                "processes": [{"pid", "program", "metrics"}]}],
 *      "games": [...]}
 * Games and "metrics" are as in gg_control_list(). "state" is "awake", "asleep" or "resting". */
json_t *gg_live_snapshot(struct gg_live *live);

/* A member's text, or "". */
const char *gg_live_text(const json_t *object, const char *key);
/* The value of one of a subject's metrics, or NaN. */
double gg_live_value(const json_t *subject, const char *metric);
