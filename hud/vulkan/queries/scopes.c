/* Records timestamps and capture nodes around the game's commands. */
#include "hud/vulkan/queries/counting.h"
#include "hud/vulkan/queries/game-objects.h"

#include <string.h>

/* NULL unless the recording has nodes, and room. The pointer is valid until the next call. */
static struct gg_pending_node *add_node(struct gg_command_recording *recording,
                                        enum gg_capture_node_type type,
                                        struct gg_command_info command)
{
    struct gg_recorded_state *state = &recording->state;
    const struct gg_device_state *device = recording->queries->device;
    struct gg_pending_node *node =
        state->level ? gg_node_list_add(&state->nodes, type, command.name) : NULL;
    if (!node)
        return NULL;
    state->highest_level = GG_MAX(state->highest_level, state->level);
    node->shape = (uint8_t)command.shape;
    memcpy(node->details, command.details, sizeof node->details);
    if (command.bind_point) {
        gg_bindings_describe(&state->bindings, device, command.bind_point, node);
    } else if (command.target) {
        node->object = command.target;
        gg_object_name(device, command.target_type, command.target, node->text);
    }
    return node;
}

/* Returns the timestamp's index plus one, or 0 if none was written. */
static uint32_t add_timestamp(struct gg_command_recording *recording)
{
    struct gg_recorded_state *state = &recording->state;
    if (state->no_queries)
        return 0;
    const struct gg_query_span span =
        gg_query_list_take_timestamp(&state->timestamps, recording->queries, state->view_count);
    gg_query_span_write_timestamp(span, &recording->queries->device->vk, recording->handle);
    return span.count ? state->timestamps.count - span.count + 1 : 0;
}

static struct gg_pending_node *begin_scope(struct gg_command_recording *recording,
                                           enum gg_capture_node_type type,
                                           struct gg_command_info command, bool is_timed)
{
    struct gg_recorded_state *state = &recording->state;
    struct gg_pending_node *node = add_node(recording, type, command);
    state->has_work = true;
    state->scope_node = node ? state->nodes.count : 0;
    if (!node)
        return NULL;
    node->problem = state->no_queries;
    node->first_statistics = state->statistics.count;
    node->begin = is_timed ? add_timestamp(recording) : 0;
    return node;
}

static void end_scope(struct gg_command_recording *recording, bool is_timed)
{
    struct gg_pending_node *node = gg_scope_node(recording);
    recording->state.scope_node = 0;
    if (!node)
        return;
    node->statistics_count = recording->state.statistics.count - node->first_statistics;
    node->end = is_timed ? add_timestamp(recording) : 0;
}

/* A simultaneous-use buffer needs a reset directly before it, where a suspended pass allows none.
 */
static void note_resumption(struct gg_recorded_state *state)
{
    state->starts_resumed |= !state->has_work;
    if (state->starts_resumed && state->simultaneous)
        gg_keep_first_problem(&state->no_queries, GG_QUERY_SIMULTANEOUS);
}

static void enter_pass(struct gg_command_recording *recording, struct gg_pass_info pass)
{
    struct gg_recorded_state *state = &recording->state;
    state->in_pass = true;
    state->suspends = pass.flags & VK_RENDERING_SUSPENDING_BIT;
    state->pass = pass.handle;
    state->subpass = pass.subpass;
    state->view_count = gg_view_count(pass.view_mask);
}

/* No command may lie between a suspended pass and its resumption. So only the first part of such a
 * chain has a timestamp before it, and only the last has one after it. */
void gg_scope_begin_pass(struct gg_command_recording *recording, struct gg_command_info command,
                         struct gg_pass_info pass)
{
    if (!recording)
        return;
    const bool resumes = pass.flags & VK_RENDERING_RESUMING_BIT;
    if (resumes)
        note_resumption(&recording->state);
    struct gg_pending_node *node = begin_scope(recording, GG_NODE_PASS, command, !resumes);
    if (node) {
        node->continues = resumes;
        node->is_counted = true;
    }
    enter_pass(recording, pass);
}

void gg_scope_continue_pass(struct gg_command_recording *recording, struct gg_pass_info pass)
{
    if (!recording)
        return;
    enter_pass(recording, pass);
    gg_scope_begin_subpass(recording, true);
}

