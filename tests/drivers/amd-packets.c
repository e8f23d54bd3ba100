/* Plays the PM4 packets that draw, wait, set registers or write to memory, and skips the rest. The
 * layouts are those that Mesa's sid.h and ac_cmdbuf_cp.c give for GFX7 and later. */
#include "tests/drivers/amd.h"
#include "tests/drivers/gpu.h"
#include "tests/drivers/memory.h"

#include <inttypes.h>
#include <string.h>

#define PACKET_TYPE(header) BITS(header, 30, 2)
#define PACKET_LENGTH(header) (BITS(header, 16, 14) + 1)
#define PACKET_OPCODE(header) BITS(header, 8, 8)
#define NOP_PAD 0xffff1000 /* a NOP with no body */

enum opcode {
    DISPATCH_DIRECT = 0x15,
    DISPATCH_INDIRECT = 0x16,
    COND_EXEC = 0x22,
    DRAW_INDIRECT = 0x24,
    DRAW_INDEX_INDIRECT = 0x25,
    DRAW_INDEX_2 = 0x27,
    DRAW_INDIRECT_MULTI = 0x2c,
    DRAW_INDEX_AUTO = 0x2d,
    DRAW_INDEX_OFFSET_2 = 0x35,
    WRITE_DATA = 0x37,
    DRAW_INDEX_INDIRECT_MULTI = 0x38,
    WAIT_REG_MEM = 0x3c,
    INDIRECT_BUFFER = 0x3f,
    COPY_DATA = 0x40,
    EVENT_WRITE = 0x46,
    EVENT_WRITE_EOP = 0x47,
    RELEASE_MEM = 0x49,
    DMA_DATA = 0x50,
    SET_SH_REG = 0x76,
    SET_UCONFIG_REG = 0x79,
    SET_UCONFIG_REG_INDEX = 0x7a,
    DISPATCH_DIRECT_INTERLEAVED = 0xa7,
    SET_SH_REG_PAIRS = 0xba,
};

#define SH_REGISTERS 0xb000
#define UCONFIG_REGISTERS 0x30000
#define VGT_PRIMITIVE_TYPE 0x30908
#define PRIMITIVE_RECTLIST 0x11

enum event {
    PIPELINESTAT_START = 0x19,
    PIPELINESTAT_STOP = 0x1a,
    SAMPLE_PIPELINESTAT = 0x1e,
};

/* The sources and destinations of COPY_DATA and WRITE_DATA. */
enum place {
    PLACE_MEMORY_SYNC = 1,
    PLACE_L2 = 2,
    PLACE_COUNTER = 4,
    SOURCE_IMMEDIATE = 5,
    DESTINATION_MEMORY = 5,
    SOURCE_CLOCK = 9,
};

/* What an event at the end of the pipe writes. */
enum event_data {
    EVENT_VALUE_32 = 1,
    EVENT_VALUE_64 = 2,
    EVENT_CLOCK = 3,
};

/* The sources and destinations of DMA_DATA. */
enum dma_place {
    DMA_ADDRESS = 0,
    DMA_SOURCE_DATA = 2,
    DMA_ADDRESS_L2 = 3,
};

/* The functions of WAIT_REG_MEM that Mesa uses. */
enum comparison {
    EQUAL = 3,
    NOT_EQUAL,
    AT_LEAST,
};

static bool writes_memory(uint32_t control)
{
    uint32_t place = BITS(control, 8, 4);
    return place == PLACE_MEMORY_SYNC || place == PLACE_L2 || place == DESTINATION_MEMORY;
}

static void write_data(const uint32_t *body, uint32_t length)
{
    size_t size = (length - 3) * sizeof *body;
    if (writes_memory(body[0]))
        memcpy(memory_at(pair_at(body + 1), size), body + 3, size);
}

static uint64_t read_source(enum place place, uint64_t operand, size_t size)
{
    switch (place) {
    case PLACE_MEMORY_SYNC:
    case PLACE_L2:
        return memory_read(operand, size);
    case PLACE_COUNTER:
        return amd_read_counter((uint32_t)operand * 4);
    case SOURCE_IMMEDIATE:
        return operand;
    case SOURCE_CLOCK:
        return amd_ticks(gpu_timestamp_ns());
    default:
        return 0;
    }
}

static void copy_data(const uint32_t *body)
{
    size_t size = BITS(body[0], 16, 1) ? 8 : 4;
    if (writes_memory(body[0]))
        memory_write(pair_at(body + 3), read_source(BITS(body[0], 0, 4), pair_at(body + 1), size),
                     size);
}

static void write_event(const uint32_t *body)
{
    enum event event = BITS(body[0], 0, 6);
    if (event == SAMPLE_PIPELINESTAT)
        amd_sample_statistics(pair_at(body + 1));
    else if (event == PIPELINESTAT_START || event == PIPELINESTAT_STOP)
        gpu_pause_statistics(event == PIPELINESTAT_STOP);
}

