#include "report/read/log.h"

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/units.h"
#include "common/tool/json.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define INITIAL_ROW_CAPACITY 1024
/* Leaves room for a later release, and for notes that a user adds. */
#define MAX_EVIDENCE_BYTES (4 * GG_EVIDENCE_SIZE)

const char *const gg_limit_names[] = {
    [GG_LIMIT_CPU] = "cpu", [GG_LIMIT_GPU] = "gpu", [GG_LIMIT_WAIT] = "wait"};

static bool out_of_memory(void)
{
    gg_fail_memory();
    return false;
}

void gg_column_clear(struct gg_column *column)
{
    free(column->values);
    column->values = NULL;
}

static void destroy_column(struct gg_column *column)
{
    free(column->values);
    free(column->name);
    free(column->words);
}

void gg_log_destroy(struct gg_log *log)
{
    if (!log)
        return;
    for (size_t i = 0; i < log->column_count; i++)
        destroy_column(&log->columns[i]);
    free(log->columns);
    free(log->rows);
    for (size_t i = 0; i < log->evidence_count; i++)
        g_free(log->evidence[i].text);
    free(log->evidence);
    json_decref(log->threads);
    json_decref(log->description);
    json_decref(log->warnings);
    json_decref(log->faults);
    free(log);
}

const struct gg_column *gg_log_column(const struct gg_log *log, const char *name)
{
    for (size_t i = 0; i < log->column_count; i++) {
        if (log->columns[i].values && strcmp(log->columns[i].name, name) == 0)
            return &log->columns[i];
    }
    return NULL;
}

const char *gg_log_column_info(const struct gg_log *log, const struct gg_column *column,
                               const char *key)
{
    const json_t *columns = json_object_get(log->description, "columns");
    return json_string_value(json_object_get(json_object_get(columns, column->name), key));
}

const char *gg_log_thread_name(const struct gg_log *log, size_t thread)
{
    return thread ? json_string_value(json_array_get(log->threads, thread - 1)) : NULL;
}

static int compare_lines(const void *line, const void *evidence)
{
    const uint32_t a = *(const uint32_t *)line,
                   b = ((const struct gg_row_evidence *)evidence)->line;
    return (a > b) - (a < b);
}

const char *gg_log_evidence(const struct gg_log *log, const struct gg_row *row)
{
    if (row->cause == GG_CAUSE_NONE || log->evidence_count == 0)
        return NULL;
    const struct gg_row_evidence *found =
        bsearch(&row->line, log->evidence, log->evidence_count, sizeof *found, compare_lines);
    return found ? found->text : NULL;
}

const char *gg_log_translator(const struct gg_log *log)
{
    return json_string_value(json_object_get(log->description, "translator"));
}

bool gg_log_has_frame_generation(const struct gg_log *log)
{
    return log->generation_rows > 0 ||
           json_is_true(json_object_get(log->description, "frame_generation"));
}

double gg_column_at(const struct gg_column *column, size_t row)
{
    return column ? column->values[row] : NAN;
}

bool gg_column_is_level(const struct gg_column *column)
{
    return column->kind == GG_PLAIN_COLUMN && gg_unit_of(column->name)->is_level;
}

bool gg_column_has_value(const struct gg_log *log, const struct gg_column *column)
{
    for (size_t row = 0; column->values && row < log->row_count; row++) {
        if (!isnan(column->values[row]))
            return true;
    }
    return false;
}

double gg_round_cell_value(double value)
{
    bool exact_integer = value == trunc(value) && fabs(value) <= 1 << FLT_MANT_DIG;
    if (exact_integer || !isfinite(value))
        return value;
    double places = FLT_DIG - 1 - floor(log10(fabs(value))), power = pow(10, fabs(places));
    return places < 0 ? round(value / power) * power : round(value * power) / power;
}

bool gg_log_add_column(struct gg_log *log, const char *name)
{
    struct gg_column *columns = gg_grow(log->columns, log->column_count, sizeof *columns);
    if (!columns)
        return out_of_memory();
    log->columns = columns;
    columns[log->column_count] = (struct gg_column){.name = strdup(name)};
    return columns[log->column_count++].name || out_of_memory();
}

size_t gg_log_find_column(const struct gg_log *log, const char *name)
{
    size_t index = 0;
    while (index < log->column_count && strcmp(log->columns[index].name, name) != 0)
        index++;
    return index;
}

void gg_log_remove_column(struct gg_log *log, size_t index)
{
    if (index >= log->column_count)
        return;
    struct gg_column *column = &log->columns[index];
    destroy_column(column);
    memmove(column, column + 1, (--log->column_count - index) * sizeof *column);
}

void gg_log_forget_column(struct gg_log *log, const char *name)
{
    gg_log_remove_column(log, gg_log_find_column(log, name));
    json_object_del(json_object_get(log->description, "columns"), name);
}

static json_t *description_member(struct gg_log *log, const char *key)
{
    if (!json_is_object(json_object_get(log->description, key)))
        json_object_set_new(log->description, key, json_object());
    return json_object_get(log->description, key);
}

void gg_log_withdraw_column(struct gg_log *log, struct gg_column *column, const char *reason)
{
    gg_column_clear(column);
    json_object_set_new(description_member(log, "columns"), column->name,
                        json_pack("{ss}", "reason", reason));
}

void gg_log_describe_system(struct gg_log *log, const char *key, const char *text)
{
    if (text && *text)
        json_object_set_new(description_member(log, "system"), key, gg_json_text(text));
}

