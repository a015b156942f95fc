# SPDX-License-Identifier: MIT
"""Fixtures for tests that assemble modules and give them to libvalk."""

import functools

import pytest

from tests.spirv import snippets
from tests.spirv.khronos import Khronos
from tests.spirv.libvalk import Valk


@pytest.fixture(scope="session")
def khronos(khronos_tool):
    return Khronos(khronos_tool("spirv-val").parents[1])


@pytest.fixture(scope="session")
def valk(build):
    return Valk(build)


@pytest.fixture(scope="session")
def snippet(khronos):
    """Gives the module that snippets.py makes of some lines."""
    return functools.partial(snippets.assemble, khronos)
