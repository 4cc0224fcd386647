#include "link/object_file.h"

#include "link/eh_frame.h"
#include "link/explain.h"
#include "link/frame_sections.h"
#include "link/prefetch.h"
#include "link/sections.h"
#include "link/symbols.h"
#include "obj/declarations.h"
#include "obj/elf_compressed.h"
#include "x64/relocation.h"

enum { LARGEST_ALIGNMENT_LOG2 = 32, LARGEST_SIZE_LOG2 = 47 };

const char *object_file_name(Arena *arena, const ObjectFile *file) {
    return file->member.length ? arena_format(arena, "%s(%.*s)", file->path, STR_ARGS(file->member)) : file->path;
}

const char *object_file_describe(Arena *arena, const ObjectFile *file) {
    const char *name = object_file_name(arena, file);
    bool has_source = file->symbols.first_global > 1 && ELF64_ST_TYPE(file->symbols.items[1].st_info) == STT_FILE;
    const char *source = has_source ? elf_symbol_name(&file->symbols, 1) : "";
    return str_ends_with(str_from(name), str_from(source)) ? name : arena_format(arena, "%s (from %s)", name, source);
}

void object_file_refuse(Worker *worker, const ObjectFile *file, const char *problem) {
    diag_fatal(worker->diags, NO_LOC, "'%s' %s", object_file_name(&worker->arena, file), problem);
}

static COLD _Noreturn void refuse_section(Worker *worker, const ObjectFile *file, uint32_t index, const char *problem) {
    diag_fatal(worker->diags, NO_LOC, "section '%s' of '%s' %s", elf_section_name(&file->elf, index),
               object_file_name(&worker->arena, file), problem);
}

static COLD _Noreturn void refuse_intermediate_code(Worker *worker, const ObjectFile *file) {
    Diag *diag =
        diag_error(worker->diags, NO_LOC, "'%s' holds a compiler's intermediate code for LTO, not machine code",
                   object_file_name(&worker->arena, file));
    diag_help(diag, "compile it without -flto, or with -ffat-lto-objects");
    diag_abandon(worker->diags);
}

static void open_elf(Worker *worker, ObjectFile *file) {
    if (str_starts_with(file->elf.image, STR("BC\xc0\xde")))
        refuse_intermediate_code(worker, file);
    const char *problem = elf_open(&file->elf, file->elf.image);
    if (problem)
        object_file_refuse(worker, file, problem);
    if (file->elf.header->e_machine != EM_X86_64)
        object_file_refuse(worker, file, "is for another machine than x86-64");
    if (file->elf.header->e_type == ET_EXEC)
        explain_program_as_input(worker->diags, object_file_name(&worker->arena, file));
    if (file->elf.header->e_type != ET_REL)
        object_file_refuse(worker, file, "is not a relocatable object");
}

static bool is_debug_section(const char *name) {
    return !strncmp(name, ".debug", 6) || !strncmp(name, ".zdebug", 7) || !strncmp(name, ".stab", 5);
}

// Sections that speak to the linker, or that would be false of the output.
static bool is_for_linker_only(ObjectFile *file, const ElfSection *header, const char *name) {
    if (name[0] != '.' || (name[1] != 'n' && name[1] != 'g'))
        return false;
    if (!strcmp(name, ".note.GNU-stack")) {
        file->wants_executable_stack = header->sh_flags & SHF_EXECINSTR;
        return true;
    }
    if (!strcmp(name, ".note.gnu.property")) {
        file->properties = elf_section_contents(&file->elf, (uint32_t)(header - file->elf.sections));
        return true;
    }
    if (!strncmp(name, ".gnu.warning", 12)) {
        file->has_warnings = true;
        return true;
    }
    return !strcmp(name, ".note.gnu.build-id") || !strncmp(name, ".gnu.glibc-stub.", 16) ||
           !strncmp(name, ".gnu_debug", 10);
}

static bool is_mergeable(const ElfSection *header) {
    return header->sh_flags & SHF_MERGE && !(header->sh_flags & SHF_WRITE) && header->sh_type == SHT_PROGBITS &&
           header->sh_entsize && header->sh_size && header->sh_size <= INT32_MAX &&
           header->sh_size % header->sh_entsize == 0;
}

