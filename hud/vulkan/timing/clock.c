#include "hud/vulkan/timing/clock.h"

#include "hud/common/link.h"
#include "hud/vulkan/device.h"

#define RECALIBRATE_NS GG_SECOND
#define SLACK_NS (250 * GG_MILLISECOND) /* far more than two clocks drift between calibrations */
#define GOOD_DEVIATION_NS (50 * GG_MICROSECOND)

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
    /* The older name first: every loader and layer knows it. */
    if (can_calibrate(physical, ext.extension, vk->GetTimeDomainsEXT))
        return &ext;
    return can_calibrate(physical, khr.extension, vk->GetTimeDomainsKHR) ? &khr : NULL;
}

static void calibrate(struct gg_device_state *device)
{
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    /* A reading is poor when the thread was preempted in the middle of it. */
    uint64_t best_ns = UINT64_MAX;
    for (int attempt = 0; attempt < 3 && best_ns > GOOD_DEVIATION_NS; attempt++) {
        uint64_t timestamps[2], deviation_ns;
        if (device->vk.GetCalibratedTimestamps(device->handle, 2, domains, timestamps,
                                               &deviation_ns) == VK_SUCCESS &&
            deviation_ns <= best_ns) {
            best_ns = deviation_ns;
            device->clock.ticks = timestamps[0];
            device->clock.ns = timestamps[1];
        }
    }
}

static int64_t ns_between(const struct gg_device_state *device, uint32_t valid_bits, uint64_t from,
                          uint64_t to)
{
    const uint32_t unused_bits = 64 - GG_MIN(valid_bits, 64);
    const int64_t ticks = (int64_t)((to - from) << unused_bits) >> unused_bits;
    return (int64_t)((double)ticks * device->physical.properties.limits.timestampPeriod);
}

static uint64_t to_ns(const struct gg_device_state *device, uint32_t valid_bits, uint64_t ticks)
{
    return device->clock.ns + (uint64_t)ns_between(device, valid_bits, device->clock.ticks, ticks);
}

static bool lies_between(uint64_t time_ns, uint64_t earliest_ns, uint64_t latest_ns)
{
    return time_ns + SLACK_NS >= earliest_ns && time_ns <= latest_ns + SLACK_NS;
}

/* A GPU's clock can start anew after it has slept, which spoils the calibration, and any stamps
 * from before that are still unread. */
static bool place_calibrated(struct gg_device_state *device, uint32_t valid_bits,
                             uint64_t submit_ns, uint64_t ticks, uint64_t *time_ns)
{
    const uint64_t now_ns = gg_clock_ns();
    if (now_ns - device->clock.ns > RECALIBRATE_NS ||
        !lies_between(to_ns(device, valid_bits, ticks), submit_ns, now_ns))
        calibrate(device);
    *time_ns = to_ns(device, valid_bits, ticks);
    return device->clock.ns && lies_between(*time_ns, submit_ns, now_ns);
}

static uint64_t place_uncalibrated(struct gg_device_state *device, uint32_t valid_bits,
                                   uint64_t ticks)
{
    struct gg_gpu_clock *clock = &device->clock;
    const uint64_t time_ns = clock->ns ? to_ns(device, valid_bits, ticks) : gg_clock_ns();
    if (!clock->ns || (int64_t)(time_ns - clock->ns) > (int64_t)RECALIBRATE_NS) {
        clock->ticks = ticks;
        clock->ns = time_ns;
    }
    return time_ns;
}

bool gg_clock_convert(struct gg_device_state *device, uint32_t valid_bits, uint64_t submit_ns,
                      uint64_t begin_ticks, uint64_t end_ticks, struct gg_gpu_interval *interval)
{
    bool known = true;
    pthread_mutex_lock(&device->clock.lock);
    if (device->vk.GetCalibratedTimestamps)
        known = place_calibrated(device, valid_bits, submit_ns, begin_ticks, &interval->begin_ns);
    else
        interval->begin_ns = place_uncalibrated(device, valid_bits, begin_ticks);
    pthread_mutex_unlock(&device->clock.lock);

    const int64_t duration_ns = ns_between(device, valid_bits, begin_ticks, end_ticks);
    interval->end_ns = interval->begin_ns + (uint64_t)duration_ns;
    return known && duration_ns >= 0;
}
