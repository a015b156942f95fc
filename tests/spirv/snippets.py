# SPDX-License-Identifier: MIT
"""Makes a whole module from a few lines of SPIR-V assembly.

The lines go to their sections, and the rest into `%main`. Capabilities and extensions come from the
grammar, and an id that nothing defines is defined by its name: see `DEFINITIONS`. These lines steer
that:

    Model Fragment      the execution model; GLCompute if absent
    Version 1.3         of SPIR-V; 1.6 if absent
    Without Int16       leaves out the capability, or any other line, that has this word
    Global LINE         puts a line among the types, or
    Local LINE          in `%main`, wherever it belongs
"""

import functools
import itertools
import json
import re
from pathlib import Path

SUBPROJECTS = Path(__file__).resolve().parents[2] / "subprojects"

MODES = {
    "Fragment": ["OriginUpperLeft"],
    "GLCompute": ["LocalSize 1 1 1"],
    "Geometry": ["InputPoints", "OutputPoints", "OutputVertices 1"],
    "TaskEXT": ["LocalSize 1 1 1"],
    "MeshEXT": ["LocalSize 1 1 1", "OutputVertices 3", "OutputPrimitivesEXT 2",
                "OutputTrianglesEXT"],
}
WIDTHS = {"OpTypeInt 8": "Int8", "OpTypeInt 16": "Int16", "OpTypeInt 64": "Int64",
          "OpTypeFloat 16": "Float16", "OpTypeFloat 64": "Float64"}
SECTIONS = ["OpCapability", "OpExtension", "OpExtInstImport", "OpMemoryModel", "OpEntryPoint",
            "OpExecutionMode", "OpString|OpSource|OpName|OpMemberName",
            "OpDecorat|OpMemberDecorate|OpGroupDecorate|OpGroupMemberDecorate",
            r"OpType|OpConstant|OpSpecConstant|Op(Untyped)?Variable\w* %\w+ (?!Function)"]
GLOBALS, MAIN, FUNCTIONS = range(len(SECTIONS) - 1, len(SECTIONS) + 2)
TERMINATORS = "OpReturn|OpBranch|OpKill|OpUnreachable|OpEmitMeshTasks|OpIgnoreIntersectionKHR"

