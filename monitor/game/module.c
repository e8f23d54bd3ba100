#include "monitor/game/module.h"

#include "common/base/error.h"

#include <errno.h>
#include <string.h>

void *gg_module_state(const struct gg_game *game, const struct gg_module *module)
{
    size_t index = 0;
    while (game->session->modules->items[index] != module)
        index++;
    return game->module_states[index];
}

const struct gg_action *gg_action_at(const struct gg_module_list *modules, size_t index)
{
    for (size_t i = 0; i < modules->count; i++) {
        if (index < modules->items[i]->action_count)
            return &modules->items[i]->actions[index];
        index -= modules->items[i]->action_count;
    }
    return NULL;
}

const struct gg_action *gg_find_action(const struct gg_module_list *modules, const char *name)
{
    const struct gg_action *action;
    for (size_t i = 0; (action = gg_action_at(modules, i)); i++) {
        if (strcmp(action->name, name) == 0)
            return action;
    }
    gg_fail(EINVAL, "there is no action '%.60s'; see gpugauge ctl --help", name);
    return NULL;
}
