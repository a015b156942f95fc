# SPDX-License-Identifier: MIT
"""Seeded compute shaders of nested branches, switches, loops, calls and early exits.

Each invocation hashes the path that it takes, and the hash steers the later branches.
"""

import random

INVOCATIONS = 64
FUNCTIONS = 3
DEPTH = 3


class Flow:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = 0
        self.callable = 0

    def condition(self):
        test = f"(h >> {self.random.randrange(8, 28)} & {self.random.choice([1, 3])}) == 0"
        if self.random.random() < 0.2:
            return f"({test} {self.random.choice(['&&', '||'])} {self.value()} % 3 == 0)"
        return test

    def value(self):
        if self.callable and self.random.random() < 0.3:
            return f"f{self.random.randrange(self.callable)}(h, g)"
        return self.random.choice(["g", "h >> 7", str(self.random.randrange(999))]).join("()")

    def block(self, depth, exits):
        lines = [self.statement(depth, exits) for _ in range(self.random.randint(1, 3))]
        if depth < DEPTH and self.random.random() < 0.3:
            lines.append(self.random.choice([*exits, *exits, "return h + g;"]))
        return "\n".join(lines)

    def switch(self, depth, exits):
        labels = [f"case {number}:" for number in self.random.sample(range(6), 4)] + ["default:"]
        labels = self.random.sample(labels, self.random.randint(1, len(labels)))
        arms = [f"{label} {self.block(depth, sorted({*exits, 'break;'}))} "
                f"{self.random.choice(['break;', ''])}" for label in labels]
        return f"switch (int(h >> 9) % 6) {{ {' '.join(arms)} }}"

    def loop(self, depth):
        self.loops += 1
        counter, body = f"i{self.loops}", self.block(depth, ["break;", "continue;"])
        return self.random.choice([
            f"for (uint {counter} = 0; {counter} < (h >> 20 & 3); {counter}++) {{ {body} }}",
            f"uint {counter} = 0; do {{ {body} }} while (++{counter} < 3 && {self.condition()});",
            f"for (uint {counter} = 0; ; ) {{ if ({counter}++ == 2) break; {body} }}",
        ]).join("{}")

    def statement(self, depth, exits):
        kind = self.random.randrange(8) if depth else 7
        if kind < 2:
            return f"if ({self.condition()}) {{ {self.block(depth - 1, exits)} }}"
        if kind == 2:
            return (f"if ({self.condition()}) {{ {self.block(depth - 1, exits)} }} "
                    f"else {{ {self.block(depth - 1, exits)} }}")
        if kind == 3:
            return self.switch(depth - 1, exits)
        if kind == 4:
            return self.loop(depth - 1)
        return f"{{ uint t = {self.value()}; g ^= h; h = h * 0x9e3779b1u + t; }}"

    def function(self, number):
        self.callable = number
        body = self.block(DEPTH if number == FUNCTIONS - 1 else 2, [])
        return f"uint f{number}(uint h, inout uint g) {{ {body} return h; }}"


def source(seed):
    flow = Flow(seed)
    return "\n".join([
        f"#version 460\nlayout(local_size_x = {INVOCATIONS}) in;",
        "layout(binding = 0) buffer Out { uvec2 results[]; };",
        *map(flow.function, range(FUNCTIONS)),
        "void main() { uint id = gl_LocalInvocationIndex, g = id;",
        f"uint h = f{FUNCTIONS - 1}((id + 1) * 0x85ebca6bu, g); results[id] = uvec2(h, g); }}"])
