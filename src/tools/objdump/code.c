// objdump -d and -D. The labels cut each section into spans, which can be printed side by side.
#include "base/hex.h"
#include "obj/elf_compressed.h"
#include "tools/objdump/labels.h"
#include "tools/objdump/source.h"
#include "x64/decode.h"

enum { CODE_PER_LINE = 7, DATA_PER_LINE = 16, USUAL_PADDING = 32 };
enum { SKIPPED_ZEROS = 8, SKIPPED_LAST_ZEROS = 2 }; // at least so many, or at the end at most so many
enum { PIECE_SIZE = 32 << 10, REMEMBERED_NAMES = 256 };

typedef struct {
    const Label *label; // NULL: the section's name stands in
    uint64_t start, stop;
    bool is_data;
    bool is_continued; // it has no heading, being a later part of what one label covers
    uint64_t limit;    // where that ends
} Span;

typedef struct {
    const Dump *dump;
    const Labels *labels;
    SourceTracker *source;
    const ShownSection *section;
    int32_t number; // of the section
    const char *bytes;
    uint64_t size;
    bool is_fenced;        // by its labels
    bool is_blank;         // it has no contents, and `bytes` is one line of zeros
    uint64_t start;        // of what is asked for
    unsigned digits;       // of a line's address
    LabelList relocations; // keyed by offset, plus `relocation_base`
    uint64_t relocation_base;
    const ElfSymbols *relocated_symbols;
    VEC(Span) spans;
    VEC(uint32_t) piece_ends; // in `spans`
} Listing;

typedef struct {
    const char *mangled, *demangled;
} KnownName;

typedef struct {
    Dump dump;
    const Listing *listing;
    const Keyed *relocation, *last_relocation; // the next to show, and their end
    KnownName *known_names;                    // with -C
} Printer;

// ---- Addresses

// A few labels are named again and again, and demangling one takes as long as dozens of instructions.
static const char *demangled_name(Printer *printer, const char *name) {
    KnownName *known = &printer->known_names[((uintptr_t)name * 0x9e3779b97f4a7c15 >> 32) % REMEMBERED_NAMES];
    if (known->mangled != name)
        *known = (KnownName){name, written_name(printer->dump.request, &printer->dump.arena, name)};
    return known->demangled;
}

static void put_label_name(Printer *printer, const Label *label) {
    Text *out = printer->dump.out;
    const char *name = label->symbol.name;
    put_versioned_name(out, printer->known_names ? demangled_name(printer, name) : name, &label->symbol);
    if (label->is_plt_entry) {
        put_offset(out, label->addend, 0);
        text_put(out, "@plt");
    }
}

static void put_file_offset(const Printer *printer, uint64_t address) {
    const ShownSection *section = printer->listing->section;
    if (UNLIKELY(printer->dump.request->shows_offsets))
        text_format(printer->dump.out, " (File Offset: 0x%lx)", section->offset + address - section->address);
}

static void put_number(const Printer *printer, uint64_t address, bool is_padded) {
    Text *out = printer->dump.out;
    if (is_padded)
        put_address(&printer->dump, address);
    else
        out->at = put_hex(text_room(out, HEX_ROOM), address);
}

static void put_labelled_address(Printer *printer, uint64_t address, const Label *label, bool is_padded) {
    Text *out = printer->dump.out;
    const ShownSection *section = printer->listing->section;
    if (!printer->dump.request->hides_addresses) {
        put_number(printer, address, is_padded);
        text_char(out, ' ');
    }
    text_char(out, '<');
    if (label)
        put_label_name(printer, label);
    else
        text_escaped(out, str_from(section->name));
    uint64_t origin = label ? label->symbol.value : section->address;
    char *at = text_room(out, 2 * HEX_ROOM);
    if (address != origin && !(label && label->symbol.section == IN_UNDEFINED))
        at = put_hex(mempcpy(at, address < origin ? "-0x" : "+0x", 3),
                     address < origin ? origin - address : address - origin);
    *at = '>';
    out->at = at + 1;
    put_file_offset(printer, address);
}

static void put_target(Printer *printer, uint64_t address, bool stays) {
    const Listing *listing = printer->listing;
    const Request *request = printer->dump.request;
    if (listing->labels->all.count) {
        Label spare;
        const Label *label = labels_find(listing->labels, listing->number, address, stays, &spare);
        put_labelled_address(printer, address, label, request->prefixes_addresses);
        return;
    }
    if (!request->hides_addresses) {
        text_put(printer->dump.out, "0x");
        put_number(printer, address, request->prefixes_addresses);
    }
    put_file_offset(printer, address);
}

