#include "hud/vulkan/display/extensions.h"

#include "common/base/macros.h"
#include "hud/common/link.h"

#include <stdlib.h>
#include <string.h>

#define CALIBRATION "VK_KHR_calibrated_timestamps"
#define MESA_26_2_DEVEL VK_MAKE_API_VERSION(0, 26, 1, 99)
#define FEATURE(type, Structure) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, sizeof(Structure)

/* Each comes after the one that it needs. */
static const struct extension {
    uint32_t bit, needs;
    const char *name, *function;
    VkStructureType features_type; /* the feature is the structure's first */
    size_t features_size;          /* 0 if there is none */
} known[] = {
    {GG_EXT_PRESENT_ID, 0, "VK_KHR_present_id", "",
     FEATURE(PRESENT_ID_FEATURES_KHR, VkPhysicalDevicePresentIdFeaturesKHR)},
    {GG_EXT_PRESENT_WAIT, GG_EXT_PRESENT_ID, "VK_KHR_present_wait", "vkWaitForPresentKHR",
     FEATURE(PRESENT_WAIT_FEATURES_KHR, VkPhysicalDevicePresentWaitFeaturesKHR)},
    {GG_EXT_PRESENT_ID_2, 0, "VK_KHR_present_id2", "",
     FEATURE(PRESENT_ID_2_FEATURES_KHR, VkPhysicalDevicePresentId2FeaturesKHR)},
    {GG_EXT_PRESENT_WAIT_2, GG_EXT_PRESENT_ID_2, "VK_KHR_present_wait2", "vkWaitForPresent2KHR",
     FEATURE(PRESENT_WAIT_2_FEATURES_KHR, VkPhysicalDevicePresentWait2FeaturesKHR)},
    {GG_EXT_PRESENT_TIMING, GG_EXT_PRESENT_ID_2, "VK_EXT_present_timing",
     "vkGetPastPresentationTimingEXT",
     FEATURE(PRESENT_TIMING_FEATURES_EXT, VkPhysicalDevicePresentTimingFeaturesEXT)},
    {GG_EXT_GOOGLE_TIMING, 0, "VK_GOOGLE_display_timing", "vkGetPastPresentationTimingGOOGLE",
     VK_STRUCTURE_TYPE_MAX_ENUM, 0},
};

static bool has_feature(const struct gg_physical *physical, const struct extension *extension)
{
    /* The largest of the structures, which all begin alike. */
    VkPhysicalDevicePresentTimingFeaturesEXT features = {.sType = extension->features_type};
    gg_physical_get_features(physical, &features);
    return features.presentTiming;
}

static bool enable(const struct gg_physical *physical, struct gg_create_info *create_info,
                   const struct extension *extension)
{
    if (!gg_physical_has_extension(physical, extension->name) ||
        (extension->features_size && !has_feature(physical, extension)))
        return false;
    if (extension->bit == GG_EXT_PRESENT_TIMING &&
        !(gg_physical_has_extension(physical, CALIBRATION) &&
          gg_create_info_enable_extension(create_info, CALIBRATION)))
        return false;
    return gg_create_info_enable_extension(create_info, extension->name) &&
           (!extension->features_size ||
            gg_create_info_enable_first_feature(create_info, extension->features_type,
                                                extension->features_size));
}

bool gg_is_in_gamescope(void)
{
    return getenv(GG_GAMESCOPE_VARIABLE) != NULL;
}

/* From 26.2 on, Mesa times X11 windows too. It then holds a composited window's present back until
 * the GPU has finished, and gives a time even to a skipped image. */
bool gg_is_mesa_without_x11_timing(const struct gg_physical *physical)
{
    return physical->is_mesa && physical->properties.driverVersion < MESA_26_2_DEVEL;
}

static bool is_wanted(const struct gg_physical *physical, struct gg_display_extensions so_far,
                      const struct extension *extension)
{
    if (extension->needs & ~so_far.usable)
        return false;
    if (so_far.games & extension->bit)
        return true;
    /* In Mesa this extension is the same mechanism, and adds GPU work to every present. */
    if (extension->bit == GG_EXT_GOOGLE_TIMING)
        return !((so_far.usable | so_far.games) & GG_EXT_PRESENT_TIMING) &&
               (gg_is_mesa_without_x11_timing(physical) || gg_is_in_gamescope());
    /* Some of NVIDIA's drivers lose the device or hang once present id or wait is enabled. */
    if (!physical->is_mesa)
        return false;
    /* A game that has present ids of one version gets none of the other from us. */
    if (extension->bit & GG_EXT_ANY_ID && so_far.games & GG_EXT_ANY_ID)
        return false;
    return extension->bit != GG_EXT_PRESENT_ID_2 ||
           physical->instance->vk.GetPhysicalDeviceSurfaceCapabilities2KHR;
}

struct gg_display_extensions gg_display_extensions_add(const struct gg_physical *physical,
                                                       struct gg_create_info *create_info)
{
    struct gg_display_extensions extensions = {0};
    if (!gg_link_wants(GG_FEATURE_DISPLAY) ||
        !gg_extension_list_has(&create_info->extensions, VK_KHR_SWAPCHAIN_EXTENSION_NAME))
        return extensions;
    for (size_t i = 0; i < GG_COUNT(known); i++) {
        if (gg_extension_list_has(&create_info->extensions, known[i].name))
            extensions.games |= known[i].bit;
    }
    for (size_t i = 0; i < GG_COUNT(known); i++) {
        const bool is_left_alone = !physical->is_mesa && extensions.games & known[i].bit;
        if (is_left_alone || (is_wanted(physical, extensions, &known[i]) &&
                              enable(physical, create_info, &known[i])))
            extensions.usable |= known[i].bit;
    }
    return extensions;
}

bool gg_display_extensions_hide(struct gg_display_extensions extensions, const char *function)
{
    for (size_t i = 0; i < GG_COUNT(known); i++) {
        if (extensions.usable & ~extensions.games & known[i].bit &&
            strcmp(function, known[i].function) == 0)
            return true;
    }
    return false;
}
