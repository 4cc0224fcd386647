// link/linker.h: the state of one link, which the passes in link.c hand on to one another.
//
// Inputs stay where they were mapped, and these records only add what their ELF tables do not say.
// Whatever takes room in the output is an InputSection in some OutputSection, the linker's own tables included,
// and can be written from the finished state alone, in any order and on any thread.
// No order in the output depends on an address in memory or on the timing of threads.
#pragma once

#include <stdatomic.h>

#include "base/demangle.h"
#include "base/file.h"
#include "base/map.h"
#include "base/output.h"
#include "link/link.h"
#include "obj/archive.h"
#include "obj/elf_dynamic.h"

typedef struct Linker Linker;
typedef struct Script Script;
typedef struct Worker Worker;

// See errands.h.
typedef struct Errand Errand;
struct Errand {
    void (*task)(const Linker *linker, Worker *worker, void *subject);
    void *subject;
    Errand *next;
    Diags reports;
    _Atomic uint8_t state;
};
typedef struct ErrandQueue ErrandQueue;

// ---- Sections

typedef enum {
    // From an object
    SECTION_IGNORED,   // never part of an output
    SECTION_DISCARDED, // its group was taken from another object
    SECTION_UNUSED,    // not reached, or not yet, under --gc-sections
    SECTION_PLAIN,
    SECTION_FOLDED, // it has the address of an identical one; see folding.h
    SECTION_MERGED, // its pieces are in a SECTION_MERGE_POOL; `detail` indexes ObjectFile.merged
    SECTION_EH_FRAME,
    // Made by the linker
    SECTION_MARKER, // only an address, for a symbol that the linker defines
    SECTION_ZEROS,
    SECTION_BYTES,      // `detail` indexes Linker.blobs
    SECTION_MERGE_POOL, // `detail` indexes Linker.merge_pools
    SECTION_EH_FRAME_HEADER,
    SECTION_GOT,
    SECTION_GOT_PLT,
    SECTION_PLT, // `detail` is true for the second table
    SECTION_PLT_RELOCATIONS,
    SECTION_GOT_RELOCATIONS,    // `detail` is a RelocationClass
    SECTION_OBJECT_RELOCATIONS, // the same, for those that `file` needs
    SECTION_PACKED_RELOCATIONS, // Linker.packed_relocations from `detail` on, for the output in `relocations`
    SECTION_DYNAMIC,
    SECTION_DYNAMIC_SYMBOLS, // a run of Linker.dynamic_symbols that starts at `detail`
    SECTION_DYNAMIC_NAMES,   // the same
    SECTION_LOCAL_SYMBOLS,   // these three are the share of `file` in .symtab and .strtab
    SECTION_GLOBAL_SYMBOLS,
    SECTION_SYMBOL_NAMES,
} SectionKind;

typedef struct {
    uint64_t address; // within its output section, until the layout is done
    uint64_t size : 56, alignment_log2 : 8;
    uint32_t file;        // into Linker.objects
    uint32_t relocations; // the index of its SHT_RELA section, or 0
    uint32_t detail;      // depends on the kind; for code, 1 + the index of a frame record that describes it
    uint16_t output;      // into Linker.outputs
    uint8_t kind;         // a SectionKind
    uint8_t kind_if_used; // of a SECTION_UNUSED
} InputSection;
static_assert(sizeof(InputSection) == 32, "a large link has a million of them");

