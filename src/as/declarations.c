// Directives that say something of a symbol.
#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"

static Symbol *parse_symbol(Assembler *as) {
    return as_symbol(as, as_parse_name(as));
}

static void bind(Assembler *as, int binding) {
    do {
        Symbol *symbol = parse_symbol(as);
        // .globl does not undo .weak, in either order.
        if (binding == BINDS_LOCALLY || (symbol->binding != BINDS_UNIQUELY && symbol->binding < binding))
            symbol->binding = binding;
        if (binding != BINDS_LOCALLY)
            as_list_symbol(as, symbol);
    } while (as_take(as, ',') && !as_at_end(as));
}

static void set_visibility(Assembler *as, int visibility) {
    do
        parse_symbol(as)->visibility = visibility;
    while (as_take(as, ','));
}

static void set_type(Assembler *as, int unused) {
    (void)unused;
    static const struct {
        char name[24], other_name[16];
        uint8_t type;
    } types[] = {
        {"function", "STT_FUNC", STT_FUNC},
        {"object", "STT_OBJECT", STT_OBJECT},
        {"gnu_unique_object", "", STT_OBJECT},
        {"tls_object", "STT_TLS", STT_TLS},
        {"gnu_indirect_function", "STT_GNU_IFUNC", STT_GNU_IFUNC},
        {"notype", "STT_NOTYPE", STT_NOTYPE},
        {"common", "STT_COMMON", STT_OBJECT},
    };
    Symbol *symbol = parse_symbol(as);
    as_take(as, ',');
    if (!as_take(as, '@'))
        as_take(as, '%');
    const char *start = as_here(as);
    Str name = as_parse_name(as);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!word_is(name, types[i].name) && !word_is(name, types[i].other_name))
            continue;
        if (symbol->type != STT_GNU_IFUNC || types[i].type != STT_FUNC)
            symbol->type = types[i].type;
        if (!types[i].other_name[0])
            symbol->binding = BINDS_UNIQUELY;
        return;
    }
    as_fail(as, start, "there is no type of symbol called '%.*s'", STR_ARGS(name));
}

static void set_size(Assembler *as, int unused) {
    (void)unused;
    Symbol *symbol = parse_symbol(as);
    as_expect(as, ',');
    SrcLoc loc = as_loc(as, as_here(as));
    VEC_PUSH(&as->arena, &as->sizes, (SymbolSize){symbol, as_parse_expression(as), loc});
}

static void assign(Assembler *as, int assignment) {
    Str name = as_parse_name(as);
    as_expect(as, ',');
    as_parse_assignment(as, name, assignment);
}

typedef enum { COMMON_PLAIN, COMMON_LOCAL, COMMON_LARGE, COMMON_THREADED } CommonKind;

static void allocate_locally(Assembler *as, Symbol *symbol, int64_t size, uint64_t alignment, CommonKind kind) {
    Stream *current = as->stream;
    SrcLoc loc = as_loc(as, as->statement);
    as->stream = as_well_known_stream(as,
                                      kind == COMMON_LARGE      ? STR(".lbss")
                                      : kind == COMMON_THREADED ? STR(".tbss")
                                                                : STR(".bss"),
                                      1);
    as_align(as, (unsigned)__builtin_ctzll(alignment), 0, 1, 0, loc);
    symbol->kind = IS_LABEL;
    symbol->spot = as_spot(as);
    as_fill(as, (Value){.addend = size}, 0, 1, loc);
    VEC_PUSH(&as->arena, &as->sizes, (SymbolSize){symbol, {.addend = size}, loc});
    as->stream = current;
}

