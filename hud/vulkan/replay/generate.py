"""Prints the hooks that write commands to a journal, for commands.c.

usage: generate.py vk.xml vulkan_core.h

A command that is left out gets one of the hooks in unknown.c.
"""

import sys
from pathlib import Path

from copies import Copies, UncopyableError
from newer import STRUCTURES, add_newer
from registry import Member, read_registry

# Structures that no command's parameters lead to.
EXTRA_STRUCTURES = [
    "VkCommandBufferBeginInfo",
    "VkAccelerationStructureGeometryTrianglesDataKHR",
    "VkAccelerationStructureGeometryAabbsDataKHR",
    "VkAccelerationStructureGeometryInstancesDataKHR",
]
PLAY_PARAMETERS = "struct gg_playback *playback, const struct gg_journal_call *call"


def block(head: str, lines: list[str], tail: str = "") -> str:
    return "\n".join([head + " {", *(f"    {line}" for line in lines), "}" + tail, ""])


def structure_code(copies: Copies) -> list[str]:
    heads = {
        name: f"static void deepen_{name}(struct gg_journal *journal, {name} *it)"
        for name, body in copies.bodies.items()
        if body
    }
    sizes = [f"case {tag}: return sizeof({name});" for tag, name in copies.tagged.items()]
    calls = [
        f"case {tag}: deepen_{name}(journal, it); break;" for tag, name in copies.tagged.items()
    ]
    switch = "switch ((uint32_t)((const VkBaseInStructure *)it)->sType) {"
    return [
        *(
            block("typedef struct", [f"{m.declaration};" for m in structure.members], f" {name};")
            for name, structure in STRUCTURES.items()
        ),
        *(f"__attribute__((unused)) {head};" for head in heads.values()),
        *(block(head, copies.bodies[name]) for name, head in heads.items()),
        block("static size_t size_of_tagged(const void *it)", [switch, *sizes, "}", "return 0;"]),
        block(
            "static void deepen_tagged(struct gg_journal *journal, void *it)",
            [switch, *calls, "default: journal->failed = true;", "}"],
        ),
    ]


def stored_argument(parameter: Member) -> str:
    # Validation layer 1.4.309 overwrites the handles in this structure, so it gets a copy.
    if "PushDescriptorSetWithTemplateInfo" in parameter.type:
        return f"({parameter.type}[]){{*it->{parameter.name}}}"
    return f"it->{parameter.name}"


def command_code(index: int, name: str, parameters: list[Member], copy: list[str]) -> list[str]:
    signature = ", ".join(["VkCommandBuffer commands", *(p.declaration for p in parameters)])
    fields = [
        f"{p.declaration.removeprefix('const ') if not p.pointers else p.declaration};"
        for p in parameters
    ]
    stores = [
        f"memcpy(it->{p.name}, {p.name}, sizeof it->{p.name});"
        if p.is_array
        else f"it->{p.name} = {p.name};"
        for p in parameters
    ]
    given = "".join(f", {p.name}" for p in parameters)
    stored = "".join(f", {stored_argument(p)}" for p in parameters)
    return [
        f"typedef void (VKAPI_PTR *type_{name})({signature});",
        block(f"struct call_{name}", ["struct gg_journal_call head;", *fields], ";"),
        block(
            f"static bool play_{name}({PLAY_PARAMETERS})",
            [
                f"__attribute__((unused)) const struct call_{name} *it = (const void *)call;",
                f"((type_{name})playback->replay->commands[{index}])(playback->handle{stored});",
                "return true;",
            ],
        ),
        block(
            f"static VKAPI_ATTR void VKAPI_CALL hook_{name}({signature})",
            [
                "const struct gg_target target = gg_replay_target(commands);",
                f"struct gg_journal *journal = note_command(target, {int(is_draw(name))});",
                f"struct call_{name} *it = gg_journal_add(journal, play_{name}, sizeof *it);",
                "if (it) {",
                *(f"    {line}" for line in stores + copy),
                "}",
                f"((type_{name})target.replay->commands[{index}])(commands{given});",
            ],
        ),
    ]


def is_draw(name: str) -> bool:
    return name.startswith(("vkCmdDraw", "vkCmdExecuteGenerated"))


def main() -> None:
    registry = read_registry(Path(sys.argv[1]), Path(sys.argv[2]))
    add_newer(registry)
    copies = Copies(registry)
    for name in EXTRA_STRUCTURES:
        copies.add_tagged(name)
    code: list[str] = []
    rows: list[str] = []
    for name, parameters in sorted(registry.commands.items()):
        try:
            copy = copies.body(name, parameters)
        except UncopyableError:
            continue
        code += command_code(len(rows), name, parameters, copy)
        rows.append(f'{{"{name}", (PFN_vkVoidFunction)hook_{name}}},')
    table = block("static const struct gg_vulkan_hook known_commands[] =", rows, ";")
    print("\n".join([*structure_code(copies), *code, table]))


if __name__ == "__main__":
    main()
