# SPDX-License-Identifier: MIT
"""Reads from valid SPIR-V modules what a benchmark needs in order to build a pipeline of them."""

import struct
from collections import defaultdict, namedtuple
from enum import IntEnum

from tests.vulkan.programs.gpu import Binding, Descriptor, Format, Pipeline

Op = IntEnum("Op", {"Capability": 17, "TypeInt": 21, "TypeVector": 23, "TypeMatrix": 24,
                    "TypeImage": 25, "TypeSampler": 26, "TypeSampledImage": 27,
                    "TypeArray": 28, "TypeRuntimeArray": 29, "TypeStruct": 30, "TypePointer": 32,
                    "Constant": 43, "SpecConstant": 50, "Variable": 59, "Decorate": 71})
BUFFER_BLOCK, LOCATION, BINDING, DESCRIPTOR_SET = 3, 30, 33, 34
INPUT_CLASS, OUTPUT_CLASS, STORAGE_BUFFER_CLASS = 1, 3, 12
BUFFER_DIMENSION, USED_FOR_STORAGE = 5, 2
FIRST_TYPE, RUNTIME_ARRAY_LENGTH = 19, 16

Variable = namedtuple("Variable", "storage_class decorations kind fields count")

# By whether the type is signed.
INTEGER_FORMATS = [Format.RGBA32_UINT, Format.RGBA32_SINT]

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


def find_variables(spirv):
    """Each global variable, with its arrays and matrices counted and its vectors stripped."""
    types, constants, decorations = {}, {}, defaultdict(dict)
    for opcode, operands in instructions(spirv):
        if opcode == Op.Decorate:
            decorations[operands[0]][operands[1]] = operands[-1]
        elif FIRST_TYPE <= opcode <= Op.TypePointer:
            types[operands[0]] = opcode, operands
        elif opcode in (Op.Constant, Op.SpecConstant):
            constants[operands[1]] = operands[2]
        elif opcode == Op.Variable and decorations[operands[1]].keys() & {BINDING, LOCATION}:
            pointer, variable, storage_class = operands[:3]
            (kind, fields), count = types[types[pointer][1][2]], 1
            while kind in (Op.TypeArray, Op.TypeRuntimeArray, Op.TypeMatrix, Op.TypeVector):
                count *= {Op.TypeArray: constants.get(fields[-1], RUNTIME_ARRAY_LENGTH),
                          Op.TypeRuntimeArray: RUNTIME_ARRAY_LENGTH,
                          Op.TypeMatrix: fields[-1], Op.TypeVector: 1}[kind]
                kind, fields = types[fields[1]]
            if BUFFER_BLOCK in decorations[fields[0]]:
                storage_class = STORAGE_BUFFER_CLASS
            yield Variable(storage_class, decorations[variable], kind, fields, count)


def find_bindings(variables):
    bindings = {}
    for variable in variables:
        if BINDING in variable.decorations:
            descriptor = descriptor_of(variable.kind, variable.fields,
                                       variable.storage_class == STORAGE_BUFFER_CLASS)
            place = variable.decorations.get(DESCRIPTOR_SET, 0), variable.decorations[BINDING]
            # HLSL puts a texture and its sampler at one binding.
            if place in bindings and bindings[place].type != descriptor:
                descriptor = Descriptor.COMBINED_IMAGE_SAMPLER
            bindings[place] = Binding(*place, descriptor, variable.count)
    return list(bindings.values())


def find_formats(variables, storage_class, float_format):
    return {variable.decorations[LOCATION] + index:
            INTEGER_FORMATS[variable.fields[2]] if variable.kind == Op.TypeInt else float_format
            for variable in variables if variable.storage_class == storage_class
            for index in range(variable.count)}


def describe_pipeline(*modules):
    stages = [list(find_variables(spirv)) for spirv in modules]
    return Pipeline(modules, find_bindings(sum(stages, [])),
                    find_formats(stages[0], INPUT_CLASS, Format.RGBA32_FLOAT),
                    find_formats(stages[-1], OUTPUT_CLASS, Format.RGBA8_UNORM))
