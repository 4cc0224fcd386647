// link/layout.h: gives every section its address and its place in the file, and so every symbol its value.
//
// Unless a script says otherwise, the image has up to three segments: read-only, code, and data, whose first pages
// become read-only after relocation. They share no page in memory, but follow one another in the file without padding.
#pragma once

#include "link/linker.h"

// Gives the members of an output their offsets in it, and it its size.
void layout_measure(Linker *linker, OutputSection *output);
void layout_image(Linker *linker);

// The steps that a scripted layout shares.
// Makes Linker.layout of those that are present.
void layout_number(Linker *linker, const OutputList *ordered);
void layout_name_and_connect(Linker *linker);
// What takes no room, but has its address from what does: folded sections and markers.
void layout_place_dependents(Linker *linker);
// Gives the sections that are not loaded their places in the file, from `offset` on.
void layout_place_unloaded(Linker *linker, uint64_t offset);
