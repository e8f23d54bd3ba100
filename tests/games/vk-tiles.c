/* usage: vk-tiles FRAMES [WORD...]
 *
 * Draws a row of tiles on black, each in another way (draw_tiles), and fails unless every frame's
 * shader writes, transform feedback and compute results are whole. Prints each new result of the
 * first tile's occlusion query. The words are the styles of tiles/programs.h. It ends early once
 * the file "stop" exists, and with status 77 if the device lacks an extension. */
#include "tests/games/tiles/resources.h"
#include "tests/games/vk/heavy.h"
#include "tests/games/vk/window.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHADER_OBJECT_FEATURES ((VkStructureType)1000482000)
#define MAINTENANCE_5_FEATURES ((VkStructureType)1000470000)
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name##_FEATURES_EXT

static const char *const words[] = {
    "scissor",     "counted", "libraries", "chained", "cached",    "flags2",
    "identifiers", "objects", "linked",    "mesh",    "secondary", "reused",
    "no-shaders",  "unknown", "offscreen", "seldom",  "uncleared", "loaded"};

static const struct extension {
    unsigned styles; /* 0 for all */
    const char *name;
    VkStructureType features; /* 0 for none */
    size_t feature;           /* the position of the one that we use */
} extensions[] = {
    {0, "VK_EXT_transform_feedback", FEATURES(TRANSFORM_FEEDBACK), 0},
    {0, "VK_EXT_multi_draw", FEATURES(MULTI_DRAW), 0},
    {COUNTED, "VK_EXT_extended_dynamic_state3", FEATURES(EXTENDED_DYNAMIC_STATE_3), 2},
    {LIBRARIES | CHAINED, "VK_KHR_pipeline_library", 0, 0},
    {LIBRARIES | CHAINED, "VK_EXT_graphics_pipeline_library", FEATURES(GRAPHICS_PIPELINE_LIBRARY),
     0},
    {FLAGS2, "VK_KHR_maintenance5", MAINTENANCE_5_FEATURES, 0},
    {IDENTIFIERS, "VK_EXT_shader_module_identifier", FEATURES(SHADER_MODULE_IDENTIFIER), 0},
    {OBJECTS, "VK_EXT_shader_object", SHADER_OBJECT_FEATURES, 0},
    {MESH, "VK_EXT_mesh_shader", FEATURES(MESH_SHADER), 1},
};

struct game {
    unsigned style;
    struct gpu gpu;
    struct window window;
    struct programs programs;
    struct resources resources;
    struct heavy heavy;
    VkCommandBuffer secondaries[IMAGE_LIMIT];
    struct offscreen offscreens[3];
};

static unsigned parse_style(char **arguments)
{
    unsigned style = 0;
    for (; *arguments; arguments++) {
        size_t i = 0;
        while (i < GG_COUNT(words) && strcmp(words[i], *arguments) != 0)
            i++;
        if (i == GG_COUNT(words))
            fail("unknown word %s", *arguments);
        style |= 1u << i;
    }
    return style;
}

static void require_extensions(const char *const *names)
{
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    MUST(vkCreateInstance(&info, NULL, &instance));
    VkPhysicalDevice physical;
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 || count == 0)
        fail("there is no Vulkan device");
    static VkExtensionProperties present[512];
    count = GG_COUNT(present);
    MUST(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, present));
    vkDestroyInstance(instance, NULL);
    for (; *names; names++) {
        uint32_t i = 0;
        while (i < count && strcmp(present[i].extensionName, *names) != 0)
            i++;
        if (i == count) {
            printf("the device lacks %s\n", *names);
            exit(77);
        }
    }
}

static void open_device(struct game *game)
{
    VkPhysicalDeviceVulkan13Features features13 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .synchronization2 = VK_TRUE,
        .dynamicRendering = VK_TRUE, .pipelineCreationCacheControl = VK_TRUE,
        .maintenance4 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features12 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features13,
        .drawIndirectCount = VK_TRUE, .shaderOutputViewportIndex = VK_TRUE};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          &features12,
                                          {.multiViewport = VK_TRUE,
                                           .occlusionQueryPrecise = VK_TRUE,
                                           .vertexPipelineStoresAndAtomics = VK_TRUE,
                                           .fragmentStoresAndAtomics = VK_TRUE}};
    struct {
        VkBaseOutStructure base;
        VkBool32 members[32];
    } links[GG_COUNT(extensions)] = {0};
    const char *names[GG_COUNT(extensions) + 1] = {0};
    for (size_t i = 0, count = 0; i < GG_COUNT(extensions); i++) {
        if (extensions[i].styles && !(extensions[i].styles & game->style))
            continue;
        names[count++] = extensions[i].name;
        links[i].base = (VkBaseOutStructure){extensions[i].features, features.pNext};
        links[i].members[extensions[i].feature] = VK_TRUE;
        if (extensions[i].features)
            features.pNext = &links[i];
    }
    require_extensions(names);
    game->gpu = (struct gpu){.submit2 = game->style & (SCISSOR | COUNTED),
                             .api_version = VK_API_VERSION_1_3,
                             .extensions = names,
                             .all_features = &features};
    gpu_init(&game->gpu);
    game->gpu.extensions = NULL;
    game->gpu.all_features = NULL;
}

