/* Sleep and energy: forcewake and RC6, an Arc card's hwmon, and the processor's RAPL counters. */
#include "tests/fake-kernel/core.h"
#include "tests/fake-kernel/intel.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define POWER_PMU "/sys/bus/event_source/devices/power"
#define POWER_PMU_TYPE 39
#define POWERCAP "/sys/class/powercap"
#define POWERCAP_RANGE_UJ 262143328850.0
#define JIFFY_MS 4

/* In the second half of the GPU's shared memory. The OA configs have the first. */
struct power_state {
    struct gt_sleep {
        uint64_t counted_until_ns;
        double idle_s;
    } gts[2];
    uint64_t fan_pulses;
    uint64_t fan_read_ms; /* since plugging */
};

static struct power_state *state_of(const struct fake_gpu *gpu)
{
    return (struct power_state *)((char *)gpu->shared + FAKE_SHARED_SIZE / 2);
}

/* A hold is a lock on a file, so that it ends with its process. */
static int open_forcewake(const struct fake_gpu *gpu, unsigned gt)
{
    return fake_open_state(gpu, gt ? "forcewake1" : "forcewake0");
}

double fake_intel_idle_s(struct fake_gpu *gpu, unsigned gt)
{
    struct gt_sleep *sleep = &state_of(gpu)->gts[gt];
    int file = open_forcewake(gpu, gt);
    struct flock holder = {.l_type = F_WRLCK};
    fcntl(file, F_OFD_GETLK, &holder);
    close(file);
    uint64_t now_ns = fake_now_ns();
    if (holder.l_type == F_UNLCK)
        sleep->idle_s += fake_integral(
            gpu, "idle", GG_MAX(sleep->counted_until_ns, gpu->plugged_ns), now_ns, 0.25);
    sleep->counted_until_ns = now_ns;
    return sleep->idle_s;
}

