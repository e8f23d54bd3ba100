#include "backends/nvidia/cupti/library.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OVERRIDE_VARIABLE "GPUGAUGE_CUPTI"
/* CUDA numbers its versions as 1000 * major + 10 * minor. */
#define FIRST_CUDA 12060
#define SONAME "libcupti.so.%d"
#define MAX_MAJORS_AHEAD 8
#define PIP_FOLDERS "/lib/python3*/*-packages/nvidia/*/lib"

/* Where CUPTI is installed, beside the linker's own path. Each pattern follows the value of its
 * variable, if it has one. */
static const struct place {
    const char *variable;
    const char *pattern;
} places[] = {
    {"CUDA_HOME", "{/extras/CUPTI,}/lib64"},
    {"CUDA_PATH", "{/extras/CUPTI,}/lib64"},
    {"CONDA_PREFIX", "{/lib," PIP_FOLDERS "}"},
    {"VIRTUAL_ENV", PIP_FOLDERS},
    {"HOME", "/.local" PIP_FOLDERS},
    {NULL, "{/usr/local,/opt}/cuda*{/extras/CUPTI/lib64,/lib64,/targets/*/lib}"},
    {NULL, "/usr/local" PIP_FOLDERS},
};

struct cuda_driver {
#define X(call, ...) int (*(call))(__VA_ARGS__);
    GG_CUDA_CALLS(X)
#undef X
};

struct library_search {
    struct gg_cupti_library *library;
    struct gg_cupti_failure *failure;
    struct cuda_driver driver;
    int cuda; /* the newest version that the driver runs */
    char fix[sizeof((struct gg_cupti_failure){0}.fix)];
};

