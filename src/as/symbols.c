#include "as/symbols.h"

#include "as/scan.h"
#include "as/stream.h"
#include "base/hash.h"

// ---- The table
//
// A slot holds a symbol's address, below some bits of its hash, so a search seldom reads a symbol that it does not
// want. With chains in place of that, waiting for other symbols took a fifth of the time on SQLite at -O2 -g.

enum { FIRST_SLOT_COUNT = 256, TAG_SHIFT = 48 };

static Symbol *symbol_in(uint64_t slot) {
    return (Symbol *)(slot & (((uint64_t)1 << TAG_SHIFT) - 1));
}

static uint64_t slot_for(const Symbol *symbol, uint64_t hash) {
    return hash >> TAG_SHIFT << TAG_SHIFT | (uintptr_t)symbol;
}

// Compilers number their labels in order. Names that differ only in their last two digits get neighbouring slots, so
// most of them are found in a cache line that was just used.
static ALWAYS_INLINE uint64_t hash_name(Str name) {
    if (UNLIKELY(name.length < 3))
        return hash_text(name);
    size_t length = name.length - 2;
    ShortName start = short_name_load(name.data, MIN(length, SHORT_NAME));
    uint64_t hash = length <= SHORT_NAME ? hash_mix(start.low, start.high) : hash_text((Str){name.data, length});
    return hash + (uint8_t)name.data[length] * 10u + (uint8_t)name.data[length + 1];
}

static ALWAYS_INLINE SymbolName make_name(Str text) {
    if (text.length > sizeof(SymbolName){0}.text)
        return (SymbolName){.same_length = (uint32_t)text.length, .elsewhere = text.data};
    ShortName bytes = short_name_load(text.data, text.length);
    return (SymbolName){.words = {text.length | bytes.low << 32, bytes.low >> 32 | bytes.high << 32}};
}

static ALWAYS_INLINE bool is_same_name(const SymbolName *a, const SymbolName *b) {
    return a->words[0] == b->words[0] &&
           (a->words[1] == b->words[1] ||
            (a->length > sizeof a->text && memcmp(a->elsewhere, b->elsewhere, a->length) == 0));
}

// The slot that holds the symbol, or the empty one where it belongs. Neighbours take the same steps.
static ALWAYS_INLINE uint64_t *find_slot(const Assembler *as, Str name, uint64_t hash) {
    SymbolName wanted = make_name(name);
    for (uint64_t index = hash;; index += hash >> 32 | 1) {
        uint64_t *slot = &as->slots[index & as->slot_mask];
        if (!*slot || (!((*slot ^ hash) >> TAG_SHIFT) && is_same_name(&symbol_in(*slot)->name, &wanted)))
            return slot;
    }
}

void as_reserve_symbols(Assembler *as, size_t count) {
    size_t old_count = as->slots ? as->slot_mask + 1 : 0, new_count = MAX(old_count, FIRST_SLOT_COUNT);
    while (new_count < 2 * (as->symbol_count + count))
        new_count *= 2;
    if (new_count == old_count)
        return;
    const uint64_t *old = as->slots;
    as->slots = pool_alloc(as->arena.pool, new_count * sizeof *old);
    as->slot_mask = new_count - 1;
    for (size_t i = 0; i < old_count; i++) {
        if (old[i]) {
            Str name = symbol_name(symbol_in(old[i]));
            *find_slot(as, name, hash_name(name)) = old[i];
        }
    }
}

Symbol *as_find_symbol(const Assembler *as, Str name) {
    return symbol_in(*find_slot(as, name, hash_name(name)));
}

Symbol *as_nameless_symbol(Assembler *as) {
    Symbol *symbol = arena_alloc(&as->arena, sizeof *symbol);
    *symbol = (Symbol){0};
    return symbol;
}

void as_list_symbol(Assembler *as, Symbol *symbol) {
    if (!symbol->is_listed)
        VEC_PUSH(&as->arena, &as->listed, symbol);
    symbol->is_listed = true;
}

static bool is_temporary(const Assembler *as, Str name) {
    bool has_prefix = name.length >= 2 && name.data[0] == '.' && (name.data[1] == 'L' || name.data[1] == '.');
    return (has_prefix && !as->options.keep_local_labels) || name.data[0] == '\0';
}

Symbol *as_symbol(Assembler *as, Str name) {
    uint64_t hash = hash_name(name), *slot = find_slot(as, name, hash);
    if (*slot)
        return symbol_in(*slot);
    Symbol *symbol = arena_alloc(&as->arena, sizeof *symbol);
    *symbol = (Symbol){.name = make_name(name)};
    *slot = slot_for(symbol, hash);
    if (!is_temporary(as, name))
        as_list_symbol(as, symbol);
    if (UNLIKELY(++as->symbol_count > as->slot_mask / 4 * 3))
        as_reserve_symbols(as, 0);
    return symbol;
}

