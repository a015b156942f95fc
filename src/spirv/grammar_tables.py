# SPDX-License-Identifier: MIT
"""Usage: grammar_tables.py GRAMMAR.json OUT.c

Turns the Khronos grammar of SPIR-V into the tables of grammar.h.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

KINDS = {
    "IdResultType": "RESULT_TYPE",
    "IdResult": "RESULT",
    "LiteralString": "STRING",
    "LiteralContextDependentNumber": "NUMBER",
    "LiteralSpecConstantOpInteger": "OPCODE",
    "PairIdRefLiteralInteger": "ID_AND_LITERAL",
    "PairIdRefIdRef": "ID_AND_ID",
    "PairLiteralIntegerIdRef": "LITERAL",  # OpSwitch's, whose width its selector decides
}
QUANTIFIERS = {None: "VSPV_ONE", "?": "VSPV_OPTIONAL", "*": "VSPV_ANY_NUMBER"}


def operands(*kinds: str) -> list[Entry]:
    return [{"kind": kind} for kind in kinds]


# What is newer than Mesa's copy of the grammar: SPV_EXT_descriptor_heap, which compilers emit, and
# the storage class of SPV_EXT_shader_invocation_reorder.
HEAP = {"capabilities": ["DescriptorHeapEXT"], "version": "None"}
LATER_INSTRUCTIONS = [
    (5115, "OpTypeBufferEXT", operands("IdResult", "StorageClass")),
    (5119, "OpBufferPointerEXT", operands("IdResultType", "IdResult", "IdRef")),
    (5126, "OpUntypedImageTexelPointerEXT", operands("IdResultType", "IdResult", *["IdRef"] * 4)),
    (5127, "OpMemberDecorateIdEXT", operands("IdRef", "LiteralInteger", "Decoration")),
    (5129, "OpConstantSizeOfEXT", operands("IdResultType", "IdResult", "IdRef")),
]
LATER_ENUMERANTS: dict[str, list[Entry]] = {
    "BuiltIn": [{"enumerant": "SamplerHeapEXT", "value": 5122, **HEAP},
                {"enumerant": "ResourceHeapEXT", "value": 5123, **HEAP}],
    "Decoration": [
        {"enumerant": "ArrayStrideIdEXT", "value": 5124, "parameters": operands("IdRef"), **HEAP},
        {"enumerant": "OffsetIdEXT", "value": 5125, "parameters": operands("IdRef"), **HEAP}],
    "Capability": [{"enumerant": "DescriptorHeapEXT", "value": 5128, "version": "None",
                    "capabilities": ["UntypedPointersKHR"],
                    "extensions": ["SPV_EXT_descriptor_heap"]},
                   {"enumerant": "ShaderInvocationReorderEXT", "value": 5388, "version": "None",
                    "capabilities": ["RayTracingKHR"],
                    "extensions": ["SPV_EXT_shader_invocation_reorder"]}],
    "StorageClass": [{"enumerant": "HitObjectAttributeEXT", "value": 5411, "version": "None",
                      "capabilities": ["ShaderInvocationReorderEXT"]}],
}

# The first of these in a module's order that each kind of instruction may be in.
SECTIONS = [
    ("CAPABILITIES", ("OpCapability",)),
    ("EXTENSIONS", ("OpExtension",)),
    ("IMPORTS", ("OpExtInstImport",)),
    ("MEMORY_MODEL", ("OpMemoryModel",)),
    ("ENTRY_POINTS", ("OpEntryPoint",)),
    ("MODES", ("OpExecutionMode",)),
    ("DEBUG", ("OpString", "OpSource", "OpName", "OpMemberName", "OpModuleProcessed")),
    ("ANNOTATIONS", ("OpDecorat", "OpMemberDecorate", "OpGroupDecorate", "OpGroupMemberDecorate")),
    ("TYPES", ("OpType",)),
    ("CONSTANTS", ("OpConstant", "OpSpecConstant")),
]


def value_of(entry: Entry) -> int:
    return int(str(entry.get("opcode", entry.get("value"))), 0)


def version_of(entry: Entry) -> int:
    version = entry.get("version", "1.0")
    return 0xffffffff if version == "None" else int(version[0]) << 16 | int(version[2]) << 8


def c_list(kind: str, items: list[str], end: str) -> str:
    return f"(const {kind}[]){{{', '.join([*items, end])}}}" if items else "NULL"


class Grammar:
    def __init__(self, source: Entry) -> None:
        self.instructions = source["instructions"] + [
            {"opcode": opcode, "opname": name, "operands": given, **HEAP}
            for opcode, name, given in LATER_INSTRUCTIONS]
        self.enums = {kind["kind"]: kind for kind in source["operand_kinds"]
                      if "enumerants" in kind}
        for kind, later in LATER_ENUMERANTS.items():
            self.enums[kind]["enumerants"] += later
        self.capabilities = {name: value_of(entry)
                             for entry in self.enums["Capability"]["enumerants"]
                             for name in [entry["enumerant"], *entry.get("aliases", [])]}

    def operand(self, operand: Entry) -> str:
        kind, count = operand["kind"], QUANTIFIERS[operand.get("quantifier")]
        if kind in self.enums:
            return f"{{VSPV_OPERAND_ENUM, {count}, &vspv_enum_{kind}}}"
        name = KINDS.get(kind, "ID" if kind.startswith("Id") else "LITERAL")
        return f"{{VSPV_OPERAND_{name}, {count}}}"

    def term(self, entry: Entry) -> str:
        name = entry.get("opname") or entry["enumerant"]
        given = entry.get("operands", entry.get("parameters", []))
        capabilities = [str(self.capabilities[c]) for c in entry.get("capabilities", [])]
        extensions = [f'"{extension}"' for extension in entry.get("extensions", [])]
        section = next((s for s, starts in SECTIONS if name.startswith(starts)), "FUNCTIONS")
        return (f'   {{"{name}", {value_of(entry)}, {version_of(entry):#x}, '
                f'{c_list("struct vspv_operand", [self.operand(o) for o in given], "{0}")}, '
                f'{c_list("uint32_t", capabilities, "SpvCapabilityMax")}, '
                f'{c_list("char *const", extensions, "NULL")}, VSPV_SECTION_{section}}},')

    def table(self, name: str, entries: list[Entry], is_mask: bool) -> Iterator[str]:
        by_value = {value_of(entry): entry for entry in reversed(entries)}
        yield f"static const struct vspv_term {name}_terms[] = {{"
        yield from (self.term(by_value[value]) for value in sorted(by_value))
        yield "   {0},\n};"
        yield (f'const struct vspv_enum vspv_enum_{name} = '
               f'{{"{name}", {name}_terms, {len(by_value)}, {int(is_mask)}}};')

    def source(self) -> Iterator[str]:
        yield '/* Generated by grammar_tables.py. */\n#include "src/spirv/grammar.h"'
        yield from (f"extern const struct vspv_enum vspv_enum_{name};" for name in self.enums)
        for name, kind in self.enums.items():
            yield from self.table(name, kind["enumerants"], kind["category"] == "BitEnum")
        yield from self.table("Op", self.instructions, False)

        opcodes = sorted({value_of(entry) for entry in self.instructions})
        yield "const uint16_t vspv_opcode_places[VSPV_OPCODE_BOUND] = {"
        yield from (f"   [{opcode}] = {place + 1}," for place, opcode in enumerate(opcodes))
        yield "};\n"


if __name__ == "__main__":
    grammar = Grammar(json.loads(Path(sys.argv[1]).read_text()))
    Path(sys.argv[2]).write_text("\n".join(grammar.source()))
