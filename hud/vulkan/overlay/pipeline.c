#include "hud/vulkan/overlay/pipeline.h"

#include "hud/vulkan/objects.h"
#include "panel-comp.h"
#include "panel-frag.h"
#include "panel-vert.h"

#include <stdlib.h>

static bool create_pass(const struct gg_device_state *device, struct gg_overlay_pipeline *pipeline)
{
    VkAttachmentDescription attachment = {.format = pipeline->format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                          .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                          .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                          .initialLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                          .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    VkAttachmentReference reference = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &reference};
    /* Order our pass after the game's rendering, since a present may have no wait semaphores. */
    VkSubpassDependency after_game = {.srcSubpass = VK_SUBPASS_EXTERNAL,
                                      .srcStageMask = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                      .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                      .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT |
                                                       VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    VkRenderPassCreateInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass,
                                   .dependencyCount = 1,
                                   .pDependencies = &after_game};
    return GG_CREATE(device, CreateRenderPass, &info, &pipeline->pass);
}

static bool create_layout(const struct gg_device_state *device,
                          struct gg_overlay_pipeline *pipeline)
{
    const VkShaderStageFlags reader =
        pipeline->stages & ~(VkShaderStageFlags)VK_SHADER_STAGE_VERTEX_BIT;
    /* Binding 0 is the panel. Binding 1 (compute only) is the image's pixels under the panel. */
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, reader, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, reader, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = pipeline->pass ? 1 : 2,
                                           .pBindings = bindings};
    VkPushConstantRange constants = {pipeline->stages, 0, sizeof(struct gg_push_constants)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &pipeline->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &constants};
    return GG_CREATE(device, CreateDescriptorSetLayout, &set, &pipeline->set_layout) &&
           GG_CREATE(device, CreatePipelineLayout, &layout, &pipeline->layout);
}

static VkPipelineShaderStageCreateInfo create_stage(const struct gg_device_state *device,
                                                    VkShaderStageFlagBits kind,
                                                    const uint32_t *code, size_t size)
{
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size,
                                     code};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main"};
    GG_CREATE(device, CreateShaderModule, &info, &stage.module);
    return stage;
}

static bool link_stages(const struct gg_device_state *device, struct gg_overlay_pipeline *pipeline,
                        const VkPipelineShaderStageCreateInfo stages[2])
{
    static const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    static const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    static const VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .scissorCount = 1};
    static const VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    static const VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    static const VkPipelineColorBlendAttachmentState premultiplied = {
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                          VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
    static const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &premultiplied};
    static const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    static const VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = GG_COUNT(states),
        .pDynamicStates = states};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blend,
                                         .pDynamicState = &dynamic,
                                         .layout = pipeline->layout,
                                         .renderPass = pipeline->pass};
    return device->vk.CreateGraphicsPipelines(device->handle, VK_NULL_HANDLE, 1, &info, NULL,
                                              &pipeline->handle) == VK_SUCCESS;
}

static bool compile_graphics(const struct gg_device_state *device,
                             struct gg_overlay_pipeline *pipeline)
{
    static const VkSpecializationMapEntry entries[] = {
        {0, offsetof(struct gg_encoding, transfer), sizeof(uint32_t)},
        {1, offsetof(struct gg_encoding, primaries), sizeof(uint32_t)},
    };
    VkSpecializationInfo encoding = {GG_COUNT(entries), entries, sizeof pipeline->encoding,
                                     &pipeline->encoding};
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(device, VK_SHADER_STAGE_VERTEX_BIT, panel_vert, sizeof panel_vert),
        create_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, panel_frag, sizeof panel_frag),
    };
    stages[1].pSpecializationInfo = &encoding;
    const bool created =
        stages[0].module && stages[1].module && link_stages(device, pipeline, stages);
    for (size_t i = 0; i < GG_COUNT(stages); i++)
        device->vk.DestroyShaderModule(device->handle, stages[i].module, NULL);
    return created;
}

static bool compile_compute(const struct gg_device_state *device,
                            struct gg_overlay_pipeline *pipeline)
{
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = create_stage(device, VK_SHADER_STAGE_COMPUTE_BIT, panel_comp, sizeof panel_comp),
        .layout = pipeline->layout};
    const bool created = info.stage.module &&
                         device->vk.CreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info,
                                                           NULL, &pipeline->handle) == VK_SUCCESS;
    device->vk.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return created;
}

static bool build(const struct gg_device_state *device, struct gg_overlay_pipeline *pipeline)
{
    if (pipeline->format == VK_FORMAT_UNDEFINED) {
        pipeline->stages = VK_SHADER_STAGE_COMPUTE_BIT;
        return create_layout(device, pipeline) && compile_compute(device, pipeline);
    }
    pipeline->stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    return create_pass(device, pipeline) && create_layout(device, pipeline) &&
           compile_graphics(device, pipeline);
}

static void destroy_pipeline(const struct gg_device_state *device,
                             struct gg_overlay_pipeline *pipeline)
{
    device->vk.DestroyPipeline(device->handle, pipeline->handle, NULL);
    device->vk.DestroyPipelineLayout(device->handle, pipeline->layout, NULL);
    device->vk.DestroyDescriptorSetLayout(device->handle, pipeline->set_layout, NULL);
    device->vk.DestroyRenderPass(device->handle, pipeline->pass, NULL);
    free(pipeline);
}

static struct gg_overlay_pipeline *add_pipeline(struct gg_device_state *device, VkFormat format,
                                                struct gg_encoding encoding)
{
    struct gg_overlay_pipeline *pipeline = malloc(sizeof *pipeline);
    if (!pipeline)
        return NULL;
    *pipeline = (struct gg_overlay_pipeline){
        .next = device->pipelines, .format = format, .encoding = encoding};
    if (build(device, pipeline))
        return device->pipelines = pipeline;
    destroy_pipeline(device, pipeline);
    return NULL;
}

struct gg_overlay_pipeline *gg_overlay_pipeline_get(struct gg_device_state *device, VkFormat format,
                                                    struct gg_encoding encoding)
{
    pthread_mutex_lock(&device->lock);
    struct gg_overlay_pipeline *pipeline = device->pipelines;
    while (pipeline && (pipeline->format != format ||
                        memcmp(&pipeline->encoding, &encoding, sizeof encoding) != 0))
        pipeline = pipeline->next;
    if (!pipeline)
        pipeline = add_pipeline(device, format, encoding);
    pthread_mutex_unlock(&device->lock);
    return pipeline;
}

void gg_overlay_pipelines_finish(struct gg_device_state *device)
{
    for (struct gg_overlay_pipeline *pipeline; (pipeline = device->pipelines);) {
        device->pipelines = pipeline->next;
        destroy_pipeline(device, pipeline);
    }
}
