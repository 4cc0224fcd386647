"""Programs that are large in one direction, as generated code is. The tests run them; `make bench` times them."""

from collections.abc import Iterator
from dataclasses import dataclass

MAIN = ['int printf(const char *, ...);', 'long total(void);', 'int main(void) { printf("%ld\\n", total()); }']


def value(index: int) -> int:
    return (index * 89 + 7) % 251


def expected_output(size: int) -> str:
    return f"{sum((index + 1) * value(index) for index in range(size))}\n"


@dataclass
class Shape:
    """In `lines`, @N is the size. A line that starts with * is repeated N times, with @I for the index, @V for
    its value and @X for that in hexadecimal. total() returns the sum of (index + 1) * value."""

    size: int  # more than people usually bring
    lines: list[str]

    def expand(self, size: int) -> Iterator[str]:
        for line in MAIN + self.lines:
            if line.startswith("*"):
                form = line[1:].replace("@I", "%(i)d").replace("@V", "%(v)d").replace("@X", "%(v)02x") + "\n"
                yield from (form % {"i": index, "v": value(index)} for index in range(size))
            else:
                yield line.replace("@N", str(size)) + "\n"

    def source(self, size: int) -> str:
        return "".join(self.expand(size))


def summed(item: str) -> str:
    return f"long total(void) {{ long s = 0; for (int i = 0; i < @N; i++) s += (i + 1L) * {item}; return s; }}"


SHAPES = {
    "switch": Shape(30_000, [
        "int item(int key) { int r = 0; switch (key) {", "*case @I * 3: r = @V; break;", "} return r; }",
        summed("item(i * 3)")]),
    "byte-array": Shape(3_000_000, ["const unsigned char blob[] = {", "*0x@X,", "};", summed("blob[i]")]),
    "long-function": Shape(15_000, [
        "volatile int one = 1;", "long total(void) { long s = 0;",
        "*long v@I = one * @V; if (v@I & 1) s += v@I; else if (one) s += v@I; else goto end;",
        "*s += @I * v@I;", "end: return s; }"]),
    "else-if": Shape(10_000, [
        "int item(int key) { int r; if (key < 0) r = 0;", "*else if (key == @I) r = @V;", "else r = 0; return r; }",
        summed("item(i)")]),
    "sum-chain": Shape(30_000, [
        "long v[] = {", "*@V,", "};", "long total(void) { return 0", "*+ (@I + 1) * v[@I]", "; }"]),
    "functions": Shape(20_000, [
        "*static int f@I(int x) { return x + @V; }", "int (*table[])(int) = {", "*f@I,", "};", summed("table[i](0)")]),
    "globals": Shape(100_000, ["*int g@I = @V;", "int *table[] = {", "*&g@I,", "};", summed("*table[i]")]),
    "enum": Shape(100_000, [
        "enum code {", "*CODE_@I,", "};", "int table[] = {", "*[CODE_@I] = @V,", "};", summed("table[i]")]),
    "struct": Shape(20_000, [
        "struct wide {", "*int m@I;", "} w = {", "*.m@I = @V,", "};",
        "long total(void) { long s = 0;", "*s += (@I + 1L) * w.m@I;", "return s; }"]),
    "x-macro": Shape(40_000, [
        "#define LIST(X) \\", "*X(op@I, @V) \\", "", "#define JOIN_(a, b) a##b", "#define JOIN(a, b) JOIN_(a, b)",
        "#define ID(name, v) JOIN(ID_, name),", "#define ROW(name, ...) [JOIN(ID_, name)] = {#name, __VA_ARGS__},",
        "enum { LIST(ID) };", "struct { const char *name; int v; } table[] = { LIST(ROW) };", summed("table[i].v")]),
    "strings": Shape(200_000, [
        "const unsigned char text[] =", '*"\\x@X" "generated line\\n"', ";", summed("text[i * 16]")]),
}
