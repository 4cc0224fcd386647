// DWARF expressions (DWARF 5, 2.5), and the names of the registers in them.
#include "tools/dwarf/dumper.h"

enum { DEEPEST_NESTING = 16 };

// ---- Registers

#define EIGHT(prefix) prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7"
#define TEN(prefix) EIGHT(prefix), prefix "8", prefix "9"

typedef char RegisterName[8];

// clang-format off
static const RegisterName x64_names[] = {
    "rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rip",
    TEN("xmm"), "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", EIGHT("st"), EIGHT("mm"),
    "rflags", "es", "cs", "ss", "ds", "fs", "gs", [58] = "fs.base", "gs.base", [62] = "tr", "ldtr", "mxcsr", "fcw", "fsw",
    "xmm16", "xmm17", "xmm18", "xmm19", TEN("xmm2"), "xmm30", "xmm31", [118] = EIGHT("k"),
};

static const RegisterName i386_names[] = {
    "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "eip", "eflags", [11] = EIGHT("st"), [21] = EIGHT("xmm"),
    EIGHT("mm"), "fcw", "fsw", "mxcsr", "es", "cs", "ss", "ds", "fs", "gs", [48] = "tr", "ldtr", [93] = EIGHT("k"),
};

static const RegisterName aarch64_names[] = {
    TEN("x"), TEN("x1"), TEN("x2"), "x30", "sp", [33] = "elr", [46] = "vg", "ffr",
    TEN("p"), "p10", "p11", "p12", "p13", "p14", "p15", TEN("v"), TEN("v1"), TEN("v2"), "v30", "v31",
    TEN("z"), TEN("z1"), TEN("z2"), "z30", "z31",
};

static const RegisterName riscv_names[] = {
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", EIGHT("a"),
    "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6", EIGHT("ft"), "fs0", "fs1",
    EIGHT("fa"), "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
};
// clang-format on

#define NAME_IN(names, number) ((number) < COUNT_OF(names) && names[number][0] ? names[number] : NULL)

const char *register_name(const Dumper *dumper, uint64_t number) {
    switch (dumper->file.elf.header->e_machine) {
    case EM_X86_64: return NAME_IN(x64_names, number);
    case EM_386: return NAME_IN(i386_names, number);
    case EM_AARCH64: return NAME_IN(aarch64_names, number);
    case EM_RISCV: return NAME_IN(riscv_names, number);
    default: return NULL;
    }
}

static void print_register(const Dumper *dumper, Text *out, uint64_t number) {
    const char *name = register_name(dumper, number);
    PUT(out, " (");
    if (name) {
        text_put(out, name);
    } else {
        text_char(out, 'r');
        text_unsigned(out, number, 0);
    }
    text_char(out, ')');
}

// ---- Operations

// What follows an operation's name. A capital or a digit takes an operand:
//   1 2 4 8  an unsigned number of so many bytes, or a signed one after a `-`
//   U S      an unsigned and a signed LEB128
//   A        an address                     R  a register
//   I        an index                       T  a type's entry in the unit
//   C        the same, or 0                 H W  an entry in the unit, in 2 and 4 bytes
//   O        an entry in the section        E  an expression
//   B K      a block, whose size is a LEB128 or a byte
// clang-format off
static const char layouts[256][24] = {
    [0x03] = ": A", [0x08] = ": 1", ": -1", ": 2", ": -2", ": 4", ": -4", ": 8", ": -8", ": U", ": S",
    [0x15] = ": 1", [0x23] = ": U", [0x28] = ": -2", [0x2f] = ": -2",
    [0x90] = ": R", ": S", ": R S", ": U", ": 1", ": 1", [0x98] = ": H", ": W", ": O",
    [0x9d] = ": size: U offset: U ", " B", [0xa0] = ": O S", " I", " I", ": (E)", ": T  K", ": R T", ": 1 T", ": 1 T", " C", " C",
    [0xf2] = ": O S", ": (E)", ": T  K", ": R T", ": 1 T", " C", [0xf9] = " C", ": W", " I", " I", ": O",
};
// clang-format on

enum { OP_FIRST_USER = 0xe0, OP_GNU_ENCODED_ADDR = 0xf1, REGISTER_OPERATIONS = 32 };

typedef struct {
    const Dumper *dumper;
    const DwarfUnit *unit;
    Text *out;
    unsigned depth;
    bool uses_frame_base;
} Printer;

