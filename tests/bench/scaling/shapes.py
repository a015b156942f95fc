# SPDX-License-Identifier: MIT
"""Compute shaders that each grow in one way. A shape gives the body of main() for a size."""

FRAME = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ vec4 data[]; }};
layout(binding = 1) uniform Table {{ vec4 table[4096]; }};
layout(binding = 2) uniform Rows {{ vec4 rows[256]; }};
shared vec4 common_rows[1024];
vec4 mingle(vec4 a, float by) {{ return a.x > by ? a.yzwx * by : sqrt(abs(a)) + by; }}
void main() {{
uint id = gl_GlobalInvocationID.x;
vec4 v = data[id];
{}
data[id] = v;
}}
"""


def repeat(size, line):
    return "\n".join(line.format(i=i, j=(i * 7 + 3) % size) for i in range(size))


def straight_line(size):
    return repeat(size, "v = v.yzwx * {i}.5 + fract(v);")


def calls(size):
    return repeat(size, "v = mingle(v, {i}.5);")


def branches(size):
    return repeat(size, "if (v.x > {i}.0) data[id + {i}] = v; else v = v.yzwx * data[{j}];")


def branches_with_variables(size):
    return repeat(size, "vec4 a{i} = v.yzwx; if (v.x > {i}.0) a{i} = data[id + {i}]; v += a{i};")


def loops(size):
    return repeat(size, "for (uint i = 0; i < uint(v.x); i++) v = v.yzwx * {i}.5 + data[i];")


def unrolled_loops(size):
    return repeat(size, "for (int i = 0; i < 3; i++) v = v.yzwx * {i}.5 + float(i);")


def memory(size):
    return repeat(size, "v.x += data[id * 2 + {j}].y; data[id + {i}].z = v.x;")


def uniforms(size):
    return repeat(size, "v = v.yzwx * table[{i}] + table[{j}].x * table[{i}].y;")


def updates(size):
    return repeat(size, "data[id + 1] += data[id + 2].yzwx * {i}.5;")


def nested_loops(size):
    """Ten statements to a level, since SPIR-V allows no more than 1,023 levels."""
    level = ("for (uint i{i} = 0; i{i} < uint(v.x); i{i}++) {{"
             + " v = v.yzwx * {i}.5 + float(i{i});" * 9)
    return repeat(size // 10 or 1, level) + "}" * (size // 10 or 1)


def nested_wrappers(size):
    """Loops that run once, as macros and inliners leave. Each goes only once those in it have."""
    level = "do {{ if (v.x > {i}.0) break;" + " v = v.yzwx * {i}.5 + 1.0;" * 9
    return repeat(size // 10 or 1, level) + "} while (false);" * (size // 10 or 1)


def hinted_loop(size):
    return f"[[unroll]] for (int i = 0; i < {size}; i++) v = v.yzwx * 1.5 + float(i);"


def array_copies(size):
    return "vec4 a[256];" + repeat(size, "a = rows; v += a[id + {i}];")


def shared_array(size):
    return repeat(size, "common_rows[id + {i}] = v; v += common_rows[uint(v.x) + {j}];")


def pressure(size):
    return (repeat(size, "v.x = fract(v.x * v.y) + {i}.0; float a{i} = v.x;")
            + repeat(size, "v.x = v.x * a{j} + a{i};"))


def sums_in_a_loop(size):
    return (repeat(size, "float a{i} = v.x;") + "for (uint k = 0; k < id; k++) {"
            + repeat(size, "a{i} += data[k].x * a{j};") + "}" + repeat(size, "v.y += a{i};"))


def invariants(size):
    return ("for (uint k = 0; k < id; k++) {"
            + repeat(size, "v += data[(k * 64 + id * {i} + {j} >> 2) & 15];") + "}")


def private_array(size):
    return (f"float a[{size + 64}];" + repeat(size, "a[{i}] = v.x * {i}.5;")
            + repeat(size, "v.y += a[{j}];") + "v.z = a[id];")


def indexed_array(size):
    return (f"vec4 a[{size + 64}];"
            + repeat(size, "a[(id + {i}) & 63] = v; v += a[(id ^ {j}) & 63];"))


SHAPES = {shape.__name__.replace("_", " ").capitalize(): shape for shape in (
    straight_line, calls, branches, branches_with_variables, loops, unrolled_loops, memory,
    uniforms, pressure, private_array, indexed_array, updates, nested_loops,
    nested_wrappers, hinted_loop, array_copies, shared_array, sums_in_a_loop, invariants)}
