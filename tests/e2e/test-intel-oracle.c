/* Every imported counter, and every shipped metric with a counterpart, over random reports: against
 * Intel's decoder where that knows the GPU, and against the XML's equations everywhere. */
#include "backends/intel/oa-driver.h"
#include "tests/fake-kernel/intel-registers.h"
#include "tests/support/oa-metrics.h"
#include "tests/support/oa-oracle.h"

#include <math.h>
#include <stdio.h>

#define ROUNDS 40
#define TIMESTAMP_HZ 19200000

struct gpu {
    const char *xml;
    uint16_t device_id;
    unsigned slices, subslices;
    uint32_t fused;
    uint8_t revision;
};

struct check {
    const struct gpu *gpu;
    struct gpugauge_catalog *catalog;
    struct oracle oracle; /* without a device where only the XML can tell */
    struct gg_intel_platform platform;
    struct gg_oa_program shipped, imported;
    struct round {
        struct oa_reading reading;
        uint64_t oracle_totals[ORACLE_TOTALS];
    } rounds[ROUNDS];
    size_t counters, agreed, clamped, programs;
    bool was_matched[64];
};

static const struct {
    const char *metric;
    const char *symbols;
    double factor;
} counterparts[] = {
    {"gpu_busy_pct", " GpuBusy GPU_BUSY ", 1},
    {"gpu_clock_mean_mhz", " AvgGpuCoreFrequency ", 1e-6},
    {"eu_active_pct", " EuActive XveActive XVE_ACTIVE ", 1},
    {"eu_stall_pct", " EuStall XveStall XVE_STALL ", 1},
    {"eu_occupancy_pct", " EuThreadOccupancy XveThreadOccupancy XVE_THREADS_OCCUPANCY_ALL ", 1},
    {"eu_instructions", " XVE_INST_ISSUED_ALL ", 1},
    {"vs_threads", " VsThreads ", 1},
    {"hs_threads", " HsThreads ", 1},
    {"ds_threads", " DsThreads ", 1},
    {"gs_threads", " GsThreads ", 1},
    {"ps_threads", " PsThreads ", 1},
    {"cs_threads", " CsThreads ", 1},
    {"input_vertices", " IA_VERTEX ", 1},
    {"input_primitives", " IA_PRIMITIVE ", 1},
    {"rasterized_pixels", " RasterizedPixels ", 1},
    {"rasterized_samples", " RASTERIZER_SAMPLE_OUTPUT ", 1},
    {"hiz_failed_pixels", " HiDepthTestFails ", 1},
    {"early_z_failed_pixels", " EarlyDepthTestFails ", 1},
    {"killed_pixels", " SamplesKilledInPs SHADER_PIX_KILL ", 1},
    {"late_failed_pixels", " PixelsFailingPostPsTests ", 1},
    {"written_pixels", " SamplesWritten PIXEL_WRITE ", 1},
    {"blended_pixels", " SamplesBlended PIXEL_BLEND ", 1},
    {"sampler_texels", " SamplerTexels ", 1},
    {"sampler_texels", " SAMPLER_2X2_READ ", 4},
    {"sampler_missed_texels", " SamplerTexelMisses ", 1},
    {"shader_memory_accesses", " ShaderMemoryAccesses ", 1},
    {"shader_atomics", " ShaderAtomics ", 1},
    {"shader_barriers", " ShaderBarriers ", 1},
    {"slm_read_bytes", " SlmBytesRead SLM_BYTE_READ ", 1},
    {"slm_written_bytes", " SlmBytesWritten SLM_BYTE_WRITE ", 1},
    {"l3_reads", " L3_READ ", 1},
    {"l3_writes", " L3_WRITE ", 1},
    {"mem_read_bytes", " GtiReadThroughput GPU_MEMORY_BYTE_READ ", 1},
    {"mem_written_bytes", " GtiWriteThroughput GPU_MEMORY_BYTE_WRITE ", 1},
};

/* In half of the rounds every byte is random, so that about half of the fields wrap. In the others
 * each word grows by a random number of bits, so that differences have either sign. */
