#include "backends/amd/table.h"
#include "tests/support/amd.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RENOIR = 0x1636,
    VAN_GOGH = 0x163f,
    PHOENIX = 0x15bf,
    RAPHAEL = 0x164e,
    STRIX = 0x150e
};
enum {
    BC250 = 0x13fe,
    VEGA20 = 0x66af,
    NAVI33 = 0x7480,
    MI300 = 0x74a1
};
enum {
    POWER = 1,
    THERMAL = 2,
    CURRENT = 4,
    OTHER = 16
};

static struct amd_table *warm_table(unsigned format, unsigned revision)
{
    struct amd_table *table = amd_table_create(format, revision);
    amd_table_set(table, "temperature_hotspot", 50);
    amd_table_set(table, "temperature_gfx", 5000);
    return table;
}

static struct gg_amd_table *decode_with(const struct amd_table *raw, uint16_t id, uint32_t firmware)
{
    struct gg_amd_table *table = test_allocate(sizeof *table);
    REQUIRE(gg_amd_decode_table(raw->bytes, raw->size, id, firmware, table) == GG_AMD_DECODED);
    gg_amd_decode_throttling(table, NULL, 0);
    return table;
}
#define decode(raw, id) decode_with(raw, id, 0)->values

/* By the kernel's names, for a card, for an APU of format 2 and for one of format 3. */
static const struct {
    const char *field;
    enum gg_amd_quantity quantity;
    double factors[3];
} meanings[] = {
    {"temperature_edge", GG_AMD_CHIP_TEMP, {1}},
    {"temperature_hotspot", GG_AMD_HOTSPOT_TEMP, {1}},
    {"temperature_mem", GG_AMD_MEMORY_TEMP, {1}},
    {"temperature_vrgfx", GG_AMD_CORE_REGULATOR_TEMP, {1}},
    {"temperature_vrsoc", GG_AMD_SOC_REGULATOR_TEMP, {1}},
    {"temperature_vrmem", GG_AMD_MEMORY_REGULATOR_TEMP, {1}},
    {"temperature_gfx", GG_AMD_CHIP_TEMP, {0, 0.01, 0.01}},
    {"temperature_soc", GG_AMD_SOC_TEMP, {0, 0.01, 0.01}},
    {"temperature_skin", GG_AMD_SKIN_TEMP, {0, 0, 0.01}},
    {"average_gfx_activity", GG_AMD_LOAD, {1, 0.01, 1}},
    {"average_umc_activity", GG_AMD_MEMORY_LOAD, {1}},
    {"average_mm_activity", GG_AMD_VIDEO_LOAD, {1, 0.01}},
    {"vcn_activity", GG_AMD_VIDEO_LOAD, {1}},
    {"average_vcn_activity", GG_AMD_VIDEO_LOAD, {0, 0, 0.01}},
    {"average_ipu_activity", GG_AMD_NPU_LOAD, {0, 0, 1}},
    {"average_socket_power", GG_AMD_GPU_POWER, {1}},
    {"curr_socket_power", GG_AMD_GPU_POWER, {1}},
    {"average_socket_power", GG_AMD_PACKAGE_POWER, {0, 0.001}},
    {"average_apu_power", GG_AMD_PACKAGE_POWER, {0, 0, 0.001}},
    {"average_gfx_power", GG_AMD_CORE_RAIL_POWER, {0, 0.001}},
    {"average_gfx_power", GG_AMD_GPU_POWER, {0, 0, 0.001}},
    {"average_cpu_power", GG_AMD_CPU_POWER, {0, 0.001}},
    {"average_all_core_power", GG_AMD_CPU_POWER, {0, 0, 0.001}},
    {"average_soc_power", GG_AMD_SOC_POWER, {0, 0.001}},
    {"average_ipu_power", GG_AMD_NPU_POWER, {0, 0, 0.001}},
    {"current_gfxclk", GG_AMD_CLOCK, {1, 1}},
    {"average_gfxclk_frequency", GG_AMD_MEAN_CLOCK, {1, 1, 1}},
    {"current_gfx_maxfreq", GG_AMD_CLOCK_LIMIT, {0, 0, 1}},
    {"current_uclk", GG_AMD_MEMORY_CLOCK, {1, 1}},
    {"average_uclk_frequency", GG_AMD_MEMORY_CLOCK, {0, 0, 1}},
    {"current_socclk", GG_AMD_SOC_CLOCK, {1, 1}},
    {"average_socclk_frequency", GG_AMD_SOC_CLOCK, {0, 0, 1}},
    {"current_fclk", GG_AMD_FABRIC_CLOCK, {0, 1}},
    {"average_fclk_frequency", GG_AMD_FABRIC_CLOCK, {0, 0, 1}},
    {"current_vclk0", GG_AMD_VIDEO_CLOCK, {1}},
    {"current_vclk", GG_AMD_VIDEO_CLOCK, {0, 1}},
    {"average_vclk_frequency", GG_AMD_VIDEO_CLOCK, {0, 0, 1}},
    {"voltage_gfx", GG_AMD_CORE_VOLTAGE, {1}},
    {"voltage_soc", GG_AMD_SOC_VOLTAGE, {1}},
    {"voltage_mem", GG_AMD_MEMORY_VOLTAGE, {1}},
    {"average_gfx_voltage", GG_AMD_CORE_VOLTAGE, {0, 1}},
    {"average_soc_voltage", GG_AMD_SOC_VOLTAGE, {0, 1}},
    {"average_gfx_current", GG_AMD_CORE_CURRENT, {0, 0.001}},
    {"current_fan_speed", GG_AMD_FAN, {1}},
    {"pcie_link_width", GG_AMD_PCIE_LANES, {1}},
    {"pcie_link_speed", GG_AMD_PCIE_SPEED, {0.1}},
    {"average_dram_reads", GG_AMD_DRAM_READ, {0, 0, 1}},
    {"average_dram_writes", GG_AMD_DRAM_WRITE, {0, 0, 1}},
};

