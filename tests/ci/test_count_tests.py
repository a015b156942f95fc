# SPDX-License-Identifier: MIT
"""The closing line of ci/test never hides a failure."""

import subprocess
import sys

import pytest

PASSED = "<testcase/>"


@pytest.mark.parametrize("cases, stages, line, status", [
    (PASSED * 2, [], "2 passed, 0 failed", 0),
    (PASSED + "<testcase><skipped/></testcase>", [], "1 passed, 0 failed, 1 skipped", 0),
    ("<testcase><failure/></testcase><testcase><error/></testcase>", ["pytest"],
     "0 passed, 2 failed", 1),
    (PASSED, ["lint"], "1 passed, 1 failed", 1),
    (None, [], "0 passed, 1 failed", 1),
])
def test_closing_line(root, tmp_path, cases, stages, line, status):
    report = tmp_path / "report.xml"
    if cases:
        report.write_text(f"<testsuites><testsuite>{cases}</testsuite></testsuites>")
    run = subprocess.run(
        [sys.executable, root / "ci/lib/count_tests.py", report, "--failed-stages", *stages],
        capture_output=True, text=True)
    assert (run.stdout.splitlines()[-1], run.returncode) == (line, status)
