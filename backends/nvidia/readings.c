#include "backends/nvidia/readings.h"

#include <math.h>

union reading_reply {
    uint32_t narrow[sizeof(struct gg_nvml_field) / sizeof(uint32_t)];
    struct gg_nvml_memory_v2 memory;
    struct gg_nvml_field field;
};

static int invoke_pair(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    return ((gg_nvml_get_two *)function)(device, call->reply, (uint32_t *)call->reply + 1);
}

static int invoke_field(struct gg_nvml_call *call, void (*function)(void), void *device)
{
    return ((gg_nvml_get_by_number *)function)(device, 1, call->reply);
}

static double number_in_field(const struct gg_nvml_field *field)
{
    const double numbers[] = {
        [GG_NVML_VALUE_TYPE_DOUBLE] = field->value.real,
        [GG_NVML_VALUE_TYPE_UNSIGNED_INT] = field->value.u32,
        [GG_NVML_VALUE_TYPE_UNSIGNED_LONG] = (double)field->value.ulong,
        [GG_NVML_VALUE_TYPE_UNSIGNED_LONG_LONG] = (double)field->value.u64,
        [GG_NVML_VALUE_TYPE_SIGNED_LONG_LONG] = (double)field->value.i64,
        [GG_NVML_VALUE_TYPE_SIGNED_INT] = field->value.i32,
        [GG_NVML_VALUE_TYPE_UNSIGNED_SHORT] = field->value.u16,
    };
    return field->type < GG_COUNT(numbers) ? numbers[field->type] : NAN;
}

static int read_variant(struct gg_nvml *nvml, const struct gg_nvml_variant *variant, double *number)
{
    static int (*const invokers[])(struct gg_nvml_call *, void (*)(void), void *) = {
        [GG_NVML_REPLY] = gg_nvml_invoke_reply,
        [GG_NVML_NUMBER] = gg_nvml_invoke_number,
        [GG_NVML_STRUCTURE] = gg_nvml_invoke_reply,
        [GG_NVML_PAIR] = invoke_pair,
        [GG_NVML_FIELD] = invoke_field,
    };
    union reading_reply reply = {0};
    if (variant->signature == GG_NVML_STRUCTURE || variant->signature == GG_NVML_FIELD)
        reply.narrow[0] = variant->number;
    int status = gg_nvml_call(
        nvml, &(struct gg_nvml_call){variant->symbol, invokers[variant->signature], variant->number,
                                     .reply = &reply, .size = sizeof reply});
    if (variant->signature == GG_NVML_FIELD) {
        *number = number_in_field(&reply.field);
        return status == GG_NVML_SUCCESS ? (int)reply.field.status : status;
    }
    uint64_t wide;
    memcpy(&wide, (const char *)&reply + variant->offset, sizeof wide);
    uint32_t narrow = reply.narrow[variant->offset / sizeof narrow];
    *number = (double)(variant->is_wide ? wide : narrow);
    return status;
}

/* False if the counter is unsupported or denied, or the GPU is lost. */
static bool read_counter(struct gg_source *source, size_t counter)
{
    struct gg_nvml_readings *state = source->state;
    const struct gg_nvml_reading *reading = &state->table[counter];
    size_t *variant = &state->chosen_variant[counter];
    double number;
    int status = read_variant(&state->nvml, &reading->variants[*variant], &number);
    if (gg_nvml_is_unsupported(status) && *variant == 0 && reading->variants[1].symbol)
        status = read_variant(&state->nvml, &reading->variants[++*variant], &number);
    number /= reading->per_unit;
    if (status == GG_NVML_SUCCESS && number == 0 && reading->is_never_zero)
        status = GG_NVML_NOT_SUPPORTED;

    if (status != GG_NVML_SUCCESS)
        gg_nvml_report_failure(source, counter, status, reading->what);
    else if (number >= 0 && number <= reading->max)
        gg_source_set(source, counter, number);
    else
        gg_source_absent(source, counter, GPUGAUGE_GAP, NULL, "NVML gave an impossible %s",
                         reading->what);
    return !gg_nvml_is_unsupported(status) && !gg_nvml_is_denied(status) &&
           !state->nvml.fatal_status;
}

void gg_nvml_open_readings(struct gg_source *source, const struct gg_nvml_reading *table)
{
    struct gg_nvml_readings *state = source->state;
    state->table = table;
    if (!gg_nvml_attach(source))
        return;
    bool has_any = false;
    for (size_t i = 0; i < source->type->counter_count; i++)
        has_any |= read_counter(source, i);
    state->nvml.spent_ns = 0;
    if (!has_any)
        gg_nvml_detach(source);
}

void gg_nvml_read_readings(struct gg_source *source)
{
    if (!gg_nvml_attach(source))
        return;
    for (size_t i = 0; i < source->type->counter_count; i++) {
        if (gg_source_wants(source, i))
            read_counter(source, i);
    }
    gg_nvml_adjust_period(source);
}
