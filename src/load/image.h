// load/image.h: an ELF file as a loader sees it, by its program headers alone.
//
// An image is either mapped, to be run, or only viewed in the bytes of its file. image_bytes_at serves both, so what
// reads an image's tables does not know which it has. A function that can fail returns NULL, or the reason. Reasons
// are in glibc's words where it has some, since programs match what dlerror says.
#pragma once

#include "base/file.h"
#include "obj/elf_reader.h"

enum { LOAD_PAGE = 4096 };

typedef struct {
    const Elf64_Phdr *segments;
    uint16_t segment_count, type;
    bool is_foreign; // for another machine: a search goes on past it
    uint64_t entry, segments_offset;
    FileId id;
    uint64_t file_size;
    const char *file;     // if it is viewed
    uintptr_t base;       // if it is mapped: what is added to the file's addresses
    uintptr_t start, end; // and the pages that it takes
} Image;

static inline uint64_t page_below(uint64_t address) {
    return address & -(uint64_t)LOAD_PAGE;
}

// Reads the headers. Afterwards the loadable segments are in order, and inside the file.
const char *image_open(Arena *arena, int descriptor, Image *image);
const char *image_map(Image *image, int descriptor);
const char *image_view(Image *image, int descriptor);
// One that the kernel or another loader has mapped.
Image image_in_memory(uintptr_t base, const Elf64_Phdr *segments, uint16_t count);
// Undoes image_map or image_view.
void image_close(Image *image);

// NULL if there is none.
const Elf64_Phdr *image_segment(const Image *image, uint32_t type);
const Elf64_Phdr *image_segment_holding(const Image *image, uint64_t address, uint64_t size);
const char *image_interpreter(const Image *image);
// From an address in the file's terms to the end of its segment's initialized part. Empty outside.
Str image_bytes_at(const Image *image, uint64_t address);
// Where the program headers are in a mapped image, or else our copy of them.
const Elf64_Phdr *image_mapped_segments(const Image *image);
bool image_needs_executable_stack(const Image *image);

int image_protection(const Elf64_Phdr *segment);
// These two return false if the system refuses.
bool image_protect_relro(const Image *image, bool is_writable);
bool image_protect_text(const Image *image, bool is_writable);
