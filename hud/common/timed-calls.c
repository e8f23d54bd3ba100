#include "hud/common/timed-calls.h"

#include "common/base/macros.h"
#include "hud/common/frame.h"

#define UNITS(id, name, counter, units, origin) [id] = (units),
static const double units_per_field_unit[GG_FIELD_COUNT] = {GG_FRAME_FIELDS(UNITS)};

static _Atomic uint64_t sums[GG_FIELD_COUNT]; /* in ns, bytes or objects */
static _Atomic uint32_t brief_calls;

static void add(enum gg_field field, uint64_t amount)
{
    atomic_fetch_add_explicit(&sums[field], amount, memory_order_relaxed);
}

static bool is_worth_an_event(uint64_t ns)
{
    return ns >= GG_BRIEF_CALL_NS ||
           (brief_calls < GG_BRIEF_CALLS_PER_FRAME && brief_calls++ < GG_BRIEF_CALLS_PER_FRAME);
}

void gg_timed_call_end(enum gg_call_kind kind, uint64_t begin_ns, uint32_t count, uint64_t bytes)
{
    const struct gg_call call = {begin_ns, gg_clock_ns(), bytes, kind, count};
    const uint64_t ns = call.end_ns - begin_ns;
    if (GG_IS_COMPILE(kind)) {
        add(GG_FIELD_COMPILE_TIME, ns);
        add(GG_FIELD_COMPILES, count);
    } else if (GG_IS_ALLOCATION(kind)) {
        add(GG_FIELD_ALLOCATION_TIME, ns);
        add(GG_FIELD_ALLOCATED, bytes);
    }
    if (gg_link_shared() && is_worth_an_event(ns))
        gg_link_send(&(struct gg_event){.type = GG_EVENT_CALL,
                                        .thread = gg_thread_id(),
                                        .frame = gg_frame_number(),
                                        .call = call});
}

void gg_timed_calls_add_present(uint64_t ns)
{
    add(GG_FIELD_PRESENT_TIME, ns);
}

uint32_t gg_timed_calls_close_frame(uint32_t frame, uint32_t promised_fields)
{
    uint32_t zero_fields = 0;
    for (uint32_t field = 0; field < GG_FIELD_COUNT; field++) {
        if (!(GG_CALL_FIELDS & GG_FIELD_BIT(field)))
            continue;
        const uint64_t sum = sums[field] ? atomic_exchange(&sums[field], 0) : 0;
        if (!sum)
            zero_fields |= GG_FIELD_BIT(field);
        else if (promised_fields & GG_FIELD_BIT(field))
            gg_frame_send_field(frame, field, (double)sum / units_per_field_unit[field]);
    }
    atomic_store_explicit(&brief_calls, 0, memory_order_relaxed);
    return zero_fields & promised_fields;
}
