#include "tests/games/targets/pass.h"

#include <stdlib.h>

/* Declares `role`. */
#define EACH_TARGET(pass)                                                                          \
    for (unsigned role = 0; role < TARGETS; role++)                                                \
        if ((pass)->targets[role].image)

static VkAttachmentLoadOp load_op(const struct pass *pass, bool loads)
{
    return loads || pass->settings.noise ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR;
}

static VkAttachmentStoreOp store_op(const struct pass *pass, unsigned role)
{
    return pass->settings.discard && is_drawn(role) ? VK_ATTACHMENT_STORE_OP_DONT_CARE
                                                    : VK_ATTACHMENT_STORE_OP_STORE;
}

static uint32_t view_mask(const struct pass *pass)
{
    return pass->settings.multiview ? 2 : 0;
}

/* Both versions of the structures have these members. */
#define DESCRIBE_RENDER_PASS(attachments, references, subpass, info)                               \
    EACH_TARGET (pass) {                                                                           \
        const struct target *target = &pass->targets[role];                                        \
        const uint32_t index = (info).attachmentCount++;                                           \
        (attachments)[index].format = target->format;                                              \
        (attachments)[index].samples = target->info.samples;                                       \
        (attachments)[index].loadOp = load_op(pass, loads);                                        \
        (attachments)[index].storeOp = store_op(pass, role);                                       \
        (attachments)[index].initialLayout = (attachments)[index].finalLayout = target->layout;    \
        (references)[role].attachment = index;                                                     \
        (references)[role].layout = target->layout;                                                \
    }                                                                                              \
    (subpass).colorAttachmentCount = pass->settings.colour != 0;                                   \
    (subpass).pColorAttachments = &(references)[COLOUR];                                           \
    (subpass).pDepthStencilAttachment = pass->settings.depth ? &(references)[DEPTH] : NULL;        \
    (subpass).pResolveAttachments = pass->settings.resolve ? &(references)[RESOLVED] : NULL;       \
    (info).pAttachments = attachments;                                                             \
    (info).subpassCount = 1 + pass->settings.subpasses;                                            \
    (info).pSubpasses = &(subpass)

static void create_render_pass(struct pass *pass, bool loads)
{
    VkAttachmentDescription attachments[TARGETS] = {0};
    VkAttachmentReference references[TARGETS];
    VkSubpassDescription subpasses[2] = {0};
    const uint32_t mask = view_mask(pass);
    VkRenderPassMultiviewCreateInfo views = {VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                             .subpassCount = 1, .pViewMasks = &mask};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .pNext = mask ? &views : NULL};
    DESCRIBE_RENDER_PASS(attachments, references, subpasses[0], info);
    MUST(vkCreateRenderPass(pass->gpu->device, &info, NULL, &pass->render_passes[loads]));
}

static void create_render_pass2(struct pass *pass, bool loads)
{
    VkAttachmentDescription2 attachments[TARGETS] = {0};
    VkAttachmentReference2 references[TARGETS] = {0};
    for (size_t i = 0; i < TARGETS; i++) {
        attachments[i].sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2;
        references[i].sType = VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2;
    }
    VkSubpassDescriptionDepthStencilResolve depth = {
        VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE, NULL,
        VK_RESOLVE_MODE_SAMPLE_ZERO_BIT, VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
        &references[RESOLVED_DEPTH]};
    VkSubpassDescription2 subpasses[2] = {{VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                           pass->settings.resolve_depth ? &depth : NULL,
                                           .viewMask = view_mask(pass)},
                                          {.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2}};
    VkRenderPassCreateInfo2 info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2};
    DESCRIBE_RENDER_PASS(attachments, references, subpasses[0], info);
    MUST(vkCreateRenderPass2(pass->gpu->device, &info, NULL, &pass->render_passes[loads]));
}

static uint32_t list_views(const struct pass *pass, VkImageView views[TARGETS])
{
    uint32_t count = 0;
    EACH_TARGET (pass)
        views[count++] = pass->targets[role].view;
    return count;
}

