#include "tests/games/truth/vulkan.h"

#include "tests/games/truth/renderer.h"
#include "tests/games/vk/canvas.h"
#include "tests/games/vk/window.h"

enum {
    SHADER_ROUNDS = 200,
    SLOT_COUNT = 8,
};

struct gpu renderer_gpu;
static struct window window;
static struct canvas canvas;
static VkFence fence;
/* A ring of command buffers, so that one is recorded while earlier ones run. */
static struct slot {
    VkCommandBuffer commands;
    VkFence done;
} slots[SLOT_COUNT];

void renderer_init(unsigned side)
{
    gpu_init(&renderer_gpu);
    window_init(&window, &renderer_gpu,
                (struct window_settings){.size = {side, side}, .colour = 0x000020});
    canvas_init(&canvas, &renderer_gpu, false);
    fence = gpu_create_fence(&renderer_gpu, 0);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        slots[i] = (struct slot){gpu_allocate_commands(&renderer_gpu, renderer_gpu.pool),
                                 gpu_create_fence(&renderer_gpu, VK_FENCE_CREATE_SIGNALED_BIT)};
}

/* Layers go to the canvas, and the window is cleared at the present. */
void renderer_begin_frame(void)
{
}

void renderer_draw(unsigned layers)
{
    static unsigned draws;
    const struct slot *slot = &slots[draws++ % SLOT_COUNT];
    gpu_wait_and_reset(&renderer_gpu, slot->done);
    commands_begin(slot->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    canvas_begin(&canvas, slot->commands, 0);
    canvas_draw(&canvas, slot->commands, layers, SHADER_ROUNDS);
    canvas_end(&canvas, slot->commands);
    commands_barrier(slot->commands);
    MUST(vkEndCommandBuffer(slot->commands));
    gpu_submit_commands(&renderer_gpu, slot->commands, slot->done);
}

void renderer_set_fence(void)
{
    gpu_submit(&renderer_gpu, &(struct batch){0}, fence);
}

void renderer_wait_for_fence(void)
{
    gpu_wait_and_reset(&renderer_gpu, fence);
}

void renderer_present(void)
{
    window_draw(&window);
    windows_present(&window, 1);
}
