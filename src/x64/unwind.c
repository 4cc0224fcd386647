#include "x64/unwind.h"

enum {
    CFA_ADVANCE_4 = 0x04,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_ADVANCE = 0x40,  // plus the distance
    CFA_SAVED_AT = 0x80, // plus the register
};

enum { DWARF_RBP = 6, DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };
enum { POINTERS_RELATIVE_32 = 0x1b, MINUS_8_AS_SLEB = 0x78, ENTRY_ALIGNMENT = 8, LONGEST_ENTRY = 64 };
enum { PUSH_RBP_SIZE = 1, SET_RBP_SIZE = 3, RET_SIZE = 1 };

// An entry starts with its length, which this fills in.
static uint64_t add_entry(const UnwindTable *table, const uint8_t *bytes, size_t size) {
    uint32_t padded = (uint32_t)align_up(size, ENTRY_ALIGNMENT), length = padded - sizeof length;
    uint64_t offset = object_reserve(table->object, table->section, padded, ENTRY_ALIGNMENT);
    char *entry = memcpy(object_bytes(table->object, table->section, offset), bytes, size);
    memcpy(entry, &length, sizeof length);
    return offset;
}

UnwindTable x64_begin_unwind_table(Object *object) {
    // clang-format off
    static const uint8_t common[] = {
        0, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, // length, id, version, augmentation
        1, MINUS_8_AS_SLEB, DWARF_RETURN_ADDRESS, // units of code and of data
        1, POINTERS_RELATIVE_32,
        CFA_DEFINE, DWARF_RSP, 8,
        CFA_SAVED_AT | DWARF_RETURN_ADDRESS, 1,
    };
    // clang-format on
    UnwindTable table = {object, object_section(object, STR(".eh_frame"), SHT_PROGBITS, SHF_ALLOC), 0};
    table.common_entry = add_entry(&table, common, sizeof common);
    return table;
}

static uint8_t *put_word(uint8_t *at, uint32_t value) {
    return (uint8_t *)memcpy(at, &value, sizeof value) + sizeof value;
}

void x64_describe_function(const UnwindTable *table, SectionId section, uint64_t offset, CodeShape shape) {
    enum { COMMON_ENTRY_FIELD = 4, START_FIELD = 8, SIZE_FIELD = 12, INSTRUCTIONS = 17 };
    // clang-format off
    static const uint8_t frame_pointer_setup[] = {
        CFA_ADVANCE | PUSH_RBP_SIZE, CFA_DEFINE_OFFSET, 16, CFA_SAVED_AT | DWARF_RBP, 2,
        CFA_ADVANCE | SET_RBP_SIZE, CFA_DEFINE_REGISTER, DWARF_RBP,
    };
    // clang-format on
    uint8_t entry[LONGEST_ENTRY] = {0};
    put_word(entry + SIZE_FIELD, shape.size);
    uint8_t *at = (uint8_t *)memcpy(entry + INSTRUCTIONS, frame_pointer_setup, sizeof frame_pointer_setup) +
                  sizeof frame_pointer_setup;
    uint32_t described = PUSH_RBP_SIZE + SET_RBP_SIZE;
    uint8_t depth = 2;
    for (RegisterSet left = shape.saved; left; left &= left - 1) {
        // DWARF numbers the callee-saved registers as the machine does.
        Register reg = first_register(left);
        uint8_t push_size = reg >= R8 ? 2 : 1;
        *at++ = CFA_ADVANCE | push_size;
        *at++ = (uint8_t)(CFA_SAVED_AT | reg);
        *at++ = ++depth;
        described += push_size;
    }
    *at++ = CFA_ADVANCE_4;
    at = put_word(at, shape.size - RET_SIZE - described);
    *at++ = CFA_DEFINE;
    *at++ = DWARF_RSP;
    *at++ = 8;

    Object *object = table->object;
    uint64_t start = add_entry(table, entry, (size_t)(at - entry));
    put_word((uint8_t *)object_bytes(object, table->section, start + COMMON_ENTRY_FIELD),
             (uint32_t)(start + COMMON_ENTRY_FIELD - table->common_entry));
    object_relocate(object, table->section, start + START_FIELD, R_X86_64_PC32, object_section_symbol(object, section),
                    (int64_t)offset);
}
