// From one row to its intrinsics: the types at each width, and the forms with a mask or a rounding mode.
#include <stdio.h>
#include <stdlib.h>

#include "intrinsic.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// ---- What a name says

typedef struct {
    const char *word, *element, *suffix; // in a name; as the table spells a type; in a mnemonic
    int bits;
    char kind; // of a vector of them
} Lane;

static const Lane lanes[] = {
    {"epi8", "i8", "b", 8, 'i'},    {"epi16", "i16", "w", 16, 'i'},  {"epi32", "i32", "d", 32, 'i'},
    {"epu8", "u8", "b", 8, 'i'},    {"epu16", "u16", "w", 16, 'i'},  {"epu32", "u32", "d", 32, 'i'},
    {"epi64", "i64", "q", 64, 'i'}, {"epi64x", "i64", "q", 64, 'i'}, {"epu64", "u64", "q", 64, 'i'},
    {"ps", "f32", "ps", 32, 's'},   {"pd", "f64", "pd", 64, 'd'},    {"ph", "u16", "ph", 16, 'i'},
    {"ss", "f32", "ss", 32, 's'},   {"sd", "f64", "sd", 64, 'd'},
};

typedef struct {
    const Lane *lane;   // the last that it names
    int mask_lane_bits; // what one bit of a mask governs: the widest lane that it names
    int first_lane_at;  // where `round` goes
    bool is_scalar;
} Meaning;

static const Lane *lane_at(const char *at) {
    for (int i = 0; i < COUNT_OF(lanes); i++)
        if (starts_with(at, lanes[i].word) && strchr("_", at[strlen(lanes[i].word)]))
            return &lanes[i];
    return NULL;
}

static Meaning meaning_of(const Row *row) {
    static const char *const prefixes[] = {"", "cvt", "cvtt", "cvts", "cvtus"};
    static const Lane whole = {"", "i64", "", 64, 'i'};
    Meaning meaning = {0};
    for (const char *word = row->name; word; word = strchr(word + 1, '_')) {
        word += *word == '_';
        for (int i = 0; i < COUNT_OF(prefixes); i++) {
            const Lane *lane = starts_with(word, prefixes[i]) ? lane_at(word + strlen(prefixes[i])) : NULL;
            if (!lane)
                continue;
            if (!meaning.lane)
                meaning.first_lane_at = (int)(word + strlen(prefixes[i]) - row->name);
            meaning.lane = lane;
            meaning.mask_lane_bits = MAX(meaning.mask_lane_bits, lane->bits);
        }
    }
    if (!meaning.lane)
        meaning = (Meaning){.lane = &whole, .mask_lane_bits = whole.bits};
    if (option(row, "lane"))
        meaning.mask_lane_bits = (int)strtol(option(row, "lane"), NULL, 10);
    meaning.is_scalar = meaning.lane->word[0] == 's' && !option(row, "packed");
    return meaning;
}

// ---- Types

static const struct {
    const char *code;
    Operand operand;
} fixed_types[] = {
    {"void", {VOID, "void", "", 0, 0}},
    {"i8", {INTEGER, "char", "r", 8, 0}},
    {"u8", {INTEGER, "unsigned char", "r", 8, 0}},
    {"i16", {INTEGER, "short", "r", 16, 0}},
    {"u16", {INTEGER, "unsigned short", "r", 16, 0}},
    {"i32", {INTEGER, "int", "r", 32, 0}},
    {"u32", {INTEGER, "unsigned", "r", 32, 0}},
    {"i64", {INTEGER, "long long", "r", 64, 0}},
    {"u64", {INTEGER, "unsigned long long", "r", 64, 0}},
    {"f32", {FLOAT, "float", "x", 32, 0}},
    {"f64", {FLOAT, "double", "x", 64, 0}},
    {"M", {VECTOR, "__m64", "x", 64, 0}},
    {"scale", {IMMEDIATE, "int", "#s", 32, 0}},
    {"rounding", {ROUNDING, "int", "#r", 32, 0}},
    {"sae", {ROUNDING, "int", "#e", 32, 0}},
};

static Operand vector_type(const char *code, const Meaning *meaning, int width) {
    static const char fractions[] = "VHQO";
    int bits = *code == 'X' ? NARROWEST : *code == 'Y' ? 2 * NARROWEST : 0;
    if (strchr(fractions, *code))
        bits = MAX(NARROWEST, width >> (strchr(fractions, *code) - fractions));
    if (!bits || strlen(code) > 2)
        fail("unknown type", code);
    int kind = code[1] ? code[1] : meaning->lane->kind;
    const char *suffix = kind == 's' ? "" : kind == 'u' ? "i_u" : text("%c", kind);
    return (Operand){VECTOR, text("__m%d%s", bits, suffix), "x", bits, 0};
}

static Operand type_of(const char *code, const Meaning *meaning, int width) {
    for (int i = 0; i < COUNT_OF(fixed_types); i++)
        if (equal(code, fixed_types[i].code))
            return fixed_types[i].operand;
    if (*code == 'E')
        return type_of(meaning->lane->element, meaning, width);
    if (*code == '*' || *code == '&') {
        const char *target = type_of(code + 1, meaning, width).spelling;
        return (Operand){POINTER, text("%s%s *", *code == '&' ? "const " : "", target), "r", 64, 0};
    }
    if (starts_with(code, "imm"))
        return (Operand){IMMEDIATE, "int", text("#%s", code[3] ? code + 3 : "8"), 32, 0};
    if (*code == 'K') {
        int bits = code[1] ? (int)strtol(code + 1, NULL, 10) : MAX(8, width / meaning->mask_lane_bits);
        return (Operand){MASK, text("__mmask%d", bits), "Yk", bits, 0};
    }
    return vector_type(code, meaning, width);
}