// The output sections that every link knows, in the order of a program's image. The others follow in
// Linker.outputs, and are placed after the last of these that has their flags.
#define STANDARD_OUTPUTS(X)                                                              \
    /* id, name, type, flags, entry size, read-only after relocation */                  \
    X(INTERP, ".interp", PROGBITS, SHF_ALLOC, 0, false)                                  \
    X(PROPERTIES, ".note.gnu.property", NOTE, SHF_ALLOC, 0, false)                       \
    X(PACKAGE, ".note.package", NOTE, SHF_ALLOC, 0, false)                               \
    X(BUILD_ID, ".note.gnu.build-id", NOTE, SHF_ALLOC, 0, false)                         \
    X(HASH, ".hash", HASH, SHF_ALLOC, 4, false)                                          \
    X(GNU_HASH, ".gnu.hash", GNU_HASH, SHF_ALLOC, 0, false)                              \
    X(DYNSYM, ".dynsym", DYNSYM, SHF_ALLOC, sizeof(Elf64_Sym), false)                    \
    X(DYNSTR, ".dynstr", STRTAB, SHF_ALLOC, 0, false)                                    \
    X(VERSYM, ".gnu.version", GNU_versym, SHF_ALLOC, 2, false)                           \
    X(VERDEF, ".gnu.version_d", GNU_verdef, SHF_ALLOC, 0, false)                         \
    X(VERNEED, ".gnu.version_r", GNU_verneed, SHF_ALLOC, 0, false)                       \
    X(RELA_DYN, ".rela.dyn", RELA, SHF_ALLOC, sizeof(Elf64_Rela), false)                 \
    X(RELA_PLT, ".rela.plt", RELA, SHF_ALLOC | SHF_INFO_LINK, sizeof(Elf64_Rela), false) \
    X(RELR_DYN, ".relr.dyn", RELR, SHF_ALLOC, 8, false)                                  \
    X(RODATA, ".rodata", PROGBITS, SHF_ALLOC, 0, false)                                  \
    X(EH_FRAME_HEADER, ".eh_frame_hdr", PROGBITS, SHF_ALLOC, 0, false)                   \
    X(EH_FRAME, ".eh_frame", PROGBITS, SHF_ALLOC, 0, false)                              \
    X(EXCEPT_TABLE, ".gcc_except_table", PROGBITS, SHF_ALLOC, 0, false)                  \
    X(INIT, ".init", PROGBITS, CODE_FLAGS, 0, false)                                     \
    X(PLT, ".plt", PROGBITS, CODE_FLAGS, 16, false)                                      \
    X(SECOND_PLT, ".plt.sec", PROGBITS, CODE_FLAGS, 16, false)                           \
    X(TEXT, ".text", PROGBITS, CODE_FLAGS, 0, false)                                     \
    X(FINI, ".fini", PROGBITS, CODE_FLAGS, 0, false)                                     \
    X(TDATA, ".tdata", PROGBITS, DATA_FLAGS | SHF_TLS, 0, true)                          \
    X(TBSS, ".tbss", NOBITS, DATA_FLAGS | SHF_TLS, 0, true)                              \
    X(PREINIT_ARRAY, ".preinit_array", PREINIT_ARRAY, DATA_FLAGS, 8, true)               \
    X(INIT_ARRAY, ".init_array", INIT_ARRAY, DATA_FLAGS, 8, true)                        \
    X(FINI_ARRAY, ".fini_array", FINI_ARRAY, DATA_FLAGS, 8, true)                        \
    X(DATA_REL_RO, ".data.rel.ro", PROGBITS, DATA_FLAGS, 0, true)                        \
    X(DYNAMIC, ".dynamic", DYNAMIC, DATA_FLAGS, sizeof(Elf64_Dyn), true)                 \
    X(GOT, ".got", PROGBITS, DATA_FLAGS, 8, true)                                        \
    X(GOT_PLT, ".got.plt", PROGBITS, DATA_FLAGS, 8, false)                               \
    X(DATA, ".data", PROGBITS, DATA_FLAGS, 0, false)                                     \
    X(BSS, ".bss", NOBITS, DATA_FLAGS, 0, false)                                         \
    X(LARGE_BSS, ".lbss", NOBITS, DATA_FLAGS | X64_SECTION_LARGE, 0, false)              \
    X(COMMENT, ".comment", PROGBITS, 0, 0, false)                                        \
    X(SYMTAB, ".symtab", SYMTAB, 0, sizeof(Elf64_Sym), false)                            \
    X(STRTAB, ".strtab", STRTAB, 0, 0, false)                                            \
    X(SHSTRTAB, ".shstrtab", STRTAB, 0, 0, false)

enum { CODE_FLAGS = SHF_ALLOC | SHF_EXECINSTR, DATA_FLAGS = SHF_ALLOC | SHF_WRITE };

#define AS_OUTPUT_ENUM(id, ...) OUT_##id,
typedef enum { OUT_NONE, STANDARD_OUTPUTS(AS_OUTPUT_ENUM) STANDARD_OUTPUT_COUNT } StandardOutput;
#undef AS_OUTPUT_ENUM

typedef VEC(InputSection *) SectionList;

typedef struct {
    InputSection *section;
    const InputSection *kept;
} Fold;

