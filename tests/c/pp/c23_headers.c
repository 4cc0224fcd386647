// What C23 adds to the compiler's own headers.
// run: cc -std=c23
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static_assert(__STDC_VERSION_LIMITS_H__ == 202311L && __STDC_VERSION_STDDEF_H__ == 202311L);
static_assert(BOOL_WIDTH == 1 && ULLONG_WIDTH == 64 && BITINT_MAXWIDTH >= ULLONG_WIDTH);
static_assert(_Generic(nullptr, nullptr_t: true) && sizeof(atomic_char8_t) == 1);
static_assert(__has_c_attribute(nodiscard) == 202311L && __has_c_attribute(__unsequenced__) == 202311L);

static int first(...) {
    va_list list;
    va_start(list);
    int value = va_arg(list, int);
    va_end(list);
    if (!value)
        unreachable();
    return value;
}

int main(void) {
    signed char small;
    unsigned long large;
    bool sum = ckd_add(&small, 100, 28), product = ckd_mul(&large, -3, -4), difference = ckd_sub(&large, large, 13);
    printf("%d %d %d %d %lu\n", sum, small, product, difference, large); // expect: 1 -128 0 1 18446744073709551615
    printf("%d\n", first(7));                                            // expect: 7
}
