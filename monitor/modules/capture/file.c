#include "monitor/modules/capture/file.h"

#include "common/base/error.h"
#include "common/tool/formats.h"
#include "common/tool/json.h"
#include "monitor/game/output.h"
#include "monitor/modules/capture/counters.h"
#include "monitor/modules/capture/picture.h"
#include "monitor/modules/capture/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static json_t *describe_metrics(const struct gg_game_metrics *metrics,
                                const struct gpugauge_value *values)
{
    json_t *readings = json_object();
    for (size_t i = 0; i < metrics->chosen_count; i++) {
        json_t *entry = gg_json_reading(metrics->items[i], &values[i]);
        /* A capture stores "text" only for metrics whose values are words. */
        if (!gpugauge_metric_has_words(metrics->items[i]) || values[i].status != GPUGAUGE_OK)
            json_object_del(entry, "text");
        json_object_set_new(readings, metrics->names[i], entry);
    }
    return readings;
}

static json_t *describe_frame(const struct gg_frame *frame)
{
    json_t *entry = json_pack("{s:I}", "number", (json_int_t)frame->number);
    for (size_t i = 0; i < GG_FIELD_COUNT; i++)
        json_object_set_new(entry, gg_fields[i].name, gg_json_number(frame->fields[i]));
    return entry;
}

json_t *gg_capture_describe(const struct gg_game *game, const struct gg_frame *frame,
                            const struct gpugauge_value *values, const char *cause)
{
    char date[32];
    struct tm utc;
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    const struct gg_device *device = &game->presenter->device;
    const struct gpugauge_gpu *gpu = game->metrics->gpu;
    return json_pack("{s:s, s:i, s:s, s:o, s:i, s:s, s:o, s:{s:o, s:o}, s:o, s:o, s:o, s:o, s:[]}",
                     "format", GG_CAPTURE_FORMAT, "version", GG_CAPTURE_VERSION, "gpugauge",
                     gpugauge_version(), "program", gg_json_text(game->program), "pid", game->pid,
                     "time", date, "cause", gg_json_text(*cause ? cause : NULL), "device", "name",
                     gg_json_text(device->name), "driver", gg_json_text(device->driver), "system",
                     gg_json_facts(gpugauge_machine_read_facts(game->machine)), "gpu",
                     gg_json_facts(gpu ? gpugauge_gpu_read_facts(gpu) : NULL), "frame",
                     describe_frame(frame), "metrics", describe_metrics(game->metrics, values),
                     "notes");
}

static int save(const struct gg_game *game, const char *suffix, const void *bytes, size_t size,
                char path[PATH_MAX])
{
    struct gg_save file;
    if (gg_begin_output(game, suffix, &file) < 0 ||
        gg_save_commit(&file, fwrite(bytes, 1, size, file.stream) == size) < 0)
        return -1;
    memcpy(path, file.path, PATH_MAX);
    return 0;
}

static int encode_image(const struct gg_capture *sent, struct gg_png *png)
{
    const struct gg_image image = *(const volatile struct gg_image *)&sent->image;
    return gg_png_encode(&image, sent->pixels, png);
}

int gg_screenshot_save(const struct gg_game *game, const struct gg_capture *sent,
                       char path[PATH_MAX])
{
    struct gg_png png;
    const int result =
        encode_image(sent, &png) < 0 ? -1 : save(game, ".png", png.bytes, png.size, path);
    free(png.bytes);
    return result;
}

static int add_tree(json_t *description, const struct gg_capture *sent,
                    const struct gg_present *present, uint32_t vendor_id)
{
    const uint32_t sent_count = sent->node_count, count = GG_MIN(sent_count, GG_NODE_LIMIT);
    struct gg_capture_node *nodes = calloc(count + 1, sizeof *nodes);
    if (!nodes)
        return gg_fail_memory();
    bool truncated;
    json_t *tree =
        gg_capture_tree(memcpy(nodes, sent->nodes, count * sizeof *nodes), count, &truncated);
    json_t *notes = json_object_get(description, "notes");
    gg_capture_add_counter_notes(notes, nodes, count, vendor_id);
    free(nodes);
    if (json_object_set_new(description, "tree", tree) < 0)
        return gg_fail_memory();

    if (truncated || sent_count > count)
        json_array_append_new(notes,
                              json_string("The frame has more commands than a capture holds."));
    else if (json_array_size(tree) < present->batch_count)
        json_array_append_new(notes, json_sprintf("Only %zu of the frame's %u submits are here.",
                                                  json_array_size(tree), present->batch_count));
    if (present->flags & GG_PRESENT_UNTIMED_WORK)
        json_array_append_new(notes, json_string("Submits that could not be timed are missing."));
    return 0;
}

int gg_capture_save(const struct gg_game *game, json_t *description, const struct gg_capture *sent,
                    const struct gg_present *present, bool has_image, char path[PATH_MAX])
{
    if (add_tree(description, sent, present, game->presenter->device.vendor_id) < 0)
        return -1;
    struct gg_png png = {0};
    if (!has_image || encode_image(sent, &png) < 0)
        json_array_append_new(json_object_get(description, "notes"),
                              json_sprintf("There is no image: %s.",
                                           has_image ? gpugauge_last_error()
                                                     : "the game stopped before it was sent"));
    const bool complete =
        json_object_set_new(description, "image", png.bytes ? gg_png_json(&png) : json_null()) == 0;
    free(png.bytes);
    char *text = complete ? json_dumps(description, JSON_COMPACT | GG_JSON_DIGITS) : NULL;
    const int result =
        text ? save(game, ".capture.json", text, strlen(text), path) : gg_fail_memory();
    free(text);
    return result;
}
