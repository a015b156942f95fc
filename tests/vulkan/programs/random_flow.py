# SPDX-License-Identifier: MIT
"""A seeded program with divergent control flow and many live values, as a kernel or a fragment.

Every driver must give the same bytes. So a thread writes only its own words, floats hold only small
integers and their halves, and lanes talk only within fours, which is lavapipe's subgroup.
"""

import random
import struct

from tests.vulkan.programs.gpu import Descriptor

WIDTH, HEIGHT = 8, 4
THREADS, PICTURE = WIDTH * HEIGHT, (2 * WIDTH, 2 * HEIGHT)
INPUT_VECTORS, OWN_VECTORS, ARRAY_WORDS = 64, 40, 8
PUSH_WORDS = 16

# On either side of each limit: 12 and 48 phis, and 16, 32 and 64 registers.
VARIABLE_COUNTS = [3, 8, 14, 22, 28, 33, 45, 56, 70, 100]
CONSTANTS = [0, 1, 2, 3, 7, 31, 127, 128, 255, 256, 0xffff, 0x3f800000, 0x80000000, 0xffffffff]

HEADER = f"""#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
precision highp float; precision highp int;
layout(binding = 0) readonly buffer Inputs {{ uvec4 inputs[{INPUT_VECTORS}]; }};
layout(binding = 1) buffer Own {{ uvec4 own[{THREADS}][{OWN_VECTORS}]; }};
layout(push_constant) uniform Push {{ uint pushed[{PUSH_WORDS}]; }};
"""
KERNEL = f"""layout(local_size_x = {THREADS}) in;
shared uint board[{THREADS}];
void main() {{
uint id = gl_LocalInvocationIndex;"""
FRAGMENT = f"""layout(location = 0) flat in uvec4 flat_value;
layout(location = 1) in vec2 pixel;
layout(location = 0) out uint color;
void main() {{
if (gl_FragCoord.x > {WIDTH} || gl_FragCoord.y > {HEIGHT}) {{ color = 0; return; }}
uint id = uint(gl_FragCoord.y) * {WIDTH} + uint(gl_FragCoord.x);"""

# A helper does not store, and so loads other values than its pixel would. The threads are in a
# corner of a triangle that needs no clipping, so that no edge runs between them.
VERTEX = f"""#version 460
layout(location = 0) flat out uvec4 flat_value;
layout(location = 1) out vec2 pixel;
void main() {{
   vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
   gl_Position = vec4(2 * corner - 1, 0, 1);
   flat_value = uvec4(3, 50, 700, 9000) + gl_VertexIndex;
   pixel = corner * vec2{PICTURE};
}}"""

WORDS = [
    "({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} ^ {1})", "({0} | {1} & {2})", "({0} & ~{1})",
    "(~{0})", "({0} ^ {1} << ({2} & 31))", "({0} >> 7 | {1})", "uint(int({0}) >> ({1} & 31))",
    "min({0}, {1})", "uint(max(int({0}), int({1})))", "({0} + bitCount({1}))",
    "({0} + bitfieldExtract({1}, 8, 8))", "uint(int({0}) + int16_t({1} >> 16))",
    "({0} + uint(uint8_t({1}) + uint8_t({2} >> 24)))", "pack32(u16vec2({0} >> 16, {1}))",
    "pack32(u8vec4({0} >> 8, {1}, 5, {2} >> 24))",
    "uint((pack64(uvec2({0}, {1})) + {2}) >> 9)",
    "({0} + uint(int(float({1} & 255) * -float({2} >> 24) + 0.5)))",
    "({0} ^ floatBitsToUint(1 + abs(float({1} & 63) - float({2} & 31))))",
    "({0} + uint(8 * clamp(float({1} & 15) * 0.25 - float({2} & 3), 0.0, 1.0)))",
    "({0} + uint(max(float16_t({1} & 31) * 0.5hf - float16_t({2} & 7), 0.0hf) * 2.0hf))",
    "({0} ^ packFloat2x16(f16vec2({1} & 15, {2} & 7) * f16vec2({2} >> 29, 3).yx + 1.0hf))",
    "({0} ^ packFloat2x16(abs(min(-f16vec2({1} & 15, {2} & 7), f16vec2(-2, -5)).yx - 0.5hf)))",
    "({0} + inputs[{1} & 63].y)",
    "({0} ^ floatBitsToUint(1 + float({1} & 7) * -abs(float(halves.y))))",
    "({0} * uint(uint8_t({1} >> 8)) - uint(int8_t({2} >> 16)))",
    "({0} + uint(dot(f16vec4(unpack8({1} & 0x0f0f0f0fu)), f16vec4(unpack8({2} & 0x03030303u)))))",
    "({0} + ({1} & 8191) / 7 + ({2} >> 17) % 100 + ({1} >> 15) / 3)",
    "({0} ^ ({1} - {1} / 900 * 900) / 30 + ({2} % 77 * 5 + id) / 11)",
    "({0} + uint(dot(relaxed, vec4(1, 2, 0, 4))))",
]

