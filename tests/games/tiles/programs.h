/* The shaders of vk-tiles, built in each of the ways that engines build them. */
#pragma once

#include "hud/vulkan/newer-api.h"
#include "tests/games/vk/gpu.h"

enum {
    TILE_SIDE = 32,
    TILES = 10,
    TILE_VERTICES = 12,
    PARTS = 4 /* of a pipeline */
};

/* The words of the command line. With none, pipelines are whole and all their state is static. */
enum {
    SCISSOR = 1 << 0,       /* the scissors are dynamic */
    COUNTED = 1 << 1,       /* so are their number, the polygon mode and the line width */
    LIBRARIES = 1 << 2,     /* pipelines are linked from libraries */
    CHAINED = 1 << 3,       /* the code is chained to its stage, with no module */
    CACHED = 1 << 4,        /* with a cache, creation feedback and derivatives */
    FLAGS2 = 1 << 5,        /* the flags are in a VkPipelineCreateFlags2CreateInfo */
    IDENTIFIERS = 1 << 6,   /* each pipeline is made again from its modules' identifiers */
    OBJECTS = 1 << 7,       /* shader objects */
    LINKED = 1 << 8,        /* which are linked */
    MESH = 1 << 9,          /* the second tile has a mesh shader */
    SECONDARY = 1 << 10,    /* the draws are in a secondary command buffer */
    REUSED = 1 << 11,       /* command buffers are recorded once */
    NO_SHADERS = 1 << 12,   /* the driver draws nothing, so results are not checked */
    UNKNOWN_LINK = 1 << 13, /* a structure from the future comes before the creation feedback */
    OFFSCREEN = 1 << 14,    /* the tiles go to three images in turn, and not to the window */
    SELDOM = 1 << 15,       /* and only in every third frame */
    UNCLEARED = 1 << 16,    /* the window's pass does not care for its old contents */
    LOADED = 1 << 17,       /* the tiles' pass keeps them */
};

enum program_kind {
    TEXTURED,
    PLAIN,
    FRAGMENTS_WRITE,
    VERTICES_WRITE,
    FEEDBACK,
    MESHED,
    PROGRAMS
};

struct programs {
    const struct gpu *gpu;
    unsigned style;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipelineCache cache;
    VkPipeline pipelines[PROGRAMS], libraries[PROGRAMS][PARTS];
    VkShaderEXT shaders[PROGRAMS][2];
};

#define DEVICE_CALL(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

void programs_init(struct programs *programs, const struct gpu *gpu, unsigned style);
void programs_finish(const struct programs *programs);
/* Sets all the dynamic state, once for all programs. */
void programs_set_state(const struct programs *programs, VkCommandBuffer commands);
void programs_bind(const struct programs *programs, VkCommandBuffer commands,
                   enum program_kind kind);
