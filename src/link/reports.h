// link/reports.h: what the user asked to be told about a link: traces, the map, and why members were taken.
#pragma once

#include "link/linker.h"

void reports_print(Linker *linker, Bytes *text, const char *format, ...) PRINTF_LIKE(3);
void reports_trace(Linker *linker, const Symbol *symbol, const char *file_name, bool defines);
void reports_unused_sections(Linker *linker);
void reports_folded_sections(Linker *linker);
// For --why-live. `keepers` gives, by object and section, the section whose reference first reached it.
void reports_live_symbols(Linker *linker, const InputSection **const *keepers);
// After resolution: --trace and --why-extract.
void reports_extractions(Linker *linker);
// After the layout: -Map and --dependency-file.
void reports_layout(Linker *linker);
// Writes what is meant for standard output, even after a failure.
void reports_flush(Linker *linker);
