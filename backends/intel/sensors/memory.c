/* The size and use of the GPU's memory, from the drivers' memory-region queries. */
#include "backends/intel/query.h"
#include "backends/intel/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <stdio.h>

#define MAX_REGIONS 16

/* In the order of both drivers' memory classes. */
enum memory_class {
    SYSTEM,
    VIDEO,
    CLASSES
};

#define TOTAL(memory_class) (2 * (size_t)(memory_class))
#define USED(memory_class) (2 * (size_t)(memory_class) + 1)

static const struct gg_counter counters[] = {
    [TOTAL(SYSTEM)] = {"intel.gtt_total_bytes", GG_CONSTANT, 0},
    [USED(SYSTEM)] = {"intel.gtt_used_bytes", GG_LEVEL, 0},
    [TOTAL(VIDEO)] = {"intel.vram_total_bytes", GG_CONSTANT, 0},
    [USED(VIDEO)] = {"intel.vram_used_bytes", GG_LEVEL, 0},
};

struct memory_state {
    int node;
};

/* The sums over a class's regions, of which each tile has one. */
struct memory {
    double total_bytes[CLASSES];
    double used_bytes[CLASSES];
};

static size_t count_regions(ssize_t length, size_t start, size_t region_size)
{
    return length < (ssize_t)start ? 0 : ((size_t)length - start) / region_size;
}

static bool query_xe(struct gg_io *io, int node, struct memory *memory)
{
    struct {
        uint8_t header[GG_XE_LIST_START];
        struct gg_xe_region regions[MAX_REGIONS];
    } reply;
    ssize_t length = gg_xe_query(io, node, GG_XE_QUERY_REGIONS, &reply, sizeof reply);
    for (size_t i = 0; i < count_regions(length, sizeof reply.header, sizeof *reply.regions); i++) {
        const struct gg_xe_region *region = &reply.regions[i];
        if (region->memory_class >= CLASSES)
            continue;
        memory->total_bytes[region->memory_class] += (double)region->total_bytes;
        memory->used_bytes[region->memory_class] += (double)region->used_bytes;
    }
    return length >= 0;
}

/* i915 does not track the use of system memory, and gives all RAM as its size. */
static bool query_i915(struct gg_io *io, int node, struct memory *memory)
{
    struct {
        uint8_t header[sizeof(struct drm_i915_query_memory_regions)];
        struct drm_i915_memory_region_info regions[MAX_REGIONS];
    } reply;
    ssize_t length =
        gg_i915_query(io, node, DRM_I915_QUERY_MEMORY_REGIONS, "regions", &reply, sizeof reply);
    for (size_t i = 0; i < count_regions(length, sizeof reply.header, sizeof *reply.regions); i++) {
        const struct drm_i915_memory_region_info *region = &reply.regions[i];
        if (region->region.memory_class != I915_MEMORY_CLASS_DEVICE)
            continue;
        memory->total_bytes[VIDEO] += (double)region->probed_size;
        memory->used_bytes[VIDEO] += (double)region->probed_size - (double)region->unallocated_size;
    }
    return length >= 0;
}

static void mark_missing(struct gg_source *source, enum memory_class memory_class)
{
    for (size_t counter = TOTAL(memory_class); counter <= USED(memory_class); counter++)
        gg_source_absent(source, counter, GPUGAUGE_UNSUPPORTED, NULL, "%s",
                         memory_class == VIDEO ? "built-in graphics have no video memory"
                                               : "the driver does not count shared memory");
}

/* The driver always has buffers of its own, so no use at all means that it withholds the number. */
static void set_class(struct gg_source *source, const struct memory *memory,
                      enum memory_class memory_class)
{
    gg_source_set(source, TOTAL(memory_class), memory->total_bytes[memory_class]);
    if (memory->used_bytes[SYSTEM] + memory->used_bytes[VIDEO] > 0)
        gg_source_set(source, USED(memory_class), memory->used_bytes[memory_class]);
    else
        gg_source_absent(source, USED(memory_class), GPUGAUGE_PERMISSION,
                         memory_class == VIDEO ? "run with CAP_PERFMON, or use game_vram_mib"
                                               : "run with CAP_PERFMON, or use game_gtt_mib",
                         "%s tells the memory use of all programs only with CAP_PERFMON",
                         gg_intel_is_xe(source->gpu) ? "this kernel's xe" : "i915");
}

static void read_memory(struct gg_source *source)
{
    int node = ((struct memory_state *)source->state)->node;
    struct memory memory = {0};
    if (!(gg_intel_is_xe(source->gpu) ? query_xe : query_i915)(source->io, node, &memory)) {
        if (errno == EINVAL)
            gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_DRIVER_TOO_OLD, NULL,
                             "this kernel's %s does not list its memory", source->gpu->driver);
        else
            gg_source_absent_errno(source, GG_ALL_COUNTERS, "the list of memory regions");
        return;
    }
    for (enum memory_class memory_class = 0; memory_class < CLASSES; memory_class++) {
        if (memory.total_bytes[memory_class] > 0)
            set_class(source, &memory, memory_class);
        else
            mark_missing(source, memory_class);
    }
}

static ssize_t open_node(void *path, void *reply, size_t size)
{
    *(int *)reply = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
    return *(int *)reply < 0 ? -1 : (ssize_t)size;
}

static void open_memory(struct gg_source *source)
{
    struct memory_state *state = source->state;
    const char *name = source->gpu->render_node;
    char path[GG_PATH_SIZE];
    snprintf(path, sizeof path, "/dev/dri/%s", name);
    state->node = -1;
    errno = source->io->root ? ENODEV : ENOENT;
    /* Under a key of its own: a replay gives each reply once, and OA opens the same node. */
    if (name[0])
        gg_io_query(source->io, open_node, path, &state->node, sizeof state->node,
                    "open node for memory");
    if (state->node >= 0)
        read_memory(source);
    else if (errno == EACCES)
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_PERMISSION, GG_INTEL_NODE_FIX,
                         "the memory's size and use come from /dev/dri/%s, which may not be opened",
                         name);
    else
        gg_source_absent_errno(source, GG_ALL_COUNTERS, "the list of memory regions");
}

static void close_memory(struct gg_source *source)
{
    gg_io_close(source->io, ((struct memory_state *)source->state)->node);
}

const struct gg_source_type gg_intel_memory_source = {
    .name = "intel-memory",
    .verified = "our fake kernel only",
    .counters = counters,
    .counter_count = GG_COUNT(counters),
    .method = GPUGAUGE_HELD,
    .period_ns = 500 * GG_MILLISECOND,
    .min_period_ns = 50 * GG_MILLISECOND,
    .needs_gpu = true,
    .wakes_gpu = true,
    .applies = gg_intel_applies,
    .state_size = sizeof(struct memory_state),
    .open = open_memory,
    .read = read_memory,
    .close = close_memory,
};
