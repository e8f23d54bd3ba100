#include "monitor/modules/trace/chrome.h"

#include "common/base/number.h"
#include "common/tool/json.h"
#include "monitor/modules/trace/nesting.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* gpugauge's own tracks appear as threads, with ids above the highest that Linux assigns. */
enum {
    TRIGGER_TRACK = 5000000,
    NOTE_TRACK,
    FRAME_TRACK,
    STUTTER_TRACK,
    FIRST_LANE,
};

#define MAX_LANES 256
/* Times are rounded down to eighths of a microsecond, which are exact in binary floating point.
 * With finer times, rounding can push `ts` + `dur` past the next slice's start, and trace viewers
 * then drop that slice. */
#define RESOLUTION_NS 125

/* A lane is a track that is made when a record needs it: for a GPU queue, for the GPU work behind
 * stutters, or for a trigger. Slices on a track must nest, so those that overlap get more lanes. */
struct lane {
    uint8_t kind;
    struct gg_trace_queue queue;
    const char *trigger;
    uint64_t busy_until_ns;
};

struct chrome_writer {
    const struct gg_trace_content *content;
    FILE *file;
    const struct gg_chunk_ref *ref;
    bool has_events;
    uint64_t overlapping_slices;
    GHashTable *crossing_calls;
    struct lane lanes[MAX_LANES];
    size_t lane_count;
    /* For each link with an uncalibrated GPU clock, the estimated offset to CLOCK_MONOTONIC. */
    struct {
        bool known;
        int64_t ns;
    } clock_offsets[UINT8_MAX + 1];
};

static void put_text(const struct chrome_writer *writer, const char *key, const char *text)
{
    fprintf(writer->file, "\"%s\":", key);
    json_t *string = gg_json_text(text);
    json_dumpf(string, writer->file, JSON_ENCODE_ANY);
    json_decref(string);
}

static void put_number(const struct chrome_writer *writer, const char *key, double number)
{
    char text[GG_NUMBER_SIZE];
    gg_format_number(number, text, sizeof text);
    fprintf(writer->file, "\"%s\":%s", key, *text ? text : "null");
}

static void put_microseconds(const struct chrome_writer *writer, const char *key, uint64_t ns)
{
    ns -= ns % RESOLUTION_NS;
    fprintf(writer->file, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (unsigned)(ns % 1000));
}

static void begin_event(struct chrome_writer *writer, char phase, uint32_t track, const char *name,
                        const char *category)
{
    fprintf(writer->file, "%s\n{\"ph\":\"%c\",\"pid\":%" PRId32 ",\"tid\":%" PRIu32 ",",
            writer->has_events ? "}}," : "", phase, writer->content->pid, track);
    writer->has_events = true;
    put_text(writer, "name", name);
    fputc(',', writer->file);
    put_text(writer, "cat", category);
}

/* The next begin_event(), or the end of the list, writes the closing braces. */
static void begin_arguments(const struct chrome_writer *writer)
{
    fputs(",\"args\":{", writer->file);
}

static void write_metadata(struct chrome_writer *writer, const char *kind, uint32_t track,
                           const char *name)
{
    begin_event(writer, 'M', track, kind, "__metadata");
    put_microseconds(writer, "ts", 0);
    begin_arguments(writer);
    put_text(writer, "name", name);
}

static void name_own_track(struct chrome_writer *writer, uint32_t track, const char *name)
{
    write_metadata(writer, "thread_name", track, name);
    begin_event(writer, 'M', track, "thread_sort_index", "__metadata");
    put_microseconds(writer, "ts", 0);
    begin_arguments(writer);
    put_number(writer, "sort_index", (double)track - FIRST_LANE - MAX_LANES);
}

static void write_instant(struct chrome_writer *writer, uint32_t track, const char *name,
                          const char *category, uint64_t time_ns)
{
    begin_event(writer, 'i', track, name, category);
    put_microseconds(writer, "ts", time_ns);
    fputs(",\"s\":\"t\"", writer->file);
    begin_arguments(writer);
}

static void write_slice(struct chrome_writer *writer, uint32_t track, const char *name,
                        const char *category, uint64_t begin_ns, uint64_t end_ns)
{
    begin_event(writer, 'X', track, name, category);
    put_microseconds(writer, "ts", begin_ns);
    put_microseconds(writer, "dur", end_ns - begin_ns + begin_ns % RESOLUTION_NS);
    begin_arguments(writer);
}

