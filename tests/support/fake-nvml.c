#include "tests/support/fake-nvml.h"

#include "tests/support/fake-kernel.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void fake_nvml_start(const char *age, const char *settings)
{
    test_write("nvml", settings);
    test_write("nvml.log", "");
    test_setenv("FAKE_NVML", test_defer(free, realpath("nvml", NULL)));
    test_setenv("LD_LIBRARY_PATH", test_build_path(test_format("tests/fake-nvml/%s", age)));
    fake_kernel_start();
    if (strcmp(age, "none") != 0)
        test_write(fake_kernel_path("/dev/nvidiactl"), "");
    fake_nvml_enter_namespace("pid:[4026531836]");
}

void fake_nvml_enter_namespace(const char *name)
{
    const char *link = fake_kernel_path("/proc/self/ns/pid");
    test_write(test_format("%s_for_children", link), "");
    unlink(link);
    REQUIRE(symlink(name, link) == 0);
}

void fake_nvml_set(const char *settings)
{
    test_write("nvml.next", test_format("%s %s", test_read("nvml"), settings));
    REQUIRE(rename("nvml.next", "nvml") == 0);
}

char *fake_nvml_add_to_bus(const char *address, const char *driver)
{
    char *folder = fake_kernel_path(test_format("/sys/bus/pci/devices/%s", address));
    test_write(test_format("%s/uevent", folder),
               test_format("DRIVER=%s\nPCI_CLASS=30200\nPCI_ID=10DE:2330\n", driver));
    return folder;
}

size_t fake_nvml_calls(const char *function)
{
    size_t count = 0;
    const char *line = test_format("%s\n", function);
    for (const char *rest = test_read("nvml.log"); (rest = strstr(rest, line));
         rest += strlen(line))
        count++;
    return count;
}

char *nvidia_toolkit_with(const char *file)
{
    const char *prefixes[] = {getenv("NVML_PREFIX"), getenv("CONDA_PREFIX"), "/usr/local/cuda"};
    for (size_t i = 0; i < GG_COUNT(prefixes); i++) {
        glob_t found;
        if (!prefixes[i] ||
            glob(test_format("%s/targets/*/%s", prefixes[i], file), 0, NULL, &found) != 0)
            continue;
        char *folder = test_format("%s", found.gl_pathv[0]);
        globfree(&found);
        folder[strlen(folder) - strlen(file) - 1] = '\0';
        return folder;
    }
    test_skip("NVIDIA's %s is not installed: set NVML_PREFIX as docs/dev/testing.md says",
              basename(file));
}
