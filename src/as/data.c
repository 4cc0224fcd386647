// Directives that add bytes.
#include <ctype.h>
#include <stdlib.h>

#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"
#include "base/leb128.h"
#include "x64/relocation.h"

// The loop over a list that may be empty.
#define FOR_EACH_ITEM(as) for (bool has_more = !as_at_end(as); has_more; has_more = as_take(as, ','))

static bool item_is_missing(Assembler *as) {
    return as_at_end(as) || *as->at == ',';
}

// As in `.long 1,`
static ALWAYS_INLINE bool item_is_assumed_zero(Assembler *as) {
    if (LIKELY(!char_is(as_peek(as), CHAR_ENDS_EXPRESSION)) || !item_is_missing(as))
        return false;
    as_warn(as, as->at, "a value is missing here, so it is taken as 0");
    return true;
}

static ALWAYS_INLINE void put_integer(Assembler *as, Value value, uint8_t modifier, int size, const char *start) {
    if (!is_constant(value) || modifier) {
        as_put_field(as,
                     (Fixup){.value = value, .loc = as_loc(as, start), .size = (uint8_t)size, .modifier = modifier});
        return;
    }
    if (UNLIKELY(!fits_in_bytes(value.addend, (unsigned)size)))
        as_warn(as, start, "%#lx is cut to %d bits", value.addend, 8 * size);
    as_put_number(as, (uint64_t)value.addend, (unsigned)size);
}

static void put_integers(Assembler *as, int size) {
    FOR_EACH_ITEM(as) {
        const char *start = as->at;
        uint8_t modifier = 0;
        Value value = item_is_assumed_zero(as) ? (Value){0} : as_parse_relocatable(as, &modifier);
        put_integer(as, value, modifier, size, start);
    }
}

static void put_wide_integers(Assembler *as, int size) {
    FOR_EACH_ITEM(as) {
        Uint128 number = 0;
        if (!item_is_assumed_zero(as) && !as_take_wide_literal(as, &number))
            number = (Uint128)(Int128)as_parse_constant(as);
        as_put_bytes(as, (Str){(const char *)&number, (size_t)size});
    }
}

static void put_leb128s(Assembler *as, int is_signed) {
    FOR_EACH_ITEM(as) {
        const char *start = as->at;
        Value value = item_is_assumed_zero(as) ? (Value){0} : as_parse_expression(as);
        if (!is_constant(value)) {
            as_add_fragment(as, (Fragment){.kind = FRAGMENT_LEB128,
                                           .value = value,
                                           .detail = (uint8_t)is_signed,
                                           .loc = as_loc(as, start)});
            continue;
        }
        char *out = as_room(as, LONGEST_LEB128);
        as_advance(
            as,
            (size_t)((is_signed ? put_sleb128(out, value.addend) : put_uleb128(out, (uint64_t)value.addend)) - out));
    }
}

typedef union {
    char bytes[sizeof(long double)];
    float single;
    double twice;
    long double extended;
    Int128 integer;
} Item;

// A number may start with a zero and a letter, as in 0f1.5 or 0d-2. One that is missing is 0.
static Item parse_float(Assembler *as, int size) {
    Item number = {0};
    if (item_is_missing(as))
        return number;
    const char *start = as_here(as);
    if (start[0] == '0' && isalpha((uint8_t)start[1]) && (start[1] | 0x20) != 'x')
        as->at += 2;
    bool is_negative = as_take(as, '-');
    if (!char_is(as_peek(as), CHAR_NAME) && *as->at != '+')
        as_fail_expecting(as, "a floating-point number");
    char *end;
    if (size == sizeof(float))
        number.single = strtof(as->at, &end);
    else if (size == sizeof(double))
        number.twice = strtod(as->at, &end);
    else
        number.extended = strtold(as->at, &end);
    if (end == as->at)
        as_fail_expecting(as, "a floating-point number");
    as->at = end;
    number.bytes[size - 1] ^= (char)(is_negative << 7);
    return number;
}

static void put_floats(Assembler *as, int size) {
    FOR_EACH_ITEM(as) {
        Item number = parse_float(as, size);
        as_put_bytes(as, (Str){number.bytes, (size_t)size});
    }
}

// `terminator` is the size of the zero after each. Strings with no comma between are joined.
static void put_strings(Assembler *as, int terminator) {
    FOR_EACH_ITEM(as) {
        if (UNLIKELY(as_peek(as) != '"') && item_is_missing(as))
            continue;
        do
            as_append_string(as, &as->stream->bytes);
        while (as_peek(as) == '"');
        as_put_number(as, 0, (unsigned)terminator);
    }
}

static void put_wide_strings(Assembler *as, int size) {
    FOR_EACH_ITEM(as) {
        if (item_is_missing(as))
            continue;
        Str text = as_parse_string(as);
        for (size_t i = 0; i <= text.length; i++)
            as_put_number(as, (uint8_t)text.data[i], (unsigned)size);
    }
}