/* Writes an async slice, which may overlap other slices. The caller then writes its arguments. */
static void write_async_slice(struct chrome_writer *writer, uint32_t track, const char *name,
                              const char *category, uint64_t begin_ns, uint64_t end_ns)
{
    writer->overlapping_slices++;
    for (const char *phase = "be"; *phase; phase++) {
        begin_event(writer, *phase, track, name, category);
        put_microseconds(writer, "ts", *phase == 'b' ? begin_ns : end_ns);
        fprintf(writer->file, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", writer->overlapping_slices);
        begin_arguments(writer);
    }
}

static const char *name_of(const struct chrome_writer *writer, const struct gg_trace_record *record)
{
    return gg_chunk_text(writer->ref, record->name);
}

static const char *group_of(const struct chrome_writer *writer,
                            const struct gg_trace_record *record)
{
    return gg_chunk_text(writer->ref, record->group);
}

static void put_frame(const struct chrome_writer *writer, const struct gg_trace_record *record)
{
    put_number(writer, "frame", record->flags & GG_RECORD_NUMBERED ? (double)record->frame : NAN);
}

static void put_cause(const struct chrome_writer *writer, const struct gg_traced_frame *frame)
{
    fputc(',', writer->file);
    put_text(writer, "cause", frame->cause);
    fputc(',', writer->file);
    put_text(writer, "evidence", frame->evidence);
}

static void write_frame(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    const struct gg_traced_frame frame = gg_chunk_frame(writer->ref, record);
    const char *title = frame.overrides ? "Overridden frame" : "Frame";
    if (record->end_ns > record->begin_ns)
        write_slice(writer, FRAME_TRACK, title, "frame", record->begin_ns, record->end_ns);
    else
        write_instant(writer, FRAME_TRACK, title, "frame", record->end_ns);
    put_frame(writer, record);
    /* Readers of version 1 expect the first fields. The others are left out where unknown. */
    for (enum gg_field field = 0; field < GG_FIELD_COUNT; field++) {
        if (field > GG_FIELD_GPU_SPAN && isnan(frame.fields[field]))
            continue;
        fputc(',', writer->file);
        put_number(writer, gg_fields[field].name, frame.fields[field]);
    }
    fputc(',', writer->file);
    put_text(writer, "limit", *frame.limit ? frame.limit : NULL);
    fputc(',', writer->file);
    put_text(writer, "cpu_thread", *frame.cpu_thread ? frame.cpu_thread : NULL);
    if (frame.overrides) {
        char names[GG_OVERRIDES_TEXT_SIZE];
        fputc(',', writer->file);
        put_text(writer, "override", gg_format_overrides(frame.overrides, names));
    }
    if (!*frame.cause)
        return;
    put_cause(writer, &frame);
    char name[32];
    snprintf(name, sizeof name, "Stutter: %s", frame.cause);
    write_slice(writer, STUTTER_TRACK, name, "stutter", record->begin_ns, record->end_ns);
    put_frame(writer, record);
    put_cause(writer, &frame);
}

static void add_lane(struct chrome_writer *writer, const struct gg_trace_record *record,
                     bool overlaps)
{
    char name[GG_RECORD_TEXT_SIZE + 100];
    const char *suffix = overlaps ? ", overlapping" : "";
    if (record->kind == GG_RECORD_HELD)
        snprintf(name, sizeof name, "Condition of %s%s", name_of(writer, record), suffix);
    else if (record->kind == GG_RECORD_GPU_WORK)
        snprintf(name, sizeof name, "GPU work behind stutters%s", suffix);
    else
        snprintf(name, sizeof name, "GPU queue %u.%u%s%s", record->queue.family,
                 record->queue.index, suffix,
                 record->flags & GG_RECORD_UNALIGNED ? " (start times estimated)" : "");
    name_own_track(writer, FIRST_LANE + (uint32_t)writer->lane_count++, name);
}

/* Returns the track of a lane that is free at `begin_ns`, or 0 if there are too many lanes. */
static uint32_t allocate_lane(struct chrome_writer *writer, const struct gg_trace_record *record,
                              uint64_t begin_ns, uint64_t end_ns)
{
    const char *trigger = record->kind == GG_RECORD_HELD ? name_of(writer, record) : "";
    size_t index = 0;
    bool overlaps = false;
    for (; index < writer->lane_count; index++) {
        const struct lane *lane = &writer->lanes[index];
        if (lane->kind != record->kind || strcmp(lane->trigger, trigger) != 0 ||
            memcmp(&lane->queue, &record->queue, sizeof lane->queue) != 0)
            continue;
        if (lane->busy_until_ns <= begin_ns)
            break;
        overlaps = true;
    }
    if (index == MAX_LANES)
        return 0;
    if (index == writer->lane_count)
        add_lane(writer, record, overlaps);
    writer->lanes[index] = (struct lane){record->kind, record->queue, trigger, end_ns};
    return FIRST_LANE + (uint32_t)index;
}

static void write_lane_slice(struct chrome_writer *writer, const struct gg_trace_record *record,
                             const char *name, const char *category, uint64_t begin_ns,
                             uint64_t end_ns)
{
    const uint32_t track = allocate_lane(writer, record, begin_ns, end_ns);
    if (track)
        write_slice(writer, track, name, category, begin_ns, end_ns);
    else
        write_async_slice(writer, record->thread, name, category, begin_ns, end_ns);
}

static void write_batch(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    bool unaligned = record->flags & GG_RECORD_UNALIGNED;
    if (record->flags & GG_RECORD_SUBMITTED) {
        write_instant(writer, record->thread, "Submit", "api", record->submit_ns);
        put_frame(writer, record);
    }
    uint64_t offset_ns = unaligned ? (uint64_t)writer->clock_offsets[record->queue.link].ns : 0;
    uint64_t begin_ns = record->begin_ns + offset_ns, end_ns = record->end_ns + offset_ns;
    write_lane_slice(writer, record, name_of(writer, record), "gpu", begin_ns, end_ns);
    put_frame(writer, record);
    fprintf(writer->file, ",\"thread\":%" PRIu32 ",", record->thread);
    double queued_ms = (double)(int64_t)(begin_ns - record->submit_ns) / GG_MILLISECOND;
    put_number(writer, "queued_ms", unaligned ? NAN : queued_ms);
}

static void write_present(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    write_instant(writer, record->thread, "Present", "api", record->end_ns);
    put_frame(writer, record);
}

static void write_counter(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    /* Trace viewers identify counters by name alone, so the name includes the group. */
    char name[2 * GG_RECORD_TEXT_SIZE + 2];
    snprintf(name, sizeof name, "%s%s%s", group_of(writer, record), record->group ? ": " : "",
             name_of(writer, record));
    begin_event(writer, 'C', FRAME_TRACK, name,
                record->group ? group_of(writer, record) : "metric");
    put_microseconds(writer, "ts", record->begin_ns);
    begin_arguments(writer);
    put_number(writer, "value", record->number);
}

static void put_unfinished(const struct chrome_writer *writer, const struct gg_trace_record *record)
{
    if (record->flags & GG_RECORD_UNFINISHED)
        fputs("\"unfinished\":true", writer->file);
}

static void write_task(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    write_slice(writer, record->thread, name_of(writer, record), group_of(writer, record),
                record->begin_ns, record->end_ns);
    put_unfinished(writer, record);
}

static void write_mark(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    write_instant(writer, record->thread, name_of(writer, record), group_of(writer, record),
                  record->end_ns);
}

static void write_span(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    write_async_slice(writer, record->thread, name_of(writer, record), group_of(writer, record),
                      record->begin_ns, record->end_ns);
    put_unfinished(writer, record);
}

static void write_trigger(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    const char *cause = name_of(writer, record);
    if (record->end_ns > record->begin_ns)
        write_slice(writer, TRIGGER_TRACK, cause, "trigger", record->begin_ns, record->end_ns);
    else
        write_instant(writer, TRIGGER_TRACK, cause, "trigger", record->end_ns);
    put_frame(writer, record);
}

static void write_held(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    write_lane_slice(writer, record, "Condition held", "trigger", record->begin_ns, record->end_ns);
    put_frame(writer, record);
    fputc(',', writer->file);
    put_text(writer, "trigger", name_of(writer, record));
    if (record->flags & GG_RECORD_UNFINISHED)
        fputc(',', writer->file);
    put_unfinished(writer, record);
}

static void write_call(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    const char *category = record->flags & GG_RECORD_COMPILE      ? "compile"
                           : record->flags & GG_RECORD_ALLOCATION ? "allocation"
                                                                  : "api";
    const bool crosses = g_hash_table_contains(writer->crossing_calls, record);
    (crosses ? write_async_slice : write_slice)(writer, record->thread, name_of(writer, record),
                                                category, record->begin_ns, record->end_ns);
    put_frame(writer, record);
    if (record->flags & (GG_RECORD_COMPILE | GG_RECORD_ALLOCATION))
        fprintf(writer->file, ",\"count\":%" PRIu32, record->count);
    /* The hooks send 0 for a size that they do not know. */
    if (record->flags & GG_RECORD_ALLOCATION) {
        fputc(',', writer->file);
        put_number(writer, "bytes", record->bytes ? (double)record->bytes : NAN);
    }
}

static void write_gpu_work(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    write_lane_slice(writer, record, "Held up a frame", "stutter", record->begin_ns,
                     record->end_ns);
    put_frame(writer, record);
}

static void write_note(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    write_instant(writer, NOTE_TRACK, name_of(writer, record), "missing", record->end_ns);
}

static void write_record(struct chrome_writer *writer, const struct gg_trace_record *record)
{
    static void (*const writers[GG_RECORD_KINDS])(struct chrome_writer *,
                                                  const struct gg_trace_record *) = {
        [GG_RECORD_FRAME] = write_frame,       [GG_RECORD_BATCH] = write_batch,
        [GG_RECORD_PRESENT] = write_present,   [GG_RECORD_COUNTER] = write_counter,
        [GG_RECORD_TASK] = write_task,         [GG_RECORD_MARK] = write_mark,
        [GG_RECORD_SPAN] = write_span,         [GG_RECORD_TRIGGER] = write_trigger,
        [GG_RECORD_NOTE] = write_note,         [GG_RECORD_CALL] = write_call,
        [GG_RECORD_GPU_WORK] = write_gpu_work, [GG_RECORD_HELD] = write_held,
    };
    writers[record->kind](writer, record);
}

/* Estimates the offset of an uncalibrated GPU clock. No batch starts before it is submitted, so
 * assume that the batch with the shortest wait started at once. */
static void estimate_clock_offset(struct chrome_writer *writer,
                                  const struct gg_trace_record *record)
{
    int64_t offset_ns = (int64_t)(record->submit_ns - record->begin_ns);
    if (!(record->flags & GG_RECORD_UNALIGNED) ||
        (writer->clock_offsets[record->queue.link].known &&
         offset_ns <= writer->clock_offsets[record->queue.link].ns))
        return;
    writer->clock_offsets[record->queue.link].known = true;
    writer->clock_offsets[record->queue.link].ns = offset_ns;
}

static void visit_records(struct chrome_writer *writer,
                          void (*visit)(struct chrome_writer *, const struct gg_trace_record *))
{
    const struct gg_trace_content *content = writer->content;
    for (size_t i = 0; i < content->snapshot.count && !ferror(writer->file); i++) {
        writer->ref = &content->snapshot.chunks[i];
        const struct gg_trace_record *records = gg_chunk_records(writer->ref);
        for (const struct gg_trace_record *at = records; at < records + writer->ref->count; at++) {
            uint64_t begin_ns = at->kind == GG_RECORD_BATCH ? at->submit_ns : at->begin_ns;
            if (gg_trace_record_time(at) >= content->begin_ns && begin_ns <= content->end_ns)
                visit(writer, at);
        }
    }
}

static void write_track_names(struct chrome_writer *writer)
{
    const struct gg_trace_content *content = writer->content;
    write_metadata(writer, "process_name", 0,
                   json_string_value(json_object_get(content->description, "program")));
    name_own_track(writer, TRIGGER_TRACK, "Triggers");
    name_own_track(writer, NOTE_TRACK, "Missing data");
    name_own_track(writer, FRAME_TRACK, "Frames");
    name_own_track(writer, STUTTER_TRACK, "Stutters");
    const char *id;
    json_t *name;
    json_object_foreach (content->threads, id, name) {
        if (json_string_length(name))
            write_metadata(writer, "thread_name", (uint32_t)strtoul(id, NULL, 10),
                           json_string_value(name));
    }
}

bool gg_chrome_write(const struct gg_trace_content *content, FILE *file)
{
    struct chrome_writer writer = {.content = content, .file = file};
    fputs("{\"traceEvents\":[", file);
    write_track_names(&writer);
    if (content->lost_until_ns > content->begin_ns)
        write_slice(&writer, NOTE_TRACK, "Incomplete: the ring was full", "missing",
                    content->begin_ns, GG_MIN(content->lost_until_ns, content->end_ns));
    visit_records(&writer, estimate_clock_offset);
    writer.crossing_calls = gg_find_crossing_calls(&content->snapshot);
    visit_records(&writer, write_record);
    g_hash_table_unref(writer.crossing_calls);
    fputs("}}\n],\n\"displayTimeUnit\":\"ms\",\n\"otherData\":", file);
    bool written = json_dumpf(content->description, file, JSON_INDENT(1) | GG_JSON_DIGITS) == 0;
    fputs("}\n", file);
    return written;
}
