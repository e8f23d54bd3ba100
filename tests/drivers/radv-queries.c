/* RADV does vkCmdCopyQueryPoolResults with a shader. No shader runs here, so this knows that
 * dispatch by its push constants (radv_query_shader in Mesa's radv_query.c) and has its effect. It
 * covers what gpugauge asks for: timestamps and pipeline statistics, in 64 bits, waited for. */
#include "tests/drivers/amd.h"
#include "tests/drivers/memory.h"

#define COMPUTE_NUM_THREAD_X 0xb81c
#define NUM_THREAD_PARTIAL(value) BITS(value, 16, 16)
#define COMPUTE_PGM_RSRC2 0xb84c
#define USER_SGPR(value) BITS(value, 1, 5)
#define COMPUTE_USER_DATA_0 0xb900

#define GROUP_SIZE 64

/* The constants are the shader's last user registers. The one for timestamps takes only six. */
enum constant {
    SOURCE = 0,
    DESTINATION = 2,
    FLAGS = 4,
    STRIDE,
    TIMESTAMP_CONSTANTS,
    STATISTICS_MASK = TIMESTAMP_CONSTANTS,
    AVAILABILITY_OFFSET,
    HAS_EMULATED_COUNTS,
    STATISTICS_CONSTANTS
};

/* Where SAMPLE_PIPELINESTAT puts each statistic. */
static const uint8_t slots[STATISTIC_COUNT] = {7, 6, 3, 4, 5, 2, 1, 0, 8, 9, 10};

/* A query's second sample follows its first, at a distance that depends on the chip. */
static uint64_t sample_size;

void amd_sample_statistics(uint64_t address)
{
    static uint64_t previous;
    if (address - previous == 11 * sizeof(uint64_t) || address - previous == 14 * sizeof(uint64_t))
        sample_size = address - previous;
    previous = address;
    for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        memory_write(address + slots[statistic] * sizeof(uint64_t), gpu_statistic(statistic), 8);
}

static bool read_constants(uint32_t *constants, uint32_t count)
{
    uint32_t used = USER_SGPR(amd_register(COMPUTE_PGM_RSRC2));
    if (used < count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        constants[i] = amd_register(COMPUTE_USER_DATA_0 + 4 * (used - count + i));
    return constants[FLAGS] == QUERY_RESULT_64_WAIT &&
           memory_find(pair_at(constants + SOURCE), 8) &&
           memory_find(pair_at(constants + DESTINATION), 8);
}

static void copy_statistics(uint64_t from, uint64_t to, uint32_t mask)
{
    for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        if (!BITS(mask, statistic, 1))
            continue;
        uint64_t begin = from + slots[statistic] * sizeof(uint64_t);
        memory_write(to, memory_read(begin + sample_size, 8) - memory_read(begin, 8), 8);
        to += sizeof(uint64_t);
    }
}

bool radv_copy_query_results(uint32_t group_count)
{
    uint32_t constants[STATISTICS_CONSTANTS];
    bool has_statistics = read_constants(constants, STATISTICS_CONSTANTS);
    if (!has_statistics && !read_constants(constants, TIMESTAMP_CONSTANTS))
        return false;
    uint64_t from = pair_at(constants + SOURCE);
    uint64_t to = pair_at(constants + DESTINATION);
    uint32_t count =
        (group_count - 1) * GROUP_SIZE + NUM_THREAD_PARTIAL(amd_register(COMPUTE_NUM_THREAD_X));
    for (; count > 0; count--, to += constants[STRIDE]) {
        if (has_statistics) {
            copy_statistics(from, to, constants[STATISTICS_MASK]);
            from += 2 * (sample_size + (constants[HAS_EMULATED_COUNTS] ? sizeof(uint64_t) : 0));
        } else {
            memory_write(to, memory_read(from, 8), 8);
            from += sizeof(uint64_t);
        }
    }
    return true;
}
