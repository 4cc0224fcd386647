// x64/unwind.h: the .eh_frame records that describe our frames (psABI 3.7, DWARF 5 section 6.4).
#pragma once

#include "x64/select.h"

typedef struct {
    Object *object;
    SectionId section;
    uint64_t common_entry;
} UnwindTable;

UnwindTable x64_begin_unwind_table(Object *object);
void x64_describe_function(const UnwindTable *table, SectionId section, uint64_t offset, CodeShape shape);
