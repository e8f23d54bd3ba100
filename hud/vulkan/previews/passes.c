/* Finds the targets of a pass, in a render pass object or in dynamic rendering. */
#include "hud/vulkan/previews/targets.h"

#include <stdlib.h>

/* A render pass with more attachments gets no previews. */
#define MAX_ATTACHMENTS 64u

struct render_pass {
    struct gg_map_entry entry;
    /* A compatible render pass that stores what the game's discards, or null. */
    VkRenderPass storing;
    struct gg_pass_targets targets; /* without their views */
    struct {
        uint32_t drawn, resolved;
    } indexes[GG_MAX_TARGETS]; /* of the framebuffer's attachments */
};

struct framebuffer {
    struct gg_map_entry entry;
    uint32_t count;
    VkImageView views[];
};

/* What we need of either version of an attachment's description. */
struct attachment {
    VkAttachmentDescriptionFlags flags;
    VkAttachmentLoadOp load;
    VkAttachmentStoreOp store;
    VkImageLayout layout;
};

static bool is_read_only(VkImageLayout layout)
{
    return layout == VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL ||
           layout == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL ||
           layout == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL ||
           layout == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
}

/* VK_ATTACHMENT_STORE_OP_NONE keeps what the pass found, and is for targets that it only reads. If
 * the pass does not load one either, its memory may belong to another image just then. */
static bool is_stored(VkAttachmentLoadOp load, VkAttachmentStoreOp store)
{
    return store == VK_ATTACHMENT_STORE_OP_STORE ||
           (store == VK_ATTACHMENT_STORE_OP_NONE && load == VK_ATTACHMENT_LOAD_OP_LOAD);
}

static uint32_t first_view(uint32_t view_mask)
{
    return view_mask ? (uint32_t)__builtin_ctz(view_mask) : 0;
}

/* One use of an attachment by a subpass. */
struct use {
    enum gg_preview_aspect aspect;
    uint32_t slot, drawn, resolved, view_mask;
    VkImageLayout layout;
};

static void add_use(struct render_pass *pass, struct use use)
{
    struct gg_pass_targets *targets = &pass->targets;
    uint32_t i = 0, attachment = use.slot;
    /* Later subpasses reuse the slots, so their new targets are numbered on. */
    for (; i < targets->count && pass->indexes[i].drawn != use.drawn; i++) {
        if (targets->items[i].aspect == use.aspect)
            attachment = GG_MAX(attachment, targets->items[i].attachment + 1);
    }
    if (use.drawn == VK_ATTACHMENT_UNUSED || i == GG_MAX_TARGETS)
        return;
    if (i == targets->count) {
        targets->items[targets->count++] = (struct gg_target){.aspect = use.aspect,
                                                              .attachment = attachment,
                                                              .layer = first_view(use.view_mask),
                                                              .drawn.is_read_only = true};
    }
    targets->items[i].drawn.is_read_only &= is_read_only(use.layout);
    pass->indexes[i].drawn = use.drawn;
    pass->indexes[i].resolved = use.resolved;
}

#define ADD_USES(pass, subpass, depth_resolve, view_mask)                                          \
    for (uint32_t slot = 0; slot < (subpass)->colorAttachmentCount; slot++) {                      \
        add_use(pass, (struct use){GG_ASPECT_COLOUR, slot,                                         \
                                   (subpass)->pColorAttachments[slot].attachment,                  \
                                   (subpass)->pResolveAttachments                                  \
                                       ? (subpass)->pResolveAttachments[slot].attachment           \
                                       : VK_ATTACHMENT_UNUSED,                                     \
                                   view_mask, (subpass)->pColorAttachments[slot].layout});         \
    }                                                                                              \
    if ((subpass)->pDepthStencilAttachment) {                                                      \
        add_use(pass, (struct use){GG_ASPECT_DEPTH, 0,                                             \
                                   (subpass)->pDepthStencilAttachment->attachment, depth_resolve,  \
                                   view_mask, (subpass)->pDepthStencilAttachment->layout});        \
    }

static void add_subpasses(struct render_pass *pass, const VkRenderPassCreateInfo *info)
{
    const VkRenderPassMultiviewCreateInfo *views =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        const uint32_t view_mask = views && views->subpassCount ? views->pViewMasks[i] : 0;
        ADD_USES(pass, &info->pSubpasses[i], VK_ATTACHMENT_UNUSED, view_mask)
    }
}

static void add_subpasses2(struct render_pass *pass, const VkRenderPassCreateInfo2 *info)
{
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        const VkSubpassDescription2 *subpass = &info->pSubpasses[i];
        const VkSubpassDescriptionDepthStencilResolve *depth = gg_find_in_chain(
            subpass->pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
        const uint32_t resolved =
            depth && depth->depthResolveMode && depth->pDepthStencilResolveAttachment
                ? depth->pDepthStencilResolveAttachment->attachment
                : VK_ATTACHMENT_UNUSED;
        ADD_USES(pass, subpass, resolved, subpass->viewMask)
    }
}

