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
    uint64_t interval_ns;
};

/* clang-format off */
#define GG_LIVE_OPTIONS \
    {"gpu", required_argument, NULL, 'g'}, {"set", required_argument, NULL, 's'}, \
    {"metrics", required_argument, NULL, 'm'}, {"interval", required_argument, NULL, 'i'}, \
    {"root", required_argument, NULL, 'r'}
/* clang-format on */
#define GG_LIVE_USAGE                                                                              \
    "  --gpu ID          this GPU alone\n"                                                         \
    "  --set NAME        these metrics, in place of the sets default, sensors and memory\n"        \
    "  --metrics A,B     the same, by name\n"                                                      \
    "  --interval TIME   the span that each value covers, from 100ms to 5min (1s)\n"               \
    "  --root DIR        read DIR/sys and DIR/proc; open no device and ask no game\n"

/* Takes one of GG_LIVE_OPTIONS, with `optarg`. Functions that fail have said why. */
bool gg_live_take_option(struct gg_live_options *options, int option);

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