static void check_revision(unsigned format, unsigned revision)
{
    static const uint16_t ids[] = {AMD_NAVI21, PHOENIX, STRIX};
    struct amd_table *raw = amd_table_create(format, revision);
    double expected[GG_AMD_QUANTITY_COUNT];
    for (size_t i = 0; i < GG_AMD_QUANTITY_COUNT; i++)
        expected[i] = NAN;
    for (size_t i = 0; i < GG_COUNT(meanings); i++) {
        double factor = meanings[i].factors[format - 1];
        if (factor > 0 && amd_table_set(raw, meanings[i].field, 20 + i))
            expected[meanings[i].quantity] = (double)(20 + i) * factor;
    }
    bool is_instinct = format == 1 && revision >= 4;
    if (amd_table_set(raw, "energy_accumulator", 7 << 16) && is_instinct)
        expected[GG_AMD_ENERGY] = 7;
    if (amd_table_set(raw, "throttle_status", 0x10000) && !is_instinct)
        expected[GG_AMD_THROTTLE_WORD] = 0x10000;
    const double *values = decode(raw, ids[format - 1]);
    for (size_t i = 0; i < GG_AMD_THROTTLE_REASONS; i++)
        CHECK_THAT(isnan(expected[i]) ? isnan(values[i]) : fabs(values[i] - expected[i]) < 1e-9,
                   "%u.%u: quantity %zu is %g, not %g", format, revision, i, values[i],
                   expected[i]);
}

TEST(every_fixed_revision_follows_the_kernels_layout)
{
    for (unsigned revision = 0; revision <= 8; revision++)
        check_revision(1, revision);
    for (unsigned revision = 0; revision <= 4; revision++)
        check_revision(2, revision);
    check_revision(3, 0);
}

static void add_attribute(struct amd_table *table, unsigned id, unsigned type, size_t count,
                          const uint64_t *values)
{
    uint64_t tag = count | id << 10 | type << 20;
    for (size_t i = 0; i < 8; i++)
        table->bytes[table->size++] = (uint8_t)(tag >> 8 * i);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < 1U << type / 2; j++)
            table->bytes[table->size++] = (uint8_t)(values[i] >> 8 * j);
    }
    table->bytes[4]++;
}

