/* Sensors and their faults, on the fake kernel. */
#include "tests/support/amd.h"

#define VALUE(row, metric) table_number(row, 0, metric)

static struct process *start_sampling(const char *metrics)
{
    return process_start("exec gpugauge sample --interval 50ms --metrics %s", metrics);
}

static struct table *stop_sampling(struct process *sample)
{
    process_signal(sample, SIGINT);
    return table_parse(process_wait(sample)->out);
}

TEST(a_sample_is_one_read_of_the_table)
{
    int gpu =
        amd_start(AMD_NAVI21, "load_pct=87 clock_mhz=2310 temp_c=66 power_w=203 throttlers=1");
    struct table *row = amd_sample(
        "--metrics "
        "gpu_load_pct,gpu_clock_mhz,gpu_temp_c,gpu_power_w,throttle_reasons,amd_throttlers");
    CHECK_EQUAL(VALUE(row, "gpu_load_pct"), 87);
    CHECK_EQUAL(VALUE(row, "gpu_clock_mhz"), 2310);
    CHECK_EQUAL(VALUE(row, "gpu_temp_c"), 66);
    CHECK_EQUAL(VALUE(row, "gpu_power_w"), 203);
    CHECK_TEXT(table_text(row, 0, "throttle_reasons"), "power");
    CHECK_TEXT(table_text(row, 0, "amd_throttlers"), "ppt");
    CHECK_EQUAL(fake_gpu_waking_accesses(gpu, 0), fake_gpu_accesses(gpu, 0, "read gpu_metrics"));
}

TEST(a_table_that_cannot_be_decoded_gives_way_to_hwmon)
{
    struct amd_table *unknown = amd_table_create(1, 3);
    struct amd_table *cut = amd_table_create(1, 3);
    unknown->bytes[3] = 10;
    cut->size = 60;
    int gpu = amd_start(AMD_NAVI21, "load_pct=31 temp_c=58");
    const struct amd_table *tables[] = {unknown, cut};
    const char *reasons[] = {"unknown revision 1.10, so only hwmon", "cut short"};
    for (size_t i = 0; i < GG_COUNT(tables); i++) {
        fake_gpu_set(gpu, "%s", amd_table_setting(tables[i]));
        struct table *row = amd_sample("--metrics gpu_load_pct,gpu_temp_c");
        CHECK_EQUAL(VALUE(row, "gpu_load_pct"), 31);
        CHECK_EQUAL(VALUE(row, "gpu_temp_c"), 58);
        CHECK_CONTAINS(amd_probe("throttle_reasons", "reason"), reasons[i]);
    }
}

TEST(a_bc250_gets_its_load_from_the_status_register)
{
    struct amd_table *table = amd_table_create(2, 2);
    amd_table_set(table, "temperature_gfx", 6000);
    amd_start(0x13fe, test_format("apu=1 gfx_version=0x0a0103 fail:gpu_busy_percent=95 "
                                  "lacks=load_pct 0x2004:31=100 %s",
                                  amd_table_setting(table)));
    CHECK_EQUAL(VALUE(amd_sample("--metrics gpu_load_pct"), "gpu_load_pct"), 100);
}

TEST(renoir_has_package_power_and_no_gpu_power)
{
    struct amd_table *table = amd_table_create(2, 2);
    amd_table_set(table, "temperature_gfx", 6000);
    amd_table_set(table, "average_socket_power", 14);
    amd_table_set(table, "average_gfx_activity", 8775);
    amd_start(0x1636, test_format("apu=1 family=142 %s", amd_table_setting(table)));
    struct table *row =
        amd_sample("--metrics gpu_power_w,package_power_w,gpu_load_pct,mem_load_pct");
    CHECK_TEXT(table_text(row, 0, "gpu_power_w"), "");
    CHECK_TEXT(table_text(row, 0, "mem_load_pct"), "");
    CHECK_EQUAL(VALUE(row, "package_power_w"), 14);
    CHECK_EQUAL(VALUE(row, "gpu_load_pct"), 87.75);
    CHECK_CONTAINS(amd_probe("gpu_power_w", "fix"), "package_power_w");
}

TEST(a_picasso_gets_its_load_from_the_status_register)
{
    amd_start(0x15d8, "apu=1 family=142 lacks=gpu_metrics load_pct=100 0x2004:31=0");
    CHECK_EQUAL(VALUE(amd_sample("--metrics gpu_load_pct"), "gpu_load_pct"), 0);
    CHECK_TEXT(amd_probe("gpu_load_pct", "source"), "amd-blocks");
}

