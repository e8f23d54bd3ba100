"""Commands that games commonly use, and that are newer than some distributions' registries."""

from registry import Member, Registry, Structure


def members(text: str) -> list[Member]:
    """Parses declarations. "const T *items @count" points to `count` items."""
    parts = (part.partition("@") for part in text.split(";"))
    return [Member(declaration.strip(), length.strip()) for declaration, _, length in parts]


def extensible(structure_type: int, text: str, extends: str = "") -> Structure:
    declarations = members(f"VkStructureType sType; const void *pNext; {text}")
    return Structure(declarations, str(structure_type), [extends])


STAGES_AND_LAYOUT = "VkShaderStageFlags stageFlags; VkPipelineLayout layout"

# Their names are our own, so that they clash with no header's.
STRUCTURES = {
    "BindDescriptorSetsInfo": extensible(
        1000545003,
        f"""{STAGES_AND_LAYOUT}; uint32_t firstSet;
        uint32_t setCount; const VkDescriptorSet *pSets @setCount;
        uint32_t offsetCount; const uint32_t *pOffsets @offsetCount""",
    ),
    "PushConstantsInfo": extensible(
        1000545004,
        """VkPipelineLayout layout; VkShaderStageFlags stageFlags; uint32_t offset;
        uint32_t size; const void *pValues @size""",
    ),
    "PushDescriptorSetInfo": extensible(
        1000545005,
        f"""{STAGES_AND_LAYOUT}; uint32_t set;
        uint32_t writeCount; const VkWriteDescriptorSet *pWrites @writeCount""",
    ),
    "PushDescriptorSetWithTemplateInfo": extensible(
        1000545006,
        """VkDescriptorUpdateTemplate descriptorUpdateTemplate; VkPipelineLayout layout;
        uint32_t set; const void *pData""",
    ),
    "SetDescriptorBufferOffsetsInfo": extensible(
        1000545007,
        f"""{STAGES_AND_LAYOUT}; uint32_t firstSet; uint32_t setCount;
        const uint32_t *pIndices @setCount; const VkDeviceSize *pOffsets @setCount""",
    ),
    "BindEmbeddedSamplersInfo": extensible(1000545008, f"{STAGES_AND_LAYOUT}; uint32_t set"),
    "DepthBiasInfo": extensible(1000283001, "float constant; float clamp; float slope"),
    "DepthBiasRepresentationInfo": extensible(
        1000283002, "uint32_t representation; VkBool32 exact", extends="DepthBiasInfo"
    ),
    "AttachmentLocationInfo": extensible(
        1000232001, "uint32_t count; const uint32_t *pLocations @count"
    ),
    "InputAttachmentIndexInfo": extensible(
        1000232002,
        """uint32_t count; const uint32_t *pIndices @count;
        const uint32_t *pDepthIndex; const uint32_t *pStencilIndex""",
    ),
}

# Each is in Vulkan 1.4, and has a KHR name too.
PROMOTED = {
    "vkCmdBindIndexBuffer2": """VkBuffer buffer; VkDeviceSize offset; VkDeviceSize size;
        VkIndexType type""",
    "vkCmdBindDescriptorSets2": "const BindDescriptorSetsInfo *pInfo",
    "vkCmdPushConstants2": "const PushConstantsInfo *pInfo",
    "vkCmdPushDescriptorSet2": "const PushDescriptorSetInfo *pInfo",
    "vkCmdPushDescriptorSetWithTemplate2": "const PushDescriptorSetWithTemplateInfo *pInfo",
    "vkCmdSetLineStipple": "uint32_t factor; uint16_t pattern",
    "vkCmdSetRenderingAttachmentLocations": "const AttachmentLocationInfo *pInfo",
    "vkCmdSetRenderingInputAttachmentIndices": "const InputAttachmentIndexInfo *pInfo",
}

EXTENSIONS = {
    "vkCmdSetDescriptorBufferOffsets2EXT": "const SetDescriptorBufferOffsetsInfo *pInfo",
    "vkCmdBindDescriptorBufferEmbeddedSamplers2EXT": "const BindEmbeddedSamplersInfo *pInfo",
    "vkCmdSetDepthBias2EXT": "const DepthBiasInfo *pInfo",
    "vkCmdSetAttachmentFeedbackLoopEnableEXT": "VkImageAspectFlags aspects",
    "vkCmdBindShadersEXT": """uint32_t count; const VkShaderStageFlagBits *pStages @count;
        const VkShaderEXT *pShaders @count""",
}


def add_newer(registry: Registry) -> None:
    """Adds the commands that the registry lacks."""
    commands = registry.commands
    registry.structures.update(STRUCTURES)
    for name, text in EXTENSIONS.items():
        commands.setdefault(name, members(text))
    for name, text in PROMOTED.items():
        commands.setdefault(f"{name}KHR", members(text))
    for name in [*PROMOTED, "vkCmdPushDescriptorSet", "vkCmdPushDescriptorSetWithTemplate"]:
        commands.setdefault(name, commands[f"{name}KHR"])
