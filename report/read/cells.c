/* Turns one row's cells into a row of the log. */
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/tool/json.h"
#include "report/read/reader.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* A row's cells other than its metrics, indexed by role. */
struct row_cells {
    const char *text[GG_ROLE_COUNT];
    double number[GG_ROLE_COUNT];
};

static bool fail_cell(struct gg_log_reader *reader, size_t index, enum gg_cell_kind kind)
{
    const char *name = reader->header.cells[index].name, *text = reader->csv.cells[index];
    if (kind == GG_CELL_OTHER_MARK)
        return gg_csv_fail(&reader->csv,
                           "'%.40s' in %s is ambiguous: the file has both points and commas in its "
                           "numbers, or several in one; save it without thousands separators",
                           text, name);
    if (strcasecmp(text, name) == 0)
        return gg_csv_fail(&reader->csv, "a second header; give each log as a file of its own");
    return gg_csv_fail(&reader->csv, "'%.40s' in %s is not a number", text, name);
}

static struct gg_column_oddities *oddities_of(struct gg_log_reader *reader, size_t index)
{
    const struct gg_header_cell *cell = &reader->header.cells[index];
    return &reader->oddities[cell->role == GG_ROLE_METRIC ? GG_ROLE_COUNT + cell->column
                                                          : cell->role];
}

static void count_error(struct gg_log_reader *reader, size_t index)
{
    struct gg_column_oddities *oddities = oddities_of(reader, index);
    if (oddities->errors++)
        return;
    oddities->error_line = reader->csv.line_number;
    snprintf(oddities->error, sizeof oddities->error, "%s", reader->csv.cells[index]);
    memcpy(oddities->name, reader->header.cells[index].name, sizeof oddities->name);
}

static inline bool read_number(struct gg_log_reader *reader, size_t index, double *number)
{
    const enum gg_cell_kind kind = gg_csv_number(&reader->csv, reader->csv.cells[index], number);
    *number *= reader->header.cells[index].scale;
    if (kind == GG_CELL_ERROR)
        count_error(reader, index);
    return kind == GG_CELL_NUMBER || kind == GG_CELL_BLANK || kind == GG_CELL_ERROR ||
           fail_cell(reader, index, kind);
}

/* A malformed number, such as "2 400" or "5 ms", is no text, so that it is refused. Dates are. */
static bool is_text(const char *text)
{
    const char *digits = text + strspn(text, "+-.,");
    if (!isdigit((unsigned char)*digits))
        return true;
    const char *after = digits + strspn(digits, "0123456789");
    return (*after && strchr("-/:x", *after)) || strchr(after, ':');
}

static void read_words(struct gg_log_reader *reader, size_t index, struct gg_column *column)
{
    struct gg_column_oddities *oddities = oddities_of(reader, index);
    const char *text = reader->csv.cells[index];
    if (gg_csv_is_blank(text))
        return;
    if (!oddities->is_text && gg_csv_is_error(text)) {
        count_error(reader, index);
        return;
    }
    *(is_text(text) ? &oddities->texts : &oddities->numbers) += 1;
    if (oddities->is_text)
        return;
    const double mask =
        isalpha((unsigned char)*text) ? gg_flag_names_to_mask(column->words, text) : NAN;
    column->values[reader->log->row_count] = (float)mask;
    oddities->is_text = isnan(mask);
    if (oddities->is_text)
        gg_column_clear(column);
}

/* Where our names stand for another program's columns, those hold numbers. Any other column's first
 * value tells whether it holds numbers or words. */
static bool read_metric(struct gg_log_reader *reader, size_t index)
{
    const struct gg_header_cell *cell = &reader->header.cells[index];
    struct gg_column *column = &reader->log->columns[cell->column];
    const char *text = reader->csv.cells[index];
    if (!*text)
        return true;
    if (!column->values && !column->words && !gg_csv_is_blank(text) && !gg_csv_is_error(text)) {
        const bool has_words = strcmp(cell->name, column->name) == 0 && is_text(text);
        if (!gg_log_allocate_column(reader->log, column, has_words))
            return false;
    }
    if (column->words) {
        read_words(reader, index, column);
        return true;
    }
    double value;
    if (!read_number(reader, index, &value))
        return false;
    if (column->values && isnan(column->values[reader->log->row_count]))
        column->values[reader->log->row_count] = (float)value;
    return true;
}

