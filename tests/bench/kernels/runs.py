# SPDX-License-Identifier: MIT
"""Runs a workload on the model, checks its result, and returns the model's counters."""

import struct

from tests.bench.kernels.workloads import VULKAN_PREAMBLE, WORKLOADS
from tests.bench.model import open_counted_valk, run_on_panfrost, total_counters
from tests.vulkan.programs.gpu import compile_glsl


def run_on_vulkan(gpu, workload, spirv):
    buffers = [gpu.buffer(contents) for contents in workload.contents]
    if workload.linked:
        nodes = workload.inputs[0].copy()
        nodes["next"] += buffers[0].address
        gpu.write(buffers[0], nodes.tobytes())

    push = b"".join(struct.pack("I", value) for value in workload.parameters.values())
    gpu.dispatch(gpu.kernel(spirv, workload.descriptors), workload.groups, buffers, push)
    gpu.submit()
    workload.check(gpu.read(buffers[-1]), gpu.name())


def count_on_valk(workload, soc=None):
    with open_counted_valk(soc) as gpu:
        run_on_vulkan(gpu, workload, *compile_glsl([workload.source(VULKAN_PREAMBLE)]))
    return total_counters(gpu.log)


def count_on_panfrost(workload, soc=None):
    result, counters = run_on_panfrost("tests.bench.kernels.gles", [workload.name], soc)
    workload.check(result, "Panfrost")
    return counters


def count_kernels(soc=None):
    """Valk's counters and Panfrost's, for each kernel that OpenGL ES can express."""
    return {name: [count_on_valk(workload, soc), count_on_panfrost(workload, soc)]
            for name, workload in WORKLOADS.items() if not workload.linked}
