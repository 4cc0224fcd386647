// A reduction of which each round only needs the low bits.
// run: cc -O2
#include <stdio.h>

__attribute__((noipa)) static unsigned common_flags(const unsigned *words, long count, unsigned flags) {
    for (long i = 0; i < count; i++)
        flags &= words[i] >> 30;
    return flags;
}

int main(void) {
    unsigned words[37];
    for (int i = 0; i < 37; i++)
        words[i] = i == 9 ? 1U << 31 : ~0U;
    printf("%u %u\n", common_flags(words, 37, 0x1ff), common_flags(words + 10, 27, 0x1fd)); // expect: 2 1
    return 0;
}
