/* `plug INDEX` lays out the files of a GPU that the script describes. */
#include "tests/fake-kernel/core.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

/* Formats into one of eight rotating buffers, so use the result at once. */
GG_PRINTF(1, 2) static const char *text(const char *format, ...)
{
    static char texts[8][PATH_MAX];
    static size_t used;
    char *result = texts[used++ % GG_COUNT(texts)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result, PATH_MAX, format, arguments);
    va_end(arguments);
    return result;
}

static void add_link(struct fake_gpu *gpu, const char *path, const char *target)
{
    fake_add_file(gpu, "", "%s", path); /* creates the parent folders */
    fake_remove_file(gpu, "%s", path);
    if (symlink(text("%s%s", fake_root(), target), text("%s%s", fake_root(), path)) != 0)
        abort();
}

static void add_node(struct fake_gpu *gpu, const char *prefix, int minor)
{
    char name[16];
    char folder[128];
    snprintf(name, sizeof name, "%s%d", prefix, minor);
    snprintf(folder, sizeof folder, "%s/drm/%s", gpu->device_path, name);
    fake_add_file(gpu, text("%d:%d\n", FAKE_DRM_MAJOR, minor), "%s/dev", folder);
    fake_add_file(gpu,
                  text("MAJOR=%d\nMINOR=%d\nDEVNAME=dri/%s\nDEVTYPE=drm_minor\n", FAKE_DRM_MAJOR,
                       minor, name),
                  "%s/uevent", folder);
    add_link(gpu, text("%s/device", folder), gpu->device_path);
    add_link(gpu, text("/sys/class/drm/%s", name), folder);
    add_link(gpu, text("/sys/dev/char/%d:%d", FAKE_DRM_MAJOR, minor), folder);

    fake_add_file(gpu, "", "/dev/dri/%s", name);
    const char *node = text("%s/dev/dri/%s", fake_root(), name);
    if (truncate(node, minor) != 0 || chmod(node, S_ISVTX | 0666) != 0)
        abort();
}

static void add_pci_device(struct fake_gpu *gpu)
{
    fake_add_file(gpu,
                  text("DRIVER=%s\nPCI_CLASS=30000\nPCI_ID=%04X:%04X\nPCI_SUBSYS_ID=%04X:0000\n"
                       "PCI_SLOT_NAME=%s\n",
                       gpu->driver->name, gpu->vendor_id, gpu->device_id, gpu->vendor_id,
                       gpu->address),
                  "uevent");
    fake_add_file(gpu, text("0x%04x\n", gpu->vendor_id), "vendor");
    fake_add_file(gpu, text("0x%04x\n", gpu->device_id), "device");
    fake_add_file(gpu, text("0x%04x\n", gpu->vendor_id), "subsystem_vendor");
    fake_add_file(gpu, "0x0000\n", "subsystem_device");
    fake_add_file(gpu, text("0x%02x\n", gpu->revision), "revision");
    fake_add_file(gpu, "0x030000\n", "class");
    fake_add_file(gpu, gpu->index == 0 ? "1\n" : "0\n", "boot_vga");
    fake_add_file(gpu, "-1\n", "numa_node");
    fake_add_file(gpu, "0\n", "irq");
    fake_add_file(gpu, "", "resource");
    fake_add_file(gpu, "auto\n", "power/control");
    fake_add_live_file(gpu, "config", "config");
    fake_add_live_file(gpu, "power_state", "power_state");
    fake_add_live_file(gpu, "runtime_status", "power/runtime_status");
    fake_add_file(gpu, "", "/sys/bus/pci/drivers/%s/uevent", gpu->driver->name);
    add_link(gpu, text("%s/driver", gpu->device_path),
             text("/sys/bus/pci/drivers/%s", gpu->driver->name));
    add_link(gpu, text("%s/subsystem", gpu->device_path), "/sys/bus/pci");
    add_link(gpu, text("/sys/bus/pci/devices/%s", gpu->address), gpu->device_path);
}

int main(int argc, char **argv)
{
    struct fake_gpu *gpu = argc == 2 ? fake_gpu_at((int)strtol(argv[1], NULL, 10)) : NULL;
    if (!gpu) {
        fputs("plug: the script has no such GPU, or names an unknown driver\n", stderr);
        return 1;
    }
    add_pci_device(gpu);
    add_node(gpu, "card", gpu->index);
    add_node(gpu, "renderD", FAKE_FIRST_RENDER_MINOR + gpu->index);
    gpu->driver->plug(gpu);
    return 0;
}
