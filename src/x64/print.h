// x64/print.h: recorded instructions as AT&T text.
#pragma once

#include "obj/object_print.h"
#include "x64/encode.h"

// The function that the records are of.
typedef struct {
    ObjectPrinter *out;
    const Encoder *code;
    const uint8_t *bytes;
    const uint32_t *label_numbers; // by offset
} InstructionPrinter;

// Prints one line, unless the record is a prefix: that shares the line of the one that follows it.
// The instruction's bytes end at offset `end`.
void x64_print_instruction(const InstructionPrinter *printer, const InstructionRecord *record, uint32_t end);
void x64_print_label(ObjectPrinter *out, uint32_t number);
// As wide as an address.
void x64_print_register(ObjectPrinter *out, Register reg);
