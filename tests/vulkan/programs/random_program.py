# SPDX-License-Identifier: MIT
"""A seeded program that moves data between random blocks in every memory mode.

Each thread writes only its own element of each writable block, so the result is defined. Elements
lie side by side, so a store that is too wide damages another thread's. Floats are only moved.
"""

import random
import struct
from dataclasses import dataclass

from tests.vulkan.programs.gpu import Descriptor
from tests.vulkan.programs.random_types import (FLOATS, SCALARS, Type, array, random_type, room,
                                                scalar_count)

HEADER = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
"""
MOST_SCALARS = 24
PUSH_DATA_B = 112
DESCRIPTORS = [Descriptor.UNIFORM_BUFFER, *[Descriptor.STORAGE_BUFFER] * 4]


@dataclass(frozen=True)
class Place:
    text: str
    type: Type
    writable: bool = False
    atomic: bool = False


class Program:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.threads = self.rng.choice([1, 3, 7, 16, 19])
        self.declarations, self.body, self.places, self.sizes = [], [], [], []
        self.structs = []
        for _ in range(self.rng.randint(1, 3)):
            self.structs.append(self._declare_struct())

        self._declare_memory()
        for _ in range(self.rng.randint(4, 10)):
            self.body.append(self._statement())
        self._publish()

        self.source = "\n".join([HEADER, f"layout(local_size_x = {self.threads}) in;",
                                 *self.declarations, "void main() {", *self.body, "}"])
        self.contents = [self._random_bytes(size) for size in self.sizes]
        self.push_data = self._random_bytes(PUSH_DATA_B)

    def run(self, gpu, spirv):
        """Returns the contents of every buffer afterwards. The last is reached by its address."""
        gpu.reset()
        buffers = [gpu.buffer(contents) for contents in self.contents]
        push = struct.pack("Q8x", buffers[-1].address) + self.push_data
        gpu.dispatch(gpu.kernel(spirv, DESCRIPTORS), [1], buffers[:-1], push)
        gpu.submit()
        return [gpu.read(buffer) for buffer in buffers]

    def _random_bytes(self, size):
        # Without bit 6 no float is a NaN, whose bits a driver need not keep.
        return self.rng.randbytes(size).translate(bytes(byte & 0xBF for byte in range(256)))

    def _small_type(self):
        while scalar_count(candidate := random_type(self.rng, self.structs)) > MOST_SCALARS:
            pass
        return candidate

    def _declare_struct(self):
        members = tuple(self._small_type() for _ in range(self.rng.randint(1, 4)))
        if sum(map(scalar_count, members)) > MOST_SCALARS:
            return self._declare_struct()
        name = f"S{len(self.structs)}"
        fields = " ".join(f"{member.declare(f'm{i}')};" for i, member in enumerate(members))
        self.declarations.append(f"struct {name} {{ {fields} }};")
        return Type(name, members=members)

    def _declare_block(self, qualifiers, opening, members, closing=""):
        packing = self.rng.choice(["std140", "std430", "scalar"])
        fields = " ".join(f"layout({self.rng.choice(['row', 'column'])}_major) {of.declare(name)};"
                          for name, of in members.items())
        self.declarations.append(
            f"layout({qualifiers}, {packing}) {opening} {{ {fields} }} {closing};")
        self.sizes.append(sum(room(of, 16) for of in members.values()))

    def _declare_push_constants(self):
        members = []
        for _ in range(12):
            candidate = random_type(self.rng)
            if sum(room(of, 0) for of in [*members, candidate]) <= PUSH_DATA_B:
                members.append(candidate)
        fields = " ".join(f"{of.declare(f'pushed{i}')};" for i, of in enumerate(members))
        self.declarations.append(
            f"layout(push_constant, {self.rng.choice(['std430', 'scalar'])}) uniform Push "
            f"{{ Global global; uint64_t unused; {fields} }};")
        self.places += [Place(f"pushed{i}", of) for i, of in enumerate(members)]

    def _declare_memory(self):
        rng, threads = self.rng, self.threads
        self.local_types = {name: self._small_type() for name in ("shared", "private", "function")}
        local = self.local_types
        uniform, source, stored, pointed = (
            rng.choice([*local.values(), *self.structs, self._small_type()]) for _ in range(4))

        self._declare_block("binding = 0", "uniform Uniform", {
            "lead": self._small_type(), "uniforms": array(uniform, 3), "salt": Type("uint")})
        self._declare_block("binding = 1", "readonly buffer Source", {
            "sources": array(source, 3),
            **{f"first_{name}": array(of, threads) for name, of in local.items()}})
        self._declare_block("binding = 2", "buffer Stored", {
            "before": self._small_type(), "stored": array(stored, threads)})
        self._declare_block("binding = 3", "writeonly buffer Last", {
            f"last_{name}": array(of, threads) for name, of in local.items()})
        self._declare_block("binding = 4", "writeonly buffer Sums", {
            "sums": array(Type("uint"), threads)})
        self._declare_block("buffer_reference, buffer_reference_align = 32", "buffer Global", {
            "ahead": self._small_type(), "pointed": array(pointed, threads)})
        self._declare_push_constants()
        self.declarations += [f"shared {array(local['shared'], threads).declare('in_shared')};",
                              f"{local['private'].declare('in_private')};"]

        self.body += ["uint id = gl_LocalInvocationID.x, sum = salt;",
                      "in_shared[id] = first_shared[id];",
                      "in_private = first_private[id];",
                      f"{local['function'].declare('in_function')} = first_function[id];"]
        self.places += [
            Place("uniforms", array(uniform, 3)), Place("sources", array(source, 3)),
            Place("stored[id]", stored, True, True),
            Place("global.pointed[id]", pointed, True, True),
            Place("in_shared[id]", local["shared"], True, True),
            Place("in_private", local["private"], True),
            Place("in_function", local["function"], True)]

    def _index(self, length):
        varying = self.rng.choice([None, None, "salt", "id", "sum"])
        constant = self.rng.randrange(length)
        return f"({varying} + {constant}u) % {length}u" if varying else constant

    def _parts(self, place):
        """The place, and one access chain to each kind of part in it."""
        yield place
        steps = [(f".m{i}", member) for i, member in enumerate(place.type.members)]
        if place.type.element:
            steps.append((f"[{self._index(place.type.length)}]", place.type.element))
        for step, of in steps:
            yield from self._parts(Place(place.text + step, of, place.writable, place.atomic))

    def _pick(self, suits):
        """Every mode is as likely as another, however many parts its block has."""
        modes = [[part for part in self._parts(place) if suits(part)] for place in self.places]
        modes = [parts for parts in modes if parts]
        return self.rng.choice(self.rng.choice(modes)) if modes else None

    def _copy(self):
        to = self._pick(lambda part: part.writable)
        origin = self._pick(lambda part: part.type == to.type and part.text != to.text)
        return f"{to.text} = {origin.text};" if origin else self._read()

    def _read(self):
        place = self._pick(lambda part: part.type.is_scalar)
        name, value = place.type.name, place.text
        if name in FLOATS:
            value = f"{name.removesuffix('_t')}BitsToUint{'16' * (name != 'float')}({value})"
        elif SCALARS[name][0] == 8:
            value = f"{value} ^ ({value} >> 32)"
        return f"sum = sum * 31u + uint({value});"

    def _write(self):
        place = self._pick(lambda part: part.writable and "int" in part.type.name
                           and part.type.is_scalar)
        return f"{place.text} = {place.type.name}(sum + id);" if place else self._read()

    def _atomic(self):
        place = self._pick(lambda part: part.atomic and part.type.name == "uint")
        operation = self.rng.choice(["Add", "Xor", "Min", "Max", "Exchange"])
        return f"sum = atomic{operation}({place.text}, sum + id);" if place else self._read()

    def _run_of_statements(self):
        return " ".join(self._statement(nested=True) for _ in range(self.rng.randint(1, 3)))

    def _statement(self, nested=False):
        shape = 1 if nested else self.rng.random()
        if shape < 0.15:
            return f"if (((sum ^ id) & 2u) == 0u) {{ {self._run_of_statements()} }}"
        if shape < 0.25:
            return f"for (uint i = 0u; i < id % 3u; i++) {{ {self._run_of_statements()} }}"
        return self.rng.choice([self._copy, self._copy, self._read, self._write, self._atomic])()

    def _publish(self):
        self.body += ["barrier();",
                      f"last_shared[id] = in_shared[(id + 1u) % {self.threads}u];",
                      "last_private[id] = in_private;",
                      "last_function[id] = in_function;",
                      "sums[id] = sum;"]
