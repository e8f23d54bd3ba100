/* What depends on an AMD chip's generation, on the fake kernel. */
#include "tests/support/amd.h"

#define UNLISTED_ID 0x7fff

static void set_version(int gpu, const char *major, const char *minor)
{
    test_write(fake_gpu_path(gpu, "ip_discovery/die/0/11/0/major"), major);
    test_write(fake_gpu_path(gpu, "ip_discovery/die/0/11/0/minor"), minor);
}

static char *apu_table_setting(void)
{
    struct amd_table *table = amd_table_create(3, 0);
    amd_table_set(table, "temperature_gfx", 5000);
    amd_table_set(table, "average_apu_power", 25000);
    amd_table_set(table, "average_dgpu_power", 80000);
    amd_table_set(table, "average_socket_power", 105000);
    return test_format("apu=1 %s", amd_table_setting(table));
}

TEST(an_apu_s_package_power_leaves_the_discrete_gpu_out)
{
    amd_start(0x150e, apu_table_setting());
    CHECK_EQUAL(table_number(amd_sample("--metrics package_power_w"), 0, "package_power_w"), 25);
}

static double window_s(void)
{
    json_t *report = test_json(process_run("gpugauge probe --json")->out);
    return test_json_number(test_json_at(report, "gpus/0/metrics/package_power_w/window_s"));
}

TEST(an_apu_after_strix_is_smoothed_whatever_its_id)
{
    int gpu = amd_start(UNLISTED_ID, apu_table_setting());
    set_version(gpu, "11", "7");
    CHECK_EQUAL(window_s(), 1);
    set_version(gpu, "11", "0");
    CHECK(window_s() < 1);
}

TEST(an_rdna3_clock_may_pass_the_driver_s_maximum)
{
    amd_start(0x744c, "family=145 gfx_version=0x0b0000 clock_mhz=3000");
    struct table *row = amd_sample("--metrics gpu_clock_mhz,gpu_clock_max_mhz");
    CHECK_EQUAL(table_number(row, 0, "gpu_clock_mhz"), 3000);
    CHECK_EQUAL(table_number(row, 0, "gpu_clock_max_mhz"), 2371);
}

TEST(the_generation_decides_on_radvs_counters_and_wakes_no_gpu)
{
    static const char *const cases[][4] = {
        {"9", "4", "unsupported", "only on RDNA 2 and 3"},
        {"10", "1", "unsupported", "only on RDNA 2 and 3"},
        {"10", "3", "needs_game", "on a running program"},
        {"11", "0", "needs_game", "needs Mesa 26.2"},
        {"11", "5", "needs_game", "needs Mesa 26.2"},
        {"12", "0", "unsupported", "only on RDNA 2 and 3"},
        {"13", "0", "needs_game", "may lack"},
        {"junk", "0", "needs_game", "may lack"},
    };
    int gpu = amd_start(UNLISTED_ID, "unused=1 autosuspend_s=0");
    REQUIRE(strcmp(amd_probe("gpu_temp_c", "status"), "asleep") == 0);
    uint64_t begin_ns = fake_gpu_set(gpu, "load_pct=0");
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        set_version(gpu, cases[i][0], cases[i][1]);
        CHECK_TEXT(amd_probe("waves", "status"), cases[i][2]);
        CHECK_CONTAINS(amd_probe("waves", "reason"), cases[i][3]);
    }
    set_version(gpu, "11", "0");
    CHECK_TEXT(amd_probe("shader_instructions", "status"), "unsupported");
    CHECK_EQUAL(fake_gpu_waking_accesses(gpu, begin_ns), 0);
}
