#include "hud/vulkan/overlay/resources.h"

#include <stdlib.h>

static const struct gg_access transfer_write = {VK_PIPELINE_STAGE_TRANSFER_BIT,
                                                VK_ACCESS_TRANSFER_WRITE_BIT};

static bool create_buffers(struct gg_scene *scene)
{
    const struct gg_device_state *device = scene->swapchain->device;
    const struct gg_panel_layout *layout = &scene->key.layout;
    const VkDeviceSize size = (VkDeviceSize)layout->width * layout->height * 4;
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    if (!gg_host_buffer_init(&scene->staging, device, size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT) ||
        !gg_device_buffer_init(&scene->texels, device, size, usage))
        return false;
    return scene->pipeline->pass ||
           (gg_pixel_format_of(scene->swapchain->format, &scene->pixel_format) &&
            gg_device_buffer_init(&scene->rectangle, device,
                                  size / 4 * gg_pixel_size(scene->pixel_format),
                                  usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
}

static bool create_descriptors(struct gg_scene *scene)
{
    const struct gg_device_state *device = scene->swapchain->device;
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkBuffer buffers[] = {scene->texels.handle, scene->rectangle.handle};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes =
                                           &(VkDescriptorPoolSize){type, GG_COUNT(buffers)}};
    if (!GG_CREATE(device, CreateDescriptorPool, &pool, &scene->descriptors))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       scene->descriptors, 1, &scene->pipeline->set_layout};
    if (device->vk.AllocateDescriptorSets(device->handle, &set, &scene->set) != VK_SUCCESS)
        return false;
    for (uint32_t i = 0; i < GG_COUNT(buffers) && buffers[i]; i++) {
        VkDescriptorBufferInfo whole = {buffers[i], 0, VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = scene->set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = type,
                                      .pBufferInfo = &whole};
        device->vk.UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    }
    return true;
}

static bool record_upload(struct gg_scene *scene)
{
    const struct gg_device_state *device = scene->swapchain->device;
    const struct gg_access read = {scene->pipeline->pass ? VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT
                                                         : VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                   VK_ACCESS_SHADER_READ_BIT};
    VkCommandBuffer commands = scene->upload = gg_start_commands(device, scene->pool, 0);
    if (!commands)
        return false;
    gg_record_buffer_barrier(device, commands, scene->texels.handle, read, transfer_write);
    device->vk.CmdCopyBuffer(commands, scene->staging.handle, scene->texels.handle, 1,
                             &(VkBufferCopy){.size = scene->staging.size});
    gg_record_buffer_barrier(device, commands, scene->texels.handle, transfer_write, read);
    return device->vk.EndCommandBuffer(commands) == VK_SUCCESS;
}

struct gg_scene *gg_scene_create(const struct gg_swapchain *swapchain, uint32_t family,
                                 const struct gg_overlay_pipeline *pipeline,
                                 const struct gg_scene_key *key)
{
    struct gg_scene *scene =
        calloc(1, sizeof *scene + swapchain->image_count * sizeof(VkCommandBuffer));
    if (!scene)
        return NULL;
    scene->swapchain = swapchain;
    scene->pipeline = pipeline;
    scene->key = *key;
    scene->place = gg_panel_place(&key->layout, swapchain->extent.width, swapchain->extent.height);
    scene->pool = gg_create_command_pool(swapchain->device, family, 0);
    if (create_buffers(scene) && create_descriptors(scene) && record_upload(scene))
        return scene;
    gg_scene_destroy(scene);
    return NULL;
}

void gg_scene_destroy(struct gg_scene *scene)
{
    if (!scene)
        return;
    const struct gg_device_state *device = scene->swapchain->device;
    device->vk.DestroyCommandPool(device->handle, scene->pool, NULL);
    device->vk.DestroyDescriptorPool(device->handle, scene->descriptors, NULL);
    gg_device_buffer_finish(&scene->rectangle, device);
    gg_device_buffer_finish(&scene->texels, device);
    gg_host_buffer_finish(&scene->staging, device);
    free(scene);
}