// ---- Lines

static ALWAYS_INLINE char *put_line_start(char *at, const Printer *printer, uint64_t offset) {
    const Listing *listing = printer->listing;
    if (UNLIKELY(printer->dump.request->hides_addresses))
        return mempcpy(at, "\t", 1);
    uint64_t address = listing->section->address + offset;
    unsigned count = MIN(hex_digit_count(address), listing->digits);
    memset(at, ' ', HEX_ROOM);
    return mempcpy(put_hex_digits(at + listing->digits - count, address, count), ":\t", 2);
}

static ALWAYS_INLINE char *put_bytes(char *at, const char *bytes, unsigned count, int64_t within_span) {
#define SIXTEEN(high)                                                                                             \
    high "0 ", high "1 ", high "2 ", high "3 ", high "4 ", high "5 ", high "6 ", high "7 ", high "8 ", high "9 ", \
        high "a ", high "b ", high "c ", high "d ", high "e ", high "f "
    static const char texts[256][4] = {
        SIXTEEN("0"), SIXTEEN("1"), SIXTEEN("2"), SIXTEEN("3"), SIXTEEN("4"), SIXTEEN("5"), SIXTEEN("6"), SIXTEEN("7"),
        SIXTEEN("8"), SIXTEEN("9"), SIXTEEN("a"), SIXTEEN("b"), SIXTEEN("c"), SIXTEEN("d"), SIXTEEN("e"), SIXTEEN("f")};
    unsigned i = 0;
    for (; i < MIN(count, within_span); i++, at += 3)
        memcpy(at, texts[(uint8_t)bytes[i]], sizeof texts[0]);
    for (; i < count; i++)
        *at++ = ' ';
    return at;
}

static NOINLINE void put_relocations(Printer *printer, uint64_t end, bool is_line_open) {
    const Listing *listing = printer->listing;
    const Dump *dump = &printer->dump;
    Text *out = dump->out;
    for (; printer->relocation != printer->last_relocation && printer->relocation->key < listing->relocation_base + end;
         printer->relocation++) {
        const ElfRelocation *relocation = (const ElfRelocation *)printer->relocation->value;
        text_put(out, dump->request->is_wide ? "\t" : "\t\t\t");
        if (!dump->request->hides_addresses) {
            put_number(printer, listing->section->address + printer->relocation->key - listing->relocation_base, false);
            text_put(out, ": ");
        }
        text_put(out, view_relocation_name(dump->view, relocation));
        text_char(out, '\t');
        Label label = {.symbol = view_symbol(dump->view, listing->relocated_symbols, ELF64_R_SYM(relocation->r_info))};
        if (label.symbol.name[0])
            put_label_name(printer, &label);
        else
            text_escaped(out, str_from(view_section_name(dump->view, label.symbol.section)));
        put_offset(out, relocation->r_addend, 0);
        text_char(out, '\n');
        is_line_open = false;
    }
    text_repeat(out, '\n', is_line_open);
}

static ALWAYS_INLINE const char *bytes_at(const Listing *listing, uint64_t offset) {
    return listing->bytes + (listing->is_blank ? 0 : offset);
}

// What an instruction at `offset` may take. In what may not be code at all, it can run on past the next label.
static ALWAYS_INLINE Str code_at(const Listing *listing, const Span *span, uint64_t offset) {
    return (Str){bytes_at(listing, offset), (listing->is_fenced ? span->limit : listing->size) - offset};
}

// How many zeros are left out at `offset`. A multiple of four unless they end the span, since code may start with one.
static ALWAYS_INLINE uint64_t count_skipped(const Listing *listing, uint64_t offset, uint64_t limit) {
    if (LIKELY(*bytes_at(listing, offset)) || listing->dump->request->shows_zeros)
        return 0;
    uint64_t end = listing->is_blank ? limit : offset;
    while (end < limit && !listing->bytes[end])
        end++;
    uint64_t count = end - offset;
    if (end == limit)
        return count >= SKIPPED_ZEROS || count <= SKIPPED_LAST_ZEROS ? count : 0;
    return count >= SKIPPED_ZEROS ? count & ~3ULL : 0;
}

