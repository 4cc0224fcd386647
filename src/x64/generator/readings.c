// Sorts the shown forms into runs by opcode, and writes the tables of x64/readings.h.
#include <stdio.h>
#include <stdlib.h>

#include "x64/generator/generator.h"

enum { OPCODES = 256 * SPACE_COUNT, LONG_RUN = 12, NAME_SLOT_BITS = 13, MAX_IMPLIED_ROWS = 64 };

typedef struct {
    Tables *tables;
    uint16_t runs[RUNS_BY_REG];
    unsigned run_count, reading_count, names_size, implied_count;
    char names[UINT16_MAX];
    uint16_t name_slots[1 << NAME_SLOT_BITS];
    uint16_t implied[MAX_IMPLIED_ROWS][IMPLIED_VALUES];
    const char *implying[MAX_IMPLIED_ROWS]; // the general name of each row
} Index;

static uint16_t add_name(Index *index, const char *name) {
    uint32_t slot = slot_of_name(name, NAME_SLOT_BITS);
    size_t length = strlen(name);
    for (const char *known; index->name_slots[slot]; slot = (slot + 1) % COUNT_OF(index->name_slots))
        if (known = index->names + index->name_slots[slot], (size_t)known[-1] == length && !memcmp(known, name, length))
            return index->name_slots[slot];
    if (index->names_size + 2 * NAME_ROOM > sizeof index->names)
        give_up("there are too many names to show");
    index->names[index->names_size++] = (char)length;
    memcpy(index->names + index->names_size, name, length);
    index->name_slots[slot] = index->names_size;
    index->names_size += length;
    return index->name_slots[slot];
}

// 0 if there is none.
static unsigned implied_row(const Index *index, const char *name) {
    unsigned row = index->implied_count;
    while (row && strcmp(index->implying[row], name) != 0)
        row--;
    return row;
}

// Of the assembler's names for one value, the first is shown.
static void find_implied_names(Index *index) {
    const Tables *tables = index->tables;
    for (const Spelling *spelling = tables->spellings; spelling < tables->spellings + tables->spelling_count;
         spelling++) {
        const Mnemonic *mnemonic = &spelling->mnemonic;
        for (unsigned i = 0; i < mnemonic->choices[SYNTAX_ATT].count; i++) {
            const NamedForm *named = &tables->forms[spelling->choices[SYNTAX_ATT][i]];
            if (!(named->form.traits & TRAIT_IMPLIED))
                continue;
            unsigned row = implied_row(index, named->name);
            if (!row)
                index->implying[row = ++index->implied_count] = named->name;
            uint16_t *names = index->implied[row];
            if (!names[mnemonic->byte])
                names[mnemonic->byte] = add_name(index, mnemonic->name);
            // GNU objdump takes bit 1 for bit 4.
            if (strstr(named->name, "clmul") && mnemonic->byte >= 0x10)
                names[mnemonic->byte - 0x10 + 2] = names[mnemonic->byte];
        }
    }
}

static unsigned place_of(const InstructionForm *form) {
    static const uint8_t spaces[] = {[ENCODING_3DNOW] = SPACE_3DNOW - 1,
                                     [ENCODING_XOP] = SPACE_XOP,
                                     [ENCODING_VEX] = SPACE_VEX,
                                     [ENCODING_EVEX] = SPACE_EVEX};
    return (spaces[form->encoding] + form->map) << 8 | form->opcode;
}

// A reading that asks for more comes first. W outweighs the operand-size prefix.
static unsigned rank_of(const Shown *shown) {
    unsigned demands = shown->value & shown->mask;
    return !shown->is_last_resort << 8 | !!(demands & (KEY_F3 | KEY_F2)) << 7 | !!(shown->mask & KEY_RM) << 6 |
           !!(shown->mask & KEY_REG) << 5 | !!(demands & KEY_W) << 4 | !!(demands & KEY_66) << 3 | !!(demands & KEY_67);
}

static int compare_shown(const void *left, const void *right) {
    const Shown *a = left, *b = right;
    int difference = (int)place_of(&a->form) - (int)place_of(&b->form);
    difference = difference ? difference : (int)rank_of(b) - (int)rank_of(a);
    return difference ? difference : a->origin != b->origin ? a->origin - b->origin : a->value - b->value;
}

static unsigned rex_bits_used(const Shown *shown) {
    const InstructionForm *form = &shown->form;
    unsigned bits = shown->taken & KEY_W ? REX_W : 0;
    for (unsigned i = 0; i < form->operand_count; i++) {
        unsigned kind = form->kinds[i], slot = form->slots[i];
        if (kind != KIND_MMX && kind != KIND_X87 && kind != KIND_SEGMENT)
            bits |= slot == SLOT_REG ? REX_R : slot == SLOT_RM || slot == SLOT_OPCODE ? REX_B : 0;
    }
    return bits;
}

