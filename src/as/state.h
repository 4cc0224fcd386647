// as/state.h: what the parts of the assembler share.
//
// Text is read once. Bytes whose size is known go straight to a Stream. What has no size yet (a branch, padding, a
// LEB128 of labels) is a Fragment between two of those bytes, and a field whose value is not known is a Fixup.
// At the end, layout sizes the fragments, which gives each Spot its address; then fixups become numbers or relocations.
#pragma once

#include "as/assembler.h"
#include "base/map.h"
#include "obj/dwarf_line.h"
#include "x64/written.h"

typedef struct Symbol Symbol;
typedef struct Stream Stream;
typedef struct Section Section;
typedef struct Frame Frame;
typedef struct Macro Macro;

enum {
    MAX_ERRORS = 100,
    MAX_WARNINGS = 1000,         // the rest are not shown
    MAX_EXPRESSION_DEPTH = 2000, // of brackets, and of symbols that are defined by other symbols
    MAX_SOURCE_DEPTH = 1000,     // of includes, macros and repetitions
    MAX_EXPANDED_BYTES = 1 << 28,
    MAX_ALIGNMENT_SHIFT = 30,
    MAX_SECTION_SIZE = INT32_MAX, // of one that has contents
    MAX_FILE_NUMBER = 1 << 20,
};

#define LARGEST_FILLING ((int64_t)1 << 47)
#define GOT_NAME STR("_GLOBAL_OFFSET_TABLE_")

// ---- Values and symbols

// `plus - minus + addend`; either symbol may be NULL.
typedef struct {
    Symbol *plus, *minus;
    int64_t addend;
} Value;

// A place in a stream: `offset` of its bytes come before it, and all its fragments up to and with `fragment`.
typedef struct {
    Stream *stream;
    uint32_t fragment, offset;
} Spot;

typedef enum {
    OP_NONE, // just the left value
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_OR_NOT,
    OP_BOTH,
    OP_EITHER,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
} Operator;

// An operation that has to wait for its operands.
typedef struct {
    Value left, right;
    Value result; // as of `epoch`
    uint64_t epoch;
    SrcLoc loc;
    uint8_t op;
    bool is_visited;
} SymbolFormula;

typedef enum {
    IS_UNDEFINED,
    IS_LABEL,
    IS_PLACED, // at a known address in a section
    IS_CONSTANT,
    IS_FORMULA,
    IS_COMMON,
    IS_REGISTER,
    IS_NUMBERED, // the entry for all labels such as `1:`
} SymbolKind;

typedef enum { BINDS_AS_DEFAULT, BINDS_LOCALLY, BINDS_GLOBALLY, BINDS_WEAKLY, BINDS_UNIQUELY } Binding;

// A short one is kept here, so that comparing it does not wait for text that was read long ago.
typedef union {
    struct {
        uint32_t length;
        char text[12]; // padded with zeros
    };
    struct {
        uint32_t same_length, zero;
        const char *elsewhere;
    };
    uint64_t words[2];
} SymbolName;

struct Symbol {
    SymbolName name;
    union {
        Spot spot;
        struct {
            Section *section;
            uint64_t address;
        } placed;
        int64_t constant;
        SymbolFormula *formula;
        struct {
            uint64_t size, alignment;
        } common;
        MachineRegister reg;
        struct {
            Symbol *behind, *ahead;
        } numbered;
    };
    SymbolId id; // none until it has a symbol in the object
    uint8_t kind;
    uint8_t type; // an STT_ value, if the text gave one
    uint8_t binding : 3, visibility : 2;
    bool is_listed : 1;   // in Assembler.listed
    bool is_compiled : 1; // defined through assembler_define, or in the object itself
    bool is_used : 1;     // by name, in an expression
    bool is_variable : 1; // `.set` may give it another value
    bool is_weak_reference : 1, is_weakly_referred : 1;
    bool is_hidden_from_table : 1;
    bool has_size : 1;
    bool has_text : 1; // from .eqv
};

// ---- Sections

typedef enum {
    FRAGMENT_START,
    FRAGMENT_BRANCH,
    FRAGMENT_ALIGN,
    FRAGMENT_LEB128,
    FRAGMENT_FILL,
    FRAGMENT_ORIGIN
} FragmentKind;

enum { JUMP_ALWAYS = 16 };

