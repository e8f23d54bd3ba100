#include "monitor/frames/builder.h"

#include "common/base/macros.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RECENT_FRAMES 8
#define ALL_TIME ((struct gg_interval){0, UINT64_MAX})

static const struct {
    uint32_t present_flag, frame_flag;
} flags[] = {{GG_PRESENT_CAPTURE, GG_FRAME_CAPTURE},
             {GG_PRESENT_HUD_SETUP, GG_FRAME_HUD_SETUP},
             {GG_PRESENT_GENERATION, GG_FRAME_GENERATION}};

static void add_batches(struct gg_open_frame *open, const struct gg_present_record *record,
                        bool are_spans)
{
    /* Before the swap call, the GPU may idle within a span, waiting for the game's next command.
     * After the call, it has all the commands and works without a break. */
    const struct gg_interval working = {are_spans ? record->present.time_ns : 0, UINT64_MAX};
    for (size_t i = 0; i < record->batches.count; i++) {
        const struct gg_interval batch = record->batches.items[i];
        open->untimed |= !gg_intervals_add(&open->batches, batch);
        gg_intervals_add(&open->occupied, gg_interval_clip(batch, working));
    }
}

double gg_present_record_value(const struct gg_present_record *record, uint32_t field)
{
    /* The CPU's start is not promised, since it comes before the present or not at all. */
    const uint32_t expected = record->present.promised_fields | GG_FIELD_BIT(GG_CPU_START);
    return record->received_fields & expected & GG_FIELD_BIT(field) ? record->fields[field] : NAN;
}

/* Sent fields add up over the frame's presents, and one unknown value makes the sum unknown. */
static void add_fields(struct gg_open_frame *open, const struct gg_present_record *record)
{
    for (uint32_t i = 0; i < GG_FIELD_COUNT; i++)
        open->fields[i] +=
            gg_fields[i].origin == GG_SENT ? gg_present_record_value(record, i) : NAN;
}

static void add_to_open_frame(struct gg_open_frame *open, const struct gg_present_record *record,
                              uint32_t device_flags)
{
    const struct gg_present *present = &record->present;
    if (!open->presents++) {
        open->hud_cpu_ns = present->hud_cpu_ns;
        open->cpu_start_ns = gg_present_record_value(record, GG_CPU_START);
    }
    open->lost += record->lost_before;
    open->overhead_ns += present->overhead_ns;
    for (size_t i = 0; i < GG_COUNT(flags); i++)
        open->flags |= present->flags & flags[i].present_flag ? flags[i].frame_flag : 0;
    for (enum gg_override i = GG_OVERRIDE_NONE + 1; i < GG_OVERRIDES; i++)
        open->overrides |= present->flags & GG_PRESENT_OVERRIDE(i) ? 1u << i : 0;
    open->untimed |= !record->timed || !(device_flags & GG_DEVICE_TIMESTAMPS);
    open->busy_ns += record->busy_ns;
    open->lacks_busy |= !record->has_busy;
    add_batches(open, record, device_flags & GG_DEVICE_SPANS_ONLY);
    add_fields(open, record);
}

/* How long the GPU worked during the frame, for this frame or earlier ones. */
static double occupied_ms(struct gg_frame_builder *builder, const struct gg_frame *frame)
{
    struct gg_intervals *occupied = &builder->open.occupied;
    for (size_t i = 0; i < builder->carried_count; i++)
        gg_intervals_add(occupied, builder->carried[i]);
    gg_intervals_merge(occupied);

    builder->carried_count = 0;
    for (size_t i = 0; i < occupied->count && builder->carried_count < GG_MAX_CARRIED_INTERVALS;
         i++) {
        if (occupied->items[i].end_ns > frame->end_ns)
            builder->carried[builder->carried_count++] = occupied->items[i];
    }
    return gg_milliseconds(
        gg_intervals_cover_ns(occupied, (struct gg_interval){frame->begin_ns, frame->end_ns}));
}

