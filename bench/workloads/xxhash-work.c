// Hashes with whichever vector code the -m options pick.
#define XXH_INLINE_ALL
#include <stdio.h>
#include <xxhash.h>

enum { SIZE = 1 << 16, ROUNDS = 2000 };

int main(void) {
    static unsigned char bytes[SIZE];
    XXH64_hash_t hash = 0;
    for (int i = 0; i < SIZE; i++)
        bytes[i] = (unsigned char)(i * 7 + i / 251);
    for (int i = 0; i < ROUNDS; i++)
        hash = XXH3_64bits_withSeed(bytes + i % 64, SIZE - 64, hash);
    printf("%d %llx\n", XXH_VECTOR, (unsigned long long)hash);
}
