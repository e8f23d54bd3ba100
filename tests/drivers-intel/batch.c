/* The command streamer, for the encodings of Skylake to Meteor Lake. It fetches each command as it
 * gets there, since ANV's batches rewrite themselves. */
#include "tests/drivers-intel/i915.h"
#include "tests/fake-kernel/core.h"

#include <inttypes.h>
#include <string.h>

#define MAX_COMMANDS 50000000
#define BIT(word, number) ((word) >> (number)&1)

/* Bits 23 to 28 of a command of type 0. */
enum {
    MI_NOOP = 0x00,
    MI_SET_PREDICATE = 0x01,
    MI_ARB_CHECK = 0x05,
    MI_ARB_ON_OFF = 0x08,
    MI_BATCH_BUFFER_END = 0x0a,
    MI_PREDICATE = 0x0c,
    MI_FIRST_WITH_LENGTH = 0x10,
    MI_MATH = 0x1a,
    MI_SEMAPHORE_WAIT = 0x1c,
    MI_STORE_DATA_IMM = 0x20,
    MI_LOAD_REGISTER_IMM = 0x22,
    MI_STORE_REGISTER_MEM = 0x24,
    MI_REPORT_PERF_COUNT = 0x28,
    MI_LOAD_REGISTER_MEM = 0x29,
    MI_LOAD_REGISTER_REG = 0x2a,
    MI_COPY_MEM_MEM = 0x2e,
    MI_BATCH_BUFFER_START = 0x31,
};

/* The upper half of a command of type 3. */
enum {
    VF_STATISTICS = 0x680b,
    PIPELINE_SELECT = 0x6904,
    GPGPU_WALKER = 0x7105,
    COMPUTE_WALKER = 0x7208,
    VF_TOPOLOGY = 0x784b,
    SO_DECL_LIST = 0x7917,
    PIPE_CONTROL = 0x7a00,
    PRIMITIVE = 0x7b00,
};

enum {
    RENDER_ENGINE = 0x2000,
    PREDICATE_SOURCES = 0x2400,
    INDIRECT_VERTICES = 0x2434,
    INDIRECT_INSTANCES = 0x2438,
    INDIRECT_GROUPS = 0x2500,
    GENERAL_REGISTERS = 0x2600,
    RECTANGLE_LIST = 0x0f, /* the topology of the driver's own clears and copies */
};

/* All contexts share this. Registers outside the render engine's page read as 0. */
static struct {
    uint32_t registers[0x1000 / 4];
    uint32_t topology;
    bool predicate;
    bool hides_draws; /* statistics are off, as for the driver's state copies and dummy draws */
} engine;

struct batch {
    const struct fake_gpu *gpu;
    const struct drm_i915_gem_execbuffer2 *submission;
    uint64_t next, return_to; /* 0 for none */
    unsigned draws, dispatches, reports;
    uint64_t vertices;
};

static void *memory_at(const struct batch *batch, uint64_t address, size_t size)
{
    void *bytes = i915_buffer_find(batch->submission, address, size);
    if (!bytes)
        i915_give_up("page fault at 0x%" PRIx64 ", before command 0x%" PRIx64, address,
                     batch->next);
    return bytes;
}

