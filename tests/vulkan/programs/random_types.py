# SPDX-License-Identifier: MIT
"""Random GLSL types, and the room that they can take in a block."""

from dataclasses import dataclass

# The bytes of each scalar, and what the names of its vectors and matrices start with.
SCALARS = {"uint8_t": (1, "u8"), "int8_t": (1, "i8"), "uint16_t": (2, "u16"),
           "int16_t": (2, "i16"), "float16_t": (2, "f16"), "uint": (4, "u"), "int": (4, "i"),
           "float": (4, ""), "uint64_t": (8, "u64"), "int64_t": (8, "i64")}
FLOATS = ["float16_t", "float"]


@dataclass(frozen=True)
class Type:
    """A scalar; `length` times `element`, in a vector, matrix or array; or a struct's `members`."""

    name: str
    element: "Type" = None
    length: int = 0
    members: tuple = ()

    @property
    def is_scalar(self):
        return self.name in SCALARS

    def declare(self, variable):
        base, bracket, lengths = self.name.partition("[")
        return f"{base} {variable}{bracket}{lengths}"


def vector(scalar, length):
    return Type(f"{SCALARS[scalar][1]}vec{length}", Type(scalar), length)


def array(element, length):
    base, bracket, lengths = element.name.partition("[")
    return Type(f"{base}[{length}]{bracket}{lengths}", element, length)


def random_type(rng, structs=(), depth=2):
    kind = rng.choices(["scalar", "vector", "matrix", "array", "struct"],
                       [5, 5, 1, 4 if depth else 0, 3 if structs else 0])[0]
    if kind == "scalar":
        return Type(rng.choice([*SCALARS, "uint"]))
    if kind == "vector":
        return vector(rng.choice([*SCALARS]), rng.randint(2, 4))
    if kind == "matrix":
        scalar, columns, rows = rng.choice(FLOATS), rng.randint(2, 4), rng.randint(2, 4)
        return Type(f"{SCALARS[scalar][1]}mat{columns}x{rows}", vector(scalar, rows), columns)
    if kind == "array":
        return array(random_type(rng, structs, depth - 1), rng.randint(1, 5))
    return rng.choice(structs)


def scalar_count(of):
    if of.members:
        return sum(map(scalar_count, of.members))
    return of.length * scalar_count(of.element) if of.element else 1


def room(of, granule):
    """Bytes that always suffice, with the padding before it. The granule is 16 under std140."""
    if of.members:
        return sum(room(member, granule) for member in of.members) + 64
    if of.is_scalar:
        return 2 * max(granule, SCALARS[of.name][0])
    if "[" in of.name:
        return of.length * room(of.element, granule) + 32
    # A vector takes as much as four components, and a matrix as four vectors.
    return 4 * room(of.element, granule // 4 if of.element.is_scalar else granule)
