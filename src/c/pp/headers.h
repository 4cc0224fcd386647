// c/pp/headers.h: finds and reads source files, each path once.
#pragma once

#include "base/file.h"
#include "base/map.h"
#include "c/pp/pp.h"

typedef struct Header Header;
struct Header {
    const char *path;
    Str text;           // UTF-8 with no byte-order mark or trigraph, and padded as a File's contents are
    Name guard;         // while this macro is defined, including the file does nothing
    bool is_dependency; // is in the list
    bool is_once;       // has `#pragma once`, or is a copy of a file that has
    struct {
        int64_t modified;
        uint64_t size;
    } stamp;
    Header *next_once; // with the same stamp
};

typedef struct Folder Folder;

typedef struct {
    Arena *arena;
    const COptions *options;
    VEC(Folder) folders;
    uint32_t first_angled; // the first folder that <...> searches
    VEC(Header *) list;    // the maps hold indices into this; item 0 is not used
    Map by_path, once_by_stamp;
    Bytes path; // being tried
    Dependencies dependencies;
} Headers;

typedef struct {
    Str name;
    const char *beside; // a file in whose folder to look first, or NULL
    uint32_t first_folder;
    SrcLoc loc;
} HeaderQuery;

// The search cannot be continued with `#include_next`.
#define NO_FOLDER UINT32_MAX

typedef struct {
    Header *header; // NULL if there is none
    uint32_t next_folder;
    bool is_system;
} FoundHeader;

void headers_init(Headers *headers, Arena *arena, const COptions *options);
// `path` is "-" for standard input. A file that cannot be read is a fatal error.
Header *headers_read_main(Headers *headers, const char *path);
// A file that is there but cannot be read is a fatal error.
FoundHeader headers_find(Headers *headers, HeaderQuery query);
void headers_add_dependency(Headers *headers, Header *header, bool is_system);
// Lists a file that is no header, or under -MG one that is missing.
void headers_add_path(Headers *headers, Str name, bool is_system);

void headers_mark_once(Headers *headers, Header *header);
// Whether `#pragma once` was met in this file, under whatever path.
bool headers_is_once(Headers *headers, Header *header);
