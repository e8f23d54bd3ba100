#include "tests/games/vk/subpasses.h"

#define COUNT 40
#define SIDE 16

void subpasses_init(struct subpasses *subpasses, const struct gpu *gpu)
{
    const VkSubpassDescription descriptions[COUNT] = {{0}};
    uint32_t masks[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        masks[i] = i % 2 ? 7 : 1;
    const VkRenderPassMultiviewCreateInfo views = {
        VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = COUNT,
        .pViewMasks = masks};
    const VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, &views,
                                         .subpassCount = COUNT, .pSubpasses = descriptions};
    MUST(vkCreateRenderPass(gpu->device, &pass, NULL, &subpasses->pass));
    const VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = subpasses->pass, .width = SIDE,
                                                 .height = SIDE, .layers = 1};
    MUST(vkCreateFramebuffer(gpu->device, &framebuffer, NULL, &subpasses->framebuffer));
}

void subpasses_finish(const struct subpasses *subpasses, const struct gpu *gpu)
{
    vkDestroyFramebuffer(gpu->device, subpasses->framebuffer, NULL);
    vkDestroyRenderPass(gpu->device, subpasses->pass, NULL);
}

void subpasses_record(const struct subpasses *subpasses, VkCommandBuffer commands)
{
    const VkRenderPassBeginInfo begin = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = subpasses->pass,
        .framebuffer = subpasses->framebuffer, .renderArea.extent = {SIDE, SIDE}};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    for (int i = 1; i < COUNT; i++)
        vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(commands);
}
