/* GPU load per frame, from inside an engine.
 *   cc frame-load.c $(pkg-config --cflags --libs gpugauge) */
#include <gpugauge.h>
#include <stdio.h>
#include <threads.h>

int main(void)
{
    struct gpugauge_machine *machine = gpugauge_machine_create(NULL);
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    const struct gpugauge_gpu *gpu = machine ? gpugauge_machine_gpu_at(machine, 0) : NULL;
    struct gpugauge_sampler *sampler = gpugauge_sampler_create(machine, gpu, catalog);
    if (!sampler || gpugauge_sampler_demand_metric(sampler, "gpu_load_pct") < 0 ||
        gpugauge_sampler_start(sampler) < 0) {
        fprintf(stderr, "%s\n", gpugauge_last_error());
        return 1;
    }
    for (int i = 0; i < 60; i++) {
        thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL); /* draw and present */
        gpugauge_sampler_mark_frame(sampler);

        struct gpugauge_value load;
        for (long long frame; (frame = gpugauge_sampler_next_frame(sampler, &load)) >= 0;) {
            if (load.status == GPUGAUGE_OK)
                printf("frame %lld: %.1f%% (%s)\n", frame, load.number,
                       gpugauge_method_name(load.method));
            else
                printf("frame %lld: %s\n", frame, load.reason);
        }
    }
    gpugauge_sampler_destroy(sampler);
    gpugauge_catalog_destroy(catalog);
    gpugauge_machine_destroy(machine);
    return 0;
}
