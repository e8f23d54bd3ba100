/* ITT's counters. We store each counter's value, because a program may report only increments. */
#pragma once

#include "hud/itt/itt-abi.h"

/* Finds or creates a counter. Never NULL: when the table is full, it returns a counter whose values
 * are counted as dropped. */
struct itt_counter *gg_counter_get(uint32_t domain, uint32_t name, int type);
/* These two also accept NULL, and a counter that ITT's stub created. `value` points to a number of
 * the counter's type. */
void gg_counter_set(struct itt_counter *handle, const void *value);
void gg_counter_add(struct itt_counter *handle, double change);
