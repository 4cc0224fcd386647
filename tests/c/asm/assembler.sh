# Options reach the assembler, its errors name the statement, and -S shows every text in order.
mkdir folder
printf 'text' >folder/data
cat >main.c <<'END'
#include <stdio.h>
asm(".section .rodata; blob: .incbin \"data\"; .byte 0; .text; .macro set_to value, reg; mov $\\value, \\reg; .endm");
extern char blob[];
int main(void) {
    int n;
    asm("set_to GIVEN, %0" : "=r"(n));
    printf("%s %d\n", blob, n);
}
END
$CC -Ifolder -Wa,--defsym,GIVEN=7 main.c -o direct && ./direct
# expect: text 7
$CC -g -S main.c && gcc -Ifolder -Wa,--defsym,GIVEN=8 main.s -o listed && ./listed
# expect: text 8

printf 'void f(void) {\n    asm("nop");\n    asm("frobnicate");\n}\n' >bad.c
$CC -c bad.c 2>&1 | grep -c '^bad.c:3:5: error: .*frobnicate'
# expect: 1

# So many templates that the encoder moves to a new block at one of them.
{
    echo 'int main(void) { int n = 0; for (int i = 0; i < 2; i++) {'
    yes 'asm("inc %0" : "+r"(n));' | head -n 70000
    printf '%s\n' '} __builtin_printf("%d\n", n); }'
} >many.c
$CC many.c -o many && ./many
# expect: 140000
