/* Arrays that grow. */
#pragma once

#include "common/base/macros.h"

/* Returns `items`, or its reallocation, with room for one more than `count`. NULL if memory ran
 * out, which leaves `items` alone. The capacity is the next power of two, so it is not stored. */
void *gg_grow(void *items, size_t count, size_t item_size);
