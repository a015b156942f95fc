# SPDX-License-Identifier: MIT
"""A seeded program of sums and products, as a kernel or as a vertex and a fragment shader.

Its values are whole numbers, and so small that no order of the operations rounds any. So every
driver must give the same, however it rearranges them, pairs them or keeps them as halves.
"""

import random
import struct
from collections import namedtuple

from tests.vulkan.programs.gpu import Descriptor, Linking

RESULTS, GIVEN_VECTORS, PUSHED_VECTORS, LARGEST_INPUT = 12, 8, 4, 2

HEADER = f"""#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
precision highp float; precision highp int;
layout(push_constant) uniform Push {{ vec4 pushed[{PUSHED_VECTORS}]; }};
"""
BUFFERS = f"""layout(binding = 0) readonly buffer Given {{ vec4 given[{GIVEN_VECTORS}]; }};
layout(binding = 1) writeonly buffer Results {{ ivec4 results[]; }};
"""
POSITION = "gl_Position = vec4(4 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1, 0, 1);"

# The qualifier, the start of a type's name, and the largest whole number with none missing below.
Kind = namedtuple("Kind", "qualifier prefix limit")
KINDS = [Kind("highp", "", 2**24), Kind("highp", "", 2**24), Kind("mediump", "", 2048),
         Kind("", "f16", 2048)]

# No part of it is larger than `most`, which is at least 1.
Value = namedtuple("Value", "text width most")


class Body:
    """The statements of one shader, each of which names a new value."""

    def __init__(self, rng, inputs):
        self.rng, self.kind, self.lines, self.values = rng, rng.choice(KINDS), [], []
        for value in inputs:
            self._declare(value._replace(text=f"{self._type(value.width)}({value.text})"))
        for _ in range(rng.randint(8, 30)):
            value = self._expression(rng.randint(1, 4), rng.randint(1, 3))
            if value.most <= self.kind.limit:
                self._declare(value)

    def _type(self, width):
        prefix = self.kind.prefix
        return f"{prefix}vec{width}" if width > 1 else "float16_t" if prefix else "float"

    def _declare(self, value):
        name = f"v{len(self.values)}"
        self.lines.append(f"{self.kind.qualifier} {self._type(value.width)} {name} = {value.text};")
        if self.rng.random() < 0.15 and self.values:
            other = self._leaf(value.width)
            repeat = self.rng.choice(["if (pushed[0].x > 0)", "if (float(v0.x) > 0)",
                                      "for (int i = 0; i < int(pushed[0].y); i++)"])
            if value.most + LARGEST_INPUT * other.most <= self.kind.limit:
                self.lines.append(f"{repeat} {name} -= {other.text};")
                value = value._replace(most=value.most + LARGEST_INPUT * other.most)
        self.values.append(value._replace(text=name))

    def _leaf(self, width):
        rng = self.rng
        if rng.random() < 0.1:
            return Value(f"{self._type(width)}({rng.choice([1, 2, -1, -2])})", width, 2)

        value = rng.choice(self.values[-3:] if rng.random() < 0.5 else self.values)
        if value.width == width and rng.random() < 0.8:
            return value
        swizzle = "".join(rng.choices("xyzw"[:value.width], k=width))
        return Value(f"{value.text}.{swizzle}", width, value.most)

    def _matrix(self, size, depth):
        if depth > 0:
            a, b = self._matrix(size, depth - 1), self._matrix(size, self.rng.randrange(depth))
            return Value(f"({a.text} * {b.text})", size, size * a.most * b.most)

        columns = [self._leaf(size) for _ in range(size)]
        text = f"{self.kind.prefix}mat{size}({', '.join(column.text for column in columns)})"
        return Value(self.rng.choice([text, f"transpose({text})"]), size,
                     max(column.most for column in columns))

    def _expression(self, width, depth):
        rng = self.rng
        if depth == 0:
            return self._leaf(width)

        size = rng.randint(2, 4)
        a, b, s, t, v, w = (self._expression(each, rng.randrange(depth))
                            for each in (width, width, 1, 1, size, size))
        forms = [
            ("-({a})", a.most), ("abs({a})", a.most), ("max({a}, {b})", max(a.most, b.most)),
            ("({a} + {b})", a.most + b.most), ("({a} - {b})", a.most + b.most),
            ("({a} * {b})", a.most * b.most), ("({a} * {a} * {s})", a.most * a.most * s.most),
            ("({a} * {s})", a.most * s.most), ("(-({s} * {a}))", a.most * s.most),
            ("({a} * {s} * {t})", a.most * s.most * t.most),
            ("({a} * {s} - {t} * {a})", a.most * (s.most + t.most)),
            ("({a} * {s} + {b} * {t} + {b})", a.most * s.most + b.most * (t.most + 1)),
            (f"fma({{a}}, {self._type(width)}({{s}}), {{b}})", a.most * s.most + b.most),
            ("({s} < {t} ? {a} : {b})", max(a.most, b.most, s.most, t.most)),
            ("(step({a}, {b}) * {a})", max(a.most, b.most)),
            ("({a} - dot({v}, {w}))", a.most + size * v.most * w.most),
            ("({a} * dot(-({v}), {w} * {s}))", a.most * size * v.most * w.most * s.most)]
        if width > 1:
            m = self._matrix(width, rng.randrange(3))
            forms += [(form, width * m.most * a.most)
                      for form in (f"({m.text} * {{a}})", f"({{a}} * {m.text})")]
        form, most = rng.choice(forms)
        return Value(form.format(a=a.text, b=b.text, s=s.text, t=t.text, v=v.text, w=w.text),
                     width, most)

    def some(self, count):
        return self.rng.sample(self.values, min(count, len(self.values)))

    def main(self, *last_lines):
        return "\n".join(["void main() {", *self.lines, *last_lines, "}"])


