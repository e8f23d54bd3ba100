#include "monitor/frames/assembler.h"

#include "common/base/macros.h"
#include "monitor/frames/zink-batches.h"

#include <math.h>
#include <stdlib.h>

/* How long to wait for a missing present: presents from two threads can arrive out of order. */
#define PRESENT_TIMEOUT_NS (100 * GG_MILLISECOND)
/* A present whose time is further in the future than this is invalid. */
#define FUTURE_SLACK_NS (5 * GG_SECOND)
/* A frame stops waiting once the GPU has finished work that is this many frames newer, and this
 * long has passed. The missing event was dropped from a full ring, or its batch is stalled. (The
 * Vulkan layer has a shorter timeout of its own, since it must free the batch's queries.) */
#define STALLED_FRAMES 16
#define STALLED_TIMEOUT_NS (500 * GG_MILLISECOND)
#define ZINK_TIMEOUT_NS GG_SECOND
/* No frame waits for a display that has given no answer for this many presents, and this long. */
#define SILENT_PRESENTS 8
#define SILENT_NS (250 * GG_MILLISECOND)
#define SCREEN_BIT GG_FIELD_BIT(GG_SCREEN_TIME)

struct present_slot {
    struct gg_present_record record;
    uint64_t arrived_ns; /* when the present arrived, or 0 if it has not */
    uint32_t lost_batch_count;
    bool borrows_screen_time; /* from Zink's Vulkan present */
};

struct gg_assembler {
    gg_frame_receiver *receive;
    void *context;
    uint32_t device_flags;
    bool started;
    uint32_t oldest; /* the frame that is delivered next */
    uint32_t waiting_presents;
    uint32_t newest_batch_frame;
    uint64_t shown_ns; /* of the latest delivered present that did not fail */
    struct gg_frame_builder builder;
    struct gg_zink_batches own_batches;
    /* Under Zink, the assembler of the game's other link; otherwise NULL. */
    struct gg_assembler *zink_vulkan, *zink_opengl;
    /* The presents that promised a screen time since the display last answered. */
    uint64_t unanswered_presents, unanswered_since_ns;
    struct gg_assembler_totals totals;
    struct present_slot slots[GG_ASSEMBLER_WINDOW];
};

struct gg_assembler *gg_assembler_create(gg_frame_receiver *receive, void *context)
{
    struct gg_assembler *assembler = calloc(1, sizeof *assembler);
    if (assembler) {
        assembler->receive = receive;
        assembler->context = context;
    }
    return assembler;
}

static void clear_slot(struct present_slot *slot)
{
    free(slot->record.batches.items);
    *slot = (struct present_slot){0};
}

void gg_assembler_destroy(struct gg_assembler *assembler)
{
    if (!assembler)
        return;
    for (size_t i = 0; i < GG_ASSEMBLER_WINDOW; i++)
        clear_slot(&assembler->slots[i]);
    gg_frame_builder_discard(&assembler->builder);
    free(assembler);
}

void gg_assembler_set_device(struct gg_assembler *assembler, uint32_t flags)
{
    assembler->device_flags = flags;
}

void gg_assembler_use_zink_batches(struct gg_assembler *opengl, struct gg_assembler *vulkan)
{
    opengl->zink_vulkan = vulkan;
    vulkan->zink_opengl = opengl;
}

const struct gg_assembler_totals *gg_assembler_totals(const struct gg_assembler *assembler)
{
    return &assembler->totals;
}

uint64_t gg_assembler_shown_ns(const struct gg_assembler *assembler)
{
    uint64_t shown_ns = assembler->shown_ns;
    for (uint32_t i = 0, seen = 0; i < GG_ASSEMBLER_WINDOW && seen < assembler->waiting_presents;
         i++) {
        const struct present_slot *slot =
            &assembler->slots[(assembler->oldest + i) % GG_ASSEMBLER_WINDOW];
        seen += slot->arrived_ns != 0;
        if (slot->arrived_ns && !slot->record.failed)
            shown_ns = GG_MAX(shown_ns, slot->record.present.time_ns);
    }
    return shown_ns;
}

static struct present_slot *slot_of(struct gg_assembler *assembler, uint32_t frame)
{
    return &assembler->slots[frame % GG_ASSEMBLER_WINDOW];
}

