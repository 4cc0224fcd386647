// Decides which sections stay, and with what names, flags, addresses and contents.
#include <fnmatch.h>
#include <stdlib.h>

#include "base/output.h"
#include "obj/elf_listed.h"
#include "obj/elf_segments.h"
#include "tools/objcopy/model.h"

static bool has_prefix(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

// ---- Which stay

static bool is_split_debugging(const Section *section) {
    return str_ends_with(str_from(section->name), STR(".dwo"));
}

static bool is_unwanted(const Model *model, const Section *section) {
    const Request *request = model->request;
    if (name_set_has(&request->kept_sections, section->name, true))
        return false;
    bool is_picked = name_set_has(&request->only_sections, section->name, true);
    bool is_named = name_set_has(&request->removed_sections, section->name, true);
    if (is_picked && is_named)
        model_fail(model, "has a section '%s' that one option removes and another copies", section->name);
    if (is_named || (!is_picked && !name_set_is_empty(&request->only_sections)))
        return true;
    Stripping stripping = request->stripping;
    if (elf_names_debugging(section->name, section->header.sh_flags)) {
        if (stripping == STRIP_DEBUG || stripping == STRIP_UNNEEDED || stripping == STRIP_ALL ||
            request->discarding == DISCARD_LOCALS)
            return true;
        if (stripping == STRIP_DWO)
            return is_split_debugging(section);
    }
    return stripping == STRIP_ALL_BUT_DWO && !is_split_debugging(section);
}

// A group goes with the symbol that names it, or with its last member.
static bool is_pointless(const Model *model, const Section *group) {
    const Request *request = model->request;
    const char *signature = elf_symbol_name(&model->input_symbols, group->header.sh_info);
    if ((request->stripping == STRIP_ALL && !request_names_symbol(request, &request->kept, signature)) ||
        request_names_symbol(request, &request->stripped, signature))
        return true;
    size_t count;
    const ElfWord *words = group_words(group, &count);
    for (size_t i = 1; i < count; i++)
        if (model_section(model, words[i])->role == ROLE_CONTENTS && !model_section(model, words[i])->is_removed)
            return false;
    return true;
}

static void remove_unwanted(Model *model) {
    const Request *request = model->request;
    VEC_EACH(index, &model->section_order) {
        Section *section = model_section(model, *index);
        section->is_removed = is_unwanted(model, section);
        if (section->relocations && (section->is_removed || request->stripping == STRIP_ALL_BUT_DWO ||
                                     name_set_has(&request->unrelocated_sections, section->name, true)))
            model_section(model, section->relocations)->is_removed = true;
    }
    model->drops_sectionless = is_unwanted(model, &(Section){.name = "*ABS*"});
    VEC_EACH(section, &model->sections)
        if (section->header.sh_type == SHT_GROUP && !section->is_removed)
            section->is_removed = is_pointless(model, section);
}

// ---- What they become

// The last one given that fits, or NULL.
static const SectionRule *find_rule(const Request *request, RuleKind kind, const char *name) {
    const SectionRule *found = NULL;
    VEC_EACH(rule, &request->rules) {
        bool is_negated = rule->pattern[0] == '!';
        if (rule->kind != kind || fnmatch(rule->pattern + is_negated, name, 0) != 0)
            continue;
        if (is_negated)
            return NULL;
        found = rule;
    }
    return found;
}

static uint64_t moved(const Request *request, RuleKind kind, const char *name, uint64_t address) {
    const SectionRule *rule = find_rule(request, kind, name);
    return !rule ? address + request->address_shift : rule->is_relative ? address + rule->value : rule->value;
}

// 0 unless the ELF specification gives the name a type of its own.
static uint32_t type_for_name(const char *name) {
    static const struct {
        char name[15];
        uint8_t type;
    } types[] = {
        {".init_array", SHT_INIT_ARRAY}, {".fini_array", SHT_FINI_ARRAY}, {".preinit_array", SHT_PREINIT_ARRAY},
        {".dynamic", SHT_DYNAMIC},       {".dynsym", SHT_DYNSYM},         {".dynstr", SHT_STRTAB}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        size_t length = strlen(types[i].name);
        if (has_prefix(name, types[i].name) && (!name[length] || name[length] == '.'))
            return types[i].type;
    }
    return 0;
}

static void set_flags(Section *section, uint64_t flags) {
    const uint64_t settable = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_MERGE | SHF_STRINGS | SHF_EXCLUDE;
    Elf64_Shdr *header = &section->header;
    section->is_loaded = flags & SECTION_LOADS;
    section->has_contents = flags & SECTION_HAS_CONTENTS;
    header->sh_flags = (header->sh_flags & ~settable) | (flags & settable);
    if (flags & SHF_ALLOC && !section->is_loaded && !section->has_contents)
        header->sh_type = SHT_NOBITS;
    else if (header->sh_type == SHT_NOBITS)
        header->sh_type = SHT_PROGBITS;
    if (!section->has_contents)
        section->contents = NULL;
}

static void rename_section(const Model *model, Section *section) {
    const Request *request = model->request;
    VEC_EACH(renaming, &request->renamings) {
        if (strcmp(renaming->name, section->name) != 0)
            continue;
        section->name = renaming->new_name;
        if (renaming->sets_flags)
            set_flags(section, renaming->flags | (section->has_contents ? SECTION_HAS_CONTENTS : 0));
        if (type_for_name(section->name))
            section->header.sh_type = type_for_name(section->name);
        break;
    }
    bool takes_own_prefix = request->loaded_section_prefix && section->header.sh_flags & SHF_ALLOC;
    const char *prefix = takes_own_prefix ? request->loaded_section_prefix : request->section_prefix;
    if (prefix)
        section->name = arena_concat(model->arena, prefix, section->name);
}

static void edit_section(const Model *model, Section *section) {
    const Request *request = model->request;
    Elf64_Shdr *header = &section->header;
    const char *name = section->name;
    rename_section(model, section);
    const SectionRule *flags = find_rule(request, RULE_FLAGS, name);
    const SectionRule *alignment = find_rule(request, RULE_ALIGNMENT, name);
    if (flags) {
        set_flags(section, flags->value | (section->has_contents ? SECTION_HAS_CONTENTS : 0));
    } else if (request->stripping == STRIP_ALL_BUT_DEBUG && header->sh_flags & SHF_ALLOC &&
               header->sh_type != SHT_NOTE) {
        header->sh_type = SHT_NOBITS;
        section->is_loaded = section->has_contents = false;
    }
    if (alignment)
        header->sh_addralign = alignment->value;
    header->sh_addr = moved(request, RULE_ADDRESS, name, header->sh_addr);
    section->load_address = moved(request, RULE_LOAD_ADDRESS, name, section->load_address);
}

// ---- Contents from files and to them

static void dump_section(Model *model, const SectionFile *dump) {
    Diags *diags = model->arena->pool->diags;
    uint32_t index = model_find_section(model, dump->name);
    if (!index || !model_section(model, index)->has_contents) {
        diag_warning(diags, WARN_UNNAMED, NO_LOC, "'%s' has no contents in a section '%s', so '%s' is not written",
                     model->subject->name, dump->name, dump->path);
        return;
    }
    Str contents = section_contents(model_section(model, index));
    if (!output_save(diags, dump->path, false, &contents, 1))
        diag_abandon(diags);
}

static Section *add_section(Model *model, const char *name, Str contents) {
    const Request *request = model->request;
    if (model_find_section(model, name))
        model_fail(model, "has a section '%s' already", name);
    uint32_t type = has_prefix(name, ".note") && strcmp(name, ".note.GNU-stack") != 0 ? SHT_NOTE : type_for_name(name);
    Elf64_Shdr header = {.sh_type = type ? type : SHT_PROGBITS, .sh_size = contents.length, .sh_addralign = 1};
    Section *section = model_add_section(model, name, ROLE_CONTENTS, header);
    section->contents = contents.data;
    const SectionRule *rule = find_rule(request, RULE_FLAGS, name);
    if (rule)
        set_flags(section, rule->value | SECTION_HAS_CONTENTS);
    if ((rule = find_rule(request, RULE_ALIGNMENT, name)))
        section->header.sh_addralign = rule->value;
    if ((rule = find_rule(request, RULE_ADDRESS, name)))
        section->load_address = section->header.sh_addr = rule->value;
    if ((rule = find_rule(request, RULE_LOAD_ADDRESS, name)))
        section->load_address = rule->value;
    return section;
}

static void check_room(const Model *model, const Section *section, uint64_t size) {
    VEC_EACH(other, &model->sections) {
        uint64_t distance = other->header.sh_addr - section->header.sh_addr;
        if (!other->is_removed && other->header.sh_flags & SHF_ALLOC && other->header.sh_size &&
            !elf_takes_no_room(&other->header, PT_LOAD) && other != section && distance >= section->header.sh_size &&
            distance < size)
            model_fail(model, "has room for only %lu bytes in the section '%s', before '%s'", distance, section->name,
                       other->name);
    }
}

static void update_section(Model *model, const SectionFile *update) {
    uint32_t index = elf_find_section(&model->input, update->name);
    Section *section = index ? model_section(model, index) : NULL;
    if (!section || section->is_removed || section->role != ROLE_CONTENTS || !section->has_contents ||
        section->header.sh_type == SHT_GROUP)
        model_fail(model, "has no section '%s' with contents that can be updated", update->name);
    if (model->segments.count && section->header.sh_flags & SHF_ALLOC)
        check_room(model, section, update->contents.length);
    section->contents = update->contents.data;
    section->header.sh_size = update->contents.length;
    section->header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
}

static void add_debug_link(Model *model) {
    static const char name[] = ".gnu_debuglink";
    if (model_find_section(model, name))
        diag_warning(model->arena->pool->diags, WARN_UNNAMED, NO_LOC,
                     "'%s' keeps the link to a debug file that it has; add -R %s to replace it", model->subject->name,
                     name);
    else
        add_section(model, name, model->request->debug_link)->header.sh_addralign = sizeof(uint32_t);
}

// ---- Gaps

static int compare_load_addresses(const void *left, const void *right, void *model) {
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const Section *a = model_section(model, i), *b = model_section(model, j);
    if (a->load_address != b->load_address)
        return a->load_address < b->load_address ? -1 : 1;
    return (i > j) - (i < j);
}

Indexes sections_in_image(Model *model) {
    Indexes loaded = {0};
    VEC_EACH(index, &model->section_order) {
        const Section *section = model_section(model, *index);
        bool is_allocated = section->header.sh_flags & SHF_ALLOC;
        bool is_in_image = model->request->output.format == FORMAT_BINARY ? is_allocated || section->is_loaded
                                                                          : is_allocated && section->is_loaded;
        if (is_in_image && !section->is_removed && section->has_contents && section->header.sh_size)
            VEC_PUSH(model->arena, &loaded, *index);
    }
    if (loaded.count)
        qsort_r(loaded.items, loaded.count, sizeof *loaded.items, compare_load_addresses, model);
    return loaded;
}

static void fill_until(const Model *model, Section *section, uint64_t address) {
    uint64_t size = section->header.sh_size, end = section->load_address + size;
    if (address <= end)
        return;
    model_check_size(model, MAX(address - end, size));
    section->fill_size = address - end;
    if (model->request->output.format != FORMAT_ELF)
        return;
    char *contents = pool_alloc(model->arena->pool, size + section->fill_size);
    if (section->contents)
        memcpy(contents, section->contents, size);
    memset(contents + size, model->request->gap_fill, section->fill_size);
    section->contents = contents;
    section->header.sh_size += section->fill_size;
}

static void fill_gaps(Model *model) {
    Indexes loaded = sections_in_image(model);
    for (uint32_t i = 1; model->request->fills_gaps && i < loaded.count; i++)
        fill_until(model, model_section(model, loaded.items[i - 1]),
                   model_section(model, loaded.items[i])->load_address);
    if (loaded.count)
        fill_until(model, model_section(model, VEC_LAST(&loaded)), model->request->pad_to);
}

void sections_edit(Model *model) {
    const Request *request = model->request;
    VEC_EACH(dump, &request->dumped_sections)
        dump_section(model, dump);
    remove_unwanted(model);
    VEC_EACH(index, &model->section_order)
        if (!model_section(model, *index)->is_removed)
            edit_section(model, model_section(model, *index));
    for (uint32_t i = request->added_sections.count; i--;)
        add_section(model, request->added_sections.items[i].name, request->added_sections.items[i].contents);
    VEC_EACH(file, &request->updated_sections)
        update_section(model, file);
    if (request->debug_link.length)
        add_debug_link(model);
    if (request->fills_gaps || request->pad_to)
        fill_gaps(model);
    model->header.e_entry = (request->sets_start ? request->start : model->header.e_entry) + request->start_shift;
}
