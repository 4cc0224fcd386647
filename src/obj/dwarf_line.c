#include "obj/dwarf_line.h"

#include "base/leb128.h"
#include "obj/dwarf.h"
#include "obj/object_parts.h"

enum { FIRST_SPECIAL_OP = DW_LNS_set_isa + 1 };

// A special opcode moves the line by LINE_BASE and up, and the address too, in one byte.
enum { LINE_BASE = -5, LINE_RANGE = 14, CONST_ADVANCE = (UINT8_MAX - FIRST_SPECIAL_OP) / LINE_RANGE };
enum { LONGEST_ROW = 64 };

// A field that holds an offset in another section.
typedef struct {
    uint32_t place;
    uint64_t offset;
} Reference;

typedef struct {
    Bytes program;
    VEC(Reference) addresses;
    uint64_t offset;
    LineRow last;
} Sequence;

typedef struct {
    Str name;
    uint32_t folder;
    bool is_set;
} LineFile;

struct DwarfLines {
    Object *object;
    Arena arena;
    VEC(Sequence) sequences; // by SectionId
    VEC(LineFile) files;
    VEC(Str) folders; // the first is the compiler's
    Map folder_numbers;
    VEC(SectionId) code_sections; // in the order of their first rows
    bool pools_names;
    SectionId name_pool;
    VEC(Reference) names;
};

DwarfLines *dwarf_lines_new(Pool *pool, Object *object) {
    DwarfLines *lines = pool_alloc(pool, sizeof *lines);
    lines->object = object;
    lines->arena = arena_new(pool);
    VEC_PUSH(&lines->arena, &lines->folders, STR("."));
    return lines;
}

// ---- Files

static uint32_t number_folder(DwarfLines *lines, Str folder) {
    if (!folder.length || str_equal(folder, lines->folders.items[0]))
        return 0;
    uint32_t *number = map_slot(&lines->arena, &lines->folder_numbers, folder);
    if (!*number) {
        *number = lines->folders.count;
        VEC_PUSH(&lines->arena, &lines->folders, folder);
    }
    return *number;
}

void dwarf_lines_set_file(DwarfLines *lines, uint32_t number, Str folder, Str path) {
    if (!number && folder.length) {
        lines->folders.items[0] = folder;
        folder.length = 0;
    }
    const char *slash = folder.length || !path.length ? NULL : memrchr(path.data, '/', path.length);
    if (slash && slash != path.data && slash + 1 != path.data + path.length) {
        folder = (Str){path.data, (size_t)(slash - path.data)};
        path = (Str){slash + 1, path.length - folder.length - 1};
    }
    while (lines->files.count <= number)
        VEC_PUSH(&lines->arena, &lines->files, (LineFile){0});
    lines->files.items[number] = (LineFile){path, number_folder(lines, folder), true};
}

bool dwarf_lines_has_file(const DwarfLines *lines, uint32_t number) {
    return number < lines->files.count && lines->files.items[number].is_set;
}

// ---- Rows

static char *put_operation(char *at, char operation, uint64_t operand) {
    *at = operation;
    return put_uleb128(at + 1, operand);
}

static char *put_rare_fields(char *at, LineRow last, LineRow row) {
    if (row.discriminator) {
        char *end = put_operation(at + 2, DW_LNE_set_discriminator, row.discriminator);
        at[0] = DW_LNS_extended;
        at[1] = (char)(end - at - 2);
        at = end;
    }
    if ((row.flags ^ last.flags) & LINE_IS_STATEMENT)
        *at++ = DW_LNS_negate_stmt;
    if (row.flags & LINE_BASIC_BLOCK)
        *at++ = DW_LNS_set_basic_block;
    if (row.flags & LINE_PROLOGUE_END)
        *at++ = DW_LNS_set_prologue_end;
    if (row.flags & LINE_EPILOGUE_BEGIN)
        *at++ = DW_LNS_set_epilogue_begin;
    return at;
}

