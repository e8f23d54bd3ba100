#include "cli/selftest/draw.h"

#include "common/base/error.h"
#include "selftest-load.frag.h"
#include "selftest-load.vert.h"

#include <errno.h>

#define SIDE 64

static const VkRect2D area = {.extent = {SIDE, SIDE}};

static bool create_target(struct gg_draw *draw, const struct gg_vulkan *vk)
{
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1,
                                   .pSubpasses = &(VkSubpassDescription){0}};
    if (!GG_VK(vk, CreateRenderPass, vk->device, &pass, NULL, &draw->pass))
        return false;
    VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = draw->pass, .width = SIDE, .height = SIDE,
                                           .layers = 1};
    return GG_VK(vk, CreateFramebuffer, vk->device, &framebuffer, NULL, &draw->framebuffer);
}

bool gg_draw_init(struct gg_draw *draw, const struct gg_vulkan *vk, VkPipelineLayout layout)
{
    if (!vk->can_draw)
        return gg_fail(ENOTSUP, "%s cannot draw the load", vk->properties.deviceName) == 0;
    const VkShaderModuleCreateInfo shaders[] = {
        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof load_vert, load_vert},
        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof load_frag, load_frag},
    };
    VkPipelineShaderStageCreateInfo stages[GG_COUNT(shaders)];
    for (size_t i = 0; i < GG_COUNT(shaders); i++) {
        if (!GG_VK(vk, CreateShaderModule, vk->device, &shaders[i], NULL, &draw->shaders[i]))
            return false;
        stages[i] = (VkPipelineShaderStageCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT,
            .module = draw->shaders[i], .pName = "main"};
    }
    if (!create_target(draw, vk))
        return false;
    const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, SIDE, SIDE, 0, 1}, .scissorCount = 1, .pScissors = &area};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkGraphicsPipelineCreateInfo pipeline = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = GG_COUNT(stages),
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &samples,
        .layout = layout,
        .renderPass = draw->pass,
    };
    return GG_VK(vk, CreateGraphicsPipelines, vk->device, VK_NULL_HANDLE, 1, &pipeline, NULL,
                 &draw->pipeline);
}

void gg_draw_finish(const struct gg_draw *draw, const struct gg_vulkan *vk)
{
    vk->DestroyPipeline(vk->device, draw->pipeline, NULL);
    for (size_t i = 0; i < GG_COUNT(draw->shaders); i++)
        vk->DestroyShaderModule(vk->device, draw->shaders[i], NULL);
    vk->DestroyFramebuffer(vk->device, draw->framebuffer, NULL);
    vk->DestroyRenderPass(vk->device, draw->pass, NULL);
}

void gg_draw_record(const struct gg_draw *draw, const struct gg_vulkan *vk,
                    VkCommandBuffer commands, uint32_t triangles)
{
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = draw->pass, .framebuffer = draw->framebuffer,
                                   .renderArea = area};
    vk->CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, draw->pipeline);
    vk->CmdDraw(commands, 3, triangles, 0, 0);
    vk->CmdEndRenderPass(commands);
}
