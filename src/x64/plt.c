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

void x64_write_plt(char *out, uint64_t address, uint64_t slots, uint32_t count) {
    Code code = {out, address};
    put_relative(&code, STR("\xff\x35"), slots + 8);  // push
    put_relative(&code, STR("\xff\x25"), slots + 16); // jmp *
    put(&code, STR(""), 0x00401f0f);                  // nopl 0(%rax)
    for (uint32_t i = 0; i < count; i++) {
        put_relative(&code, STR("\xff\x25"), slots + x64_plt_slot_offset(i)); // jmp *
        put(&code, STR("\x68"), i);                                           // push
        put_relative(&code, STR("\xe9"), address);                            // jmp
    }
}
