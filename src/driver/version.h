// driver/version.h: what Lathe calls itself, and the gcc that it stands in for.
#pragma once

#define LATHE_VERSION "0.1.0"
#define GCC_MAJOR_VERSION "12"
#define GCC_VERSION GCC_MAJOR_VERSION ".2.0"
#define TARGET_TRIPLET "x86_64-linux-gnu"