# Each updates a vector that is kept packed, from others and from the words {0} and {1}. {p} and {q}
# reorder two components, and {r} four. Floats stay whole numbers below 2,048, so halves hold them.
PACKED = """u8vec4 bytes = unpack8(id * 0x3b9aca07u); u16vec2 shorts = u16vec2(id, 40000);
float16_t low = 1.0hf, high = float16_t(id); mediump vec4 relaxed = vec4(id, 1, 2, 3), other;"""
PACKED_WORDS = ["pack32(bytes)", "pack32(shorts)", "uint(low) << 16 | uint(high)",
                "pack32(u8vec4(relaxed))", "packFloat2x16(halves)"]
PACKED_UPDATES = [
    "bytes = bytes.{r} + unpack8({0});", "bytes = (bytes - unpack8({0})) * unpack8({1}).{r};",
    "bytes = ~bytes ^ unpack8({0}) >> 3 | bytes << 6;", "bytes.{p} += unpack8({0}).zw;",
    "bytes = u8vec4(abs(i8vec4(bytes) >> 2) - i8vec4(unpack8({0})));", "bytes.xyz = -bytes.xyz;",
    "bytes = {c} ? bytes + uint8_t({1}) : unpack8({0});",
    "shorts = shorts.{p} * unpack16({0}) + unpack16({1}).{q};",
    "shorts = min(shorts, unpack16({0}).{p}) - u16vec2(bytes.zw);",
    "shorts = u16vec2(max(i16vec2(shorts) >> 3, i16vec2(i8vec2(bytes.{p})))) ^ unpack16({0}) << 5;",
    "shorts += u16vec2(halves.{p}) & unpack16({0});",
    "halves = min(abs(halves.{p} * f16vec2(shorts >> 14) - f16vec2(bytes.zw)), 500.0hf);",
    "halves = {c} ? halves.{p} : abs(f16vec2(i8vec2(unpack8({0}).{q})));",
    "halves = clamp(halves - f16vec2(low, high), 0.0hf, 1.0hf) + floor(halves.{p} * 0.5hf);",
    "halves = mix(halves, f16vec2(bytes.xy), lessThan(halves.{p}, f16vec2(low, 90)));",
    "halves += step(f16vec2(high, 7), halves.{p}); halves = min(halves, 500.0hf);",
    "low = min(fma(float16_t({0} & 3), halves.x, low), 300.0hf); {0} ^= uint(low); "
    "high = min(fma(float16_t({1} & 3), halves.y, high), 300.0hf);",
    "low = max(low * 2.0hf - halves.y, 0.0hf); own[id][2].x = uint(low); "
    "{1} += own[id][{0} & 3].x; high = max(high * 2.0hf - float16_t({1} & 255), 0.0hf); "
    "low = min(low, 300.0hf); high = min(high, 300.0hf);",
    "other = vec4(bytes); relaxed = min(abs(relaxed.{r} * 3.0 - other) + relaxed, 255.0);",
    "other = {c} ? relaxed : vec4({0} & 7); relaxed = floor(max(other.{r} - 2.0, relaxed) * 0.5);",
    "relaxed.{p} = min(relaxed.zw * 2.0 + relaxed.x, 200.0);",
]
CONDITIONS = [
    "{0} < {1}", "int({0}) >= int({1})", "({0} & 3) == 0", "({0} >> 5 & 1) != 0",
    "float({0} & 255) < float({1} & 255)", "float16_t({0} & 15) >= 6.0hf",
]
BALLOT = "(subgroupBallot({}).x >> (gl_SubgroupInvocationID & ~3u) & 15)"
EXCHANGES = ["subgroupShuffleXor({0}, 1)", "subgroupQuadSwapDiagonal({0})",
             "subgroupShuffle({0}, gl_SubgroupInvocationID ^ {1} & 3)"]
DERIVATIVES = ["uint(int(dFdxFine(float({0} & 255))))", "uint(int(dFdyFine(float({0} >> 24))))"]


