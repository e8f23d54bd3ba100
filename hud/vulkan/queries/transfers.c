/* The hooks of copies, blits, clears and resolves, and of work on acceleration structures. */
#include "hud/vulkan/queries/command-hook.h"

/* clang-format off */
#define TARGET(type, handle) \
    ((struct gg_command_info){.name = command_name, .target_type = VK_OBJECT_TYPE_##type, \
                              .target = (uint64_t)(handle)})
#define NO_TARGET CALL(NOTHING, NONE, 0)
#define TRANSFER(X, ...) TIMED(X, GG_NODE_TRANSFER, __VA_ARGS__)
#define BUILD(X, name, parameters, arguments) \
    TIMED(X, GG_NODE_DISPATCH, name, parameters, arguments, NO_TARGET)
#define BY_INFO(X, name, Info, command) TRANSFER(X, name, (, const Info *info), (, info), command)
#define VERSION_2(X, name, Info, command) \
    BY_INFO(X, name##2, Info, command) BY_INFO(X, name##2KHR, Info, command)
#define IMAGES , VkImage source, VkImageLayout source_layout, VkImage target, VkImageLayout layout
#define IMAGE_TO_IMAGE(X, name, Region) \
    TRANSFER(X, name, (IMAGES, uint32_t count, const Region *regions), \
             (, source, source_layout, target, layout, count, regions), TARGET(IMAGE, target))
#define CLEAR(X, name, Value) \
    TRANSFER(X, name, (, VkImage target, VkImageLayout layout, const Value *value, \
                       uint32_t count, const VkImageSubresourceRange *ranges), \
             (, target, layout, value, count, ranges), TARGET(IMAGE, target))

#define TRANSFERS(X) \
    TRANSFER(X, CmdCopyBuffer, \
             (, VkBuffer source, VkBuffer target, uint32_t count, const VkBufferCopy *regions), \
             (, source, target, count, regions), TARGET(BUFFER, target)) \
    IMAGE_TO_IMAGE(X, CmdCopyImage, VkImageCopy) \
    IMAGE_TO_IMAGE(X, CmdResolveImage, VkImageResolve) \
    TRANSFER(X, CmdBlitImage, \
             (IMAGES, uint32_t count, const VkImageBlit *regions, VkFilter filter), \
             (, source, source_layout, target, layout, count, regions, filter), \
             TARGET(IMAGE, target)) \
    TRANSFER(X, CmdCopyBufferToImage, \
             (, VkBuffer source, VkImage target, VkImageLayout layout, uint32_t count, \
              const VkBufferImageCopy *regions), \
             (, source, target, layout, count, regions), TARGET(IMAGE, target)) \
    TRANSFER(X, CmdCopyImageToBuffer, \
             (, VkImage source, VkImageLayout layout, VkBuffer target, uint32_t count, \
              const VkBufferImageCopy *regions), \
             (, source, layout, target, count, regions), TARGET(BUFFER, target)) \
    VERSION_2(X, CmdCopyBuffer, VkCopyBufferInfo2, TARGET(BUFFER, info->dstBuffer)) \
    VERSION_2(X, CmdCopyImage, VkCopyImageInfo2, TARGET(IMAGE, info->dstImage)) \
    VERSION_2(X, CmdResolveImage, VkResolveImageInfo2, TARGET(IMAGE, info->dstImage)) \
    VERSION_2(X, CmdBlitImage, VkBlitImageInfo2, TARGET(IMAGE, info->dstImage)) \
    VERSION_2(X, CmdCopyBufferToImage, VkCopyBufferToImageInfo2, TARGET(IMAGE, info->dstImage)) \
    VERSION_2(X, CmdCopyImageToBuffer, VkCopyImageToBufferInfo2, TARGET(BUFFER, info->dstBuffer)) \
    TRANSFER(X, CmdFillBuffer, \
             (, VkBuffer target, VkDeviceSize offset, VkDeviceSize size, uint32_t value), \
             (, target, offset, size, value), TARGET(BUFFER, target)) \
    TRANSFER(X, CmdUpdateBuffer, \
             (, VkBuffer target, VkDeviceSize offset, VkDeviceSize size, const void *bytes), \
             (, target, offset, size, bytes), TARGET(BUFFER, target)) \
    CLEAR(X, CmdClearColorImage, VkClearColorValue) \
    CLEAR(X, CmdClearDepthStencilImage, VkClearDepthStencilValue) \
    X(CmdClearAttachments, \
      (, uint32_t count, const VkClearAttachment *attachments, uint32_t rectangle_count, \
       const VkClearRect *rectangles), (, count, attachments, rectangle_count, rectangles), \
      gg_scope_begin_draw(recording, false), \
      gg_scope_end_draw(recording, GG_NODE_TRANSFER, NO_TARGET)) \
    BY_INFO(X, CmdCopyMemoryKHR, void, NO_TARGET) \
    BY_INFO(X, CmdCopyMemoryToImageKHR, void, NO_TARGET) \
    BY_INFO(X, CmdCopyImageToMemoryKHR, void, NO_TARGET) \
    BY_INFO(X, CmdCopyMemoryIndirectKHR, void, NO_TARGET) \
    BY_INFO(X, CmdCopyMemoryToImageIndirectKHR, void, NO_TARGET) \
    TRANSFER(X, CmdFillMemoryKHR, (, const void *range, VkFlags flags, uint32_t value), \
             (, range, flags, value), NO_TARGET) \
    TRANSFER(X, CmdUpdateMemoryKHR, \
             (, const void *range, VkFlags flags, VkDeviceSize size, const void *bytes), \
             (, range, flags, size, bytes), NO_TARGET) \
    BY_INFO(X, CmdCopyAccelerationStructureKHR, VkCopyAccelerationStructureInfoKHR, NO_TARGET) \
    BY_INFO(X, CmdCopyAccelerationStructureToMemoryKHR, \
            VkCopyAccelerationStructureToMemoryInfoKHR, NO_TARGET) \
    BY_INFO(X, CmdCopyMemoryToAccelerationStructureKHR, \
            VkCopyMemoryToAccelerationStructureInfoKHR, NO_TARGET) \
    TRANSFER(X, CmdCopyAccelerationStructureNV, \
             (, VkAccelerationStructureNV target, VkAccelerationStructureNV source, \
              VkCopyAccelerationStructureModeKHR mode), (, target, source, mode), NO_TARGET) \
    BUILD(X, CmdBuildAccelerationStructuresKHR, \
          (, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos, \
           const VkAccelerationStructureBuildRangeInfoKHR *const *ranges), \
          (, count, infos, ranges)) \
    BUILD(X, CmdBuildAccelerationStructuresIndirectKHR, \
          (, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos, \
           const VkDeviceAddress *addresses, const uint32_t *strides, \
           const uint32_t *const *limits), (, count, infos, addresses, strides, limits)) \
    BUILD(X, CmdBuildAccelerationStructureNV, \
          (, const VkAccelerationStructureInfoNV *info, VkBuffer instances, VkDeviceSize offset, \
           VkBool32 update, VkAccelerationStructureNV target, VkAccelerationStructureNV source, \
           VkBuffer scratch, VkDeviceSize scratch_offset), \
          (, info, instances, offset, update, target, source, scratch, scratch_offset)) \
    BUILD(X, CmdBuildMicromapsEXT, (, uint32_t count, const VkMicromapBuildInfoEXT *infos), \
          (, count, infos)) \
    BUILD(X, CmdBuildClusterAccelerationStructureIndirectNV, (, const void *info), (, info)) \
    BUILD(X, CmdBuildPartitionedAccelerationStructuresNV, (, const void *info), (, info))

TRANSFERS(HOOK)

const struct gg_vulkan_hook gg_transfer_hooks[] = {TRANSFERS(ROW) {0}};
/* clang-format on */