// Ends in the opcode that adds the row. Of equal choices, it makes those of GNU as.
static char *put_advance(char *at, int64_t line_step, uint64_t distance) {
    bool is_far = line_step < LINE_BASE || line_step >= LINE_BASE + LINE_RANGE;
    if (is_far) {
        *at++ = DW_LNS_advance_line;
        at = put_sleb128(at, line_step);
        line_step = 0;
    }
    uint64_t special = (uint64_t)(line_step - LINE_BASE + FIRST_SPECIAL_OP);
    uint64_t reach = (UINT8_MAX - special) / LINE_RANGE;
    bool copies = !line_step && !distance;
    if (distance > reach + CONST_ADVANCE) {
        copies = is_far;
        at = put_operation(at, DW_LNS_advance_pc, distance);
        distance = 0;
    } else if (distance > reach) {
        *at++ = DW_LNS_const_add_pc;
        distance -= CONST_ADVANCE;
    }
    *at++ = (char)(copies ? DW_LNS_copy : special + distance * LINE_RANGE);
    return at;
}

void dwarf_lines_add_row(DwarfLines *lines, SectionId section, uint64_t offset, LineRow row) {
    static const char set_address[3 + sizeof(Elf64_Addr)] = {DW_LNS_extended, 1 + sizeof(Elf64_Addr),
                                                             DW_LNE_set_address};
    while (lines->sequences.count <= section.index)
        VEC_PUSH(&lines->arena, &lines->sequences,
                 (Sequence){.last = {.file = 1, .line = 1, .flags = LINE_IS_STATEMENT}});
    Sequence *sequence = &lines->sequences.items[section.index];
    Bytes *program = &sequence->program;
    if (!program->count)
        VEC_PUSH(&lines->arena, &lines->code_sections, section);
    assert(offset >= sequence->offset);

    VEC_RESERVE(&lines->arena, program, LONGEST_ROW);
    char *at = program->items + program->count;
    if (row.file != sequence->last.file)
        at = put_operation(at, DW_LNS_set_file, row.file);
    if (row.column != sequence->last.column)
        at = put_operation(at, DW_LNS_set_column, row.column);
    at = put_rare_fields(at, sequence->last, row);
    if (!program->count || row.flags & LINE_RESETS_VIEW) {
        at = mempcpy(at, set_address, sizeof set_address);
        VEC_PUSH(&lines->arena, &sequence->addresses,
                 (Reference){(uint32_t)(at - program->items - sizeof(Elf64_Addr)), offset});
        sequence->offset = offset;
    }
    at = put_advance(at, (int64_t)row.line - sequence->last.line, offset - sequence->offset);
    program->count = (uint32_t)(at - program->items);
    sequence->offset = offset;
    sequence->last = row;
}

// ---- The table

static void append_string(Arena *arena, Bytes *out, Str text) {
    bytes_append(arena, out, text.data, text.length);
    VEC_PUSH(arena, out, 0);
}

// An empty name would end the list of an older version.
static Str name_of(const LineFile *file) {
    return file->name.length ? file->name : STR("<unknown>");
}

void dwarf_lines_pool_names(DwarfLines *lines) {
    lines->pools_names = true;
}

static void append_name(DwarfLines *lines, Bytes *out, Str name) {
    if (!lines->pools_names) {
        append_string(&lines->arena, out, name);
        return;
    }
    lines->name_pool = object_section(lines->object, STR(".debug_line_str"), SHT_PROGBITS, SHF_MERGE | SHF_STRINGS);
    Str ended = {arena_string(&lines->arena, name), name.length + 1};
    VEC_PUSH(&lines->arena, &lines->names,
             (Reference){out->count, object_lend(lines->object, lines->name_pool, ended, 1)});
    bytes_append(&lines->arena, out, &(uint32_t){0}, sizeof(uint32_t));
}

static void append_files(DwarfLines *lines, Bytes *out) {
    const char form = lines->pools_names ? DW_FORM_line_strp : DW_FORM_string;
    const char folder_format[] = {1, DW_LNCT_path, form};
    const char file_format[] = {2, DW_LNCT_path, form, DW_LNCT_directory_index, DW_FORM_udata};
    Arena *arena = &lines->arena;
    bytes_append(arena, out, folder_format, sizeof folder_format);
    bytes_append_uleb128(arena, out, lines->folders.count);
    VEC_EACH(folder, &lines->folders)
        append_name(lines, out, *folder);

    if (!dwarf_lines_has_file(lines, 0) && dwarf_lines_has_file(lines, 1))
        lines->files.items[0] = lines->files.items[1];
    bytes_append(arena, out, file_format, sizeof file_format);
    bytes_append_uleb128(arena, out, lines->files.count);
    VEC_EACH(file, &lines->files) {
        append_name(lines, out, name_of(file));
        bytes_append_uleb128(arena, out, file->folder);
    }
}