/* Whether any waiting present is to the main window. */
static bool main_window_presents_again(const struct gg_assembler *assembler)
{
    for (size_t i = 0; i < GG_ASSEMBLER_WINDOW; i++) {
        const struct present_slot *slot = &assembler->slots[i];
        if (slot->arrived_ns &&
            slot->record.present.surface == assembler->builder.windows.main.surface)
            return true;
    }
    return false;
}

/* NULL unless that present has arrived and is not yet delivered. */
static struct present_slot *waiting_slot(struct gg_assembler *assembler, uint32_t frame)
{
    struct present_slot *slot = slot_of(assembler, frame);
    return frame - assembler->oldest < GG_ASSEMBLER_WINDOW && slot->arrived_ns ? slot : NULL;
}

static bool owes(const struct gg_present_record *record, uint32_t fields)
{
    return record->present.promised_fields & ~record->received_fields & fields;
}

static double screen_time(const struct gg_present_record *record)
{
    return gg_display_check_time(gg_present_record_value(record, GG_SCREEN_TIME),
                                 record->present.time_ns);
}

/* Sets the screen time of the first waiting present, and that of the next frame that its window
 * showed. Returns false if an event that may still come could add to them. */
static bool find_screen_times(struct gg_assembler *assembler, uint32_t frame)
{
    struct gg_present_record *record = &slot_of(assembler, frame)->record;
    record->screen_ns = screen_time(record);
    record->next_screen_ns = NAN;
    if (record->failed || !(record->screen_ns > 0))
        return record->failed || !owes(record, SCREEN_BIT);
    for (uint32_t i = 1; i < assembler->waiting_presents; i++) {
        const struct present_slot *slot = waiting_slot(assembler, frame + i);
        if (!slot)
            return true;
        const struct gg_present_record *next = &slot->record;
        if (next->failed || next->present.surface != record->present.surface)
            continue;
        if (owes(next, SCREEN_BIT | GG_FIELD_BIT(GG_PRESENT_FAILED)))
            return false;
        if (screen_time(next) != GG_NEVER_SHOWN) {
            record->next_screen_ns = screen_time(next);
            return true;
        }
    }
    return false;
}

static void deliver_slot(struct gg_assembler *assembler, struct present_slot *slot)
{
    struct gg_present_record *record = &slot->record;
    struct gg_frame_builder *builder = &assembler->builder;
    record->link_frame = assembler->oldest;
    record->lost_before = assembler->oldest - assembler->totals.next_frame;
    record->timed = !(record->present.flags & GG_PRESENT_UNTIMED_WORK) && !slot->lost_batch_count &&
                    record->batches.count == record->present.batch_count;
    if (assembler->zink_vulkan && record->batches.count)
        record->has_busy = gg_zink_batches_busy_ns(&assembler->zink_vulkan->own_batches,
                                                   record->batches.items[0], &record->busy_ns);
    find_screen_times(assembler, assembler->oldest);
    const bool main_returns = gg_windows_lookahead_ns(&builder->windows, record->present.surface) &&
                              main_window_presents_again(assembler);

    assembler->totals.next_frame = assembler->oldest + 1;
    assembler->waiting_presents--;
    if (!record->failed)
        assembler->shown_ns = GG_MAX(assembler->shown_ns, record->present.time_ns);
    struct gg_frame frame;
    struct gg_frame_load load;
    const bool ends_frame =
        gg_frame_builder_add(builder, record, assembler->device_flags, main_returns, &frame, &load);
    assembler->totals.several_windows = builder->windows.several;
    if (ends_frame)
        assembler->receive(assembler->context, &frame, &load);
}

static void retire_oldest(struct gg_assembler *assembler)
{
    struct present_slot *slot = slot_of(assembler, assembler->oldest);
    if (slot->arrived_ns)
        deliver_slot(assembler, slot);
    clear_slot(slot);
    assembler->oldest++;
}

/* Retires old frames until `frame` has a slot. NULL if that frame was already delivered. */
static struct present_slot *open_slot(struct gg_assembler *assembler, uint32_t frame)
{
    if (!assembler->started) {
        assembler->started = true;
        assembler->oldest = frame < GG_ASSEMBLER_WINDOW ? 0 : frame;
        assembler->totals.next_frame = assembler->newest_batch_frame = assembler->oldest;
    }
    if (frame - assembler->oldest > INT32_MAX)
        return NULL;
    for (size_t i = 0; i < GG_ASSEMBLER_WINDOW && frame - assembler->oldest >= GG_ASSEMBLER_WINDOW;
         i++)
        retire_oldest(assembler);
    if (frame - assembler->oldest >= GG_ASSEMBLER_WINDOW)
        assembler->oldest = frame - (GG_ASSEMBLER_WINDOW - 1);
    return slot_of(assembler, frame);
}

