/* usage: vk-targets FRAMES API PASS...
 *
 * Paints targets of known colours in every frame. API is 1.0 or 1.3 (render passes in that version
 * of Vulkan), imageless, dynamic, suspended, secondary (dynamic, in a secondary command buffer) or
 * reused (1.0, recorded once). Each PASS is a list such as "colour=37,depth=126,samples=4,resolve":
 *
 *     colour, depth, view    VkFormats; `view` is that of the colour target's view
 *     width, height          320 and 180
 *     samples, resolve       the second resolves colour at the pass's end
 *     resolve_depth          likewise depth, with imageless or dynamic
 *     subpasses              a render pass has a second subpass, with no targets
 *     level, layer, volume   the part of the image; with `volume`, colour is a slice of a 3D image
 *     multiview              draws only to the second of two layers
 *     integer, bright        colour is in percent; the red quarter is this many times as bright
 *     discard, transient     the store operation, and the images' usage
 *     general                the images stay in that layout
 *     query                  an occlusion query is active around the pass
 *     check                  prints a sum of the targets' texels in each frame
 *     noise=N                N passes that leave random texels as they are, instead of painting
 *
 * A PASS clears to (0.2, 0.4, 0.6) at depth 1, and paints the top left quarter red at 0.25 and the
 * top right green at 0.5. A second pass then paints the bottom right blue at 0. The frame goes on
 * with a draw whose pipeline was bound before all of them, and with the window's pass, which is a
 * transfer if TRANSFER_WINDOW is set. */
#include "tests/games/targets/pass.h"
#include "tests/games/vk/canvas.h"
#include "tests/games/vk/window.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PASS_LIMIT = 64
};

struct game {
    struct gpu gpu;
    struct canvas canvas;
    struct pass passes[PASS_LIMIT];
    uint32_t pass_count;
    VkQueryPool queries; /* one for each pass, and then the draw's */
    VkCommandBuffer commands, secondary;
};

static struct settings parse_pass(char *text)
{
    struct settings settings = {.width = 320, .height = 180, .samples = 1, .bright = 1};
#define KEY(name)                                                                                  \
    {                                                                                              \
#name, &settings.name                                                                      \
    }
    const struct {
        const char *name;
        uint32_t *value;
    } keys[] = {KEY(colour),    KEY(view),    KEY(depth),   KEY(width),  KEY(height),
                KEY(samples),   KEY(level),   KEY(layer),   KEY(bright), KEY(integer),
                KEY(resolve),   KEY(volume),  KEY(discard), KEY(noise),  KEY(multiview),
                KEY(transient), KEY(general), KEY(check),   KEY(query),  KEY(resolve_depth),
                KEY(subpasses)};
    for (char *value; (value = strsep(&text, ","));) {
        const char *name = strsep(&value, "=");
        size_t i = 0;
        while (i < GG_COUNT(keys) && strcmp(keys[i].name, name) != 0)
            i++;
        if (i == GG_COUNT(keys))
            fail("unknown setting %s", name);
        *keys[i].value = value ? (uint32_t)strtoul(value, NULL, 10) : 1;
    }
    return settings;
}

static void record_passes(const struct game *game, VkCommandBuffer commands)
{
    for (uint32_t i = 0; i < game->pass_count; i++) {
        if (game->passes[i].settings.query)
            vkCmdBeginQuery(commands, game->queries, i, 0);
        pass_record(&game->passes[i], commands);
        if (game->passes[i].settings.query)
            vkCmdEndQuery(commands, game->queries, i);
    }
}

static void bind(const struct game *game)
{
    vkCmdBindPipeline(game->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, game->canvas.pipeline);
    vkCmdPushConstants(game->commands, game->canvas.layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0,
                       sizeof(uint32_t), &(uint32_t){1});
}

