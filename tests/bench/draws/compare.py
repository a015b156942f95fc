# SPDX-License-Identifier: MIT
"""Records the same draws with Valk's release build and with PanVK, and prints ratios."""

import argparse
from collections import defaultdict
from itertools import product

from tests.bench.ratios import print_ratios
from tests.vulkan.programs.gpu import Change, open_panvk, open_release_valk

DRAWS = 2000
COLUMNS = {"Recording, ns a draw": "record", "With its submission": "total"}


def measure(rounds):
    times = defaultdict(list)
    with open_release_valk("strict=0") as valk, open_panvk() as panvk:
        # The drivers take turns, so that both meet the same load. A turn's first pass warms it up.
        for _ in range(rounds):
            for change, gpu, count in product(Change, (valk, panvk), (1, 1, 1 + DRAWS)):
                record_ns, submit_ns = gpu.draw_times_ns(change, count)
                times[change, gpu, count, "record"].append(record_ns)
                times[change, gpu, count, "total"].append(record_ns + submit_ns)

    # A pass of one draw has all that is not the draws', such as the model's share of a submission.
    def each_ns(change, gpu, key):
        many, one = (min(times[change, gpu, count, key]) for count in (1 + DRAWS, 1))
        return round((many - one) / DRAWS)

    return {change.name.replace("_", " ").capitalize():
            [{key: each_ns(change, gpu, key) for key in COLUMNS.values()} for gpu in (valk, panvk)]
            for change in Change}


def main():
    parser = argparse.ArgumentParser(prog="ci/bench draws", description=__doc__)
    parser.add_argument("--rounds", type=int, default=25, help="of which the least time counts")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    print_ratios("Changed before each draw: Valk / PanVK", COLUMNS, measure(options.rounds))


if __name__ == "__main__":
    main()
