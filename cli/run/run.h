#pragma once

#include "monitor/game/module.h"

/* `gpugauge run` with these modules. argv[0] is the command's name. Returns the exit status. */
int gg_run_with_modules(const struct gg_module_list *modules, int argc, char **argv);
