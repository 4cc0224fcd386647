// link/sections.h: which output section each input section goes to, and in what order.
#pragma once

#include "link/linker.h"

void sections_init(Linker *linker);
// OUT_NONE unless both the name and the flags are those of a standard output.
uint16_t sections_standard_output(const char *name, const ElfSection *header);
// A new output, even if another has that name. The others may move.
uint16_t sections_add_output(Linker *linker, Str name, Elf64_Shdr header);
// Gives the other sections their outputs, by name.
void sections_name_outputs(Linker *linker);
// Makes the live sections members of their outputs.
void sections_collect(Linker *linker);
// Whether it still has the flags that STANDARD_OUTPUTS gives it.
bool sections_is_standard(const Linker *linker, uint32_t output);

// These append a section that the linker makes. The bytes may be filled in until the output is written.
InputSection *sections_add(Linker *linker, uint32_t output, SectionKind kind, uint64_t size, uint64_t alignment);
InputSection *sections_add_bytes(Linker *linker, uint32_t output, Str bytes, uint64_t alignment);
