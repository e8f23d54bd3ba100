#include "hud/vulkan/previews/take.h"

#include "hud/common/capture.h"
#include "hud/common/frame.h"
#include "hud/vulkan/names.h"
#include "hud/vulkan/previews/copy.h"
#include "hud/vulkan/queries/recording.h"

#include <stdio.h>
#include <stdlib.h>

/* A frame's pictures are sized to take this much. If the frame has more targets than the one
 * before, each further OVERDRAFT halves their sides, which keeps them in GG_PREVIEW_BYTE_LIMIT. */
#define BUDGET (GG_PREVIEW_BYTE_LIMIT / 2)
#define OVERDRAFT (GG_PREVIEW_BYTE_LIMIT / 12)
#define SMALLEST_EDGE 16u

struct preview {
    struct gg_node_payload payload;
    struct gg_preview description;
    struct gg_preview_copy copy;
};

static VkExtent2D fit(VkExtent2D size, uint32_t edge)
{
    const uint32_t longer = GG_MAX(edge, GG_MAX(size.width, size.height));
    return (VkExtent2D){GG_MAX(1, (size.width * edge + longer / 2) / longer),
                        GG_MAX(1, (size.height * edge + longer / 2) / longer)};
}

static uint32_t bytes_of(VkExtent2D size, const struct gg_target_format *format)
{
    return size.width * size.height * gg_texel_size(format->picture->texels);
}

void gg_previews_count(struct gg_preview_stage *stage, const struct gg_pass_targets *targets)
{
    uint64_t demand = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        const struct gg_target_view *view =
            gg_target_view_find(stage, targets->items[i].drawn.view);
        const struct gg_target_format *format = view ? gg_target_format_find(view->format) : NULL;
        demand += format ? bytes_of(fit(view->size, GG_PREVIEW_EDGE), format) : 0;
    }
    struct gg_preview_budget *budget = &stage->budget;
    pthread_mutex_lock(&stage->lock);
    const uint32_t frame = gg_frame_number();
    if (frame != budget->frame)
        *budget = (struct gg_preview_budget){.frame = frame, .previous_demand = budget->demand};
    budget->demand += demand;
    pthread_mutex_unlock(&stage->lock);
}

static VkExtent2D choose_size(struct gg_preview_stage *stage, VkExtent2D target,
                              const struct gg_target_format *format)
{
    struct gg_preview_budget *budget = &stage->budget;
    pthread_mutex_lock(&stage->lock);
    uint32_t edge = GG_PREVIEW_EDGE;
    while (edge > SMALLEST_EDGE && budget->previous_demand * edge * edge >
                                       (uint64_t)BUDGET * GG_PREVIEW_EDGE * GG_PREVIEW_EDGE)
        edge -= 8;
    for (uint64_t allowed = BUDGET + OVERDRAFT; budget->spent > allowed; allowed += OVERDRAFT)
        edge = GG_MAX(edge / 2, SMALLEST_EDGE);
    const VkExtent2D size = fit(target, edge);
    budget->spent += bytes_of(size, format);
    pthread_mutex_unlock(&stage->lock);
    return size;
}

static void fill(struct gg_node_payload *payload, uint32_t request, struct gg_capture_node *node)
{
    const struct preview *preview = (const struct preview *)payload;
    struct gg_preview sent = preview->description;
    const void *texels = sent.problem ? NULL : gg_preview_copy_texels(&preview->copy);
    float *depths = NULL;
    if (texels && sent.aspect == GG_ASPECT_DEPTH) {
        const size_t count = (size_t)sent.picture_width * sent.picture_height;
        if ((depths = malloc(count * sizeof *depths)))
            gg_target_format_decode_depth(preview->copy.format, texels, count, depths);
        else
            sent.problem = GG_PREVIEW_RESOURCES;
        texels = depths;
    }
    node->details[0] = gg_capture_send_preview(request, &sent, texels);
    free(depths);
}

static void destroy(struct gg_node_payload *payload)
{
    struct preview *preview = (struct preview *)payload;
    gg_preview_copy_release(&preview->copy);
    free(preview);
}

