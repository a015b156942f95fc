# SPDX-License-Identifier: MIT
"""Families of snippets. Each starts from valid ones and varies one thing at a time.

They say nothing of which results are valid: compare_generated.py asks spirv-val.
"""

from itertools import product

MODELS = ("Vertex TessellationControl TessellationEvaluation Geometry Fragment GLCompute TaskEXT "
          "MeshEXT RayGenerationKHR IntersectionKHR AnyHitKHR ClosestHitKHR MissKHR "
          "CallableKHR").split()

# Built-ins, by a model, a storage class and a type that suit them.
BUILTINS = {
    "Vertex Output v4f32": "Position",
    "Vertex Output f32": "PointSize",
    "Vertex Output array2_f32": "ClipDistance CullDistance",
    "Vertex Output u32": "PrimitiveShadingRateKHR",
    "Vertex Input u32": "VertexIndex InstanceIndex BaseInstance BaseVertex DrawIndex ViewIndex "
                        "DeviceIndex",
    "Geometry Input u32": "InvocationId PrimitiveId",
    "Geometry Output u32": "Layer ViewportIndex",
    "TessellationControl Input u32": "PatchVertices",
    "TessellationControl Output array4_f32": "TessLevelOuter",
    "TessellationControl Output array2_f32": "TessLevelInner",
    "TessellationEvaluation Input v3f32": "TessCoord",
    "Fragment Input v4f32": "FragCoord",
    "Fragment Input v3f32": "BaryCoordKHR BaryCoordNoPerspKHR",
    "Fragment Input v2f32": "PointCoord SamplePosition",
    "Fragment Input bool": "FrontFacing HelperInvocation FullyCoveredEXT",
    "Fragment Input u32": "SampleId FragInvocationCountEXT ShadingRateKHR",
    "Fragment Input v2u32": "FragSizeEXT",
    "Fragment Input array1_u32": "SampleMask",
    "Fragment Output f32": "FragDepth",
    "Fragment Output u32": "FragStencilRefEXT",
    "GLCompute Input v3u32": "GlobalInvocationId LocalInvocationId NumWorkgroups WorkgroupId",
    "GLCompute Input u32": "LocalInvocationIndex NumSubgroups SubgroupId SubgroupSize "
                           "SubgroupLocalInvocationId CoreIDARM WarpIDNV",
    "GLCompute Input v4u32": "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask "
                             "SubgroupLtMask",
    "MeshEXT Output array2_bool": "CullPrimitiveEXT",
    "MeshEXT Output array2_u32": "PrimitivePointIndicesEXT Layer ViewportIndex PrimitiveId "
                                 "PrimitiveShadingRateKHR",
    "MeshEXT Output array2_v2u32": "PrimitiveLineIndicesEXT",
    "MeshEXT Output array2_v3u32": "PrimitiveTriangleIndicesEXT",
    "AnyHitKHR Input v3u32": "LaunchIdKHR LaunchSizeKHR",
    "AnyHitKHR Input v3f32": "WorldRayOriginKHR WorldRayDirectionKHR ObjectRayOriginKHR "
                             "ObjectRayDirectionKHR",
    "AnyHitKHR Input f32": "RayTminKHR RayTmaxKHR HitTNV",
    "AnyHitKHR Input u32": "IncomingRayFlagsKHR CullMaskKHR InstanceId InstanceCustomIndexKHR "
                           "RayGeometryIndexKHR HitKindKHR",
    "AnyHitKHR Input m4v3f32": "ObjectToWorldKHR WorldToObjectKHR",
    "AnyHitKHR Input array3_v3f32": "HitTriangleVertexPositionsKHR",
}
BUILTIN_TYPES = ("bool u32 i32 u64 u16 f32 f64 v2u32 v3i32 v4u32 v3u64 v2f32 v3f32 v4f32 v4f16 "
                 "m4v3f32 m3v4f32 array2_bool array2_u32 array2_f32 array4_f32 array2_f64 "
                 "array2_v2u32 array2_v3u32 array3_v3f32 array3_v4f32").split()
TOPOLOGIES = {"PrimitivePointIndicesEXT": "OutputPoints",
              "PrimitiveLineIndicesEXT": "OutputLinesEXT"}

