#include "tests/games/tiles/programs.h"

#include "tile-shaders.h"

#include <stdio.h>

#define CODE(words)                                                                                \
    {                                                                                              \
        VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof(words), words                 \
    }
#define STATE(TYPE, Type, ...)                                                                     \
    &(VkPipeline##Type##StateCreateInfo)                                                           \
    {                                                                                              \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_##TYPE##_STATE_CREATE_INFO, __VA_ARGS__                \
    }

static const VkShaderModuleCreateInfo codes[PROGRAMS][2] = {
    [TEXTURED] = {CODE(vert_PLAIN), CODE(frag_SAMPLES)},
    [PLAIN] = {CODE(vert_PLAIN), CODE(frag_PLAIN)},
    [FRAGMENTS_WRITE] = {CODE(vert_PLAIN), CODE(frag_WRITES)},
    [VERTICES_WRITE] = {CODE(vert_WRITES), CODE(frag_PLAIN)},
    [FEEDBACK] = {CODE(vert_FEEDS), CODE(frag_PLAIN)},
    [MESHED] = {CODE(mesh_PLAIN), CODE(frag_PLAIN)},
};
static const VkShaderStageFlagBits object_stages[] = {VK_SHADER_STAGE_VERTEX_BIT,
                                                      VK_SHADER_STAGE_FRAGMENT_BIT};
static const VkFormat format = VK_FORMAT_B8G8R8A8_UNORM;
/* The first tile uses the first of each, and the other tiles the second. */
static const VkViewport viewports[] = {{0, 0, TILES *TILE_SIDE, TILE_SIDE, 0, 1},
                                       {0, 0, TILES *TILE_SIDE, TILE_SIDE, 0, 1}};
static const VkRect2D scissors[] = {{{0, 0}, {TILE_SIDE, TILE_SIDE}},
                                    {{TILE_SIDE, 0}, {(TILES - 1) * TILE_SIDE, TILE_SIDE}}};

/* Returns VK_NULL_HANDLE if the flags forbade a compile that was needed. */
static VkPipeline create(const struct programs *programs, VkGraphicsPipelineCreateInfo info)
{
    VkPipelineCreateFlags2CreateInfoKHR flags = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, info.pNext, info.flags};
    if ((programs->style & FLAGS2) && info.flags) {
        info.pNext = &flags;
        info.flags = 0;
    }
    VkPipelineCreationFeedback feedback = {0};
    VkPipelineCreationFeedback stage_feedback[2];
    VkPipelineCreationFeedbackCreateInfo asked = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, info.pNext, &feedback,
        info.stageCount, stage_feedback};
    if (programs->style & CACHED)
        info.pNext = &asked;
    VkBaseInStructure unknown = {(VkStructureType)1000999999, info.pNext};
    if (programs->style & UNKNOWN_LINK)
        info.pNext = &unknown;
    VkPipeline pipeline;
    const VkResult result = vkCreateGraphicsPipelines(programs->gpu->device, programs->cache, 1,
                                                      &info, NULL, &pipeline);
    if (result != VK_PIPELINE_COMPILE_REQUIRED)
        MUST(result);
    return pipeline;
}

/* Like DXVK's: a library for each part. */
static VkPipeline link_libraries(const struct programs *programs, VkPipeline libraries[PARTS],
                                 const VkGraphicsPipelineCreateInfo *whole)
{
    VkPipelineRenderingCreateInfo no_targets = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
    for (uint32_t i = 0; i < PARTS; i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
            i == 3 ? (void *)whole->pNext : &no_targets, 1u << i};
        VkGraphicsPipelineCreateInfo info = *whole;
        info.pNext = &part;
        info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        info.stageCount = i == 1 || i == 2;
        info.pStages = info.stageCount ? &whole->pStages[i - 1] : NULL;
        libraries[i] = create(programs, info);
    }
    VkPipelineLibraryCreateInfoKHR linked = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                             NULL, PARTS, libraries};
    return create(programs,
                  (VkGraphicsPipelineCreateInfo){VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                 &linked, .layout = whole->layout});
}

