#include "backends/core/source.h"

#define X(name) extern const struct gg_source_type *const gg_##name##_sources[];
GG_BACKENDS
#undef X

#define X(name) gg_##name##_sources,
static const struct gg_source_type *const *const backends[] = {GG_BACKENDS};
#undef X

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
