/* Puts queries and marks around the game's passes, dispatches and draws. */
#include "hud/vulkan/queries/recording.h"

#include <stdlib.h>
#include <string.h>

static const struct gg_device_calls *calls_of(const struct gg_command_recording *recording)
{
    return &recording->queries->device->vk;
}

static void keep_first(enum gg_query_problem *kept, enum gg_query_problem problem)
{
    if (!*kept)
        *kept = problem;
}

/* NULL unless the recording is marked. The mark lasts until the next. */
static struct gg_mark *add_mark(struct gg_command_recording *recording,
                                enum gg_capture_node_type type, struct gg_call call)
{
    struct gg_take *take = &recording->take;
    if (!take->marked || take->mark_count == GG_NODE_LIMIT)
        return NULL;
    if (take->mark_count == recording->mark_capacity) {
        const uint32_t capacity = GG_MAX(2 * recording->mark_capacity, 16);
        struct gg_mark *marks = realloc(recording->marks, capacity * sizeof *marks);
        if (!marks) {
            take->marked = false;
            return NULL;
        }
        recording->marks = marks;
        recording->mark_capacity = capacity;
    }
    struct gg_mark *mark = &recording->marks[take->mark_count++];
    *mark = (struct gg_mark){.type = type, .shape = call.shape};
    memcpy(mark->details, call.details, sizeof mark->details);
    memcpy(mark->name, call.name, strnlen(call.name, sizeof mark->name - 1));
    return mark;
}

static struct gg_mark *scope_mark(const struct gg_command_recording *recording)
{
    const uint32_t number = recording->take.scope_mark;
    return number ? &recording->marks[number - 1] : NULL;
}

/* True if the newest chunk has this many queries left, or a new one could be reset. */
static bool reserve(struct gg_command_recording *recording, struct gg_query_chunk **newest,
                    enum gg_query_chunk_kind kind, uint32_t count)
{
    if (*newest && (*newest)->size - (*newest)->used >= count)
        return true;
    struct gg_query_chunk *chunk =
        recording->take.in_pass ? NULL : gg_queries_take_chunk(recording->queries, kind);
    if (!chunk)
        return false;
    chunk->used = 0;
    chunk->first = gg_chunks_used(*newest);
    chunk->next = *newest;
    *newest = chunk;
    calls_of(recording)->CmdResetQueryPool(recording->handle, chunk->pool, 0, chunk->size);
    return true;
}

static bool reserve_statistics(struct gg_command_recording *recording, uint32_t count)
{
    const struct gg_physical *physical = &recording->queries->device->physical;
    const bool graphics = physical->families[recording->family].queueFlags & VK_QUEUE_GRAPHICS_BIT;
    return reserve(recording, &recording->take.statistics,
                   graphics ? GG_CHUNK_STATISTICS : GG_CHUNK_COMPUTE_STATISTICS, count);
}

/* Returns the stamp as a mark names it. */
static uint32_t add_stamp(struct gg_command_recording *recording)
{
    struct gg_take *take = &recording->take;
    /* lavapipe takes a stamp only when it next flushes, which a second stamp makes it do. */
    const uint32_t count =
        recording->queries->device->description.flags & GG_DEVICE_SOFTWARE ? 2 : 1;
    take->last_stamp = 0;
    if (!take->marked || !reserve(recording, &take->stamps, GG_CHUNK_STAMPS, count))
        return 0;
    take->last_stamp = gg_chunks_used(take->stamps) + 1;
    for (uint32_t i = 0; i < count; i++)
        calls_of(recording)->CmdWriteTimestamp(recording->handle,
                                               VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                               take->stamps->pool, take->stamps->used++);
    return take->last_stamp;
}

static void lose_statistics(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    struct gg_mark *mark = scope_mark(recording);
    keep_first(&recording->take.statistics_problem, problem);
    if (mark && !mark->problem)
        mark->problem = problem;
}

static void begin_statistics(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    struct gg_take *take = &recording->take;
    keep_first(&problem, take->no_statistics);
    if (take->own_queries)
        keep_first(&problem, GG_QUERY_OWN_QUERIES);
    if (problem || !reserve_statistics(recording, 1)) {
        lose_statistics(recording, problem ? problem : GG_QUERY_RESOURCES);
        return;
    }
    struct gg_mark *mark = scope_mark(recording);
    if (mark && !mark->statistics_count++)
        mark->first_statistics = gg_chunks_used(take->statistics);
    calls_of(recording)->CmdBeginQuery(recording->handle, take->statistics->pool,
                                       take->statistics->used++, 0);
    take->statistics_active = true;
}

static void end_statistics(struct gg_command_recording *recording)
{
    struct gg_take *take = &recording->take;
    if (take->statistics_active)
        calls_of(recording)->CmdEndQuery(recording->handle, take->statistics->pool,
                                         take->statistics->used - 1);
    take->statistics_active = false;
}

