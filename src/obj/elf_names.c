#include "obj/elf_names.h"

const char *elf_machine_name(uint32_t machine) {
    switch (machine) {
    case EM_NONE: return "None";
    case EM_SPARC: return "Sparc";
    case EM_386: return "Intel 80386";
    case EM_68K: return "MC68000";
    case EM_IAMCU: return "Intel MCU";
    case EM_MIPS: return "MIPS R3000";
    case EM_S370: return "IBM System/370";
    case EM_PARISC: return "HPPA";
    case EM_SPARC32PLUS: return "Sparc v8+";
    case EM_PPC: return "PowerPC";
    case EM_PPC64: return "PowerPC64";
    case EM_S390: return "IBM S/390";
    case EM_SPU: return "SPU";
    case EM_ARM: return "ARM";
    case EM_SH: return "Renesas / SuperH SH";
    case EM_SPARCV9: return "Sparc v9";
    case EM_TRICORE: return "Siemens Tricore";
    case EM_ARC: return "ARC";
    case EM_H8_300: return "Renesas H8/300";
    case EM_IA_64: return "Intel IA-64";
    case EM_X86_64: return "Advanced Micro Devices X86-64";
    case EM_VAX: return "Digital VAX";
    case EM_CRIS: return "Axis Communications 32-bit embedded processor";
    case EM_AVR: return "Atmel AVR 8-bit microcontroller";
    case EM_V850: return "Renesas V850";
    case EM_M32R: return "Renesas M32R (formerly Mitsubishi M32r)";
    case EM_OPENRISC: return "OpenRISC 1000";
    case EM_ARC_COMPACT: return "ARCompact";
    case EM_XTENSA: return "Tensilica Xtensa Processor";
    case EM_MSP430: return "Texas Instruments msp430 microcontroller";
    case EM_BLACKFIN: return "Analog Devices Blackfin";
    case EM_ALTERA_NIOS2: return "Altera Nios II";
    case EM_TI_C6000: return "Texas Instruments TMS320C6000 DSP family";
    case EM_TI_PRU: return "TI PRU I/O processor";
    case EM_QDSP6: return "QUALCOMM DSP6 Processor";
    case EM_NDS32: return "Andes Technology compact code size embedded RISC processor family";
    case EM_RX: return "Renesas RX";
    case EM_MCST_ELBRUS: return "MCST Elbrus general purpose hardware architecture";
    case EM_AARCH64: return "AArch64";
    case EM_AVR32: return "Atmel Corporation 32-bit microprocessor";
    case EM_MICROBLAZE: return "Xilinx MicroBlaze";
    case EM_CUDA: return "NVIDIA CUDA architecture";
    case EM_TILEGX: return "Tilera TILE-Gx multicore architecture family";
    case EM_ARCV2: return "ARCv2";
    case EM_RL78: return "Renesas RL78";
    case EM_INTELGT: return "Intel Graphics Technology";
    case EM_Z80: return "Zilog Z80";
    case EM_AMDGPU: return "AMD GPU";
    case EM_RISCV: return "RISC-V";
    case EM_BPF: return "Linux BPF";
    case EM_CSKY: return "C-SKY";
    case EM_LOONGARCH: return "LoongArch";
    case EM_ALPHA: return "Alpha";
    default: return NULL;
    }
}

const char *elf_os_abi_name(uint32_t machine, uint32_t abi) {
    switch (abi) {
    case ELFOSABI_SYSV: return "UNIX - System V";
    case ELFOSABI_HPUX: return "UNIX - HP-UX";
    case ELFOSABI_NETBSD: return "UNIX - NetBSD";
    case ELFOSABI_GNU: return "UNIX - GNU";
    case ELFOSABI_SOLARIS: return "UNIX - Solaris";
    case ELFOSABI_AIX: return "UNIX - AIX";
    case ELFOSABI_IRIX: return "UNIX - IRIX";
    case ELFOSABI_FREEBSD: return "UNIX - FreeBSD";
    case ELFOSABI_TRU64: return "UNIX - TRU64";
    case ELFOSABI_MODESTO: return "Novell - Modesto";
    case ELFOSABI_OPENBSD: return "UNIX - OpenBSD";
    case ELFOSABI_ARM: return machine == EM_ARM ? "ARM" : NULL;
    default: return NULL;
    }
}

// clang-format off
// Machines reuse the numbers of the processor's range, so there the machine is a part of the key.
#define KEY(machine, number) ((uint64_t)(machine) << 32 | (number))
#define ON(machine, prefix, name) case KEY(EM_##machine, prefix##_##name): return #name;
#define ALL(prefix, name) case prefix##_##name: return #name;

