/* The fake itself, so that "no waking access" and "no refusal" in other tests mean something. */
#include "tests/support/amd.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <pciaccess.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DEVICE "/sys/class/drm/card0/device/"

/* With CLIENT set, this program is a client of the fake and no test. */
__attribute__((constructor)) static void act_as_client(void)
{
    const char *task = getenv("CLIENT");
    if (!task)
        return;
    if (strcmp(task, "pci") == 0 && pci_system_init() == 0) {
        struct pci_device *device = pci_device_next(pci_slot_match_iterator_create(NULL));
        if (device && pci_device_probe(device) == 0)
            printf("%02x %04x:%04x\n", device->bus, device->vendor_id, device->device_id);
    } else {
        uint32_t values[3];
        struct drm_amdgpu_info query = {(uintptr_t)values, sizeof values, AMDGPU_INFO_READ_MMR_REG,
                                        .read_mmr_reg = {(uint32_t)strtoul(task, NULL, 0), 3}};
        int node = open("/dev/dri/renderD128", O_RDWR);
        printf("%d\n", ioctl(node, DRM_IOCTL_AMDGPU_INFO, &query) == 0 ? 0 : errno);
    }
    fflush(stdout);
    _exit(0);
}

static char *ask_client(const char *task)
{
    return process_run("CLIENT=%s '%s'", task, test_build_path("tests/e2e/test-fake-kernel"))->out;
}

TEST(libpciaccess_finds_the_device)
{
    amd_start(AMD_NAVI21, NULL);
    CHECK_TEXT(ask_client("pci"), "03 1002:73bf\n");
}

TEST(one_register_outside_the_list_fails_the_call)
{
    amd_start(AMD_NAVI21, NULL);
    CHECK_TEXT(ask_client("0x2004"), "0\n");
    CHECK_TEXT(ask_client("0x2002"), test_format("%d\n", EFAULT));
}

TEST(sensors_and_nodes_wake_the_gpu_and_bookkeeping_does_not)
{
    static const struct {
        const char *command;
        size_t wakes;
    } cases[] = {
        {"cat " DEVICE "uevent " DEVICE "mem_info_vram_used " DEVICE "power_state", 0},
        {"cat " DEVICE "gpu_busy_percent", 1},
        {"cat " DEVICE "config", 1},
        {"true </dev/dri/renderD128", 1},
    };
    int gpu = amd_start(AMD_NAVI21, "unused=1");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        uint64_t start_ns = fake_gpu_set(gpu, "autosuspend_s=0");
        CHECK_EXIT(process_run("%s", cases[i].command), 0);
        CHECK_EQUAL(fake_gpu_accesses(gpu, start_ns, " wakes "), cases[i].wakes);
        fake_gpu_set(gpu, "autosuspend_s=1000");
        CHECK_TEXT(process_run("cat " DEVICE "power/runtime_status")->out,
                   cases[i].wakes ? "active\n" : "suspended\n");
    }
}

TEST(a_recent_kernel_refuses_a_sensor_while_asleep)
{
    int gpu = amd_start(AMD_NAVI21, "unused=1 refuses_asleep=1");
    CHECK_CONTAINS(process_run("LC_ALL=C cat " DEVICE "gpu_metrics")->err, "busy");
    CHECK_EQUAL(fake_gpu_waking_accesses(gpu, 0), 0);
}

TEST(a_write_is_refused_and_logged)
{
    int gpu = amd_start(AMD_NAVI21, NULL);
    CHECK(process_run("echo on >" DEVICE "power/control")->status != 0);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, " write control"), 1);
    CHECK_TEXT(test_read(fake_gpu_path(gpu, "power/control")), "auto\n");
}

TEST(a_duplicate_is_the_same_client_and_a_second_open_is_another)
{
    amd_start(AMD_NAVI21, NULL);
    struct process *ids = process_run("exec 5</dev/dri/renderD128 6<&5 7</dev/dri/renderD128; "
                                      "grep -h client-id /proc/$$/fdinfo/[567]");
    CHECK_TEXT(ids->out, "drm-client-id:\t1\ndrm-client-id:\t1\ndrm-client-id:\t2\n");
}
