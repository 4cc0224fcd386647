#include "link/notes.h"

#include "link/sections.h"

void notes_add_package(Linker *linker) {
    Str text = str_from(linker->options->package_metadata);
    if (!text.length)
        return;
    Elf64_Nhdr header = {sizeof ELF_NOTE_FDO, (uint32_t)align_up(text.length + 1, sizeof(uint32_t)),
                         NT_FDO_PACKAGING_METADATA};
    size_t size = sizeof header + header.n_namesz + header.n_descsz;
    char *note = ARENA_ARRAY(&linker->arena, char, size);
    memcpy(mempcpy(mempcpy(note, &header, sizeof header), ELF_NOTE_FDO, header.n_namesz), text.data, text.length);
    sections_add_bytes(linker, OUT_PACKAGE, (Str){note, size}, sizeof(uint32_t));
}
