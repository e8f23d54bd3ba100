/* A Vulkan game for tests: it clears a window at the screen's top left, and at the end prints
 * "N presents". It exits with status 1 on any Vulkan error or wrong result. Frames count from 0,
 * and frame N is all that happens after present N-1, up to present N.
 *
 *   --frames N            0 is for ever, or until SIGTERM or SIGINT (default 60)
 *   --size WxH            (default 640x480)
 *   --colour RRGGBB       as the screen shows it (default 336699)
 *   --format FORMAT       unorm (the default), srgb or 10-bit
 *   --mailbox             presents in that mode
 *   --surface-info        enables VK_KHR_get_surface_capabilities2
 *   --colour-space N      the number of a VkColorSpaceKHR
 *   --frame-ms MS         sleeps, so that presents are at least this far apart
 *   --cpu-stall FRAME:MS  burns this much CPU time in that frame
 *   --gpu-heavy FRAME     submits some tens of milliseconds of shader work in that frame
 *   --gpu-load ROUNDS     submits shader work in every frame; --gpu-heavy is 40000 rounds
 *   --load-assets FRAME   makes and destroys a compute pipeline and a buffer of 8 MiB in that frame
 *   --submit2             submits with vkQueueSubmit2
 *   --api 1.N             the Vulkan version to ask for (default: the lowest that will do)
 *   --engine NAME         the engine that it claims to be
 *   --submits N           submits a frame; all but one are of the same simultaneous-use buffer
 *   --kill-at FRAME       sends itself SIGKILL right after that present
 *   --linger MS           sleeps this long after destroying everything
 *
 * For what lavapipe has only under tests/layers/, or ignores:
 *   --submit-on FAMILY    also submits a batch to that queue family, other than 0, in each frame
 *   --present-on A,B      presents from these queue families in turn
 *   --out-of-band TYPE    marks family B's queue with that VkOutOfBandQueueTypeNV
 *   --metered N           present 2 announces a batch of N with VkSetPresentConfigNV
 *   --usage2              gives the images' usage in a VkImageUsageFlags2CreateInfoKHR
 *   --device-group        batches have a VkDeviceGroupSubmitInfo; needs --api 1.1
 *   --chain TYPE          a zeroed structure of that VkStructureType precedes the features of 1.2
 *   --uses WAY            learns when its images are shown, in a way that vk/pacing.c lists
 *
 * Hostile modes, which combine:
 *   --threads N:ROUNDS    N threads each make objects, submit and destroy them ROUNDS times. Frames
 *                         go on until they are done; prints "N thread rounds"
 *   --resize WxH,WxH,...  takes the next size, and a new swapchain, every second frame
 *   --recreate N          a new swapchain in each of the frames 1 to N
 *   --reopen N            a new window and surface in every Nth frame, made before the old goes
 *   --transfer-only       swapchain images have only TRANSFER_DST usage
 *   --swapchains N        N windows side by side, in one present
 *   --present-apart       each has a present of its own
 *   --throwaway N         makes, uses and destroys an instance and a device: first before the real
 *                         ones, then in each frame until there have been N
 *   --reuse               records each image's commands once; also submits, in each frame, an
 *                         empty batch and a batch that holds one simultaneous-use buffer twice
 *   --queries             timestamp and pipeline-statistics queries of its own in each frame
 *   --timeline            in each frame, a submit that waits for a value the host signals later
 *   --fork N              in each of the frames 1 to N, forks a child that calls exit(), or under
 *                         validation _exit()
 *   --exec N[:COMMAND]    likewise, but the child runs a shell command (default `true`)
 *   --no-cleanup          exits without destroying anything or waiting for the GPU
 */
#include "hud/vulkan/newer-api.h"
#include "tests/games/vk/hostile.h"
#include "tests/games/vk/options.h"
#include "tests/games/vk/pacing.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct game {
    struct options options;
    struct gpu gpu;
    struct window windows[WINDOW_LIMIT];
    struct heavy heavy;
    VkCommandBuffer light_work, steady_work, heavy_work;
    VkCommandPool side_pool;
    VkCommandBuffer side_work;
    uint64_t last_present_ns;
    struct pacing *pacing;
};

static volatile sig_atomic_t asked_to_stop;

static void ask_to_stop(int signal_number)
{
    (void)signal_number;
    asked_to_stop = 1;
}

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

