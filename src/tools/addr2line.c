// addr2line: the source lines of addresses, which are its arguments or the lines of its input.
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/demangle.h"
#include "base/map.h"
#include "obj/dwarf_read_lookup.h"
#include "obj/elf_foreign.h"
#include "tools/tools.h"

enum { INPUT_SIZE = 64 << 10 }; // a longer line counts as several

// The symbols by name, made when one is first asked for.
typedef struct {
    Map numbers;
    bool is_made;
} SymbolNames;

typedef struct {
    Job *job;
    bool shows_addresses, shows_functions, shows_callers, shows_base_names, demangles, is_pretty;
    const char *section_name;
    Subject subject;
    ElfFile file;
    uint32_t section;
    DwarfLookup *lookup;

    Map demangled_numbers; // 1 + an index
    StringList demangled;
    ElfSymbols symbols;
    SymbolNames as_written, as_demangled;
} Translator;

static const char *demangled(Translator *self, const char *name) {
    Arena *arena = &self->job->arena;
    uint32_t *number = map_slot(arena, &self->demangled_numbers, str_from(name));
    if (!*number) {
        VEC_PUSH(arena, &self->demangled, demangle(arena, name));
        *number = self->demangled.count;
    }
    return self->demangled.items[*number - 1];
}

// ---- Questions

static uint32_t find_symbol(Translator *self, SymbolNames *names, Str name) {
    for (uint32_t i = self->symbols.count; !names->is_made && i-- > 1;) {
        const char *text = elf_symbol_name(&self->symbols, i);
        text = names == &self->as_demangled ? demangle(&self->job->arena, text) : text;
        *map_slot(&self->job->arena, &names->numbers, str_from(text)) = i;
    }
    names->is_made = true;
    return map_get(&names->numbers, name);
}

// SYMBOL or SYMBOL+OFFSET; 0 if there is no such symbol.
static uint64_t address_of_symbol(Translator *self, const char *question) {
    Str name = {question, strcspn(question, "+ \t\r\n\v\f")};
    if (str_equal(name, STR(","))) // perf sends it after each address, to see where the answer ends
        return 0;
    self->symbols = dwarf_lookup_symbols(self->lookup);
    uint32_t number = find_symbol(self, &self->as_written, name);
    number = number ? number : find_symbol(self, &self->as_demangled, name);
    const char *rest = question + name.length + strspn(question + name.length, " \t");
    return number ? self->symbols.items[number].st_value + (*rest == '+' ? strtoull(rest + 1, NULL, 0) : 0) : 0;
}

static uint64_t address_of(Translator *self, const char *question) {
    while (isspace((uint8_t)*question))
        question++;
    uint8_t first = (uint8_t)*question;
    bool is_number = !first || isdigit(first) || (isxdigit(first) && !strchr(question, '+'));
    uint64_t address = is_number ? strtoull(question, NULL, 16) : address_of_symbol(self, question);
    return elf_is_32_bit(&self->file) ? (uint32_t)address : address;
}

// ---- Answers

static void print_place(Translator *self, const SourcePlace *place) {
    Text *out = &self->job->out;
    if (self->shows_functions) {
        const char *name = place->function && *place->function ? place->function : "??";
        text_put(out, self->demangles ? demangled(self, name) : name);
        text_str(out, self->is_pretty ? STR(" at ") : STR("\n"));
    }
    text_put(out, !place->file ? "??" : self->shows_base_names ? basename(place->file) : place->file);
    text_char(out, ':');
    if (place->line)
        text_unsigned(out, place->line, 0);
    else
        text_char(out, '?');
    if (place->line && place->discriminator) {
        text_str(out, STR(" (discriminator "));
        text_unsigned(out, place->discriminator, 0);
        text_char(out, ')');
    }
    text_char(out, '\n');
}

static bool find_place(const Translator *self, uint64_t address, SourcePlace *place) {
    if (!self->section)
        return dwarf_lookup_address(self->lookup, address, place);
    const ElfSection *section = &self->file.sections[self->section];
    return section->sh_flags & SHF_ALLOC && address < section->sh_size &&
           dwarf_lookup_offset(self->lookup, self->section, address, place);
}

