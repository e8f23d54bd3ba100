#include "cli/serve/openmetrics.h"

#include "cli/common/live/live.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "counters/catalog/metric.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME_SIZE 192

/* The format requires a family's samples to be adjacent, so they are collected first as {family:
 * {"help": text, "samples": [[labels, value]]}}. */
struct page {
    json_t *families;
    const struct gpugauge_catalog *catalog;
};

/* Takes ownership of `extra_labels`, which may be NULL. */
static void add_sample(struct page *page, const char *name, const char *help, json_t *labels,
                       json_t *extra_labels, double value)
{
    if (!json_object_get(page->families, name))
        json_object_set_new(page->families, name, json_pack("{sss[]}", "help", help, "samples"));
    json_t *all_labels = json_copy(labels);
    json_object_update_new(all_labels, extra_labels);
    json_array_append_new(json_object_get(json_object_get(page->families, name), "samples"),
                          json_pack("[of]", all_labels, value));
}

/* Returns the factor that converts the metric's values to the base unit in `name`. */
static double format_family_name(char name[NAME_SIZE], const char *prefix, const char *metric)
{
    const struct gg_unit *unit = gg_unit_of(metric);
    snprintf(name, NAME_SIZE, "gpugauge_%s%.*s%s", gg_starts_with(metric, prefix) ? "" : prefix,
             (int)(strlen(metric) - strlen(unit->suffix)), metric, unit->prometheus_suffix);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return unit->prometheus_factor;
}

static void add_words(struct page *page, const char *name, const char *help, json_t *labels,
                      const struct gpugauge_metric *metric, uint64_t mask)
{
    const char *word;
    for (unsigned bit = 0; (word = gg_metric_word_at(metric, bit)); bit++)
        add_sample(page, name, help, labels, json_pack("{ss}", "word", word),
                   (double)(mask >> bit & 1));
}

/* Adds the metrics of the host, a GPU, a process or a game. Takes ownership of `labels`. */
static void add_metrics(struct page *page, const char *prefix, json_t *owner, json_t *labels)
{
    const char *key;
    json_t *entry;
    json_object_foreach (json_object_get(owner, "metrics"), key, entry) {
        /* Skips a metric whose prefixed name is another metric's: a game's gpu_load_pct is the
         * whole GPU's load, not game_gpu_load_pct. */
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s%s", prefix, key);
        if (*prefix && gpugauge_catalog_find_metric(page->catalog, name))
            continue;
        double factor = format_family_name(name, prefix, key), value = gg_live_value(owner, key);
        const char *help = gg_live_text(entry, "description");
        const struct gpugauge_metric *metric = gpugauge_catalog_find_metric(page->catalog, key);
        if (!isnan(value) && metric && gpugauge_metric_has_words(metric))
            add_words(page, name, help, labels, metric, (uint64_t)value);
        else if (!isnan(value))
            add_sample(page, name, *help ? help : key, labels, NULL, value * factor);
        else if (json_object_get(entry, "status"))
            add_sample(
                page, "gpugauge_unavailable", "A metric that has no value now, and why.", labels,
                json_pack("{sssO}", "metric", name, "status", json_object_get(entry, "status")), 1);
    }
    json_decref(labels);
}

static json_t *process_labels(json_t *process, const char *gpu)
{
    return json_pack("{sssoss}", "gpu", gpu, "pid",
                     json_sprintf("%lld", json_integer_value(json_object_get(process, "pid"))),
                     "program", gg_live_text(process, "program"));
}

static void add_gpu(struct page *page, json_t *gpu)
{
    const char *id = gg_live_text(gpu, "id");
    json_t *labels = json_pack("{ss}", "gpu", id), *process;
    add_sample(page, "gpugauge_gpu_info", "The name and driver of a GPU.", labels,
               json_pack("{ssss}", "name", gg_live_text(gpu, "name"), "driver",
                         gg_live_text(gpu, "driver")),
               1);
    add_sample(page, "gpugauge_gpu_asleep", "1 while the GPU is powered down, and so not read.",
               labels, NULL, strcmp(gg_live_text(gpu, "state"), "asleep") == 0);
    add_metrics(page, "", gpu, labels);
    size_t index;
    json_array_foreach (json_object_get(gpu, "processes"), index, process)
        add_metrics(page, "process_", process, process_labels(process, id));
}

static void add_game(struct page *page, json_t *game)
{
    json_t *labels = process_labels(game, gg_live_text(game, "gpu"));
    add_sample(page, "gpugauge_game_frames", "The frames that a game has presented so far.", labels,
               NULL, json_number_value(json_object_get(game, "frames")));
    add_metrics(page, "game_", game, labels);
}

/* `quote` replaces each double quote. Help texts use an apostrophe, because OpenMetrics and
 * Prometheus's older format disagree on escaping quotes there. */
static void write_escaped(FILE *stream, const char *text, const char *quote)
{
    for (; *text; text++) {
        if (*text == '"')
            fputs(quote, stream);
        else if (*text == '\\' || *text == '\n')
            fputs(*text == '\n' ? "\\n" : "\\\\", stream);
        else
            fputc(*text, stream);
    }
}

static void write_sample(FILE *stream, const char *name, json_t *sample)
{
    const char *separator = "{", *key;
    json_t *value;
    fputs(name, stream);
    json_object_foreach (json_array_get(sample, 0), key, value) {
        fprintf(stream, "%s%s=\"", separator, key);
        write_escaped(stream, json_string_value(value), "\\\"");
        fputc('"', stream);
        separator = ",";
    }
    fprintf(stream, "%s %.12g\n", *separator == ',' ? "}" : "",
            json_number_value(json_array_get(sample, 1)));
}

char *gg_openmetrics_text(json_t *snapshot, const struct gpugauge_catalog *catalog)
{
    char *text = NULL;
    size_t size, index;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    struct page page = {json_object(), catalog};
    json_t *member, *family;
    add_metrics(&page, "", json_object_get(snapshot, "host"), json_object());
    json_array_foreach (json_object_get(snapshot, "gpus"), index, member)
        add_gpu(&page, member);
    json_array_foreach (json_object_get(snapshot, "games"), index, member)
        add_game(&page, member);

    const char *name;
    json_object_foreach (page.families, name, family) {
        fprintf(stream, "# HELP %s ", name);
        write_escaped(stream, gg_live_text(family, "help"), "'");
        fprintf(stream, "\n# TYPE %s gauge\n", name);
        json_array_foreach (json_object_get(family, "samples"), index, member)
            write_sample(stream, name, member);
    }
    fputs("# EOF\n", stream);
    json_decref(page.families);
    fclose(stream);
    return text;
}
