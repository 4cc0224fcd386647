// The types and values of constants and strings (C17 6.4.4, 6.4.5).
#include <stdio.h>

int main(void) {
    printf("%zu %zu %d %d\n", sizeof 2147483648, sizeof 0x80000000, -0x80000000 < 0, -2147483648 < 0); // expect: 8 4 0 1
    printf("%d %d %d %d\n", '\377', L'\xffff', 010, 0b101); // expect: -1 65535 8 5
    printf("%a %a %La\n", 0x1.8p1, (double)0.1f, 0.1L); // expect: 0x1.8p+1 0x1.99999ap-4 0xc.ccccccccccccccdp-7
    printf("%zu %zu %zu %zu\n", sizeof "é", sizeof u"😀", sizeof U"a" "b", sizeof "a\0b"); // expect: 3 6 12 4
    printf("%x %x %s\n", u"\U0001F600"[1], L"é"[0], "\x41" "1\1011"); // expect: de00 e9 A1A1
}
