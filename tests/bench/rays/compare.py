# SPDX-License-Identifier: MIT
"""Prints what building an acceleration structure costs a triangle, and tracing it a ray."""

import argparse

from tests.bench.ratios import figure, print_table
from tests.bench.rays.builds import measure_build
from tests.bench.rays.traces import measure_traces

COUNTS = (10_000, 100_000)
SHAPES = ("terrain", "dust", "stadium", "identical", "line", "instances")
BUILD_COLUMNS = {"Instructions": "instructions", "Cycles": "cycles",
                 "Update's instructions": "update_instructions", "Update's cycles": "update_cycles",
                 "Chains": "chains", "Depth": "depth", "Visits": "visits"}
TRACED_SHAPES = ("terrain", "tiles", "dust")
TRACE_COLUMNS = {"Instructions": "instructions", "Load/store": "load_store", "Cycles": "cycles",
                 "Hits, %": "hits"}


def print_builds():
    rows = {f"{shape}, {count:,}": measure_build(shape, count)
            for shape in SHAPES for count in COUNTS}
    print_table(["A build on the a523, for each leaf", *BUILD_COLUMNS],
                *([name, *(figure(row[key]) for key in BUILD_COLUMNS.values())]
                  for name, row in rows.items()))


def print_traces():
    print_table(["A trace on the a523, for each ray", *TRACE_COLUMNS],
                *([f"{shape}, {count:,}, {kind}",
                   *(figure(row[key]) for key in TRACE_COLUMNS.values())]
                  for shape in TRACED_SHAPES for count in COUNTS
                  for kind, row in measure_traces(shape, count).items()))


def main():
    argparse.ArgumentParser(prog="ci/bench rays", description=__doc__).parse_args()
    print_builds()
    print_traces()


if __name__ == "__main__":
    main()
