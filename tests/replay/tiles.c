#include "tests/replay/tiles.h"

#include "tile-frag.h"
#include "tile-vert.h"

static VkDeviceMemory allocate(VkDevice device, VkMemoryRequirements needs)
{
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(device, &info, NULL, &memory));
    return memory;
}

static void create_resources(struct tiles *tiles)
{
    VkDevice device = tiles->gpu->device;
    const VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = (VkFormat)TILE_FORMAT,
                                     .extent = {TILE_COUNT * TILE_SIDE, TILE_SIDE, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                              VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    MUST(vkCreateImage(device, &image, NULL, &tiles->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, tiles->image, &needs);
    tiles->memory = allocate(device, needs);
    MUST(vkBindImageMemory(device, tiles->image, tiles->memory, 0));
    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = tiles->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = image.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    MUST(vkCreateImageView(device, &view, NULL, &tiles->view));

    const VkBufferCreateInfo buffer = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = (VkDeviceSize)TILE_COUNT * UNIFORM_STRIDE,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    MUST(vkCreateBuffer(device, &buffer, NULL, &tiles->uniforms));
    vkGetBufferMemoryRequirements(device, tiles->uniforms, &needs);
    tiles->uniform_memory = allocate(device, needs);
    MUST(vkBindBufferMemory(device, tiles->uniforms, tiles->uniform_memory, 0));
}

VkPipelineLayout tiles_create_layout(const struct tiles *tiles,
                                     const VkAllocationCallbacks *allocator)
{
    const VkPushConstantRange red = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(uint32_t)};
    const VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &tiles->set_layout, 1, &red};
    VkPipelineLayout layout;
    MUST(vkCreatePipelineLayout(tiles->gpu->device, &info, allocator, &layout));
    return layout;
}

VkDescriptorUpdateTemplate tiles_create_template(const struct tiles *tiles, VkPipelineLayout layout)
{
    const VkDescriptorUpdateTemplateEntry entry = {
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        .offset = offsetof(struct tile_descriptors, green)};
    const VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = 1,
        .pDescriptorUpdateEntries = &entry,
        .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
        .pipelineLayout = layout};
    VkDescriptorUpdateTemplate created;
    MUST(vkCreateDescriptorUpdateTemplate(tiles->gpu->device, &info, NULL, &created));
    return created;
}

static VkPipelineShaderStageCreateInfo create_stage(VkDevice device, VkShaderStageFlagBits kind,
                                                    const uint32_t *code, size_t size)
{
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = kind, .pName = "main"};
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = size, .pCode = code};
    MUST(vkCreateShaderModule(device, &info, NULL, &stage.module));
    return stage;
}

#define STATE(TYPE, Type, ...)                                                                     \
    &(VkPipeline##Type##StateCreateInfo)                                                           \
    {                                                                                              \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_##TYPE##_STATE_CREATE_INFO, __VA_ARGS__                \
    }

static void create_pipeline(struct tiles *tiles)
{
    VkDevice device = tiles->gpu->device;
    const VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(device, VK_SHADER_STAGE_VERTEX_BIT, tile_vert, sizeof tile_vert),
        create_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, tile_frag, sizeof tile_frag)};
    const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineColorBlendAttachmentState opaque = {.colorWriteMask = 15};
    const VkFormat format = (VkFormat)TILE_FORMAT;
    const VkPipelineRenderingCreateInfo rendering = {
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format};
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = GG_COUNT(stages),
        .pStages = stages,
        .pVertexInputState = STATE(VERTEX_INPUT, VertexInput, .flags = 0),
        .pInputAssemblyState =
            STATE(INPUT_ASSEMBLY, InputAssembly, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = STATE(VIEWPORT, Viewport, .viewportCount = 1, .scissorCount = 1),
        .pRasterizationState = STATE(RASTERIZATION, Rasterization, .lineWidth = 1),
        .pMultisampleState = STATE(MULTISAMPLE, Multisample, .rasterizationSamples = 1),
        .pColorBlendState =
            STATE(COLOR_BLEND, ColorBlend, .attachmentCount = 1, .pAttachments = &opaque),
        .pDynamicState = STATE(DYNAMIC, Dynamic, .dynamicStateCount = GG_COUNT(dynamic),
                               .pDynamicStates = dynamic),
        .layout = tiles->layout};
    MUST(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &tiles->pipeline));
    for (size_t i = 0; i < GG_COUNT(stages); i++)
        vkDestroyShaderModule(device, stages[i].module, NULL);
}

void tiles_init(struct tiles *tiles, struct gpu *gpu)
{
    *tiles = (struct tiles){.gpu = gpu};
    create_resources(tiles);
    const VkDescriptorSetLayoutBinding green = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1,
                                                VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
        VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, &green};
    MUST(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &tiles->set_layout));
    tiles->layout = tiles_create_layout(tiles, NULL);
    create_pipeline(tiles);
}

void tiles_finish(const struct tiles *tiles)
{
    VkDevice device = tiles->gpu->device;
    vkDestroyPipeline(device, tiles->pipeline, NULL);
    vkDestroyPipelineLayout(device, tiles->layout, NULL);
    vkDestroyDescriptorSetLayout(device, tiles->set_layout, NULL);
    vkDestroyBuffer(device, tiles->uniforms, NULL);
    vkFreeMemory(device, tiles->uniform_memory, NULL);
    vkDestroyImageView(device, tiles->view, NULL);
    vkDestroyImage(device, tiles->image, NULL);
    vkFreeMemory(device, tiles->memory, NULL);
}
