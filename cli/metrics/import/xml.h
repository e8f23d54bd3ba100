/* Intel's metric-set XML, one set at a time. */
#pragma once

#include "common/base/macros.h"

#define GG_XML_MAX_SIZE (256 << 20)
#define GG_XML_MAX_CHILDREN 4096
#define GG_XML_MAX_DEPTH 8

struct gg_xml_element {
    char *name;
    char **attributes; /* alternating names and values, then NULL */
    unsigned long line;
    struct gg_xml_element *children;
    size_t child_count;
};

/* The attribute's value, or "" if it is missing. */
const char *gg_xml_attribute(const struct gg_xml_element *element, const char *name);

/* Calls `on_set` for each <set> of <metrics>. False if the file is unreadable or invalid, with the
 * file, line and cause in gpugauge_last_error(). */
bool gg_xml_read_sets(const char *path,
                      void (*on_set)(void *context, const struct gg_xml_element *set),
                      void *context);
