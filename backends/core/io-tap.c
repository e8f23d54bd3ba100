#include "backends/core/io-tap.h"

#include <errno.h>

static struct gg_io_tap *tap;

void gg_io_set_tap(struct gg_io_tap *new_tap)
{
    tap = new_tap;
}

bool gg_io_is_replayed(void)
{
    return tap && tap->recall;
}

bool gg_io_recall(struct gg_io *io, struct gg_io_reply *reply)
{
    if (!gg_io_is_replayed())
        return false;
    tap->recall(tap, io, reply);
    if (reply->result < 0)
        errno = reply->error;
    return true;
}

void gg_io_note(struct gg_io *io, struct gg_io_reply *reply)
{
    if (!tap || !tap->note)
        return;
    int error = errno;
    if (reply->result < 0) {
        reply->error = error;
        reply->length = 0;
    }
    tap->note(tap, io, reply);
    errno = error;
}

ssize_t gg_io_exchange(struct gg_io *io, enum gg_io_verb verb, const char *key,
                       ssize_t (*ask)(void *context, void *buffer, size_t size), void *context,
                       void *buffer, size_t size)
{
    struct gg_io_reply reply = {.verb = verb, .key = key};
    if (gg_io_recall(io, &reply)) {
        size_t length = GG_MIN(reply.length, size);
        if (length > 0)
            memcpy(buffer, reply.bytes, length);
        return reply.result < 0 ? -1 : (ssize_t)length;
    }
    ssize_t length = ask(context, buffer, size);
    reply.result = GG_MIN(length, 0);
    reply.bytes = buffer;
    reply.length = GG_MIN((size_t)length, size);
    gg_io_note(io, &reply);
    return length;
}
