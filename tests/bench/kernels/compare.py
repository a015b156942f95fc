# SPDX-License-Identifier: MIT
"""Prints the kernels' code beside PanVK's, and their runs beside stock Panfrost's."""

import argparse

from tests.bench.assembly import count_code
from tests.bench.kernels.runs import count_on_panfrost, count_on_valk
from tests.bench.kernels.workloads import VULKAN_PREAMBLE, WORKLOADS
from tests.bench.ratios import print_ratios
from tests.bench.reflect import describe_pipeline
from tests.vulkan.programs.gpu import compile_glsl, open_panvk, open_valk

STATIC_COLUMNS = {"Load/store": "load_store", "Instructions": "instructions"}
RUN_COLUMNS = {**STATIC_COLUMNS, "Estimated cycles": "estimated_cycles"}


def main():
    argparse.ArgumentParser(prog="ci/bench kernels", description=__doc__).parse_args()
    sources = [workload.source(VULKAN_PREAMBLE) for workload in WORKLOADS.values()]
    modules = dict(zip(WORKLOADS, compile_glsl(sources)))

    with open_valk() as valk, open_panvk() as panvk:
        code = {name: [count_code(gpu.assembly(describe_pipeline(spirv)))
                       for gpu in (valk, panvk)] for name, spirv in modules.items()}
    print_ratios("In the code: Valk / PanVK", STATIC_COLUMNS, code)

    runs = {name: [count_on_valk(workload, modules[name]), count_on_panfrost(workload)]
            for name, workload in WORKLOADS.items() if not workload.linked}
    print_ratios("Executed on the model: Valk / Panfrost", RUN_COLUMNS, runs)


if __name__ == "__main__":
    main()
