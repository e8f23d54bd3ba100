#include "monitor/modules/trace/description.h"

#include "common/tool/formats.h"
#include "common/tool/json.h"

static json_t *describe_metrics(const struct gg_game_metrics *metrics)
{
    json_t *described = json_object();
    for (size_t i = 0; metrics && i < metrics->count; i++) {
        struct gpugauge_value value;
        if (gpugauge_sampler_describe(metrics->sampler, i, &value) == 0)
            json_object_set_new(described, metrics->names[i],
                                gg_json_availability(metrics->items[i], &value));
    }
    return described;
}

static json_t *microseconds(uint64_t ns)
{
    return json_integer((json_int_t)(ns / GG_MICROSECOND));
}

json_t *gg_trace_describe(const struct gg_game *game, const struct gg_trace_content *content,
                          json_t *causes, bool complete)
{
    const struct gg_device *device = gg_game_device(game);
    const struct gpugauge_gpu *gpu = game->metrics ? game->metrics->gpu : NULL;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"format", json_string(GG_TRACE_FORMAT)},
        {"version", json_integer(GG_TRACE_VERSION)},
        {"gpugauge", json_string(GG_VERSION)},
        {"program", gg_json_text(game->program)},
        {"pid", json_integer(game->pid)},
        {"api", gg_json_text(game->presenter ? gg_link_api_name(game->presenter) : NULL)},
        {"device", gg_json_text(device ? device->name : NULL)},
        {"driver", gg_json_text(device ? device->driver : NULL)},
        {"gpu", gg_json_text(gpu ? gpugauge_gpu_id(gpu) : NULL)},
        {"clock", json_string("CLOCK_MONOTONIC")},
        {"begin_us", microseconds(content->begin_ns)},
        {"end_us", microseconds(content->end_ns)},
        {"complete", json_boolean(complete)},
        {"causes", causes},
        {"metrics", describe_metrics(game->metrics)},
    };
    json_t *description = json_object();
    for (size_t i = 0; i < GG_COUNT(members); i++)
        json_object_set_new(description, members[i].key, members[i].value);
    return description;
}

json_t *gg_trace_describe_cause(const char *cause, const struct gg_frame *frame, uint64_t time_ns)
{
    return json_pack("{s:o, s:o, s:o}", "cause", gg_json_text(cause), "frame",
                     frame ? json_integer((json_int_t)frame->number) : json_null(), "time_us",
                     microseconds(time_ns));
}
