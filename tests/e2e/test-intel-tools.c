/* Intel's own tools against the fake i915, and imported sets on both drivers. */
#include "backends/intel/oa-driver.h"
#include "tests/support/intel.h"
#include "tests/support/oa-metrics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RECORD_SAMPLE 1
#define RECORD_TOPOLOGY 65538

static void import(const char *xml)
{
    CHECK_EXIT(
        process_run("gpugauge metrics import '%s'", test_data_path(test_format("oa-xml/%s", xml))),
        0);
}

/* Adds up neighbouring reports, as the backend does. Returns how many there were. */
static size_t read_recording(const char *path, struct oa_reading *reading)
{
    const struct gg_oa_layout *layout = gg_oa_layout_of(reading->hardware.platform, false);
    FILE *file = fopen(path, "re");
    REQUIRE(file);
    struct {
        uint32_t type;
        uint16_t pad, size;
    } header;
    uint8_t record[1024], previous[256];
    size_t reports = 0;
    while (fread(&header, sizeof header, 1, file) == 1 &&
           header.size - sizeof header <= sizeof record &&
           fread(record, header.size - sizeof header, 1, file) == 1) {
        if (header.type == RECORD_TOPOLOGY)
            CHECK(gg_i915_parse_topology(&reading->hardware, record, header.size - sizeof header));
        if (header.type != RECORD_SAMPLE)
            continue;
        if (reports++)
            layout->accumulate(reading->totals, previous, record);
        memcpy(previous, record, sizeof previous);
    }
    fclose(file);
    return reports;
}

/* Its default pipe, in /tmp, would collide with other runs. With its own, it records to memory. */
static struct process *start_recorder(int gpu)
{
    struct process *recorder =
        process_start("exec i915-perf-recorder -m RenderBasic -p 0.001 -c 0.1 -f commands");
    fake_gpu_wait_for(gpu, 40, "read stream");
    return recorder;
}

/* The reader subtracts the first report from the last, so the clock is slow enough not to wrap
 * twice. */
static void check_recording(uint16_t device_id, const char *xml, uint64_t timestamp_hz)
{
    require_program("i915-perf-recorder");
    struct gpugauge_catalog *catalog = oa_import(test_data_path(test_format("oa-xml/%s", xml)));
    int gpu = intel_start("i915", device_id, "clock_mhz=50 busy=0.75 eu_active=0.4 pixels_hz=4e6");
    struct process *recorder = start_recorder(gpu);
    CHECK_EXIT(process_run("i915-perf-control -f commands -d \"$PWD/stream.record\""), 0);
    wait_for_text("stream.record", "");
    process_signal(recorder, SIGINT);
    CHECK_EXIT(process_wait(recorder), 0);
    struct oa_reading reading = {.hardware = {gg_intel_find_platform(device_id), timestamp_hz}};
    CHECK(read_recording("stream.record", &reading) > 20);

    struct process *reader = process_run("i915-perf-reader -c all stream.record");
    CHECK_EXIT(reader, 0);
    char *rest = strstr(reader->out, "hw_id=");
    REQUIRE(rest);
    size_t compared = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *colon = strchr(line, ':');
        if (!gg_starts_with(line, "   ") || !colon)
            continue;
        *colon = '\0';
        const char *symbol = gg_trim(line);
        const struct gpugauge_metric *metric = oa_find_imported(catalog, "RenderBasic", symbol);
        REQUIRE(metric);
        double ours = oa_evaluate(metric->alternatives[0].value.formula, &reading),
               theirs = strtod(colon + 1, NULL);
        compared += CHECK_THAT(fabs(ours - theirs) < 1e-6, "%s is %f, and the reader's %f", symbol,
                               ours, theirs);
        if (strcmp(symbol, "GpuBusy") == 0 || strcmp(symbol, "EuActive") == 0)
            CHECK_NEAR(theirs, symbol[0] == 'G' ? 75 : 40, 0.01);
    }
    CHECK(compared >= 30);
}

TEST(intels_reader_agrees_on_a_tiger_lake_stream)
{
    check_recording(INTEL_TIGER_LAKE, "i915/oa-tglgt2.xml", 19200000);
}

