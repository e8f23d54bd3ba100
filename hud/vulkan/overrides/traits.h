/* What we know of a pipeline or a shader object, and what each override can do to its draws. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/vulkan/calls.h"

#include <stdbool.h>

/* A linked pipeline has the traits of all its libraries, and a draw those of all its shaders. */
enum {
    GG_TRAIT_UNREADABLE = 1 << 0, /* we have not seen all the code */
    GG_TRAIT_TRANSFORM_FEEDBACK = 1 << 1,
    GG_TRAIT_GEOMETRY_WRITES = 1 << 2, /* a shader before the rasterizer writes memory */
    GG_TRAIT_FRAGMENT_WRITES = 1 << 3,
    GG_TRAIT_FRAGMENT_SHADER = 1 << 4,
    GG_TRAIT_FRAGMENT_SAMPLES = 1 << 5,
    GG_TRAIT_DISCARDS = 1 << 6, /* nothing is rasterized */
    GG_TRAIT_STATIC_SCISSOR = 1 << 7,
    GG_TRAIT_DYNAMIC_SCISSOR = 1 << 8,
    GG_TRAIT_DYNAMIC_SCISSOR_COUNT = 1 << 9,
    GG_TRAIT_STATIC_FILL = 1 << 10,
    GG_TRAIT_DYNAMIC_POLYGON_MODE = 1 << 11,
    GG_TRAIT_DYNAMIC_LINE_WIDTH = 1 << 12,
};

/* The traits of a shader whose gg_spirv_inspect() gave `bits`. */
uint32_t gg_traits_of_shader(VkShaderStageFlagBits stage, uint32_t bits);
/* The traits of the state that comes with a pipeline's shaders before the rasterizer. */
uint32_t gg_traits_of_rasterizer(const VkGraphicsPipelineCreateInfo *info);

/* GG_DRAW_OVERRIDDEN if the override should change a draw with these traits. */
enum gg_draw_outcome gg_traits_outcome(uint32_t traits, enum gg_override override);
/* Whether that change takes another pipeline or shader, as opposed to other commands. */
bool gg_traits_need_variant(uint32_t traits, enum gg_override override);
