/* The names that the game gave its pipelines, shaders, images, image views and buffers. */
#pragma once

#include "hud/vulkan/device.h"

#define GG_OBJECT_NAME_SIZE 64

extern const struct gg_stage_type gg_names_stage;
/* The hooks that a loader may look up through the instance. They accept any device. */
extern const struct gg_vulkan_hook gg_name_instance_hooks[];

/* Copies the object's name, or "" if it has none. */
void gg_object_name(const struct gg_device_state *device, VkObjectType type, uint64_t handle,
                    char name[GG_OBJECT_NAME_SIZE]);
