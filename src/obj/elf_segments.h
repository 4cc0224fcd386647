// obj/elf_segments.h: which sections a segment holds. ELF does not record it, so it follows from offsets and addresses.
#pragma once

#include "obj/elf_reader.h"

// .tbss has an address in the segment that loads .tdata, but its bytes exist only in each thread's copy.
static inline bool elf_takes_no_room(const ElfSection *section, uint32_t segment_type) {
    return section->sh_flags & SHF_TLS && section->sh_type == SHT_NOBITS && segment_type != PT_TLS;
}

// What takes no room, or is empty and at the very end, counts too unless `is_strict`.
bool elf_segment_holds(const ElfSegment *segment, const ElfSection *section, bool is_strict);
