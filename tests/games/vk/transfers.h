/* Every copy, blit, clear and resolve of Vulkan 1.0, and with gpu->submit2 their second versions.
 * The blit, to the large image "atlas", takes by far the longest. */
#pragma once

#include "tests/games/vk/gpu.h"

enum transfer_image {
    ATLAS,
    TILE,  /* has no name, but may have the handle of a destroyed image that had one */
    EDGES, /* multisampled */
    DEPTH,
    TRANSFER_IMAGES
};

struct transfers {
    const struct gpu *gpu;
    VkImage images[TRANSFER_IMAGES];
    VkDeviceMemory memories[TRANSFER_IMAGES];
    struct buffer staging, spare;
};

void transfers_init(struct transfers *transfers, const struct gpu *gpu);
void transfers_finish(const struct transfers *transfers);
void transfers_record(const struct transfers *transfers, VkCommandBuffer commands);
