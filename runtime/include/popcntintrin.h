/* Counting the bits that are set. */
#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED

#include "intrinsics/popcntintrin.h"

#endif
