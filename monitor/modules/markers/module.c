/* Reads marker records from the game's per-thread ring buffers (lanes), validates them and passes
 * them to the other modules. */
#include "monitor/modules/markers/markers.h"

#include "common/tool/message.h"
#include "common/tool/terminal.h"
#include "monitor/game/pipeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define FUTURE_SLACK_NS (5 * GG_SECOND)
/* If a thread writes more than a lane's capacity in this time, the monitor ticks more often. */
#define RATE_WINDOW_NS (100 * GG_MILLISECOND)
#define MAX_STACK_COPY_ATTEMPTS 100

extern const struct gg_module gg_markers_module;

struct marker_reader {
    bool ended;
    uint64_t received, invalid, left_open;
    const char *left_open_name;
    bool names_overflowed;
    uint32_t read[GG_LANE_COUNT];
    uint32_t read_before_window[GG_LANE_COUNT];
    uint64_t window_begin_ns, early_ticks_until_ns;
    char names[GG_NAME_COUNT][GG_NAME_SIZE]; /* copied from shared memory on first use */
};

static const struct gg_option options[] = {
    {"markers.collect", "no-markers", NULL, "leave the game's ITT and gpugauge markers off",
     gg_check_switch, .switch_value = "no"},
};

static uint32_t features(const struct gg_game *game, const void *state)
{
    (void)state;
    return gg_settings_switch(&game->settings, "markers.collect", true) ? GG_FEATURE_MARKERS : 0;
}

static struct marker_reader *reader_of(const struct gg_game *game)
{
    return gg_module_state(game, &gg_markers_module);
}

static struct gg_markers *shared_markers_of(const struct gg_game *game)
{
    for (const struct gg_link *link = game->links; link; link = link->next) {
        if (link->hello.api == GG_API_MARKERS)
            return &link->shared->markers;
    }
    return NULL;
}

static uint32_t count_lanes(const struct gg_markers *area)
{
    uint32_t used = area ? atomic_load(&area->lanes_used) : 0;
    return GG_MIN(used, GG_LANE_COUNT);
}

static const char *text_of(struct marker_reader *reader, const struct gg_markers *area,
                           uint32_t name)
{
    if (name == GG_NAME_OVERFLOW) {
        reader->names_overflowed = true;
        return "(too many names)";
    }
    if (name == GG_NAME_NONE || name >= GG_NAME_COUNT)
        return "";
    char *text = reader->names[name];
    if (!*text) {
        memcpy(text, area->names[name], GG_NAME_SIZE);
        gg_sanitize_text(text, GG_NAME_SIZE);
    }
    return text;
}

static bool decode(struct marker_reader *reader, const struct gg_markers *area,
                   const struct gg_marker_record *record, uint64_t now_ns, struct gg_marker *marker)
{
    if (record->kind < GG_MARKER_TASK || record->kind > GG_MARKER_THREAD_NAME ||
        record->scope > GG_SCOPE_GLOBAL || record->name >= GG_NAME_COUNT ||
        record->domain >= GG_NAME_COUNT)
        return false;
    uint32_t name = record->kind == GG_MARKER_FRAME ? record->domain : record->name;
    *marker = (struct gg_marker){
        .kind = record->kind,
        .scope = record->scope,
        .thread = record->thread,
        .unfinished = record->unfinished,
        .begin_ns = record->begin_ns,
        .end_ns = record->kind < GG_MARKER_INSTANT ? record->end_ns : record->begin_ns,
        .value = record->kind == GG_MARKER_COUNTER ? record->value : 0,
        .name = name == GG_NAME_NONE ? "(unnamed)" : text_of(reader, area, name),
        .domain = text_of(reader, area, record->domain),
    };
    return marker->begin_ns && marker->begin_ns <= marker->end_ns &&
           marker->end_ns <= now_ns + FUTURE_SLACK_NS && isfinite(marker->value);
}

