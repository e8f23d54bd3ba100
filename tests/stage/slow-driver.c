/* Makes one driver call sleep when the game asks for it. This is a Vulkan layer for one device, and
 * also preloaded for GLX. Either way it lies below our hooks. */
#include "tests/stage/stage.h"

#include <GL/glx.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

#define EXPORT __attribute__((visibility("default")))

static struct stage *stage;
static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;
static PFN_vkCreateDevice next_create_device;
static PFN_vkAllocateMemory next_allocate;
static PFN_vkAcquireNextImageKHR next_acquire;
static PFN_vkQueuePresentKHR next_present;

static void map_stage(void)
{
    const char *path = getenv(STAGE_VARIABLE);
    const int file = path ? open(path, O_RDWR) : -1;
    stage = mmap(NULL, sizeof *stage, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (stage == MAP_FAILED)
        abort();
    close(file);
}

static void delay(enum stage_call call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, map_stage);
    const uint32_t us = atomic_exchange(&stage->delay_us[call], 0);
    if (us)
        usleep(us);
}

/* Mesa's EGL on Wayland waits for the compositor after it has flushed the frame, but older versions
 * wait before. */
EXPORT void glXSwapBuffers(Display *dpy, GLXDrawable drawable)
{
    delay(STAGE_UNFLUSHED_SWAP);
    ((__typeof__(glXSwapBuffers) *)dlsym(RTLD_NEXT, "glXSwapBuffers"))(dpy, drawable);
    delay(STAGE_PRESENT);
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    delay(STAGE_ALLOCATE);
    return next_allocate(device, info, allocator, memory);
}

static VkResult acquire(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                        VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    delay(STAGE_ACQUIRE);
    return next_acquire(device, swapchain, timeout, semaphore, fence, index);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    delay(STAGE_PRESENT);
    return next_present(queue, info);
}

/* The loader's structures for instances and devices begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerDeviceCreateInfo *link = chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = link->pNext;
    return (void *)link;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result =
        ((PFN_vkCreateInstance)next_instance_function(NULL, "vkCreateInstance"))(info, allocator,
                                                                                 instance);
    if (result == VK_SUCCESS)
        next_create_device =
            (PFN_vkCreateDevice)next_instance_function(*instance, "vkCreateDevice");
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device_function = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result = next_create_device(physical, info, allocator, device);
    if (result != VK_SUCCESS)
        return result;
    next_allocate = (PFN_vkAllocateMemory)next_device_function(*device, "vkAllocateMemory");
    next_acquire =
        (PFN_vkAcquireNextImageKHR)next_device_function(*device, "vkAcquireNextImageKHR");
    next_present = (PFN_vkQueuePresentKHR)next_device_function(*device, "vkQueuePresentKHR");
    return VK_SUCCESS;
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {{"vkGetDeviceProcAddr", (PFN_vkVoidFunction)device_function},
                 {"vkAllocateMemory", (PFN_vkVoidFunction)allocate},
                 {"vkAcquireNextImageKHR", (PFN_vkVoidFunction)acquire},
                 {"vkQueuePresentKHR", (PFN_vkVoidFunction)present}};
    const PFN_vkVoidFunction next = next_device_function(device, name);
    for (size_t i = 0; next && i < sizeof hooks / sizeof *hooks; i++) {
        if (strcmp(name, hooks[i].name) == 0)
            return hooks[i].function;
    }
    return next;
}

static PFN_vkVoidFunction instance_function(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)instance_function;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    return next_instance_function ? next_instance_function(instance, name) : NULL;
}

EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = device_function;
    return VK_SUCCESS;
}
