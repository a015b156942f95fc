# SPDX-License-Identifier: MIT
"""Prints Valk's time for a shader ten times as large, beside that for the small one."""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

from tests.bench.ratios import print_table, ratio_cell
from tests.bench.reflect import describe_pipeline
from tests.bench.scaling.shapes import FRAME, SHAPES
from tests.vulkan.programs.gpu import BUILD, compile_glsl, open_release_valk, open_valk

GROWTH, LARGEST_SIZE = 10, 400


def least_times_us(pipelines, rounds):
    times = []
    with open_release_valk() as gpu:
        for _ in range(rounds):
            times.append([gpu.build_time_ns(pipeline) // 1000 for pipeline in pipelines])
            gpu.reset()
    return map(min, zip(*times))


def thousands_of_instructions(pipelines):
    """Unlike the time, these do not depend on the caches, or on who shares them."""
    with tempfile.TemporaryDirectory() as folder:
        callgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/part",
                     "--toggle-collect=serve_build_time", "--dump-after=serve_build_time"]
        with open_valk(build=BUILD / "release", options=callgrind) as gpu:
            for pipeline in pipelines:
                gpu.build_time_ns(pipeline)
        parts = [Path(folder, f"part.{number + 1}").read_text() for number in range(len(pipelines))]
    return [int(re.search(r"^totals: (\d+)", part, re.MULTILINE)[1]) // 1000 for part in parts]


def measure(shape, options):
    modules = compile_glsl([FRAME.format(shape(size * options.size)) for size in (GROWTH, 1)])
    pipelines = [describe_pipeline(spirv) for spirv in modules]
    costs = (thousands_of_instructions(pipelines) if options.instructions
             else least_times_us(pipelines, options.rounds))
    return [ratio_cell(*map(len, modules)), ratio_cell(*costs)]


def main():
    parser = argparse.ArgumentParser(prog="ci/bench scaling", description=__doc__)
    parser.add_argument("--size", type=int, default=50, help="the small shader's statements")
    parser.add_argument("--rounds", type=int, default=9, help="of which the least time counts")
    parser.add_argument("--instructions", action="store_true",
                        help="count the CPU's instructions with Valgrind, in place of the time")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not 1 <= options.size <= LARGEST_SIZE:
        parser.error(f"--size must be from 1 to {LARGEST_SIZE}")
    if options.instructions and shutil.which("valgrind") is None:
        parser.error("--instructions needs valgrind, which is not installed")

    cost = "Thousands of instructions" if options.instructions else "CPU time, µs"
    print_table(["Large / small", "Bytes of SPIR-V", cost],
                *([name, *measure(shape, options)] for name, shape in SHAPES.items()))


if __name__ == "__main__":
    main()