static void dispatch(struct gg_game *game, struct marker_reader *reader,
                     const struct gg_marker *marker)
{
    reader->received++;
    if (marker->unfinished && !reader->left_open++)
        reader->left_open_name = marker->name;
    GG_CALL_MODULES(game, marker, marker)
}

static void read_lane(struct gg_game *game, struct marker_reader *reader, struct gg_markers *area,
                      size_t index)
{
    struct gg_lane *lane = &area->lanes[index];
    const uint32_t written = atomic_load_explicit(&lane->written, memory_order_acquire);
    const uint64_t now_ns = gpugauge_now_ns();
    uint32_t read = reader->read[index];
    if (written - read > GG_LANE_CAPACITY) {
        reader->invalid++;
        read = written;
    }
    if (written - read > GG_LANE_CAPACITY / 2 ||
        written - reader->read_before_window[index] > GG_LANE_CAPACITY)
        reader->early_ticks_until_ns = now_ns + 5 * RATE_WINDOW_NS;
    for (; read != written; read++) {
        struct gg_marker_record record;
        struct gg_marker marker;
        memcpy(&record, &lane->records[read % GG_LANE_CAPACITY], sizeof record);
        if (decode(reader, area, &record, now_ns, &marker))
            dispatch(game, reader, &marker);
        else
            reader->invalid++;
    }
    reader->read[index] = read;
    atomic_store_explicit(&lane->read, read, memory_order_release);
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    struct marker_reader *reader = state;
    struct gg_markers *area = shared_markers_of(game);
    for (size_t i = 0, count = count_lanes(area); i < count; i++)
        read_lane(game, reader, area, i);
    game->wants_early_tick |= now_ns < reader->early_ticks_until_ns;
    if (now_ns >= reader->window_begin_ns + RATE_WINDOW_NS) {
        reader->window_begin_ns = now_ns;
        memcpy(reader->read_before_window, reader->read, sizeof reader->read);
    }
}

/* Copies a lane's stack of open tasks under its seqlock. Returns the depth, or 0 if the stack
 * changed during every attempt. */
static size_t copy_stack(const struct gg_lane *lane, struct gg_open_task *tasks, uint32_t *thread)
{
    for (int attempt = 0; attempt < MAX_STACK_COPY_ATTEMPTS; attempt++) {
        uint32_t sequence = atomic_load_explicit(&lane->open_sequence, memory_order_acquire);
        size_t depth = atomic_load(&lane->depth);
        depth = GG_MIN(depth, GG_LANE_DEPTH);
        *thread = atomic_load(&lane->thread);
        memcpy(tasks, lane->open, depth * sizeof *tasks);
        atomic_thread_fence(memory_order_acquire);
        if (sequence % 2 == 0 && sequence == atomic_load(&lane->open_sequence))
            return depth;
    }
    return 0;
}

static bool copy_span(const struct gg_open_spans *spans, size_t index,
                      struct gg_marker_record *record)
{
    const uint64_t key = atomic_load_explicit(&spans->keys[index], memory_order_acquire);
    if (key <= GG_SPAN_BUSY)
        return false;
    memcpy(record, &spans->records[index], sizeof *record);
    atomic_thread_fence(memory_order_acquire);
    record->kind = GG_MARKER_SPAN;
    record->unfinished = true;
    record->end_ns = gpugauge_now_ns();
    return key == atomic_load(&spans->keys[index]);
}

void gg_markers_visit_open(struct gg_game *game,
                           void (*visit)(void *context, const struct gg_marker *marker),
                           void *context)
{
    struct marker_reader *reader = reader_of(game);
    const struct gg_markers *area = reader->ended ? NULL : shared_markers_of(game);
    for (size_t i = 0, count = count_lanes(area); i < count; i++) {
        struct gg_open_task tasks[GG_LANE_DEPTH];
        struct gg_marker_record record = {
            .kind = GG_MARKER_TASK, .unfinished = true, .end_ns = gpugauge_now_ns()};
        const size_t depth = copy_stack(&area->lanes[i], tasks, &record.thread);
        for (size_t level = 0; level < depth; level++) {
            struct gg_marker marker;
            record.begin_ns = tasks[level].begin_ns;
            record.name = tasks[level].name;
            record.domain = tasks[level].domain;
            if (decode(reader, area, &record, record.end_ns, &marker))
                visit(context, &marker);
        }
    }
    for (size_t i = 0; area && i < GG_SPAN_COUNT; i++) {
        struct gg_marker_record record;
        struct gg_marker marker;
        if (copy_span(&area->spans, i, &record) &&
            decode(reader, area, &record, record.end_ns, &marker))
            visit(context, &marker);
    }
}

