#include "tests/support/frame-log.h"

#include <math.h>
#include <stdio.h>

void frame_log_write(const char *path, const double *frame_ms, size_t count)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs("frame,time_s,frame_ms\n0,0,\n", file);
    double time_s = 0;
    for (size_t i = 0; i < count; i++) {
        time_s += frame_ms[i] / 1000;
        fprintf(file, "%zu,%.6f,%.6f\n", i + 1, time_s, frame_ms[i]);
    }
    REQUIRE(fclose(file) == 0);
}

double *frame_times(size_t count, double mean_ms, double jitter_ms)
{
    double *times = test_allocate(count * sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = mean_ms + jitter_ms * ((double)(test_random() % 2001) / 1000 - 1);
    return times;
}

json_t *report_json(const char *arguments)
{
    struct process *process = process_run("gpugauge report --json %s", arguments);
    REQUIRE(CHECK_EXIT(process, 0));
    return test_json(process->out);
}

double report_number(json_t *report, const char *path)
{
    json_t *member = test_json_at(report, path);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

const char *report_text(json_t *report, const char *path)
{
    return json_string_value(test_json_at(report, path));
}