# Storage classes, by a model that has them. Those of BLOCKS hold their data in a block.
CLASSES = {
    "Function": "GLCompute", "Private": "GLCompute", "Workgroup": "GLCompute", "Input": "Vertex",
    "Output": "Vertex", "Uniform": "GLCompute", "StorageBuffer": "GLCompute",
    "PushConstant": "GLCompute", "ShaderRecordBufferKHR": "MissKHR", "RayPayloadKHR": "MissKHR",
    "IncomingRayPayloadKHR": "MissKHR", "HitAttributeKHR": "IntersectionKHR",
    "CallableDataKHR": "MissKHR", "IncomingCallableDataKHR": "CallableKHR",
    "TaskPayloadWorkgroupEXT": "TaskEXT", "HitObjectAttributeNV": "MissKHR",
    "PhysicalStorageBuffer": "GLCompute",
}
BLOCKS = ("Uniform", "StorageBuffer", "PushConstant", "ShaderRecordBufferKHR")
VARIABLE_POINTERS = ("Shader", "VariablePointersStorageBuffer", "VariablePointers")


def builtin(name, model, storage, data, is_member=False):
    """A use of a built-in, with all else that its model demands."""
    decorations = [f"BuiltIn {name}"]
    lines = [f"Model {model}", "OpCapability Geometry", "OpCapability ShaderLayer",
             "OpCapability ShaderViewportIndex"]
    if name.startswith("TessLevel"):
        decorations.append("Patch")
    if (model, storage) == ("Fragment", "Input"):
        decorations.append("Flat")
    if (model, name) == ("Fragment", "FragDepth"):
        lines.append("OpExecutionMode %main DepthReplacing")
    if (model, storage) == ("MeshEXT", "Output"):
        decorations.append("PerPrimitiveEXT")
    if model == "MeshEXT" and name in TOPOLOGIES:
        lines += ["Without OutputTrianglesEXT", f"OpExecutionMode %main {TOPOLOGIES[name]}"]

    if is_member:
        data = f"struct_{data}"
        lines.append(f"OpDecorate %{data} Block")
    start = f"OpMemberDecorate %{data} 0" if is_member else "OpDecorate %v"
    return "\n".join([*lines, *(f"{start} {decoration}" for decoration in decorations),
                      f"%v = OpVariable %ptr_{storage}_{data} {storage}",
                      f"OpStore %v %any_{data}" if storage == "Output"
                      else f"%x = OpLoad %{data} %v"])


def each_builtin():
    return ((name, *suited.split()) for suited, names in BUILTINS.items() for name in names.split())


def builtin_types():
    for (name, model, storage, _), data in product(each_builtin(), BUILTIN_TYPES):
        yield builtin(name, model, storage, data)


def builtin_classes():
    for name, model, storage, data in each_builtin():
        for other in ("Input", "Output", "Private"):
            if "bool" not in data or other != "Private":
                yield builtin(name, model, other, data)
        if model != "MeshEXT":
            yield builtin(name, model, storage, data, is_member=True)


def builtin_models():
    for (name, home, storage, data), model in product(each_builtin(), MODELS):
        is_per_primitive = home == "MeshEXT" and "Indices" not in name
        yield builtin(name, model, storage,
                      data.removeprefix("array2_") if is_per_primitive and model != home else data)


def pointer(storage, data):
    """The name of a pointer to some data."""
    if storage == "PhysicalStorageBuffer":
        return f"%address_{data}"
    return f"%{'first' if storage in BLOCKS else 'var'}_{storage}_{data}"


def aligned(*classes):
    return "Aligned 4" if "PhysicalStorageBuffer" in classes else ""


