/* The Vulkan renderer's device, for a game that makes objects of its own. */
#pragma once

#include "tests/games/vk/gpu.h"

extern struct gpu renderer_gpu;
