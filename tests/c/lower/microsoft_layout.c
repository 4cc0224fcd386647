// `ms_struct`: bit-fields share an object only with those of the same size.
#include <stdio.h>

#define SIZES(...) ({ struct __attribute__((ms_struct)) { __VA_ARGS__ } s; sizeof s * 100 + _Alignof(s); })

int main(void) {
    printf("%zu %zu\n", SIZES(char a : 3; int b : 3; char c;), SIZES(short a : 9; short b : 9; char c : 1;)); // expect: 1204 602
    printf("%zu %zu\n", SIZES(char a; int : 0; char b;), SIZES(char a : 1; long : 0; char b;)); // expect: 201 1608
}
