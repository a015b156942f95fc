# SPDX-License-Identifier: MIT
"""Control flow in the shapes that compilers emit, and in those that only the rules allow."""

import os
import subprocess

import pytest

from tests.spirv.translate import random_flow
from tests.spirv.translate.lines import bound
from tests.vulkan.programs.gpu import Descriptor, compile_glsl, open_lavapipe

SEEDS = range(int(os.environ.get("FLOW_SEEDS", 24)))

# Each of 8 invocations turns %x, its index, into %result.
FRAME = """
    OpExecutionMode %main LocalSize 8 1 1
    OpDecorate %words ArrayStride 4; %words = OpTypeRuntimeArray %u32; {buffer}
    OpDecorate %index BuiltIn LocalInvocationIndex; %index = OpVariable %ptr_Input_u32 Input
    %x = OpLoad %u32 %index; %is_low = OpULessThan %bool %x %u32_4
    %bit = OpBitwiseAnd %u32 %x %u32_1; %is_odd = OpIEqual %bool %bit %u32_1
    {lines}
    %slot = OpAccessChain %ptr_StorageBuffer_u32 %var_StorageBuffer_block_words %u32_0 %x
    OpStore %slot %result
"""

SHAPES = {
    "a loop of one block, whose phis swap": ("""
        OpBranch %loop; %loop = OpLabel
        %a = OpPhi %u32 %u32_10 %start %b %loop; %b = OpPhi %u32 %u32_20 %start %a %loop
        %i = OpPhi %u32 %u32_0 %start %next %loop
        %next = OpIAdd %u32 %i %u32_1; %again = OpULessThan %bool %i %x
        OpLoopMerge %end %loop None; OpBranchConditional %again %loop %end
        %end = OpLabel; %result = OpCopyObject %u32 %a""", [10, 20] * 4),
    "a selection in a continue construct": ("""
        OpBranch %loop; %loop = OpLabel
        %sum = OpPhi %u32 %x %start %more %joined
        OpLoopMerge %end %step None; OpBranch %step
        %step = OpLabel; OpSelectionMerge %joined None; OpBranchConditional %is_odd %odd %joined
        %odd = OpLabel; OpBranch %joined
        %joined = OpLabel; %by = OpPhi %u32 %u32_3 %step %u32_7 %odd
        %more = OpIAdd %u32 %sum %by; %again = OpULessThan %bool %more %u32_10
        OpBranchConditional %again %loop %end
        %end = OpLabel; %result = OpCopyObject %u32 %more""", [12, 15, 11, 10, 10, 12, 12, 14]),
    "a default that is fallen into and out of": ("""
        OpSelectionMerge %end None; OpSwitch %x %other 1 %first 2 %last 3 %end 5 %last
        %first = OpLabel; OpBranch %other
        %other = OpLabel; %a = OpPhi %u32 %u32_100 %first %u32_200 %start; OpBranch %last
        %last = OpLabel; %b = OpPhi %u32 %a %other %u32_300 %start; OpBranch %end
        %end = OpLabel; %result = OpPhi %u32 %b %last %u32_9 %start""",
                                                 [200, 100, 300, 9, 200, 300, 200, 200]),
    "an early exit from a selection": ("""
        OpSelectionMerge %end None; OpBranchConditional %is_low %low %end
        %low = OpLabel; OpBranchConditional %is_odd %end %even
        %even = OpLabel; %twice = OpIAdd %u32 %x %x; OpBranch %end
        %end = OpLabel; %result = OpPhi %u32 %u32_9 %start %u32_7 %low %twice %even""",
                                       [0, 7, 4, 7, 9, 9, 9, 9]),
    "a loop that is left from inside a switch": ("""
        OpBranch %loop; %loop = OpLabel; %i = OpPhi %u32 %x %start %next %step
        OpLoopMerge %end %step None; OpBranch %body
        %body = OpLabel; OpSelectionMerge %after None; OpSwitch %i %after 2 %leave 9 %leave 4 %skip
        %leave = OpLabel; %result = OpIMul %u32 %i %u32_10; OpBranch %end
        %skip = OpLabel; OpBranch %step
        %after = OpLabel; OpBranch %step
        %step = OpLabel; %next = OpIAdd %u32 %i %u32_1; OpBranch %loop
        %end = OpLabel""", [20, 20, 20, 90, 90, 90, 90, 90]),
    "a merge and a continue target that nothing reaches": ("""
        OpBranch %loop; %loop = OpLabel; OpLoopMerge %end %step None; OpBranch %body
        %body = OpLabel; OpSelectionMerge %never None; OpBranchConditional %is_odd %odd %even
        %odd = OpLabel; OpBranch %end; %even = OpLabel; OpBranch %end
        %never = OpLabel; OpUnreachable
        %step = OpLabel; OpBranch %loop
        %end = OpLabel; %result = OpPhi %u32 %x %odd %u32_8 %even""", [8, 1, 8, 3, 8, 5, 8, 7]),
    "a return from inside a callee's loop": ("""
        %takes_and_gives = OpTypeFunction %u32 %u32
        %once = OpFunctionCall %u32 %round_up %x; %above = OpIAdd %u32 %once %u32_1
        %result = OpFunctionCall %u32 %round_up %above
        %round_up = OpFunction %u32 None %takes_and_gives; %n = OpFunctionParameter %u32
        %top = OpLabel; OpBranch %loop; %loop = OpLabel; %i = OpPhi %u32 %n %top %next %step
        %rest = OpUMod %u32 %i %u32_3; %fits = OpIEqual %bool %rest %u32_0
        OpLoopMerge %never %step None; OpBranchConditional %fits %found %step
        %found = OpLabel; OpReturnValue %i
        %step = OpLabel; %next = OpIAdd %u32 %i %u32_1; OpBranch %loop
        %never = OpLabel; OpUnreachable; OpFunctionEnd""", [3, 6, 6, 6, 9, 9, 9, 12]),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shape(name, snippet, khronos, compute):
    lines, expected = SHAPES[name]
    module = snippet(FRAME.format(buffer=bound("words"), lines=lines))
    assert khronos.validate(module) is None
    assert compute(module, [0] * 8) == expected


def paths_taken(device, module):
    buffer = device.buffer(bytes(8 * random_flow.INVOCATIONS))
    device.dispatch(device.kernel(module, [Descriptor.STORAGE_BUFFER]), [1], [buffer])
    device.submit()
    result = device.read(buffer)
    device.reset()
    return result


def test_random_programs_take_the_paths_that_lavapipe_does(gpu, khronos_tool):
    """Optimised, the same programs have phis, and leave loops where they once returned."""
    with open_lavapipe() as lavapipe:
        for seed, module in zip(SEEDS, compile_glsl([*map(random_flow.source, SEEDS)])):
            optimised = subprocess.run([khronos_tool("spirv-opt"), "-O", "-", "-o", "-"],
                                       input=module, capture_output=True, check=True).stdout
            expected = paths_taken(lavapipe, module)
            assert paths_taken(gpu, module) == expected, f"seed {seed}"
            assert paths_taken(gpu, optimised) == expected, f"seed {seed}, optimised"
