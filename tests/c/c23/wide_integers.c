// A _BitInt of more than 128 bits gives the same results when it is folded and when it is computed.
// run: cc -std=c23
// run: cc -std=c23 -static
int printf(const char *, ...);

typedef _BitInt(300) Signed;
typedef unsigned _BitInt(257) Unsigned;
#define A ((Signed)-0x1234567890abcdef'fedcba0987654321'0f1e2d3c4b5a6978'8796a5b4wb)
#define B ((Unsigned)1 << 256 | 98765432109876543210987654321uwb)
Signed a = A;
Unsigned b = B;
constexpr Unsigned LARGEST = -1uwb + (Unsigned)-2;
static_assert(LARGEST > B && sizeof(Signed) == 40 && sizeof 0x1'0000000000000000'0000000000000000wb == 24);

static unsigned long digest(unsigned _BitInt(320) value) {
    unsigned long sum = 0;
    for (; value; value >>= 60)
        sum = sum * 31 + (unsigned long)value;
    return sum;
}

#define SHOW(x, y) printf("%lx %lx %lx %lx %lx %lx %d %d %a %La\n", digest(x * y), digest(y / x), digest(x % 1000003), \
                          digest(x - y ^ ~x >> 70), digest(-y << 3 & x), digest((Signed)(1e70 * -y / 1e70 / 1e5)), x < y, \
                          (Unsigned)x >= y, (double)x, (long double)y)

int main(void) {
    SHOW(A, B); // expect: aa27e7247956007f e800d9c4040f83e6 fffffd8849995331 956f79b327e981f5 3d6af1e2cdf8ca6a a7c5ac471b47880 1 1 -0x1.234567890abcep+220 0x8p+253
    SHOW(a, b); // expect: aa27e7247956007f e800d9c4040f83e6 fffffd8849995331 956f79b327e981f5 3d6af1e2cdf8ca6a a7c5ac471b47880 1 1 -0x1.234567890abcep+220 0x8p+253
    Unsigned counter = LARGEST;
    char text[] = "abc";
    printf("%d ", counter++ == LARGEST);
    counter += 2;
    printf("%c %c %lx\n", text[counter], *(text + (counter - 1)), digest(counter ? a : b)); // expect: 1 c b 488a137ddf01300c
}