static struct amd_table *self_describing_table(void)
{
    struct amd_table *table = test_allocate(sizeof *table);
    *table = (struct amd_table){.size = 8, .bytes = {0, 0, 1, 9}};
    add_attribute(table, 900, 0, 3, (uint64_t[]){1, 2, 3});
    add_attribute(table, 0, 2, 1, (uint64_t[]){61});
    add_attribute(table, 1, 3, 1, (uint64_t[]){(uint64_t)-5});
    add_attribute(table, 3, 4, 1, (uint64_t[]){70000});
    add_attribute(table, 4, 2, 1, (uint64_t[]){0xffff});
    add_attribute(table, 7, 6, 1, (uint64_t[]){UINT64_C(1) << 40});
    add_attribute(table, 33, 2, 3, (uint64_t[]){2000, 2100, 0xffff});
    return table;
}

TEST(revision_1_9_is_read_by_its_tags)
{
    struct amd_table *raw = self_describing_table();
    const double *values = decode(raw, MI300);
    CHECK_EQUAL(values[GG_AMD_HOTSPOT_TEMP], 61);
    CHECK_EQUAL(values[GG_AMD_MEMORY_TEMP], -5);
    CHECK_EQUAL(values[GG_AMD_GPU_POWER], 70000);
    CHECK_EQUAL(values[GG_AMD_ENERGY], 1 << 24);
    CHECK_EQUAL(values[GG_AMD_CLOCK], 2050);
    CHECK(isnan(values[GG_AMD_LOAD]));
}

/* Exact sizes, so that a sanitizer sees a read past the end. */
static enum gg_amd_decode_result decode_copy(const uint8_t *bytes, size_t size,
                                             struct gg_amd_table *table)
{
    uint8_t *copy = malloc(size + !size);
    memcpy(copy, bytes, size);
    enum gg_amd_decode_result verdict = gg_amd_decode_table(copy, size, MI300, 0, table);
    free(copy);
    return verdict;
}

TEST(a_table_cut_anywhere_is_refused)
{
    const struct amd_table *raws[] = {self_describing_table(), warm_table(1, 3), warm_table(3, 0)};
    struct gg_amd_table table;
    for (size_t i = 0; i < GG_COUNT(raws); i++) {
        for (size_t size = 0; size < raws[i]->size; size++)
            CHECK_EQUAL(decode_copy(raws[i]->bytes, size, &table), GG_AMD_WRONG_SIZE);
    }
}

TEST(damaged_tables_never_give_a_load_past_100)
{
    const struct amd_table *raws[] = {self_describing_table(), warm_table(1, 3), warm_table(2, 4)};
    size_t loads = 0;
    for (size_t round = 0; round < 20000; round++) {
        struct amd_table raw = *raws[round % GG_COUNT(raws)];
        for (uint64_t left = 1 + test_random() % 40; left > 0; left--)
            raw.bytes[test_random() % raw.size] = (uint8_t)(test_random() % 3 ? 0 : test_random());
        struct gg_amd_table table;
        if (decode_copy(raw.bytes, raw.size, &table) != GG_AMD_DECODED)
            continue;
        gg_amd_decode_throttling(&table, &table, 0);
        loads += table.values[GG_AMD_LOAD] >= 0;
        REQUIRE(!(table.values[GG_AMD_LOAD] > 100));
    }
    CHECK(loads > 0);
}

