# -S names its output as gcc does, and its text reads as one would write it.
cat >sample.c <<'END'
int puts(const char *);
int answer = 42;
long blank[100];
const char *greeting = "say \"hi\"\n";
int main(void) { return puts(greeting); }
END
$CC -S sample.c
tr '\t' ' ' <sample.s | grep -e 42 -e 800 -e string -e greeting'[:(]' -e call
# expect:  movq greeting(%rip), %rdi
# expect:  call puts@PLT
# expect:  .long 42
# expect: greeting:
# expect:  .string "say \"hi\"\n"
# expect:  .size blank, 800
# expect:  .zero 800
$CC -S -c sample.c -o - | cmp - sample.s

printf 'int odd __asm__("two\\n.abort");\n' >odd.c
$CC -S odd.c 2>&1 | grep -o "the symbol.*" # expect: the symbol that starts with 'two' has a control character, which assembly text cannot spell
test ! -e odd.s
