#include "tests/games/vk/canvas.h"

#include "canvas-frag.h"
#include "canvas-mesh.h"
#include "canvas-vert.h"

static const VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
static const VkRect2D whole = {{0, 0}, {CANVAS_SIDE, CANVAS_SIDE}};
static const VkImageSubresourceRange both_layers = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 2};

static void create_image(struct canvas *canvas, struct gpu *gpu)
{
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {CANVAS_SIDE, CANVAS_SIDE, 1},
                               .mipLevels = 1,
                               .arrayLayers = both_layers.layerCount,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    MUST(vkCreateImage(gpu->device, &image, NULL, &canvas->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, canvas->image, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                   (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    MUST(vkAllocateMemory(gpu->device, &memory, NULL, &canvas->memory));
    MUST(vkBindImageMemory(gpu->device, canvas->image, canvas->memory, 0));
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = canvas->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                  .format = format,
                                  .subresourceRange = both_layers};
    MUST(vkCreateImageView(gpu->device, &view, NULL, &canvas->view));

    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = canvas->image,
                                    .subresourceRange = both_layers};
    VkCommandBuffer commands = gpu_allocate_commands(gpu, gpu->pool);
    commands_begin(commands, 0);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    MUST(vkEndCommandBuffer(commands));
    gpu_submit_commands(gpu, commands, VK_NULL_HANDLE);
    gpu_wait_idle(gpu);
}

static void create_pass(struct canvas *canvas)
{
    VkAttachmentDescription attachment = {.format = format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments =
                                        &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
    VkRenderPassMultiviewCreateInfo views = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
        .subpassCount = 1,
        .pViewMasks = &canvas->view_mask};
    VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .pNext = canvas->view_mask ? &views : NULL,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass};
    MUST(vkCreateRenderPass(canvas->gpu->device, &pass, NULL, &canvas->pass));
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = canvas->pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &canvas->view,
                                           .width = CANVAS_SIDE,
                                           .height = CANVAS_SIDE,
                                           .layers = 1};
    MUST(vkCreateFramebuffer(canvas->gpu->device, &framebuffer, NULL, &canvas->framebuffer));
}

static VkPipelineShaderStageCreateInfo create_stage(VkDevice device, VkShaderStageFlagBits kind,
                                                    const uint32_t *code, size_t size)
{
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = kind, .pName = "main"};
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size,
                                     .pCode = code};
    MUST(vkCreateShaderModule(device, &info, NULL, &stage.module));
    return stage;
}

#define STATE(TYPE, Type, ...)                                                                     \
    &(VkPipeline##Type##StateCreateInfo)                                                           \
    {                                                                                              \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_##TYPE##_STATE_CREATE_INFO, __VA_ARGS__                \
    }

static void create_layout(struct canvas *canvas)
{
    VkPushConstantRange rounds = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &rounds};
    MUST(vkCreatePipelineLayout(canvas->gpu->device, &layout, NULL, &canvas->layout));
}

static VkPipeline create_pipeline(const struct canvas *canvas,
                                  VkPipelineShaderStageCreateInfo first)
{
    VkDevice device = canvas->gpu->device;
    const VkPipelineShaderStageCreateInfo stages[] = {
        first, create_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, canvas_frag, sizeof canvas_frag)};
    const VkViewport viewport = {0, 0, 2 * CANVAS_SIDE, 2 * CANVAS_SIDE, 0, 1};
    /* Blended, so that no driver can leave out what a later draw covers. */
    const VkPipelineColorBlendAttachmentState add = {.blendEnable = VK_TRUE,
                                                     .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                     .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                     .colorWriteMask = 15};
    VkPipelineRenderingCreateInfo rendering = {
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .viewMask = canvas->view_mask,
        .colorAttachmentCount = 1, .pColorAttachmentFormats = &format};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = canvas->pass ? NULL : &rendering,
        .stageCount = GG_COUNT(stages),
        .pStages = stages,
        .pVertexInputState = STATE(VERTEX_INPUT, VertexInput, .flags = 0),
        .pInputAssemblyState =
            STATE(INPUT_ASSEMBLY, InputAssembly, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = STATE(VIEWPORT, Viewport, .viewportCount = 1, .pViewports = &viewport,
                                .scissorCount = 1, .pScissors = &whole),
        .pRasterizationState = STATE(RASTERIZATION, Rasterization, .lineWidth = 1),
        .pMultisampleState = STATE(MULTISAMPLE, Multisample, .rasterizationSamples = 1),
        .pColorBlendState =
            STATE(COLOR_BLEND, ColorBlend, .attachmentCount = 1, .pAttachments = &add),
        .layout = canvas->layout,
        .renderPass = canvas->pass};
    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    for (size_t i = 0; i < GG_COUNT(stages); i++)
        vkDestroyShaderModule(device, stages[i].module, NULL);
    return pipeline;
}

