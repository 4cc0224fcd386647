/* The intrinsics that work on general registers. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#include <crc32intrin.h>
#include <popcntintrin.h>
#include <stddef.h>

#define _XBEGIN_STARTED (~0U)
#define _XABORT_EXPLICIT (1 << 0)
#define _XABORT_RETRY (1 << 1)
#define _XABORT_CONFLICT (1 << 2)
#define _XABORT_CAPACITY (1 << 3)
#define _XABORT_DEBUG (1 << 4)
#define _XABORT_NESTED (1 << 5)
#define _XABORT_CODE(status) ((status) >> 24 & 0xff)

#include "intrinsics/x86gprintrin.h"

#define __popcntd(a) __builtin_popcount(a)
#define __popcntq(a) ((long long)__builtin_popcountll(a))

/* Programs ask whether these are macros before they define their own. */
#define _bit_scan_forward(a) __bsfd(a)
#define _bit_scan_reverse(a) __bsrd(a)
#define _bswap(a) __bswapd(a)
#define _bswap64(a) __bswapq(a)
#define _popcnt32(a) __popcntd(a)
#define _popcnt64(a) __popcntq(a)
#define _rdpmc(a) __rdpmc(a)
#define _rdtsc() __rdtsc()
#define _rdtscp(a) __rdtscp(a)
#define _rotwl(a, b) __rolw(a, b)
#define _rotwr(a, b) __rorw(a, b)
#define _rotl(a, b) __rold(a, b)
#define _rotr(a, b) __rord(a, b)
#define _lrotl(a, b) __rolq(a, b)
#define _lrotr(a, b) __rorq(a, b)

#endif