typedef struct {
    Str name;
    Elf64_Shdr header;
    SectionList members;
    uint64_t load_distance; // from its address to its load address
    uint16_t number;        // in the output's section table; for one that is left out, that of a neighbour
    bool is_present;        // it is not empty
    bool is_relro;
    bool is_bracketed; // __start_NAME or __stop_NAME is used
} OutputSection;

typedef VEC(OutputSection *) OutputList;

// ---- Symbols

typedef enum {
    STATE_UNDEFINED,
    STATE_SHARED,  // `file` indexes Linker.libraries
    STATE_COMMON,  // `value` is its alignment
    STATE_DEFINED, // at `value` in `section`; without a section it is absolute
} SymbolState;

enum {
    NEEDS_GOT = 1 << 0,
    NEEDS_PLT = 1 << 1,
    NEEDS_FIXED_ADDRESS = 1 << 2, // a library's symbol must get a place in the program: a copy, or its PLT entry
    NEEDS_TLS_PAIR = 1 << 3,
    NEEDS_TLS_OFFSET = 1 << 4,
    NEEDS_TLS_DESCRIPTOR = 1 << 5,
    NEEDS_DYNAMIC_SYMBOL = 1 << 6,
};

typedef struct {
    const char *name; // "@@VERSION" may follow it
    uint64_t value;   // once the layout is done, the address that references reach
    InputSection *section;
    uint32_t name_length;
    uint32_t file, index;   // the entry that defines it
    uint32_t gnu_hash;      // 0 until it is needed
    uint32_t offers;        // the last of Linker.offers that has it, or 0
    uint32_t slots;         // into Linker.slots, or 0
    uint32_t dynamic_index; // in .dynsym, or 0
    uint16_t version;       // its entry in .gnu.version
    uint16_t libraries_searched;
    uint8_t state, type, binding, visibility; // a SymbolState; STT_, STB_ and STV_ values
    _Atomic uint8_t needs;

    bool is_referenced : 1;      // by an object or an option
    bool is_required : 1;        // the same, and not weakly
    bool is_wanted : 1;          // required, or needed by a library: it pulls in archive members
    bool is_wanted_late : 1;     // by a library that became needed only on looking back
    bool is_in_library : 1;      // some shared library names it
    bool is_group_taken : 1;     // a COMDAT group with this signature is in the link
    bool is_redirected : 1;      // by --wrap
    bool is_traced : 1;          // by --trace-symbol
    bool has_version_suffix : 1; // NAME@VERSION, which is all part of its name here
    bool is_listed : 1;          // in a dynamic list
    bool is_localized : 1;       // by a version script or --exclude-libs
    bool is_from_host : 1;       // undefined, and left to LinkOptions.host
    bool is_exported : 1;
    bool is_preemptible : 1; // only the dynamic linker knows where it is
} Symbol;
static_assert(sizeof(Symbol) == 64, "one cache line");

enum { SYMBOLS_PER_CHUNK = 256 };

typedef struct {
    uint32_t hash, id; // id 0: a free bucket
} SymbolBucket;

// Ids are dense and start at 1. A Symbol never moves.
typedef struct {
    VEC(Symbol *) chunks;
    uint32_t count; // the next id
    SymbolBucket *buckets;
    uint32_t bucket_count;
} SymbolTable;

// A symbol's entries in the GOT and the PLT: each is 1 + its index, or 0.
typedef struct {
    uint32_t got, plt, tls_pair, tls_offset, tls_descriptor;
    uint64_t resolver; // of an indirect function, whose own address is that of its PLT entry
} Slots;

// ---- Inputs

typedef struct {
    uint32_t offset, size; // in the input section
    uint32_t first_relocation, relocation_count;
    uint32_t cie;  // of a description: the index of the record that it is based on
    uint32_t code; // of a description: the section that it describes, or 0
    uint32_t code_offset;
    uint32_t next; // 1 + the index of another description of that section
    uint32_t output_offset;
    uint32_t shared_cie; // of a CIE that is used: an index into Linker.cies
    bool is_cie, is_kept;
} FrameRecord;

enum { MERGE_BLOCK = 32 };

// MERGE_BLOCK bytes of a merged section. The piece that holds a byte is found by counting the ends before it.
typedef struct {
    uint32_t ends; // a bit for each byte that is the last of its piece
    uint32_t earlier_ends;
} MergeBlock;

