// link/dynamic_relocations.h: .rela.dyn, with what the GOT and the objects' own sections leave to the dynamic linker.
#pragma once

#include "link/linker.h"

void dynamic_relocations_allocate(Linker *linker);
void dynamic_relocations_write_for_got(const Linker *linker, RelocationClass class, char *out);
void dynamic_relocations_write_for_object(const Linker *linker, const ObjectFile *file, RelocationClass class,
                                          char *out);
void dynamic_relocations_write_packed(const Linker *linker, const InputSection *run, char *out);
