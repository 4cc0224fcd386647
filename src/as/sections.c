// Directives that choose a section.
#include <ctype.h>
#include <stdlib.h>

#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"

enum { SHF_X86_64_LARGE = 1 << 28, LAST_SUBSECTION = 8192 };
enum { A = SHF_ALLOC, AW = SHF_ALLOC | SHF_WRITE, AX = SHF_ALLOC | SHF_EXECINSTR };

typedef struct {
    Str name, group;
    uint32_t type; // 0: not given
    uint64_t flags, entry_size;
    int64_t subsection, unique; // the second is -1 if not given
    SectionId linked;
    bool has_flags, is_comdat;
} SectionRequest;

typedef struct {
    char name[20];
    uint32_t type, flags;
    bool is_family; // the name may go on after a dot
} KnownSection;

static const KnownSection known_sections[] = {
    {".text", SHT_PROGBITS, AX, true},
    {".data", SHT_PROGBITS, AW, true},
    {".rodata", SHT_PROGBITS, A, true},
    {".bss", SHT_NOBITS, AW, true},
    {".tdata", SHT_PROGBITS, AW | SHF_TLS, true},
    {".tbss", SHT_NOBITS, AW | SHF_TLS, true},
    {".init_array", SHT_INIT_ARRAY, AW, true},
    {".fini_array", SHT_FINI_ARRAY, AW, true},
    {".preinit_array", SHT_PREINIT_ARRAY, AW, true},
    {".init", SHT_PROGBITS, AX, false},
    {".fini", SHT_PROGBITS, AX, false},
    {".data1", SHT_PROGBITS, AW, false},
    {".rodata1", SHT_PROGBITS, A, false},
    {".note.GNU-stack", SHT_PROGBITS, 0, false},
    {".note", SHT_NOTE, 0, true},
    {".noinit", SHT_NOBITS, AW, true},
    {".persistent", SHT_PROGBITS, AW, true},
    {".gnu.linkonce.b", SHT_NOBITS, AW, true},
    {".got", SHT_PROGBITS, AW, false},
    {".lbss", SHT_NOBITS, AW | SHF_X86_64_LARGE, true},
    {".ldata", SHT_PROGBITS, AW | SHF_X86_64_LARGE, true},
    {".lrodata", SHT_PROGBITS, A | SHF_X86_64_LARGE, true},
};

static const KnownSection *find_known_section(Str name) {
    for (const KnownSection *known = known_sections; known < known_sections + COUNT_OF(known_sections); known++) {
        Str stem = str_from(known->name);
        if (str_starts_with(name, stem) &&
            (name.length == stem.length || (known->is_family && name.data[stem.length] == '.')))
            return known;
    }
    return NULL;
}

// A well-known name adds its flags, unless the text asks for others that it does not have.
static void apply_defaults(SectionRequest *request) {
    const KnownSection *known = find_known_section(request->name);
    bool is_array = known && known->type >= SHT_INIT_ARRAY;
    if (!request->type || (is_array && request->type == SHT_PROGBITS))
        request->type = known ? known->type : SHT_PROGBITS;
    if (known && !(request->flags & (AW | AX | SHF_TLS) & ~(uint64_t)known->flags))
        request->flags |= known->flags;
}

static SectionId group_named(Assembler *as, Str name, bool is_comdat) {
    uint32_t *index = map_slot(&as->arena, &as->groups, name);
    if (!*index) {
        Symbol *signature = as_symbol(as, name);
        signature->id = signature->id.index ? signature->id : object_named_symbol(as->object, name);
        as_list_symbol(as, signature);
        *index = object_group(as->object, signature->id, is_comdat).index;
        VEC_PUSH(&as->arena, &as->signatures, (Signature){signature, {*index}});
    }
    return (SectionId){*index};
}

static void check_agreement(Assembler *as, SectionId id, SectionRequest request) {
    bool has_type = request.type;
    apply_defaults(&request);
    uint64_t flags = object_section_flags(as->object, id), important = AW | AX | SHF_TLS | SHF_MERGE | SHF_STRINGS;
    if (has_type && request.type != object_section_type(as->object, id))
        as_warn(as, as->statement, "'%.*s' keeps the type that it was first given", STR_ARGS(request.name));
    else if (request.flags && request.has_flags && (request.flags ^ flags) & important)
        as_warn(as, as->statement, "'%.*s' keeps the flags that it was first given", STR_ARGS(request.name));
    object_add_section_flags(as->object, id, request.flags & SHF_EXCLUDE);
}

