/* The status registers, on the fake kernel. */
#include "tests/support/amd.h"

#include <math.h>
#include <stdlib.h>

#define VALUE(row, metric) table_number(row, 0, metric)
#define NONE (-1)
#define UNLISTED_ID 0x7fff

static const char *const chips[] = {"pitcairn", "bonaire", "polaris10", "vega10",
                                    "renoir",   "navi10",  "navi21",    "vangogh",
                                    "navi31",   "strix1",  "gfx1201"};

/* From the kernel's *_sh_mask.h, a bit for each chip above. */
/* clang-format off */
#define EVERYWHERE(bit) {bit, bit, bit, bit, bit, bit, bit, bit, bit, bit, bit}
static const struct {
    const char *metric;
    unsigned offset;
    int bits[GG_COUNT(chips)];
} blocks[] = {
    {"pipeline_busy_pct", 0x2004, EVERYWHERE(31)},
    {"shader_busy_pct", 0x2004, EVERYWHERE(22)},
    {"texture_busy_pct", 0x2004, EVERYWHERE(14)},
    {"geometry_busy_pct", 0x2004, {17, 17, 17, 17, 17, 21, 21, 21, 21, 21, 21}},
    {"primitive_busy_pct", 0x2004, EVERYWHERE(25)},
    {"raster_busy_pct", 0x2004, EVERYWHERE(24)},
    {"shader_export_busy_pct", 0x2004, EVERYWHERE(20)},
    {"depth_busy_pct", 0x2004, EVERYWHERE(26)},
    {"color_busy_pct", 0x2004, EVERYWHERE(30)},
    {"command_busy_pct", 0x2004, EVERYWHERE(29)},
    {"texture_cache_busy_pct", 0x2002, {9, 25, 25, 25, 25, 25, 27, 27, 27, 27, 27}},
    {"translation_busy_pct", 0x2002, {NONE, NONE, NONE, 15, 15, 15, 15, 15, 15, 15, 15}},
    {"memory_arbiter_busy_pct", 0x2002, {NONE, NONE, NONE, 16, 16, 16, 16, 16, 16, 16, 16}},
    {"compute_queue_busy_pct", 0x2002, {NONE, 29, 29, 29, 29, 29, 29, 29, 29, 29, 29}},
    {"copy_engine_busy_pct", 0x2002, {NONE, NONE, NONE, NONE, NONE, 21, 21, 21, 21, 21, 21}},
    {"cache_flush_busy_pct", 0x21a0, EVERYWHERE(21)},
    {"command_dma_busy_pct", 0x21a0, EVERYWHERE(22)},
};
/* clang-format on */

/* Each bit is busy for a share of its own, so a block's figure tells which bit was read. */
static double share_of(int bit)
{
    return 3 * (bit + 1);
}

static void plant_every_bit(int gpu)
{
    for (int bit = 0; bit < 32; bit++)
        fake_gpu_set(gpu, "0x2004:%d=%g 0x2002:%d=%g 0x21a0:%d=%g", bit, share_of(bit) * (bit > 0),
                     bit, share_of(bit) * (bit > 0), bit, share_of(bit) * (bit > 0));
}

/* Longer on a busy machine, where fewer readings fit in. */
static struct table *sample_blocks(const char *more)
{
    const char *metrics = "pipeline_samples";
    for (size_t i = 0; i < GG_COUNT(blocks); i++)
        metrics = test_format("%s,%s", metrics, blocks[i].metric);
    for (unsigned ms = 400;; ms *= 2) {
        struct table *row = amd_sample("--interval %ums --metrics %s%s", ms, metrics, more);
        if (VALUE(row, "pipeline_samples") >= 250)
            return row;
        REQUIRE(ms < 20000);
    }
}

TEST(each_generation_has_its_own_bits)
{
    int gpu = amd_start(AMD_NAVI21, NULL);
    plant_every_bit(gpu);
    for (size_t chip = 0; chip < GG_COUNT(chips); chip++) {
        fake_gpu_set(gpu, "%s", amd_real_chip(chips[chip]));
        struct table *row = sample_blocks("");
        for (size_t i = 0; i < GG_COUNT(blocks); i++) {
            int bit = blocks[i].bits[chip];
            double share = VALUE(row, blocks[i].metric);
            CHECK_THAT(bit == NONE ? isnan(share) : fabs(share - share_of(bit)) < 1.5,
                       "%s: %s is %g", chips[chip], blocks[i].metric, share);
        }
    }
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "errno="), 0);
}

TEST(a_bit_is_left_out_where_the_generation_is_unknown)
{
    int gpu = amd_start(UNLISTED_ID, "gfx_version=0 0x2002:27=100 0x2004:22=100");
    struct table *row = amd_sample("--set pipeline");
    CHECK_EQUAL(VALUE(row, "shader_busy_pct"), 100);
    CHECK_TEXT(table_text(row, 0, "texture_cache_busy_pct"), "");
    test_write(fake_gpu_path(gpu, "ip_discovery/die/0/11/0/major"), "10\n");
    test_write(fake_gpu_path(gpu, "ip_discovery/die/0/11/0/minor"), "3\n");
    CHECK_EQUAL(VALUE(amd_sample("--set pipeline"), "texture_cache_busy_pct"), 100);
    fake_gpu_set(gpu, "family=170");
    CHECK_CONTAINS(amd_probe("shader_busy_pct", "reason"), "family 170");
}