// Gives how many bytes it showed. The last line is left open.
static ALWAYS_INLINE unsigned put_item(Printer *printer, const Span *span, uint64_t offset, unsigned per_line) {
    const Listing *listing = printer->listing;
    const Request *request = printer->dump.request;
    Text *out = printer->dump.out;
    uint64_t address = listing->section->address + offset;
    const char *bytes = bytes_at(listing, offset);
    bool is_prefixed = request->prefixes_addresses;
    bool shows_raw = is_prefixed ? request->raw_bytes == RAW_SHOWN : request->raw_bytes != RAW_HIDDEN;
    if (UNLIKELY(listing->source))
        source_put_context(listing->source, listing->section, offset);
    if (UNLIKELY(is_prefixed) && !request->hides_addresses)
        put_target(printer, address, true);

    Decoded decoded;
    decoded.has_target = false;
    if (!span->is_data)
        x64_decode(&decoded, code_at(listing, span, offset), address, request->syntax);
    unsigned length = span->is_data ? (unsigned)MIN(per_line, span->limit - offset) : decoded.length;
    unsigned shown = !shows_raw || is_prefixed || request->is_wide ? length : MIN(length, per_line);
    char *at = text_room(out, DECODED_TEXT_ROOM + 4 * (HEX_ROOM + DATA_PER_LINE + per_line));
    at = is_prefixed && !request->hides_addresses ? mempcpy(at, " ", 1) : put_line_start(at, printer, offset);
    if (shows_raw) {
        size_t padding = 3 * (per_line - MIN(shown, per_line));
        at = put_bytes(at, bytes, shown, (int64_t)(span->limit - offset));
        memset(at, ' ', USUAL_PADDING);
        if (UNLIKELY(padding > USUAL_PADDING))
            memset(at, ' ', padding);
        at += padding;
        at = span->is_data ? mempcpy(at, "    ", 4) : mempcpy(at, "\t", 1);
    }
    for (unsigned i = 0; span->is_data && i < length; i++)
        *at++ = printable((uint8_t)bytes[i]);
    out->at = span->is_data ? at : x64_print_decoded(at, &decoded, request->syntax);
    if (decoded.has_target)
        put_target(printer, decoded.target, false);
    for (; shown < length; shown += per_line) {
        at = put_line_start(mempcpy(text_room(out, 8 * HEX_ROOM), "\n", 1), printer, offset + shown);
        out->at = put_bytes(at, bytes + shown, MIN(per_line, length - shown), (int64_t)(span->limit - offset - shown));
    }
    return length;
}

static unsigned bytes_per_line(const Request *request, const Span *span) {
    return request->bytes_per_line ? request->bytes_per_line : span->is_data ? DATA_PER_LINE : CODE_PER_LINE;
}

static void put_heading(Printer *printer, const Span *span) {
    uint64_t address = printer->listing->section->address + span->start;
    put_labelled_address(printer, address, span->label, true);
    text_put(printer->dump.out, ":\n");
    if (!printer->dump.request->shows_all_labels || !span->label)
        return;
    LabelList others = labels_at(printer->listing->labels, printer->listing->number, address);
    for (size_t i = 0; i < others.count; i++) {
        if (label_in(&others, i) != span->label) {
            put_labelled_address(printer, address, label_in(&others, i), true);
            text_put(printer->dump.out, ":\n");
        }
    }
}

static void put_span(Printer *printer, const Span *span) {
    const Listing *listing = printer->listing;
    const Request *request = printer->dump.request;
    Text *out = printer->dump.out;
    unsigned per_line = bytes_per_line(request, span);
    if (!span->is_continued && !request->prefixes_addresses) {
        text_char(out, '\n');
        put_heading(printer, span);
    }
    for (uint64_t offset = span->start; offset < span->stop;) {
        uint64_t skipped = count_skipped(listing, offset, span->limit);
        offset += skipped ? skipped : put_item(printer, span, offset, per_line);
        if (skipped && request->shows_offsets && offset < span->limit)
            text_format(out, "\t... (skipping %lu zeroes, resuming at file offset: 0x%lx)\n", skipped,
                        listing->section->offset + offset);
        else if (skipped)
            text_put(out, "\t...\n");
        else if (!request->is_wide)
            text_char(out, '\n');
        bool is_line_open = !skipped && request->is_wide;
        if (is_line_open || (printer->relocation != printer->last_relocation &&
                             printer->relocation->key < listing->relocation_base + offset))
            put_relocations(printer, offset, is_line_open);
    }
}

