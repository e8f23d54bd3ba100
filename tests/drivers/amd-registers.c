/* The registers that packets set, and the performance counters of RDNA 2 and 3 behind them. While
 * the counters run, each draw and dispatch adds the planted count of the selected event to the
 * first instance of its block. So a planted count is the whole chip's. */
#include "tests/drivers/amd.h"
#include "tests/drivers/gpu.h"

#define REGISTER_SPACE 0x40000

#define GRBM_GFX_INDEX 0x30800
#define INSTANCE_INDEX(value) BITS(value, 0, 8)
#define SE_INDEX(value) BITS(value, 16, 8)

#define CP_PERFMON_CNTL 0x36020
#define PERFMON_STATE(value) BITS(value, 0, 4)
enum perfmon_state {
    DISABLE_AND_RESET,
    START_COUNTING,
    STOP_COUNTING
};

#define PERF_SEL(value) BITS(value, 0, 9)

enum block {
    CPF,
    GRBM,
    SQ,
    SQG,
    TCP,
    GL1C,
    GL2C
};

/* Runs of counters. In a run the select registers are 4 bytes apart, and the counters 8. */
static const struct {
    enum block block;
    uint32_t select, counter, count;
} counters[] = {
    {CPF, 0x3601c, 0x34028, 1},  {CPF, 0x36014, 0x34020, 1},  {GRBM, 0x36100, 0x34100, 1},
    {GRBM, 0x36104, 0x3410c, 1}, {SQ, 0x36700, 0x34700, 16},  {TCP, 0x36d00, 0x34d00, 1},
    {TCP, 0x36d08, 0x34d08, 1},  {TCP, 0x36d10, 0x34d10, 2},  {GL1C, 0x36e80, 0x34e80, 1},
    {GL1C, 0x36e88, 0x34e88, 3}, {GL2C, 0x36e00, 0x34e00, 1}, {GL2C, 0x36e08, 0x34e08, 1},
    {GL2C, 0x36e10, 0x34e10, 2}, {SQG, 0x36740, 0x34790, 8},
};

/* The events that RADV selects, by the names that tests plant them under. RDNA 3 counts waves in
 * SQG, and has other numbers for SQ's events, which are not here. */
static const struct {
    const char *name;
    enum block block;
    uint32_t selector;
} events[] = {
    {"active_cycles", GRBM, 0x02},
    {"busy_cycles", CPF, 0x18},
    {"waves", SQ, 0x04},
    {"instructions", SQ, 0x31},
    {"gds_instructions", SQ, 0x37},
    {"lds_instructions", SQ, 0x3b},
    {"salu_instructions", SQ, 0x3c},
    {"smem_loads", SQ, 0x3d},
    {"valu_instructions", SQ, 0x40},
    {"vmem_loads", SQ, 0x45},
    {"vmem_stores", SQ, 0x46},
    {"valu_cycles", SQ, 0x75},
    {"l0_requests", TCP, 0x09},
    {"l0_misses", TCP, 0x12},
    {"l1_requests", GL1C, 0x0e},
    {"l1_misses", GL1C, 0x12},
    {"l2_requests", GL2C, 0x03},
    {"l2_misses", GL2C, 0x2b},
    {"writes", GL2C, 0x53},
    {"writes_64", GL2C, 0x55},
    {"reads_32", GL2C, 0x63},
    {"reads_64", GL2C, 0x64},
    {"reads_96", GL2C, 0x65},
    {"reads_128", GL2C, 0x66},
    {"waves", SQG, 0x14},
};

static uint32_t registers[REGISTER_SPACE / 4];
static uint64_t work_at_start, counted_work;

uint32_t amd_register(uint32_t offset)
{
    return registers[offset / 4];
}

static void control_counters(enum perfmon_state state)
{
    if (PERFMON_STATE(amd_register(CP_PERFMON_CNTL)) == START_COUNTING)
        counted_work += gpu_draws_and_dispatches() - work_at_start;
    if (state == DISABLE_AND_RESET)
        counted_work = 0;
    work_at_start = gpu_draws_and_dispatches();
}

void amd_set_register(uint32_t offset, uint32_t value)
{
    if (offset >= REGISTER_SPACE)
        rig_abort("there is no register 0x%x", offset);
    if (offset == CP_PERFMON_CNTL)
        control_counters(PERFMON_STATE(value));
    registers[offset / 4] = value;
}

static uint64_t planted_count(enum block block, uint32_t selector)
{
    for (size_t i = 0; i < GG_COUNT(events); i++) {
        if (events[i].block == block && events[i].selector == selector)
            return rig_planted(events[i].name);
    }
    return 0;
}

uint64_t amd_read_counter(uint32_t offset)
{
    uint32_t index = amd_register(GRBM_GFX_INDEX);
    if (SE_INDEX(index) != 0 || INSTANCE_INDEX(index) != 0)
        return 0;
    for (size_t i = 0; i < GG_COUNT(counters); i++) {
        uint32_t position = (offset - counters[i].counter) / 8;
        if (position < counters[i].count) {
            uint32_t select = amd_register(counters[i].select + 4 * position);
            return counted_work * planted_count(counters[i].block, PERF_SEL(select));
        }
    }
    return 0;
}
