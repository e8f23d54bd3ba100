#include "tests/support/fake-kernel.h"

#include <gpugauge.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_GPUS 8

static struct {
    char *root;
    int gpu_count;
    struct {
        char *address;
        uint16_t vendor_id, device_id;
    } gpus[MAX_GPUS];
} machine;

void fake_kernel_start(void)
{
    machine.root = test_format("%s/kernel", (char *)test_defer(free, getcwd(NULL, 0)));
    machine.gpu_count = 0;
    test_write(fake_kernel_path("/script"), "");
    test_write(fake_kernel_path("/log"), "");
    test_setenv("FAKE_KERNEL", machine.root);
    test_setenv("LD_PRELOAD", test_build_path("tests/fake-kernel/libfake-kernel.so"));
    const char *options = getenv("ASAN_OPTIONS");
    test_setenv("ASAN_OPTIONS", test_format("%s:verify_asan_link_order=0", options ? options : ""));
}

char *fake_kernel_path(const char *path)
{
    return test_format("%s%s", machine.root, path);
}

char *fake_gpu_path(int gpu, const char *name)
{
    return test_format("%s/sys/devices/pci0000:00/%s/%s", machine.root, machine.gpus[gpu].address,
                       name);
}

/* One write, so that a client sees all of the changes or none. */
GG_PRINTF(3, 0) static void append(int gpu, uint64_t ns, const char *format, va_list arguments)
{
    char settings[2048];
    REQUIRE(vsnprintf(settings, sizeof settings, format, arguments) < (int)sizeof settings);
    FILE *script = fopen(fake_kernel_path("/script"), "ae");
    REQUIRE(script);
    char *rest;
    for (char *key = strtok_r(settings, " ", &rest); key; key = strtok_r(NULL, " ", &rest)) {
        const char *equals = strchr(key, '=');
        REQUIRE(equals);
        fprintf(script, "%" PRIu64 " %d %.*s %s\n", ns, gpu, (int)(equals - key), key, equals + 1);
    }
    fclose(script);
}

void fake_gpu_set_at(int gpu, uint64_t ns, const char *settings, ...)
{
    va_list arguments;
    va_start(arguments, settings);
    append(gpu, ns, settings, arguments);
    va_end(arguments);
}

uint64_t fake_gpu_set(int gpu, const char *settings, ...)
{
    uint64_t now = gpugauge_now_ns();
    va_list arguments;
    va_start(arguments, settings);
    append(gpu, now, settings, arguments);
    va_end(arguments);
    return now;
}

int fake_gpu_plug(const char *driver, const char *address, uint16_t vendor_id, uint16_t device_id,
                  const char *settings)
{
    REQUIRE(machine.gpu_count < MAX_GPUS);
    int gpu = machine.gpu_count++;
    machine.gpus[gpu].address = test_format("%s", address);
    machine.gpus[gpu].vendor_id = vendor_id;
    machine.gpus[gpu].device_id = device_id;
    fake_gpu_set_at(
        gpu, 0, "address=%s vendor_id=%u device_id=%u plugged_ns=%" PRIu64 " %s driver=%s", address,
        vendor_id, device_id, gpugauge_now_ns(), settings ? settings : "", driver);
    struct process *plug =
        process_run("LD_PRELOAD= '%s' %d", test_build_path("tests/fake-kernel/plug"), gpu);
    REQUIRE(CHECK_EXIT(plug, 0));
    return gpu;
}

void fake_gpu_unplug(int gpu)
{
    fake_gpu_set(gpu, "unplugged=1");
    struct process *removal = process_run(
        "cd '%s' && LD_PRELOAD= rm -r sys/class/drm/card%d sys/class/drm/renderD%d dev/dri/card%d "
        "dev/dri/renderD%d sys/bus/pci/devices/%s '%s'",
        machine.root, gpu, 128 + gpu, gpu, 128 + gpu, machine.gpus[gpu].address,
        fake_gpu_path(gpu, ""));
    REQUIRE(CHECK_EXIT(removal, 0));
}

void fake_gpu_render_vulkan(int gpu)
{
    char *manifest = fake_kernel_path("/vulkan.json");
    test_write(manifest, test_format("{\"file_format_version\": \"1.0.0\", \"ICD\": "
                                     "{\"library_path\": \"%s\", \"api_version\": \"1.3.0\"}}",
                                     test_build_path("tests/fake-kernel/libfake-vulkan.so")));
    test_setenv("VK_ICD_FILENAMES", manifest);
    test_setenv("VK_DRIVER_FILES", manifest);
    test_setenv("FAKE_VULKAN_GPU",
                test_format("%x %x %x %s", gpu, machine.gpus[gpu].vendor_id,
                            machine.gpus[gpu].device_id, machine.gpus[gpu].address));
}

char *fake_kernel_log(void)
{
    return test_read(fake_kernel_path("/log"));
}

size_t fake_gpu_accesses(int gpu, uint64_t after_ns, const char *text)
{
    FILE *log = fopen(fake_kernel_path("/log"), "re");
    REQUIRE(log);
    const char *name = test_format(" gpu%d ", gpu);
    size_t count = 0;
    char line[1024];
    while (fgets(line, sizeof line, log))
        count += strtoull(line, NULL, 10) > after_ns && strstr(line, name) && strstr(line, text);
    fclose(log);
    return count;
}

size_t fake_gpu_waking_accesses(int gpu, uint64_t after_ns)
{
    return fake_gpu_accesses(gpu, after_ns, " wakes ") +
           fake_gpu_accesses(gpu, after_ns, " keeps ");
}

void fake_gpu_wait_for(int gpu, size_t count, const char *text)
{
    uint64_t start_ns = gpugauge_now_ns();
    while (fake_gpu_accesses(gpu, start_ns, text) < count) {
        if (gpugauge_now_ns() > start_ns + 60 * GG_SECOND)
            test_abort(__FILE__, __LINE__, "gpu%d did not see \"%s\" %zu times", gpu, text, count);
        test_sleep_ms(10);
    }
}