static void put_piece(void *context, size_t piece, Text *out, Arena scratch) {
    const Listing *listing = context;
    const Span *span = listing->spans.items + (piece ? listing->piece_ends.items[piece - 1] : 0);
    Printer printer = {{listing->dump->request, listing->dump->view, out, NULL, scratch}, .listing = listing};
    if (printer.dump.request->demangles)
        printer.known_names = ARENA_ARRAY(&printer.dump.arena, KnownName, REMEMBERED_NAMES);
    LabelList relocations = listing->relocations;
    // With --disassemble=NAME, GNU shows the relocations that it has passed over too.
    uint64_t start = listing->relocation_base + (piece ? span->start : listing->start);
    if (relocations.count) {
        printer.relocation =
            relocations.items + (start ? count_keyed_up_to(relocations.items, relocations.count, start - 1) : 0);
        printer.last_relocation = relocations.items + relocations.count;
    }
    for (; span < listing->spans.items + listing->piece_ends.items[piece]; span++)
        put_span(&printer, span);
}

// ---- Spans

// Cuts a long span where an instruction starts, so that threads can share it.
static void add_span(Arena *arena, Listing *listing, Span span, bool is_shared) {
    const Request *request = listing->dump->request;
    for (uint64_t offset = span.start; is_shared && !listing->is_blank && span.stop - span.start > 2 * PIECE_SIZE;) {
        Decoded decoded = {.length = 0};
        uint64_t skipped = count_skipped(listing, offset, span.limit);
        if (!skipped && !span.is_data)
            x64_decode(&decoded, code_at(listing, &span, offset), 0, request->syntax);
        offset += skipped ? skipped : span.is_data ? bytes_per_line(request, &span) : decoded.length;
        if (offset - span.start >= PIECE_SIZE) {
            Span part = span;
            part.stop = span.start = offset;
            VEC_PUSH(arena, &listing->spans, part);
            span.is_continued = true;
        }
    }
    VEC_PUSH(arena, &listing->spans, span);
}

static bool has_name(const Dump *dump, const Label *label, const char *name) {
    Arena scratch = dump->arena;
    const char *own = label->is_plt_entry ? arena_concat(&scratch, label->symbol.name, "@plt") : label->symbol.name;
    return strcmp(written_name(dump->request, &scratch, own), name) == 0;
}

// What --disassemble=NAME shows ends with the function, or else at the next label of its kind.
typedef enum { WAITING, UNTIL_STOP, UNTIL_FUNCTION, UNTIL_LABEL } Selection;

static Selection select_label(const Dump *dump, Selection selection, const Label *label, uint64_t start,
                              uint64_t *stop) {
    bool is_function = label_type(label) == STT_FUNC;
    if (selection == UNTIL_FUNCTION ? is_function
                                    : selection == UNTIL_LABEL && strncmp(label->symbol.name, ".L", 2) != 0)
        return WAITING;
    if (selection != WAITING || !has_name(dump, label, dump->request->only_symbol))
        return selection;
    if (!is_function || !label->symbol.entry->st_size || label->is_plt_entry)
        return is_function ? UNTIL_FUNCTION : UNTIL_LABEL;
    *stop = start + MIN(label->symbol.entry->st_size, *stop - start);
    return UNTIL_STOP;
}

static void find_spans(Dump *dump, Listing *listing, uint64_t start, uint64_t stop) {
    const Request *request = dump->request;
    uint64_t base = listing->section->address;
    const Label *label = labels_find(listing->labels, listing->number, base + start, true, NULL);
    // An instruction that runs past a label takes the relocations there with it.
    bool is_shared = dump->threads && !listing->source && (listing->is_fenced || !listing->relocations.count);
    Selection selection = request->only_symbol ? WAITING : UNTIL_STOP;
    while (start < stop) {
        if (label && request->only_symbol)
            selection = select_label(dump, selection, label, start, &stop);
        bool is_ahead = label && label->symbol.value > base + start;
        const Label *next =
            !label || is_ahead ? label : labels_next(listing->labels, listing->number, label->symbol.value);
        uint64_t end = next ? next->symbol.value - base : stop;
        end = end > stop || end <= start ? stop : end;
        bool is_data = !request->all_as_code && label && !is_ahead && !label->is_borrowed &&
                       label->symbol.section == listing->number && label_type(label) == STT_OBJECT;
        if (selection != WAITING)
            add_span(&dump->arena, listing, (Span){label, start, end, is_data, false, end}, is_shared);
        start = end;
        label = next;
    }
    uint64_t size = 0;
    for (uint32_t i = 0; i < listing->spans.count; i++) {
        size += listing->spans.items[i].stop - listing->spans.items[i].start;
        if ((size >= PIECE_SIZE && is_shared) || i + 1 == listing->spans.count) {
            VEC_PUSH(&dump->arena, &listing->piece_ends, i + 1);
            size = 0;
        }
    }
}

