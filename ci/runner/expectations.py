# SPDX-License-Identifier: MIT
"""Lists of expected failures, skipped cases and flaky cases, in deqp-runner's format."""

import re
from collections.abc import Iterator
from pathlib import Path

from ci.runner.inputs import UserError, read_lines
from ci.runner.results import Result, Status

FAILURES = {status.value.lower(): status for status in Status if status.is_failure}


def entries(path: Path) -> Iterator[tuple[str, str, str]]:
    """Yields each entry with its place and its reason: the comment that opens its paragraph."""
    comment: list[str] = []
    after_entry = False
    for number, line in enumerate(read_lines(path), 1):
        if not line or (after_entry and line.startswith("#")):
            comment = []
        after_entry = bool(line) and not line.startswith("#")
        if after_entry:
            yield line, f"{path}:{number}", " ".join(comment)
        elif line:
            comment.append(line.lstrip("# "))


def read_fails(paths: list[Path]) -> dict[str, Status]:
    fails = {}
    for path in paths:
        for entry, place, _ in entries(path):
            case, _, status = (part.strip() for part in entry.rpartition(","))
            if not case or status.lower() not in FAILURES:
                names = ", ".join(status.value for status in FAILURES.values())
                raise UserError(f"{place}: write CASE,STATUS with one of {names}, not {entry!r}")
            fails[case] = FAILURES[status.lower()]
    return fails


def read_patterns(paths: list[Path]) -> list[re.Pattern[str]]:
    patterns = []
    for path in paths:
        for entry, place, _ in entries(path):
            try:
                patterns.append(re.compile(entry))
            except re.error as error:
                raise UserError(f"{place}: {entry!r} is no regular expression: {error}") from error
    return patterns


class Expectations:
    def __init__(self, fails: list[Path], skips: list[Path], flakes: list[Path]) -> None:
        self._fails = read_fails(fails)
        self._skips = read_patterns(skips)
        self._flakes = read_patterns(flakes)

    def skips(self, case: str) -> bool:
        return any(pattern.search(case) for pattern in self._skips)

    def is_surprise(self, result: Result) -> bool:
        """True for a failure that is not listed as such, and for a listed case that now passes."""
        failure = result.status if result.status.is_failure else None
        return (failure != self._fails.get(result.case)
                and not any(pattern.search(result.case) for pattern in self._flakes))