struct fake_forcewake fake_forcewake_get(struct fake_gpu *gpu, unsigned gt)
{
    fake_intel_idle_s(gpu, gt);
    struct fake_forcewake hold = {open_forcewake(gpu, gt), gt};
    fcntl(hold.file, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    return hold;
}

void fake_forcewake_put(struct fake_gpu *gpu, struct fake_forcewake hold)
{
    if (hold.file < 0)
        return;
    fake_intel_idle_s(gpu, hold.gt);
    close(hold.file);
}

static double since_plugging(const struct fake_gpu *gpu, const char *key, double fallback)
{
    return fake_integral(gpu, key, gpu->plugged_ns, fake_now_ns(), fallback);
}

static double gpu_joules(const struct fake_gpu *gpu, unsigned unused)
{
    (void)unused;
    return since_plugging(gpu, "power_w", 8);
}

static double package_joules(const struct fake_gpu *gpu, unsigned unused)
{
    (void)unused;
    return since_plugging(gpu, "package_w", 20);
}

static void add_hwmon(struct fake_gpu *gpu)
{
    fake_add_file(gpu, gpu->driver->name, "hwmon/hwmon0/name");
    fake_add_file(gpu, "55000\n", "hwmon/hwmon0/temp1_input");
    fake_add_file(gpu, "0\n", "hwmon/hwmon0/pwm1");
    fake_add_live_file(gpu, "fan", "hwmon/hwmon0/fan1_input");
    fake_add_live_file(gpu, "energy", "hwmon/hwmon0/energy1_input");
}

static void add_rapl(struct fake_gpu *gpu)
{
    static const char *const files[][2] = {
        {POWER_PMU "/type", "39\n"},
        {POWER_PMU "/cpumask", "0\n"},
        {POWER_PMU "/events/energy-pkg", "event=0x02\n"},
        {POWER_PMU "/events/energy-pkg.scale", "2.3283064365386962890625e-10\n"},
        {POWER_PMU "/events/energy-gpu", "event=0x04\n"},
        {POWER_PMU "/events/energy-gpu.scale", "2.3283064365386962890625e-10\n"},
    };
    static const char *const zones[][2] = {{"intel-rapl:0", "package-0"},
                                           {"intel-rapl:0:0", "core"},
                                           {"intel-rapl:0:1", "uncore"},
                                           {"intel-rapl:1", "psys"}};
    for (size_t i = 0; i < GG_COUNT(files); i++)
        fake_add_file(gpu, files[i][1], "%s", files[i][0]);
    /* Only a device's files can be live, so each zone is a link into the GPU's folder. */
    fake_add_file(gpu, "1\n", POWERCAP "/intel-rapl/enabled");
    for (size_t i = 0; i < GG_COUNT(zones); i++) {
        char link[PATH_MAX];
        char target[PATH_MAX];
        fake_add_file(gpu, zones[i][1], "%s/name", zones[i][0]);
        fake_add_file(gpu, "262143328850\n", "%s/max_energy_range_uj", zones[i][0]);
        fake_add_live_file(gpu, zones[i][1], "%s/energy_uj", zones[i][0]);
        snprintf(link, sizeof link, "%s" POWERCAP "/%s", fake_root(), zones[i][0]);
        snprintf(target, sizeof target, "%s%s/%s", fake_root(), gpu->device_path, zones[i][0]);
        if (symlink(target, link) != 0)
            perror(link);
    }
}

void fake_intel_add_power(struct fake_gpu *gpu)
{
    if (fake_intel_is_discrete(gpu))
        add_hwmon(gpu);
    else if (!fake_value(gpu, "no_rapl", 0))
        add_rapl(gpu);
}

/* The drivers divide the whole turns since anyone's last read by the jiffies since then. A turn is
 * two pulses, and an odd pulse is lost. */
static int show_fan(struct fake_gpu *gpu, FILE *page)
{
    struct power_state *state = state_of(gpu);
    uint64_t pulses = (uint64_t)(since_plugging(gpu, "fan_rpm", 1000) / 30);
    uint64_t now_ms = (fake_now_ns() - gpu->plugged_ns) / GG_MILLISECOND / JIFFY_MS * JIFFY_MS;
    if (now_ms == state->fan_read_ms)
        return -EAGAIN;
    uint64_t turns = (pulses - state->fan_pulses) / 2;
    double rpm = ceil((double)turns * 60000 / (double)(now_ms - state->fan_read_ms));
    state->fan_pulses = pulses;
    state->fan_read_ms = now_ms;
    return fprintf(page, "%.0f\n", rpm);
}

static int show_zone(const struct fake_gpu *gpu, const char *name, FILE *page)
{
    if (!fake_value(gpu, "powercap_readable", 0))
        return -EACCES;
    double joules = strcmp(name, "uncore") == 0      ? gpu_joules(gpu, 0)
                    : strcmp(name, "package-0") == 0 ? package_joules(gpu, 0)
                                                     : 3 * package_joules(gpu, 0);
    double start_uj = POWERCAP_RANGE_UJ - 1e6 * fake_value(gpu, "wrap_j", 1000);
    return fprintf(page, "%.0f\n", floor(fmod(start_uj + 1e6 * joules, POWERCAP_RANGE_UJ)));
}

int fake_intel_show_power(struct fake_gpu *gpu, const char *name, FILE *page)
{
    if (!fake_intel_is_discrete(gpu))
        return show_zone(gpu, name, page);
    fake_wake(gpu);
    return strcmp(name, "fan") == 0 ? show_fan(gpu, page)
                                    : fprintf(page, "%.0f\n", 1e6 * (1 + gpu_joules(gpu, 0)));
}

bool fake_intel_is_rapl_event(const struct fake_gpu *gpu, const struct perf_event_attr *event)
{
    return event->type == POWER_PMU_TYPE && !fake_intel_is_discrete(gpu);
}

long fake_intel_open_rapl_event(struct fake_gpu *gpu, const struct perf_event_attr *event)
{
    if (event->config != 2 && event->config != 4)
        return -EINVAL;
    return fake_intel_open_event(gpu, event, event->config == 4 ? gpu_joules : package_joules, 0,
                                 0x1p32, -1);
}
