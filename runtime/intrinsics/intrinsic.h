// What the parts of the generator share. It turns x64.table into the prototypes that the intrinsic headers include.
//
//   table.c      reads the table, and spells out its lists, so that each row stands for one name
//   variants.c   derives a row's widths, masks and roundings
//   recipe.c     writes the attribute that says how to compile one of those
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { MOST_PARAMETERS = 65, MOST_WORDS = 16, WIDTH_COUNT = 3, NARROWEST = 128, WIDEST = 512 };

typedef struct {
    const char *items[MOST_WORDS];
    int count;
} Words;

typedef struct {
    const char *needs[WIDTH_COUNT]; // features, at 128, 256 and 512 bits
    const char *name, *result;
    Words parameters, options;
    const char *template;
} Row;

typedef enum { VOID, VECTOR, FLOAT, INTEGER, MASK, POINTER, IMMEDIATE, ROUNDING } Class;

typedef struct {
    Class class;
    const char *spelling;   // in C
    const char *constraint; // in a recipe
    int bits;
    char letter; // what the template calls it, or 0
} Operand;

typedef enum { UNMASKED, MERGING, ZEROING } Masking;

typedef struct {
    const Row *row;
    const char *name, *features, *template;
    int width;
    Masking masking;
    Operand result, parameters[MOST_PARAMETERS];
    int count;
    int tied; // the parameter that starts in the result's register, or -1
} Intrinsic;

// ---- table.c

// It names the row that is being read.
_Noreturn void fail(const char *problem, const char *subject);
// The texts that these give last until the next row.
__attribute__((format(printf, 1, 2))) const char *text(const char *format, ...);
const char *replaced(const char *whole, const char *old, const char *new);
Words split(const char *whole, const char *separator);
// What follows `name=` among the row's options, "" for `name` alone, or NULL.
const char *option(const Row *row, const char *name);
void declare(const Intrinsic *intrinsic, const char *recipe);

static inline bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *whole, const char *prefix) {
    return strncmp(whole, prefix, strlen(prefix)) == 0;
}

// ---- variants.c

void declare_variants(const Row *row);

// ---- recipe.c

const char *recipe_of(const Intrinsic *intrinsic);
