"""Reads the commands and structures of the Vulkan registry, vk.xml."""

import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Member:
    """A member of a structure, or a parameter of a command."""

    declaration: str
    length: str = ""  # of the array that it points to, in the registry's notation
    stride: str = ""

    @property
    def words(self) -> list[str]:
        bare = re.sub(r"\[.*|:.*|\b(const|struct)\b", "", self.declaration)
        return re.findall(r"\w+", bare)

    @property
    def type(self) -> str:
        return self.words[0]

    @property
    def name(self) -> str:
        return self.words[-1]

    @property
    def pointers(self) -> int:
        return self.declaration.count("*")

    @property
    def is_array(self) -> bool:
        return "[" in self.declaration


@dataclass
class Structure:
    members: list[Member]
    structure_type: str = ""  # the value of its sType
    extends: list[str] = field(default_factory=list)
    is_union: bool = False


@dataclass
class Registry:
    """Only what the header declares: the registry also covers other platforms and Vulkan SC."""

    structures: dict[str, Structure] = field(default_factory=dict)
    undeclared: set[str] = field(default_factory=set)  # structures that the header lacks
    type_aliases: dict[str, str] = field(default_factory=dict)
    # The vkCmd* commands that return nothing, with their parameters after the command buffer.
    commands: dict[str, list[Member]] = field(default_factory=dict)


def is_vulkan(element: ET.Element) -> bool:
    return "vulkan" in element.get("api", "vulkan").split(",")


def read_members(parent: ET.Element, tag: str) -> list[Member]:
    members = []
    for element in filter(is_vulkan, parent.findall(tag)):
        for comment in element.findall("comment"):
            comment.text = ""
        declaration = " ".join("".join(element.itertext()).split())
        length = element.get("altlen", element.get("len", ""))
        members.append(Member(declaration, length, element.get("stride", "")))
    return members


def read_structure(element: ET.Element) -> Structure:
    tagged = element.find("member[@values]")
    return Structure(
        read_members(element, "member"),
        "" if tagged is None else tagged.attrib["values"],
        element.get("structextends", "").split(","),
        element.get("category") == "union",
    )


def read_registry(xml: Path, header: Path) -> Registry:
    root = ET.parse(xml).getroot()
    declared = set(re.findall(r"\w+", header.read_text(encoding="utf-8")))
    registry = Registry()
    for element in filter(is_vulkan, root.findall("types/type[@name]")):
        name = element.attrib["name"]
        if "alias" in element.attrib:
            registry.type_aliases[name] = element.attrib["alias"]
        elif element.get("category") in ("struct", "union"):
            if name in declared:
                registry.structures[name] = read_structure(element)
            else:
                registry.undeclared.add(name)

    commands = list(filter(is_vulkan, root.findall("commands/command")))
    signatures = {
        command.findtext("proto/name", ""): read_members(command, "param")[1:]
        for command in commands
        if command.findtext("proto/type") == "void"
    }
    for command in commands:
        name = command.get("name", command.findtext("proto/name", ""))
        parameters = signatures.get(command.get("alias", name))
        if name.startswith("vkCmd") and f"PFN_{name}" in declared and parameters is not None:
            registry.commands[name] = parameters
    return registry
