#include "backends/core/io-intercept.h"

#include <errno.h>

static struct gg_io_interceptor *interceptor;

void gg_io_set_interceptor(struct gg_io_interceptor *new_interceptor)
{
    interceptor = new_interceptor;
}

bool gg_io_is_replaying(void)
{
    return interceptor && interceptor->replay;
}

bool gg_io_replay(struct gg_io *io, struct gg_io_reply *reply)
{
    if (!gg_io_is_replaying())
        return false;
    interceptor->replay(interceptor, io, reply);
    if (reply->result < 0)
        errno = reply->error;
    return true;
}

void gg_io_record(struct gg_io *io, struct gg_io_reply *reply)
{
    if (!interceptor || !interceptor->record)
        return;
    int error = errno;
    if (reply->result < 0) {
        reply->error = error;
        reply->length = 0;
    }
    interceptor->record(interceptor, io, reply);
    errno = error;
}

ssize_t gg_io_perform(struct gg_io *io, enum gg_io_operation operation, const char *key,
                      ssize_t (*query)(void *context, void *buffer, size_t size), void *context,
                      void *buffer, size_t size)
{
    struct gg_io_reply reply = {.operation = operation, .key = key};
    if (gg_io_replay(io, &reply)) {
        size_t length = GG_MIN(reply.length, size);
        if (length > 0)
            memcpy(buffer, reply.bytes, length);
        return reply.result < 0 ? -1 : (ssize_t)length;
    }
    ssize_t length = query(context, buffer, size);
    reply.result = GG_MIN(length, 0);
    reply.bytes = buffer;
    reply.length = GG_MIN((size_t)length, size);
    gg_io_record(io, &reply);
    return length;
}