static void create_framebuffer(struct pass *pass)
{
    const struct settings *settings = &pass->settings;
    VkFramebufferAttachmentImageInfo images[TARGETS];
    VkFramebufferAttachmentsCreateInfo imageless = {
        VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, .pAttachmentImageInfos = images};
    EACH_TARGET (pass) {
        const struct target *target = &pass->targets[role];
        images[imageless.attachmentImageInfoCount++] = (VkFramebufferAttachmentImageInfo){
            .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
            .flags = target->info.flags,
            .usage = target->info.usage,
            .width = settings->width,
            .height = settings->height,
            .layerCount = 1 + settings->multiview,
            .viewFormatCount = 1,
            .pViewFormats = &target->format};
    }
    VkImageView views[TARGETS];
    VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .pNext = pass->api == IMAGELESS ? &imageless : NULL,
        .flags = pass->api == IMAGELESS ? VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT : 0,
        .renderPass = pass->render_passes[0],
        .attachmentCount = list_views(pass, views),
        .pAttachments = pass->api == IMAGELESS ? NULL : views,
        .width = settings->width,
        .height = settings->height,
        .layers = 1};
    MUST(vkCreateFramebuffer(pass->gpu->device, &info, NULL, &pass->framebuffer));
}

void pass_init(struct pass *pass)
{
    const struct settings *settings = &pass->settings;
    const bool has[TARGETS] = {settings->colour, settings->depth, settings->resolve,
                               settings->resolve_depth};
    for (unsigned role = 0; role < TARGETS; role++) {
        if (has[role])
            target_init(&pass->targets[role], pass, role);
    }
    /* Room for two targets of four bytes a texel, or one of eight. */
    const size_t words = (size_t)settings->width * settings->height * 2;
    pass->texels = gpu_create_buffer(pass->gpu, words * 4);
    for (size_t i = 0; i < words; i++)
        pass->texels.words[i] = (uint32_t)random() ^ (uint32_t)random() << 16;
    if (pass->api >= DYNAMIC)
        return;
    for (int loads = 0; loads < 2; loads++)
        (pass->api == IMAGELESS ? create_render_pass2 : create_render_pass)(pass, loads);
    create_framebuffer(pass);
}

void pass_finish(const struct pass *pass)
{
    vkDestroyFramebuffer(pass->gpu->device, pass->framebuffer, NULL);
    for (size_t i = 0; i < GG_COUNT(pass->render_passes); i++)
        vkDestroyRenderPass(pass->gpu->device, pass->render_passes[i], NULL);
    for (size_t i = 0; i < TARGETS; i++)
        target_finish(&pass->targets[i], pass->gpu);
    gpu_destroy_buffer(pass->gpu, &pass->texels);
}

enum paint {
    BACKGROUND,
    TOP_LEFT,
    TOP_RIGHT,
    OVERWRITTEN
};

static VkClearValue value_of(const struct pass *pass, unsigned role, enum paint paint)
{
    static const float colours[][3] = {{0.2F, 0.4F, 0.6F}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    static const float depths[] = {1, 0.25F, 0.5F, 0};
    if (is_depth(role))
        return (VkClearValue){.depthStencil = {depths[paint], 0xa5}};
    VkClearValue value = {0}; /* alpha stays 0, which must hide nothing */
    for (size_t i = 0; i < 3; i++) {
        const float level = colours[paint][i];
        if (pass->settings.integer)
            value.color.uint32[i] = (uint32_t)(level * 100 + 0.5F);
        else
            value.color.float32[i] = level * (paint == TOP_LEFT ? (float)pass->settings.bright : 1);
    }
    return value;
}

static void begin_rendering(const struct pass *pass, VkCommandBuffer commands, bool loads,
                            VkRenderingFlags flags)
{
    const struct settings *settings = &pass->settings;
    VkRenderingAttachmentInfo attachments[TARGETS] = {0};
    EACH_TARGET (pass) {
        attachments[role] =
            (VkRenderingAttachmentInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = pass->targets[role].view,
                                        .imageLayout = pass->targets[role].layout,
                                        .loadOp = load_op(pass, loads),
                                        .storeOp = store_op(pass, role),
                                        .clearValue = value_of(pass, role, BACKGROUND)};
    }
    if (settings->resolve) {
        attachments[COLOUR].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
        attachments[COLOUR].resolveImageView = pass->targets[RESOLVED].view;
        attachments[COLOUR].resolveImageLayout = pass->targets[RESOLVED].layout;
    }
    if (settings->resolve_depth) {
        attachments[DEPTH].resolveMode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
        attachments[DEPTH].resolveImageView = pass->targets[RESOLVED_DEPTH].view;
        attachments[DEPTH].resolveImageLayout = pass->targets[RESOLVED_DEPTH].layout;
    }
    VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .flags = flags,
                            .renderArea.extent = {settings->width, settings->height},
                            .layerCount = 1,
                            .viewMask = view_mask(pass),
                            .colorAttachmentCount = settings->colour != 0,
                            .pColorAttachments = &attachments[COLOUR],
                            .pDepthAttachment = settings->depth ? &attachments[DEPTH] : NULL};
    vkCmdBeginRendering(commands, &info);
}