def vectors(name, count):
    return [Value(f"{name}[{i}]", 4, LARGEST_INPUT) for i in range(count)]


def store_results(body):
    return [f"results[{i}] = ivec4(vec4({value.text}.{('xyzw'[:value.width] * 4)[:4]}));"
            for i, value in enumerate(body.some(body.rng.randint(2, RESULTS)))]


class Program:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.contents, self.push = (
            struct.pack(f"{4 * count}f", *(rng.choice([-2, -1, 1, 2]) for _ in range(4 * count)))
            for count in (GIVEN_VECTORS, PUSHED_VECTORS))
        self.sources = self._kernel() if seed % 3 == 0 else self._stages()

    def _kernel(self):
        body = Body(self.rng, vectors("given", GIVEN_VECTORS) + vectors("pushed", 2))
        return {"comp": HEADER + BUFFERS + body.main(*store_results(body))}

    def _stages(self):
        """Each varying is the same at every vertex, and is rounded after its interpolation."""
        rng = self.rng
        writer = Body(rng, vectors("pushed", PUSHED_VECTORS))
        declarations, stores, inputs = [], [], []
        for location, value in enumerate(writer.some(rng.randint(1, 14))):
            width = rng.choice([value.width, 3])
            base = f"vec{width}" if width > 1 else "float"
            parts = [f"{value.text}.{'xyzw'[c % value.width]}" if rng.random() < 0.9 else "1"
                     for c in range(width)]
            qualifier = rng.choice(["", "", "", "", "", "flat", "noperspective", "centroid"])
            precision = rng.choice(["mediump", "highp"]) if value.most < 256 else "highp"
            qualifier = qualifier if value.most < 2**16 else "flat"
            declarations.append(
                f"layout(location = {location}) {qualifier} {{0}} {precision} {base} x{location};")
            stores.append(f"x{location} = {base}({', '.join(parts)});")
            inputs.append(Value(f"round(x{location})", width, value.most))

        reader = Body(rng, vectors("given", 2) + [each for each in inputs if each.most <= 2048]
                      + vectors("pushed", 2))
        shown = [f"results[{RESULTS + i}].x = int({each.text}.{'xyzw'[each.width - 1]});"
                 for i, each in enumerate(inputs) if rng.random() < 0.5]
        interface = "\n".join(declarations) + "\n"
        return {"vert": HEADER + interface.format("out") + writer.main(POSITION, *stores),
                "frag": HEADER + BUFFERS + interface.format("in")
                + "layout(location = 0) out uint color;"
                + reader.main(*store_results(reader), *shown, "color = 1;")}

    def run(self, gpu, modules, linking=Linking.WHOLE):
        gpu.reset()
        buffers = [gpu.buffer(self.contents), gpu.buffer(bytes(16 * (RESULTS + 14)))]
        if len(modules) == 2:
            gpu.paint(modules, (1, 1), buffers, self.push, linking)
        else:
            kernel = gpu.kernel(modules[0], [Descriptor.STORAGE_BUFFER] * 2)
            gpu.dispatch(kernel, [1], buffers, self.push)
            gpu.submit()
        return [word for word, in struct.iter_unpack("i", gpu.read(buffers[1]))]
