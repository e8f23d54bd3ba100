#include "cli/metrics/import/xml.h"

#include "common/base/array.h"
#include "common/base/error.h"

#include <errno.h>
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Expat 2.9 deprecates XML_GetCurrentLineNumber(), and earlier versions lack its replacement. */
static unsigned long current_line(XML_Parser parser)
{
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
    return (unsigned long)XML_GetCurrentLineNumber64(parser);
#else
    return XML_GetCurrentLineNumber(parser);
#endif
}

struct xml_reader {
    XML_Parser parser;
    const char *error;
    struct gg_xml_element top; /* the root's child that is being read */
    struct gg_xml_element *open[GG_XML_MAX_DEPTH];
    size_t depth;
    void (*on_set)(void *context, const struct gg_xml_element *set);
    void *context;
};

const char *gg_xml_attribute(const struct gg_xml_element *element, const char *name)
{
    for (char **pair = element->attributes; *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    }
    return "";
}

static void finish_element(struct gg_xml_element *element)
{
    for (size_t i = 0; i < element->child_count; i++)
        finish_element(&element->children[i]);
    for (char **text = element->attributes; text && *text; text++)
        free(*text);
    free(element->attributes);
    free(element->children);
    free(element->name);
    *element = (struct gg_xml_element){0};
}

static bool copy_element(struct gg_xml_element *element, const char *name, const char **attributes)
{
    size_t count = 0;
    while (attributes[count])
        count++;
    element->name = strdup(name);
    element->attributes = calloc(count + 1, sizeof *element->attributes);
    bool copied = element->name && element->attributes;
    for (size_t i = 0; copied && i < count; i++)
        copied = (element->attributes[i] = strdup(attributes[i])) != NULL;
    return copied;
}

/* Returns an error message, or NULL. */
static const char *open_element(struct xml_reader *reader, const char *name,
                                const char **attributes)
{
    if (reader->depth == 0)
        return strcmp(name, "metrics") ? "this is not Intel's metric XML, whose root is <metrics>"
                                       : NULL;
    if (reader->depth == GG_XML_MAX_DEPTH)
        return "elements are nested more than 8 deep";
    struct gg_xml_element *element = &reader->top;
    if (reader->depth > 1) {
        struct gg_xml_element *parent = reader->open[reader->depth - 1];
        if (parent->child_count == GG_XML_MAX_CHILDREN)
            return "an element has more than 4096 children";
        element = gg_grow(parent->children, parent->child_count, sizeof *element);
        if (!element)
            return "out of memory";
        parent->children = element;
        element += parent->child_count++;
    }
    *element = (struct gg_xml_element){.line = current_line(reader->parser)};
    reader->open[reader->depth] = element;
    return copy_element(element, name, attributes) ? NULL : "out of memory";
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct xml_reader *reader = context;
    if ((reader->error = open_element(reader, name, attributes)))
        XML_StopParser(reader->parser, XML_FALSE);
    reader->depth++;
}

static void on_end(void *context, const char *name)
{
    struct xml_reader *reader = context;
    if (reader->error || --reader->depth != 1)
        return;
    if (strcmp(name, "set") == 0)
        reader->on_set(reader->context, &reader->top);
    finish_element(&reader->top);
}

static bool parse(struct xml_reader *reader, FILE *file, const char *path)
{
    for (size_t total = 0; !feof(file);) {
        char chunk[1 << 16];
        size_t length = fread(chunk, 1, sizeof chunk, file);
        if (ferror(file)) {
            gg_fail(errno, "cannot read %s: %s", path, strerror(errno));
            return false;
        }
        if ((total += length) > GG_XML_MAX_SIZE) {
            gg_fail(EFBIG, "%s is larger than %d MiB", path, GG_XML_MAX_SIZE >> 20);
            return false;
        }
        if (XML_Parse(reader->parser, chunk, (int)length, feof(file)) != XML_STATUS_OK) {
            gg_fail(EINVAL, "%s:%lu: %s", path, current_line(reader->parser),
                    reader->error ? reader->error
                                  : XML_ErrorString(XML_GetErrorCode(reader->parser)));
            return false;
        }
    }
    return true;
}

bool gg_xml_read_sets(const char *path,
                      void (*on_set)(void *context, const struct gg_xml_element *set),
                      void *context)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        gg_fail(errno, "cannot read %s: %s", path, strerror(errno));
        return false;
    }
    struct xml_reader reader = {
        .parser = XML_ParserCreate(NULL), .on_set = on_set, .context = context};
    bool parsed = false;
    if (!reader.parser) {
        gg_fail_memory();
    } else {
        XML_SetUserData(reader.parser, &reader);
        XML_SetElementHandler(reader.parser, on_start, on_end);
        parsed = parse(&reader, file, path);
        XML_ParserFree(reader.parser);
    }
    finish_element(&reader.top);
    fclose(file);
    return parsed;
}
