// What the loop passes must not do, and vectors at the edges of their operations. The values are gcc's.
// run: cc -O2 -lm
// run: cc -O3 -fwrapv -lm
#include <fenv.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define TEST __attribute__((noinline))

// Neither the load nor the division may run before the test that guards it.
TEST int guarded(const int *flags, int count, const int *maybe_null, int maybe_zero) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += flags[i] ? *maybe_null + 100 / maybe_zero : 1;
    return sum;
}

TEST double guarded_quotient(const int *flags, int count, double a, double b) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        if (flags[i])
            sum += a / b;
    return sum;
}

// The total may be read, but is only written if some flag is set.
TEST void count_flags(long *total, const int *flags, int count) {
    for (int i = 0; i < count; i++)
        if (*total < 100 && flags[i])
            ++*total;
}

TEST void accumulate(int *total, const int *values, int count) {
    for (int i = 0; i < count; i++)
        *total += values[i];
}

TEST int count_wrapping(unsigned from, unsigned to, const char *base) {
    int sum = 0;
    for (unsigned i = from; i != to; i++)
        sum += base[i];
    return sum;
}

TEST int cut_while_measuring(char *text) {
    size_t i = 0;
    for (; i < strlen(text); i++)
        text[5] = 0;
    return (int)i;
}

// As in a decompressor, the bytes that were just written are read again.
TEST void repeat(char *to, const char *from, int count) {
    while (count--)
        *to++ = *from++;
}

TEST void brighten(unsigned char *to, const unsigned char *a, const unsigned char *b, int count) {
    for (int i = 0; i < count; i++) {
        int value = a[i] * 3 - b[i];
        to[i] = value > 255 ? 255 : value < 0 ? 0 : value;
    }
}

TEST int correlate(const short *a, const short *b, int count) {
    unsigned sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return (int)sum;
}

TEST void roots(double *to, const int *from, int count) {
    for (int i = 0; i < count; i++)
        to[i] = __builtin_sqrt(from[i]) / 2;
}

int main(void) {
    int flags[40] = {0}, values[] = {1, 2, 3, 4};
    printf("%d\n", guarded(flags, 40, NULL, 0)); // expect: 40

    feclearexcept(FE_ALL_EXCEPT);
    double sum = guarded_quotient(flags, 40, 1, 0);
    printf("%g %d\n", sum, fetestexcept(FE_DIVBYZERO)); // expect: 0 0

    size_t span = (size_t)1 << 32;
    char *zeros = mmap(NULL, span, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    count_flags((long *)zeros, flags, 40);
    mprotect(zeros, 4096, PROT_READ | PROT_WRITE);
    memset(zeros, 1, 100);
    printf("%d\n", count_wrapping(-20, 30, zeros)); // expect: 30

    accumulate(&values[2], values, 4);
    printf("%d\n", values[2]); // expect: 16

    char text[64] = "abcdefghijk";
    printf("%d\n", cut_while_measuring(text)); // expect: 5
    repeat(text + 3, text, 40);
    puts(text); // expect: abcabcabcabcabcabcabcabcabcabcabcabcabcabca

    unsigned char a[35], b[35];
    short low[35];
    int squares[35];
    double halves[35];
    for (int i = 0; i < 35; i++)
        a[i] = i * 7, b[i] = 255 - i * 5, low[i] = i % 3 ? -32768 : 32767, squares[i] = i * i;
    brighten(a, a, b, 35);
    printf("%d %d %d %d %d\n", a[0], a[9], a[10], a[19], a[20]); // expect: 0 0 5 239 255
    printf("%d\n", correlate(low, low + 1, 34));                 // expect: 753664
    roots(halves, squares, 35);
    printf("%g %g\n", halves[7], halves[34]); // expect: 3.5 17
}
