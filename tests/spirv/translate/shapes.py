# SPDX-License-Identifier: MIT
"""Valid modules of any size, each stressing one part of the frontend."""

HEAD = """
    OpCapability Shader
    OpCapability VariablePointers
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %buffer
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %word ArrayStride 4
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %bool = OpTypeBool
    %u32 = OpTypeInt 32 0
    %zero = OpConstant %u32 0
    %signature = OpTypeFunction %void
    %block = OpTypeStruct %u32
    %whole = OpTypePointer StorageBuffer %block
    %word = OpTypePointer StorageBuffer %u32
    %buffer = OpVariable %whole StorageBuffer
"""


def module(size, body, declarations="", variables="", functions=""):
    """The body makes %x<size> from %x0."""
    return f"""{HEAD} {declarations}
        %main = OpFunction %void None %signature %b0 = OpLabel {variables}
        %p0 = OpAccessChain %word %buffer %zero %x0 = OpLoad %u32 %p0
        {body}
        OpStore %p0 %x{size} OpReturn OpFunctionEnd {functions}"""


def each(size, pattern):
    return "\n".join(pattern.format(i=i, next=i + 1) for i in range(size))


def table_entry(index):
    return index * 2654435761 % 2 ** 32


def table(size):
    """An instruction has at most 65,535 words, so the entries are in rows."""
    width = 64
    rows = range(size // width)
    declarations = [
        f"%width = OpConstant %u32 {width} %height = OpConstant %u32 {len(rows)}",
        "%row = OpTypeArray %u32 %width %table = OpTypeArray %row %height",
        "%own_table = OpTypePointer Function %table %own_word = OpTypePointer Function %u32",
        *(f"%e{index} = OpConstant %u32 {table_entry(index)}" for index in range(size)),
        *(f"%r{row} = OpConstantComposite %row "
          + " ".join(f"%e{row * width + column}" for column in range(width)) for row in rows),
        "%contents = OpConstantComposite %table " + " ".join(f"%r{row}" for row in rows)]
    return module(size, f"""OpStore %copy %contents
        %y = OpUDiv %u32 %x0 %width %z = OpUMod %u32 %x0 %width
        %entry = OpAccessChain %own_word %copy %y %z %x{size} = OpLoad %u32 %entry""",
                  "\n".join(declarations), "%copy = OpVariable %own_table Function")


def arithmetic(size):
    return module(size, each(size, "%x{next} = OpIMul %u32 %x{i} %x0"))


def branches(size):
    return module(size, each(size, """%c{i} = OpULessThan %bool %x{i} %x0
        OpSelectionMerge %b{next} None OpBranchConditional %c{i} %t{i} %b{next}
        %t{i} = OpLabel %y{i} = OpIMul %u32 %x{i} %x0 OpBranch %b{next}
        %b{next} = OpLabel %x{next} = OpPhi %u32 %x{i} %b{i} %y{i} %t{i}"""))


def early_returns(size):
    return module(size, each(size, """%c{i} = OpULessThan %bool %x{i} %x0
        OpSelectionMerge %b{next} None OpBranchConditional %c{i} %t{i} %b{next}
        %t{i} = OpLabel OpReturn %b{next} = OpLabel %x{next} = OpIMul %u32 %x{i} %x0"""))


def cases(size):
    return module(size, f"""OpSelectionMerge %end None OpSwitch %x0 %end {each(size, "{i} %t{i}")}
        {each(size, "%t{i} = OpLabel %y{i} = OpIMul %u32 %x0 %x0 OpBranch %end")}
        %end = OpLabel %x{size} = OpPhi %u32 %x0 %b0 {each(size, "%y{i} %t{i}")}""")


def calls(size):
    return module(size, each(size, "%x{next} = OpFunctionCall %u32 %f{i} %x{i}"),
                  "%unary = OpTypeFunction %u32 %u32", functions=each(size, """
        %f{i} = OpFunction %u32 None %unary %a{i} = OpFunctionParameter %u32 %l{i} = OpLabel
        %y{i} = OpIMul %u32 %a{i} %a{i} OpReturnValue %y{i} OpFunctionEnd"""))


def pointer_steps(size):
    return module(size, each(size, """%p{next} = OpPtrAccessChain %word %p{i} %x0
        %x{next} = OpLoad %u32 %p{next}"""))


SHAPES = [table, arithmetic, branches, early_returns, cases, calls, pointer_steps]
