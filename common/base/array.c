#include "common/base/array.h"

#include <stdlib.h>

void *gg_grow(void *items, size_t count, size_t item_size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? reallocarray(items, count ? count * 2 : 1, item_size) : items;
}