Symbol *as_renew_symbol(Assembler *as, Symbol *old) {
    Symbol *fresh = arena_copy(&as->arena, old, sizeof *old);
    uint64_t hash = hash_name(symbol_name(old));
    *find_slot(as, symbol_name(old), hash) = slot_for(fresh, hash);
    fresh->kind = IS_UNDEFINED;
    fresh->is_used = fresh->is_listed = false;
    if (old->is_listed)
        as_list_symbol(as, fresh);
    return fresh;
}

// ---- Definitions

Symbol *as_label_at(Assembler *as, Spot spot) {
    Symbol *label = as_nameless_symbol(as);
    label->kind = IS_LABEL;
    label->spot = spot;
    return label;
}

// What was written with the old value keeps it.
static NOINLINE Symbol *redefine(Assembler *as, Symbol *symbol, const char *at) {
    if (!symbol->is_variable)
        as_fail(as, at, "'%.*s' is already defined", STR_ARGS(symbol_name(symbol)));
    if (!symbol->is_used)
        return symbol;
    Symbol *fresh = as_renew_symbol(as, symbol);
    symbol->is_hidden_from_table = true;
    symbol->binding = BINDS_LOCALLY;
    return fresh;
}

Symbol *as_symbol_to_define(Assembler *as, Str name, const char *at) {
    Symbol *symbol = as_symbol(as, name);
    return LIKELY(symbol->kind == IS_UNDEFINED) ? symbol : redefine(as, symbol, at);
}

void as_define_label(Assembler *as, Str name, const char *at) {
    Symbol *symbol = as_symbol_to_define(as, name, at);
    symbol->kind = IS_LABEL;
    symbol->is_variable = false;
    symbol->spot = as_spot(as);
}

// Its key starts with a NUL, as no name can.
static Symbol *entry_of_number(Assembler *as, Str digits) {
    while (digits.length > 1 && digits.data[0] == '0')
        digits = (Str){digits.data + 1, digits.length - 1};
    char key[SHORT_NAME] = {0};
    if (digits.length >= sizeof(SymbolName){0}.text)
        as_fail(as, digits.data, "the number of this label is too long");
    Str name = {key, digits.length + 1};
    memcpy(key + 1, digits.data, digits.length);
    Symbol *entry = as_symbol(as, name);
    entry->kind = IS_NUMBERED;
    return entry;
}

void as_define_numbered_label(Assembler *as, Str digits) {
    Symbol *entry = entry_of_number(as, digits);
    Symbol *label = entry->numbered.ahead ? entry->numbered.ahead : as_nameless_symbol(as);
    label->kind = IS_LABEL;
    label->spot = as_spot(as);
    entry->numbered.behind = label;
    entry->numbered.ahead = NULL;
}

Symbol *as_numbered_label(Assembler *as, Str digits, bool is_ahead) {
    Symbol *entry = entry_of_number(as, digits);
    if (!is_ahead && !entry->numbered.behind)
        as_fail(as, digits.data, "there is no label '%.*s:' before this", STR_ARGS(digits));
    if (is_ahead && !entry->numbered.ahead) {
        Symbol *label = entry->numbered.ahead = as_nameless_symbol(as);
        label->name = make_name(digits);
        label->is_hidden_from_table = true;
    }
    return is_ahead ? entry->numbered.ahead : entry->numbered.behind;
}

void as_equate(Assembler *as, Symbol *symbol, Value value, SrcLoc loc) {
    symbol->kind = is_constant(value) ? IS_CONSTANT : IS_FORMULA;
    if (is_constant(value)) {
        symbol->constant = value.addend;
    } else {
        symbol->formula = arena_alloc(&as->arena, sizeof(SymbolFormula));
        *symbol->formula = (SymbolFormula){.left = value, .loc = loc};
    }
}

void as_parse_assignment(Assembler *as, Str name, Assignment assignment) {
    bool is_variable = assignment == ASSIGN_VARIABLE;
    const char *start = as_here(as);
    MachineRegister reg = as_take_register(as);
    Value value = reg.kind ? (Value){0} : as_parse_expression(as);
    if (str_equal(name, STR(".")) && !reg.kind) {
        as_add_origin(as, value, 0, start);
        return;
    }
    const Symbol *known = as_find_symbol(as, name);
    if (known && known->kind != IS_UNDEFINED && !is_variable)
        as_fail(as, as->statement, "'%.*s' is already defined", STR_ARGS(name));
    Symbol *symbol = as_symbol_to_define(as, name, as->statement);
    symbol->is_variable = is_variable;
    as_equate(as, symbol, value, as_loc(as, start));
    if (reg.kind) {
        symbol->kind = IS_REGISTER;
        symbol->reg = reg;
        as->has_register_symbols = true;
    } else if (assignment == ASSIGN_TEXT) {
        symbol->has_text = true;
        VEC_PUSH(&as->arena, &as->texts, as_source_of_text(as, (Str){start, (size_t)(as->at - start)}, NO_LOC).start);
        *map_slot(&as->arena, &as->text_numbers, name) = as->texts.count - 1;
    }
}
