"""Random loops print the same at -O2 as at -O0: counters of each type near its limits, no trips, strides, overlaps.

To try other seeds: loops_test.py FIRST LAST [OPTIONS]
"""

import os
import random
import subprocess
import sys
from pathlib import Path

FUNCTIONS, CALLS, MOST_TRIPS = 60, 12, 70
INTEGERS = ["char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "unsigned long"]
FLOATS = ["float", "double"]
COUNTERS = {"int": (-2**31, 2**31 - 1), "unsigned": (0, 2**32 - 1), "long": (-2**63, 2**63 - 1),
            "unsigned long": (0, 2**64 - 1), "short": (-2**15, 2**15 - 1), "unsigned char": (0, 255)}

PRELUDE = """
#include <stdio.h>
enum { SIZE = 4096, MIDDLE = 2048 };
static unsigned long seed = 1;
static unsigned long next(void) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return seed >> 11 ^ seed << 40;
}
// Which NaN comes out of two depends on the order of the operands.
static unsigned long float_bits(double value) {
    union { double value; unsigned long bits; } both = {value == value ? value : 99};
    return both.bits ^ both.bits >> 32;
}
#define BITS(value) _Generic(value, float: float_bits(value), double: float_bits(value), default: (unsigned long)value)
#define EACH for (volatile int i = 0; i < SIZE; i++)
#define HASH(array) ({ unsigned long hash = 0; EACH hash = hash * 31 + BITS(array[i]); hash; })
#define FILL(array, value) EACH array[i] = value
"""


def literal(value, type_name):
    return f"({type_name}){value % 2**64}UL"


class Function:
    """`f(a, b, c, from, to, k, x)`. Its arithmetic is defined for all data, and its indexes stay within the arrays."""

    def __init__(self, rng, name):
        self.rng, self.name = rng, name
        self.is_float = rng.random() < 0.3
        kinds = FLOATS if self.is_float else INTEGERS
        self.types = [rng.choice(kinds)] * 3
        if rng.random() < 0.4:
            self.types = [rng.choice(kinds + ["int", "short"] * self.is_float) for _ in range(3)]
            self.types[0] = rng.choice(kinds)
        self.is_plain = rng.random() < 0.6  # so it is likely to run in vectors
        self.counter = rng.choice(["int"] * (12 if self.is_plain else 4) + ["unsigned long"] * 2 + list(COUNTERS))
        self.step = rng.choice([1, 1, 1, 1, 1, -1] + [-1, -1, 2, 3, 4, -2, -5] * (not self.is_plain))
        self.test = rng.choice(["<", "<", "<=", "!="] if self.step > 0 else [">", ">=", "!="])
        self.is_at_limit = rng.random() < (0.1 if self.is_plain else 0.4)
        self.fixed = self.bounds() if rng.random() < 0.25 else None
        self.sum_type = rng.choice(FLOATS if self.is_float else ["unsigned", "unsigned long", "unsigned short"])

    def bounds(self):
        """The counter never passes a limit of its type, even in the step after the last round."""
        rng, (low, high), size = self.rng, COUNTERS[self.counter], abs(self.step)
        trips = rng.choice([0, 1, 2, 3, 4, 8, 16, 32, rng.randrange(MOST_TRIPS), rng.randrange(MOST_TRIPS)])
        trips = min(trips, 200 // size)
        span = trips * size
        least = rng.choice([0, 0, 0, 1, 3]) + (size if self.step < 0 else 0)
        if self.is_at_limit:
            places = [low, high - span, low + 1, (low + high) // 2 - span // 2]
            least = rng.choice(places + [2**31 - 5, 2**32 - 5] * (high > 2**33))
        start, end = (least, least + span) if self.step > 0 else (least + span, least)
        back = 0 if self.test == "!=" else rng.randrange(size) + (self.test in ("<=", ">="))
        bound = end - back if self.step > 0 else end + back
        return (start, bound) if low <= bound <= high else self.bounds()

    def index(self):
        rng = self.rng
        long_form = "(long)(i - from)" if "long" in self.counter else "(long)i - (long)from"
        i = rng.choice(["(int)(i - from)", long_form])
        i = f"({i})" if self.is_at_limit else "i"
        is_signed = self.is_at_limit or "unsigned" not in self.counter
        forms = [i] * 6 + [f"{i} + 1", f"{i} + 5", f"k + {i}"] + [f"{i} - 1", f"{i} - k"] * is_signed
        if not self.is_plain:
            forms += [f"2 * {i}", f"{i} * k", f"3 * {i} + k", f"({i} + 1) * k", "k", "k", "0", "j", f"300 - {i}"]
        return rng.choice(forms)

    def value(self, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.25:
            leaves = [f"{rng.choice('abbcc')}[{self.index()}]"] * 6 + ["x", str(rng.choice([0, 1, 3, 200, 70000]))]
            return rng.choice(leaves + ["(unsigned char)i", "i"][:2 - self.is_at_limit])
        left, right = self.value(depth - 1), self.value(depth - 1)
        if rng.random() < 0.15:
            test = f"{left} {rng.choice(['<', '>', '<=', '>=', '==', '!='])} {right}"
            return rng.choice([f"({test} ? {left} : {right})", f"({test} ? {self.value(0)} : 7)", f"({test})"])
        if self.is_float:
            kind = rng.choice(FLOATS + [self.types[0]] * 4)
            return rng.choice([f"(({kind}){left} {rng.choice('+-*')} {right})"] * 5 +
                              [f"(({kind}){left} / 3)", f"(-({kind}){left})", f"__builtin_fabs({left})"])
        wide = "unsigned long" if any("long" in name for name in self.types) else "unsigned"
        return rng.choice([f"(({wide}){left} {rng.choice('++--**&|^')} {right})"] * 6 + [
            f"({left} >> {rng.randrange(1, 12)})", f"(({wide}){left} << {rng.choice(['1', '3', '9', 'k'])})",
            f"({rng.choice(INTEGERS)}){left}", f"(~{left})", f"(0U - {left})", f"({left} / (k + 1))"])

    def statement(self):
        rng = self.rng
        value, target = self.value(rng.randrange(3)), f"a[{self.index()}]"
        update = f"{target} += {value};" if self.is_float else f"{target} ^= {value};"
        forms = [f"{target} = {value};"] * 4 + [
            update, f"sum += {value};", f"sum += {value};", f"{target} = {rng.choice('0x')};",
            f"{target} = b[{self.index()}];",
            f"{{ {self.types[1]} v = b[{self.index()}]; best = v {rng.choice('<>')} best ? v : best; }}"]
        if not self.is_plain:
            forms += [f"if (b[{self.index()}] > x) {rng.choice(forms)}", f"if (c[{self.index()}] == x) break;",
                      f"if (c[{self.index()}] < x) continue;", f"last = {value};", ";", "*p++ = x;",
                      f"for (int m = 0; m < {rng.choice('1234k')}; m++) a[m + {self.index()}] = b[m];",
                      "if (k) sum += 100 / k;"]
        return rng.choice(forms)

    def definition(self):
        rng, (a, b, c) = self.rng, self.types
        body = " ".join(self.statement() for _ in range(rng.choice([1, 1, 1, 2, 2, 3])))
        test, step = f"i {self.test} to", f"i += {self.step}, j += 2"
        loop = rng.choice([f"for (; {test}; {step}) {{ {body} }}"] * 4 +
                          [f"if ({test}) do {{ {body} }} while ({step}, {test});",
                           f"for (int r = 0; r < 2; r++) for (i = from, j = r; {test}; {step}) {{ {body} }}"])
        fixed = "from = {}, to = {};".format(*(literal(n, self.counter) for n in self.fixed)) if self.fixed else ""
        counted = rng.choice(["0", "i", "j", "(p - a)"])
        return f"""__attribute__((noinline)) void {self.name}({a} *a, {b} *b, {c} *c, {self.counter} from,
                {self.counter} to, int k, {a} x) {{
            {fixed} {self.counter} i = from; int j = 0; {a} *p = a - 900;
            {self.sum_type} sum = 5, last = 0; {b} best = 0;
            {loop}
            printf("{self.name} %lx %lx %lx %lx", BITS(sum), BITS(best), BITS(last), (long){counted});
        }}"""

    def calls(self):
        rng, lines = self.rng, []
        arrays = [f"{name.replace(' ', '_')}s" for name in self.types]
        for array, name in dict(zip(arrays, self.types)).items():
            is_small = self.is_float or rng.random() < 0.3
            lines.append(f"FILL({array}, ({name})({'next() % 16' if is_small else 'next()'}));")
        for _ in range(CALLS):
            places = [f"{array} + MIDDLE + {rng.choice([0, 0, 1, -1, 2, 3, -4, 7, 15, 16, 33, 500, -500])}"
                      for array in arrays]
            bounds = ", ".join(literal(n, self.counter) for n in self.bounds())
            lines.append(f"{self.name}({', '.join(places)}, {bounds}, {rng.randrange(5)}, {rng.randrange(16)});")
            lines.append(f'printf(" %lx\\n", HASH({arrays[0]}));')
        return "\n".join(lines)


def program(seed):
    rng = random.Random(seed)
    functions = [Function(rng, f"f{number}") for number in range(FUNCTIONS)]
    arrays = [f"static {name} {name.replace(' ', '_')}s[SIZE];" for name in INTEGERS + FLOATS]
    parts = [f"{each.definition()}\nvoid try_{each.name}(void) {{ {each.calls()} }}" for each in functions]
    return "\n".join([PRELUDE, *arrays, *parts, "int main(void) {", *(f"try_{f.name}();" for f in functions), "}"])


def output(options):
    subprocess.run([os.environ["CC"], "-w", "-fno-strict-aliasing", *options, "loops.c", "-o", "loops"], check=True)
    return subprocess.run(["./loops"], check=True, capture_output=True, text=True, timeout=20).stdout.splitlines()


def main():
    first, last = map(int, sys.argv[1:3]) if len(sys.argv) > 2 else (1, 6)
    has_avx2 = " avx2 " in Path("/proc/cpuinfo").read_text()
    for seed in range(first, last + 1):
        Path("loops.c").write_text(program(seed))
        expected = output(["-O0"])
        assert len(expected) == FUNCTIONS * CALLS
        variants = [["-O2"], ["-O3", "-mavx2" if has_avx2 else "-msse2"], ["-O2", "-fwrapv"]]
        for options in [sys.argv[3:]] if sys.argv[3:] else [variants[seed % len(variants)]]:
            for ours, right in zip(output([*options]), expected, strict=True):
                assert ours == right, f"seed {seed} with {' '.join(options)} prints '{ours}', and not '{right}'"


if __name__ == "__main__":
    main()