/* The part of the spans' busy time that cannot lie after their swaps. */
static double busy_before_swap_ms(struct gg_open_frame *open)
{
    gg_intervals_merge(&open->occupied);
    const uint64_t after_ns = gg_intervals_cover_ns(&open->occupied, ALL_TIME);
    return gg_milliseconds(open->busy_ns - GG_MIN(open->busy_ns, after_ns));
}

static void measure_gpu(struct gg_frame_builder *builder, uint32_t device_flags,
                        struct gg_frame *frame, struct gg_frame_load *load)
{
    struct gg_open_frame *open = &builder->open;
    const double before_swap_ms = busy_before_swap_ms(open);
    const double occupied = device_flags & GG_DEVICE_CALIBRATED ? occupied_ms(builder, frame) : NAN;
    gg_intervals_merge(&open->batches);
    const struct gg_interval *batches = open->batches.items;
    const size_t count = open->batches.count;
    const uint64_t span_ns = count ? batches[count - 1].end_ns - batches[0].begin_ns : 0;
    const bool are_spans = device_flags & GG_DEVICE_SPANS_ONLY;
    if (open->untimed || span_ns > GG_MAX_WORK_NS || (are_spans && !count)) {
        /* The known part of the work can prove that the GPU was busy, but not that it was idle. */
        load->gpu_occupied_ms = occupied;
        load->gpu_partly_known = true;
        return;
    }
    frame->gpu_span_ms = gg_milliseconds(span_ns);
    if (!are_spans && frame->frame_ms > 0)
        frame->gpu_overlap_ms = occupied;
    if (!are_spans)
        frame->gpu_busy_ms = gg_milliseconds(gg_intervals_cover_ns(&open->batches, ALL_TIME));
    else if (!open->lacks_busy)
        frame->gpu_busy_ms = gg_milliseconds(GG_MIN(open->busy_ns, span_ns));
    /* For spans, `occupied` holds only work after a swap, so the work before it is added. */
    load->gpu_occupied_ms =
        fmax(frame->gpu_busy_ms, occupied + (are_spans && !open->lacks_busy ? before_swap_ms : 0));
}

static uint32_t list_clocks(const struct gg_present_record *record, struct gg_clock_reading *clocks)
{
    if (record->present.flags & GG_PRESENT_CPU_UNKNOWN)
        return 0;
    uint32_t count = 0;
    clocks[count++] = (struct gg_clock_reading){record->thread, record->present.cpu_clock_ns};
    for (size_t i = 0; i < GG_NOMINATED_THREADS; i++) {
        if (record->clocks.ids[i])
            clocks[count++] =
                (struct gg_clock_reading){record->clocks.ids[i], record->clocks.ran_ns[i]};
    }
    return count;
}

/* A thread's time in a frame is known if its clock was read at both ends. */
static void measure_threads(struct gg_frame_builder *builder,
                            const struct gg_present_record *record, const struct gg_frame *frame,
                            struct gg_frame_load *load)
{
    struct gg_clock_reading clocks[GG_THREADS_PER_FRAME];
    const uint32_t count = list_clocks(record, clocks);
    for (uint32_t i = 0; i < count && frame->frame_ms > 0; i++) {
        const struct gg_clock_reading *before = builder->clocks;
        while (before < builder->clocks + builder->clock_count && before->id != clocks[i].id)
            before++;
        if (before == builder->clocks + builder->clock_count || clocks[i].ran_ns < before->ran_ns)
            continue;
        uint64_t ran_ns = clocks[i].ran_ns - before->ran_ns;
        if (clocks[i].id == builder->previous_thread)
            ran_ns -= GG_MIN(ran_ns, builder->open.hud_cpu_ns);
        /* Clamp to the frame time, because the clocks are read just after the present's time. */
        load->threads[load->thread_count++] =
            (struct gg_thread_time){clocks[i].id, fmin(gg_milliseconds(ran_ns), frame->frame_ms)};
    }
    memcpy(builder->clocks, clocks, count * sizeof *clocks);
    builder->clock_count = count;
    builder->previous_thread = load->presenting_thread = record->thread;
}