void gg_log_classify_columns(struct gg_log *log)
{
    static const enum gg_column_kind kinds[GG_FIELD_COUNT] = {
        [GG_FIELD_DISPLAYED] = GG_DISPLAY_COLUMN,
        [GG_FIELD_DISPLAY_LATENCY] = GG_DISPLAY_COLUMN,
        [GG_FIELD_ANIMATION_ERROR] = GG_DISPLAY_COLUMN,
        [GG_FIELD_DROPPED] = GG_DISPLAY_COLUMN,
        [GG_FIELD_GPU_OVERLAP] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_PRESENT_TIME] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_COMPILE_TIME] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_COMPILES] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_ALLOCATION_TIME] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_ALLOCATED] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_RUNQUEUE] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_BLOCKED] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_MAJOR_FAULTS] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_MINOR_FAULTS] = GG_INGREDIENT_COLUMN,
        [GG_FIELD_DISK_READ] = GG_INGREDIENT_COLUMN,
    };
    for (enum gg_field field = 0; field < GG_FIELD_COUNT; field++) {
        const size_t index = gg_log_find_column(log, gg_fields[field].name);
        if (index == log->column_count || log->columns[index].words)
            continue;
        log->columns[index].kind = kinds[field];
        log->columns[index].is_signed_error = field == GG_FIELD_ANIMATION_ERROR;
    }
}

bool gg_log_add_evidence(struct gg_log *log, uint32_t line, const char *text)
{
    struct gg_row_evidence *all = gg_grow(log->evidence, log->evidence_count, sizeof *all);
    if (!all)
        return out_of_memory();
    log->evidence = all;
    all[log->evidence_count++] = (struct gg_row_evidence){
        line, g_utf8_make_valid(text, (gssize)strnlen(text, MAX_EVIDENCE_BYTES))};
    return true;
}

static bool grow_rows(struct gg_log *log)
{
    size_t capacity = GG_MAX(log->row_capacity * 2, INITIAL_ROW_CAPACITY);
    struct gg_row *rows = reallocarray(log->rows, capacity, sizeof *rows);
    if (!rows)
        return out_of_memory();
    log->rows = rows;
    for (size_t i = 0; i < log->column_count; i++) {
        if (!log->columns[i].values)
            continue;
        float *values = reallocarray(log->columns[i].values, capacity, sizeof *values);
        if (!values)
            return out_of_memory();
        log->columns[i].values = values;
    }
    log->row_capacity = capacity;
    return true;
}

bool gg_log_reserve_row(struct gg_log *log)
{
    if (log->row_count == log->row_capacity && !grow_rows(log))
        return false;
    for (size_t i = 0; i < log->column_count; i++) {
        if (log->columns[i].values)
            log->columns[i].values[log->row_count] = NAN;
    }
    return true;
}

bool gg_log_allocate_column(struct gg_log *log, struct gg_column *column, bool has_words)
{
    column->values = reallocarray(NULL, log->row_capacity, sizeof *column->values);
    column->words = has_words ? calloc(1, sizeof *column->words) : NULL;
    if (!column->values || (has_words && !column->words))
        return out_of_memory();
    for (size_t row = 0; row <= log->row_count && row < log->row_capacity; row++)
        column->values[row] = NAN;
    return true;
}

void gg_log_keep_rows(struct gg_log *log,
                      bool (*keeps)(const struct gg_row *row, const void *context),
                      const void *context)
{
    size_t kept = 0;
    for (size_t row = 0; row < log->row_count; row++) {
        if (!keeps(&log->rows[row], context))
            continue;
        for (size_t i = 0; i < log->column_count; i++) {
            if (log->columns[i].values)
                log->columns[i].values[kept] = log->columns[i].values[row];
        }
        log->rows[kept++] = log->rows[row];
    }
    log->row_count = kept;
}

static bool is_of_stream(const struct gg_row *row, const void *stream)
{
    return row->stream == *(const uint32_t *)stream;
}

void gg_log_keep_stream(struct gg_log *log, uint32_t stream)
{
    gg_log_keep_rows(log, is_of_stream, &stream);
}

void gg_log_mark_averaged(struct gg_log *log, const char *advice)
{
    log->sampled = log->averaged = true;
    gg_log_warn(log,
                "each row is the mean over a period, so lows, percentiles, extremes and stutters "
                "are unknown. %s",
                advice);
}

void gg_log_apply_flags(struct gg_log *log)
{
    for (size_t row = 0; row < log->row_count; row++) {
        if (log->rows[row].flags & GG_ROW_GENERATION)
            log->generation_rows++;
        if (!(log->rows[row].flags & GG_ROW_LEFT_OUT))
            continue;
        if (log->rows[row].flags & GG_ROW_OVERRIDE)
            log->overridden_rows++;
        else
            log->slowed_rows++;
        log->rows[row].frame_ms = NAN;
        log->rows[row].limit = GG_LIMIT_UNKNOWN;
        log->rows[row].cause = GG_CAUSE_NONE;
        for (size_t i = 0; i < log->column_count; i++) {
            if (log->columns[i].values)
                log->columns[i].values[row] = NAN;
        }
    }
}

GG_PRINTF(2, 0)
static json_t *add_warning(struct gg_log *log, const char *format, va_list arguments)
{
    char text[512];
    vsnprintf(text, sizeof text, format, arguments);
    json_t *warning = gg_json_text(text);
    return json_array_append_new(log->warnings, warning) == 0 ? warning : NULL;
}

void gg_log_warn(struct gg_log *log, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_warning(log, format, arguments);
    va_end(arguments);
}

void gg_log_add_fault(struct gg_log *log, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append(log->faults, add_warning(log, format, arguments));
    va_end(arguments);
}
