// Names and texts that would mean something else in assembly, were they not quoted.
#include <stdio.h>

int $dollar = 1, rax = 2, größe = 3;
int spaced __asm__("two words") = 4;
int quoted __asm__("a\"b@c") = 5;
int statement __asm__("x; .abort # y") = 6;
int digit __asm__("1st") = 7;
int *pointers[] = {&$dollar, &spaced + 1, &quoted, &statement, &digit};
__attribute__((section("odd, \"section\"; .abort"))) int placed = 8;
const char text[] = "quote \" backslash \\ newline \n.abort\n tab \t \0011 \377 # ; /* */";
const char unterminated[5] = "hello";

int operator(int) __asm__("operator+(int, int)");
int operator(int x) { return x + placed; }
static int $static(void) { return $dollar; }

int main(void) {
    printf("%d %d %d %d %d %d %d\n", $static(), rax, größe, spaced, quoted, statement, digit);
    printf("%d %d %s %.5s\n", *pointers[2], operator(1), text, unterminated);
}
