"""Random functions that are nearly all memory accesses must print the same when optimized as when not.

They mix structs, unions, bytes at any offset, volatile accesses and the routines of <string.h>, on locals that escape
or not, on globals, and through pointers that are often equal. Odd seeds also pun through casts, and are compiled with
-fno-strict-aliasing. Given a number, this tries that many programs.
"""

import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

FUNCTIONS = 40
SIZE = 48  # of a Record, which has no padding
FIELDS = ["a", "b", "in.x", "in.y", "in.c[0]", "in.c[1]", "d", "u.whole", "u.pair.x", "u.pair.y", "u.halves[1]"]
FIELDS += ["u.bytes[0]", "u.bytes[5]", "low", "high", "list[0]", "list[2]"]
INTS = ["a", "b", "in.x", "list[0]", "list[1]"]
WIDTHS = {"signed char": 1, "unsigned char": 1, "short": 2, "unsigned short": 2, "int": 4, "long": 8}
FLOATS = {"float": 4, "double": 8}

PRELUDE = """
#include <stdio.h>
#include <string.h>
#define OPAQUE __attribute__((noipa)) static
#define LOOSE(type, pointer) (*({ typedef type __attribute__((may_alias)) Loose; (Loose *)(pointer); }))
typedef struct { int x; short y; signed char c[2]; } Inner;
typedef union { long whole; double real; float reals[2]; Inner pair; short halves[4]; unsigned char bytes[8]; } Mixed;
typedef struct { int a, b; Inner in; double d; Mixed u; int low : 5; unsigned high : 27; int list[3]; } Record;
_Static_assert(sizeof(Record) == 48, "no padding");
static unsigned long sum;
static Record hidden, *kept;
Record shown, others[2];
OPAQUE void note(unsigned long x) { sum = sum * 1000003 + x; }
OPAQUE void show(const void *p, int size) { while (size--) note(((const unsigned char *)p)[size]); }
OPAQUE void keep(Record *p) { kept = p; }
OPAQUE void poke(int x) { kept->a += x, kept->u.halves[1] ^= x, shown.b++; }
OPAQUE Record passed(Record r) { r.b += r.in.y; return r; }
__attribute__((pure, noinline)) static int peek(void) { return kept->a + shown.list[0]; }
static inline Inner turned(Inner i) { return (Inner){i.y, i.c[0], {i.c[1], i.x}}; }
static inline Record changed(Record r, int x) { r.a = x; return r; }
static inline void add(int *p, int x) { *p += x; }
static inline void swap(Inner *p, Inner *q) { Inner t = *p; *p = *q; *q = t; }
static inline void own(int *restrict p, const int *restrict q) { *p += *q; *p ^= *q + 1; }
static void try(int number, void (*function)(Record *, Record *, int *, int)) {
    Record *choices[] = {&shown, others, others + 1};
    for (int i = 0; i < 3 * 3 * 3 * 4; i++) {
        for (int j = 0; j < 3; j++)
            *choices[j] = (Record){i, j, {3, -4, {5, -6}}, 7, {0x8899aabbccddeeff}, -9, 10, {11, 12, 13}};
        kept = others;
        function(choices[i % 3], choices[i / 3 % 3], i & 1 ? &choices[i / 9 % 3]->a : choices[i / 9 % 3]->list, i / 27);
        show(&shown, sizeof shown), show(others, sizeof others);
    }
    printf("f%d %lx\\n", number, sum);
    sum = 0;
}
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.puns = seed % 2
        self.records, self.fields = [], []

    def pick(self, *makers):
        return self.random.choice(makers)()

    def record(self):
        return self.random.choice(self.records)

    def field(self):
        return f"{self.record()}.{self.random.choice(self.fields)}"

    def bytes(self, size, record=None):
        """Not those of `d`, which must stay a small number."""
        start, end = self.random.choice([(0, 16), (24, SIZE)] if size <= 16 else [(24, SIZE)])
        offset = self.random.randint(start, end - size)
        return f"(char *)&{record or self.record()} + {offset & -4 if self.random.random() < 0.6 else offset}"

    def punned(self, kind, size):
        address = self.bytes(size)
        return f"(*({kind} *)({address}))" if self.puns else f"LOOSE({kind}, {address})"

    def place(self):
        if self.random.random() < 0.6:
            return self.field()
        return self.pick(
            lambda: self.punned(*self.random.choice(sorted(WIDTHS.items()))),
            lambda: self.punned(*self.random.choice(sorted(WIDTHS.items()))),
            lambda: "*n",
            lambda: "t",
            lambda: f"{self.record()}.{self.random.choice(['list[x % 3]', 'u.bytes[x]', 'u.halves[x]'])}",
            lambda: f"(*(x & 1 ? &{self.record()} : &{self.record()})).a",
            lambda: f"(*(volatile int *)&{self.record()}.{self.random.choice(INTS)})",
        )

    def load(self):
        return f"(long){self.place()}"

    def value(self):
        made = self.pick(self.load, self.load, lambda: "x", lambda: str(self.random.randrange(-2, 300)), lambda: "0")
        return self.pick(lambda: made, lambda: made, lambda: f"({made} + {self.load()})", lambda: f"{made} * 77777")

    def assignment(self):
        place = self.place()
        if place.endswith(".d"):
            return f"{place} = (short)({self.value()});"
        return f"{place} {self.random.choice(['=', '=', '=', '+=', '^='])} {self.value()};"

    def routine(self):
        size = self.random.choice([0, 1, 2, 3, 4, 4, 6, 8, 8, 12, 16, 19, 24])
        count = self.pick(lambda: size, lambda: size, lambda: size, lambda: f"{size} >> x")
        apart = self.random.sample(["r", "s", "hidden"], 2)
        return self.pick(
            lambda: f"memmove({self.bytes(size)}, {self.bytes(size)}, {count});",
            lambda: f"memcpy({self.bytes(size, apart[0])}, {self.bytes(size, apart[1])}, {count});",
            lambda: f"memcpy({self.bytes(size, 's')}, {self.bytes(size, '(*p)')}, {count});",
            lambda: f"memset({self.bytes(size)}, {self.value()}, {count});",
            lambda: f"t += memcmp({self.bytes(size)}, {self.bytes(size)}, {count}) {self.random.choice('<>')} 0;",
            lambda: f"t += !memcmp({self.bytes(size)}, {self.bytes(size)}, {count});",
        )

    def copy(self):
        kind, size = self.random.choice(sorted(FLOATS.items()))
        return self.pick(
            lambda: f"{self.record()} = {self.record()};",
            lambda: f"{self.record()}.u = {self.record()}.u;",
            lambda: f"{self.record()}.u = {self.value()} & 1 ? {self.record()}.u : {self.record()}.u;",
            lambda: f"{self.record()}.in = {self.record()}.u.pair;",
            lambda: f"{self.record()}.u.pair = turned({self.record()}.in);",
            lambda: f"{self.record()} = changed({self.record()}, {self.value()});",
            lambda: f"{self.record()} = (Record){{.b = {self.value()}}};",
            lambda: f"{self.record()}.u.{self.random.choice(['real', 'reals[0]', 'reals[1]'])} = {self.value()};",
            lambda: f"{self.punned(kind, size)} = {self.value()};",
            lambda: f"swap(&{self.record()}.in, &{self.record()}.in);",
            lambda: f"add(&{self.record()}.{self.random.choice(INTS)}, {self.value()});",
            lambda: f"own(&{self.record()}.b, {self.random.choice(['n', '&p->a', '&r.a'])});",
            lambda: f"{{ Mixed m = {self.record()}.u; m.halves[2] = {self.value()}; {self.record()}.u = m; }}",
        )

    def call(self):
        return self.pick(
            lambda: f"note({self.value()});",
            lambda: "poke(x);",
            lambda: "t += peek();",
            lambda: f"keep(&{self.random.choice(['r', 'shown', '*p'])});",
            lambda: f"{{ Record given = passed({self.record()}); {self.record()} = given; }}",
        )

    def statement(self, depth):
        if not depth or self.random.random() < 0.75:
            return self.pick(
                *[self.assignment] * 5,
                *[lambda: f"t = t * 31 + {self.load()};"] * 4,
                *[self.copy] * 2,
                self.routine,
                self.call,
            )
        return self.pick(
            lambda: f"if ({self.value()} & 1) {self.block(depth - 1)}",
            lambda: f"if (x & {self.random.randint(1, 3)}) {self.block(depth - 1)} else {self.block(depth - 1)}",
            lambda: f"for (int i = 0; i < {self.random.choice(['x', '2', '11'])}; i++) {self.block(depth - 1)}",
            lambda: f"for (int i = 0; i < x; i++) {{ {self.block(depth - 1)} Record *o = p; p = q; q = o; }}",
            lambda: f"if (({self.value()} & 7) == 3) {{ note(t); return; }}",
        )

    def block(self, depth):
        return "{ " + "\n".join(self.statement(depth) for _ in range(self.random.randint(1, 3 + 3 * depth))) + " }"

    def function(self, number):
        self.records = self.random.sample(["r", "s", "(*p)", "(*q)", "shown", "hidden"], self.random.randint(1, 4))
        self.fields = self.random.sample(FIELDS, self.random.randint(2, 5))
        body = f"Record r = *p, s = {{x}}; long t = 0;\n{self.block(2)} {self.block(1)}"
        end = "".join(f"note({self.load()});" for _ in range(self.random.randrange(3)))
        return f"void f{number}(Record *p, Record *q, int *n, int x) {{ {body} note(t); {end} }}\n"

    def program(self):
        calls = "".join(f"try({number}, f{number});" for number in range(FUNCTIONS))
        return PRELUDE + "".join(map(self.function, range(FUNCTIONS))) + f"int main(void) {{ {calls} }}\n"


def printed_with(*options):
    compiler = shlex.split(os.environ["CC"])
    subprocess.run([*compiler, "-w", "-fwrapv", *options, "memory.c", "-o", "memory"], check=True)
    return subprocess.run(["./memory"], check=True, capture_output=True, text=True, timeout=20).stdout.splitlines()


def main():
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 10):
        writer = Writer(seed)
        Path("memory.c").write_text(writer.program())
        plain, optimized = printed_with(), printed_with("-O2", *["-fno-strict-aliasing"] * writer.puns)
        assert len(plain) == FUNCTIONS
        assert plain == optimized, f"seed {seed}: {sorted(set(plain) - set(optimized))}"


main()