/* Like vkd3d-proton with a warm cache: it tries the identifiers, and then the code. */
static VkPipeline create_from_identifiers(const struct programs *programs,
                                          const VkGraphicsPipelineCreateInfo *with_code)
{
    const struct gpu *gpu = programs->gpu;
    vkDestroyPipeline(gpu->device, create(programs, *with_code), NULL);
    VkShaderModuleIdentifierEXT identifiers[2];
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT links[2];
    VkPipelineShaderStageCreateInfo stages[2];
    for (size_t i = 0; i < 2; i++) {
        stages[i] = with_code->pStages[i];
        identifiers[i] =
            (VkShaderModuleIdentifierEXT){.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
        DEVICE_CALL(gpu, vkGetShaderModuleIdentifierEXT)
        (gpu->device, stages[i].module, &identifiers[i]);
        links[i] = (VkPipelineShaderStageModuleIdentifierCreateInfoEXT){
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL,
            identifiers[i].identifierSize, identifiers[i].identifier};
        stages[i].module = VK_NULL_HANDLE;
        stages[i].pNext = &links[i];
    }
    VkGraphicsPipelineCreateInfo info = *with_code;
    info.pStages = stages;
    info.flags |= VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipeline = create(programs, info);
    puts(pipeline ? "identifiers hit" : "identifiers missed");
    return pipeline ? pipeline : create(programs, *with_code);
}

static void create_pipeline(struct programs *programs, enum program_kind kind)
{
    VkDevice device = programs->gpu->device;
    const unsigned style = programs->style;
    VkPipelineShaderStageCreateInfo stages[2];
    for (size_t i = 0; i < 2; i++) {
        stages[i] = (VkPipelineShaderStageCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .pName = "main",
            .stage = kind == MESHED && i == 0 ? VK_SHADER_STAGE_MESH_BIT_EXT : object_stages[i]};
        if (style & CHAINED)
            stages[i].pNext = &codes[kind][i];
        else
            MUST(vkCreateShaderModule(device, &codes[kind][i], NULL, &stages[i].module));
    }
    const VkDynamicState dynamic[] = {
        style & COUNTED ? VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT : VK_DYNAMIC_STATE_SCISSOR,
        VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_POLYGON_MODE_EXT,
        VK_DYNAMIC_STATE_LINE_WIDTH};
    const uint32_t dynamic_count = style & COUNTED ? GG_COUNT(dynamic) : style & SCISSOR ? 1u : 0u;
    const uint32_t viewport_count = style & COUNTED ? 0 : GG_COUNT(viewports);
    VkPipelineRenderingCreateInfo rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &format};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = GG_COUNT(stages),
        .pStages = stages,
        .pVertexInputState = STATE(VERTEX_INPUT, VertexInput, .flags = 0),
        .pInputAssemblyState =
            STATE(INPUT_ASSEMBLY, InputAssembly, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = STATE(VIEWPORT, Viewport, .viewportCount = viewport_count,
                                .pViewports = viewports, .scissorCount = viewport_count,
                                .pScissors = style & (SCISSOR | COUNTED) ? NULL : scissors),
        .pRasterizationState = STATE(RASTERIZATION, Rasterization, .lineWidth = 1),
        .pMultisampleState = STATE(MULTISAMPLE, Multisample, .rasterizationSamples = 1),
        .pDepthStencilState = STATE(DEPTH_STENCIL, DepthStencil, .flags = 0),
        .pColorBlendState =
            STATE(COLOR_BLEND, ColorBlend, .attachmentCount = 1,
                  .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}),
        .pDynamicState =
            STATE(DYNAMIC, Dynamic, .pDynamicStates = dynamic, .dynamicStateCount = dynamic_count),
        .layout = programs->layout,
        .basePipelineHandle = programs->pipelines[0],
        .basePipelineIndex = -1};
    if (style & CACHED)
        info.flags =
            kind ? VK_PIPELINE_CREATE_DERIVATIVE_BIT : VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
    programs->pipelines[kind] = style & LIBRARIES
                                    ? link_libraries(programs, programs->libraries[kind], &info)
                                : style & IDENTIFIERS ? create_from_identifiers(programs, &info)
                                                      : create(programs, info);
    for (size_t i = 0; i < 2; i++)
        vkDestroyShaderModule(device, stages[i].module, NULL);
}

static void create_objects(struct programs *programs, enum program_kind kind)
{
    VkShaderCreateInfoEXT infos[2];
    for (size_t i = 0; i < 2; i++)
        infos[i] = (VkShaderCreateInfoEXT){
            .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
            .flags = programs->style & LINKED ? VK_SHADER_CREATE_LINK_STAGE_BIT_EXT : 0,
            .stage = object_stages[i],
            .nextStage = i ? 0 : VK_SHADER_STAGE_FRAGMENT_BIT,
            .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
            .codeSize = codes[kind][i].codeSize,
            .pCode = codes[kind][i].pCode,
            .pName = "main",
            .setLayoutCount = 1,
            .pSetLayouts = &programs->set_layout};
    MUST(DEVICE_CALL(programs->gpu, vkCreateShadersEXT)(programs->gpu->device, 2, infos, NULL,
                                                        programs->shaders[kind]));
}

