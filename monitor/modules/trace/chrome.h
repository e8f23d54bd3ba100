/* Chrome's trace JSON; docs/triggers.md describes what goes in it. */
#pragma once

#include "monitor/modules/trace/ring.h"

#include <jansson.h>
#include <stdio.h>

#define GG_TRACE_VERSION 1

/* All that a trace is made from. It points into no game. */
struct gg_trace_content {
    struct gg_ring_snapshot snapshot;
    uint64_t begin_ns, end_ns; /* records that touch this span are written */
    uint64_t lost_until_ns;
    int32_t pid;
    json_t *threads;     /* names, by the thread's id in decimal */
    json_t *description; /* becomes `otherData`, and has the `program` */
};

/* False if memory ran out. Failed writes show on the stream. */
bool gg_chrome_write(const struct gg_trace_content *content, FILE *file);
