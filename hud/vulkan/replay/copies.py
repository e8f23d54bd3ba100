"""Writes the C code that makes a shallow copy of a structure, `it`, independent of the game."""

import re

from registry import Member, Registry

# Pointers that Vulkan ignores, and that may dangle, unless a condition holds.
CONDITIONS = {
    "VkWriteDescriptorSet.pImageInfo": "gg_descriptor_data(it->descriptorType) == GG_DATA_IMAGE",
    "VkWriteDescriptorSet.pBufferInfo": "gg_descriptor_data(it->descriptorType) == GG_DATA_BUFFER",
    "VkWriteDescriptorSet.pTexelBufferView": (
        "gg_descriptor_data(it->descriptorType) == GG_DATA_TEXEL_BUFFER"
    ),
    "VkCommandBufferInheritanceRenderingInfo.pColorAttachmentFormats": (
        "journal->inherits_rendering"
    ),
    "VkAttachmentSampleCountInfoAMD.pColorAttachmentSamples": "journal->inherits_rendering",
    "VkCustomResolveCreateInfoEXT.pColorAttachmentFormats": "journal->inherits_rendering",
    "VkCommandBufferInheritanceViewportScissorInfoNV.pViewportDepths": "it->viewportScissor2D",
}

# Lengths that the registry does not give. `i` indexes the outer array.
LENGTHS = {
    "VkCommandBufferInheritanceViewportScissorInfoNV.pViewportDepths": "viewportDepthCount",
    "vkCmdBuildAccelerationStructuresKHR.ppBuildRangeInfos": "infoCount,pInfos[i].geometryCount",
    "vkCmdBuildAccelerationStructuresIndirectKHR.ppMaxPrimitiveCounts": (
        "infoCount,pInfos[i].geometryCount"
    ),
}

# Members that need other code, or none.
SPECIAL = {
    "vkCmdSetCheckpointNV.pCheckpointMarker": "",  # only its value matters
    "VkAccelerationStructureGeometryKHR.geometry": "deepen_tagged(journal, &it->geometry);",
}

# Objects that the game may destroy while a command buffer that used them stays valid.
HELD_TYPES = {
    "VkPipelineLayout": "GG_HELD_LAYOUT",
    "VkDescriptorUpdateTemplate": "GG_HELD_TEMPLATE",
}
# Handles that we cannot be sure to use later.
REFUSED_TYPES = {"VkCommandBuffer", "VkDescriptorSetLayout"}


class UncopyableError(Exception):
    """The registry does not say enough to copy something."""


def in_c(length: str, siblings: list[Member]) -> str:
    names = {member.name for member in siblings}
    if "->" in length or "latexmath" in length:
        raise UncopyableError
    expression = re.sub(
        r"(?<![.\w])\w+", lambda m: f"it->{m[0]}" if m[0] in names else m[0], length
    )
    return f"(uint64_t)({expression or 1})"


class Copies:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.bodies: dict[str, list[str]] = {}  # for each structure that a command can reach
        self.tagged: dict[str, str] = {}  # structures that are found by their sType

    def deepen(self, type_name: str, address: str) -> list[str]:
        """The statements for one value of any type."""
        name = self.registry.type_aliases.get(type_name, type_name)
        if name in REFUSED_TYPES | self.registry.undeclared or name.startswith("StdVideo"):
            raise UncopyableError
        if name in HELD_TYPES:
            return [f"gg_journal_hold(journal, {HELD_TYPES[name]}, (uint64_t)*({address}));"]
        if name not in self.registry.structures or not self.add_structure(name):
            return []
        return [f"deepen_{name}(journal, ({name} *)({address}));"]

    def add_structure(self, name: str) -> list[str]:
        structure = self.registry.structures[name]
        if name in self.bodies:
            return self.bodies[name]
        # Commands use the device address of a union that has a host address too.
        members = [m for m in structure.members if m.name != "hostAddress"]
        body = self.body(name, members)
        if structure.is_union and body:
            raise UncopyableError
        self.bodies[name] = body
        for other, extension in self.registry.structures.items():
            if name in (self.registry.type_aliases.get(n, n) for n in extension.extends):
                self.add_tagged(other)
        return body

    def add_tagged(self, name: str) -> None:
        """A structure that is left out makes a journal fail if it turns up."""
        try:
            self.add_structure(name)
        except UncopyableError:
            return
        self.tagged.setdefault(self.registry.structures[name].structure_type, name)

    def body(self, owner: str, members: list[Member]) -> list[str]:
        return [line for member in members for line in self.member(owner, member, members)]

    def member(self, owner: str, member: Member, siblings: list[Member]) -> list[str]:
        key, place = f"{owner}.{member.name}", f"it->{member.name}"
        if key in SPECIAL:
            return [SPECIAL[key]] if SPECIAL[key] else []
        if member.name == "pNext":
            return [f"{place} = copy_chain(journal, {place});"]
        if member.name == "pData" and any(m.name == "descriptorUpdateTemplate" for m in siblings):
            return [
                f"{place} = gg_copy_template_data(journal, it->descriptorUpdateTemplate, {place});"
            ]
        if not member.pointers:
            lines = self.deepen(member.type, f"&{place}")
            if lines and member.is_array:
                raise UncopyableError
            return lines
        lines = self.pointer(member, LENGTHS.get(key, member.length), siblings)
        if key in CONDITIONS:
            return [f"if (!({CONDITIONS[key]})) {place} = NULL;", *lines]
        return lines

    def pointer(self, member: Member, length: str, siblings: list[Member]) -> list[str]:
        place, lengths = f"it->{member.name}", length.split(",")
        is_output = not member.declaration.startswith("const")
        is_opaque = member.type == "void" and not length
        if is_output or is_opaque or len(lengths) != member.pointers:
            raise UncopyableError
        count = in_c(lengths[0], siblings)
        if length == "null-terminated":
            count = f"{place} ? strlen({place}) + 1 : 0"
        if member.stride:
            # The stride may be smaller than an item, or 0.
            size = f"({count} - 1) * it->{member.stride} + sizeof *{place}"
            return self.array(place, "void", f"{count} ? {size} : 0")
        if member.pointers == 1:
            return self.array(place, member.type, count)
        rows = self.array(
            f"(({member.type} const **){place})[i]", member.type, in_c(lengths[1], siblings)
        )
        return [
            f"{place} = gg_journal_copy(journal, {place}, {count}, sizeof(void *));",
            f"for (size_t i = 0; {place} && !journal->failed && i < {count}; i++) {{",
            *rows,
            "}",
        ]

    def array(self, place: str, type_name: str, count: str) -> list[str]:
        size = "1" if type_name == "void" else f"sizeof({type_name})"
        lines = [f"{place} = gg_journal_copy(journal, {place}, {count}, {size});"]
        for line in self.deepen(type_name, f"&{place}[k]"):
            lines.append(f"for (size_t k = 0; {place} && k < {count}; k++) {line}")
        return lines
