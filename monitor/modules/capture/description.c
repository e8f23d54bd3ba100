#include "monitor/modules/capture/description.h"

#include "common/tool/formats.h"
#include "common/tool/json.h"

#include <math.h>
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

static json_t *describe_usual(const struct gg_usual_times *usual)
{
    const uint64_t count = usual ? usual->fields[GG_FIELD_FRAME_TIME].count : 0;
    if (!count)
        return json_null();
    json_t *entry = json_pack("{s:I}", "frames", (json_int_t)GG_MIN(count, GG_STUTTER_WINDOW));
    for (size_t i = 0; i < GG_COUNT(usual->fields); i++)
        json_object_set_new(entry, gg_fields[i].name,
                            gg_json_number(gg_recent_frames_median(&usual->fields[i])));
    return entry;
}

static json_t *describe_frame(const struct gg_game *game, const struct gg_frame *frame,
                              const struct gg_usual_times *usual)
{
    json_t *entry = json_pack("{s:I}", "number", (json_int_t)frame->number);
    json_t *reasons = json_object();
    for (enum gg_field i = 0; i < GG_FIELD_COUNT; i++) {
        json_object_set_new(entry, gg_fields[i].name, gg_json_number(frame->fields[i]));
        const char *reason = isnan(frame->fields[i]) ? gg_game_missing_reason(game, i) : NULL;
        if (reason)
            json_object_set_new(reasons, gg_fields[i].name, json_string(reason));
    }
    json_object_set_new(entry, "reasons", reasons);
    json_t *overrides = json_array();
    for (unsigned override = 0; override < GG_OVERRIDES; override++) {
        if (frame->overrides & 1u << override)
            json_array_append_new(overrides, json_string(gg_override_name(override)));
    }
    json_object_set_new(entry, "overrides", overrides);
    json_object_set_new(entry, "undisturbed", describe_usual(usual));
    return entry;
}

void gg_usual_times_add(struct gg_usual_times *usual, const struct gg_frame *frame)
{
    if (frame->flags & GG_FRAME_CAPTURE || !(frame->frame_ms > 0))
        return;
    if (frame->overrides != usual->overrides)
        *usual = (struct gg_usual_times){.overrides = frame->overrides};
    for (size_t i = 0; i < GG_COUNT(usual->fields); i++) {
        if (!isnan(frame->fields[i]))
            gg_recent_frames_add(&usual->fields[i], frame->fields[i]);
    }
}

void gg_capture_set_fired_frame(json_t *trigger, const struct gg_frame *frame)
{
    json_object_set_new(trigger, "frame",
                        frame ? json_integer((json_int_t)frame->number) : json_null());
    const bool has_ended = frame && !(frame->flags & GG_FRAME_UNFINISHED);
    json_object_set_new(trigger, "frame_ms", gg_json_number(has_ended ? frame->frame_ms : NAN));
}

json_t *gg_capture_describe_trigger(const char *condition, const struct gg_frame *frame)
{
    json_t *trigger = json_pack("{s:o}", "condition", gg_json_text(condition));
    gg_capture_set_fired_frame(trigger, frame);
    return trigger;
}

json_t *gg_capture_describe(const struct gg_game *game, const struct gg_frame *frame,
                            const struct gpugauge_value *values, const struct gg_usual_times *usual,
                            json_t *trigger)
{
    char date[32];
    struct tm utc;
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    const struct gg_device *device = &game->presenter->device;
    const struct gpugauge_gpu *gpu = game->metrics->gpu;
    return json_pack(
        "{s:s, s:i, s:s, s:o, s:i, s:s, s:o?, s:o?, s:{s:o, s:o}, s:o, s:o, s:o, s:o, s:[]}",
        "format", GG_CAPTURE_FORMAT, "version", GG_CAPTURE_VERSION, "gpugauge", gpugauge_version(),
        "program", gg_json_text(game->program), "pid", game->pid, "time", date, "cause",
        json_deep_copy(json_object_get(trigger, "condition")), "trigger", json_deep_copy(trigger),
        "device", "name", gg_json_text(device->name), "driver", gg_json_text(device->driver),
        "system", gg_json_facts(gpugauge_machine_read_facts(game->machine)), "gpu",
        gg_json_facts(gpu ? gpugauge_gpu_read_facts(gpu) : NULL), "frame",
        describe_frame(game, frame, usual), "metrics", describe_metrics(game->metrics, values),
        "notes");
}