static void expect_screen_time(struct gg_assembler *assembler, struct present_slot *slot)
{
    uint32_t *promised = &slot->record.present.promised_fields;
    slot->borrows_screen_time = !(*promised & SCREEN_BIT) && assembler->zink_vulkan &&
                                assembler->zink_vulkan->totals.promised_fields & SCREEN_BIT;
    if (slot->borrows_screen_time)
        *promised |= SCREEN_BIT;
    if (*promised & SCREEN_BIT && !assembler->unanswered_presents++)
        assembler->unanswered_since_ns = slot->arrived_ns;
}

static bool add_present(struct gg_assembler *assembler, const struct gg_event *event,
                        uint64_t now_ns)
{
    const struct gg_present *present = &event->present;
    if (!present->time_ns || present->time_ns > now_ns + FUTURE_SLACK_NS)
        return false;
    struct present_slot *slot = open_slot(assembler, event->frame);
    if (!slot || slot->arrived_ns)
        return false;
    slot->record.present = *present;
    slot->record.received_fields |= present->zero_fields;
    slot->record.thread = event->thread;
    slot->arrived_ns = now_ns;
    expect_screen_time(assembler, slot);
    if (present->flags & GG_PRESENT_UNTIMED_WORK)
        gg_zink_batches_add_loss(&assembler->own_batches);
    assembler->waiting_presents++;
    assembler->totals.presents++;
    assembler->totals.promised_fields |= slot->record.present.promised_fields;
    assembler->totals.last_present_ns = GG_MAX(assembler->totals.last_present_ns, present->time_ns);
    return true;
}

static void add_frame_batch(struct gg_assembler *assembler, const struct gg_event *event,
                            bool valid)
{
    const struct gg_batch *batch = &event->batch;
    const struct gg_interval interval = {batch->begin_ns, batch->end_ns};
    if (valid)
        gg_zink_batches_add(&assembler->own_batches, interval);
    else
        gg_zink_batches_add_loss(&assembler->own_batches);

    struct present_slot *slot = open_slot(assembler, event->frame);
    if (!slot)
        return;
    struct gg_present_record *record = &slot->record;
    if (!valid || !gg_intervals_add(&record->batches, interval)) {
        slot->lost_batch_count++;
        return;
    }
    record->has_busy = batch->flags & GG_BATCH_HAS_BUSY && batch->busy_ns <= GG_MAX_WORK_NS;
    record->busy_ns = record->has_busy ? batch->busy_ns : 0;
    if (event->frame - assembler->newest_batch_frame <= INT32_MAX)
        assembler->newest_batch_frame = event->frame;
}

static bool add_batch(struct gg_assembler *assembler, const struct gg_event *event)
{
    const struct gg_batch *batch = &event->batch;
    const bool lost = batch->flags & GG_BATCH_LOST;
    const bool valid = !lost && batch->end_ns >= batch->begin_ns &&
                       batch->end_ns - batch->begin_ns <= GG_MAX_WORK_NS;
    if (batch->flags & GG_BATCH_HUD) {
        assembler->totals.hud_batches += valid;
        assembler->totals.hud_gpu_ns += valid ? batch->end_ns - batch->begin_ns : 0;
    } else if (!(batch->flags & GG_BATCH_SIDE_QUEUE)) {
        add_frame_batch(assembler, event, valid);
    }
    return valid || lost;
}

/* Zink presents once for each swap, on a thread of its own. A swap takes the screen time of the
 * Vulkan present with the same number, provided that it was also the last swap before that. */
static void lend_screen_time(struct gg_assembler *opengl, uint32_t frame,
                             const struct gg_present_record *vulkan)
{
    struct present_slot *swap = waiting_slot(opengl, frame);
    const struct present_slot *next = waiting_slot(opengl, frame + 1);
    if (!swap || !swap->borrows_screen_time)
        return;
    const uint64_t present_ns = vulkan->present.time_ns;
    const bool matches = swap->record.present.time_ns <= present_ns &&
                         (!next || next->record.present.time_ns > present_ns);
    swap->record.fields[GG_SCREEN_TIME] = matches ? screen_time(vulkan) : NAN;
    swap->record.received_fields |= SCREEN_BIT;
    opengl->unanswered_presents = 0;
}

