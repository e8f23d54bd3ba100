/* The layouts that Intel's decoder lacks, the clock, configs and the table of GPUs. */
#include "backends/intel/oa-driver.h"
#include "backends/intel/xe-abi.h"
#include "tests/support/test.h"

#include <math.h>

#if __has_include(<drm/xe_drm.h>)
#include <drm/xe_drm.h>
#endif

struct field {
    size_t slot, count, offset, size;
};

/* The reports lie at odd addresses, and about half of the fields wrap. */
static void check_layout(const struct gg_oa_layout *layout, const struct field *fields,
                         size_t count)
{
    uint8_t reports[2][GG_OA_MAX_REPORT_SIZE + 2];
    uint64_t totals[GG_OA_SLOTS] = {0}, expected[GG_OA_SLOTS] = {0};
    for (int round = 0; round < 50; round++) {
        for (size_t i = 0; i < sizeof reports; i++)
            reports[i % 2][i / 2] = (uint8_t)test_random();
        for (const struct field *field = fields; field < fields + count; field++) {
            for (size_t i = 0; i < field->count; i++) {
                uint64_t growth = test_random() >> (64 - 8 * field->size);
                uint64_t before = test_random(), after = before + growth;
                memcpy(&reports[0][1 + field->offset + i * field->size], &before, field->size);
                memcpy(&reports[1][1 + field->offset + i * field->size], &after, field->size);
                expected[field->slot + i] += growth;
                CHECK(gg_oa_layout_has(layout, field->slot + i));
            }
        }
        layout->accumulate(totals, &reports[0][1], &reports[1][1]);
    }
    for (size_t slot = 0; slot < GG_OA_SLOTS; slot++)
        CHECK_THAT(totals[slot] == expected[slot], "%s differs", gg_oa_counters[slot].name);
}

TEST(xe2_reports_add_up_across_wraps)
{
    static const struct field fields[] = {
        {GG_OA_TICKS, 1, 8, 7}, {GG_OA_CLOCKS, 1, 24, 8}, {GG_OA_PEC, 64, 32, 8}};
    check_layout(gg_oa_layout_of(gg_intel_find_platform(0x64a0), false), fields, GG_COUNT(fields));
}

TEST(media_reports_add_up_across_wraps)
{
    static const struct field fields[] = {{GG_OA_TICKS, 1, 8, 7},
                                          {GG_OA_CLOCKS, 1, 24, 8},
                                          {GG_OA_A, 8, 32, 4},
                                          {GG_OA_B, 8, 64, 4},
                                          {GG_OA_C, 8, 96, 4}};
    check_layout(gg_oa_layout_of(gg_intel_find_platform(0x7d55), true), fields, GG_COUNT(fields));
}

#define HZ 19200000
#define START_NS (1000 * GG_SECOND)

static uint64_t ticks_at(uint64_t ns, double drift)
{
    return UINT32_MAX - HZ + (uint64_t)((double)(ns - START_NS) * HZ / 1e9 * (1 + drift));
}

/* For ten minutes, so that the timestamp wraps three times. One pair in ten is read across a
 * preemption. */
TEST(the_clock_follows_drift_through_noise)
{
    for (int ppm = -1000; ppm <= 1000; ppm += 500) {
        struct gg_oa_clock clock;
        gg_oa_clock_init(&clock, HZ);
        double worst_ns = 0;
        for (uint64_t now = START_NS; now < START_NS + 600 * GG_SECOND;
             now += 20 * GG_MILLISECOND) {
            if (gg_oa_clock_wants_pair(&clock, now)) {
                uint64_t noise = test_random() % 10 ? 5000 : 5000000;
                uint64_t read_ns = now - noise + test_random() % (2 * noise);
                CHECK(gg_oa_clock_add_pair(
                    &clock, (struct gg_oa_clock_pair){ticks_at(now, ppm / 1e6), read_ns, noise}));
            }
            uint64_t then = now - 15 * GG_MILLISECOND;
            if (now > START_NS + 2 * GG_SECOND)
                worst_ns = fmax(worst_ns, fabs((double)gg_oa_clock_to_ns(
                                                   &clock, (uint32_t)ticks_at(then, ppm / 1e6)) -
                                               (double)then));
        }
        CHECK_THAT(worst_ns < 25000, "at %d ppm a report was %g ns off", ppm, worst_ns);
    }
}

