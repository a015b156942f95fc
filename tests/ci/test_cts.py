# SPDX-License-Identifier: MIT
"""ci/cts, run as a user runs it, on a stand-in for dEQP."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ci.runner.expectations import entries

HERE = Path(__file__).parent


class Runner:
    def __init__(self, root, folder):
        self.root, self.folder = root, folder

    def __call__(self, *arguments, **env):
        return subprocess.run(
            [sys.executable, self.root / "ci/cts", HERE / "fake_deqp.py", "--system",
             "--output", self.folder, *arguments],
            env={**os.environ, "FAKE_TRACE": str(self.folder / "trace"), **env},
            capture_output=True, text=True, timeout=120)

    def file(self, name, text, encoding="utf-8"):
        (self.folder / name).write_bytes(text.encode(encoding))
        return self.folder / name

    def results(self):
        lines = (self.folder / "results.jsonl").read_text().splitlines()
        return {result["case"]: result for result in map(json.loads, lines)}

    def statuses(self):
        return {case.split(".")[-1]: result["status"] for case, result in self.results().items()}

    def started(self):
        return sorted((self.folder / "trace").read_text().split())


@pytest.fixture
def cts(root, tmp_path):
    return Runner(root, tmp_path)


def rows(output):
    return [line.split() for line in output.splitlines()]


def test_counts_and_reasons(cts):
    run = cts("T.good", "T.odd.*")
    assert run.returncode == 0
    assert ["T.good", "10", "0", "0", "0", "0", "0", "100.00%"] in rows(run.stdout)
    assert ["total", "11", "0", "0", "0", "0", "3", "100.00%"] in rows(run.stdout)
    assert ["2", "No", "fp64"] in rows(run.stdout)
    assert "\x1b" not in run.stdout and r"\x1b[2Jwiped" in run.stdout


def test_survives_crashes_and_lost_devices(cts):
    assert cts("T.bad", "--jobs=1").returncode == 1
    assert cts.statuses() == {"fail": "Fail", "crash": "Crash", "pass_after_crash": "Pass",
                              "lost": "Fail", "pass_after_lost": "Pass", "trap": "Fail",
                              "pass_after_trap": "Pass"}
    assert cts.results()["T.bad.fail"]["output"] == "a clue"
    assert cts.results()["T.bad.trap"]["detail"] == "valk-model: trap missing-wait"


def test_survives_a_hang(cts):
    assert cts("T.slow", "--jobs=1", "--timeout=3").returncode == 1
    assert cts.statuses() == {"pass_before": "Pass", "hang": "Timeout", "pass_after": "Pass"}


def test_fraction_and_offset(cts):
    cts("T.good", "--fraction=4", "--offset=1")
    assert cts.started() == ["T.good.pass1", "T.good.pass5", "T.good.pass9"]


def test_a_stopped_run_resumes_after_a_torn_line(cts):
    stopped = cts("T.slow.hang", "--stop-after=1")
    assert (stopped.returncode, cts.results()) == (3, {})
    assert "--resume" in stopped.stdout

    cts("T.good", "--fraction=2")
    with (cts.folder / "results.jsonl").open("a") as journal:
        journal.write('{"case": "T.good.pass1", "sta')
    assert "10 run" in cts("T.good", "--resume").stdout
    assert "10 run" in cts("T.good", "--resume").stdout
    assert [case for case in cts.started() if "good" in case] == [
        f"T.good.pass{n}" for n in range(10)]


def test_retry_runs_only_the_failures(cts):
    cts("T.good.pass0", "T.bad.fail")
    cts("T.good.pass0", "T.bad.fail", "--retry")
    assert cts.started() == ["T.bad.fail", "T.bad.fail", "T.good.pass0"]


@pytest.mark.parametrize("newline, encoding", [("\n", "utf-8"), ("\r\n", "utf-8-sig"),
                                               ("\r\n", "utf-16")])
def test_expectations_are_met(cts, newline, encoding):
    fails = "T.bad.fail,Fail\n\n# why\nT.bad.crash , crash\n".replace("\n", newline)
    run = cts("T.bad", "--fails", cts.file("fails", fails, encoding),
              "--skips", cts.file("skips", r"\.lost$"), "--flakes", cts.file("flakes", r"\.trap"))
    assert run.returncode == 0
    assert "6 run, 1 left out by the skip lists, 0 unexpected" in run.stdout


def test_a_fixed_case_and_a_worse_failure_are_surprises(cts):
    fails = cts.file("fails", "T.good.pass0,Fail\nT.bad.crash,Fail\n")
    run = cts("T.good.pass0", "T.bad.crash", "--fails", fails)
    assert run.returncode == 1
    assert "T.good.pass0,Pass  is listed as failing" in run.stdout
    assert "T.bad.crash,Crash  Aborted" in run.stdout


def test_a_listed_case_that_the_binary_lacks_fails(cts):
    assert cts("--caselist", cts.file("list", "T.good.pass1\nT.gone\n")).returncode == 1
    assert cts.statuses() == {"pass1": "Pass", "gone": "Missing"}


@pytest.mark.parametrize("option, text, message", [
    ("--fails", "# why\nT.bad.fail\n", "input:2: write CASE,STATUS"),
    ("--fails", "T.bad.fail,Pass\n", "input:1: write CASE,STATUS"),
    ("--skips", "T.(bad\n", "input:1: 'T.(bad' is no regular expression"),
    ("--caselist", "T.good.*\n", "input:1: 'T.good.*' is not the full name"),
    ("--caselist", "T.bad.fail\n", "is in 'T.good'"),
])
def test_bad_lists_are_refused(cts, option, text, message):
    run = cts("T.good", option, cts.file("input", text))
    assert run.returncode == 2
    assert message in run.stderr


def test_a_binary_that_cannot_start_is_an_error(cts):
    run = cts("--caselist", cts.file("list", "T.good.pass1\n"), FAKE_NO_DRIVER="1")
    assert run.returncode == 2
    assert "ran no case (exit status 1)\n  no driver found" in run.stderr


def test_a_reason_ends_with_its_paragraph(cts):
    path = cts.file("list", "# one\n# reason\na\nb\n# other\nc\n\nd\n")
    assert [(entry, reason) for entry, _, reason in entries(path)] == [
        ("a", "one reason"), ("b", "one reason"), ("c", "other"), ("d", "")]


def test_every_checked_in_entry_has_a_reason(root):
    lists = sorted(root.glob("ci/expectations/*.txt"))
    assert lists
    assert [place for path in lists for _, place, reason in entries(path) if not reason] == []
