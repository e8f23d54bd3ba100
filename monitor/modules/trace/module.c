/* The trace module: keeps a game's last seconds, and decides when a trace begins and ends. */
#include "monitor/game/module.h"
#include "common/base/error.h"
#include "common/base/number.h"
#include "common/tool/json.h"
#include "common/tool/message.h"
#include "monitor/modules/trace/collector.h"
#include "monitor/modules/trace/description.h"
#include "monitor/modules/trace/trace.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_BEFORE_NS (5 * GG_SECOND)
#define DEFAULT_AFTER_NS (2 * GG_SECOND)
#define DEFAULT_MIB 8
#define MAX_MIB 4096
#define MIB (1024 * 1024)
/* Further requests join the trace being collected, and extend it by at most this much. */
#define MAX_EXTENSION_NS (10 * GG_SECOND)
/* How long to wait for a frame past the trace's end, since the game may have stopped drawing. */
#define FRAME_TIMEOUT_NS GG_SECOND
#define MAX_CONCURRENT_WRITES 3
#define MAX_CAUSES 100

extern const struct gg_module gg_trace_module;

struct tracer {
    bool enabled;
    uint64_t before_ns, after_ns;
    enum gg_trace_folder folder; /* for the next trace */
    struct gg_trace_collector collector;

    /* The trace that is still being collected, if any. */
    struct gg_trace *collecting;
    struct gg_trace_content content;
    json_t *causes;
    uint64_t requested_until_ns; /* the end of the latest frame that requested it */
    uint64_t max_end_ns;
    size_t max_snapshot_chunks;

    struct gg_trace *writing[MAX_CONCURRENT_WRITES]; /* NULL in a free slot */
    json_t *saved;                                   /* the path of the last saved trace */
};

static int check_memory(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    char *unit;
    double mib = gg_parse_number(value, &unit);
    unit += strspn(unit, " ");
    if (!(mib >= 1 && mib <= MAX_MIB) || (*unit && strcasecmp(unit, "MiB") != 0))
        return gg_fail(EINVAL, "'%.60s' is not a number of MiB from 1 to %d", value, MAX_MIB);
    return 0;
}

static const struct gg_option options[] = {
    {"trace.enabled", "no-trace", NULL, "keep no last seconds, for triggers or for a crash",
     gg_check_switch, .switch_value = "no"},
    {"trace.before", "trace-before", "TIME", "what a trace holds before its trigger; 5s",
     .check = gg_check_duration},
    {"trace.after", "trace-after", "TIME", "and after it; 2s", .check = gg_check_duration},
    {"trace.memory", "trace-memory", "MIB", "the most that the last seconds may take; 8",
     .check = check_memory},
};

/* Reports and releases the traces that have been written. Returns a free slot, or NULL. */
static struct gg_trace **reap_written(struct gg_game *game, struct tracer *tracer)
{
    struct gg_trace **free_slot = NULL;
    for (size_t i = 0; i < MAX_CONCURRENT_WRITES; i++) {
        struct gg_trace **slot = &tracer->writing[i];
        const char *text;
        enum gg_trace_state state = *slot ? gg_trace_poll(*slot, &text) : GG_TRACE_PENDING;
        if (state == GG_TRACE_SAVED) {
            json_decref(tracer->saved);
            tracer->saved = gg_json_text(text);
        }
        if (state != GG_TRACE_PENDING) {
            gg_game_notify(game, "%s%s", state == GG_TRACE_SAVED ? "trace saved: " : "", text);
            gg_trace_unref(*slot);
            *slot = NULL;
        }
        free_slot = *slot ? free_slot : slot;
    }
    return free_slot;
}

static void stop_collecting(struct gg_game *game, struct tracer *tracer, bool is_full)
{
    struct gg_trace_content *content = &tracer->content;
    struct gg_trace_collector *collector = &tracer->collector;
    /* Markers arrive before their frames, so a trace that is cut short ends at the last frame. */
    uint64_t known_until_ns = is_full ? tracer->requested_until_ns : gpugauge_now_ns();
    content->end_ns = GG_MIN(content->end_ns, GG_MAX(known_until_ns, collector->last_frame_ns));
    collector->live_snapshot = NULL;
    gg_trace_collector_add_unfinished(collector, game, &content->snapshot);
    content->pid = game->pid;
    content->threads = json_deep_copy(collector->threads);
    content->description = gg_trace_describe(
        game, content, tracer->causes, !is_full && content->lost_until_ns <= content->begin_ns);
    gg_trace_write(tracer->collecting, content);
    *reap_written(game, tracer) = tracer->collecting;
    tracer->collecting = NULL;
}

