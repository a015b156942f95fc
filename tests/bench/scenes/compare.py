# SPDX-License-Identifier: MIT
"""Prints what a frame of each scene executes on the model, beside stock Panfrost's."""

import argparse

from tests.bench.model import RUN_COLUMNS
from tests.bench.ratios import print_ratios
from tests.bench.scenes.runs import count_scene
from tests.bench.scenes.scenes import SCENES


def main():
    argparse.ArgumentParser(prog="ci/bench scenes", description=__doc__).parse_args()
    print_ratios("A frame on the model: Valk / Panfrost", RUN_COLUMNS,
                 {name: count_scene(scene) for name, scene in SCENES.items()})


if __name__ == "__main__":
    main()
