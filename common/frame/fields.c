#include "common/frame/fields.h"

#include <gpugauge.h>

#define FIELD_INFO(id, name, counter, scale, origin) [id] = {#name, counter, scale, origin},
const struct gg_field_info gg_fields[GG_FIELD_COUNT] = {GG_FRAME_FIELDS(FIELD_INFO)};

json_t *gg_describe_fields(void)
{
    json_t *fields = json_object();
    struct gpugauge_catalog *shipped = gpugauge_catalog_create();
    for (size_t i = 0; shipped && i < GG_FIELD_COUNT; i++) {
        const struct gpugauge_metric *metric =
            gpugauge_catalog_find_metric(shipped, gg_fields[i].name);
        if (metric)
            json_object_set_new(fields, gg_fields[i].name,
                                json_pack("{s:s, s:s, s:s}", "label", gpugauge_metric_label(metric),
                                          "unit", gpugauge_metric_unit(metric), "description",
                                          gpugauge_metric_description(metric)));
    }
    gpugauge_catalog_destroy(shipped);
    return fields;
}
