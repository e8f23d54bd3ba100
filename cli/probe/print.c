#include "cli/probe/print.h"

#include "cli/common/probe.h"
#include "common/base/error.h"
#include "common/tool/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 100
#define NAME_INDENT 6

enum section {
    AVAILABLE,
    IN_GAME,
    FIXABLE,
    UNSUPPORTED,
    SECTION_COUNT
};

struct entry {
    const char *name; /* NULL once it has been printed */
    struct gpugauge_value value;
};

struct metric_listing {
    struct entry *entries;
    size_t count;
};

static void print_facts(struct gpugauge_facts *facts, size_t first)
{
    for (size_t i = first; facts && i < gpugauge_facts_count(facts); i++) {
        if (gpugauge_facts_text(facts, i))
            gg_printf(stdout, "  %-16s%s\n", gpugauge_facts_label(facts, i),
                      gpugauge_facts_text(facts, i));
    }
    gpugauge_facts_destroy(facts);
}

static enum section section_of(const struct gpugauge_value *value)
{
    switch (value->status) {
    case GPUGAUGE_OK:
        return AVAILABLE;
    case GPUGAUGE_NEEDS_GAME:
        return IN_GAME;
    case GPUGAUGE_UNSUPPORTED:
        return UNSUPPORTED;
    default:
        return FIXABLE;
    }
}

static bool same_text(const char *one, const char *other)
{
    return one == other || (one && other && strcmp(one, other) == 0);
}

static bool in_same_group(const struct gpugauge_value *one, const struct gpugauge_value *other)
{
    if (one->status != other->status)
        return false;
    if (one->status == GPUGAUGE_OK)
        return same_text(one->source, other->source);
    return same_text(one->reason, other->reason) && same_text(one->fix, other->fix);
}

static void print_heading(const struct gpugauge_value *value)
{
    if (value->status == GPUGAUGE_OK) {
        gg_printf(stdout, "    %s", value->source ? value->source : "formulas");
        if (value->verified)
            gg_printf(stdout, " (verified against: %s)", value->verified);
        gg_printf(stdout, value->note ? "\n      note: %s\n" : "\n", value->note);
        return;
    }
    if (section_of(value) == FIXABLE)
        gg_printf(stdout, "    %s: %s\n", gpugauge_status_summary(value->status), value->reason);
    else
        gg_printf(stdout, "    %s\n", value->reason);
    if (value->fix)
        gg_printf(stdout, "      fix: %s\n", value->fix);
}

static void print_word(const char *word, size_t *column)
{
    if (*column > NAME_INDENT && *column + strlen(word) >= WIDTH) {
        putchar('\n');
        *column = 0;
    }
    *column += (size_t)printf("%*s%s", *column ? 1 : NAME_INDENT, "", word);
}

static void print_group(struct metric_listing *listing, size_t first)
{
    const struct gpugauge_value *value = &listing->entries[first].value;
    print_heading(value);
    size_t column = 0;
    for (size_t i = first; i < listing->count; i++) {
        struct entry *entry = &listing->entries[i];
        if (!entry->name || !in_same_group(&entry->value, value))
            continue;
        print_word(entry->name, &column);
        entry->name = NULL;
    }
    putchar('\n');
}

static void print_section(struct metric_listing *listing, enum section section)
{
    static const char *const titles[SECTION_COUNT] = {
        [AVAILABLE] = "Available",
        [IN_GAME] = "Available in a game",
        [FIXABLE] = "Not available now",
        [UNSUPPORTED] = "Unsupported",
    };
    size_t members = 0;
    for (size_t i = 0; i < listing->count; i++)
        members += section_of(&listing->entries[i].value) == section;
    if (members)
        printf("\n  %s (%zu)\n", titles[section], members);
    for (size_t i = 0; i < listing->count; i++) {
        if (listing->entries[i].name && section_of(&listing->entries[i].value) == section)
            print_group(listing, i);
    }
}

void gg_probe_print_support(const struct gpugauge_gpu *gpu)
{
    const char *reason = gpu ? gpugauge_gpu_unsupported_reason(gpu) : GG_NO_GPU;
    if (reason)
        gg_printf(stdout,
                  "  instrumentation is unsupported: %s\n  what still works: " GG_STILL_WORKS "\n",
                  reason);
}

static bool print_metrics(struct metric_listing *listing, const struct gg_target *target,
                          const struct gpugauge_gpu *gpu)
{
    gg_probe_print_support(gpu);
    struct gpugauge_sampler *sampler = gg_probe_metrics(target, gpu);
    if (!sampler)
        return false;
    for (size_t i = 0; i < listing->count; i++) {
        listing->entries[i].name = gpugauge_metric_name(gpugauge_sampler_metric_at(sampler, i));
        gpugauge_sampler_describe(sampler, i, &listing->entries[i].value);
    }
    for (enum section section = 0; section < SECTION_COUNT; section++)
        print_section(listing, section);
    gpugauge_sampler_destroy(sampler);
    return true;
}

bool gg_probe_print_all(const struct gg_target *target, const struct gpugauge_gpu *only)
{
    const struct gpugauge_machine *machine = target->machine;
    struct metric_listing listing = {.count = gpugauge_catalog_metric_count(target->catalog)};
    listing.entries = calloc(listing.count, sizeof *listing.entries);
    if (!listing.entries) {
        gg_fail_memory();
        return false;
    }
    puts("System");
    print_facts(gpugauge_machine_read_facts(machine), 0);
    bool succeeded = gpugauge_machine_gpu_count(machine) > 0 ||
                     !gg_target_select_gpu(target, NULL) || print_metrics(&listing, target, NULL);

    const struct gpugauge_gpu *gpu;
    for (size_t i = 0; succeeded && (gpu = gpugauge_machine_gpu_at(machine, i)); i++) {
        if ((only && gpu != only) || !gg_target_select_gpu(target, gpu))
            continue;
        gg_printf(stdout, "\nGPU %s: %s\n", gpugauge_gpu_id(gpu), gpugauge_gpu_name(gpu));
        print_facts(gpugauge_gpu_read_facts(gpu), 2); /* past the id and the name */
        succeeded = print_metrics(&listing, target, gpu);
    }
    free(listing.entries);
    return succeeded;
}
