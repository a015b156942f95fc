# SPDX-License-Identifier: MIT
"""One dEQP process: its command line, and what its output says about each case."""

import os
import re
import select
import signal
import subprocess
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from ci.runner.inputs import UserError
from ci.runner.results import Result, Status

STATUSES = {
    "Pass": Status.PASS,
    "QualityWarning": Status.PASS,
    "CompatibilityWarning": Status.PASS,
    "Waiver": Status.PASS,
    "NotSupported": Status.UNSUPPORTED,
    "Fail": Status.FAIL,
    "InternalError": Status.FAIL,
    "ResourceError": Status.FAIL,
    "DeviceLost": Status.FAIL,
    "Crash": Status.CRASH,
    "Timeout": Status.TIMEOUT,
}
CASE_BEGINS = re.compile(r"Test case '(.+)'\.\.$")
CASE_ENDS = re.compile(rf"  ({'|'.join(STATUSES)}) \((.*?)\)?$")

# A job that the model ended fails its case even if the picture happens to be right.
JOB_ENDED = re.compile(r"valk-model: (fault|trap)\b")

# dEQP builds a whole group before its first case, which can take longer than any one case.
START_UP_S = 600
KEPT_LINES = 40


class Hung(Exception):
    """The process printed nothing that counts as progress within its time."""


class Stopped(Exception):
    """The run was told to stop."""


class Process:
    """A process in a group of its own, read line by line under a deadline."""

    def __init__(self, command: list[str], folder: Path, env: dict[str, str], stop: Event) -> None:
        self.deadline = time.monotonic() + START_UP_S
        self._stop = stop
        self._child = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, start_new_session=True)

    def lines(self) -> Iterator[str]:
        assert self._child.stdout
        pipe, unfinished = self._child.stdout.fileno(), b""
        while not self._stop.is_set():
            if time.monotonic() > self.deadline:
                raise Hung
            if select.select([pipe], [], [], 0.2)[0]:
                chunk = os.read(pipe, 1 << 16)
                *lines, unfinished = (unfinished + (chunk or b"\n")).split(b"\n")
                yield from (line.decode(errors="replace") for line in lines if line)
                if not chunk:
                    return
        raise Stopped

    def end(self, patience_s: float = 0) -> int:
        """Kills whatever is left of the group, and returns the exit status."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(patience_s)
        with suppress(ProcessLookupError):
            os.killpg(self._child.pid, signal.SIGKILL)
        assert self._child.stdout
        self._child.stdout.close()
        return self._child.wait()


def describe_exit(status: int) -> str:
    return signal.strsignal(-status) or "killed" if status < 0 else f"exit status {status}"


@dataclass(frozen=True)
class Deqp:
    binary: Path
    launcher: list[str]
    arguments: list[str]
    env: dict[str, str]
    timeout_s: float

    def _start(self, arguments: list[str], stop: Event) -> Process:
        # dEQP looks for its data in the current folder.
        command = [*self.launcher, str(self.binary), *self.arguments, *arguments]
        return Process(command, self.binary.parent, self.env, stop)

    def list_cases(self, pattern: str) -> list[str]:
        process = self._start(["--deqp-runmode=stdout-caselist", f"--deqp-case={pattern}",
                               f"--deqp-log-filename={os.devnull}"], Event())
        try:
            lines = list(process.lines())
        except Hung:
            lines = []
        finally:
            status = process.end(patience_s=5)
        if status:
            raise UserError(f"{self.binary} could not list {pattern} ({describe_exit(status)})",
                            *lines[-KEPT_LINES:])
        return [line.removeprefix("TEST: ") for line in lines if line.startswith("TEST: ")]

    def run(self, caselist: Path, log: Path, stop: Event) -> Iterator[Result]:
        """Yields results until the process ends. The case that takes it down is the last."""
        process = self._start([f"--deqp-caselist-file={caselist}", f"--deqp-log-filename={log}"],
                              stop)
        case, began, job_ended, ran_any = "", 0.0, "", False
        output: deque[str] = deque(maxlen=KEPT_LINES)

        def result(status: Status, detail: str) -> Result:
            kept = "\n".join(output) if status.is_failure else ""
            return Result(case, status, detail, round(time.monotonic() - began, 3), kept)

        try:
            for line in process.lines():
                if match := CASE_BEGINS.search(line):
                    case, began, ran_any = match[1], time.monotonic(), True
                    process.deadline = began + self.timeout_s
                    output.clear()
                elif case and (match := CASE_ENDS.match(line)):
                    if job_ended:
                        # The device is lost, and would fail every later case of this process.
                        yield result(Status.FAIL, job_ended)
                        return
                    yield result(STATUSES[match[1]], match[2])
                    case = ""
                    process.deadline = time.monotonic() + START_UP_S
                else:
                    output.append(line)
                    job_ended = job_ended or (line if JOB_ENDED.search(line) else "")

            status = process.end(patience_s=5)
            if case:
                yield result(Status.CRASH, describe_exit(status))
            elif status and not ran_any:
                raise UserError(f"{self.binary} ran no case ({describe_exit(status)})", *output)
        except Hung:
            if case:
                yield result(Status.TIMEOUT, f"no result after {self.timeout_s:g} s")
            elif not ran_any:
                raise UserError(f"{self.binary} hung before its first case", *output) from None
        finally:
            process.end()
