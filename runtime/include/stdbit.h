/* C23 7.18. glibc has it from 2.39 on; before that, the functions are static ones. */
#if __STDC_HOSTED__ && __has_include_next(<stdbit.h>)
#include_next <stdbit.h>
#elif !defined _STDBIT_H
#define _STDBIT_H

#define __need_size_t
#include <stddef.h>
#include <stdint.h>

#define __STDC_VERSION_STDBIT_H__ 202311L
#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __BYTE_ORDER__

/* Each question is answered once, for a value of any width up to 128 bits. `__ones` has all the bits of its type. */
__extension__ typedef unsigned __int128 __stdbit_value;
#define __STDBIT_ANSWER(type, name, answer)                                    \
    static __inline type name(__stdbit_value __value, __stdbit_value __ones) { \
        return (void)__ones, answer;                                           \
    }

__STDBIT_ANSWER(unsigned, __stdbit_count_ones,
                __builtin_popcountl((uint64_t)__value) + __builtin_popcountl((uint64_t)(__value >> 64)))
__STDBIT_ANSWER(unsigned, __stdbit_bit_width,
                __value >> 64 ? 128 - __builtin_clzl((uint64_t)(__value >> 64))
                : __value     ? 64 - __builtin_clzl((uint64_t)__value)
                              : 0)
__STDBIT_ANSWER(unsigned, __stdbit_count_zeros, __stdbit_count_ones(__value ^ __ones, __ones))
__STDBIT_ANSWER(unsigned, __stdbit_leading_zeros,
                __stdbit_bit_width(__ones, __ones) - __stdbit_bit_width(__value, __ones))
__STDBIT_ANSWER(unsigned, __stdbit_leading_ones, __stdbit_leading_zeros(__value ^ __ones, __ones))
__STDBIT_ANSWER(unsigned, __stdbit_trailing_zeros, __stdbit_bit_width(~__value &(__value - 1) & __ones, __ones))
__STDBIT_ANSWER(unsigned, __stdbit_trailing_ones, __stdbit_trailing_zeros(__value ^ __ones, __ones))
__STDBIT_ANSWER(unsigned, __stdbit_first_leading_one, __value ? __stdbit_leading_zeros(__value, __ones) + 1 : 0)
__STDBIT_ANSWER(unsigned, __stdbit_first_leading_zero, __stdbit_first_leading_one(__value ^ __ones, __ones))
__STDBIT_ANSWER(unsigned, __stdbit_first_trailing_one, __value ? __stdbit_trailing_zeros(__value, __ones) + 1 : 0)
__STDBIT_ANSWER(unsigned, __stdbit_first_trailing_zero, __stdbit_first_trailing_one(__value ^ __ones, __ones))
__STDBIT_ANSWER(_Bool, __stdbit_has_single_bit, __value && !(__value & (__value - 1)))
__STDBIT_ANSWER(__stdbit_value, __stdbit_bit_floor,
                __value ? (__stdbit_value)1 << (__stdbit_bit_width(__value, __ones) - 1) : 0)
__STDBIT_ANSWER(__stdbit_value, __stdbit_bit_ceil,
                __value > 1 ? __stdbit_bit_floor(__value - 1, __ones) << 1 & __ones : 1)

#define __STDBIT_FUNCTION(result, name, suffix, type)          \
    static __inline result stdc_##name##suffix(type __value) { \
        return (result)__stdbit_##name(__value, (type)-1);     \
    }
#define __STDBIT_FUNCTIONS(suffix, type)                           \
    __STDBIT_FUNCTION(unsigned, leading_zeros, suffix, type)       \
    __STDBIT_FUNCTION(unsigned, leading_ones, suffix, type)        \
    __STDBIT_FUNCTION(unsigned, trailing_zeros, suffix, type)      \
    __STDBIT_FUNCTION(unsigned, trailing_ones, suffix, type)       \
    __STDBIT_FUNCTION(unsigned, first_leading_zero, suffix, type)  \
    __STDBIT_FUNCTION(unsigned, first_leading_one, suffix, type)   \
    __STDBIT_FUNCTION(unsigned, first_trailing_zero, suffix, type) \
    __STDBIT_FUNCTION(unsigned, first_trailing_one, suffix, type)  \
    __STDBIT_FUNCTION(unsigned, count_zeros, suffix, type)         \
    __STDBIT_FUNCTION(unsigned, count_ones, suffix, type)          \
    __STDBIT_FUNCTION(_Bool, has_single_bit, suffix, type)         \
    __STDBIT_FUNCTION(unsigned, bit_width, suffix, type)           \
    __STDBIT_FUNCTION(type, bit_floor, suffix, type)               \
    __STDBIT_FUNCTION(type, bit_ceil, suffix, type)

/* clang-format off */
__STDBIT_FUNCTIONS(_uc, unsigned char)
__STDBIT_FUNCTIONS(_us, unsigned short)
__STDBIT_FUNCTIONS(_ui, unsigned int)
__STDBIT_FUNCTIONS(_ul, unsigned long)
__STDBIT_FUNCTIONS(_ull, unsigned long long)
/* clang-format on */

#define __STDBIT_ASK(name, value) __stdbit_##name(value, (__typeof__((void)0, value))-1)
#define stdc_leading_zeros(value) __STDBIT_ASK(leading_zeros, value)
#define stdc_leading_ones(value) __STDBIT_ASK(leading_ones, value)
#define stdc_trailing_zeros(value) __STDBIT_ASK(trailing_zeros, value)
#define stdc_trailing_ones(value) __STDBIT_ASK(trailing_ones, value)
#define stdc_first_leading_zero(value) __STDBIT_ASK(first_leading_zero, value)
#define stdc_first_leading_one(value) __STDBIT_ASK(first_leading_one, value)
#define stdc_first_trailing_zero(value) __STDBIT_ASK(first_trailing_zero, value)
#define stdc_first_trailing_one(value) __STDBIT_ASK(first_trailing_one, value)
#define stdc_count_zeros(value) __STDBIT_ASK(count_zeros, value)
#define stdc_count_ones(value) __STDBIT_ASK(count_ones, value)
#define stdc_has_single_bit(value) __STDBIT_ASK(has_single_bit, value)
#define stdc_bit_width(value) __STDBIT_ASK(bit_width, value)
#define stdc_bit_floor(value) ((__typeof__((void)0, value))__STDBIT_ASK(bit_floor, value))
#define stdc_bit_ceil(value) ((__typeof__((void)0, value))__STDBIT_ASK(bit_ceil, value))

#endif
