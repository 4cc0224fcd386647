// What becomes of a field once all addresses are known: a number, or a relocation as GNU as would write it.
#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"

typedef struct {
    char name[10];
    uint8_t type_32, type_64; // 0: there is none of that size
    bool is_relative;         // to its own place, whatever the field
    bool is_threaded;
} Modifier;

static const Modifier modifiers[] = {
    [MODIFIER_PLT] = {"PLT", R_X86_64_PLT32, 0, true, false},
    [MODIFIER_GOTPCREL] = {"GOTPCREL", R_X86_64_GOTPCREL, R_X86_64_GOTPCREL64, true, false},
    [MODIFIER_TLSCALL] = {"TLSCALL", R_X86_64_TLSDESC_CALL, 0, false, true},
    [MODIFIER_SIZE] = {"SIZE", R_X86_64_SIZE32, R_X86_64_SIZE64, false, false},
    {"GOT", R_X86_64_GOT32, R_X86_64_GOT64, false, false},
    {"GOTOFF", 0, R_X86_64_GOTOFF64, false, false},
    {"GOTPLT", 0, R_X86_64_GOTPLT64, false, false},
    {"PLTOFF", 0, R_X86_64_PLTOFF64, false, false},
    {"TPOFF", R_X86_64_TPOFF32, R_X86_64_TPOFF64, false, true},
    {"DTPOFF", R_X86_64_DTPOFF32, R_X86_64_DTPOFF64, false, true},
    {"GOTTPOFF", R_X86_64_GOTTPOFF, 0, true, true},
    {"TLSGD", R_X86_64_TLSGD, 0, true, true},
    {"TLSLD", R_X86_64_TLSLD, 0, true, true},
    {"TLSDESC", R_X86_64_GOTPC32_TLSDESC, 0, true, true},
};

uint8_t as_find_modifier(Str name) {
    for (size_t i = 1; i < COUNT_OF(modifiers); i++)
        if (word_is(name, modifiers[i].name))
            return (uint8_t)i;
    return 0;
}

bool as_modifier_needs_64_bits(uint8_t modifier) {
    return !modifiers[modifier].type_32;
}

static bool is_indirect_function(const Assembler *as, const Symbol *symbol) {
    return symbol->id.index && object_symbol(as->object, symbol->id)->type == STT_GNU_IFUNC;
}

static void store(Assembler *as, const Fixup *fixup, int64_t number, bool is_relative, char *field) {
    unsigned spare = 64 - 8 * fixup->size;
    bool is_signed = (is_relative && fixup->use != FIELD_DATA) || fixup->use == FIELD_SIGNED;
    if (is_signed ? number != (int64_t)((uint64_t)number << spare) >> spare : !fits_in_bytes(number, fixup->size))
        as_report(as, fixup->loc,
                  is_relative ? "the target is %ld bytes away, which does not fit in %u bits"
                              : "the value, %ld, does not fit in %u bits",
                  number, 8 * fixup->size);
    if (LIKELY(fixup->size == sizeof(uint32_t)))
        memcpy(field, &number, sizeof(uint32_t));
    else
        memcpy(field, &number, fixup->size);
}

// A linker finds a merged piece, or a thread's variable, by its own symbol. It also reports by name what it has
// discarded with a group.
static bool can_go_through_section(const Assembler *as, const Section *from, const Value *value, bool is_relative) {
    if (!has_address(value->plus) || !as_is_local(as, value->plus) || is_indirect_function(as, value->plus))
        return false;
    const Section *section = symbol_section(value->plus);
    if (section->is_comdat && section != from && value->plus->is_listed && value->plus->name.length)
        return false;
    uint64_t flags = object_section_flags(as->object, section->id);
    return !(flags & SHF_TLS) && !(flags & SHF_MERGE && (value->addend || is_relative));
}

static void relocate(Assembler *as, const Section *section, uint64_t address, uint32_t type, Value value,
                     bool by_section, SrcLoc loc) {
    SymbolId symbol;
    if (by_section) {
        symbol = object_section_symbol(as->object, symbol_section(value.plus)->id);
        value.addend = (int64_t)((uint64_t)value.addend + symbol_address(value.plus));
    } else if (!value.plus) {
        symbol = object_private_symbol(as->object, STR(""));
        object_symbol(as->object, symbol)->place = SYMBOL_ABSOLUTE;
    } else if (value.plus->kind == IS_REGISTER ||
               (value.plus->kind == IS_UNDEFINED && value.plus->is_hidden_from_table)) {
        as_report(as, loc,
                  value.plus->kind == IS_REGISTER ? "'%.*s' is made a register only after this"
                                                  : "there is no label '%.*s:' after this",
                  STR_ARGS(symbol_name(value.plus)));
        return;
    } else {
        symbol = as_object_symbol(as, value.plus);
    }
    object_relocate(as->object, section->id, address, type, symbol, value.addend);
}

