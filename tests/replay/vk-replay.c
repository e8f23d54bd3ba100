/* A Vulkan game that records four tiles once, and then leaves nothing of the commands' arguments
 * behind: it overwrites their memory, and destroys their pipeline layout and update template. It
 * reads the picture back in every frame, and prints "right", "empty" or "wrong" when that changes.
 * Mesa 22's lavapipe reads the layouts of pushed descriptors when it runs them, so there the game
 * works only while the layer holds them.
 *
 * Usage: vk-replay FRAMES [WORD...]; 0 frames is until SIGTERM.
 *
 *   secondary  the tiles are in secondary command buffers
 *   one-time   those are recorded once, and the primary buffers anew in each frame
 *   suspend    the pass is suspended after two tiles, and resumed in another command buffer
 *   stubborn   the last tile uses a layout with an allocator, so its buffer cannot be replayed
 *   newer      uses the commands of VK_KHR_maintenance6; prints "unsupported" if there are none
 */
#include "tests/games/vk/window.h"
#include "tests/replay/tiles.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    WIDTH = TILE_COUNT * TILE_SIDE,
    RED = 10,
    GREEN = 100,
    MAINTENANCE_6_FEATURES = 1000545000,
    PUSH_CONSTANTS_INFO = 1000545004,
    PUSH_DESCRIPTOR_SET_INFO = 1000545005,
    PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO = 1000545006,
};

struct game {
    struct gpu gpu;
    struct window window;
    struct tiles tiles;
    struct buffer pixels;
    VkCommandBuffer halves[2], secondaries[TILE_COUNT];
    VkFence done;
    /* Each buffer's layouts and templates, until it is ended. */
    VkPipelineLayout layouts[TILE_COUNT];
    VkDescriptorUpdateTemplate templates[TILE_COUNT];
    VkPipelineLayout stubborn_layout;
};

/* All that a tile's commands point to. */
struct arguments {
    char name[16];
    VkDebugUtilsLabelEXT label;
    VkViewport viewport;
    VkRect2D scissor;
    uint32_t red;
    struct tile_descriptors descriptors;
    VkWriteDescriptorSet write;
};

static char **words;
static volatile sig_atomic_t asked_to_stop;

#define CALL(game, name) ((PFN_##name)vkGetDeviceProcAddr((game)->gpu.device, #name))

static void ask_to_stop(int signal_number)
{
    asked_to_stop = signal_number;
}

static bool has(const char *word)
{
    char **given = words;
    while (*given && strcmp(*given, word) != 0)
        given++;
    return *given;
}

static void *VKAPI_PTR allocate(void *data, size_t size, size_t alignment,
                                VkSystemAllocationScope scope)
{
    (void)data, (void)scope;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void *VKAPI_PTR reallocate(void *data, void *memory, size_t size, size_t alignment,
                                  VkSystemAllocationScope scope)
{
    (void)data, (void)alignment, (void)scope;
    return realloc(memory, size);
}

static void VKAPI_PTR release(void *data, void *memory)
{
    (void)data;
    free(memory);
}

static const VkAllocationCallbacks own_allocator = {NULL,    allocate, reallocate,
                                                    release, NULL,     NULL};

static void push(const struct game *game, VkCommandBuffer commands, uint32_t tile,
                 const struct arguments *it)
{
    VkPipelineLayout layout = game->layouts[tile];
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof it->red, &it->red);
    const PFN_vkCmdPushDescriptorSetWithTemplateKHR push_with_template =
        CALL(game, vkCmdPushDescriptorSetWithTemplateKHR);
    const PFN_vkCmdPushDescriptorSetKHR push_writes = CALL(game, vkCmdPushDescriptorSetKHR);
    if (tile % 2)
        push_with_template(commands, game->templates[tile], layout, 0, &it->descriptors);
    else
        push_writes(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &it->write);
}

static void call_newer(const struct game *game, const char *name, VkCommandBuffer commands,
                       const void *info)
{
    typedef void(VKAPI_PTR * command)(VkCommandBuffer, const void *);
    ((command)vkGetDeviceProcAddr(game->gpu.device, name))(commands, info);
}

/* The structures are spelled out, because the build's headers may lack them. */
static void push_newer(const struct game *game, VkCommandBuffer commands, uint32_t tile,
                       const struct arguments *it)
{
    VkPipelineLayout layout = game->layouts[tile];
    const struct {
        uint32_t type;
        const void *next;
        VkPipelineLayout layout;
        uint32_t stages, offset, size;
        const void *values;
    } constants = {PUSH_CONSTANTS_INFO, NULL,    layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0,
                   sizeof it->red,      &it->red};
    const struct {
        uint32_t type;
        const void *next;
        uint32_t stages;
        VkPipelineLayout layout;
        uint32_t set, count;
        const VkWriteDescriptorSet *writes;
    } writes = {
        PUSH_DESCRIPTOR_SET_INFO, NULL, VK_SHADER_STAGE_FRAGMENT_BIT, layout, 0, 1, &it->write};
    const struct {
        uint32_t type;
        const void *next;
        VkDescriptorUpdateTemplate template;
        VkPipelineLayout layout;
        uint32_t set;
        const void *data;
    } data = {PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO,
              NULL,
              game->templates[tile],
              layout,
              0,
              &it->descriptors};
    call_newer(game, "vkCmdPushConstants2KHR", commands, &constants);
    if (tile % 2)
        call_newer(game, "vkCmdPushDescriptorSetWithTemplate2KHR", commands, &data);
    else
        call_newer(game, "vkCmdPushDescriptorSet2KHR", commands, &writes);
}

