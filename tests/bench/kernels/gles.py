# SPDX-License-Identifier: MIT
"""Runs the named workload on the OpenGL ES driver that the environment selects, and checks it."""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_ssize_t, c_uint, c_void_p

from tests.bench.kernels.workloads import GLES_PREAMBLE, WORKLOADS
from tests.vulkan.programs.gpu import Descriptor

EGL_CONTEXT_CLIENT_VERSION, EGL_NONE = 0x3098, 0x3038
GL_COMPUTE_SHADER, GL_LINK_STATUS, GL_RENDERER = 0x91B9, 0x8B82, 0x1F01
GL_DYNAMIC_COPY, GL_MAP_READ_BIT, GL_BUFFER_UPDATE_BARRIER_BIT = 0x88EA, 1, 0x200
TARGETS = {Descriptor.UNIFORM_BUFFER: 0x8A11, Descriptor.STORAGE_BUFFER: 0x90D2}


def open_gles():
    egl, gl = ctypes.CDLL("libEGL.so.1"), ctypes.CDLL("libGLESv2.so.2")
    egl.eglGetDisplay.restype = egl.eglCreateContext.restype = c_void_p
    gl.glMapBufferRange.restype, gl.glGetString.restype = c_void_p, c_char_p

    display = c_void_p(egl.eglGetDisplay(None))
    assert egl.eglInitialize(display, None, None), "EGL finds no device"
    attributes = (c_int * 3)(EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE)
    context = c_void_p(egl.eglCreateContext(display, None, None, attributes))
    assert context and egl.eglMakeCurrent(display, None, None, context), "EGL makes no context"
    return gl


def use_program(gl, workload):
    source = c_char_p(workload.source(GLES_PREAMBLE).encode())
    program = gl.glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, byref(source))
    linked, log = c_int(), ctypes.create_string_buffer(4096)
    gl.glGetProgramiv(program, GL_LINK_STATUS, byref(linked))
    gl.glGetProgramInfoLog(program, len(log), None, log)
    assert linked, log.value.decode()

    gl.glUseProgram(program)
    for name, value in workload.parameters.items():
        gl.glUniform1ui(gl.glGetUniformLocation(program, f"p.{name}".encode()), value)


def run(gl, workload):
    use_program(gl, workload)
    for binding, (descriptor, data) in enumerate(zip(workload.descriptors, workload.contents)):
        buffer, target = c_uint(), TARGETS[descriptor]
        gl.glGenBuffers(1, byref(buffer))
        gl.glBindBufferBase(target, binding, buffer)
        gl.glBufferData(target, c_ssize_t(len(data)), data, GL_DYNAMIC_COPY)

    gl.glDispatchCompute(*(*workload.groups, 1, 1)[:3])
    gl.glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT)
    result = gl.glMapBufferRange(target, c_ssize_t(0), c_ssize_t(len(data)), GL_MAP_READ_BIT)
    return ctypes.string_at(result, len(data))


if __name__ == "__main__":
    gles, chosen = open_gles(), WORKLOADS[sys.argv[1]]
    renderer = gles.glGetString(GL_RENDERER).decode()
    chosen.check(run(gles, chosen), renderer)
    print(renderer)
