/* The start of a pass. Decides whether its draws are spared, and clears a window that they would no
 * longer cover: it would show an old frame, with our HUD in it. */
#include "hud/vulkan/overrides/recording.h"

#include <stdlib.h>
#include <string.h>

enum {
    ATTACHMENT_LIMIT = 32 /* a pass with more is not made to clear */
};

static const VkClearValue black = {.color.float32 = {0, 0, 0, 1}};

/* A compatible render pass that clears the attachment which may be the window. */
struct clearing_pass {
    struct gg_map_entry entry;
    VkRenderPass handle;
    uint32_t attachment;
    VkAttachmentLoadOp load; /* the game's */
};

/* A pass that loads the window may add to a wireframe, or to what an earlier pass has cleared. */
static bool must_clear(const struct gg_override_recording *recording, VkAttachmentLoadOp load)
{
    const bool hides_all =
        recording->override == GG_OVERRIDE_NO_DRAWS || recording->override == GG_OVERRIDE_SCISSOR;
    if (load == VK_ATTACHMENT_LOAD_OP_DONT_CARE)
        return hides_all || recording->override == GG_OVERRIDE_WIREFRAME;
    return load != VK_ATTACHMENT_LOAD_OP_CLEAR && hides_all && !recording->had_window;
}

/* Drops the targets of the pass before, unless it had draws. */
static void open_pass(struct gg_override_recording *recording)
{
    recording->targets.count = recording->drawn_targets;
}

static void judge_pass(struct gg_override_recording *recording)
{
    const size_t count = recording->targets.count - recording->drawn_targets;
    const uint32_t *targets = count ? &recording->targets.items[recording->drawn_targets] : NULL;
    recording->spares_pass = recording->override != GG_OVERRIDE_NONE &&
                             !gg_targets_are_redrawn(recording->overrides, targets, count);
    for (size_t i = 0; i < count; i++)
        recording->had_window |= targets[i] == GG_TARGET_WINDOW;
}

static void add_view(struct gg_override_recording *recording, VkImageView view)
{
    if (view)
        gg_target_list_add(&recording->targets, gg_target_of_view(recording->overrides, view));
}

static void add_framebuffer(struct gg_override_recording *recording, VkFramebuffer handle)
{
    const struct gg_framebuffer_targets *framebuffer =
        gg_map_find(&recording->overrides->framebuffers, (uint64_t)handle);
    for (uint32_t i = 0; framebuffer && i < framebuffer->count; i++)
        gg_target_list_add(&recording->targets, framebuffer->targets[i]);
}

void gg_override_inherit_pass(struct gg_override_recording *recording,
                              const VkCommandBufferInheritanceInfo *inherited)
{
    if (inherited->renderPass)
        add_framebuffer(recording, inherited->framebuffer);
    judge_pass(recording);
}

struct pass_copy {
    VkRenderPassBeginInfo info;
    VkClearValue values[ATTACHMENT_LIMIT];
};

static const VkRenderPassBeginInfo *begin_pass(struct gg_override_recording *recording,
                                               const VkRenderPassBeginInfo *info,
                                               struct pass_copy *copy)
{
    open_pass(recording);
    add_framebuffer(recording, info->framebuffer);
    const VkRenderPassAttachmentBeginInfo *imageless =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    for (uint32_t i = 0; imageless && i < imageless->attachmentCount; i++)
        add_view(recording, imageless->pAttachments[i]);

    const struct clearing_pass *pass =
        gg_map_find(&recording->overrides->render_passes, (uint64_t)info->renderPass);
    const size_t place = pass ? recording->drawn_targets + pass->attachment : SIZE_MAX;
    const bool clears = pass && place < recording->targets.count &&
                        recording->targets.items[place] == GG_TARGET_WINDOW &&
                        must_clear(recording, pass->load);
    judge_pass(recording);
    if (!clears)
        return info;
    *copy = (struct pass_copy){.info = *info};
    const uint32_t given = GG_MIN(info->clearValueCount, ATTACHMENT_LIMIT);
    for (uint32_t i = 0; info->pClearValues && i < given; i++)
        copy->values[i] = info->pClearValues[i];
    copy->values[pass->attachment] = black;
    copy->info.renderPass = pass->handle;
    copy->info.clearValueCount = GG_MAX(given, pass->attachment + 1);
    copy->info.pClearValues = copy->values;
    return &copy->info;
}

struct rendering_copy {
    VkRenderingInfo info;
    VkRenderingAttachmentInfo colours[ATTACHMENT_LIMIT];
};

static void add_attachment(struct gg_override_recording *recording,
                           const VkRenderingAttachmentInfo *attachment)
{
    if (!attachment || !attachment->imageView)
        return;
    add_view(recording, attachment->imageView);
    if (attachment->resolveMode)
        add_view(recording, attachment->resolveImageView);
}

static const VkRenderingInfo *begin_rendering(struct gg_override_recording *recording,
                                              const VkRenderingInfo *info,
                                              struct rendering_copy *copy)
{
    open_pass(recording);
    const VkRenderingAttachmentInfo *colours = info->pColorAttachments;
    const uint32_t count = info->colorAttachmentCount;
    for (uint32_t i = 0; i < count; i++)
        add_attachment(recording, &colours[i]);
    add_attachment(recording, info->pDepthAttachment);
    add_attachment(recording, info->pStencilAttachment);