void print_block(Text *out, Str bytes) {
    text_unsigned(out, bytes.length, 0);
    PUT(out, " byte block: ");
    char *at = text_room(out, 3 * bytes.length);
    for (size_t i = 0; i < bytes.length; i++) {
        uint8_t byte = (uint8_t)bytes.data[i];
        *at = "0123456789abcdef"[byte >> 4];
        at += byte > 15;
        *at++ = "0123456789abcdef"[byte & 15];
        *at++ = ' ';
    }
    out->at = at;
}

static void print_reference(Text *out, uint64_t offset) {
    text_char(out, '<');
    print_hex(out, offset);
    text_char(out, '>');
}

static void print_code(Printer *printer, DwarfCursor code);

static void print_operands(Printer *printer, const char *layout, DwarfCursor *code) {
    Text *out = printer->out;
    uint64_t unit = printer->unit ? printer->unit->offset : 0, number;
    for (; *layout; layout++) {
        switch (*layout) {
        case '1':
        case '2':
        case '4':
        case '8': text_unsigned(out, dwarf_take(code, (size_t)(*layout - '0')), 0); break;
        case '-': text_signed(out, dwarf_take_signed(code, (size_t)(*++layout - '0')), 0); break;
        case 'U': text_unsigned(out, dwarf_take_uleb(code), 0); break;
        case 'S': text_signed(out, dwarf_take_sleb(code), 0); break;
        case 'A': text_hex(out, dwarf_take_address(code), 0, '0'); break;
        case 'R':
            text_unsigned(out, number = dwarf_take_uleb(code), 0);
            print_register(printer->dumper, out, number);
            break;
        case 'I': print_reference(out, dwarf_take_uleb(code)); break;
        case 'T': print_reference(out, unit + dwarf_take_uleb(code)); break;
        case 'C':
            number = dwarf_take_uleb(code);
            print_reference(out, number ? unit + number : 0);
            break;
        case 'H': print_reference(out, unit + dwarf_take(code, 2)); break;
        case 'W': print_reference(out, unit + dwarf_take(code, 4)); break;
        case 'O':
            print_reference(out, printer->unit && printer->unit->version == 2 ? dwarf_take_address(code)
                                                                              : dwarf_take_offset(code));
            break;
        case 'B': print_block(out, dwarf_take_bytes(code, dwarf_take_uleb(code))); break;
        case 'K': print_block(out, dwarf_take_bytes(code, dwarf_take_byte(code))); break;
        case 'E': print_code(printer, dwarf_take_part(code, dwarf_take_uleb(code))); break;
        default: text_char(out, *layout);
        }
    }
}

static void print_code(Printer *printer, DwarfCursor code) {
    Text *out = printer->out;
    printer->depth++;
    while (dwarf_left(&code) && printer->depth < DEEPEST_NESTING) {
        unsigned operation = dwarf_take_byte(&code);
        const char *name = operation == OP_GNU_ENCODED_ADDR ? NULL : get_DW_OP_name(operation);
        if (!name) {
            text_format(out, "(%s location op %#x)", operation >= OP_FIRST_USER ? "User defined" : "Unknown",
                        operation);
            break;
        }
        text_put(out, name);
        if (operation == OP_FIRST_USER)
            PUT(out, " or DW_OP_HP_unknown");
        if (operation >= DW_OP_reg0 && operation < DW_OP_regx)
            print_register(printer->dumper, out, (operation - DW_OP_reg0) % REGISTER_OPERATIONS);
        print_operands(printer, operation >= DW_OP_breg0 && operation < DW_OP_regx ? ": S" : layouts[operation], &code);
        printer->uses_frame_base |= operation == DW_OP_fbreg;
        if (dwarf_left(&code))
            PUT(out, "; ");
    }
    printer->depth--;
}

bool print_operations(const Dumper *dumper, const DwarfUnit *unit, Text *out, DwarfCursor code) {
    Printer printer = {dumper, unit, out, 0, false};
    print_code(&printer, code);
    return printer.uses_frame_base;
}

bool print_expression(const Dumper *dumper, const DwarfUnit *unit, Text *out, DwarfCursor code) {
    text_char(out, '(');
    bool uses_frame_base = print_operations(dumper, unit, out, code);
    text_char(out, ')');
    return uses_frame_base;
}