static void measure_display(struct gg_frame_builder *builder,
                            const struct gg_present_record *record, struct gg_frame *frame)
{
    /* After a gap, the present that returned last may be an older one, or another window's. */
    const bool start_is_known =
        frame->frame_ms > 0 || (builder->open.presents == 1 && !builder->windows.several);
    const struct gg_display_times times = {
        .surface = record->present.surface,
        .present_ns = (double)record->present.time_ns,
        .cpu_start_ns = start_is_known ? builder->open.cpu_start_ns : NAN,
        .screen_ns = record->screen_ns,
        .next_screen_ns = record->next_screen_ns,
    };
    gg_display_measure(&builder->display, times, frame);
}

double gg_frame_load_ran_ms(const struct gg_frame_load *load, uint32_t id)
{
    for (uint32_t i = 0; i < load->thread_count; i++) {
        if (load->threads[i].id == id)
            return load->threads[i].ran_ms;
    }
    return NAN;
}

static double compare_with_recent(struct gg_frame_builder *builder, double frame_ms)
{
    const double recent_ms = builder->recent_frame_ms > 0 ? builder->recent_frame_ms : frame_ms;
    if (frame_ms > 0)
        builder->recent_frame_ms = recent_ms + (frame_ms - recent_ms) / RECENT_FRAMES;
    return frame_ms / recent_ms;
}

static void flag_override(struct gg_frame_builder *builder, struct gg_frame *frame)
{
    if (!frame->overrides && !builder->settling_frames)
        return;
    frame->flags |= GG_FRAME_OVERRIDE;
    builder->settling_frames = frame->overrides ? GG_SETTLING_FRAMES : builder->settling_frames - 1;
}

bool gg_frame_builder_add(struct gg_frame_builder *builder, const struct gg_present_record *record,
                          uint32_t device_flags, bool main_returns, struct gg_frame *frame,
                          struct gg_frame_load *load)
{
    const struct gg_present *present = &record->present;
    const struct gg_open_frame *open = &builder->open;
    const enum gg_window_role role =
        record->failed ? GG_WINDOW_OTHER : gg_windows_add(&builder->windows, present, main_returns);
    /* Presents to the former main window do not belong to the new one's first frame. */
    if (role == GG_WINDOW_NEW_MAIN) {
        const uint32_t lost = open->lost;
        gg_frame_builder_discard(builder);
        builder->open.lost = lost;
    }
    add_to_open_frame(&builder->open, record, device_flags);
    if (role == GG_WINDOW_OTHER)
        return false;

    *frame = (struct gg_frame){
        .end_ns = GG_MAX(present->time_ns, builder->previous_ns),
        .flags = open->flags,
        .overrides = open->overrides,
        .link_frame = record->link_frame,
        .merged_before = open->presents - 1,
        .lost_before = open->lost,
        .overhead_ns = open->overhead_ns,
        .width = present->width,
        .height = present->height,
    };
    flag_override(builder, frame);
    memcpy(frame->fields, open->fields, sizeof frame->fields);
    const bool is_contiguous = builder->previous_ns && !open->lost && role != GG_WINDOW_NEW_MAIN;
    frame->begin_ns = is_contiguous ? builder->previous_ns : frame->end_ns;
    if (frame->end_ns > frame->begin_ns)
        frame->frame_ms = gg_milliseconds(frame->end_ns - frame->begin_ns);
    *load =
        (struct gg_frame_load){.ratio_to_recent = compare_with_recent(builder, frame->frame_ms)};
    measure_gpu(builder, device_flags, frame, load);
    measure_threads(builder, record, frame, load);
    measure_display(builder, record, frame);
    /* Another window was the main one for most of this stall, so only its length is known. */
    if (role == GG_WINDOW_RETURNED) {
        gg_frame_clear_fields(frame);
        builder->display = (struct gg_display){0};
        frame->frame_ms = gg_milliseconds(builder->windows.interval_ns);
        *load = (struct gg_frame_load){.gpu_occupied_ms = NAN, .ratio_to_recent = INFINITY};
    }

    builder->previous_ns = frame->end_ns;
    gg_frame_builder_discard(builder);
    return true;
}

void gg_frame_builder_discard(struct gg_frame_builder *builder)
{
    free(builder->open.batches.items);
    free(builder->open.occupied.items);
    builder->open = (struct gg_open_frame){0};
}
