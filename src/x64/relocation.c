#include "x64/relocation.h"

#define AS_INFO(type, formula, size, range) [R_X86_64_##type] = {FORMULA_##formula, size, FITS_##range, 0},
const RelocationInfo x64_relocation_table[X64_RELOCATION_LIMIT] = {X64_RELOCATIONS(AS_INFO)};

const char *x64_relocation_name(uint32_t type) {
#define AS_NAME(type, ...) [R_X86_64_##type] = "R_X86_64_" #type,
    static const char *const names[X64_RELOCATION_LIMIT] = {X64_RELOCATIONS(AS_NAME)};
    assert(x64_relocation_info(type).formula != FORMULA_UNKNOWN);
    return names[type];
}

enum {
    FIELD_SIZE = 4,
    REX_W = 0x48,
    REX_R = 0x04,
    REX_B = 0x01,
    ADD = 0x03,
    MOV = 0x8b,
    LEA = 0x8d,
    ADD_IMMEDIATE = 0x81,
    MOV_IMMEDIATE = 0xc7,
    INDIRECT = 0xff,
    CALL_THROUGH_RIP = 0x15,
    JUMP_THROUGH_RIP = 0x25,
};

// Around the field of a sequence that calls __tls_get_addr.
#define GENERAL_START "\x66\x48\x8d\x3d"    // data16 lea x@tlsgd(%rip), %rdi
#define GENERAL_CALL "\x66\x66\x48\xe8"     // data16 data16 rex.W call
#define GENERAL_GOT_CALL "\x66\x48\xff\x15" // data16 rex.W call *(%rip)
#define MODULE_START "\x48\x8d\x3d"         // lea x@tlsld(%rip), %rdi; the large model starts both forms so
#define MODULE_CALL "\xe8"
#define MODULE_GOT_CALL "\xff\x15"
#define LARGE_CALL "\x48\xb8" // movabs $__tls_get_addr@pltoff, %rax; an add and a call *%rax follow

#define LOAD_THREAD_POINTER "\x64\x48\x8b\x04\x25\0\0\0\0" // mov %fs:0, %rax

// From the start of a sequence to its field, and to its end.
typedef struct {
    uint8_t before, length;
} Sequence;

static bool is_at(const char *code, Str bytes) {
    return memcmp(code, bytes.data, bytes.length) == 0;
}

// Tells the sequences apart by the two bytes after the field.
static Sequence measure_sequence(Formula formula, const char *field) {
    if (is_at(field + FIELD_SIZE, STR(LARGE_CALL)))
        return (Sequence){3, 22};
    if (formula == FORMULA_TLS_GENERAL)
        return (Sequence){4, 16};
    return (Sequence){3, is_at(field + FIELD_SIZE, STR(MODULE_CALL)) ? 12 : 13};
}

static bool is_call_sequence(Formula formula, Str code, uint64_t offset) {
    if (offset + FIELD_SIZE + 2 > code.length)
        return false;
    const char *field = code.data + offset, *call = field + FIELD_SIZE;
    Sequence sequence = measure_sequence(formula, field);
    if (offset < sequence.before || offset - sequence.before + sequence.length > code.length)
        return false;
    const char *start = field - sequence.before;
    if (is_at(call, STR(LARGE_CALL)))
        return is_at(start, STR(MODULE_START)) && is_at(start + sequence.length - 2, STR("\xff\xd0"));
    if (formula == FORMULA_TLS_GENERAL)
        return is_at(start, STR(GENERAL_START)) &&
               (is_at(call, STR(GENERAL_CALL)) || is_at(call, STR(GENERAL_GOT_CALL)));
    return is_at(start, STR(MODULE_START)) && (is_at(call, STR(MODULE_CALL)) || is_at(call, STR(MODULE_GOT_CALL)));
}

// A 64-bit instruction with this opcode, between a register and the field relative to %rip.
static bool is_wide_load(const uint8_t *field, uint64_t offset, uint8_t opcode) {
    return offset >= 3 && (field[-3] & ~REX_R) == REX_W && field[-2] == opcode && (field[-1] & 0xc7) == 0x05;
}

