#include "tests/replay/stand-in.h"

#include "hud/common/frame.h"
#include "hud/common/override.h"
#include "hud/vulkan/replay/replay.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct VkCommandBuffer_T {
    char text[1024];
    struct VkCommandBuffer_T *next;
};

struct stand_in stand_in;
VkDevice stand_in_device;

static struct gg_device_state only_device;
static VkCommandPool pool;
static VkCommandBuffer all_buffers, submitted;
static uintptr_t last_handle;

/* NOLINTBEGIN(performance-no-int-to-ptr, misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

GG_PRINTF(2, 3) static void note(VkCommandBuffer commands, const char *format, ...)
{
    const size_t length = strlen(commands->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(commands->text + length, sizeof commands->text - length, format, arguments);
    va_end(arguments);
}

static VkResult create_pool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *created)
{
    stand_in.live_pools++;
    *created = (VkCommandPool)++last_handle;
    return VK_SUCCESS;
}

static void destroy_pool(VkDevice handle, VkCommandPool object,
                         const VkAllocationCallbacks *allocator)
{
    stand_in.live_pools--;
}

static VkResult reset_buffer(VkCommandBuffer commands, VkCommandBufferResetFlags flags)
{
    *commands->text = 0;
    return VK_SUCCESS;
}

static VkResult allocate(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                         VkCommandBuffer *created)
{
    if (stand_in.refuses_buffers || !(*created = calloc(1, sizeof **created)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    (*created)->next = all_buffers;
    all_buffers = *created;
    stand_in.live_buffers++;
    return VK_SUCCESS;
}

static void free_buffers(VkDevice handle, VkCommandPool object, uint32_t count,
                         const VkCommandBuffer *buffers)
{
    stand_in.live_buffers -= count;
    for (uint32_t i = 0; i < count; i++)
        snprintf(buffers[i]->text, sizeof buffers[i]->text, "freed");
}

static VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
#define NAME(id, name) name,
    static const char *const overrides[] = {GG_OVERRIDE_NAMES(NAME)};
    static const char *const levels[] = {"plain", "passes", "draws"};
    const struct gg_record_mode mode = gg_record_mode();
    stand_in.begun++;
    reset_buffer(commands, 0);
    note(commands, "{%s%s %s:", levels[mode.level], mode.previews ? " previews" : "",
         overrides[mode.override]);
    return VK_SUCCESS;
}

static VkResult end(VkCommandBuffer commands)
{
    note(commands, "}");
    return VK_SUCCESS;
}

static void draw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first,
                 uint32_t first_instance)
{
    note(commands, " draw %u", vertices);
}

static void draw_many(VkCommandBuffer commands, uint32_t count, const VkMultiDrawInfoEXT *draws,
                      uint32_t instances, uint32_t first_instance, uint32_t stride)
{
    for (size_t i = 0; i < count; i++)
        draw(commands, draws[i * stride / sizeof *draws].vertexCount, 1, 0, 0);
}

static void draw_future(VkCommandBuffer commands, uint32_t a, float b, uint64_t c, uint32_t d,
                        uint32_t e, uint32_t f, uint32_t g, float h, uint64_t i)
{
    note(commands, " future %u %g %" PRIx64 " %u %u %u %u %g %" PRIx64, a, (double)b, c, d, e, f, g,
         (double)h, i);
}

static void push(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                 uint32_t offset, uint32_t size, const void *values)
{
    note(commands, " push %.*s", (int)size, (const char *)values);
}

static void update(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                   VkDeviceSize size, const void *data)
{
}

static void begin_rendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    note(commands, " render %g", (double)info->pColorAttachments->clearValue.color.float32[0]);
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext)
        note(commands, " +%d", link->sType);
}

static void build(VkCommandBuffer commands, uint32_t count,
                  const VkAccelerationStructureBuildGeometryInfoKHR *infos,
                  const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    for (uint32_t i = 0; i < infos->geometryCount; i++)
        note(commands, " build %u %u", infos->ppGeometries[i]->geometry.triangles.maxVertex,
             ranges[0][i].primitiveCount);
}

static void execute(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++)
        note(commands, " %s", buffers[i]->text);
}

static void destroy_layout(VkDevice handle, VkPipelineLayout layout,
                           const VkAllocationCallbacks *allocator)
{
    stand_in.destroyed_layouts++;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    if (count)
        submitted = *batches->pCommandBuffers;
    return VK_SUCCESS;
}

static VkResult create_fence(VkDevice handle, const VkFenceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkFence *created)
{
    stand_in.live_fences++;
    *created = (VkFence)++last_handle;
    return VK_SUCCESS;
}

static void destroy_fence(VkDevice handle, VkFence fence, const VkAllocationCallbacks *allocator)
{
    stand_in.live_fences--;
}

static VkResult fence_status(VkDevice handle, VkFence fence)
{
    return stand_in.fences_signal ? VK_SUCCESS : VK_NOT_READY;
}

static VkResult set_loader_data(VkDevice handle, void *object)
{
    return VK_SUCCESS;
}

static VkResult wait_idle(VkDevice handle)
{
    return VK_SUCCESS;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    for (VkCommandBuffer commands; (commands = all_buffers);) {
        all_buffers = commands->next;
        free(commands);
    }
}

PFN_vkVoidFunction gg_find_hook(const struct gg_vulkan_hook *hooks, const char *name)
{
    while (hooks->name && strcmp(hooks->name, name) != 0)
        hooks++;
    return hooks->function;
}

static PFN_vkVoidFunction find_below(VkDevice handle, const char *name)
{
    static const struct gg_vulkan_hook functions[] = {
        GG_HOOK(CreateCommandPool, create_pool),
        GG_HOOK(DestroyCommandPool, destroy_pool),
        GG_HOOK(AllocateCommandBuffers, allocate),
        GG_HOOK(FreeCommandBuffers, free_buffers),
        GG_HOOK(ResetCommandBuffer, reset_buffer),
        GG_HOOK(BeginCommandBuffer, begin),
        GG_HOOK(EndCommandBuffer, end),
        GG_HOOK(CmdDraw, draw),
        GG_HOOK(CmdDrawFuture, draw_future),
        GG_HOOK(CmdDrawMultiEXT, draw_many),
        GG_HOOK(CmdPushConstants, push),
        GG_HOOK(CmdUpdateBuffer, update),
        GG_HOOK(CmdBeginRendering, begin_rendering),
        GG_HOOK(CmdBuildAccelerationStructuresKHR, build),
        GG_HOOK(CmdExecuteCommands, execute),
        GG_HOOK(DestroyPipelineLayout, destroy_layout),
        GG_HOOK(QueueSubmit, submit),
        GG_HOOK(DestroyDevice, destroy_device),
        {0},
    };
    return gg_find_hook(functions, strstr(name, "vkCmdDrawFuture") ? "vkCmdDrawFuture" : name);
}

PFN_vkVoidFunction gg_stage_find_next(const struct gg_device_state *device, enum gg_stage stage,
                                      const char *name)
{
    return find_below(device->handle, name);
}

PFN_vkVoidFunction gg_stages_wrap(const struct gg_device_state *device, const char *name,
                                  PFN_vkVoidFunction function)
{
    return function;
}

struct gg_device_state *gg_device_of(const void *handle)
{
    return &only_device;
}

struct gg_shared *gg_link_shared(void)
{
    return (struct gg_shared *)&only_device;
}

bool gg_link_wants(uint32_t features)
{
    return stand_in.features & features;
}

uint64_t gg_clock_ns(void)
{
    return 0;
}

uint32_t gg_frame_number(void)
{
    return 0;
}

void gg_frame_add_flags(uint32_t flags)
{
}

uint64_t gg_frame_add_overhead(uint64_t since_ns)
{
    return 0;
}

enum gg_capture_level gg_capture_level_of(uint32_t frame)
{
    return stand_in.level;
}

enum gg_capture_level gg_capture_level_ahead(void)
{
    return GG_MAX(stand_in.level, stand_in.level_ahead);
}

enum gg_override gg_override_wanted(void)
{
    return stand_in.override;
}

void gg_override_note_draws(enum gg_override override, const uint32_t counts[GG_DRAW_OUTCOMES])
{
    stand_in.missed_draws[override] += counts[GG_DRAW_MISSED];
}
/* NOLINTEND(performance-no-int-to-ptr, misc-unused-parameters) */