/* Makes the pass store each attachment that a picture is read from. True if that changed any. */
static bool store_targets(const struct render_pass *pass, struct attachment *attachments)
{
    bool changed = false;
    for (uint32_t i = 0; i < pass->targets.count; i++) {
        const uint32_t resolved = pass->indexes[i].resolved;
        struct attachment *read =
            &attachments[resolved == VK_ATTACHMENT_UNUSED ? pass->indexes[i].drawn : resolved];
        if (read->store == VK_ATTACHMENT_STORE_OP_DONT_CARE &&
            !(read->flags & VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT)) {
            read->store = VK_ATTACHMENT_STORE_OP_STORE;
            changed = true;
        }
    }
    return changed;
}

static void set_state(struct gg_target_state *state, const struct attachment *attachments,
                      uint32_t index)
{
    if (index == VK_ATTACHMENT_UNUSED)
        return;
    const struct attachment *attachment = &attachments[index];
    state->layout = attachment->layout;
    /* Of attachments that share memory, we do not know which was written last. */
    state->is_stored = is_stored(attachment->load, attachment->store) &&
                       !(attachment->flags & VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT);
}

static void set_states(struct render_pass *pass, const struct attachment *attachments)
{
    for (uint32_t i = 0; i < pass->targets.count; i++) {
        set_state(&pass->targets.items[i].drawn, attachments, pass->indexes[i].drawn);
        set_state(&pass->targets.items[i].resolved, attachments, pass->indexes[i].resolved);
    }
}

static void forget_render_pass(const struct gg_preview_stage *stage, struct render_pass *pass)
{
    if (pass && pass->storing)
        stage->next.DestroyRenderPass(stage->device->handle, pass->storing, NULL);
    free(pass);
}

/* The game's pass is created last, so that it is the one that any feedback structure describes. */
#define CREATE_RENDER_PASS(name, Info, Attachment, add)                                            \
    static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(VkDevice device, const Info *info,           \
                                                      const VkAllocationCallbacks *allocator,      \
                                                      VkRenderPass *created)                       \
    {                                                                                              \
        struct gg_preview_stage *stage = gg_preview_stage_of(device);                              \
        struct render_pass *pass =                                                                 \
            info->attachmentCount <= MAX_ATTACHMENTS ? calloc(1, sizeof *pass) : NULL;             \
        if (!pass)                                                                                 \
            return stage->next.name(device, info, allocator, created);                             \
        struct attachment attachments[MAX_ATTACHMENTS] = {0};                                      \
        Attachment copies[MAX_ATTACHMENTS];                                                        \
        for (uint32_t i = 0; i < info->attachmentCount; i++) {                                     \
            copies[i] = info->pAttachments[i];                                                     \
            attachments[i] = (struct attachment){copies[i].flags, copies[i].loadOp,                \
                                                 copies[i].storeOp, copies[i].finalLayout};        \
        }                                                                                          \
        add(pass, info);                                                                           \
        set_states(pass, attachments);                                                             \
        if (store_targets(pass, attachments)) {                                                    \
            for (uint32_t i = 0; i < info->attachmentCount; i++)                                   \
                copies[i].storeOp = attachments[i].store;                                          \
            Info storing = *info;                                                                  \
            storing.pAttachments = copies;                                                         \
            if (stage->next.name(device, &storing, NULL, &pass->storing) == VK_SUCCESS)            \
                set_states(pass, attachments);                                                     \
            else                                                                                   \
                pass->storing = VK_NULL_HANDLE;                                                    \
        }                                                                                          \
        const VkResult result = stage->next.name(device, info, allocator, created);                \
        if (result == VK_SUCCESS)                                                                  \
            gg_map_add(&stage->render_passes, &pass->entry, (uint64_t)*created);                   \
        else                                                                                       \
            forget_render_pass(stage, pass);                                                       \
        return result;                                                                             \
    }
CREATE_RENDER_PASS(CreateRenderPass, VkRenderPassCreateInfo, VkAttachmentDescription, add_subpasses)
CREATE_RENDER_PASS(CreateRenderPass2, VkRenderPassCreateInfo2, VkAttachmentDescription2,
                   add_subpasses2)
CREATE_RENDER_PASS(CreateRenderPass2KHR, VkRenderPassCreateInfo2, VkAttachmentDescription2,
                   add_subpasses2)