static int start_collecting(struct gg_game *game, struct tracer *tracer, uint64_t begin_ns)
{
    if (!reap_written(game, tracer))
        return gg_fail(EBUSY, "%d earlier traces are still being written", MAX_CONCURRENT_WRITES);
    tracer->collecting = gg_trace_create(game, tracer->folder);
    if (!tracer->collecting)
        return -1;
    struct gg_ring *ring = &tracer->collector.ring;
    tracer->content = (struct gg_trace_content){
        .begin_ns = begin_ns - GG_MIN(begin_ns, tracer->before_ns),
        .lost_until_ns = ring->lost_until_ns,
    };
    tracer->causes = json_array();
    tracer->max_end_ns = 0;
    tracer->max_snapshot_chunks = ring->max_chunks + ring->max_chunks / 2;
    gg_trace_collector_begin_snapshot(&tracer->collector, &tracer->content.snapshot);
    return 0;
}

static void stop_if_full(struct gg_game *game, struct tracer *tracer)
{
    if (tracer->collecting && tracer->content.snapshot.count >= tracer->max_snapshot_chunks)
        stop_collecting(game, tracer, true);
}

struct gg_trace *gg_trace_request(struct gg_game *game, const struct gg_frame *frame,
                                  const char *cause)
{
    struct tracer *tracer = gg_module_state(game, &gg_trace_module);
    if (!tracer->enabled) {
        gg_fail(ENOTSUP, "tracing is switched off");
        return NULL;
    }
    struct gg_trace_record record = {.kind = GG_RECORD_TRIGGER};
    record.end_ns = frame ? frame->end_ns : gpugauge_now_ns();
    record.begin_ns = frame ? frame->begin_ns : record.end_ns;
    record.flags = frame ? GG_RECORD_NUMBERED : 0;
    record.frame = frame ? (uint32_t)frame->number : 0;
    /* Start from the last frame's end, which is long ago if the game hangs. */
    uint64_t last_frame_ns = tracer->collector.last_frame_ns;
    uint64_t begin_ns = last_frame_ns ? GG_MIN(last_frame_ns, record.begin_ns) : record.begin_ns;
    if (!tracer->collecting && start_collecting(game, tracer, begin_ns) < 0)
        return NULL;

    uint64_t end_ns = record.end_ns + tracer->after_ns;
    if (!tracer->max_end_ns)
        tracer->max_end_ns = end_ns + MAX_EXTENSION_NS;
    end_ns = GG_MAX(GG_MIN(end_ns, tracer->max_end_ns), record.end_ns);
    tracer->content.end_ns = GG_MAX(tracer->content.end_ns, end_ns);
    tracer->requested_until_ns = GG_MAX(tracer->requested_until_ns, record.end_ns);
    gg_trace_collector_add(&tracer->collector, record, cause, NULL);
    if (json_array_size(tracer->causes) < MAX_CAUSES)
        json_array_append_new(tracer->causes, gg_trace_describe_cause(cause, frame, record.end_ns));
    return gg_trace_ref(tracer->collecting);
}

void gg_trace_mark_held(struct gg_game *game, const struct gg_frame *frame, const char *title)
{
    struct tracer *tracer = gg_module_state(game, &gg_trace_module);
    if (tracer->enabled)
        gg_trace_collector_mark_held(&tracer->collector, frame, title);
}

bool gg_trace_is_enabled(const struct gg_game *game)
{
    return ((const struct tracer *)gg_module_state(game, &gg_trace_module))->enabled;
}

static void configure(struct gg_game *game, void *state)
{
    struct tracer *tracer = state;
    tracer->enabled = gg_settings_switch(&game->settings, "trace.enabled", true);
    tracer->before_ns = gg_settings_duration(&game->settings, "trace.before", DEFAULT_BEFORE_NS);
    tracer->after_ns = gg_settings_duration(&game->settings, "trace.after", DEFAULT_AFTER_NS);
    double mib = gg_settings_number(&game->settings, "trace.memory", DEFAULT_MIB);
    tracer->collector.ring.max_chunks = (size_t)(mib * MIB / GG_CHUNK_SIZE);
    if (tracer->enabled)
        return;
    if (tracer->collecting)
        stop_collecting(game, tracer, false);
    gg_trace_collector_finish(&tracer->collector);
}

static void metrics_started(struct gg_game *game, void *state)
{
    (void)game;
    gg_trace_collector_reset_values(&((struct tracer *)state)->collector);
}

static void add_event(struct gg_game *game, void *state, struct gg_link *link,
                      const struct gg_event *event)
{
    struct tracer *tracer = state;
    if (tracer->enabled)
        gg_trace_collector_add_event(&tracer->collector, link, event);
    stop_if_full(game, tracer);
}

static void add_marker(struct gg_game *game, void *state, const struct gg_marker *marker)
{
    struct tracer *tracer = state;
    if (tracer->enabled)
        gg_trace_collector_add_marker(&tracer->collector, game, marker);
    stop_if_full(game, tracer);
}