struct gg_marker_totals gg_markers_totals(const struct gg_game *game)
{
    const struct marker_reader *reader = reader_of(game);
    const struct gg_markers *area = shared_markers_of(game);
    if (!area)
        return (struct gg_marker_totals){0};
    struct gg_marker_totals totals = {
        .received = reader->received,
        .dropped = area->dropped,
        .invalid = reader->invalid,
        .unpaired_begins = reader->left_open + area->unpaired_begins,
        .unpaired_ends = area->unpaired_ends,
    };
    for (size_t i = 0, count = count_lanes(area); i < count; i++)
        totals.dropped += area->lanes[i].dropped;
    return totals;
}

static void list(struct gg_game *game, void *state, json_t *entry)
{
    (void)state;
    if (!shared_markers_of(game))
        return;
    const struct gg_marker_totals totals = gg_markers_totals(game);
    json_object_set_new(entry, "markers",
                        json_pack("{s:I, s:I, s:I, s:I, s:I}", "received",
                                  (json_int_t)totals.received, "dropped",
                                  (json_int_t)totals.dropped, "invalid", (json_int_t)totals.invalid,
                                  "unpaired_begins", (json_int_t)totals.unpaired_begins,
                                  "unpaired_ends", (json_int_t)totals.unpaired_ends));
}

static void report_problems(const struct gg_game *game, struct marker_reader *reader,
                            const struct gg_markers *area)
{
    const struct gg_marker_totals totals = gg_markers_totals(game);
    const char *example = reader->left_open_name ? reader->left_open_name
                                                 : text_of(reader, area, area->unpaired_name);
    if (totals.unpaired_begins)
        gg_message("%s: markers that began and never ended: %" PRIu64 "%s%s%s", game->program,
                   totals.unpaired_begins, *example ? ", such as '" : "", example,
                   *example ? "'" : "");
    if (totals.unpaired_ends)
        gg_message("%s: markers that ended without having begun: %" PRIu64, game->program,
                   totals.unpaired_ends);
    if (totals.dropped)
        gg_message("%s: markers dropped for want of room: %" PRIu64 " of %" PRIu64
                   "; no frame is lost with them",
                   game->program, totals.dropped,
                   totals.dropped + totals.received + totals.invalid);
    if (totals.invalid)
        gg_message("%s: markers left out for an impossible time or value: %" PRIu64, game->program,
                   totals.invalid);
    if (reader->names_overflowed)
        gg_message(
            "%s: its markers have more than %u names; the later ones read '(too many names)'",
            game->program, GG_NAME_COUNT - GG_NAME_OVERFLOW - 1);
}

static void dispatch_unfinished(void *context, const struct gg_marker *marker)
{
    dispatch(context, reader_of(context), marker);
}

static void detach(struct gg_game *game, void *state)
{
    struct marker_reader *reader = state;
    const struct gg_markers *area = shared_markers_of(game);
    tick(game, reader, gpugauge_now_ns());
    gg_markers_visit_open(game, dispatch_unfinished, game);
    reader->ended = true;
    /* Stay silent about helper processes that never presented a frame. */
    if (area && game->presenter)
        report_problems(game, reader, area);
}

const struct gg_module gg_markers_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .state_size = sizeof(struct marker_reader),
    .features = features,
    .tick = tick,
    .list = list,
    .detach = detach,
};
