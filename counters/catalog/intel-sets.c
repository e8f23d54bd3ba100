#include "counters/catalog/intel-sets.h"

#include "backends/intel/platform.h"
#include "common/base/path.h"
#include "common/base/text-file.h"
#include "common/base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRM_FOLDER "/sys/class/drm"
#define DEFAULT_DATA_FOLDERS "/usr/local/share:/usr/share"

bool gg_chipsets_have(const struct gg_chipsets *chipsets, const char *name)
{
    for (size_t i = 0; i < chipsets->count; i++) {
        if (strcmp(chipsets->names[i], name) == 0)
            return true;
    }
    return false;
}

static void add_platform(struct gg_chipsets *chipsets, const struct gg_intel_platform *platform)
{
    if (platform && chipsets->count < GG_COUNT(chipsets->names) &&
        !gg_chipsets_have(chipsets, platform->chipset))
        chipsets->names[chipsets->count++] = platform->chipset;
}

void gg_chipsets_add_gpu(struct gg_chipsets *chipsets, const struct gpugauge_gpu *gpu)
{
    if (gpu->vendor_id == GG_VENDOR_INTEL)
        add_platform(chipsets, gg_intel_find_platform(gpu->device_id));
}

/* Creating a machine would tell too, but that may start NVML and its threads. */
static void add_local_gpus(struct gg_chipsets *chipsets)
{
    static const char intel[] = "8086:";
    struct gg_io io = {0};
    char *nodes = gg_io_list(&io, DRM_FOLDER);
    GG_FOR_EACH (node, nodes) {
        char uevent[4096], id[16];
        if (gg_io_read(&io, uevent, sizeof uevent, DRM_FOLDER "/%s/device/uevent", node) > 0 &&
            gg_find_field(uevent, "PCI_ID", id, sizeof id) && gg_starts_with(id, intel))
            add_platform(chipsets,
                         gg_intel_find_platform((uint16_t)strtoul(id + strlen(intel), NULL, 16)));
    }
    free(nodes);
}

struct gg_chipsets gg_chipsets_of(const struct gpugauge_machine *machine)
{
    struct gg_chipsets chipsets = {0};
    if (!machine)
        add_local_gpus(&chipsets);
    for (size_t i = 0; machine && i < machine->gpu_count; i++)
        gg_chipsets_add_gpu(&chipsets, &machine->gpus[i]);
    return chipsets;
}

struct gg_chipsets gg_chipsets_all(void)
{
    struct gg_chipsets chipsets = {0};
    for (size_t i = 0; gg_intel_platform_at(i); i++)
        add_platform(&chipsets, gg_intel_platform_at(i));
    return chipsets;
}

bool gg_is_imported(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? gg_open_text(path) : NULL;
    if (!file)
        return false;
    /* Without the line's ending, which an editor may have changed. */
    char line[sizeof GG_IMPORT_HEADING - 1];
    bool is_imported =
        fgets(line, sizeof line, file) && strncmp(line, GG_IMPORT_HEADING, sizeof line - 1) == 0;
    fclose(file);
    return is_imported;
}

const char *gg_intel_sets_chipset(const char *path)
{
    const struct gg_intel_platform *platform;
    for (size_t i = 0; (platform = gg_intel_platform_at(i)); i++) {
        char name[64];
        snprintf(name, sizeof name, GG_INTEL_SETS_NAME, platform->chipset);
        if (strcmp(basename(path), name) == 0)
            return gg_is_imported(path) ? platform->chipset : NULL;
    }
    return NULL;
}

bool gg_find_imported_sets(const char *chipset, char path[PATH_MAX])
{
    char name[64];
    snprintf(name, sizeof name, "metrics/" GG_INTEL_SETS_NAME, chipset);
    return gg_config_path(name, path, PATH_MAX) && gg_is_imported(path);
}

static bool find_in(const char *data_folder, const char *chipset, char path[PATH_MAX])
{
    return data_folder[0] == '/' &&
           snprintf(path, PATH_MAX, "%s/gpugauge/intel-sets/" GG_INTEL_SETS_NAME, data_folder,
                    chipset) < PATH_MAX &&
           access(path, F_OK) == 0;
}

/* This code is in PREFIX/bin/gpugauge or PREFIX/lib/libgpugauge.so, wherever that was moved. */
static bool find_own_data_folder(char folder[PATH_MAX])
{
    static const char anchor = 0;
    Dl_info info;
    struct link_map *map = NULL;
    bool is_library = dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP) && map->l_name[0];
    if (!realpath(is_library ? map->l_name : "/proc/self/exe", folder))
        return false;
    for (char *slash, level = 0; level < 2 && (slash = strrchr(folder, '/')); level++)
        *slash = '\0';
    return gg_append(folder, PATH_MAX, "/share");
}

bool gg_find_installed_sets(const char *chipset, char path[PATH_MAX])
{
    char own[PATH_MAX];
    if (find_own_data_folder(own) && find_in(own, chipset, path))
        return true;
    /* A program with the static library lies outside our prefix. */
    const char *listed = secure_getenv("XDG_DATA_DIRS");
    char *rest = strdupa(listed && *listed ? listed : DEFAULT_DATA_FOLDERS);
    for (const char *folder; (folder = gg_next_item(&rest, ":"));) {
        if (find_in(folder, chipset, path))
            return true;
    }
    return false;
}
