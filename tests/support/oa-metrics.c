#include "tests/support/oa-metrics.h"

#include "tests/support/process.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void destroy_catalog(void *catalog)
{
    gpugauge_catalog_destroy(catalog);
}

struct gpugauge_catalog *oa_import(const char *xml)
{
    REQUIRE(CHECK_EXIT(process_run("gpugauge metrics import --output imported.ini '%s'", xml), 0));
    struct gpugauge_catalog *catalog = test_defer(destroy_catalog, gpugauge_catalog_create());
    if (gpugauge_catalog_load(catalog, "imported.ini") < 0)
        test_abort(__FILE__, __LINE__, "%s: %s", xml, gpugauge_catalog_problem_at(catalog, 0));
    return catalog;
}

const struct gpugauge_metric *oa_find_imported(const struct gpugauge_catalog *catalog,
                                               const char *set, const char *counter)
{
    char ending[256];
    size_t length = (size_t)snprintf(ending, sizeof ending, "(%s.%s)", set, counter);
    const struct gpugauge_metric *metric;
    for (size_t i = 0; (metric = gpugauge_catalog_metric_at(catalog, i)); i++) {
        const char *bracket = strrchr(gpugauge_metric_description(metric), '(');
        if (bracket && strncmp(bracket, ending, length) == 0)
            return metric;
    }
    return NULL;
}

struct fetcher {
    const struct gg_formula *formula;
    const struct oa_reading *reading;
};

static double fetch(void *context, size_t input)
{
    const struct fetcher *fetcher = context;
    size_t counter = gg_oa_find_counter(gg_formula_input_name(fetcher->formula, input));
    return counter < GG_OA_SLOTS ? (double)fetcher->reading->totals[counter]
                                 : gg_oa_constant(&fetcher->reading->hardware, counter);
}

double oa_evaluate(const struct gg_formula *formula, const struct oa_reading *reading)
{
    return gg_formula_run(formula, fetch, &(struct fetcher){formula, reading}).number;
}

const struct gg_alternative *oa_choose(const struct gpugauge_metric *metric,
                                       const struct oa_reading *reading)
{
    for (size_t i = 0; i < metric->alternative_count; i++) {
        const struct gg_alternative *alternative = &metric->alternatives[i];
        const struct gg_formula *requirement = alternative->requirement.formula;
        if (alternative->config && (!requirement || oa_evaluate(requirement, reading) > 0))
            return alternative;
    }
    return NULL;
}

static double variable(const char *name, const struct gg_oa_hardware *hardware)
{
    static const struct {
        const char *part;
        size_t constant;
        double factor;
    } parts[] = {
        {"ThreadsCount", GG_OA_EU_THREADS, 1},  {"EuCoresTotal", GG_OA_EUS, 1},
        {"VectorEngineTotal", GG_OA_EUS, 1},    {"SubslicesTotal", GG_OA_SUBSLICES, 1},
        {"XeCoreTotal", GG_OA_SUBSLICES, 1},    {"SlicesTotal", GG_OA_SLICES, 1},
        {"SliceTotal", GG_OA_SLICES, 1},        {"SubsliceMask", GG_OA_SUBSLICE_MASK, 1},
        {"XeCoreMask", GG_OA_SUBSLICE_MASK, 1}, {"SliceMask", GG_OA_SLICE_MASK, 1},
        {"Timestamp", GG_OA_TIMESTAMP_HZ, 1},   {"L3Bank", GG_OA_L3_BANKS, 1},
        {"L3Node", GG_OA_L3_NODES, 1},          {"Sqidi", GG_OA_MEMORY_QUEUES, 1},
        {"CopyEngine", GG_OA_COPY_ENGINES, 1},  {"ComputeEngine", GG_OA_COMPUTE_ENGINES, 1},
        {"GeometryPipe", GG_OA_SLICES, 1},      {"DepthPipe", GG_OA_SLICES, 2},
        {"ColorPipe", GG_OA_SLICES, 2},
    };
    for (size_t i = 0; i < GG_COUNT(parts); i++) {
        if (strstr(name, parts[i].part))
            return parts[i].factor * gg_oa_constant(hardware, parts[i].constant);
    }
    const char *slice = strstr(name, "Slice");
    const char *core = strstr(name, "XeCore");
    if (!slice && !core)
        test_abort(__FILE__, __LINE__, "the reference does not know %s", name);
    unsigned stride = hardware->platform->slice_stride;
    uint64_t cores = hardware->subslice_mask >> (slice ? stride * strtoul(slice + 5, NULL, 10) : 0);
    return (core ? cores >> strtoul(core + 6, NULL, 10) & 1 : cores % (1U << stride)) != 0;
}

