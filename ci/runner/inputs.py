# SPDX-License-Identifier: MIT
"""Reads the line-by-line files that users give to the runner."""

import codecs
from pathlib import Path


class UserError(Exception):
    """Something that the user can fix; the message says what."""


def read_lines(path: Path) -> list[str]:
    """The stripped lines of a text file, however an editor saved it."""
    try:
        data = path.read_bytes()
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    return [line.strip() for line in text.splitlines()]


def printable(text: str) -> str:
    """The text with control characters escaped, so that it cannot drive the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
