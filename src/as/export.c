// The text's symbols and the object's: who is who, and what the symbol table gets.
#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"

static ObjSymbol *entry_of(const Assembler *as, const Symbol *symbol) {
    return object_symbol(as->object, symbol->id);
}

bool as_is_local(const Assembler *as, const Symbol *symbol) {
    return !symbol->id.index || entry_of(as, symbol)->binding == STB_LOCAL;
}

// ---- Before layout

// The compiler may have defined it, outside the streams.
static void adopt_definition(Assembler *as, Symbol *symbol) {
    const ObjSymbol *entry = entry_of(as, symbol);
    if (entry->place == SYMBOL_UNDEFINED)
        return;
    if (symbol->kind != IS_UNDEFINED) {
        if (!symbol->is_compiled)
            as_report(as, NO_LOC, "'%.*s' is defined both in C and in assembly", STR_ARGS(entry->name));
        return;
    }
    symbol->is_compiled = true;
    if (entry->place == SYMBOL_IN_SECTION) {
        symbol->placed.address = entry->value;
        symbol->placed.section = as_section(as, entry->section);
        symbol->kind = IS_PLACED;
    }
}

static void apply_attributes(Assembler *as, const Symbol *symbol) {
    static const uint8_t bindings[] = {[BINDS_LOCALLY] = STB_LOCAL,
                                       [BINDS_GLOBALLY] = STB_GLOBAL,
                                       [BINDS_WEAKLY] = STB_WEAK,
                                       [BINDS_UNIQUELY] = STB_GNU_UNIQUE};
    ObjSymbol *entry = entry_of(as, symbol);
    bool is_defined = symbol->kind != IS_UNDEFINED;
    if (symbol->binding)
        entry->binding = bindings[symbol->binding];
    else if (is_defined && symbol->kind != IS_COMMON && !symbol->is_compiled)
        entry->binding = STB_LOCAL;
    else if (!is_defined && !symbol->is_compiled && symbol->is_weakly_referred && !symbol->is_used)
        entry->binding = STB_WEAK;
    entry->type = symbol->type ? symbol->type : entry->type;
    entry->visibility = symbol->visibility ? symbol->visibility : entry->visibility;
    entry->is_declared |= !is_defined && (entry->binding == STB_WEAK ? symbol->is_used
                                                                     : symbol->is_used || symbol->binding ||
                                                                           symbol->visibility || symbol->type);
}

void as_import_symbols(Assembler *as) {
    // A signature that is no other symbol is a local one, in its group.
    VEC_EACH(signature, &as->signatures) {
        Symbol *symbol = signature->symbol;
        if (symbol->kind == IS_UNDEFINED && !symbol->is_used && !symbol->binding &&
            entry_of(as, symbol)->place == SYMBOL_UNDEFINED) {
            symbol->kind = IS_PLACED;
            symbol->placed.section = as_section(as, signature->group);
            symbol->placed.address = 0;
        }
    }
    VEC_EACH(each, &as->listed) {
        Symbol *symbol = *each;
        if (symbol->is_hidden_from_table || symbol->kind == IS_REGISTER) {
            symbol->id.index = 0;
            continue;
        }
        // A section's name stands for its start.
        SectionId section = symbol->kind == IS_UNDEFINED && symbol_name(symbol).data[0] == '.'
                                ? object_find_section(as->object, symbol_name(symbol))
                                : (SectionId){0};
        if (section.index && !symbol->id.index) {
            symbol->kind = IS_PLACED;
            symbol->placed.section = as_section(as, section);
            symbol->placed.address = 0;
            symbol->is_hidden_from_table = true;
            continue;
        }
        if (!symbol->id.index)
            symbol->id = object_named_symbol(as->object, symbol_name(symbol));
        adopt_definition(as, symbol);
        apply_attributes(as, symbol);
    }
}

// ---- After layout

static void set_sizes(Assembler *as) {
    VEC_EACH(size, &as->sizes) {
        Value value = as_settle(as, size->value);
        if (!is_constant(value))
            as_report(as, size->loc, "a size must be a number, but %s", as_explain_unknown(as, value));
        else if (size->symbol->id.index)
            entry_of(as, size->symbol)->size = (uint64_t)value.addend;
        size->symbol->has_size = true;
    }
}