TEST(a_compute_only_chip_has_no_idle_graphics_blocks)
{
    int gpu = amd_start(0x740c, "family=141 gfx_version=0x090402 compute_only=1 0x2004:22=100");
    struct table *row = amd_sample("--set pipeline");
    CHECK_EQUAL(VALUE(row, "shader_busy_pct"), 100);
    CHECK_TEXT(table_text(row, 0, "geometry_busy_pct"), "");
    CHECK_TEXT(table_text(row, 0, "raster_busy_pct"), "");
    CHECK_TEXT(table_text(row, 0, "color_busy_pct"), "");
    fake_gpu_set(gpu, "family=152 gfx_version=0x0c0100");
    CHECK_TEXT(table_text(amd_sample("--set pipeline"), 0, "memory_arbiter_busy_pct"), "");
    /* RDNA4 with user queues alone has no graphics ring either. */
    fake_gpu_set(gpu, "gfx_version=0x0c0001 0x2004:30=100");
    CHECK_EQUAL(VALUE(amd_sample("--set pipeline"), "color_busy_pct"), 100);
}

static double radeontop_figure(const char *line, const char *name)
{
    const char *found = strstr(line, test_format(", %s ", name));
    REQUIRE(found);
    return strtod(found + strlen(name) + 3, NULL);
}

static void compare_with_radeontop(int gpu)
{
    static const struct {
        const char *name, *metric;
        int bit;
    } shown[] = {
        {"gpu", "pipeline_busy_pct", 31}, {"vgt", "geometry_busy_pct", 17},
        {"ta", "texture_busy_pct", 14},   {"sx", "shader_export_busy_pct", 20},
        {"spi", "shader_busy_pct", 22},   {"sc", "raster_busy_pct", 24},
        {"pa", "primitive_busy_pct", 25}, {"db", "depth_busy_pct", 26},
        {"cb", "color_busy_pct", 30},
    };
    require_program("radeontop");
    plant_every_bit(gpu);
    struct process *radeontop = process_run("radeontop --ticks 300 --limit 1 --dump -");
    REQUIRE(CHECK_EXIT(radeontop, 0));
    struct table *row = sample_blocks(",vram_used_pct,gtt_used_mib,gtt_total_mib");
    for (size_t i = 0; i < GG_COUNT(shown); i++) {
        double theirs = radeontop_figure(radeontop->out, shown[i].name);
        CHECK_NEAR(theirs, share_of(shown[i].bit), 1.5);
        CHECK_NEAR(VALUE(row, shown[i].metric), theirs, 2);
    }
    CHECK_NEAR(VALUE(row, "vram_used_pct"), radeontop_figure(radeontop->out, "vram"), 0.01);
    CHECK_NEAR(100 * VALUE(row, "gtt_used_mib") / VALUE(row, "gtt_total_mib"),
               radeontop_figure(radeontop->out, "gtt"), 0.01);
}

TEST(radeontop_reads_the_planted_load_from_amdgpu_and_agrees)
{
    compare_with_radeontop(amd_start(0x67df, "family=130 lacks=gpu_metrics"));
}

TEST(radeontop_reads_the_planted_load_from_radeon_and_agrees)
{
    fake_kernel_start();
    compare_with_radeontop(fake_gpu_plug("radeon", "0000:01:00.0", 0x1002, 0x6818, NULL));
}

TEST(before_gcn_there_is_only_the_load)
{
    fake_kernel_start();
    fake_gpu_plug("radeon", "0000:01:00.0", 0x1002, 0x68b8, "generation=5 0x2004:31=100");
    struct table *row =
        amd_sample("--metrics gpu_load_pct,texture_busy_pct,mem_clock_mhz,gpu_temp_c");
    CHECK_EQUAL(VALUE(row, "gpu_load_pct"), 100);
    CHECK_EQUAL(VALUE(row, "mem_clock_mhz"), 96);
    CHECK_EQUAL(VALUE(row, "gpu_temp_c"), 40);
    CHECK_TEXT(table_text(row, 0, "texture_busy_pct"), "");
}

TEST(a_powered_down_gpu_is_not_fully_busy)
{
    int gpu = amd_start(AMD_NAVI21, "powered_off=1");
    CHECK_TEXT(table_text(amd_sample("--set pipeline"), 0, "shader_busy_pct"), "");
    CHECK(fake_gpu_accesses(gpu, 0, "register") > 0);
}

TEST(registers_are_read_only_on_demand_and_nothing_is_submitted_or_written)
{
    int gpu = amd_start(AMD_NAVI21, "lacks=gpu_metrics,busy_percent,load_pct");
    CHECK_TEXT(amd_probe("shader_busy_pct", "method"), "sampled");
    amd_sample("--set default");
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "register"), 0);
    amd_sample("--metrics shader_busy_pct");
    CHECK(fake_gpu_accesses(gpu, 0, "register 0x2004") > 0);
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, "register"),
                fake_gpu_accesses(gpu, 0, "register 0x2004"));
    CHECK_EQUAL(fake_gpu_accesses(gpu, 0, " command") + fake_gpu_accesses(gpu, 0, " write "), 0);
}

TEST(real_chips_describe_themselves_without_false_maximums)
{
    static const struct {
        const char *chip, *max_clock;
        double units;
    } cases[] = {{"navi31", "2371", 96}, {"raphael_mendocino", "", 2}, {"vangogh", "", 8}};
    int gpu = amd_start(AMD_NAVI21, NULL);
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        fake_gpu_set(gpu, "%s", amd_real_chip(cases[i].chip));
        struct table *row = amd_sample("--metrics gpu_clock_max_mhz,amd_compute_units");
        CHECK_TEXT(table_text(row, 0, "gpu_clock_max_mhz"), cases[i].max_clock);
        CHECK_EQUAL(VALUE(row, "amd_compute_units"), cases[i].units);
    }
}
