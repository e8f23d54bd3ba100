/* What each GPU can measure, and why not the rest.
 *   cc list-gpus.c $(pkg-config --cflags --libs gpugauge) */
#include <gpugauge.h>
#include <stdio.h>

static bool describe(struct gpugauge_sampler *sampler)
{
    if (!sampler || gpugauge_sampler_add_set(sampler, "sensors") < 0 ||
        gpugauge_sampler_prepare(sampler) < 0)
        return false;
    for (size_t i = 0; i < gpugauge_sampler_metric_count(sampler); i++) {
        struct gpugauge_value value;
        gpugauge_sampler_describe(sampler, i, &value);
        printf("  %-20s %s%s%s\n", gpugauge_metric_name(gpugauge_sampler_metric_at(sampler, i)),
               value.reason ? value.reason : "available", value.fix ? "; try: " : "",
               value.fix ? value.fix : "");
    }
    return true;
}

/* An argument names a snapshot of another machine. */
int main(int argc, char **argv)
{
    struct gpugauge_machine *machine = gpugauge_machine_create(argc > 1 ? argv[1] : NULL);
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    bool sound = machine && catalog;
    if (sound)
        printf("GPUs: %zu\n", gpugauge_machine_gpu_count(machine));
    const struct gpugauge_gpu *gpu;
    for (size_t i = 0; sound && (gpu = gpugauge_machine_gpu_at(machine, i)); i++) {
        printf("%s %s\n", gpugauge_gpu_id(gpu), gpugauge_gpu_name(gpu));
        struct gpugauge_sampler *sampler = gpugauge_sampler_create(machine, gpu, catalog);
        sound = describe(sampler);
        gpugauge_sampler_destroy(sampler);
    }
    if (!sound)
        fprintf(stderr, "%s\n", gpugauge_last_error());
    gpugauge_catalog_destroy(catalog);
    gpugauge_machine_destroy(machine);
    return !sound;
}
