// What gcc folds in an initializer beyond the standard, and what it leaves for run time.
// run: cc -lm
#include <fenv.h>
#include <math.h>
#include <stdio.h>

struct Entry { const char *name; int low : 4, value; };
static const struct Entry first = {"one", -3, 2};
static const short primes[] = {2, 3, 5};
static struct Entry copies[] = {first, {first.name + 1, first.low, primes[2]}};
static double pi = 4 * atan(1), huge = 1e308 * 10;
static char parenthesized[] = {("ab")};

// Only one of these needs a relocation.
static const struct Entry plain __attribute__((used, section("entries"))) = {0, 0, 7};
static const struct Entry named __attribute__((used, section("entries"))) = {"b", 0, 8};
extern const struct Entry __start_entries[], __stop_entries[];

void undefined(void);

int main(int count, char **words) {
    printf("%s %s %d %d\n", copies[0].name, copies[1].name, copies[1].low, copies[1].value); // expect: one ne -3 5
    printf("%a %g %zu\n", pi, huge, sizeof parenthesized); // expect: 0x1.921fb54442d18p+1 inf 3
    printf("%td\n", __stop_entries - __start_entries); // expect: 2
    volatile double infinite = 1.0 / 0.0;
    printf("%d\n", fetestexcept(FE_DIVBYZERO) != 0); // expect: 1
    struct { char text[10]; int after; } local;
    printf("%zu %zu %zd\n", __builtin_object_size(local.text + 2, 0), __builtin_object_size(&local.text[2], 1),
           __builtin_object_size(words, 0)); // expect: 14 8 -1
    if (count & 0 || (unsigned)count < 0)
        undefined();
}
