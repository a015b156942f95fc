# SPDX-License-Identifier: MIT
"""Draws the named scene so many times with OpenGL ES, and writes the picture to stdout."""

import ctypes
import sys
from ctypes import byref, c_ssize_t, c_uint

from tests.bench.gles import GL, link_program, open_panfrost
from tests.bench.scenes.scenes import (DRAW_STRIDE_B, GLES_PREAMBLE, PICTURE_SIDE, SCENES,
                                       TEXTURE_SIDE)


def generate(function):
    name = c_uint()
    function(1, byref(name))
    return name


def bind_buffer(gl, target, data):
    buffer = generate(gl.glGenBuffers)
    gl.glBindBuffer(target, buffer)
    gl.glBufferData(target, c_ssize_t(len(data)), data, GL.STATIC_DRAW)
    return buffer


def bind_framebuffer(gl):
    gl.glBindFramebuffer(GL.FRAMEBUFFER, generate(gl.glGenFramebuffers))
    for attachment, storage in ((GL.COLOR_ATTACHMENT0, GL.RGBA8),
                                (GL.DEPTH_ATTACHMENT, GL.DEPTH_COMPONENT32F)):
        buffer = generate(gl.glGenRenderbuffers)
        gl.glBindRenderbuffer(GL.RENDERBUFFER, buffer)
        gl.glRenderbufferStorage(GL.RENDERBUFFER, storage, PICTURE_SIDE, PICTURE_SIDE)
        gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, attachment, GL.RENDERBUFFER, buffer)
    gl.glViewport(0, 0, PICTURE_SIDE, PICTURE_SIDE)
    gl.glEnable(GL.DEPTH_TEST)
    gl.glDepthFunc(GL.LEQUAL)


def bind_inputs(gl, scene):
    gl.glBindVertexArray(generate(gl.glGenVertexArrays))
    for location, (components, data) in enumerate(scene.streams):
        bind_buffer(gl, GL.ARRAY_BUFFER, data)
        gl.glVertexAttribPointer(location, components, GL.FLOAT, False, 16, None)
        gl.glEnableVertexAttribArray(location)
    bind_buffer(gl, GL.ELEMENT_ARRAY_BUFFER, scene.index_data)
    frame = bind_buffer(gl, GL.UNIFORM_BUFFER, scene.frame_uniforms)
    gl.glBindBufferBase(GL.UNIFORM_BUFFER, 0, frame)

    gl.glActiveTexture(GL.TEXTURE2)
    gl.glBindTexture(GL.TEXTURE_2D, generate(gl.glGenTextures))
    gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.LINEAR)
    gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, TEXTURE_SIDE, TEXTURE_SIDE, 0, GL.RGBA,
                    GL.UNSIGNED_BYTE, scene.texels)


def draw(gl, scene, frames):
    link_program(gl, zip((GL.VERTEX_SHADER, GL.FRAGMENT_SHADER), scene.sources(GLES_PREAMBLE)))
    bind_framebuffer(gl)
    bind_inputs(gl, scene)
    uniforms = bind_buffer(gl, GL.UNIFORM_BUFFER, scene.draw_uniforms)

    for _ in range(frames):
        gl.glClear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT)
        for number in range(len(scene.draws)):
            gl.glBindBufferRange(GL.UNIFORM_BUFFER, 1, uniforms, c_ssize_t(number * DRAW_STRIDE_B),
                                 c_ssize_t(DRAW_STRIDE_B))
            gl.glDrawElements(GL.TRIANGLES, len(scene.indices), GL.UNSIGNED_SHORT, None)
        gl.glFinish()

    picture = ctypes.create_string_buffer(4 * PICTURE_SIDE ** 2)
    gl.glReadPixels(0, 0, PICTURE_SIDE, PICTURE_SIDE, GL.RGBA, GL.UNSIGNED_BYTE, picture)
    assert gl.glGetError() == 0, "OpenGL ES refused a call"
    return picture.raw


if __name__ == "__main__":
    sys.stdout.buffer.write(draw(open_panfrost(), SCENES[sys.argv[1]], int(sys.argv[2])))
