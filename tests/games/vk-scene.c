/* A Vulkan game whose every frame does known work, off the screen, and clears a 64x64 window to
 * 336699. Its labels, the first two inside "scene":
 *
 *   "sky"       a pass with a draw of 2 triangles, and in the frame $MANY_DRAWS with
 *               $EMPTY_DRAWS (or 4500) empty ones and then a slow one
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
 *   secondary   "sky" is drawn by a secondary command buffer that is recorded once
 *   secondaries each draw, and "physics" with its label, is in a secondary buffer of that frame
 *   shared      "sky" runs one simultaneous-use secondary buffer twice, for a triangle each
 *   one-time    that buffer is also one-time, and runs once
 *   nested      with "secondaries", another secondary buffer executes each of those in a pass
 *   false-start first records a reusable buffer that gpugauge cannot record again, and drops it
 *   own-query   the game begins pipeline statistics of its own in the middle of "sky"
 *   multiview   the passes have two views
 *   suspend     "shadows" is suspended after a draw, and resumed in another command buffer
 *   indirect    the second draw of "shadows" is indirect
 *   mesh        that draw uses a mesh shader
 *   transfers   a clear comes before that draw, and "copies" at the end has vk/transfers.h
 *   rays        "rays" at the end has vk/rays.h, which is slow in the frame $HEAVY_RAYS
 *   subpasses   with "multiview", the pass of vk/subpasses.h comes at the end
 *   labels      each empty draw has the label "empty"
 *   names       the pipelines are named "paint", "meshes" and "forces"
 */
#include "tests/games/vk/canvas.h"
#include "tests/games/vk/heavy.h"
#include "tests/games/vk/rays.h"
#include "tests/games/vk/subpasses.h"
#include "tests/games/vk/transfers.h"
#include "tests/games/vk/window.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum part {
    SKY,
    FIRST_SHADOW,
    SECOND_SHADOW,
    PHYSICS,
    PARTS
};

struct scene {
    struct gpu gpu;
    struct window window;
    struct canvas canvas;
    struct heavy heavy;
    struct transfers transfers;
    struct rays rays;
    struct subpasses subpasses;
    struct buffer indirect;
    VkCommandBuffer halves[2], secondaries[2 * PARTS]; /* the second half is for "nested" */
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

static void record_sky(const struct scene *scene, VkCommandBuffer commands, unsigned frame)
{
    if (scene->own_query)
        vkCmdBeginQuery(commands, scene->own_query, 0, 0);
    canvas_draw(&scene->canvas, commands, has("shared") ? 1 : 2, 0);
    if (rounds_in("MANY_DRAWS", frame)) {
        const char *count = getenv("EMPTY_DRAWS");
        const bool has_labels = has("labels");
        for (unsigned long i = count ? strtoul(count, NULL, 10) : 4500; i > 0; i--) {
            if (has_labels)
                label(scene, commands, "empty");
            vkCmdDraw(commands, 0, 1, 0, 0);
            if (has_labels)
                scene->end_label(commands);
        }
        canvas_draw(&scene->canvas, commands, 1, HEAVY_ROUNDS);
    }
    if (scene->own_query)
        vkCmdEndQuery(commands, scene->own_query, 0);
}

static void record_first_shadow(const struct scene *scene, VkCommandBuffer commands, unsigned frame)
{
    (void)frame;
    canvas_draw(&scene->canvas, commands, 1, 0);
}

static void record_second_shadow(const struct scene *scene, VkCommandBuffer commands,
                                 unsigned frame)
{
    const uint32_t rounds = rounds_in("HEAVY_PASS", frame);
    const VkClearAttachment colour = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT};
    const VkClearRect whole = {{{0, 0}, {CANVAS_SIDE, CANVAS_SIDE}}, 0, 1};
    if (has("transfers"))
        vkCmdClearAttachments(commands, 1, &colour, 1, &whole);
    if (has("mesh")) {
        canvas_draw_mesh(&scene->canvas, commands, rounds);
    } else if (has("indirect")) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->canvas.pipeline);
        vkCmdPushConstants(commands, scene->canvas.layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0,
                           sizeof rounds, &rounds);
        vkCmdDrawIndirect(commands, scene->indirect.handle, 0, 1, 0);
    } else {
        canvas_draw(&scene->canvas, commands, 1, rounds);
    }
}

