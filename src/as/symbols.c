#include "as/symbols.h"

#include "as/scan.h"
#include "as/stream.h"
#include "base/hash.h"

enum { FIRST_BUCKET_COUNT = 256 };

// Compilers number their labels in order. Names that differ only in their last two digits get neighbouring buckets, so
// most of them are found in a cache line that was just used.
static ALWAYS_INLINE uint32_t hash_name(Str name) {
    if (UNLIKELY(name.length < 3))
        return (uint32_t)hash_text(name);
    size_t length = name.length - 2;
    ShortName start = short_name_load(name.data, MIN(length, SHORT_NAME));
    uint64_t hash = length <= SHORT_NAME ? hash_mix(start.low, start.high) : hash_text((Str){name.data, length});
    return (uint32_t)hash + (uint8_t)name.data[length] * 10u + (uint8_t)name.data[length + 1];
}

static ALWAYS_INLINE SymbolName make_name(Str text, uint32_t hash) {
    SymbolName name;
    if (text.length > sizeof name.text)
        return (SymbolName){.same_length = (uint32_t)text.length, .hash = hash, .elsewhere = text.data};
    ShortName bytes = short_name_load(text.data, text.length);
    return (SymbolName){.words = {text.length | bytes.low << 32, bytes.low >> 32 | bytes.high << 32}};
}

void as_reserve_symbols(Assembler *as, size_t count) {
    size_t old_count = as->buckets ? as->bucket_mask + (size_t)1 : 0, new_count = MAX(old_count, FIRST_BUCKET_COUNT);
    while (new_count < as->symbol_count + count)
        new_count *= 2;
    if (new_count == old_count)
        return;
    Symbol **old = as->buckets;
    as->buckets = pool_alloc(as->arena.pool, new_count * sizeof(Symbol *));
    as->bucket_mask = (uint32_t)new_count - 1;
    for (size_t i = 0; i < old_count; i++) {
        for (Symbol *symbol = old[i], *next; symbol; symbol = next) {
            next = symbol->next;
            Symbol **bucket = &as->buckets[hash_name(symbol_name(symbol)) & as->bucket_mask];
            symbol->next = *bucket;
            *bucket = symbol;
        }
    }
}

// The link that holds the symbol, or the empty one at the end of its bucket.
static ALWAYS_INLINE Symbol **link_to(const Assembler *as, Str name, uint32_t hash) {
    Symbol **link = &as->buckets[hash & as->bucket_mask];
    SymbolName wanted = make_name(name, hash);
    for (; *link; link = &(*link)->next) {
        const SymbolName *known = &(*link)->name;
        if (known->words[0] == wanted.words[0] &&
            (known->words[1] == wanted.words[1] ||
             (name.length > sizeof known->text && memcmp(known->elsewhere, name.data, name.length) == 0)))
            break;
    }
    return link;
}

Symbol *as_find_symbol(const Assembler *as, Str name) {
    return *link_to(as, name, hash_name(name));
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
    uint32_t hash = hash_name(name);
    Symbol **link = link_to(as, name, hash);
    if (*link)
        return *link;
    Symbol *symbol = *link = arena_alloc(&as->arena, sizeof *symbol);
    *symbol = (Symbol){.name = make_name(name, hash)};
    if (!is_temporary(as, name))
        as_list_symbol(as, symbol);
    if (UNLIKELY(++as->symbol_count > as->bucket_mask))
        as_reserve_symbols(as, as->symbol_count);
    return symbol;
}

Symbol *as_renew_symbol(Assembler *as, Symbol *old) {
    Symbol *fresh = arena_copy(&as->arena, old, sizeof *old);
    *link_to(as, symbol_name(old), hash_name(symbol_name(old))) = fresh;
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
        label->name = make_name(digits, 0);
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
