#include "hud/vulkan/timing/clock.h"

#include "hud/vulkan/device.h"

/* Generous, because batches stay unread while the game does not present, as when it loads. */
#define MAX_TOLERANCE_NS (250 * GG_MILLISECOND)

static bool can_calibrate(const struct gg_physical *physical, const char *extension,
                          PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list)
{
    VkTimeDomainEXT domains[16];
    uint32_t count = GG_COUNT(domains), found = 0;
    if (!list || !gg_physical_has_extension(physical, extension) ||
        list(physical->handle, &count, domains) < 0)
        return false;
    for (uint32_t i = 0; i < count; i++)
        found += domains[i] == VK_TIME_DOMAIN_DEVICE_EXT ||
                 domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    return found == 2;
}

const struct gg_calibration_names *gg_clock_find_calibration(const struct gg_physical *physical)
{
    static const struct gg_calibration_names ext = {"VK_EXT_calibrated_timestamps",
                                                    "vkGetCalibratedTimestampsEXT"};
    static const struct gg_calibration_names khr = {"VK_KHR_calibrated_timestamps",
                                                    "vkGetCalibratedTimestampsKHR"};
    const struct gg_instance_calls *vk = &physical->instance->vk;
    /* Prefer the EXT name, which every loader and layer knows. */
    if (can_calibrate(physical, ext.extension, vk->GetTimeDomainsEXT))
        return &ext;
    return can_calibrate(physical, khr.extension, vk->GetTimeDomainsKHR) ? &khr : NULL;
}

static bool read_clocks(const void *context, struct gg_gpu_clock_reading *reading)
{
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    const struct gg_device_state *device = context;
    uint64_t times[GG_COUNT(domains)], deviation_ns;
    if (device->vk.GetCalibratedTimestamps(device->handle, GG_COUNT(domains), domains, times,
                                           &deviation_ns) != VK_SUCCESS)
        return false;
    *reading = (struct gg_gpu_clock_reading){times[0], times[1], deviation_ns};
    return true;
}

void gg_clock_init(struct gg_device_state *device)
{
    device->clock = (struct gg_gpu_clock){
        .read = device->vk.GetCalibratedTimestamps ? read_clocks : NULL,
        .context = device,
        .tick_ns = device->physical.properties.limits.timestampPeriod,
        .max_tolerance_ns = MAX_TOLERANCE_NS,
    };
}

bool gg_clock_convert(struct gg_device_state *device, uint32_t valid_bits, uint64_t submit_ns,
                      uint64_t begin_ticks, uint64_t end_ticks, struct gg_gpu_interval *interval)
{
    const struct gg_gpu_ticks ticks = {begin_ticks, end_ticks, valid_bits};
    pthread_mutex_lock(&device->clock_lock);
    const bool known = gg_gpu_clock_convert(&device->clock, ticks, submit_ns, interval);
    pthread_mutex_unlock(&device->clock_lock);
    return known;
}
