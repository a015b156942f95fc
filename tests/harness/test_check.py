# SPDX-License-Identifier: MIT
"""The C harness reports failures, since every other C test relies on that."""

import subprocess


def run_sample(build, *filters):
    return subprocess.run([build / "tests/harness/check_sample", *filters],
                          capture_output=True, text=True)


def test_failures_and_crashes_are_reported_and_survived(build):
    result = run_sample(build)
    assert result.stdout.splitlines() == [
        "ok 1 - is_even/two", "not ok 2 - is_even/three", "not ok 3 - crashes",
        "ok 4 - follows_a_crash", "1..4"]
    assert "row->value % 2 is 1 (0x1), not 0 (0x0)" in result.stderr
    assert result.returncode == 1


def test_a_filter_that_matches_nothing_fails(build):
    assert run_sample(build, "two").returncode == 0
    assert run_sample(build, "four").returncode == 1