static uint64_t wide(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static uint32_t *word_at(const struct batch *batch, const uint32_t *address)
{
    return memory_at(batch, wide(address) & ~UINT64_C(3), 4);
}

static uint32_t *register_at(uint32_t offset)
{
    static uint32_t elsewhere;
    elsewhere = 0;
    offset -= RENDER_ENGINE;
    return offset < sizeof engine.registers ? &engine.registers[offset / 4] : &elsewhere;
}

static uint32_t read_register(uint32_t offset)
{
    uint32_t value;
    return i915_read_counter(offset, &value) ? value : *register_at(offset);
}

static uint32_t register_offset(uint32_t field, bool is_relative)
{
    return (field & 0x7ffffc) + (is_relative ? RENDER_ENGINE : 0);
}

/* An instruction has an opcode of 12 bits and two operands of 10. */
static void calculate(const uint32_t *instructions, size_t count)
{
    enum {
        SOURCE_A = 0x20,
        SOURCE_B = 0x21,
        RESULT = 0x31,
        ZERO = 0x32,
        CARRY = 0x33
    };
    enum {
        LOAD = 0x80,
        LOAD_0,
        ADD = 0x100,
        SUB,
        AND,
        OR,
        XOR,
        SHL,
        SHR,
        STORE = 0x180
    };
    uint64_t values[1024] = {0}; /* the first 16 are the general registers */
    memcpy(values, register_at(GENERAL_REGISTERS), 16 * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const uint32_t opcode = instructions[i] >> 20 & 0x3ff;
        const uint64_t invert = BIT(instructions[i], 30) ? UINT64_MAX : 0;
        const uint64_t a = values[SOURCE_A], b = values[SOURCE_B];
        const uint64_t results[] = {a + b, a - b, a & b, a | b, a ^ b, a << b % 64, a >> b % 64};
        if (opcode == LOAD || opcode == LOAD_0 || opcode == STORE) {
            values[instructions[i] >> 10 & 0x3ff] =
                (opcode == LOAD_0 ? 0 : values[instructions[i] & 0x3ff]) ^ invert;
        } else if (opcode >= ADD && opcode <= SHR) {
            values[RESULT] = results[opcode - ADD];
            values[ZERO] = values[RESULT] ? 0 : UINT64_MAX;
            values[CARRY] = (opcode == ADD ? a + b < a : a < b) ? UINT64_MAX : 0;
        } else if (opcode) {
            i915_give_up("unknown ALU instruction 0x%08x", instructions[i]);
        }
    }
    memcpy(register_at(GENERAL_REGISTERS), values, 16 * sizeof *values);
}

static void set_predicate(uint32_t header)
{
    const uint32_t *sources = register_at(PREDICATE_SOURCES);
    const bool compared =
        (header & 3) == 0 || ((header & 3) == 2 && wide(sources) == wide(sources + 2));
    const bool old = engine.predicate;
    const bool combined[] = {compared, old && compared, old || compared, old != compared};
    const bool loaded[] = {old, old, combined[header >> 3 & 3], !combined[header >> 3 & 3]};
    engine.predicate = loaded[header >> 6 & 3];
}

static void run_memory_command(struct batch *batch, const uint32_t *words, size_t length)
{
    const uint32_t header = words[0];
    const bool is_relative = BIT(header, 19);
    switch (header >> 23) {
    case MI_BATCH_BUFFER_END:
        batch->next = batch->return_to;
        batch->return_to = 0;
        break;
    case MI_BATCH_BUFFER_START:
        if (BIT(header, 15) && !engine.predicate)
            break;
        if (BIT(header, 22))
            batch->return_to = batch->next;
        batch->next = wide(words + 1);
        break;
    case MI_PREDICATE:
        set_predicate(header);
        break;
    case MI_MATH:
        calculate(words + 1, length - 1);
        break;
    case MI_STORE_DATA_IMM:
        memcpy(memory_at(batch, wide(words + 1), 4 * (length - 3)), words + 3, 4 * (length - 3));
        break;
    case MI_LOAD_REGISTER_IMM:
        for (size_t i = 1; i + 1 < length; i += 2)
            *register_at(register_offset(words[i], is_relative)) = words[i + 1];
        break;
    case MI_STORE_REGISTER_MEM:
        if (!BIT(header, 21) || engine.predicate)
            *word_at(batch, words + 2) = read_register(register_offset(words[1], is_relative));
        break;
    case MI_LOAD_REGISTER_MEM:
        *register_at(register_offset(words[1], is_relative)) = *word_at(batch, words + 2);
        break;
    case MI_LOAD_REGISTER_REG:
        *register_at(register_offset(words[2], is_relative)) =
            read_register(register_offset(words[1], BIT(header, 18)));
        break;
    case MI_COPY_MEM_MEM:
        *word_at(batch, words + 1) = *word_at(batch, words + 3);
        break;
    case MI_REPORT_PERF_COUNT:
        i915_write_report(batch->gpu, words[3],
                          memory_at(batch, wide(words + 1) & ~UINT64_C(63), I915_REPORT_SIZE));
        batch->reports++;
        break;
    case MI_NOOP:
    case MI_SET_PREDICATE:
    case MI_ARB_CHECK:
    case MI_ARB_ON_OFF:
    case MI_SEMAPHORE_WAIT:
        break;
    default:
        i915_give_up("unknown command 0x%08x", header);
    }
}

static void write_after_sync(const struct batch *batch, const uint32_t *words)
{
    const uint32_t operation = words[1] >> 14 & 3;
    const uint64_t values[] = {0, wide(words + 4), 0 /* samples passed */, i915_timestamp()};
    if (operation)
        memcpy(memory_at(batch, wide(words + 2), 8), &values[operation], 8);
}

static void draw(struct batch *batch, const uint32_t *words)
{
    const bool is_indirect = BIT(words[0], 10);
    const uint64_t vertices = is_indirect ? read_register(INDIRECT_VERTICES) : words[2];
    const uint64_t instances = is_indirect ? read_register(INDIRECT_INSTANCES) : words[4];
    if (engine.topology == RECTANGLE_LIST || engine.hides_draws ||
        (BIT(words[0], 8) && !engine.predicate))
        return;
    i915_work_count(batch->gpu, I915_DRAW, vertices * instances);
    batch->draws++;
    batch->vertices += vertices * instances;
}

static void dispatch(struct batch *batch, uint32_t header, uint64_t x, uint64_t y, uint64_t z)
{
    const uint32_t *indirect = register_at(INDIRECT_GROUPS);
    if (BIT(header, 8) && !engine.predicate)
        return;
    i915_work_count(batch->gpu, I915_DISPATCH,
                    BIT(header, 10) ? (uint64_t)indirect[0] * indirect[1] * indirect[2]
                                    : x * y * z);
    batch->dispatches++;
}

static void run_pipeline_command(struct batch *batch, const uint32_t *words)
{
    switch (words[0] >> 16) {
    case PIPE_CONTROL:
        write_after_sync(batch, words);
        break;
    case VF_TOPOLOGY:
        engine.topology = words[1] & 0x3f;
        break;
    case VF_STATISTICS:
        engine.hides_draws = !BIT(words[0], 0);
        break;
    case PRIMITIVE:
        draw(batch, words);
        break;
    case GPGPU_WALKER:
        dispatch(batch, words[0], words[7], words[10], words[12]);
        break;
    case COMPUTE_WALKER:
        dispatch(batch, words[0], words[7], words[8], words[9]);
        break;
    default:
        break;
    }
}

static size_t length_of(uint32_t header)
{
    if (header >> 23 < MI_FIRST_WITH_LENGTH || header >> 16 == VF_STATISTICS ||
        header >> 16 == PIPELINE_SELECT)
        return 1;
    const bool is_long = header >> 23 == MI_STORE_DATA_IMM || header >> 16 == SO_DECL_LIST;
    return (header & (is_long ? 0x3ff : 0xff)) + 2;
}

static void run(struct batch *batch)
{
    for (unsigned count = 0; batch->next; count++) {
        const size_t length = length_of(*(uint32_t *)memory_at(batch, batch->next, 4));
        const uint32_t *words = memory_at(batch, batch->next, 4 * length);
        batch->next += 4 * length;
        if (count == MAX_COMMANDS)
            i915_give_up("the batch does not end");
        if (words[0] >> 29 == 3)
            run_pipeline_command(batch, words);
        else
            run_memory_command(batch, words, length);
    }
}

static void signal_fences(const struct drm_i915_gem_execbuffer2 *submission)
{
    const struct drm_i915_gem_exec_fence *fences = POINTER(submission->cliprects_ptr);
    const uint64_t *points = NULL;
    uint64_t count = submission->flags & I915_EXEC_FENCE_ARRAY ? submission->num_cliprects : 0;
    if (submission->flags & I915_EXEC_USE_EXTENSIONS) {
        const struct drm_i915_gem_execbuffer_ext_timeline_fences *timelines =
            POINTER(submission->cliprects_ptr);
        fences = POINTER(timelines->handles_ptr);
        points = POINTER(timelines->values_ptr);
        count = timelines->fence_count;
    }
    for (size_t i = 0; i < count; i++) {
        if (fences[i].flags & I915_EXEC_FENCE_SIGNAL)
            i915_sync_signal(fences[i].handle, points ? points[i] : 0);
    }
}

long i915_submit(struct fake_gpu *gpu, const struct drm_i915_gem_execbuffer2 *submission)
{
    const struct drm_i915_gem_exec_object2 *objects = POINTER(submission->buffers_ptr);
    const size_t first =
        submission->flags & I915_EXEC_BATCH_FIRST ? 0 : submission->buffer_count - 1;
    struct batch batch = {gpu, submission,
                          .next = objects[first].offset + submission->batch_start_offset};
    const int error = fake_begin_access(gpu, "submit", "batch");
    if (!error) {
        fake_wake(gpu);
        i915_work_begin(gpu);
        run(&batch);
        i915_work_end();
        signal_fences(submission);
        fake_note("draws=%u dispatches=%u reports=%u vertices=%" PRIu64, batch.draws,
                  batch.dispatches, batch.reports, batch.vertices);
    }
    fake_end_access(gpu, error);
    return error;
}
