#include "x64/unwind.h"

#include "base/leb128.h"

enum { ENDBR_SIZE = 4, PUSH_RBP_SIZE = 1, SET_RBP_SIZE = 3, RET_SIZE = 1, WORD = 8 };

// ---- The rules

static void add_rule(UnwindRules *rules, uint32_t from, UnwindRuleKind kind, Register reg, int32_t offset) {
    assert(rules->count < COUNT_OF(rules->room));
    rules->room[rules->count++] = (UnwindRule){from, kind, reg, offset};
}

void x64_unwind_rules(CodeShape shape, UnwindRules *rules) {
    uint32_t at = (shape.is_marked ? ENDBR_SIZE : 0) + PUSH_RBP_SIZE;
    int32_t depth = 2 * WORD;
    rules->count = shape.rule_count;
    rules->items = shape.is_planned ? shape.rules : rules->room;
    if (shape.is_naked || shape.is_planned)
        return;
    add_rule(rules, at, UNWIND_CFA_OFFSET, RSP, depth);
    add_rule(rules, at, UNWIND_SAVED, RBP, -depth);
    at += SET_RBP_SIZE;
    add_rule(rules, at, UNWIND_CFA_REGISTER, RBP, depth);
    for (RegisterSet left = shape.saved; left; left &= left - 1) {
        Register reg = first_register(left);
        at += reg >= R8 ? 2 : 1;
        depth += WORD;
        add_rule(rules, at, UNWIND_SAVED, reg, -depth);
    }
    add_rule(rules, shape.size - RET_SIZE, UNWIND_CFA, RSP, WORD);
}

unsigned x64_dwarf_register(Register reg) {
    static const uint8_t first_eight[] = {
        [RAX] = 0, [RDX] = 1, [RCX] = 2, [RBX] = 3, [RSI] = 4, [RDI] = 5, [RBP] = 6, [RSP] = 7};
    return reg < R8 ? first_eight[reg] : reg + is_sse(reg); // the return address comes between
}

// ---- The tables

enum {
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_4 = 0x04,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_ADVANCE = 0x40,  // plus the distance
    CFA_SAVED_AT = 0x80, // plus the register
    CFA_RESTORED = 0xc0, // likewise
};

enum { DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16, MINUS_8_AS_SLEB = 0x78 };
enum { ENTRY_ALIGNMENT = 8, LONGEST_HEAD = 32, LONGEST_RULE = 16 };

// An entry starts with its length, which this fills in.
static uint64_t add_entry(const UnwindTable *table, const void *bytes, size_t size) {
    uint32_t padded = (uint32_t)align_up(size, ENTRY_ALIGNMENT), length = padded - sizeof length;
    uint64_t offset = object_reserve(table->object, table->section, padded, ENTRY_ALIGNMENT);
    char *entry = memcpy(object_bytes(table->object, table->section, offset), bytes, size);
    memcpy(entry, &length, sizeof length);
    return offset;
}

// clang-format off
#define UNITS_OF_CODE_AND_DATA 1, MINUS_8_AS_SLEB, DWARF_RETURN_ADDRESS
#define RULES_AT_ENTRY CFA_DEFINE, DWARF_RSP, WORD, CFA_SAVED_AT | DWARF_RETURN_ADDRESS, 1
static const uint8_t loaded_common_entry[] = {
    0, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, // length, id, version, augmentation
    UNITS_OF_CODE_AND_DATA, 1, POINTERS_RELATIVE_32, RULES_AT_ENTRY,
};
enum { PERSONALITY_FIELD = 19 };
static const uint8_t cleanup_common_entry[] = {
    0, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'P', 'L', 'R', 0,
    UNITS_OF_CODE_AND_DATA, 7, POINTERS_INDIRECT_32, 0, 0, 0, 0, POINTERS_RELATIVE_32, POINTERS_RELATIVE_32,
    RULES_AT_ENTRY,
};
static const uint8_t debug_common_entry[] = {
    0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 1, 0,
    UNITS_OF_CODE_AND_DATA, RULES_AT_ENTRY,
};
// clang-format on

