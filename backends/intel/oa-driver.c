#include "backends/intel/oa-driver.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

int gg_oa_ioctl(int node, unsigned long request, void *argument)
{
    return (int)TEMP_FAILURE_RETRY(ioctl(node, request, argument));
}

static ssize_t query_bytes(void *context, void *reply, size_t size)
{
    ssize_t length = TEMP_FAILURE_RETRY(read(*(const int *)context, reply, size));
    return length < 0 && errno == EAGAIN ? 0 : length;
}

ssize_t gg_oa_read_bytes(struct gg_io *io, int stream, uint8_t *buffer, size_t size)
{
    return gg_io_query(io, query_bytes, &stream, buffer, size, "oa stream");
}
