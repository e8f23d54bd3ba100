/* Reads the [rule] and [fault] sections of metric files. */
#include "backends/backends.h"
#include "common/base/array.h"
#include "counters/catalog/reader.h"

#include <stdio.h>
#include <stdlib.h>

#define HEX_DIGITS "0123456789abcdef"
#define ID_DIGITS 4

static void read_rule_metrics(struct metric_file_reader *reader, char *value)
{
    gg_reader_add_members(reader, &reader->rule->members, &reader->rule->member_count, value,
                          false);
}

static void read_plausible(struct metric_file_reader *reader, char *value)
{
    struct gg_alternative *test = &reader->rule->test;
    if (test->position.file) {
        REPORT(reader, "a rule has one 'plausible': join them with &&, or add another rule");
        return;
    }
    test->position = reader->position;
    test->value.formula = gg_formula_compile(value);
    if (!test->value.formula)
        REPORT(reader, "%s", gpugauge_last_error());
}

static void read_reason(struct metric_file_reader *reader, char *value)
{
    gg_reader_replace_text(
        reader, reader->section == SECTION_RULE ? &reader->rule->reason : &reader->fault->reason,
        value);
}

static void read_fix(struct metric_file_reader *reader, char *value)
{
    gg_reader_replace_text(reader, &reader->fault->fix, value);
}

static void read_driver(struct metric_file_reader *reader, char *value)
{
    if (!*value || strpbrk(value, LIST_SEPARATORS))
        REPORT(reader, "'driver' is one kernel driver, such as amdgpu, not '%.40s'", value);
    gg_reader_replace_text(reader, &reader->fault->driver, gg_lower(value));
}

/* Reads four hexadecimal digits, and advances `*text`. */
static bool read_id(char **text, uint16_t *id)
{
    if (strspn(*text, HEX_DIGITS) != ID_DIGITS)
        return false;
    *id = (uint16_t)strtoul(*text, text, 16);
    return true;
}

static bool parse_devices(char *text, struct gg_device_range *range)
{
    if (!read_id(&text, &range->vendor_id) || *text++ != ':' || !read_id(&text, &range->first_id))
        return false;
    range->last_id = range->first_id;
    return !*text || (*text++ == '-' && read_id(&text, &range->last_id) && !*text &&
                      range->first_id <= range->last_id);
}

static void read_devices(struct metric_file_reader *reader, char *value)
{
    struct gg_fault *fault = reader->fault;
    if (!value[strspn(value, LIST_SEPARATORS)])
        REPORT(reader, "'devices' is empty; leave it out to match every device");
    for (char *item; (item = gg_next_item(&value, LIST_SEPARATORS));) {
        struct gg_device_range *devices = gg_reader_check_allocation(
            reader, gg_grow(fault->devices, fault->device_count, sizeof *devices));
        if (!devices)
            return;
        fault->devices = devices;
        if (parse_devices(gg_lower(item), &devices[fault->device_count]))
            fault->device_count++;
        else
            REPORT(reader, "'%.40s' is no PCI id: write 1002:15d8, or 1002:7440-745f", item);
    }
}

static void read_kernel(struct metric_file_reader *reader, const char *value, uint64_t *version)
{
    const char *rest = gg_parse_kernel_version(value, version);
    if (!rest || *rest || !*version)
        REPORT(reader, "'%.40s' is no kernel version: write 6.5, or 6.1.46", value);
}

static void read_kernel_from(struct metric_file_reader *reader, char *value)
{
    read_kernel(reader, value, &reader->fault->kernel.from);
}

static void read_kernel_before(struct metric_file_reader *reader, char *value)
{
    read_kernel(reader, value, &reader->fault->kernel.before);
}

static void read_firmware(struct metric_file_reader *reader, char *value, uint64_t *version)
{
    const char *digits = gg_starts_with(gg_lower(value), "0x") ? value + 2 : "";
    *version = strtoull(digits, NULL, 16);
    if (digits[strspn(digits, HEX_DIGITS)] || !*version || *version > UINT32_MAX)
        REPORT(reader,
               "'%.40s' is no firmware version: write it as smc_fw_version has it, such "
               "as 0x00373200",
               value);
}

static void read_firmware_from(struct metric_file_reader *reader, char *value)
{
    read_firmware(reader, value, &reader->fault->firmware.from);
}

static void read_firmware_before(struct metric_file_reader *reader, char *value)
{
    read_firmware(reader, value, &reader->fault->firmware.before);
}

/* NULL if it is the game that gives this counter. */
static const struct gg_counter *find_definition(const char *counter)
{
    const struct gg_source_type *type;
    for (size_t i = 0; (type = gg_source_type_at(i)); i++) {
        for (size_t j = 0; !type->fed && j < type->counter_count; j++) {
            if (strcmp(type->counters[j].name, counter) == 0)
                return &type->counters[j];
        }
    }
    return NULL;
}

/* NULL if there is no such counter of a driver, which is reported. */
static const struct gg_counter_name *find_counter(struct metric_file_reader *reader, char *name)
{
    const struct gg_index *counters = &reader->catalog->counters;
    const struct gg_counter_name *counter = gg_index_find(counters, gg_lower(name));
    if (!counter) {
        gg_index_fail_unknown(counters, "counter", name);
        REPORT(reader, "%s", gpugauge_last_error());
    } else if (!find_definition(name)) {
        REPORT(reader, "'%s' comes from the game, not from a driver", name);
        return NULL;
    }
    return counter;
}

