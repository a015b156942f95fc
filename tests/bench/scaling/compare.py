# SPDX-License-Identifier: MIT
"""Prints Valk's time for a shader ten times as large, beside that for the small one."""

import argparse

from tests.bench.ratios import print_table, ratio_cell
from tests.bench.reflect import describe_pipeline
from tests.bench.scaling.shapes import FRAME, SHAPES
from tests.vulkan.programs.gpu import compile_glsl, open_release_valk

GROWTH, LARGEST_SIZE = 10, 400


def measure(gpu, shape, size, rounds):
    modules = compile_glsl([FRAME.format(shape(count)) for count in (GROWTH * size, size)])
    pipelines, times = [describe_pipeline(spirv) for spirv in modules], []
    for _ in range(rounds):
        times.append([gpu.build_time_ns(pipeline) // 1000 for pipeline in pipelines])
        gpu.reset()
    return [ratio_cell(*map(len, modules)), ratio_cell(*map(min, zip(*times)))]


def main():
    parser = argparse.ArgumentParser(prog="ci/bench scaling", description=__doc__)
    parser.add_argument("--size", type=int, default=50, help="the small shader's statements")
    parser.add_argument("--rounds", type=int, default=9, help="of which the least time counts")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not 1 <= options.size <= LARGEST_SIZE:
        parser.error(f"--size must be from 1 to {LARGEST_SIZE}")

    with open_release_valk() as gpu:
        print_table(["Large / small", "Bytes of SPIR-V", "CPU time, µs"],
                    *([name, *measure(gpu, shape, options.size, options.rounds)]
                      for name, shape in SHAPES.items()))


if __name__ == "__main__":
    main()
