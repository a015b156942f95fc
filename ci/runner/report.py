# SPDX-License-Identifier: MIT
"""Prints the counts of a run, the reasons for unsupported cases, and the surprises."""

import re
from collections import Counter, defaultdict

from ci.runner.inputs import printable
from ci.runner.results import Result, Status

COLUMNS = {
    Status.PASS: "pass",
    Status.FAIL: "fail",
    Status.CRASH: "crash",
    Status.TIMEOUT: "hang",
    Status.MISSING: "missing",
    Status.UNSUPPORTED: "unsupported",
}
SOURCE_LOCATION = re.compile(r" at \w+\.[ch]pp:\d+$")
SHOWN_REASONS = 40
SHOWN_SURPRISES = 30


def count_row(name: str, counts: Counter[Status]) -> list[str]:
    supported = counts.total() - counts[Status.UNSUPPORTED]
    # Rounded down, so that a run with a failure never reads 100.00%.
    rate = f"{10000 * counts[Status.PASS] // supported / 100:.2f}%" if supported else "-"
    return [name, *(str(counts[status]) for status in COLUMNS), rate]


def print_counts(results: list[Result], depth: int) -> None:
    groups: defaultdict[str, Counter[Status]] = defaultdict(Counter)
    for result in results:
        groups[".".join(result.case.split(".")[:-1][:depth])][result.status] += 1

    rows = [["group", *COLUMNS.values(), "passing"],
            *(count_row(printable(name), counts) for name, counts in groups.items()),
            count_row("total", sum(groups.values(), Counter()))]
    widths = [max(map(len, column)) for column in zip(*rows)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def tally_reasons(results: list[Result]) -> list[str]:
    reasons = Counter(SOURCE_LOCATION.sub("", result.detail)
                      for result in results if result.status == Status.UNSUPPORTED)
    return [f"{count:7}  {printable(reason)}" for reason, count in reasons.most_common()]


def describe_surprises(surprises: list[Result]) -> list[str]:
    return [printable(f"{result.case},{result.status.value}  " +
                      (result.detail if result.status.is_failure else "is listed as failing"))
            for result in surprises]


def print_section(title: str, lines: list[str], most: int) -> None:
    if lines:
        print(f"\n{title}:", *lines[:most], sep="\n")
    if len(lines) > most:
        print(f"and {len(lines) - most} more")
