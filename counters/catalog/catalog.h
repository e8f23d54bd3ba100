/* A catalog's internal structures, for its reader, its linker and the sampler. */
#pragma once

#include "backends/core/source.h"
#include "common/base/text.h"
#include "common/formula/formula.h"
#include "counters/catalog/metric.h"

#define GG_NAME_MAX_LENGTH 127
#define GG_METRIC_MAX_NESTING 32
#define GG_METRIC_MAX_WORDS 52 /* the bits that a double holds */
#define GG_CATALOG_MAX_PROBLEMS 1000

struct gg_file_position {
    const char *file;
    unsigned line;  /* 0 for the file as a whole */
    unsigned order; /* of the file among all that were loaded */
};

enum gg_input_kind {
    GG_INPUT_COUNTER,
    GG_INPUT_METRIC,
    GG_INPUT_ELAPSED_NS,
    GG_INPUT_ELAPSED_S,
    GG_INPUT_VALUE /* in a rule, the value that it judges */
};

struct gg_input {
    enum gg_input_kind kind;
    size_t index; /* in the catalog's counters or metrics */
};

struct gg_expression {
    struct gg_formula *formula;
    struct gg_input *inputs;
};

/* One of a metric's formulas. The first alternative that has a value is used. */
struct gg_alternative {
    struct gg_file_position position;
    struct gg_expression value;
    struct gg_expression requirement; /* its formula is NULL if there is none */
    char *config_name;
    const struct gg_config *config;
    char *problem;    /* why it cannot be used, or NULL */
    bool is_compiled; /* it parsed, so a later file may still resolve its problem */
    bool is_passive;  /* it starts no source, and is used only where they are read anyway */
};

/* Every struct kept in a gg_index has its name as the first member. */
struct gpugauge_metric {
    char *name;
    size_t index;
    char *label;
    char *unit;
    char *description;
    char **words;
    size_t word_count;
    struct gg_alternative *alternatives;
    size_t alternative_count;
    unsigned replaced_order; /* of the last file to replace its formulas, and so earlier rules */
    struct gg_rule **rules;
    size_t rule_count;
    unsigned depth; /* of the metrics that it depends on; used while linking */
};

/* A metric, as a set or a rule names it. */
struct gg_member {
    char *name;
    struct gg_file_position position;
    bool optional;
    char *drivers; /* of the GPUs that a set has it for; NULL for all */
    bool reported;
};

struct gpugauge_set {
    char *name;
    char *description;
    struct gg_member *members;
    size_t member_count;
    const struct gpugauge_metric **metrics; /* the members that exist, each once */
    size_t metric_count;
};

struct gg_counter_name {
    char *name;
    size_t index;
};

/* Named objects, in insertion order, with a search tree by name. */
struct gg_index {
    void **items;
    size_t count;
    void *tree;
};

void *gg_index_find(const struct gg_index *index, const char *name);
/* Finds the object, or adds a zeroed one. NULL if memory ran out. */
void *gg_index_find_or_add(struct gg_index *index, const char *name, size_t size);
void gg_index_finish(struct gg_index *index, void (*finish_item)(void *item));
void gg_index_suggest(const struct gg_index *index, struct gg_suggestion *suggestion);
/* Fails with "unknown KIND 'name'" and the nearest name that is known. */
int gg_index_fail_unknown(const struct gg_index *index, const char *kind, const char *name);

struct gpugauge_catalog {
    struct gg_index counters;
    struct gg_index metrics;
    struct gg_index sets;
    struct gg_index configs;
    struct gg_index rules;
    struct gg_index faults;
    struct gg_index files; /* file names, which gg_file_position points to */
    unsigned files_loaded;
    char **problems;
    size_t problem_count;
    size_t total_problems; /* including those past GG_CATALOG_MAX_PROBLEMS */
};

/* "FILE:LINE: cause", for the caller to free. NULL if memory ran out. */
char *gg_format_problem(struct gg_file_position position, const char *cause);
void gg_catalog_report(struct gpugauge_catalog *catalog, struct gg_file_position position,
                       const char *format, ...) GG_PRINTF(3, 4);
void gg_alternative_finish(struct gg_alternative *alternative);
void gg_metric_clear_alternatives(struct gpugauge_metric *metric);
void gg_metric_clear_words(struct gpugauge_metric *metric);
void gg_set_clear_members(struct gpugauge_set *set);
void gg_config_clear_entries(struct gg_config *config);
void gg_catalog_finish_checks(struct gpugauge_catalog *catalog);

void gg_catalog_read_shipped(struct gpugauge_catalog *catalog);
void gg_catalog_read_file(struct gpugauge_catalog *catalog, const char *path);
void gg_catalog_read_formula(struct gpugauge_catalog *catalog, const char *name,
                             const char *formula);
/* Resolves every name, and reports what is newly found to be unknown, circular or too deep. */
void gg_catalog_link(struct gpugauge_catalog *catalog);