static void resolve_modified(Assembler *as, const Section *section, const Fixup *fixup, Value value, uint64_t address,
                             char *field) {
    const Modifier *modifier = &modifiers[fixup->modifier];
    uint32_t type = fixup->size == 8                                          ? modifier->type_64
                    : fixup->size == 4 || fixup->modifier == MODIFIER_TLSCALL ? modifier->type_32
                                                                              : 0;
    if (!type || value.minus || !value.plus) {
        as_report(as, fixup->loc, !type ? "@%s cannot fill a field of this size" : "@%s needs one symbol",
                  modifier->name);
        return;
    }
    if (!modifier->is_relative && (fixup->use == FIELD_RELATIVE || fixup->use == FIELD_BRANCH)) {
        as_report(as, fixup->loc, "@%s cannot be relative to the instruction pointer", modifier->name);
        return;
    }
    if (fixup->modifier == MODIFIER_SIZE && has_address(value.plus) && as_is_local(as, value.plus)) {
        uint64_t size = object_symbol(as->object, as_object_symbol(as, value.plus))->size;
        store(as, fixup, (int64_t)(size + (uint64_t)value.addend), false, field);
        return;
    }
    relocate(as, section, address, fixup->detail ? fixup->detail : type, value, false, fixup->loc);
    if (modifier->is_threaded && value.plus->id.index)
        object_symbol(as->object, value.plus->id)->type = STT_TLS;
    // Old linkers make a GOT only for an object that names it.
    if (fixup->modifier != MODIFIER_PLT && fixup->modifier != MODIFIER_SIZE && !as->names_got) {
        object_symbol(as->object, object_named_symbol(as->object, GOT_NAME))->is_declared = true;
        as->names_got = true;
    }
}

static uint32_t plain_type(const Fixup *fixup, const Symbol *symbol, bool is_relative) {
    static const uint8_t absolute[] = {R_X86_64_8, R_X86_64_16, R_X86_64_32, R_X86_64_64};
    static const uint8_t relative[] = {R_X86_64_PC8, R_X86_64_PC16, R_X86_64_PC32, R_X86_64_PC64};
    if (symbol && symbol->kind == IS_UNDEFINED && fixup->size >= 4 && str_equal(symbol_name(symbol), GOT_NAME))
        return fixup->size == 4 ? R_X86_64_GOTPC32 : R_X86_64_GOTPC64;
    if (!is_relative && fixup->use == FIELD_SIGNED && fixup->size == 4)
        return R_X86_64_32S;
    return (is_relative ? relative : absolute)[__builtin_ctz(fixup->size)];
}

static bool is_in(const Symbol *symbol, const Section *section) {
    return symbol && has_address(symbol) && symbol_section(symbol) == section;
}

static void resolve_typed(Assembler *as, const Section *section, const Fixup *fixup, Value value, uint64_t address) {
    uint32_t type = fixup->detail;
    bool is_plain = type == R_X86_64_64 || type == R_X86_64_32 || type == R_X86_64_32S || type == R_X86_64_PC32 ||
                    type == R_X86_64_NONE;
    relocate(as, section, address, type, value,
             is_plain && value.plus && can_go_through_section(as, section, &value, type == R_X86_64_PC32), fixup->loc);
}

void as_resolve_fixup(Assembler *as, Stream *stream, const Fixup *fixup, uint64_t address, char *field) {
    const Section *section = stream->section;
    Value value = fixup->value;
    if (!value.plus || value.plus->kind != IS_LABEL || value.minus)
        value = as_settle(as, value);
    if (UNLIKELY(fixup->use == FIELD_TYPED)) {
        resolve_typed(as, section, fixup, value, address);
        return;
    }
    bool is_relative = fixup->use == FIELD_RELATIVE || fixup->use == FIELD_BRANCH;
    if (!is_relative && is_in(value.minus, section) && fixup->modifier <= MODIFIER_PLT) {
        value = (Value){value.plus, NULL, (int64_t)((uint64_t)value.addend + address - symbol_address(value.minus))};
        is_relative = true;
    }
    bool is_local =
        value.plus && has_address(value.plus) && as_is_local(as, value.plus) && !is_indirect_function(as, value.plus);
    bool skips_plt = fixup->modifier == MODIFIER_PLT && is_local && fixup->use == FIELD_BRANCH;
    if (fixup->modifier && !skips_plt) {
        resolve_modified(as, section, fixup, value, address, field);
    } else if (value.minus) {
        as_report(as, fixup->loc, "no relocation can hold this difference: %s", as_explain_unknown(as, value));
    } else if (!value.plus && !is_relative) {
        store(as, fixup, value.addend, false, field);
    } else if (is_relative && is_local && is_in(value.plus, section)) {
        store(as, fixup, (int64_t)(symbol_address(value.plus) + (uint64_t)value.addend - address), true, field);
    } else {
        bool by_section = value.plus && can_go_through_section(as, section, &value, is_relative);
        bool by_plt = fixup->use == FIELD_BRANCH && fixup->size == 4 && value.plus && !by_section && value.addend == -4;
        relocate(as, section, address, by_plt ? R_X86_64_PLT32 : plain_type(fixup, value.plus, is_relative), value,
                 by_section, fixup->loc);
    }
}

void as_add_stated_relocations(Assembler *as) {
    VEC_EACH(stated, &as->stated_relocations) {
        Value place = as_settle(as, stated->place), value = as_settle(as, stated->value);
        bool is_label = place.plus && has_address(place.plus);
        const Section *section = is_label ? symbol_section(place.plus) : stated->section;
        uint64_t address = (is_label ? symbol_address(place.plus) : 0) + (uint64_t)place.addend;
        if (place.minus || (place.plus && !is_label) || address > section->end || value.minus)
            as_report(as, stated->loc, "a relocation needs a place within a section, and at most one symbol");
        else
            resolve_typed(as, section, &(Fixup){.loc = stated->loc, .detail = (uint8_t)stated->type}, value, address);
    }
}
