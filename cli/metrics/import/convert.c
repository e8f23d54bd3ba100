#include "cli/metrics/import/convert.h"

#include "cli/metrics/import/equation.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/message.h"
#include "common/tool/terminal.h"

#include <errno.h>
#include <glib.h>
#include <gpugauge.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAME_SIZE 128
#define SET_NAME_SIZE 48
#define MAX_TEXT 1000
#define MAX_ERROR_MESSAGES 20
#define MAX_ALTERNATIVES 16
#define WRITES_PER_LINE 4
/* Sets the last error, and evaluates to false. */
#define FAIL(...) (gg_fail(EINVAL, __VA_ARGS__), false)

static const struct unit {
    const char *intel;
    const char *ours;
    const char *suffix;
} units[] = {
    {"percent", "%", "_pct"}, {"bytes", "B", "_bytes"}, {"gbps", "GB/s", "_gb_s"},
    {"hz", "Hz", "_hz"},      {"mhz", "MHz", "_mhz"},   {"ns", "ns", "_ns"},
    {"us", "us", "_us"},      {"pixels", "px", ""},     {"cycles", "cycles", ""},
};

static const struct {
    const char *type;
    const char *key;
} register_lists[] = {{"NOA", "mux"}, {"OA", "boolean"}, {"FLEX", "flex"}};

static void report_skipped(struct gg_conversion *conversion, const struct gg_xml_element *element)
{
    if (conversion->problems++ < MAX_ERROR_MESSAGES)
        gg_message("%s:%lu: %s %.80s is left out: %s", conversion->path, element->line,
                   element->name, gg_xml_attribute(element, "symbol_name"), gpugauge_last_error());
}

/* Writes `text` on one line, cut at the last whole character within MAX_TEXT bytes. */
static void write_text(FILE *out, const char *text)
{
    const char *end;
    g_utf8_validate_len(text, strnlen(text, MAX_TEXT), &end);
    g_autofree char *line = g_strndup(text, (size_t)(end - text));
    fputs(gg_replace_controls(line, ' '), out);
}