def variables():
    classes = {**CLASSES, "UniformConstant": "GLCompute", "CrossWorkgroup": "GLCompute",
               "AtomicCounter": "GLCompute"}
    for storage, model in classes.items():
        for data in ("f32 bool v4f32 array2_f32 struct_f32 block_f32 block_bool block_tail_f32 "
                     "array2_block_f32 unsized_block_f32 unsized_f32 sampler array2_texture2D "
                     "unsized_sampler scene query coop0_f32 ptr_StorageBuffer_f32").split():
            yield (f"Model {model}; OpCapability RuntimeDescriptorArray; OpCapability "
                   f"VariablePointers; OpName %var_{storage}_{data} \"v\"")

    for (storage, model), value, scope in product(CLASSES.items(), ("", "null", "any", "full"),
                                                  ("Global", "Local")):
        data = "block_f32" if storage in BLOCKS else "f32"
        full = f"OpConstantComposite %{data} %f32_1" if storage in BLOCKS else "OpConstant %f32 1"
        if not value or (scope == "Local") == (storage == "Function"):
            yield (f"Model {model}; %full_{data} = {full}; {value and f'OpName %{value}_{data} !0'}"
                   f"; {scope} %var_{storage}_{data} = OpVariable %ptr_{storage}_{data} {storage} "
                   f"{value and f'%{value}_{data}'}")

    for storage, model in product(CLASSES, MODELS):
        if (storage, model) != ("Output", "MeshEXT"):
            yield f"Model {model}; %x = OpLoad %f32 {pointer(storage, 'f32')} {aligned(storage)}"


def narrow_storage():
    capabilities = ("Shader StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess "
                    "StoragePushConstant16 StorageInputOutput16 StorageBuffer8BitAccess "
                    "UniformAndStorageBuffer8BitAccess StoragePushConstant8").split()
    classes = "Function Private Workgroup Input Uniform StorageBuffer PushConstant".split()
    for capability, storage, data in product(capabilities, classes, ("u8", "u16", "v2f16")):
        yield (f"Model {CLASSES[storage]}; OpCapability {capability}; Without Int8 Int16 Float16; "
               f"%x = OpLoad %{data} {pointer(storage, data)}")


def accesses():
    for (storage, model), data in product(CLASSES.items(), ("u32", "i32", "f32", "v2u32")):
        start, place = f"Model {model}; ", pointer(storage, "u32")
        yield start + f"%x = OpLoad %{data} {place} {aligned(storage)}"
        yield start + f"OpStore {place} %any_{data} {aligned(storage)}"
        yield start + f"OpCopyMemory %var_Private_{data} {place} {aligned(storage)}"
        if data == "u32":
            yield start + f"%x = OpAtomicLoad %u32 {place} %u32_1 %u32_0"

    masks = ["None", "Volatile", "Nontemporal", "NonPrivatePointer"]
    masks += [f"Aligned {size}" for size in (0, 1, 2, 3, 4, 8, 12, 16)]
    masks += [f"MakePointer{how}{shared} %u32_{scope}" for how, shared, scope in product(
        ("Available", "Visible"), ("", "|NonPrivatePointer"), (0, 1, 2, 3, 5))
        if shared or scope == 2]
    classes = ("Private", "Workgroup", "StorageBuffer", "PhysicalStorageBuffer")
    for mask, storage, data in product(masks, classes, ("u32", "v2f64")):
        if data == "u32" or "Aligned" in mask:
            place = pointer(storage, data)
            yield f"%x = OpLoad %{data} {place} {mask}"
            yield f"OpStore {place} %any_{data} {mask}"
            yield f"OpCopyMemory {place} %var_Workgroup_{data} {mask}"


def chains():
    for op, index, result in product(
            ("OpAccessChain", "OpInBoundsAccessChain"),
            ("", "%u32_0", "%u32_1", "%spec_u32_0", "%any_u32", "%f32_0", "%u64_0 %i32_minus1",
             "%u32_0 %any_u32", "%u32_0 %true", "%u32_0 %u32_1 %u32_0"),
            ("Private_struct_v2u32", "Private_v2u32", "Private_u32", "Workgroup_u32")):
        yield f"%p = {op} %ptr_{result} %var_Private_struct_v2u32 {index}"

    for (storage, model), capability, kind in product(CLASSES.items(), VARIABLE_POINTERS,
                                                      ("ptr", "step")):
        if kind == "ptr" or storage.endswith("StorageBuffer"):
            base = ("OpConvertUToPtr @ %u64_0" if storage == "PhysicalStorageBuffer" else
                    f"OpAccessChain @ %var_{storage}_block_u32 %u32_0" if storage in BLOCKS else
                    f"OpCopyObject @ %var_{storage}_u32")
            yield (f"Model {model}; OpCapability {capability}; OpCapability "
                   f"PhysicalStorageBufferAddresses; %base = {base}; "
                   "%p = OpPtrAccessChain @ %base %u32_1").replace("@", f"%{kind}_{storage}_u32")

    for storage, data, stride, robustness in product(
            ("StorageBuffer", "Uniform", "PhysicalStorageBuffer", "Workgroup"),
            ("u32", "v4f32", "laid_u32"), ("%u32_4", "%u32_0", "%any_u32"),
            ("", "RobustnessPerComponentNV", "RobustnessPerElementNV")):
        yield (f"%p = OpRawAccessChainNV %ptr_{storage}_{data} {pointer(storage, 'u32')} {stride} "
               f"%u32_0 %u32_0 {robustness}")

    for (storage, model), op, indices in product(
            CLASSES.items(), ("AccessChain", "InBoundsAccessChain", "PtrAccessChain"),
            ("%u32_0", "%u32_0 %u32_0", "%f32_0")):
        yield (f"Model {model}; OpCapability VariablePointers; OpDecorate %untyped_{storage} "
               f"ArrayStride 4; %p = OpUntyped{op}KHR %untyped_{storage} %laid_u32 "
               f"{pointer(storage, 'u32')} {indices}")