static void make_rounds(struct check *check, bool media, const struct oracle_set *oracle_set)
{
    const struct gg_oa_layout *layout = gg_oa_layout_of(&check->platform, media);
    for (size_t i = 0; i < ROUNDS; i++) {
        uint32_t records[2][(ORACLE_RECORD_HEADER + GG_OA_MAX_REPORT_SIZE) / 4];
        for (size_t word = 0; word < GG_COUNT(records[0]); word++) {
            bool is_small = i % 2 && word != 3 && (word != 5 || check->platform.version < 800);
            bool is_high_bytes = i % 2 && word >= 42 && word < 50 && check->platform.version >= 800;
            records[0][word] = (uint32_t)test_random();
            uint32_t growth = (uint32_t)test_random() >> (is_small ? test_random() % 24 : 0);
            records[1][word] = records[0][word] + (is_high_bytes ? 0 : growth);
        }
        /* On Alchemist the oracle halves the timestamp. */
        records[1][3] ^= (records[0][3] ^ records[1][3]) & 1;
        struct round *round = &check->rounds[i];
        memset(round->reading.totals, 0, sizeof round->reading.totals);
        layout->accumulate(round->reading.totals, (uint8_t *)&records[0][2],
                           (uint8_t *)&records[1][2]);
        if (oracle_set)
            check->oracle.accumulate(round->oracle_totals, check->oracle.device, oracle_set,
                                     records[0], records[1]);
    }
}

/* The event that the program makes a slot count; 0 for a fixed counter. */
static uint32_t event_of(const struct gg_oa_program *program, size_t slot, unsigned version)
{
    static const uint32_t flex[] = {0xe458, 0xe558, 0xe658, 0xe758, 0xe45c, 0xe55c, 0xe65c};
    size_t flexible = slot - (GG_OA_A + 7);
    size_t pec = slot - GG_OA_PEC;
    uint32_t event = 0;
    for (const struct gg_oa_write *write = program->writes;
         write < program->writes + program->write_count; write++) {
        if (version >= 800 && flexible < 14 && write->address == flex[flexible / 2])
            event = write->value >> flexible % 2 * 12 & 0xfff;
        if (pec < 64 && write->address == (pec < 32 ? 0x13000 + 8 * pec : 0x13200 + 8 * pec))
            event = write->value;
    }
    return event;
}

static bool counts_the_same(const struct check *check, const struct gg_formula *formula)
{
    for (size_t i = 0; i < gg_formula_input_count(formula); i++) {
        size_t slot = gg_oa_find_counter(gg_formula_input_name(formula, i));
        unsigned version = check->platform.version;
        if (slot < GG_OA_SLOTS &&
            event_of(&check->shipped, slot, version) != event_of(&check->imported, slot, version))
            return false;
    }
    return true;
}

/* Intel's equations cut quotients to whole numbers on the way, and ours do not. */
static void check_counterpart(struct check *check, const char *set, const char *symbol,
                              const double expected[ROUNDS])
{
    char spaced[160];
    snprintf(spaced, sizeof spaced, " %s ", symbol);
    for (size_t i = 0; i < GG_COUNT(counterparts); i++) {
        if (!strstr(counterparts[i].symbols, spaced) || check->imported.unit != GG_OA_RENDER_UNIT)
            continue;
        const struct gg_alternative *ours =
            oa_choose(gpugauge_catalog_find_metric(check->catalog, counterparts[i].metric),
                      &check->rounds[0].reading);
        bool is_basic = strcmp(set, "RenderBasic") == 0 || strcmp(set, "ComputeBasic") == 0;
        if (!ours || !is_basic || !counts_the_same(check, ours->value.formula))
            continue;
        for (size_t round = 0; round < ROUNDS; round++) {
            const struct oa_reading *reading = &check->rounds[round].reading;
            double actual = oa_evaluate(ours->value.formula, reading);
            double wanted = expected[round] * counterparts[i].factor;
            double slack = strstr(counterparts[i].metric, "_pct")
                               ? 101.0 / (double)reading->totals[GG_OA_CLOCKS]
                           : counterparts[i].factor < 1 ? 1e-6 + wanted * 1e-7
                                                        : 0;
            if (!CHECK_THAT(fabs(actual - wanted) <= slack + wanted * 1e-12,
                            "%s: %s is %.17g, %s.%s %.17g", check->gpu->xml, counterparts[i].metric,
                            actual, set, symbol, wanted))
                break;
        }
        check->was_matched[i] = true;
    }
}