typedef struct {
    InputSection *pool;
    uint32_t index; // of the input section
    uint32_t piece_count;
    MergeBlock *blocks;
    uint32_t *shifts; // of each piece, from the input to the pool, modulo 2^32; at first an index into its pieces
} MergedSection;

typedef struct {
    uint32_t section, index; // an InputSection of the file, and one of its relocations
} RelocationPlace;

typedef VEC(RelocationPlace) RelocationPlaces;

// The dynamic linker is quicker if the relative ones come first.
typedef enum { CLASS_RELATIVE, CLASS_SYMBOLIC, CLASS_COUNT } RelocationClass;

typedef struct {
    uint32_t length : 31, is_versioned : 1; // as Symbol.has_version_suffix
    uint32_t hash;
} NameKey;

// An entry of the output's .symtab.
typedef struct {
    const char *name;
    uint32_t length;
    uint32_t index; // in the file's own table
} ListedSymbol;

typedef VEC(ListedSymbol) ListedSymbols;

typedef struct {
    const char *path;   // its own, or its archive's
    Str member;         // empty unless it comes from an archive
    uint32_t id;        // into Linker.objects; 0 until it is part of the link
    uint32_t pulled_by; // the symbol that it was taken from its archive for, or 0
    ElfFile elf;
    ElfSymbols symbols;
    InputSection *sections; // by ELF index
    NameKey *keys;          // of each global symbol
    uint32_t *ids;          // the same, once the object is part of the link
    uint64_t *addresses;    // of each symbol, for plain relocations; see relocate.h
    Symbol **promoted;      // NULL, or for each local symbol NULL or a record that it got because it needs slots
    Map *initialized_data;  // of an archive's member, by name; NULL until a common symbol asks
    VEC(uint32_t) groups;
    SectionList roots;      // for --gc-sections
    InputSection *eh_frame; // or NULL
    VEC(FrameRecord) frames;
    VEC(uint32_t) cies; // into `frames`
    VEC(MergedSection) merged;
    RelocationPlaces dynamic_relocations[CLASS_COUNT], undefined_references;
    ListedSymbols listed_locals, listed_globals;
    uint64_t local_names_size, global_names_size;
    const InputSection *symbol_names;
    Errand parsing;
    uint32_t frame_section_count;
    Str properties;   // its .note.gnu.property
    Str declarations; // see obj/declarations.h
    bool is_queued, has_other_outputs, has_linked_sections, has_link_once_sections, wants_executable_stack,
        has_warnings, is_writable_copy, has_text_relocations;
} ObjectFile;

typedef VEC(ObjectFile *) ObjectList;

typedef struct {
    const char *path;
    const char *needed_name; // what DT_NEEDED calls it
    ElfFile elf;
    ElfDynamic dynamic;
    uint32_t id;               // into Linker.libraries
    uint32_t name_offset;      // of `needed_name` in .dynstr
    uint32_t turn;             // into Linker.needed_libraries, if it is there
    bool is_needed;            // until then, an --as-needed library defines nothing
    bool is_offered;           // by --copy-dt-needed-entries
    bool is_dependency;        // not needed, but loaded for one that is
    Map copies;                // from a variable's address in it to 1 + an index into Linker.copies
    uint16_t *output_versions; // by its own version numbers, for those that the output uses
} SharedLibrary;

typedef struct {
    uint32_t hash, library;
    uint32_t next; // 1 + an index into the entries, or 0
} LibraryName;

typedef struct {
    VEC(LibraryName) entries;
    uint32_t *heads; // of the chains, as LibraryName.next
    size_t head_count;
    uint32_t library_count;
} LibraryIndex;

typedef struct {
    const char *path;
    Archive archive;
    uint32_t first_offer; // its index has the offers from here on; 0 until it is searched
    Map members;          // from a member's offset to 1 + an index into `opened`
    ObjectList opened;
    const char **names; // of its index, once `hashing` is done
    NameKey *keys;
    Errand hashing;
} ArchiveFile;

// An entry in the index of an archive.
typedef struct {
    uint32_t symbol;
    uint32_t previous; // offer of the same symbol, or 0
} Offer;

typedef struct {
    const char *path;
    FileId id;
    Str contents;
    bool is_mapped;
    ArchiveFile *archive;
    SharedLibrary *library;
} InputFile;

// ---- What the linker makes