def lengths_and_comparisons():
    for storage, result, data, member in product(
            ("StorageBuffer", "Uniform"), ("u32", "u64", "i32", "u16", "f32"),
            ("block_tail_u32", "block_u32"), (0, 1)):
        yield f"%n = OpArrayLength %{result} %var_{storage}_{data} {member}"

    for (storage, model), capability, (op, result), other in product(
            CLASSES.items(), VARIABLE_POINTERS,
            (("Equal", "bool"), ("NotEqual", "u32"), ("Diff", "i32")), ("u32", "f32")):
        if other == "u32" or storage == "Workgroup":
            yield (f"Model {model}; OpCapability {capability}; %x = OpPtr{op} %{result} "
                   f"{pointer(storage, 'u32')} {pointer(storage, other)}")


def cooperative_matrices():
    types = ("%nv = OpTypeCooperativeMatrixNV %f32 %u32_3 %u32_16 %u32_16; OpName %coop0_f32 !0; "
             "%layout = OpTypeTensorLayoutNV %u32_2 %u32_0")
    forms = ("%m = OpCooperativeMatrixLoadKHR %{0} {1} %u32_0 %u32_16",
             "OpCooperativeMatrixStoreKHR {1} %any_{0} %u32_1 %any_u32",
             "%m = OpCooperativeMatrixLoadNV %{0} {1} %u32_16 %true",
             "OpCooperativeMatrixStoreNV {1} %any_{0} %u32_16 %true",
             "%m = OpCooperativeMatrixLoadTensorNV %{0} {1} %any_{0} %any_layout Aligned 16 None",
             "OpCooperativeMatrixStoreTensorNV {1} %any_{0} %any_layout Aligned 16 None")
    for form in forms:
        matrix = "nv" if "NV" in form and "Tensor" not in form else "coop0_f32"
        for storage, model in CLASSES.items():
            yield f"Model {model}; {types}; " + form.format(matrix, pointer(storage, "f32"))
        for data in ("u8", "v4f32", "bool", "array2_f32", "struct_f32"):
            yield f"{types}; " + form.format(matrix, pointer("Workgroup", data))
        for other in ("nv", "coop0_f32", "f32"):
            yield f"{types}; " + form.format(other, pointer("Workgroup", "f32"))


def arithmetic():
    unary = ("ConvertFToU ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert Bitcast "
             "QuantizeToF16 SNegate FNegate Not BitReverse BitCount Any All IsNan IsInf LogicalNot "
             "Transpose DPdx Fwidth").split()
    binary = ("IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod Dot "
              "VectorTimesScalar MatrixTimesScalar MatrixTimesVector OuterProduct BitwiseOr "
              "ShiftLeftLogical LogicalAnd IEqual ULessThan FOrdEqual").split()
    types = "bool v2bool u32 i32 u64 v2u32 f32 f64 v2f32 m2v2f32".split()
    for op, result, operand in product(unary, types, types):
        yield f"Model Fragment; %x = Op{op} %{result} %any_{operand}"
    for op, result, operand in product(binary, types, types):
        for first in sorted({result, operand}):
            yield f"%x = Op{op} %{result} %any_{first} %any_{operand}"


FAMILIES = [builtin_types, builtin_classes, builtin_models, variables, narrow_storage, accesses,
            chains, lengths_and_comparisons, cooperative_matrices, arithmetic]