TEST(intels_reader_agrees_on_a_skylake_stream)
{
    check_recording(0x1926, "i915/oa-sklgt3.xml", 12000000);
}

TEST(the_recorder_keeps_its_unit_and_its_configs)
{
    require_program("i915-perf-recorder");
    int gpu = intel_start("i915", INTEL_TIGER_LAKE, "");
    import("i915/oa-tglgt2.xml");
    struct process *recorder = start_recorder(gpu);
    const char *configs = process_run("ls /sys/class/drm/card0/metrics")->out;
    CHECK(strlen(configs) > 20 * 36);
    struct process *sample = process_start("exec gpugauge sample --set oa-render-basic");
    wait_for_text(sample->err_path, "another profiler holds");
    process_signal(recorder, SIGINT);
    CHECK_EXIT(process_wait(recorder), 0);
    fake_gpu_wait_for(gpu, 5, "gpugauge gpu0 quiet read stream");
    process_signal(sample, SIGKILL);
    CHECK_TEXT(process_run("ls /sys/class/drm/card0/metrics")->out, configs);
}

/* As another gpugauge would leave it between adding and removing. */
TEST(a_config_that_is_already_loaded_is_used_and_kept)
{
    int gpu = intel_start("i915", INTEL_TIGER_LAKE, "refuse_removal=1");
    intel_sample("--metrics eu_active_pct");
    fake_gpu_set(gpu, "refuse_removal=0");
    CHECK_NEAR(table_number(intel_sample("--metrics eu_active_pct"), 0, "eu_active_pct"), 40, 0.01);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "added="), 1);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "removed="), 0);
}

TEST(imported_sets_of_two_gpus_share_their_names)
{
    intel_start("i915", INTEL_TIGER_LAKE, "");
    fake_gpu_plug("xe", "0000:03:00.0", 0x8086, 0x56a0, "paranoid=0 busy=0.9");
    import("xe/oa-acmgt3.xml");
    import("i915/oa-tglgt2.xml");
    import("i915/oa-sklgt3.xml");
    struct table *table = intel_sample("--metrics "
                                       "render_basic_eu_active_pct,render_basic_xve_active_pct,eu_"
                                       "stall_pct,render_basic_gpu_busy_pct");
    CHECK_NEAR(table_number(table, 0, "render_basic_eu_active_pct"), 40, 0.01);
    CHECK_NEAR(table_number(table, 0, "render_basic_gpu_busy_pct"), 50, 0.01);
    CHECK_TEXT(table_text(table, 0, "render_basic_xve_active_pct"), "");
    CHECK_TEXT(table_text(table, 0, "eu_stall_pct"), "");
    table = intel_sample(
        "--gpu 03:00.0 --metrics render_basic_xve_active_pct,render_basic_gpu_busy_pct");
    CHECK_NEAR(table_number(table, 0, "render_basic_xve_active_pct"), 40, 0.01);
    CHECK_NEAR(table_number(table, 0, "render_basic_gpu_busy_pct"), 90, 0.01);
}

static void check_media_set(const char *driver, uint16_t device_id, const char *xml,
                            const char *unit)
{
    int gpu = intel_start(driver, device_id, "clock_mhz=800");
    import(xml);
    struct table *table = intel_sample("--metrics media_set1_avg_gpu_core_frequency_hz");
    CHECK_NEAR(table_number(table, 0, "media_set1_avg_gpu_core_frequency_hz"), 8e8, 1e4);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, unit), 1);
}

TEST(a_media_set_runs_on_i915)
{
    check_media_set("i915", 0x7d55, "i915/oa-mtlgt3.xml", "oa-stream");
}

TEST(a_media_set_runs_on_the_unit_that_its_registers_name)
{
    check_media_set("xe", INTEL_B580, "xe/oa-bmg.xml", "unit=3 oa-stream");
}

TEST(a_media_unit_without_an_engine_borrows_a_clock)
{
    check_media_set("xe", 0xb080, "xe/oa-ptl.xml", "unit=1 oa-stream");
}
