#include "hud/vulkan/queries/counting.h"

#include "hud/vulkan/queries/game-objects.h"

#define QUERIES_KEPT_FOR_PASSES 2048u

static const struct gg_device_calls *calls_of(const struct gg_command_recording *recording)
{
    return &recording->queries->device->vk;
}

void gg_counting_miss_statistics(struct gg_command_recording *recording,
                                 enum gg_query_problem problem)
{
    struct gg_pending_node *scope = gg_scope_node(recording);
    gg_keep_first_problem(&recording->state.statistics_problem, problem);
    if (scope)
        gg_keep_first_problem(&scope->problem, problem);
}

void gg_counting_note_mesh(struct gg_command_recording *recording)
{
    struct gg_pending_node *scope = gg_scope_node(recording);
    recording->state.has_mesh = true;
    if (scope)
        scope->has_mesh = true;
}

static void begin_statistics(struct gg_command_recording *recording, enum gg_query_chunk_kind kind)
{
    struct gg_recorded_state *state = &recording->state;
    uint8_t problem = state->no_queries;
    gg_keep_first_problem(&problem, state->no_statistics);
    if (state->game_queries)
        gg_keep_first_problem(&problem, GG_QUERY_OWN_QUERIES);
    /* In a multiview pass, a query takes an index for each view, and their sum is its result. */
    if (!problem)
        state->active_statistics =
            gg_query_list_take(&state->statistics, recording->queries, kind, state->view_count, 1);
    if (state->active_statistics.pool)
        calls_of(recording)->CmdBeginQuery(recording->handle, state->active_statistics.pool,
                                           state->active_statistics.first, 0);
    else
        gg_counting_miss_statistics(recording, problem ? problem : GG_QUERY_RESOURCES);
}

static void end_statistics(struct gg_command_recording *recording)
{
    struct gg_query_span *active = &recording->state.active_statistics;
    if (active->pool)
        calls_of(recording)->CmdEndQuery(recording->handle, active->pool, active->first);
    *active = (struct gg_query_span){0};
}

void gg_counting_allow_mesh(struct gg_command_recording *recording)
{
    gg_counting_note_mesh(recording);
    if (recording->state.active_statistics.kind != GG_CHUNK_STATISTICS)
        return;
    end_statistics(recording);
    begin_statistics(recording, GG_CHUNK_FRAGMENT_STATISTICS);
}

/* Only one query of a type can be active, so ours ends when the game begins a statistics query. */
void gg_counting_track_game_query(struct gg_command_recording *recording, VkQueryPool pool,
                                  bool begins)
{
    if (!recording || !gg_game_pool_may_have_statistics(recording->queries, pool))
        return;
    if (recording->state.active_statistics.pool) {
        end_statistics(recording);
        gg_counting_miss_statistics(recording, GG_QUERY_OWN_QUERIES);
    }
    recording->state.game_queries = begins;
}

void gg_counting_miss_counters(struct gg_command_recording *recording,
                               enum gg_query_problem problem)
{
    struct gg_pending_node *scope = gg_scope_node(recording);
    if (problem && recording->state.no_counters)
        problem = recording->state.no_counters;
    if (scope)
        gg_keep_first_problem(&scope->counters_problem, problem);
    /* A frame's counters are by definition those of its graphics queue. */
    if (problem != GG_QUERY_OTHER_QUEUE)
        gg_keep_first_problem(&recording->state.counters_problem, problem);
}

static void begin_counter_query(struct gg_command_recording *recording, uint32_t query)
{
    struct gg_pending_node *scope = gg_scope_node(recording);
    if (scope && !scope->counters_count++)
        scope->first_counters = recording->lease.count - 1;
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

static void begin_counters(struct gg_command_recording *recording)
{
    uint8_t problem = recording->state.no_queries;
    uint32_t query;
    /* A lease's queries are scattered, and several views need consecutive ones. */
    if (recording->state.view_count > 1)
        gg_keep_first_problem(&problem, GG_QUERY_MULTIVIEW);
    if (problem || !recording->lease.purpose ||
        !gg_counters_take_query(&recording->queries->counters, &recording->lease, 0, &query))
        gg_counting_miss_counters(recording, problem ? problem : GG_QUERY_RESOURCES);
    else
        begin_counter_query(recording, query);
}

/* Queries of counters cannot nest. So a draw ends the pass's query and begins the next, and the
 * pass is the sum of them all. */
bool gg_counting_split(struct gg_command_recording *recording, struct gg_pending_node *draw)
{
    struct gg_recorded_state *state = &recording->state;
    uint32_t query;
    if (!state->counters_active || !state->counts_draws) {
        const struct gg_pending_node *pass = gg_scope_node(recording);
        draw->counters_problem = state->counters_active ? GG_QUERY_RECORDED_BEFORE
                                 : pass                 ? pass->counters_problem
                                                        : state->no_counters;
        return false;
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
    if (has_query) {
        end_counters(recording);
        begin_counter_query(recording, query);
    }
    return has_query;
}

void gg_counting_begin(struct gg_command_recording *recording)
{
    const struct gg_physical *physical = &recording->queries->device->physical;
    const bool graphics = physical->families[recording->family].queueFlags & VK_QUEUE_GRAPHICS_BIT;
    begin_statistics(recording, graphics ? GG_CHUNK_STATISTICS : GG_CHUNK_COMPUTE_STATISTICS);
    begin_counters(recording);
}

void gg_counting_end(struct gg_command_recording *recording)
{
    end_counters(recording);
    end_statistics(recording);
}
