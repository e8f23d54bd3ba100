#include "common/base/array.h"
#include "common/base/error.h"
#include "counters/catalog/catalog.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void *gg_index_find(const struct gg_index *index, const char *name)
{
    void **found = tfind(&name, &index->tree, compare_names);
    return found ? *found : NULL;
}

void *gg_index_find_or_add(struct gg_index *index, const char *name, size_t size)
{
    char **item = gg_index_find(index, name);
    if (item)
        return item;
    void **items = gg_grow(index->items, index->count, sizeof *items);
    if (!items)
        return NULL;
    index->items = items;
    item = calloc(1, size);
    if (!item)
        return NULL;
    *item = strdup(name);
    if (*item && tsearch(item, &index->tree, compare_names))
        return items[index->count++] = item;
    free(*item);
    free(item);
    return NULL;
}

void gg_index_finish(struct gg_index *index, void (*finish_item)(void *item))
{
    for (size_t i = 0; i < index->count; i++) {
        if (finish_item)
            finish_item(index->items[i]);
        free(*(char **)index->items[i]);
    }
    tdestroy(index->tree, free);
    free(index->items);
}

void gg_index_suggest(const struct gg_index *index, struct gg_suggestion *suggestion)
{
    for (size_t i = 0; i < index->count; i++)
        gg_suggest(suggestion, *(char **)index->items[i]);
}

int gg_index_fail_unknown(const struct gg_index *index, const char *kind, const char *name)
{
    struct gg_suggestion suggestion = {.typed = name};
    gg_index_suggest(index, &suggestion);
    if (suggestion.best)
        return gg_fail(ENOENT, "unknown %s '%.127s'; did you mean '%s'?", kind, name,
                       suggestion.best);
    return gg_fail(ENOENT, "unknown %s '%.127s'", kind, name);
}
