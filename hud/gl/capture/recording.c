#include "hud/gl/capture/recording.h"

#include "hud/common/capture.h"
#include "hud/common/frame.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64,
    KEPT_CAPACITY = 1024,
    ADDED_NODES = 4, /* the submit, and one for each kind of gap */
    KEPT_FOR_PASSES = 8192,
};

#define CLOCK_ERROR_NS (100 * GG_MICROSECOND)

_Static_assert(GG_QUERY_PROBLEMS <= 32, "a problem is a bit of `gaps`");

/* Places the stamps on the CPU's clock. */
struct timeline {
    const struct gg_gl_stamps *stamps;
    const struct gg_gl_timestamps *timestamps;
    struct gg_gpu_interval whole; /* from the first stamp to the last; 0 if unknown */
};

static void end_level(struct gg_gl_recording *recording)
{
    if (recording->level == GG_LEVEL_DRAWS)
        gg_capture_end_work();
    recording->level = GG_LEVEL_NONE;
}

void gg_gl_recording_reset(struct gg_gl_recording *recording, const struct gg_gl *gl)
{
    end_level(recording);
    for (uint32_t i = 0; i < recording->count; i++) {
        struct gg_gl_node *node = &recording->nodes[i];
        if (node->preview)
            gg_gl_pixels_discard(&node->preview->pixels, gl);
        if (gl && node->statistics && node->statistics->queries[0][0])
            gl->DeleteQueries(GG_STATISTIC_COUNT, node->statistics->queries[0]);
        free(node->preview);
        free(node->statistics);
    }
    gg_gl_stamps_reset(&recording->stamps, gl);
    const bool keeps_nodes = gl && recording->capacity <= KEPT_CAPACITY;
    if (!keeps_nodes)
        free(recording->nodes);
    *recording = (struct gg_gl_recording){.nodes = keeps_nodes ? recording->nodes : NULL,
                                          .capacity = keeps_nodes ? recording->capacity : 0,
                                          .stamps = recording->stamps};
}

void gg_gl_recording_start(struct gg_gl_recording *recording, const struct gg_gl *gl,
                           uint32_t frame, enum gg_capture_level level)
{
    gg_gl_recording_reset(recording, gl);
    recording->level = level;
    recording->frame = frame;
    recording->request = gg_capture_wants_nodes(frame);
    recording->thread = gg_thread_id();
    recording->begun_ns = gg_clock_ns();
    if (level == GG_LEVEL_DRAWS)
        gg_capture_begin_work();
}

static uint32_t node_limit(const struct gg_gl_recording *recording)
{
    return (recording->level == GG_LEVEL_DRAWS ? GG_NODE_LIMIT : GG_PASS_RING_CAPACITY) -
           ADDED_NODES;
}

bool gg_gl_recording_has_room_for_detail(struct gg_gl_recording *recording)
{
    recording->overflowed |= recording->count >= node_limit(recording) - KEPT_FOR_PASSES;
    return !recording->overflowed;
}

struct gg_gl_node *gg_gl_recording_add(struct gg_gl_recording *recording,
                                       enum gg_capture_node_type type)
{
    if (recording->count == recording->capacity) {
        const uint32_t capacity =
            GG_MIN(GG_MAX(2 * recording->capacity, FIRST_CAPACITY), node_limit(recording));
        struct gg_gl_node *nodes = capacity > recording->count
                                       ? realloc(recording->nodes, capacity * sizeof *nodes)
                                       : NULL;
        if (!nodes) {
            recording->overflowed = true;
            return NULL;
        }
        recording->nodes = nodes;
        recording->capacity = capacity;
    }
    struct gg_gl_node *node = &recording->nodes[recording->count++];
    *node = (struct gg_gl_node){.type = (uint8_t)type};
    return node;
}

static struct timeline read_timeline(struct gg_gl_recording *recording, const struct gg_gl *gl,
                                     struct gg_gl_timestamps *timestamps)
{
    struct gg_gl_stamps *stamps = &recording->stamps;
    struct timeline timeline = {stamps, .timestamps = timestamps};
    if (!gl || !stamps->count)
        return timeline;
    gg_gl_stamps_read_all(stamps, gl);
    if (!gg_gl_timestamps_convert(timestamps, stamps->ticks[0], stamps->ticks[stamps->count - 1],
                                  recording->begun_ns, &timeline.whole))
        timeline.whole = (struct gg_gpu_interval){0};
    return timeline;
}

