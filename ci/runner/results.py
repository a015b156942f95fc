# SPDX-License-Identifier: MIT
"""The result of a case, and the journal of results that lets a run be resumed."""

import json
import threading
from dataclasses import asdict, dataclass
from enum import Enum
from pathlib import Path


class Status(str, Enum):
    """The names are deqp-runner's, as its lists of expected failures spell them."""

    PASS = "Pass"
    FAIL = "Fail"
    UNSUPPORTED = "Skip"
    CRASH = "Crash"
    TIMEOUT = "Timeout"
    MISSING = "Missing"

    @property
    def is_failure(self) -> bool:
        return self not in (Status.PASS, Status.UNSUPPORTED)


@dataclass(frozen=True)
class Result:
    case: str
    status: Status
    detail: str
    seconds: float = 0.0
    output: str = ""


class Journal:
    """Results by case, each written out as one line of JSON as soon as it is known."""

    def __init__(self, path: Path, resume: bool) -> None:
        self.results = self._load(path) if resume and path.exists() else {}
        self._lock = threading.Lock()
        self._file = path.open("a" if resume else "w", buffering=1)
        if self._file.tell():
            # A run that was killed may have left half a line.
            self._file.write("\n")

    @staticmethod
    def _load(path: Path) -> dict[str, Result]:
        results = {}
        for line in path.read_text(errors="replace").splitlines():
            try:
                fields = json.loads(line)
                fields["status"] = Status(fields["status"])
                results[fields["case"]] = Result(**fields)
            except (ValueError, KeyError, TypeError):
                continue
        return results

    def add(self, result: Result) -> None:
        with self._lock:
            self.results[result.case] = result
            self._file.write(json.dumps(asdict(result)) + "\n")
