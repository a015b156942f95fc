# SPDX-License-Identifier: MIT
"""Builds the same pipelines with Valk's release build and with PanVK, and prints ratios."""

import argparse
import sys
from pathlib import Path

from tests.bench.assembly import count_code
from tests.bench.ratios import print_ratios
from tests.bench.reflect import describe_pipeline, find_capabilities
from tests.vulkan.programs.gpu import DriverFailed, open_panvk, open_release_valk

COLUMNS = {"CPU time, µs": "time_us", "Instructions": "instructions", "Load/store": "load_store"}

# Matrix, Shader, DerivativeControl, DrawParameters, and those of images that both drivers offer.
SHARED_CAPABILITIES = {0, 1, 51, 4427, 43, 44, 46, 47, 49, 50, 55, 56}
KINDS = {"Compute": ["comp"], "Graphics": ["vert", "frag"]}


def find_pipelines(folder, *stages):
    """The files NAME.STAGE.spv make a pipeline, where there is one for every stage."""
    pipelines = {}
    for first in sorted(folder.rglob(f"*.{stages[0]}.spv")):
        name = str(first.relative_to(folder)).removesuffix(f".{stages[0]}.spv")
        paths = [folder / f"{name}.{stage}.spv" for stage in stages]
        modules = [path.read_bytes() for path in paths if path.exists()]
        if len(modules) == len(stages) and all(find_capabilities(spirv) <= SHARED_CAPABILITIES
                                               for spirv in modules):
            pipelines[name] = describe_pipeline(*modules)
    return pipelines


def measure(pipelines, rounds):
    drivers = open_release_valk, open_panvk
    rows = {name: [] for name in pipelines}
    for open_driver in drivers:
        with open_driver() as gpu:
            for name, pipeline in pipelines.items():
                try:
                    rows[name].append(count_code(gpu.assembly(pipeline)))
                except DriverFailed as failure:
                    sys.exit(f"cannot build {name!r}: {failure}")
                gpu.reset()

    # A new process for each round leaves no cache to answer, and the drivers take turns so that
    # both meet the same load.
    for _ in range(rounds):
        for side, open_driver in enumerate(drivers):
            with open_driver() as gpu:
                for name, pipeline in pipelines.items():
                    row, time_us = rows[name][side], gpu.build_time_ns(pipeline) // 1000
                    row["time_us"] = min(time_us, row.get("time_us", time_us))
                    gpu.reset()
    return rows


def main():
    parser = argparse.ArgumentParser(prog="ci/bench pipelines", description=__doc__)
    parser.add_argument("folder", type=Path,
                        help="searched for *.comp.spv, and *.vert.spv with *.frag.spv, all valid")
    parser.add_argument("--rounds", type=int, default=9, help="of which the least time counts")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    found = {kind: find_pipelines(options.folder, *stages) for kind, stages in KINDS.items()}
    if not any(found.values()):
        parser.error(f"{options.folder} holds no pipeline that both drivers can build")
    for kind, pipelines in found.items():
        if pipelines:
            print_ratios(f"{kind}, {len(pipelines)} pipelines: Valk / PanVK", COLUMNS,
                         measure(pipelines, options.rounds))


if __name__ == "__main__":
    main()
