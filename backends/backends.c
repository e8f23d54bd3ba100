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