static void begin(const struct pass *pass, VkCommandBuffer commands, bool loads,
                  VkRenderingFlags flags)
{
    if (pass->api >= DYNAMIC) {
        begin_rendering(pass, commands, loads, flags);
        return;
    }
    VkImageView views[TARGETS];
    VkRenderPassAttachmentBeginInfo imageless = {
        VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, NULL, list_views(pass, views), views};
    VkClearValue values[TARGETS];
    VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .pNext = pass->api == IMAGELESS ? &imageless : NULL,
        .renderPass = pass->render_passes[loads],
        .framebuffer = pass->framebuffer,
        .renderArea.extent = {pass->settings.width, pass->settings.height},
        .pClearValues = values};
    EACH_TARGET (pass)
        values[info.clearValueCount++] = value_of(pass, role, BACKGROUND);
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
}

static void end(const struct pass *pass, VkCommandBuffer commands)
{
    if (pass->settings.subpasses && pass->api < DYNAMIC)
        vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    (pass->api >= DYNAMIC ? vkCmdEndRendering : vkCmdEndRenderPass)(commands);
}

/* OVERWRITTEN is the bottom right quarter. */
static void paint_quarter(const struct pass *pass, VkCommandBuffer commands, enum paint paint)
{
    const VkExtent2D half = {pass->settings.width / 2, pass->settings.height / 2};
    const VkClearRect rect = {{{paint == TOP_LEFT ? 0 : (int32_t)half.width,
                                paint == OVERWRITTEN ? (int32_t)half.height : 0},
                               half},
                              .layerCount = 1};
    EACH_TARGET (pass) {
        const VkClearAttachment clear = {role == DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                       : VK_IMAGE_ASPECT_COLOR_BIT,
                                         0, value_of(pass, role, paint)};
        if (is_drawn(role))
            vkCmdClearAttachments(commands, 1, &clear, 1, &rect);
    }
}

static VkBufferImageCopy region_of(const struct pass *pass, unsigned role, VkDeviceSize offset)
{
    return (VkBufferImageCopy){
        .bufferOffset = offset,
        .imageSubresource = {role == DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
                             .layerCount = 1},
        .imageExtent = {pass->settings.width, pass->settings.height, 1}};
}

static void prepare_target(const struct pass *pass, VkCommandBuffer commands, unsigned role)
{
    const struct target *target = &pass->targets[role];
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
    if (pass->settings.noise) {
        const VkBufferImageCopy region = region_of(pass, role, 0);
        layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
        target_change_layout(target, commands, VK_IMAGE_LAYOUT_UNDEFINED, layout);
        vkCmdCopyBufferToImage(commands, pass->texels.handle, target->image, layout, 1, &region);
    }
    target_change_layout(target, commands, layout, target->layout);
}

static void read_back(const struct pass *pass, VkCommandBuffer commands, unsigned role)
{
    const struct target *target = &pass->targets[role];
    const VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    const VkBufferImageCopy region = region_of(
        pass, role, (VkDeviceSize)role * pass->settings.width * pass->settings.height * 4);
    target_change_layout(target, commands, target->layout, layout);
    vkCmdCopyImageToBuffer(commands, target->image, layout, pass->texels.handle, 1, &region);
    commands_barrier(commands);
}

static void record_painting(const struct pass *pass, VkCommandBuffer commands)
{
    const bool splits = pass->api == SUSPENDED;
    begin(pass, commands, false, splits ? VK_RENDERING_SUSPENDING_BIT : 0);
    paint_quarter(pass, commands, TOP_LEFT);
    if (splits) {
        end(pass, commands);
        begin(pass, commands, false, VK_RENDERING_RESUMING_BIT);
    }
    paint_quarter(pass, commands, TOP_RIGHT);
    end(pass, commands);
    commands_barrier(commands);
    begin(pass, commands, true, 0);
    paint_quarter(pass, commands, OVERWRITTEN);
    end(pass, commands);
}

void pass_record(const struct pass *pass, VkCommandBuffer commands)
{
    EACH_TARGET (pass)
        prepare_target(pass, commands, role);
    if (!pass->settings.noise)
        record_painting(pass, commands);
    for (uint32_t i = 0; i < pass->settings.noise; i++) {
        begin(pass, commands, true, 0);
        end(pass, commands);
        commands_barrier(commands);
    }
    EACH_TARGET (pass) {
        if (pass->settings.check)
            read_back(pass, commands, role);
    }
}
