# SPDX-License-Identifier: MIT
"""Reads from a valid SPIR-V module what a benchmark needs in order to build a pipeline of it."""

import struct
from collections import defaultdict
from enum import IntEnum

from tests.vulkan.programs.gpu import Binding, Descriptor

Op = IntEnum("Op", {"Capability": 17, "TypeImage": 25, "TypeSampler": 26, "TypeSampledImage": 27,
                    "TypeArray": 28, "TypeRuntimeArray": 29, "TypeStruct": 30, "TypePointer": 32,
                    "Constant": 43, "SpecConstant": 50, "Variable": 59, "Decorate": 71})
BUFFER_BLOCK, BINDING, DESCRIPTOR_SET = 3, 33, 34
STORAGE_BUFFER_CLASS, BUFFER_DIMENSION, USED_FOR_STORAGE = 12, 5, 2
RUNTIME_ARRAY_LENGTH = 16

# By whether it is a texel buffer, and whether it is used for storage.
IMAGE_DESCRIPTORS = [[Descriptor.SAMPLED_IMAGE, Descriptor.STORAGE_IMAGE],
                     [Descriptor.UNIFORM_TEXEL_BUFFER, Descriptor.STORAGE_TEXEL_BUFFER]]


def instructions(spirv):
    words, at = struct.unpack(f"<{len(spirv) // 4}I", spirv), 5
    while at < len(words):
        length, opcode = divmod(words[at], 1 << 16)
        yield opcode, words[at + 1:at + length]
        at += length


def find_capabilities(spirv):
    return {operands[0] for opcode, operands in instructions(spirv) if opcode == Op.Capability}


def descriptor_of(opcode, operands, is_storage_buffer):
    if opcode == Op.TypeStruct:
        return Descriptor.STORAGE_BUFFER if is_storage_buffer else Descriptor.UNIFORM_BUFFER
    if opcode == Op.TypeImage:
        return IMAGE_DESCRIPTORS[operands[2] == BUFFER_DIMENSION][operands[6] == USED_FOR_STORAGE]
    return Descriptor.SAMPLER if opcode == Op.TypeSampler else Descriptor.COMBINED_IMAGE_SAMPLER


def find_bindings(spirv):
    types, constants, decorations, bindings = {}, {}, defaultdict(dict), {}
    for opcode, operands in instructions(spirv):
        if opcode == Op.Decorate:
            decorations[operands[0]][operands[1]] = operands[-1]
        elif Op.TypeImage <= opcode <= Op.TypePointer:
            types[operands[0]] = opcode, operands
        elif opcode in (Op.Constant, Op.SpecConstant):
            constants[operands[1]] = operands[2]
        elif opcode == Op.Variable and BINDING in decorations[operands[1]]:
            pointer, variable, storage_class = operands[:3]
            (kind, fields), count = types[types[pointer][1][2]], 1
            while kind in (Op.TypeArray, Op.TypeRuntimeArray):
                count *= constants[fields[2]] if kind == Op.TypeArray else RUNTIME_ARRAY_LENGTH
                kind, fields = types[fields[1]]

            descriptor = descriptor_of(kind, fields, storage_class == STORAGE_BUFFER_CLASS
                                       or BUFFER_BLOCK in decorations[fields[0]])
            place = decorations[variable].get(DESCRIPTOR_SET, 0), decorations[variable][BINDING]
            # HLSL puts a texture and its sampler at one binding.
            if place in bindings and bindings[place].type != descriptor:
                descriptor = Descriptor.COMBINED_IMAGE_SAMPLER
            bindings[place] = Binding(*place, descriptor, count)
    return list(bindings.values())
