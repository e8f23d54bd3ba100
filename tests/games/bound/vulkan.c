#include "tests/games/bound/scene.h"
#include "tests/games/vk/canvas.h"
#include "tests/games/vk/window.h"

#include "bound-frag.h"
#include "bound-vert.h"

#define BOTH_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

_Static_assert((int)TARGET_SIDE == (int)CANVAS_SIDE, "the scene is drawn to the canvas");

static struct gpu gpu;
static struct window window;
static struct canvas canvas;
static VkDescriptorSet descriptors;
static VkPipelineLayout layout;
static VkPipeline pipeline;
static VkCommandBuffer commands;
static VkFence done;

static void fill_texture(VkImage image, const VkImageSubresourceRange *levels)
{
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .image = image,
                                          .subresourceRange = *levels};
    commands_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL,
                         &(VkClearColorValue){{0.25F, 0.3F, 0.4F, 1}}, 1, levels);
    commands_barrier(commands);
    MUST(vkEndCommandBuffer(commands));
    gpu_submit_commands(&gpu, commands, done);
}

static VkDescriptorImageInfo create_texture(uint32_t levels)
{
    const uint32_t side = 1u << (levels - 1);
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = VK_FORMAT_R8G8B8A8_UNORM,
                                    .extent = {side, side, 1},
                                    .mipLevels = levels,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_SAMPLED_BIT |
                                             VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImage image;
    MUST(vkCreateImage(gpu.device, &info, NULL, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, image, &needs);
    const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                             needs.size,
                                             (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(gpu.device, &allocation, NULL, &memory));
    MUST(vkBindImageMemory(gpu.device, image, memory, 0));

    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = info.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, 1}};
    const VkSamplerCreateInfo sampler = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                         .maxLod = VK_LOD_CLAMP_NONE};
    VkDescriptorImageInfo texture = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    MUST(vkCreateImageView(gpu.device, &view, NULL, &texture.imageView));
    MUST(vkCreateSampler(gpu.device, &sampler, NULL, &texture.sampler));
    fill_texture(image, &view.subresourceRange);
    return texture;
}

static void create_descriptors(VkDescriptorImageInfo texture)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    const VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
        .pBindings = &binding};
    VkDescriptorSetLayout set_layout;
    MUST(vkCreateDescriptorSetLayout(gpu.device, &set, NULL, &set_layout));
    const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1, .poolSizeCount = 1,
                                             .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorSetCount = 1, .pSetLayouts = &set_layout};
    MUST(vkCreateDescriptorPool(gpu.device, &pool, NULL, &allocation.descriptorPool));
    MUST(vkAllocateDescriptorSets(gpu.device, &allocation, &descriptors));
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = descriptors, .descriptorCount = 1,
                                        .descriptorType = type, .pImageInfo = &texture};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    const VkPushConstantRange load = {BOTH_STAGES, 0, sizeof(struct shader_load)};
    const VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
        .pSetLayouts = &set_layout, .pushConstantRangeCount = 1, .pPushConstantRanges = &load};
    MUST(vkCreatePipelineLayout(gpu.device, &info, NULL, &layout));
}

static VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits kind, const uint32_t *code,
                                                size_t size)
{
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = size, .pCode = code};
    VkShaderModule module;
    MUST(vkCreateShaderModule(gpu.device, &info, NULL, &module));
    return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = kind, .module = module, .pName = "main"};
}

static void create_pipeline(void)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        stage_of(VK_SHADER_STAGE_VERTEX_BIT, load_vert, sizeof load_vert),
        stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, load_frag, sizeof load_frag)};
    const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, TARGET_SIDE, TARGET_SIDE, 0, 1}, .scissorCount = 1,
        .pScissors = &(VkRect2D){{0, 0}, {TARGET_SIDE, TARGET_SIDE}}};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1};
    const VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}};
    const VkGraphicsPipelineCreateInfo info = {.sType =
                                                   VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .stageCount = GG_COUNT(stages),
                                               .pStages = stages,
                                               .pVertexInputState = &input,
                                               .pInputAssemblyState = &assembly,
                                               .pViewportState = &viewport,
                                               .pRasterizationState = &rasterization,
                                               .pMultisampleState = &samples,
                                               .pColorBlendState = &blend,
                                               .layout = layout,
                                               .renderPass = canvas.pass};
    MUST(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
}

void scene_init(uint32_t texture_levels)
{
    gpu_init(&gpu);
    window_init(&window, &gpu, (struct window_settings){.size = {TARGET_SIDE, TARGET_SIDE}});
    canvas_init(&canvas, &gpu, false);
    commands = gpu_allocate_commands(&gpu, gpu.pool);
    done = gpu_create_fence(&gpu, 0);
    create_descriptors(create_texture(texture_levels));
    create_pipeline();
}

void scene_draw(uint32_t triangles, struct shader_load load)
{
    gpu_wait_and_reset(&gpu, done);
    commands_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    canvas_begin(&canvas, commands, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &descriptors,
                            0, NULL);
    vkCmdPushConstants(commands, layout, BOTH_STAGES, 0, sizeof load, &load);
    vkCmdDraw(commands, 3 * triangles, 1, 0, 0);
    canvas_end(&canvas, commands);
    commands_barrier(commands);
    MUST(vkEndCommandBuffer(commands));
    gpu_submit_commands(&gpu, commands, done);
    window_draw(&window);
    windows_present(&window, 1);
}
