#include "hud/vulkan/overlay/scene.h"

#include <stdlib.h>

static bool create_texture(struct gg_scene *scene)
{
    const struct gg_device_state *device = scene->swapchain->device;
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = VK_FORMAT_R8G8B8A8_UNORM,
                               .extent = {scene->layout.width, scene->layout.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage =
                                   VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    if (!GG_CREATE(device, CreateImage, &image, &scene->texture))
        return false;
    VkMemoryRequirements requirements;
    device->vk.GetImageMemoryRequirements(device->handle, scene->texture, &requirements);
    scene->memory =
        gg_allocate_memory(device, &requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = scene->texture,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = image.format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    return scene->memory &&
           device->vk.BindImageMemory(device->handle, scene->texture, scene->memory, 0) ==
               VK_SUCCESS &&
           GG_CREATE(device, CreateImageView, &view, &scene->view);
}

static bool create_descriptors(struct gg_scene *scene)
{
    const struct gg_device_state *device = scene->swapchain->device;
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    if (!GG_CREATE(device, CreateDescriptorPool, &pool, &scene->descriptors))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       scene->descriptors, 1, &scene->pipeline->set_layout};
    if (device->vk.AllocateDescriptorSets(device->handle, &set, &scene->set) != VK_SUCCESS)
        return false;
    VkDescriptorImageInfo image = {scene->pipeline->sampler, scene->view,
                                   VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = scene->set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pImageInfo = &image};
    device->vk.UpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return true;
}

static bool record_upload(struct gg_scene *scene)
{
    const struct gg_device_state *device = scene->swapchain->device;
    const struct gg_image_use discarded = {VK_IMAGE_LAYOUT_UNDEFINED,
                                           VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, 0};
    const struct gg_image_use written = {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                         VK_PIPELINE_STAGE_TRANSFER_BIT,
                                         VK_ACCESS_TRANSFER_WRITE_BIT};
    const struct gg_image_use sampled = {VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
                                         VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                                         VK_ACCESS_SHADER_READ_BIT};
    VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {scene->layout.width, scene->layout.height, 1}};
    VkCommandBuffer commands = scene->upload = gg_start_commands(device, scene->pool, 0);
    if (!commands)
        return false;
    gg_record_image_barrier(device, commands, scene->texture, discarded, written);
    device->vk.CmdCopyBufferToImage(commands, scene->staging.handle, scene->texture, written.layout,
                                    1, &whole);
    gg_record_image_barrier(device, commands, scene->texture, written, sampled);
    return device->vk.EndCommandBuffer(commands) == VK_SUCCESS;
}

struct gg_scene *gg_scene_create(const struct gg_swapchain *swapchain,
                                 const struct gg_pipeline *pipeline,
                                 const struct gg_panel_layout *layout)
{
    const struct gg_device_state *device = swapchain->device;
    struct gg_scene *scene =
        calloc(1, sizeof *scene + swapchain->image_count * sizeof(VkCommandBuffer));
    if (!scene)
        return NULL;
    scene->swapchain = swapchain;
    scene->pipeline = pipeline;
    scene->layout = *layout;
    scene->pool = gg_create_command_pool(device, swapchain->queue->family, 0);
    if (gg_host_buffer_init(&scene->staging, device,
                            (VkDeviceSize)layout->width * layout->height * 4,
                            VK_BUFFER_USAGE_TRANSFER_SRC_BIT) &&
        create_texture(scene) && create_descriptors(scene) && record_upload(scene))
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
    device->vk.DestroyImageView(device->handle, scene->view, NULL);
    device->vk.DestroyImage(device->handle, scene->texture, NULL);
    device->vk.FreeMemory(device->handle, scene->memory, NULL);
    gg_host_buffer_finish(&scene->staging, device);
    free(scene);
}

VkCommandBuffer gg_scene_get_draw(struct gg_scene *scene, uint32_t image, VkFramebuffer framebuffer)
{
    if (scene->draws[image])
        return scene->draws[image];
    const struct gg_swapchain *swapchain = scene->swapchain;
    const struct gg_pipeline *pipeline = scene->pipeline;
    const struct gg_device_calls *vk = &swapchain->device->vk;
    /* A game can acquire and present an image again before the GPU has drawn on it. */
    VkCommandBuffer commands = gg_start_commands(swapchain->device, scene->pool,
                                                 VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    if (!commands)
        return NULL;

    const struct gg_rectangle place =
        gg_panel_place(&scene->layout, swapchain->extent.width, swapchain->extent.height);
    const VkViewport viewport = {
        (float)place.x, (float)place.y, (float)place.width, (float)place.height, 0, 1};
    const struct gg_push_constants constants = {{(float)place.width, (float)place.height},
                                                (float)scene->layout.white_nits};
    VkRenderPassBeginInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = pipeline->pass,
                                  .framebuffer = framebuffer,
                                  .renderArea = {{place.x, place.y}, {place.width, place.height}}};
    vk->CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->handle);
    vk->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->layout, 0, 1,
                              &scene->set, 0, NULL);
    vk->CmdPushConstants(commands, pipeline->layout, GG_PUSH_STAGES, 0, sizeof constants,
                         &constants);
    vk->CmdSetViewport(commands, 0, 1, &viewport);
    vk->CmdSetScissor(commands, 0, 1, &pass.renderArea);
    vk->CmdDraw(commands, 4, 1, 0, 0);
    vk->CmdEndRenderPass(commands);
    if (vk->EndCommandBuffer(commands) != VK_SUCCESS)
        return NULL;
    return scene->draws[image] = commands;
}
