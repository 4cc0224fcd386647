// Gives the fragments their sizes, and then copies the streams into the object.
//
// Every branch starts short, and grows when its target is out of reach. A pass moves each fragment as it gets to it.
// It guesses how far the later ones will move just as GNU as does, so that the same branches end up long.
#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"
#include "base/leb128.h"

enum { SHORT_BRANCH = 2, NEAR_JUMP = 5, NEAR_CONDITIONAL = 6 };
// Past these many passes, numbers no longer shrink; then every branch grows; and then the text is refused.
enum { PASSES_WITH_SHRINKING = 16, PASSES_WITH_SHORT_BRANCHES = 100, MAX_PASSES = 200 };

typedef struct {
    Assembler *as;
    unsigned number; // in pass 0, no address is known yet
    Stream *stream;
    uint32_t index;  // of the fragment
    int64_t stretch; // how far it has moved
} Pass;

// A jump may skip the PLT to a symbol that is global here, but a stronger definition could replace a weak one.
static bool stays_in_place(const Assembler *as, const Fragment *branch) {
    const Symbol *symbol = branch->value.plus;
    if (!symbol->id.index)
        return true;
    const ObjSymbol *known = object_symbol(as->object, symbol->id);
    bool is_preemptible = known->binding != STB_LOCAL && known->visibility == STV_DEFAULT;
    return known->type != STT_GNU_IFUNC && known->binding != STB_WEAK && !(is_preemptible && branch->goes_by_plt);
}

// False unless the branch can be resolved within its section.
static ALWAYS_INLINE bool find_target(Assembler *as, const Stream *stream, const Fragment *branch, Value *target) {
    *target = branch->value;
    if (UNLIKELY(target->plus->kind != IS_LABEL || target->minus)) {
        *target = as_settle(as, *target);
        if (!target->plus || target->minus || !has_address(target->plus) ||
            (branch->value.plus->is_weak_reference && !stays_in_place(as, &(Fragment){.value = *target})))
            return false;
    }
    return symbol_section(target->plus) == stream->section && stays_in_place(as, branch);
}

static uint64_t long_size(const Fragment *branch) {
    return branch->detail == JUMP_ALWAYS ? NEAR_JUMP : NEAR_CONDITIONAL;
}

static ALWAYS_INLINE uint64_t size_branch(const Pass *pass, const Fragment *branch, uint64_t address, uint64_t size) {
    Value target;
    if (size > SHORT_BRANCH || pass->number > PASSES_WITH_SHORT_BRANCHES ||
        !find_target(pass->as, pass->stream, branch, &target))
        return long_size(branch);
    if (!pass->number)
        return SHORT_BRANCH;
    int64_t distance = (int64_t)(symbol_address(target.plus) + (uint64_t)target.addend - address - SHORT_BRANCH);
    if (pass->stretch && target.plus->kind == IS_LABEL) {
        // What lies ahead is taken to move as far as this did, unless padding between may absorb that.
        Spot spot = target.plus->spot;
        bool is_near = spot.stream == pass->stream;
        bool is_ahead = is_near ? spot.fragment >= pass->index : spot.stream->number > pass->stream->number;
        if (is_ahead &&
            (pass->stretch < 0 || (is_near && spot.stream->fragments.items[spot.fragment].region == branch->region)))
            distance = (int64_t)((uint64_t)distance + (uint64_t)pass->stretch);
        else if (is_ahead && distance < -1)
            return SHORT_BRANCH;
    }
    return distance == (int8_t)distance ? SHORT_BRANCH : long_size(branch);
}

// What can no longer change is kept, so that later passes need not work it out.
static Value settle_fragment(Assembler *as, Fragment *fragment) {
    if (is_constant(fragment->value))
        return fragment->value;
    as->read_moving_address = false;
    Value value = as_settle(as, fragment->value);
    if (is_constant(value) && !as->read_moving_address)
        fragment->value = value;
    return value;
}