bool x64_can_relax(Formula formula, Str code, uint64_t offset) {
    const uint8_t *field = (const uint8_t *)code.data + offset;
    switch (formula) {
    case FORMULA_GOT_RELAXABLE:
        return offset >= 2 && (field[-2] == MOV || (field[-2] == INDIRECT &&
                                                    (field[-1] == CALL_THROUGH_RIP || field[-1] == JUMP_THROUGH_RIP)));
    case FORMULA_TLS_GENERAL:
    case FORMULA_TLS_MODULE: return is_call_sequence(formula, code, offset);
    case FORMULA_TLS_GOT: return is_wide_load(field, offset, MOV) || is_wide_load(field, offset, ADD);
    case FORMULA_TLS_DESCRIPTOR: return is_wide_load(field, offset, LEA);
    case FORMULA_TLS_DESCRIPTOR_CALL: return offset + 2 <= code.length && is_at(code.data + offset, STR("\xff\x10"));
    default: return false;
    }
}

static char *put(char *at, Str bytes) {
    return mempcpy(at, bytes.data, bytes.length);
}

void x64_relax_got(char *field) {
    if ((uint8_t)field[-2] == MOV)
        field[-2] = (char)LEA;
    else
        put(field - 2,
            field[-1] == CALL_THROUGH_RIP ? STR("\x67\xe8") /* addr32 call */ : STR("\x90\xe9") /* nop; jmp */);
}

// Puts `code`, then `operand`, in place of a sequence that calls __tls_get_addr.
static void replace_sequence(Formula formula, char *field, Str code, int32_t operand) {
    Sequence sequence = measure_sequence(formula, field);
    char *start = memset(field - sequence.before, X64_CODE_FILL, sequence.length);
    memcpy(put(start, code), &operand, sizeof operand);
}

// The register moves from the ModRM byte's `reg` field to its `rm` field.
static void replace_load_by_immediate(char *field, uint8_t opcode, int32_t value) {
    field[-3] = (char)(field[-3] & REX_R ? REX_W | REX_B : REX_W);
    field[-2] = (char)opcode;
    field[-1] = (char)(0xc0 | (field[-1] >> 3 & 7));
    memcpy(field, &value, sizeof value);
}

void x64_relax_tls_to_constant(Formula formula, char *field, int32_t from_thread) {
    switch (formula) {
    case FORMULA_TLS_GENERAL: // lea from_thread(%rax), %rax
        replace_sequence(formula, field, STR(LOAD_THREAD_POINTER "\x48\x8d\x80"), from_thread);
        break;
    case FORMULA_TLS_MODULE: // xor %eax, %eax; mov %fs:(%rax), %rax; add $from_thread, %rax
        replace_sequence(formula, field, STR("\x31\xc0\x64\x48\x8b\x00\x48\x05"), from_thread);
        break;
    case FORMULA_TLS_GOT:
    case FORMULA_TLS_DESCRIPTOR:
        replace_load_by_immediate(field, field[-2] == ADD ? ADD_IMMEDIATE : MOV_IMMEDIATE, from_thread);
        break;
    case FORMULA_TLS_DESCRIPTOR_CALL: put(field, STR("\x66\x90")); break;
    default: UNREACHABLE();
    }
}

void x64_relax_tls_to_got(Formula formula, char *field, int32_t distance) {
    if (formula == FORMULA_TLS_GENERAL) {
        Str code = STR(LOAD_THREAD_POINTER "\x48\x03\x05"); // add entry(%rip), %rax
        int32_t end = (int32_t)code.length + FIELD_SIZE - measure_sequence(formula, field).before;
        replace_sequence(formula, field, code, distance - end);
        return;
    }
    assert(formula == FORMULA_TLS_DESCRIPTOR);
    field[-2] = (char)MOV;
    distance -= FIELD_SIZE;
    memcpy(field, &distance, sizeof distance);
}