static void draw_tile(VkCommandBuffer commands, uint32_t tile)
{
    vkCmdDraw(commands, TILE_VERTICES, 1, tile * TILE_VERTICES, 0);
}

static void draw_tiles(const struct game *game, VkCommandBuffer commands)
{
    const struct gpu *gpu = &game->gpu;
    const struct programs *programs = &game->programs;
    const struct resources *resources = &game->resources;
    VkBuffer buffer = resources->buffer;
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, programs->layout, 0, 1,
                            &resources->set, 0, NULL);
    vkCmdBindIndexBuffer(commands, buffer, offsetof(struct tile_data, indices),
                         VK_INDEX_TYPE_UINT32);
    programs_set_state(programs, commands);

    programs_bind(programs, commands, TEXTURED);
    vkCmdBeginQuery(commands, resources->occlusion, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    draw_tile(commands, 0);
    vkCmdEndQuery(commands, resources->occlusion, 0);

    programs_bind(programs, commands, game->style & MESH ? MESHED : PLAIN);
    if (game->style & MESH)
        DEVICE_CALL(gpu, vkCmdDrawMeshTasksEXT)(commands, 1, 1, 1);
    else
        vkCmdDrawIndexed(commands, TILE_VERTICES, 1, 0, TILE_VERTICES, 0);

    programs_bind(programs, commands, FRAGMENTS_WRITE);
    draw_tile(commands, 2);

    /* The fourth tile is two draws of a quad each, like full-screen passes. */
    programs_bind(programs, commands, TEXTURED);
    vkCmdDraw(commands, 6, 1, 3 * TILE_VERTICES, 0);
    vkCmdDrawIndexed(commands, 6, 1, 6, 3 * TILE_VERTICES, 0);
    vkCmdDrawIndirect(commands, buffer, offsetof(struct tile_data, draws[4]), 1, 0);
    vkCmdDrawIndexedIndirect(commands, buffer, offsetof(struct tile_data, indexed_draws[5]), 1, 0);
    vkCmdDrawIndirectCount(commands, buffer, offsetof(struct tile_data, draws[6]), buffer,
                           offsetof(struct tile_data, draw_count), 1,
                           sizeof(VkDrawIndirectCommand));
    const VkMultiDrawInfoEXT halves[] = {{7 * TILE_VERTICES, 6}, {7 * TILE_VERTICES + 6, 6}};
    DEVICE_CALL(gpu, vkCmdDrawMultiEXT)(commands, 2, halves, 1, 0, sizeof *halves);

    programs_bind(programs, commands, VERTICES_WRITE);
    draw_tile(commands, 8);

    programs_bind(programs, commands, FEEDBACK);
    const VkDeviceSize offset = offsetof(struct tile_data, fed), size = sizeof resources->data->fed;
    DEVICE_CALL(gpu, vkCmdBindTransformFeedbackBuffersEXT)(commands, 0, 1, &buffer, &offset, &size);
    DEVICE_CALL(gpu, vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    draw_tile(commands, 9);
    DEVICE_CALL(gpu, vkCmdEndTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
}

static void draw_in_secondary(struct game *game, VkCommandBuffer primary,
                              VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer *secondary = &game->secondaries[game->window.current];
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              game->gpu.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    vkFreeCommandBuffers(game->gpu.device, game->gpu.pool, 1, secondary);
    MUST(vkAllocateCommandBuffers(game->gpu.device, &allocation, secondary));
    VkCommandBufferInheritanceRenderingInfo rendering = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){VK_FORMAT_B8G8R8A8_UNORM},
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkCommandBufferInheritanceInfo inherited = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                .pNext = &rendering};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      usage | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                      &inherited};
    MUST(vkBeginCommandBuffer(*secondary, &begin));
    draw_tiles(game, *secondary);
    MUST(vkEndCommandBuffer(*secondary));
    vkCmdExecuteCommands(primary, 1, secondary);
}

static VkAttachmentLoadOp load_op(unsigned style)
{
    if (style & LOADED)
        return VK_ATTACHMENT_LOAD_OP_LOAD;
    return style & UNCLEARED ? VK_ATTACHMENT_LOAD_OP_DONT_CARE : VK_ATTACHMENT_LOAD_OP_CLEAR;
}

