/* NVK does vkCmdCopyQueryPoolResults with a shader (Mesa's nvk_query.cl). As for RADV, this knows
 * that dispatch by its push constants, and has its effect for 64-bit results that are waited for.
 */
#include "tests/drivers/memory.h"
#include "tests/drivers/nvidia.h"

/* Constant buffer 0 in a QMD of version 3. It is NVK's root table, which ends in the constants. */
#define QMD_BUFFER_0 128
#define BUFFER_ADDRESS(entry) ((entry) & ((UINT64_C(1) << 49) - 1))
#define BUFFER_SIZE(entry) ((entry) >> 51 << 4)
#define PUSH_CONSTANTS_SIZE 256

#define IS_TIMESTAMP 0x80000000u

struct copy_constants {
    uint64_t pool;
    uint32_t availability_stride, reports_start, report_count, query_stride;
    uint32_t first_query, query_count;
    uint64_t destination, stride;
    uint32_t flags;
};

static void copy_query(const struct copy_constants *copy, uint64_t index)
{
    const struct nvidia_report *reports = memory_at(
        copy->pool + copy->reports_start + (copy->first_query + index) * copy->query_stride,
        copy->query_stride);
    uint64_t to = copy->destination + index * copy->stride;
    if (copy->flags & IS_TIMESTAMP) {
        memory_write(to, reports->timestamp_ns, 8);
        return;
    }
    /* The shader keeps only 32 bits of a difference. */
    for (size_t i = 0; i < copy->report_count; i++)
        memory_write(to + 8 * i, (uint32_t)(reports[2 * i + 1].value - reports[2 * i].value), 8);
}

void nvk_copy_query_results(uint64_t descriptor)
{
    uint64_t entry = memory_read(descriptor + QMD_BUFFER_0, 8);
    const struct copy_constants *copy =
        memory_at(BUFFER_ADDRESS(entry) + BUFFER_SIZE(entry) - PUSH_CONSTANTS_SIZE, sizeof *copy);
    if ((copy->flags & ~IS_TIMESTAMP) != QUERY_RESULT_64_WAIT)
        return;
    for (uint64_t i = 0; i < copy->query_count; i++)
        copy_query(copy, i);
}
