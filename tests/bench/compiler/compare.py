# SPDX-License-Identifier: MIT
"""Prints the compiler's time and code beside PanVK's, and its runs beside stock Panfrost's."""

import argparse

from tests.bench.ggml.compare import print_ggml
from tests.bench.kernels.runs import count_kernels
from tests.bench.pipelines.measure import measure, parse_options
from tests.bench.ratios import mean_cell, pairs_of, print_table, ratio_cell, sum_cell
from tests.bench.scenes.runs import count_scene
from tests.bench.scenes.scenes import SCENES

CODE_FIGURES = {"Instructions": "instructions", "Estimated cycles": "cycles",
                "Programs below full occupancy": "crowded", "Load/store messages": "load_store"}
RANKINGS = {"CPU time, µs": "time_us", "Instructions": "instructions", "Estimated cycles": "cycles"}
WORST = 10

# With one core, how a driver spreads a job over the cores plays no part.
SOCS = {"Five cores": "mt8192", "One core": "a523"}


def print_sums(rows):
    pilots = sum(ours["pilots"] for ours, _ in rows.values())
    print_table([f"{len(rows)} pipelines: Valk / PanVK", "Without pilots", f"With {pilots} pilots"],
                ["CPU time, µs", "", sum_cell(pairs_of(rows, "time_us"))],
                *([name, *(sum_cell(pairs_of(rows, key + end)) for end in ("", "_with_pilots"))]
                  for name, key in CODE_FIGURES.items()),
                ["Programs", sum_cell(pairs_of(rows, "programs")), ""])


def print_worst(rows, heading, key):
    ranked = sorted(zip(rows, pairs_of(rows, key)), key=lambda row: row[1][0] / (row[1][1] or 1))
    print_table([f"The worst {WORST}: Valk / PanVK", heading],
                *([name, ratio_cell(*pair)] for name, pair in ranked[::-1][:WORST]))


def print_runs():
    runs = [count_kernels(soc) | {name: count_scene(scene, soc) for name, scene in SCENES.items()}
            for soc in SOCS.values()]
    columns = [pairs_of(rows, "estimated_cycles") for rows in runs]
    print_table(["The model's estimated cycles: Valk / Panfrost", *SOCS],
                *([name, *(ratio_cell(*pair) for pair in row)]
                  for name, *row in zip(runs[0], *columns)),
                ["Sum", *map(sum_cell, columns)], ["Geometric mean", *map(mean_cell, columns)])


def main():
    parser = argparse.ArgumentParser(prog="ci/bench compiler", description=__doc__)
    found, rounds = parse_options(parser)
    rows = measure(found["Compute"] | found["Graphics"], rounds)
    print_sums(rows)
    print_runs()
    print_ggml()
    for heading, key in RANKINGS.items():
        print_worst(rows, heading, key)


if __name__ == "__main__":
    main()
