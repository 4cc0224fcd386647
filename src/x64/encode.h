// x64/encode.h: instructions to bytes, one function at a time.
//
// Functions follow one another in blocks of the pool. One that outgrows its block moves to a new one, so places
// within it are offsets from its start.
#pragma once

#include "base/vec.h"
#include "x64/forms.h"
#include "x64/operand.h"

// A 32-bit field that refers to something outside the function.
typedef struct {
    uint32_t offset;
    uint32_t target; // a SymbolId's index; with `is_runtime`, an index into Encoder.runtime_names
    int32_t addend;
    uint8_t type; // an R_X86_64_ value
    bool is_runtime;
} CodeRelocation;

// A 32-bit field that is to hold the distance from its end to a label.
typedef struct {
    uint32_t end, label;
} LabelUse;

typedef struct {
    uint8_t *start, *cursor;
    uint8_t *limit; // an instruction may still start here
    VEC(uint32_t) label_offsets;
    VEC(LabelUse) label_uses;
    VEC(CodeRelocation) relocations; // of all functions so far, as are the names
    StringList runtime_names;
    Arena arena;
} Encoder;

Encoder x64_encoder_new(Pool *pool);
// Labels below `label_count` exist from the start.
void x64_begin_code(Encoder *code, uint32_t label_count);
void x64_end_code(Encoder *code);

static inline uint32_t x64_offset(const Encoder *code) {
    return (uint32_t)(code->cursor - code->start);
}

// Whether a relocation holds a distance, which is known as soon as its target is known to be in the same section.
bool x64_relocation_is_relative(uint32_t type);

// ---- Instructions, by shape

void x64_bare(Encoder *code, Form form);
void x64_r(Encoder *code, Form form, Width width, Register reg);
// Takes the operands in this order whichever is the destination.
void x64_r_rm(Encoder *code, Form form, Width width, Register reg, Operand rm);
void x64_r_rm_i(Encoder *code, Form form, Width width, Register reg, Operand rm, int32_t value);
void x64_set(Encoder *code, ConditionCode condition, Register reg);
// The shortest instruction that does so. It keeps the flags.
void x64_load_constant(Encoder *code, Width width, Register reg, int64_t value);

static inline void x64_rm(Encoder *code, Form form, Width width, Operand rm) {
    x64_r_rm(code, form, width, 0, rm);
}

static inline void x64_rm_i(Encoder *code, Form form, Width width, Operand rm, int32_t value) {
    x64_r_rm_i(code, form, width, 0, rm, value);
}

static inline void x64_r_r(Encoder *code, Form form, Width width, Register reg, Register rm) {
    x64_r_rm(code, form, width, reg, in_register(rm));
}

static inline void x64_r_i(Encoder *code, Form form, Width width, Register reg, int32_t value) {
    x64_r_rm_i(code, form, width, 0, in_register(reg), value);
}

// ---- Labels and calls

uint32_t x64_new_label(Encoder *code);

static inline void x64_place_label(Encoder *code, uint32_t label) {
    code->label_offsets.items[label] = x64_offset(code);
}

void x64_jump(Encoder *code, uint32_t label);
void x64_jump_if(Encoder *code, ConditionCode condition, uint32_t label);
// `function` is based on BASE_SYMBOL or BASE_RUNTIME.
void x64_call(Encoder *code, Operand function);
// `name` must last as long as the object.
Operand x64_runtime_function(Encoder *code, const char *name);

// ---- Data

void x64_word(Encoder *code, int32_t value);
// Rewrites the 32 bits that end at offset `end`.
void x64_patch(Encoder *code, uint32_t end, int32_t value);