static void check_bare_table(const char *tree, uint16_t id, double reasons)
{
    static const struct {
        const char *key;
        enum gg_amd_quantity quantity;
    } keys[] = {
        {"load_pct", GG_AMD_LOAD},         {"power_w", GG_AMD_GPU_POWER},
        {"gfx_power_w", GG_AMD_GPU_POWER}, {"cpu_power_w", GG_AMD_CPU_POWER},
        {"gfxclk_mhz", GG_AMD_CLOCK},      {"uclk_mhz", GG_AMD_MEMORY_CLOCK},
        {"temp_c", GG_AMD_CHIP_TEMP},      {"gpu_temp_c", GG_AMD_CHIP_TEMP},
        {"soc_temp_c", GG_AMD_SOC_TEMP},
    };
    char *folder = test_data_path(test_format("sysfs/%s", tree));
    REQUIRE(CHECK_EXIT(process_run("cp '%s'/sys/class/drm/*/device/gpu_metrics bare", folder), 0));
    struct amd_table raw;
    FILE *file = fopen("bare", "rb");
    REQUIRE(file);
    raw.size = fread(raw.bytes, 1, sizeof raw.bytes, file);
    fclose(file);
    const double *values = decode(&raw, id);
    json_t *expected = test_json(test_read(test_format("%s/expected.json", folder)));
    size_t checked = 0;
    for (size_t i = 0; i < GG_COUNT(keys); i++) {
        json_t *value =
            test_json_at(expected, test_format("upstream_test_expects/%s", keys[i].key));
        /* MangoHud drops the fraction of a degree. */
        if (value)
            checked += CHECK_NEAR(values[keys[i].quantity], json_number_value(value),
                                  strstr(keys[i].key, "temp") ? 0.99 : 1e-9);
    }
    CHECK(checked >= 5);
    CHECK_NEAR(values[id == VAN_GOGH ? GG_AMD_PACKAGE_POWER : GG_AMD_GPU_POWER],
               test_json_number(test_json_at(expected, "values/socket_power_w")), 1e-9);
    CHECK_EQUAL(values[GG_AMD_THROTTLE_REASONS], reasons);
}

TEST(a_bare_table_of_a_card_agrees_with_mangohud)
{
    check_bare_table("amd-mangohud-dgpu", 0, 0);
}

TEST(a_bare_table_of_an_apu_agrees_with_mangohud)
{
    check_bare_table("amd-mangohud-apu", VAN_GOGH, POWER);
}

TEST(all_ones_is_absent_before_scaling)
{
    const double *values = decode(warm_table(2, 2), RENOIR);
    for (size_t i = 0; i < GG_AMD_QUANTITY_COUNT; i++)
        CHECK_THAT(isnan(values[i]) == (i != GG_AMD_CHIP_TEMP), "quantity %zu", i);
}

TEST(units_follow_the_chip_and_its_firmware)
{
    static const struct {
        uint16_t id;
        uint32_t firmware;
        unsigned format, revision;
        double load, power;
    } cases[] = {
        {PHOENIX, 0, 2, 1, 0.79, 0.025},
        {RAPHAEL, 0, 2, 1, 0.79, 25},
        {RENOIR, 0, 2, 2, 0.79, 25},
        {RENOIR, 0x373200, 2, 2, 0.79, 25},
        {RENOIR, 0x373100, 2, 2, 0.79, 0.025},
        {VAN_GOGH, 0, 2, 3, 79, 0.025},
        {0x1435, 0, 2, 4, -1, 0.025},
        {BC250, 0, 2, 2, -1, 0.025},
        {STRIX, 0x5d4601, 3, 0, 79, 0.025},
        {STRIX, 0x5d4600, 3, 0, 0.79, 0.025},
        {0x1999, 0, 2, 1, -1, -1},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct amd_table *raw = warm_table(cases[i].format, cases[i].revision);
        amd_table_set(raw, "average_gfx_activity", 79);
        amd_table_set(raw, "average_socket_power", 25);
        amd_table_set(raw, "average_apu_power", 25);
        amd_table_set(raw, "current_gfxclk", 800);
        const double *values = decode_with(raw, cases[i].id, cases[i].firmware)->values;
        /* fmax gives -1 for an absent value. */
        CHECK_NEAR(fmax(values[GG_AMD_LOAD], -1), cases[i].load, 1e-9);
        CHECK_NEAR(fmax(values[GG_AMD_PACKAGE_POWER], -1), cases[i].power, 1e-9);
    }
}

TEST(the_first_steam_deck_firmware_counts_hundredths)
{
    struct amd_table *raw = warm_table(2, 2);
    amd_table_set(raw, "average_gfx_activity", 8775);
    CHECK_NEAR(decode(raw, VAN_GOGH)[GG_AMD_LOAD], 87.75, 1e-9);
}