static void read_contents_header(const Linker *linker, Worker *worker, ObjectFile *file, uint32_t index) {
    const ElfSection *header = &file->elf.sections[index];
    const char *name = elf_section_name(&file->elf, index);
    bool is_loaded = header->sh_flags & SHF_ALLOC;
    bool is_excluded = header->sh_flags & SHF_EXCLUDE && linker->options->kind != LINK_RELOCATABLE;
    if (is_excluded && header->sh_type == SHT_PROGBITS && !strcmp(name, DECLARATIONS_SECTION))
        file->declarations = elf_section_contents(&file->elf, index);
    if (is_for_linker_only(file, header, name) ||
        (!is_loaded && (is_excluded || (linker->options->strip && is_debug_section(name)))))
        return;
    if (header->sh_flags & SHF_COMPRESSED || (!is_loaded && !strncmp(name, ".zdebug", 7)))
        refuse_section(worker, file, index, "is compressed in a way that is not supported: compile with -gz=zlib");
    uint64_t alignment = MAX(header->sh_addralign, 1);
    if (!is_power_of_two(alignment) || alignment >> LARGEST_ALIGNMENT_LOG2 > 1)
        refuse_section(worker, file, index, "has an impossible alignment");
    if (header->sh_size >> LARGEST_SIZE_LOG2)
        refuse_section(worker, file, index, "is larger than the address space");

    InputSection *section = &file->sections[index];
    section->size = header->sh_size;
    section->alignment_log2 = (uint8_t)__builtin_ctzll(alignment);
    section->output = sections_standard_output(name, header);
    section->kind = is_mergeable(header) ? SECTION_MERGED : SECTION_PLAIN;
    if (section->output == OUT_EH_FRAME) {
        section->kind = SECTION_EH_FRAME;
        file->frame_section_count += header->sh_size != 0;
    }
    file->has_other_outputs |= !section->output;
    file->has_link_once_sections |= !section->output && object_is_link_once(name);
    file->has_linked_sections |= !!(header->sh_flags & SHF_LINK_ORDER);
}

static void read_section_header(const Linker *linker, Worker *worker, ObjectFile *file, uint32_t index) {
    const ElfSection *header = &file->elf.sections[index];
    switch (header->sh_type) {
    case SHT_RELA:
        if (!header->sh_info || header->sh_info >= file->elf.section_count || header->sh_entsize != sizeof(Elf64_Rela))
            refuse_section(worker, file, index, "is corrupt");
        file->sections[header->sh_info].relocations = index;
        break;
    case SHT_GROUP: VEC_PUSH(&worker->arena, &file->groups, index); break;
    case SHT_SYMTAB: {
        const char *problem = elf_open_symbols(NULL, &file->elf, index, &file->symbols);
        prefetch_range(file->symbols.items, file->symbols.count * sizeof *file->symbols.items);
        prefetch_range(file->symbols.names.data, file->symbols.names.length);
        if (problem || (problem = elf_check_symbols(&file->elf, &file->symbols)))
            object_file_refuse(worker, file, problem);
        break;
    }
    case SHT_NULL:
    case SHT_STRTAB:
    case SHT_SYMTAB_SHNDX: break;
    case SHT_PROGBITS:
    case SHT_NOBITS:
    case SHT_NOTE:
    case SHT_INIT_ARRAY:
    case SHT_FINI_ARRAY:
    case SHT_PREINIT_ARRAY:
    case SHT_X86_64_UNWIND: read_contents_header(linker, worker, file, index); break;
    default:
        if (header->sh_type >= SHT_LOUSER)
            read_contents_header(linker, worker, file, index);
        else if (header->sh_type < SHT_LOOS || header->sh_flags & (SHF_ALLOC | SHF_OS_NONCONFORMING))
            refuse_section(worker, file, index, "has a type that is not supported");
    }
}

