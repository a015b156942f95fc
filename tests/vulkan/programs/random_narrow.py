# SPDX-License-Identifier: MIT
"""A seeded chain of operations and casts on vectors of bytes, shorts, words and halves."""

import random
import struct

from tests.vulkan.programs.random_algebra import (BUFFERS, GIVEN_VECTORS, HEADER, POSITION,
                                                  PUSHED_VECTORS, RESULTS, Program)

TYPES = ["u8vec4", "i8vec4", "u16vec4", "i16vec4", "uvec4", "ivec4"]

# Of type {T}. The casts to floats keep to numbers that a half holds.
FORMS = [
    "{a} + {b}", "{a} - {b}", "{a} * {b}", "-{a}", "~{a} & {b}", "{a} | {b}", "{a} ^ {b}",
    "min({a}, {b})", "max({a}, {b})", "{a} << {k}", "{a} >> {k}", "{a} >> ({b} & {T}(7))",
    "{a} * {T}({n}, 3, {k}, 1)", "{a} & {T}({n})", "{a} / {T}({k} + 1)", "{T}({other})",
    "{T}({other}) + {a}", "{T}({other}) * {T}({another})", "{T}({other} >> {k})",
    "{T}({a}.xy, {other}.z, {b}.w)", "mix({a}, {b}, lessThan({other}, {other}.yzwx))",
    "{a}.x < {b}.y ? {a} : {b}", "{T}(equal({a} & {T}(1), {b} & {T}(1)))",
    "{T}(unpack8(pack32(u16vec2({a}.xz))))", "{T}(unpack16(pack32(u8vec4({a}))), {b}.xy)",
    "{T}(unpack8(int({other}.x) >> 8))", "{T}(abs(i16vec4({other}) >> 1))",
    "{T}(ivec4(f16vec4(i8vec4({other})) * 2.0hf - f16vec4(u8vec4({a}))))",
    "{T}(i16vec4(-abs(f16vec4(i16vec4({other}) >> 6)) + 0.5hf))",
    "{T}(ivec4(vec4(i16vec4({other})) - vec4(u8vec4({a}))))",
    "{T}(float16BitsToUint16(f16vec4(u8vec4({a})) + 1.0hf))",
    "{T}(float16BitsToUint16(-abs(uint16BitsToFloat16(u16vec4({a}) & 0xbfffus | 0x400us))))",
    "{T}(ivec4(mix(f16vec4(u8vec4({a})), f16vec4(3), lessThan(f16vec4(i8vec4({b})), f16vec4(9)))))",
    "{T}(unpack8(packHalf2x16(vec2(u8vec2({a}.xy)))))",
    "{T}(ivec2(unpackHalf2x16(uint({other}.x) & 0xcfffcfffu)), {a}.zw)",
    "{T}(ivec4(round(unpackUnorm4x8(pack32(u8vec4({a}))) * 255.0)))",
    "{T}(unpack8(packUnorm4x8(vec4(u8vec4({a})) / 255.0)))",
    "{T}(bitCount(uvec4({a})))", "{T}(bitfieldExtract(ivec4({a}), {k}, 8))"]


class NarrowProgram(Program):
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.contents, self.push = (
            struct.pack(f"{4 * count}I", *(rng.getrandbits(30) | 1 << 23 for _ in range(4 * count)))
            for count in (GIVEN_VECTORS, PUSHED_VECTORS))
        self.names = {each: [f"{each}_{i}" for i in range(3)] for each in rng.sample(TYPES, 3)}

        # What is pushed may go to a pilot.
        lines = [f"{each} {name} = {each}(floatBitsToUint("
                 f"{rng.choice(['given', 'pushed'])}[{rng.randrange(PUSHED_VECTORS)}]));"
                 for each, names in self.names.items() for name in names]
        lines += [self._statement(2) for _ in range(rng.randint(4, 24))]
        lines += [f"results[{i}] = ivec4({name});"
                  for i, name in enumerate(sum(self.names.values(), [])[:RESULTS])]
        main = "\n".join(["void main() {", *lines])
        self.sources = {"comp": HEADER + BUFFERS + main + "}"} if seed % 2 else {
            "vert": f"{HEADER}void main() {{ {POSITION} }}",
            "frag": f"{HEADER}{BUFFERS}layout(location = 0) out uint color; {main} color = 1; }}"}

    def _operand(self, of_type=None):
        rng = self.rng
        swizzle = rng.choice(["", "", "", ".yxwz", ".zwxy", ".wzyx", ".yyyy", ".yzwx"])
        return rng.choice(self.names[of_type or rng.choice([*self.names])]) + swizzle

    def _statement(self, depth):
        rng = self.rng
        if depth > 0 and rng.random() < 0.15:
            head = rng.choice(["if (({}.x & 1) == 0)",
                               "for (int i = int({}.x) & 3; i > 0; i--)"]).format(
                                   f"ivec4({self._operand()})")
            return f"{head} {{ {' '.join(self._statement(depth - 1) for _ in range(3))} }}"

        each = rng.choice([*self.names])
        value = rng.choice(FORMS).format(
            T=each, a=self._operand(each), b=self._operand(each), other=self._operand(),
            another=self._operand(), k=rng.randrange(8), n=rng.randrange(128))
        part = rng.choice(["xyzw", "xyzw", "xyzw", "xy", "zw", "xyz", "y"])
        return f"{rng.choice(self.names[each])}.{part} = {each}({value}).{part};"
