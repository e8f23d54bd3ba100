/* Which GPU's sets `gpugauge metrics import` takes from Mesa's source, and which are loaded. */
#include "tests/support/intel.h"
#include "tests/support/mesa-source.h"

#define FOLDER "config/gpugauge/metrics"
#define ARROW_LAKE_H 0x7d51

/* Sets that are installed on the real machine stay out of sight. */
static int start(uint16_t device_id)
{
    test_setenv("XDG_DATA_DIRS", process_run("printf %%s \"$PWD/share\"")->out);
    return intel_start("i915", device_id, "");
}

static void import_each(const char *chipsets)
{
    mesa_write_tree("each", chipsets);
    CHECK_EXIT(process_run("for xml in each/src/intel/perf/*; do gpugauge metrics import $xml || "
                           "exit; done"),
               0);
}

static void install(const char *chipsets)
{
    mesa_write_tree("packaged", chipsets);
    CHECK_EXIT(process_run("gpugauge metrics import --package share/gpugauge/intel-sets packaged"),
               0);
}

/* The chipsets whose sets are loaded. */
static char *loaded(const char *options)
{
    return process_run(
               "gpugauge metrics list %s | sed -n 's/^oa-only-\\([^ ]*\\).*/\\1/p' | sort | "
               "xargs",
               options)
        ->out;
}

TEST(a_tree_gives_this_gpus_sets_and_a_command_that_works)
{
    start(INTEL_TIGER_LAKE);
    mesa_write_tree("my mesa", "tglgt1 tglgt2 bmg");
    struct process *import = process_run("gpugauge metrics import 'my mesa'");
    CHECK_EXIT(import, 0);
    CHECK_CONTAINS(import->out, "Wrote 2 sets with 2 metrics for tglgt2 to /");
    CHECK_CONTAINS(import->out, "1 extended sets");
    CHECK_CONTAINS(import->out, "Try: gpugauge sample --set oa-render-basic\n");
    CHECK_TEXT(process_run("ls " FOLDER)->out, "intel-tglgt2.ini\n");
    CHECK_NEAR(table_number(intel_sample("--set oa-render-basic"), 0, "render_basic_gpu_busy_pct"),
               50, 0.01);
    CHECK_CONTAINS(process_run("gpugauge metrics import --set Ext1 --output - 'my mesa'")->out,
                   "[set oa-ext1]");
}

TEST(an_archive_serves_each_gpu_or_the_named_one)
{
    start(INTEL_TIGER_LAKE);
    fake_gpu_plug("xe", "0000:03:00.0", 0x8086, INTEL_B580, NULL);
    fake_gpu_plug("amdgpu", "0000:04:00.0", 0x1002, 0x73bf, NULL);
    mesa_write_archive("mesa:1.tar.gz", "tglgt2 bmg lnl");
    struct process *one = process_run("gpugauge metrics import --gpu 03:00.0 mesa:1.tar.gz");
    CHECK_CONTAINS(one->out, "Try: gpugauge sample --gpu 0000:03:00.0 --set oa-render-basic\n");
    CHECK_TEXT(loaded(""), "bmg\n");
    CHECK_EXIT(process_run("gpugauge metrics import mesa:1.tar.gz"), 0);
    CHECK_TEXT(process_run("ls " FOLDER)->out, "intel-bmg.ini\nintel-tglgt2.ini\n");
    CHECK_CONTAINS(process_run("gpugauge metrics import --output x mesa:1.tar.gz")->err,
                   "choose it with --gpu");
    CHECK_CONTAINS(process_run("gpugauge metrics import --gpu 04:00.0 mesa:1.tar.gz")->err,
                   "is no Intel GPU");
}

TEST(a_source_that_cannot_serve_says_why_and_leaves_nothing)
{
    start(INTEL_B580);
    mesa_write_archive("old.tar.xz", "tglgt2");
    CHECK_EXIT(process_run("mkdir tmp empty && head -c 200 old.tar.xz >cut.tar.xz && "
                           "echo '<html>' >page.tar.gz"),
               0);
    static const char *const cases[][2] = {
        {"old.tar.xz", "old.tar.xz has no src/intel/perf/oa-bmg.xml"},
        {"empty", "it is not Mesa's source, or is too old"},
        {"cut.tar.xz", "cannot unpack cut.tar.xz: "},
        {"page.tar.gz", "cannot unpack page.tar.gz: "},
        {"none.tar.xz", "cannot read none.tar.xz"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *import = process_run("TMPDIR=tmp gpugauge metrics import %s", cases[i][0]);
        CHECK_EXIT(import, 1);
        CHECK_CONTAINS(import->err, cases[i][1]);
    }
    CHECK_TEXT(process_run("find tmp config -mindepth 1")->out, "");
}

TEST(a_gpu_without_sets_is_told_so)
{
    static const struct {
        uint16_t vendor_id, device_id;
        const char *message;
    } cases[] = {
        {0x1002, 0x9a49, "this machine has no Intel GPU"},
        {0x8086, 0xd740, "device d740 is not among them"},
        {0x8086, 0x1902, "no sets for sklgt1; Intel publishes none"},
        {0x8086, 0x0bd5, "no sets for pvc; import its file from lib/xe/oa-configs"},
    };
    mesa_write_tree("mesa", "tglgt2");
    fake_kernel_start();
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        int gpu = fake_gpu_plug(i ? "i915" : "amdgpu", test_format("0000:0%zu:00.0", i + 1),
                                cases[i].vendor_id, cases[i].device_id, NULL);
        struct process *import = process_run("gpugauge metrics import mesa");
        CHECK_EXIT(import, 1);
        CHECK_CONTAINS(import->err, cases[i].message);
        fake_gpu_unplug(gpu);
    }
}

