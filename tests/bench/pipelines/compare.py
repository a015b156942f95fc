# SPDX-License-Identifier: MIT
"""Builds the same compute pipelines with Valk's release build and with PanVK, and prints ratios."""

import argparse
from pathlib import Path

from tests.bench.assembly import count_code
from tests.bench.ratios import print_ratios
from tests.bench.reflect import find_bindings, find_capabilities
from tests.vulkan.programs.gpu import BUILD, open_panvk, open_valk

COLUMNS = {"CPU time, µs": "time_us", "Instructions": "instructions", "Load/store": "load_store"}

# Matrix, Shader, and those of images that both drivers offer.
SHARED_CAPABILITIES = {0, 1, 43, 44, 46, 47, 49, 50, 55, 56}


def open_release_valk():
    return open_valk(build=BUILD / "release")


def find_modules(folder):
    modules = {str(path.relative_to(folder)).removesuffix(".comp.spv"): path.read_bytes()
               for path in sorted(folder.rglob("*.comp.spv"))}
    return {name: (spirv, find_bindings(spirv)) for name, spirv in modules.items()
            if find_capabilities(spirv) <= SHARED_CAPABILITIES}


def measure(modules, rounds):
    drivers = open_release_valk, open_panvk
    rows = {name: [] for name in modules}
    for open_driver in drivers:
        with open_driver() as gpu:
            for name, module in modules.items():
                rows[name].append(count_code(gpu.assembly(*module)))

    # A new process for each round leaves no cache to answer, and the drivers take turns so that
    # both meet the same load.
    for _ in range(rounds):
        for side, open_driver in enumerate(drivers):
            with open_driver() as gpu:
                for name, module in modules.items():
                    row, time_us = rows[name][side], gpu.build_time_ns(*module) // 1000
                    row["time_us"] = min(time_us, row.get("time_us", time_us))
                    gpu.reset()
    return rows


def main():
    parser = argparse.ArgumentParser(prog="ci/bench pipelines", description=__doc__)
    parser.add_argument("folder", type=Path, help="searched for *.comp.spv, valid modules all")
    parser.add_argument("--rounds", type=int, default=9, help="of which the least time counts")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    modules = find_modules(options.folder)
    if not modules:
        parser.error(f"{options.folder} holds no *.comp.spv that both drivers can build")
    print_ratios("Valk / PanVK", COLUMNS, measure(modules, options.rounds))


if __name__ == "__main__":
    main()
