# SPDX-License-Identifier: MIT
"""Prints what a frame of real programs costs on the model, beside stock Panfrost's."""

import argparse
from itertools import islice
from pathlib import Path

from tests.bench.frames.programs import PROGRAMS
from tests.bench.frames.runs import on_panfrost, on_valk
from tests.bench.model import FRAME_COLUMNS
from tests.bench.ratios import figure, print_table, ratio_cell


def measure(driver, name, options):
    """The mean of the frames that count."""
    program = PROGRAMS[name]
    with driver(program, options.soc) as frames:
        frames = (frame for frame in frames if frame["tiler_cycles"] >= program.least_tiling)
        frames = [*islice(frames, program.skipped + program.counted)]

    logs = [frame.pop("log") for frame in frames]
    if options.logs:
        options.logs.mkdir(parents=True, exist_ok=True)
        (options.logs / f"{name}.{driver.__name__}").write_text("".join(logs))
    return {key: round(sum(frame[key] for frame in frames[program.skipped:]) / program.counted)
            for key in frames[0]}


def tile_cells(frame):
    written = frame["tile_bytes"]
    return [figure(written), f"{frame['afbc_bytes_written'] / written:.0%}" if written else "",
            figure(frame["eliminated_bytes"])]


def main():
    parser = argparse.ArgumentParser(prog="ci/bench frames", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PROGRAMS))
    parser.add_argument("--soc", help="the model's chip")
    parser.add_argument("--no-peer", action="store_true", help="leave out the twins")
    parser.add_argument("--logs", type=Path, help="a folder for the counters of every job")
    options = parser.parse_args()

    columns = {"Pixels": "tile_pixels"} | FRAME_COLUMNS
    costs, tiles = [], []
    for name in options.names or PROGRAMS:
        ours = measure(on_valk, name, options)
        has_twin = PROGRAMS[name].opengl and not options.no_peer
        theirs = has_twin and measure(on_panfrost, name, options)
        costs.append([name, *(ratio_cell(ours[key], theirs[key]) if theirs else figure(ours[key])
                              for key in columns.values())])
        tiles.append([name, *tile_cells(ours)])

    print_table(["A frame on the model: Valk / Panfrost", *columns], *costs)
    print_table(["Valk's attachments", "Bytes written", "In AFBC", "Bytes left unwritten"], *tiles)


if __name__ == "__main__":
    main()
