/* A Vulkan game whose every frame does known work, off the screen, and clears a 64x64 window to
 * 336699. Its labels, the first two inside "scene":
 *
 *   "sky"       a pass with a draw of 2 triangles, and 4500 empty ones in the frame $MANY_DRAWS
 *   "shadows"   a pass with two draws of 1 triangle; the second is slow in the frame $HEAVY_PASS
 *   "physics"   a dispatch of 4096 invocations, which is slow in the frame $HEAVY_DISPATCH
 *
 * Each triangle covers 64x64 pixels. Usage: vk-scene FRAMES [WORD...]; 0 frames is until SIGTERM.
 *
 *   dynamic     dynamic rendering and vkQueueSubmit2
 *   reuse       records the scene once
 *   twice       likewise, and has it twice in one batch
 *   overlap     likewise, and submits it again while its first run is held back
 *   idle-device first makes a second device as DXVK does, and leaves a command buffer begun there
 *   secondary   "sky" is drawn by a secondary command buffer
 *   own-query   the game begins pipeline statistics of its own in the middle of "sky"
 *   multiview   the passes have two views
 *   suspend     "shadows" is suspended after a draw, and resumed in another command buffer
 */
#include "tests/games/vk/canvas.h"
#include "tests/games/vk/heavy.h"
#include "tests/games/vk/window.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct scene {
    struct gpu gpu;
    struct window window;
    struct canvas canvas;
    struct heavy heavy;
    VkCommandBuffer halves[2], secondary;
    VkQueryPool own_query;
    VkFence done;
    VkSemaphore gate; /* for "overlap" */
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
};

static char **words;
static volatile sig_atomic_t asked_to_stop;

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

static uint32_t rounds_in(const char *variable, unsigned frame)
{
    const char *chosen = getenv(variable);
    return chosen && strtoul(chosen, NULL, 10) == frame ? HEAVY_ROUNDS : 0;
}

static void label(const struct scene *scene, VkCommandBuffer commands, const char *text)
{
    scene->begin_label(commands, &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                                         .pLabelName = text});
}

static void record_secondary(struct scene *scene)
{
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              scene->gpu.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                              1};
    MUST(vkAllocateCommandBuffers(scene->gpu.device, &allocation, &scene->secondary));
    VkCommandBufferInheritanceInfo inherited = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                .renderPass = scene->canvas.pass};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inherited};
    MUST(vkBeginCommandBuffer(scene->secondary, &begin));
    canvas_draw(&scene->canvas, scene->secondary, 2, 0);
    MUST(vkEndCommandBuffer(scene->secondary));
}

static void record_sky(const struct scene *scene, VkCommandBuffer commands, unsigned frame)
{
    if (scene->own_query)
        vkCmdResetQueryPool(commands, scene->own_query, 0, 1);
    canvas_begin(&scene->canvas, commands,
                 scene->secondary ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0);
    if (scene->own_query)
        vkCmdBeginQuery(commands, scene->own_query, 0, 0);
    if (scene->secondary)
        vkCmdExecuteCommands(commands, 1, &scene->secondary);
    else
        canvas_draw(&scene->canvas, commands, 2, 0);
    for (int i = rounds_in("MANY_DRAWS", frame) ? 4500 : 0; i > 0; i--)
        vkCmdDraw(commands, 0, 1, 0, 0);
    if (scene->own_query)
        vkCmdEndQuery(commands, scene->own_query, 0);
    canvas_end(&scene->canvas, commands);
}

/* The second command buffer begins after the first draw of "shadows", or after its pass. */
static void record(const struct scene *scene, unsigned frame)
{
    const VkCommandBufferUsageFlags usage =
        has("twice") || has("overlap") ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
        : has("reuse")                 ? 0
                                       : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    VkCommandBuffer commands = scene->halves[0], second = scene->halves[1];
    commands_begin(commands, usage);
    commands_begin(second, usage);
    commands_barrier(commands);
    label(scene, commands, "scene");
    label(scene, commands, "sky");
    record_sky(scene, commands, frame);
    scene->end_label(commands);
    commands_barrier(commands);

    label(scene, commands, "shadows");
    canvas_begin(&scene->canvas, commands, has("suspend") ? VK_RENDERING_SUSPENDING_BIT : 0);
    canvas_draw(&scene->canvas, commands, 1, 0);
    if (!has("suspend"))
        canvas_draw(&scene->canvas, commands, 1, rounds_in("HEAVY_PASS", frame));
    /* Labels may end inside a pass. Mesa 22 crashes if they end in another command buffer. */
    scene->end_label(commands);
    scene->end_label(commands);
    canvas_end(&scene->canvas, commands);
    if (has("suspend")) {
        canvas_begin(&scene->canvas, second, VK_RENDERING_RESUMING_BIT);
        canvas_draw(&scene->canvas, second, 1, 0);
        canvas_end(&scene->canvas, second);
    }

    label(scene, second, "physics");
    heavy_record(&scene->heavy, second, rounds_in("HEAVY_DISPATCH", frame));
    scene->end_label(second);
    MUST(vkEndCommandBuffer(scene->halves[0]));
    MUST(vkEndCommandBuffer(second));
}

