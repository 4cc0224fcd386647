/* SSE4a. */
#ifndef _AMMINTRIN_H_INCLUDED
#define _AMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

#include "intrinsics/ammintrin.h"

#endif