static uint64_t key_of(uint32_t machine, uint32_t number) {
    return number >= PT_LOPROC && number < DT_AUXILIARY ? KEY(machine, number) : number;
}

const char *elf_segment_type_name(uint32_t machine, uint32_t type) {
    switch (key_of(machine, type)) {
    ALL(PT, LOAD) ALL(PT, DYNAMIC) ALL(PT, INTERP) ALL(PT, NOTE) ALL(PT, SHLIB) ALL(PT, PHDR) ALL(PT, TLS)
    ALL(PT, GNU_EH_FRAME) ALL(PT, GNU_STACK) ALL(PT, GNU_RELRO) ALL(PT, GNU_PROPERTY)
    ON(MIPS, PT_MIPS, REGINFO) ON(MIPS, PT_MIPS, RTPROC) ON(MIPS, PT_MIPS, OPTIONS) ON(MIPS, PT_MIPS, ABIFLAGS)
    ON(ARM, PT_ARM, EXIDX) ON(AARCH64, PT, AARCH64_MEMTAG_MTE) ON(RISCV, PT, RISCV_ATTRIBUTES)
    case PT_NULL: return "NULL";
    case 0x6474e554: return "GNU_SFRAME";
    case 0x65a3dbe6: return "OPENBSD_RANDOMIZE";
    case 0x65a3dbe7: return "OPENBSD_WXNEEDED";
    case 0x65a41be6: return "OPENBSD_BOOTDATA";
    case KEY(EM_AARCH64, PT_LOPROC): return "AARCH64_ARCHEXT";
    case KEY(EM_S390, PT_LOPROC): return "S390_PGSTE";
    default: return NULL;
    }
}

const char *elf_section_type_name(uint32_t machine, uint32_t type) {
    switch (key_of(machine, type)) {
    ALL(SHT, PROGBITS) ALL(SHT, SYMTAB) ALL(SHT, STRTAB) ALL(SHT, RELA) ALL(SHT, HASH) ALL(SHT, DYNAMIC) ALL(SHT, NOTE)
    ALL(SHT, NOBITS) ALL(SHT, REL) ALL(SHT, SHLIB) ALL(SHT, DYNSYM) ALL(SHT, INIT_ARRAY) ALL(SHT, FINI_ARRAY)
    ALL(SHT, PREINIT_ARRAY) ALL(SHT, GROUP) ALL(SHT, RELR) ALL(SHT, GNU_ATTRIBUTES) ALL(SHT, GNU_HASH)
    ALL(SHT, GNU_LIBLIST)
    ON(ARM, SHT, ARM_EXIDX) ON(ARM, SHT, ARM_PREEMPTMAP) ON(ARM, SHT, ARM_ATTRIBUTES)
    ON(MIPS, SHT, MIPS_LIBLIST) ON(MIPS, SHT, MIPS_MSYM) ON(MIPS, SHT, MIPS_CONFLICT) ON(MIPS, SHT, MIPS_GPTAB)
    ON(MIPS, SHT, MIPS_UCODE) ON(MIPS, SHT, MIPS_DEBUG) ON(MIPS, SHT, MIPS_REGINFO) ON(MIPS, SHT, MIPS_OPTIONS)
    ON(MIPS, SHT, MIPS_DWARF) ON(MIPS, SHT, MIPS_XHASH)
    ON(X86_64, SHT, X86_64_UNWIND) ON(RISCV, SHT, RISCV_ATTRIBUTES)
    case SHT_NULL: return "NULL";
    case SHT_SYMTAB_SHNDX: return "SYMTAB SECTION INDICES";
    case SHT_GNU_verdef: return "VERDEF";
    case SHT_GNU_verneed: return "VERNEED";
    case SHT_GNU_versym: return "VERSYM";
    case 0x6fff4700: return "GNU_INCREMENTAL_INPUTS";
    case KEY(EM_AARCH64, SHT_LOPROC + 3): return "AARCH64_ATTRIBUTES";
    case KEY(EM_MIPS, SHT_LOPROC + 42): return "MIPS_ABIFLAGS";
    default: return NULL;
    }
}

