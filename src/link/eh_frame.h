// link/eh_frame.h: unwind tables, and the index that finds a function in them (Linux Standard Base, "Exception
// Frames").
//
// An .eh_frame is a list of records: descriptions (FDEs), each of one function, and the common entries (CIEs) that
// they are based on. A description is kept if its function is, and equal CIEs are kept once.
#pragma once

#include "link/linker.h"

// While the object is parsed.
void eh_frame_split(Worker *worker, ObjectFile *file, InputSection *section);
// Once it is known which code is live: chooses the records, and so gives each .eh_frame its size.
void eh_frame_select(Linker *linker);
void eh_frame_write(const Linker *linker, Worker *worker, const ObjectFile *file, char *out);
void eh_frame_write_header(const Linker *linker, Worker *worker, const InputSection *section, char *out);

static inline ElfRelocations eh_frame_relocations(const ObjectFile *file, const FrameRecord *record) {
    if (!record->relocation_count)
        return (ElfRelocations){0};
    return (ElfRelocations){section_relocations(file, file->eh_frame).items + record->first_relocation,
                            record->relocation_count};
}
