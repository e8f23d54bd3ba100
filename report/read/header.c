#include "report/read/header.h"

#include "common/base/error.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PREAMBLE_LINES 100
#define SEPARATORS ",;\t|"

/* OCAT's and FrameView's headers extend PresentMon's, so they are tried before it. */
static const struct gg_layout *const layouts[] = {
    &gg_layout_gpugauge, &gg_layout_ocat,        &gg_layout_frameview, &gg_layout_presentmon,
    &gg_layout_mangohud, &gg_layout_afterburner, &gg_layout_mesa};

/* Files that lie beside a log, by a column that only they have. */
static const struct {
    const char *column, *program;
} summaries[] = {{"0_1__min_fps", "MangoHud"}, {"log_name", "FrameView"}};

size_t gg_header_find(const struct gg_header *header, const char *name)
{
    size_t index = 0;
    while (index < header->count && strcmp(header->cells[index].name, name) != 0)
        index++;
    return index;
}

size_t gg_header_find_role(const struct gg_header *header, enum gg_column_role role)
{
    size_t index = 0;
    while (index < header->count && header->cells[index].role != role)
        index++;
    return index;
}

bool gg_header_has(const struct gg_header *header, const char *name)
{
    return gg_header_find(header, name) < header->count;
}

static const struct gg_layout_column *find_field(const struct gg_layout *layout, const char *name)
{
    for (const struct gg_layout_column *field = layout->fields; field->header; field++) {
        if (strcmp(field->header, name) == 0)
            return field;
    }
    return NULL;
}

static bool has_role(const struct gg_layout *layout, const struct gg_header *header,
                     enum gg_column_role role)
{
    for (size_t i = 0; i < header->count; i++) {
        const struct gg_layout_column *field = find_field(layout, header->cells[i].name);
        if (field && field->role == role)
            return true;
    }
    return false;
}

/* Normalises the names, so that "Frame ms" becomes frame_ms. Trailing empty cells are ignored. */
static void read_column_names(struct gg_header *header, const struct gg_csv *csv)
{
    header->count = 0;
    for (size_t i = 0; i < csv->cell_count; i++) {
        char *name = header->cells[i].name;
        header->cells[i].too_long =
            snprintf(name, GG_COLUMN_NAME_SIZE, "%s", csv->cells[i]) >= GG_COLUMN_NAME_SIZE;
        for (char *at = name; *at; at++)
            *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
        if (*name)
            header->count = i + 1;
    }
}

/* The separator is the candidate that splits `line` into the most cells. */
static bool detect_separator_and_split(struct gg_header *header, struct gg_csv *csv, char *line)
{
    size_t max_count = 0;
    header->separator = SEPARATORS[0];
    for (const char *separator = SEPARATORS; *separator; separator++) {
        const size_t count = gg_csv_count_cells(line, *separator);
        if (count > max_count) {
            max_count = count;
            header->separator = *separator;
        }
    }
    return gg_csv_split(csv, line, header->separator);
}

static bool assign_column(struct gg_header_cell *cell, const char *metric, struct gg_log *log)
{
    cell->column = gg_log_find_column(log, metric);
    return cell->column < log->column_count || gg_log_add_column(log, metric);
}

static bool assign_roles(struct gg_header *header, const struct gg_csv *csv, struct gg_log *log)
{
    const struct gg_layout *layout = header->layout;
    header->required =
        layout->optional_from ? gg_header_find(header, layout->optional_from) : header->count;
    bool taken[GG_ROLE_COUNT] = {false};
    for (size_t i = 0; i < header->count; i++) {
        struct gg_header_cell *cell = &header->cells[i];
        const struct gg_layout_column *field = find_field(layout, cell->name);
        cell->role = field ? field->role : cell->name[0] ? layout->other_columns : GG_ROLE_IGNORED;
        cell->scale = field ? field->scale : 1;
        if (cell->role == GG_ROLE_IGNORED)
            continue;
        if (cell->too_long)
            return gg_csv_fail(csv, "the name of column %zu, '%.40s...', is longer than %d bytes",
                               i + 1, cell->name, GG_COLUMN_NAME_SIZE - 1);
        if (gg_header_find(header, cell->name) < i && !layout->repeats_columns)
            return gg_csv_fail(csv, "two columns are called %s", cell->name);
        if (cell->role != GG_ROLE_METRIC && taken[cell->role])
            cell->role = GG_ROLE_IGNORED;
        if (cell->role == GG_ROLE_METRIC &&
            !assign_column(cell, field ? field->metric : cell->name, log))
            return false;
        taken[cell->role] = true;
    }
    if (layout->adjust_header)
        layout->adjust_header(header);
    return true;
}

bool gg_header_replace(struct gg_header *header, const struct gg_csv *csv, struct gg_log *log)
{
    read_column_names(header, csv);
    return assign_roles(header, csv, log);
}

static bool matches(const struct gg_layout *layout, const struct gg_header *header)
{
    if (layout->matches && !layout->matches(header))
        return false;
    return layout->identifying_role == GG_ROLE_IGNORED ||
           (has_role(layout, header, GG_ROLE_FRAME_TIME) &&
            has_role(layout, header, layout->identifying_role));
}

static bool use_layout(struct gg_header *header, const struct gg_layout *layout,
                       const struct gg_csv *csv, struct gg_log *log)
{
    header->layout = layout->choose_version ? layout->choose_version(log, header) : layout;
    if (!header->layout)
        return false;
    /* CapFrameX writes PresentMon's or OCAT's columns, and only its preamble names it. */
    if (!log->format || layout->identifying_role != GG_ROLE_PID)
        log->format = header->layout->format;
    log->cpu_meaning = header->layout->cpu_meaning;
    return assign_roles(header, csv, log);
}

bool gg_header_read(struct gg_header *header, struct gg_csv *csv, struct gg_log *log)
{
    char *line;
    int status = 0;
    header->count = 0;
    while (csv->line_number <= MAX_PREAMBLE_LINES && (status = gg_csv_next_line(csv, &line)) > 0) {
        if (line[strspn(line, SEPARATORS " \r\"")] == '\0')
            continue;
        const bool used = gg_preamble_read(header, csv, line, log);
        header->count = 0;
        if (used || !detect_separator_and_split(header, csv, line))
            continue;
        read_column_names(header, csv);
        for (size_t i = 0; i < GG_COUNT(layouts); i++) {
            if (matches(layouts[i], header))
                return use_layout(header, layouts[i], csv, log);
        }
        for (size_t i = 0; i < GG_COUNT(summaries); i++) {
            if (header->count > 2 && gg_header_has(header, summaries[i].column))
                return gg_csv_fail(csv, "this is %s's summary; its log is the file beside it",
                                   summaries[i].program);
        }
    }
    if (status >= 0 && csv->line_number == 0)
        gg_fail(EINVAL, "%s is empty", csv->path);
    else if (status >= 0)
        gg_fail(
            EINVAL,
            "%s is no frame log: its first %d lines have no header of gpugauge (frame_ms), "
            "MangoHud (fps and frametime), PresentMon, OCAT, FrameView or CapFrameX (ProcessID and "
            "a frame time), MSI Afterburner or Mesa's overlay",
            csv->path, MAX_PREAMBLE_LINES);
    return false;
}