class Program:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.stage = "frag" if seed % 3 == 2 else "comp"
        self.variables = [f"v{i}" for i in range(rng.choice(VARIABLE_COUNTS))]
        self.counters, self.depth, self.budget = [], 0, rng.randint(15, 45)

        # Lanes may leave only once no other will ask for their values.
        self.may_leave = False
        lines = self._start() + self._statements(rng.randint(2, 6))
        self.may_leave = True
        lines += self._statements(rng.randint(2, 6)) + self._finish()

        self.source = "\n".join([HEADER, KERNEL if self.stage == "comp" else FRAGMENT, *lines, "}"])
        self.contents = [rng.randbytes(16 * count)
                         for count in (INPUT_VECTORS, THREADS * OWN_VECTORS)]
        self.push = struct.pack(f"{PUSH_WORDS}I", *(rng.getrandbits(32) for _ in range(PUSH_WORDS)))

    def run(self, gpu, spirv, vertex_spirv, linking):
        """Returns each thread's words, and a fragment shader's picture."""
        gpu.reset()
        buffers = [gpu.buffer(contents) for contents in self.contents]
        if self.stage == "frag":
            picture = gpu.paint([vertex_spirv, spirv], PICTURE, buffers, self.push, linking)
            return [gpu.read(buffers[1]), picture]

        gpu.dispatch(gpu.kernel(spirv, [Descriptor.STORAGE_BUFFER] * 2), [1], buffers, self.push)
        gpu.submit()
        return [gpu.read(buffers[1])]

    def _start(self):
        lines = [f"uint {name} = inputs[id + {i // 4} & 63][{i % 4}];"
                 if self.rng.random() < 0.8 else f"uint {name} = {self._uniform()};"
                 for i, name in enumerate(self.variables)]
        return lines + [f"uint array[] = {{{', '.join(self._leaves(ARRAY_WORDS))}}};",
                        "bool flag = id % 3 == 0; f16vec2 halves = f16vec2(id, 2);", PACKED]

    def _finish(self):
        words = [*self.variables, "uint(flag)", *PACKED_WORDS, "array[id & 7]", "0", "0"]
        lines = [f"own[id][{8 + i}] = uvec4({', '.join((words[4 * i:] + ['0'])[:4])});"
                 for i in range((len(words) + 1) // 4)]
        return lines + ([f"color = {self._word()};"] if self.stage == "frag" else [])

    def _variable(self):
        return self.rng.choice(self.variables)

    def _uniform(self):
        rng = self.rng
        return rng.choice([f"pushed[{rng.randrange(PUSH_WORDS)}]", f"{rng.choice(CONSTANTS)}u",
                           f"{rng.getrandbits(32)}u"])

    def _leaves(self, count):
        special = ["id", *self.counters]
        if self.stage == "frag":
            special += ["flat_value.y", "flat_value.w", "uint(pixel.x)", "uint(pixel.y)"]
        return [self.rng.choices([self._variable(), self._uniform(), self.rng.choice(special)],
                                 [7, 2, 1])[0] for _ in range(count)]

    def _word(self, depth=1):
        if self.rng.random() < 0.1:
            return "({} ? {} : {})".format(self._condition(), *self._leaves(2))
        operands = self._leaves(3)
        if depth > 0:
            operands[self.rng.randrange(2)] = self._word(depth - 1)
        return self.rng.choice(WORDS).format(*operands)

    def _condition(self):
        rng = self.rng
        first, second = (rng.choice(CONDITIONS).format(self._variable(), *self._leaves(1))
                         for _ in range(2))
        return rng.choice([f"({first})", f"({first})", f"({first} || {second})",
                           f"(flag && {first})", f"(flag != ({first}))",
                           f"(pushed[{rng.randrange(PUSH_WORDS)}] > 1u << 31)"])

    def _statements(self, count):
        kinds = {self._assignment: 5, self._rotation: 2, self._load: 2, self._store: 2,
                 self._other_state: 2, self._packed_updates: 4}
        if self.depth < 4:
            kinds |= {self._branch: 4, self._loop: 3 if len(self.counters) < 3 else 0}
        if self.counters:
            kinds |= {self._jump: 4, self._stir: 2}
        if self.may_leave:
            kinds[self._leave] = 1
        if not self.counters and self.stage == "comp":
            kinds[self._ballot] = 1
        if self.depth == 0 and not self.may_leave:
            kinds[self._exchange] = 4

        lines = []
        for _ in range(count):
            self.budget -= 1
            chosen = self.rng.choices([*kinds], [*kinds.values()])[0]
            lines += chosen() if self.budget > 0 or self.depth == 0 else self._assignment()
        return lines

    def _body(self, least=1):
        self.depth += 1
        lines = self._statements(self.rng.randint(least, 4))
        self.depth -= 1
        return ["   " + line for line in lines]

    def _assignment(self):
        value = self._word() if self.rng.random() < 0.8 else self._leaves(1)[0]
        return [f"{self._variable()} = {value};"]

    def _rotation(self):
        """Makes cycles among phis."""
        names = self.rng.sample(self.variables, self.rng.randint(2, min(len(self.variables), 9)))
        moves = " ".join(f"{to} = {source};" for to, source in zip(names, [*names[1:], "first"]))
        return [f"{{ uint first = {names[0]}; {moves} }}"]

    def _stir(self):
        """Makes most variables loop-carried."""
        return [" ".join(f"{name} += {self._variable()};"
                         for name in self.variables if self.rng.random() < 0.9)]

    def _load(self):
        place = self.rng.choice([f"inputs[{self._variable()} & 63]",
                                 f"own[id][{self._variable()} & 7]",
                                 f"own[id][{self.rng.randrange(8)}]"])
        moves = " ".join(f"{self._variable()} {self.rng.choice(['=', '^='])} loaded.{part};"
                         for part in self.rng.sample("xyzw", self.rng.randint(1, 4)))
        return [f"{{ uvec4 loaded = {place}; {moves} }}"]

    def _store(self):
        parts = self.rng.choice(["xy", "zw", "xyz", "xyzw", "xyzw"])
        index = self.rng.choice([f"{self._variable()} & 7", self.rng.randrange(8)])
        return [f"own[id][{index}].{parts} = "
                f"uvec{len(parts)}({', '.join(self._leaves(len(parts)))});"]

    def _other_state(self):
        a, b = self._variable(), self._variable()
        choices = [f"flag = {self._condition()};", f"array[{a} & 7] = {b};",
                   f"{a} += array[{b} & 7];",
                   f"halves = min(halves.yx + f16vec2({a} & 3, 1), 500.0hf);"]
        if self.stage == "comp":
            choices.append(f"{a} = atomicAdd(own[id][1].y, {b});")
        return [self.rng.choice(choices)]

    def _packed_updates(self):
        rng = self.rng
        return [rng.choice(PACKED_UPDATES).format(
            self._variable(), self._variable(), c=self._condition(), p=rng.choice(["xy", "yx"]),
            q=rng.choice(["xy", "yx", "yy"]),
            r=rng.choice(["xyzw", "xyzw", "wzyx", "zwxy", "yyyy"]))
            for _ in range(rng.randint(1, 3))]

    def _branch(self):
        lines = [f"if {self._condition()} {{", *self._body()]
        if self.rng.random() < 0.5:
            lines += ["} else {", *self._body()]
        return [*lines, "}"]

    def _loop(self):
        counter = f"i{len(self.counters)}"
        turns = self.rng.choice([f"{self._variable()} & 3", "pushed[0] % 3 + 1", "id % 3 + 1"])
        self.counters.append(counter)
        body = self._body(2)
        self.counters.pop()
        if self.rng.random() < 0.3:
            return [f"{{ uint {counter} = {turns}; [[dont_unroll]] do {{", *body,
                    f"}} while ({counter}-- > 0); }}"]
        return [f"[[dont_unroll]] for (uint {counter} = {turns}; {counter} > 0; {counter}--) {{",
                *body, "}"]

    def _jump(self):
        before = self._assignment()[0] if self.rng.random() < 0.5 else ""
        return [f"if {self._condition()} {{ {before} {self.rng.choice(['break', 'continue'])}; }}"]

    def _leave(self):
        ways = ["return"] if self.stage == "comp" else ["color = 7; return", "discard", "demote"]
        return [f"if (({self._variable()} + id & 7) == 0) {{ {self._store()[0]} "
                f"{self.rng.choice(ways)}; }}"]

    def _ballot(self):
        return [f"{self._variable()} += {BALLOT.format(self._condition())};"]

    def _exchange(self):
        a, b = self._variable(), self._variable()
        if self.stage == "comp" and self.rng.random() < 0.3:
            return [f"board[id] = {a}; barrier(); {b} += board[{a} & {THREADS - 1}]; barrier();"]
        form = self.rng.choice(EXCHANGES if self.stage == "comp" else DERIVATIVES)
        return [f"{self._variable()} += {form.format(a, b)};"]
