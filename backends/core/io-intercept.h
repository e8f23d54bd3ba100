/* A tap sees every reply that comes through gg_io, or gives them in the system's place. A process
 * has at most one, so that nothing can slip past a recording or out of a replay. */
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
    const char *key; /* a path as on a live system, or a question */
    int64_t result;  /* negative on failure */
    int error;
    const void *bytes;
    size_t length;
};

/* A tap has one of the two. Each is called from any thread. */
struct gg_io_interceptor {
    void (*record)(struct gg_io_interceptor *interceptor, struct gg_io *io,
                   const struct gg_io_reply *reply);
    /* Fills in what follows the key. */
    void (*replay)(struct gg_io_interceptor *interceptor, struct gg_io *io,
                   struct gg_io_reply *reply);
};

/* While no sampler runs. NULL takes it away. */
void gg_io_set_interceptor(struct gg_io_interceptor *interceptor);

/* For gg_io's own files */

bool gg_io_is_replaying(void);
/* False if the system is to be asked. Sets errno. */
bool gg_io_replay(struct gg_io *io, struct gg_io_reply *reply);
/* Takes the error from errno, and leaves that alone. */
void gg_io_record(struct gg_io *io, struct gg_io_reply *reply);
/* Both, around a function that fills a buffer and returns the length. */
ssize_t gg_io_perform(struct gg_io *io, enum gg_io_operation operation, const char *key,
                      ssize_t (*query)(void *context, void *buffer, size_t size), void *context,
                      void *buffer, size_t size);
