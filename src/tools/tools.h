// tools/tools.h: the object tools. The Makefile makes a link for each row.
#pragma once

#include "tools/job.h"

// clang-format off
#define OBJECT_TOOLS(X) \
    X(addr2line, "addr2line", "find the source line of an address") \
    X(readelf,   "readelf",   "show what an ELF file holds") \
    X(objdump,   "objdump",   "disassemble, and show headers, symbols and relocations") \
    X(ar,        "ar",        "make, change and unpack archives") \
    X(ranlib,    "ranlib",    "write the index of an archive") \
    X(nm,        "nm",        "list symbols") \
    X(size,      "size",      "list the sizes of sections") \
    X(strings,   "strings",   "find the text in any file") \
    X(ldd,       "ldd",       "list the libraries that a file needs, without running it") \
    X(objcopy,   "objcopy",   "copy an object file, with changes or in another format") \
    X(strip,     "strip",     "remove symbols and debugging information") \
    X(cxxfilt,   "c++filt",   "turn C++ and Rust symbols into what their authors wrote")

// clang-format on

#define AS_DECLARATION(id, name, summary) extern const ObjectTool id##_tool;
OBJECT_TOOLS(AS_DECLARATION)
#undef AS_DECLARATION