static void begin_counters(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    struct gg_take *take = &recording->take;
    struct gg_counters *counters = &recording->queries->counters;
    if (!recording->lease.held)
        problem = take->no_counters;
    else if (!problem && !gg_counters_take_query(counters, &recording->lease, &take->counter_query))
        problem = GG_QUERY_RESOURCES;
    keep_first(&take->counters_problem, problem);
    take->counters_active = recording->lease.held && !problem;
    if (take->counters_active)
        calls_of(recording)->CmdBeginQuery(recording->handle, counters->pool, take->counter_query,
                                           0);
}

static void begin_queries(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    if (recording->queries->lost_track)
        keep_first(&problem, GG_QUERY_RESOURCES);
    begin_statistics(recording, problem);
    begin_counters(recording, problem);
}

void gg_scope_end_queries(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    struct gg_take *take = &recording->take;
    if (take->counters_active)
        calls_of(recording)->CmdEndQuery(recording->handle, recording->queries->counters.pool,
                                         take->counter_query);
    take->counters_active = false;
    end_statistics(recording);
}

static void begin_scope(struct gg_command_recording *recording, enum gg_capture_node_type type,
                        struct gg_call call, bool timed)
{
    struct gg_mark *mark = add_mark(recording, type, call);
    recording->take.scope_mark = mark ? recording->take.mark_count : 0;
    if (mark && timed)
        mark->begin = add_stamp(recording);
}

static void end_scope(struct gg_command_recording *recording)
{
    struct gg_mark *mark = scope_mark(recording);
    if (mark && mark->begin)
        mark->end = add_stamp(recording);
    recording->take.scope_mark = 0;
}

void gg_scope_begin_pass(struct gg_command_recording *recording, struct gg_call call,
                         enum gg_query_problem problem)
{
    if (!recording)
        return;
    struct gg_take *take = &recording->take;
    if (recording->queries->lost_track)
        keep_first(&problem, GG_QUERY_RESOURCES);
    if (!problem && take->marked)
        reserve(recording, &take->stamps, GG_CHUNK_STAMPS, GG_STAMPS_IN_PASS);
    if (!problem && !take->no_statistics)
        reserve_statistics(recording, GG_SUBPASS_LIMIT);
    /* Nothing may come between the halves of a suspended pass. */
    begin_scope(recording, GG_NODE_PASS, call, problem != GG_QUERY_SUSPENDED);
    take->in_pass = true;
    take->pass_problem = problem;
}

void gg_scope_begin_subpass(struct gg_command_recording *recording, bool has_secondaries)
{
    if (!recording)
        return;
    struct gg_take *take = &recording->take;
    take->subpass_problem = take->pass_problem;
    if (has_secondaries)
        keep_first(&take->subpass_problem, GG_QUERY_SECONDARY);
    begin_queries(recording, take->subpass_problem);
    if (!take->subpass_problem)
        add_stamp(recording);
}

void gg_scope_end_pass(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    recording->take.in_pass = false;
    end_scope(recording);
    add_mark(recording, GG_NODE_PASS_END, (struct gg_call){.name = ""});
}

void gg_scope_begin_dispatch(struct gg_command_recording *recording, struct gg_call call)
{
    if (!recording)
        return;
    /* Some GPUs can dispatch inside a pass, whose queries then count it. */
    if (recording->take.in_pass)
        return;
    begin_scope(recording, GG_NODE_DISPATCH, call, true);
    begin_queries(recording, GG_QUERY_FINE);
}

void gg_scope_end_dispatch(struct gg_command_recording *recording)
{
    if (!recording || recording->take.in_pass)
        return;
    gg_scope_end_queries(recording);
    end_scope(recording);
}

void gg_scope_add_draw(struct gg_command_recording *recording, struct gg_call call)
{
    struct gg_mark *mark = recording ? add_mark(recording, GG_NODE_DRAW, call) : NULL;
    if (!mark)
        return;
    mark->problem =
        (uint8_t)(recording->take.in_pass ? recording->take.subpass_problem : GG_QUERY_MESH);
    if (!mark->problem) {
        mark->begin = recording->take.last_stamp;
        mark->end = add_stamp(recording);
    }
}

void gg_scope_add_label(struct gg_command_recording *recording, enum gg_capture_node_type type,
                        const char *text)
{
    if (recording)
        add_mark(recording, type, (struct gg_call){.name = text ? text : ""});
}

void gg_scope_add_secondaries(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    gg_scope_end_queries(recording);
    lose_statistics(recording, GG_QUERY_SECONDARY);
    keep_first(&recording->take.counters_problem,
               recording->lease.held ? GG_QUERY_SECONDARY : recording->take.no_counters);
    /* They get no stamps: they may begin or end with half of a suspended pass. */
    struct gg_mark *mark =
        add_mark(recording, GG_NODE_COMMANDS, (struct gg_call){.name = "vkCmdExecuteCommands"});
    if (mark)
        mark->problem = GG_QUERY_SECONDARY;
}

void gg_scope_step_aside(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    if (!recording)
        return;
    end_statistics(recording);
    lose_statistics(recording, problem);
    if (!recording->take.in_pass)
        keep_first(&recording->take.counters_problem,
                   recording->lease.held ? problem : recording->take.no_counters);
}
