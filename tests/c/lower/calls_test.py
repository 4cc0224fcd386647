"""Random structures travel between our code and gcc's, as arguments, results and variadic arguments, in both
calling conventions."""

import os
import random
import subprocess
from pathlib import Path

SCALARS = ["char", "unsigned short", "int", "long", "float", "double", "float", "double", "long double", "__int128",
           "_Complex float", "_Complex double", "_Float128"]
rng = random.Random(7)
types = []  # each is a name, and the paths of its scalars
header = ["#include <stdarg.h>", "#include <stdlib.h>"]

# Short vectors, of which those with one floating lane travel in memory, and structures with nothing in them.
ODD = [("struct Empty", []), ("struct NoElements", [])]
header += ["struct Empty {};", "struct NoElements { int none[0]; };"]
for lane, size, count in [("float", 4, 1), ("double", 8, 1), ("long double", 16, 1), ("_Float128", 16, 1),
                          ("float", 4, 2), ("double", 8, 2), ("char", 1, 1), ("short", 2, 2), ("int", 4, 1),
                          ("long", 8, 1)]:
    header.append(f"typedef {lane} V{len(ODD)} __attribute__((vector_size({size * count})));")
    ODD.append((f"V{len(ODD)}", [f"[{index}]" for index in range(count)]))


def add_record(choices=None):
    keyword = rng.choice(["struct"] * 4 + ["union"])
    members, paths = [], []
    for index in range(rng.randint(1, 3)):
        name, inner = rng.choice(types) if types and rng.random() < 0.2 else (rng.choice(SCALARS), [""])
        name, inner = rng.choice(choices) if choices else (name, inner)
        shape, elements = rng.choice([("", [""])] * 4 + [("[2]", ["[0]", "[1]"])])
        if name == "int" and not shape and rng.random() < 0.5:
            shape = ": 9"
        members.append(f"{name} m{index}{shape};")
        if keyword == "struct" or not paths:
            paths += [f".m{index}{element}{path}" for element in elements for path in inner]
    name = f"{keyword} T{len(types)}"
    header.append(f"{name} {{ {' '.join(members)} }} {'__attribute__((packed))' * (rng.random() < 0.1)};")
    types.append((name, paths))


def each_scalar(form, variable, paths, salt):
    return " ".join(form.format(f"{variable}{path}", (salt + index) % 100) for index, path in enumerate(paths))


for _ in range(60):
    add_record()
types += ODD * 3
for _ in range(40):
    add_record(ODD + [("float", [""]), ("int", [""])])
types += [(name, [""]) for name in ["int", "long", "double", "long double", "__int128"] * 6]

STORE, CHECK = "{} = {};", "if ({} != {}) abort();"
callees, callers = [], []
for number in range(450):
    result, *parameters = rng.choices(types, k=rng.randint(2, 11))
    named = rng.choice([len(parameters), rng.randint(1, len(parameters))])
    listed = [f"{name} a{i}" for i, (name, _) in enumerate(parameters[:named])] + ["..."] * (named < len(parameters))
    is_microsoft = number % 3 == 0
    if is_microsoft:  # gcc's va_arg takes what was passed by address for the value itself
        parameters[named:] = [(rng.choice(["int", "long", "double"]), [""]) for _ in parameters[named:]]
    signature = f"{'__attribute__((ms_abi)) ' * is_microsoft}{result[0]} f{number}({', '.join(listed)})"
    start = "__builtin_ms_va_list list; __builtin_ms_va_start" if is_microsoft else "va_list list; va_start"
    header.append(signature + ";")
    rest = " ".join(f"{name} a{i} = va_arg(list, {name});" for i, (name, _) in enumerate(parameters) if i >= named)
    callees.append(f"{signature} {{ {f'{start}(list, a{named - 1});' * bool(rest)} {rest}")
    callers.append("{")
    for i, (name, paths) in enumerate(parameters):
        callees.append(each_scalar(CHECK, f"a{i}", paths, number + 7 * i))
        callers.append(f"{name} a{i}; " + each_scalar(STORE, f"a{i}", paths, number + 7 * i))
    callees.append(f"{result[0]} r; {each_scalar(STORE, 'r', result[1], number)} return r; }}")
    callers.append(f"{result[0]} r = f{number}({', '.join(f'a{i}' for i in range(len(parameters)))});")
    callers.append(each_scalar(CHECK, "r", result[1], number) + "}")

Path("callee.c").write_text("\n".join(header + callees))
Path("caller.c").write_text("\n".join([*header, "int main(void) {", *callers, "}"]))
for ours, theirs in ("callee", "caller"), ("caller", "callee"):
    subprocess.run(["gcc", "-w", "-Wno-psabi", "-Wno-packed-bitfield-compat", "-c", f"{theirs}.c"], check=True)
    subprocess.run([os.environ["CC"], f"{ours}.c", f"{theirs}.o", "-o", ours], check=True)
    subprocess.run([f"./{ours}"], check=True)
