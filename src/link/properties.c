#include "link/properties.h"

#include "link/object_file.h"
#include "link/sections.h"
#include "link/sort.h"

enum { NOTE_ALIGNMENT = 8, NOTE_HEADER_SIZE = sizeof(Elf64_Nhdr) + sizeof ELF_NOTE_GNU };

// The number of a property says how it is merged (x86-64 psABI, "Program Property").
typedef enum {
    MERGE_UNKNOWN,
    MERGE_AND,      // a bit holds if every object has it
    MERGE_OR,       // a bit holds if any object has it
    MERGE_OR_IF_ALL // the same, but only if every object has the property
} MergeRule;

typedef struct {
    uint32_t type, in_all, in_any;
    uint32_t file_count, last_file;
} Property;

typedef struct {
    Linker *linker;
    VEC(Property) properties;
    Map by_type; // 1 + an index
} Merger;

static MergeRule rule_of(uint32_t type) {
    switch (type >> 15) {
    case 0xb0000000 >> 15: return MERGE_AND;
    case 0xc0000000 >> 15: return type >= GNU_PROPERTY_X86_FEATURE_1_AND ? MERGE_AND : MERGE_UNKNOWN;
    case 0xb0008000 >> 15:
    case 0xc0008000 >> 15: return MERGE_OR;
    case 0xc0010000 >> 15: return MERGE_OR_IF_ALL;
    default: return MERGE_UNKNOWN;
    }
}

static Property *property_of(Merger *merger, uint32_t type) {
    Arena *arena = &merger->linker->arena;
    uint32_t number = map_get(&merger->by_type, (Str){(const char *)&type, sizeof type});
    if (!number) {
        VEC_PUSH(arena, &merger->properties, (Property){.type = type, .in_all = UINT32_MAX});
        number = merger->properties.count;
        *map_slot(arena, &merger->by_type, (Str){arena_copy(arena, &type, sizeof type), sizeof type}) = number;
    }
    return &merger->properties.items[number - 1];
}

// Takes `size` bytes, and the padding after them, off the front of `rest`.
static Str take(Merger *merger, const ObjectFile *file, Str *rest, uint64_t size) {
    if (size > rest->length)
        object_file_refuse(&merger->linker->own_worker, file, "is corrupt: its .note.gnu.property is malformed");
    Str taken = {rest->data, size};
    size = MIN(align_up(size, NOTE_ALIGNMENT), rest->length);
    *rest = (Str){rest->data + size, rest->length - size};
    return taken;
}

// Gives the object's GNU_PROPERTY_X86_FEATURE_1_ bits.
static uint32_t read_object(Merger *merger, const ObjectFile *file) {
    uint32_t features = 0;
    for (Str notes = file->properties; notes.length;) {
        const ElfWord *header = (const ElfWord *)take(merger, file, &notes, NOTE_HEADER_SIZE).data;
        Str list = take(merger, file, &notes, header[1]);
        while (header[2] == NT_GNU_PROPERTY_TYPE_0 && list.length) {
            const ElfWord *head = (const ElfWord *)take(merger, file, &list, 2 * sizeof *head).data;
            Str value = take(merger, file, &list, head[1]);
            if (value.length != sizeof(uint32_t) || !rule_of(head[0]))
                continue;
            uint32_t bits = *(const ElfWord *)value.data;
            Property *property = property_of(merger, head[0]);
            property->in_all &= bits;
            property->in_any |= bits;
            property->file_count += property->last_file != file->id;
            property->last_file = file->id;
            features |= head[0] == GNU_PROPERTY_X86_FEATURE_1_AND ? bits : 0;
        }
    }
    return features;
}

static void report_missing(Linker *linker, const ObjectFile *file, uint32_t features) {
    bool lacks_ibt = !(features & GNU_PROPERTY_X86_FEATURE_1_IBT);
    bool lacks_shadow_stack = !(features & GNU_PROPERTY_X86_FEATURE_1_SHSTK);
    if (!lacks_ibt && !lacks_shadow_stack)
        return;
    const char *text =
        arena_format(&linker->arena, "'%s' is not marked as safe for %s", object_file_name(&linker->arena, file),
                     !lacks_ibt           ? "SHSTK"
                     : lacks_shadow_stack ? "IBT or SHSTK"
                                          : "IBT");
    Diag *diag = linker->options->cet_report == CET_ERROR
                     ? diag_error(linker->diags, NO_LOC, "%s", text)
                     : diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "%s", text);
    diag_help(diag, "compile it with -fcf-protection");
}

static uint32_t merged_bits(const Linker *linker, const Property *property) {
    MergeRule rule = rule_of(property->type);
    uint32_t bits = rule == MERGE_AND ? property->in_all : property->in_any;
    if (rule != MERGE_OR && (!property->file_count || property->file_count != linker->objects.count - 1))
        bits = 0;
    if (property->type == GNU_PROPERTY_X86_FEATURE_1_AND)
        return bits | (uint32_t)linker->options->forced_features;
    return bits | (property->type == GNU_PROPERTY_X86_ISA_1_NEEDED ? (uint32_t)linker->options->needed_levels : 0);
}

// Properties stand in the order of their numbers.
static Str make_note(const Merger *merger) {
    Linker *linker = merger->linker;
    VEC(uint64_t) keys = {0};
    VEC_EACH(property, &merger->properties)
        if (merged_bits(linker, property))
            VEC_PUSH(&linker->arena, &keys, (uint64_t)property->type << 32 | merged_bits(linker, property));
    if (!keys.count)
        return STR("");
    sort_by_upper_half(keys.items, keys.count, linker->arena);
    uint32_t entry[] = {0, sizeof(uint32_t), 0, 0};
    Elf64_Nhdr header = {sizeof ELF_NOTE_GNU, keys.count * (uint32_t)sizeof entry, NT_GNU_PROPERTY_TYPE_0};
    Bytes note = {0};
    bytes_append(&linker->arena, &note, &header, sizeof header);
    bytes_append(&linker->arena, &note, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
    VEC_EACH(key, &keys) {
        entry[0] = (uint32_t)(*key >> 32);
        entry[2] = (uint32_t)*key;
        bytes_append(&linker->arena, &note, entry, sizeof entry);
    }
    return bytes_text(&note);
}

Str properties_merge(Linker *linker) {
    Merger merger = {.linker = linker};
    property_of(&merger, GNU_PROPERTY_X86_ISA_1_NEEDED);
    for (uint32_t i = 1; i < linker->objects.count; i++) {
        uint32_t features = read_object(&merger, linker->objects.items[i]);
        if (linker->options->cet_report)
            report_missing(linker, linker->objects.items[i], features);
    }
    uint32_t features = merged_bits(linker, property_of(&merger, GNU_PROPERTY_X86_FEATURE_1_AND));
    linker->marks_branch_targets = linker->options->ibt_plt || features & GNU_PROPERTY_X86_FEATURE_1_IBT;
    return make_note(&merger);
}

void properties_allocate(Linker *linker) {
    Str note = properties_merge(linker);
    if (note.length)
        sections_add_bytes(linker, OUT_PROPERTIES, note, NOTE_ALIGNMENT);
}