static void write_at_end_of_pipe(uint32_t control, uint64_t address, uint64_t value)
{
    enum event_data data = BITS(control, 29, 3);
    if (data == EVENT_CLOCK)
        memory_write(address, amd_ticks(gpu_timestamp_ns()), 8);
    else if (data == EVENT_VALUE_32 || data == EVENT_VALUE_64)
        memory_write(address, value, data == EVENT_VALUE_32 ? 4 : 8);
}

/* Nothing else runs, so a wait that has not passed never will. */
static void wait_for_memory(const uint32_t *body)
{
    if (!BITS(body[0], 4, 1))
        return;
    uint64_t value = memory_read(pair_at(body + 1), 4) & body[4];
    enum comparison comparison = BITS(body[0], 0, 3);
    if ((comparison == EQUAL && value != body[3]) ||
        (comparison == NOT_EQUAL && value == body[3]) ||
        (comparison == AT_LEAST && value < body[3]))
        rig_abort("the GPU would hang, waiting on 0x%" PRIx64, pair_at(body + 1));
}

static void fill_or_copy(const uint32_t *body)
{
    enum dma_place from = BITS(body[0], 29, 2);
    enum dma_place to = BITS(body[0], 20, 2);
    size_t size = BITS(body[5], 0, 26);
    /* Prefetches and alignment workarounds reach past their buffers, so nothing faults here. */
    void *target = memory_find(pair_at(body + 3), size);
    const void *source = memory_find(pair_at(body + 1), size);
    if (!target || (to != DMA_ADDRESS && to != DMA_ADDRESS_L2))
        return;
    if (from == DMA_SOURCE_DATA) {
        for (size_t i = 0; i < size / 4; i++)
            ((uint32_t *)target)[i] = body[1];
    } else if (source) {
        memmove(target, source, size);
    }
}

static void set_registers(uint32_t base, const uint32_t *body, uint32_t length)
{
    for (uint32_t i = 1; i < length; i++)
        amd_set_register(base + 4 * (BITS(body[0], 0, 16) + i - 1), body[i]);
}

/* The drivers clear and blit with rectangles, which no game can draw. How many they need varies
 * with the chip, so those are free. */
static void draw(void)
{
    if (BITS(amd_register(VGT_PRIMITIVE_TYPE), 0, 6) != PRIMITIVE_RECTLIST)
        gpu_draw();
}

static void play_packet(enum opcode opcode, const uint32_t *body, uint32_t length)
{
    switch (opcode) {
    case DRAW_INDIRECT:
    case DRAW_INDEX_INDIRECT:
    case DRAW_INDEX_2:
    case DRAW_INDIRECT_MULTI:
    case DRAW_INDEX_AUTO:
    case DRAW_INDEX_OFFSET_2:
    case DRAW_INDEX_INDIRECT_MULTI:
        draw();
        break;
    case DISPATCH_DIRECT:
    case DISPATCH_DIRECT_INTERLEAVED:
        if (!radv_copy_query_results(body[0]))
            gpu_dispatch();
        break;
    case DISPATCH_INDIRECT:
        gpu_dispatch();
        break;
    case WAIT_REG_MEM:
        wait_for_memory(body);
        break;
    case WRITE_DATA:
        write_data(body, length);
        break;
    case COPY_DATA:
        copy_data(body);
        break;
    case DMA_DATA:
        fill_or_copy(body);
        break;
    case EVENT_WRITE:
        write_event(body);
        break;
    case EVENT_WRITE_EOP:
        write_at_end_of_pipe(body[2], join_words(body[1], BITS(body[2], 0, 16)), pair_at(body + 3));
        break;
    case RELEASE_MEM:
        write_at_end_of_pipe(body[1], pair_at(body + 2), pair_at(body + 4));
        break;
    case SET_SH_REG:
        set_registers(SH_REGISTERS, body, length);
        break;
    case SET_SH_REG_PAIRS:
        for (uint32_t i = 0; i < length; i += 2)
            set_registers(SH_REGISTERS, body + i, 2);
        break;
    case SET_UCONFIG_REG:
    case SET_UCONFIG_REG_INDEX:
        set_registers(UCONFIG_REGISTERS, body, length);
        break;
    default:
        break;
    }
}

void amd_play(uint64_t address, uint32_t word_count) // NOLINT(misc-no-recursion): buffers nest
{
    const uint32_t *words = memory_at(address, word_count * sizeof *words);
    for (uint32_t next = 0; next < word_count;) {
        uint32_t header = words[next++];
        if (PACKET_TYPE(header) != 3 || header == NOP_PAD)
            continue;
        const uint32_t *body = words + next;
        next += PACKET_LENGTH(header);
        if (next > word_count)
            rig_abort("packet 0x%08x runs past its buffer", header);
        if (PACKET_OPCODE(header) == INDIRECT_BUFFER)
            amd_play(pair_at(body), BITS(body[2], 0, 20));
        else if (PACKET_OPCODE(header) == COND_EXEC)
            next += memory_read(pair_at(body), 4) ? 0 : BITS(body[3], 0, 14);
        else
            play_packet(PACKET_OPCODE(header), body, PACKET_LENGTH(header));
    }
}