static void read_counters(struct metric_file_reader *reader, char *value)
{
    struct gg_fault *fault = reader->fault;
    for (char *name; (name = gg_next_item(&value, LIST_SEPARATORS));) {
        size_t *counters = gg_reader_check_allocation(
            reader, gg_grow(fault->counters, fault->counter_count, sizeof *counters));
        if (!counters)
            return;
        fault->counters = counters;
        reader->added = true;
        const struct gg_counter_name *counter = find_counter(reader, name);
        if (counter)
            counters[fault->counter_count++] = counter->index;
    }
}

static void read_stand_in(struct metric_file_reader *reader, char *value)
{
    reader->fault->stand_in = find_counter(reader, value);
}

static void read_passive_stand_in(struct metric_file_reader *reader, char *value)
{
    reader->fault->is_passive = gg_reader_parse_passive(reader, value);
}

const struct metric_file_key gg_check_keys[] = {
    {SECTION_RULE, "metrics", read_rule_metrics},
    {SECTION_RULE, "plausible", read_plausible},
    {SECTION_RULE, "reason", read_reason},
    {SECTION_FAULT, "driver", read_driver},
    {SECTION_FAULT, "devices", read_devices},
    {SECTION_FAULT, "kernel_from", read_kernel_from},
    {SECTION_FAULT, "kernel_before", read_kernel_before},
    {SECTION_FAULT, "firmware_from", read_firmware_from},
    {SECTION_FAULT, "firmware_before", read_firmware_before},
    {SECTION_FAULT, "counters", read_counters},
    {SECTION_FAULT, "instead", read_stand_in},
    {SECTION_FAULT, "passive", read_passive_stand_in},
    {SECTION_FAULT, "reason", read_reason},
    {SECTION_FAULT, "fix", read_fix},
    {0},
};

static void *find_or_add(struct metric_file_reader *reader, struct gg_index *index,
                         const char *name, size_t size)
{
    reader->redefines = gg_index_find(index, name) != NULL;
    return gg_reader_check_allocation(reader, gg_index_find_or_add(index, name, size));
}

bool gg_reader_open_rule(struct metric_file_reader *reader, const char *name)
{
    reader->rule = find_or_add(reader, &reader->catalog->rules, name, sizeof *reader->rule);
    if (reader->rule)
        gg_rule_clear(reader->rule);
    return reader->rule != NULL;
}

bool gg_reader_open_fault(struct metric_file_reader *reader, const char *name)
{
    reader->fault = find_or_add(reader, &reader->catalog->faults, name, sizeof *reader->fault);
    if (reader->fault)
        gg_fault_clear(reader->fault);
    return reader->fault != NULL;
}

static bool is_empty(struct gg_version_range range)
{
    return range.before && range.from >= range.before;
}

static const char *find_rule_mistake(const struct metric_file_reader *reader)
{
    return !reader->added                      ? "has no 'metrics'"
           : !reader->rule->test.position.file ? "has no 'plausible'"
           : !reader->rule->reason             ? "has no 'reason'"
                                               : NULL;
}

/* An amount in the place of a level would grow with the frame's length. */
static bool changes_kind(const struct gpugauge_catalog *catalog, const struct gg_fault *fault)
{
    for (size_t i = 0; fault->stand_in && i < fault->counter_count; i++) {
        const struct gg_counter_name *counter = catalog->counters.items[fault->counters[i]];
        if (find_definition(counter->name)->kind != find_definition(fault->stand_in->name)->kind)
            return true;
    }
    return false;
}

static const char *find_fault_mistake(const struct metric_file_reader *reader)
{
    const struct gg_fault *fault = reader->fault;
    if (changes_kind(reader->catalog, fault))
        return "needs an 'instead' of its counters' kind: see `gpugauge metrics counters`";
    return !reader->added            ? "has no 'counters'"
           : !fault->reason          ? "has no 'reason'"
           : is_empty(fault->kernel) ? "matches no kernel: 'kernel_before' must be the later one"
           : is_empty(fault->firmware)
               ? "matches no firmware: 'firmware_before' must be the later one"
               : NULL;
}

/* The reason gets the fault's name, by which a user can lift it. */
static void enable_fault(struct metric_file_reader *reader)
{
    struct gg_fault *fault = reader->fault;
    char *reason;
    if (asprintf(&reason, "%s [fault %s]", fault->reason, fault->name) < 0)
        reason = NULL;
    free(fault->reason);
    fault->reason = gg_reader_check_allocation(reader, reason);
    fault->absence = (struct gg_absence){GPUGAUGE_FAILED, fault->reason, fault->fix, false};
    fault->unasked = (struct gg_absence){
        .status = GPUGAUGE_PERMISSION,
        .reason = fault->reason,
        .fix = "name it in --metrics, which reads a counter that costs more instead"};
}

/* A section with any mistake has no effect: a misspelt condition must not match every GPU. */
void gg_reader_close_check(struct metric_file_reader *reader)
{
    bool is_rule = reader->section == SECTION_RULE;
    if (reader->aborted || (!reader->has_entries && reader->redefines))
        return;
    const char *mistake = !reader->has_entries ? "is empty, but there is none of that name to lift"
                          : is_rule            ? find_rule_mistake(reader)
                                               : find_fault_mistake(reader);
    if (mistake)
        gg_catalog_report(reader->catalog, reader->section_position, "%s '%s' %s",
                          is_rule ? "rule" : "fault",
                          is_rule ? reader->rule->name : reader->fault->name, mistake);
    if (reader->catalog->total_problems != reader->earlier_problems)
        return;
    if (is_rule)
        reader->rule->test.is_compiled = true;
    else
        enable_fault(reader);
}