static void check_counter(struct check *check, const struct gg_xml_element *set,
                          const struct gg_xml_element *counter, const struct oracle_set *oracle_set)
{
    const char *set_symbol = gg_xml_attribute(set, "symbol_name");
    const char *symbol = gg_xml_attribute(counter, "symbol_name");
    const char *equation = gg_xml_attribute(counter, "equation");
    const char *availability = gg_xml_attribute(counter, "availability");
    const struct oa_reading *first = &check->rounds[0].reading;
    char where[256];
    snprintf(where, sizeof where, "%s: %s.%s", check->gpu->xml, set_symbol, symbol);

    const struct gpugauge_metric *metric = oa_find_imported(check->catalog, set_symbol, symbol);
    const struct gg_alternative *ours = metric ? oa_choose(metric, first) : NULL;
    const struct oracle_counter *theirs =
        oracle_set ? oracle_find_counter(oracle_set, symbol) : NULL;
    bool exists =
        (!*availability || oa_run_equation(set, availability, false, first).number != 0) &&
        !oa_run_equation(set, equation, false, first).needs_query;
    /* The oracle takes $XeCoreMask for the mask of slices, and finds no $GtSlice0. */
    bool oracle_tells =
        oracle_set && !strstr(availability, "XeCoreMask") &&
        (!gg_starts_with(availability, "$GtSlice") || strstr(availability, "XeCore"));
    CHECK_THAT(!ours == !exists && (!oracle_tells || !theirs == !exists),
               "%s: ours %d, XML %d, oracle %d", where, !!ours, exists, !!theirs);
    if (!ours)
        return;

    bool is_whole = strcmp(gg_xml_attribute(counter, "data_type"), "float") != 0;
    bool agreed = false, clamped = false;
    double expected[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++) {
        struct round *round = &check->rounds[i];
        struct oa_reference reference = oa_run_equation(set, equation, is_whole, &round->reading);
        bool is_plain = !reference.went_negative && !reference.divided_by_zero &&
                        !(theirs && reference.overflowed);
        expected[i] = theirs && is_plain ? oracle_read(&check->oracle, theirs, round->oracle_totals)
                                         : reference.number;
        double actual = oa_evaluate(ours->value.formula, &round->reading);
        bool holds = reference.divided_by_zero ? isnan(actual)
                                               : fabs(actual - expected[i]) <= expected[i] * 1e-12;
        if (!holds) {
            CHECK_THAT(holds, "%s is %.17g, not %.17g", where, actual, expected[i]);
            return;
        }
        agreed |= is_plain;
        clamped |= reference.went_negative;
    }
    CHECK_THAT(agreed, "%s was never compared", where);
    check->counters++;
    check->agreed += theirs != NULL;
    check->clamped += clamped;
    check_counterpart(check, set_symbol, symbol, expected);
}

/* Where a set offers several blocks of mux writes, the oracle joins all that the GPU admits. */
static void check_writes(struct check *check, const struct gg_xml_element *set,
                         const struct oracle_set *oracle_set)
{
    size_t conditional_blocks = 0;
    for (size_t i = 0; i < set->child_count; i++)
        conditional_blocks += *gg_xml_attribute(&set->children[i], "priority") != '\0';
    const struct oracle_writes *lists[GG_OA_LISTS] = {&oracle_set->mux, &oracle_set->boolean,
                                                      &oracle_set->flex};
    const struct gg_oa_write *writes = check->imported.writes;
    for (size_t list = 0; list < GG_OA_LISTS; writes += check->imported.counts[list++]) {
        size_t size = check->imported.counts[list] * sizeof *writes;
        size_t their_size = lists[list]->count * sizeof *writes;
        bool holds = size == their_size || (list == GG_OA_MUX && conditional_blocks > 1 && size);
        CHECK_THAT(holds && (!size || memmem(lists[list]->pairs, their_size, writes, size)),
                   "%s: the writes of %s differ in list %zu", check->gpu->xml, oracle_set->symbol,
                   list);
    }
    check->programs++;
}

/* i915 checks each list against its own whitelist. xe, alone from Xe2 on, checks against all. */
static void check_kernel_allows(const struct check *check, const char *name,
                                const struct gg_oa_program *program)
{
    static const unsigned lists[GG_OA_LISTS] = {FAKE_OA_MUX, FAKE_OA_BOOLEAN, FAKE_OA_FLEX};
    unsigned version = check->platform.version;
    const struct gg_oa_write *write = program->writes;
    for (size_t list = 0; list < GG_OA_LISTS; list++) {
        for (size_t i = 0; i < program->counts[list]; i++, write++) {
            if (!fake_oa_allows(version, version >= 2000 ? ~0U : lists[list], write->address))
                CHECK_THAT(false, "%s: %s writes 0x%x", check->gpu->xml, name, write->address);
        }
    }
}

static void check_shipped_mux(const struct check *check)
{
    uint32_t count = check->imported.counts[GG_OA_MUX];
    CHECK_THAT(check->shipped.counts[GG_OA_MUX] == count &&
                   memcmp(check->shipped.writes, check->imported.writes,
                          count * sizeof(struct gg_oa_write)) == 0,
               "%s: the shipped mux program is not ComputeBasic's", check->gpu->xml);
}

