# SPDX-License-Identifier: MIT
"""Prints the kernels' code beside PanVK's, and their runs beside stock Panfrost's."""

import argparse

from tests.bench.kernels.runs import count_kernels
from tests.bench.kernels.workloads import VULKAN_PREAMBLE, WORKLOADS
from tests.bench.model import RUN_COLUMNS
from tests.bench.pipelines.measure import measure_code
from tests.bench.ratios import print_ratios
from tests.bench.reflect import describe_pipeline
from tests.vulkan.programs.gpu import compile_glsl, open_valk

STATIC_COLUMNS = {"Load/store": "load_store", "Instructions": "instructions"}


def main():
    argparse.ArgumentParser(prog="ci/bench kernels", description=__doc__).parse_args()
    modules = compile_glsl([workload.source(VULKAN_PREAMBLE) for workload in WORKLOADS.values()])
    pipelines = dict(zip(WORKLOADS, map(describe_pipeline, modules)))
    print_ratios("In the code: Valk / PanVK", STATIC_COLUMNS, measure_code(pipelines, open_valk))
    print_ratios("Executed on the model: Valk / Panfrost", RUN_COLUMNS, count_kernels())


if __name__ == "__main__":
    main()
