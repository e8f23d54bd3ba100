/* Questions about a node of a validated capture.
 *
 * A capture can have two clocks. Timing each draw slows the captured frame, so its passes take
 * their times from an undisturbed frame where they can. Nodes on that clock keep their time in the
 * captured frame as "captured_ms". What lies inside a pass only has the captured clock. */
#pragma once

#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* NaN if the member is missing or null. */
static inline double gg_number_in(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static inline bool gg_node_is(const json_t *node, const char *type)
{
    return strcmp(json_string_value(json_object_get(node, "type")), type) == 0;
}

static inline bool gg_node_is_undisturbed(const json_t *node)
{
    return json_object_get(node, "captured_ms");
}

static inline double gg_node_captured_ms(const json_t *node)
{
    return gg_number_in(node, gg_node_is_undisturbed(node) ? "captured_ms" : "gpu_ms");
}

/* A sum that stays unknown until it has a known term. */
static inline double gg_add_known(double sum, double term)
{
    return isnan(term) ? sum : isnan(sum) ? term : sum + term;
}
