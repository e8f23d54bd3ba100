/* Turns one of Intel's XML files into a metric file. */
#pragma once

#include "cli/metrics/import/convert.h"

#define GG_IMPORT_MAX_SETS 64

struct gg_import_request {
    const char *output;                   /* NULL for the user's folder, "-" to print */
    const char *sets[GG_IMPORT_MAX_SETS]; /* Intel's names; none means all */
    size_t set_count;
    bool skips_extended; /* "all" leaves out the hundreds of sets named Ext*, as Mesa does */
    /* The configs get names of their own. Otherwise a --metric-file from another version of the XML
     * would replace their registers, under the installed formulas. */
    bool is_for_package;
};

/* Prints what it wrote, and its errors. False if any counter or set was faulty. */
bool gg_import_file(const char *xml, const struct gg_import_request *request,
                    char chipset[GG_CHIPSET_SIZE]);
