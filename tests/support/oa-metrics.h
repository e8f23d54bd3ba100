/* Evaluates OA metrics over given totals, with no sampler and no device. */
#pragma once

#include "backends/intel/oa-program.h"
#include "cli/metrics/import/xml.h"
#include "counters/catalog/catalog.h"
#include "tests/support/test.h"

struct oa_reading {
    struct gg_oa_hardware hardware;
    uint64_t totals[GG_OA_SLOTS];
};

/* The shipped metrics and those that the tool imports from `xml`. */
struct gpugauge_catalog *oa_import(const char *xml);
/* NULL if that counter of Intel's was not imported. */
const struct gpugauge_metric *oa_find_imported(const struct gpugauge_catalog *catalog,
                                               const char *set, const char *counter);
/* The first alternative whose requirement the GPU meets, or NULL. */
const struct gg_alternative *oa_choose(const struct gpugauge_metric *metric,
                                       const struct oa_reading *reading);
double oa_evaluate(const struct gg_formula *formula, const struct oa_reading *reading);

/* Runs one of Intel's equations as it stands, apart from the importer and the formula engine. */
struct oa_reference {
    double number;
    bool went_negative;   /* a difference was stopped at zero */
    bool divided_by_zero; /* which gave zero */
    bool overflowed;      /* 64 bits, where Intel's code wraps around */
    bool needs_query;
};
struct oa_reference oa_run_equation(const struct gg_xml_element *set, const char *equation,
                                    bool is_whole, const struct oa_reading *reading);
