// Each operator on each shape of vector gives what it gives lane by lane. It prints only what differs.
#include <stdio.h>
#include <string.h>

static unsigned long state = 1;

// Small values are common, so that lanes are sometimes equal.
static long next(void) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return state >> 20 & 1 ? (long)(state ^ state >> 32) : (long)(state >> 61) - 3;
}

#define CHECK(vector, lane)                                         \
    {                                                               \
        __typeof__(vector) got = vector;                            \
        for (int i = 0; i < N; i++)                                 \
            if (got[i] != (__typeof__(got[0]))(lane)) {             \
                printf("%s: %s\n", __func__, #vector);              \
                break;                                              \
            }                                                       \
    }
#define BINARY(op) CHECK(a op b, a[i] op b[i]) CHECK(a op s, a[i] op s) CHECK(3 op b, 3 op b[i])
#define COMPARE(op) CHECK(a op c, -(a[i] op c[i])) CHECK(s op c, -(s op c[i]))

#define ANY_LANES                                                                         \
    BINARY(+) BINARY(-) BINARY(*) BINARY(/) CHECK(-a, -a[i]) CHECK(+a, a[i])              \
    COMPARE(==) COMPARE(!=) COMPARE(<) COMPARE(<=) COMPARE(>) COMPARE(>=)                 \
    CHECK(s < 0 ? a : b, s < 0 ? a[i] : b[i]) CHECK(((V){s, b[1]}), i > 1 ? 0 : i ? b[1] : s)
#define INTEGER_LANES                                                                     \
    ANY_LANES BINARY(%) BINARY(&) BINARY(|) BINARY(^) CHECK(~a, ~a[i])                    \
    CHECK(a << 3, a[i] << 3) CHECK(a >> 3, a[i] >> 3) CHECK(a >> (round & 7), a[i] >> (round & 7)) \
    CHECK(a << (b & 7), a[i] << (b[i] & 7)) CHECK(a >> (b & 7), a[i] >> (b[i] & 7))

#define TEST(name, T, size, checks)                               \
    static void name(void) {                                      \
        typedef T V __attribute__((vector_size(size)));           \
        enum { N = size / sizeof(T) };                            \
        for (int round = 0; round < 50; round++) {                \
            V a, b, c;                                            \
            T s = (T)(next() | 1) == (T)-1 ? 5 : 7;               \
            for (int i = 0; i < N; i++) {                         \
                a[i] = (T)next(), b[i] = (T)next(), c[i] = (T)next(); \
                b[i] = b[i] == 0 || b[i] == (T)-1 ? 2 : b[i];     \
            }                                                     \
            checks                                                \
        }                                                         \
    }

#define EACH_TYPE(X, size)                                                                           \
    X(i8_##size, signed char, size, INTEGER_LANES) X(u8_##size, unsigned char, size, INTEGER_LANES)  \
    X(i16_##size, short, size, INTEGER_LANES) X(u16_##size, unsigned short, size, INTEGER_LANES)     \
    X(i32_##size, int, size, INTEGER_LANES) X(u32_##size, unsigned, size, INTEGER_LANES)             \
    X(f32_##size, float, size, ANY_LANES)
#define EACH_WIDE_TYPE(X, size)                                                                      \
    EACH_TYPE(X, size) X(i64_##size, long, size, INTEGER_LANES)                                      \
    X(u64_##size, unsigned long, size, INTEGER_LANES) X(f64_##size, double, size, ANY_LANES)

#define PICK(...) CHECK(__builtin_shufflevector(a, b, __VA_ARGS__), LANE_OF(((int[]){__VA_ARGS__})[i]))
#define LANE_OF(index) (index < N ? a[index] : b[index - N])
typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));

#define ALL(X)                                                                                       \
    EACH_TYPE(X, 8) EACH_WIDE_TYPE(X, 16) EACH_WIDE_TYPE(X, 32) EACH_WIDE_TYPE(X, 64)                \
    X(pick_2, double, 16, PICK(1, 0) PICK(1, 2) PICK(3, 0) PICK(3, 2))                               \
    X(pick_4, int, 16, PICK(3, 1, 1, 0) PICK(1, 2, 7, 4) PICK(5, 6, 0, 3) PICK(0, 4, 1, 5)           \
      CHECK(__builtin_shuffle(a, (Ints){5, 2}), a[i > 1 ? 0 : i + 1])                                \
      CHECK(__builtin_convertvector(a, Floats), (float)a[i])                                         \
      CHECK(__builtin_convertvector(__builtin_convertvector(a >> 9, Floats) / 3, Ints), (float)(a[i] >> 9) / 3)) \
    X(pick_8, short, 16, PICK(7, 6, 5, 4, 3, 2, 1, 0) PICK(0, 8, 1, 9, 15, 15, 2, 3))

ALL(TEST)

int main(void) {
#define CALL(name, ...) name();
    ALL(CALL)
    puts("done");
}
