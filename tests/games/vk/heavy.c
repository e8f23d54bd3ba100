#include "tests/games/vk/heavy.h"

#include "heavy-shader.h"

#include <stdlib.h>

static void create_descriptors(struct heavy *heavy)
{
    VkDevice device = heavy->gpu->device;
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding};
    MUST(vkCreateDescriptorSetLayout(device, &layout, NULL, &heavy->set_layout));
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    MUST(vkCreateDescriptorPool(device, &pool, NULL, &heavy->descriptors));
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = heavy->descriptors,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &heavy->set_layout};
    MUST(vkAllocateDescriptorSets(device, &set, &heavy->set));
    VkDescriptorBufferInfo buffer = {heavy->results.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = heavy->set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &buffer};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
}

static void create_pipeline(struct heavy *heavy)
{
    VkDevice device = heavy->gpu->device;
    VkPushConstantRange rounds = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &heavy->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &rounds};
    MUST(vkCreatePipelineLayout(device, &layout, NULL, &heavy->layout));
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = sizeof heavy_shader,
                                     .pCode = heavy_shader};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = heavy->layout};
    MUST(vkCreateShaderModule(device, &code, NULL, &info.stage.module));
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &heavy->pipeline));
    vkDestroyShaderModule(device, info.stage.module, NULL);
}

void heavy_init(struct heavy *heavy, struct gpu *gpu)
{
    heavy->gpu = gpu;
    heavy->results = gpu_create_buffer(gpu, HEAVY_INVOCATIONS * sizeof(uint32_t));
    create_descriptors(heavy);
    create_pipeline(heavy);
    gpu_submit_commands(gpu, heavy_prepare(heavy, 0), VK_NULL_HANDLE);
    gpu_wait_idle(gpu);
    if (!getenv("NO_SHADERS") && heavy->results.words[HEAVY_INVOCATIONS - 1] != HEAVY_INVOCATIONS)
        fail("the shader did not run");
}

void heavy_finish(struct heavy *heavy)
{
    VkDevice device = heavy->gpu->device;
    vkDestroyPipeline(device, heavy->pipeline, NULL);
    vkDestroyPipelineLayout(device, heavy->layout, NULL);
    vkDestroyDescriptorPool(device, heavy->descriptors, NULL);
    vkDestroyDescriptorSetLayout(device, heavy->set_layout, NULL);
    gpu_destroy_buffer(heavy->gpu, &heavy->results);
}

void heavy_record(const struct heavy *heavy, VkCommandBuffer commands, uint32_t rounds)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, heavy->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, heavy->layout, 0, 1,
                            &heavy->set, 0, NULL);
    vkCmdPushConstants(commands, heavy->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof rounds,
                       &rounds);
    vkCmdDispatch(commands, HEAVY_INVOCATIONS / 64, 1, 1);
    commands_barrier(commands);
}

VkCommandBuffer heavy_prepare(const struct heavy *heavy, uint32_t rounds)
{
    VkCommandBuffer commands = gpu_allocate_commands(heavy->gpu, heavy->gpu->pool);
    commands_begin(commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    heavy_record(heavy, commands, rounds);
    MUST(vkEndCommandBuffer(commands));
    return commands;
}
