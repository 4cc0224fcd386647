// link/script/tree.h: all the scripts of a link as one tree, with the values that the last walk gave its nodes.
#pragma once

#include "link/script.h"
#include "link/script/lexer.h"

typedef struct Expression Expression;
typedef struct OutputStatement OutputStatement;

// ---- Expressions

// As in GNU ld, arithmetic on an address in a section works on its offset there.
typedef enum { VALUE_NUMBER, VALUE_ABSOLUTE, VALUE_RELATIVE } ValueKind;

typedef struct {
    uint64_t offset, base; // `base` is the address of `output` for a relative value, and else 0
    uint16_t output;       // of a relative value, or of the one that an absolute value is a sum of
    uint8_t kind;          // a ValueKind
    bool is_from_dot;      // absolute in arithmetic, but a symbol with this value belongs to a section nearby
    bool is_unknown;       // it depends on a symbol that has had no value yet
} Value;

typedef struct {
    Symbol *symbol;
    uint32_t id;
    Symbol original;      // what an object made of it, before the script took over
    InputSection *marker; // NULL unless the script defines it
    Value value;
    uint32_t assigned_in; // the number of the last walk that did
    bool is_inspected;    // the script may want an object's definition, so it must let that in
    bool is_used;
} ScriptSymbol;

// clang-format off
typedef enum {
    OP_NUMBER, OP_DOT, OP_SYMBOL, OP_NEGATE, OP_NOT, OP_COMPLEMENT, OP_CHOOSE,
    OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_REMAINDER, OP_SHIFT_LEFT, OP_SHIFT_RIGHT, OP_AND, OP_OR, OP_XOR,
    OP_EQUAL, OP_UNEQUAL, OP_LESS, OP_GREATER, OP_AT_MOST, OP_AT_LEAST, OP_BOTH, OP_EITHER,
    OP_MIN, OP_MAX, OP_ALIGN, OP_ABSOLUTE, OP_LOG2CEIL, OP_DEFINED, OP_ASSERT,
    OP_ADDR, OP_LOADADDR, OP_SIZEOF, OP_ALIGNOF, OP_ORIGIN, OP_LENGTH, OP_SIZEOF_HEADERS, OP_CONSTANT,
    OP_SEGMENT_START, OP_DATA_SEGMENT_ALIGN, OP_DATA_SEGMENT_RELRO_END, OP_DATA_SEGMENT_END,
} ScriptOperator;
// clang-format on

struct Expression {
    ScriptOperator operation;
    uint32_t height;
    bool is_literal; // made only of numbers, which GNU ld folds into one as it parses
    ScriptPlace place;
    uint64_t number;
    const char *name; // of a section, a region or a segment; the message of an assertion
    ScriptSymbol *symbol;
    Expression *operands[3];
};

// ---- Input sections

typedef enum { SORT_NOT, SORT_NAME, SORT_ALIGNMENT, SORT_PRIORITY } SortKey;

typedef struct {
    const char *text;
    StringList excluded_files;
    uint8_t sort[2]; // SortKeys: the second breaks ties
    bool is_never_sorted;
} SectionPattern;

// An input section, a common symbol or a part of one of the linker's tables.
typedef struct {
    InputSection *section;
    const ObjectFile *file;
    const char *name;
    const SectionPattern *pattern; // NULL for an orphan
    uint64_t order;                // among the inputs
    uint32_t type, flags, entry_size;
} ScriptInput;

typedef VEC(ScriptInput) ScriptInputs;

typedef struct {
    const char *files;
    StringList excluded_files;
    VEC(SectionPattern) patterns;
    uint64_t required_flags, forbidden_flags;
    bool keeps, sorts_files;
    OutputStatement *output;
    ScriptInputs inputs;
} InputRule;

// ---- Statements

typedef enum {
    STATEMENT_ASSIGN, // to `symbol`, or to dot
    STATEMENT_CHECK,
    STATEMENT_OUTPUT,
    STATEMENT_INPUTS,
    STATEMENT_DATA,
    STATEMENT_FILL,
} StatementKind;