TEST(vega_20_is_read_as_revision_1_0)
{
    struct amd_table *raw = warm_table(1, 0);
    amd_table_set(raw, "average_gfx_activity", 42);
    CHECK_EQUAL(decode(raw, VEGA20)[GG_AMD_LOAD], 42);
}

TEST(the_hotspot_bit_of_rdna3_counts_only_near_the_limit)
{
    struct amd_table *raw = warm_table(1, 3);
    amd_table_set(raw, "indep_throttle_status", UINT64_C(1) << 36 | 1);
    amd_table_set(raw, "temperature_hotspot", 95);
    CHECK_EQUAL(decode(raw, AMD_NAVI21)[GG_AMD_THROTTLE_REASONS], POWER | THERMAL);
    struct gg_amd_table *table = decode_with(raw, NAVI33, 0);
    gg_amd_decode_throttling(table, NULL, 110);
    CHECK_EQUAL(table->values[GG_AMD_THROTTLE_REASONS], POWER);
    gg_amd_decode_throttling(table, NULL, 100);
    CHECK_EQUAL(table->values[GG_AMD_THROTTLE_REASONS], POWER | THERMAL);
}

TEST(each_throttler_has_its_reason)
{
    for (unsigned bit = 0; bit < 64; bit++) {
        struct amd_table *raw = warm_table(1, 3);
        amd_table_set(raw, "indep_throttle_status", UINT64_C(1) << bit);
        unsigned reason = bit < 8                  ? POWER
                          : bit == 21 || bit == 33 ? 0
                          : bit >= 16 && bit < 24  ? CURRENT
                          : bit >= 32 && bit < 48  ? THERMAL
                                                   : OTHER;
        CHECK_EQUAL(decode(raw, AMD_NAVI21)[GG_AMD_THROTTLE_REASONS], reason);
        CHECK(decode(raw, AMD_NAVI21)[GG_AMD_THROTTLERS] > 0);
    }
}

TEST(a_chips_own_throttle_word_is_read_only_where_its_bits_are_known)
{
    struct amd_table *raw = warm_table(2, 1);
    amd_table_set(raw, "throttle_status", 1 << 1 | 1 << 12);
    CHECK_EQUAL(decode(raw, PHOENIX)[GG_AMD_THROTTLE_REASONS], POWER | CURRENT);
    CHECK(isnan(decode(raw, 0x1999)[GG_AMD_THROTTLE_REASONS]));
}

TEST(a_residency_that_grows_means_throttling)
{
    static const struct {
        unsigned format, revision;
        const char *field;
        double reason;
    } cases[] = {
        {3, 0, "throttle_residency_spl", POWER},  {3, 0, "throttle_residency_fppt", POWER},
        {3, 0, "throttle_residency_sppt", POWER}, {3, 0, "throttle_residency_thm_gfx", THERMAL},
        {3, 0, "throttle_residency_thm_core", 0}, {3, 0, "throttle_residency_prochot", THERMAL},
        {1, 6, "ppt_residency_acc", POWER},       {1, 6, "hbm_thm_residency_acc", THERMAL},
        {1, 8, "ppt_residency_acc", POWER},       {1, 7, "prochot_residency_acc", THERMAL},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct amd_table *raw = warm_table(cases[i].format, cases[i].revision);
        REQUIRE(amd_table_set(raw, cases[i].field, 100));
        struct gg_amd_table *before = decode_with(raw, 0, 0);
        amd_table_set(raw, cases[i].field, 130);
        struct gg_amd_table *after = decode_with(raw, 0, 0);
        CHECK(isnan(after->values[GG_AMD_THROTTLE_REASONS]));
        gg_amd_decode_throttling(after, before, 0);
        CHECK_EQUAL(after->values[GG_AMD_THROTTLE_REASONS], cases[i].reason);
        gg_amd_decode_throttling(before, after, 0);
        CHECK_EQUAL(before->values[GG_AMD_THROTTLE_REASONS], 0);
    }
}
