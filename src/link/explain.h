// link/explain.h: the linker's errors about symbols and relocations, each with its places and its likely cause.
#pragma once

#include "link/linker.h"

typedef enum {
    PROBLEM_NEEDS_PIC,
    PROBLEM_READ_ONLY,
    PROBLEM_TEXT_RELOCATION, // only a warning
    PROBLEM_ABSOLUTE_SYMBOL,
    PROBLEM_DISCARDED,
    PROBLEM_IS_THREAD_LOCAL,
    PROBLEM_IS_NOT_THREAD_LOCAL,
    PROBLEM_UNKNOWN_INSTRUCTION,
    PROBLEM_NOT_LOADED,
} RelocationProblem;

// An item of a pass reports only its first few of these two.
COLD void explain_relocation(const Linker *linker, Worker *worker, const ObjectFile *file, const InputSection *section,
                             const ElfRelocation *relocation, RelocationProblem problem);
COLD void explain_overflow(const Linker *linker, Worker *worker, const ObjectFile *file, const InputSection *section,
                           const ElfRelocation *relocation, uint64_t value);
COLD _Noreturn void explain_unsound_relocation(Worker *worker, const ObjectFile *file, const InputSection *section,
                                               const ElfRelocation *relocation);

// Reports the undefined references that the scan noted, and what --require-defined lacks.
void explain_undefined(Linker *linker);
COLD void explain_library_undefined(Linker *linker, Symbol *symbol, const SharedLibrary *library);
COLD void explain_duplicate(Linker *linker, const Symbol *symbol, const ObjectFile *file, uint32_t index);
COLD void explain_common(Linker *linker, const Symbol *symbol, const ObjectFile *file);
COLD void explain_backward_reference(Linker *linker, uint32_t id, const char *library_path);

// For each symbol id, the name of the first file that needs it.
const char **explain_first_referrers(Linker *linker);
COLD _Noreturn void explain_program_as_input(Diags *diags, const char *path);