/* The date is skipped, as the order of its parts depends on who saved the file. */
static bool read_time_of_day(struct gg_log_reader *reader, size_t index, double *seconds)
{
    const char *text = reader->csv.cells[index], *colon = strchr(text, ':');
    const char *start = colon ? colon : text;
    while (start > text && isdigit((unsigned char)start[-1]))
        start--;
    struct tm time = {0};
    const char *end = strptime(start, "%H:%M:%S", &time);
    if (!end)
        return gg_csv_fail(&reader->csv, "'%.40s' is no time with hours, minutes and seconds",
                           text);
    if (strcasestr(end, "AM") || strcasestr(end, "PM"))
        time.tm_hour = time.tm_hour % 12 + (strcasestr(end, "PM") ? 12 : 0);
    *seconds = (time.tm_hour * 60 + time.tm_min) * 60 + time.tm_sec;
    return true;
}

static bool read_cell(struct gg_log_reader *reader, size_t index, struct row_cells *row)
{
    const enum gg_column_role role = reader->header.cells[index].role;
    switch (role) {
    case GG_ROLE_METRIC:
        return read_metric(reader, index);
    case GG_ROLE_TIME_OF_DAY:
        return read_time_of_day(reader, index, &row->number[GG_ROLE_TIME]);
    case GG_ROLE_NUMBER:
    case GG_ROLE_TIME:
    case GG_ROLE_FRAME_TIME:
    case GG_ROLE_FPS:
    case GG_ROLE_MULTIPLIER:
        row->text[role] = reader->csv.cells[index];
        return read_number(reader, index, &row->number[role]);
    default:
        row->text[role] = reader->csv.cells[index];
        return true;
    }
}

static bool read_limit(struct gg_log_reader *reader, const char *text, uint8_t *limit)
{
    for (*limit = *text ? GG_LIMIT_WAIT : GG_LIMIT_UNKNOWN; *limit != GG_LIMIT_UNKNOWN;
         (*limit)--) {
        if (strcasecmp(text, gg_limit_names[*limit]) == 0)
            return true;
    }
    return !*text || gg_csv_is_blank(text) ||
           gg_csv_fail(&reader->csv, "the limit '%.40s' is not gpu, cpu or wait", text);
}

/* Unknown flags are ignored, since a later release may add some. */
static uint8_t read_flags(const char *text)
{
    static const struct {
        const char *word;
        uint8_t flag;
    } known[] = {{"capture", GG_ROW_SLOWED},
                 {"hud_setup", GG_ROW_SLOWED},
                 {"frame_generation", GG_ROW_GENERATION},
                 {"unfinished", GG_ROW_UNFINISHED},
                 {"override", GG_ROW_OVERRIDE}};
    uint8_t flags = 0;
    if (strcmp(text, "none") == 0)
        return flags;
    while (*(text += strspn(text, "+ "))) {
        const size_t length = strcspn(text, "+ ");
        for (size_t i = 0; i < GG_COUNT(known); i++) {
            if (strncasecmp(text, known[i].word, length) == 0 && !known[i].word[length])
                flags |= known[i].flag;
        }
        text += length;
    }
    return flags;
}

/* The log writes an apostrophe before text that a spreadsheet would take for a formula. */
static const char *without_apostrophe(const char *text)
{
    return text + (*text == '\'');
}

