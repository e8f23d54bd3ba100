#include "common/base/error.h"
#include "monitor/game/module.h"

#include <errno.h>
#include <string.h>

/* A line for each gg_NAME_module. The set's metrics must lead the meter, and the HUD's follow. */
#define MODULES(X)                                                                                 \
    X(metrics)                                                                                     \
    X(hud)                                                                                         \
    X(lists)                                                                                       \
    X(markers)                                                                                     \
    X(queries)                                                                                     \
    X(capture)                                                                                     \
    X(hotkeys)                                                                                     \
    X(summary)                                                                                     \
    X(log)                                                                                         \
    X(trace)                                                                                       \
    X(triggers)

#define DECLARE(name) extern const struct gg_module gg_##name##_module;
MODULES(DECLARE)

#define ADDRESS(name) &gg_##name##_module,
const struct gg_module *const gg_modules[] = {MODULES(ADDRESS)};
const size_t gg_module_count = GG_COUNT(gg_modules);

void *gg_module_state(const struct gg_game *game, const struct gg_module *module)
{
    size_t index = 0;
    while (gg_modules[index] != module)
        index++;
    return game->module_states[index];
}

const struct gg_option *gg_option_at(size_t index)
{
    for (size_t i = 0; i < gg_module_count; i++) {
        if (index < gg_modules[i]->option_count)
            return &gg_modules[i]->options[index];
        index -= gg_modules[i]->option_count;
    }
    return NULL;
}

const struct gg_action *gg_action_at(size_t index)
{
    for (size_t i = 0; i < gg_module_count; i++) {
        if (index < gg_modules[i]->action_count)
            return &gg_modules[i]->actions[index];
        index -= gg_modules[i]->action_count;
    }
    return NULL;
}

const struct gg_action *gg_find_action(const char *name)
{
    const struct gg_action *action;
    for (size_t i = 0; (action = gg_action_at(i)); i++) {
        if (strcmp(action->name, name) == 0)
            return action;
    }
    gg_fail(EINVAL, "there is no action '%.60s'; see gpugauge ctl --help", name);
    return NULL;
}