TEST(the_default_set_does_not_keep_a_picasso_powered)
{
    int gpu = amd_start(0x15d8, "apu=1 family=142 lacks=gpu_metrics load_pct=100 0x2004:31=0");
    struct process *run = process_run("gpugauge sample --count 1");
    CHECK_TEXT(table_text(table_parse(run->out), 0, "gpu_load_pct"), "");
    CHECK_CONTAINS(run->err, "[fault raven-load]; fix: name it in --metrics");
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "register"), 0);
    struct table *row = amd_sample("--set default --metrics shader_busy_pct");
    CHECK_TEXT(table_text(row, 0, "gpu_load_pct"), "0");
}

TEST(a_steam_deck_has_its_true_clock_and_no_zeros)
{
    struct amd_table *table = amd_table_create(2, 3);
    amd_table_set(table, "temperature_gfx", 6000);
    amd_table_set(table, "current_gfxclk", 1273);
    amd_table_set(table, "average_gfx_power", 6161);
    int gpu = amd_start(
        0x163f, test_format("apu=1 family=144 clock_mhz=1040 %s", amd_table_setting(table)));
    struct process *sample = start_sampling("gpu_clock_mhz,gpu_power_w");
    wait_for_text(sample->out_path, ",1273,6.161\n");
    memset(table->bytes + 4, 0, table->size - 4);
    fake_gpu_set(gpu, "%s", amd_table_setting(table));
    wait_for_text(sample->out_path, ",,\n");
    struct table *rows = stop_sampling(sample);
    for (size_t i = 0; i < rows->rows; i++)
        CHECK(!(table_number(rows, i, "gpu_power_w") < 6));
}

TEST(power_comes_from_whichever_file_the_kernel_has)
{
    amd_start(0x67df, "family=130 power_w=120 lacks=gpu_metrics,power1_average");
    CHECK_EQUAL(VALUE(amd_sample("--metrics gpu_power_w"), "gpu_power_w"), 120);
}

TEST(sensors_come_from_the_ioctl_where_sysfs_lacks_them)
{
    amd_start(AMD_NAVI21, "lacks=gpu_metrics,hwmon,busy_percent,mem_info load_pct=12 power_w=77");
    struct table *row = amd_sample("--metrics gpu_load_pct,gpu_power_w,gpu_temp_c,gpu_clock_mhz,"
                                   "mem_clock_mhz,vram_used_mib,vram_total_mib");
    static const double expected[] = {12, 77, 40, 500, 96, 780, 16368};
    for (size_t i = 0; i < GG_COUNT(expected); i++)
        CHECK_EQUAL(VALUE(row, row->cells[row->columns - GG_COUNT(expected) + i]), expected[i]);
}

TEST(a_sensor_that_sleeps_delays_no_other)
{
    int gpu = amd_start(0x7300, "family=130 lacks=gpu_metrics load_pct=20 "
                                "delay:power1_average=100 delay:pcie_bw=100");
    struct process *sample = start_sampling("gpu_load_pct,gpu_power_w,amd_pcie_rx_packets_hz");
    wait_for_text(sample->out_path, ",20,,\n");
    fake_gpu_set(gpu, "load_pct=70");
    wait_for_text(sample->out_path, ",70,,\n");
}

TEST(busy_and_not_permitted_are_gaps_that_pass)
{
    int gpu = amd_start(AMD_NAVI21, "fail:gpu_metrics=16 throttlers=1");
    struct process *sample = start_sampling("throttle_reasons,vram_used_mib");
    wait_for_text(sample->out_path, ",,780\n");
    fake_gpu_set(gpu, "fail:gpu_metrics=0");
    wait_for_text(sample->out_path, ",power,780\n");
    fake_gpu_set(gpu, "fail:gpu_metrics=1 vram_used_mib=1");
    wait_for_text(sample->out_path, ",,1\n");
    CHECK_TEXT(amd_probe("throttle_reasons", "status"), "gap");
    fake_gpu_set(gpu, "fail:gpu_metrics=0");
    wait_for_text(sample->out_path, ",power,1\n");
}