TEST(the_clock_tells_a_jump_from_a_long_pause)
{
    struct gg_oa_clock clock;
    gg_oa_clock_init(&clock, HZ);
    uint64_t later = START_NS + 1000 * GG_SECOND;
    CHECK(gg_oa_clock_add_pair(&clock,
                               (struct gg_oa_clock_pair){ticks_at(START_NS, 0), START_NS, 0}));
    CHECK(gg_oa_clock_add_pair(&clock, (struct gg_oa_clock_pair){ticks_at(later, 0), later, 0}));
    CHECK_NEAR(gg_oa_clock_to_ns(&clock, (uint32_t)ticks_at(later - 150 * GG_SECOND, 0)),
               later - 150 * GG_SECOND, 200);
    CHECK(!gg_oa_clock_add_pair(&clock, (struct gg_oa_clock_pair){77, later + GG_SECOND, 0}));
    CHECK_NEAR(gg_oa_clock_to_ns(&clock, 77 + HZ), later + 2 * GG_SECOND, 1);
}

/* `lines` holds keys and values in turn, then NULL. */
static struct gg_oa_program *build(char *const *lines)
{
    struct gg_config_entry entries[8];
    struct gg_config config = {.entries = entries};
    for (; *lines; lines += 2)
        entries[config.entry_count++] = (struct gg_config_entry){lines[0], lines[1]};
    struct gg_oa_hardware hardware = {.platform = gg_intel_find_platform(0x9a49),
                                      .subslice_mask = 0x5};
    struct gg_oa_program *program = test_allocate(sizeof *program);
    return gg_oa_program_build(program, &config, &hardware) ? program : NULL;
}

TEST(writes_keep_their_order_and_name_the_config)
{
    struct gg_oa_program *one =
        build((char *[]){"flex", "5=6", "mux", "1=0x10, 1 = 0X10", "when", "oa.subslice_mask & 2",
                         "mux", "9=9", "when", "oa.subslice_mask & 4", "boolean", "3=4", NULL});
    REQUIRE(one);
    static const struct gg_oa_write expected[] = {{1, 16}, {1, 16}, {3, 4}, {5, 6}};
    CHECK(one->write_count == 4 && memcmp(one->writes, expected, sizeof expected) == 0);
    struct gg_oa_program *same =
        build((char *[]){"mux", "1=16 1=16", "boolean", "3=4", "flex", "5=6", NULL});
    struct gg_oa_program *other = build((char *[]){"mux", "1=16 1=16 3=4", "flex", "5=6", NULL});
    REQUIRE(same && other);
    CHECK_TEXT(one->uuid, same->uuid);
    CHECK(strcmp(one->uuid, other->uuid) != 0 && strlen(other->uuid) == 36);
}

