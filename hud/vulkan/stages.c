#include "hud/vulkan/stages.h"

#include "hud/common/link.h"
#include "hud/vulkan/hooks.h"
#include "hud/vulkan/names.h"
#include "hud/vulkan/overrides/overrides.h"
#include "hud/vulkan/previews/stage.h"
#include "hud/vulkan/queries/queries.h"
#include "hud/vulkan/replay/replay.h"
#include "hud/vulkan/swapchain/views.h"

#include <string.h>

static const struct gg_stage_type *const types[GG_STAGES] = {
    [GG_STAGE_REPLAY] = &gg_replay_stage,

    [GG_STAGE_OVERRIDES] = &gg_overrides_stage,

    [GG_STAGE_PREVIEWS] = &gg_previews_stage,

    [GG_STAGE_NAMES] = &gg_names_stage,
};

void gg_stages_create(struct gg_device_state *device, struct gg_create_info *create_info)
{
    for (size_t i = 0; i < GG_STAGES; i++) {
        if (types[i] && gg_link_wants(types[i]->features))
            device->stages[i] = types[i]->create(device, create_info);
    }
}

void gg_stages_start(struct gg_device_state *device, bool has_additions)
{
    for (size_t i = GG_STAGES; i-- > 0;) {
        if (device->stages[i])
            types[i]->start(device->stages[i], has_additions);
    }
}

void gg_stages_stop(struct gg_device_state *device)
{
    for (size_t i = 0; i < GG_STAGES; i++) {
        if (device->stages[i] && types[i]->stop)
            types[i]->stop(device->stages[i]);
    }
}

void gg_stages_destroy(struct gg_device_state *device)
{
    for (size_t i = 0; i < GG_STAGES; i++) {
        if (device->stages[i])
            types[i]->destroy(device->stages[i]);
    }
}

PFN_vkVoidFunction gg_find_hook(const struct gg_vulkan_hook *hooks, const char *name)
{
    while (hooks->name && strcmp(hooks->name, name) != 0)
        hooks++;
    return hooks->function;
}

static PFN_vkVoidFunction find_measuring_hook(const struct gg_device_state *device,
                                              const char *name)
{
    const bool captures = device->queries && (device->queries->features & GG_FEATURE_CAPTURE);
    const struct {
        const struct gg_vulkan_hook *hooks;
        bool wanted;
    } tables[] = {
        {gg_device_hooks, true},
        {gg_submit_hooks, device->linked},
        {gg_present_hooks, device->linked},
        {gg_swapchain_hooks, device->linked},
        {gg_swapchain_view_hooks, device->has_imageless_framebuffers},
        {gg_frame_generation_hooks, device->linked},
        {gg_timed_call_hooks, device->linked},
        {gg_present_timing_hooks, device->linked},
        {gg_google_timing_hooks, device->linked},
        {gg_present_wait_hooks, device->linked},
        {gg_lifetime_hooks, device->queries},
        {gg_game_object_hooks, device->queries},
        {gg_command_hooks, device->queries},
        {gg_draw_hooks, captures},
        {gg_transfer_hooks, captures},
        {gg_label_hooks, captures},
    };
    PFN_vkVoidFunction hook = NULL;
    for (size_t i = 0; !hook && i < GG_COUNT(tables); i++)
        hook = tables[i].wanted ? gg_find_hook(tables[i].hooks, name) : NULL;
    return hook;
}

static PFN_vkVoidFunction find_from(const struct gg_device_state *device, size_t first_stage,
                                    const char *name, PFN_vkVoidFunction next)
{
    if (!next)
        return NULL;
    PFN_vkVoidFunction hook = find_measuring_hook(device, name);
    for (size_t i = GG_STAGES; i-- > first_stage;) {
        next = hook ? hook : next;
        hook = device->stages[i] ? types[i]->find_hook(device->stages[i], name, next) : NULL;
    }
    return hook ? hook : next;
}

PFN_vkVoidFunction gg_stages_find(const struct gg_device_state *device, const char *name)
{
    return find_from(device, 0, name, device->vk.GetDeviceProcAddr(device->handle, name));
}

PFN_vkVoidFunction gg_stages_wrap(const struct gg_device_state *device, const char *name,
                                  PFN_vkVoidFunction function)
{
    return find_from(device, 0, name, function);
}

PFN_vkVoidFunction gg_stage_find_next(const struct gg_device_state *device, enum gg_stage stage,
                                      const char *name)
{
    return find_from(device, stage + 1, name, device->vk.GetDeviceProcAddr(device->handle, name));
}
