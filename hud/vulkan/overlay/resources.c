#include "hud/vulkan/overlay/resources.h"

#include <stdlib.h>

static const struct gg_stage_access transfer_write = {VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                      VK_ACCESS_TRANSFER_WRITE_BIT};

static bool create_buffers(struct gg_overlay_resources *resources)
{
    const struct gg_device_state *device = resources->swapchain->device;
    const struct gg_panel_layout *layout = &resources->key.layout;
    const VkDeviceSize size = (VkDeviceSize)layout->width * layout->height * 4;
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    if (!gg_host_buffer_init(&resources->staging, device, size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT) ||
        !gg_device_buffer_init(&resources->texels, device, size, usage))
        return false;
    return resources->pipeline->pass ||
           (gg_pixel_format_of(resources->swapchain->format, &resources->pixel_format) &&
            gg_device_buffer_init(&resources->rectangle, device,
                                  size / 4 * gg_pixel_size(resources->pixel_format),
                                  usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
}

static bool create_descriptors(struct gg_overlay_resources *resources)
{
    const struct gg_device_state *device = resources->swapchain->device;
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkBuffer buffers[] = {resources->texels.handle, resources->rectangle.handle};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes =
                                           &(VkDescriptorPoolSize){type, GG_COUNT(buffers)}};
    if (!GG_CREATE(device, CreateDescriptorPool, &pool, &resources->descriptors))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       resources->descriptors, 1, &resources->pipeline->set_layout};
    if (device->vk.AllocateDescriptorSets(device->handle, &set, &resources->set) != VK_SUCCESS)
        return false;
    for (uint32_t i = 0; i < GG_COUNT(buffers) && buffers[i]; i++) {
        VkDescriptorBufferInfo buffer_info = {buffers[i], 0, VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = resources->set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = type,
                                      .pBufferInfo = &buffer_info};
        device->vk.UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    }
    return true;
}

static bool record_upload(struct gg_overlay_resources *resources)
{
    const struct gg_device_state *device = resources->swapchain->device;
    const struct gg_stage_access read = {resources->pipeline->pass
                                             ? VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT
                                             : VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                         VK_ACCESS_SHADER_READ_BIT};
    VkCommandBuffer commands = resources->upload = gg_start_commands(device, resources->pool, 0);
    if (!commands)
        return false;
    gg_record_buffer_barrier(device, commands, resources->texels.handle, read, transfer_write);
    device->vk.CmdCopyBuffer(commands, resources->staging.handle, resources->texels.handle, 1,
                             &(VkBufferCopy){.size = resources->staging.size});
    gg_record_buffer_barrier(device, commands, resources->texels.handle, transfer_write, read);
    return device->vk.EndCommandBuffer(commands) == VK_SUCCESS;
}

struct gg_overlay_resources *gg_overlay_resources_create(const struct gg_swapchain *swapchain,
                                                         uint32_t family,
                                                         const struct gg_overlay_pipeline *pipeline,
                                                         const struct gg_overlay_resources_key *key)
{
    struct gg_overlay_resources *resources =
        calloc(1, sizeof *resources + swapchain->image_count * sizeof(VkCommandBuffer));
    if (!resources)
        return NULL;
    resources->swapchain = swapchain;
    resources->pipeline = pipeline;
    resources->key = *key;
    resources->area =
        gg_panel_place(&key->layout, swapchain->extent.width, swapchain->extent.height);
    resources->pool = gg_create_command_pool(swapchain->device, family, 0);
    if (create_buffers(resources) && create_descriptors(resources) && record_upload(resources))
        return resources;
    gg_overlay_resources_destroy(resources);
    return NULL;
}

void gg_overlay_resources_destroy(struct gg_overlay_resources *resources)
{
    if (!resources)
        return;
    const struct gg_device_state *device = resources->swapchain->device;
    device->vk.DestroyCommandPool(device->handle, resources->pool, NULL);
    device->vk.DestroyDescriptorPool(device->handle, resources->descriptors, NULL);
    gg_device_buffer_finish(&resources->rectangle, device);
    gg_device_buffer_finish(&resources->texels, device);
    gg_host_buffer_finish(&resources->staging, device);
    free(resources);
}

