# SPDX-License-Identifier: MIT
"""Prints what a frame of each scene costs on the model, beside stock Panfrost's."""

import argparse
from dataclasses import replace

from tests.bench.model import FRAME_COLUMNS
from tests.bench.ratios import print_ratios
from tests.bench.scenes.runs import count_scene
from tests.bench.scenes.scenes import CHANNEL_TOLERANCES, PICTURE_SIDE, SCENES


def main():
    parser = argparse.ArgumentParser(prog="ci/bench scenes", description=__doc__)
    parser.add_argument("--side", type=int, default=PICTURE_SIDE, help="of the picture, in pixels")
    parser.add_argument("--soc", help="the model's chip")
    options = parser.parse_args()

    print_ratios("A frame on the model: Valk / Panfrost", FRAME_COLUMNS, {
        f"{name}, {precision}":
            count_scene(replace(scene, precision=precision, side=options.side), options.soc)
        for precision in CHANNEL_TOLERANCES for name, scene in SCENES.items()})


if __name__ == "__main__":
    main()
