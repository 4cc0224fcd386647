// readelf -u: ARM's unwind tables ("Exception Handling ABI for the Arm Architecture", sections 6, 7 and 10).
// Other machines unwind by .eh_frame, which is for --debug-dump=frames.
#include "tools/readelf/readelf.h"

enum { WORD = 4, CANNOT_UNWIND = 1, TOP_BIT = 31 };

typedef struct {
    Reading *reading;
    const SymbolTable *symbols;
    KeyedList functions; // symbols, by address
    KeyedList *targets;  // of each section: symbols, by the offsets of its relocations
    uint32_t last_table; // the section that the last address was in
} Unwinding;

// A word of a table. In an object, its relocation says where it points.
typedef struct {
    uint32_t bits;
    uint64_t target;  // if the word is an offset of 31 bits from itself
    uint32_t section; // that the relocation points into; or 0
    const char *symbol;
} Word;

// ---- Reading words

static Unwinding start_unwinding(Reading *reading) {
    const ElfFile *file = &reading->file;
    Unwinding unwinding = {reading, readelf_symbols(reading, elf_find_section_of_type(&reading->file, SHT_SYMTAB)),
                           .targets = ARENA_ARRAY(&reading->arena, KeyedList, file->section_count)};
    const ElfSymbols *symbols = &unwinding.symbols->symbols;
    for (uint32_t i = 0; i < symbols->count; i++)
        if (symbols->items[i].st_value && ELF64_ST_TYPE(symbols->items[i].st_info) == STT_FUNC)
            VEC_PUSH(&reading->arena, &unwinding.functions, (Keyed){symbols->items[i].st_value, i});
    sort_keyed(unwinding.functions.items, unwinding.functions.count, reading->arena);
    return unwinding;
}

// 0 if no relocation is there.
static uint32_t symbol_at(Unwinding *unwinding, uint32_t section, uint64_t offset) {
    Reading *reading = unwinding->reading;
    KeyedList *targets = &unwinding->targets[section];
    uint32_t table = reading->file.header->e_type == ET_REL ? readelf_relocation_table(reading, section) : 0;
    if (table && !targets->items) {
        VEC_RESERVE(&reading->arena, targets, 1);
        Str contents = elf_section_contents(&reading->file, table);
        ElfRelocations all = readelf_relocations(reading, contents, false);
        for (size_t i = 0; i < all.count; i++)
            if (ELF64_R_TYPE(all.items[i].r_info) == R_ARM_PREL31)
                VEC_PUSH(&reading->arena, targets, (Keyed){all.items[i].r_offset, ELF64_R_SYM(all.items[i].r_info)});
        sort_keyed(targets->items, targets->count, reading->arena);
    }
    return readelf_value_at(targets, offset);
}

static bool read_word(Unwinding *unwinding, uint32_t section, uint64_t offset, Word *word) {
    const ElfFile *file = &unwinding->reading->file;
    Str contents = elf_section_contents(file, section);
    if (offset >= contents.length || contents.length - offset < WORD)
        return false;
    *word = (Word){.bits = (uint32_t)elf_number(file, contents.data + offset, WORD)};
    int64_t distance = (int32_t)(word->bits << 1) >> 1;
    word->target = file->sections[section].sh_addr + offset + (uint64_t)distance;
    uint32_t symbol = symbol_at(unwinding, section, offset);
    const ElfSymbols *symbols = &unwinding->symbols->symbols;
    if (symbol && symbol < symbols->count) {
        word->target = symbols->items[symbol].st_value + (uint64_t)distance;
        word->section = elf_symbol_section(symbols, symbol);
        word->symbol = elf_symbol_name(symbols, symbol);
    }
    return true;
}

// The name is that of the nearest function which a binary search meets. The low bit only says that code is Thumb.
static const char *put_target(const Unwinding *unwinding, const Word *word) {
    Text *out = unwinding->reading->out;
    const ElfSymbol *best = NULL;
    uint64_t address = word->target & ~(uint64_t)1, distance = 1 << 20;
    for (uint32_t low = 0, high = unwinding->functions.count; low < high && distance;) {
        uint32_t middle = low + (high - low) / 2;
        const ElfSymbol *function = &unwinding->symbols->symbols.items[unwinding->functions.items[middle].value];
        uint64_t start = function->st_value & ~(uint64_t)1;
        if (function->st_name && (!word->section || word->section == function->st_shndx) &&
            address - start < distance) {
            best = function;
            distance = address - start;
        }
        if (address < start)
            high = middle;
        else
            low = middle + 1;
    }
    const char *name = best ? elf_string(unwinding->symbols->symbols.names, best->st_name) : NULL;
    if (!word->target && !word->section && word->symbol)
        name = word->symbol, distance = 0;
    text_format(out, "0x%lx", word->target);
    if (name)
        text_format(out, distance ? " <%s+0x%lx>" : " <%s>", name, distance);
    return name;
}