TEST(a_value_is_the_mean_of_several_readings)
{
    int gpu = amd_start(AMD_NAVI21, NULL);
    uint64_t now_ns = fake_gpu_set(gpu, "load_pct=0");
    for (unsigned i = 0; i < 500; i++)
        fake_gpu_set_at(gpu, now_ns + 70 * GG_MILLISECOND * i, "load_pct=%u", i % 2 * 100);
    double load = VALUE(amd_sample("--interval 1s --metrics gpu_load_pct"), "gpu_load_pct");
    CHECK_THAT(load > 0 && load < 100, "the load is %g", load);
}

TEST(a_sleeping_gpu_is_left_asleep_until_something_else_wakes_it)
{
    int gpu = amd_start(AMD_NAVI21, "unused=1 load_pct=55 0x2004:22=100");
    CHECK_TEXT(amd_probe("gpu_load_pct", "status"), "asleep");
    struct process *sample =
        start_sampling("gpu_load_pct,shader_busy_pct,amd_compute_units,vram_used_mib");
    wait_for_text(sample->out_path, ",,,,780\n");
    CHECK_EQUAL(fake_gpu_waking_accesses(gpu, 0), 0);
    fake_gpu_set(gpu, "unused=0");
    wait_for_text(sample->out_path, ",55,100,60,780\n");
}

TEST(sampling_resumes_after_a_reset_and_survives_an_unplug)
{
    int gpu = amd_start(AMD_NAVI21, "load_pct=55 0x2004:22=100");
    struct process *sample =
        start_sampling("gpu_load_pct,shader_busy_pct,amd_vram_losses,vram_used_mib");
    wait_for_text(sample->out_path, ",55,100,0,780\n");
    fake_gpu_set(gpu, "fail:gpu_metrics=1 fail:ioctl=19");
    wait_for_text(sample->out_path, ",,,,780\n");
    fake_gpu_set(gpu, "fail:gpu_metrics=0 fail:ioctl=0 vram_losses=1");
    wait_for_text(sample->out_path, ",55,100,1,780\n");
    fake_gpu_unplug(gpu);
    wait_for_text(sample->out_path, ",,,,\n");
    wait_for_text(sample->err_path, "cannot read gpu_metrics");
}

TEST(a_sensor_that_fails_for_a_while_is_a_gap)
{
    int gpu = amd_start(AMD_NAVI21, "lacks=gpu_metrics,hwmon temp_c=61");
    struct process *sample = start_sampling("gpu_temp_c");
    wait_for_text(sample->out_path, ",61\n");
    fake_gpu_set(gpu, "firmware_fails=1");
    wait_for_text(sample->err_path, "firmware did not answer");
    fake_gpu_set(gpu, "firmware_fails=0 temp_c=62");
    wait_for_text(sample->out_path, ",62\n");
}

TEST(without_the_render_node_the_fix_is_named_and_sysfs_works)
{
    amd_start(AMD_NAVI21, "fail:node=13 load_pct=9");
    CHECK_CONTAINS(amd_probe("shader_busy_pct", "fix"), "usermod -aG render");
    CHECK_EQUAL(VALUE(amd_sample("--metrics gpu_load_pct,shader_busy_pct"), "gpu_load_pct"), 9);
}

TEST(totals_become_rates_and_the_gpus_clock_is_placed_on_ours)
{
    int gpu = amd_start(0x687f, "family=141 evictions_hz=20000 moved_mib_s=800 timestamp_khz=27000 "
                                "pcie_rx_packets=1234");
    fake_gpu_set_at(gpu, 0, "plugged_ns=1000000000");
    struct table *row =
        amd_sample("--interval 1s --metrics amd_evictions_hz,amd_moved_mib_s,"
                   "amd_timestamp_offset_ns,amd_timestamp_error_ns,amd_pcie_rx_packets_hz");
    CHECK_NEAR(VALUE(row, "amd_evictions_hz"), 20000, 4000);
    CHECK_NEAR(VALUE(row, "amd_moved_mib_s"), 800, 160);
    CHECK_NEAR(VALUE(row, "amd_timestamp_offset_ns"), 1e9,
               VALUE(row, "amd_timestamp_error_ns") + 100);
    CHECK_EQUAL(VALUE(row, "amd_pcie_rx_packets_hz"), 1234);
}

TEST(a_strix_value_is_said_to_stand_for_a_second)
{
    struct process *probe =
        process_run("gpugauge probe --json --root '%s'", test_data_path("sysfs/amd-strixpoint"));
    json_t *metric = test_json_at(test_json(probe->out), "gpus/0/metrics/gpu_load_pct");
    CHECK_EQUAL(test_json_number(json_object_get(metric, "window_s")), 1);
}
