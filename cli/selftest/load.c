#include "cli/selftest/load.h"

#include "cli/selftest/draw.h"
#include "common/base/error.h"
#include "selftest-load.comp.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* Long enough to hide the cost of submitting, and short enough to keep the desktop responsive. */
#define MIN_BATCH_NS (6 * GG_MILLISECOND)
#define MAX_BATCH_NS (18 * GG_MILLISECOND)
#define TIMEOUT_NS (20 * GG_SECOND)
#define GROUPS_IN_ROW 4096U
#define MAX_GROUPS (GROUPS_IN_ROW * GROUPS_IN_ROW)

struct gg_load {
    struct gg_vulkan vk;
    enum gg_load_kind kind;
    struct gg_draw draw;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkShaderModule shader;
    VkPipeline pipeline;
    VkQueryPool queries;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
    uint32_t groups; /* a power of two */
    bool is_pending;
};

static bool create_buffer(struct gg_load *load)
{
    const struct gg_vulkan *vk = &load->vk;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4 * sizeof(float),
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    if (!GG_VK(vk, CreateBuffer, vk->device, &info, NULL, &load->buffer))
        return false;
    VkMemoryRequirements requirements;
    vk->GetBufferMemoryRequirements(vk->device, load->buffer, &requirements);
    VkMemoryAllocateInfo memory = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = requirements.size,
        .memoryTypeIndex = (uint32_t)ffs((int)requirements.memoryTypeBits) - 1};
    return GG_VK(vk, AllocateMemory, vk->device, &memory, NULL, &load->memory) &&
           GG_VK(vk, BindBufferMemory, vk->device, load->buffer, load->memory, 0);
}

static bool create_descriptors(struct gg_load *load)
{
    const struct gg_vulkan *vk = &load->vk;
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_ALL, NULL};
    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .bindingCount = 1, .pBindings = &binding};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    if (!GG_VK(vk, CreateDescriptorSetLayout, vk->device, &layout, NULL, &load->set_layout) ||
        !GG_VK(vk, CreateDescriptorPool, vk->device, &pool, NULL, &load->set_pool))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       load->set_pool, 1, &load->set_layout};
    if (!GG_VK(vk, AllocateDescriptorSets, vk->device, &set, &load->set))
        return false;
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = load->set,
                                  .descriptorCount = 1, .descriptorType = type,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){load->buffer, 0, VK_WHOLE_SIZE}};
    vk->UpdateDescriptorSets(vk->device, 1, &write, 0, NULL);
    return true;
}

static bool create_pipeline(struct gg_load *load)
{
    const struct gg_vulkan *vk = &load->vk;
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1, .pSetLayouts = &load->set_layout};
    VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = sizeof load_comp, .pCode = load_comp};
    if (!GG_VK(vk, CreatePipelineLayout, vk->device, &layout, NULL, &load->layout))
        return false;
    if (load->kind == GG_LOAD_DRAWS)
        return gg_draw_init(&load->draw, vk, load->layout);
    if (!GG_VK(vk, CreateShaderModule, vk->device, &shader, NULL, &load->shader))
        return false;
    VkComputePipelineCreateInfo pipeline = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = load->shader, .pName = "main"},
        .layout = load->layout,
    };
    return GG_VK(vk, CreateComputePipelines, vk->device, VK_NULL_HANDLE, 1, &pipeline, NULL,
                 &load->pipeline);
}

static bool create_commands(struct gg_load *load)
{
    const struct gg_vulkan *vk = &load->vk;
    VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, vk->family};
    if (!GG_VK(vk, CreateQueryPool, vk->device, &queries, NULL, &load->queries) ||
        !GG_VK(vk, CreateFence, vk->device, &fence, NULL, &load->fence) ||
        !GG_VK(vk, CreateCommandPool, vk->device, &pool, NULL, &load->command_pool))
        return false;
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                            load->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    return GG_VK(vk, AllocateCommandBuffers, vk->device, &commands, &load->commands);
}

struct gg_load *gg_load_create(const struct gpugauge_gpu *gpu, enum gg_load_kind kind)
{
    struct gg_load *load = calloc(1, sizeof *load);
    if (!load) {
        gg_fail_memory();
        return NULL;
    }
    load->kind = kind;
    load->groups = 1;
    /* A warm-up batch triggers the driver's lazy initialisation and shader compilation. */
    if (gg_vulkan_init(&load->vk, gpu) && create_buffer(load) && create_descriptors(load) &&
        create_pipeline(load) && create_commands(load) &&
        gg_load_run(load, &(struct gg_load_batch){0}))
        return load;
    int error = errno;
    gg_load_destroy(load);
    errno = error;
    return NULL;
}

