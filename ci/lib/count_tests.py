# SPDX-License-Identifier: MIT
"""Sums JUnit reports into the closing line of ci/test."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="+")
    parser.add_argument("--failed-stages", nargs="*", default=[])
    options = parser.parse_args()

    counts: Counter[str] = Counter()
    for report in options.reports:
        if report.exists():
            counts.update(map(outcome, ElementTree.parse(report).iter("testcase")))
        else:
            options.failed_stages.append(f"no {report}")

    if options.failed_stages:
        print("Failed:", ", ".join(options.failed_stages))
    # A stage can fail without a test case to show for it, as lint does.
    failed = max(counts["failed"], len(options.failed_stages))
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {failed} failed{skipped}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
