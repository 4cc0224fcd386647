"""Random functions that are nearly all control flow must print the same when optimized as when not.

They have what Csmith's lack: flags that are set and tested again, chains of tests on one value, switches, and jumps
into loops. Given a number, this tries that many programs.
"""

import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

VARIABLES = {"a": "int", "b": "int", "c": "unsigned", "d": "long", "e": "unsigned long", "f": "unsigned char"}
EDGES = ["2147483647", "(-2147483647 - 1)", "4294967295u", "9223372036854775807", "-1", "63", "64", "255"]
LABELS = 3
FUNCTIONS = 40

PRELUDE = """
#include <stdio.h>
static unsigned long sum;
static int cell;
int pair[] = {3, 64};
__attribute__((noinline)) static void note(unsigned long x) { sum = sum * 1000003 + x; }
static const long inputs[] = {0, 1, 2, 3, 5, 8, 11, 40, 63, 64, -1, -2, 2147483647, -2147483648, 4294967297};
static void try(int number, long (*function)(long, long)) {
    for (int i = 0; i < 15 * 15; i++)
        note(function(inputs[i / 15], inputs[i % 15]));
    printf("f%d %lx\\n", number, sum);
    sum = cell = 0;
}
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = []
        self.free_labels = []

    def pick(self, *makers):
        return self.random.choice(makers)()

    def variable(self):
        return self.random.choice(self.names)

    def constant(self):
        return self.random.choice(EDGES) if self.random.random() < 0.1 else str(self.random.randrange(-1, 9))

    def value(self):
        return self.pick(
            self.constant,
            self.constant,
            self.variable,
            lambda: f"{self.variable()} {self.random.choice('+-^&')} {self.pick(self.constant, self.variable)}",
            lambda: f"({self.condition(1)})",
            lambda: f"({self.condition(0)} ? {self.variable()} : {self.pick(self.constant, self.variable)})",
            lambda: "cell",
            lambda: f"({self.condition(0)} ? pair[0] : pair[1])",
        )

    def comparison(self, left):
        operator = self.random.choice(["==", "==", "!=", "<", "<=", ">", ">="])
        return f"{left} {operator} {self.pick(self.constant, self.constant, self.variable)}"

    def one_of(self, subject, count):
        return " || ".join(f"{subject} == {self.constant()}" for _ in range(count))

    def condition(self, depth):
        subject, joint = self.variable(), self.random.choice([" && ", " || "])
        if not depth:
            return self.pick(lambda: subject, lambda: self.comparison(subject), lambda: self.comparison(subject))
        return self.pick(
            lambda: self.condition(0),
            lambda: self.condition(0),
            lambda: f"!({self.condition(depth - 1)})",
            lambda: f"({self.condition(depth - 1)}){joint}({self.condition(depth - 1)})",
            lambda: joint.join(self.comparison(subject) for _ in range(self.random.randint(2, 3))),
            lambda: joint.join(self.comparison(f"({subject} & {self.constant()})") for _ in range(2)),
            lambda: joint.join(f"{self.random.choice(['', '!'])}({subject} & {self.constant()})" for _ in range(2)),
            lambda: self.one_of(subject, self.random.randint(2, 5)),
            lambda: f"__builtin_expect(!!({self.condition(depth - 1)}), {self.random.randrange(2)})",
        )

    def switch(self, depth):
        cases = [f"case {number}" for number in self.random.sample(range(-1, 12), self.random.randint(1, 8))]
        cases.insert(self.random.randrange(len(cases)), "default")
        bodies = [self.pick(lambda: ";", lambda: self.block(depth) + " break;") for _ in cases]
        return f"switch ({self.variable()}) {{ {' '.join(f'{c}: {b}' for c, b in zip(cases, bodies))} }}"

    def table(self):
        start, step, target = self.random.randrange(-3, 5), self.random.randrange(-2, 4), self.variable()
        numbers = [n for n in range(start, start + self.random.randint(3, 12)) if self.random.random() < 0.9]
        results = self.pick(lambda: [n * step for n in numbers], lambda: [self.constant() for _ in numbers])
        cases = "".join(f"case {number}: {target} = {result}; break; " for number, result in zip(numbers, results))
        return f"switch ({self.variable()}) {{ {cases} default: {target} = {self.value()}; }}"

    def chain(self):
        subject = self.variable()
        numbers = self.random.sample(range(-1, 14), self.random.randint(3, 8))
        return " else ".join(f"if ({subject} == {number}) {self.block(0)}" for number in numbers)

    def label(self):
        return f"l{self.free_labels.pop()}:;" if self.free_labels else ";"

    def statement(self, depth):
        if not depth or self.random.random() < 0.3:
            return self.pick(
                lambda: f"{self.variable()} = {self.value()};",
                lambda: f"{self.variable()} = {self.value()};",
                lambda: f"{self.variable()} = {self.constant()};",
                lambda: f"cell = {self.value()};",
                lambda: f"note({self.value()});",
            )
        return self.pick(
            lambda: f"if ({self.condition(2)}) {self.block(depth - 1)}",
            lambda: f"if ({self.condition(0)}) {self.block(depth - 1)}",
            lambda: f"if ({self.condition(1)}) {self.block(depth - 1)} else {self.block(depth - 1)}",
            lambda: f"while ({self.condition(0)}) {{ {self.block(depth - 1)} if (--fuel < 0) break; }}",
            lambda: f"if (({self.condition(1)}) && --fuel > 0) goto l{self.random.randrange(LABELS)};",
            lambda: self.switch(depth // 2),
            self.chain,
            self.table,
            self.label,
        )

    def block(self, depth):
        return "{ " + "\n".join(self.statement(depth) for _ in range(self.random.randint(1, depth + 1))) + " }"

    def function(self, number):
        self.names = self.random.sample(sorted(VARIABLES), self.random.randint(2, 4))
        self.free_labels = list(range(LABELS))
        declared = " ".join(f"{VARIABLES[name]} {name} = {'xy'[i % 2]};" for i, name in enumerate(self.names))
        body = self.block(3) + self.block(2) + "".join(self.label() for _ in range(LABELS))
        noted = "".join(f"note({name});" for name in self.names[1:])
        end = self.pick(self.table, lambda: f"if ({self.condition(1)}) return {self.value()};")
        whole = f"int fuel = 9; {declared}\n{body} {noted} note(cell); {end} return {self.value()};"
        return f"long f{number}(long x, long y) {{ {whole} }}\n"

    def program(self):
        calls = "".join(f"try({number}, f{number});" for number in range(FUNCTIONS))
        return PRELUDE + "".join(map(self.function, range(FUNCTIONS))) + f"int main(void) {{ {calls} }}\n"


def printed_with(*options):
    subprocess.run([*shlex.split(os.environ["CC"]), "-w", "-fwrapv", *options, "flow.c", "-o", "flow"], check=True)
    return subprocess.run(["./flow"], check=True, capture_output=True, text=True, timeout=20).stdout.splitlines()


def main():
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 10):
        Path("flow.c").write_text(Writer(seed).program())
        plain, optimized = printed_with(), printed_with("-O2")
        assert len(plain) == FUNCTIONS
        assert plain == optimized, f"seed {seed}: {sorted(set(plain) - set(optimized))}"


main()