static void check_set(void *context, const struct gg_xml_element *set)
{
    struct check *check = context;
    const char *symbol = gg_xml_attribute(set, "symbol_name");
    const struct gg_oa_hardware *hardware = &check->rounds[0].reading.hardware;
    const struct oracle_set *oracle_set =
        check->oracle.device ? oracle_find_set(&check->oracle, symbol) : NULL;
    CHECK_THAT(oracle_set || !check->oracle.device, "%s: the oracle lacks %s", check->gpu->xml,
               symbol);
    const struct gpugauge_metric *time = oa_find_imported(check->catalog, symbol, "GpuTime");
    if (!CHECK_THAT(
            time && gg_oa_config_matches(time->alternatives[0].config, hardware) &&
                gg_oa_program_build(&check->imported, time->alternatives[0].config, hardware),
            "%s: %s cannot be used", check->gpu->xml, symbol))
        return;
    check_kernel_allows(check, symbol, &check->imported);
    if (check->platform.version >= 1200 && check->platform.version < 1250 &&
        strcmp(symbol, "ComputeBasic") == 0)
        check_shipped_mux(check);
    if (oracle_set)
        check_writes(check, set, oracle_set);
    make_rounds(check, check->imported.unit != GG_OA_RENDER_UNIT, oracle_set);
    for (size_t i = 0; i < set->child_count; i++) {
        if (strcmp(set->children[i].name, "counter") == 0)
            check_counter(check, set, &set->children[i], oracle_set);
    }
}

static void check_all_were_matched(const struct check *check)
{
    for (size_t i = 0; i < GG_COUNT(counterparts); i++) {
        const char *name = counterparts[i].metric;
        bool matched = false;
        for (size_t j = 0; j < GG_COUNT(counterparts); j++)
            matched |= check->was_matched[j] && strcmp(counterparts[j].metric, name) == 0;
        const struct gpugauge_metric *metric = gpugauge_catalog_find_metric(check->catalog, name);
        CHECK_THAT(matched || !oa_choose(metric, &check->rounds[0].reading),
                   "%s has nothing like %s", check->gpu->xml, name);
    }
}

static void check_gpus(const struct gpu *gpus, size_t count, bool with_oracle, size_t least)
{
    struct check *check = test_allocate(sizeof *check);
    for (const struct gpu *gpu = gpus; gpu < gpus + count; gpu++) {
        uint8_t topology[256];
        size_t size = oracle_write_topology(topology, gpu->slices, gpu->subslices, gpu->fused);
        const struct gg_intel_platform *platform = gg_intel_find_platform(gpu->device_id);
        REQUIRE(platform);
        check->gpu = gpu;
        check->platform = *platform;
        /* The oracle gives Meteor Lake's EUs 7 threads; they have 8. */
        if (with_oracle && platform->version == 1270)
            check->platform.eu_threads = 7;
        struct gg_oa_hardware hardware = {&check->platform, TIMESTAMP_HZ, 0, 0xf3f, 0, 2,
                                          gpu->revision};
        REQUIRE(gg_i915_parse_topology(&hardware, topology, size));
        for (size_t i = 0; i < ROUNDS; i++)
            check->rounds[i].reading.hardware = hardware;

        uint64_t oracle_hz = platform->version == 1255 ? TIMESTAMP_HZ / 2 : TIMESTAMP_HZ;
        const char *obstacle = with_oracle ? oracle_open(&check->oracle, gpu->device_id,
                                                         gpu->revision, oracle_hz, topology)
                                           : NULL;
        if (obstacle) {
            oracle_close(&check->oracle);
            test_skip("%s", obstacle);
        }
        char *xml = test_data_path(test_format("oa-xml/%s", gpu->xml));
        check->catalog = oa_import(xml);
        memset(check->was_matched, 0, sizeof check->was_matched);
        const struct gg_config *shipped = gg_index_find(&check->catalog->configs, "intel");
        bool has_shipped = gg_oa_config_matches(shipped, &hardware);
        if (has_shipped && CHECK(gg_oa_program_build(&check->shipped, shipped, &hardware)))
            check_kernel_allows(check, "the shipped config", &check->shipped);
        CHECK(gg_xml_read_sets(xml, check_set, check));
        if (has_shipped)
            check_all_were_matched(check);
        oracle_close(&check->oracle);
    }
    printf("    %zu counters; the oracle agrees on %zu, and on %zu register programs; %zu stop at "
           "zero\n",
           check->counters, check->agreed, check->programs, check->clamped);
    CHECK((with_oracle ? check->agreed : check->counters) >= least);
}