static void record(const struct game *game, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = game->commands;
    commands_begin(commands, usage);
    vkCmdResetQueryPool(commands, game->queries, 0, game->pass_count + 1);
    commands_barrier(commands);
    bind(game);
    bool loses_bindings = game->secondary;
    for (uint32_t i = 0; i < game->pass_count; i++)
        loses_bindings |= game->passes[i].settings.multiview;
    if (game->secondary) {
        VkCommandBufferInheritanceInfo inherited = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
        VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                         &inherited};
        MUST(vkBeginCommandBuffer(game->secondary, &info));
        record_passes(game, game->secondary);
        MUST(vkEndCommandBuffer(game->secondary));
        vkCmdExecuteCommands(commands, 1, &game->secondary);
    } else {
        record_passes(game, commands);
    }
    if (loses_bindings)
        bind(game);
    canvas_begin(&game->canvas, commands, 0);
    vkCmdBeginQuery(commands, game->queries, game->pass_count, 0);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndQuery(commands, game->queries, game->pass_count);
    canvas_end(&game->canvas, commands);
    MUST(vkEndCommandBuffer(commands));
}

static uint32_t samples_of(const struct game *game, uint32_t query)
{
    uint32_t samples = 0;
    MUST(vkGetQueryPoolResults(game->gpu.device, game->queries, query, 1, sizeof samples, &samples,
                               sizeof samples, VK_QUERY_RESULT_WAIT_BIT));
    return samples;
}

static void print_results(const struct game *game)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < game->pass_count; i++) {
        const struct settings *settings = &game->passes[i].settings;
        for (size_t j = 0; settings->check && j < (size_t)settings->width * settings->height * 2;
             j++)
            sum = sum * 31 + game->passes[i].texels.words[j];
        sum += settings->query ? samples_of(game, i) : 0;
    }
    printf("sum %08x, %u samples drawn\n", sum, samples_of(game, game->pass_count));
}

int main(int argc, char **argv)
{
    static struct game game;
    if (argc < 3 || argc - 3 > PASS_LIMIT)
        fail("usage: vk-targets FRAMES API PASS...");
    const char *name = argv[2];
    const bool reuses = strcmp(name, "reused") == 0, is_secondary = strcmp(name, "secondary") == 0;
    const enum api api = strcmp(name, "imageless") == 0                 ? IMAGELESS
                         : strcmp(name, "suspended") == 0               ? SUSPENDED
                         : strcmp(name, "dynamic") == 0 || is_secondary ? DYNAMIC
                                                                        : RENDER_PASS;
    struct gpu *gpu = &game.gpu;
    *gpu =
        (struct gpu){.submit2 = strcmp(name, "1.0") != 0 && !reuses, .imageless = api == IMAGELESS};
    gpu_init(gpu);
    struct window window;
    window_init(&window, gpu,
                (struct window_settings){.size = {64, 64},
                                         .colour = 0x336699,
                                         .transfer_only = getenv("TRANSFER_WINDOW")});
    canvas_init(&game.canvas, gpu, false);
    for (int i = 3; i < argc; i++) {
        struct pass *pass = &game.passes[game.pass_count++];
        *pass = (struct pass){.gpu = gpu, .api = api, .settings = parse_pass(argv[i])};
        pass_init(pass);
    }
    VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_OCCLUSION,
                                     .queryCount = game.pass_count + 1};
    MUST(vkCreateQueryPool(gpu->device, &queries, NULL, &game.queries));
    game.commands = gpu_allocate_commands(gpu, gpu->pool);
    VkCommandBufferAllocateInfo secondary = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             gpu->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    if (is_secondary)
        MUST(vkAllocateCommandBuffers(gpu->device, &secondary, &game.secondary));
    VkFence fence = gpu_create_fence(gpu, 0);

    for (unsigned long frame = 0; frame < strtoul(argv[1], NULL, 10); frame++) {
        if (!reuses || frame == 0)
            record(&game, reuses ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        gpu_submit_commands(gpu, game.commands, fence);
        window_draw(&window);
        windows_present(&window, 1);
        gpu_wait_and_reset(gpu, fence);
        if (!getenv("NO_SHADERS"))
            print_results(&game);
    }

    window_finish(&window);
    vkDestroyFence(gpu->device, fence, NULL);
    vkDestroyQueryPool(gpu->device, game.queries, NULL);
    for (uint32_t i = 0; i < game.pass_count; i++)
        pass_finish(&game.passes[i]);
    canvas_finish(&game.canvas);
    gpu_finish(gpu);
    return 0;
}