static char *put_leb128(char *at, const Fragment *fragment, int64_t number) {
    return fragment->detail ? put_sleb128(at, number) : put_uleb128(at, (uint64_t)number);
}

static uint64_t size_leb128(const Pass *pass, Fragment *fragment, uint64_t size) {
    char bytes[LONGEST_LEB128];
    Value value = settle_fragment(pass->as, fragment);
    if (!pass->number && !is_constant(fragment->value))
        return 1;
    uint64_t needed = (uint64_t)(put_leb128(bytes, fragment, value.addend) - bytes);
    return pass->number > PASSES_WITH_SHRINKING ? MAX(needed, size) : needed;
}

// How many bytes a FILL or an ORIGIN asks for, which may be negative. False if that is no number.
static bool find_filling(Assembler *as, const Section *section, Fragment *fragment, uint64_t address, int64_t *size) {
    Value value = settle_fragment(as, fragment);
    if (fragment->kind == FRAGMENT_FILL) {
        *size = MAX(MIN(value.addend, LARGEST_FILLING), -1) * (fragment->has_nops ? 1 : fragment->unit);
        return is_constant(value);
    }
    bool is_here = value.plus && has_address(value.plus) && symbol_section(value.plus) == section;
    *size = (int64_t)((is_here ? symbol_address(value.plus) : section->start) + (uint64_t)value.addend - address);
    *size = MIN(*size, LARGEST_FILLING);
    return !value.minus && (is_here || !value.plus);
}

static ALWAYS_INLINE uint64_t size_fragment(const Pass *pass, Fragment *fragment, uint64_t address, uint64_t old_size) {
    int64_t size;
    switch (fragment->kind) {
    case FRAGMENT_BRANCH: return size_branch(pass, fragment, address, old_size);
    case FRAGMENT_LEB128: return size_leb128(pass, fragment, old_size);
    case FRAGMENT_ALIGN:
        size = (int64_t)(align_up(address, (uint64_t)1 << fragment->detail) - address);
        return size <= fragment->value.addend ? (uint64_t)size : 0;
    default:
        if (!pass->number && !is_constant(fragment->value))
            return 0;
        pass->as->epoch++;
        if (!find_filling(pass->as, pass->stream->section, fragment, address, &size) || size < 0)
            return 0;
        if (address + (uint64_t)size > MAX_SECTION_SIZE &&
            object_section_type(pass->as->object, pass->stream->section->id) != SHT_NOBITS)
            diag_fatal(pass->as->diags, fragment->loc, "with this, the section is larger than 2 GB");
        if (address + (uint64_t)size >= LARGEST_FILLING)
            diag_fatal(pass->as->diags, fragment->loc, "with this, the section is larger than any address space");
        return (uint64_t)size;
    }
}

// Returns a fragment whose size changed, or NULL.
static const Fragment *run_pass(Assembler *as, Section *section, unsigned number) {
    Pass pass = {.as = as, .number = number};
    const Fragment *changed = NULL;
    uint64_t address = section->start;
    as->epoch++;
    VEC_EACH(stream, &section->streams) {
        Fragment *fragments = (pass.stream = *stream)->fragments.items;
        uint64_t old_shift = fragments[0].shift, shift = fragments[0].shift = address;
        for (pass.index = 1; pass.index < pass.stream->fragments.count; pass.index++) {
            Fragment *fragment = &fragments[pass.index];
            uint64_t old_size = fragment->shift - old_shift;
            pass.stretch = (int64_t)(shift - old_shift);
            uint64_t size = size_fragment(&pass, fragment, shift + fragment->offset, old_size);
            changed = size != old_size ? fragment : changed;
            old_shift = fragment->shift;
            fragment->shift = shift += size;
        }
        address = shift + pass.stream->bytes.count;
    }
    section->end = address;
    return changed;
}

static void begin_section(Assembler *as, Section *section) {
    uint64_t size = object_section_size(as->object, section->id);
    section->start = align_up(size, section->alignment);
    run_pass(as, section, 0);
}

