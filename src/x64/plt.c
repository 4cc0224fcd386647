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