# A pattern for a name, and the lines that define it. `@` is the id, and `#` counts 0, 4, 8 and so
# on. Any name may end in `__2`, to get a second one of its kind.
DEFINITIONS = {
    r"void": "@ = OpTypeVoid",
    r"bool": "@ = OpTypeBool",
    r"u(\d+)": r"@ = OpTypeInt \1 0",
    r"i(\d+)": r"@ = OpTypeInt \1 1",
    r"f(\d+)": r"@ = OpTypeFloat \1",
    r"v(\d)(\w+)": r"@ = OpTypeVector %\2 \1",
    r"m(\d)(\w+)": r"@ = OpTypeMatrix %\2 \1",
    r"array(\d+)_(\w+)": r"@ = OpTypeArray %\2 %u32_\1",
    r"unsized_(\w+)": r"@ = OpTypeRuntimeArray %\1",
    r"strided(\d+)_(\w+)": r"@ = OpTypeArray %\2 %u32_\1; OpDecorate @ ArrayStride 16",
    r"tail_(\w+)": r"@ = OpTypeRuntimeArray %\1; OpDecorate @ ArrayStride 16",
    r"struct_(\w+)": r"@ = OpTypeStruct %\1",
    r"laid_(\w+)": r"@ = OpTypeStruct %\1; OpMemberDecorate @ 0 Offset 0",
    r"block_(m\d\w+)": r"@ = OpTypeStruct %\1; OpMemberDecorate @ 0 Offset 0; OpDecorate @ Block; "
                       r"OpMemberDecorate @ 0 ColMajor; OpMemberDecorate @ 0 MatrixStride 16",
    r"block_(\w+)": r"@ = OpTypeStruct %\1; OpMemberDecorate @ 0 Offset 0; OpDecorate @ Block",
    r"ptr_([A-Z][a-zA-Z]+)_(\w+)": r"@ = OpTypePointer \1 %\2",
    r"step_([A-Z][a-zA-Z]+)_(\w+)": r"@ = OpTypePointer \1 %\2; OpDecorate @ ArrayStride 16",
    r"untyped_(\w+)": r"@ = OpTypeUntypedPointerKHR \1",
    r"returns_([a-z0-9]+)": r"@ = OpTypeFunction %\1",
    r"takes_(\w+)": r"@ = OpTypeFunction %void %\1",
    r"sampler": "@ = OpTypeSampler",
    r"texture(\w+)": r"@ = OpTypeImage %f32 \1 0 0 0 1 Unknown",
    r"attachment": "@ = OpTypeImage %u32 SubpassData 0 0 0 2 Unknown",
    r"image(\w+)": r"@ = OpTypeImage %u32 \1 0 0 0 2 R32ui",
    r"sampled_(\w+)": r"@ = OpTypeSampledImage %\1",
    r"scene": "@ = OpTypeAccelerationStructureKHR",
    r"query": "@ = OpTypeRayQueryKHR",
    r"hit": "@ = OpTypeHitObjectNV",
    r"coop(\d)_(\w+)": r"@ = OpTypeCooperativeMatrixKHR %\2 %u32_3 %u32_16 %u32_16 %u32_\1",
    r"glsl": '@ = OpExtInstImport "GLSL.std.450"',
    r"true": "@ = OpConstantTrue %bool",
    r"([uif]\d+)_(\d+)": r"@ = OpConstant %\1 \2",
    r"(i\d+)_minus(\d+)": r"@ = OpConstant %\1 -\2",
    r"spec_([uif]\d+)_(\d+)": r"@ = OpSpecConstant %\1 \2",
    r"null_(\w+)": r"@ = OpConstantNull %\1",
    r"any_(\w+)": r"Global @ = OpUndef %\1",
    r"var_(Uniform|UniformConstant|StorageBuffer)_(\w+)":
        r"@ = OpVariable %ptr_\1_\2 \1; OpDecorate @ DescriptorSet 0; OpDecorate @ Binding #",
    r"var_(Input|Output)_(\w+)": r"@ = OpVariable %ptr_\1_\2 \1; OpDecorate @ Location #",
    r"var_([A-Z][a-zA-Z]+)_(\w+)": r"@ = OpVariable %ptr_\1_\2 \1",
    r"loaded_(\w+)": r"@ = OpLoad %\1 %var_UniformConstant_\1",
    r"first_([A-Z][a-zA-Z]+)_(\w+)":
        r"@ = OpAccessChain %ptr_\1_\2 %var_\1_block_\2 %u32_0",
    r"address_(\w+)": r"@ = OpConvertUToPtr %ptr_PhysicalStorageBuffer_\1 %u64_0",
}


@functools.cache
def grammar():
    """For each word the capabilities that enable it, and for each capability its extensions."""
    source = json.loads(next(SUBPROJECTS.glob("mesa-*/src/compiler/spirv/spirv.core.grammar.json"))
                        .read_text())
    kinds = {kind["kind"]: kind.get("enumerants", []) for kind in source["operand_kinds"]}
    capabilities = kinds.pop("Capability")

    def by_name(entries, key):
        return {name: entry.get(key, []) for entry in entries
                for name in [entry.get("opname") or entry["enumerant"], *entry.get("aliases", [])]}

    needs = by_name([*itertools.chain(*kinds.values()), *source["instructions"]], "capabilities")
    for ambiguous in ["Sample", "Image", "Uniform", "Offset", "Volatile", "None", "Buffer"]:
        needs.pop(ambiguous)
    return needs, by_name(capabilities, "extensions")


def preference(capability):
    return capability in ("Kernel", "Addresses"), capability.endswith("NV")


