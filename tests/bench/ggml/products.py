# SPDX-License-Identifier: MIT
"""Runs product.comp on the model in each kind of number, and checks its result."""

import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path

import numpy as np

from tests.bench.model import options_for, total_counters
from tests.vulkan.programs.gpu import BUILD, Descriptor, open_valk

SIDE, TILE = 512, 16

# The A523 has one core, which takes a cycle for two of a warp's FMAs or dot products.
SOC, INSTRUCTIONS_IN_CYCLE = "a523", 2

GLSL_TYPES = {np.float16: "float16_t", np.float32: "float", np.int8: "int8_t",
              np.uint8: "uint8_t", np.int32: "int"}

# `rate` is the multiply-adds in one instruction of a warp.
Product = namedtuple("Product", "left right sum depth rate")
PRODUCTS = {"Halves": Product(np.float16, np.float16, np.float16, 16, 32),
            "Halves into floats": Product(np.float16, np.float16, np.float32, 16, 16),
            "Signed bytes": Product(np.int8, np.int8, np.int32, 32, 64),
            "Bytes of both signs": Product(np.uint8, np.int8, np.int32, 32, 64)}


def compile_product(product):
    """With conda-forge's glslang, since Debian 12's has no cooperative matrices."""
    macros = dict(zip(("LEFT", "RIGHT", "SUM"), map(GLSL_TYPES.get, product)),
                  SIDE=SIDE, DEPTH=product.depth)
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run([BUILD / "conda/bin/glslangValidator", "--quiet", "--target-env",
                        "vulkan1.3", *(f"-D{name}={value}" for name, value in macros.items()),
                        "-o", output.name, Path(__file__).with_name("product.comp")], check=True)
        return Path(output.name).read_bytes()


def run_product(product):
    """Returns the instructions and the cycles, each with the fewest that its arithmetic needs."""
    # Even in halves, every sum of these is exact.
    random = np.random.default_rng(1)
    left, right = random.integers(0, 3, (SIDE, SIDE)), random.integers(-2, 3, (SIDE, SIDE))
    expected = (left.astype(float) @ right.T.astype(float)).astype(product.sum)

    with open_valk("graded", options=options_for(SOC), debug="matrices") as gpu:
        buffers = [gpu.buffer(contents) for contents in (
            left.astype(product.left).tobytes(), right.astype(product.right).tobytes(),
            bytes(expected.nbytes))]
        kernel = gpu.kernel(compile_product(product), [Descriptor.STORAGE_BUFFER] * len(buffers))
        gpu.dispatch(kernel, (SIDE // TILE, SIDE // TILE), buffers)
        gpu.submit()
        assert np.array_equal(np.frombuffer(gpu.read(buffers[-1]), product.sum), expected.ravel())

    counters, fewest = total_counters(gpu.log), SIDE**3 // product.rate
    return ((counters["instructions"], fewest),
            (counters["estimated_cycles"], fewest // INSTRUCTIONS_IN_CYCLE))
