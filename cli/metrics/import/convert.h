/* Writes one of Intel's metric sets as a config, its metrics and a set. */
#pragma once

#include "cli/metrics/import/xml.h"

#include <jansson.h>
#include <stdio.h>

#define GG_CHIPSET_SIZE 32

struct gg_conversion {
    const char *path; /* of the XML, for messages */
    FILE *out;
    json_t *names;                 /* an object whose keys are the names that are taken */
    char chipset[GG_CHIPSET_SIZE]; /* of the first set */
    const char *config_suffix;     /* ends the name of each config */
    size_t sets, metrics;
    size_t query_only; /* counters that exist in queries but not in the OA stream */
    size_t problems;
};

/* Skips a faulty set or counter, and prints why on standard error. */
void gg_convert_set(struct gg_conversion *conversion, const struct gg_xml_element *set);
