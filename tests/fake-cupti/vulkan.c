/* Stands in for Vulkan's loader, which the setting `loader` names. It notes in $FAKE_CUPTI.work
 * when each submission begins and ends, and `fail:vkQueueSubmit=-4` loses the device. */
#include "tests/fake-cupti/fake.h"

#include <dlfcn.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

static PFN_vkVoidFunction real_draw, real_submit, real_wait;
static bool has_drawn;

static void note(int work)
{
    FILE *file = fake_open(".work", "ae");
    if (file) {
        fprintf(file, "%lld %d\n", (long long)fake_now_ns(CLOCK_MONOTONIC), work);
        fclose(file);
    }
}

static void draw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances,
                 uint32_t first_vertex, uint32_t first_instance)
{
    has_drawn = true;
    ((PFN_vkCmdDraw)real_draw)(commands, vertices, instances, first_vertex, first_instance);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    VkResult result = (VkResult)fake_number("fail:vkQueueSubmit", 0);
    note(has_drawn ? 2 : 1);
    return result ? result : ((PFN_vkQueueSubmit)real_submit)(queue, count, submits, fence);
}

static VkResult wait_for(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                         uint64_t timeout)
{
    VkResult result = ((PFN_vkWaitForFences)real_wait)(device, count, fences, all, timeout);
    note(0);
    return result;
}

static const struct {
    const char *name;
    PFN_vkVoidFunction ours, *theirs;
} hooks[] = {
    {"vkCmdDraw", (PFN_vkVoidFunction)draw, &real_draw},
    {"vkQueueSubmit", (PFN_vkVoidFunction)submit, &real_submit},
    {"vkWaitForFences", (PFN_vkVoidFunction)wait_for, &real_wait},
};

__attribute__((visibility("default"))) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                                const char *pName)
{
    void *loader = dlopen(fake_text("loader", "none"), RTLD_NOW | RTLD_LOCAL);
    PFN_vkVoidFunction function =
        loader ? ((PFN_vkGetInstanceProcAddr)dlsym(loader, __func__))(instance, pName) : NULL;
    for (size_t i = 0; function && i < sizeof hooks / sizeof *hooks; i++) {
        if (strcmp(pName, hooks[i].name) == 0) {
            *hooks[i].theirs = function;
            return hooks[i].ours;
        }
    }
    return function;
}
