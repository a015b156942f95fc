# SPDX-License-Identifier: MIT
"""Binaries of earlier versions are still read.

Valk 0.1.0 wrote version1.bin for a compute shader with a uniform of each kind and a constant table.
version1.txt is what its valkc printed of that file.
"""

import struct
import subprocess
import zlib
from pathlib import Path

import pytest

OLD = Path(__file__).with_name("version1.bin").read_bytes()
HEADER = struct.Struct("<8sII")
TABLE = struct.pack("<10I", 3, 1, 4, 1, 5, 9, 2, 6, 5, 3)


@pytest.fixture
def valkc(build):
    return lambda binary, *options: subprocess.run([build / "valkc", *options, "-"], input=binary,
                                                   capture_output=True)


def test_version_1_reads_as_it_did(valkc):
    printed = Path(__file__).with_name("version1.txt").read_bytes()
    assert HEADER.unpack_from(OLD)[1] == 1
    assert valkc(OLD, "--stats", "--disasm").stdout == printed


@pytest.mark.parametrize("version, body, cause", [
    (1, OLD[HEADER.size:-len(TABLE)], "damaged or cut off"),
    (2, OLD[HEADER.size:], "damaged or cut off"),
    (0, OLD[HEADER.size:], "has version 0, and this Valk reads versions 1 to 2"),
    (3, OLD[HEADER.size:], "has version 3, and this Valk reads versions 1 to 2"),
], ids=["no constants", "wrong layout", "too old", "too new"])
def test_a_right_checksum_does_not_excuse_a_wrong_version_or_size(valkc, version, body, cause):
    assert OLD.endswith(TABLE)
    done = valkc(HEADER.pack(b"VALKBIN", version, zlib.crc32(body) ^ 0xffffffff) + body, "--stats")
    assert done.returncode == 1 and cause in done.stderr.decode()
