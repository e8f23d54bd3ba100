#include "tests/support/fake-cupti.h"

#include "common/base/text.h"
#include "tests/support/fake-kernel.h"

#include <stdio.h>
#include <stdlib.h>

static void add_to_library_path(const char *folder)
{
    test_setenv("LD_LIBRARY_PATH",
                test_format("%s:%s", getenv("LD_LIBRARY_PATH"), test_build_path(folder)));
}

void fake_cupti_start(const char *settings, const char *nvml_settings)
{
    fake_nvml_start("new", nvml_settings);
    test_write("cupti", settings);
    test_write("cupti.log", "");
    test_setenv("FAKE_CUPTI", test_defer(free, realpath("cupti", NULL)));
    test_setenv("GPUGAUGE_CUPTI", test_build_path("tests/fake-cupti/toolkit/libcupti.so.12"));
    add_to_library_path("tests/fake-cupti/driver");
}

void fake_cupti_set(const char *settings, ...)
{
    char text[1024] = "";
    va_list arguments;
    va_start(arguments, settings);
    gg_vappend(text, sizeof text, settings, arguments);
    va_end(arguments);
    test_write("cupti.next", test_format("%s %s", test_read("cupti"), text));
    REQUIRE(rename("cupti.next", "cupti") == 0);
}

void fake_cupti_use_real_host(void)
{
#ifdef __SANITIZE_ADDRESS__
    test_skip("AddressSanitizer refuses NVIDIA's library, which uses RTLD_DEEPBIND");
#endif
    /* CUPTI 13.2 answers nothing without a real driver. */
    const char *library = "lib/libcupti.so.12";
    fake_cupti_set("real=%s/%s", nvidia_toolkit_with(library), library);
}

void fake_cupti_follow_vulkan(void)
{
    /* The fake kernel has no driver of NVIDIA's, so lavapipe borrows another's render node. */
    fake_gpu_render_vulkan(fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, NULL));
    test_setenv("FAKE_VULKAN_GPU", "0 10de 2330 " FAKE_NVML_ADDRESS);
    fake_cupti_set("work=vulkan loader=%s", process_run("cc -print-file-name=libvulkan.so.1")->out);
    add_to_library_path("tests/fake-cupti/vulkan");
}

size_t fake_cupti_calls(const char *function)
{
    size_t count = 0;
    const char *line = test_format("%s\n", function);
    for (const char *rest = test_read("cupti.log"); (rest = strstr(rest, line));
         rest += strlen(line))
        count++;
    return count;
}
