#include "tests/support/drivers.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#define DEVICE "root/sys/class/drm/renderD128/device/"
#define LEVEL DEVICE "power_dpm_force_performance_level"

/* All differ, so that no value can pass for another. */
static const char default_values[] =
    "draw_us=250 dispatch_us=0 "
    "vertices=101 primitives=103 vertex_invocations=107 geometry_invocations=109 "
    "geometry_primitives=113 clipping_invocations=127 clipping_primitives=131 "
    "fragment_invocations=137 tessellation_patches=139 tessellation_invocations=149 "
    "compute_invocations=151 "
    "active_cycles=500000 busy_cycles=400000 waves=1009 instructions=90001 "
    "valu_instructions=60013 salu_instructions=800000 vmem_loads=3001 smem_loads=2003 "
    "vmem_stores=1013 lds_instructions=503 gds_instructions=53 valu_cycles=3200000 "
    "l0_requests=1000 l0_misses=100 l1_requests=2000 l1_misses=400 l2_requests=4000 l2_misses=1200 "
    "writes=32768 writes_64=16384 reads_32=32768 reads_64=32768 reads_96=32768 reads_128=32768";

static const struct driver {
    const char *kernel_name, *vulkan_name;
    const char *pci_id, *pci_address; /* as the shim has them, whatever the chip */
} amdgpu = {"amdgpu", "radeon", "1002:15E7", "0000:04:00.0"},
  nouveau = {"nouveau", "nouveau", "10DE:1004", "0000:01:00.0"};

static const char *require_file(const char *pattern, const char *what)
{
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    const char *path =
        found.gl_pathc ? test_format("%s", found.gl_pathv[found.gl_pathc - 1]) : NULL;
    globfree(&found);
    if (!path)
        test_skip("%s is not installed", what);
    return path;
}

static const char *absolute(const char *path)
{
    return test_format("%s/%s", (char *)test_defer(free, getcwd(NULL, 0)), path);
}

static void make_root(const struct driver *driver)
{
    test_write(DEVICE "uevent",
               test_format("DRIVER=%s\nPCI_CLASS=30000\nPCI_ID=%s\nPCI_SLOT_NAME=%s\n",
                           driver->kernel_name, driver->pci_id, driver->pci_address));
    test_write(LEVEL ".owner", "");
    drivers_set_level("auto");
}

void drivers_use(const char *chip)
{
    const struct driver *driver = strcmp(chip, "nvk") == 0 ? &nouveau : &amdgpu;
    const char *shim = require_file(
        test_format("/usr/lib{64,/*64-linux-gnu}/lib%s_noop_drm_shim.so", driver->kernel_name),
        "Mesa's drm-shim");
    const char *manifest =
        require_file(test_format("/usr/share/vulkan/icd.d/%s_icd*.json", driver->vulkan_name),
                     "Mesa's Vulkan driver for this chip");
    make_root(driver);
    test_write(DRIVERS_LOG, "");
    const char *sanitizer = getenv("ASAN_OPTIONS");
    const char *const variables[][2] = {
        {"LD_PRELOAD",
         test_format("%s:%s", test_build_path("tests/drivers/libdriver-rig.so"), shim)},
        {"ASAN_OPTIONS", test_format("%s:verify_asan_link_order=0", sanitizer ? sanitizer : "")},
        {"AMDGPU_GPU_ID", chip},
        {"NOUVEAU_CHIPSET", "172"}, /* GA102 */
        {"VK_ICD_FILENAMES", manifest},
        /* Xvfb takes no dma-bufs. Without "linear", RADV 26.1 crashes on some swapchains. */
        {"MESA_VK_WSI_DEBUG", "sw,linear"},
        {"NO_SHADERS", "1"}, /* for tests/games/vk/heavy.c */
        {"LIBGL_ALWAYS_SOFTWARE", NULL},
        {"GALLIUM_DRIVER", NULL},
        {"DRIVER_RIG_PLANTED", default_values},
        {"DRIVER_RIG_LEVEL", absolute(LEVEL)},
        {"DRIVER_RIG_LOG", absolute(DRIVERS_LOG)},
    };
    for (size_t i = 0; i < GG_COUNT(variables); i++)
        test_setenv(variables[i][0], variables[i][1]);
}

/* The first value of a name counts. */
void drivers_plant(const char *values)
{
    test_setenv("DRIVER_RIG_PLANTED", test_format("%s %s", values, getenv("DRIVER_RIG_PLANTED")));
}

double drivers_planted(const char *name)
{
    const char *key = test_format(" %s=", name);
    const char *found = strstr(test_format(" %s", getenv("DRIVER_RIG_PLANTED")), key);
    if (!found)
        test_abort(__FILE__, __LINE__, "%s is not planted", name);
    return strtod(found + strlen(key), NULL);
}

void drivers_set_level(const char *level)
{
    test_write(LEVEL, test_format("%s\n", level));
}

/* Through a process, in which the rig first does the kernel's clean-up after a killed game. */
char *drivers_level(void)
{
    char *level = process_run("cat " LEVEL)->out;
    level[strcspn(level, "\n")] = '\0';
    return level;
}

size_t drivers_count_in_log(const char *text)
{
    size_t count = 0;
    for (const char *rest = test_read(DRIVERS_LOG); (rest = strstr(rest, text)); rest++)
        count++;
    return count;
}