static void print_reading(Index *index, Shown *shown) {
    Tables *tables = index->tables;
    InstructionForm form = shown->form;
    form.opcode = tables->forms[shown->origin].form.opcode;
    if (memcmp(&form, &tables->forms[shown->origin].form, sizeof form) != 0)
        shown->origin = add_form(tables, &(NamedForm){.form = form}) - tables->forms;
    printf("{%#x,%#x,%u,{%u,%u},%#x,%#x,%u,%u}, // %s\n", shown->mask, shown->value, shown->origin,
           add_name(index, shown->names[SYNTAX_ATT]), add_name(index, shown->names[SYNTAX_INTEL]), shown->habits,
           shown->taken, rex_bits_used(shown), implied_row(index, shown->names[SYNTAX_INTEL]),
           shown->names[SYNTAX_ATT]);
    if (++index->reading_count == RUNS_BY_REG)
        give_up("there are too many readings");
}

// What an opcode is when none of its forms fits.
static void print_bad_readings(Index *index, const Shown *first, const Shown *end) {
    Shown bad = {.names = {"(bad)", "(bad)"}, .habits = HABIT_BAD, .origin = index->tables->form_count - 1};
    bool is_strict = false, has_repeat = false;
    for (const Shown *shown = first; shown < end; shown++) {
        is_strict |= shown->is_strict;
        has_repeat |= (shown->value & (KEY_F3 | KEY_F2)) != 0;
    }
    if (first < end) {
        unsigned place = place_of(&first->form);
        bad.form.traits = first->form.traits & TRAIT_MODRM;
        bad.habits |= is_strict && !has_repeat ? HABIT_BARE : 0;
        bad.taken = is_strict ? KEY_66 | KEY_F3 | KEY_F2 : 0;
        // The x87 has its operand decoded all the same.
        if (place >= 0xd8 && place <= 0xdf) {
            bad.habits = 0;
            Shown with_memory = bad;
            append_operand(&with_memory.form, KIND_MEMORY, SLOT_RM);
            with_memory.mask = KEY_NO_MEMORY;
            print_reading(index, &with_memory);
        }
    }
    print_reading(index, &bad);
}

// Of those whose reg field can be `reg`, if that is not negative.
static uint16_t print_run(Index *index, Shown *first, Shown *end, int reg) {
    unsigned start = index->reading_count;
    for (Shown *shown = first; shown < end; shown++)
        if (reg < 0 || !((shown->value ^ reg << 3) & shown->mask & KEY_REG))
            print_reading(index, shown);
    print_bad_readings(index, first, end);
    return start;
}

static void print_runs(Index *index) {
    Tables *tables = index->tables;
    Shown *all_end = tables->shown + tables->shown_count;
    qsort(tables->shown, tables->shown_count, sizeof(Shown), compare_shown);
    puts("const Reading x64_readings[] = {");
    print_run(index, NULL, NULL, -1);
    for (Shown *first = tables->shown, *end; first < all_end; first = end) {
        unsigned place = place_of(&first->form), by_reg = 0;
        for (end = first; end < all_end && place_of(&end->form) == place; end++)
            by_reg += (end->mask & KEY_REG) != 0;
        if (by_reg < LONG_RUN) {
            index->runs[place] = print_run(index, first, end, -1);
        } else {
            index->runs[place] = RUNS_BY_REG | index->run_count;
            for (int reg = 0; reg < 8; reg++)
                index->runs[index->run_count++] = print_run(index, first, end, reg);
        }
        // The forms with a register in their opcode come last, and have the next seven to themselves.
        Shown *spread = end;
        while (spread > first && has_slot(&spread[-1].form, SLOT_OPCODE))
            spread--;
        uint16_t run = spread == first || spread == end ? index->runs[place] : print_run(index, spread, end, -1);
        for (unsigned reg = 1; spread < end && reg < 8; reg++)
            index->runs[place + reg] = run;
    }
    puts("};");
}

void print_readings(Tables *tables) {
    Index *index = calloc(1, sizeof *index);
    if (!index)
        give_up("there is no memory");
    index->tables = tables;
    index->run_count = OPCODES;
    find_implied_names(index);
    print_runs(index);

    puts("const uint16_t x64_runs[] = {");
    for (unsigned i = 0; i < index->run_count; i++)
        printf("%u,%s", index->runs[i], i % 16 == 15 ? "\n" : "");
    puts("};\nconst char x64_shown_names[] = {");
    for (unsigned i = 0; i < index->names_size + NAME_ROOM; i++)
        printf("%u,%s", index->names[i], i % 32 == 31 ? "\n" : "");
    puts("};\nconst uint16_t x64_implied_names[][IMPLIED_VALUES] = {");
    for (unsigned row = 0; row <= index->implied_count; row++) {
        putchar('{');
        for (unsigned value = 0; value < IMPLIED_VALUES; value++)
            printf("%u,", index->implied[row][value]);
        puts("},");
    }
    puts("};");
    free(index);
}
