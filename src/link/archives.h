// link/archives.h: takes from archives the members that are needed, and reads no others.
//
// Each entry of an index becomes an offer, chained to its symbol. When a symbol comes to be wanted, its offers are
// marked as pending, and searching an archive visits only its pending offers. That loads members in the order of
// GNU ld, which walks the whole index again and again.
#pragma once

#include "link/linker.h"

ArchiveFile *archives_open(Linker *linker, const char *path, Str image);
// True if it loaded a member.
bool archives_search(Linker *linker, ArchiveFile *file);
// An archive whose only member it is.
ArchiveFile *archives_wrap_object(Linker *linker, ObjectFile *object);
void archives_load_whole(Linker *linker, ArchiveFile *file);

static inline void archives_note_wanted(Linker *linker, const Symbol *symbol) {
    for (uint32_t offer = symbol->offers; offer; offer = linker->offers.items[offer].previous) {
        linker->pending_offers.items[offer / 64] |= (uint64_t)1 << offer % 64;
        VEC_PUSH(&linker->arena, &linker->fresh_offers, offer);
    }
}