void gg_scope_begin_subpass(struct gg_command_recording *recording, bool is_inline)
{
    if (!recording)
        return;
    struct gg_recorded_state *state = &recording->state;
    if (state->pass)
        state->view_count =
            gg_game_pass_view_count(recording->queries, state->pass, state->subpass);
    if (recording->queries->tracking_failed)
        gg_keep_first_problem(&state->no_queries, GG_QUERY_RESOURCES);
    state->is_inline = is_inline;
    state->last_timestamp = 0;
    if (is_inline) {
        gg_counting_begin(recording);
    } else {
        gg_counting_miss_statistics(recording, state->no_statistics);
        gg_counting_miss_counters(recording, GG_QUERY_SECONDARY);
    }
}

void gg_scope_end_subpass(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    gg_counting_end(recording);
    recording->state.subpass++;
}

void gg_scope_end_pass(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    struct gg_recorded_state *state = &recording->state;
    state->in_pass = false;
    state->pass_draws = 0;
    state->view_count = 1;
    end_scope(recording, !state->suspends);
    struct gg_pending_node *end =
        add_node(recording, GG_NODE_PASS_END, (struct gg_command_info){0});
    if (end)
        end->continues = state->suspends;
}

void gg_scope_begin_work(struct gg_command_recording *recording, enum gg_capture_node_type type,
                         struct gg_command_info command, bool is_counted)
{
    /* Some GPUs can dispatch inside a pass. The pass's queries then count the dispatch. */
    if (!recording || recording->state.in_pass)
        return;
    struct gg_pending_node *node = begin_scope(recording, type, command, true);
    if (node)
        node->is_counted = is_counted;
    if (is_counted)
        gg_counting_begin(recording);
}

/* While no framebuffer is bound, lavapipe takes a timestamp at once, although its threads may still
 * be drawing a blit. A barrier waits for them. */
static void await_software_driver(const struct gg_command_recording *recording)
{
    const struct gg_device_state *device = recording->queries->device;
    if (recording->state.scope_node && (device->description.flags & GG_DEVICE_SOFTWARE))
        device->vk.CmdPipelineBarrier(recording->handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                      VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 0,
                                      NULL);
}

void gg_scope_end_work(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    recording->state.last_timestamp = 0;
    if (recording->state.in_pass)
        return;
    gg_counting_end(recording);
    await_software_driver(recording);
    end_scope(recording, true);
}

void gg_scope_begin_own_work(struct gg_command_recording *recording)
{
    gg_scope_begin_work(recording, GG_NODE_OWN_WORK, (struct gg_command_info){0}, false);
}

void gg_scope_end_own_work(struct gg_command_recording *recording)
{
    gg_scope_end_work(recording);
}

void gg_scope_begin_draw(struct gg_command_recording *recording, bool may_be_mesh)
{
    if (!recording)
        return;
    struct gg_recorded_state *state = &recording->state;
    if (may_be_mesh)
        gg_counting_allow_mesh(recording);
    if (state->level == GG_LEVEL_DRAWS && state->is_inline && !state->last_timestamp)
        state->last_timestamp = add_timestamp(recording);
}

static void count_draws(struct gg_command_recording *recording, uint32_t count)
{
    struct gg_pending_node *pass = gg_scope_node(recording);
    recording->state.pass_draws += count;
    if (pass)
        pass->draw_count += count;
}

void gg_scope_end_draw(struct gg_command_recording *recording, enum gg_capture_node_type type,
                       struct gg_command_info command)
{
    if (!recording)
        return;
    struct gg_recorded_state *state = &recording->state;
    count_draws(recording, type == GG_NODE_DRAW);
    const bool has_node = state->level == GG_LEVEL_DRAWS && gg_node_list_admit_draw(&state->nodes);
    struct gg_pending_node *node = has_node ? add_node(recording, type, command) : NULL;
    if (!node)
        return;
    node->is_detail = true;
    node->problem = state->no_queries;
    node->begin = state->last_timestamp;
    node->end = state->last_timestamp = node->begin ? add_timestamp(recording) : 0;
    /* A new timestamp keeps the queries' own time out of the next draw's. */
    if (gg_counting_split(recording, node))
        state->last_timestamp = 0;
}

