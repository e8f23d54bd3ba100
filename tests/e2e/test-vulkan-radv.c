/* Choosing counters, on the real RADV's null device, which lists them but runs nothing. */
#include "hud/vulkan/queries/selection.h"
#include "monitor/modules/queries/counts.h"
#include "tests/support/test.h"

#include <glob.h>

/* The loader's own, which calls.h leaves out. */
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name);
#define CALL(instance, name) ((PFN_vk##name)vkGetInstanceProcAddr(instance, "vk" #name))

struct radv {
    VkPhysicalDevice physical;
    struct gg_instance_calls vk;
};

static void destroy_instance(void *instance)
{
    CALL(instance, DestroyInstance)(instance, NULL);
}

static struct radv open_radv(void)
{
    glob_t found = {0};
    glob("/usr/share/vulkan/icd.d/radeon_icd*.json", 0, NULL, &found);
    const char *manifest =
        found.gl_pathc ? test_format("%s", found.gl_pathv[found.gl_pathc - 1]) : NULL;
    globfree(&found);
    if (!manifest)
        test_skip("RADV is not installed");
    test_setenv("VK_ICD_FILENAMES", manifest);
    test_setenv("VK_DRIVER_FILES", NULL);
    test_setenv("RADV_FORCE_FAMILY", "navi21");
    test_setenv("NODEVICE_SELECT", "1");
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    struct radv radv = {0};
    if (CALL(NULL, CreateInstance)(&info, NULL, &instance) != VK_SUCCESS)
        test_skip("RADV does not load");
    test_defer(destroy_instance, instance);
    CALL(instance, EnumeratePhysicalDevices)(instance, &(uint32_t){1}, &radv.physical);
    if (!radv.physical)
        test_skip("this RADV has no null device");
#define LOAD(name) radv.vk.name = CALL(instance, name);
    GG_INSTANCE_CALLS(LOAD)
    return radv;
}

/* What becomes of each wanted counter that is not counted: "name: reason\n". */
static const char *select_from(const struct radv *radv, uint64_t wanted)
{
    struct gg_counter_request requests[GG_COUNTER_LISTS];
    struct gg_selection selection;
    gg_counts_request(wanted, false, requests);
    gg_selection_init(&selection, &radv->vk, radv->physical, 0, &requests[GG_COUNTERS_RADV]);
    const char *refusals = "";
    for (size_t i = 0, count = GG_STATISTIC_COUNT; gg_count_name(count); i++, count++) {
        if ((wanted >> count & 1) && selection.requested[i].problem)
            refusals = test_format("%s%s: %s\n", refusals, gg_count_name(count),
                                   gg_query_problem_reason(selection.requested[i].problem).reason);
    }
    return refusals;
}

TEST(radv_knows_every_name_and_all_but_one_fit_in_a_pass)
{
    const struct radv radv = open_radv();
    CHECK_TEXT(select_from(&radv, UINT64_MAX),
               "blocks.vram_read_bytes: the GPU cannot count it together with the other chosen "
               "metrics\n");
    uint64_t reads = 0;
    for (size_t count = 0; gg_count_name(count); count++) {
        const char *name = gg_count_name(count);
        reads |= (uint64_t)(strstr(name, "mem_") || strstr(name, "vram_read")) << count;
    }
    CHECK_EQUAL(__builtin_popcountll(reads), 4);
    CHECK_TEXT(select_from(&radv, reads), "");
}