// Sections of one name are distinct if their groups, numbers or linked sections differ, or only one is retained.
static Section *find_or_make_section(Assembler *as, SectionRequest request) {
    bool is_retained = request.flags & SHF_GNU_RETAIN;
    bool is_qualified = is_retained || request.group.length || request.unique >= 0 || request.linked.index;
    Str key =
        !is_qualified
            ? request.name
            : str_from(arena_format(&as->arena, "%zu %.*s%.*s %ld %u %d", request.name.length, STR_ARGS(request.name),
                                    STR_ARGS(request.group), request.unique, request.linked.index, is_retained));
    SectionId id =
        is_qualified ? (SectionId){map_get(&as->qualified_sections, key)} : object_find_section(as->object, key);
    if (id.index) {
        check_agreement(as, id, request);
        return as_section(as, id);
    }
    apply_defaults(&request);
    SectionId group = request.group.length ? group_named(as, request.group, request.is_comdat) : (SectionId){0};
    id = (is_qualified ? object_distinct_section : object_section)(as->object, request.name, request.type,
                                                                   request.flags);
    if (is_qualified)
        *map_slot(&as->arena, &as->qualified_sections, key) = id.index;
    if (group.index)
        object_join_group(as->object, id, group);
    object_set_entry_size(as->object, id, request.entry_size);
    object_link_section(as->object, id, request.linked);

    Section *section = as_section(as, id);
    section->group_name = request.group;
    section->is_comdat = request.is_comdat;
    section->entry_size = request.entry_size;
    return section;
}

Stream *as_well_known_stream(Assembler *as, Str name, int64_t subsection) {
    return as_subsection(as, find_or_make_section(as, (SectionRequest){.name = name, .group = STR(""), .unique = -1}),
                         subsection);
}

static void enter(Assembler *as, Stream *stream) {
    as->previous_stream = as->stream;
    as->stream = stream;
    if (!stream->section->loc.offset)
        stream->section->loc = as_loc(as, as->statement);
}

// ---- .section NAME[, "FLAGS"[, @TYPE[, ENTRY_SIZE][, SYMBOL][, GROUP[, comdat]][, unique, NUMBER]]]

static Str parse_section_name(Assembler *as) {
    if (as_peek(as) == '"')
        return as_parse_name(as);
    Str name = {as->at, strcspn(as->at, " \t\r\n,;#")};
    if (!name.length)
        as_fail_expecting(as, "the name of a section");
    as->at += name.length;
    return name;
}

static void parse_flags(Assembler *as, SectionRequest *request) {
    static const char letters[] = "awxMSGToRel";
    static const uint32_t flags[] = {SHF_ALLOC, SHF_WRITE,      SHF_EXECINSTR,  SHF_MERGE,   SHF_STRINGS,     SHF_GROUP,
                                     SHF_TLS,   SHF_LINK_ORDER, SHF_GNU_RETAIN, SHF_EXCLUDE, SHF_X86_64_LARGE};
    const char *start = as_here(as);
    request->has_flags = true;
    for (char *at = (char *)as_parse_string(as).data; *at;) {
        const char *letter = strchr(letters, *at);
        if (isdigit((uint8_t)*at)) {
            request->flags |= strtoul(at, &at, 0);
            continue;
        }
        if (letter) {
            request->flags |= flags[letter - letters];
        } else if (*at == '?') {
            request->group = as->stream->section->group_name.length ? as->stream->section->group_name : STR("");
            request->is_comdat = as->stream->section->is_comdat;
        } else {
            as_fail(as, start, "'%c' is not a flag of a section; those are '%s?'", *at, letters);
        }
        at++;
    }
}

static uint32_t parse_type(Assembler *as) {
    static const struct {
        char name[16];
        uint32_t type;
    } types[] = {{"progbits", SHT_PROGBITS},     {"nobits", SHT_NOBITS},         {"note", SHT_NOTE},
                 {"init_array", SHT_INIT_ARRAY}, {"fini_array", SHT_FINI_ARRAY}, {"preinit_array", SHT_PREINIT_ARRAY},
                 {"unwind", SHT_X86_64_UNWIND}};
    const char *start = as->at;
    as->at += *start != '"';
    if (char_is(*as->at, CHAR_DIGIT))
        return (uint32_t)as_parse_bounded(as, "a numbered type", SHT_LOOS, UINT32_MAX);
    Str name = as_parse_name(as);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (word_is(name, types[i].name))
            return types[i].type;
    as_fail(as, start, "there is no type of section called '%.*s'", STR_ARGS(name));
}