static void put_file(Assembler *as, int unused) {
    (void)unused;
    const char *path;
    Str contents = as_parse_and_read_file(as, &path);
    int64_t size = (int64_t)contents.length;
    int64_t skipped = as_take(as, ',') ? as_parse_bounded(as, "the number of bytes to skip", 0, size) : 0;
    int64_t count =
        as_take(as, ',') ? as_parse_bounded(as, "the number of bytes to take", 0, size - skipped) : size - skipped;
    if (count > MAX_SECTION_SIZE - (int64_t)as->stream->bytes.count)
        as_fail(as, as->statement, "with '%s', the section would be larger than 2 GB", path);
    as_put_bytes(as, (Str){contents.data + skipped, (size_t)count});
}

// ---- Filling

static Value parse_count(Assembler *as) {
    const char *start = as_here(as);
    Value count = as_parse_expression(as);
    if (is_constant(count) && count.addend > LARGEST_FILLING)
        as_fail(as, start, "%ld is more than any address space holds", count.addend);
    if (is_constant(count) && count.addend < 0) {
        as_warn(as, start, "the count is negative, so nothing is added");
        count.addend = 0;
    }
    return count;
}

// For copies that as_fill cannot make, and that are written one by one.
static int64_t count_copies(Assembler *as, Value count, int unit) {
    count = as_settle(as, count);
    if (!is_constant(count))
        as_fail(as, as->statement, "with this value, the count must be known here, but %s",
                as_explain_unknown(as, count));
    if (count.addend > (int64_t)(MAX_EXPANDED_BYTES - as->expanded_bytes) / unit)
        as_fail_of_expansion(as);
    as->expanded_bytes += (uint64_t)MAX(count.addend, 0) * (unsigned)unit;
    return count.addend;
}

static void put_copies(Assembler *as, Value count, Item item, int unit, SrcLoc loc) {
    if (unit <= (int)sizeof(uint32_t) || !item.integer) {
        as_fill(as, count, (uint32_t)item.integer, (unsigned)unit, loc);
        return;
    }
    for (int64_t left = count_copies(as, count, unit); left > 0; left--)
        as_put_bytes(as, (Str){item.bytes, (size_t)unit});
}

// .skip COUNT[, VALUE]
static void put_space(Assembler *as, int unit) {
    const char *start = as_here(as);
    Value count = parse_count(as);
    Value value = as_take(as, ',') && !item_is_assumed_zero(as) ? as_settle(as, as_parse_expression(as)) : (Value){0};
    if (is_constant(value))
        put_copies(as, count, (Item){.integer = value.addend}, unit, as_loc(as, start));
    else if (unit > (int)sizeof(uint64_t))
        as_fail(as, start, "the value must be a number that is known here, but %s", as_explain_unknown(as, value));
    else
        for (int64_t left = count_copies(as, count, sizeof(Fixup)); left > 0; left--)
            put_integer(as, value, 0, unit, start);
}

// .dcb.d COUNT[, VALUE]
static void put_float_copies(Assembler *as, int unit) {
    SrcLoc loc = as_loc(as, as_here(as));
    Value count = parse_count(as);
    put_copies(as, count, as_take(as, ',') ? parse_float(as, unit) : (Item){0}, unit, loc);
}

// .fill COUNT[, SIZE[, VALUE]]
static void put_filling(Assembler *as, int unused) {
    (void)unused;
    SrcLoc loc = as_loc(as, as_here(as));
    Value count = parse_count(as);
    int64_t unit = as_take(as, ',') ? as_parse_bounded(as, "the size", 0, 8) : 1;
    as_fill(as, count, as_take(as, ',') ? (uint32_t)as_parse_constant(as) : 0, (unsigned)unit, loc);
}

// .nops SIZE[, LONGEST]
static void put_nops(Assembler *as, int unused) {
    (void)unused;
    SrcLoc loc = as_loc(as, as_here(as));
    Value count = parse_count(as);
    int64_t longest = as_take(as, ',') ? as_parse_bounded(as, "the size of a no-op", 0, LONGEST_NOP) : 0;
    as_add_fragment(as, (Fragment){.kind = FRAGMENT_FILL,
                                   .value = count,
                                   .unit = (uint8_t)(longest ? longest : LONGEST_NOP),
                                   .has_nops = true,
                                   .loc = loc});
}

// .nop [SIZE]
static void put_single_nops(Assembler *as, int nop) {
    SrcLoc loc = as_loc(as, as_here(as));
    int64_t count = as_at_end(as) ? 1 : as_parse_bounded(as, "the size", 0, MAX_SECTION_SIZE);
    as_fill(as, (Value){.addend = MAX(count, 1)}, (uint32_t)nop, 1, loc);
}