static void record_physics(const struct scene *scene, VkCommandBuffer commands, unsigned frame)
{
    label(scene, commands, "physics");
    heavy_record(&scene->heavy, commands, rounds_in("HEAVY_DISPATCH", frame));
    scene->end_label(commands);
}

static bool is_secondary(enum part part)
{
    return has("secondaries") || (part == SKY && (has("secondary") || has("shared")));
}

static VkRenderingFlags suspension_of(enum part part)
{
    static const VkRenderingFlags flags[PARTS] = {
        [FIRST_SHADOW] = VK_RENDERING_SUSPENDING_BIT, [SECOND_SHADOW] = VK_RENDERING_RESUMING_BIT};
    return has("suspend") ? flags[part] : 0;
}

static void add_part(const struct scene *scene, VkCommandBuffer commands, enum part part,
                     unsigned frame)
{
    static void (*const recorders[PARTS])(const struct scene *, VkCommandBuffer, unsigned) = {
        record_sky, record_first_shadow, record_second_shadow, record_physics};
    if (!is_secondary(part)) {
        recorders[part](scene, commands, frame);
        return;
    }
    VkCommandBuffer secondary = scene->secondaries[part];
    const bool is_shared = part == SKY && has("shared");
    const VkCommandBufferInheritanceInfo nothing = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .pInheritanceInfo = &nothing};
    const VkCommandBufferUsageFlags usage =
        (is_shared ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0) |
        (has("one-time") ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT : 0);
    if (frame == 0 || !has("secondary")) {
        if (part == PHYSICS)
            MUST(vkBeginCommandBuffer(secondary, &begin));
        else
            canvas_continue(&scene->canvas, secondary, usage, suspension_of(part));
        recorders[part](scene, secondary, frame);
        MUST(vkEndCommandBuffer(secondary));
    }
    if (has("nested") && part != PHYSICS) {
        VkCommandBuffer outer = scene->secondaries[PARTS + part];
        canvas_continue(&scene->canvas, outer, usage, suspension_of(part));
        vkCmdExecuteCommands(outer, 1, &secondary);
        MUST(vkEndCommandBuffer(outer));
        secondary = outer;
    }
    vkCmdExecuteCommands(commands, is_shared && !has("one-time") ? 2 : 1,
                         (VkCommandBuffer[]){secondary, secondary});
}

static void begin_pass(const struct scene *scene, VkCommandBuffer commands, enum part part)
{
    canvas_begin(
        &scene->canvas, commands,
        suspension_of(part) |
            (is_secondary(part) ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0));
}

static void record_extras(const struct scene *scene, VkCommandBuffer commands, unsigned frame)
{
    if (has("subpasses"))
        subpasses_record(&scene->subpasses, commands);
    if (has("transfers")) {
        label(scene, commands, "copies");
        transfers_record(&scene->transfers, commands);
        scene->end_label(commands);
    }
    if (has("rays")) {
        label(scene, commands, "rays");
        rays_record(&scene->rays, commands, rounds_in("HEAVY_RAYS", frame));
        scene->end_label(commands);
    }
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
    if (scene->own_query)
        vkCmdResetQueryPool(commands, scene->own_query, 0, 1);
    begin_pass(scene, commands, SKY);
    add_part(scene, commands, SKY, frame);
    canvas_end(&scene->canvas, commands);
    scene->end_label(commands);
    commands_barrier(commands);

    label(scene, commands, "shadows");
    begin_pass(scene, commands, FIRST_SHADOW);
    add_part(scene, commands, FIRST_SHADOW, frame);
    if (!has("suspend"))
        add_part(scene, commands, SECOND_SHADOW, frame);
    /* Labels may end inside a pass. Mesa 22 crashes if they end in another command buffer. */
    if (is_secondary(FIRST_SHADOW))
        canvas_end(&scene->canvas, commands);
    scene->end_label(commands);
    scene->end_label(commands);
    if (!is_secondary(FIRST_SHADOW))
        canvas_end(&scene->canvas, commands);
    if (has("suspend")) {
        begin_pass(scene, second, SECOND_SHADOW);
        add_part(scene, second, SECOND_SHADOW, frame);
        canvas_end(&scene->canvas, second);
    }
    add_part(scene, second, PHYSICS, frame);
    record_extras(scene, second, frame);
    MUST(vkEndCommandBuffer(scene->halves[0]));
    MUST(vkEndCommandBuffer(second));
}