static void burn_cpu(unsigned milliseconds)
{
    uint64_t end_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + milliseconds * UINT64_C(1000000);
    while (read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
}

static void pace(struct game *game)
{
    uint64_t due_ns = game->last_present_ns + (uint64_t)(game->options.frame_ms * 1e6);
    struct timespec due = {(time_t)(due_ns / GG_SECOND), (long)(due_ns % GG_SECOND)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    game->last_present_ns = read_clock_ns(CLOCK_MONOTONIC);
}

static void prepare_other_queues(struct game *game)
{
    const struct options *options = &game->options;
    const struct gpu *gpu = &game->gpu;
    if (GG_MAX(options->side_family, GG_MAX(options->present_families[0],
                                            options->present_families[1])) >= gpu->family_count)
        fail("the device has no such queue family");
    if (options->side_family) {
        VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = options->side_family};
        MUST(vkCreateCommandPool(gpu->device, &pool, NULL, &game->side_pool));
        game->side_work = gpu_allocate_commands(gpu, game->side_pool);
        commands_begin(game->side_work, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
        MUST(vkEndCommandBuffer(game->side_work));
    }
    if (options->out_of_band_type != NEVER) {
        const VkOutOfBandQueueTypeInfoNV type = {VK_STRUCTURE_TYPE_OUT_OF_BAND_QUEUE_TYPE_INFO_NV,
                                                 NULL, options->out_of_band_type};
        PFN_vkQueueNotifyOutOfBandNV notify = (PFN_vkQueueNotifyOutOfBandNV)vkGetDeviceProcAddr(
            gpu->device, "vkQueueNotifyOutOfBandNV");
        notify(gpu->queues[options->present_families[1]], &type);
    }
}

static void game_init(struct game *game)
{
    const struct options *options = &game->options;
    if (options->throwaways)
        use_throwaway_gpu();
    game->gpu = (struct gpu){.api_version = options->api_version,
                             .submit2 = options->submit2,
                             .timelines = options->timeline,
                             .statistics = options->queries,
                             .engine = options->engine,
                             .all_families = options->side_family || options->present_families[0] ||
                                             options->present_families[1],
                             .device_group = options->device_group,
                             .surface_info = options->surface_info,
                             .chained = options->chained};
    if (options->uses)
        game->pacing = pacing_create(options->uses, &game->gpu, &game->options.window);
    gpu_init(&game->gpu);
    prepare_other_queues(game);
    for (unsigned i = 0; i < options->swapchains; i++) {
        struct window_settings settings = options->window;
        settings.x = (int16_t)(i * settings.size.width);
        window_init(&game->windows[i], &game->gpu, settings);
    }
    if (options->heavy_frame != NEVER || options->load_rounds || options->queries) {
        heavy_init(&game->heavy, &game->gpu);
        game->heavy_work = heavy_prepare(&game->heavy, HEAVY_ROUNDS);
        game->steady_work = heavy_prepare(&game->heavy, options->load_rounds);
    }
    game->light_work = gpu_allocate_commands(&game->gpu, game->gpu.pool);
    commands_begin(game->light_work, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    commands_barrier(game->light_work);
    MUST(vkEndCommandBuffer(game->light_work));
}

static void game_finish(struct game *game)
{
    for (unsigned i = 0; i < game->options.swapchains; i++)
        window_finish(&game->windows[i]);
    if (game->heavy.gpu)
        heavy_finish(&game->heavy);
    vkDestroyCommandPool(game->gpu.device, game->side_pool, NULL);
    gpu_finish(&game->gpu);
}

static void change_swapchain(const struct options *options, struct window *window, unsigned frame)
{
    if (frame % 2 == 0 && frame / 2 <= options->size_count)
        window_resize(window, options->sizes[frame / 2 - 1]);
    if (frame <= options->recreations)
        window_resize(window, window->settings.size);
    if (options->reopen_period && frame % options->reopen_period == 0) {
        struct window old = *window;
        window_init(window, old.gpu, old.settings);
        window_finish(&old);
    }
}

/* What the hostile modes do between two frames. */
static void misbehave(struct game *game, unsigned frame)
{
    const struct options *options = &game->options;
    for (unsigned i = 0; i < options->swapchains; i++)
        change_swapchain(options, &game->windows[i], frame);
    if (frame < options->throwaways)
        use_throwaway_gpu();
    if (frame <= options->forks)
        run_child(NULL);
    if (frame <= options->execs)
        run_child(options->command);
}

static void submit_extra_work(struct game *game, unsigned frame)
{
    const struct options *options = &game->options;
    struct gpu *gpu = &game->gpu;
    if (frame == options->heavy_frame)
        gpu_submit_commands(gpu, game->heavy_work, VK_NULL_HANDLE);
    if (options->load_rounds)
        gpu_submit_commands(gpu, game->steady_work, VK_NULL_HANDLE);
    for (unsigned i = 1; i < options->submits; i++)
        gpu_submit_commands(gpu, game->light_work, VK_NULL_HANDLE);
    if (options->window.reuse) {
        struct batch twice = {.command_count = 2, .commands = {game->light_work, game->light_work}};
        gpu_submit(gpu, &(struct batch){0}, VK_NULL_HANDLE);
        gpu_submit(gpu, &twice, VK_NULL_HANDLE);
    }
    if (options->side_family) {
        VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &game->side_work};
        MUST(vkQueueSubmit(gpu->queues[options->side_family], 1, &batch, VK_NULL_HANDLE));
    }
    if (options->queries)
        run_own_queries(&game->heavy);
    if (options->timeline)
        wait_before_signal(gpu);
}

static void load_assets(struct gpu *gpu)
{
    struct heavy shader;
    heavy_init(&shader, gpu);
    heavy_finish(&shader);
    const struct buffer buffer = gpu_create_buffer(gpu, 8 << 20);
    gpu_destroy_buffer(gpu, &buffer);
}

static void present(struct game *game, unsigned frame)
{
    const struct options *options = &game->options;
    const struct gpu *gpu = &game->gpu;
    struct gg_set_present_config_nv config = {.sType = GG_STRUCTURE_TYPE_SET_PRESENT_CONFIG_NV,
                                              .numFramesPerBatch = options->metered_batch};
    const unsigned together = options->presents_apart ? 1 : options->swapchains;
    for (unsigned i = 0; i < options->swapchains; i += together)
        windows_present_on(game->windows + i, together,
                           gpu->all_families ? gpu->queues[options->present_families[frame % 2]]
                                             : gpu->queue,
                           options->metered_batch && frame == 2 ? &config : NULL);
}

static void play_frame(struct game *game, unsigned frame)
{
    const struct options *options = &game->options;
    if (frame > 0)
        misbehave(game, frame);
    if (frame == options->stall_frame)
        burn_cpu(options->stall_ms);
    if (frame == options->asset_frame)
        load_assets(&game->gpu);
    submit_extra_work(game, frame);
    for (unsigned i = 0; i < options->swapchains; i++)
        window_draw(&game->windows[i]);
    if (options->frame_ms > 0)
        pace(game);
    if (game->pacing)
        pacing_present(game->pacing, game->windows);
    else
        present(game, frame);
    if (frame == options->kill_frame) {
        printf("%u presents\n", frame + 1);
        fflush(stdout);
        raise(SIGKILL);
    }
}

int main(int argc, char **argv)
{
    static struct game game;
    const struct options *options = &game.options;
    game.options = options_parse(argc, argv);
    struct sigaction stop = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    /* Validation 1.4.309 reports this falsely if several swapchains share a present and anyone
     * waits for one more fence. A game that does so gets it without our layer too. */
    if (options->swapchains > 1)
        setenv("VK_LAYER_MESSAGE_ID_FILTER", "SYNC-HAZARD-WRITE-AFTER-PRESENT", true);
    game_init(&game);

    struct workers *workers = workers_start(&game.gpu, options->threads, options->thread_rounds);
    unsigned frame = 0;
    while (!asked_to_stop && (!options->frames || frame < options->frames || workers_busy(workers)))
        play_frame(&game, frame++);
    uint64_t rounds = workers_join(workers);

    printf("%u presents\n", frame);
    if (game.pacing)
        pacing_finish(game.pacing, game.windows);
    if (options->threads)
        printf("%" PRIu64 " thread rounds\n", rounds);
    fflush(stdout);
    if (!options->no_cleanup)
        game_finish(&game);
    usleep(1000 * options->linger_ms);
    return EXIT_SUCCESS;
}
