/* The GPU's clock, its pipeline statistics and its OA counters, which grow as planted.h says. */
#include "tests/drivers-intel/i915.h"
#include "tests/drivers-intel/planted.h"
#include "tests/fake-kernel/core.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MAX_PROPERTIES 16

enum {
    TIMESTAMP = 0x2358,
    IA_VERTICES = 0x2310,
    IA_PRIMITIVES = 0x2318,
    VS_INVOCATIONS = 0x2320,
    CL_INVOCATIONS = 0x2338,
    CL_PRIMITIVES = 0x2340,
    PS_INVOCATIONS = 0x2348,
    CS_INVOCATIONS = 0x2290,
    OAG_C0 = 0xdab4,
    OAG_A36 = 0xdb20,
    OAG_A37 = 0xdb28,
};

static struct {
    _Atomic int file;
    struct fake_gpu *gpu;
    uint64_t config_id;
    struct fake_oa_config config;
} stream = {.file = -1};

static struct {
    uint64_t until_ns; /* when the work so far ends, on CLOCK_MONOTONIC */
    uint64_t ticks, clocks, vertices, groups;
    uint64_t flexible[14]; /* A7 to A20 */
} total;

bool i915_is_stream(int file)
{
    return file >= 0 && file == stream.file;
}

void i915_stream_closed(void)
{
    stream.file = -1;
}

/* As in the kernel, the result is the id of the config before. */
long i915_stream_configure(uint64_t config_id)
{
    const struct fake_oa_config *config = fake_oa_find_config(stream.gpu, config_id);
    if (!config)
        return -EINVAL;
    fake_lock();
    const long before = (long)stream.config_id;
    stream.config = *config;
    stream.config_id = config_id;
    fake_unlock();
    return before;
}

/* The fake kernel has no contexts, so it is asked for the same stream without the filter. */
long i915_stream_open(struct fake_gpu *gpu, int node, struct drm_i915_perf_open_param *request)
{
    const uint64_t(*given)[2] = POINTER(request->properties_ptr);
    uint64_t kept[MAX_PROPERTIES][2];
    uint64_t config_id = 0;
    struct drm_i915_perf_open_param unfiltered = {request->flags, 0, (uintptr_t)kept};
    if (request->num_properties > MAX_PROPERTIES)
        return -EINVAL;
    for (size_t i = 0; i < request->num_properties; i++) {
        if (given[i][0] == DRM_I915_PERF_PROP_OA_METRICS_SET)
            config_id = given[i][1];
        if (given[i][0] != DRM_I915_PERF_PROP_CTX_HANDLE)
            memcpy(kept[unfiltered.num_properties++], given[i], sizeof *kept);
    }
    long file = i915_ask_fake_kernel(node, DRM_IOCTL_I915_PERF_OPEN, &unfiltered);
    if (file >= 0) {
        stream.gpu = gpu;
        stream.file = (int)file;
        i915_stream_configure(config_id);
    }
    return file;
}

void i915_work_begin(const struct fake_gpu *gpu)
{
    total.until_ns = fake_now_ns();
    total.ticks = fake_intel_engine_ticks(gpu, total.until_ns);
}

void i915_work_end(void)
{
    for (uint64_t now_ns; (now_ns = fake_now_ns()) < total.until_ns;)
        usleep((useconds_t)((total.until_ns - now_ns) / GG_MICROSECOND));
}

/* The config chooses what A7 to A20 count, so reading one with another set's equation gives a
 * wrong value here too. A selector's hex digits are a filter, a stage and an event. Filters from 7
 * up count a quarter of the EUs. */
static uint64_t flexible_growth(const struct fake_intel_chip *chip, size_t index,
                                enum i915_work work, uint64_t clocks)
{
    static const uint64_t percent[][16] = {
        [I915_DRAW] = {[4] = PLANTED_DRAW_ACTIVE_PCT,
                       [5] = PLANTED_DRAW_STALL_PCT,
                       [8] = PLANTED_DRAW_OCCUPANCY_PCT},
        [I915_DISPATCH] = {[4] = PLANTED_DISPATCH_ACTIVE_PCT,
                           [5] = PLANTED_DISPATCH_STALL_PCT,
                           [8] = PLANTED_DISPATCH_OCCUPANCY_PCT},
    };
    const uint32_t selector = stream.config.flex[index / 2] >> index % 2 * 12 & 0xfff;
    const uint32_t event = selector & 0xff;
    const uint64_t eus = chip->slices * chip->subslices * chip->eus / (selector >> 8 >= 7 ? 4 : 1);
    const uint64_t count = event < 16 ? clocks * eus * percent[work][event] / 100 : 0;
    return event == 8 ? count * chip->threads / 8 : count;
}

