#include "report/capture/capture.h"

#include "common/base/macros.h"
#include "common/frame/fields.h"
#include "common/tool/terminal.h"
#include "report/capture/node.h"

#include <string.h>

#define MAX_ROWS_SHOWN 10
#define COUNTS_INDENT "                            "

static void print_text(FILE *stream, const char *before, const json_t *text, const char *after)
{
    if (json_is_string(text)) {
        fputs(before, stream);
        gg_printf(stream, "%s", json_string_value(text));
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
    const json_t *undisturbed = json_object_get(frame, "undisturbed");
    json_t *fields = gg_describe_fields(), *texts;
    const char *name;
    json_object_foreach (fields, name, texts) {
        const char *unit = json_string_value(json_object_get(texts, "unit"));
        fprintf(stream, "  %-12s ", json_string_value(json_object_get(texts, "label")));
        const json_t *reason = json_object_get(json_object_get(frame, "reasons"), name);
        if (isnan(gg_number_in(frame, name)) && json_is_string(reason)) {
            print_text(stream, "unknown (", reason, ")");
        } else {
            print_number(stream, 0, *unit ? 3 : 0, json_object_get(frame, name));
            fprintf(stream, "%s%s", *unit ? " " : "", unit);
        }
        if (!isnan(gg_number_in(undisturbed, name)))
            fprintf(stream, " in this frame, %.3f %s undisturbed", gg_number_in(undisturbed, name),
                    unit);
        fputc('\n', stream);
    }
    json_decref(fields);
    if (gg_number_in(undisturbed, "frames") > 0)
        fprintf(stream, "  Undisturbed  the median of %.0f earlier frames that no capture slowed\n",
                gg_number_in(undisturbed, "frames"));
}

static void print_header(FILE *stream, json_t *capture)
{
    json_t *frame = json_object_get(capture, "frame"), *note;
    const json_t *remarks = json_object_get(capture, "remarks");
    fputs("Frame ", stream);
    print_number(stream, 0, 0, json_object_get(frame, "number"));
    print_text(stream, " of ", json_object_get(capture, "program"), "");
    print_text(stream, ", on ", json_object_get(json_object_get(capture, "device"), "name"), "");
    fputs("\n\n", stream);
    print_text(stream, "OVERRIDE: ", json_object_get(remarks, "overrides"), "\n\n");
    print_fields(stream, frame);
    print_text(stream, "  Timing       ", json_object_get(remarks, "pass_times"), "\n");
    print_text(stream, "  Trigger      ", json_object_get(remarks, "trigger"), "\n");
    if (!json_is_string(json_object_get(remarks, "trigger")))
        print_text(stream, "  Asked for by ", json_object_get(capture, "cause"), "\n");
    size_t index;
    json_array_foreach (json_object_get(capture, "notes"), index, note)
        print_text(stream, "  Note         ", note, "\n");
}

/* Skips zero counts to keep the line short; the JSON output has them. */
static void print_counts(FILE *stream, json_t *counts, const char *except, const char *prefix,
                         const char *suffix)
{
    const char *separator = prefix, *name;
    json_t *count;
    json_object_foreach (counts, name, count) {
        if (json_number_value(count) == 0 || strcmp(name, except) == 0)
            continue;
        const char *unit = strrchr(name, '_');
        const int decimals = unit && strcmp(unit, "_pct") == 0;
        gg_printf(stream, "%s%s %.*f", separator, name, decimals, json_number_value(count));
        separator = ", ";
    }
    fputs(separator == prefix ? "" : suffix, stream);
}

static void print_count(FILE *stream, const json_t *entry, const char *key, const char *one,
                        const char *many)
{
    const double count = gg_number_in(entry, key);
    if (count > 0)
        fprintf(stream, ", %.0f %s", count, count == 1 ? one : many);
}

static void print_node(FILE *stream, json_t *node)
{
    size_t index;
    json_t *label;
    json_array_foreach (json_object_get(node, "within"), index, label)
        print_text(stream, "", label, " > ");
    print_text(stream, "", json_object_get(node, "name"), "");
    print_text(stream, " to ", json_object_get(node, "image_name"), "");
    if (json_is_string(json_object_get(node, "pipeline_name")))
        print_text(stream, " with ", json_object_get(node, "pipeline_name"), "");
    else if (!isnan(gg_number_in(node, "pipeline")))
        fprintf(stream, " with pipeline %.0f", gg_number_in(node, "pipeline"));
    print_counts(stream, json_object_get(node, "details"), gg_node_is(node, "pass") ? "draws" : "",
                 " (", ")");
    print_count(stream, node, "draw_count", "draw", "draws");
    /* The reason of a node that has its time is about its statistics. */
    const bool lacks_statistics = (gg_node_is(node, "pass") || gg_node_is(node, "dispatch")) &&
                                  !isnan(gg_number_in(node, "gpu_ms")) &&
                                  !json_object_size(json_object_get(node, "statistics"));
    print_text(stream, lacks_statistics ? "; no statistics: " : ": ",
               json_object_get(node, "reason"), "");
    fputc('\n', stream);
    print_counts(stream, json_object_get(node, "statistics"), "", COUNTS_INDENT, "\n");
    print_counts(stream, json_object_get(node, "counters"), "", COUNTS_INDENT, "\n");
}

static void print_pipeline(FILE *stream, json_t *pipeline)
{
    if (json_is_string(json_object_get(pipeline, "name")))
        print_text(stream, "", json_object_get(pipeline, "name"), "");
    else
        fprintf(stream, "pipeline %.0f", gg_number_in(pipeline, "pipeline"));
    print_count(stream, pipeline, "draw_count", "draw", "draws");
    print_count(stream, pipeline, "dispatch_count", "dispatch", "dispatches");
    print_count(stream, pipeline, "untimed_count", "of which has no time", "of which have no time");
    fputc('\n', stream);
}

static const struct ranking {
    const char *title, *list;
    const char *number_title, *number; /* what identifies an entry */
    void (*print)(FILE *stream, json_t *entry);
} rankings[] = {
    {"Passes and dispatches", "passes", "node", "id", print_node},
    {"Transfers", "transfers", "node", "id", print_node},
    {"Labels", "labels", "node", "id", print_node},
    {"Pipelines", "pipelines", "number", "pipeline", print_pipeline},
    {"Draws", "draws", "node", "id", print_node},
};

/* Returns whether it marked a time as one of the captured frame. */
static bool print_ranking(FILE *stream, const json_t *report, const struct ranking *ranking)
{
    const json_t *list = json_object_get(report, ranking->list);
    const json_t *remarks = json_object_get(report, "remarks");
    const size_t count = json_array_size(list);
    if (!count)
        return false;
    fprintf(stream, "\n%s\n", ranking->title);
    print_text(stream, "  Incomplete: ", json_object_get(remarks, "ranking"), "\n");
    fprintf(stream, "%10s%7s%7s\n", "GPU ms", "%", ranking->number_title);
    bool any_marked = false;
    for (size_t i = 0; i < GG_MIN(count, MAX_ROWS_SHOWN); i++) {
        json_t *entry = json_array_get(list, i);
        const json_t *time = json_object_get(entry, "gpu_ms");
        const bool marked = json_is_true(json_object_get(entry, "slowed"));
        any_marked |= marked;
        print_number(stream, 10, 3, time);
        fputc(marked ? '*' : ' ', stream);
        print_number(stream, 6, 1, json_object_get(entry, "share_pct"));
        print_number(stream, 7, 0, json_object_get(entry, ranking->number));
        fputs("  ", stream);
        ranking->print(stream, entry);
    }
    if (count > MAX_ROWS_SHOWN)
        fprintf(stream, "  and %zu more, which --json and --html give\n", count - MAX_ROWS_SHOWN);
    return any_marked;
}

void gg_capture_print(json_t *ranked, FILE *stream)
{
    print_header(stream, ranked);
    bool any_marked = false;
    for (size_t i = 0; i < GG_COUNT(rankings); i++)
        any_marked |= print_ranking(stream, ranked, &rankings[i]);
    if (any_marked)
        print_text(stream, "\n* ",
                   json_object_get(json_object_get(ranked, "remarks"), "captured_times"), "\n");
}
