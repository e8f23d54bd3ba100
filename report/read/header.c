#include "report/read/header.h"

#include "common/base/error.h"
#include "common/tool/json.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PREAMBLE_LINES 100
#define SEPARATORS ",;\t|"

static const struct gg_layout *const layouts[] = {&gg_layout_gpugauge, &gg_layout_presentmon,
                                                  &gg_layout_mangohud};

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
        snprintf(name, sizeof header->cells[i].name, "%s", csv->cells[i]);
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

static bool assign_roles(struct gg_header *header, const struct gg_csv *csv, struct gg_log *log)
{
    if (header->layout->choose_version)
        header->layout =
            header->layout->choose_version(log, has_role(header->layout, header, GG_ROLE_THREAD));
    if (!header->layout)
        return false;
    log->cpu_meaning = header->layout->cpu_meaning;
    bool taken[GG_ROLE_COUNT] = {false};
    for (size_t i = 0; i < header->count; i++) {
        struct gg_header_cell *cell = &header->cells[i];
        const struct gg_layout_column *field = find_field(header->layout, cell->name);
        cell->role = field           ? field->role
                     : cell->name[0] ? header->layout->other_columns
                                     : GG_ROLE_IGNORED;
        cell->scale = field ? field->scale : 1;
        if (cell->role == GG_ROLE_IGNORED)
            continue;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(header->cells[earlier].name, cell->name) == 0)
                return gg_csv_fail(csv, "two columns are called %s", cell->name);
        }
        if (cell->role == GG_ROLE_METRIC) {
            cell->column = log->column_count;
            if (!gg_log_add_column(log, field ? field->metric : cell->name))
                return false;
        } else if (taken[cell->role]) {
            cell->role = GG_ROLE_IGNORED;
        }
        taken[cell->role] = true;
    }
    return true;
}

/* MangoHud's preamble is a row of names, which `header` still holds, then this row of values. */
static void read_preamble(const struct gg_header *header, const struct gg_csv *csv,
                          json_t *preamble)
{
    for (size_t i = 0; i < GG_MIN(header->count, csv->cell_count); i++) {
        const char *name = header->cells[i].name;
        if (*csv->cells[i])
            json_object_set_new(preamble, strcmp(name, "ram") == 0 ? "ram_kib" : name,
                                gg_json_text(csv->cells[i]));
    }
}

static bool starts_with_names(const struct gg_header *header, const char *first, const char *second)
{
    return header->count >= 2 && strcmp(header->cells[0].name, first) == 0 &&
           strcmp(header->cells[1].name, second) == 0;
}

bool gg_header_read(struct gg_header *header, struct gg_csv *csv, struct gg_log *log,
                    json_t *preamble)
{
    char *line;
    int status = 0;
    header->count = 0;
    while (csv->line_number <= MAX_PREAMBLE_LINES && (status = gg_csv_next_line(csv, &line)) > 0) {
        if (line[strspn(line, SEPARATORS " \r\"")] == '\0' ||
            !detect_separator_and_split(header, csv, line))
            continue;
        if (starts_with_names(header, "os", "cpu"))
            read_preamble(header, csv, preamble);
        read_column_names(header, csv);
        if (starts_with_names(header, "0_1__min_fps", "1__min_fps"))
            return gg_csv_fail(csv, "this is MangoHud's summary; its log is the file beside it");
        for (size_t i = 0; i < GG_COUNT(layouts); i++) {
            header->layout = layouts[i];
            if (has_role(layouts[i], header, GG_ROLE_FRAME_TIME) &&
                has_role(layouts[i], header, layouts[i]->identifying_role))
                return assign_roles(header, csv, log);
        }
    }
    if (status >= 0 && csv->line_number == 0)
        gg_fail(EINVAL, "%s is empty", csv->path);
    else if (status >= 0)
        gg_fail(
            EINVAL,
            "%s is no frame log: its first %d lines have no header with frame_ms (gpugauge), fps "
            "and frametime (MangoHud), or ProcessID and a frame time (PresentMon)",
            csv->path, MAX_PREAMBLE_LINES);
    return false;
}
