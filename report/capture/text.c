#include "report/capture/capture.h"

#include "common/base/macros.h"
#include "common/frame/fields.h"
#include "common/tool/terminal.h"

#include <string.h>

#define MAX_ROWS_SHOWN 10
#define COUNTS_INDENT "                            "

static void print_text(FILE *stream, const char *before, const json_t *text, const char *after)
{
    if (json_is_string(text)) {
        gg_printf(stream, "%s%s", before, json_string_value(text));
        fputs(after, stream);
    }
}

static void print_number(FILE *stream, int width, int decimals, const json_t *number)
{
    if (json_is_number(number))
        fprintf(stream, "%*.*f", width, decimals, json_number_value(number));
    else
        fprintf(stream, "%*s", width, "-");
}

static void print_fields(FILE *stream, const json_t *frame)
{
    json_t *fields = gg_describe_fields(), *texts;
    const char *name;
    json_object_foreach (fields, name, texts) {
        const char *unit = json_string_value(json_object_get(texts, "unit"));
        fprintf(stream, "  %-12s ", json_string_value(json_object_get(texts, "label")));
        print_number(stream, 0, 3, json_object_get(frame, name));
        fprintf(stream, "%s%s\n", *unit ? " " : "", unit);
    }
    json_decref(fields);
}

static void print_header(FILE *stream, json_t *capture)
{
    json_t *frame = json_object_get(capture, "frame"), *note;
    fputs("Frame ", stream);
    print_number(stream, 0, 0, json_object_get(frame, "number"));
    print_text(stream, " of ", json_object_get(capture, "program"), "");
    print_text(stream, ", on ", json_object_get(json_object_get(capture, "device"), "name"), "");
    fputs("\n\n", stream);
    print_fields(stream, frame);
    print_text(stream, "  Cause        ", json_object_get(capture, "cause"), "\n");
    size_t index;
    json_array_foreach (json_object_get(capture, "notes"), index, note)
        print_text(stream, "  Note         ", note, "\n");
}

/* Skips zero counts to keep the line short; the JSON output has them. */
static void print_counts(FILE *stream, json_t *counts, const char *prefix, const char *suffix)
{
    const char *separator = prefix, *name;
    json_t *count;
    json_object_foreach (counts, name, count) {
        if (json_number_value(count) == 0)
            continue;
        const char *unit = strrchr(name, '_');
        const int decimals = unit && strcmp(unit, "_pct") == 0;
        gg_printf(stream, "%s%s %.*f", separator, name, decimals, json_number_value(count));
        separator = ", ";
    }
    fputs(separator == prefix ? "" : suffix, stream);
}

static void print_entry(FILE *stream, json_t *entry)
{
    size_t index;
    json_t *label;
    print_number(stream, 10, 3, json_object_get(entry, "gpu_ms"));
    print_number(stream, 7, 1, json_object_get(entry, "share_pct"));
    print_number(stream, 7, 0, json_object_get(entry, "id"));
    fputs("  ", stream);
    json_array_foreach (json_object_get(entry, "within"), index, label)
        print_text(stream, "", label, " > ");
    print_text(stream, "", json_object_get(entry, "name"), "");
    print_counts(stream, json_object_get(entry, "details"), " (", ")");
    json_int_t draws = json_integer_value(json_object_get(entry, "draw_count"));
    if (draws)
        fprintf(stream, ", %lld draw%s", draws, draws == 1 ? "" : "s");
    print_text(stream, ": ", json_object_get(entry, "reason"), "");
    fputc('\n', stream);
    print_counts(stream, json_object_get(entry, "statistics"), COUNTS_INDENT, "\n");
    print_counts(stream, json_object_get(entry, "counters"), COUNTS_INDENT, "\n");
}

static void print_ranking(FILE *stream, const char *title, json_t *list)
{
    size_t count = json_array_size(list);
    if (count)
        fprintf(stream, "\n%s\n%10s%7s%7s\n", title, "GPU ms", "%", "node");
    for (size_t i = 0; i < GG_MIN(count, MAX_ROWS_SHOWN); i++)
        print_entry(stream, json_array_get(list, i));
    if (count > MAX_ROWS_SHOWN)
        fprintf(stream, "  and %zu more, which --json and --html give\n", count - MAX_ROWS_SHOWN);
}

void gg_capture_print(json_t *ranked, FILE *stream)
{
    print_header(stream, ranked);
    print_ranking(stream, "Passes and dispatches", json_object_get(ranked, "passes"));
    print_ranking(stream, "Labels", json_object_get(ranked, "labels"));
    print_ranking(stream, "Draws", json_object_get(ranked, "draws"));
}
