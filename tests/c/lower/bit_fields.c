// Bit-fields: the layout of the System V ABI, and the values that loads, stores and assignments give.
#include <stddef.h>
#include <stdio.h>

struct Mixed { char first; int low : 3; unsigned high : 30; int : 0; _Bool flag : 1; long wide : 40; };
struct __attribute__((packed)) Packed { char first; unsigned straddles : 31; long long long_one : 63; };
#pragma pack(push, 2)
struct Limited { char first; long second; int bits : 20; };
#pragma pack(pop)

struct Mixed constant = {1, -2, 0x2aaaaaaa, 1, -5};

int main(void) {
    printf("%zu %zu %zu\n", sizeof(struct Mixed), sizeof(struct Packed), sizeof(struct Limited)); // expect: 16 13 14
    printf("%zu\n", offsetof(struct Limited, second)); // expect: 2
    printf("%d %x %d %ld\n", constant.low, constant.high, constant.flag, (long)constant.wide); // expect: -2 2aaaaaaa 1 -5
    struct Mixed mixed = {0};
    printf("%d\n", mixed.low = 5);   // expect: -3
    printf("%d\n", mixed.flag = 2);  // expect: 1
    printf("%d\n", mixed.high - 1 < 0); // expect: 1
    printf("%d\n", mixed.high--);    // expect: 0
    printf("%x %d\n", mixed.high, mixed.low); // expect: 3fffffff -3
    // One that is wider than an int is not promoted, so arithmetic wraps at its width.
    struct { unsigned long bits : 40; __int128 more : 70; } wide = {0xff00000000, -1};
    printf("%lx %lx\n", (long)(wide.bits << 4), (long)~wide.bits); // expect: f000000000 ffffffff
    printf("%lx %d\n", wide.bits + 0x100000000, wide.more < wide.bits); // expect: 10000000000 1
    struct Packed packed = {7, 0x7fffffff, -1};
    packed.straddles ^= 0x40000001;
    packed.long_one -= 1;
    printf("%d %x %lld\n", packed.first, packed.straddles, (long long)packed.long_one); // expect: 7 3ffffffe -2
}