typedef enum {
    GOT_ADDRESS,
    GOT_TLS_MODULE,
    GOT_TLS_IN_MODULE,
    GOT_TLS_FROM_THREAD,
    GOT_TLS_DESCRIPTOR,
    GOT_UNUSED, // the second word of a descriptor, or of the module's own pair
} GotEntryKind;

typedef struct {
    const Symbol *symbol; // NULL in the module's own pair
    GotEntryKind kind;
} GotEntry;

typedef struct {
    const char *data;
    uint32_t size, offset;
} MergePiece;

typedef struct {
    InputSection *section;
    uint64_t entry_size;
    bool holds_strings;
    SectionList sources;
    _Atomic uint64_t *buckets; // a hash in the upper half and 1 + an index into `pieces` in the lower; or 0
    size_t bucket_mask;
    MergePiece *pieces; // the distinct ones and some empty ones, in an order that depends on timing
    atomic_uint piece_count;
} MergePool;

typedef struct {
    const ObjectFile *file;
    const FrameRecord *record;
} SharedCie;

typedef struct {
    const char *name;
    StringList parents;
} Version;

enum { FIRST_VERSION = VER_NDX_GLOBAL + 1 };

typedef struct {
    InputSection *section;
    uint8_t place;   // a MarkerPlace
    uint16_t output; // for the places that need one
} Marker;

typedef VEC(Symbol *) SymbolList;

// What one thread may allocate from and report to.
struct Worker {
    Arena arena;
    Diags *diags;
    uint32_t complaints; // about relocations, in the current item
    char *buffer;        // see worker_buffer
    size_t buffer_size;
};

typedef struct HelperState HelperState;

struct Linker {
    const LinkOptions *options;
    Pool *pool;
    Arena arena; // of the thread that runs the passes
    Diags *diags;
    uint32_t earlier_errors; // that `diags` had before the link
    Worker own_worker;       // for the passes that stay on that thread
    HelperState *workers[MAX_WORKERS];
    ErrandQueue *errands;  // NULL until the link is large
    uint64_t object_bytes; // the size of the job so far, which decides whether threads pay

    bool is_shared, is_position_independent, is_dynamic;
    bool relaxes_got, is_image_huge;

    VEC(InputFile *) files;
    Map files_by_name, files_by_id; // 1 + an index into `files`
    Map files_by_library[2];        // the same by what follows -l, without and with -Bstatic
    StringList library_folders;
    ObjectList objects; // the first stands for the linker itself
    ObjectList queued_objects;
    VEC(SharedLibrary *) libraries, needed_libraries, dependencies;
    VEC(Fold) folds;
    bool lacks_dependencies; // some were not found
    Map libraries_by_name;   // 1 + an index into `libraries`
    Map loaded_names;        // what the needed libraries need
    LibraryIndex library_index;
    bool seeks_versions;  // some NAME@VERSION is wanted
    bool is_looking_back; // all inputs have had their turn

    SymbolTable symbols;
    VEC(uint32_t) unresolved; // wanted symbols that were undefined when last looked at
    VEC(Offer) offers;
    VEC(uint64_t) pending_offers; // a bit for each offer whose symbol is wanted
    VEC(uint32_t) fresh_offers;   // those that became so since the search last looked ahead
    Map redirections;             // from a name to the id that references to it mean
    SymbolList commons;
    VEC(Marker) markers;
    SymbolList roots;         // what the options name
    uint32_t last_matched_id; // against --undefined-glob
    VEC(Version) versions;    // numbered from FIRST_VERSION
    Map versions_by_name;
    bool has_versioned_names;
    uint32_t duplicates, backward_references, library_references; // that have been reported

    VEC(OutputSection) outputs;
    Map outputs_by_name;
    uint64_t loaded_bytes;                                                 // roughly
    uint32_t first_emitted_output, emitted_output_count, gdb_index_output; // see late_sections.h
    uint32_t section_symbol_count;
    Elf64_Sym *section_symbols; // of each section in the output, under --emit-relocs
    VEC(Str) blobs;
    VEC(MergePool) merge_pools;
    Map merge_pools_by_key;
    VEC(SharedCie) cies;
    atomic_uint frame_count;

    VEC(Slots) slots;
    VEC(GotEntry) got;
    SymbolList plt, copies, promoted;
    uint32_t tls_module_pair; // 1 + its index in the GOT
    atomic_bool needs_tls_module_pair, needs_got_base;
    bool needs_static_tls;
    bool marks_branch_targets; // in the PLT, for IBT

