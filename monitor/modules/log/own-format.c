/* Our own CSV; docs/log-format.md describes it. */
#include "common/base/number.h"
#include "monitor/modules/log/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const struct gg_frame_column_text gg_frame_columns[GG_FRAME_COLUMNS] = {
    [GG_COLUMN_FRAME] = {"frame", "", "The frame's number, from 0"},
    [GG_COLUMN_TIME] = {"time_s", "s", "When present was called, after the first row"},
    [GG_COLUMN_FRAME_MS] = {"frame_ms", "ms", "The time since the previous present"},
    [GG_COLUMN_CPU_BUSY] = {"cpu_busy_ms", "ms",
                            "The time on a CPU of the busiest thread that can hold up the frame"},
    [GG_COLUMN_GPU_BUSY] = {"gpu_busy_ms", "ms",
                            "The time in which the GPU ran the frame's graphics and compute work"},
    [GG_COLUMN_GPU_SPAN] = {"gpu_span_ms", "ms",
                            "From the frame's first GPU work to its last, with the gaps"},
    [GG_COLUMN_LIMIT] = {"limit", "", "What held the frame back: gpu, cpu or wait"},
    [GG_COLUMN_CPU_THREAD] = {"cpu_thread", "", "The name of the thread in cpu_busy_ms"},
    [GG_COLUMN_FLAGS] = {"flags", "",
                         "What sets the frame apart: capture, hud_setup, frame_generation or none"},
};

/* By the bits of enum gg_frame_flag. */
static const char *const flag_words[] = {"capture", "hud_setup", "frame_generation"};

static bool is_frame_column(const char *name)
{
    for (size_t i = 0; i < GG_FRAME_COLUMNS; i++) {
        if (strcmp(name, gg_frame_columns[i].name) == 0)
            return true;
    }
    return false;
}

static int begin(struct gg_log_writer *log)
{
    for (size_t i = 0; i < GG_FRAME_COLUMNS; i++)
        fprintf(log->text, "%s%s", i ? "," : "", gg_frame_columns[i].name);
    const struct gg_game_metrics *metrics = log->game->metrics;
    for (size_t i = 0; i < metrics->chosen_count; i++) {
        if (is_frame_column(metrics->names[i]))
            continue;
        if (gg_log_writer_add_column(log, metrics->names[i]) < 0)
            return -1;
        fprintf(log->text, ",%s", metrics->names[i]);
    }
    fputc('\n', log->text);
    return 0;
}

/* Numbers and our own words hold nothing that needs quoting. */
static void write_cell(FILE *text, const char *cell)
{
    fputc_unlocked(',', text);
    fputs_unlocked(cell, text);
}

/* A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text. */
static void write_text_cell(FILE *text, const char *cell)
{
    const bool quoted = strpbrk(cell, ",;\"");
    const char first = cell[strspn(cell, " ")];
    fputs_unlocked(quoted ? ",\"" : ",", text);
    if (first && strchr("=+-@'", first))
        fputc_unlocked('\'', text);
    for (; *cell; cell++) {
        if (*cell == '"')
            fputc_unlocked('"', text);
        fputc_unlocked(*cell, text);
    }
    if (quoted)
        fputc_unlocked('"', text);
}

static void write_flags_cell(FILE *text, uint32_t flags)
{
    char separator = ',';
    for (size_t i = 0; i < GG_COUNT(flag_words); i++) {
        if (flags >> i & 1) {
            fprintf(text, "%c%s", separator, flag_words[i]);
            separator = '+';
        }
    }
    if (!flags)
        write_cell(text, "none");
}

static void write_row(struct gg_log_writer *log, const struct gg_frame *frame,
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
    write_text_cell(log->text, frame->cpu_thread);
    log->frame_cells[GG_COLUMN_CPU_THREAD] += *frame->cpu_thread != '\0';
    write_flags_cell(log->text, frame->flags);
    log->frame_cells[GG_COLUMN_FLAGS]++;

    for (size_t i = 0; i < log->column_count; i++) {
        struct gg_log_writer_column *column = &log->columns[i];
        cell[0] = '\0';
        if (column->index >= 0) {
            gg_log_writer_track_value(log, column, &values[column->index]);
            gpugauge_metric_format(log->game->metrics->items[column->index],
                                   values[column->index].number, cell, sizeof cell);
        }
        write_cell(log->text, cell);
    }
    fputc_unlocked('\n', log->text);
    log->unwritten_rows++;
}

const struct gg_log_writer_format gg_own_log_format = {"gpugauge", NULL, true, begin, write_row};
