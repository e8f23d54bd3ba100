#include "tests/games/vk/rays.h"

#include "rays-shader.h"

#include <string.h>

#define CALL(name) GPU_CALL(rays->gpu, name)
#define BUFFER_SIZE (1u << 20)
#define ALIGNMENT 256u /* the most that any of these addresses needs */

/* Where things lie in `inputs`, after its aligned start. */
enum {
    TABLE_OFFSET = 0,
    BOX_OFFSET = 256,
    INDIRECT_OFFSET = 512,
    RESULTS_OFFSET = 1024,
};

struct load {
    VkDeviceAddress results;
    uint32_t rounds;
};

void rays_prepare(struct gpu *gpu)
{
    static const char *const extensions[] = {
        "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations",
        "VK_KHR_ray_tracing_pipeline", "VK_KHR_ray_tracing_maintenance1", NULL};
    static VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR indirect = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR,
        .rayTracingPipelineTraceRaysIndirect2 = VK_TRUE};
    static VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &indirect,
        .accelerationStructure = VK_TRUE};
    static VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &structures,
        .rayTracingPipeline = VK_TRUE};
    gpu->submit2 = gpu->addresses = true;
    gpu->extensions = extensions;
    gpu->features = &pipelines;
}

static VkDeviceAddress raw_address(const struct rays *rays, const struct buffer *buffer)
{
    return vkGetBufferDeviceAddress(
        rays->gpu->device, &(VkBufferDeviceAddressInfo){
                               VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer->handle});
}

static VkDeviceAddress address_of(const struct rays *rays, const struct buffer *buffer)
{
    return (raw_address(rays, buffer) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void *input_at(const struct rays *rays, size_t offset)
{
    return (char *)rays->inputs.words + offset +
           (address_of(rays, &rays->inputs) - raw_address(rays, &rays->inputs));
}

static void create_pipeline(struct rays *rays)
{
    VkDevice device = rays->gpu->device;
    const VkPushConstantRange load = {VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0, sizeof(struct load)};
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &load};
    MUST(vkCreatePipelineLayout(device, &layout, NULL, &rays->layout));
    const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = sizeof rays_shader, .pCode = rays_shader};
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                                             .pName = "main"};
    MUST(vkCreateShaderModule(device, &code, NULL, &stage.module));
    const VkRayTracingShaderGroupCreateInfoKHR group = {
        VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .closestHitShader = VK_SHADER_UNUSED_KHR, .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR};
    const VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = 1,
        .pStages = &stage,
        .groupCount = 1,
        .pGroups = &group,
        .maxPipelineRayRecursionDepth = 1,
        .layout = rays->layout};
    MUST(CALL(CreateRayTracingPipelinesKHR)(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL,
                                            &rays->pipeline));
    vkDestroyShaderModule(device, stage.module, NULL);
    gpu_name(rays->gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)rays->pipeline, "sun");
}

void rays_init(struct rays *rays, const struct gpu *gpu)
{
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    *rays = (struct rays){.gpu = gpu,
                          .inputs = gpu_create_buffer_for(gpu, BUFFER_SIZE, usage),
                          .storage = gpu_create_buffer_for(gpu, BUFFER_SIZE, usage),
                          .scratch = gpu_create_buffer_for(gpu, BUFFER_SIZE, usage)};
    const VkAccelerationStructureCreateInfoKHR structure = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, .buffer = rays->storage.handle,
        .size = BUFFER_SIZE, .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    MUST(CALL(CreateAccelerationStructureKHR)(gpu->device, &structure, NULL, &rays->structure));
    create_pipeline(rays);

    const uint32_t handle_size = 32; /* fixed by the specification */
    rays->table = (VkStridedDeviceAddressRegionKHR){address_of(rays, &rays->inputs) + TABLE_OFFSET,
                                                    handle_size, handle_size};
    MUST(CALL(GetRayTracingShaderGroupHandlesKHR)(gpu->device, rays->pipeline, 0, 1, handle_size,
                                                  input_at(rays, TABLE_OFFSET)));
    const VkAabbPositionsKHR box = {0, 0, 0, 1, 1, 1};
    memcpy(input_at(rays, BOX_OFFSET), &box, sizeof box);
    const VkTraceRaysIndirectCommand2KHR trace = {rays->table.deviceAddress, handle_size,
                                                  .width = 1, .height = 1, .depth = 1};
    memcpy(input_at(rays, INDIRECT_OFFSET), &trace, sizeof trace);
}

void rays_finish(const struct rays *rays)
{
    if (!rays->gpu)
        return;
    vkDestroyPipeline(rays->gpu->device, rays->pipeline, NULL);
    vkDestroyPipelineLayout(rays->gpu->device, rays->layout, NULL);
    CALL(DestroyAccelerationStructureKHR)(rays->gpu->device, rays->structure, NULL);
    gpu_destroy_buffer(rays->gpu, &rays->inputs);
    gpu_destroy_buffer(rays->gpu, &rays->storage);
    gpu_destroy_buffer(rays->gpu, &rays->scratch);
}

static void record_build(const struct rays *rays, VkCommandBuffer commands)
{
    const VkAccelerationStructureGeometryKHR geometry = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
        .geometry.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                           .data.deviceAddress = address_of(rays, &rays->inputs) + BOX_OFFSET,
                           .stride = sizeof(VkAabbPositionsKHR)}};
    const VkAccelerationStructureBuildGeometryInfoKHR build = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .dstAccelerationStructure = rays->structure,
        .geometryCount = 1,
        .pGeometries = &geometry,
        .scratchData.deviceAddress = address_of(rays, &rays->scratch)};
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = 1};
    CALL(CmdBuildAccelerationStructuresKHR)(commands, 1, &build, &range);
}

static void push_load(const struct rays *rays, VkCommandBuffer commands, uint32_t rounds)
{
    const struct load load = {address_of(rays, &rays->inputs) + RESULTS_OFFSET, rounds};
    commands_barrier(commands);
    vkCmdPushConstants(commands, rays->layout, VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0, sizeof load,
                       &load);
}

void rays_record(const struct rays *rays, VkCommandBuffer commands, uint32_t rounds)
{
    const VkStridedDeviceAddressRegionKHR none = {0};
    commands_barrier(commands);
    record_build(rays, commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, rays->pipeline);
    push_load(rays, commands, rounds);
    CALL(CmdTraceRaysKHR)(commands, &rays->table, &none, &none, &none, RAYS_SIDE, RAYS_SIDE, 1);
    push_load(rays, commands, 0);
    CALL(CmdTraceRaysIndirect2KHR)(commands, address_of(rays, &rays->inputs) + INDIRECT_OFFSET);
}
