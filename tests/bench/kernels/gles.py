# SPDX-License-Identifier: MIT
"""Runs the named workload with OpenGL ES, and writes the result to stdout."""

import ctypes
import sys
from ctypes import byref, c_ssize_t, c_uint

from tests.bench.gles import GL, link_program, open_panfrost
from tests.bench.kernels.workloads import GLES_PREAMBLE, WORKLOADS
from tests.vulkan.programs.gpu import Descriptor

TARGETS = {Descriptor.UNIFORM_BUFFER: GL.UNIFORM_BUFFER,
           Descriptor.STORAGE_BUFFER: GL.SHADER_STORAGE_BUFFER}


def run(gl, workload):
    program = link_program(gl, [(GL.COMPUTE_SHADER, workload.source(GLES_PREAMBLE))])
    for name, value in workload.parameters.items():
        gl.glUniform1ui(gl.glGetUniformLocation(program, f"p.{name}".encode()), value)

    for binding, (descriptor, data) in enumerate(zip(workload.descriptors, workload.contents)):
        buffer, target = c_uint(), TARGETS[descriptor]
        gl.glGenBuffers(1, byref(buffer))
        gl.glBindBufferBase(target, binding, buffer)
        gl.glBufferData(target, c_ssize_t(len(data)), data, GL.DYNAMIC_COPY)

    gl.glDispatchCompute(*(*workload.groups, 1, 1)[:3])
    gl.glMemoryBarrier(GL.BUFFER_UPDATE_BARRIER_BIT)
    result = gl.glMapBufferRange(target, c_ssize_t(0), c_ssize_t(len(data)), GL.MAP_READ_BIT)
    return ctypes.string_at(result, len(data))


if __name__ == "__main__":
    sys.stdout.buffer.write(run(open_panfrost(), WORKLOADS[sys.argv[1]]))
