// Dividing by a constant must give what the machine's division does, above all near the ends and near multiples.
// run: cc -O2
// run: cc -Os
#include <stdint.h>
#include <stdio.h>

static long checked, wrong;

#define CHECK(T, divisor)                                                                                \
    for (int i = 0; i < 3 * 4 * 64; i++) {                                                               \
        volatile T hidden = (T)(divisor);                                                                \
        uint64_t near = (i / 64 & 1 ? -1ULL : 1) << i % 64;                                              \
        T x = (T)((i / 64 & 2 ? (uint64_t)((T)(near - 1) / hidden * hidden) : near) + i / 256 - 1);      \
        wrong += x / (T)(divisor) != x / hidden || x % (T)(divisor) != x % hidden;                       \
        wrong += (x & 0xffff) / (T)(divisor) != (x & 0xffff) / hidden;                                   \
        wrong += (x % (T)(divisor) == 0) != (x % hidden == 0); \
        checked++;                                                                                       \
    }
#define CHECK_TYPES(divisor) CHECK(int32_t, divisor) CHECK(uint32_t, divisor) CHECK(int64_t, divisor) CHECK(uint64_t, divisor)

int main(void) {
    CHECK_TYPES(2) CHECK_TYPES(3) CHECK_TYPES(7) CHECK_TYPES(10) CHECK_TYPES(14) CHECK_TYPES(641) CHECK_TYPES(4096)
    CHECK_TYPES(-2) CHECK_TYPES(-7) CHECK_TYPES(1000000007) CHECK_TYPES(INT32_MAX) CHECK_TYPES(INT32_MIN)
    CHECK(int64_t, INT64_MAX) CHECK(int64_t, INT64_MIN) CHECK(uint64_t, INT64_MAX) CHECK(uint64_t, 10000000000000000000U)
    printf("%ld checked, %ld wrong\n", checked, wrong); // expect: 39936 checked, 0 wrong

    // A difference of pointers is divided exactly.
    static struct { char bytes[56]; } rows[9], *volatile first = rows + 1, *volatile last = rows + 8;
    printf("%td %td\n", last - first, first - last); // expect: 7 -7
}
