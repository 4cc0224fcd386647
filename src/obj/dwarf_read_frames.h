// obj/dwarf_read_frames.h: the entries of .eh_frame and .debug_frame, and their instructions (DWARF 5, 6.4).
#pragma once

#include "obj/dwarf.h"
#include "obj/dwarf_read_cursor.h"

typedef struct {
    DwarfCursor whole; // at the section's start
    uint64_t address;
    bool is_eh_frame;
} DwarfFrameSection;

// What the two kinds of entry start with.
typedef struct {
    uint64_t offset, length, id;
    bool is_common;
    uint64_t common_offset; // if it is not
    DwarfCursor rest;
} DwarfFrameEntry;

// A CIE.
typedef struct {
    uint8_t version, address_size, segment_size, pointer_encoding;
    Str augmentation, augmentation_data;
    uint64_t code_factor, return_column;
    int64_t data_factor;
    DwarfCursor instructions;
} DwarfFrameCommon;

// An FDE.
typedef struct {
    uint64_t start, size;
    Str augmentation_data;
    DwarfCursor instructions;
} DwarfFrame;

typedef struct {
    uint8_t opcode;      // without the operand that some hold
    uint64_t reg, other; // the register that it is about; the second one
    int64_t number;      // an offset, a step or an address, with the factor applied
    DwarfCursor expression;
} DwarfFrameInstruction;

// These give false for damage. An entry with no length ends .eh_frame, and has nothing else.
bool dwarf_take_frame_entry(const DwarfFrameSection *section, DwarfCursor *entries, DwarfFrameEntry *entry);
bool dwarf_read_frame_common(const DwarfFrameSection *section, uint64_t offset, DwarfFrameCommon *common);
bool dwarf_read_frame(const DwarfFrameSection *section, const DwarfFrameEntry *entry, const DwarfFrameCommon *common,
                      DwarfFrame *frame);
// False at the end too. An unknown instruction fails the cursor.
bool dwarf_take_frame_instruction(const DwarfFrameSection *section, const DwarfFrameCommon *common, DwarfCursor *code,
                                  DwarfFrameInstruction *instruction);
