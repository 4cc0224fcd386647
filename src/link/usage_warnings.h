// link/usage_warnings.h: what a library has to say to those who use it, as glibc does of gets.
//
// The text of .gnu.warning.NAME is for each object that refers to NAME, and that of .gnu.warning for any link.
#pragma once

#include "link/linker.h"

void usage_warnings_report(Linker *linker);