class Module:
    def __init__(self, snippet):
        self.settings = {"Model": "GLCompute", "Version": "1.6"}
        self.without = set()
        self.sections = [[] for _ in range(FUNCTIONS + 1)]
        self.defined = {"main", *re.findall(r"%(\w+) =", snippet)}
        self.numbers = itertools.count(0, 4)
        self.is_in_function = False
        for line in filter(None, map(str.strip, re.split("[\n;]", snippet))):
            self.read(line)
        self.add_entry_point()
        self.add_requirements()

    def read(self, line):
        word, _, rest = line.partition(" ")
        if word in self.settings:
            self.settings[word] = rest
        elif word == "Without":
            self.without.update(rest.split())
        else:
            self.add(line, self.is_in_function)

    def add(self, line, is_in_function=False):
        for name in re.findall(r"%(\w+)", line):
            self.define(name)

        word, _, rest = line.partition(" ")
        instruction = line.split(" = ")[-1]
        if word in ("Global", "Local"):
            self.sections[GLOBALS if word == "Global" else MAIN].append(rest)
        elif is_in_function or instruction.startswith("OpFunction "):
            self.is_in_function = instruction != "OpFunctionEnd"
            self.sections[FUNCTIONS].append(line)
        elif re.match(r"OpVariable %\w+ Function", instruction):
            self.sections[MAIN].insert(0, line)
        else:
            self.sections[next((index for index, pattern in enumerate(SECTIONS)
                                if re.match(pattern, instruction)), MAIN)].append(line)

    def define(self, name):
        if name in self.defined:
            return
        self.defined.add(name)
        for pattern, lines in DEFINITIONS.items():
            if match := re.fullmatch(pattern, name.removesuffix("__2")):
                lines = re.sub("#", lambda _: str(next(self.numbers)), match.expand(lines))
                for line in lines.split("; "):
                    self.add(line.replace("@", f"%{name}"))
                return

    def words(self):
        return set(re.findall(r"(?<![%\w])\d?[A-Z]\w*", str(self.sections)))

    def add_entry_point(self):
        self.define("returns_void")
        model = self.settings["Model"]
        if "OpEntryPoint" not in self.words():
            listed = r"\w+" if self.settings["Version"] >= "1.4" else "Input|Output"
            variables = re.findall(rf"(%\w+) = Op(?:Untyped)?Variable\w* %\w+ (?:{listed})",
                                   "\n".join(self.sections[GLOBALS]))
            self.add(f'OpEntryPoint {model} %main "main" {" ".join(variables)}')
        for mode in MODES.get(model, []):
            if mode.split()[0] not in self.words():
                self.add(f"OpExecutionMode %main {mode}")

    def add_requirements(self):
        needs, extensions = grammar()
        declared = {"Shader", *(line.split()[1] for line in self.sections[0])}
        declared.update(name for start, name in WIDTHS.items() if start in str(self.sections))
        if "OpTypeCooperativeMatrixKHR" in self.words():
            declared.add("VulkanMemoryModel")
        for word in sorted(self.words() - declared, key=lambda word: len(needs.get(word, []))):
            if needs.get(word) and not declared & set(needs[word]):
                declared.add(min(needs[word], key=preference))
        declared -= {"Kernel", "Addresses", *self.without}

        self.sections[0] = [f"OpCapability {name}" for name in sorted(declared)]
        for name in sorted({name for capability in declared
                            for name in extensions.get(capability, [])}):
            self.add(f'OpExtension "{name}"')
        if "OpMemoryModel" not in self.words():
            is_physical = any(name.startswith("PhysicalStorageBufferAddr") for name in declared)
            is_vulkan = any(name.startswith("VulkanMemoryModel") for name in declared)
            self.add(f"OpMemoryModel {'PhysicalStorageBuffer64' if is_physical else 'Logical'} "
                     f"{'Vulkan' if is_vulkan else 'GLSL450'}")

    def text(self):
        body = self.sections[MAIN]
        ending = [] if body and re.match(TERMINATORS, body[-1]) else ["OpReturn"]
        lines = [*itertools.chain(*self.sections[:MAIN]),
                 "%main = OpFunction %void None %returns_void", "%start = OpLabel", *body, *ending,
                 "OpFunctionEnd", *self.sections[FUNCTIONS]]
        return "\n".join(line for line in lines
                         if not self.without & set(re.findall(r"\w+", line)))


def assemble(khronos, snippet):
    module = Module(snippet)
    return khronos.assemble(module.text(), module.settings["Version"])
