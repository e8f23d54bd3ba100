#pragma once

#include "monitor/game/module.h"

/* Every module of `run` and `monitor`. */
extern const struct gg_module_list gg_modules;