    /* The parts of a suspended pass must match, and may be recorded under different overrides. */
    const bool clears =
        count > 0 && count <= ATTACHMENT_LIMIT &&
        !(info->flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT)) &&
        must_clear(recording, colours->loadOp) &&
        gg_target_of_view(recording->overrides, colours->imageView) == GG_TARGET_WINDOW;
    judge_pass(recording);
    if (!clears)
        return info;
    copy->info = *info;
    copy->info.pColorAttachments = memcpy(copy->colours, colours, count * sizeof *colours);
    copy->colours->loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    copy->colours->clearValue = black;
    return &copy->info;
}

static VKAPI_ATTR void VKAPI_CALL destroy_render_pass(VkDevice device, VkRenderPass destroyed,
                                                      const VkAllocationCallbacks *allocator)
{
    struct gg_overrides *overrides = gg_overrides_of(device);
    struct clearing_pass *pass = gg_map_remove(&overrides->render_passes, (uint64_t)destroyed);
    if (pass)
        overrides->next.DestroyRenderPass(device, pass->handle, NULL);
    free(pass);
    overrides->next.DestroyRenderPass(device, destroyed, allocator);
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* The window is taken to be the last subpass's first colour attachment. One that is also an input
 * may not be cleared. */
#define CREATE_RENDER_PASS(name, Info, Attachment) \
    static VKAPI_ATTR VkResult VKAPI_CALL hook_##name( \
        VkDevice device, const Info *info, const VkAllocationCallbacks *allocator, \
        VkRenderPass *made) \
    { \
        struct gg_overrides *overrides = gg_overrides_of(device); \
        const VkResult result = overrides->next.name(device, info, allocator, made); \
        const uint32_t last = info->subpassCount - 1, count = info->attachmentCount; \
        if (result != VK_SUCCESS || count > ATTACHMENT_LIMIT || \
            !info->pSubpasses[last].colorAttachmentCount) \
            return result; \
        const uint32_t window = info->pSubpasses[last].pColorAttachments->attachment; \
        bool may_clear = window < count && \
                         info->pAttachments[window].loadOp != VK_ATTACHMENT_LOAD_OP_CLEAR; \
        for (uint32_t i = 0; i <= last; i++) { \
            for (uint32_t k = 0; k < info->pSubpasses[i].inputAttachmentCount; k++) \
                may_clear &= info->pSubpasses[i].pInputAttachments[k].attachment != window; \
        } \
        struct clearing_pass *pass = may_clear ? malloc(sizeof *pass) : NULL; \
        if (!pass) \
            return result; \
        Attachment attachments[ATTACHMENT_LIMIT]; \
        Info changed = *info; \
        memcpy(attachments, info->pAttachments, count * sizeof *attachments); \
        changed.pAttachments = attachments; \
        *pass = (struct clearing_pass){.attachment = window, .load = attachments[window].loadOp}; \
        attachments[window].loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR; \
        if (overrides->next.name(device, &changed, NULL, &pass->handle) == VK_SUCCESS) \
            gg_map_add(&overrides->render_passes, &pass->entry, (uint64_t)*made); \
        else \
            free(pass); \
        return result; \
    }
#define BEGIN_PASS(name, Next) \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkCommandBuffer commands, \
                                                  const VkRenderPassBeginInfo *info, Next next) \
    { \
        struct gg_overrides *overrides = gg_overrides_of(commands); \
        struct gg_override_recording *recording = gg_override_recording_of(overrides, commands); \
        struct pass_copy copy; \
        overrides->next.name(commands, recording ? begin_pass(recording, info, &copy) : info, \
                             next); \
    }
#define BEGIN_RENDERING(name) \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkCommandBuffer commands, \
                                                  const VkRenderingInfo *info) \
    { \
        struct gg_overrides *overrides = gg_overrides_of(commands); \
        struct gg_override_recording *recording = gg_override_recording_of(overrides, commands); \
        struct rendering_copy copy; \
        overrides->next.name(commands, \
                             recording ? begin_rendering(recording, info, &copy) : info); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

CREATE_RENDER_PASS(CreateRenderPass, VkRenderPassCreateInfo, VkAttachmentDescription)
CREATE_RENDER_PASS(CreateRenderPass2, VkRenderPassCreateInfo2, VkAttachmentDescription2)
CREATE_RENDER_PASS(CreateRenderPass2KHR, VkRenderPassCreateInfo2, VkAttachmentDescription2)
BEGIN_PASS(CmdBeginRenderPass, VkSubpassContents)
BEGIN_PASS(CmdBeginRenderPass2, const VkSubpassBeginInfo *)
BEGIN_PASS(CmdBeginRenderPass2KHR, const VkSubpassBeginInfo *)
BEGIN_RENDERING(CmdBeginRendering)
BEGIN_RENDERING(CmdBeginRenderingKHR)

#define ROW(name) GG_HOOK(name, hook_##name)
const struct gg_vulkan_hook gg_override_pass_hooks[] = {
    ROW(CreateRenderPass), ROW(CreateRenderPass2), ROW(CreateRenderPass2KHR),
    ROW(CmdBeginRenderPass), ROW(CmdBeginRenderPass2), ROW(CmdBeginRenderPass2KHR),
    ROW(CmdBeginRendering), ROW(CmdBeginRenderingKHR),
    GG_HOOK(DestroyRenderPass, destroy_render_pass),
    {0},
};
/* clang-format on */