    SymbolList dynamic_symbols; // from index 1 of .dynsym
    uint32_t *dynamic_name_offsets;
    Bytes dynamic_strings;            // the start of .dynstr: all but the names of symbols
    VEC(Elf64_Dyn) dynamic_names;     // the entries of .dynamic that are such strings
    VEC(uint64_t) packed_relocations; // with offsets in an output where the addresses will be
    uint64_t relative_count;
    uint32_t needed_version_count;
    bool has_text_relocations;

    Script *script; // NULL unless a script or --defsym does more than name inputs
    bool has_scripted_layout;
    uint32_t stack_flags;
    OutputList layout; // those that are present, in the order of the file
    VEC(Elf64_Phdr) segments;
    uint64_t image_base, tls_start, thread_pointer, section_table_offset, file_size;

    Bytes report; // for standard output
    Output output;
    bool is_output_open;
    Str image;
};

static inline Symbol *link_symbol(const Linker *linker, uint32_t id) {
    assert(id && id < linker->symbols.count);
    return &linker->symbols.chunks.items[id / SYMBOLS_PER_CHUNK][id % SYMBOLS_PER_CHUNK];
}

static inline Str symbol_name(const Symbol *symbol) {
    return (Str){symbol->name, symbol->name_length};
}

static inline bool symbol_is_defined(const Symbol *symbol) {
    return symbol->state >= STATE_COMMON;
}

// Whether an input that has had its turn may still supply it. What a library needs may be in its own dependencies.
static inline bool symbol_looks_back(const Symbol *symbol) {
    return symbol->is_required || symbol->is_wanted_late;
}

static inline bool symbol_is_hidden(const Symbol *symbol) {
    return symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL || symbol->is_localized;
}

// `index` is that of a global entry in the file's symbol table.
static inline Symbol *object_global(const Linker *linker, const ObjectFile *file, uint32_t index) {
    assert(index >= file->symbols.first_global && index < file->symbols.count);
    return link_symbol(linker, file->ids[index - file->symbols.first_global]);
}

// NULL if the entry is undefined, absolute or common.
static ALWAYS_INLINE InputSection *object_symbol_section(const ObjectFile *file, uint32_t index) {
    uint32_t section = elf_symbol_section(&file->symbols, index);
    return section ? &file->sections[section] : NULL;
}

static inline bool section_is_live(const InputSection *section) {
    return section->kind >= SECTION_PLAIN;
}

static inline bool section_is_written(const InputSection *section) {
    return section_is_live(section) && section->kind != SECTION_FOLDED;
}

// These three are for sections that come from an object.
static inline uint32_t section_index(const ObjectFile *file, const InputSection *section) {
    return (uint32_t)(section - file->sections);
}

static inline const ElfSection *section_header(const ObjectFile *file, const InputSection *section) {
    return &file->elf.sections[section_index(file, section)];
}

static inline ElfRelocations section_relocations(const ObjectFile *file, const InputSection *section) {
    return section->relocations ? elf_relocations(&file->elf, section->relocations) : (ElfRelocations){0};
}

static inline const ElfRelocation *object_relocation(const ObjectFile *file, RelocationPlace place) {
    return &elf_relocations(&file->elf, file->sections[place.section].relocations).items[place.index];
}

static inline OutputSection *link_output(const Linker *linker, uint32_t output) {
    assert(output < linker->outputs.count);
    return &linker->outputs.items[output];
}

static inline bool link_has_output(const Linker *linker, uint32_t output) {
    return link_output(linker, output)->is_present;
}

static inline uint64_t link_output_address(const Linker *linker, uint32_t output) {
    return link_output(linker, output)->header.sh_addr;
}

static inline const char *link_entry_name(const Linker *linker) {
    return linker->options->entry ? linker->options->entry : "_start";
}

static inline const char *link_init_name(const Linker *linker) {
    return linker->options->init_function ? linker->options->init_function : "_init";
}

static inline const char *link_fini_name(const Linker *linker) {
    return linker->options->fini_function ? linker->options->fini_function : "_fini";
}

static inline const char *link_shown_name(const Linker *linker, Arena *arena, const char *name) {
    return linker->options->keeps_mangling ? name : demangle(arena, name);
}

static inline bool link_has_failed(const Linker *linker) {
    return linker->diags->error_count > linker->earlier_errors;
}
