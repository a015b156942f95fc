# SPDX-License-Identifier: MIT
"""Shaders with far more live values than registers compile, up to what a spill can address."""

import random
import struct
import subprocess

import pytest

from tests.vulkan.programs.gpu import Descriptor, compile_glsl, open_valk


def keeping_alive(count):
    """`count` vectors wait for a barrier, beside the largest array that comes before spills."""
    return "\n".join([
        "#version 460",
        "layout(binding = 0) coherent buffer Words { uint at; uvec4 words[]; };",
        "void main() { uint array[4096]; array[at] = at;",
        *(f"uvec4 v{i} = words[{i}];" for i in range(count)),
        "barrier();",
        *(f"words[{i}] = v{i};" for i in range(count)),
        "at = array[at]; }"])


def test_spills_fill_their_reach_and_then_are_refused(build):
    within, beyond = (
        subprocess.run([build / "valkc", "--stats", "-"], input=spirv, capture_output=True)
        for spirv in compile_glsl([keeping_alive(1000), keeping_alive(1100)]))

    statistics = dict(line.split(": ") for line in within.stdout.decode().splitlines())
    assert 1000 - 16 <= int(statistics["Spills"]) <= 1004
    assert int(statistics["Scratch bytes"]) <= 32768
    assert beyond.returncode == 1 and b"[spill-size]" in beyond.stderr


def test_spills_that_would_leave_their_rows_half_empty_still_fit():
    """Each load has one word that waits, and would have a row to itself."""
    count = 2200
    module, = compile_glsl([keeping_alive(0).replace("barrier();", "\n".join([
        *(f"uvec2 v{i} = words[{i}].xy; words[at + {i}].z = v{i}.y;" for i in range(count)),
        *(f"words[at + {i}].w = v{i}.x;" for i in range(count))]))])
    with open_valk("graded") as gpu:
        buffer = gpu.buffer(struct.pack(f"16x{4 * count}I", *range(4 * count)))
        gpu.dispatch(gpu.kernel(module, [Descriptor.STORAGE_BUFFER]), [1], [buffer])
        gpu.submit()
        assert [*struct.iter_unpack("4I", gpu.read(buffer)[16:])] == [
            (i, i + 1, i + 1, i) for i in range(0, 4 * count, 4)]


@pytest.mark.parametrize("vectors", [1, 100])
def test_a_large_array_makes_room_only_for_the_spills_that_there_are(build, vectors):
    [spirv] = compile_glsl([keeping_alive(vectors).replace("array[4096]", "array[8250]")])
    done = subprocess.run([build / "valkc", "--stats", "-"], input=spirv, capture_output=True)

    statistics = dict(line.split(": ") for line in done.stdout.decode().splitlines())
    spilled = 16 * int(statistics["Spills"])
    assert (spilled > 0) == (vectors > 1)
    assert 33000 <= int(statistics["Scratch bytes"]) <= 33000 + spilled + 63


LANES, ROWS, TURNS, STEPS = 16, 8, 3, 2

# A turn adds the products of ROWS words with each of some others, under these heads.
NESTS = {"one loop": "",
         "an inner loop": "for (uint k = 0; k < steps; k++)",
         "an unrolled inner loop": f"[[unroll]] for (uint k = 0; k < {STEPS}; k++)",
         "a branch": "if (((lane + turn) & 1) != 0)"}


def summing_a_tile(columns, nest):
    return f"""#version 460
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = {LANES}) in;
layout(binding = 0) readonly buffer Input {{ uint turns, steps, pad[2], words[]; }};
layout(binding = 1) buffer Output {{ uint results[]; }};
void main() {{
   uint lane = gl_LocalInvocationID.x, at = lane, sums[{columns * ROWS}];
   [[unroll]] for (uint i = 0; i < {columns * ROWS}; i++) sums[i] = i;
   for (uint turn = 0; turn < turns; turn++) {nest} {{
      [[unroll]] for (uint c = 0; c < {columns}; c++)
         [[unroll]] for (uint r = 0; r < {ROWS}; r++)
            sums[c * {ROWS} + r] += words[at + r] * words[at + {ROWS} + c];
      at += words[at] & 63;
   }}
   [[unroll]] for (uint i = 0; i < {columns * ROWS}; i++)
      results[lane * {columns * ROWS} + i] = sums[i];
}}"""


def sums_of(words, lane, columns, nest):
    repeats = [STEPS if "inner" in nest else (lane + turn) % 2 if "branch" in nest else 1
               for turn in range(TURNS)]
    at, sums = lane, [*range(columns * ROWS)]
    for _ in range(sum(repeats)):
        sums = [(old + words[at + i % ROWS] * words[at + ROWS + i // ROWS]) % 2**32
                for i, old in enumerate(sums)]
        at += words[at] & 63
    return sums


@pytest.mark.parametrize("debug", ["", "spill"])
@pytest.mark.parametrize("columns", [7, 16])
@pytest.mark.parametrize("nest", NESTS)
def test_a_tile_of_sums_is_right(nest, columns, debug):
    rng = random.Random(columns)
    words, count = [rng.getrandbits(32) for _ in range(512)], LANES * columns * ROWS
    with open_valk("graded", debug=debug) as gpu:
        buffers = [gpu.buffer(struct.pack("516I", TURNS, STEPS, 0, 0, *words)),
                   gpu.buffer(bytes(4 * count))]
        module, = compile_glsl([summing_a_tile(columns, NESTS[nest])])
        gpu.dispatch(gpu.kernel(module, [Descriptor.STORAGE_BUFFER] * 2), [1], buffers)
        gpu.submit()
        assert [*struct.unpack(f"{count}I", gpu.read(buffers[1]))] == [
            word for lane in range(LANES) for word in sums_of(words, lane, columns, nest)]


@pytest.mark.parametrize("nest", ["one loop", "an inner loop"])
def test_a_tile_of_sums_moves_in_rows_of_four(nest, build):
    """Each row is stored before the loop and in it, and loaded in it and after it."""
    [spirv] = compile_glsl([summing_a_tile(16, NESTS[nest])])
    text = subprocess.check_output([build / "valkc", "--stats", "-"], input=spirv).decode()
    statistics = dict(line.split(": ") for line in text.splitlines())
    assert int(statistics["Spills"]) + int(statistics["Fills"]) <= 4 * 16 * ROWS // 4


def test_one_loop_after_another_spills_to_the_same_place(build):
    source = summing_a_tile(9, "")
    start, end = source.index("   [[unroll]] for (uint i"), source.rindex("}")
    bytes_of = []
    for spirv in compile_glsl([source[:start] + source[start:end] * loops + "}"
                               for loops in (2, 20)]):
        text = subprocess.check_output([build / "valkc", "--stats", "-"], input=spirv).decode()
        bytes_of.append(int(dict(line.split(": ") for line in text.splitlines())["Scratch bytes"]))
    assert 0 < bytes_of[1] < 2 * bytes_of[0]