static void record_tile(struct game *game, VkCommandBuffer commands, uint32_t tile)
{
    static struct arguments it;
    game->layouts[tile] = tiles_create_layout(&game->tiles, NULL);
    game->templates[tile] = tiles_create_template(&game->tiles, game->layouts[tile]);
    it = (struct arguments){
        .label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = it.name},
        .viewport = {0, 0, WIDTH, TILE_SIDE, 0, 1},
        .scissor = {{(int32_t)tile * TILE_SIDE, 0}, {TILE_SIDE, TILE_SIDE}},
        .red = RED + tile,
        .descriptors.green = {game->tiles.uniforms, (VkDeviceSize)tile * UNIFORM_STRIDE, 16},
        .write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .descriptorCount = 1,
                  .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                  .pImageInfo = (const void *)8, /* these two are ignored */
                  .pTexelBufferView = (const void *)8, .pBufferInfo = &it.descriptors.green}};
    snprintf(it.name, sizeof it.name, "tile-%u", tile);
    const PFN_vkCmdBeginDebugUtilsLabelEXT begin_label =
        (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(game->gpu.instance,
                                                                "vkCmdBeginDebugUtilsLabelEXT");
    begin_label(commands, &it.label);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, game->tiles.pipeline);
    vkCmdSetViewport(commands, 0, 1, &it.viewport);
    vkCmdSetScissor(commands, 0, 1, &it.scissor);
    if (has("stubborn") && tile == TILE_COUNT - 1) {
        game->stubborn_layout = tiles_create_layout(&game->tiles, &own_allocator);
        vkCmdPushConstants(commands, game->stubborn_layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0,
                           sizeof it.red, &it.red);
    }
    (has("newer") ? push_newer : push)(game, commands, tile, &it);
    vkCmdDraw(commands, 3, 1, 0, 0);
    CALL(game, vkCmdEndDebugUtilsLabelEXT)(commands);
    memset(&it, 0xee, sizeof it);
}

static void end_commands(struct game *game, VkCommandBuffer commands)
{
    MUST(vkEndCommandBuffer(commands));
    for (uint32_t tile = 0; tile < TILE_COUNT; tile++) {
        vkDestroyDescriptorUpdateTemplate(game->gpu.device, game->templates[tile], NULL);
        vkDestroyPipelineLayout(game->gpu.device, game->layouts[tile], NULL);
    }
    vkDestroyPipelineLayout(game->gpu.device, game->stubborn_layout, &own_allocator);
    game->stubborn_layout = VK_NULL_HANDLE;
    memset(game->templates, 0, sizeof game->templates);
    memset(game->layouts, 0, sizeof game->layouts);
}

static void record_secondaries(struct game *game)
{
    const VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                    NULL, game->gpu.pool,
                                                    VK_COMMAND_BUFFER_LEVEL_SECONDARY, TILE_COUNT};
    MUST(vkAllocateCommandBuffers(game->gpu.device, &allocation, game->secondaries));
    const VkFormat format = (VkFormat)TILE_FORMAT;
    const VkCommandBufferInheritanceRenderingInfo rendering = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkCommandBufferInheritanceInfo inherited = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .pNext = &rendering};
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                            VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                            &inherited};
    for (uint32_t tile = 0; tile < TILE_COUNT; tile++) {
        MUST(vkBeginCommandBuffer(game->secondaries[tile], &begin));
        record_tile(game, game->secondaries[tile], tile);
        end_commands(game, game->secondaries[tile]);
    }
}

static void record_pass(struct game *game, VkCommandBuffer commands, VkRenderingFlags flags,
                        uint32_t first, uint32_t count)
{
    const VkRenderingAttachmentInfo colour = {
        VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = game->tiles.view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    if (*game->secondaries)
        flags |= VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    const VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                       .flags = flags,
                                       .renderArea.extent = {WIDTH, TILE_SIDE},
                                       .layerCount = 1,
                                       .colorAttachmentCount = 1,
                                       .pColorAttachments = &colour};
    vkCmdBeginRendering(commands, &rendering);
    if (*game->secondaries)
        vkCmdExecuteCommands(commands, count, game->secondaries + first);
    for (uint32_t i = 0; !*game->secondaries && i < count; i++)
        record_tile(game, commands, first + i);
    vkCmdEndRendering(commands);
}