PFN_vkVoidFunction stand_in_find(const char *name)
{
    PFN_vkVoidFunction next = find_below(stand_in_device, name);
    PFN_vkVoidFunction hook =
        gg_replay_stage.find_hook(only_device.stages[GG_STAGE_REPLAY], name, next);
    return hook ? hook : next;
}

void stand_in_start(void)
{
    stand_in_device = (VkDevice)&only_device;
    only_device = (struct gg_device_state){.handle = stand_in_device,
                                           .description.translator = stand_in.is_translator,
                                           .physical.families[0].queueFlags = VK_QUEUE_GRAPHICS_BIT,
                                           .vk = {.GetDeviceProcAddr = find_below,
                                                  .SetDeviceLoaderData = set_loader_data,
                                                  .DeviceWaitIdle = wait_idle,
                                                  .QueueSubmit = submit,
                                                  .CreateFence = create_fence,
                                                  .DestroyFence = destroy_fence,
                                                  .GetFenceStatus = fence_status}};
    only_device.stages[GG_STAGE_REPLAY] = gg_replay_stage.create(&only_device, NULL);
    gg_replay_stage.start(only_device.stages[GG_STAGE_REPLAY], true);
    const VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VK(CreateCommandPool)(stand_in_device, &info, NULL, &pool);
}

void stand_in_stop(void)
{
    VK(DestroyCommandPool)(stand_in_device, pool, NULL);
    VK(DestroyDevice)(stand_in_device, NULL);
    gg_replay_stage.destroy(only_device.stages[GG_STAGE_REPLAY]);
}

VkCommandBuffer stand_in_allocate(VkCommandBufferLevel level)
{
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              pool, level, 1};
    VkCommandBuffer commands = NULL;
    VK(AllocateCommandBuffers)(stand_in_device, &info, &commands);
    return commands;
}

void stand_in_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    const VkCommandBufferInheritanceInfo inherited = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                           &inherited};
    VK(BeginCommandBuffer)(commands, &info);
}

const char *stand_in_run(VkCommandBuffer commands)
{
    const VkCommandBuffer list[] = {commands};
    const VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                .pCommandBuffers = list};
    VK(QueueSubmit)((VkQueue)&only_device, 1, &batch, VK_NULL_HANDLE);
    return *batch.pCommandBuffers == commands ? submitted->text : "the game's list was changed";
}
