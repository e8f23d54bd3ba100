#include "tests/fake-nvml/driver.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define UNINITIALIZED 1

char fake_device;
static atomic_int starts;

double fake_setting(const char *key, double fallback)
{
    FILE *file = fopen(getenv("FAKE_NVML"), "re");
    char word[128];
    while (file && fscanf(file, "%127s", word) == 1) {
        if (strncmp(word, key, strlen(key)) == 0 && word[strlen(key)] == '=')
            fallback = strtod(word + strlen(key) + 1, NULL);
    }
    if (file)
        fclose(file);
    return fallback;
}

static double fault(const char *kind, const char *call)
{
    char key[128];
    snprintf(key, sizeof key, "%s:%s", kind, call);
    return fake_setting(key, 0);
}

static int log_call(const char *call)
{
    char path[4096];
    snprintf(path, sizeof path, "%s.log", getenv("FAKE_NVML"));
    FILE *log = fopen(path, "ae");
    if (log) {
        fprintf(log, "%s\n", call);
        fclose(log);
    }
    if (fault("delay", call) > 0)
        usleep((useconds_t)(1000 * fault("delay", call)));
    return (int)fault("fail", call);
}

int fake_enter(const char *call, const void *device)
{
    int status = log_call(call);
    if (starts <= 0)
        return UNINITIALIZED;
    if (device != &fake_device)
        return GG_NVML_INVALID_ARGUMENT;
    return status ? status : (int)fault("fail", "any");
}

uint64_t fake_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint32_t fake_process_samples(struct gg_nvml_process_sample samples[FAKE_SAMPLES],
                              uint64_t since_us)
{
    /* Without a start time, a real driver averages over its whole history, so give a wrong load. */
    uint32_t load = since_us ? (uint32_t)fake_setting("game_load_pct", 40) : 3;
    /* In a container, the process lists have the container's pids, but samples have the host's. */
    uint32_t pid = (uint32_t)fake_setting("host_pid", fake_setting("pid", 2));
    uint32_t count = 0;
    uint32_t other_load = fake_setting("load_pct", 1) > 0 ? 9 : 0;
    samples[count++] = (struct gg_nvml_process_sample){1, fake_now_us(), .sm = other_load};
    if (load)
        samples[count++] = (struct gg_nvml_process_sample){pid, fake_now_us(), load, .decoder = 7};
    if (fake_setting("leftovers", 0) != 0) {
        samples[count++] = (struct gg_nvml_process_sample){pid, since_us, .sm = 2};
        samples[count++] = (struct gg_nvml_process_sample){pid, UINT64_MAX, .sm = 32767};
    }
    return count;
}

__attribute__((visibility("default"))) const char *nvmlErrorString(int status);

const char *nvmlErrorString(int status)
{
    if (fake_setting("stub", 0) != 0)
        return "libnvidia-ml.so in GDK package is a stub library";
    return status ? "Error" : "Success";
}

CALL(nvmlInit_v2, void)
{
    int status = log_call(__func__);
    if (fake_setting("stub", 0) != 0) {
        puts("WARNING: this is the stub");
        return GG_NVML_DRIVER_NOT_LOADED;
    }
    starts += status == GG_NVML_SUCCESS;
    return status;
}

CALL(nvmlShutdown, void)
{
    log_call(__func__);
    return starts-- > 0 ? GG_NVML_SUCCESS : UNINITIALIZED;
}

CALL(nvmlDeviceGetCount_v2, uint32_t *count)
{
    ENTER(&fake_device);
    *count = 1;
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetHandleByIndex_v2, uint32_t index, void **device)
{
    ENTER(index == 0 ? &fake_device : NULL);
    *device = &fake_device;
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetHandleByPciBusId_v2, const char *address, void **device)
{
    ENTER(&fake_device);
    *device = &fake_device;
    return strcmp(address, "0000:01:00.0") == 0 ? GG_NVML_SUCCESS : GG_NVML_NOT_FOUND;
}

CALL(nvmlDeviceGetPciInfo_v3, void *device, struct gg_nvml_pci_info *pci)
{
    ENTER(device);
    uint32_t ids = (uint32_t)fake_setting("device_id", 0x2330) << 16 | 0x10de;
    *pci = (struct gg_nvml_pci_info){"0000:01:00.0", .bus = 1, .ids = ids,
                                     .bus_id = "00000000:01:00.0"};
    return GG_NVML_SUCCESS;
}

CALL(nvmlDeviceGetName, void *device, char *name, uint32_t size)
{
    ENTER(device);
    snprintf(name, size, "NVIDIA Fake 9000");
    return GG_NVML_SUCCESS;
}
