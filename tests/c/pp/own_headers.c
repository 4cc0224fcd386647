// The compiler's own headers, against the standard and the x86-64 ABI.
// run: cc -std=c11
// run: cc -std=gnu17 -ffreestanding
#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>
#include <unwind.h>

#define HAS_TYPE(value, type) _Generic(value, type: 1, default: 0)
struct pair { char first; alignas(8) int second; };

_Static_assert(FLT_MANT_DIG == 24 and DBL_MANT_DIG == 53 and LDBL_MANT_DIG == 64 and FLT_RADIX == 2, "float.h");
_Static_assert(CHAR_MIN == -128 and UINT_MAX == 4294967295 and LLONG_MIN < 0 and HAS_TYPE(ULONG_MAX, unsigned long), "");
_Static_assert(offsetof(struct pair, second) == 8 and alignof(max_align_t) == 16, "stddef.h");
_Static_assert(HAS_TYPE((size_t)0, unsigned long) and HAS_TYPE((ptrdiff_t)0, long) and HAS_TYPE((wchar_t)0, int), "");
_Static_assert(HAS_TYPE(UINT64_C(1), uint64_t) and INT16_MIN == -32768 and SIZE_MAX == UINTPTR_MAX, "stdint.h");
_Static_assert((bool)2 == true and sizeof(va_list) == 24 and ATOMIC_INT_LOCK_FREE == 2, "");

int printf(const char *, ...);
noreturn void exit(int);

static int first_twice(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    int sum = va_arg(list, int) + va_arg(copy, int);
    va_end(copy);
    va_end(list);
    return sum;
}

int main(void) {
    printf("%d %g %g\n", first_twice(1, 21), DBL_EPSILON, FLT_MAX); // expect: 42 2.22045e-16 3.40282e+38
    atomic_int counter = ATOMIC_VAR_INIT(1);
    int before = atomic_fetch_add(&counter, 2), expected = 3;
    bool swapped = atomic_compare_exchange_strong(&counter, &expected, 7);
    printf("%d %d %d\n", before, swapped, atomic_load(&counter)); // expect: 1 1 7
    exit(0);
}
