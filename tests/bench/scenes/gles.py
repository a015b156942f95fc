# SPDX-License-Identifier: MIT
"""Usage: SCENE PRECISION SIDE FRAMES. Draws with OpenGL ES, and writes the picture to stdout.

It does as that API's programs do: uniforms are set with glUniform, and depth is invalidated.
"""

import ctypes
import re
import sys
from ctypes import byref, c_int, c_ssize_t, c_uint
from dataclasses import replace
from functools import partial

from tests.bench.gles import GL, link_program, open_panfrost
from tests.bench.scenes.scenes import SCENES, TEXTURE_SIDE

VERSION = "#version 310 es\n"
STAGES = GL.VERTEX_SHADER, GL.FRAGMENT_SHADER
BLOCK = re.compile(r"layout\(std140, binding = \d\) uniform \w+ \{(.*?)\};", re.DOTALL)
BLOCKS = b"Frame", b"Draw"


def generate(function):
    name = c_uint()
    function(1, byref(name))
    return name


def bind_buffer(gl, target, data):
    gl.glBindBuffer(target, generate(gl.glGenBuffers))
    gl.glBufferData(target, c_ssize_t(len(data)), data, GL.STATIC_DRAW)


def bind_framebuffer(gl, side):
    gl.glBindFramebuffer(GL.FRAMEBUFFER, generate(gl.glGenFramebuffers))
    for attachment, storage in ((GL.COLOR_ATTACHMENT0, GL.RGBA8),
                                (GL.DEPTH_ATTACHMENT, GL.DEPTH_COMPONENT32F)):
        buffer = generate(gl.glGenRenderbuffers)
        gl.glBindRenderbuffer(GL.RENDERBUFFER, buffer)
        gl.glRenderbufferStorage(GL.RENDERBUFFER, storage, side, side)
        gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, attachment, GL.RENDERBUFFER, buffer)
    gl.glViewport(0, 0, side, side)
    gl.glEnable(GL.DEPTH_TEST)
    gl.glDepthFunc(GL.LEQUAL)


def bind_inputs(gl, scene):
    gl.glBindVertexArray(generate(gl.glGenVertexArrays))
    for location, (components, data) in enumerate(scene.streams):
        bind_buffer(gl, GL.ARRAY_BUFFER, data)
        gl.glVertexAttribPointer(location, components, GL.FLOAT, False, 16, None)
        gl.glEnableVertexAttribArray(location)
    bind_buffer(gl, GL.ELEMENT_ARRAY_BUFFER, scene.index_data)

    gl.glActiveTexture(GL.TEXTURE2)
    gl.glBindTexture(GL.TEXTURE_2D, generate(gl.glGenTextures))
    gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.LINEAR)
    gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, TEXTURE_SIDE, TEXTURE_SIDE, 0, GL.RGBA,
                    GL.UNSIGNED_BYTE, scene.texels)


def without_blocks(source):
    """The members that the shader uses become uniforms of their own."""
    body = source[source.index("void main"):]

    def declare(block):
        return "".join(f"uniform {member};\n" for member in re.findall(r"(\w+ [^;\n]+);", block[1])
                       if any(re.search(rf"\b{name}\b", body)
                              for name in re.findall(r"[ ,]([a-z]\w*)", member)))
    return BLOCK.sub(declare, source)


def list_members(gl, program):
    """Each member's name, block, offset, type and count, from a program that has blocks."""
    count, name, values = c_int(), ctypes.create_string_buffer(256), (c_int * 4)()
    properties = (c_uint * 4)(GL.BLOCK_INDEX, GL.OFFSET, GL.TYPE, GL.ARRAY_SIZE)
    blocks = {gl.glGetUniformBlockIndex(program, block): block for block in BLOCKS}
    gl.glGetProgramInterfaceiv(program, GL.UNIFORM, GL.ACTIVE_RESOURCES, byref(count))
    for index in range(count.value):
        gl.glGetProgramResourceName(program, GL.UNIFORM, index, len(name), None, name)
        gl.glGetProgramResourceiv(program, GL.UNIFORM, index, 4, properties, 4, None, values)
        if values[0] >= 0:
            yield name.value, blocks[values[0]], *values[1:]


def set_uniforms(gl, program, members, wanted_block, data):
    setters = {GL.FLOAT: gl.glUniform1fv, GL.FLOAT_VEC2: gl.glUniform2fv,
               GL.FLOAT_VEC3: gl.glUniform3fv, GL.FLOAT_VEC4: gl.glUniform4fv,
               GL.FLOAT_MAT4: lambda at, n, words: gl.glUniformMatrix4fv(at, n, False, words)}
    for name, block, offset, kind, count in members:
        if block == wanted_block:
            setters[kind](gl.glGetUniformLocation(program, name), count, data[offset:])


def draw(gl, scene, frames):
    with_blocks = replace(scene, precision="highp").sources(VERSION)
    members = [*list_members(gl, link_program(gl, zip(STAGES, with_blocks)))]
    program = link_program(gl, zip(STAGES, map(without_blocks, scene.sources(VERSION))))
    set_block = partial(set_uniforms, gl, program, members)
    bind_framebuffer(gl, scene.side)
    bind_inputs(gl, scene)

    for _ in range(frames):
        gl.glClear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT)
        set_block(b"Frame", scene.frame_uniforms)
        for uniforms in scene.draws:
            set_block(b"Draw", uniforms)
            gl.glDrawElements(GL.TRIANGLES, len(scene.indices), GL.UNSIGNED_SHORT, None)
        gl.glInvalidateFramebuffer(GL.FRAMEBUFFER, 1, byref(c_uint(GL.DEPTH_ATTACHMENT)))
        gl.glFinish()

    picture = ctypes.create_string_buffer(4 * scene.side ** 2)
    gl.glReadPixels(0, 0, scene.side, scene.side, GL.RGBA, GL.UNSIGNED_BYTE, picture)
    assert gl.glGetError() == 0, "OpenGL ES refused a call"
    return picture.raw


def main(name, precision, side, frames):
    scene = replace(SCENES[name], precision=precision, side=int(side))
    sys.stdout.buffer.write(draw(open_panfrost(), scene, int(frames)))


if __name__ == "__main__":
    main(*sys.argv[1:])
