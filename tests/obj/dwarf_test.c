// The parts of the DWARF writers that C programs seldom reach: lines far from the last, and many abbreviations.
#include <stdio.h>
#include <stdlib.h>

#include "base/diag.h"
#include "base/random.h"
#include "obj/dwarf_info.h"
#include "obj/dwarf_line.h"

enum { ROWS = 2000, SHAPES = 300 };

static void save(Object *object) {
    Str elf = object_write_elf(object, STR("test"));
    FILE *file = fopen("test.o", "wb");
    assert(file && fwrite(elf.data, 1, elf.length, file) == elf.length && fclose(file) == 0);
}

// The next line of `stream` that holds `text`, from there on.
static const char *next_with(FILE *stream, const char *text, char *line, int size) {
    while (fgets(line, size, stream))
        if (strstr(line, text))
            return strstr(line, text) + strlen(text);
    abort();
}

static void test_rows(Pool *pool, unsigned version) {
    Object *object = object_new(pool);
    SectionId text = object_section(object, STR(".text"), SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR);
    DwarfLines *lines = dwarf_lines_new(pool, object);
    dwarf_lines_set_file(lines, 1, STR(""), STR("row.c"));
    uint64_t offsets[ROWS], state = version;
    uint32_t numbers[ROWS], number = 1000000;
    for (int i = 0; i < ROWS; i++) {
        offsets[i] = object_reserve(object, text, 1 + random_below(&state, i % 8 ? 40 : 5000), 1);
        uint32_t spread = i % 5 ? 12 : 300;
        numbers[i] = number += (uint32_t)random_below(&state, 2 * spread) - spread;
        dwarf_lines_add_row(lines, text, offsets[i], (LineRow){1, number, .column = i % 200, .discriminator = i % 3});
    }
    dwarf_lines_write(lines, version);
    save(object);

    FILE *dump = popen("readelf --debug-dump=decodedline test.o", "r"); // NOLINT(cert-env33-c)
    char line[200], *rest;
    for (int i = 0; i < ROWS; i++) {
        assert(strtoul(next_with(dump, "row.c  ", line, sizeof line), &rest, 10) == numbers[i]);
        assert(strtoul(rest, NULL, 16) == offsets[i]);
    }
    pclose(dump);
}

static void test_abbreviations(Pool *pool) {
    enum { FIRST_VENDOR_TAG = 0x5000 };
    Object *object = object_new(pool);
    SectionId data = object_section(object, STR(".bss"), SHT_NOBITS, SHF_ALLOC | SHF_WRITE);
    Dwarf *dwarf = dwarf_begin_unit(pool, object, &(DwarfUnit){"test", "test.c", "/", 5, DW_LANG_C11});
    for (int i = 0; i < SHAPES; i++) {
        SymbolId symbol = object_private_symbol(object, STR(""));
        *object_symbol(object, symbol) =
            (ObjSymbol){.place = SYMBOL_IN_SECTION, .section = data, .value = object_reserve(object, data, 1, 1)};
        DwarfLabel self = dwarf_new_label(dwarf);
        dwarf_place_label(dwarf, self);
        dwarf_begin_entry(dwarf, (DwarfTag)(FIRST_VENDOR_TAG + i));
        dwarf_reference(dwarf, DW_AT_type, self);
        dwarf_address(dwarf, DW_AT_low_pc, symbol);
        dwarf_end_entry(dwarf);
    }
    dwarf_end_unit(dwarf);
    save(object);

    FILE *dump = popen("readelf --debug-dump=info test.o", "r"); // NOLINT(cert-env33-c)
    char line[200];
    for (unsigned i = 0; i < SHAPES; i++) {
        unsigned long offset = strtoul(next_with(dump, "<1><", line, sizeof line), NULL, 16);
        assert(strtoul(next_with(dump, ": <", line, sizeof line), NULL, 16) == offset);
        assert(strtoul(next_with(dump, ": ", line, sizeof line), NULL, 16) == i);
    }
    pclose(dump);
}

int main(void) {
    WarningLevels levels = warning_default_levels();
    Diags diags = diags_new(&levels);
    Pool pool = pool_new(&diags);
    test_rows(&pool, 3);
    test_rows(&pool, 5);
    test_abbreviations(&pool);
    pool_release(&pool);
    return 0;
}
