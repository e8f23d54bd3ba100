/* Writes a trace in Chrome's JSON format; see docs/user/triggers.md. */
#pragma once

#include "monitor/modules/trace/ring.h"

#include <jansson.h>
#include <stdio.h>

/* Everything needed to write a trace. Holds no pointer into the game, which may end first. */
struct gg_trace_content {
    struct gg_ring_snapshot snapshot;
    uint64_t begin_ns, end_ns; /* records that overlap this span are written */
    uint64_t lost_until_ns;
    int32_t pid;
    json_t *threads;     /* names, by the thread's id in decimal */
    json_t *description; /* written as `otherData`; must have a `program` member */
};

/* False if memory ran out. Check ferror() for failed writes. */
bool gg_chrome_write(const struct gg_trace_content *content, FILE *file);