typedef struct {
    Value value;    // a target, a number, a count or an address; for ALIGN, the most bytes that it may add
    uint64_t shift; // what turns an offset after this fragment into an address
    uint32_t offset;
    uint32_t region; // how many ALIGN and ORIGIN fragments come up to and with this one
    uint32_t pattern;
    SrcLoc loc;
    uint8_t kind;
    uint8_t unit;     // bytes in each copy of `pattern`; for no-ops, in the longest
    uint8_t detail;   // a BRANCH's condition, an ALIGN's power of two, or whether a LEB128 has a sign
    bool has_nops;    // in place of `pattern`
    bool goes_by_plt; // a BRANCH with @PLT
} Fragment;

typedef enum {
    FIELD_DATA,
    FIELD_SIGNED,   // the processor extends its sign
    FIELD_RELATIVE, // to the field's own address
    FIELD_BRANCH,   // likewise, and may go through the PLT
    FIELD_TYPED,    // `detail` is its relocation type
} FieldUse;

typedef struct {
    Value value;
    uint32_t fragment, offset;
    SrcLoc loc;
    uint8_t size, use;
    uint8_t modifier; // from as_parse_modifier, or 0
    uint8_t detail;   // with @GOTPCREL, the type that lets the linker rewrite the instruction, or 0
} Fixup;

// Fixups are many, and are only read in order, so they are never moved to make room.
typedef struct FixupBlock FixupBlock;
struct FixupBlock {
    FixupBlock *next;
    uint32_t count, capacity;
    Fixup items[];
};

typedef struct {
    uint32_t fragment, offset;
    LineRow row;
} SourceRow;

// One subsection.
struct Stream {
    Bytes bytes;
    VEC(Fragment) fragments; // the first is a FRAGMENT_START
    FixupBlock *first_fixups, *last_fixups;
    Section *section;
    int64_t number;
    VEC(SourceRow) rows;
    Value view;   // of the last row
    Frame *frame; // between .cfi_startproc and .cfi_endproc
};

struct Section {
    SectionId id;
    VEC(Stream *) streams; // by number
    uint64_t alignment, entry_size, start, end;
    Str group_name;
    SrcLoc loc;
    bool is_comdat;
    bool has_formulas; // a fragment's size may depend on other sections
    bool is_settled;   // its addresses are final
    bool has_rows;
};

// ---- Input

// A text that is being read. It ends at a statement's boundary, and a NUL and 16 readable bytes come somewhere after.
typedef struct {
    const char *start, *end;
    const char *resume; // in the source below it
    SrcLoc loc;
    bool is_flat;        // all of it is at `loc`
    bool is_expression;  // from .eqv, and so in the middle of a statement
    uint32_t conditions; // how many were open at its start
    uint64_t repeats;    // how many more times it is read
    // Of a file, which alone obeys line markers:
    const char *path, *counted; // there are `counted_lines` line ends before `counted`
    uint32_t counted_lines;
    // Of an expansion:
    const char *origin; // its start, even in a repetition of a part of it
    bool is_macro;
    Str macro_name, body;
    SrcLoc body_loc; // NO_LOC if the body is flat itself
} Source;

typedef struct {
    SrcLoc loc;
    bool has_else;
} OpenCondition;

typedef struct {
    char name[24];
    void (*obey)(Assembler *as, int argument);
    int argument;
} Directive;

typedef struct IntelAddress IntelAddress;

typedef struct {
    Symbol *symbol;
    Value value;
    SrcLoc loc;
} SymbolSize;

typedef struct {
    Symbol *symbol;
    Str name;
    SrcLoc loc;
    bool removes, hides, localizes;
} SymbolVersion;

typedef struct {
    Stream *current, *previous;
} SectionPair;

typedef struct {
    Symbol *symbol;
    SectionId group;
} Signature;

// From .reloc.
typedef struct {
    Value place, value;
    Section *section;
    uint32_t type;
    SrcLoc loc;
} StatedRelocation;

typedef enum { PHASE_READING, PHASE_LAYOUT, PHASE_FINAL } Phase;

enum { DIRECTIVE_SLOT_BITS = 10 };

struct Assembler {
    const char *at;
    const char *statement; // where the current one starts
    Stream *stream;
    Source source;
    Arena arena;
    Diags *diags;
    Object *object;
    AssemblerOptions options;
    Phase phase;

    // Reading
    VEC(Source) outer_sources;
    VEC(OpenCondition) conditions;
    jmp_buf recovery; // where as_fail goes on
    uint8_t syntax;
    bool has_bare_registers, has_zero_indices, has_register_symbols, has_alternate_macros, has_ended;
    uint8_t *modifier;     // where an expression's @ goes; NULL if it may have none
    IntelAddress *address; // where its registers go; likewise
    unsigned depth;
    Bytes scratch;
    StringList files_read;
    Map macro_numbers;
    VEC(Macro *) macros;
    uint64_t expanded_bytes, expansion_count, warning_count;