// ---- Sections

// Room for the address of its end, and a space, in whole groups of four.
static unsigned address_digits(const View *view, const ShownSection *section) {
    uint64_t end = section->address + section->size;
    return MIN((end ? hex_digit_count(end) : HEX_ROOM) / 4 * 4 + 4, (unsigned)view->address_digits);
}

static void find_relocations(Dump *dump, Listing *listing) {
    const View *view = dump->view;
    listing->relocation_base = view->is_linked ? listing->section->address : 0;
    if (dump->request->dynamic_relocations) {
        listing->relocations = listing->labels->dynamic;
        listing->relocated_symbols = &view->dynamic_symbols;
    } else if (dump->request->relocations) {
        ElfRelocations table = view_relocations(&dump->arena, view, listing->section->relocations);
        Keyed *items = ARENA_ARRAY_UNSET(&dump->arena, Keyed, table.count);
        for (size_t i = 0; i < table.count; i++)
            items[i] = (Keyed){table.items[i].r_offset, (uintptr_t)&table.items[i]};
        sort_keyed(items, table.count, dump->arena);
        listing->relocations = (LabelList){items, table.count};
        listing->relocated_symbols = &view->symbols;
    }
}

static void put_section(Dump dump, Listing listing, uint64_t start, uint64_t stop) {
    listing.dump = &dump;
    listing.start = start;
    listing.number = (int32_t)(listing.section - dump.view->sections.items);
    listing.digits = address_digits(dump.view, listing.section);
    text_put(dump.out, "\nDisassembly of section ");
    text_escaped(dump.out, str_from(listing.section->name));
    text_put(dump.out, ":\n");
    find_relocations(&dump, &listing);
    find_spans(&dump, &listing, start, stop);
    if (listing.piece_ends.count > 1)
        text_in_parallel(dump.out, dump.threads, listing.piece_ends.count, put_piece, &listing);
    else if (listing.piece_ends.count)
        put_piece(&listing, 0, dump.out, dump.arena);
}

static const char *check_machine(const Dump *dump) {
    const ElfFile *file = &dump->view->file;
    if (dump->request->has_machine)
        return NULL;
    if (!file->header)
        return "names no machine to disassemble for: add '-m i386:x86-64'";
    return file->header->e_machine == EM_X86_64 ? NULL : "is not for x86-64, the only machine that can be disassembled";
}

void dump_code(const Dump *shared) {
    Dump dump = *shared;
    const Request *request = dump.request;
    const View *view = dump.view;
    if (!subject_check(&dump.arena, view->subject, check_machine(&dump)))
        return;
    // Plain bytes get the addresses of the machine.
    View widened = *view;
    widened.address_digits = view->file.header ? view->address_digits : 16;
    dump.view = view = &widened;
    Labels labels;
    labels_collect(&dump.arena, view, request, &labels);
    Listing listing = {.labels = &labels, .source = request->lines || request->source ? source_open(&dump) : NULL};
    ElfFile expanded = view->file;
    VEC_EACH(section, &view->sections) {
        uint64_t start, stop;
        listing.is_blank = !(section->flags & SHOWN_AS(CONTENTS));
        bool is_code = section->flags & SHOWN_AS(CODE) && !listing.is_blank;
        if (!(request->sections.count ? section->is_picked : request->all_as_code || is_code) ||
            !clip_section(request, section, &start, &stop))
            continue;
        Str contents = section->contents;
        if (listing.is_blank) {
            contents = (Str){ARENA_ARRAY(&dump.arena, char, MOST_BYTES_PER_LINE), section->size};
        } else if (contents.length != section->size) {
            if (!subject_check(&dump.arena, view->subject, elf_decompress(dump.arena.pool, &expanded)))
                return;
            contents = elf_section_contents(&expanded, section->index);
        }
        listing.section = section;
        listing.size = contents.length;
        listing.is_fenced = is_code && !request->all_as_code;
        listing.bytes = contents.data;
        put_section(dump, listing, start, MIN(stop, contents.length));
    }
}
