#include "tests/games/truth/vulkan.h"

#include "folding-shader.h"
#include "tests/games/truth/stalls/stalls.h"

static VkPipelineLayout layout;
static VkDescriptorSet set;
static VkCommandBuffer commands;
static VkFence done;
static VkPipeline used_pipeline;
static struct buffer allocated;

static VkPipeline create_pipeline(void)
{
    static _Atomic uint32_t seeds;
    const uint32_t seed = ++seeds;
    VkDevice device = renderer_gpu.device;
    const VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = sizeof folding_shader,
                                             .pCode = folding_shader};
    const VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, sizeof seed},
                                            sizeof seed, &seed};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = layout};
    MUST(vkCreateShaderModule(device, &module, NULL, &info.stage.module));
    VkPipeline pipeline;
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(device, info.stage.module, NULL);
    return pipeline;
}

static void compile_unused(void)
{
    vkDestroyPipeline(renderer_gpu.device, create_pipeline(), NULL);
}

/* As a game makes all the variants of a material, and needs one of them now. */
static void compile(int64_t ns)
{
    const int64_t end_ns = now_ns() + ns;
    gpu_wait_and_reset(&renderer_gpu, done);
    do {
        vkDestroyPipeline(renderer_gpu.device, used_pipeline, NULL);
        used_pipeline = create_pipeline();
    } while (now_ns() < end_ns);
    commands_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, used_pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    MUST(vkEndCommandBuffer(commands));
    gpu_submit_commands(&renderer_gpu, commands, done);
}

/* Lavapipe allocates at once, where a kernel driver may first clear or move memory. */
static void allocate(int64_t ns)
{
    stage->delay_us[STAGE_ALLOCATE] = (uint32_t)(ns / 1000);
    allocated = gpu_create_buffer(&renderer_gpu, (VkDeviceSize)16 * MIB);
}

static bool free_some(void)
{
    if (!allocated.handle)
        return false;
    gpu_destroy_buffer(&renderer_gpu, &allocated);
    allocated = (struct buffer){0};
    return true;
}

static void init(void)
{
    VkDevice device = renderer_gpu.device;
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkDescriptorSetLayoutCreateInfo bindings = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
        .pBindings =
            &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    VkDescriptorSetLayout set_layout;
    MUST(vkCreateDescriptorSetLayout(device, &bindings, NULL, &set_layout));
    const VkPipelineLayoutCreateInfo sets = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = 1, .pSetLayouts = &set_layout};
    MUST(vkCreatePipelineLayout(device, &sets, NULL, &layout));

    const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1, .poolSizeCount = 1,
                                             .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    VkDescriptorSetAllocateInfo wanted = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                          .descriptorSetCount = 1, .pSetLayouts = &set_layout};
    MUST(vkCreateDescriptorPool(device, &pool, NULL, &wanted.descriptorPool));
    MUST(vkAllocateDescriptorSets(device, &wanted, &set));
    const VkDescriptorBufferInfo result = {
        gpu_create_buffer(&renderer_gpu, sizeof(uint32_t)).handle, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set,
                                        .descriptorCount = 1, .descriptorType = type,
                                        .pBufferInfo = &result};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);

    commands = gpu_allocate_commands(&renderer_gpu, renderer_gpu.pool);
    done = gpu_create_fence(&renderer_gpu, VK_FENCE_CREATE_SIGNALED_BIT);
}

const struct content content = {.init = init,
                                .compile = compile,
                                .compile_unused = compile_unused,
                                .allocate = allocate,
                                .free_some = free_some,
                                .acquires = true};