static void check_groups(Worker *worker, const ObjectFile *file) {
    VEC_EACH(index, &file->groups) {
        Str contents = elf_section_contents(&file->elf, *index);
        const ElfWord *words = (const ElfWord *)contents.data;
        bool is_sound = contents.length >= sizeof *words && file->elf.sections[*index].sh_info < file->symbols.count;
        for (size_t i = 1; i < contents.length / sizeof *words; i++)
            is_sound &= words[i] < file->elf.section_count;
        if (!is_sound)
            refuse_section(worker, file, *index, "is corrupt");
    }
}

static void hash_globals(Worker *worker, ObjectFile *file) {
    const ElfSymbols *symbols = &file->symbols;
    file->keys = ARENA_ARRAY_UNSET(&worker->arena, NameKey, symbols->count - symbols->first_global);
    for (uint32_t i = symbols->first_global; i < symbols->count; i++) {
        const ElfSymbol *entry = &symbols->items[i];
        const char *name = elf_symbol_name(symbols, i);
        file->keys[i - symbols->first_global] = symbols_key(name);
        if (LIKELY(entry->st_shndx < SHN_LORESERVE) || entry->st_shndx == SHN_ABS || entry->st_shndx == SHN_XINDEX)
            continue;
        if (!strcmp(name, "__gnu_lto_slim"))
            refuse_intermediate_code(worker, file);
        if ((entry->st_shndx != SHN_COMMON && entry->st_shndx != X64_LARGE_COMMON) ||
            !is_power_of_two(entry->st_value) || entry->st_value >> LARGEST_ALIGNMENT_LOG2 > 1)
            object_file_refuse(worker, file, "is corrupt: a symbol has an impossible section or alignment");
        if (entry->st_size >> LARGEST_SIZE_LOG2)
            object_file_refuse(worker, file, "has a common symbol that is larger than the address space");
    }
}

static void parse(const Linker *linker, Worker *worker, void *subject) {
    ObjectFile *file = subject;
    open_elf(worker, file);
    const char *problem = linker->options->strip ? NULL : elf_decompress(worker->arena.pool, &file->elf);
    if (problem)
        object_file_refuse(worker, file, problem);
    prefetch_range(file->elf.section_names.data, file->elf.section_names.length);
    file->sections = ARENA_ARRAY(&worker->arena, InputSection, file->elf.section_count);
    for (uint32_t i = 1; i < file->elf.section_count; i++)
        read_section_header(linker, worker, file, i);
    if (file->frame_section_count > 1)
        frame_sections_join(worker, file);
    check_groups(worker, file);
    hash_globals(worker, file);

    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        InputSection *section = &file->sections[i];
        if (section->kind == SECTION_MERGED && section->relocations)
            section->kind = SECTION_PLAIN;
        else if (section->kind == SECTION_EH_FRAME)
            eh_frame_split(worker, file, section);
    }
}

ObjectFile *object_file_new(Linker *linker, const char *path, Str member, Str image) {
    ObjectFile *file = ARENA_NEW(&linker->arena, ObjectFile);
    file->path = path;
    file->member = member;
    file->elf.image = image;
    file->parsing.task = parse;
    file->parsing.subject = file;
    linker->object_bytes += image.length;
    return file;
}

void object_file_reverse_words(Linker *linker, ObjectFile *file, const InputSection *section) {
    Str image = file->elf.image;
    if (!file->is_writable_copy)
        elf_open(&file->elf,
                 (Str){memcpy(pool_alloc(linker->pool, image.length), image.data, image.length), image.length});
    file->is_writable_copy = true;
    Str contents = elf_section_contents(&file->elf, section_index(file, section));
    if (contents.length % sizeof(uint64_t))
        refuse_section(&linker->own_worker, file, section_index(file, section), "is not a table of addresses");
    ElfXword *words = (ElfXword *)contents.data;
    for (size_t low = 0, high = contents.length / sizeof *words; low + 1 < high; low++) {
        uint64_t word = words[--high];
        words[high] = words[low];
        words[low] = word;
    }
    ElfRelocations relocations = section_relocations(file, section);
    for (ElfRelocation *relocation = (ElfRelocation *)relocations.items; relocations.count--; relocation++)
        relocation->r_offset = contents.length - sizeof *words - relocation->r_offset;
}
