/* The images and buffers that previews are copied through. Each lives only as long as recorded
 * commands refer to it, so a device holds none between captures. */
#pragma once

#include "hud/vulkan/objects.h"

struct gg_preview_stage;

/* A picture passes through these in order. One copy never gets the same resource twice. */
enum gg_preview_resource_kind {
    GG_RESOLVED_IMAGE, /* a multisampled target with one sample; depth also has a view */
    /* Few drivers can scale every depth format, and none scales an image in its view's format.
     * So the rows that the picture shows go through a buffer to an image that can be scaled. */
    GG_ROW_BUFFER,
    GG_ROW_IMAGE,
    GG_SCALED_IMAGE,
    GG_PICTURE_BUFFER, /* mapped; each user gets a part of its own */
    GG_PREVIEW_RESOURCE_KINDS
};

struct gg_preview_need {
    enum gg_preview_resource_kind kind;
    VkFormat format;
    VkExtent2D size;            /* the least, of an image */
    VkDeviceSize bytes;         /* likewise of a buffer */
    uint64_t owner;             /* scratch space is shared only among needs with the same owner */
    VkImageAspectFlags aspects; /* of a GG_RESOLVED_IMAGE */
};

struct gg_preview_resource {
    struct gg_preview_resource *next;
    uint32_t references;
    struct gg_preview_need has;
    VkDeviceSize allocated, used;
    VkImage image;
    VkImageView view;
    struct gg_host_buffer buffer; /* an image uses only its memory */
};

struct gg_preview_resources {
    struct gg_preview_resource *first;
    VkDeviceSize scratch_bytes, picture_bytes;
};

/* NULL if memory, or our share of it, has run out. Sets `*offset` in a GG_PICTURE_BUFFER. */
struct gg_preview_resource *gg_preview_resource_take(struct gg_preview_stage *stage,
                                                     struct gg_preview_need need,
                                                     VkDeviceSize *offset);
/* Accepts NULL. */
void gg_preview_resource_release(struct gg_preview_stage *stage,
                                 struct gg_preview_resource *resource);