// A name for another symbol has that one's type and size, unless it was given its own.
static void inherit_attributes(Assembler *as, const Symbol *alias) {
    ObjSymbol *entry = entry_of(as, alias);
    bool has_size = alias->has_size;
    const Symbol *symbol = alias;
    for (unsigned steps = 0; symbol->kind == IS_FORMULA && steps < MAX_EXPRESSION_DEPTH; steps++) {
        const SymbolFormula *formula = symbol->formula;
        if (formula->op != OP_NONE || !formula->left.plus || formula->left.minus)
            return;
        symbol = formula->left.plus;
        if (!symbol->id.index)
            continue;
        entry->type = entry->type ? entry->type : entry_of(as, symbol)->type;
        entry->size = has_size ? entry->size : entry_of(as, symbol)->size;
        has_size |= entry->size != 0;
    }
}

static void place_entry(Assembler *as, const Symbol *symbol) {
    ObjSymbol *entry = entry_of(as, symbol);
    entry->place = SYMBOL_IN_SECTION;
    entry->section = symbol_section(symbol)->id;
    entry->value = symbol_address(symbol);
    if (object_section_flags(as->object, entry->section) & SHF_TLS)
        entry->type = STT_TLS;
}

static void export(Assembler *as, Symbol *symbol) {
    SrcLoc loc = symbol->kind == IS_FORMULA ? symbol->formula->loc : NO_LOC;
    Value value = as_settle(as, (Value){.plus = symbol});
    ObjSymbol *entry = entry_of(as, symbol);
    if (has_address(symbol)) {
        place_entry(as, symbol);
    } else if (is_constant(value)) {
        entry->place = SYMBOL_ABSOLUTE;
        entry->value = (uint64_t)value.addend;
    } else if (symbol->kind == IS_COMMON) {
        entry->place = SYMBOL_COMMON;
        entry->value = symbol->common.alignment;
        entry->size = symbol->common.size;
    } else if (symbol->kind == IS_FORMULA && value.minus) {
        as_report(as, loc, "'%.*s' cannot have this value: %s", STR_ARGS(symbol_name(symbol)),
                  as_explain_unknown(as, value));
    } else if (symbol->kind == IS_FORMULA && !value.addend) {
        // Compiled code may refer to it too.
        SymbolId target = as_object_symbol(as, value.plus);
        entry_of(as, symbol)->place = SYMBOL_ALIAS;
        entry_of(as, symbol)->target = target;
    }
}

// NAME@VERSION and NAME@@VERSION add a name to a definition. NAME@@@VERSION renames it, as any of them does a
// reference.
static void apply_version(Assembler *as, const SymbolVersion *version) {
    if (!version->symbol->id.index)
        return;
    ObjSymbol original = *entry_of(as, version->symbol);
    bool is_defined = original.place != SYMBOL_UNDEFINED && original.place != SYMBOL_ALIAS;
    Str name = version->name;
    const char *mark = memchr(name.data, '@', name.length), *end = name.data + name.length;
    size_t marks = 1;
    while (mark + marks < end && mark[marks] == '@')
        marks++;
    if (marks == 3)
        name = str_from(arena_format(&as->arena, "%.*s%.*s", (int)(mark - name.data) + 1 + is_defined, name.data,
                                     (int)(end - mark - 3), mark + 3));
    if (!is_defined && marks == 2) {
        as_report(as, version->loc, "'%.*s' is not defined here, so it cannot be the default version",
                  STR_ARGS(original.name));
    } else if (!is_defined || marks == 3 || version->removes) {
        entry_of(as, version->symbol)->name = name;
    } else {
        original.name = name;
        *object_symbol(as->object, object_named_symbol(as->object, name)) = original;
        if (version->hides)
            entry_of(as, version->symbol)->visibility = STV_HIDDEN;
        if (version->localizes)
            entry_of(as, version->symbol)->binding = STB_LOCAL;
    }
}

void as_export_symbols(Assembler *as) {
    set_sizes(as);
    VEC_EACH(symbol, &as->listed)
        if ((*symbol)->id.index && (*symbol)->kind == IS_FORMULA)
            inherit_attributes(as, *symbol);
    as->phase = PHASE_FINAL;
    as->epoch++;
    VEC_EACH(symbol, &as->listed)
        if ((*symbol)->id.index)
            export(as, *symbol);
    VEC_EACH(version, &as->versions)
        apply_version(as, version);
}

SymbolId as_object_symbol(Assembler *as, Symbol *symbol) {
    if (symbol->id.index)
        return symbol->id;
    if (!has_address(symbol))
        return symbol->id = object_named_symbol(as->object, symbol_name(symbol));
    // A nameless one would be reached through its section.
    symbol->id =
        object_private_symbol(as->object, starts_name(symbol_name(symbol).data[0]) ? symbol_name(symbol) : STR(".L"));
    entry_of(as, symbol)->type = symbol->type;
    place_entry(as, symbol);
    return symbol->id;
}