// ---- Instructions

static void put_registers(Text *out, const char *prefix, unsigned mask) {
    text_put(out, "pop {");
    for (; mask; mask &= mask - 1)
        text_format(out, "%s%d%s", prefix, __builtin_ctz(mask), mask & (mask - 1) ? ", " : "");
    text_char(out, '}');
}

static void put_range(Text *out, const char *prefix, unsigned first, unsigned more) {
    text_format(out, more ? "pop {%s%u-%s%u}" : "pop {%s%u}", prefix, first, prefix, first + more);
}

static size_t instruction_length(Str code) {
    uint8_t operation = (uint8_t)*code.data;
    if (operation == 0xb2) {
        Str rest = {code.data + 1, code.length - 1};
        readelf_take_uleb128(&rest);
        return code.length - rest.length;
    }
    bool has_operand =
        operation >> 4 == 8 || operation == 0xb1 || operation == 0xb3 || (operation >= 0xc6 && operation <= 0xc9);
    return MIN(1u + has_operand, code.length);
}

static void put_meaning(Text *out, uint8_t operation, Str operands) {
    unsigned operand = operands.length ? (uint8_t)*operands.data : 0, low = operation & 7;
    switch (operation) {
    case 0x00 ... 0x7f:
        text_format(out, "vsp = vsp %c %d", operation & 0x40 ? '-' : '+', (operation & 0x3f) * 4 + 4);
        break;
    case 0x80 ... 0x8f:
        if (operation == 0x80 && !operand)
            text_put(out, "Refuse to unwind");
        else
            put_registers(out, "r", (operation & 15u) << 12 | operand << 4);
        break;
    case 0x90 ... 0x9f: text_format(out, (operation | 2) == 0x9f ? "[Reserved]" : "vsp = r%d", operation & 15); break;
    case 0xa0 ... 0xaf: put_registers(out, "r", ((2u << low) - 1) << 4 | (operation & 8u) << 11); break;
    case 0xb0: text_put(out, "finish"); break;
    case 0xb1:
    case 0xc7:
        if (!operand || operand > 15)
            text_put(out, "[Spare]");
        else
            put_registers(out, operation == 0xb1 ? "r" : "wCGR", operand);
        break;
    case 0xb2: text_format(out, "vsp = vsp + %lu", readelf_take_uleb128(&operands) * 4 + 0x204); break;
    case 0xb3:
    case 0xc8:
    case 0xc9: put_range(out, "D", (operand >> 4) + (operation == 0xc8 ? 16 : 0), operand & 15); break;
    case 0xb4: text_put(out, "pop {ra_auth_code}"); break;
    case 0xb5: text_put(out, "vsp as modifier for PAC validation"); break;
    case 0xb8 ... 0xbf:
    case 0xd0 ... 0xd7: put_range(out, "D", 8, low); break;
    case 0xc0 ... 0xc5: put_range(out, "wR", 10, low); break;
    case 0xc6: put_range(out, "wR", operand >> 4, operand & 15); break;
    default: text_put(out, "[unsupported opcode]"); break;
    }
}

// The bytes of each word are taken from the top. `skipped` of the first say how to read the rest.
static void put_instructions(Unwinding *unwinding, uint32_t section, uint64_t offset, size_t word_count,
                             size_t skipped) {
    Text *out = unwinding->reading->out;
    uint32_t words[UINT8_MAX + 1];
    size_t count = 0;
    for (Word word; count < word_count && read_word(unwinding, section, offset + WORD * count, &word);)
        words[count++] = __builtin_bswap32(word.bits);
    Str code = {(const char *)words, WORD * count};
    for (readelf_take(&code, skipped); code.length;) {
        Str instruction = readelf_take(&code, instruction_length(code));
        text_put(out, "  ");
        for (size_t i = 0; i < instruction.length; i++)
            text_format(out, "0x%02x ", (uint8_t)instruction.data[i]);
        text_put(out, instruction.length == 1 ? "     " : "");
        put_meaning(out, (uint8_t)*instruction.data, (Str){instruction.data + 1, instruction.length - 1});
        text_char(out, '\n');
    }
}

