# SPDX-License-Identifier: MIT
"""Runs random programs on Valk and on lavapipe, and lists those whose bytes differ."""

import argparse
import sys

from tests.vulkan.programs.gpu import LAVAPIPE, DriverFailed, compile_glsl, open_lavapipe, open_valk
from tests.vulkan.programs.random_program import Program

BATCH = 100


def describe_difference(ours, theirs):
    for number, (mine, reference) in enumerate(zip(ours, theirs)):
        if mine != reference:
            at = next(at for at in range(len(mine)) if mine[at] != reference[at])
            return f"byte {at} of buffer {number} is {mine[at]:#x}, not {reference[at]:#x}"
    return None


def compare(seeds):
    """Yields each seed with what went wrong, or with None."""
    programs = [Program(seed) for seed in seeds]
    pending = [*zip(seeds, programs, compile_glsl([program.source for program in programs]))]
    while pending:
        with open_valk("graded") as valk, open_lavapipe() as lavapipe:
            try:
                while pending:
                    seed, program, spirv = pending.pop(0)
                    side = "lavapipe"
                    reference = program.run(lavapipe, spirv)
                    side = "Valk"
                    yield seed, describe_difference(program.run(valk, spirv), reference)
            except DriverFailed as failure:
                yield seed, f"on {side}, {failure}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--show", action="store_true", help="print the first program instead")
    options = parser.parse_args()
    if options.show:
        print(Program(options.first).source)
        return 0
    if not LAVAPIPE.exists():
        parser.error(f"{LAVAPIPE} is missing: run ci/test once, with micromamba installed")

    seeds, failures = range(options.first, options.first + options.count), 0
    for start in range(0, len(seeds), BATCH):
        for seed, problem in compare(seeds[start:start + BATCH]):
            if problem:
                failures += 1
                print(f"seed {seed}: {problem}")
        done = min(start + BATCH, len(seeds))
        print(f"{done - failures} of {done} programs give the same bytes", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