void programs_init(struct programs *programs, const struct gpu *gpu, unsigned style)
{
    *programs = (struct programs){.gpu = gpu, .style = style};
    const VkShaderStageFlags stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, stages, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stages, NULL}};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 2, .pBindings = bindings};
    MUST(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &programs->set_layout));
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1, .pSetLayouts = &programs->set_layout};
    MUST(vkCreatePipelineLayout(gpu->device, &layout, NULL, &programs->layout));
    VkPipelineCacheCreateInfo cache = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    if (style & (CACHED | IDENTIFIERS))
        MUST(vkCreatePipelineCache(gpu->device, &cache, NULL, &programs->cache));
    for (enum program_kind kind = 0; kind < (style & MESH ? PROGRAMS : MESHED); kind++)
        (style & OBJECTS ? create_objects : create_pipeline)(programs, kind);
    size_t size = 0;
    if (programs->cache)
        MUST(vkGetPipelineCacheData(gpu->device, programs->cache, &size, NULL));
    printf("the cache has %zu bytes\n", size);
}

void programs_finish(const struct programs *programs)
{
    VkDevice device = programs->gpu->device;
    for (size_t kind = 0; kind < PROGRAMS; kind++) {
        vkDestroyPipeline(device, programs->pipelines[kind], NULL);
        for (size_t i = 0; i < PARTS; i++)
            vkDestroyPipeline(device, programs->libraries[kind][i], NULL);
        for (size_t i = 0; i < 2 && programs->shaders[kind][i]; i++)
            DEVICE_CALL(programs->gpu, vkDestroyShaderEXT)
        (device, programs->shaders[kind][i], NULL);
    }
    vkDestroyPipelineCache(device, programs->cache, NULL);
    vkDestroyPipelineLayout(device, programs->layout, NULL);
    vkDestroyDescriptorSetLayout(device, programs->set_layout, NULL);
}

/* The line width is left unset, as a game that draws no lines may leave it. */
static void set_object_state(const struct gpu *gpu, VkCommandBuffer commands)
{
    vkCmdSetRasterizerDiscardEnable(commands, VK_FALSE);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, VK_FALSE);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetDepthTestEnable(commands, VK_FALSE);
    vkCmdSetDepthWriteEnable(commands, VK_FALSE);
    vkCmdSetDepthBiasEnable(commands, VK_FALSE);
    vkCmdSetStencilTestEnable(commands, VK_FALSE);
    DEVICE_CALL(gpu, vkCmdSetVertexInputEXT)(commands, 0, NULL, 0, NULL);
    DEVICE_CALL(gpu, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
    DEVICE_CALL(gpu, vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    DEVICE_CALL(gpu, vkCmdSetAlphaToCoverageEnableEXT)(commands, VK_FALSE);
    DEVICE_CALL(gpu, vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &(VkBool32){VK_FALSE});
    DEVICE_CALL(gpu, vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &(VkColorComponentFlags){15});
}

void programs_set_state(const struct programs *programs, VkCommandBuffer commands)
{
    if (programs->style & SCISSOR) {
        vkCmdSetScissor(commands, 1, 1, &scissors[1]);
        vkCmdSetScissor(commands, 0, 1, &scissors[0]);
    }
    if (programs->style & (COUNTED | OBJECTS)) {
        vkCmdSetViewportWithCount(commands, GG_COUNT(viewports), viewports);
        vkCmdSetScissorWithCount(commands, GG_COUNT(scissors), scissors);
        DEVICE_CALL(programs->gpu, vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
    }
    if (programs->style & COUNTED)
        vkCmdSetLineWidth(commands, 1);
    if (programs->style & OBJECTS)
        set_object_state(programs->gpu, commands);
}

void programs_bind(const struct programs *programs, VkCommandBuffer commands,
                   enum program_kind kind)
{
    if (!(programs->style & OBJECTS)) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, programs->pipelines[kind]);
        return;
    }
    /* This follows a program with the same fragment shader, which can then stay bound. */
    const bool keeps_fragments = kind == FEEDBACK && !(programs->style & LINKED);
    DEVICE_CALL(programs->gpu, vkCmdBindShadersEXT)
    (commands, keeps_fragments ? 1 : 2, object_stages, programs->shaders[kind]);
}
