/* Previews on Mesa's real drivers (docs/dev/real-drivers.md). Nothing is drawn, so this shows only
 * that each driver takes our commands for every kind of target, and that they are valid on it. */
#include "tests/support/anv.h"
#include "tests/support/display.h"
#include "tests/support/drivers.h"
#include "tests/support/previews.h"

#include <vulkan/vulkan_core.h>

static void check_previews(const char *chip, const char *options, const char *api)
{
    const VkFormat bytes = VK_FORMAT_R8G8B8A8_UNORM, halves = VK_FORMAT_R16G16B16A16_SFLOAT;
    const VkFormat depth = VK_FORMAT_D32_SFLOAT_S8_UINT;
    struct process *run = process_run(
        "NO_SHADERS=1 gpugauge run %s --capture-frame 4 --out out -- vk-targets 12 %s "
        "colour=%d,depth=%d,discard colour=%d,depth=%d,samples=4 colour=%d,view=%d,depth=%d "
        "colour=%d,integer,samples=4 colour=%d,volume,layer=1 && mv out/*.capture.json taken.json",
        options, api, bytes, depth, halves, depth, VK_FORMAT_R16G16B16A16_UINT, halves,
        VK_FORMAT_D16_UNORM, VK_FORMAT_R32_UINT, VK_FORMAT_B10G11R11_UFLOAT_PACK32);
    REQUIRE(CHECK_THAT(run->status == 0, "%s: %s", chip, run->err));
    CHECK_VALID(run);
    json_t *passes = previews_by_pass(test_json(test_read("taken.json"))), *previews, *preview;
    CHECK_EQUAL(json_array_size(passes), 12);
    size_t pass, target;
    json_array_foreach (passes, pass, previews) {
        json_array_foreach (previews, target, preview)
            CHECK_THAT(json_object_get(preview, "image"), "%s, pass %zu: %s", chip, pass,
                       preview_text(preview, "reason"));
    }
}

TEST(radv_and_nvk_read_every_kind_of_target)
{
    const char *chips[] = {"polaris10", "navi21", "gfx1201", "nvk"};
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        drivers_use(chips[i]);
        check_previews(chips[i], DRIVERS_ROOT, i % 2 ? "1.3" : "dynamic");
    }
}

TEST(anv_reads_every_kind_of_target)
{
    const char *chips[] = {"tgl", "a770"};
    anv_require_mesa_25();
    display_start();
    display_validate_vulkan();
    for (size_t i = 0; i < GG_COUNT(chips); i++) {
        anv_use(chips[i]);
        check_previews(chips[i], "", i % 2 ? "1.3" : "dynamic");
    }
}