/* 0 if unknown. A stamp outside the first and the last shows that the GPU's clock jumped. */
static uint64_t time_of(const struct timeline *timeline, uint32_t stamp)
{
    if (!stamp || !timeline->whole.begin_ns)
        return 0;
    const uint64_t *ticks = timeline->stamps->ticks;
    const uint64_t offset_ns = (uint64_t)gg_gpu_clock_duration_ns(
        &timeline->timestamps->clock,
        (struct gg_gpu_ticks){ticks[0], ticks[stamp - 1], timeline->timestamps->valid_bits});
    return offset_ns <= timeline->whole.end_ns - timeline->whole.begin_ns
               ? timeline->whole.begin_ns + offset_ns
               : 0;
}

static void mark_paused(struct gg_capture_node *pass)
{
    pass->begin_ns = pass->end_ns = 0;
    pass->problem = GG_QUERY_PAUSED;
}

/* A software driver rasterizes at the flush that ends a pass, so the pass's span includes the
 * game's pause after its last command. If an earlier flush let work run in a long pause, the pass's
 * time is unknown. */
static void cut_pause(struct gg_capture_node *sent, const struct gg_gl_node *pass,
                      const struct timeline *timeline)
{
    /* The driver may take a stamp late, and idle time must not be cut twice. */
    const uint64_t resumed_ns = GG_MAX(time_of(timeline, pass->resumed), sent->begin_ns);
    const uint64_t begin_ns = GG_MAX(pass->pause.begin_ns, resumed_ns);
    const uint64_t end_ns = GG_MIN(pass->pause.end_ns, sent->end_ns);
    if (end_ns <= begin_ns)
        return;
    if (time_of(timeline, pass->unflushed) + CLOCK_ERROR_NS >= end_ns)
        sent->end_ns -= end_ns - begin_ns;
    else if (end_ns - begin_ns > GG_MAX((sent->end_ns - sent->begin_ns) / 10, GG_MILLISECOND))
        mark_paused(sent);
}

static void add_statistics(struct gg_capture_node *sent, const struct gg_gl_statistics *statistics,
                           const struct gg_gl *gl)
{
    uint64_t counts[GG_STATISTIC_COUNT];
    gg_gl_statistics_read(statistics, gl, counts);
    for (size_t i = 0; i < GG_STATISTIC_COUNT; i++) {
        sent->statistics[i] = statistics->problems[i] ? GG_UNKNOWN_STATISTIC : counts[i];
        sent->has_statistics |= !statistics->problems[i];
    }
    /* An untimed node's problem is that of its time. */
    if (!sent->has_statistics && sent->begin_ns)
        sent->problem = statistics->problems[0];
}

static struct gg_capture_node resolve(const struct gg_gl_recording *recording,
                                      const struct gg_gl_node *node, const struct gg_gl *gl,
                                      const struct timeline *timeline)
{
    struct gg_capture_node sent = {node->type, node->shape, .draw_count = node->draw_count,
                                   .object = node->object};
    memcpy(sent.details, node->details, sizeof sent.details);
    memcpy(sent.name, node->name, sizeof sent.name);
    memcpy(sent.object_name, node->object_name, sizeof sent.object_name);
    const uint64_t begin_ns = time_of(timeline, node->begin), end_ns = time_of(timeline, node->end);
    if (begin_ns && end_ns >= begin_ns) {
        sent.begin_ns = begin_ns;
        sent.end_ns = end_ns;
        cut_pause(&sent, node, timeline);
    }
    if (node->has_untimed_idle)
        mark_paused(&sent);
    const bool is_work =
        node->type == GG_NODE_PASS || node->type == GG_NODE_DISPATCH || node->type == GG_NODE_DRAW;
    if ((is_work || node->type == GG_NODE_TRANSFER) && !timeline->timestamps->valid_bits)
        sent.problem = GG_QUERY_UNSUPPORTED;
    if (is_work && gg_link_wants(GG_FEATURE_CAPTURE_COUNTERS))
        sent.counters_problem = GG_QUERY_UNSUPPORTED;
    if (gl && node->statistics)
        add_statistics(&sent, node->statistics, gl);
    if (node->preview)
        sent.details[0] = gg_gl_preview_send(node->preview, gl, recording->request);
    return sent;
}

