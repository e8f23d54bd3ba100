/* Follows the state that the game sets, and swaps the override's in and out. */
#include "hud/vulkan/overrides/recording.h"
#include "hud/vulkan/overrides/shaders.h"
#include "hud/vulkan/overrides/traits.h"

#include <string.h>

#define SHADER_OBJECT_TRAITS                                                                       \
    (GG_TRAIT_DYNAMIC_SCISSOR_COUNT | GG_TRAIT_DYNAMIC_POLYGON_MODE | GG_TRAIT_DYNAMIC_LINE_WIDTH)

static uint32_t first_bits(uint32_t count)
{
    return (1u << count) - 1;
}

void gg_draw_state_forget(struct gg_override_recording *recording)
{
    recording->state = (struct gg_draw_state){.traits = GG_TRAIT_UNREADABLE, .line_width = 1};
}

/* The scissors that the next draw uses, of those that we know. */
static uint32_t used_scissors(const struct gg_draw_state *state)
{
    if (state->traits & GG_TRAIT_DYNAMIC_SCISSOR_COUNT)
        return first_bits(state->scissor_count);
    return state->traits & GG_TRAIT_DYNAMIC_SCISSOR ? state->known_scissors : 0;
}

enum gg_draw_outcome gg_draw_state_outcome(const struct gg_override_recording *recording)
{
    const struct gg_draw_state *state = &recording->state;
    const struct gg_overrides *overrides = recording->overrides;
    const enum gg_draw_outcome outcome = gg_traits_outcome(state->traits, recording->override);
    if (outcome != GG_DRAW_OVERRIDDEN || recording->override == GG_OVERRIDE_NO_DRAWS)
        return outcome;
    if (gg_traits_need_variant(state->traits, recording->override))
        return state->has_variant ? outcome : GG_DRAW_MISSED;
    if (recording->override == GG_OVERRIDE_SCISSOR)
        return used_scissors(state) ? outcome : GG_DRAW_MISSED;
    if (!state->fills)
        return GG_DRAW_UNAFFECTED;
    const bool can_draw_lines =
        overrides->has_line_mode && (state->pipeline || !overrides->has_line_options);
    return can_draw_lines ? outcome : GG_DRAW_MISSED;
}

static void apply_variant(struct gg_override_recording *recording, bool overridden)
{
    struct gg_draw_state *state = &recording->state;
    if (!state->has_variant || state->variant_is_bound == overridden)
        return;
    state->variant_is_bound = overridden;
    if (state->pipeline) {
        recording->overrides->next.CmdBindPipeline(recording->handle,
                                                   VK_PIPELINE_BIND_POINT_GRAPHICS,
                                                   overridden ? state->variant : state->pipeline);
        return;
    }
    VkShaderStageFlagBits stages[GG_SHADER_SLOTS];
    VkShaderEXT shaders[GG_SHADER_SLOTS];
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < GG_SHADER_SLOTS; slot++) {
        const struct gg_bound_shader *shader = &state->shaders[slot];
        if (!shader->variant)
            continue;
        stages[count] = 1u << slot;
        shaders[count++] = overridden ? shader->variant : shader->game;
    }
    recording->overrides->next.CmdBindShadersEXT(recording->handle, count, stages, shaders);
}

static void apply_scissors(struct gg_override_recording *recording, bool overridden)
{
    struct gg_draw_state *state = &recording->state;
    const uint32_t wrong =
        used_scissors(state) & (overridden ? ~state->shrunk_scissors : state->shrunk_scissors);
    if (!wrong)
        return;
    state->shrunk_scissors ^= wrong;
    VkRect2D scissors[GG_SCISSOR_LIMIT];
    for (uint32_t i = 0; i < GG_SCISSOR_LIMIT; i++)
        scissors[i] = overridden ? gg_scissor_shrink(state->scissors[i]) : state->scissors[i];
    if (state->traits & GG_TRAIT_DYNAMIC_SCISSOR_COUNT) {
        state->set_counted_scissors(recording->handle, state->scissor_count, scissors);
        return;
    }
    for (uint32_t i = 0; i < GG_SCISSOR_LIMIT; i++) {
        if (wrong >> i & 1)
            recording->overrides->next.CmdSetScissor(recording->handle, i, 1, &scissors[i]);
    }
}

