// obj/elf_compressed.h: sections that are compressed with zlib, as by gcc -gz.
#pragma once

#include "base/arena.h"
#include "obj/elf_reader.h"

// If a section is compressed, reopens `file` on a copy in which none is. Fails as elf_reader.h describes.
const char *elf_decompress(Pool *pool, ElfFile *file);
