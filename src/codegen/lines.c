#include "codegen/lines.h"

// A debugger that steps out of a call stops where a row starts. As with gcc, `x = f()` is not worth a second stop.
static bool only_keeps_result(const Inst *inst) {
    return inst->op == IR_STORE && inst[-1].op == IR_CALL && ref_kind(inst->args[0]) == REF_SLOT;
}

void note_code_marks(Arena *arena, CodeMarks *marks, const Func *func, const uint32_t *offsets) {
    uint32_t count = func->insts.count;
    SrcLoc last = func->header.entry.offset ? func->header.entry : func->header.loc;
    bool is_in_prologue = true;
    VEC_PUSH(arena, marks, (CodeMark){.loc = last});
    for (uint32_t i = 1; i < count; i++) {
        const Inst *inst = &func->insts.items[i];
        if (inst->loc.offset == last.offset || offsets[i] == offsets[i + 1] || !inst->loc.offset ||
            only_keeps_result(inst))
            continue;
        last = inst->loc;
        VEC_PUSH(arena, marks, (CodeMark){offsets[i], is_in_prologue, .loc = last});
        is_in_prologue = false;
    }
    VEC_PUSH(
        arena, marks,
        (CodeMark){offsets[count], is_in_prologue, true, .loc = func->header.exit.offset ? func->header.exit : last});
}

bool advance_row(DwarfSources *sources, CodeMark mark, LineRow *row) {
    LineRow next = dwarf_locate(sources, mark.loc);
    next.flags = (mark.is_aside ? 0 : LINE_IS_STATEMENT) | (mark.ends_prologue ? LINE_PROLOGUE_END : 0) |
                 (mark.starts_epilogue ? LINE_EPILOGUE_BEGIN : 0);
    // All of a macro's code is at its name.
    bool is_new = next.column != row->column || next.line != row->line || next.file != row->file ||
                  next.flags & ~(row->flags & LINE_IS_STATEMENT);
    *row = next;
    return is_new;
}

void add_rows(DwarfLines *lines, DwarfSources *sources, SectionId section, uint64_t offset, const CodeMark *marks,
              uint32_t count) {
    LineRow row = {0};
    for (uint32_t i = 0; i < count; i++)
        if (advance_row(sources, marks[i], &row))
            dwarf_lines_add_row(lines, section, offset + marks[i].offset, row);
}

void write_line_table(DwarfLines *lines, const DwarfSources *sources) {
    for (uint32_t i = 0; i < sources->paths.count; i++)
        dwarf_lines_set_file(lines, i, i ? STR("") : str_from(sources->folder), str_from(sources->paths.items[i]));
    dwarf_lines_write(lines, sources->version);
}
