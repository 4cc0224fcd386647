/* CRC-32C. */
#ifndef _CRC32INTRIN_H_INCLUDED
#define _CRC32INTRIN_H_INCLUDED

#include "intrinsics/crc32intrin.h"

#endif
