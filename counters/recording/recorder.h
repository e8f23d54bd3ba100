/* Records all I/O that passes through gg_io. A recording is written in sections:
 *
 *     recorder = gg_recorder_create(path, root);            then create the machine, read its facts
 *     gg_recorder_begin_section(recorder, "probe", gpu);    then probe that GPU
 *     gg_recorder_start_sampler(recorder, sampler);         in place of gpugauge_sampler_start
 *     gg_recorder_mark_row(recorder, begin_ns, end_ns);     before each gpugauge_sampler_read
 *     gg_recorder_close(recorder);                          once the samplers are destroyed
 *
 * One sampler runs at a time. With a NULL recorder nothing is recorded, but the sampler is still
 * started. Failure sets the last error. */
#pragma once

#include <gpugauge.h>

struct gg_recorder;

/* Refuses a file that exists. */
struct gg_recorder *gg_recorder_create(const char *path, const char *root);
/* `gpu` may be NULL. */
void gg_recorder_begin_section(struct gg_recorder *recorder, const char *what,
                               const struct gpugauge_gpu *gpu);
/* The sampler must not be prepared yet. */
int gg_recorder_start_sampler(struct gg_recorder *recorder, struct gpugauge_sampler *sampler);
/* False once the file cannot be written, or is full. */
bool gg_recorder_mark_row(struct gg_recorder *recorder, uint64_t begin_ns, uint64_t end_ns);
/* False on a failure that no row has reported. A recording that never had a sampler is removed. */
bool gg_recorder_close(struct gg_recorder *recorder);