static void apply_lines(struct gg_override_recording *recording, bool overridden)
{
    struct gg_draw_state *state = &recording->state;
    /* A game that fills its polygons need not have set a width. */
    if (overridden && (state->traits & GG_TRAIT_DYNAMIC_LINE_WIDTH))
        recording->overrides->next.CmdSetLineWidth(recording->handle, state->line_width);
    if (!(state->traits & GG_TRAIT_DYNAMIC_POLYGON_MODE) || state->draws_lines == overridden)
        return;
    state->draws_lines = overridden;
    recording->overrides->next.CmdSetPolygonModeEXT(
        recording->handle, overridden ? VK_POLYGON_MODE_LINE : VK_POLYGON_MODE_FILL);
}

void gg_draw_state_apply(struct gg_override_recording *recording, bool overridden)
{
    apply_variant(recording, overridden);
    if (recording->override == GG_OVERRIDE_SCISSOR)
        apply_scissors(recording, overridden);
    else if (recording->override == GG_OVERRIDE_WIREFRAME)
        apply_lines(recording, overridden);
}

/* NULL if the buffer has no override, so that there is nothing to follow. */
static struct gg_override_recording *find_overridden(struct gg_overrides *overrides,
                                                     VkCommandBuffer commands)
{
    struct gg_override_recording *recording = gg_override_recording_of(overrides, commands);
    return recording && recording->override != GG_OVERRIDE_NONE ? recording : NULL;
}

/* Returns the pipeline to bind. Most draws will need the variant, so that saves a second bind. */
static VkPipeline note_pipeline(struct gg_override_recording *recording, VkPipeline handle)
{
    struct gg_draw_state *state = &recording->state;
    const struct gg_pipeline_variants *pipeline =
        gg_map_find(&recording->overrides->pipelines, (uint64_t)handle);
    if (!state->pipeline)
        memset(state->shaders, 0, sizeof state->shaders);
    state->pipeline = handle;
    state->traits = pipeline ? pipeline->traits : GG_TRAIT_UNREADABLE;
    state->variant = pipeline ? pipeline->variants[recording->override] : VK_NULL_HANDLE;
    state->has_variant = state->variant_is_bound = state->variant != VK_NULL_HANDLE;
    return state->has_variant ? state->variant : handle;
}

static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                                VkPipeline pipeline)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = find_overridden(overrides, commands);
    if (recording && point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        pipeline = note_pipeline(recording, pipeline);
    overrides->next.CmdBindPipeline(commands, point, pipeline);
}

/* A pipeline with shader groups has no variants. */
static VKAPI_ATTR void VKAPI_CALL bind_shader_group(VkCommandBuffer commands,
                                                    VkPipelineBindPoint point, VkPipeline pipeline,
                                                    uint32_t group)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = find_overridden(overrides, commands);
    if (recording && point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        note_pipeline(recording, pipeline);
        recording->state.variant_is_bound = false;
    }
    overrides->next.CmdBindPipelineShaderGroupNV(commands, point, pipeline, group);
}

static void note_shader(struct gg_override_recording *recording, VkShaderStageFlagBits stage,
                        VkShaderEXT handle)
{
    struct gg_draw_state *state = &recording->state;
    const int slot = __builtin_ctz(stage);
    if (stage == VK_SHADER_STAGE_COMPUTE_BIT || slot >= GG_SHADER_SLOTS)
        return;
    /* The stages that this call leaves alone must have the game's shaders again. */
    if (!state->pipeline)
        apply_variant(recording, false);
    const struct gg_shader_object *object =
        gg_map_find(&recording->overrides->shaders, (uint64_t)handle);
    state->shaders[slot] =
        object ? (struct gg_bound_shader){handle, object->variants[recording->override],
                                          object->traits}
               : (struct gg_bound_shader){.traits = handle ? GG_TRAIT_UNREADABLE : 0};
    state->pipeline = state->variant = VK_NULL_HANDLE;
    state->variant_is_bound = false;
    state->has_variant =
        state->shaders[__builtin_ctz(VK_SHADER_STAGE_FRAGMENT_BIT)].variant != VK_NULL_HANDLE;
    state->traits = SHADER_OBJECT_TRAITS;
    for (size_t i = 0; i < GG_SHADER_SLOTS; i++)
        state->traits |= state->shaders[i].traits;
}

static VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer commands, uint32_t count,
                                               const VkShaderStageFlagBits *stages,
                                               const VkShaderEXT *shaders)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = find_overridden(overrides, commands);
    for (uint32_t i = 0; recording && i < count; i++)
        note_shader(recording, stages[i], shaders ? shaders[i] : VK_NULL_HANDLE);
    overrides->next.CmdBindShadersEXT(commands, count, stages, shaders);
}

/* Scissors past our limit keep the game's size. */
static void note_scissors(struct gg_draw_state *state, uint32_t first, uint32_t count,
                          const VkRect2D *scissors)
{
    for (uint32_t i = first; i < first + count && i < GG_SCISSOR_LIMIT; i++) {
        state->scissors[i] = scissors[i - first];
        state->known_scissors |= 1u << i;
        state->shrunk_scissors &= ~(1u << i);
    }
}

static VKAPI_ATTR void VKAPI_CALL set_scissors(VkCommandBuffer commands, uint32_t first,
                                               uint32_t count, const VkRect2D *scissors)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = find_overridden(overrides, commands);
    if (recording)
        note_scissors(&recording->state, first, count, scissors);
    overrides->next.CmdSetScissor(commands, first, count, scissors);
}

static void set_counted_with(PFN_vkCmdSetScissorWithCount next, struct gg_overrides *overrides,
                             VkCommandBuffer commands, uint32_t count, const VkRect2D *scissors)
{
    struct gg_override_recording *recording = find_overridden(overrides, commands);
    if (recording) {
        note_scissors(&recording->state, 0, count, scissors);
        recording->state.scissor_count = count <= GG_SCISSOR_LIMIT ? count : 0;
        recording->state.set_counted_scissors = next;
    }
    next(commands, count, scissors);
}

static VKAPI_ATTR void VKAPI_CALL set_counted(VkCommandBuffer commands, uint32_t count,
                                              const VkRect2D *scissors)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    set_counted_with(overrides->next.CmdSetScissorWithCount, overrides, commands, count, scissors);
}

static VKAPI_ATTR void VKAPI_CALL set_counted_ext(VkCommandBuffer commands, uint32_t count,
                                                  const VkRect2D *scissors)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    set_counted_with(overrides->next.CmdSetScissorWithCountEXT, overrides, commands, count,
                     scissors);
}

static VKAPI_ATTR void VKAPI_CALL set_polygon_mode(VkCommandBuffer commands, VkPolygonMode mode)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = find_overridden(overrides, commands);
    if (recording) {
        recording->state.fills = mode == VK_POLYGON_MODE_FILL;
        recording->state.draws_lines = false;
    }
    overrides->next.CmdSetPolygonModeEXT(commands, mode);
}

static VKAPI_ATTR void VKAPI_CALL set_line_width(VkCommandBuffer commands, float width)
{
    struct gg_overrides *overrides = gg_overrides_of(commands);
    struct gg_override_recording *recording = find_overridden(overrides, commands);
    if (recording)
        recording->state.line_width = width;
    overrides->next.CmdSetLineWidth(commands, width);
}

const struct gg_vulkan_hook gg_override_state_hooks[] = {
    GG_HOOK(CmdBindPipeline, bind_pipeline),
    GG_HOOK(CmdBindPipelineShaderGroupNV, bind_shader_group),
    GG_HOOK(CmdBindShadersEXT, bind_shaders),
    GG_HOOK(CmdSetScissor, set_scissors),
    GG_HOOK(CmdSetScissorWithCount, set_counted),
    GG_HOOK(CmdSetScissorWithCountEXT, set_counted_ext),
    GG_HOOK(CmdSetPolygonModeEXT, set_polygon_mode),
    GG_HOOK(CmdSetLineWidth, set_line_width),
    {0},
};
