#include "tools/dwarf/meanings.h"

#include "obj/dwarf.h"

// clang-format off
static const char languages[][20] = {
    "", "ANSI C", "non-ANSI C", "Ada", "C++", "Cobol 74", "Cobol 85", "FORTRAN 77", "Fortran 90", "ANSI Pascal",
    "Modula 2", "Java", "ANSI C99", "ADA 95", "Fortran 95", "PLI", "Objective C", "Objective C++", "Unified Parallel C",
    "D", "Python", "OpenCL", "Go", "Modula 3", "Haskell", "C++03", "C++11", "OCaml", "Rust", "C11", "Swift", "Julia",
    "Dylan", "C++14", "Fortran 03", "Fortran 08", "RenderScript",
};

static const char encodings[][16] = {
    "void", "machine address", "boolean", "complex float", "float", "signed", "signed char", "unsigned",
    "unsigned char", "imaginary float", "packed_decimal", "numeric_string", "edited", "signed_fixed", "unsigned_fixed",
    "decimal float", "unicode string", "UCS", "ASCII",
};

static const char hp_encodings[][24] = {
    "HP_float80", "HP_complex_float80", "HP_float128", "HP_complex_float128", "HP_floathpintel", "HP_imaginary_float80",
    "HP_imaginary_float128",
};

static const char inlinings[][32] = {
    "not inlined", "inlined", "declared as inline but ignored", "declared as inline and inlined",
};
static const char signs[][20] = {
    "", "unsigned", "leading overpunch", "trailing overpunch", "leading separate", "trailing separate",
};
// clang-format on

static const char accesses[][12] = {"", "public", "protected", "private"};
static const char visibilities[][12] = {"", "local", "exported", "qualified"};
static const char virtualities[][16] = {"none", "virtual", "pure_virtual"};
static const char cases[][20] = {"case_sensitive", "up_case", "down_case", "case_insensitive"};
static const char conventions[][16] = {"", "normal", "program", "nocall", "pass by ref", "pass by value"};
static const char orderings[][16] = {"row major", "column major"};
static const char endianities[][8] = {"default", "big", "little"};
static const char defaults[][16] = {"no", "in class", "out of class"};

#define WORD(words, value, otherwise) ((value) < COUNT_OF(words) && words[value][0] ? words[value] : (otherwise))

static const char *meaning(uint32_t attribute, uint64_t value) {
    switch (attribute) {
    case DW_AT_language: return WORD(languages, value, value == DW_LANG_Mips_Assembler ? "MIPS assembler" : NULL);
    case DW_AT_encoding:
        return value < 0x80 || value > 0xff ? WORD(encodings, value, "unknown type")
                                            : WORD(hp_encodings, value - 0x80, "user defined type");
    case DW_AT_inline: return WORD(inlinings, value, "unknown");
    case DW_AT_accessibility: return WORD(accesses, value, "unknown accessibility");
    case DW_AT_visibility: return WORD(visibilities, value, "unknown visibility");
    case DW_AT_virtuality: return WORD(virtualities, value, "unknown virtuality");
    case DW_AT_identifier_case: return WORD(cases, value, "unknown case");
    case DW_AT_calling_convention:
        return WORD(conventions, value, value >= 0x40 && value <= 0xff ? "user defined" : "unknown convention");
    case DW_AT_ordering: return WORD(orderings, value, NULL);
    case DW_AT_decimal_sign: return WORD(signs, value, "unrecognised");
    case DW_AT_endianity:
        return WORD(endianities, value, value >= 0x40 && value <= 0xff ? "user specified" : "unknown endianity");
    case DW_AT_defaulted: return WORD(defaults, value, "unrecognised");
    default: return NULL;
    }
}

void print_meaning(Text *out, uint32_t attribute, uint64_t value) {
    const char *words = meaning(attribute, value);
    if (words) {
        text_str(out, STR("\t("));
        text_put(out, words);
        text_char(out, ')');
    } else if (attribute == DW_AT_language) {
        text_format(out, "\t(%s: %#lx)", value >= 0x8000 && value <= 0xffff ? "implementation defined" : "unknown",
                    value);
    }
}
