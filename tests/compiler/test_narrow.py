# SPDX-License-Identifier: MIT
"""Halves and bytes: the instructions that they take, and the values that those give."""

import re
import struct
import subprocess
from collections import Counter

import pytest

from tests.vulkan.programs.gpu import Descriptor, open_valk

KERNEL = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_integer_dot_product : require
precision highp float; precision highp int;
layout(binding = 0) readonly buffer In {{ {given} a[]; }};
layout(binding = 1) writeonly buffer Out {{ {made} result; }};
layout(push_constant) uniform Push {{ uint n; }};
void main() {{ {body} }}"""
FRAGMENT = """#version 310 es
precision mediump float;
layout(location = 0) in vec4 tint;
layout(location = 1) in vec2 place;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 color;
void main() {{ {} }}"""
FORMATS = {"f16vec4": "e", "f16vec2": "e", "float16_t": "e", "u8vec4": "B", "i8vec4": "b",
           "i16vec2": "h", "vec4": "f", "float": "f", "int": "i", "uint": "I", "ivec2": "i"}
TURNS = 3
DIVISIONS = [(0xffff, 3), (0xffff, 7), (0x7fff, 7), (0x3fff, 641), (0xff, 255), (0xffff, 65535)]


@pytest.fixture
def module_of(khronos_tool, tmp_path):
    def compile_source(source, stage="comp"):
        subprocess.run([khronos_tool("glslang"), "--stdin", "-S", stage, "--quiet", "--target-env",
                        "vulkan1.3", "-o", tmp_path / "a.spv"], input=source, text=True, check=True)
        return (tmp_path / "a.spv").read_bytes()
    return compile_source


@pytest.fixture
def listing(build):
    def of(module, debug=""):
        text = subprocess.check_output([build / "valkc", "--disasm", "-"], input=module,
                                       env={"VALK_DEBUG": debug}).decode()
        return [line.strip() for line in text.splitlines() if line.startswith(" ")]
    return of


def arithmetic_in(lines):
    """Counts by opcode, less messages, branches and what loops and addresses take."""
    names = (re.match(r"\w+(\.(v\d)?[fisu]\d+)?", line)[0] for line in lines)
    return Counter(name for name in names if not re.match(
        r"LD_|LOAD|STORE|BRANCH|NOP|MOV|IADD_IMM|ICMP_OR.u32|LSHIFT_OR.i32", name))


def run(module, given, made, values, count, debug=""):
    with open_valk("graded", debug=debug) as gpu:
        source = gpu.buffer(struct.pack(f"{len(values)}{FORMATS[given]}", *values))
        result = gpu.buffer(bytes(16))
        gpu.dispatch(gpu.kernel(module, [Descriptor.STORAGE_BUFFER] * 2), [1], [source, result],
                     struct.pack("I", TURNS))
        gpu.submit()
        return list(struct.unpack_from(f"{count}{FORMATS[made]}", gpu.read(result)))


CASES = {
    "a sum in a loop": (
        "f16vec4", "f16vec4", "f16vec4 s = f16vec4(0);"
        "for (uint k = 0; k < n; k++) s = fma(a[k], a[k + 1], s); result = s;",
        range(16), [128, 167, 212, 263], {"FMA.v2f16": 2}),
    "sums that are kept apart": (
        "f16vec4", "f16vec2", "float16_t x = 0.0hf, y = 1.0hf; for (uint k = 0; k < n; k++) {"
        "x += a[k].x * a[0].w; x += a[k].z * a[k].w; y += a[k].y * a[0].w; y += a[k].w * a[k].w; }"
        "result = f16vec2(x, y);", range(12), [194, 225], {"FMA.v2f16": 2}),
    "components that move between words": (
        "f16vec4", "float", "f16vec4 x = a[0], y = a[1];"
        + "x = x * y + x.yzwx; y = max(y * 2.0hf, x);" * 2 + "result = dot(vec4(x), vec4(y));",
        [1, 2, 3, 4, 1, 0, 1, 0], [12 * 12 + 16 * 16 + 50 * 50 + 4 * 4],
        {"FMA.v2f16": 8, "MKVEC.v2i16": 4, "FMAX.v2f16": 4, "FMA.f32": 4}),
    "a product, a sum and a clamp": (
        "f16vec2", "f16vec2", "result = clamp(a[2] - a[0] * a[1].yx, 0.0hf, 1.0hf);",
        [1, 2, 3, 4, 4.5, 9], [0.5, 1], {"FMA.v2f16": 1}),
    "a choice for each lane": (
        "f16vec2", "f16vec2", "result = mix(a[2], a[3], lessThan(a[0], a[1]));",
        [1, 5, 2, 4, 10, 20, 30, 40], [30, 20], {"CSEL.v2f16": 1}),
    "halves in a sum of words": (
        "f16vec2", "float", "result = float(a[0].x) * float(a[1].y) - abs(float(a[0].y));",
        [2047, -1, 0, 2047], [2047 * 2047 - 1], {"FMA.f32": 1}),
    "a dot product of halves": (
        "f16vec4", "float16_t", "result = dot(a[0], a[1]) + dot(a[2], a[3]);", range(16), [556],
        {"FMA.v2f16": 4, "FADD.v2f16": 1}),
    "a dot product in a sum": (
        "vec4", "float", "result = a[2].x + dot(a[0], a[1]);", range(12), [46], {"FMA.f32": 4}),
    "a sum of bytes": (
        "u8vec4", "u8vec4", "result = a[0] + a[1];",
        [1, 200, 255, 4, 2, 100, 1, 5], [3, 44, 0, 9], {"IADD.v4u8": 1}),
    "shorts": (
        "i16vec2", "i16vec2", "result = a[0] * a[1].yx + a[2];",
        [300, -7, 5, 300, 1, 2], [24465, -33], {"IMUL.v2i16": 1, "IADD.v2u16": 1}),
    "bytes to floats": (
        "u8vec4", "vec4", "result = vec4(a[0]);", [0, 1, 128, 255], [0, 1, 128, 255],
        {"U8_TO_F32": 4}),
    "bytes to halves": (
        "i8vec4", "f16vec4", "result = f16vec4(a[0]);", [0, 1, -128, 127], [0, 1, -128, 127],
        {"V2S8_TO_V2F16": 2}),
    "bytes in a sum of words": (
        "i8vec4", "int", "result = int(a[0].y) - int(a[0].w);", [0, -128, 0, 127], [-255],
        {"ISUB.s32": 1}),
    "floats to halves": (
        "vec4", "f16vec4", "result = f16vec4(a[0]);", [1, 2, 3, 4], [1, 2, 3, 4],
        {"V2F32_TO_V2F16": 2}),
    "a packed dot product": (
        "int", "int", "result = a[2] + dotPacked4x8EXT(a[0], a[1]);",
        [0x01ff0302, 0x05060708, 100], [136], {"IDP.v4s8": 1}),
    "a dot product of vectors": (
        "u8vec4", "uint", "result = dotEXT(a[0], a[1]);", [1, 2, 3, 255, 5, 6, 7, 255], [65063],
        {"IDP.v4u8": 1}),
    "a dot product of three": (
        "i8vec4", "int", "result = dotEXT(a[0].xyz, a[1].xyz);",
        [1, -2, 3, 100, 5, 6, -7, 100], [-28], None),
    "an unsigned high product": (
        "uint", "uint", "uint high, low; umulExtended(a[0], a[1], high, low); result = high;",
        [0xfffefffd, 0xfffcffff], [0xfffefffd * 0xfffcffff >> 32], {"IMUL.i32": 4, "IADD.u32": 4}),
    "a signed high product": (
        "int", "ivec2", "int x, y, low; imulExtended(a[0], a[1], x, low);"
        "imulExtended(a[2], a[0], y, low); result = ivec2(x, y);",
        [-0x7ffe0001, 0x7fffffff, -0x80000000],
        [-0x7ffe0001 * 0x7fffffff >> 32, 0x7ffe0001 >> 1], None),
    "a quotient of a small number": (
        "uint", "uint", "result = (a[0] >> 20) / 7;", [4094 << 20], [584],
        {"RSHIFT_OR.i32": 1, "IMUL.i32": 1, "U16_TO_U32": 1}),
    "relaxed arithmetic": (
        "vec4", "vec4", "mediump vec4 x = a[0], s = x;"
        "for (uint k = 0; k < n; k++) s = s * x + x; result = s;",
        [1, 2, 3, 4], [4, 30, 120, 340], {"V2F32_TO_V2F16": 2, "FMA.v2f16": 2, "F16_TO_F32": 4}),
    "a relaxed length": (
        "vec4", "float", "mediump vec4 x = a[0], y = x * x + x; y = y * x + y; y = y * x - y;"
        "mediump float size = length(y); result = round(size);", [5] * 4, [1440], None),
    "relaxed arithmetic that would not gain": (
        "vec4", "vec4", "mediump vec4 x = a[0], y = a[1]; result = x * y;",
        [4097] * 4 + [1, 2, 3, 4], [4097, 8194, 12291, 16388], {"FMA.f32": 4}),
}


@pytest.mark.parametrize("name", CASES)
def test_narrow_arithmetic_is_short_and_right(name, listing, module_of):
    given, made, body, values, expected, instructions = CASES[name]
    module = module_of(KERNEL.format(given=given, made=made, body=body))
    assert run(module, given, made, values, len(expected)) == expected
    assert instructions is None or arithmetic_in(listing(module)) == instructions


def test_small_numbers_are_divided_exactly(module_of):
    body = "uint wrong = 0; for (uint x = 0; x < 65536; x += n) {" + "".join(
        f"wrong += (x & {mask}) / {by} ^ (x & {mask}) / a[{i}];"
        for i, (mask, by) in enumerate(DIVISIONS)) + "} result = wrong;"
    module = module_of(KERNEL.format(given="uint", made="uint", body=body))
    assert run(module, "uint", "uint", [by for _, by in DIVISIONS], 1) == [0]


@pytest.mark.parametrize("qualifier, debug, expected", [
    ("", "", 4096), ("", "highp", 4100), ("precise", "", 4100)])
def test_only_relaxed_arithmetic_is_rounded_to_halves(qualifier, debug, expected, module_of):
    body = (f"{qualifier} mediump vec4 s = a[0]; for (uint k = 0; k < n; k++) "
            "s = max(s + 1, s.yxwz); result = s;")
    module = module_of(KERNEL.format(given="vec4", made="vec4", body=body))
    assert run(module, "vec4", "vec4", [4097] * 4, 4, debug) == [expected] * 4


def test_relaxed_varyings_texels_and_colours_need_no_conversion(listing, module_of):
    module = module_of(FRAGMENT.format("color = texture(picture, place) * tint;"), "frag")
    text = "\n".join(listing(module))
    counts = arithmetic_in(listing(module))
    assert counts == {"TEX_SINGLE": 1, "FMA.v2f16": 2, "ATEST": 1, "BLEND": 1}
    assert re.search(r"LD_VAR_BUF_IMM\.f16\S*v4", text) and re.search(r"BLEND\S*f16", text)
    assert "16" not in " ".join(line.split()[0].replace("0126", "")
                                for line in listing(module, "highp"))


@pytest.mark.parametrize("body, debug, halves", [
    ("color = tint * place.xyxy;", "", 2), ("color = tint * place.xyxy;", "highp", 0),
    ("color = texture(picture, place * 2.0) * tint;", "", 1), ("color = tint;", "", 0)])
def test_a_relaxed_varying_is_stored_as_halves_if_that_saves_a_vector(body, debug, halves, listing,
                                                                      module_of):
    lines = listing(module_of(FRAGMENT.format(body), "frag"), debug)
    assert sum("src_f16" in line for line in lines) == halves


def test_a_relaxed_coordinate_stays_a_word(listing, module_of):
    body = "color = texture(picture, (place * place + tint.xy) * tint.zw + place);"
    lines = listing(module_of(FRAGMENT.format(body), "frag"))
    assert not any(re.match(r"(FMA|LD_VAR\w*)\.(v2)?f16", line) for line in lines)


def test_a_loop_with_a_relaxed_counter_is_unrolled(listing, module_of):
    body = "color = tint; for (float x = 0.0; x < 3.0; x += 1.0) color = color * tint + x;"
    lines = listing(module_of(FRAGMENT.format(body), "frag"))
    assert not any(line.startswith("BRANCH") for line in lines)


@pytest.mark.parametrize("qualifier, has_halves", [("", True), ("invariant", False)])
def test_an_invariant_output_keeps_a_shader_in_words(qualifier, has_halves, listing, module_of):
    source = f"""#version 310 es
    layout(location = 0) in mediump vec4 x; layout(location = 0) {qualifier} out vec4 y;
    void main() {{ y = (((((x * x + x) * x + x) * x + x) * x + x) * x + x) * x + x; }}"""
    lines = listing(module_of(source, "vert"))
    assert ("FMA.v2f16" in arithmetic_in(lines)) == has_halves


def test_a_precise_output_keeps_the_functions_before_it_in_words(listing, module_of):
    source = """#version 320 es
    layout(location = 0) in mediump vec4 x; layout(location = 0) precise out mediump vec4 y;
    void main() { y = x + fma(fma(fma(fract(x), x, x), x, x), x, max(min(x, x.yzwx), x.wxyz)); }"""
    assert not any("f16" in line.lower() for line in listing(module_of(source, "vert")))


def test_a_denormal_half_is_flushed_before_it_is_widened(module_of):
    source = KERNEL.format(given="float16_t", made="vec4", body="""
        result = vec4(log2(a[0]), float(a[0]) + float(a[1]), float(a[0]) > 0, float(a[0]) * n);""")
    source = source.replace("precision highp float;", """
        #extension GL_EXT_spirv_intrinsics : require
        spirv_execution_mode(capabilities = [4465], 4460 /* DenormFlushToZero */, 16);""")
    assert run(module_of(source), "float16_t", "vec4", [2 ** -20, 0], 4) == [float("-inf"), 0, 0, 0]
