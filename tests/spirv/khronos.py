# SPDX-License-Identifier: MIT
"""SPIRV-Tools as a library: the code of spirv-as and spirv-val, without a process for each call."""

import ctypes
import re
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p

VULKAN_1_3 = 25
# spv_target_env's numbers for the versions of SPIR-V.
VERSIONS = {"1.0": 0, "1.1": 2, "1.2": 10, "1.3": 17, "1.4": 20, "1.5": 22, "1.6": 24}


class Binary(ctypes.Structure):
    _fields_ = [("code", c_void_p), ("word_count", c_size_t)]


class Diagnostic(ctypes.Structure):
    _fields_ = [("line", c_size_t), ("column", c_size_t), ("index", c_size_t), ("error", c_char_p)]


def vuid_in(message):
    """The VUID that a message cites, or None."""
    found = re.search(r"VUID-[\w-]+", message)
    return found and found[0]


class Khronos:
    def __init__(self, conda):
        self.library = ctypes.CDLL(str(conda / "lib/libSPIRV-Tools-shared.so"))
        self.library.spvContextCreate.restype = c_void_p
        self.contexts = {env: c_void_p(self.library.spvContextCreate(env))
                         for env in [VULKAN_1_3, *VERSIONS.values()]}

    def call(self, function, env, *arguments):
        """Returns the message of a call that fails, or None."""
        diagnostic = POINTER(Diagnostic)()
        if function(self.contexts[env], *arguments, byref(diagnostic)) == 0:
            return None
        message = diagnostic.contents.error.decode(errors="replace") if diagnostic else "failed"
        self.library.spvDiagnosticDestroy(diagnostic)
        return message

    def assemble(self, text, version="1.6"):
        source, binary = text.encode(), POINTER(Binary)()
        error = self.call(self.library.spvTextToBinary, VERSIONS[version], source,
                          c_size_t(len(source)), byref(binary))
        if error:
            raise ValueError(f"{error}\n{text}")
        module = ctypes.string_at(binary.contents.code, 4 * binary.contents.word_count)
        self.library.spvBinaryDestroy(binary)
        return module

    def validate(self, module):
        """What `spirv-val --target-env vulkan1.3` objects to, or None."""
        return self.call(self.library.spvValidateBinary, VULKAN_1_3, module,
                         c_size_t(len(module) // 4))
