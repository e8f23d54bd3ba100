#include "backends/amd/layouts.h"

#include <math.h>

#define HEADER_SIZE 4
#define TAG_SIZE 8

static uint64_t little_endian(const uint8_t *bytes, size_t width)
{
    uint64_t number = 0;
    while (width-- > 0)
        number = number << 8 | bytes[width];
    return number;
}

/* The driver fills the table with ones before it writes the fields that the chip has. */
static bool is_present(uint64_t raw, size_t width)
{
    return raw != UINT64_MAX >> (64 - 8 * width);
}

static double mean_of(const uint8_t *bytes, const struct gg_amd_field *field, bool is_signed)
{
    double sum = 0;
    unsigned present = 0;
    for (size_t i = 0; i < field->count; i++) {
        uint64_t raw = little_endian(bytes + i * field->width, field->width);
        if (!is_present(raw, field->width))
            continue;
        bool is_negative = is_signed && raw >> (8 * field->width - 1);
        if (is_negative && field->encoding != GG_AMD_DEGREES)
            return NAN; /* only a temperature can be negative */
        sum += (double)raw - (is_negative ? ldexp(1, 8 * field->width) : 0);
        present++;
    }
    return present ? sum / present : NAN;
}

static double scale(double raw, enum gg_amd_encoding encoding, const struct gg_amd_chip *chip)
{
    const double factors[] = {
        [GG_AMD_WHOLE] = 1,
        [GG_AMD_TENTHS] = 0.1,
        [GG_AMD_HUNDREDTHS] = 0.01,
        [GG_AMD_THOUSANDTHS] = 0.001,
        [GG_AMD_Q16] = 1.0 / 65536,
        [GG_AMD_DEGREES] = raw == 0 ? 0 : 1,
        [GG_AMD_CENTIDEGREES] = raw == 0 ? 0 : 0.01,
        [GG_AMD_ACTIVITY] = chip->activity_factor,
        [GG_AMD_SOCKET] = chip->socket_factor,
    };
    return factors[encoding] > 0 ? raw * factors[encoding] : NAN;
}

static void decode_field(struct gg_amd_table *table, const struct gg_amd_field *field,
                         const uint8_t *bytes, bool is_signed)
{
    uint64_t first = little_endian(bytes, field->width);
    if (field->encoding == GG_AMD_THROTTLER_BITS) {
        table->has_throttlers = is_present(first, field->width);
        table->throttlers = first;
    } else if (field->encoding == GG_AMD_RESIDENCY) {
        table->counted_throttlers |= (uint64_t)is_present(first, field->width) << field->target;
        table->residency[field->target] = (uint32_t)first;
    } else if (isnan(table->values[field->target])) {
        table->values[field->target] =
            scale(mean_of(bytes, field, is_signed), field->encoding, &table->chip);
    }
}

static void decode_fixed_layout(struct gg_amd_table *table, const struct gg_amd_layout *layout,
                                const uint8_t *bytes)
{
    for (size_t i = 0; i < GG_COUNT(layout->lists) && layout->lists[i]; i++) {
        for (const struct gg_amd_field *field = layout->lists[i]; field->count; field++) {
            if (field->location + field->width * field->count <= layout->size)
                decode_field(table, field, bytes + field->location, false);
        }
    }
}

/* Revision 1.9 is a count, then that many tags, each followed by its values with no padding. */
static bool decode_attributes(struct gg_amd_table *table, const struct gg_amd_field *fields,
                              const uint8_t *bytes, size_t size)
{
    size_t at = HEADER_SIZE + sizeof(uint32_t);
    if (size < at)
        return false;
    for (uint64_t left = little_endian(bytes + HEADER_SIZE, sizeof(uint32_t)); left > 0; left--) {
        if (size - at < TAG_SIZE)
            return false;
        uint64_t tag = little_endian(bytes + at, TAG_SIZE);
        at += TAG_SIZE;
        uint16_t count = tag & 0x3ff;
        unsigned id = tag >> 10 & 0x3ff;
        unsigned type = tag >> 20 & 0xf; /* u8, s8, u16, s16 and so on */
        size_t width = (size_t)1 << type / 2;
        if (width > sizeof(uint64_t) || size - at < width * count)
            return false;
        for (const struct gg_amd_field *known = fields; count && known->count; known++) {
            struct gg_amd_field field = {0, known->target, known->encoding, (uint8_t)width, count};
            if (known->location == id)
                decode_field(table, &field, bytes + at, type % 2);
        }
        at += width * count;
    }
    return true;
}

/* The Steam Deck's first firmware counts activity in hundredths. It is recognized by the current
 * clocks, which the driver then leaves out. Revision 2.4 has a mean whose unit is unconfirmed. */
static void apply_van_gogh_quirks(struct gg_amd_table *table)
{
    double *values = table->values;
    double factor = table->revision >= 4 ? NAN : isnan(values[GG_AMD_CLOCK]) ? 0.01 : 1;
    values[GG_AMD_LOAD] *= factor;
    values[GG_AMD_VIDEO_LOAD] *= factor;
    if (values[GG_AMD_MEAN_CLOCK] == 0)
        values[GG_AMD_MEAN_CLOCK] = NAN;
}

static void apply_quirks(struct gg_amd_table *table)
{
    double *values = table->values;
    if (table->chip.is_van_gogh)
        apply_van_gogh_quirks(table);
    if (table->format == 2 && !table->chip.has_graphics_rail) {
        values[GG_AMD_CORE_RAIL_POWER] = values[GG_AMD_GPU_POWER];
        values[GG_AMD_GPU_POWER] = NAN;
    }
    for (size_t i = GG_AMD_LOAD; i <= GG_AMD_NPU_LOAD; i++) {
        if (values[i] > 100)
            values[i] = NAN;
    }
    /* The driver writes 0 for a link that it cannot read. */
    for (size_t i = GG_AMD_PCIE_LANES; i <= GG_AMD_PCIE_SPEED; i++) {
        if (values[i] == 0)
            values[i] = NAN;
    }
}

enum gg_amd_decode_result gg_amd_decode_table(const uint8_t *bytes, size_t size, uint16_t device_id,
                                              uint32_t firmware, struct gg_amd_table *table)
{
    *table = (struct gg_amd_table){0};
    for (size_t i = 0; i < GG_AMD_QUANTITY_COUNT; i++)
        table->values[i] = NAN;
    if (size < HEADER_SIZE)
        return GG_AMD_WRONG_SIZE;
    size_t stated_size = little_endian(bytes, sizeof(uint16_t));
    table->format = bytes[2];
    table->revision = bytes[3];
    table->chip = gg_amd_chip_of(device_id, firmware, table->format);
    const struct gg_amd_layout *layout = gg_amd_find_layout(table->format, table->revision);
    if (!layout)
        return table->format == 0 ? GG_AMD_BLANK : GG_AMD_UNKNOWN_REVISION;
    if (layout->size && (stated_size != layout->size || size < stated_size))
        return GG_AMD_WRONG_SIZE;
    if (layout->size)
        decode_fixed_layout(table, layout, bytes);
    else if (!decode_attributes(table, layout->lists[0], bytes, size))
        return GG_AMD_WRONG_SIZE;
    apply_quirks(table);
    /* Every chip has one of these sensors, so a table with none of them is blank. */
    bool is_blank = isnan(table->values[GG_AMD_CHIP_TEMP]) &&
                    isnan(table->values[GG_AMD_HOTSPOT_TEMP]) &&
                    isnan(table->values[GG_AMD_SOC_TEMP]);
    return is_blank ? GG_AMD_BLANK : GG_AMD_DECODED;
}