static double operate(const char *name, double a, double b, struct oa_reference *result)
{
    double (*round_off)(double) = name[0] == 'U' ? floor : fabs;
    if (strstr(name, "DIV")) {
        result->divided_by_zero |= round_off(b) == 0;
        return round_off(b) == 0 ? 0 : round_off(round_off(a) / round_off(b));
    }
    result->went_negative |= strstr(name, "SUB") && a < b;
    result->overflowed |= strstr(name, "MUL") && a * b >= 0x1p64;
    uint64_t x = a < 0x1p63 ? (uint64_t)a : 0, y = b < 0x1p63 ? (uint64_t)b : 0;
    const struct {
        const char *part;
        double number;
    } results[] = {
        {"ADD", a + b},      {"SUB", fmax(a - b, 0)},       {"MUL", a * b},
        {"MAX", fmax(a, b)}, {"MIN", fmin(a, b)},           {"AND", (double)(x & y)},
        {"&&", x && y},      {"<<", (double)(x << y % 64)}, {">>", (double)(x >> y % 64)},
    };
    for (size_t i = 0; i < GG_COUNT(results); i++) {
        if (strstr(name, results[i].part))
            return round_off(results[i].number);
    }
    test_abort(__FILE__, __LINE__, "the reference does not know %s", name);
}

static double operand(const struct gg_xml_element *set, const char *token,
                      const struct oa_reading *reading, struct oa_reference *result)
{
    for (const struct gg_xml_element *counter = set->children;
         counter < set->children + set->child_count; counter++) {
        if (strcmp(gg_xml_attribute(counter, "symbol_name"), token + 1) != 0)
            continue;
        bool is_whole = strcmp(gg_xml_attribute(counter, "data_type"), "float") != 0;
        struct oa_reference inner =
            oa_run_equation(set, gg_xml_attribute(counter, "equation"), is_whole, reading);
        result->went_negative |= inner.went_negative;
        result->divided_by_zero |= inner.divided_by_zero;
        result->overflowed |= inner.overflowed;
        result->needs_query |= inner.needs_query;
        return inner.number;
    }
    return variable(token, &reading->hardware);
}

struct oa_reference oa_run_equation(const struct gg_xml_element *set, const char *equation,
                                    bool is_whole, const struct oa_reading *reading)
{
    static const char *const banks[] = {[GG_OA_TICKS] = "GPU_TIME",
                                        [GG_OA_CLOCKS] = "GPU_CLOCK",
                                        [GG_OA_A] = "A",
                                        [GG_OA_B] = "B",
                                        [GG_OA_C] = "C",
                                        [GG_OA_PEC] = "PEC"};
    struct oa_reference result = {.needs_query =
                                      strstr(equation, "PERFCNT") || strstr(equation, "QueryMode")};
    double stack[32] = {0};
    size_t height = 2; /* so that a faulty equation cannot underflow the stack */
    char *rest = strdupa(equation);
    for (char *token;
         !result.needs_query && height < GG_COUNT(stack) && (token = strtok_r(rest, " ", &rest));) {
        size_t bank = 0;
        while (bank < GG_COUNT(banks) && !(banks[bank] && strcmp(banks[bank], token) == 0))
            bank++;
        if (bank < GG_COUNT(banks)) {
            stack[height++] = (double)bank;
        } else if (token[0] == '$') {
            stack[height++] = operand(set, token, reading, &result);
        } else if (token[0] >= '0' && token[0] <= '9') {
            stack[height++] = strtod(token, NULL);
        } else if (height > 2) {
            double b = stack[--height], a = stack[height - 1];
            stack[height - 1] = strcmp(token, "READ") == 0
                                    ? (double)reading->totals[(size_t)(a + b)]
                                    : operate(token, a, b, &result);
        }
    }
    result.number = is_whole ? floor(stack[2]) : stack[2];
    return result;
}
