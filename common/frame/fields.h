/* The table of common/protocol/fields.h, for code outside the game. */
#pragma once

#include "common/protocol/fields.h"

#include <jansson.h>

struct gg_field_info {
    const char *name;
    const char *counter;
    double counter_scale;
    enum gg_field_origin origin;
};

extern const struct gg_field_info gg_fields[GG_FIELD_COUNT];

/* A new object that gives, by each field's name, its "label", "unit" and "description". They come
 * from the shipped metrics, since a user's metric of the same name does not change the field. */
json_t *gg_describe_fields(void);
