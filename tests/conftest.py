# SPDX-License-Identifier: MIT
"""Fixtures that find the build, the peers and the outside programs for the pytest files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

# A test must compile its shaders, and leave the user's cache alone.
os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"


def pytest_configure(config):
    config.addinivalue_line("markers", "large: needs a program that only ci/clients installs")


def pytest_runtest_setup():
    """ci/sanitize preloads a sanitizer for Python's sake, and not for the programs it starts."""
    os.environ.pop("LD_PRELOAD", None)


def missing(what):
    """CI has everything, so there a missing program is a failure; elsewhere ci/test lists it."""
    if os.environ.get("CI"):
        pytest.fail(f"missing: {what}")
    pytest.skip(f"missing: {what}")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return ROOT / os.environ.get("VALK_BUILD", "build")


@pytest.fixture(scope="session")
def program():
    """Finds a packaged program by name."""
    return lambda name: shutil.which(name) or missing(f"{name} (see ci/packages)")


@pytest.fixture(scope="session")
def conda_tool(build):
    """Finds a program or a path that Debian lacks or has too old, in ci/test's conda-forge."""
    def find(name):
        path = build / "conda/bin" / name
        return path if path.exists() else missing(f"{name} from conda-forge (needs micromamba)")
    return find


@pytest.fixture(scope="session")
def khronos_tool(conda_tool):
    """Finds a program of SPIRV-Tools 2026 or of a glslang as recent."""
    return conda_tool


@pytest.fixture(scope="session")
def peers(build):
    """The folder of stock Mesa's drivers; its `lib` is the library path for Panfrost."""
    path = build / "peers"
    return path if (path / "env").exists() else missing("stock Mesa (run ci/peers)")


@pytest.fixture(scope="session")
def on_model(build):
    """Runs a command under `valk-run --model` and returns the completed process."""
    def run(*command, options=(), env=None, timeout=300, **kwargs):
        return subprocess.run(
            [build / "valk-run", "--model", *options, *map(str, command)],
            env={**os.environ, **(env or {})}, capture_output=True, text=True,
            timeout=timeout, **kwargs)
    return run
