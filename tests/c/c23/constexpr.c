// run: cc -std=c23
int printf(const char *, ...);

constexpr int SIZE = 3;
constexpr auto HALF = 0.5;
struct Table { int first; struct { unsigned bits : 5; } inner; };
constexpr struct Table TABLE = {SIZE * 2, {17}};
static char sized[TABLE.first + SIZE];
enum { FROM_MEMBER = TABLE.inner.bits, FROM_LITERAL = (constexpr int){9} };
static double scaled = HALF * SIZE;

int main(void) {
    constexpr long local = SIZE + 1;
    static_assert(local == 4 && _Generic(&local, const long *: 1));
    static int copy = local;
    int fixed[local] = {1, 2};
    switch (copy) {
    case local: printf("%zu %d %d %g %d\n", sizeof sized, FROM_MEMBER, FROM_LITERAL, scaled, fixed[1] + *&SIZE); // expect: 9 17 9 1.5 5
    }
}