/* A later release may add causes. Their stutters count as unknown, and keep their evidence. */
static enum gg_cause read_cause(struct gg_log_reader *reader, const char *text)
{
    if (!*text || gg_csv_is_blank(text))
        return GG_CAUSE_NONE;
    for (enum gg_cause cause = GG_CAUSE_NONE + 1; cause < GG_CAUSE_COUNT; cause++) {
        if (strcasecmp(text, gg_cause_name(cause)) == 0)
            return cause;
    }
    if (!reader->met_foreign_cause)
        gg_log_warn(reader->log,
                    "line %zu: this gpugauge has no cause '%.40s'; such causes count as unknown",
                    reader->csv.line_number, text);
    reader->met_foreign_cause = true;
    return GG_CAUSE_UNKNOWN;
}

static bool read_evidence(struct gg_log *log, const struct gg_row *row, const char *text)
{
    return row->cause == GG_CAUSE_NONE || gg_csv_is_blank(without_apostrophe(text)) ||
           gg_log_add_evidence(log, row->line, without_apostrophe(text));
}

/* Returns the thread's 1-based index in log->threads, or 0. */
static uint16_t read_thread(struct gg_log_reader *reader, const char *text)
{
    const char *name = without_apostrophe(text);
    if (!*name)
        return 0;
    const char *last = gg_log_thread_name(reader->log, reader->last_thread);
    if (last && strcmp(name, last) == 0)
        return reader->last_thread;
    json_t *threads = reader->log->threads, *number = json_object_get(reader->thread_by_name, name);
    if (!number && json_array_size(threads) < UINT16_MAX &&
        json_array_append_new(threads, gg_json_text(name)) == 0) {
        json_object_set_new_nocheck(reader->thread_by_name, name,
                                    json_integer((json_int_t)json_array_size(threads)));
        number = json_object_get(reader->thread_by_name, name);
    }
    reader->last_thread = (uint16_t)json_integer_value(number);
    return reader->last_thread;
}

/* PresentMon names the generator of a generated frame, and has these words for the others. */
static bool is_generated(const struct row_cells *row)
{
    static const char *const rendered[] = {"Application", "NotSet", "Repeated", "Unknown"};
    const char *type = row->text[GG_ROLE_FRAME_TYPE];
    if (!*type)
        return row->number[GG_ROLE_MULTIPLIER] > 1;
    for (size_t i = 0; i < GG_COUNT(rendered); i++) {
        if (strcasecmp(type, rendered[i]) == 0)
            return false;
    }
    return !gg_csv_is_blank(type) && !gg_csv_is_error(type);
}

static enum gg_untimed_cause untimed_cause(const struct row_cells *row)
{
    const char *text = row->text[GG_ROLE_FRAME_TIME];
    if (!isnan(row->number[GG_ROLE_FRAME_TIME]))
        return GG_UNTIMED_ZERO;
    return gg_csv_is_blank(text) ? GG_UNTIMED_BLANK : GG_UNTIMED_UNREADABLE;
}

static bool assign_stream(struct gg_log_reader *reader, const struct row_cells *cells,
                          struct gg_row *row)
{
    row->stream = reader->session;
    if (reader->header.layout->identifying_role != GG_ROLE_PID)
        return true;
    const struct gg_stream_name name = {cells->text[GG_ROLE_PROGRAM], cells->text[GG_ROLE_PID],
                                        cells->text[GG_ROLE_SWAPCHAIN]};
    return gg_streams_add_row(&reader->metadata.streams, name, reader->log->row_count,
                              &row->stream) ||
           gg_csv_fail(&reader->csv, "the log has more than %d swapchains", GG_MAX_STREAMS);
}

static void describe_system(struct gg_log_reader *reader, const struct row_cells *cells)
{
    reader->described_system = true;
    gg_log_describe_system(reader->log, "gpu", cells->text[GG_ROLE_GPU]);
    if (!gg_csv_is_blank(cells->text[GG_ROLE_DRIVER]))
        gg_log_describe_system(reader->log, "driver", cells->text[GG_ROLE_DRIVER]);
}

