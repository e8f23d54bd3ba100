/* Writes logs in MangoHud's CSV layout. Tools that read it find columns by name, so the column of a
 * missing sensor is left out, where MangoHud would write 0. */
#include "common/base/number.h"
#include "monitor/modules/log/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define GIB_PER_MIB (1.0 / 1024)

#define COLUMNS(X)                                                                                 \
    X("cpu_load", "cpu_load_pct", 1)                                                               \
    X("gpu_load", "gpu_load_pct", 1)                                                               \
    X("cpu_temp", "cpu_temp_c", 1)                                                                 \
    X("gpu_temp", "gpu_temp_c", 1)                                                                 \
    X("gpu_core_clock", "gpu_clock_mhz", 1)                                                        \
    X("gpu_mem_clock", "mem_clock_mhz", 1)                                                         \
    X("gpu_vram_used", "vram_used_mib", GIB_PER_MIB)                                               \
    X("gpu_power", "gpu_power_w", 1)                                                               \
    X("ram_used", "ram_used_mib", GIB_PER_MIB)                                                     \
    X("swap_used", "swap_used_mib", GIB_PER_MIB)                                                   \
    X("process_rss", "game_ram_mib", GIB_PER_MIB)                                                  \
    X("cpu_mhz", "cpu_clock_mhz", 1)

#define AS_ROW(name, metric, factor) {name, metric, factor},
#define AS_LIST(name, metric, factor) metric ","

static const struct {
    const char *name, *metric;
    double factor;
} columns[] = {COLUMNS(AS_ROW)};

/* Tools that read this format do not support quoting, so special characters become spaces. */
static void write_field(FILE *text, const char *field, char end)
{
    for (; field && *field; field++)
        fputc(strchr(",\"\r\n", *field) ? ' ' : *field, text);
    fputc(end, text);
}

static void write_system(struct gg_log_writer *log)
{
    const struct gg_device *device = gg_game_device(log->game);
    json_t *memory_mib = json_object_get(log->system, "memory_mib");
    char memory_kib[GG_NUMBER_SIZE];
    gg_format_number(json_is_number(memory_mib) ? json_number_value(memory_mib) * 1024 : NAN,
                     memory_kib, sizeof memory_kib);
    fputs("os,cpu,gpu,ram,kernel,driver,cpuscheduler\n", log->text);
    write_field(log->text, json_string_value(json_object_get(log->system, "os")), ',');
    write_field(log->text, json_string_value(json_object_get(log->system, "cpu")), ',');
    write_field(log->text, device ? device->name : NULL, ',');
    write_field(log->text, memory_kib, ',');
    write_field(log->text, json_string_value(json_object_get(log->system, "kernel")), ',');
    write_field(log->text, device ? device->driver : NULL, ',');
    write_field(log->text, json_string_value(json_object_get(log->system, "cpu_governor")), '\n');
}

static bool may_have_values(struct gg_game_metrics *metrics, const char *metric)
{
    int index = gg_game_metrics_find(metrics, metric);
    struct gpugauge_value value;
    return index >= 0 && gpugauge_sampler_describe(metrics->sampler, (size_t)index, &value) == 0 &&
           (value.status == GPUGAUGE_OK || value.status == GPUGAUGE_ASLEEP ||
            value.status == GPUGAUGE_NOT_SAMPLED || value.status == GPUGAUGE_GAP);
}

static int begin(struct gg_log_writer *log)
{
    write_system(log);
    fputs("fps,frametime,", log->text);
    for (size_t i = 0; i < GG_COUNT(columns); i++) {
        if (!may_have_values(log->game->metrics, columns[i].metric))
            continue;
        if (gg_log_writer_add_column(log, columns[i].metric) < 0)
            return -1;
        write_field(log->text, columns[i].name, ',');
    }
    fputs("elapsed\n", log->text);
    return 0;
}

static void write_number(FILE *text, double number)
{
    char cell[GG_NUMBER_SIZE];
    write_field(text, gg_format_number(number, cell, sizeof cell), ',');
}

static void write_row(struct gg_log_writer *log, const struct gg_frame *frame,
                      const struct gpugauge_value *values)
{
    if (log->frames == 1)
        log->clock_zero_ns = frame->begin_ns;
    /* This format has no flags column, so frames that gpugauge slowed are left out. Their time is
     * too, or a reader would take it for lost frames. Overridden frames do leave a gap, since a
     * part of the run is missing. */
    if (frame->flags & GG_FRAME_OVERHEAD)
        log->clock_zero_ns += frame->end_ns - frame->begin_ns;
    if (isnan(frame->frame_ms) || frame->flags & GG_FRAME_SLOWED)
        return;
    write_number(log->text, 1000 / frame->frame_ms);
    write_number(log->text, frame->frame_ms);
    /* The log's columns are a subset of `columns`, in the same order. */
    const struct gg_log_writer_column *column = log->columns;
    for (size_t i = 0, taken = 0; i < GG_COUNT(columns) && taken < log->column_count; i++) {
        if (strcmp(column[taken].name, columns[i].metric) != 0)
            continue;
        int index = column[taken++].index;
        write_number(log->text, index < 0 ? NAN : values[index].number * columns[i].factor);
    }
    fprintf(log->text, "%" PRIu64 "\n", frame->end_ns - log->clock_zero_ns);
    log->unwritten_rows++;
}

const struct gg_log_writer_format gg_mangohud_log_format = {"mangohud", COLUMNS(AS_LIST), false,
                                                            begin, write_row};
