/* The shipped rules of what is plausible (metrics/90-rules.ini), for the columns of a log. */
#pragma once

#include "common/base/macros.h"

struct gg_sensor_rules;

/* The rules that judge the metric of this name. NULL if there are none. */
struct gg_sensor_rules *gg_sensor_rules_create(const char *metric);
void gg_sensor_rules_destroy(struct gg_sensor_rules *rules);
/* True for NaN and for NULL. What a rule needs to know of the GPU is unknown here. */
bool gg_sensor_rules_allow(const struct gg_sensor_rules *rules, double value);