// Before version 5, folder 0 and file 0 are implied.
static void append_files_of_version_4(DwarfLines *lines, Bytes *out) {
    static const char unknown_time_and_size[2] = {0};
    Arena *arena = &lines->arena;
    for (uint32_t i = 1; i < lines->folders.count; i++)
        append_string(arena, out, lines->folders.items[i]);
    VEC_PUSH(arena, out, 0);
    for (uint32_t i = 1; i < lines->files.count; i++) {
        append_string(arena, out, name_of(&lines->files.items[i]));
        bytes_append_uleb128(arena, out, lines->files.items[i].folder);
        bytes_append(arena, out, unknown_time_and_size, sizeof unknown_time_and_size);
    }
    VEC_PUSH(arena, out, 0);
}

// All but the table's length, which it leaves 0.
static Bytes make_header(DwarfLines *lines, unsigned version) {
    static const char line_encoding[] = {true, LINE_BASE, LINE_RANGE, FIRST_SPECIAL_OP};
    static const char operand_counts[FIRST_SPECIAL_OP - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    Arena *arena = &lines->arena;
    Bytes header = {0};
    uint32_t length = 0;
    bytes_append(arena, &header, &length, sizeof length);
    bytes_append(arena, &header, &(uint16_t){(uint16_t)version}, sizeof(uint16_t));
    if (version >= 5)
        bytes_append(arena, &header, (char[]){sizeof(Elf64_Addr), 0}, 2); // no segments
    bytes_append(arena, &header, &length, sizeof length);
    uint32_t rest = header.count;
    VEC_PUSH(arena, &header, 1); // bytes in the shortest instruction
    if (version >= 4)
        VEC_PUSH(arena, &header, 1); // operations in an instruction
    bytes_append(arena, &header, line_encoding, sizeof line_encoding);
    bytes_append(arena, &header, operand_counts, sizeof operand_counts);
    if (version >= 5)
        append_files(lines, &header);
    else
        append_files_of_version_4(lines, &header);
    length = header.count - rest;
    memcpy(header.items + rest - sizeof length, &length, sizeof length);
    return header;
}

// Returns where the table ends for now.
static uint64_t lend_sequence(DwarfLines *lines, SectionId table, SectionId code) {
    static const char end_sequence[] = {DW_LNS_extended, 1, DW_LNE_end_sequence};
    Object *object = lines->object;
    Sequence *sequence = &lines->sequences.items[code.index];
    Bytes *program = &sequence->program;
    uint64_t rest = object->sections.items[code.index].size - sequence->offset;
    if (rest)
        VEC_PUSH(&lines->arena, program, rest == CONST_ADVANCE ? DW_LNS_const_add_pc : DW_LNS_advance_pc);
    if (rest && rest != CONST_ADVANCE)
        bytes_append_uleb128(&lines->arena, program, rest);
    bytes_append(&lines->arena, program, end_sequence, sizeof end_sequence);

    uint64_t start = object_lend(object, table, bytes_text(program), 1);
    VEC_EACH(address, &sequence->addresses)
        object_relocate(object, table, start + address->place, R_X86_64_64, object_section_symbol(object, code),
                        (int64_t)address->offset);
    return start + program->count;
}

void dwarf_lines_write(DwarfLines *lines, unsigned version) {
    SectionId table = object_section(lines->object, STR(".debug_line"), SHT_PROGBITS, 0);
    Bytes header = make_header(lines, version);
    uint64_t start = object_lend(lines->object, table, bytes_text(&header), 1);
    uint64_t end = start + header.count;
    VEC_EACH(name, &lines->names)
        object_relocate(lines->object, table, start + name->place, R_X86_64_32,
                        object_section_symbol(lines->object, lines->name_pool), (int64_t)name->offset);
    VEC_EACH(code, &lines->code_sections)
        end = lend_sequence(lines, table, *code);
    uint32_t length = (uint32_t)(end - start - sizeof length);
    memcpy(header.items, &length, sizeof length);
}