void gg_scope_add_label(struct gg_command_recording *recording, enum gg_capture_node_type type,
                        const char *text)
{
    if (!recording ||
        (type == GG_NODE_LABEL_END &&
         gg_node_list_drop_empty_label(&recording->state.nodes, recording->state.level)))
        return;
    struct gg_pending_node *node = add_node(recording, type, (struct gg_command_info){0});
    if (node && type == GG_NODE_LABEL_END)
        node->draw_count = recording->state.pass_draws;
    if (node && text)
        memcpy(node->text, text, strnlen(text, sizeof node->text - 1));
}

void gg_scope_add_preview(struct gg_command_recording *recording, struct gg_node_payload *payload)
{
    const struct gg_command_info unfilled = {.details = {GG_PREVIEW_LIMIT}};
    struct gg_pending_node *node =
        recording ? add_node(recording, GG_NODE_PREVIEW, unfilled) : NULL;
    if (!node) {
        gg_node_payload_release(payload);
        return;
    }
    node->is_detail = true;
    node->payload = payload;
}

static void add_unknown_secondary(struct gg_recorded_state *state, enum gg_query_problem problem)
{
    struct gg_pending_node *node =
        state->level ? gg_node_list_add_unknown(&state->nodes, "vkCmdExecuteCommands", problem)
                     : NULL;
    if (node)
        node->is_detail = state->in_pass;
}

static void add_secondary_nodes(struct gg_recorded_state *state,
                                const struct gg_recorded_state *secondary)
{
    const struct gg_query_counts before = {state->timestamps.count, state->statistics.count, 0,
                                           state->pass_draws};
    if (secondary->nodes.is_broken) {
        add_unknown_secondary(state, GG_QUERY_RESOURCES);
        return;
    }
    if (state->level)
        gg_node_list_append(&state->nodes, state->level, &secondary->nodes, secondary->level,
                            before);
    if (!secondary->level ||
        (secondary->level < state->level && state->in_pass && secondary->pass_draws))
        add_unknown_secondary(state, GG_QUERY_NOT_REPLAYED);
}

/* Copies all that we need: the game may free the secondary buffer before it frees this one. */
static void add_secondary(struct gg_command_recording *recording,
                          const struct gg_recorded_state *secondary)
{
    struct gg_recorded_state *state = &recording->state;
    /* Vulkan then treats this buffer as if it lacked that flag. */
    state->simultaneous &= secondary->simultaneous;
    if (secondary->starts_resumed)
        note_resumption(state);
    state->has_work |= secondary->has_work;
    state->highest_level = GG_MAX(state->highest_level, secondary->highest_level);
    add_secondary_nodes(state, secondary);
    count_draws(recording, secondary->pass_draws);
    gg_counting_miss_statistics(recording, secondary->statistics_problem);
    if (secondary->counters_problem)
        gg_counting_miss_counters(recording, GG_QUERY_SECONDARY);
    if (secondary->has_mesh)
        gg_counting_note_mesh(recording);
    state->lacks_resets |= !gg_query_list_append(&state->timestamps, &secondary->timestamps) ||
                           !gg_query_list_append(&state->statistics, &secondary->statistics);
}

void gg_scope_begin_secondaries(struct gg_command_recording *recording, uint32_t count,
                                const VkCommandBuffer *buffers)
{
    if (!recording)
        return;
    gg_counting_end(recording);
    for (uint32_t i = 0; i < count; i++) {
        const struct gg_command_recording *secondary =
            gg_command_recording_find(recording->queries, buffers[i]);
        if (secondary) {
            add_secondary(recording, &secondary->state);
            continue;
        }
        add_unknown_secondary(&recording->state, GG_QUERY_RESOURCES);
        gg_counting_miss_statistics(recording, GG_QUERY_RESOURCES);
        gg_counting_miss_counters(recording, GG_QUERY_RESOURCES);
    }
}

void gg_scope_end_secondaries(struct gg_command_recording *recording)
{
    if (!recording)
        return;
    recording->state.last_timestamp = 0;
    if (recording->state.in_pass && recording->state.is_inline)
        gg_counting_begin(recording);
}
