/* Records queries and capture nodes around the game's passes, dispatches and draws. */
#include "hud/vulkan/queries/recording.h"

#include <stdlib.h>
#include <string.h>

#define QUERIES_KEPT_FOR_PASSES 2048u

static const struct gg_device_calls *calls_of(const struct gg_command_recording *recording)
{
    return &recording->queries->device->vk;
}

static void keep_first_problem(enum gg_query_problem *kept, enum gg_query_problem problem)
{
    if (!*kept)
        *kept = problem;
}

/* NULL unless the recording is capturing and has room. The pointer is valid until the next call. */
static struct gg_pending_node *add_node(struct gg_command_recording *recording,
                                        enum gg_capture_node_type type,
                                        struct gg_command_info command)
{
    struct gg_recorded_state *state = &recording->state;
    if (!state->capturing || state->node_count == GG_NODE_LIMIT)
        return NULL;
    if (state->node_count == recording->node_capacity) {
        const uint32_t capacity = GG_MAX(2 * recording->node_capacity, 16);
        struct gg_pending_node *pending_nodes =
            realloc(recording->pending_nodes, capacity * sizeof *pending_nodes);
        if (!pending_nodes) {
            state->capturing = false;
            return NULL;
        }
        recording->pending_nodes = pending_nodes;
        recording->node_capacity = capacity;
    }
    struct gg_pending_node *pending = &recording->pending_nodes[state->node_count++];
    *pending = (struct gg_pending_node){.type = type, .shape = command.shape};
    memcpy(pending->details, command.details, sizeof pending->details);
    memcpy(pending->name, command.name, strnlen(command.name, sizeof pending->name - 1));
    return pending;
}

static struct gg_pending_node *scope_node(const struct gg_command_recording *recording)
{
    const uint32_t number = recording->state.scope_node;
    return number ? &recording->pending_nodes[number - 1] : NULL;
}

/* Ensures that the newest chunk has `count` unused queries. Adding a chunk resets it, which is not
 * possible inside a pass. */
static bool reserve(struct gg_command_recording *recording, struct gg_query_chunk **newest,
                    enum gg_query_chunk_kind kind, uint32_t count)
{
    if (*newest && (*newest)->size - (*newest)->used >= count)
        return true;
    struct gg_query_chunk *chunk =
        recording->state.in_pass ? NULL : gg_queries_take_chunk(recording->queries, kind);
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
    return reserve(recording, &recording->state.statistics,
                   graphics ? GG_CHUNK_STATISTICS : GG_CHUNK_COMPUTE_STATISTICS, count);
}

/* Returns the timestamp's index plus one, or 0 if none was written. */
static uint32_t add_timestamp(struct gg_command_recording *recording)
{
    struct gg_recorded_state *state = &recording->state;
    /* lavapipe takes a timestamp only at its next flush, which a second timestamp forces. */
    const uint32_t count =
        recording->queries->device->description.flags & GG_DEVICE_SOFTWARE ? 2 : 1;
    state->last_timestamp = 0;
    if (!state->capturing || !reserve(recording, &state->timestamps, GG_CHUNK_TIMESTAMPS, count))
        return 0;
    state->last_timestamp = gg_chunks_used(state->timestamps) + 1;
    for (uint32_t i = 0; i < count; i++)
        calls_of(recording)->CmdWriteTimestamp(recording->handle,
                                               VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                               state->timestamps->pool, state->timestamps->used++);
    return state->last_timestamp;
}

static void note_missing_statistics(struct gg_command_recording *recording,
                                    enum gg_query_problem problem)
{
    struct gg_pending_node *pending = scope_node(recording);
    keep_first_problem(&recording->state.statistics_problem, problem);
    if (pending && !pending->problem)
        pending->problem = problem;
}

static void begin_statistics(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    struct gg_recorded_state *state = &recording->state;
    keep_first_problem(&problem, state->no_statistics);
    if (state->game_queries)
        keep_first_problem(&problem, GG_QUERY_OWN_QUERIES);
    if (problem || !reserve_statistics(recording, 1)) {
        note_missing_statistics(recording, problem ? problem : GG_QUERY_RESOURCES);
        return;
    }
    struct gg_pending_node *pending = scope_node(recording);
    if (pending && !pending->statistics_count++)
        pending->first_statistics = gg_chunks_used(state->statistics);
    calls_of(recording)->CmdBeginQuery(recording->handle, state->statistics->pool,
                                       state->statistics->used++, 0);
    state->statistics_active = true;
}

