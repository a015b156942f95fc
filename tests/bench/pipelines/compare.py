# SPDX-License-Identifier: MIT
"""Builds the same pipelines with Valk's release build and with PanVK, and prints ratios."""

import argparse

from tests.bench.pipelines.measure import measure, parse_options
from tests.bench.ratios import print_ratios

COLUMNS = {"CPU time, µs": "time_us", "Instructions": "instructions", "Load/store": "load_store",
           "Estimated cycles": "cycles", "Below full occupancy": "crowded"}


def main():
    parser = argparse.ArgumentParser(prog="ci/bench pipelines", description=__doc__)
    found, rounds = parse_options(parser)
    for kind, pipelines in found.items():
        if pipelines:
            print_ratios(f"{kind}, {len(pipelines)} pipelines: Valk / PanVK", COLUMNS,
                         measure(pipelines, rounds))


if __name__ == "__main__":
    main()