static SectionId parse_linked_section(Assembler *as) {
    const char *start = as_here(as);
    if (char_is(*start, CHAR_DIGIT))
        return (SectionId){(uint32_t)as_parse_bounded(as, "a section's number", 0, 0)};
    Str name = as_parse_name(as);
    const Symbol *symbol = as_find_symbol(as, name);
    SectionId id =
        symbol && symbol->kind == IS_LABEL ? symbol_section(symbol)->id : object_find_section(as->object, name);
    if (!id.index)
        as_fail(as, start, "the flag 'o' needs a section, or a label that is defined before this");
    return id;
}

static void parse_attributes(Assembler *as, SectionRequest *request) {
    parse_flags(as, request);
    bool has_more = as_take(as, ',');
    if (has_more && (as_peek(as) == '@' || *as->at == '%' || *as->at == '"')) {
        request->type = parse_type(as);
        has_more = as_take(as, ',');
    }
    if (request->flags & SHF_MERGE) {
        if (!has_more)
            as_fail(as, as->at, "the flag 'M' needs a type and the size of an entry");
        request->entry_size = (uint64_t)as_parse_bounded(as, "the size of an entry", 0, INT32_MAX);
        has_more = as_take(as, ',');
    }
    if (request->flags & SHF_LINK_ORDER && has_more) {
        request->linked = parse_linked_section(as);
        has_more = as_take(as, ',');
    }
    if (request->flags & SHF_GROUP) {
        if (!has_more)
            as_fail(as, as->at, "the flag 'G' needs a type and the name of a group");
        request->group = parse_section_name(as);
        has_more = as_take(as, ',');
        request->is_comdat = has_more && as_take_keyword(as, "comdat");
        has_more = request->is_comdat ? as_take(as, ',') : has_more;
    }
    if (has_more) {
        if (!as_take_keyword(as, "unique"))
            as_fail_expecting(as, "'unique'");
        as_expect(as, ',');
        request->unique = as_parse_bounded(as, "the number of a unique section", 0, UINT32_MAX - 1);
    }
}

static int64_t parse_subsection(Assembler *as) {
    return as_at_end(as) ? 0 : as_parse_bounded(as, "the number of a subsection", -LAST_SUBSECTION, LAST_SUBSECTION);
}

static void choose_section(Assembler *as, int pushes) {
    SectionRequest request = {.name = parse_section_name(as), .group = STR(""), .unique = -1};
    bool has_more = as_take(as, ',');
    if (has_more && pushes && as_peek(as) != '"') {
        request.subsection = parse_subsection(as);
        has_more = as_take(as, ',');
    }
    if (has_more)
        parse_attributes(as, &request);
    if (pushes)
        VEC_PUSH(&as->arena, &as->section_stack, (SectionPair){as->stream, as->previous_stream});
    enter(as, as_subsection(as, find_or_make_section(as, request), request.subsection));
}

// ---- The other directives

static void choose_standard_section(Assembler *as, int index) {
    static const char names[][6] = {".text", ".data", ".bss"};
    enter(as, as_well_known_stream(as, str_from(names[index]), parse_subsection(as)));
}

static void choose_subsection(Assembler *as, int unused) {
    (void)unused;
    enter(as, as_subsection(as, as->stream->section, parse_subsection(as)));
}

static void choose_previous(Assembler *as, int unused) {
    (void)unused;
    if (as->previous_stream)
        enter(as, as->previous_stream);
    else
        as_warn(as, as->statement, "there is no previous section");
}

static void pop_section(Assembler *as, int unused) {
    (void)unused;
    if (!as->section_stack.count) {
        as_warn(as, as->statement, "there is no .pushsection for this to undo");
        return;
    }
    SectionPair pair = as->section_stack.items[--as->section_stack.count];
    as->stream = pair.current;
    as->previous_stream = pair.previous;
}

static void add_comment(Assembler *as, int unused) {
    (void)unused;
    Stream *comments = as_stream_named(as, STR(".comment"), SHT_PROGBITS, SHF_MERGE | SHF_STRINGS);
    if (!comments->bytes.count)
        VEC_PUSH(&as->arena, &comments->bytes, '\0');
    do {
        as_append_string(as, &comments->bytes);
        VEC_PUSH(&as->arena, &comments->bytes, '\0');
    } while (as_take(as, ','));
}

const Directive as_section_directives[] = {
    {".section", choose_section, false},
    {".pushsection", choose_section, true},
    {".text", choose_standard_section, 0},
    {".data", choose_standard_section, 1},
    {".bss", choose_standard_section, 2},
    {".subsection", choose_subsection, 0},
    {".previous", choose_previous, 0},
    {".popsection", pop_section, 0},
    {".ident", add_comment, 0},
    {"", NULL, 0},
};
