#include "link/emitted_relocations.h"

#include "link/eh_frame.h"
#include "link/late_sections.h"
#include "link/reference.h"
#include "link/relocate.h"
#include "link/sections.h"
#include "link/symtab.h"

typedef struct {
    Linker *linker;
    SymbolNumbers numbers;
    VEC(Elf64_Rela) table;
} Emitter;

static bool has_relocations(const InputSection *member) {
    return (member->kind == SECTION_PLAIN || member->kind == SECTION_EH_FRAME) && member->relocations;
}

// Until the layout, `sh_info` indexes Linker.outputs.
void emitted_relocations_allocate(Linker *linker) {
    linker->first_emitted_output = linker->outputs.count;
    for (uint32_t i = 1; i < linker->first_emitted_output; i++) {
        const OutputSection *output = link_output(linker, i);
        bool has_any = false;
        VEC_EACH(member, &output->members)
            has_any |= has_relocations(*member);
        if (!has_any || !output->is_present)
            continue;
        Elf64_Shdr header = {
            .sh_type = SHT_RELA, .sh_flags = SHF_INFO_LINK, .sh_info = i, .sh_entsize = sizeof(Elf64_Rela)};
        late_sections_add(linker, arena_format(&linker->arena, ".rela%.*s", STR_ARGS(output->name)), header,
                          alignof(Elf64_Rela));
    }
    linker->emitted_output_count = linker->outputs.count - linker->first_emitted_output;
}

// What the symbol table lacks is reached through the symbol of its output section.
static Elf64_Rela translate(const Emitter *emitter, const ObjectFile *file, const ElfRelocation *original) {
    const Linker *linker = emitter->linker;
    uint32_t index = ELF64_R_SYM(original->r_info), type = ELF64_R_TYPE(original->r_info);
    if (index >= file->symbols.count) // writing the section reports it
        return (Elf64_Rela){0};
    Referent referent = referent_of(linker, file, index);
    if (referent_is_dropped(referent))
        return (Elf64_Rela){0};
    uint32_t number = index < file->symbols.first_global
                          ? emitter->numbers.locals[file->id][index]
                          : emitter->numbers.globals[file->ids[index - file->symbols.first_global]];
    if (number)
        return (Elf64_Rela){0, ELF64_R_INFO(number, type), original->r_addend};
    uint64_t target = relocate_target(linker, file, original);
    const OutputSection *output = referent.section ? link_output(linker, referent.section->output) : NULL;
    if (!output || !output->number)
        return (Elf64_Rela){0, type, (int64_t)target};
    return (Elf64_Rela){0, ELF64_R_INFO(output->number, type),
                        (int64_t)(target - linker->layout.items[output->number - 1]->header.sh_addr)};
}

// `base` is the address that offset 0 of the section would have.
static void emit(Emitter *emitter, const InputSection *section, ElfRelocations relocations, uint64_t base) {
    Linker *linker = emitter->linker;
    const ObjectFile *file = linker->objects.items[section->file];
    Str code = elf_section_contents(&file->elf, section_index(file, section));
    for (const ElfRelocation *original = relocations.items; relocations.count--; original++) {
        Elf64_Rela moved = translate(emitter, file, original);
        moved.r_offset = base + original->r_offset;
        RelocationInfo info = x64_relocation_info(ELF64_R_TYPE(moved.r_info));
        if (info.formula == FORMULA_GOT_RELAXABLE && relocation_is_sound(file, original, info, code.length) &&
            can_bypass_got(linker, referent_of(linker, file, ELF64_R_SYM(original->r_info)), original, code))
            moved.r_info = ELF64_R_INFO(ELF64_R_SYM(moved.r_info), R_X86_64_PC32);
        VEC_PUSH(&linker->arena, &emitter->table, moved);
    }
}

static void emit_member(Emitter *emitter, const InputSection *member) {
    const ObjectFile *file = emitter->linker->objects.items[member->file];
    if (member->kind != SECTION_EH_FRAME) {
        emit(emitter, member, section_relocations(file, member), member->address);
        return;
    }
    VEC_EACH(record, &file->frames)
        if (record->is_kept)
            emit(emitter, member, eh_frame_relocations(file, record),
                 member->address + record->output_offset - record->offset);
}

void emitted_relocations_fill(Linker *linker) {
    SymbolNumbers numbers = symtab_number_symbols(linker);
    for (uint32_t i = 0; i < linker->emitted_output_count; i++) {
        OutputSection *table = link_output(linker, linker->first_emitted_output + i);
        const OutputSection *output = link_output(linker, table->header.sh_info);
        Emitter emitter = {linker, numbers, {0}};
        VEC_RESERVE(&linker->arena, &emitter.table, 1);
        VEC_EACH(member, &output->members)
            if (has_relocations(*member))
                emit_member(&emitter, *member);
        table->header.sh_link = link_output(linker, OUT_SYMTAB)->number;
        table->header.sh_info = output->number;
        late_sections_replace(linker, table,
                              (Str){(const char *)emitter.table.items, emitter.table.count * sizeof(Elf64_Rela)});
    }
}
