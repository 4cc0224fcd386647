#include "tools/dwarf/dump.h"

void dwarf_dumps_add_letters(DwarfDumps *dumps, Diags *diags, const char *letters) {
    dwarf_dumps_add_words(dumps, diags, letters);
}

void dwarf_dumps_add_words(DwarfDumps *dumps, Diags *diags, const char *words) {
    (void)dumps, (void)words;
    diag_fatal(diags, NO_LOC, "showing debugging information is not supported");
}

void dwarf_dump(const DwarfDumps *dumps, const Subject *subject, const ElfFile *file, Text *out, ThreadBudget *threads,
                Arena scratch) {
    (void)dumps, (void)subject, (void)file, (void)out, (void)threads, (void)scratch;
    UNREACHABLE();
}
