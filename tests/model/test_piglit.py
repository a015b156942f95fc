# SPDX-License-Identifier: MIT
"""An outside check of the model: piglit's tests, on Mesa's own OpenGL driver for the G57."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.conftest import missing

LINES = Path(__file__).with_name("piglit.txt").read_text().splitlines()
COMMANDS = [line for line in LINES if line and not line.startswith("#")]
PASSED = 'PIGLIT: {"result": "pass" }'


@pytest.fixture(scope="session")
def piglit():
    return next(Path("/usr/lib").glob("*/piglit"), None) or missing("piglit (see ci/packages)")


@pytest.mark.parametrize("command", COMMANDS)
def test_stock_panfrost_passes(command, piglit, peers, build, tmp_path):
    name, *arguments = command.split()
    words = tmp_path / "words"
    flags = [os.environ.get("VALK_MODEL", ""), f"words={words}"]
    done = subprocess.run(
        [build / "valk-run", "--model", piglit / "bin" / name, *arguments, "-auto", "-fbo"],
        cwd=piglit, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300,
        env={**os.environ, "LD_LIBRARY_PATH": str(peers / "lib"), "EGL_PLATFORM": "surfaceless",
             "LD_PRELOAD": str(build / "tests/model/libglx_to_egl.so"),
             "PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_SOURCE_DIR": str(piglit),
             "VALK_MODEL": ",".join(flags)})

    # After the result, Panfrost frees its frame shaders without waiting for the last job.
    before_result, result, _ = done.stdout.partition(PASSED)
    assert result and "valk-model:" not in before_result, done.stdout

    compared = subprocess.run([build / "tests/model/compare_decoders"], input=words.read_text(),
                              capture_output=True, text=True)
    assert words.read_text() and compared.returncode == 0, compared.stdout
