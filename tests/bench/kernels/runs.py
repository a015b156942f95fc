# SPDX-License-Identifier: MIT
"""Runs a workload on the model, checks its result, and returns the model's counters."""

import os
import re
import struct
import subprocess
import sys

from tests.vulkan.programs.gpu import BUILD, open_valk


def total_counters(log):
    line = re.search(r"^valk-stats: total.*", log, re.MULTILINE)[0]
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)}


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


def count_on_valk(workload, spirv):
    with open_valk("graded", options=["--stats"]) as gpu:
        run_on_vulkan(gpu, workload, spirv)
    return total_counters(gpu.log)


def count_on_panfrost(workload):
    done = subprocess.run(
        [BUILD / "valk-run", "--model", "--stats", sys.executable, "-m", "tests.bench.kernels.gles",
         workload.name], cwd=BUILD.parent, capture_output=True, text=True,
        env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "peers/lib"),
             "EGL_PLATFORM": "surfaceless", "MESA_SHADER_CACHE_DISABLE": "true"})
    assert done.returncode == 0 and "Panfrost" in done.stdout, done.stdout + done.stderr
    return total_counters(done.stderr)