static void bind(const struct gg_scene *scene, VkCommandBuffer commands, VkPipelineBindPoint point)
{
    const struct gg_device_calls *vk = &scene->swapchain->device->vk;
    const struct gg_overlay_pipeline *pipeline = scene->pipeline;
    const struct gg_push_constants constants = {.shown = {scene->place.width, scene->place.height},
                                                .panel_width = scene->key.layout.width,
                                                .white_nits = (float)scene->key.layout.white_nits,
                                                .encoding = scene->key.encoding,
                                                .pixel_format = scene->pixel_format};
    vk->CmdBindPipeline(commands, point, pipeline->handle);
    vk->CmdBindDescriptorSets(commands, point, pipeline->layout, 0, 1, &scene->set, 0, NULL);
    vk->CmdPushConstants(commands, pipeline->layout, pipeline->stages, 0, sizeof constants,
                         &constants);
}

static void record_pass(const struct gg_scene *scene, VkCommandBuffer commands,
                        VkFramebuffer framebuffer)
{
    const struct gg_device_calls *vk = &scene->swapchain->device->vk;
    const struct gg_rectangle place = scene->place;
    const VkViewport viewport = {
        (float)place.x, (float)place.y, (float)place.width, (float)place.height, 0, 1};
    VkRenderPassBeginInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = scene->pipeline->pass,
                                  .framebuffer = framebuffer,
                                  .renderArea = {{place.x, place.y}, {place.width, place.height}}};
    vk->CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    bind(scene, commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    vk->CmdSetViewport(commands, 0, 1, &viewport);
    vk->CmdSetScissor(commands, 0, 1, &pass.renderArea);
    vk->CmdDraw(commands, 4, 1, 0, 0);
    vk->CmdEndRenderPass(commands);
}

static uint32_t groups_for(uint32_t pixels)
{
    return (pixels + GG_COMPUTE_GROUP_SIZE - 1) / GG_COMPUTE_GROUP_SIZE;
}

/* Copies the rectangle out and back. Writing to the image directly would need storage usage, which
 * makes some GPUs give up compressing it. */
static void record_dispatch(const struct gg_scene *scene, VkCommandBuffer commands, VkImage image)
{
    const struct gg_device_state *device = scene->swapchain->device;
    const struct gg_rectangle place = scene->place;
    const struct gg_access transfer_read = {VK_PIPELINE_STAGE_TRANSFER_BIT,
                                            VK_ACCESS_TRANSFER_READ_BIT};
    const struct gg_access blend = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    const struct gg_image_use destination = {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, transfer_write};
    const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageOffset = {place.x, place.y, 0},
                                      .imageExtent = {place.width, place.height, 1}};
    VkBuffer rectangle = scene->rectangle.handle;

    gg_record_image_barrier(device, commands, image, gg_image_presentable, gg_image_copy_source);
    gg_record_buffer_barrier(device, commands, rectangle, transfer_read, transfer_write);
    device->vk.CmdCopyImageToBuffer(commands, image, gg_image_copy_source.layout, rectangle, 1,
                                    &region);
    gg_record_buffer_barrier(device, commands, rectangle, transfer_write, blend);
    bind(scene, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    device->vk.CmdDispatch(commands, groups_for(place.width), groups_for(place.height), 1);
    gg_record_buffer_barrier(device, commands, rectangle, blend, transfer_read);
    gg_record_image_barrier(device, commands, image, gg_image_copy_source, destination);
    device->vk.CmdCopyBufferToImage(commands, rectangle, image, destination.layout, 1, &region);
    gg_record_image_barrier(device, commands, image, destination, gg_image_presentable);
}

VkCommandBuffer gg_scene_get_draw(struct gg_scene *scene, uint32_t image, VkFramebuffer framebuffer)
{
    if (scene->draws[image])
        return scene->draws[image];
    const struct gg_swapchain *swapchain = scene->swapchain;
    /* A game can acquire and present an image again before the GPU has drawn on it. */
    VkCommandBuffer commands = gg_start_commands(swapchain->device, scene->pool,
                                                 VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    if (!commands)
        return NULL;
    if (scene->pipeline->pass)
        record_pass(scene, commands, framebuffer);
    else
        record_dispatch(scene, commands, swapchain->images[image].handle);
    if (swapchain->device->vk.EndCommandBuffer(commands) != VK_SUCCESS)
        return NULL;
    return scene->draws[image] = commands;
}
