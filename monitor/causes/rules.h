/* Names a stutter's cause. docs/user/stutter.md explains the rules to users. */
#pragma once

#include "common/frame/cause.h"
#include "monitor/causes/facts.h"

struct gg_stutter gg_explain_stutter(const struct gg_stutter_facts *facts);