    // Symbols
    uint64_t *slots;
    size_t slot_mask, symbol_count;
    VEC(Symbol *) listed; // those for the object's symbol table
    VEC(Symbol *) symbols_by_id;
    StringList texts; // from .eqv
    Map text_numbers;
    VEC(SymbolSize) sizes;
    VEC(SymbolVersion) versions;
    uint64_t epoch;           // changes whenever a formula's result may
    uint64_t effort;          // how many more formulas may be worked out for the current value
    bool read_moving_address; // set by as_settle
    Str source_name;

    // Sections
    VEC(Section *) sections; // by SectionId; may hold NULL
    Stream *previous_stream;
    VEC(SectionPair) section_stack;
    Map qualified_sections, groups;
    VEC(Signature) signatures;
    VEC(StatedRelocation) stated_relocations;
    bool names_got;

    // Debugging information
    VEC(Frame *) frames;
    bool omits_eh_frame, wants_debug_frame, is_in_function;
    DwarfLines *lines;
    LineRow row;
    bool row_is_pending; // the next instruction gets `row`, or under `describe_source`, its own line
    bool has_file_zero, has_line_directives;
    VEC(Section *) sections_with_rows;
    Map file_numbers;
    const char *first_path;

    const Directive *directives[1 << DIRECTIVE_SLOT_BITS];
};

// Each ends in a blank.
extern const Directive as_data_directives[], as_section_directives[], as_symbol_directives[], as_macro_directives[],
    as_condition_directives[], as_frame_directives[], as_line_directives[], as_mode_directives[];

// ---- statement.c

void as_index_directives(Assembler *as);
// Reads the text to its end, with all that it includes and expands.
void as_read(Assembler *as, Source source);
// The statement that is being obeyed must have been read to its end.
void as_push_source(Assembler *as, Source source);
void as_pop_source(Assembler *as);
Source as_source_of_file(Assembler *as, Str contents, const char *path, SrcLoc included_from);
// A flat copy.
Source as_source_of_text(Assembler *as, Str text, SrcLoc loc);
COLD _Noreturn void as_fail_of_expansion(Assembler *as);
// Skips statements, and stops after the name of the next directive, which it returns. NULL at the source's end.
const Directive *as_skip_to_directive(Assembler *as);

// ---- sections.c

// Of a section whose name gives its type and flags.
Stream *as_well_known_stream(Assembler *as, Str name, int64_t subsection);

// ---- macros.c

// False if there is no such macro.
bool as_expand_macro(Assembler *as, Str name);
// Reads the name of a file, and then the file, from the current folder or the include paths.
Str as_parse_and_read_file(Assembler *as, const char **path);

// ---- instruction.c

void as_parse_instruction(Assembler *as, Str name);

// ---- cfi.c and lines.c

// Both symbols may be NULL.
void as_begin_compiled_frame(Assembler *as, Symbol *personality, Symbol *exception_table);
// These two add to sections, and need the addresses of code.
void as_emit_frames(Assembler *as);
void as_emit_compilation_unit(Assembler *as);
// For an instruction, when a row is pending.
void as_add_pending_row(Assembler *as);
// After the streams are in the object.
void as_write_line_table(Assembler *as);

// ---- layout.c, fixups.c and export.c

void as_lay_out(Assembler *as);
void as_write_sections(Assembler *as);
// What an @ and the name after it stand for, or 0.
uint8_t as_find_modifier(Str name);
typedef enum { MODIFIER_PLT = 1, MODIFIER_GOTPCREL, MODIFIER_TLSCALL, MODIFIER_SIZE } WellKnownModifier;
bool as_modifier_needs_64_bits(uint8_t modifier);
// Stores the value, or adds a relocation.
void as_resolve_fixup(Assembler *as, Stream *stream, const Fixup *fixup, uint64_t address, char *field);
void as_add_stated_relocations(Assembler *as);
// Before layout: joins the text's symbols with the object's.
void as_import_symbols(Assembler *as);
// After it: gives the object's symbols their values.
void as_export_symbols(Assembler *as);
// For a relocation.
SymbolId as_object_symbol(Assembler *as, Symbol *symbol);
bool as_is_local(const Assembler *as, const Symbol *symbol);