static void play_frame(struct scene *scene, unsigned frame)
{
    if (frame == 0 || !(has("reuse") || has("twice") || has("overlap")))
        record(scene, frame);
    VkCommandBuffer first = scene->halves[0], second = scene->halves[1];
    struct batch batch = {.command_count = has("twice") ? 4 : 2,
                          .commands = {first, second, first, second}};
    if (scene->gate) {
        batch.waits[batch.wait_count++] = scene->gate;
        batch.wait_value = frame + 1;
        gpu_submit(&scene->gpu, &batch, VK_NULL_HANDLE);
    }
    gpu_submit(&scene->gpu, &batch, scene->done);
    const VkSemaphoreSignalInfo signal_info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL,
                                               scene->gate, batch.wait_value};
    if (scene->gate)
        MUST(vkSignalSemaphore(scene->gpu.device, &signal_info));
    gpu_wait_and_reset(&scene->gpu, scene->done);
    uint64_t vertices = 0;
    if (scene->own_query &&
        (vkGetQueryPoolResults(scene->gpu.device, scene->own_query, 0, 1, 8, &vertices, 8,
                               VK_QUERY_RESULT_64_BIT) != VK_SUCCESS ||
         vertices != 6))
        fail("the game's own query is wrong");
    window_draw(&scene->window);
    windows_present(&scene->window, 1);
}

static void scene_init(struct scene *scene)
{
    struct gpu *gpu = &scene->gpu;
    *gpu = (struct gpu){.submit2 = has("dynamic") || has("suspend") || has("multiview"),
                        .timelines = has("overlap"),
                        .statistics = has("own-query")};
    gpu_init(gpu);
    window_init(&scene->window, gpu,
                (struct window_settings){.size = {64, 64}, .colour = 0x336699});
    canvas_init(&scene->canvas, gpu, has("multiview"));
    heavy_init(&scene->heavy, gpu);
    for (size_t i = 0; i < GG_COUNT(scene->halves); i++)
        scene->halves[i] = gpu_allocate_commands(gpu, gpu->pool);
    scene->done = gpu_create_fence(gpu, 0);
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo gate = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline, 0};
    if (has("overlap"))
        MUST(vkCreateSemaphore(gpu->device, &gate, NULL, &scene->gate));
    scene->begin_label = (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(
        gpu->instance, "vkCmdBeginDebugUtilsLabelEXT");
    scene->end_label = (PFN_vkCmdEndDebugUtilsLabelEXT)vkGetDeviceProcAddr(
        gpu->device, "vkCmdEndDebugUtilsLabelEXT");
    if (has("secondary"))
        record_secondary(scene);
    VkQueryPoolCreateInfo query = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS, .queryCount = 1,
                                   .pipelineStatistics =
                                       VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT};
    if (has("own-query"))
        MUST(vkCreateQueryPool(gpu->device, &query, NULL, &scene->own_query));
}

int main(int argc, char **argv)
{
    static struct scene scene;
    if (argc < 2)
        fail("usage: see the top of tests/games/vk-scene.c");
    const unsigned long frames = strtoul(argv[1], NULL, 10);
    words = argv + 2;
    signal(SIGTERM, ask_to_stop);
    struct gpu idle = {.engine = "DXVK"};
    if (has("idle-device")) {
        gpu_init(&idle);
        commands_begin(gpu_allocate_commands(&idle, idle.pool),
                       VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    }
    scene_init(&scene);
    unsigned frame = 0;
    while (!asked_to_stop && (!frames || frame < frames)) {
        play_frame(&scene, frame++);
        usleep(frames ? 0 : 5000);
    }
    printf("%u presents\n", frame);
    window_finish(&scene.window);
    canvas_finish(&scene.canvas);
    heavy_finish(&scene.heavy);
    vkDestroyQueryPool(scene.gpu.device, scene.own_query, NULL);
    vkDestroyFence(scene.gpu.device, scene.done, NULL);
    vkDestroySemaphore(scene.gpu.device, scene.gate, NULL);
    gpu_finish(&scene.gpu);
    if (idle.device)
        gpu_finish(&idle);
    return EXIT_SUCCESS;
}
