/* Makes sound first inputs, in $FUZZ_CORPUS/TARGET: our own output, and the outside data. */
#include "tests/support/amd.h"
#include "tests/support/intel.h"
#include "tests/support/rig.h"

#include <stdlib.h>

static char *corpus(const char *target)
{
    REQUIRE(getenv("FUZZ_CORPUS"));
    return test_format("%s/%s", getenv("FUZZ_CORPUS"), target);
}

static void shell(const char *target, const char *command)
{
    CHECK_EXIT(process_run("to='%s'; mkdir -p \"$to\"; %s", corpus(target), command), 0);
}

TEST(shipped_metrics)
{
    test_setenv("from", test_source_path(""));
    shell("metric_file", "for file in \"$from\"/metrics/*.ini \"$from\"/examples/*.ini; do "
                         "head -n 60 \"$file\" >\"$to/${file##*/}\"; done");
    shell("formula", "sed -nE 's/^(formula|prefer|fallback) = //p' \"$from\"/metrics/*.ini | "
                     "split -l 1 - \"$to/shipped-\"");
    shell("profile", "sed -n '/^```ini/,/^```$/p' \"$from/docs/user/profiles.md\" | grep -v '```' "
                     ">\"$to/manual\"");
    shell("capture",
          "sed -n '/^    {\"format\"/,/^$/p' \"$from/docs/user/capture.md\" >\"$to/manual\"");
}

TEST(own_shaders)
{
    test_setenv("from", test_source_path("hud/vulkan/overlay"));
    shell("spirv", "for stage in vert frag comp; do "
                   "glslangValidator -V -o \"$to/$stage\" \"$from/panel.$stage\" || exit; done");
}

TEST(own_log)
{
    rig_isolate();
    shell("log", "gpugauge run --log run.csv --metrics gpu_power_w,throttle_reasons -- "
                 "scripted-game 25 && cp run.csv \"$to\" && "
                 "{ cat run.csv; printf '\\0'; cat run.csv.json; } >\"$to/described\"");
}

static void record(const char *name, const char *metrics)
{
    shell("recording", test_format("gpugauge record --count 2 --interval 3ms --metrics %s %s && "
                                   "mv %s \"$to\"",
                                   metrics, name, name));
}

TEST(recording_of_i915)
{
    intel_start("i915", INTEL_TIGER_LAKE, "busy=0.5 capable=1");
    record("i915", "render_load_pct,eu_active_pct,gpu_clock_mhz");
}

TEST(recording_of_xe)
{
    intel_start("xe", INTEL_B580, "busy=0.5 capable=1");
    record("xe", "render_load_pct,eu_active_pct,gpu_clock_mhz");
}

TEST(recording_of_amdgpu)
{
    amd_start(AMD_NAVI21, "");
    record("amdgpu", "gpu_load_pct,gpu_power_w,vram_used_mib,throttle_reasons,cpu_load_pct");
}

TEST(outside_data)
{
    test_setenv("from", test_data_path(""));
    shell("fdinfo", "cp \"$from\"/fdinfo/* \"$to\"");
    shell("gpu_metrics", "find \"$from\" -name gpu_metrics -exec cp --backup=t {} \"$to\" ';'");
    shell("log",
          "for file in \"$from\"/logs/*; do head -n 12 \"$file\" >\"$to/${file##*/}\"; done");
    shell("intel_xml", "for name in xe/oa-adl xe/oa-bmg i915/oa-hsw; do "
                       "awk '/<counter /{skip = ++counters > 6} /<register_config/{skip = 0} "
                       "/<register /&& ++registers > 4{next} !skip; "
                       "/<.set>/{print \"</metrics>\"; exit}' \"$from/oa-xml/$name.xml\" "
                       ">\"$to/${name#*/}\"; done");
}