/* The frame's span may begin and end with idle time, so it serves only if some work is missing. */
static struct gg_capture_node submit_node(const struct gg_gl_recording *recording,
                                          const struct timeline *timeline,
                                          const struct gg_batch *span)
{
    struct gg_gpu_interval interval = timeline->whole;
    if (span && (recording->gaps || !interval.begin_ns))
        interval = (struct gg_gpu_interval){span->begin_ns, span->end_ns};
    return (struct gg_capture_node){
        .type = GG_NODE_SUBMIT,
        .shape = GG_SHAPE_QUEUE,
        .problem = timeline->timestamps->valid_bits ? GG_QUERY_FINE : GG_QUERY_UNSUPPORTED,
        .level = (uint8_t)recording->level,
        .details = {0, 0, recording->thread},
        .submit_ns = recording->begun_ns,
        .begin_ns = interval.begin_ns,
        .end_ns = interval.end_ns};
}

/* The frame's last stamp may follow a pause that was cut from its pass, or that hid its end. */
static void end_with_last_work(struct gg_capture_node *nodes, uint32_t count)
{
    struct gg_capture_node *submit = &nodes[0], *last = &nodes[count - 1];
    while (last > submit && (!last->end_ns || last->type == GG_NODE_IDLE) &&
           last->problem != GG_QUERY_PAUSED)
        last--;
    if (last->problem == GG_QUERY_PAUSED) {
        submit->begin_ns = 0;
        submit->problem = GG_QUERY_PAUSED;
    }
    submit->end_ns = GG_MIN(submit->end_ns, last->end_ns);
}

static void fill(const struct gg_gl_recording *recording, const struct gg_gl *gl,
                 const struct timeline *timeline, const struct gg_batch *span,
                 struct gg_capture_node *nodes, uint32_t room)
{
    uint32_t count = 0;
    nodes[count++] = submit_node(recording, timeline, span);
    for (uint32_t problem = 0; problem < GG_QUERY_PROBLEMS && count < room; problem++) {
        if (recording->gaps >> problem & 1)
            nodes[count++] = (struct gg_capture_node){GG_NODE_COMMANDS, .problem = (uint8_t)problem,
                                                      .name = "unseen commands"};
    }
    const GLuint buffer = gl ? gg_gl_unbind_query_buffer(gl) : 0;
    for (uint32_t i = 0; i < recording->count && count < room; i++)
        nodes[count++] = resolve(recording, &recording->nodes[i], gl, timeline);
    gg_gl_rebind_query_buffer(gl, buffer);
    if (recording->level == GG_LEVEL_PASSES && !recording->gaps)
        end_with_last_work(nodes, count);
    /* Ends that close nothing fill what an overflow reserved. */
    while (count < room)
        nodes[count++] = (struct gg_capture_node){.type = GG_NODE_PASS_END};
}

void gg_gl_recording_send(struct gg_gl_recording *recording, const struct gg_gl *gl,
                          struct gg_gl_timestamps *timestamps, const struct gg_batch *span)
{
    const struct timeline timeline = read_timeline(recording, gl, timestamps);
    uint32_t count = 1 + (uint32_t)__builtin_popcount(recording->gaps) + recording->count;
    if (recording->level == GG_LEVEL_DRAWS) {
        count = recording->overflowed ? GG_NODE_LIMIT + 1 : count;
        struct gg_capture_node *nodes = gg_capture_add_nodes(recording->request, &count);
        if (nodes)
            fill(recording, gl, &timeline, span, nodes, count);
    } else if (gl && !recording->overflowed) {
        struct gg_capture_node *nodes = malloc(count * sizeof *nodes);
        if (nodes) {
            fill(recording, gl, &timeline, span, nodes, count);
            gg_capture_send_passes(recording->frame, nodes, count);
        }
        free(nodes);
    }
    /* Without the context, its objects wait for the recording's next start. */
    if (gl)
        gg_gl_recording_reset(recording, gl);
    else
        end_level(recording);
}
