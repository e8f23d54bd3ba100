/* A hash table of records that each begin with a gg_gl_entry. Records never move. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gg_gl_entry {
    struct gg_gl_entry *next;
    uint32_t key;
};

struct gg_gl_table {
    struct gg_gl_entry *buckets[1024];
};

/* NULL if there is no such record. */
void *gg_gl_table_find(const struct gg_gl_table *table, uint32_t key);
/* Finds the record, or adds one of `size` zeroed bytes. NULL if memory ran out. */
void *gg_gl_table_get(struct gg_gl_table *table, uint32_t key, size_t size);
/* Frees the records for which `drop` returns true, or all of them if it is NULL. */
void gg_gl_table_sweep(struct gg_gl_table *table, bool (*drop)(void *record, void *data),
                       void *data);