const char *elf_dynamic_tag_name(uint32_t machine, uint64_t tag) {
    if (tag > UINT32_MAX)
        return NULL;
    switch (key_of(machine, (uint32_t)tag)) {
    ALL(DT, NEEDED) ALL(DT, PLTRELSZ) ALL(DT, PLTGOT) ALL(DT, HASH) ALL(DT, STRTAB) ALL(DT, SYMTAB) ALL(DT, RELA)
    ALL(DT, RELASZ) ALL(DT, RELAENT) ALL(DT, STRSZ) ALL(DT, SYMENT) ALL(DT, INIT) ALL(DT, FINI) ALL(DT, SONAME)
    ALL(DT, RPATH) ALL(DT, SYMBOLIC) ALL(DT, REL) ALL(DT, RELSZ) ALL(DT, RELENT) ALL(DT, PLTREL) ALL(DT, DEBUG)
    ALL(DT, TEXTREL) ALL(DT, JMPREL) ALL(DT, BIND_NOW) ALL(DT, INIT_ARRAY) ALL(DT, FINI_ARRAY) ALL(DT, INIT_ARRAYSZ)
    ALL(DT, FINI_ARRAYSZ) ALL(DT, RUNPATH) ALL(DT, FLAGS) ALL(DT, PREINIT_ARRAY) ALL(DT, PREINIT_ARRAYSZ)
    ALL(DT, SYMTAB_SHNDX) ALL(DT, RELRSZ) ALL(DT, RELR) ALL(DT, RELRENT) ALL(DT, GNU_PRELINKED) ALL(DT, GNU_CONFLICTSZ)
    ALL(DT, GNU_LIBLISTSZ) ALL(DT, CHECKSUM) ALL(DT, PLTPADSZ) ALL(DT, MOVEENT) ALL(DT, MOVESZ) ALL(DT, POSFLAG_1)
    ALL(DT, SYMINSZ) ALL(DT, SYMINENT) ALL(DT, GNU_HASH) ALL(DT, TLSDESC_PLT) ALL(DT, TLSDESC_GOT) ALL(DT, GNU_CONFLICT)
    ALL(DT, GNU_LIBLIST) ALL(DT, CONFIG) ALL(DT, DEPAUDIT) ALL(DT, AUDIT) ALL(DT, PLTPAD) ALL(DT, MOVETAB)
    ALL(DT, SYMINFO) ALL(DT, VERSYM) ALL(DT, RELACOUNT) ALL(DT, RELCOUNT) ALL(DT, FLAGS_1) ALL(DT, VERDEF)
    ALL(DT, VERDEFNUM) ALL(DT, VERNEED) ALL(DT, VERNEEDNUM) ALL(DT, AUXILIARY) ALL(DT, FILTER)
    ON(AARCH64, DT, AARCH64_BTI_PLT) ON(AARCH64, DT, AARCH64_PAC_PLT) ON(AARCH64, DT, AARCH64_VARIANT_PCS)
    ON(RISCV, DT, RISCV_VARIANT_CC) ON(PPC, DT, PPC_GOT) ON(PPC, DT, PPC_OPT)
    ON(PPC64, DT, PPC64_GLINK) ON(PPC64, DT, PPC64_OPD) ON(PPC64, DT, PPC64_OPDSZ) ON(PPC64, DT, PPC64_OPT)
    ON(MIPS, DT, MIPS_RLD_VERSION) ON(MIPS, DT, MIPS_FLAGS) ON(MIPS, DT, MIPS_BASE_ADDRESS)
    ON(MIPS, DT, MIPS_LOCAL_GOTNO) ON(MIPS, DT, MIPS_SYMTABNO) ON(MIPS, DT, MIPS_UNREFEXTNO) ON(MIPS, DT, MIPS_GOTSYM)
    ON(MIPS, DT, MIPS_HIPAGENO) ON(MIPS, DT, MIPS_RLD_MAP) ON(MIPS, DT, MIPS_OPTIONS) ON(MIPS, DT, MIPS_PLTGOT)
    ON(MIPS, DT, MIPS_RWPLT) ON(MIPS, DT, MIPS_RLD_MAP_REL) ON(MIPS, DT, MIPS_XHASH)
    case DT_NULL: return "NULL";
    case DT_FEATURE_1: return "FEATURE";
    case 0x6ffffdf4: return "GNU_FLAGS_1";
    case 0x7ffffffe: return "USED";
    default: return NULL;
    }
}
// clang-format on

const char *elf_symbol_type_name(Arena *arena, unsigned type) {
    static const char names[][8] = {"NOTYPE", "OBJECT", "FUNC", "SECTION", "FILE", "COMMON", "TLS"};
    return type < COUNT_OF(names) ? names[type] : elf_unnamed_symbol_kind(arena, type);
}

const char *elf_unnamed_symbol_kind(Arena *arena, unsigned kind) {
    const char *range = kind >= STT_LOPROC ? "processor specific" : kind >= STT_LOOS ? "OS specific" : "unknown";
    return arena_format(arena, "<%s>: %u", range, kind);
}
