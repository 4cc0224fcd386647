#include "x64/plt.h"

typedef struct {
    char *cursor;
    uint64_t address;
} Code;

static void put(Code *code, Str opcode, uint32_t operand) {
    code->cursor = mempcpy(mempcpy(code->cursor, opcode.data, opcode.length), &operand, sizeof operand);
    code->address += opcode.length + sizeof operand;
}

static void put_relative(Code *code, Str opcode, uint64_t target) {
    put(code, opcode, (uint32_t)(target - (code->address + opcode.length + sizeof(uint32_t))));
}

static void put_plain(Code *code, Str bytes) {
    code->cursor = mempcpy(code->cursor, bytes.data, bytes.length);
    code->address += bytes.length;
}

#define ENDBR64 STR("\xf3\x0f\x1e\xfa")

void x64_write_second_plt(char *out, uint64_t address, uint64_t slots, uint32_t count) {
    Code code = {out, address};
    for (uint32_t i = 0; i < count; i++) {
        put_plain(&code, ENDBR64);
        put_relative(&code, STR("\xff\x25"), slots + x64_plt_slot_offset(i)); // jmp *
        put_plain(&code, STR("\x66\x0f\x1f\x44\0\0"));                        // nopw
    }
}

void x64_write_plt(char *out, uint64_t address, uint64_t slots, uint32_t count, bool has_second) {
    Code code = {out, address};
    put_relative(&code, STR("\xff\x35"), slots + 8);  // push
    put_relative(&code, STR("\xff\x25"), slots + 16); // jmp *
    put(&code, STR(""), 0x00401f0f);                  // nopl 0(%rax)
    for (uint32_t i = 0; i < count; i++) {
        if (has_second)
            put_plain(&code, ENDBR64);
        else
            put_relative(&code, STR("\xff\x25"), slots + x64_plt_slot_offset(i)); // jmp *
        put(&code, STR("\x68"), i);                                               // push
        put_relative(&code, STR("\xe9"), address);                                // jmp
        if (has_second)
            put_plain(&code, STR("\x66\x90")); // nop
    }
}

// ---- Reading

#define END_BRANCH STR("\xf3\x0f\x1e\xfa")

unsigned x64_plt_entry_size(Str table) {
    enum { SHORT_ENTRY_SIZE = 8 }; // of a table that is bound at once
    uint64_t slot;
    if (str_starts_with(table, STR("\xff\x35"))) // the header's push
        return X64_PLT_ENTRY_SIZE;
    if (!x64_plt_find_slot(table, 0, &slot))
        return 0;
    return str_starts_with(table, END_BRANCH) ? X64_PLT_ENTRY_SIZE : SHORT_ENTRY_SIZE;
}

bool x64_plt_find_slot(Str entry, uint64_t address, uint64_t *slot) {
    int32_t distance;
    size_t at = str_starts_with(entry, END_BRANCH) ? END_BRANCH.length : 0;
    at += at < entry.length && entry.data[at] == '\xf2'; // bnd
    size_t end = at + 2 + sizeof distance;
    if (end > entry.length || memcmp(entry.data + at, "\xff\x25", 2) != 0)
        return false;
    memcpy(&distance, entry.data + at + 2, sizeof distance);
    *slot = address + end + (uint64_t)distance;
    return true;
}
