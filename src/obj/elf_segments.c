#include "obj/elf_segments.h"

static bool admits_kind(uint32_t type, const ElfSection *section) {
    if (section->sh_flags & SHF_TLS)
        return type == PT_TLS || type == PT_LOAD || type == PT_GNU_RELRO;
    if (type == PT_TLS || type == PT_PHDR)
        return false;
    bool is_memory = type == PT_LOAD || type == PT_DYNAMIC || type == PT_GNU_EH_FRAME || type == PT_GNU_STACK ||
                     type == PT_GNU_RELRO;
    return section->sh_flags & SHF_ALLOC || !is_memory;
}

// `at` is from the start of the segment, which is `length` long.
static bool covers(const ElfSegment *segment, uint64_t length, uint64_t at, uint64_t size, bool is_strict) {
    bool must_be_inside = !size && segment->p_memsz && (segment->p_type == PT_DYNAMIC || segment->p_type == PT_NOTE);
    if (must_be_inside)
        return at && at < length;
    return at <= length - (is_strict && length) && size <= length - at;
}

bool elf_segment_holds(const ElfSegment *segment, const ElfSection *section, bool is_strict) {
    bool takes_no_room = elf_takes_no_room(section, segment->p_type);
    uint64_t size = takes_no_room ? 0 : section->sh_size;
    return admits_kind(segment->p_type, section) && !(is_strict && takes_no_room) &&
           (section->sh_type == SHT_NOBITS ||
            covers(segment, segment->p_filesz, section->sh_offset - segment->p_offset, size, is_strict)) &&
           (!(section->sh_flags & SHF_ALLOC) ||
            covers(segment, segment->p_memsz, section->sh_addr - segment->p_vaddr, size, is_strict));
}
