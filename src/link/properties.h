// link/properties.h: .note.gnu.property, which says what the code needs of the processor and what it is safe under.
#pragma once

#include "link/linker.h"

// The note that is true of all objects together; it may be empty. Sets Linker.marks_branch_targets.
Str properties_merge(Linker *linker);
void properties_allocate(Linker *linker);