void i915_work_count(const struct fake_gpu *gpu, enum i915_work work, uint64_t units)
{
    const struct fake_intel_chip *chip = fake_intel_chip(gpu);
    const uint64_t ns = GG_MIN(units, PLANTED_MAX_TIMED_UNITS) * PLANTED_NS_PER_UNIT;
    total.ticks += ns * chip->engine_hz / GG_SECOND;
    total.until_ns += ns;
    total.clocks += ns;
    *(work == I915_DRAW ? &total.vertices : &total.groups) += units;
    for (size_t i = 0; i < GG_COUNT(total.flexible); i++)
        total.flexible[i] += flexible_growth(chip, i, work, ns);
}

uint64_t i915_timestamp(void)
{
    return total.ticks & ((UINT64_C(1) << 36) - 1);
}

/* Tiger Lake adds up four C counters of 64 bytes for reads, and two for writes. */
static bool read_memory_counter(uint32_t offset, uint32_t *value)
{
    const uint64_t units = total.vertices + total.groups;
    const uint64_t line = stream.gpu && fake_intel_chip(stream.gpu)->version == 1255 ? 128 : 32;
    if (offset == OAG_A36)
        *value = (uint32_t)(units * PLANTED_BYTES_READ / line);
    else if (offset == OAG_A37)
        *value = (uint32_t)(units * PLANTED_BYTES_WRITTEN / line);
    else if (offset >= OAG_C0 + 4 * 4 && offset < OAG_C0 + 8 * 4)
        *value = (uint32_t)(units * PLANTED_BYTES_READ / 64 / 4);
    else if (offset >= OAG_C0 + 2 * 4 && offset < OAG_C0 + 4 * 4)
        *value = (uint32_t)(units * PLANTED_BYTES_WRITTEN / 64 / 2);
    else
        return false;
    return true;
}

bool i915_read_counter(uint32_t offset, uint32_t *value)
{
    const uint64_t wide[][2] = {
        {TIMESTAMP, i915_timestamp()},
        {IA_VERTICES, total.vertices},
        {VS_INVOCATIONS, total.vertices},
        {IA_PRIMITIVES, total.vertices / 3},
        {CL_INVOCATIONS, total.vertices / 3},
        {CL_PRIMITIVES, total.vertices / 3},
        {PS_INVOCATIONS, total.vertices * PLANTED_FRAGMENT_INVOCATIONS},
        {CS_INVOCATIONS, total.groups * PLANTED_COMPUTE_INVOCATIONS},
    };
    for (size_t i = 0; i < GG_COUNT(wide); i++) {
        if (wide[i][0] == (offset & ~4U)) {
            *value = (uint32_t)(wide[i][1] >> (offset & 4 ? 32 : 0));
            return true;
        }
    }
    return read_memory_counter(offset, value);
}

/* Pixels and texels are counted in fours. */
static uint64_t a_counter(size_t index)
{
    static const uint64_t per_vertex[36] = {
        [1] = PLANTED_VS_THREADS,
        [6] = PLANTED_PS_THREADS,
        [21] = PLANTED_RASTERIZED_PIXELS / 4,
        [22] = PLANTED_HI_DEPTH_TEST_FAILS / 4,
        [23] = PLANTED_EARLY_DEPTH_TEST_FAILS / 4,
        [26] = PLANTED_SAMPLES_WRITTEN / 4,
        [28] = PLANTED_SAMPLER_TEXELS / 4,
        [29] = PLANTED_SAMPLER_TEXEL_MISSES / 4,
    };
    if (index == 0)
        return total.clocks;
    if (index == 4)
        return total.groups * PLANTED_CS_THREADS;
    if (index >= 7 && index <= 20)
        return total.flexible[index - 7];
    return total.vertices * per_vertex[index];
}

/* The low words of A0 to A35 follow a header of four. Bits 32 to 39 of A0 to A31 come next. */
void i915_write_report(const struct fake_gpu *gpu, uint32_t id, uint8_t *report)
{
    const struct fake_intel_chip *chip = fake_intel_chip(gpu);
    if (stream.file < 0)
        i915_give_up("a batch asks for an OA report while no stream is open");
    uint32_t words[I915_REPORT_SIZE / 4] = {
        id, (uint32_t)(total.ticks * (chip->oa_hz / chip->engine_hz)), 0, (uint32_t)total.clocks};
    for (size_t i = 0; i < 36; i++)
        words[4 + i] = (uint32_t)a_counter(i);
    memcpy(report, words, sizeof words);
    for (size_t i = 0; i < 32; i++)
        report[160 + i] = (uint8_t)(a_counter(i) >> 32);
}