static void destroy_objects(const struct gg_load *load)
{
    const struct gg_vulkan *vk = &load->vk;
    vk->DestroyCommandPool(vk->device, load->command_pool, NULL);
    vk->DestroyFence(vk->device, load->fence, NULL);
    vk->DestroyQueryPool(vk->device, load->queries, NULL);
    gg_draw_finish(&load->draw, vk);
    vk->DestroyPipeline(vk->device, load->pipeline, NULL);
    vk->DestroyShaderModule(vk->device, load->shader, NULL);
    vk->DestroyPipelineLayout(vk->device, load->layout, NULL);
    vk->DestroyDescriptorPool(vk->device, load->set_pool, NULL);
    vk->DestroyDescriptorSetLayout(vk->device, load->set_layout, NULL);
    vk->DestroyBuffer(vk->device, load->buffer, NULL);
    vk->FreeMemory(vk->device, load->memory, NULL);
}

void gg_load_destroy(struct gg_load *load)
{
    /* A hung GPU may still be using the objects, so the kernel frees them when we exit. */
    if (load && !load->is_pending) {
        if (load->vk.device)
            destroy_objects(load);
        gg_vulkan_finish(&load->vk);
    }
    free(load);
}

const char *gg_load_device_name(const struct gg_load *load)
{
    return load->vk.properties.deviceName;
}

static bool record_batch(const struct gg_load *load)
{
    const struct gg_vulkan *vk = &load->vk;
    VkCommandBuffer commands = load->commands;
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!GG_VK(vk, BeginCommandBuffer, commands, &begin))
        return false;
    vk->CmdResetQueryPool(commands, load->queries, 0, 2);
    vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, load->queries, 0);
    bool draws = load->kind == GG_LOAD_DRAWS;
    vk->CmdBindDescriptorSets(
        commands, draws ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE,
        load->layout, 0, 1, &load->set, 0, NULL);
    if (draws) {
        gg_draw_record(&load->draw, vk, commands, load->groups);
    } else {
        vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, load->pipeline);
        vk->CmdDispatch(commands, GG_MIN(load->groups, GROUPS_IN_ROW),
                        GG_MAX(load->groups / GROUPS_IN_ROW, 1), 1);
    }
    vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, load->queries, 1);
    return GG_VK(vk, EndCommandBuffer, commands);
}

bool gg_load_run(struct gg_load *load, struct gg_load_batch *batch)
{
    const struct gg_vulkan *vk = &load->vk;
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &load->commands};
    if (!record_batch(load))
        return false;
    batch->begin_ns = gpugauge_now_ns();
    load->is_pending = true;
    if (!GG_VK(vk, QueueSubmit, vk->queue, 1, &submit, load->fence) ||
        !GG_VK(vk, WaitForFences, vk->device, 1, &load->fence, VK_TRUE, TIMEOUT_NS))
        return false;
    load->is_pending = false;
    batch->wall_ns = gpugauge_now_ns() - batch->begin_ns;

    uint64_t ticks[2];
    if (!GG_VK(vk, ResetFences, vk->device, 1, &load->fence) ||
        !GG_VK(vk, GetQueryPoolResults, vk->device, load->queries, 0, 2, sizeof ticks, ticks,
               sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT))
        return false;
    uint64_t mask = UINT64_MAX >> (64 - GG_MIN(vk->timestamp_bits, 64));
    double gpu_ns = (double)((ticks[1] - ticks[0]) & mask) * vk->properties.limits.timestampPeriod;
    batch->gpu_ns = (uint64_t)GG_MIN(gpu_ns, 1000.0 * TIMEOUT_NS);

    /* Batches are sized by GPU time, since wall time includes waiting for other programs. Wall time
     * limits the change in case the timestamps are wrong. */
    if (batch->gpu_ns < MIN_BATCH_NS && batch->wall_ns < 10 * MAX_BATCH_NS &&
        load->groups < MAX_GROUPS)
        load->groups *= 2;
    else if (batch->wall_ns > MAX_BATCH_NS && batch->gpu_ns > MAX_BATCH_NS && load->groups > 1)
        load->groups /= 2;
    return true;
}