void canvas_init(struct canvas *canvas, struct gpu *gpu, bool multiview)
{
    *canvas = (struct canvas){.gpu = gpu, .view_mask = multiview ? 3 : 0};
    create_image(canvas, gpu);
    if (!gpu->submit2)
        create_pass(canvas);
    create_layout(canvas);
    canvas->pipeline = create_pipeline(canvas, create_stage(gpu->device, VK_SHADER_STAGE_VERTEX_BIT,
                                                            canvas_vert, sizeof canvas_vert));
}

void canvas_add_mesh_pipeline(struct canvas *canvas)
{
    canvas->mesh_pipeline =
        create_pipeline(canvas, create_stage(canvas->gpu->device, VK_SHADER_STAGE_MESH_BIT_EXT,
                                             canvas_mesh, sizeof canvas_mesh));
}

void canvas_finish(const struct canvas *canvas)
{
    VkDevice device = canvas->gpu->device;
    vkDestroyPipeline(device, canvas->pipeline, NULL);
    vkDestroyPipeline(device, canvas->mesh_pipeline, NULL);
    vkDestroyPipelineLayout(device, canvas->layout, NULL);
    vkDestroyFramebuffer(device, canvas->framebuffer, NULL);
    vkDestroyRenderPass(device, canvas->pass, NULL);
    vkDestroyImageView(device, canvas->view, NULL);
    vkDestroyImage(device, canvas->image, NULL);
    vkFreeMemory(device, canvas->memory, NULL);
}

void canvas_begin(const struct canvas *canvas, VkCommandBuffer commands, VkRenderingFlags flags)
{
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = canvas->pass, .framebuffer = canvas->framebuffer,
                                  .renderArea = whole};
    VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = canvas->view,
                                        .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                 .flags = flags,
                                 .renderArea = whole,
                                 .layerCount = 1,
                                 .viewMask = canvas->view_mask,
                                 .colorAttachmentCount = 1,
                                 .pColorAttachments = &colour};
    if (canvas->pass)
        vkCmdBeginRenderPass(commands, &pass,
                             flags ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                   : VK_SUBPASS_CONTENTS_INLINE);
    else
        vkCmdBeginRendering(commands, &rendering);
}

void canvas_draw(const struct canvas *canvas, VkCommandBuffer commands, uint32_t instances,
                 uint32_t rounds)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, canvas->pipeline);
    vkCmdPushConstants(commands, canvas->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof rounds,
                       &rounds);
    vkCmdDraw(commands, 3, instances, 0, 0);
}

void canvas_draw_mesh(const struct canvas *canvas, VkCommandBuffer commands, uint32_t rounds)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, canvas->mesh_pipeline);
    vkCmdPushConstants(commands, canvas->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof rounds,
                       &rounds);
    GPU_CALL(canvas->gpu, CmdDrawMeshTasksEXT)(commands, 1, 1, 1);
}

void canvas_continue(const struct canvas *canvas, VkCommandBuffer commands,
                     VkCommandBufferUsageFlags usage, VkRenderingFlags flags)
{
    const VkCommandBufferInheritanceRenderingInfo rendering = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .flags = flags,
        .viewMask = canvas->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkCommandBufferInheritanceInfo inherited = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, canvas->pass ? NULL : &rendering,
        .renderPass = canvas->pass};
    const VkCommandBufferBeginInfo begin = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
        usage | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inherited};
    MUST(vkBeginCommandBuffer(commands, &begin));
}

void canvas_end(const struct canvas *canvas, VkCommandBuffer commands)
{
    (canvas->pass ? vkCmdEndRenderPass : vkCmdEndRendering)(commands);
}
