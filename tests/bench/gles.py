# SPDX-License-Identifier: MIT
"""OpenGL ES through ctypes, for the programs that model.py runs on stock Panfrost."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_void_p
from enum import IntEnum

EGL_CONTEXT_CLIENT_VERSION, EGL_NONE = 0x3098, 0x3038

GL = IntEnum("GL", {
    "ARRAY_BUFFER": 0x8892, "BUFFER_UPDATE_BARRIER_BIT": 0x200, "COLOR_ATTACHMENT0": 0x8CE0,
    "COLOR_BUFFER_BIT": 0x4000, "COMPUTE_SHADER": 0x91B9, "DEPTH_ATTACHMENT": 0x8D00,
    "DEPTH_BUFFER_BIT": 0x100, "DEPTH_COMPONENT32F": 0x8CAC, "DEPTH_TEST": 0xB71,
    "DYNAMIC_COPY": 0x88EA, "ELEMENT_ARRAY_BUFFER": 0x8893, "FLOAT": 0x1406,
    "FRAGMENT_SHADER": 0x8B30, "FRAMEBUFFER": 0x8D40, "LEQUAL": 0x203, "LINEAR": 0x2601,
    "LINK_STATUS": 0x8B82, "MAP_READ_BIT": 1, "RENDERBUFFER": 0x8D41, "RENDERER": 0x1F01,
    "RGBA": 0x1908, "RGBA8": 0x8058, "SHADER_STORAGE_BUFFER": 0x90D2, "STATIC_DRAW": 0x88E4,
    "TEXTURE2": 0x84C2, "TEXTURE_2D": 0xDE1, "TEXTURE_MIN_FILTER": 0x2801, "TRIANGLES": 4,
    "UNIFORM_BUFFER": 0x8A11, "UNSIGNED_BYTE": 0x1401, "UNSIGNED_SHORT": 0x1403,
    "VERTEX_SHADER": 0x8B31, "ACTIVE_RESOURCES": 0x92F5, "ARRAY_SIZE": 0x92FB,
    "BLOCK_INDEX": 0x92FD, "OFFSET": 0x92FC, "TYPE": 0x92FA, "UNIFORM": 0x92E1,
    "FLOAT_VEC2": 0x8B50, "FLOAT_VEC3": 0x8B51, "FLOAT_VEC4": 0x8B52, "FLOAT_MAT4": 0x8B5C})


def open_panfrost():
    egl, gl = ctypes.CDLL("libEGL.so.1"), ctypes.CDLL("libGLESv2.so.2")
    egl.eglGetDisplay.restype = egl.eglCreateContext.restype = c_void_p
    gl.glMapBufferRange.restype, gl.glGetString.restype = c_void_p, c_char_p

    display = c_void_p(egl.eglGetDisplay(None))
    assert egl.eglInitialize(display, None, None), "EGL finds no device"
    attributes = (c_int * 3)(EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE)
    context = c_void_p(egl.eglCreateContext(display, None, None, attributes))
    assert context and egl.eglMakeCurrent(display, None, None, context), "EGL makes no context"

    renderer = gl.glGetString(GL.RENDERER).decode()
    assert "Panfrost" in renderer, f"EGL chose {renderer}"
    return gl


def link_program(gl, stages):
    """Makes a program of (stage, GLSL) pairs the current one."""
    program, linked, log = gl.glCreateProgram(), c_int(), ctypes.create_string_buffer(4096)
    for stage, source in stages:
        shader = gl.glCreateShader(stage)
        gl.glShaderSource(shader, 1, byref(c_char_p(source.encode())), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)

    gl.glLinkProgram(program)
    gl.glGetProgramiv(program, GL.LINK_STATUS, byref(linked))
    gl.glGetProgramInfoLog(program, len(log), None, log)
    assert linked, log.value.decode()
    gl.glUseProgram(program)
    return program
