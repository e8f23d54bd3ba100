/* Our own CSV; docs/log-format.md describes it. */
#include "monitor/log/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const struct gg_frame_column_text gg_frame_columns[GG_FRAME_COLUMNS] = {
    [GG_COLUMN_FRAME] = {"frame", "", "The present's number, from 0"},
    [GG_COLUMN_TIME] = {"time_s", "s", "When present was called, after the first row"},
    [GG_COLUMN_FRAME_MS] = {"frame_ms", "ms", "The time since the previous present"},
    [GG_COLUMN_CPU_BUSY] = {"cpu_busy_ms", "ms",
                            "The presenting thread's time outside presents and the API's waits"},
    [GG_COLUMN_GPU_BUSY] = {"gpu_busy_ms", "ms", "The union of the frame's batches on all queues"},
    [GG_COLUMN_GPU_SPAN] = {"gpu_span_ms", "ms",
                            "From the frame's first GPU work to its last, with the gaps"},
    [GG_COLUMN_LIMIT] = {"limit", "", "What held the frame back: gpu, cpu or wait"},
};

static bool is_frame_column(const char *name)
{
    for (size_t i = 0; i < GG_FRAME_COLUMNS; i++) {
        if (strcmp(name, gg_frame_columns[i].name) == 0)
            return true;
    }
    return false;
}

static int begin(struct gg_writer *log)
{
    for (size_t i = 0; i < GG_FRAME_COLUMNS; i++)
        fprintf(log->text, "%s%s", i ? "," : "", gg_frame_columns[i].name);
    const struct gg_meter *meter = log->game->meter;
    for (size_t i = 0; i < meter->chosen_count; i++) {
        if (is_frame_column(meter->names[i]))
            continue;
        if (gg_writer_add_column(log, meter->names[i]) < 0)
            return -1;
        fprintf(log->text, ",%s", meter->names[i]);
    }
    fputc('\n', log->text);
    return 0;
}

/* Names and words hold nothing that needs quoting. */
static void write_cell(FILE *text, const char *cell)
{
    fputc_unlocked(',', text);
    fputs_unlocked(cell, text);
}

static void write_row(struct gg_writer *log, const struct gg_frame *frame,
                      const struct gpugauge_value *values)
{
    uint64_t us = (frame->end_ns - log->start_ns + GG_MICROSECOND / 2) / GG_MICROSECOND;
    fprintf(log->text, "%" PRIu64 ",%" PRIu64 ".%06" PRIu64, frame->number, us / 1000000,
            us % 1000000);
    log->frame_cells[GG_COLUMN_FRAME]++;
    log->frame_cells[GG_COLUMN_TIME]++;

    char cell[GG_ITEM_SIZE];
    const double times[] = {frame->frame_ms, frame->cpu_busy_ms, frame->gpu_busy_ms,
                            frame->gpu_span_ms};
    for (size_t i = 0; i < GG_COUNT(times); i++) {
        write_cell(log->text, gg_format_number(times[i], cell, sizeof cell));
        log->frame_cells[GG_COLUMN_FRAME_MS + i] += isnan(times[i]) ? 0 : 1;
    }
    write_cell(log->text, gg_limit_name(frame->limit));
    log->frame_cells[GG_COLUMN_LIMIT] += frame->limit != GG_LIMIT_UNKNOWN;

    for (size_t i = 0; i < log->column_count; i++) {
        struct gg_writer_column *column = &log->columns[i];
        cell[0] = '\0';
        if (column->index >= 0) {
            gg_writer_note_value(log, column, &values[column->index]);
            gpugauge_metric_format(log->game->meter->metrics[column->index],
                                   values[column->index].number, cell, sizeof cell);
        }
        write_cell(log->text, cell);
    }
    fputc_unlocked('\n', log->text);
    log->unwritten_rows++;
}

const struct gg_writer_format gg_own_log_format = {"gpugauge", NULL, true, begin, write_row};