TEST(faulty_configs_say_why)
{
    static char *const cases[][3] = {
        {"mux", "1", "not ADDRESS=VALUE"},        {"mux", "1=", "not ADDRESS=VALUE"},
        {"mux", "1=-1", "not ADDRESS=VALUE"},     {"mux", "1=0x100000000", "32 bits"},
        {"flux", "1=1", "'flux' is no key"},      {"unit", "video", "render or media"},
        {"group", "oa.eus", "no A, B, C or PEC"}, {"group", "", "no A, B, C or PEC"},
        {"when", "oa.a1", "does not follow"},     {"when", "0", "writes no register"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        CHECK(!build((char *[]){cases[i][0], cases[i][1], "mux", "1=1", NULL}));
        CHECK_CONTAINS(gpugauge_last_error(), cases[i][2]);
    }
}

TEST(neighbouring_device_ids_get_their_own_chipsets)
{
    static const struct {
        uint16_t id;
        const char *chipset;
    } cases[] = {
        {0x0166, ""},       {0x0a84, "bxt"},    {0x1915, "sklgt1"}, {0x1916, "sklgt2"},
        {0x5917, "kblgt2"}, {0x3ea2, "cflgt3"}, {0x3ea3, "cflgt2"}, {0x9bac, "cflgt1"},
        {0x9a78, "tglgt2"}, {0x56c0, "acmgt3"}, {0x56c1, "acmgt1"}, {0xfd80, "ptl"},
        {0xffff, ""},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        const struct gg_intel_platform *platform = gg_intel_find_platform(cases[i].id);
        CHECK_TEXT(platform ? platform->chipset : "", cases[i].chipset);
    }
}

static struct gg_oa_hardware parse_topology(const uint8_t *answer, size_t size)
{
    struct gg_oa_hardware hardware = {.platform = gg_intel_find_platform(0x1616)};
    gg_i915_parse_topology(&hardware, answer, size);
    return hardware;
}

/* Set bits behind the end would count as EUs. The exact copy is for AddressSanitizer. */
TEST(a_damaged_topology_is_not_read_past_its_end)
{
    size_t with_eus = 0;
    for (int round = 0; round < 2000; round++) {
        const size_t size = test_random() % 64;
        uint8_t then_zeros[4096] = {0}, then_ones[sizeof then_zeros];
        for (size_t i = 0; i < size; i++)
            then_zeros[i] = (uint8_t)(test_random() % (i >= 16 ? 256 : i % 2 ? 1 : 12));
        memset(then_ones, 0xff, sizeof then_ones);
        memcpy(then_ones, then_zeros, size);
        const uint8_t *exact = memcpy(test_allocate(size), then_zeros, size);
        const struct gg_oa_hardware expected = parse_topology(then_zeros, size);
        const struct gg_oa_hardware padded = parse_topology(then_ones, size);
        CHECK(padded.eus == expected.eus && padded.subslice_mask == expected.subslice_mask);
        CHECK_EQUAL(parse_topology(exact, size).eus, expected.eus);
        with_eus += expected.eus > 0;
    }
    CHECK(with_eus > 100);
}

#define SAME_FIELD(ours, our_member, theirs, their_member)                                         \
    CHECK(sizeof(struct ours) == sizeof(struct theirs) &&                                          \
          offsetof(struct ours, our_member) == offsetof(struct theirs, their_member))

TEST(our_xe_structures_are_the_kernels)
{
#ifdef DRM_IOCTL_XE_OBSERVATION
    SAME_FIELD(gg_xe_query, size, drm_xe_device_query, size);
    SAME_FIELD(gg_xe_engine, id.gt, drm_xe_engine, instance.gt_id);
    SAME_FIELD(gg_xe_gt, id, drm_xe_gt, gt_id);
    SAME_FIELD(gg_xe_gt, reference_hz, drm_xe_gt, reference_clock);
    SAME_FIELD(gg_xe_topology, mask_size, drm_xe_query_topology_mask, num_bytes);
    SAME_FIELD(gg_xe_engine_cycles, began_ns, drm_xe_query_engine_cycles, cpu_timestamp);
    SAME_FIELD(gg_xe_oa_unit, timestamp_hz, drm_xe_oa_unit, oa_timestamp_freq);
    SAME_FIELD(gg_xe_oa_unit, engine_count, drm_xe_oa_unit, num_engines);
    SAME_FIELD(gg_xe_observation, parameter, drm_xe_observation_param, param);
    SAME_FIELD(gg_xe_property, id, drm_xe_ext_set_property, property);
    SAME_FIELD(gg_xe_oa_config, writes, drm_xe_oa_config, regs_ptr);
    SAME_FIELD(gg_xe_stream_status, bits, drm_xe_oa_stream_status, oa_status);
    const unsigned long numbers[][2] = {
        {GG_XE_IOCTL_QUERY, DRM_IOCTL_XE_DEVICE_QUERY},
        {GG_XE_IOCTL_OBSERVATION, DRM_IOCTL_XE_OBSERVATION},
        {GG_XE_STREAM_STATUS, DRM_XE_OBSERVATION_IOCTL_STATUS},
        {GG_XE_STREAM_DISABLE, DRM_XE_OBSERVATION_IOCTL_DISABLE},
        {GG_XE_QUERY_OA_UNITS, DRM_XE_DEVICE_QUERY_OA_UNITS},
        {GG_XE_QUERY_ENGINE_CYCLES, DRM_XE_DEVICE_QUERY_ENGINE_CYCLES},
        {GG_XE_TOPOLOGY_SIMD16_EUS_PER_DSS, DRM_XE_TOPO_SIMD16_EU_PER_DSS},
        {GG_XE_PROPERTY_EXPONENT, DRM_XE_OA_PROPERTY_OA_PERIOD_EXPONENT},
        {GG_XE_REPORT_LOST, DRM_XE_OASTATUS_REPORT_LOST},
        {GG_XE_BUFFER_OVERFLOW, DRM_XE_OASTATUS_BUFFER_OVERFLOW},
        {GG_XE_UNITS_START, offsetof(struct drm_xe_query_oa_units, oa_units)},
        {GG_XE_LIST_START, offsetof(struct drm_xe_query_gt_list, gt_list)},
    };
    for (size_t i = 0; i < GG_COUNT(numbers); i++)
        CHECK_EQUAL(numbers[i][0], numbers[i][1]);
#else
    test_skip("no drm/xe_drm.h of Linux 6.11 or later is installed");
#endif
}
