# SPDX-License-Identifier: MIT
"""Prints Valk's figures beside a peer's, as Markdown tables."""

from statistics import geometric_mean


def figure(number):
    return f"{number:,.1f}" if isinstance(number, float) else f"{number:,}"


def ratio_cell(ours, theirs):
    return f"{figure(ours)} / {figure(theirs)}" + (f" = {ours / theirs:.2f}" if theirs else "")


def mean_cell(pairs):
    ratios = [ours / theirs for ours, theirs in pairs if ours and theirs]
    return f"{geometric_mean(ratios):.2f}" if ratios else ""


def sum_cell(pairs):
    return ratio_cell(*map(sum, zip(*pairs)))


def pairs_of(rows, key):
    """`rows` maps names to two mappings: Valk's and the peer's."""
    return [(ours[key], theirs[key]) for ours, theirs in rows.values()]


def print_table(headings, *lines):
    widths = [max(map(len, column)) for column in zip(headings, *lines)]
    for name, *figures in (headings, ["-" * width for width in widths], *lines):
        print("|", " | ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]), "|")
    print()


def print_ratios(title, columns, rows):
    """`columns` maps headings to keys."""
    pairs = [pairs_of(rows, key) for key in columns.values()]
    print_table([title, *columns],
                *([name, *(ratio_cell(*pair) for pair in row)] for name, *row in zip(rows, *pairs)),
                ["Sum", *map(sum_cell, pairs)], ["Geometric mean", *map(mean_cell, pairs)])
