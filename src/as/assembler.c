#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"

Assembler *assembler_new(Pool *pool, Object *object, const AssemblerOptions *options) {
    Assembler *as = pool_alloc(pool, sizeof *as);
    as->arena = arena_new(pool);
    as->diags = pool->diags;
    as->object = object;
    as->options = *options;
    as->epoch = 1;
    as->syntax = options->intel_syntax ? SYNTAX_INTEL : SYNTAX_ATT;
    as->has_bare_registers = options->intel_syntax;
    as->row.flags = LINE_IS_STATEMENT;
    as->row_is_pending = options->describe_source;
    as->stream = as_stream_named(as, STR(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    as_index_directives(as);
    as_reserve_symbols(as, 0);
    VEC_EACH(definition, &options->definitions)
        assembler_add_text(as, str_from(*definition), NO_LOC);
    return as;
}

void assembler_add_text(Assembler *as, Str text, SrcLoc loc) {
    as_read(as, as_source_of_text(as, text, loc));
}

void assembler_add_file(Assembler *as, Str contents, const char *path) {
    enum { BYTES_PER_SYMBOL = 128 }; // in compilers' output
    as_reserve_symbols(as, contents.length / BYTES_PER_SYMBOL);
    as_read(as, as_source_of_file(as, contents, path, NO_LOC));
}

// ---- Compiled code

static Str padded_copy(Assembler *as, Str text) {
    return (Str){as_source_of_text(as, text, NO_LOC).start, text.length};
}

static Symbol **slot_of(Assembler *as, SymbolId id) {
    while (as->symbols_by_id.count <= id.index)
        VEC_PUSH(&as->arena, &as->symbols_by_id, NULL);
    return &as->symbols_by_id.items[id.index];
}

static Symbol *symbol_of(Assembler *as, SymbolId id) {
    Symbol **slot = slot_of(as, id);
    if (!*slot) {
        Str name = object_symbol(as->object, id)->name;
        bool is_named = name.length && object_find_symbol(as->object, name).index == id.index;
        *slot = is_named ? as_symbol(as, padded_copy(as, name)) : NULL;
        if (!*slot || ((*slot)->id.index && (*slot)->id.index != id.index))
            *slot = as_nameless_symbol(as);
        (*slot)->id = id;
        as_list_symbol(as, *slot);
    }
    return *slot;
}

void assembler_switch_section(Assembler *as, SectionId section) {
    as->stream = as_subsection(as, as_section(as, section), 0);
}

SectionId assembler_section(const Assembler *as) {
    return as->stream->section->id;
}

void assembler_align(Assembler *as, uint64_t alignment) {
    as_align(as, alignment ? (unsigned)__builtin_ctzll(alignment) : 0, 0, 0, 0, NO_LOC);
}

void assembler_add_bytes(Assembler *as, Str bytes) {
    as_put_bytes(as, bytes);
}

void assembler_define(Assembler *as, SymbolId id) {
    Symbol *symbol = symbol_of(as, id);
    if (symbol->kind != IS_UNDEFINED)
        as_report(as, NO_LOC, "'%.*s' is defined both in C and in assembly", STR_ARGS(symbol_name(symbol)));
    symbol->kind = IS_LABEL;
    symbol->spot = as_spot(as);
    symbol->is_compiled = true;
}

void assembler_spell(Assembler *as, SymbolId id, Str spelling) {
    spelling = padded_copy(as, spelling);
    Symbol *named = as_find_symbol(as, spelling), **slot = slot_of(as, id);
    if (named && named == *slot)
        return;
    // What earlier text said of the name holds for the symbol, unless the name then meant something.
    if (!named)
        named = as_symbol(as, spelling);
    else if (named->kind != IS_UNDEFINED || named->id.index)
        named = as_renew_symbol(as, named);
    Str name = object_symbol(as->object, id)->name;
    if (!*slot && (str_equal(name, spelling) || object_find_symbol(as->object, name).index != id.index)) {
        *slot = named;
        named->id = id;
        named->is_hidden_from_table = named->is_weak_reference = false;
        as_list_symbol(as, named);
        return;
    }
    as_equate(as, named, (Value){.plus = symbol_of(as, id)}, NO_LOC);
    named->is_weak_reference = named->is_hidden_from_table = true;
    named->id.index = 0;
}

void assembler_begin_frame(Assembler *as, SymbolId personality, SymbolId exception_table) {
    bool cleans_up = exception_table.index;
    Symbol *routine = cleans_up ? symbol_of(as, personality) : NULL;
    as_begin_compiled_frame(as, routine, cleans_up ? symbol_of(as, exception_table) : NULL);
}

void assembler_set_in_function(Assembler *as, bool in_function) {
    as->is_in_function = in_function;
}

// ---- The end

void assembler_finish(Assembler *as) {
    if (as->diags->error_count)
        return;
    as->phase = PHASE_LAYOUT;
    as_import_symbols(as);
    as_lay_out(as);
    as_emit_frames(as);
    as_emit_compilation_unit(as);
    as_lay_out(as);
    as_export_symbols(as);
    as_write_sections(as);
    as_write_line_table(as);
}

Str assembler_source_name(const Assembler *as) {
    return as->source_name;
}

StringList assembler_files_read(const Assembler *as) {
    return as->files_read;
}
