/* Finding sources and counters by name. */
#include "backends/backends.h"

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

bool gg_source_is_doubtful(const char *name)
{
    const struct gg_source_type *type;
    for (size_t i = 0; name && (type = gg_source_type_at(i)); i++) {
        if ((type->fed || type->may_fail_to_start) && strcmp(type->name, name) == 0)
            return true;
    }
    return false;
}