// ---- Tables

// gcc's routines all keep their instructions as the compact models do.
static bool is_gcc_personality(const char *name) {
    static const char known[][28] = {"__gcc_personality_v0", "__gxx_personality_v0", "__gcj_personality_v0",
                                     "__gnu_objc_personality_v0"};
    for (size_t i = 0; name && i < COUNT_OF(known); i++)
        if (strncmp(name, known[i], strlen(known[i])) == 0)
            return true;
    return false;
}

static void put_description(Unwinding *unwinding, uint32_t section, uint64_t offset) {
    Text *out = unwinding->reading->out;
    Word word;
    if (!read_word(unwinding, section, offset, &word))
        return;
    if (word.bits >> TOP_BIT) {
        unsigned model = word.bits >> 24 & 0x7f;
        text_format(out, "  Compact model index: %u\n%s", model, model > 2 ? "  [reserved]\n" : "");
        if (model <= 2)
            put_instructions(unwinding, section, offset, 1 + (model ? word.bits >> 16 & 0xff : 0), model ? 2 : 1);
        return;
    }
    text_put(out, "  Personality routine: ");
    const char *name = put_target(unwinding, &word);
    text_char(out, '\n');
    if (is_gcc_personality(name) && read_word(unwinding, section, offset + WORD, &word))
        put_instructions(unwinding, section, offset + WORD, 1 + (word.bits >> 24), 1);
}

static uint32_t section_at(Unwinding *unwinding, uint64_t address) {
    const ElfFile *file = &unwinding->reading->file;
    for (uint32_t step = 0; step < file->section_count; step++) {
        uint32_t i = (unwinding->last_table + step) % file->section_count;
        if (file->sections[i].sh_flags & SHF_ALLOC && address - file->sections[i].sh_addr < file->sections[i].sh_size)
            return unwinding->last_table = i;
    }
    return 0;
}

static void put_index(Unwinding *unwinding, uint32_t index) {
    Reading *reading = unwinding->reading;
    const ElfFile *file = &reading->file;
    Text *out = reading->out;
    readelf_put_table_title(reading, "Unwind section", index, true, file->sections[index].sh_size / (2 * WORD));
    Word function, entry;
    for (uint64_t at = 0; read_word(unwinding, index, at, &function) && read_word(unwinding, index, at + WORD, &entry);
         at += 2 * WORD) {
        text_char(out, '\n');
        put_target(unwinding, &function);
        if (entry.bits == CANNOT_UNWIND && !entry.symbol) {
            text_put(out, ": 0x1 [cantunwind]\n");
        } else if (entry.bits >> TOP_BIT) {
            text_format(out, ": 0x%x\n", entry.bits);
            put_description(unwinding, index, at + WORD);
        } else {
            text_format(out, ": @0x%lx\n", entry.target);
            uint32_t table = entry.section ? entry.section : section_at(unwinding, entry.target);
            if (!table || table >= file->section_count) {
                readelf_check(reading, "is corrupt: its unwind index points outside its sections");
                return;
            }
            put_description(unwinding, table, entry.target - (entry.section ? 0 : file->sections[table].sh_addr));
        }
    }
    text_char(out, '\n');
}

void readelf_show_unwind(Reading *reading) {
    const char *machine = elf_machine_name(reading->machine);
    if (reading->machine == EM_X86_64 || reading->machine == EM_386) {
        text_put(reading->out, "No processor specific unwind information to decode\n");
    } else if (reading->machine != EM_ARM) {
        text_format(reading->out, "\nThe decoding of unwind sections for machine type %s is not currently supported.\n",
                    machine ? machine : arena_format(&reading->arena, "<unknown>: 0x%x", reading->machine));
    } else if (!elf_find_section_of_type(&reading->file, SHT_ARM_EXIDX)) {
        text_put(reading->out, "\nThere are no unwind sections in this file.\n");
    } else {
        Unwinding unwinding = start_unwinding(reading);
        for (uint32_t i = 1; i < reading->file.section_count; i++)
            if (reading->file.sections[i].sh_type == SHT_ARM_EXIDX)
                put_index(&unwinding, i);
    }
}