static void record(struct game *game)
{
    const VkCommandBufferUsageFlags usage =
        has("one-time") ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT : 0;
    const uint32_t early_tiles = has("suspend") ? TILE_COUNT / 2 : TILE_COUNT;
    VkCommandBuffer commands = game->halves[0];
    commands_begin(commands, usage);
    commands_barrier(commands);
    for (uint32_t tile = 0; tile < TILE_COUNT; tile++)
        vkCmdUpdateBuffer(commands, game->tiles.uniforms, (VkDeviceSize)tile * UNIFORM_STRIDE,
                          sizeof(uint32_t), &(uint32_t){GREEN + tile});
    const VkImageMemoryBarrier discard = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = game->tiles.image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &discard);
    commands_barrier(commands);
    record_pass(game, commands, has("suspend") ? VK_RENDERING_SUSPENDING_BIT : 0, 0, early_tiles);
    end_commands(game, commands);

    commands = game->halves[1];
    commands_begin(commands, usage);
    if (has("suspend"))
        record_pass(game, commands, VK_RENDERING_RESUMING_BIT, early_tiles,
                    TILE_COUNT - early_tiles);
    commands_barrier(commands);
    const VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {WIDTH, TILE_SIDE, 1}};
    vkCmdCopyImageToBuffer(commands, game->tiles.image, VK_IMAGE_LAYOUT_GENERAL,
                           game->pixels.handle, 1, &all);
    commands_barrier(commands);
    end_commands(game, commands);
}

static const char *judge(uint32_t *pixels)
{
    bool is_right = true, is_empty = true;
    for (uint32_t i = 0; i < WIDTH * TILE_SIDE; i++) {
        const uint32_t tile = i % WIDTH / TILE_SIDE;
        is_right &= pixels[i] == (0xff000000 | (GREEN + tile) << 8 | (RED + tile));
        is_empty &= pixels[i] == 0;
        pixels[i] = 1;
    }
    return is_right ? "right" : is_empty ? "empty" : "wrong";
}

static const char *play_frame(struct game *game, unsigned frame)
{
    if (frame == 0 || has("one-time"))
        record(game);
    const struct batch batch = {.command_count = 2, .commands = {game->halves[0], game->halves[1]}};
    gpu_submit(&game->gpu, &batch, game->done);
    gpu_wait_and_reset(&game->gpu, game->done);
    window_draw(&game->window);
    windows_present(&game->window, 1);
    return judge(game->pixels.words);
}

static bool has_maintenance6(void)
{
    struct gpu gpu = {0};
    gpu_init(&gpu);
    static VkExtensionProperties extensions[512];
    uint32_t count = GG_COUNT(extensions);
    MUST(vkEnumerateDeviceExtensionProperties(gpu.physical, NULL, &count, extensions));
    gpu_finish(&gpu);
    while (count && strcmp(extensions[count - 1].extensionName, "VK_KHR_maintenance6") != 0)
        count--;
    return count;
}

int main(int argc, char **argv)
{
    static struct game game;
    if (argc < 2)
        fail("usage: see the top of tests/replay/vk-replay.c");
    const unsigned long frames = strtoul(argv[1], NULL, 10);
    words = argv + 2;
    signal(SIGTERM, ask_to_stop);
    if (has("newer") && !has_maintenance6())
        return puts("unsupported") < 0;
    const char *extensions[] = {"VK_KHR_push_descriptor",
                                has("newer") ? "VK_KHR_maintenance6" : NULL, NULL};
    struct gpu *gpu = &game.gpu;
    *gpu = (struct gpu){.submit2 = true,
                        .extensions = extensions,
                        .chained = has("newer") ? MAINTENANCE_6_FEATURES : 0};
    gpu_init(gpu);
    window_init(&game.window, gpu, (struct window_settings){.size = {64, 64}});
    tiles_init(&game.tiles, gpu);
    game.pixels = gpu_create_buffer(gpu, sizeof(uint32_t) * WIDTH * TILE_SIDE);
    game.done = gpu_create_fence(gpu, 0);
    for (size_t i = 0; i < GG_COUNT(game.halves); i++)
        game.halves[i] = gpu_allocate_commands(gpu, gpu->pool);
    if (has("secondary") || has("one-time"))
        record_secondaries(&game);

    const char *last = "";
    for (unsigned frame = 0; !asked_to_stop && (!frames || frame < frames); frame++) {
        const char *verdict = play_frame(&game, frame);
        if (strcmp(verdict, last) != 0)
            dprintf(STDOUT_FILENO, "%s ", verdict);
        last = verdict;
        usleep(frames ? 0 : 5000);
    }
    window_finish(&game.window);
    tiles_finish(&game.tiles);
    gpu_destroy_buffer(gpu, &game.pixels);
    vkDestroyFence(gpu->device, game.done, NULL);
    gpu_finish(gpu);
    return EXIT_SUCCESS;
}
