// x64/encode.h: instructions to bytes, one function at a time.
//
// Functions follow one another in blocks of the pool. One that outgrows its block moves to a new one, so places
// within it are offsets from its start.
#pragma once

#include "base/source.h"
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

// A 32-bit field that holds `to - from`, in a function whose templates will move those apart. All three are offsets.
typedef struct {
    uint32_t field, from, to;
} Distance;

// Assembly text, whose size is not known yet. One byte of the code stands for it, so each offset is before it or after.
typedef struct {
    Str text; // x64_spell_template puts in the names of symbols
    uint32_t offset;
    SrcLoc loc;
} Template;

enum { TEMPLATE_PLACEHOLDER_SIZE = 1 };

// What the encoder was asked for, but for an immediate: that may be patched later, so it is read from the code.
// Once the function has ended, a label here is its offset.
typedef struct {
    uint32_t offset;
    uint16_t form;
    uint8_t width, immediate_size;
    bool is_vex;
    uint8_t source; // the register that a VEX prefix names
    uint32_t reg;   // or the ConditionCode, or the label that a distance is from, or the index of a template
    Operand rm;     // or the target
} InstructionRecord;

// A place where the code may yet shrink, or whose size is not known.
typedef struct {
    uint32_t end, label;
    uint32_t saved; // by this one and those before, once the code is closed up
    uint8_t size;
    enum __attribute__((packed)) { SITE_JUMP, SITE_SHORT_JUMP, SITE_PADDING, SITE_TEMPLATE } kind;
} CodeSite;

enum { X64_MOST_PADDING = 10 };
#define X64_UNPLACED UINT32_MAX

typedef struct {
    uint8_t *start, *cursor;
    uint8_t *limit; // an instruction may still start here
    // The same, but NULL while recording. That sends each instruction down the slow path, where it is
    // recorded, and so the fast path needs no test of its own.
    uint8_t *fast_limit;
    VEC(uint32_t) label_offsets;
    VEC(LabelUse) label_uses;
    VEC(CodeRelocation) relocations; // of all functions so far, as are the names
    StringList runtime_names;
    VEC(Template) templates; // of all functions so far
    VEC(Distance) distances; // likewise
    uint32_t templates_end;  // the offset after this function's last one: no short jump crosses it
    bool is_recording;
    bool notes_sites;
    VEC(CodeSite) sites;
    uint32_t ended_records;
    VEC(InstructionRecord) records; // of all functions so far
    Arena arena;
} Encoder;

Encoder x64_encoder_new(Pool *pool);
void x64_start_recording(Encoder *code);
// Labels below `label_count` exist from the start.
void x64_begin_code(Encoder *code, uint32_t label_count);
void x64_end_code(Encoder *code);

// ---- Short jumps forwards, and aligned loops (jumps.c)

typedef struct {
    uint32_t relocations, templates, records;
} CodeCheckpoint;

// Before a function. All its jumps are then long until it is closed up, which must come before its data.
CodeCheckpoint x64_note_sites(Encoder *code);
void x64_close_up(Encoder *code, CodeCheckpoint start);
// Where what was at `offset` is afterwards.
uint32_t x64_closed_up_offset(const Encoder *code, uint32_t offset);
// So that the function can be written again.
void x64_take_back(Encoder *code, CodeCheckpoint start);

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
// A form that has a VEX prefix, which names `source`; or the AVX form of an SSE instruction. W512 is for moves.
void x64_vex_from(Encoder *code, Form form, Width width, Register reg, Register source, Operand rm);
// With `reg` as both its first source and its destination.
void x64_vex(Encoder *code, Form form, Width width, Register reg, Operand rm);
// Gives the last instruction, whose operands are registers, an immediate.
void x64_end_with_byte(Encoder *code, uint8_t value);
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
void x64_tail_call(Encoder *code, Operand function);
// For the top of a loop, in a function that is aligned itself.
void x64_align_code(Encoder *code);
// `name` must last as long as the object.
Operand x64_runtime_function(Encoder *code, const char *name);

// ---- Assembly text

// `text` must last as long as the encoder.
void x64_template(Encoder *code, Str text, SrcLoc loc);

// ---- Data

// 32 bits that hold the distance between two labels that have been placed.
void x64_distance(Encoder *code, uint32_t from, uint32_t to);
void x64_data(Encoder *code, uint32_t bits);
// Rewrites the 32 bits that end at offset `end`.
void x64_patch(Encoder *code, uint32_t end, int32_t value);