static void describe(struct gg_preview *description, const struct gg_device_state *device,
                     const struct gg_target *target, const struct gg_target_view *view)
{
    const struct gg_target_format *format = gg_target_format_find(view->format);
    *description = (struct gg_preview){.aspect = (uint8_t)target->aspect,
                                       .attachment = (uint8_t)target->attachment,
                                       .width = view->size.width,
                                       .height = view->size.height,
                                       .layers = view->layers,
                                       .samples = view->image.samples};
    if (format)
        snprintf(description->format, sizeof description->format, "%s", format->name);
    else
        snprintf(description->format, sizeof description->format, "VkFormat %d", view->format);
    gg_object_name(device, VK_OBJECT_TYPE_IMAGE, (uint64_t)view->image.handle, description->name);
    if (!*description->name)
        gg_object_name(device, VK_OBJECT_TYPE_IMAGE_VIEW, (uint64_t)view->handle,
                       description->name);
}

static enum gg_preview_problem plan_copy(struct preview *preview,
                                         const struct gg_preview_commands *commands,
                                         const struct gg_target *target,
                                         const struct gg_target_state *state)
{
    struct gg_preview_stage *stage = commands->stage;
    const struct gg_target_view *view = gg_target_view_find(stage, state->view);
    if (!view)
        return GG_PREVIEW_UNREADABLE;
    if (!state->is_stored)
        return GG_PREVIEW_DISCARDED;
    /* A driver may copy with draws, which the game's queries would count. */
    if (commands->game_queries)
        return GG_PREVIEW_GAME_STATE;
    struct gg_preview_copy *copy = &preview->copy;
    const enum gg_preview_problem problem =
        gg_preview_copy_plan(copy, stage, view, state, target->layer);
    if (problem)
        return problem;
    const VkExtent2D size = choose_size(stage, view->size, copy->format);
    preview->description.texel_format = (uint8_t)copy->format->picture->texels;
    preview->description.channels = copy->format->channels;
    preview->description.picture_width = size.width;
    preview->description.picture_height = size.height;
    /* Barriers order the uses of scratch space only within a queue. */
    const uint64_t owner = stage->graphics_queues > 1 ? commands->recording : 0;
    return gg_preview_copy_prepare(copy, size, owner) ? GG_PREVIEW_FINE : GG_PREVIEW_RESOURCES;
}

/* NULL if there is nothing to show or to tell. */
static struct preview *create(const struct gg_preview_commands *commands,
                              const struct gg_target *target)
{
    const struct gg_target_view *view = gg_target_view_find(commands->stage, target->drawn.view);
    struct preview *preview =
        view && view->format != VK_FORMAT_S8_UINT ? calloc(1, sizeof *preview) : NULL;
    if (!preview)
        return NULL;
    preview->payload = (struct gg_node_payload){1, fill, destroy};
    describe(&preview->description, commands->stage->device, target, view);
    const struct gg_target_state *state =
        target->resolved.view ? &target->resolved : &target->drawn;
    preview->description.problem = (uint8_t)plan_copy(preview, commands, target, state);
    return preview;
}

void gg_previews_take(const struct gg_preview_commands *commands,
                      const struct gg_pass_targets *targets)
{
    struct gg_command_recording *recording =
        gg_command_recording_find(commands->stage->device->queries, commands->handle);
    if (!targets->count || !recording || !recording->state.level)
        return;
    const struct gg_preview_copy *copies[GG_MAX_TARGETS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        struct preview *preview = create(commands, &targets->items[i]);
        if (!preview)
            continue;
        /* Our commands may refer to the resources only if the recording has kept them alive. */
        preview->payload.references++;
        gg_scope_add_preview(recording, &preview->payload);
        if (preview->payload.references > 1 && !preview->description.problem)
            copies[count++] = &preview->copy;
        gg_node_payload_release(&preview->payload);
    }
    if (!count)
        return;
    gg_scope_begin_own_work(recording);
    for (uint32_t i = 0; i < count; i++)
        gg_preview_copy_record(copies[i], commands->handle);
    gg_scope_end_own_work(recording);
}
