# SPDX-License-Identifier: MIT
"""<valk/valk.h>, through ctypes."""

import ctypes
import enum
from ctypes import byref, c_char, c_char_p, c_int, c_size_t, c_uint32, c_void_p


class Status(enum.IntEnum):
    OK = 0
    NOT_SPIRV = 1
    INVALID = 2
    LIMIT = 3
    UNSUPPORTED = 4
    OUT_OF_MEMORY = 5
    OPTIONS = 6
    CORRUPT = 7


class Diagnostic(ctypes.Structure):
    _fields_ = [("status", c_int), ("word_offset", c_uint32), ("id", c_uint32), ("line", c_uint32),
                ("raw_instruction", c_char * 64), ("raw_rule", c_char * 96),
                ("raw_text", c_char * 768)]

    instruction = property(lambda self: self.raw_instruction.decode("ascii"))
    rule = property(lambda self: self.raw_rule.decode("ascii"))
    text = property(lambda self: self.raw_text.decode("ascii"))

    def __repr__(self):
        return f"{Status(self.status).name}: {self.text}"


class Specialization(ctypes.Structure):
    _fields_ = [("id", c_uint32), ("value", ctypes.c_uint64)]


COMPILE_VALIDATE = 1
Dump = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, c_char_p)


class Options(ctypes.Structure):
    _fields_ = [("struct_size", c_uint32), ("flags", c_uint32), ("entry_point", c_char_p),
                ("stage", c_int), ("specializations", c_void_p),
                ("specialization_count", c_size_t), ("bindings", c_void_p),
                ("binding_count", c_size_t), ("dump", Dump), ("dump_user", c_void_p),
                ("dump_step", c_char_p)]


STOP = Dump(lambda user, step, text: 1)


class Valk:
    def __init__(self, build):
        self.library = ctypes.CDLL(str(build / "src/compiler/libvalk.so"))

    def validate(self, module):
        """The full level's verdict."""
        diagnostic = Diagnostic()
        status = self.library.valk_validate(module, c_size_t(len(module)), None, byref(diagnostic))
        assert status == diagnostic.status
        return diagnostic

    def parse_specialization(self, module, spec_id, text):
        """The bits of the value, or else the diagnostic."""
        diagnostic, value = Diagnostic(), Specialization()
        status = self.library.valk_parse_specialization(
            module, c_size_t(len(module)), spec_id, text.encode(), byref(value), byref(diagnostic))
        return value.value if status == Status.OK else diagnostic

    def translate(self, module, flags=0):
        """The default level's verdict, and the translator's."""
        diagnostic, binary = Diagnostic(), c_void_p()
        options = Options(ctypes.sizeof(Options), flags, dump=STOP, dump_step=b"nir")
        self.library.valk_compile(module, c_size_t(len(module)), byref(options), byref(binary),
                                  byref(diagnostic))
        return diagnostic
