/* Plays the methods that draw, dispatch, report or wait, and skips the rest. The numbers are from
 * NVIDIA's class headers: cl906f.h, cl9097.h and clc7c0.h. */
#include "tests/drivers/gpu.h"
#include "tests/drivers/memory.h"
#include "tests/drivers/nvidia.h"

#include <inttypes.h>

#define HEADER_METHOD(header) (4 * BITS(header, 0, 12))
#define HEADER_SUBCHANNEL(header) BITS(header, 13, 3)
#define HEADER_COUNT(header) BITS(header, 16, 13) /* or the value of an immediate */
#define HEADER_MODE(header) BITS(header, 29, 3)

enum mode {
    INCREMENT = 1,
    IMMEDIATE = 4,
    INCREMENT_ONCE = 5,
};

/* As NVK assigns them. */
enum subchannel {
    GRAPHICS,
    COMPUTE,
    SUBCHANNELS_PLAYED
};

/* A semaphore takes four methods: the address's high and low words, a payload and the operation. */
enum method {
    SEMAPHORE_A = 0x10,
    SEMAPHORE_D = 0x1c,
    SEND_PCAS_A = 0x2b4,
    SET_RENDER_ENABLE_OVERRIDE = 0x1944,
    SET_REPORT_SEMAPHORE_A = 0x1b00,
    SET_REPORT_SEMAPHORE_D = 0x1b0c,
    CALL_MME_MACRO_0 = 0x3800,
    METHOD_SPACE = 0x4000,
};

#define CALL_MACRO(macro) (CALL_MME_MACRO_0 + 8 * (macro))
#define MACRO_DATA(macro) (CALL_MACRO(macro) + 4)

/* Macros are not run, but known by their places in Mesa's nvk_mme.h, the same in 26.1 and 26.2. */
enum macro {
    MACRO_DRAW = 11,
    MACRO_DRAW_INDEXED,
    MACRO_DRAW_INDIRECT,
    MACRO_DRAW_INDEXED_INDIRECT,
    MACRO_WRITE_CS_INVOCATIONS = 20,
};

#define ALWAYS_RENDER 1

#define SEMAPHORE_OPERATION(value) BITS(value, 0, 4)
#define ACQUIRE_EQUAL 1
#define ACQUIRE_AT_LEAST 4

#define REPORT_OPERATION(value) BITS(value, 0, 2)
#define REPORT_COUNTER(value) BITS(value, 23, 5)
#define REPORT_IS_ONE_WORD(value) BITS(value, 28, 1)
#define REPORT_RELEASE 0
#define REPORT_ONLY 2

/* Compute invocations have no counter: NVK sums them in a macro. */
static const uint8_t report_counters[COMPUTE_INVOCATIONS] = {
    [VERTICES] = 0x01,
    [PRIMITIVES] = 0x03,
    [VERTEX_INVOCATIONS] = 0x05,
    [GEOMETRY_INVOCATIONS] = 0x07,
    [GEOMETRY_PRIMITIVES] = 0x09,
    [CLIPPING_INVOCATIONS] = 0x0f,
    [CLIPPING_PRIMITIVES] = 0x11,
    [FRAGMENT_INVOCATIONS] = 0x13,
    [TESSELLATION_PATCHES] = 0x1b,
    [TESSELLATION_INVOCATIONS] = 0x1d,
};

static uint64_t semaphore_address(const uint32_t *semaphore)
{
    return join_words(semaphore[1], semaphore[0]);
}

static void acquire(const uint32_t *semaphore)
{
    uint32_t operation = SEMAPHORE_OPERATION(semaphore[3]);
    if (operation != ACQUIRE_EQUAL && operation != ACQUIRE_AT_LEAST)
        return;
    uint64_t value = memory_read(semaphore_address(semaphore), 4);
    if (operation == ACQUIRE_EQUAL ? value != semaphore[2] : value < semaphore[2])
        rig_abort("the GPU would hang, waiting on 0x%" PRIx64, semaphore_address(semaphore));
}

static void report(const uint32_t *semaphore)
{
    uint32_t control = semaphore[3];
    if (REPORT_OPERATION(control) != REPORT_RELEASE && REPORT_OPERATION(control) != REPORT_ONLY)
        return;
    uint64_t value = semaphore[2];
    for (enum statistic statistic = 0; statistic < GG_COUNT(report_counters); statistic++) {
        if (report_counters[statistic] == REPORT_COUNTER(control))
            value = gpu_statistic(statistic);
    }
    if (REPORT_IS_ONE_WORD(control)) {
        memory_write(semaphore_address(semaphore), value, 4);
    } else {
        struct nvidia_report *written = memory_at(semaphore_address(semaphore), sizeof *written);
        *written = (struct nvidia_report){value, gpu_timestamp_ns()};
    }
}

static void call(enum subchannel subchannel, uint32_t method, uint32_t value)
{
    static uint32_t latest_values[SUBCHANNELS_PLAYED][METHOD_SPACE / 4];
    if (subchannel >= SUBCHANNELS_PLAYED || method >= METHOD_SPACE)
        return;
    uint32_t *latest = latest_values[subchannel];
    latest[method / 4] = value;
    /* NVK exempts its own clears, blits and copies from conditional rendering. They are free. */
    bool is_drivers_own = latest[SET_RENDER_ENABLE_OVERRIDE / 4] == ALWAYS_RENDER;
    switch (method) {
    case SEMAPHORE_D:
        acquire(latest + SEMAPHORE_A / 4);
        break;
    case SET_REPORT_SEMAPHORE_D:
        report(latest + SET_REPORT_SEMAPHORE_A / 4);
        break;
    case CALL_MACRO(MACRO_DRAW):
    case CALL_MACRO(MACRO_DRAW_INDEXED):
    case CALL_MACRO(MACRO_DRAW_INDIRECT):
    case CALL_MACRO(MACRO_DRAW_INDEXED_INDIRECT):
        if (!is_drivers_own)
            gpu_draw();
        break;
    case MACRO_DATA(MACRO_WRITE_CS_INVOCATIONS):
        memory_write(join_words(value, latest[CALL_MACRO(MACRO_WRITE_CS_INVOCATIONS) / 4]),
                     gpu_statistic(COMPUTE_INVOCATIONS), 8);
        break;
    case SEND_PCAS_A:
        if (subchannel == COMPUTE && is_drivers_own)
            nvk_copy_query_results((uint64_t)value << 8);
        else if (subchannel == COMPUTE)
            gpu_dispatch();
        break;
    default:
        break;
    }
}

void nvidia_play(const uint32_t *words, uint32_t count)
{
    static uint32_t header, done, left;
    for (const uint32_t *word = words; word < words + count; word++) {
        if (left > 0) {
            uint32_t step = HEADER_MODE(header) == INCREMENT        ? done
                            : HEADER_MODE(header) == INCREMENT_ONCE ? done > 0
                                                                    : 0;
            call(HEADER_SUBCHANNEL(header), HEADER_METHOD(header) + 4 * step, *word);
            done++;
            left--;
        } else if (HEADER_MODE(*word) == IMMEDIATE) {
            call(HEADER_SUBCHANNEL(*word), HEADER_METHOD(*word), HEADER_COUNT(*word));
        } else {
            header = *word;
            done = 0;
            left = HEADER_COUNT(header);
        }
    }
}
