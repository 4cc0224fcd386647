// link/object_file.h: checks a relocatable object and sorts its sections, touching nothing that is shared.
#pragma once

#include "link/linker.h"

// It is parsed by its errand, to which a corrupt or foreign file is fatal.
ObjectFile *object_file_new(Linker *linker, const char *path, Str member, Str image);

// Turns a table of addresses around, with its relocations.
void object_file_reverse_words(Linker *linker, ObjectFile *file, const InputSection *section);

static inline bool object_is_link_once(const char *section_name) {
    return !strncmp(section_name, ".gnu.linkonce.", strlen(".gnu.linkonce."));
}

// "libc.a(puts.o)"
const char *object_file_name(Arena *arena, const ObjectFile *file);
// "main.o (from main.c)", once it is parsed.
const char *object_file_describe(Arena *arena, const ObjectFile *file);
// `problem` follows the file's name.
COLD _Noreturn void object_file_refuse(Worker *worker, const ObjectFile *file, const char *problem);