static void record_false_start(const struct scene *scene)
{
    VkCommandBuffer commands = scene->halves[0], secondary = scene->secondaries[SKY];
    canvas_continue(&scene->canvas, secondary, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, 0);
    canvas_draw(&scene->canvas, secondary, 1, 0);
    MUST(vkEndCommandBuffer(secondary));
    commands_begin(commands, 0);
    canvas_begin(&scene->canvas, commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, 1, &secondary);
    canvas_end(&scene->canvas, commands);
    MUST(vkEndCommandBuffer(commands));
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

static void init_parts(struct scene *scene)
{
    const struct gpu *gpu = &scene->gpu;
    const VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                    NULL, gpu->pool,
                                                    VK_COMMAND_BUFFER_LEVEL_SECONDARY, 2 * PARTS};
    MUST(vkAllocateCommandBuffers(gpu->device, &allocation, scene->secondaries));
    const VkDrawIndirectCommand triangle = {3, 1, 0, 0};
    scene->indirect =
        gpu_create_buffer_for(gpu, sizeof triangle, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    memcpy(scene->indirect.words, &triangle, sizeof triangle);
    if (has("mesh"))
        canvas_add_mesh_pipeline(&scene->canvas);
    if (has("transfers"))
        transfers_init(&scene->transfers, gpu);
    if (has("rays"))
        rays_init(&scene->rays, gpu);
    if (has("subpasses"))
        subpasses_init(&scene->subpasses, gpu);
    if (!has("names"))
        return;
    gpu_name(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)scene->canvas.pipeline, "paint");
    gpu_name(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)scene->heavy.pipeline, "forces");
    if (has("mesh"))
        gpu_name(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)scene->canvas.mesh_pipeline, "meshes");
}

static void choose_features(struct gpu *gpu)
{
    static const char *const mesh_extensions[] = {"VK_EXT_mesh_shader", NULL};
    static VkPhysicalDeviceMeshShaderFeaturesEXT mesh = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .meshShader = VK_TRUE};
    static VkPhysicalDeviceMultiviewFeatures views = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES, .multiview = VK_TRUE};
    static const char *const nesting_extensions[] = {"VK_EXT_nested_command_buffer", NULL};
    /* VkPhysicalDeviceNestedCommandBufferFeaturesEXT, which older headers lack. */
    static struct {
        VkBaseOutStructure head;
        VkBool32 nesting, rendering, simultaneous_use;
    } nesting = {{.sType = (VkStructureType)1000451000}, VK_TRUE, VK_TRUE, VK_TRUE};
    *gpu = (struct gpu){.submit2 = has("dynamic") || has("suspend") || has("mesh"),
                        .timelines = has("overlap"),
                        .statistics = has("own-query")};
    if (has("rays")) {
        rays_prepare(gpu);
    } else if (has("mesh")) {
        gpu->extensions = mesh_extensions;
        gpu->features = &mesh;
    } else if (has("nested")) {
        gpu->extensions = nesting_extensions;
        gpu->features = &nesting;
    } else if (has("multiview") && !gpu->submit2) {
        gpu->api_version = VK_API_VERSION_1_1;
        gpu->features = &views;
    }
}

static void scene_init(struct scene *scene)
{
    struct gpu *gpu = &scene->gpu;
    choose_features(gpu);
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
    init_parts(scene);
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
    if (has("false-start"))
        record_false_start(&scene);
    unsigned frame = 0;
    while (!asked_to_stop && (!frames || frame < frames)) {
        play_frame(&scene, frame++);
        usleep(frames ? 0 : 5000);
    }
    printf("%u presents\n", frame);
    window_finish(&scene.window);
    canvas_finish(&scene.canvas);
    heavy_finish(&scene.heavy);
    transfers_finish(&scene.transfers);
    rays_finish(&scene.rays);
    subpasses_finish(&scene.subpasses, &scene.gpu);
    gpu_destroy_buffer(&scene.gpu, &scene.indirect);
    vkDestroyQueryPool(scene.gpu.device, scene.own_query, NULL);
    vkDestroyFence(scene.gpu.device, scene.done, NULL);
    vkDestroySemaphore(scene.gpu.device, scene.gate, NULL);
    gpu_finish(&scene.gpu);
    if (idle.device)
        gpu_finish(&idle);
    return EXIT_SUCCESS;
}