static void bind(const struct gg_overlay_resources *resources, VkCommandBuffer commands,
                 VkPipelineBindPoint point)
{
    const struct gg_device_calls *vk = &resources->swapchain->device->vk;
    const struct gg_overlay_pipeline *pipeline = resources->pipeline;
    const struct gg_push_constants constants = {
        .shown = {resources->area.width, resources->area.height},
        .panel_width = resources->key.layout.width,
        .white_nits = (float)resources->key.layout.white_nits,
        .encoding = resources->key.encoding,
        .pixel_format = resources->pixel_format};
    vk->CmdBindPipeline(commands, point, pipeline->handle);
    vk->CmdBindDescriptorSets(commands, point, pipeline->layout, 0, 1, &resources->set, 0, NULL);
    vk->CmdPushConstants(commands, pipeline->layout, pipeline->stages, 0, sizeof constants,
                         &constants);
}

static void record_pass(const struct gg_overlay_resources *resources, VkCommandBuffer commands,
                        VkFramebuffer framebuffer)
{
    const struct gg_device_calls *vk = &resources->swapchain->device->vk;
    const struct gg_rectangle area = resources->area;
    const VkViewport viewport = {
        (float)area.x, (float)area.y, (float)area.width, (float)area.height, 0, 1};
    VkRenderPassBeginInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = resources->pipeline->pass,
                                  .framebuffer = framebuffer,
                                  .renderArea = {{area.x, area.y}, {area.width, area.height}}};
    vk->CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    bind(resources, commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    vk->CmdSetViewport(commands, 0, 1, &viewport);
    vk->CmdSetScissor(commands, 0, 1, &pass.renderArea);
    vk->CmdDraw(commands, 4, 1, 0, 0);
    vk->CmdEndRenderPass(commands);
}

static uint32_t groups_for(uint32_t pixels)
{
    return (pixels + GG_COMPUTE_GROUP_SIZE - 1) / GG_COMPUTE_GROUP_SIZE;
}

/* Copies the pixels under the panel to a buffer, blends there, and copies them back. Writing to the
 * image directly would need storage usage, which disables compression on some GPUs. */
static void record_dispatch(const struct gg_overlay_resources *resources, VkCommandBuffer commands,
                            VkImage image)
{
    const struct gg_device_state *device = resources->swapchain->device;
    const struct gg_rectangle area = resources->area;
    const struct gg_stage_access transfer_read = {VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                  VK_ACCESS_TRANSFER_READ_BIT};
    const struct gg_stage_access blend = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    const struct gg_image_state destination = {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                               transfer_write};
    const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageOffset = {area.x, area.y, 0},
                                      .imageExtent = {area.width, area.height, 1}};
    VkBuffer rectangle = resources->rectangle.handle;

    gg_record_image_barrier(device, commands, image, gg_image_presentable, gg_image_copy_source);
    gg_record_buffer_barrier(device, commands, rectangle, transfer_read, transfer_write);
    device->vk.CmdCopyImageToBuffer(commands, image, gg_image_copy_source.layout, rectangle, 1,
                                    &region);
    gg_record_buffer_barrier(device, commands, rectangle, transfer_write, blend);
    bind(resources, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    device->vk.CmdDispatch(commands, groups_for(area.width), groups_for(area.height), 1);
    gg_record_buffer_barrier(device, commands, rectangle, blend, transfer_read);
    gg_record_image_barrier(device, commands, image, gg_image_copy_source, destination);
    device->vk.CmdCopyBufferToImage(commands, rectangle, image, destination.layout, 1, &region);
    gg_record_image_barrier(device, commands, image, destination, gg_image_presentable);
}

VkCommandBuffer gg_overlay_resources_get_draw(struct gg_overlay_resources *resources,
                                              uint32_t image, VkFramebuffer framebuffer)
{
    if (resources->draws[image])
        return resources->draws[image];
    const struct gg_swapchain *swapchain = resources->swapchain;
    /* A game can acquire and present an image again before the GPU has drawn on it. */
    VkCommandBuffer commands = gg_start_commands(swapchain->device, resources->pool,
                                                 VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    if (!commands)
        return NULL;
    if (resources->pipeline->pass)
        record_pass(resources, commands, framebuffer);
    else
        record_dispatch(resources, commands, swapchain->images[image].handle);
    if (swapchain->device->vk.EndCommandBuffer(commands) != VK_SUCCESS)
        return NULL;
    return resources->draws[image] = commands;
}