static void end_statistics(struct gg_command_recording *recording)
{
    struct gg_recorded_state *state = &recording->state;
    if (state->statistics_active)
        calls_of(recording)->CmdEndQuery(recording->handle, state->statistics->pool,
                                         state->statistics->used - 1);
    state->statistics_active = false;
}

static void note_missing_counters(struct gg_command_recording *recording,
                                  enum gg_query_problem problem)
{
    struct gg_pending_node *pending = scope_node(recording);
    if (!recording->lease.purpose)
        problem = recording->state.no_counters;
    if (pending && !pending->counters_problem)
        pending->counters_problem = problem;
    /* A frame's counters are by definition those of its graphics queue. */
    if (problem != GG_QUERY_OTHER_QUEUE)
        keep_first_problem(&recording->state.counters_problem, problem);
}

static void begin_counter_query(struct gg_command_recording *recording, uint32_t query)
{
    struct gg_pending_node *pending = scope_node(recording);
    if (pending && !pending->counters_count++)
        pending->first_counters = recording->lease.count - 1;
    calls_of(recording)->CmdBeginQuery(recording->handle, recording->queries->counters.pool, query,
                                       0);
    recording->state.counter_query = query;
    recording->state.counters_active = true;
    recording->state.spans_draws = false;
}

static void end_counters(struct gg_command_recording *recording)
{
    struct gg_recorded_state *state = &recording->state;
    if (state->counters_active)
        calls_of(recording)->CmdEndQuery(recording->handle, recording->queries->counters.pool,
                                         state->counter_query);
    state->counters_active = false;
}

static void begin_counters(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    uint32_t query;
    recording->state.awaits_pass &= !recording->state.in_pass;
    if (recording->state.awaits_pass)
        keep_first_problem(&problem, GG_QUERY_RECORDED_BEFORE);
    if (problem || !recording->lease.purpose ||
        !gg_counters_take_query(&recording->queries->counters, &recording->lease, 0, &query))
        note_missing_counters(recording, problem ? problem : GG_QUERY_RESOURCES);
    else
        begin_counter_query(recording, query);
}

/* Queries of counters cannot nest. So a draw ends the pass's query and begins the next, and the
 * pass is the sum of them all. */
static void count_draw(struct gg_command_recording *recording, struct gg_pending_node *draw)
{
    struct gg_recorded_state *state = &recording->state;
    uint32_t query;
    if (!state->counters_active || !state->counts_draws) {
        const struct gg_pending_node *pass = scope_node(recording);
        draw->counters_problem = state->counters_active ? GG_QUERY_RECORDED_BEFORE
                                 : pass                 ? pass->counters_problem
                                                        : draw->problem;
        return;
    }
    const bool has_query = gg_counters_take_query(&recording->queries->counters, &recording->lease,
                                                  QUERIES_KEPT_FOR_PASSES, &query);
    if (has_query && !state->spans_draws) {
        draw->first_counters = recording->lease.count - 2;
        draw->counters_count = 1;
    } else {
        draw->counters_problem = GG_QUERY_RESOURCES;
    }
    state->spans_draws = true;
    if (!has_query)
        return;
    end_counters(recording);
    begin_counter_query(recording, query);
    add_timestamp(recording); /* keeps the queries' own time out of the next draw's */
}

static void begin_queries(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    if (recording->queries->tracking_failed)
        keep_first_problem(&problem, GG_QUERY_RESOURCES);
    begin_statistics(recording, problem);
    begin_counters(recording, problem);
}

void gg_scope_end_queries(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    end_counters(recording);
    end_statistics(recording);
}

static void begin_scope(struct gg_command_recording *recording, enum gg_capture_node_type type,
                        struct gg_command_info command, bool timed)
{
    struct gg_pending_node *pending = add_node(recording, type, command);
    recording->state.scope_node = pending ? recording->state.node_count : 0;
    if (pending && timed)
        pending->begin = add_timestamp(recording);
}

