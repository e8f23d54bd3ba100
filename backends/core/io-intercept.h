/* An interceptor either records every reply that passes through gg_io, or replays replies in place
 * of the system. It is process-wide, so that no I/O can bypass a recording or a replay. */
#pragma once

#include "backends/core/io.h"

enum gg_io_operation {
    GG_IO_READ,
    GG_IO_LINK,
    GG_IO_EXISTS,
    GG_IO_LIST,
    GG_IO_QUERY,
    GG_IO_CLOCK,
    GG_IO_OPERATION_COUNT,
};

struct gg_io_reply {
    enum gg_io_operation operation;
    const char *key; /* a path as on a live system, or a query's key */
    int64_t result;  /* negative on failure */
    int error;
    const void *bytes;
    size_t length;
};

/* Set exactly one of the two callbacks. Either may be called from any thread. */
struct gg_io_interceptor {
    void (*record)(struct gg_io_interceptor *interceptor, struct gg_io *io,
                   const struct gg_io_reply *reply);
    /* Fills in the reply's result, error, bytes and length. */
    void (*replay)(struct gg_io_interceptor *interceptor, struct gg_io *io,
                   struct gg_io_reply *reply);
};

/* Call only while no sampler runs. NULL removes the interceptor. */
void gg_io_set_interceptor(struct gg_io_interceptor *interceptor);

/* For gg_io's own files */

bool gg_io_is_replaying(void);
/* During a replay, fills in the reply, sets errno if it is a failure, and returns true. */
bool gg_io_replay(struct gg_io *io, struct gg_io_reply *reply);
/* During a recording, records the reply, with errno as its error. Preserves errno. */
void gg_io_record(struct gg_io *io, struct gg_io_reply *reply);
/* Replays the reply, or else calls `query` and records its reply. `query` fills the buffer and
 * returns the length. */
ssize_t gg_io_perform(struct gg_io *io, enum gg_io_operation operation, const char *key,
                      ssize_t (*query)(void *context, void *buffer, size_t size), void *context,
                      void *buffer, size_t size);
