#include "obj/dwarf_read_frames.h"

// The encodings of pointers (Linux Standard Base, "DWARF Exception Header Encoding").
enum { SIZE_BITS = 0x07, SIZE_LEB = 1, IS_SIGNED = 0x08, BASE_BITS = 0x70, FROM_HERE = 0x10 };

static uint64_t take_encoded(DwarfCursor *cursor, unsigned encoding) {
    unsigned code = encoding & SIZE_BITS;
    if (code == SIZE_LEB)
        return encoding & IS_SIGNED ? (uint64_t)dwarf_take_sleb(cursor) : dwarf_take_uleb(cursor);
    size_t size = code >= 2 && code <= 4 ? 1u << (code - 1) : cursor->address_size;
    return encoding & IS_SIGNED ? (uint64_t)dwarf_take_signed(cursor, size) : dwarf_take(cursor, size);
}

static uint64_t take_pointer(const DwarfFrameSection *section, DwarfCursor *cursor, unsigned encoding) {
    uint64_t here = section->address + (uint64_t)(cursor->at - section->whole.at);
    return take_encoded(cursor, encoding) + ((encoding & BASE_BITS) == FROM_HERE ? here : 0);
}

bool dwarf_take_frame_entry(const DwarfFrameSection *section, DwarfCursor *entries, DwarfFrameEntry *entry) {
    entry->offset = (uint64_t)(entries->at - section->whole.at);
    entry->rest = dwarf_take_table(entries);
    entry->length = dwarf_left(&entry->rest);
    uint64_t here = (uint64_t)(entry->rest.at - section->whole.at);
    entry->id = entry->length ? dwarf_take_offset(&entry->rest) : 0;
    entry->is_common = entry->id == (section->is_eh_frame ? 0 : UINT64_MAX >> (64 - 8 * entry->rest.offset_size));
    entry->common_offset = section->is_eh_frame ? here - entry->id : entry->id;
    return !entry->rest.has_failed;
}

static uint8_t find_pointer_encoding(Str letters, DwarfCursor data) {
    for (size_t i = 1; i < letters.length && dwarf_left(&data); i++) {
        if (letters.data[i] == 'R')
            return dwarf_take_byte(&data);
        if (letters.data[i] == 'L')
            dwarf_take_byte(&data);
        if (letters.data[i] == 'P')
            take_encoded(&data, dwarf_take_byte(&data));
    }
    return 0;
}

bool dwarf_read_frame_common(const DwarfFrameSection *section, uint64_t offset, DwarfFrameCommon *common) {
    DwarfCursor entries = section->whole;
    dwarf_take_bytes(&entries, offset);
    DwarfFrameEntry entry;
    if (!dwarf_take_frame_entry(section, &entries, &entry) || !entry.is_common)
        return false;
    DwarfCursor *rest = &entry.rest;
    *common = (DwarfFrameCommon){.version = dwarf_take_byte(rest)};
    common->augmentation = dwarf_take_string(rest);
    if (common->version >= 4) {
        dwarf_take_address_size(rest);
        common->segment_size = dwarf_take_byte(rest);
    }
    common->address_size = rest->address_size;
    common->code_factor = dwarf_take_uleb(rest);
    common->data_factor = dwarf_take_sleb(rest);
    common->return_column = common->version == 1 ? dwarf_take_byte(rest) : dwarf_take_uleb(rest);
    if (common->augmentation.data[0] == 'z') {
        DwarfCursor data = dwarf_take_part(rest, dwarf_take_uleb(rest));
        common->augmentation_data = (Str){data.at, dwarf_left(&data)};
        common->pointer_encoding = find_pointer_encoding(common->augmentation, data);
    }
    common->instructions = *rest;
    return !rest->has_failed;
}

bool dwarf_read_frame(const DwarfFrameSection *section, const DwarfFrameEntry *entry, const DwarfFrameCommon *common,
                      DwarfFrame *frame) {
    DwarfCursor *rest = &frame->instructions;
    *rest = entry->rest;
    rest->address_size = common->address_size;
    dwarf_take_bytes(rest, common->segment_size);
    frame->start = take_pointer(section, rest, common->pointer_encoding);
    frame->size = take_encoded(rest, common->pointer_encoding & SIZE_BITS);
    frame->augmentation_data = dwarf_take_bytes(rest, common->augmentation.data[0] == 'z' ? dwarf_take_uleb(rest) : 0);
    return !rest->has_failed;
}

// r, o: a register, and another      u: a plain number      1, 2, 4: a step in so many bytes      p: an address
// f, s, n: an offset to be multiplied, which is unsigned, signed or to be negated                 e: an expression
static const char operands[][3] = {
    [DW_CFA_nop] = "-",
    [DW_CFA_set_loc] = "p",
    [DW_CFA_advance_loc1] = "1",
    [DW_CFA_advance_loc2] = "2",
    [DW_CFA_advance_loc4] = "4",
    [DW_CFA_offset_extended] = "rf",
    [DW_CFA_restore_extended] = "r",
    [DW_CFA_undefined] = "r",
    [DW_CFA_same_value] = "r",
    [DW_CFA_register] = "ro",
    [DW_CFA_remember_state] = "-",
    [DW_CFA_restore_state] = "-",
    [DW_CFA_def_cfa] = "ru",
    [DW_CFA_def_cfa_register] = "r",
    [DW_CFA_def_cfa_offset] = "u",
    [DW_CFA_def_cfa_expression] = "e",
    [DW_CFA_expression] = "re",
    [DW_CFA_offset_extended_sf] = "rs",
    [DW_CFA_def_cfa_sf] = "rs",
    [DW_CFA_def_cfa_offset_sf] = "s",
    [DW_CFA_val_offset] = "rf",
    [DW_CFA_val_offset_sf] = "rs",
    [DW_CFA_val_expression] = "re",
    [DW_CFA_GNU_window_save] = "-",
    [DW_CFA_GNU_args_size] = "u",
    [DW_CFA_GNU_negative_offset_extended] = "rn",
};

bool dwarf_take_frame_instruction(const DwarfFrameSection *section, const DwarfFrameCommon *common, DwarfCursor *code,
                                  DwarfFrameInstruction *instruction) {
    if (!dwarf_left(code))
        return false;
    uint8_t byte = dwarf_take_byte(code), low = byte & (DW_CFA_advance_loc - 1);
    instruction->opcode = byte == low ? byte : byte - low;
    instruction->reg = low;
    uint64_t number = low * common->code_factor, factor = (uint64_t)common->data_factor;
    const char *letter = instruction->opcode == DW_CFA_offset ? "f"
                         : byte != low                        ? "-"
                         : byte < COUNT_OF(operands)          ? operands[byte]
                                                              : "";
    if (!*letter)
        dwarf_fail(code);
    for (; *letter; letter++) {
        switch (*letter) {
        case '-': break;
        case 'r': instruction->reg = dwarf_take_uleb(code); break;
        case 'o': instruction->other = dwarf_take_uleb(code); break;
        case 'u': number = dwarf_take_uleb(code); break;
        case 'f': number = dwarf_take_uleb(code) * factor; break;
        case 's': number = (uint64_t)dwarf_take_sleb(code) * factor; break;
        case 'n': number = -dwarf_take_uleb(code) * factor; break;
        case 'p': number = take_pointer(section, code, common->pointer_encoding); break;
        case 'e': instruction->expression = dwarf_take_part(code, dwarf_take_uleb(code)); break;
        default: number = dwarf_take(code, (size_t)(*letter - '0')) * common->code_factor;
        }
    }
    instruction->number = (int64_t)number;
    return !code->has_failed;
}