static bool load_driver(struct cuda_driver *driver, struct gg_cupti_failure *failure)
{
    void *handle = dlopen(GG_CUDA_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    bool is_whole = handle != NULL;
#define X(call, ...)                                                                               \
    is_whole = is_whole && (driver->call = (int (*)(__VA_ARGS__))dlsym(handle, #call));
    GG_CUDA_CALLS(X)
#undef X
    if (!is_whole)
        gg_cupti_fail(failure, GPUGAUGE_DRIVER_TOO_OLD,
                      "install libcuda1 (Debian), libnvidia-compute-VERSION (Ubuntu), "
                      "xorg-x11-drv-nvidia-cuda-libs (Fedora) or nvidia-utils (Arch)",
                      "NVIDIA's hardware counters need the driver's " GG_CUDA_LIBRARY
                      ", which does not load");
    return is_whole;
}

/* The version is known without starting CUDA. */
static bool check_driver(struct library_search *search)
{
    if (!load_driver(&search->driver, search->failure))
        return false;
    if (search->driver.cuDriverGetVersion(&search->cuda))
        return gg_cupti_fail(search->failure, GPUGAUGE_DRIVER_TOO_OLD,
                             "remove `stubs` from LD_LIBRARY_PATH",
                             GG_CUDA_LIBRARY " is the toolkit's stub, and not the driver's");
    if (search->cuda < FIRST_CUDA)
        return gg_cupti_fail(search->failure, GPUGAUGE_DRIVER_TOO_OLD,
                             "upgrade NVIDIA's driver to 560 or later",
                             "NVIDIA's hardware counters need CUDA 12.6, and the driver has %d.%d",
                             search->cuda / 1000, search->cuda % 1000 / 10);
    return true;
}

static bool find_device(struct library_search *search, const char *pci_address)
{
    const struct cuda_driver *driver = &search->driver;
    int result = driver->cuInit(0);
    if (result)
        return gg_cupti_fail(search->failure, GPUGAUGE_FAILED,
                             "run `sudo modprobe nvidia-uvm`, and see whether `nvidia-smi` works",
                             "CUDA, which CUPTI needs, does not start (error %d)", result);
    int device;
    int major;
    int minor;
    if (driver->cuDeviceGetByPCIBusId(&device, pci_address) ||
        driver->cuDeviceGetAttribute(&major, GG_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                     device) ||
        driver->cuDeviceGetAttribute(&minor, GG_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                     device))
        return gg_cupti_fail(search->failure, GPUGAUGE_PERMISSION, "unset CUDA_VISIBLE_DEVICES",
                             "CUDA, which CUPTI needs, does not list this GPU");
    search->library->device = (size_t)device;
    search->library->capability = 10 * major + minor;
    return true;
}

/* Whether the library is of a later major version than the driver's CUDA. Its soname tells, since
 * any call into CUPTI 13.2 overflows the stack if it cannot use the driver. */
static bool is_too_new(const struct library_search *search, const void *handle)
{
    bool is_found = false;
    for (int ahead = 1; ahead <= MAX_MAJORS_AHEAD && !is_found; ahead++) {
        char name[32];
        snprintf(name, sizeof name, SONAME, search->cuda / 1000 + ahead);
        void *named = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
        is_found = named == handle;
        if (named)
            dlclose(named);
    }
    return is_found;
}

/* CUPTI loads these by bare name. Unless it has a run path, they are then not found beside it, or
 * those of another version are. */
static void load_companions(const struct gg_cupti_library *library)
{
    static const char *const names[] = {"libnvperf_host.so", "libnvperf_target.so"};
    Dl_info info;
    char file[PATH_MAX];
    if (!dladdr((void *)library->cuptiProfilerInitialize, &info) || !realpath(info.dli_fname, file))
        return;
    char *name = strrchr(file, '/') + 1;
    for (size_t i = 0; i < GG_COUNT(names); i++) {
        snprintf(name, sizeof file - (size_t)(name - file), "%s", names[i]);
        dlopen(file, RTLD_NOW | RTLD_LOCAL);
    }
}

/* Takes the library if it has every call. One that lacks any becomes the reason for failure. */
static bool try_file(struct library_search *search, const char *path)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return false;
    if (is_too_new(search, handle)) {
        dlclose(handle);
        return gg_cupti_fail(search->failure, GPUGAUGE_DRIVER_TOO_OLD, search->fix,
                             "%s is for a later CUDA than the driver's %d.%d", basename(path),
                             search->cuda / 1000, search->cuda % 1000 / 10);
    }
    bool is_whole = true;
#define X(call, type, last)                                                                        \
    is_whole = is_whole &&                                                                         \
               (search->library->call = (int (*)(struct gg_cupti_##type *))dlsym(handle, #call));
    GG_CUPTI_CALLS(X)
#undef X
    if (is_whole)
        return true;
    /* The file's own name has the version, as in libcupti.so.2024.1.1. */
    Dl_info info;
    char file[PATH_MAX];
    void *symbol = dlsym(handle, "cuptiGetVersion");
    bool is_named = symbol && dladdr(symbol, &info) && realpath(info.dli_fname, file);
    gg_cupti_fail(search->failure, GPUGAUGE_DRIVER_TOO_OLD, search->fix,
                  "%s has no PM sampling, which came with the CUPTI of CUDA 12.6",
                  basename(is_named ? file : path));
    dlclose(handle);
    return false;
}

static bool try_place(struct library_search *search, const struct place *place, const char *name)
{
    const char *prefix = place->variable ? secure_getenv(place->variable) : "";
    if (!prefix || (place->variable && *prefix != '/'))
        return false;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s%s/%s", prefix, place->pattern, name);
    glob_t found = {0};
    bool is_loaded = false;
    glob(pattern, GLOB_BRACE, NULL, &found);
    /* Later versions sort last. */
    for (size_t i = found.gl_pathc; i-- > 0 && !is_loaded;)
        is_loaded = try_file(search, found.gl_pathv[i]);
    globfree(&found);
    return is_loaded;
}

/* A CUPTI of a later major version than the driver's CUDA does not work, and is not tried. */
static bool try_everywhere(struct library_search *search)
{
    int newest = search->cuda / 1000;
    gg_cupti_fail(search->failure, GPUGAUGE_DRIVER_TOO_OLD, search->fix,
                  "NVIDIA's hardware counters need the library CUPTI, of CUDA 12.6 to %d.x for "
                  "this driver, and it is not installed",
                  newest);
    for (int major = newest; major >= FIRST_CUDA / 1000; major--) {
        char name[32];
        snprintf(name, sizeof name, SONAME, major);
        if (try_file(search, name))
            return true;
        for (size_t i = 0; i < GG_COUNT(places); i++) {
            if (try_place(search, &places[i], name))
                return true;
        }
    }
    return false;
}

bool gg_cupti_load(struct gg_cupti_library *library, const char *pci_address,
                   struct gg_cupti_failure *failure)
{
    struct library_search search = {.library = library, .failure = failure};
    if (!check_driver(&search))
        return false;
    int major = search.cuda / 1000;
    snprintf(search.fix, sizeof search.fix,
             "install cuda-cupti-%d-%d from NVIDIA's repository (Debian, Ubuntu, Fedora), cuda "
             "(Arch), cuda-cupti (conda) or nvidia-cuda-cupti%s (pip); or name the library "
             "in " OVERRIDE_VARIABLE,
             major, search.cuda % 1000 / 10, major == 12 ? "-cu12" : "");
    const char *chosen = secure_getenv(OVERRIDE_VARIABLE);
    gg_cupti_fail(failure, GPUGAUGE_DRIVER_TOO_OLD,
                  "set it to the path of libcupti.so, or unset it",
                  "the library that " OVERRIDE_VARIABLE " names does not load");
    if (!(chosen && *chosen ? try_file(&search, chosen) : try_everywhere(&search)))
        return false;
    *failure = (struct gg_cupti_failure){0};
    load_companions(library);
    /* Starting CUDA comes last, since it can take seconds, and wakes each of NVIDIA's GPUs. */
    return find_device(&search, pci_address);
}
