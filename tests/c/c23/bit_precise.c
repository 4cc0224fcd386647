// run: cc -std=c23
int printf(const char *, ...);

typedef unsigned _BitInt(100) Wide;
struct Fields { _BitInt(7) whole; unsigned _BitInt(20) part : 9; _BitInt(65) wide; };
static _BitInt(5) negate(_BitInt(5) value) { return -value; }

int main(void) {
    volatile unsigned _BitInt(3) small = 7;
    printf("%d %d %d\n", (int)(small + 1uwb), small + 1, (int)(unsigned _BitInt(3))(small * small)); // expect: 0 8 1
    printf("%zu %zu %zu %zu\n", sizeof(_BitInt(17)), alignof(Wide), sizeof(struct Fields), sizeof 255wb); // expect: 4 8 24 2
    printf("%d %d\n", _Generic(small + 3wb, unsigned _BitInt(3): 1, default: 0), _Generic(1 + (_BitInt(32))1, int: 1)); // expect: 1 1
    Wide wide = 0xfedcba9876543210fedcba987uwb;
    wide = wide * 1000 + small;
    printf("%lx %lx %g\n", (long)(wide >> 64), (long)wide, (double)~wide); // expect: 8e38e38e3 8e392638e38e375f 5.634e+29
    struct Fields fields = {-64, 511, -1};
    fields.part++;
    fields.wide <<= 64;
    printf("%d %d %d %d\n", (int)negate(fields.whole / 8), (int)fields.part, fields.wide < 0, (int)--small); // expect: 8 0 1 6
    _BitInt(9) sum;
    printf("%d ", __builtin_add_overflow(fields.whole, 400, &sum));
    printf("%d\n", (int)sum); // expect: 1 -176
}
