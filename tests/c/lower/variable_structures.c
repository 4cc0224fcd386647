// GNU C lets a structure in a block have members of variable size.
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

static int last_of(int n, ...) {
    va_list list;
    va_start(list, n);
    struct { char text[n]; int last; } copy;
    copy = va_arg(list, __typeof__(copy));
    return copy.last++;
}

int main(int n, char **words) {
    n += 4;
    struct Record { char first; short middle[n]; double after; int low : 3, high : 9; char tail[n]; } one, many[2];
    union { char bytes[n]; long word; } either;
    struct { char text[n]; int last; } small;
    struct Bits { char bytes[n - 3]; int small : 4, large : 30; char after; } bits;
    n = 100;
    printf("%zu %zu\n", sizeof bits, offsetof(struct Bits, after)); // expect: 8 7
    printf("%zu %zu %zu %zu\n", sizeof one, offsetof(struct Record, after), sizeof many, sizeof either); // expect: 32 16 64 8
    one.middle[4] = 7, one.after = 2.5, one.low = -1, one.high = 200, one.tail[4] = 'z';
    many[1] = one;
    printf("%d %g %d %d %c\n", many[1].middle[4], many[1].after, many[1].low, many[1].high, many[1].tail[4]); // expect: 7 2.5 -1 200 z
    small.last = 3;
    printf("%d ", last_of(5, small));
    printf("%d\n", small.last); // expect: 3 3
}