TEST(only_the_files_of_this_machines_gpus_are_loaded)
{
    start(INTEL_TIGER_LAKE);
    install("tglgt2 bmg lnl");
    CHECK_TEXT(loaded(""), "tglgt2\n");
    import_each("adl acmgt3");
    CHECK_TEXT(loaded(""), "tglgt2\n");
    fake_gpu_plug("xe", "0000:03:00.0", 0x8086, INTEL_B580, NULL);
    fake_gpu_plug("xe", "0000:04:00.0", 0x8086, 0x56a0, NULL);
    CHECK_TEXT(loaded(""), "acmgt3 bmg tglgt2\n");
    CHECK_TEXT(loaded("--metric-file " FOLDER "/intel-adl.ini"), "acmgt3 adl bmg tglgt2\n");
}

TEST(a_users_own_file_is_loaded_whatever_its_name_and_may_build_on_the_sets)
{
    start(INTEL_TIGER_LAKE);
    install("tglgt2");
    test_write(FOLDER "/intel-bmg.ini", "[metric half]\nformula = render_basic_gpu_busy_pct / 2\n");
    CHECK_EXIT(process_run("gpugauge metrics check"), 0);
    CHECK_NEAR(table_number(intel_sample("--metrics half"), 0, "half"), 25, 0.01);
}

TEST(an_import_replaces_the_installed_sets)
{
    start(INTEL_TIGER_LAKE);
    install("tglgt2");
    CHECK_EXIT(process_run("sed -i 's/ 100 / 10 /' packaged/src/intel/perf/* && "
                           "gpugauge metrics import packaged"),
               0);
    CHECK_NEAR(table_number(intel_sample("--set oa-render-basic"), 0, "render_basic_gpu_busy_pct"),
               5, 0.01);
}

/* Under the other file's registers, the fake's counter would not move. */
TEST(another_file_does_not_change_the_registers_of_the_installed_formulas)
{
    start(INTEL_TIGER_LAKE);
    install("tglgt2");
    CHECK_EXIT(process_run("sed -i s/0x9888/0x9840/ packaged/src/intel/perf/* && "
                           "gpugauge metrics import --output other.ini packaged"),
               0);
    struct table *table = intel_sample("--metric-file other.ini --set oa-render-basic");
    CHECK_NEAR(table_number(table, 0, "render_basic_gpu_busy_pct"), 50, 0.01);
}

TEST(a_snapshot_and_a_recording_get_the_sets_of_their_own_gpus)
{
    int gpu = start(INTEL_TIGER_LAKE);
    import_each("tglgt2 bmg lnl");
    CHECK_EXIT(process_run("gpugauge sample --set oa-render-basic --count 2 --record oa.rec "
                           "--interval 100ms >live.csv"),
               0);
    fake_gpu_unplug(gpu);
    fake_gpu_plug("xe", "0000:03:00.0", 0x8086, INTEL_B580, NULL);
    struct process *replay = process_run("gpugauge sample --replay oa.rec --set oa-render-basic");
    CHECK_TEXT(replay->out, test_read("live.csv"));
    CHECK_CONTAINS(process_run("gpugauge sample --replay oa.rec --set oa-only-bmg")->err,
                   "unknown set");

    test_write("other/sys/class/drm/card0/device/uevent",
               "DRIVER=xe\nPCI_ID=8086:64A0\nPCI_SLOT_NAME=0000:00:02.0\n");
    CHECK_TEXT(loaded("--root other"), "lnl\n");
    CHECK_EXIT(process_run("gpugauge sample --root other --set oa-only-lnl --count 1"), 0);
}

TEST(meteor_lakes_sets_never_program_an_arrow_lake)
{
    int gpu = start(ARROW_LAKE_H);
    mesa_write_tree("mesa", "mtlgt3 arlgt2");
    CHECK_CONTAINS(process_run("gpugauge metrics import mesa/src/intel/perf/oa-mtlgt3.xml")->out,
                   "This machine has no mtlgt3 GPU");
    struct process *sample = process_run("gpugauge sample --set oa-render-basic --count 1");
    CHECK_EXIT(sample, 1);
    CHECK_CONTAINS(sample->err, "`gpugauge metrics import` gets Intel's sets for this GPU");
    sample = process_run("gpugauge sample --set oa-render-basic --count 1 --metric-file " FOLDER);
    CHECK_CONTAINS(sample->err, "other GPUs");
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "added="), 0);
    CHECK_EXIT(process_run("gpugauge metrics import mesa"), 0);
    CHECK_TEXT(loaded(""), "arlgt2\n");
    CHECK_NEAR(table_number(intel_sample("--metrics eu_active_pct"), 0, "eu_active_pct"), 40, 0.01);
}

TEST(meteor_and_arrow_lake_are_told_apart)
{
    static const struct {
        uint16_t device_id;
        const char *chipset;
    } cases[] = {{0x7d41, "arlgt1\n"}, {0x7d67, "arlgt1\n"}, {0xb640, "arlgt1\n"},
                 {0x7dd1, "arlgt2\n"}, {0x7d45, "mtlgt2\n"}, {0x7dd5, "mtlgt3\n"}};
    int gpu = start(ARROW_LAKE_H);
    install("mtlgt2 mtlgt3 arlgt1 arlgt2");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        fake_gpu_unplug(gpu);
        gpu = fake_gpu_plug("i915", test_format("0000:0%zu:00.0", i + 1), 0x8086,
                            cases[i].device_id, NULL);
        CHECK_TEXT(loaded(""), cases[i].chipset);
    }
}