void as_lay_out(Assembler *as) {
    // Most sections depend only on themselves. They go first, since debugging information measures them.
    VEC_EACH(each, &as->sections) {
        Section *section = *each;
        if (!section || section->is_settled || section->has_formulas)
            continue;
        begin_section(as, section);
        for (unsigned number = 1; run_pass(as, section, number);)
            number++;
        section->is_settled = true;
    }
    const Fragment *changed;
    unsigned number = 0;
    do {
        changed = NULL;
        VEC_EACH(section, &as->sections) {
            if (*section && !(*section)->is_settled && !number)
                begin_section(as, *section);
            const Fragment *found =
                *section && !(*section)->is_settled && number ? run_pass(as, *section, number) : NULL;
            changed = found ? found : changed;
        }
        if (changed && number == MAX_PASSES)
            diag_fatal(as->diags, changed->loc, "the size of this depends on itself, and never settles");
    } while (!number++ || changed);
    VEC_EACH(section, &as->sections)
        if (*section)
            (*section)->is_settled = true;
    as->epoch++;
}

// ---- Contents

static void write_branch(Assembler *as, Stream *stream, const Fragment *branch, uint64_t address, uint64_t size,
                         char *out) {
    bool is_jump = branch->detail == JUMP_ALWAYS, is_short = size == SHORT_BRANCH;
    char *field = out;
    if (!is_short && !is_jump)
        *field++ = 0x0f;
    *field++ = (char)(is_short ? (is_jump ? 0xeb : 0x70 | branch->detail) : is_jump ? 0xe9 : 0x80 | branch->detail);
    Value target;
    if (find_target(as, stream, branch, &target)) {
        int64_t distance = (int64_t)(symbol_address(target.plus) + (uint64_t)target.addend - address - size);
        if (distance != (is_short ? (int8_t)distance : (int32_t)distance))
            as_report(as, branch->loc, "the target is too far for a jump");
        *field = (char)distance;
        if (!is_short)
            memcpy(field, &distance, sizeof(int32_t));
        return;
    }
    Fixup fixup = {.value = branch->value,
                   .loc = branch->loc,
                   .size = 4,
                   .use = FIELD_BRANCH,
                   .modifier = branch->goes_by_plt ? MODIFIER_PLT : 0};
    const Symbol *symbol = branch->value.plus;
    if (has_address(symbol) && as_is_local(as, symbol) && stays_in_place(as, branch))
        fixup = (Fixup){.value = branch->value, .loc = branch->loc, .size = 4, .use = FIELD_RELATIVE};
    fixup.value.addend = (int64_t)((uint64_t)fixup.value.addend - 4);
    as_resolve_fixup(as, stream, &fixup, address + size - 4, field);
}

// One that may not shrink goes on with bytes that add nothing.
static void write_leb128(Assembler *as, Fragment *fragment, uint64_t size, char *out) {
    Value value = settle_fragment(as, fragment);
    if (!is_constant(value)) {
        as_report(as, fragment->loc, "this must be a number, but %s", as_explain_unknown(as, value));
        return;
    }
    char bytes[LONGEST_LEB128];
    uint64_t length = (uint64_t)(put_leb128(bytes, fragment, value.addend) - bytes);
    for (uint64_t i = 0; i < size; i++)
        out[i] = (char)((i < length                             ? bytes[i]
                         : fragment->detail && value.addend < 0 ? 0x7f
                                                                : 0) |
                        (i + 1 < size ? 0x80 : 0));
}

static void check_filling(Assembler *as, const Section *section, Fragment *fragment, uint64_t address) {
    int64_t size;
    if (!find_filling(as, section, fragment, address, &size))
        as_report(as, fragment->loc, "this must be a number%s, but %s",
                  fragment->kind == FRAGMENT_ORIGIN ? " or a place in this section" : "",
                  as_explain_unknown(as, as_settle(as, fragment->value)));
    else if (size < 0 && fragment->kind == FRAGMENT_ORIGIN)
        as_report(as, fragment->loc, "this would move backward, from offset %#lx to %#lx", address,
                  address + (uint64_t)size);
}

