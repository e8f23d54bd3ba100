#include "tests/support/mesa-source.h"

#include "common/base/text.h"
#include "tests/support/process.h"

static char *set_of(const char *chipset, const char *symbol, const char *name)
{
    return test_format(
        "<set chipset='%s' symbol_name='%s' underscore_name='%s'>\n"
        "<counter symbol_name='GpuBusy' underscore_name='gpu_busy' data_type='float' "
        "units='percent' equation='A 0 READ 100 UMUL GPU_CLOCK 0 READ FDIV'/>\n"
        "<register_config type='NOA'><register address='0x9888' value='1'/></register_config>\n"
        "</set>\n",
        chipset, symbol, name);
}

void mesa_write_tree(const char *folder, const char *chipsets)
{
    char *rest = test_format("%s", chipsets);
    for (const char *chipset; (chipset = gg_next_item(&rest, " "));) {
        test_write(test_format("%s/src/intel/perf/oa-%s.xml", folder, chipset),
                   test_format("<metrics>\n%s%s%s</metrics>\n",
                               set_of(chipset, "RenderBasic", "render_basic"),
                               set_of(chipset, test_format("Only%s", chipset),
                                      test_format("only_%s", chipset)),
                               set_of(chipset, "Ext1", "ext1")));
    }
}

void mesa_write_archive(const char *path, const char *chipsets)
{
    mesa_write_tree("mesa-packed", chipsets);
    REQUIRE(CHECK_EXIT(process_run("tar -caf './%s' mesa-packed && rm -r mesa-packed", path), 0));
}