static void add_frame(struct gg_game *game, void *state, const struct gg_frame *frame,
                      const struct gpugauge_value *values)
{
    struct tracer *tracer = state;
    /* Not afterwards, since the triggers have yet to mark this frame. */
    stop_if_full(game, tracer);
    if (tracer->enabled)
        gg_trace_collector_add_frame(&tracer->collector, game->metrics, frame, values);
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    struct tracer *tracer = state;
    struct gg_trace_collector *collector = &tracer->collector;
    reap_written(game, tracer);
    if (!tracer->enabled)
        return;
    gg_trace_collector_note_drops(collector, game, now_ns);
    if (tracer->collecting && (collector->last_frame_ns >= tracer->content.end_ns ||
                               now_ns > tracer->content.end_ns + FRAME_TIMEOUT_NS))
        stop_collecting(game, tracer, false);
    /* Trim relative to the last frame's end: however long the next frame takes, it may fire a
     * trigger that needs the time before it. */
    uint64_t next_ns = game->presenter ? collector->last_frame_ns : now_ns;
    gg_ring_drop_before(&collector->ring, next_ns - GG_MIN(next_ns, tracer->before_ns));
}

static void list(struct gg_game *game, void *state, json_t *entry)
{
    (void)game;
    struct tracer *tracer = state;
    json_object_set_new(entry, "tracing", json_boolean(tracer->enabled));
    json_object_set(entry, "last_trace", tracer->saved ? tracer->saved : json_null());
}

/* SIGKILL ends a hung game or one that is out of memory, but also ordinary helper processes, so it
 * counts as a crash only for a process that has drawn. */
static bool crashed(const struct gg_game *game)
{
    static const int faults[] = {SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
                                 SIGABRT, SIGTRAP, SIGSYS, SIGQUIT};
    for (size_t i = 0; i < GG_COUNT(faults); i++) {
        if (gg_fate_signal(&game->fate) == faults[i])
            return true;
    }
    return gg_fate_signal(&game->fate) == SIGKILL && game->presenter && !game->told_to_quit;
}

/* Ctrl+C and _exit() look the same as a crash here. So a trace is saved only if the user has set a
 * trigger or an output folder, and thus expects files. */
static bool ended_without_exit(const struct gg_game *game)
{
    return gg_fate_signal(&game->fate) < 0 && game->presenter && !game->told_to_quit &&
           !atomic_load(&game->presenter->shared->status.exited) &&
           (gg_settings_text(&game->settings, "triggers.when", NULL) ||
            gg_settings_text(&game->settings, "output.folder", NULL));
}

static void detach(struct gg_game *game, void *state)
{
    struct tracer *tracer = state;
    char cause[100] = "";
    if (crashed(game))
        snprintf(cause, sizeof cause, "Died of signal %d (%s)", gg_fate_signal(&game->fate),
                 strsignal(gg_fate_signal(&game->fate)));
    else if (ended_without_exit(game))
        snprintf(cause, sizeof cause, "Ended without exit(), perhaps in a crash");
    if (*cause && tracer->collector.is_active) {
        gg_message("%s: %s", game->program, cause);
        /* The current folder is often the game's own, where nobody expects a file of ours. */
        if (!gg_settings_text(&game->settings, "output.folder", NULL))
            tracer->folder = GG_TRACE_CRASH_FOLDER;
        struct gg_trace *trace = gg_trace_request(game, NULL, cause);
        if (!trace)
            gg_message("no trace of %s: %s", game->program, gpugauge_last_error());
        gg_trace_unref(trace);
    }
    if (tracer->collecting) {
        gg_trace_collector_note_drops(&tracer->collector, game, gpugauge_now_ns());
        stop_collecting(game, tracer, false);
    }
    for (size_t i = 0; i < MAX_CONCURRENT_WRITES; i++)
        gg_trace_unref(tracer->writing[i]);
    json_decref(tracer->saved);
    gg_trace_collector_finish(&tracer->collector);
    tracer->enabled = false;
}

static void session_end(struct gg_session *session)
{
    (void)session;
    gg_trace_await_all();
}

static int trace_action(struct gg_game *game, void *state, const char *argument)
{
    if (((struct tracer *)state)->enabled && !((struct tracer *)state)->collector.is_active)
        return gg_fail(EAGAIN, "it has drawn and marked nothing yet");
    struct gg_trace *trace = gg_trace_request(game, NULL, *argument ? argument : "By hand");
    if (!trace)
        return -1;
    const char *path;
    gg_trace_poll(trace, &path);
    gg_game_notify(game, "saving a trace to %s", path);
    gg_trace_unref(trace);
    return 0;
}

static const struct gg_action actions[] = {
    {"trace", "[NOTE]", "save the seconds before and after now", trace_action},
};

const struct gg_module gg_trace_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .actions = actions,
    .action_count = GG_COUNT(actions),
    .state_size = sizeof(struct tracer),
    .configure = configure,
    .metrics_started = metrics_started,
    .event = add_event,
    .marker = add_marker,
    .frame = add_frame,
    .tick = tick,
    .list = list,
    .detach = detach,
    .session_end = session_end,
};
