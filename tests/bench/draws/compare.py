# SPDX-License-Identifier: MIT
"""Records the same draws with Valk's release build and with PanVK, and prints ratios."""

import argparse

from tests.bench.ratios import print_ratios
from tests.vulkan.programs.gpu import Change, open_panvk, open_release_valk

DRAWS = 2000
COLUMNS = {"Recording, ns a draw": "record", "With its submission": "total"}


def measure(rounds):
    times = {change: ([], []) for change in Change}
    with open_release_valk("strict=0") as valk, open_panvk() as panvk:
        # The drivers take turns, so that both meet the same load.
        for _ in range(rounds):
            for change, sides in times.items():
                for gpu, side in zip((valk, panvk), sides):
                    side.append(gpu.draw_times_ns(change, DRAWS))

    return {change.name.replace("_", " ").capitalize():
            [{"record": min(side)[0] // DRAWS, "total": min(map(sum, side)) // DRAWS}
             for side in sides] for change, sides in times.items()}


def main():
    parser = argparse.ArgumentParser(prog="ci/bench draws", description=__doc__)
    parser.add_argument("--rounds", type=int, default=25, help="of which the least time counts")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    print_ratios("Changed before each draw: Valk / PanVK", COLUMNS, measure(options.rounds))


if __name__ == "__main__":
    main()