// .balign BYTES[, [FILL][, LIMIT]]. A negative `unit` means that the first is a power of two, as in .p2align.
static void align(Assembler *as, int unit) {
    const char *start = as_here(as);
    int64_t shift;
    if (unit < 0) {
        shift = as_parse_bounded(as, "the power of two", 0, MAX_ALIGNMENT_SHIFT);
    } else {
        int64_t bytes = as_at_end(as) ? 0 : as_parse_bounded(as, "the alignment", 0, 1 << MAX_ALIGNMENT_SHIFT);
        if (bytes && !is_power_of_two((uint64_t)bytes))
            as_fail(as, start, "the alignment, %ld, is not a power of two", bytes);
        shift = bytes ? __builtin_ctzll((uint64_t)bytes) : 0;
    }
    bool has_fill = as_take(as, ',') && as_peek(as) != ',' && !as_at_end(as);
    uint32_t pattern = has_fill ? (uint32_t)as_parse_constant(as) : 0;
    int64_t limit = as_take(as, ',') ? as_parse_bounded(as, "the limit", 0, INT64_MAX) : 0;
    as_align(as, (unsigned)shift, pattern, has_fill ? (unsigned)abs(unit) : 0, (uint64_t)limit, as_loc(as, start));
}

// .org ADDRESS[, FILL]
static void move_to(Assembler *as, int unused) {
    (void)unused;
    const char *start = as_here(as);
    Value address = as_parse_expression(as);
    as_add_origin(as, address, as_take(as, ',') ? (uint8_t)as_parse_constant(as) : 0, start);
}

// .reloc PLACE, TYPE[, VALUE]
static void add_relocation(Assembler *as, int unused) {
    (void)unused;
    const char *start = as_here(as);
    Value place = as_parse_expression(as);
    as_expect(as, ',');
    Str name = as_take_word(as);
    uint32_t type = 0;
    while (type < X64_RELOCATION_LIMIT && !word_is(name, "BFD_RELOC_NONE") &&
           (x64_relocation_info(type).formula == FORMULA_UNKNOWN || !word_is(name, x64_relocation_name(type))))
        type++;
    if (type == X64_RELOCATION_LIMIT)
        as_fail(as, name.data, "there is no type of relocation called '%.*s'", STR_ARGS(name));
    Value value = as_take(as, ',') ? as_parse_expression(as) : (Value){0};
    VEC_PUSH(&as->arena, &as->stated_relocations,
             (StatedRelocation){place, value, as->stream->section, type, as_loc(as, start)});
}

const Directive as_data_directives[] = {
    {".byte", put_integers, 1},
    {".uleb128", put_leb128s, false},
    {".long", put_integers, 4},
    {".quad", put_integers, 8},
    {".value", put_integers, 2},
    {".sleb128", put_leb128s, true},
    {".string", put_strings, 1},
    {".ascii", put_strings, 0},
    {".asciz", put_strings, 1},
    {".string8", put_strings, 1},
    {".string16", put_wide_strings, 2},
    {".string32", put_wide_strings, 4},
    {".string64", put_wide_strings, 8},
    {".short", put_integers, 2},
    {".word", put_integers, 2},
    {".hword", put_integers, 2},
    {".2byte", put_integers, 2},
    {".int", put_integers, 4},
    {".4byte", put_integers, 4},
    {".8byte", put_integers, 8},
    {".dc.b", put_integers, 1},
    {".dc.w", put_integers, 2},
    {".dc", put_integers, 2},
    {".dc.l", put_integers, 4},
    {".dc.a", put_integers, 8},
    {".octa", put_wide_integers, 16},
    {".float", put_floats, 4},
    {".single", put_floats, 4},
    {".ffloat", put_floats, 4},
    {".double", put_floats, 8},
    {".dfloat", put_floats, 8},
    {".tfloat", put_floats, 10},
    {".dc.s", put_floats, 4},
    {".dc.d", put_floats, 8},
    {".dc.x", put_floats, 10},
    {".incbin", put_file, 0},
    {".zero", put_space, 1},
    {".skip", put_space, 1},
    {".space", put_space, 1},
    {".ds.b", put_space, 1},
    {".ds.w", put_space, 2},
    {".ds.l", put_space, 4},
    {".ds", put_space, 2},
    {".ds.s", put_space, 4},
    {".ds.d", put_space, 8},
    {".ds.x", put_space, 10},
    {".ds.p", put_space, 10},
    {".dcb", put_space, 2},
    {".dcb.b", put_space, 1},
    {".dcb.w", put_space, 2},
    {".dcb.l", put_space, 4},
    {".dcb.s", put_float_copies, 4},
    {".dcb.d", put_float_copies, 8},
    {".dcb.x", put_float_copies, 10},
    {".fill", put_filling, 0},
    {".nops", put_nops, 0},
    {".nop", put_single_nops, 0x90},
    {".align", align, 1},
    {".balign", align, 1},
    {".balignw", align, 2},
    {".balignl", align, 4},
    {".p2align", align, -1},
    {".p2alignw", align, -2},
    {".p2alignl", align, -4},
    {".org", move_to, 0},
    {".reloc", add_relocation, 0},
    {"", NULL, 0},
};
