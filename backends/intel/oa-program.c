#include "backends/intel/oa-program.h"

#include "common/base/error.h"
#include "common/formula/formula.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define SEPARATORS ", \t"

static const char *const list_keys[GG_OA_LISTS] = {"mux", "boolean", "flex"};

struct config_condition {
    const struct gg_formula *formula;
    const struct gg_oa_hardware *hardware;
};

static double fetch_constant(void *context, size_t input)
{
    const struct config_condition *condition = context;
    const char *name = gg_formula_input_name(condition->formula, input);
    return gg_oa_constant(condition->hardware, gg_oa_find_counter(name));
}

/* NaN if the formula is invalid or needs an unknown constant; the last error says which. */
static double evaluate(const char *text, const struct gg_oa_hardware *hardware)
{
    struct gg_formula *formula = gg_formula_compile(text);
    if (!formula)
        return NAN;
    struct config_condition condition = {formula, hardware};
    double number = gg_formula_run(formula, fetch_constant, &condition).number;
    gg_formula_destroy(formula);
    if (isnan(number))
        gg_fail(EINVAL, "'%s' does not follow from this GPU's constants", text);
    return number;
}

bool gg_oa_config_matches(const struct gg_config *config, const struct gg_oa_hardware *hardware)
{
    const char *chipset = gg_config_value(config, "chipset");
    if (chipset && strcasecmp(chipset, hardware->platform->chipset) != 0)
        return false;
    for (size_t i = 0; i < config->entry_count; i++) {
        const struct gg_config_entry *entry = &config->entries[i];
        if (strcmp(entry->key, "require") == 0 && evaluate(entry->value, hardware) == 0)
            return false;
    }
    return true;
}

static bool parse_word(const char **text, uint32_t *word)
{
    const char *start = *text + strspn(*text, " \t");
    char *end;
    int base = strncasecmp(start, "0x", 2) == 0 ? 16 : 10;
    unsigned long long number = strtoull(start, &end, base);
    *word = (uint32_t)number;
    *text = end + strspn(end, " \t");
    return isdigit((unsigned char)*start) && number <= UINT32_MAX;
}

/* Keeps the lists in order, and the writes of each list in the order of the file. */
static bool add_writes(struct gg_oa_program *program, enum gg_oa_list list, const char *text)
{
    while (*(text += strspn(text, SEPARATORS))) {
        const char *start = text;
        struct gg_oa_write write;
        if (!parse_word(&text, &write.address) || *text++ != '=' ||
            !parse_word(&text, &write.value)) {
            gg_fail(EINVAL, "'%.24s' is not ADDRESS=VALUE, each of 32 bits", start);
            return false;
        }
        if (program->write_count == GG_OA_MAX_WRITES) {
            gg_fail(EINVAL, "it has more than %d writes", GG_OA_MAX_WRITES);
            return false;
        }
        size_t index = 0;
        for (size_t earlier = 0; earlier <= list; earlier++)
            index += program->counts[earlier];
        memmove(&program->writes[index + 1], &program->writes[index],
                (program->write_count - index) * sizeof write);
        program->writes[index] = write;
        program->counts[list]++;
        program->write_count++;
    }
    return true;
}

/* Returns the last slot that `text` names, or GG_OA_SLOTS on failure. */
static size_t add_group(struct gg_oa_program *program, const char *text)
{
    uint8_t group = 1;
    while (memchr(program->group_of, group, sizeof program->group_of))
        group++;
    size_t slot = GG_OA_SLOTS;
    for (text += strspn(text, SEPARATORS); *text || slot == GG_OA_SLOTS;
         text += strspn(text, SEPARATORS)) {
        char name[32];
        size_t length = strcspn(text, SEPARATORS);
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        slot = gg_oa_find_counter(name);
        if (slot < GG_OA_A || slot >= GG_OA_SLOTS) {
            gg_fail(EINVAL, "'%s' is no A, B, C or PEC counter", name);
            return GG_OA_SLOTS;
        }
        program->group_of[slot] = group;
        text += length;
    }
    return slot;
}

static bool add_entry(struct gg_oa_program *program, const struct gg_config_entry *entry)
{
    for (enum gg_oa_list list = 0; list < GG_OA_LISTS; list++) {
        if (strcmp(entry->key, list_keys[list]) == 0)
            return add_writes(program, list, entry->value);
    }
    if (strcmp(entry->key, "group") == 0)
        return add_group(program, entry->value) < GG_OA_SLOTS;
    if (strcmp(entry->key, "busy") == 0) {
        program->busy_slot = add_group(program, entry->value);
        return program->busy_slot < GG_OA_SLOTS;
    }
    if (strcmp(entry->key, "unit") == 0) {
        bool media = strcasecmp(entry->value, "media") == 0;
        program->unit = media ? GG_OA_FIRST_MEDIA_UNIT : GG_OA_RENDER_UNIT;
        if (media || strcasecmp(entry->value, "render") == 0)
            return true;
        gg_fail(EINVAL, "the unit is render or media, not '%s'", entry->value);
        return false;
    }
    if (strcmp(entry->key, "chipset") == 0)
        return true;
    gg_fail(EINVAL, "'%s' is no key", entry->key);
    return false;
}

/* Intel's sets do not say which media unit they are for, but their addresses do. */
static void choose_media_unit(struct gg_oa_program *program)
{
    static const uint32_t bases[] = {0x393000, 0x394000, 0x394800};
    for (size_t i = 0; i < program->write_count; i++) {
        for (unsigned unit = 0; unit < GG_COUNT(bases); unit++) {
            if (program->writes[i].address - bases[unit] < 0x800)
                program->unit = GG_OA_FIRST_MEDIA_UNIT + unit;
        }
    }
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* The kernel knows a config by its uuid alone, so equal uuids must mean equal writes. The first
 * half spells "gpugauge". */
static void compute_uuid(struct gg_oa_program *program)
{
    uint64_t hash =
        hash_bytes(UINT64_C(0xcbf29ce484222325), program->counts, sizeof program->counts);
    hash = hash_bytes(hash, program->writes, program->write_count * sizeof program->writes[0]);
    snprintf(program->uuid, sizeof program->uuid, "67707567-6175-6765-%04" PRIx64 "-%012" PRIx64,
             hash >> 48, hash & ((UINT64_C(1) << 48) - 1));
}

bool gg_oa_program_build(struct gg_oa_program *program, const struct gg_config *config,
                         const struct gg_oa_hardware *hardware)
{
    memset(program, 0, sizeof *program);
    program->busy_slot = GG_OA_SLOTS;
    bool applies = true;
    for (size_t i = 0; i < config->entry_count; i++) {
        const struct gg_config_entry *entry = &config->entries[i];
        bool is_when = strcmp(entry->key, "when") == 0;
        if (is_when || strcmp(entry->key, "require") == 0) {
            double holds = evaluate(entry->value, hardware);
            if (isnan(holds))
                return false;
            applies = is_when ? holds != 0 : applies;
        } else if (applies && !add_entry(program, entry)) {
            return false;
        }
    }
    if (!program->write_count) {
        gg_fail(EINVAL, "it writes no register on this GPU");
        return false;
    }
    if (program->unit != GG_OA_RENDER_UNIT)
        choose_media_unit(program);
    compute_uuid(program);
    return true;
}