static void record_frame(struct game *game, VkCommandBuffer commands, VkImage image,
                         VkImageView view)
{
    const VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const VkCommandBufferUsageFlags usage =
        game->style & REUSED ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = view, .imageLayout = layout,
                                        .loadOp = load_op(game->style)};
    VkRenderingInfo rendering = {
        VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = game->style & SECONDARY ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0,
        .renderArea.extent = game->window.settings.size,
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &colour};
    commands_begin(commands, usage);
    vkCmdResetQueryPool(commands, game->resources.occlusion, 0, 1);
    change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, layout);
    vkCmdBeginRendering(commands, &rendering);
    if (game->style & SECONDARY)
        draw_in_secondary(game, commands, usage);
    else
        draw_tiles(game, commands);
    vkCmdEndRendering(commands);
    if (!(game->style & OFFSCREEN))
        change_layout(commands, image, layout, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    heavy_record(&game->heavy, commands, 1);
    commands_barrier(commands);
    MUST(vkEndCommandBuffer(commands));
}

static void check_results(const struct game *game)
{
    static uint32_t last_samples = UINT32_MAX;
    struct tile_data *data = game->resources.data;
    uint32_t *computed = &game->heavy.results.words[HEAVY_INVOCATIONS - 1], samples;
    MUST(vkGetQueryPoolResults(game->gpu.device, game->resources.occlusion, 0, 1, sizeof samples,
                               &samples, sizeof samples, VK_QUERY_RESULT_WAIT_BIT));
    if (samples != last_samples)
        printf("%u samples\n", last_samples = samples);
    if (data->fragments != TILE_SIDE * TILE_SIDE || data->vertices != TILE_VERTICES ||
        data->fed[TILE_VERTICES - 1] != 1 || !*computed)
        fail("work was lost: %u fragments, %u vertices, %g fed, %u computed", data->fragments,
             data->vertices, (double)data->fed[TILE_VERTICES - 1], *computed);
    data->fragments = data->vertices = *computed = 0;
    data->fed[TILE_VERTICES - 1] = 0;
}

static void draw_frame(struct game *game)
{
    struct window *window = &game->window;
    MUST(vkAcquireNextImageKHR(game->gpu.device, window->swapchain, UINT64_MAX, window->spare,
                               VK_NULL_HANDLE, &window->current));
    struct window_image *image = &window->images[window->current];
    if (!image->recorded)
        record_frame(game, image->commands, image->handle, image->view);
    image->recorded = game->style & REUSED;
    struct batch batch = {1, 1, 1, {window->spare}, {image->commands}, {image->drawn}, 0};
    MUST(vkResetFences(game->gpu.device, 1, &image->done));
    gpu_submit(&game->gpu, &batch, image->done);
    MUST(vkWaitForFences(game->gpu.device, 1, &image->done, VK_TRUE, UINT64_MAX));
    if (!(game->style & NO_SHADERS))
        check_results(game);
    windows_present(window, 1);
}

static void draw_offscreen(struct game *game, unsigned long frame)
{
    const unsigned long period = game->style & SELDOM ? 3 : 1;
    struct offscreen *target = &game->offscreens[frame / period % GG_COUNT(game->offscreens)];
    if (frame % period == 0) {
        if (!target->recorded)
            record_frame(game, target->commands, target->image, target->view);
        target->recorded = game->style & REUSED;
        gpu_submit_commands(&game->gpu, target->commands, VK_NULL_HANDLE);
        gpu_wait_idle(&game->gpu);
        check_results(game);
    }
    window_draw(&game->window);
    windows_present(&game->window, 1);
}

int main(int argc, char **argv)
{
    static struct game game;
    if (argc < 2)
        fail("usage: vk-tiles FRAMES [WORD...]");
    setlinebuf(stdout);
    game.style = parse_style(argv + 2);
    open_device(&game);
    window_init(&game.window, &game.gpu,
                (struct window_settings){.size = {TILES * TILE_SIDE, TILE_SIDE},
                                         .uncleared = game.style & UNCLEARED});
    heavy_init(&game.heavy, &game.gpu);
    /* The pipelines are made after a first frame, so that a log counts them. */
    window_draw(&game.window);
    windows_present(&game.window, 1);
    gpu_wait_idle(&game.gpu);
    programs_init(&game.programs, &game.gpu, game.style);
    resources_init(&game.resources, &game.gpu, game.programs.set_layout);
    for (size_t i = 0; i < GG_COUNT(game.offscreens); i++)
        offscreen_init(&game.offscreens[i], &game.gpu);
    const unsigned long frames = strtoul(argv[1], NULL, 10);
    for (unsigned long frame = 0; frame < frames && access("stop", F_OK) != 0; frame++) {
        if (game.style & OFFSCREEN)
            draw_offscreen(&game, frame);
        else
            draw_frame(&game);
        usleep(5000);
    }
    window_finish(&game.window);
    for (size_t i = 0; i < GG_COUNT(game.offscreens); i++)
        offscreen_finish(&game.offscreens[i], &game.gpu);
    heavy_finish(&game.heavy);
    resources_finish(&game.resources);
    programs_finish(&game.programs);
    gpu_finish(&game.gpu);
    return EXIT_SUCCESS;
}
