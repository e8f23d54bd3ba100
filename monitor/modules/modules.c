#include "monitor/modules/modules.h"

/* One line for each gg_NAME_module. `metrics` and `hud` come first, because a game's metrics must
 * begin with those of the chosen set, followed by the HUD's. `benchmark` decides which frames the
 * modules after it count. */
#define MODULES(X)                                                                                 \
    X(metrics)                                                                                     \
    X(hud)                                                                                         \
    X(benchmark)                                                                                   \
    X(display)                                                                                     \
    X(markers)                                                                                     \
    X(queries)                                                                                     \
    X(capture)                                                                                     \
    X(overrides)                                                                                   \
    X(hotkeys)                                                                                     \
    X(rejections)                                                                                  \
    X(summary)                                                                                     \
    X(log)                                                                                         \
    X(trace)                                                                                       \
    X(triggers)

#define DECLARE(name) extern const struct gg_module gg_##name##_module;
MODULES(DECLARE)

#define ADDRESS(name) &gg_##name##_module,
static const struct gg_module *const modules[] = {MODULES(ADDRESS)};
const struct gg_module_list gg_modules = {modules, GG_COUNT(modules)};
