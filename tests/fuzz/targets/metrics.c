/* Formulas, metric files and Intel's XML. */
#include "common/formula/formula.h"
#include "tests/fuzz/fuzz.h"

#include <glib.h>
#include <gpugauge.h>
#include <math.h>
#include <stdlib.h>

#define DEVICE "picasso/sys/class/drm/card0/device/"

static double fetch(void *turn, size_t input)
{
    static const double numbers[] = {3, 0, -1.5, NAN, 1e308, -1e19, 64, 5e-324};
    return numbers[(*(size_t *)turn + input) % GG_COUNT(numbers)];
}

FUZZ(formula)
{
    char *text = fuzz_text(input);
    struct gg_formula *formula = gg_formula_compile(text);
    free(text);
    if (!formula)
        return;
    const size_t count = gg_formula_input_count(formula);
    for (size_t turn = 0; turn < 8; turn++) {
        const struct gg_formula_result result = gg_formula_run(formula, fetch, &turn);
        EXPECT(!isinf(result.number));
        if (isnan(result.number) && result.absent_input != GG_FORMULA_UNDEFINED)
            EXPECT(result.absent_input < count && isnan(fetch(&turn, result.absent_input)));
    }
    static const unsigned severity[GG_FORMULA_MAX_LENGTH] = {2, 0, 1, 3};
    const size_t weakest = gg_formula_weakest_input(formula, severity);
    EXPECT(weakest < count || weakest == GG_FORMULA_UNDEFINED);
    gg_formula_destroy(formula);
}

/* A Picasso whose temperature is false, so that faults match and rules judge a reading. */
static struct gpugauge_machine *create_machine(void)
{
    static const char *const files[][2] = {
        {DEVICE "uevent", "DRIVER=amdgpu\nPCI_ID=1002:15D8\n"},
        {DEVICE "gpu_busy_percent", "100\n"},
        {DEVICE "hwmon/hwmon0/temp1_input", "0\n"},
        {DEVICE "hwmon/hwmon0/freq1_input", "200000000\n"},
    };
    EXPECT(g_mkdir_with_parents(DEVICE "hwmon/hwmon0", 0700) == 0);
    for (size_t i = 0; i < GG_COUNT(files); i++)
        fuzz_write(files[i][0],
                   (struct fuzz_input){(const uint8_t *)files[i][1], strlen(files[i][1])});
    return gpugauge_machine_create("picasso");
}

static void evaluate_all(const struct gpugauge_catalog *catalog, size_t first)
{
    struct gpugauge_machine *machine = create_machine();
    EXPECT(machine && gpugauge_machine_gpu_count(machine) == 1);
    struct gpugauge_sampler *sampler =
        gpugauge_sampler_create(machine, gpugauge_machine_gpu_at(machine, 0), catalog);
    EXPECT(sampler);
    const struct gpugauge_metric *metric;
    for (size_t i = first; (metric = gpugauge_catalog_metric_at(catalog, i)); i++)
        gpugauge_sampler_add_metric(sampler, gpugauge_metric_name(metric));
    gpugauge_sampler_add_set(sampler, "default");
    EXPECT(gpugauge_sampler_start(sampler) == 0);
    struct gpugauge_value *values =
        calloc(gpugauge_sampler_metric_count(sampler) + 1, sizeof *values);
    gpugauge_sampler_feed_frame(sampler, GG_SECOND, 2 * GG_SECOND);
    EXPECT(values && gpugauge_sampler_read(sampler, GG_SECOND, 2 * GG_SECOND, values) == 0);
    for (size_t i = 0; (metric = gpugauge_sampler_metric_at(sampler, i)); i++) {
        EXPECT(values[i].status == GPUGAUGE_OK ? isfinite(values[i].number)
                                               : isnan(values[i].number) && values[i].reason);
        char text[64];
        gpugauge_metric_format(metric, values[i].number, text, sizeof text);
        EXPECT(!strpbrk(text, ",\"\n"));
    }
    free(values);
    gpugauge_sampler_destroy(sampler);
    gpugauge_machine_destroy(machine);
}

FUZZ(metric_file)
{
    fuzz_write("own.ini", input);
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    const size_t shipped = gpugauge_catalog_metric_count(catalog);
    const bool failed = gpugauge_catalog_load(catalog, "own.ini") < 0;
    EXPECT(failed == (gpugauge_catalog_problem_count(catalog) > 0));
    evaluate_all(catalog, shipped);
    gpugauge_catalog_destroy(catalog);
}

FUZZ(intel_xml)
{
    fuzz_write("oa.xml", input);
    if (fuzz_command(&gg_command_metrics, "metrics import --output - oa.xml") != 0)
        return;
    fuzz_write("oa.ini",
               (struct fuzz_input){(const uint8_t *)fuzz_output(), strlen(fuzz_output())});
    EXPECT(fuzz_command(&gg_command_metrics, "metrics check oa.ini") == 0);
}
