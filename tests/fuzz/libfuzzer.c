/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, all names are printed. */
#include "counters/catalog/catalog.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

void __real_gg_catalog_read_shipped(struct gpugauge_catalog *catalog);
void __wrap_gg_catalog_read_shipped(struct gpugauge_catalog *catalog);

static const struct fuzz_target *target;

/* Reading all the shipped metrics for each input would take most of the time, so a few stand in for
 * them. Only the targets that name vendors' metrics get them all. */
void __wrap_gg_catalog_read_shipped(struct gpugauge_catalog *catalog)
{
    static const char few[] = "[metric fps]\nformula = frame.count * 1e9 / frame.time_ns\n"
                              "[metric gpu_load_pct]\nformula = frame.gpu_busy_ns / elapsed_ns\n"
                              "[metric vertices]\nformula = statistics.vertices\n"
                              "[metric gpu_temp_c]\nformula = hwmon.chip_temp_c\n"
                              "[metric gpu_power_w]\nformula = 50\n"
                              "[metric waves]\nformula = blocks.waves\n"
                              "[metric throttle_reasons]\nwords = a, b\nformula = frame.number\n"
                              "[set default]\nmetrics = gpu_load_pct, vertices, throttle_reasons\n"
                              "[set sensors]\nmetrics = fps, waves\n";
    if (strcmp(target->name, "recording") == 0 || strcmp(target->name, "intel_xml") == 0) {
        __real_gg_catalog_read_shipped(catalog);
        return;
    }
    if (access("few.ini", F_OK) != 0)
        fuzz_write("few.ini", (struct fuzz_input){(const uint8_t *)few, strlen(few)});
    gg_catalog_read_file(catalog, "few.ini");
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    for (target = fuzz_targets; target; target = target->next) {
        if (!name) {
            puts(target->name);
        } else if (strcmp(name, target->name) == 0) {
            fuzz_isolate();
            return 0;
        }
    }
    if (name)
        fprintf(stderr, "there is no fuzz target %s\n", name);
    exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->feed((struct fuzz_input){bytes, size});
    return 0;
}