static void insert_parameter(Intrinsic *intrinsic, int place, Operand operand) {
    if (intrinsic->count == MOST_PARAMETERS)
        fail("too many parameters", intrinsic->name);
    for (int i = intrinsic->count++; i > place; i--)
        intrinsic->parameters[i] = intrinsic->parameters[i - 1];
    intrinsic->parameters[place] = operand;
}

// ---- Variants

static const char *widest_features(const Row *row, const Meaning *meaning) {
    const char *needs = row->needs[WIDTH_COUNT - 1];
    return !equal(needs, "*") ? needs : meaning->mask_lane_bits < 32 ? "avx512bw" : "avx512f";
}

// What the AVX-512 encoding of the row needs at this width.
static const char *avx512_features(const Row *row, const Meaning *meaning, int width) {
    const char *features = widest_features(row, meaning);
    if (width == WIDEST || meaning->is_scalar)
        return features;
    return equal(features, "avx512f") ? "avx512vl" : text("%s,avx512vl", features);
}

static void declare_named(Intrinsic intrinsic, const char *masking) {
    const char *width = text("%d", intrinsic.width);
    if (*intrinsic.name != '_')
        intrinsic.name = text("_mm%s_%s%s", intrinsic.width == NARROWEST ? "" : width, masking, intrinsic.name);
    intrinsic.name = replaced(intrinsic.name, "#", width);
    declare(&intrinsic, recipe_of(&intrinsic));
}

static void declare_masked(Intrinsic intrinsic, const Meaning *meaning, Masking masking) {
    Operand mask = type_of("K", meaning, intrinsic.width);
    mask.letter = 'K';
    intrinsic.masking = masking;
    intrinsic.features = avx512_features(intrinsic.row, meaning, intrinsic.width);
    if (masking == ZEROING || intrinsic.result.class == MASK) {
        insert_parameter(&intrinsic, 0, mask);
        intrinsic.tied += intrinsic.tied >= 0;
    } else {
        if (intrinsic.result.class != VOID && intrinsic.tied < 0) {
            insert_parameter(&intrinsic, 0, intrinsic.result);
            intrinsic.parameters[0].letter = 0;
            intrinsic.tied = 0;
        }
        insert_parameter(&intrinsic, 1, mask);
    }
    declare_named(intrinsic, masking == ZEROING ? "maskz_" : "mask_");
}

static void declare_maskings(const Intrinsic *intrinsic, const Meaning *meaning, bool has_unmasked) {
    const Row *row = intrinsic->row;
    if (has_unmasked)
        declare_named(*intrinsic, "");
    if (equal(row->needs[WIDTH_COUNT - 1], "-") || option(row, "plain") || *row->template == '=' || *row->name == '_' ||
        starts_with(row->name, "mask"))
        return;
    declare_masked(*intrinsic, meaning, MERGING);
    if (intrinsic->result.class == VECTOR && !option(row, "merge"))
        declare_masked(*intrinsic, meaning, ZEROING);
}

static void declare_rounding(Intrinsic intrinsic, const Meaning *meaning) {
    const Row *row = intrinsic.row;
    int at = meaning->first_lane_at;
    intrinsic.name = text("%.*s%s%s", at, row->name, row->name[at - 1] == '_' ? "round_" : "_round", row->name + at);
    intrinsic.features = strstr(intrinsic.features, "avx512") ? intrinsic.features : widest_features(row, meaning);
    insert_parameter(&intrinsic, intrinsic.count, type_of(option(row, "sae") ? "sae" : "rounding", meaning, 0));
    declare_maskings(&intrinsic, meaning, !option(row, "masked"));
}

static void declare_width(const Row *row, const Meaning *meaning, int width, const char *needs) {
    Intrinsic intrinsic = {.row = row, .name = row->name, .features = needs, .width = width};
    if (equal(needs, ".") || equal(needs, "*"))
        intrinsic.features = avx512_features(row, meaning, width);
    intrinsic.template = replaced(row->template, "?", meaning->lane->suffix);
    intrinsic.tied = option(row, "into") ? *option(row, "into") - 'A' : -1;
    intrinsic.result = type_of(row->result, meaning, width);
    intrinsic.result.letter = 'R';
    for (int i = 0; i < row->parameters.count; i++) {
        Operand parameter = type_of(row->parameters.items[i], meaning, width);
        parameter.letter = (char)('A' + i);
        for (int copies = equal(row->parameters.items[i], "E...") ? width / parameter.bits : 1; copies; copies--)
            insert_parameter(&intrinsic, intrinsic.count, parameter);
    }
    declare_maskings(&intrinsic, meaning, !option(row, "masked"));
    if ((option(row, "round") || option(row, "sae")) && (width == WIDEST || meaning->is_scalar))
        declare_rounding(intrinsic, meaning);
}

void declare_variants(const Row *row) {
    Meaning meaning = meaning_of(row);
    if (*row->name == '_') {
        int place = starts_with(row->name, "_mm256_") ? 1 : starts_with(row->name, "_mm512_") ? 2 : 0;
        declare_width(row, &meaning, NARROWEST << place, row->needs[equal(row->needs[place], "-") ? 0 : place]);
        return;
    }
    for (int place = 0; place < (meaning.is_scalar ? 1 : WIDTH_COUNT); place++)
        if (!equal(row->needs[place], "-"))
            declare_width(row, &meaning, NARROWEST << place, row->needs[place]);
}
