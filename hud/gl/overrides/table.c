#include "hud/gl/overrides/table.h"

#include "common/base/macros.h"

#include <errno.h>
#include <stdlib.h>

void *gg_gl_table_find(const struct gg_gl_table *table, uint32_t key)
{
    struct gg_gl_entry *entry = table->buckets[key % GG_COUNT(table->buckets)];
    while (entry && entry->key != key)
        entry = entry->next;
    return entry;
}

void *gg_gl_table_get(struct gg_gl_table *table, uint32_t key, size_t size)
{
    struct gg_gl_entry *entry = gg_gl_table_find(table, key);
    if (entry)
        return entry;
    const int saved_errno = errno;
    entry = calloc(1, size);
    errno = saved_errno;
    if (entry) {
        struct gg_gl_entry **bucket = &table->buckets[key % GG_COUNT(table->buckets)];
        *entry = (struct gg_gl_entry){*bucket, key};
        *bucket = entry;
    }
    return entry;
}

void gg_gl_table_sweep(struct gg_gl_table *table, bool (*drop)(void *record, void *data),
                       void *data)
{
    for (size_t i = 0; i < GG_COUNT(table->buckets); i++) {
        for (struct gg_gl_entry **link = &table->buckets[i]; *link;) {
            struct gg_gl_entry *entry = *link;
            if (drop && !drop(entry, data)) {
                link = &entry->next;
                continue;
            }
            *link = entry->next;
            free(entry);
        }
    }
}