TEST(intels_decoder_agrees_on_whole_gpus)
{
    static const struct gpu gpus[] = {
        {"i915/oa-hsw.xml", 0x0a26, 2, 2, 0, 0},
        {"i915/oa-bdw.xml", 0x1626, 2, 3, 0, 0},
        {"i915/oa-chv.xml", 0x22b0, 1, 2, 0, 0},
        {"i915/oa-sklgt2.xml", 0x1912, 1, 3, 0, 3},
        {"i915/oa-sklgt3.xml", 0x1926, 2, 3, 0, 0},
        {"i915/oa-sklgt4.xml", 0x193b, 3, 3, 0, 0},
        {"i915/oa-bxt.xml", 0x5a84, 1, 3, 0, 3},
        {"i915/oa-glk.xml", 0x3184, 1, 3, 0, 0},
        {"i915/oa-kblgt2.xml", 0x5912, 1, 3, 0, 0},
        {"i915/oa-kblgt3.xml", 0x5926, 2, 3, 0, 0},
        {"i915/oa-cflgt2.xml", 0x9b41, 1, 3, 0, 0},
        {"i915/oa-cflgt3.xml", 0x3ea5, 2, 3, 0, 0},
        {"i915/oa-cnl.xml", 0x5a52, 2, 3, 0, 0},
        {"i915/oa-icl.xml", 0x8a52, 1, 8, 0, 0},
        {"i915/oa-ehl.xml", 0x4571, 1, 8, 0, 0},
        {"i915/oa-tglgt1.xml", 0x9a60, 1, 2, 0, 0},
        {"i915/oa-tglgt2.xml", 0x9a49, 1, 6, 0, 0},
        {"i915/oa-rkl.xml", 0x4c8a, 1, 2, 0, 0},
        {"i915/oa-dg1.xml", 0x4905, 1, 6, 0, 0},
        {"i915/oa-adl.xml", 0x46a6, 1, 6, 0, 0},
        {"i915-1.27.1/oa-mtlgt2.xml", 0x7d45, 1, 4, 0, 0},
        {"i915-1.27.1/oa-mtlgt3.xml", 0x7d55, 2, 4, 0, 0},
        {"xe/oa-acmgt1.xml", 0x56a5, 4, 4, 0, 0},
        {"xe/oa-acmgt2.xml", 0x5696, 4, 4, 0, 0},
        {"xe/oa-acmgt3.xml", 0x56a0, 6, 4, 0, 0},
    };
    check_gpus(gpus, GG_COUNT(gpus), true, 15900);
}

TEST(intels_decoder_agrees_where_units_are_fused_off)
{
    static const struct gpu gpus[] = {
        {"i915/oa-hsw.xml", 0x0412, 1, 2, 0, 0},
        {"i915/oa-bdw.xml", 0x1616, 2, 3, 0x3c, 0},
        {"i915/oa-sklgt3.xml", 0x1926, 2, 3, 0x12, 0},
        {"i915/oa-icl.xml", 0x8a56, 1, 8, 0xca, 0},
        {"i915/oa-adl.xml", 0xa7a0, 1, 6, 0x24, 0},
        {"i915-1.27.1/oa-mtlgt2.xml", 0x7d45, 1, 4, 0x4, 0},
    };
    check_gpus(gpus, GG_COUNT(gpus), true, 3000);
}

TEST(the_xml_agrees_where_there_is_no_decoder)
{
    static const struct gpu gpus[] = {
        {"xe/oa-lnl.xml", 0x64a0, 1, 8, 0x40, 0},      {"xe/oa-bmg.xml", 0xe20b, 1, 20, 0, 0},
        {"xe/oa-ptl.xml", 0xb080, 1, 12, 0, 0},        {"xe/oa-pvc.xml", 0x0bd5, 1, 32, 0, 0},
        {"xe/oa-mtlgt2.xml", 0x7d60, 1, 4, 0, 0},      {"xe/oa-mtlgt3.xml", 0x7dd5, 1, 8, 0, 0},
        {"xe/oa-adl.xml", 0x4680, 1, 2, 0, 0},         {"xe/oa-dg1.xml", 0x4905, 1, 6, 0, 0},
        {"xe/oa-rkl.xml", 0x4c8a, 1, 2, 0, 0},         {"xe/oa-tglgt1.xml", 0x9a60, 1, 2, 0, 0},
        {"xe/oa-tglgt2.xml", 0x9a49, 1, 6, 0, 0},      {"i915/oa-mtlgt2.xml", 0x7d45, 1, 4, 0, 0},
        {"i915/oa-mtlgt3.xml", 0x7d55, 1, 8, 0x80, 0},
    };
    check_gpus(gpus, GG_COUNT(gpus), false, 5000);
}