UnwindTable x64_begin_unwind_table(Object *object, bool is_loaded) {
    UnwindTable table = {.object = object, .is_loaded = is_loaded};
    if (is_loaded) {
        table.section = object_section(object, STR(".eh_frame"), SHT_PROGBITS, SHF_ALLOC);
        table.common_entry = add_entry(&table, loaded_common_entry, sizeof loaded_common_entry);
    } else {
        table.section = object_section(object, STR(".debug_frame"), SHT_PROGBITS, 0);
        table.common_entry = add_entry(&table, debug_common_entry, sizeof debug_common_entry);
    }
    return table;
}

void x64_name_personality(UnwindTable *table, SymbolId personality) {
    table->cleanup_entry = add_entry(table, cleanup_common_entry, sizeof cleanup_common_entry);
    object_relocate(table->object, table->section, table->cleanup_entry + PERSONALITY_FIELD, R_X86_64_PC32, personality,
                    0);
}

static char *put_word(char *at, uint32_t value) {
    return (char *)memcpy(at, &value, sizeof value) + sizeof value;
}

static char *put_advance(char *at, uint32_t distance) {
    if (distance >= CFA_ADVANCE && distance <= UINT8_MAX) {
        *at++ = CFA_ADVANCE_1;
        *at++ = (char)distance;
        return at;
    }
    if (distance >= CFA_ADVANCE) {
        *at++ = CFA_ADVANCE_4;
        return put_word(at, distance);
    }
    *at = (char)(CFA_ADVANCE | distance);
    return at + (distance != 0);
}

static char *put_rule(char *at, const UnwindRule *rule) {
    unsigned reg = x64_dwarf_register(rule->reg);
    switch (rule->kind) {
    case UNWIND_CFA: *at = CFA_DEFINE; return put_uleb128(put_uleb128(at + 1, reg), (uint64_t)rule->offset);
    case UNWIND_CFA_REGISTER: *at = CFA_DEFINE_REGISTER; return put_uleb128(at + 1, reg);
    case UNWIND_CFA_OFFSET: *at = CFA_DEFINE_OFFSET; return put_uleb128(at + 1, (uint64_t)rule->offset);
    case UNWIND_RESTORED: *at = (char)(CFA_RESTORED | reg); return at + 1;
    case UNWIND_SAVED: *at = (char)(CFA_SAVED_AT | reg); return put_uleb128(at + 1, (uint64_t)(rule->offset / -WORD));
    }
    UNREACHABLE();
}

static char *put_rules(char *at, const UnwindRules *rules) {
    uint32_t described = 0;
    for (uint32_t i = 0; i < rules->count; i++) {
        const UnwindRule *rule = &rules->items[i];
        at = put_rule(put_advance(at, rule->from - described), rule);
        described = rule->from;
    }
    return at;
}

void x64_describe_function(const UnwindTable *table, SectionId section, uint64_t offset, CodeShape shape,
                           Arena scratch) {
    enum { COMMON_ENTRY_FIELD = 4, START_FIELD = 8, EXCEPTION_TABLE_FIELD = 17 };
    bool cleans_up = shape.exception_table.index;
    UnwindRules rules;
    x64_unwind_rules(shape, &rules);
    char *entry = arena_alloc(&scratch, LONGEST_HEAD + (size_t)LONGEST_RULE * rules.count);
    char *at = put_word(put_word(put_word(entry, 0), 0), 0);
    if (table->is_loaded) {
        at = put_word(at, shape.size);
        *at++ = cleans_up ? sizeof(uint32_t) : 0; // the size of the augmentation
        at = cleans_up ? put_word(at, 0) : at;
    } else {
        at = put_word(put_word(put_word(at, 0), shape.size), 0); // the start and the size have 64 bits
    }
    at = put_rules(at, &rules);

    Object *object = table->object;
    uint64_t start = add_entry(table, entry, (size_t)(at - entry)), pointer = start + COMMON_ENTRY_FIELD;
    if (table->is_loaded)
        put_word(object_bytes(object, table->section, pointer),
                 (uint32_t)(pointer - (cleans_up ? table->cleanup_entry : table->common_entry)));
    else
        object_relocate(object, table->section, pointer, R_X86_64_32, object_section_symbol(object, table->section),
                        (int64_t)table->common_entry);
    object_relocate(object, table->section, start + START_FIELD, table->is_loaded ? R_X86_64_PC32 : R_X86_64_64,
                    object_section_symbol(object, section), (int64_t)offset);
    if (cleans_up)
        object_relocate(object, table->section, start + EXCEPTION_TABLE_FIELD, R_X86_64_PC32, shape.exception_table, 0);
}
