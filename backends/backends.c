#include "backends/backends.h"

/* backends/NAME/sources.c lists its sources in gg_NAME_sources[], which ends in NULL. */
#define BACKENDS(X) X(amd) X(drm) X(game) X(host) X(intel) X(nvidia)

#define DECLARE(name) extern const struct gg_source_type *const gg_##name##_sources[];
BACKENDS(DECLARE)

#define LIST(name) gg_##name##_sources,
static const struct gg_source_type *const *const backends[] = {BACKENDS(LIST)};

const struct gg_source_type *gg_source_type_at(size_t index)
{
    for (size_t i = 0; i < GG_COUNT(backends); i++) {
        for (const struct gg_source_type *const *type = backends[i]; *type; type++) {
            if (index-- == 0)
                return *type;
        }
    }
    return NULL;
}

bool gg_counter_exists(const char *name)
{
    const struct gg_source_type *type;
    for (size_t i = 0; (type = gg_source_type_at(i)); i++) {
        for (size_t j = 0; j < type->counter_count; j++) {
            if (strcmp(type->counters[j].name, name) == 0)
                return true;
        }
    }
    return false;
}

bool gg_source_is_fed(const char *name)
{
    const struct gg_source_type *type;
    for (size_t i = 0; name && (type = gg_source_type_at(i)); i++) {
        if (type->fed && strcmp(type->name, name) == 0)
            return true;
    }
    return false;
}
