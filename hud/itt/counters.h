/* ITT's counters. We keep each one's value, because a program may only say how it changed. */
#pragma once

#include "hud/itt/itt-abi.h"

/* The same arguments give the same counter. Never NULL: past the limit, its values are counted as
 * dropped. */
struct itt_counter *gg_counter_get(uint32_t domain, uint32_t name, int type);
/* These take a stub's counter as well, and NULL. `value` points to one of the counter's type. */
void gg_counter_set(struct itt_counter *handle, const void *value);
void gg_counter_add(struct itt_counter *handle, double change);
