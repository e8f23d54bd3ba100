/* Times the recording of Vulkan commands, in buffers that run once and in buffers that may be
 * reused, and the CPU's part in a frame of many passes. `make bench-journal` runs it alone, under
 * `gpugauge run --capture`, and with `--capture-history`. */
#include "tests/games/vk/canvas.h"

#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum {
    DRAWS = 5000,
    COMMANDS_PER_DRAW = 3,
    PASSES = 200,
    ROUNDS = 200,
};

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Includes freeing the previous recording. */
static double time_recording(const struct canvas *canvas, VkCommandBuffer commands,
                             VkCommandBufferUsageFlags usage)
{
    const double start_ns = now_ns();
    commands_begin(commands, usage);
    canvas_begin(canvas, commands, 0);
    for (int i = 0; i < DRAWS; i++)
        canvas_draw(canvas, commands, 1, 0);
    canvas_end(canvas, commands);
    MUST(vkEndCommandBuffer(commands));
    return (now_ns() - start_ns) / (DRAWS * COMMANDS_PER_DRAW);
}

static double fastest(const struct canvas *canvas, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = gpu_allocate_commands(canvas->gpu, canvas->gpu->pool);
    double best_ns = INFINITY;
    for (int round = 0; round < ROUNDS; round++)
        best_ns = fmin(best_ns, time_recording(canvas, commands, usage));
    return best_ns;
}

/* Includes the submit, and reading back its results. */
static double fastest_frame(struct gpu *gpu, const struct canvas *canvas)
{
    VkCommandBuffer commands = gpu_allocate_commands(gpu, gpu->pool);
    double best_ns = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start_ns = now_ns();
        commands_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        for (int i = 0; i < PASSES; i++) {
            canvas_begin(canvas, commands, 0);
            canvas_draw(canvas, commands, 0, 0);
            canvas_end(canvas, commands);
        }
        MUST(vkEndCommandBuffer(commands));
        gpu_submit(gpu, &(struct batch){.command_count = 1, .commands = {commands}},
                   VK_NULL_HANDLE);
        MUST(vkDeviceWaitIdle(gpu->device));
        best_ns = fmin(best_ns, now_ns() - start_ns);
    }
    return best_ns;
}

int main(void)
{
    /* Otherwise the page faults of the driver's own memory hide our cost. */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    struct gpu gpu = {0};
    struct canvas canvas;
    gpu_init(&gpu);
    canvas_init(&canvas, &gpu, false);
    const double once_ns = fastest(&canvas, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    const double reusable_ns = fastest(&canvas, 0);
    printf("%.0f ns a command in a one-time buffer, %.0f ns in a reusable one\n", once_ns,
           reusable_ns);
    printf("%.0f us a frame of %d passes\n", fastest_frame(&gpu, &canvas) / 1000, PASSES);
    canvas_finish(&canvas);
    gpu_finish(&gpu);
    return 0;
}