static void answer(Translator *self, const char *question) {
    Text *out = &self->job->out;
    uint64_t address = address_of(self, question);
    if (self->shows_addresses) {
        text_str(out, STR("0x"));
        text_hex(out, address, elf_is_32_bit(&self->file) ? 8 : 16, '0');
        text_str(out, self->is_pretty ? STR(": ") : STR("\n"));
    }
    SourcePlace place;
    if (!find_place(self, address, &place)) {
        text_put(out, !self->shows_functions ? "??:0\n" : self->is_pretty ? "?? ??:0\n" : "??\n??:0\n");
        return;
    }
    print_place(self, &place);
    while (self->shows_callers && dwarf_lookup_caller(self->lookup, &place)) {
        text_put(out, self->is_pretty ? " (inlined by) " : "");
        print_place(self, &place);
    }
}

// Every answer is out before the next wait, since the other side may be waiting for it.
static void answer_input(Translator *self) {
    char *buffer = arena_alloc(&self->job->arena, INPUT_SIZE + 1);
    for (size_t kept = 0;;) {
        text_flush(&self->job->out);
        size_t count = job_read_some(self->job, STDIN_FILENO, "{standard input}", buffer + kept, INPUT_SIZE - kept);
        char *line = buffer, *end = buffer + kept + count;
        for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1) {
            *stop = '\0';
            answer(self, line);
        }
        kept = (size_t)(end - line);
        if (kept == INPUT_SIZE || (kept && !count)) {
            *end = '\0';
            answer(self, line);
            kept = 0;
        }
        if (!count)
            return;
        memmove(buffer, line, kept);
    }
}

// ---- The command

static void read_options(Translator *self) {
    static const struct option words[] = {
        {"addresses", no_argument, NULL, 'a'},        {"basenames", no_argument, NULL, 's'},
        {"demangle", optional_argument, NULL, 'C'},   {"exe", required_argument, NULL, 'e'},
        {"functions", no_argument, NULL, 'f'},        {"inlines", no_argument, NULL, 'i'},
        {"pretty-print", no_argument, NULL, 'p'},     {"section", required_argument, NULL, 'j'},
        {"target", required_argument, NULL, 'b'},     {"recurse-limit", no_argument, NULL, 'R'},
        {"no-recurse-limit", no_argument, NULL, 'r'}, {0},
    };
    for (int option; (option = job_next_option(self->job, "ab:Ce:fHhij:pRrsVv", words)) != -1;) {
        switch (option) {
        case 'a': self->shows_addresses = true; break;
        case 'C': self->demangles = !optarg || strcmp(optarg, "none") != 0; break;
        case 'e': self->subject.name = optarg; break;
        case 'f': self->shows_functions = true; break;
        case 'i': self->shows_callers = true; break;
        case 'j': self->section_name = optarg; break;
        case 'p': self->is_pretty = true; break;
        case 's': self->shows_base_names = true; break;
        case 'H':
        case 'h': job_show_help(self->job);
        case 'V':
        case 'v': job_show_version(self->job);
        default: break; // the file tells its own format
        }
    }
}

static bool find_section(Translator *self) {
    self->section = elf_find_section(&self->file, self->section_name);
    if (!self->section)
        diag_error(self->job->diags, NO_LOC, "'%s' has no section '%s'", self->subject.name, self->section_name);
    return self->section;
}

static void run(Job *job) {
    Translator self = {job, .subject.name = "a.out"};
    read_options(&self);
    if (!job_read_file(&job->arena, self.subject.name, &self.subject.image) ||
        !subject_open(&job->arena, &self.subject, &self.file) || (self.section_name && !find_section(&self)))
        return;
    self.lookup = dwarf_lookup_open(job->arena.pool, job->threads, &self.file, self.subject.name);
    StringList questions = job_operands(job, NULL);
    VEC_EACH(question, &questions)
        answer(&self, *question);
    if (!questions.count)
        answer_input(&self);
    subject_check(&job->arena, &self.subject, dwarf_lookup_problem(self.lookup));
}

const ObjectTool addr2line_tool = {
    "addr2line",
    "[OPTION]... [ADDRESS | SYMBOL[+OFFSET]]...\n"
    "Prints the source line of each hexadecimal address. With none, it answers each line of its input.\n"
    "  -e, --exe=FILE       the program, library or object; a.out by default\n"
    "  -j, --section=NAME   the addresses are offsets in this section\n"
    "  -f, --functions      name the function\n"
    "  -i, --inlines        and the callers that it is inlined into\n"
    "  -C, --demangle       show C++ and Rust names as their authors wrote them\n"
    "  -a, --addresses      repeat the address\n"
    "  -s, --basenames      leave out the folders\n"
    "  -p, --pretty-print   one line for each place\n",
    run,
};
