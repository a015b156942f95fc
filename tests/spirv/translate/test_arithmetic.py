# SPDX-License-Identifier: MIT
"""The instructions that the translator builds from several of NIR's, against NumPy."""

import math

import numpy as np
import pytest

from tests.spirv.translate.lines import bound

X = np.array([0.75, -0.3125, 0.001953125, -0.96875])
Y = np.array([0.5, 0.25, -0.625, 0.125])
M = np.array([[2, 1, 0, 3], [-1, 4, 2, 0.5], [0, 1, 5, -2], [1.5, 0, 1, 3]]).T
N = M[:3, :2]
ETA = 0.5
K = 1 - ETA ** 2 * (1 - X.dot(Y) ** 2)

FLOATS = {
    "asin(x)": np.arcsin(X),
    "acos(x)": np.arccos(X),
    "atan(x)": np.arctan(X),
    "atan(x, y)": np.arctan2(X, Y),
    "sinh(x)": np.sinh(X),
    "cosh(x)": np.cosh(X),
    "tanh(x * 100)": np.tanh(X * 100),
    "asinh(x)": np.arcsinh(X),
    "acosh(x + 2)": np.arccosh(X + 2),
    "atanh(x)": np.arctanh(X),
    "step(x, y)": Y >= X,
    "mod(x, y)": X - Y * np.floor(X / Y),
    "modf(x * 5, w)": np.modf(X * 5)[0],
    "(modf(x * 5, w), w)": np.modf(X * 5)[1],
    "frexp(x, e) + e": sum(np.frexp(X)),
    "ldexp(x, ivec4(y * 8))": X * 2 ** (Y * 8),
    "reflect(x, y)": X - 2 * X.dot(Y) * Y,
    f"refract(x, y, {ETA})": ETA * X - (ETA * X.dot(Y) + math.sqrt(K)) * Y,
    "refract(x, y, 4.0)": np.zeros(4),
    "faceforward(x, y, x)": -X,
    "m * x": M @ X,
    "x * m": X @ M,
    "(m * transpose(m))[2]": (M @ M.T)[:, 2],
    "vec4(x.xyz * mat2x3(m), 0, 0)": [*(X[:3] @ N), 0, 0],
    "outerProduct(x, y.xy)[1]": X * Y[1],
    "vec4(determinant(mat2(m)), determinant(mat3(m)), determinant(m), 0)":
        [*(np.linalg.det(M[:size, :size]) for size in (2, 3, 4)), 0],
    "inverse(m) * x": np.linalg.solve(M, X),
    "vec4(inverse(mat3(m)) * x.xyz, 0)": [*np.linalg.solve(M[:3, :3], X[:3]), 0],
    "vec4(inverse(mat2(m)) * x.xy, 0, 0)": [*np.linalg.solve(M[:2, :2], X[:2]), 0, 0],
}


def test_functions_of_floats(glsl, compute):
    module = glsl("comp", f"""
        layout(binding = 0) buffer Out {{ vec4 results[]; }};
        layout(binding = 1) buffer In {{ vec4 x, y; mat4 m; }};
        void main() {{
           vec4 w; ivec4 e;
           {" ".join(f"results[{at}] = {text};" for at, text in enumerate(FLOATS))}
        }}""")
    results = compute(module, [0] * 4 * len(FLOATS), [*X, *Y, *M.T.flat], code="f")
    for (text, expected), actual in zip(FLOATS.items(), np.reshape(results, (-1, 4))):
        np.testing.assert_allclose(actual, expected, rtol=2e-4, err_msg=text)


@pytest.mark.parametrize("order", ["Ord", "Unord"])
@pytest.mark.parametrize("relation, holds", [
    ("Equal", [0, 1, 0]), ("NotEqual", [1, 0, 1]), ("LessThan", [1, 0, 0]),
    ("GreaterThan", [0, 0, 1]), ("LessThanEqual", [1, 1, 0]), ("GreaterThanEqual", [0, 1, 1])])
def test_comparison_with_nan(order, relation, holds, snippet, compute):
    module = snippet(f"""
        {bound("v4f32")}; %x = OpLoad %v4f32 %first_StorageBuffer_v4f32
        %twos = OpCompositeConstruct %v4f32 %f32_2 %f32_2 %f32_2 %f32_2
        %holds = OpF{order}{relation} %v4bool %x %twos
        %result = OpSelect %v4f32 %holds %twos %null_v4f32
        OpStore %first_StorageBuffer_v4f32 %result""")
    results = compute(module, [1, 2, 3, math.nan], code="f")
    assert [result == 2 for result in results] == [*holds, order == "Unord"]


# The bytes are 1, -2, 3, -128 and -1, 2, 127, -128.
@pytest.mark.parametrize("instruction, accumulator, expected", [
    ("SDot", "", 16760), ("UDot", "", 17528), ("SUDot", "", -15752),
    ("SDotAccSat", "%u32_2147480000", 2 ** 31 - 1), ("UDotAccSat", "%u32_4294960000", -1),
    ("SUDotAccSat", "%u32_2147483649", -2 ** 31)])
@pytest.mark.parametrize("is_packed", [False, True])
def test_integer_dot_product(instruction, accumulator, expected, is_packed, snippet, compute):
    kind = "u32" if is_packed else "v4u8"
    module = snippet(f"""
        OpCapability DotProductInput4x8Bit; OpCapability DotProductInput4x8BitPacked
        {bound("v2u32")}; %words = OpLoad %v2u32 %first_StorageBuffer_v2u32
        %first = OpCompositeExtract %u32 %words 0; %a = OpBitcast %{kind} %first
        %second = OpCompositeExtract %u32 %words 1; %b = OpBitcast %{kind} %second
        %dot = Op{instruction} %u32 %a %b {accumulator} {"PackedVectorFormat4x8Bit" * is_packed}
        %result = OpCompositeInsert %v2u32 %dot %words 0
        OpStore %first_StorageBuffer_v2u32 %result""")
    assert compute(module, [0x8003fe01, 0x807f02ff])[0] == expected % 2 ** 32