typedef struct {
    StatementKind kind;
    ScriptPlace place;
    Expression *expression;
    ScriptSymbol *symbol;
    OutputStatement *output;
    InputRule *rule;
    uint32_t size; // of data
    Str pattern;   // of a fill that is written as plain hexadecimal digits
    bool is_provided, is_hidden, is_idle;
    uint64_t result; // of the last walk
} Statement;

typedef VEC(Statement *) Statements;

// What decides where an orphan goes, and which region a section with none gets.
enum {
    TRAIT_ALLOCATED = 1,
    TRAIT_CONTENTS = 2,
    TRAIT_READ_ONLY = 4,
    TRAIT_CODE = 8,
    TRAIT_THREAD_LOCAL = 16,
    TRAIT_DATA = 32,
};

typedef struct {
    const char *name;
    ScriptPlace place;
    Expression *origin_expression, *length_expression;
    uint8_t wanted_traits, unwanted_traits;
    uint64_t origin, length, next;
    const OutputStatement *last; // whose distance from its load address the next one keeps
    const OutputStatement *first_misfit;
} Region;

typedef enum { OUTPUT_NORMAL, OUTPUT_NOT_LOADED, OUTPUT_NOT_ALLOCATED, OUTPUT_READ_ONLY, OUTPUT_DISCARDED } OutputType;
typedef enum { ONLY_ALWAYS, ONLY_IF_READ_ONLY, ONLY_IF_WRITABLE, ONLY_NEVER } OutputCondition;

struct OutputStatement {
    const char *name;
    ScriptPlace place;
    Expression *address, *load_address, *alignment, *member_alignment;
    const char *region_name, *load_region_name;
    StringList segment_names;
    Statement *fill;
    Statements body;
    OutputType type;
    OutputCondition condition;
    bool aligns_load_with_input;
    const OutputStatement *overlaid; // the one before it in an OVERLAY

    uint16_t index; // into Linker.outputs
    Region *region, *load_region;
    InputRule *orphans;
    bool has_inputs, has_symbols, is_kept_if_empty, is_orphan, is_inserted;
};

typedef struct {
    const char *name;
    ScriptPlace place;
    uint32_t type;
    Expression *load_address, *flags;
    bool has_file_header, has_program_headers;
} SegmentStatement;

typedef struct {
    enum { DATA_UNADJUSTED, DATA_SAVES_PAGE, DATA_ENDS_RELRO_ON_PAGE } mode;
    uint64_t start, end, relro_end, relro_offset, page_size;
} DataSegment;

typedef struct {
    Statements statements;
    ScriptPlace place;
    const char *anchor;
    bool is_before;
} Insertion;

struct Script {
    LinkOptions options; // the link's, with what the scripts change
    Statements statements;
    VEC(OutputStatement *) outputs; // in order, once the inputs are in; without /DISCARD/
    VEC(InputRule *) rules;
    VEC(Region *) regions;
    VEC(SegmentStatement) segments;
    VEC(ScriptSymbol *) symbols;
    Map regions_by_name, symbols_by_name; // 1 + an index
    SymbolPatterns version_patterns;
    VEC(Insertion) insertions;
    bool replaces_default, has_sections, has_entry_option, uses_headers_size;
    unsigned include_depth;

    ScriptInputs orphans;
    Region anywhere; // of the sections that are in no other
    DataSegment data_segment;
    uint64_t headers_size;
    uint32_t walk_count;
};

static inline OutputSection *script_output(const Linker *linker, const OutputStatement *statement) {
    return link_output(linker, statement->index);
}

static inline uint64_t value_address(Value value) {
    return value.base + value.offset;
}

// Makes Linker.script if this is the first need of it.
Script *script_of(Linker *linker);
ScriptSymbol *script_symbol(Linker *linker, const char *name);
// NULL if there is none.
OutputStatement *script_find_output(const Script *script, const char *name);
// Fatal if there is none.
Region *script_find_region(Linker *linker, ScriptPlace place, const char *name);
uint8_t script_traits(uint32_t type, uint64_t flags);