/* Appends `text` in lower case, with an underscore for each run of other characters. */
static bool append_name(char *name, size_t size, const char *text)
{
    size_t length = strlen(name);
    for (; *text && length + 1 < size; text++) {
        char lower = (char)(*text >= 'A' && *text <= 'Z' ? *text + ('a' - 'A') : *text);
        if ((lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9' && length))
            name[length++] = lower;
        else if (length && name[length - 1] != '_')
            name[length++] = '_';
    }
    name[length] = '\0';
    return !*text || FAIL("its name is longer than %zu characters", size - 1);
}

static bool append_name_of(char *name, size_t size, const struct gg_xml_element *element)
{
    const char *given = gg_xml_attribute(element, "underscore_name");
    size_t length = strlen(name);
    return append_name(name, size, *given ? given : gg_xml_attribute(element, "symbol_name")) &&
           (name[length] || FAIL("it has no name"));
}

static bool reserve_name(struct gg_conversion *conversion, const char *name)
{
    if (json_object_get(conversion->names, name))
        return FAIL("the name %s is already taken", name);
    if (json_object_set_new(conversion->names, name, json_null()) != 0) {
        gg_fail_memory();
        return false;
    }
    return true;
}

static bool write_registers(FILE *out, const char *key, const struct gg_xml_element *block)
{
    for (size_t i = 0; i < block->child_count; i++) {
        uint32_t words[2];
        for (size_t word = 0; word < 2; word++) {
            const char *text = gg_xml_attribute(&block->children[i], word ? "value" : "address");
            char *end;
            unsigned long long number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
            if (end == text || *end || number > UINT32_MAX)
                return FAIL("'%.40s' on line %lu is no 32-bit number", text,
                            block->children[i].line);
            words[word] = (uint32_t)number;
        }
        if (i % WRITES_PER_LINE == 0)
            fprintf(out, "%s =", key);
        bool is_last = (i + 1) % WRITES_PER_LINE == 0 || i + 1 == block->child_count;
        fprintf(out, " 0x%" PRIx32 "=0x%" PRIx32 "%s", words[0], words[1], is_last ? "\n" : "");
    }
    return true;
}

static long priority_of(const struct gg_xml_element *block)
{
    return strtol(gg_xml_attribute(block, "priority"), NULL, 10);
}

/* Writes conditional register blocks, sorted by priority. As in Intel's metrics-discovery, only the
 * first whose condition is true applies; if none is, the GPU cannot use the set. */
static bool write_alternatives(FILE *out, const char *key, const struct gg_xml_element *set,
                               const struct gg_xml_element **blocks, size_t count)
{
    char earlier[GG_EQUATION_SIZE] = "";
    for (size_t i = 0; i < count; i++) {
        char condition[GG_EQUATION_SIZE];
        if (gg_translate_equation(set, gg_xml_attribute(blocks[i], "availability"), condition) !=
            GG_TRANSLATED)
            return false;
        fprintf(out, i ? "when = (%s) && !(%s)\n" : "when = %s%s\n", condition, earlier);
        if (!gg_append(earlier, sizeof earlier, "%s(%s)", i ? " || " : "", condition))
            return FAIL("its conditions are too long");
        if (!write_registers(out, key, blocks[i]))
            return false;
    }
    if (count)
        fprintf(out, "when = 1\nrequire = %s\n", earlier);
    return true;
}

static bool write_register_list(FILE *out, size_t list, const struct gg_xml_element *set,
                                size_t *written)
{
    const struct gg_xml_element *alternatives[MAX_ALTERNATIVES];
    size_t count = 0;
    for (size_t child = 0; child < set->child_count; child++) {
        const struct gg_xml_element *block = &set->children[child];
        if (strcmp(block->name, "register_config") != 0 ||
            strcasecmp(gg_xml_attribute(block, "type"), register_lists[list].type) != 0)
            continue;
        ++*written;
        if (!*gg_xml_attribute(block, "availability")) {
            if (!write_registers(out, register_lists[list].key, block))
                return false;
            continue;
        }
        if (count == MAX_ALTERNATIVES)
            return FAIL("it has more than %d alternative blocks of registers", MAX_ALTERNATIVES);
        size_t place = count++;
        for (; place && priority_of(alternatives[place - 1]) > priority_of(block); place--)
            alternatives[place] = alternatives[place - 1];
        alternatives[place] = block;
    }
    return write_alternatives(out, register_lists[list].key, set, alternatives, count);
}

static bool write_config(FILE *out, const struct gg_xml_element *set, const char *chipset,
                         const char *name)
{
    const char *format = gg_xml_attribute(set, "oa_format");
    bool is_media = strcmp(format, "128B_MPEC8_NOA16") == 0;
    if (*format && !is_media && strcmp(format, "256B_GENERIC_NOA16") != 0 &&
        strcmp(format, "576B_PEC64LL") != 0)
        return FAIL("its report format %.40s is not known", format);
    fprintf(out, "\n[config %s]\nchipset = %s\n%s", name, chipset,
            is_media ? "unit = media\n" : "");

    const char *availability = gg_xml_attribute(set, "availability");
    if (*availability) {
        char condition[GG_EQUATION_SIZE];
        if (gg_translate_equation(set, availability, condition) != GG_TRANSLATED)
            return false;
        fprintf(out, "require = %s\n", condition);
    }
    size_t blocks = 0, written = 0;
    for (size_t i = 0; i < set->child_count; i++)
        blocks += strcmp(set->children[i].name, "register_config") == 0;
    for (size_t list = 0; list < GG_COUNT(register_lists); list++) {
        if (!write_register_list(out, list, set, &written))
            return false;
    }
    if (written < blocks)
        return FAIL("it has registers that are not of type NOA, OA or FLEX");
    return blocks || FAIL("it has no registers");
}

static const struct unit *unit_of(const struct gg_xml_element *counter)
{
    static const struct unit count = {"", "", ""};
    for (size_t i = 0; i < GG_COUNT(units); i++) {
        if (strcasecmp(units[i].intel, gg_xml_attribute(counter, "units")) == 0)
            return &units[i];
    }
    return &count;
}

struct set_names {
    char plain[SET_NAME_SIZE]; /* render_basic */
    char config[NAME_SIZE];    /* tglgt2-render-basic */
    char set[NAME_SIZE];       /* oa-render-basic */
};

/* `fallback` and `add` let the files of several GPUs share names, each with its own formulas. */
static enum gg_translation write_metric(struct gg_conversion *conversion,
                                        const struct gg_xml_element *set,
                                        const struct gg_xml_element *counter,
                                        const struct set_names *names, FILE *members)
{
    char formula[GG_EQUATION_SIZE], condition[GG_EQUATION_SIZE] = "";
    const char *availability = gg_xml_attribute(counter, "availability");
    enum gg_translation result =
        *availability ? gg_translate_equation(set, availability, condition) : GG_TRANSLATED;
    if (result != GG_TRANSLATED ||
        (result = gg_translate_counter(set, counter, formula)) != GG_TRANSLATED)
        return result;
    const struct unit *unit = unit_of(counter);
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s_", names->plain);
    if (!append_name_of(name, sizeof name, counter) ||
        !append_name(name, sizeof name, unit->suffix) || !reserve_name(conversion, name))
        return GG_UNTRANSLATED;

    FILE *out = conversion->out;
    fprintf(out, "\n[metric %s]\nlabel = ", name);
    write_text(out, gg_xml_attribute(counter, "name"));
    fprintf(out, "\n%s%s%sdescription = ", *unit->ours ? "unit = " : "", unit->ours,
            *unit->ours ? "\n" : "");
    write_text(out, gg_xml_attribute(counter, "description"));
    fputs(" (", out);
    write_text(out, gg_xml_attribute(set, "symbol_name"));
    putc('.', out);
    write_text(out, gg_xml_attribute(counter, "symbol_name"));
    fprintf(out, ")\nconfig = %s\n", names->config);
    if (*condition)
        fprintf(out, "require = %s\n", condition);
    fprintf(out, "fallback = %s\n", formula);
    fprintf(members, "add = %s\n", name);
    return GG_TRANSLATED;
}

static bool make_set_names(struct gg_conversion *conversion, const struct gg_xml_element *set,
                           struct set_names *names)
{
    char chipset[sizeof conversion->chipset] = "";
    if (!append_name(chipset, sizeof chipset, gg_xml_attribute(set, "chipset")) || !*chipset)
        return FAIL("it names no chipset");
    if (*conversion->chipset && strcmp(chipset, conversion->chipset) != 0)
        return FAIL("it is for %s, in a file for %s", chipset, conversion->chipset);
    memcpy(conversion->chipset, chipset, sizeof chipset);
    if (!append_name_of(names->plain, sizeof names->plain, set))
        return false;
    snprintf(names->set, sizeof names->set, "oa-%s", names->plain);
    for (char *underscore; (underscore = strchr(names->set, '_'));)
        *underscore = '-';
    snprintf(names->config, sizeof names->config, "%s-%.*s%s", chipset, SET_NAME_SIZE,
             names->set + strlen("oa-"), conversion->config_suffix);
    return reserve_name(conversion, names->set);
}

/* The config is written to `scratch` first, so that a faulty one adds nothing to the output. */
static bool convert(struct gg_conversion *conversion, const struct gg_xml_element *set,
                    FILE *scratch, char *const *text, const size_t *size)
{
    struct set_names names = {0};
    if (!make_set_names(conversion, set, &names) ||
        !write_config(scratch, set, conversion->chipset, names.config))
        return false;
    if (fflush(scratch) != 0) {
        gg_fail_memory();
        return false;
    }
    fwrite(*text, 1, *size, conversion->out);

    rewind(scratch);
    fprintf(scratch, "\n[set %s]\ndescription = Intel's ", names.set);
    write_text(scratch, gg_xml_attribute(set, "name"));
    putc('\n', scratch);
    for (size_t child = 0; child < set->child_count; child++) {
        const struct gg_xml_element *counter = &set->children[child];
        if (strcmp(counter->name, "counter") != 0)
            continue;
        enum gg_translation result = write_metric(conversion, set, counter, &names, scratch);
        conversion->metrics += result == GG_TRANSLATED;
        conversion->query_only += result == GG_QUERY_ONLY;
        if (result == GG_UNTRANSLATED)
            report_skipped(conversion, counter);
    }
    if (fflush(scratch) != 0) {
        gg_fail_memory();
        return false;
    }
    fwrite(*text, 1, *size, conversion->out);
    return true;
}

void gg_convert_set(struct gg_conversion *conversion, const struct gg_xml_element *set)
{
    char *text = NULL;
    size_t size = 0;
    FILE *scratch = open_memstream(&text, &size);
    if (!scratch)
        gg_fail_memory();
    if (scratch && convert(conversion, set, scratch, &text, &size))
        conversion->sets++;
    else
        report_skipped(conversion, set);
    if (scratch)
        fclose(scratch);
    free(text);
}