static void end_scope(struct gg_command_recording *recording)
{
    struct gg_pending_node *pending = scope_node(recording);
    if (pending && pending->begin)
        pending->end = add_timestamp(recording);
    recording->state.scope_node = 0;
}

void gg_scope_begin_pass(struct gg_command_recording *recording, struct gg_command_info command,
                         enum gg_query_problem problem)
{
    if (!recording)
        return;
    struct gg_recorded_state *state = &recording->state;
    if (recording->queries->tracking_failed)
        keep_first_problem(&problem, GG_QUERY_RESOURCES);
    if (!problem && state->capturing)
        reserve(recording, &state->timestamps, GG_CHUNK_TIMESTAMPS, GG_MAX_PASS_TIMESTAMPS);
    if (!problem && !state->no_statistics)
        reserve_statistics(recording, GG_MAX_SUBPASSES);
    /* A suspended pass is not timed, since no command may come before its resumption. */
    begin_scope(recording, GG_NODE_PASS, command, problem != GG_QUERY_SUSPENDED);
    state->in_pass = true;
    state->pass_problem = problem;
}

void gg_scope_begin_subpass(struct gg_command_recording *recording, bool has_secondaries)
{
    if (!recording)
        return;
    struct gg_recorded_state *state = &recording->state;
    state->subpass_problem = state->pass_problem;
    if (has_secondaries)
        keep_first_problem(&state->subpass_problem, GG_QUERY_SECONDARY);
    begin_queries(recording, state->subpass_problem);
    if (!state->subpass_problem)
        add_timestamp(recording);
}

void gg_scope_end_pass(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    recording->state.in_pass = false;
    end_scope(recording);
    add_node(recording, GG_NODE_PASS_END, (struct gg_command_info){.name = ""});
}

void gg_scope_begin_dispatch(struct gg_command_recording *recording, struct gg_command_info command)
{
    if (!recording)
        return;
    /* Some GPUs can dispatch inside a pass. The pass's queries then count the dispatch. */
    if (recording->state.in_pass)
        return;
    begin_scope(recording, GG_NODE_DISPATCH, command, true);
    begin_queries(recording, GG_QUERY_FINE);
}

void gg_scope_end_dispatch(struct gg_command_recording *recording)
{
    if (!recording || recording->state.in_pass)
        return;
    gg_scope_end_queries(recording);
    end_scope(recording);
}

void gg_scope_add_draw(struct gg_command_recording *recording, struct gg_command_info command)
{
    struct gg_pending_node *pending = recording ? add_node(recording, GG_NODE_DRAW, command) : NULL;
    if (!pending)
        return;
    pending->problem =
        (uint8_t)(recording->state.in_pass ? recording->state.subpass_problem : GG_QUERY_MESH);
    if (!pending->problem) {
        pending->begin = recording->state.last_timestamp;
        pending->end = add_timestamp(recording);
    }
    count_draw(recording, pending);
}

void gg_scope_add_label(struct gg_command_recording *recording, enum gg_capture_node_type type,
                        const char *text)
{
    if (recording)
        add_node(recording, type, (struct gg_command_info){.name = text ? text : ""});
}

void gg_scope_add_secondaries(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    gg_scope_end_queries(recording);
    note_missing_statistics(recording, GG_QUERY_SECONDARY);
    note_missing_counters(recording, GG_QUERY_SECONDARY);
    /* Secondary command buffers get no timestamps, since they may resume or suspend a pass. */
    struct gg_pending_node *pending = add_node(
        recording, GG_NODE_COMMANDS, (struct gg_command_info){.name = "vkCmdExecuteCommands"});
    if (pending)
        pending->problem = GG_QUERY_SECONDARY;
}

void gg_scope_stop_statistics(struct gg_command_recording *recording, enum gg_query_problem problem)
{
    if (!recording)
        return;
    end_statistics(recording);
    note_missing_statistics(recording, problem);
    if (!recording->state.in_pass)
        note_missing_counters(recording, problem);
}
