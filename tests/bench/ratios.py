# SPDX-License-Identifier: MIT
"""Prints Valk's figures beside a peer's, as a Markdown table."""

from statistics import geometric_mean


def ratio_cell(ours, theirs):
    return f"{ours:,} / {theirs:,} = {ours / theirs:.2f}" if theirs else f"{ours:,} / 0"


def print_ratios(title, columns, rows):
    """`columns` maps headings to keys. `rows` maps names to two mappings: Valk's and the peer's."""
    pairs = [[(ours[key], theirs[key]) for ours, theirs in rows.values()]
             for key in columns.values()]
    cells = [[title, *rows, "Sum", "Geometric mean"]]
    for heading, column in zip(columns, pairs):
        mean = geometric_mean(ours / theirs for ours, theirs in column if ours and theirs)
        cells.append([heading, *(ratio_cell(*pair) for pair in column),
                      ratio_cell(*map(sum, zip(*column))), f"{mean:.2f}"])

    widths = [max(map(len, column)) for column in cells]
    lines = [*zip(*cells)]
    lines.insert(1, ["-" * width for width in widths])
    for name, *figures in lines:
        print("|", " | ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]), "|")
    print()
