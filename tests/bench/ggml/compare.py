# SPDX-License-Identifier: MIT
"""Prints what ggml's operations execute on the model, and their shaders' code beside PanVK's."""

import argparse
from math import prod

from tests.bench.ggml.products import PRODUCTS, run_product
from tests.bench.ggml.runs import run_operation
from tests.bench.pipelines.measure import measure_code
from tests.bench.ratios import figure, mean_cell, print_ratios, print_table, ratio_cell
from tests.bench.reflect import describe_pipeline
from tests.vulkan.programs.gpu import open_valk

# The main dispatch's instructions and messages with Valk at c4d7865, which had no dot product of
# bytes, paired few half floats, and spilled a word at a time.
BASELINE = {"mm q4_K 128 128 2048": (5_136_272, 2_194_800),
            "mm q4_K 256 64 2048": (4_213_344, 589_376),
            "mm q4_K 256 8 2048": (1_510_912, 484_480),
            "mm q4_K 256 1 2048": (263_808, 14_592),
            "mm f16 128 128 2048": (4_089_288, 1_477_584),
            "fa f16 64 512 512": (9_389_568, 1_120_768),
            "conv f16 3 64 64 28": (6_042_800, 636_800)}
COUNTERS = {"Instructions": "instructions", "Load/store": "load_store"}

# Multiply-adds in one instruction of a warp.
IN_PAIRED_HALVES, IN_BYTES = 32, 64


def fewest_instructions(name):
    kind, element, *sizes = name.split()
    sizes = [*map(int, sizes)]
    products = prod(sizes) * {"mm": 1, "fa": 2, "conv": sizes[0] * sizes[-1]}[kind]
    return products / (IN_BYTES if kind == "mm" and "q" in element else IN_PAIRED_HALVES)


def print_runs(runs):
    print_table(["ggml's main dispatch", *COUNTERS, "Cycles", "Times the arithmetic limit"],
                *([name, *(figure(run.main[key]) for key in COUNTERS.values()),
                   figure(run.main["estimated_cycles"]),
                   figure(run.main["instructions"] / fewest_instructions(name))]
                  for name, run in runs.items()))


def print_gains(runs):
    """The baseline has no figure for the other jobs, so the last columns err against Valk."""
    columns = [[(getattr(run, part)[key], BASELINE[name][index]) for name, run in runs.items()]
               for part in ("main", "total") for index, key in enumerate(COUNTERS.values())]
    print_table(["ggml: Valk / the baseline", *COUNTERS,
                 *(f"{heading}, with all other jobs" for heading in COUNTERS)],
                *([name, *(ratio_cell(*pair) for pair in row)]
                  for name, *row in zip(runs, *columns)),
                ["Geometric mean", *map(mean_cell, columns)])


def print_matrices(runs):
    """ggml takes other shaders, with other tiles, from a device that has cooperative matrices."""
    lines = []
    for name, own in runs.items():
        run = run_operation(name, "matrices")
        lines.append([name, *(ratio_cell(run.main[key], own.main[key])
                              for key in ("instructions", "estimated_cycles")),
                      ratio_cell(run.total["estimated_cycles"], own.total["estimated_cycles"]),
                      figure(run.main["instructions"] / fewest_instructions(name))])
    print_table(["ggml: with cooperative matrices / without", "Instructions", "Cycles",
                 "Cycles, with all other jobs", "Times the arithmetic limit"], *lines)


def print_products():
    runs = {name: run_product(product) for name, product in PRODUCTS.items()}
    print_table(["A plain product of cooperative matrices / the arithmetic limit", "Instructions",
                 "Cycles"],
                *([name, *(ratio_cell(*pair) for pair in run)] for name, run in runs.items()))


def print_ggml(names=tuple(BASELINE)):
    runs = {name: run_operation(name) for name in names}
    print_runs(runs)
    if runs.keys() <= BASELINE.keys():
        print_gains(runs)
    print_matrices(runs)
    print_products()
    pipelines = {name: describe_pipeline(run.shader) for name, run in runs.items()}
    print_ratios("In ggml's shaders: Valk / PanVK", COUNTERS, measure_code(pipelines, open_valk))


def main():
    parser = argparse.ArgumentParser(prog="ci/bench ggml", description=__doc__)
    parser.add_argument("operations", nargs="*", default=[*BASELINE], metavar="OPERATION",
                        help="in place of the seven: 'mm TYPE M N K', 'fa TYPE HEAD_SIZE QUERIES "
                             "KEYS' or 'conv TYPE KERNEL_SIZE INPUTS OUTPUTS IMAGE_SIZE'")
    print_ggml(parser.parse_args().operations)


if __name__ == "__main__":
    main()
