/* What metric files say against sensors that lie: rules for values, and known driver faults. */
#pragma once

#include "backends/core/samples.h"
#include "counters/catalog/catalog.h"

/* A [rule] section: what is plausible for some metrics. */
struct gg_rule {
    char *name;
    char *reason;
    struct gg_member *members;
    size_t member_count;
    struct gg_alternative test; /* not compiled if the rule was lifted, or has a mistake */
    bool was_rejected;          /* by the previous link, which reported why */
};

/* The versions from `from` up to, but without, `before`. 0 leaves that end open. */
struct gg_version_range {
    uint64_t from;
    uint64_t before;
};

/* A [fault] section: counters that are not to be trusted on some GPUs. */
struct gg_fault {
    char *name;
    char *reason;
    char *fix;
    struct gg_absence absence; /* its reason is NULL if the fault was lifted, or has a mistake */
    char *driver;              /* NULL for any */
    struct gg_device_range {
        uint16_t vendor_id, first_id, last_id;
    } * devices;
    size_t device_count; /* 0 for any */
    struct gg_version_range kernel;
    struct gg_version_range firmware;
    size_t *counters; /* indices in the catalog */
    size_t counter_count;
    const struct gg_counter_name *stand_in; /* or NULL */
    bool is_passive;                        /* the stand-in starts no source */
    struct gg_absence unasked;              /* why a passive stand-in is not read */
};

bool gg_rule_is_usable(const struct gg_rule *rule);
/* These leave only the name. */
void gg_rule_clear(struct gg_rule *rule);
void gg_fault_clear(struct gg_fault *fault);

/* Reads the "6.5" or "6.1.46" at the start of `text` into a number that sorts likewise, and
 * returns what follows it. NULL if there is no such version. */
const char *gg_parse_kernel_version(const char *text, uint64_t *version);
/* Whether the fault applies to this GPU. A version that cannot be read counts as affected. */
bool gg_fault_matches(const struct gg_fault *fault, const struct gpugauge_gpu *gpu);
