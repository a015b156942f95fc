# SPDX-License-Identifier: MIT
"""An index keeps its value when its sums are shortened, also where they wrap."""

import random
import re
import struct
import subprocess

import pytest

from tests.vulkan.programs.gpu import Descriptor, compile_glsl, open_valk

LANES, TURNS, INDICES, TABLE_WORDS = 16, 3, 40, 64
FRAME = """#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Input {{ uint turns, a, b, table[]; }};
layout(binding = 1) buffer Output {{ uint results[]; }};
void main() {{
   uint lane = gl_SubgroupInvocationID, at = lane;
   for (uint i = 0; i < 4 * turns; i += 4) {{ {} }}
}}"""


def source_of(expressions):
    return FRAME.format("".join(f"results[at] = {text}; at += 16;" for text in expressions))


def random_index(rng, depth):
    """The text, and a function of the variables."""
    if depth == 0:
        name = rng.choice(["lane", "lane", "i", "i", "a", "b"])
        return name, lambda names: names[name]

    text, inner = random_index(rng, depth - 1)
    power = 1 << rng.randrange(1, 9)
    op, constant = rng.choice([
        ("+", None), ("+", None), ("-", None), ("+", power * rng.randrange(1, 4)),
        ("+", 2**32 - power), ("*", power), ("*", 3 * power), ("<<", rng.randrange(32)),
        (">>", rng.randrange(1, 7)), ("&", power - 1), ("&", rng.randrange(256)),
        ("/", rng.randrange(1, 40)), ("%", rng.randrange(1, 40))])
    other_text, other = (random_index(rng, rng.randrange(depth)) if constant is None
                         else (f"{constant}u", lambda names: constant))
    apply = getattr(int, {"+": "__add__", "-": "__sub__", "*": "__mul__", "<<": "__lshift__",
                          ">>": "__rshift__", "&": "__and__", "/": "__floordiv__",
                          "%": "__mod__"}[op])
    return f"({text} {op} {other_text})", lambda names: apply(inner(names), other(names)) % 2**32


def random_use(rng, table):
    text, index = random_index(rng, rng.randrange(2, 7))
    other_text, other = random_index(rng, 2)
    step = rng.randrange(1, TABLE_WORDS // 2 - 1)
    return rng.choice([
        (text, index), (f"{text} & 7u", lambda names: index(names) & 7),
        (f"table[2u * (({text} & 1u) + {step}u) - 1u]",
         lambda names: table[2 * ((index(names) & 1) + step) - 1]),
        (f"({text} & 31u) < {step + 16}u ? table[lane] : 1u",
         lambda names: table[names["lane"]] if index(names) & 31 < step + 16 else 1),
        (f"subgroupShuffle({text}, {other_text} & 15u)",
         lambda names: index(names | {"lane": other(names) & 15}))])


@pytest.mark.parametrize("seed", range(8))
def test_random_indices_keep_their_values(seed):
    rng = random.Random(seed)
    a, b, *table = rng.randrange(2**32), 2**32 - rng.randrange(1, 99), *rng.sample(range(999), 64)
    texts, functions = zip(*(random_use(rng, table) for _ in range(INDICES)))
    count = TURNS * INDICES * LANES

    with open_valk("graded") as gpu:
        buffers = [gpu.buffer(struct.pack(f"{3 + TABLE_WORDS}I", TURNS, a, b, *table)),
                   gpu.buffer(bytes(4 * count))]
        module, = compile_glsl([source_of(texts)])
        gpu.dispatch(gpu.kernel(module, [Descriptor.STORAGE_BUFFER] * 2), [1], buffers)
        gpu.submit()
        results = iter(struct.unpack(f"{count}I", gpu.read(buffers[1])))

    for i in range(0, 4 * TURNS, 4):
        for text, function in zip(texts, functions):
            assert [next(results) for _ in range(LANES)] == [
                function({"lane": lane, "i": i, "a": a, "b": b}) for lane in range(LANES)], text


@pytest.mark.parametrize("expression, pattern, count", [
    ("subgroupShuffle(a * lane + i, table[lane])", "CLPER", 0),
    ("subgroupShuffle(table[lane], table[lane])", "CLPER", 15),
    ("lane * 3u < 46u ? a : b * lane", "IMUL", 0),
    ("lane / 3u", "IMUL", 1),
    ("(a * i * 8u + lane) & 31u", "IMUL", 0)])
def test_what_is_left_of_an_index(expression, pattern, count, build):
    listing = subprocess.check_output([build / "valkc", "--disasm", "-"],
                                      input=compile_glsl([source_of([expression])])[0]).decode()
    assert len(re.findall(pattern, listing)) == count