// `contents` is NULL in a section that has none.
static void write_stream(Assembler *as, Stream *stream, char *contents) {
    const Section *section = stream->section;
    for (uint32_t i = 0; i < stream->fragments.count; i++) {
        Fragment *fragment = &stream->fragments.items[i];
        uint64_t size = i ? fragment->shift - fragment[-1].shift : 0,
                 address = fragment->shift + fragment->offset - size;
        if (fragment->kind >= FRAGMENT_FILL)
            check_filling(as, section, fragment, address);
        if (!contents)
            continue;
        char *out = contents + (address - section->start);
        if (fragment->kind == FRAGMENT_BRANCH)
            write_branch(as, stream, fragment, address, size, out);
        else if (fragment->kind == FRAGMENT_LEB128)
            write_leb128(as, fragment, size, out);
        else if (fragment->has_nops)
            x64_fill_with_nops(out, size, fragment->unit);
        else if (fragment->pattern)
            as_repeat_pattern(out, size, fragment->pattern, fragment->unit);
        uint32_t end = i + 1 < stream->fragments.count ? fragment[1].offset : stream->bytes.count;
        if (end > fragment->offset)
            memcpy(out + size, stream->bytes.items + fragment->offset, end - fragment->offset);
    }
}

static bool holds_only_zeros(const Stream *stream) {
    VEC_EACH(byte, &stream->bytes)
        if (*byte)
            return false;
    VEC_EACH(fragment, &stream->fragments)
        if (fragment->kind == FRAGMENT_BRANCH || fragment->kind == FRAGMENT_LEB128)
            return false;
    return !stream->first_fixups;
}

static void resolve_fixups(Assembler *as, Stream *stream) {
    size_t count = 0;
    for (const FixupBlock *block = stream->first_fixups; block; block = block->next)
        count += block->count;
    object_expect_relocations(as->object, stream->section->id, count);
    for (const FixupBlock *block = stream->first_fixups; block; block = block->next)
        for (const Fixup *fixup = block->items; fixup < block->items + block->count; fixup++)
            as_resolve_fixup(as, stream, fixup, spot_address((Spot){stream, fixup->fragment, fixup->offset}),
                             stream->bytes.items + fixup->offset);
}

static void write_section(Assembler *as, Section *section) {
    Str name = object_section_name(as->object, section->id);
    uint64_t size = section->end - section->start;
    if (object_section_type(as->object, section->id) == SHT_NOBITS) {
        VEC_EACH(stream, &section->streams) {
            if (!holds_only_zeros(*stream))
                as_report(as, section->loc, "'%.*s' has no contents in the file, so it can hold only zeros",
                          STR_ARGS(name));
            write_stream(as, *stream, NULL);
        }
        object_reserve(as->object, section->id, size, section->alignment);
        return;
    }
    if (section->end > MAX_SECTION_SIZE)
        diag_fatal(as->diags, section->loc, "'%.*s' is larger than 2 GB", STR_ARGS(name));
    VEC_EACH(stream, &section->streams)
        resolve_fixups(as, *stream);

    // A linker merges only whole entries.
    uint64_t padded = is_power_of_two(section->entry_size) ? align_up(size, section->entry_size) : size;
    const Stream *only = section->streams.count == 1 ? section->streams.items[0] : NULL;
    char *contents = only && only->fragments.count == 1 && size && padded == size ? only->bytes.items : NULL;
    if (!contents) {
        contents = pool_alloc(as->arena.pool, padded);
        VEC_EACH(stream, &section->streams)
            write_stream(as, *stream, contents);
    }
    object_lend(as->object, section->id, (Str){contents, padded}, section->alignment);
}

void as_write_sections(Assembler *as) {
    VEC_EACH(section, &as->sections)
        if (*section && (*section)->streams.count)
            write_section(as, *section);
    as_add_stated_relocations(as);
}