static VKAPI_ATTR void VKAPI_CALL destroy_render_pass(VkDevice device, VkRenderPass pass,
                                                      const VkAllocationCallbacks *allocator)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    forget_render_pass(stage, gg_map_remove(&stage->render_passes, (uint64_t)pass));
    stage->next.DestroyRenderPass(device, pass, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_framebuffer(VkDevice device,
                                                         const VkFramebufferCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkFramebuffer *created)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    const VkResult result = stage->next.CreateFramebuffer(device, info, allocator, created);
    if (result != VK_SUCCESS || (info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT))
        return result;
    struct framebuffer *framebuffer =
        malloc(sizeof *framebuffer + info->attachmentCount * sizeof(VkImageView));
    if (framebuffer) {
        framebuffer->count = info->attachmentCount;
        for (uint32_t i = 0; i < info->attachmentCount; i++)
            framebuffer->views[i] = info->pAttachments[i];
        gg_map_add(&stage->framebuffers, &framebuffer->entry, (uint64_t)*created);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_framebuffer(VkDevice device, VkFramebuffer framebuffer,
                                                      const VkAllocationCallbacks *allocator)
{
    struct gg_preview_stage *stage = gg_preview_stage_of(device);
    free(gg_map_remove(&stage->framebuffers, (uint64_t)framebuffer));
    stage->next.DestroyFramebuffer(device, framebuffer, allocator);
}

VkRenderPass gg_targets_of_render_pass(struct gg_preview_stage *stage,
                                       const VkRenderPassBeginInfo *info,
                                       struct gg_pass_targets *targets)
{
    const struct render_pass *pass = gg_map_find(&stage->render_passes, (uint64_t)info->renderPass);
    const struct framebuffer *framebuffer =
        gg_map_find(&stage->framebuffers, (uint64_t)info->framebuffer);
    const VkRenderPassAttachmentBeginInfo *imageless =
        gg_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    targets->count = 0;
    if (!pass || (!framebuffer && !imageless))
        return info->renderPass;
    const VkImageView *views = framebuffer ? framebuffer->views : imageless->pAttachments;
    const uint32_t count = framebuffer ? framebuffer->count : imageless->attachmentCount;
    *targets = pass->targets;
    for (uint32_t i = 0; i < targets->count; i++) {
        if (pass->indexes[i].drawn < count)
            targets->items[i].drawn.view = views[pass->indexes[i].drawn];
        if (pass->indexes[i].resolved < count)
            targets->items[i].resolved.view = views[pass->indexes[i].resolved];
    }
    return pass->storing ? pass->storing : info->renderPass;
}

static void add_attachment(struct gg_pass_targets *targets, const VkRenderingInfo *info,
                           VkRenderingAttachmentInfo *attachment, struct gg_target target)
{
    if (!attachment->imageView)
        return;
    if (attachment->resolveMode) {
        target.resolved = (struct gg_target_state){attachment->resolveImageView,
                                                   attachment->resolveImageLayout, true, false};
    }
    /* The parts of a suspended pass must match, and others may be recorded without previews. */
    if (attachment->storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE && !target.resolved.view &&
        !(info->flags & VK_RENDERING_RESUMING_BIT))
        attachment->storeOp = VK_ATTACHMENT_STORE_OP_STORE;
    target.layer = first_view(info->viewMask);
    target.drawn = (struct gg_target_state){attachment->imageView, attachment->imageLayout,
                                            is_stored(attachment->loadOp, attachment->storeOp),
                                            is_read_only(attachment->imageLayout) ||
                                                attachment->storeOp == VK_ATTACHMENT_STORE_OP_NONE};
    targets->items[targets->count++] = target;
}

const VkRenderingInfo *gg_targets_of_rendering(const VkRenderingInfo *info,
                                               struct gg_rendering_copy *copy,
                                               struct gg_pass_targets *targets)
{
    targets->count = 0;
    if ((info->flags & VK_RENDERING_SUSPENDING_BIT) ||
        info->colorAttachmentCount > GG_COUNT(copy->colours))
        return info;
    copy->info = *info;
    copy->info.pColorAttachments = copy->colours;
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        copy->colours[i] = info->pColorAttachments[i];
        add_attachment(targets, info, &copy->colours[i],
                       (struct gg_target){.aspect = GG_ASPECT_COLOUR, .attachment = i});
    }
    if (info->pDepthAttachment) {
        copy->depth = *info->pDepthAttachment;
        copy->info.pDepthAttachment = &copy->depth;
        add_attachment(targets, info, &copy->depth, (struct gg_target){.aspect = GG_ASPECT_DEPTH});
    }
    return &copy->info;
}

const struct gg_vulkan_hook gg_preview_render_pass_hooks[] = {
    GG_HOOK(CreateRenderPass, hook_CreateRenderPass),
    GG_HOOK(CreateRenderPass2, hook_CreateRenderPass2),
    GG_HOOK(CreateRenderPass2KHR, hook_CreateRenderPass2KHR),
    GG_HOOK(DestroyRenderPass, destroy_render_pass),
    GG_HOOK(CreateFramebuffer, create_framebuffer),
    GG_HOOK(DestroyFramebuffer, destroy_framebuffer),
    {0},
};