// .comm NAME, SIZE[, ALIGNMENT]
static void declare_common(Assembler *as, int kind) {
    enum { LARGEST_NATURAL_ALIGNMENT = 16, LARGEST_LOCAL_ALIGNMENT = 8 };
    const char *start = as_here(as);
    Symbol *symbol = parse_symbol(as);
    as_take(as, ',');
    int64_t size = as_parse_bounded(as, "the size", 0, LARGEST_FILLING);
    uint64_t alignment =
        as_take(as, ',') ? (uint64_t)as_parse_bounded(as, "the alignment", 0, 1 << MAX_ALIGNMENT_SHIFT) : 0;
    if (alignment && !is_power_of_two(alignment))
        as_fail(as, start, "the alignment, %lu, is not a power of two", alignment);
    if (symbol->kind == IS_COMMON && kind != COMMON_LOCAL) {
        if (symbol->common.size != (uint64_t)size)
            as_warn(as, start, "'%.*s' keeps its earlier size, %lu", STR_ARGS(symbol_name(symbol)),
                    symbol->common.size);
        return;
    }
    symbol = as_symbol_to_define(as, symbol_name(symbol), start);
    symbol->type = kind == COMMON_THREADED ? STT_TLS : symbol->type ? symbol->type : STT_OBJECT;
    uint64_t natural = 1;
    if (kind == COMMON_LOCAL || symbol->binding == BINDS_LOCALLY) {
        while (kind == COMMON_LOCAL && natural < LARGEST_LOCAL_ALIGNMENT && 2 * natural <= (uint64_t)size)
            natural *= 2;
        allocate_locally(as, symbol, size, alignment ? alignment : natural, kind);
        return;
    }
    while (natural < LARGEST_NATURAL_ALIGNMENT && natural < (uint64_t)size)
        natural *= 2;
    symbol->kind = IS_COMMON;
    symbol->common.size = (uint64_t)size;
    symbol->common.alignment = alignment ? alignment : natural;
    as_list_symbol(as, symbol);
}

// .weakref ALIAS, TARGET
static void declare_weak_reference(Assembler *as, int unused) {
    (void)unused;
    const char *start = as_here(as);
    Str name = as_parse_name(as);
    as_expect(as, ',');
    Symbol *target = parse_symbol(as), *alias = as_symbol_to_define(as, name, start);
    as_equate(as, alias, (Value){.plus = target}, as_loc(as, start));
    alias->is_weak_reference = alias->is_hidden_from_table = target->is_weakly_referred = true;
}

// .symver NAME, OTHER@VERSION[, local | hidden | remove]
static void declare_version(Assembler *as, int unused) {
    (void)unused;
    SymbolVersion version = {.loc = as_loc(as, as_here(as))};
    version.symbol = parse_symbol(as);
    as_expect(as, ',');
    const char *start = as_here(as);
    while (char_is(*as->at, CHAR_NAME) || *as->at == '@')
        as->at++;
    version.name = as->at == start ? as_parse_name(as) : (Str){start, (size_t)(as->at - start)};
    if (!memchr(version.name.data, '@', version.name.length))
        as_fail(as, start, "expected a name with a version, as in 'name@VERSION'");
    if (as_take(as, ',')) {
        if (as_take_keyword(as, "hidden"))
            version.hides = true;
        else if (as_take_keyword(as, "local"))
            version.localizes = true;
        else if (as_take_keyword(as, "remove"))
            version.removes = true;
        else
            as_fail_expecting(as, "'local', 'hidden' or 'remove'");
    }
    as_list_symbol(as, version.symbol);
    VEC_PUSH(&as->arena, &as->versions, version);
}

const Directive as_symbol_directives[] = {
    {".globl", bind, BINDS_GLOBALLY},
    {".global", bind, BINDS_GLOBALLY},
    {".weak", bind, BINDS_WEAKLY},
    {".local", bind, BINDS_LOCALLY},
    {".hidden", set_visibility, STV_HIDDEN},
    {".internal", set_visibility, STV_INTERNAL},
    {".protected", set_visibility, STV_PROTECTED},
    {".type", set_type, 0},
    {".size", set_size, 0},
    {".set", assign, ASSIGN_VARIABLE},
    {".equ", assign, ASSIGN_VARIABLE},
    {".equiv", assign, ASSIGN_ONCE},
    {".eqv", assign, ASSIGN_TEXT},
    {".comm", declare_common, COMMON_PLAIN},
    {".lcomm", declare_common, COMMON_LOCAL},
    {".largecomm", declare_common, COMMON_LARGE},
    {".tls_common", declare_common, COMMON_THREADED},
    {".weakref", declare_weak_reference, 0},
    {".symver", declare_version, 0},
    {"", NULL, 0},
};
