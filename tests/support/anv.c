#include "tests/support/anv.h"

#include "tests/support/intel.h"

#include <glob.h>
#include <stdlib.h>

static uint16_t device_id_of(const char *chip)
{
    static const struct {
        const char *name;
        uint16_t device_id;
    } chips[] = {
        {"skl", 0x1926}, {"tgl", 0x9a49}, {"a380", 0x56a5}, {"a770", 0x56a0}, {"mtl", 0x7d55},
    };
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        if (strcmp(chips[i].name, chip) == 0)
            return chips[i].device_id;
    }
    test_abort(__FILE__, __LINE__, "there is no chip \"%s\"", chip);
}

/* As a search path. Skips the test if there are none. */
static char *find_manifests(void)
{
    char *manifests = test_format("%s", "");
    glob_t found;
    if (glob("/usr/share/vulkan/icd.d/intel_icd*.json", 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            manifests = test_format("%s%s%s", manifests, i ? ":" : "", found.gl_pathv[i]);
    }
    globfree(&found);
    if (!*manifests)
        test_skip("ANV (Mesa's Vulkan driver for Intel) is not installed");
    return manifests;
}

void anv_require_mesa_25(void)
{
    char *manifests = find_manifests();
    json_t *manifest = test_json(test_read(strsep(&manifests, ":")));
    const char *version = json_string_value(test_json_at(manifest, "ICD/api_version"));
    if (!version || strverscmp(version, "1.4") < 0)
        test_skip("ANV is older than Mesa 25");
}

static void choose_anv(void)
{
    test_setenv("VK_ICD_FILENAMES", find_manifests());
    test_setenv("MESA_VK_WSI_DEBUG", "sw"); /* Xvfb has no DRI3 */
    test_setenv("NO_SHADERS", "1");

    /* Above these counts ANV would leave the work to a shader. */
    test_setenv("query_clear_with_blorp_threshold", "1000000");
    test_setenv("query_copy_with_shader_threshold", "1000000");
    test_setenv("generated_indirect_threshold", "1000000");
    test_setenv("MESA_DEBUG", "silent"); /* about those options */
}

int anv_use(const char *chip)
{
    choose_anv();
    test_setenv("LD_PRELOAD", NULL);
    REQUIRE(CHECK_EXIT(process_run("rm -rf kernel"), 0));
    int gpu = intel_start("i915", device_id_of(chip), "");
    test_write(fake_gpu_path(gpu, "drm/card0/gt_min_freq_mhz"), "300\n");
    test_write(fake_gpu_path(gpu, "drm/card0/gt_max_freq_mhz"), "1300\n");
    test_setenv("LD_PRELOAD",
                test_format("%s:%s", test_build_path("tests/drivers-intel/libi915-render.so"),
                            getenv("LD_PRELOAD")));
    return gpu;
}