bool gg_read_cells(struct gg_log_reader *reader)
{
    struct gg_log *log = reader->log;
    struct row_cells cells;
    for (size_t role = 0; role < GG_ROLE_COUNT; role++) {
        cells.text[role] = "";
        cells.number[role] = NAN;
    }
    if (!gg_log_reserve_row(log))
        return false;
    for (size_t i = 0; i < GG_MIN(reader->header.count, reader->csv.cell_count); i++) {
        if (!read_cell(reader, i, &cells))
            return false;
    }
    const double frame_ms = cells.number[GG_ROLE_FRAME_TIME];
    if (frame_ms < 0)
        return gg_csv_fail(&reader->csv, "the frame time is negative");
    if (reader->metadata.fps_times_ms == 0 && frame_ms * cells.number[GG_ROLE_FPS] > 0)
        reader->metadata.fps_times_ms = frame_ms * cells.number[GG_ROLE_FPS];
    if (!reader->described_system && *cells.text[GG_ROLE_GPU] &&
        !gg_csv_is_blank(cells.text[GG_ROLE_GPU]))
        describe_system(reader, &cells);

    struct gg_row *row = &log->rows[log->row_count];
    *row = (struct gg_row){
        .number = cells.number[GG_ROLE_NUMBER],
        .time_s = cells.number[GG_ROLE_TIME],
        .frame_ms = frame_ms > 0 ? frame_ms : NAN,
        .line = (uint32_t)reader->csv.line_number,
        .thread = read_thread(reader, cells.text[GG_ROLE_THREAD]),
        .flags =
            read_flags(cells.text[GG_ROLE_FLAGS]) | (is_generated(&cells) ? GG_ROW_GENERATION : 0),
        .untimed = (uint8_t)untimed_cause(&cells),
        .cause = (uint8_t)read_cause(reader, cells.text[GG_ROLE_CAUSE]),
    };
    if (!assign_stream(reader, &cells, row) ||
        !read_evidence(log, row, cells.text[GG_ROLE_EVIDENCE]))
        return false;
    log->row_count++;
    return read_limit(reader, cells.text[GG_ROLE_LIMIT], &row->limit);
}

/* A column of notes is no loss, but a measurement that could not be read is. */
static bool is_measurement(const struct gg_column *column,
                           const struct gg_column_oddities *oddities)
{
    return oddities->numbers >= oddities->texts ||
           (oddities->numbers && *gg_unit_of(column->name)->suffix) ||
           strcmp(column->name, "throttle_reasons") == 0;
}

/* Whether frame times are derived from the column with this entry in `oddities`. */
static bool times_frames(const struct gg_log *log, size_t entry)
{
    if (entry < GG_ROLE_COUNT)
        return false;
    const char *name = log->columns[entry - GG_ROLE_COUNT].name;
    return strcmp(name, GG_FPS_COLUMN) == 0 || strcmp(name, GG_DISPLAYED_COLUMN) == 0 ||
           strcmp(name, GG_DISPLAY_CHANGE_COLUMN) == 0;
}

void gg_finish_cells(struct gg_log_reader *reader)
{
    struct gg_log *log = reader->log;
    for (size_t i = 0; i < GG_ROLE_COUNT + log->column_count; i++) {
        const struct gg_column_oddities *oddities = &reader->oddities[i];
        /* Rows without a frame time get a warning of their own. */
        if (oddities->errors && !oddities->is_text && i != GG_ROLE_FRAME_TIME)
            (times_frames(log, i) ? gg_log_add_fault : gg_log_warn)(
                log, "line %zu: '%s' in %s is taken as unknown (%zu such cell%s)",
                oddities->error_line, oddities->error, oddities->name, oddities->errors,
                gg_plural(oddities->errors));
    }
    for (size_t i = log->column_count; i-- > 0;) {
        const struct gg_column_oddities *oddities = &reader->oddities[GG_ROLE_COUNT + i];
        if (!oddities->is_text)
            continue;
        if (is_measurement(&log->columns[i], oddities))
            gg_log_warn(log, "%s is left out, as it holds neither numbers nor a few words",
                        log->columns[i].name);
        gg_log_remove_column(log, i);
    }
}
