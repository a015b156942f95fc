# SPDX-License-Identifier: MIT
"""The data that each kernel runs on, and its result by numpy.

Floats are small whole numbers, so that every order of summing gives the same bits.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tests.vulkan.programs.gpu import Descriptor

VULKAN_PREAMBLE = """#version 450
#define PARAMETERS layout(push_constant) uniform Parameters
"""
GLES_PREAMBLE = """#version 310 es
#define PARAMETERS uniform struct Parameters
"""


@dataclass
class Workload:
    """The inputs take the first bindings, and the result, which starts as zeros, the last."""

    name: str
    groups: tuple
    inputs: list
    expected: np.ndarray
    parameters: dict = field(default_factory=dict)
    uniform_inputs: int = 0

    # Whether the first input holds offsets into itself, to be turned into addresses.
    linked: bool = False

    def source(self, preamble):
        return preamble + Path(__file__).with_name(f"{self.name}.comp").read_text()

    @property
    def contents(self):
        return [array.tobytes() for array in self.inputs] + [bytes(self.expected.nbytes)]

    @property
    def descriptors(self):
        return [Descriptor.UNIFORM_BUFFER if binding < self.uniform_inputs
                else Descriptor.STORAGE_BUFFER for binding in range(len(self.inputs) + 1)]

    def check(self, result, driver):
        assert result == self.expected.tobytes(), f"{driver} gives a wrong result for {self.name}"


def words(rng, *shape):
    return rng.integers(1 << 32, size=shape, dtype=np.uint32)


def floats(rng, *shape):
    return rng.integers(1, 9, size=shape).astype(np.float32)


def copy(rng):
    records = words(rng, 4096, 4)
    return Workload("copy", (16,), [records], records, {"count": len(records)})


def reduction(rng):
    source = words(rng, 32, 512)
    return Workload("reduction", (32,), [source], source.sum(axis=1, dtype=np.uint32))


def scan(rng):
    source = words(rng, 32, 256)
    return Workload("scan", (32,), [source], source.cumsum(axis=1, dtype=np.uint32))


def histogram(rng):
    source = words(rng, 8192)
    counts = np.bincount(source.view(np.uint8), minlength=256).astype(np.uint32)
    return Workload("histogram", (16,), [source], counts, {"count": len(source)})


def tiled_matmul(rng):
    left, right = floats(rng, 2, 64, 64)
    return Workload("tiled_matmul", (8, 8), [left, right], left @ right, {"size": 64})


def quantised_matmul(rng):
    rows, blocks_in_row, column_count = 128, 8, 4
    blocks = np.zeros((rows, blocks_in_row), [("scale", np.float32), ("weights", np.uint32, 4)])
    blocks["scale"] = floats(rng, rows, blocks_in_row)
    blocks["weights"] = words(rng, rows, blocks_in_row, 4)
    columns = floats(rng, column_count, blocks_in_row * 32)

    weights = (blocks["weights"][..., None] >> np.arange(0, 32, 4) & 15) - 8
    matrix = (weights * blocks["scale"][..., None, None]).reshape(rows, -1)
    return Workload("quantised_matmul", (rows // 32, column_count), [blocks, columns],
                    (columns @ matrix.T).astype(np.float32),
                    {"blocks_in_row": blocks_in_row, "rows": rows})


def convolution(rng):
    weights, source = floats(rng, 3, 4), floats(rng, 66, 66)
    result = sum(weights[y, x] * source[y:y + 64, x:x + 64] for y in range(3) for x in range(3))
    return Workload("convolution", (8, 8), [weights, source], result, {"width": 64},
                    uniform_inputs=1)


def chase(rng, name, link_type, link_scale):
    count, steps = 1024, 32
    links, values = rng.permutation(count), words(rng, count)
    nodes = np.zeros(count, np.dtype([("next", link_type), ("value", np.uint32)], align=True))
    nodes["next"], nodes["value"] = links * link_scale, values

    at, sums = np.arange(count), np.zeros(count, np.uint32)
    for _ in range(steps):
        sums += values[at]
        at = links[at]
    return Workload(name, (count // 64,), [nodes], sums, {"steps": steps}, linked=link_scale > 1)


def index_chase(rng):
    return chase(rng, "index_chase", np.uint32, 1)


def pointer_chase(rng):
    return chase(rng, "pointer_chase", np.uint64, 16)


WORKLOADS = {make.__name__: make(np.random.default_rng(1)) for make in (
    copy, reduction, scan, histogram, tiled_matmul, quantised_matmul, convolution, index_chase,
    pointer_chase)}
