/* The state of reading one metric file, for read.c and read-checks.c. */
#pragma once

#include "counters/catalog/checks.h"

#define LIST_SEPARATORS ",; \t"

enum metric_file_section {
    SECTION_NONE,
    SECTION_SKIPPED,
    SECTION_FILE,
    SECTION_METRIC,
    SECTION_SET,
    SECTION_CONFIG,
    SECTION_RULE,
    SECTION_FAULT
};

struct metric_file_reader {
    struct gpugauge_catalog *catalog;
    struct gg_file_position position;
    bool shipped;
    bool aborted;
    enum metric_file_section section;
    struct gg_file_position section_position;
    struct gpugauge_metric *metric;
    struct gpugauge_set *set;
    struct gg_config *config;
    struct gg_rule *rule;
    struct gg_fault *fault;
    size_t earlier_problems; /* the catalog's total when this section began */
    bool has_entries;
    bool redefines;   /* an earlier rule or fault had this section's name */
    bool replaced;    /* this section has cleared the earlier formulas or members */
    bool added;       /* this section has added a formula or a member */
    size_t preferred; /* how many formulas this section has put in front */
    char *config_name;
    char *requirement;
    bool is_passive;
    char *drivers;
};

#define REPORT(reader, ...) gg_catalog_report((reader)->catalog, (reader)->position, __VA_ARGS__)

/* Returns `memory`. If it is NULL, reports that and aborts reading the file. */
void *gg_reader_check_allocation(struct metric_file_reader *reader, void *memory);
/* An empty text gives NULL. */
void gg_reader_replace_text(struct metric_file_reader *reader, char **field, const char *text);
/* Reads the value of a key `passive`, and reports a mistake in it. */
bool gg_reader_parse_passive(struct metric_file_reader *reader, char *value);
/* Adds the metrics that `list` names. */
void gg_reader_add_members(struct metric_file_reader *reader, struct gg_member **members,
                           size_t *count, char *list, bool optional);

struct metric_file_key {
    enum metric_file_section section;
    const char *key;
    void (*read)(struct metric_file_reader *reader, char *value);
};

/* The keys of [rule] and [fault]. An entry without a key ends the list. */
extern const struct metric_file_key gg_check_keys[];
bool gg_reader_open_rule(struct metric_file_reader *reader, const char *name);
bool gg_reader_open_fault(struct metric_file_reader *reader, const char *name);
void gg_reader_close_check(struct metric_file_reader *reader);
