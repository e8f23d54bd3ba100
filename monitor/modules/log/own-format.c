/* Writes logs in gpugauge's CSV format; see docs/user/log-format.md. */
#include "common/base/number.h"
#include "monitor/modules/log/writer.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *gg_frame_column_name(enum gg_frame_column column)
{
    static const char *const names[GG_FRAME_COLUMNS] = {
        [GG_COLUMN_FRAME] = "frame",      [GG_COLUMN_TIME] = "time_s",
        [GG_COLUMN_LIMIT] = "limit",      [GG_COLUMN_CPU_THREAD] = "cpu_thread",
        [GG_COLUMN_FLAGS] = "flags",      [GG_COLUMN_CAUSE] = "cause",
        [GG_COLUMN_EVIDENCE] = "evidence"};
    return names[column] ? names[column] : gg_fields[column - GG_COLUMN_FIELDS].name;
}

/* Indexed by bit number in enum gg_frame_flag. */
static const char *const flag_words[] = {"capture", "hud_setup", "frame_generation", "unfinished",
                                         "override"};

static bool is_reserved_name(const char *name)
{
    for (enum gg_frame_column column = 0; column < GG_FRAME_COLUMNS; column++) {
        if (strcmp(name, gg_frame_column_name(column)) == 0)
            return true;
    }
    for (size_t i = GG_LEADING_FIELDS; i < GG_FIELD_COUNT; i++) {
        if (strcmp(name, gg_fields[i].name) == 0)
            return true;
    }
    return false;
}

static int begin(struct gg_log_writer *log)
{
    for (size_t i = GG_LEADING_FIELDS; i < GG_FIELD_COUNT; i++) {
        if (gg_log_writer_add_column(log, gg_fields[i].name) < 0)
            return -1;
    }
    const struct gg_game_metrics *metrics = log->game->metrics;
    for (size_t i = 0; i < metrics->chosen_count; i++) {
        if (!is_reserved_name(metrics->names[i]) &&
            gg_log_writer_add_column(log, metrics->names[i]) < 0)
            return -1;
    }
    for (enum gg_frame_column column = 0; column < GG_FRAME_COLUMNS; column++)
        fprintf(log->text, "%s%s", column ? "," : "", gg_frame_column_name(column));
    for (size_t i = 0; i < log->column_count; i++)
        fprintf(log->text, ",%s", log->columns[i].name);
    fputc('\n', log->text);
    return 0;
}

/* For numbers and fixed words, which never need quoting. */
static void write_cell(FILE *text, const char *cell)
{
    fputc_unlocked(',', text);
    fputs_unlocked(cell, text);
}

/* For text with a thread's name, which the game chooses. A leading apostrophe stops spreadsheets
 * from running it as a formula. */
static void write_text_cell(FILE *text, const char *cell)
{
    const char first = cell[strspn(cell, " ")];
    char escaped[GG_EVIDENCE_SIZE + 1];
    const bool needs_apostrophe = first && strchr("=+-@'", first);
    escaped[0] = '\'';
    memcpy(escaped + needs_apostrophe, cell, strlen(cell) + 1);
    fputc_unlocked(',', text);
    if (strpbrk(escaped, ",;\""))
        csv_fwrite(text, escaped, strlen(escaped));
    else
        fputs_unlocked(escaped, text);
}

static void write_flags_cell(FILE *text, const struct gg_frame *frame)
{
    const uint32_t flags = frame->flags;
    char separator = ',';
    for (size_t i = 0; i < GG_COUNT(flag_words); i++) {
        if (flags >> i & 1) {
            fprintf(text, "%c%s", separator, flag_words[i]);
            separator = '+';
        }
    }
    char names[GG_OVERRIDES_TEXT_SIZE];
    if (frame->overrides)
        fprintf(text, "+%s", gg_format_overrides(frame->overrides, names));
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
    for (size_t i = 0; i < GG_LEADING_FIELDS; i++) {
        write_cell(log->text, gg_format_number(frame->fields[i], cell, sizeof cell));
        log->frame_cells[GG_COLUMN_FIELDS + i] += isnan(frame->fields[i]) ? 0 : 1;
    }
    write_cell(log->text, gg_limit_name(frame->limit));
    log->frame_cells[GG_COLUMN_LIMIT] += frame->limit != GG_LIMIT_UNKNOWN;
    write_text_cell(log->text, frame->cpu_thread);
    log->frame_cells[GG_COLUMN_CPU_THREAD] += *frame->cpu_thread != '\0';
    write_flags_cell(log->text, frame);
    log->frame_cells[GG_COLUMN_FLAGS]++;
    write_cell(log->text, gg_cause_name(frame->stutter.cause));
    log->frame_cells[GG_COLUMN_CAUSE] += frame->stutter.cause != GG_CAUSE_NONE;
    write_text_cell(log->text, frame->stutter.evidence);
    log->frame_cells[GG_COLUMN_EVIDENCE] += *frame->stutter.evidence != '\0';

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
