# SPDX-License-Identifier: MIT
"""What must hold however arithmetic is rearranged, narrowed or looked up."""

import re
import resource
import struct
import subprocess

import pytest

from tests.vulkan.programs.gpu import (LAVAPIPE, Descriptor, Linking, compile_glsl, open_lavapipe,
                                       open_valk)
from tests.vulkan.programs.random_algebra import Program
from tests.vulkan.programs.random_narrow import NarrowProgram

SEEDS = range(24)
KERNEL = """#version 460
layout(binding = 0) readonly buffer In {{ uint turns, index; vec4 a[]; }};
layout(binding = 1) buffer Out {{ vec4 result; }};
void main() {{ {} }}"""
VERTEX = """#version 460
precision highp float; precision highp int;
layout(push_constant) uniform Push {{ vec4 a[4]; }};
layout(location = 0) flat out vec4 extra;
void main() {{
   float zero = float(gl_VertexIndex >> 2), z;
   vec4 p = max(a[0], zero), q = max(a[1], zero), r = max(a[2], zero);
   {}
   gl_Position = vec4(4 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1, z, 1);
}}"""
FRAGMENT = """#version 460
layout(location = 0) flat in vec4 extra;
layout(location = 0) out uint color;
void main() {{ color = {}floatBitsToUint(gl_FragCoord.z); }}"""


def run_kernel(body, index=0, values=range(1, 9)):
    with open_valk("graded") as gpu:
        buffers = [gpu.buffer(struct.pack("2I8x8f", 1, index, *values)), gpu.buffer(bytes(16))]
        module, = compile_glsl([KERNEL.format(body)])
        gpu.dispatch(gpu.kernel(module, [Descriptor.STORAGE_BUFFER] * 2), [1], buffers)
        gpu.submit()
        return list(struct.unpack("4f", gpu.read(buffers[1])))


@pytest.mark.parametrize("kind", [Program, NarrowProgram])
def test_random_arithmetic_gives_the_values_of_lavapipe(kind, conda_tool):
    conda_tool(LAVAPIPE)
    programs = [kind(seed) for seed in SEEDS]
    stages, sources = zip(*(each for program in programs for each in program.sources.items()))
    modules = iter(compile_glsl(sources, stages))
    with open_lavapipe() as reference, open_valk("graded") as gpu:
        for seed, program in zip(SEEDS, programs):
            own = [next(modules) for _ in program.sources]
            assert program.run(gpu, own) == program.run(reference, own), seed


def test_a_scaled_vector_may_be_negated_and_squared():
    body = "vec4 n = -(a[0] * a[1].x); result = n * n * a[1].y;"
    assert run_kernel(body) == [150, 600, 1350, 2400]


@pytest.mark.parametrize("function", ["abs", "floor", "ivec4", "uvec4"])
def test_a_scaled_vector_may_go_to_a_function_of_one_operand(function):
    assert run_kernel(f"result = vec4({function}(a[0] * a[1].x));") == [5, 10, 15, 20]


@pytest.mark.parametrize("index, word", [
    ("index - 0x40000000u", 0x40000002), ("index << 1", 0x80000001), ("index * 3u", 0x55555556)])
def test_the_index_of_a_small_table_may_wrap(index, word):
    body = f"""const float table[] = {{10, 11, 12, 13, 10, 10, 10, 10, 10}};
    for (uint i = 0; i < turns; i++) result.x += table[{index}];"""
    assert run_kernel(body, word)[0] == 12


@pytest.mark.parametrize("body", [
    "float d = dot(p, q); extra = vec4(d); z = d + r.x;",
    "extra = p * q; z = extra.x + r.x * r.y;",
    """mediump vec4 x = p, y = q, s = x * y + x; s = s * y + x; s = s * y + x; s = s * y + x;
    mediump vec4 t = s * x + y; t = t * x + s; t = t * y + s; t = t * x + s; t = t * y + s;
    extra = t; z = s.x * 0.25;""",
    "extra = sin(sin(sin(a[0]) * a[1]) * a[2]) * cos(cos(a[3])); z = a[0].x * a[1].x + p.y;"],
    ids=["dot product", "product", "relaxed", "pilot"])
def test_a_position_does_not_depend_on_which_varyings_are_read(body):
    """As between a depth pass and the main one, of which one may also be built from libraries."""
    vertex, alone, reading = compile_glsl(
        [VERTEX.format(body), FRAGMENT.format(""),
         FRAGMENT.format("dot(extra, extra) < 0 ? 0 : ")], ["vert", "frag", "frag"])
    with open_valk("graded") as gpu:
        for turn in range(1, 13):
            push = struct.pack("16f", *(0.1 + (turn * i * 0.618034) % 0.3 for i in range(1, 17)))
            depths = {gpu.paint([vertex, fragment], (1, 1), [], push, linking)
                      for fragment, linking in [(alone, Linking.WHOLE), (reading, Linking.WHOLE),
                                                (alone, Linking.LIBRARIES)]}
            assert len(depths) == 1 and 0 < struct.unpack("f", *depths)[0] < 1


def test_a_relaxed_coordinate_that_a_loop_steps_stays_a_word(build):
    module, = compile_glsl(["""#version 310 es
    precision mediump float;
    layout(location = 0) in vec2 start; layout(location = 1) in vec2 stride;
    layout(location = 2) in vec2 bend; layout(location = 3) flat in int count;
    layout(binding = 0) uniform highp sampler2D picture;
    layout(location = 0) out highp vec4 color;
    void main() {
       vec2 place = start, by = stride;
       color = vec4(0);
       for (int i = 0; i < count; i++) {
          color += texture(picture, place); place += by; by = by * bend + stride;
       }
    }"""], ["frag"])
    listing = subprocess.check_output([build / "valkc", "--disasm", "-"], input=module).decode()
    assert "TEX" in listing and not re.search("f16|F16", listing)


@pytest.mark.parametrize("start", ["mediump vec2 k = p.xy * p.zw", "f16vec2 k = f16vec2(texel.xy)"])
def test_the_time_for_a_half_with_many_uses_is_linear(start, build):
    def seconds(count):
        module, = compile_glsl([f"""#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        precision highp float; precision highp int;
        layout(location = 0) in vec4 p; layout(location = 0) out vec2 color;
        layout(binding = 0) uniform sampler2D picture;
        void main() {{ vec4 texel = texture(picture, p.xy); {start}, v = k.yx;
           {"v = fract(v * k) - k.yx;" * count} color = v; }}"""], ["frag"])
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([build / "valkc", "--stats", "-"], input=module, check=True,
                       capture_output=True, env={"NIR_DEBUG": "novalidate"})
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    assert seconds(5000) < 30 * seconds(500)