static bool add_field(struct gg_assembler *assembler, const struct gg_event *event)
{
    const struct gg_field_value *value = &event->value;
    if (value->field >= GG_VALUE_COUNT ||
        (value->field < GG_FIELD_COUNT && gg_fields[value->field].origin != GG_SENT))
        return false;
    if (value->field == GG_SCREEN_TIME && !isnan(value->number))
        assembler->unanswered_presents = 0;
    struct present_slot *slot = open_slot(assembler, event->frame);
    if (!slot)
        return true;
    slot->record.received_fields |= GG_FIELD_BIT(value->field);
    const bool invalid = isinf(value->number) || value->number < 0;
    slot->record.fields[value->field] = invalid ? NAN : value->number;
    slot->record.failed = slot->record.fields[GG_PRESENT_FAILED] == 1;
    if (value->field == GG_SCREEN_TIME && assembler->zink_opengl)
        lend_screen_time(assembler->zink_opengl, event->frame, &slot->record);
    return !invalid;
}

void gg_assembler_add(struct gg_assembler *assembler, const struct gg_event *event, uint64_t now_ns)
{
    if (event->type == GG_EVENT_PRESENT) {
        assembler->totals.invalid_events += !add_present(assembler, event, now_ns);
    } else if (event->type == GG_EVENT_BATCH) {
        assembler->totals.invalid_events += !add_batch(assembler, event);
    } else if (event->type == GG_EVENT_FIELD) {
        assembler->totals.invalid_events += !add_field(assembler, event);
    } else if (event->type == GG_EVENT_THREAD_CLOCKS) {
        struct present_slot *slot = open_slot(assembler, event->frame);
        if (slot)
            slot->record.clocks = event->thread_clocks;
    }
}

static bool waits_for_display(struct gg_assembler *assembler, uint32_t frame, uint64_t now_ns)
{
    const struct present_slot *slot = slot_of(assembler, frame);
    const struct gg_windows *windows = &assembler->builder.windows;
    const uint32_t surface = slot->record.present.surface;
    const bool is_silent = assembler->unanswered_presents >= SILENT_PRESENTS &&
                           now_ns - assembler->unanswered_since_ns > SILENT_NS;
    if (is_silent || now_ns - slot->arrived_ns > GG_SCREEN_TIMEOUT_NS ||
        find_screen_times(assembler, frame))
        return false;
    /* Another window may present rarely, and must not hold up the main one's frames. */
    return !windows->main.presented_ns || surface == windows->main.surface ||
           (gg_windows_lookahead_ns(windows, surface) && !main_window_presents_again(assembler));
}

static bool is_ready_to_deliver(struct gg_assembler *assembler, uint32_t frame, uint64_t now_ns)
{
    const struct present_slot *slot = slot_of(assembler, frame);
    const struct gg_present_record *record = &slot->record;
    const uint64_t waited_ns = now_ns - slot->arrived_ns;
    if (waited_ns > GG_BATCH_TIMEOUT_NS)
        return true;
    if (frame != assembler->oldest && waited_ns <= PRESENT_TIMEOUT_NS)
        return false;
    if (waited_ns < gg_windows_lookahead_ns(&assembler->builder.windows, record->present.surface) &&
        !main_window_presents_again(assembler))
        return false;
    if (assembler->zink_vulkan && record->batches.count && waited_ns <= ZINK_TIMEOUT_NS &&
        assembler->zink_vulkan->own_batches.known_until_ns < record->batches.items[0].end_ns)
        return false;
    if ((int32_t)(assembler->newest_batch_frame - frame) >= STALLED_FRAMES &&
        waited_ns > STALLED_TIMEOUT_NS)
        return true;
    return record->batches.count + slot->lost_batch_count >= record->present.batch_count &&
           !owes(record, ~SCREEN_BIT) && !waits_for_display(assembler, frame, now_ns);
}

void gg_assembler_deliver(struct gg_assembler *assembler, uint64_t now_ns)
{
    while (assembler->waiting_presents) {
        uint32_t first = assembler->oldest;
        while (!slot_of(assembler, first)->arrived_ns)
            first++;
        if (!is_ready_to_deliver(assembler, first, now_ns))
            return;
        while (assembler->oldest != first + 1)
            retire_oldest(assembler);
    }
}
