// Generates each function as it comes, and remembers what the object will need to be told of it.
// The code stays where it was encoded: the object borrows it. Only a function with templates is copied, by the
// assembler.
#include "codegen/codegen.h"

#include "codegen/exceptions.h"
#include "codegen/frame_plan.h"
#include "codegen/listing.h"
#include "codegen/stream.h"
#include "codegen/whereabouts.h"
#include "ir/verify.h"
#include "x64/plan.h"
#include "x64/unwind.h"

typedef struct {
    SymbolId symbol;
    SectionId section;
    uint32_t alignment;
    CodeShape shape;
    uint32_t size;                        // with its jump tables
    uint32_t relocations_end, labels_end; // its own start where those of the function before end
    uint32_t marks_end, templates_end, distances_end;
    bool has_templates;
    uint32_t first_call_site, call_site_count; // each has two labels
    uint8_t *bytes;
    uint64_t offset; // in its section
} Function;

typedef struct {
    Str text;
    SrcLoc loc;
    uint32_t functions_before;
} LooseText;

struct Codegen {
    CodegenOptions options;
    Selector *selector;
    Encoder *code;
    Arena arena, scratch;
    VEC(Function) functions;
    VEC(PlacedLabel) labels;
    VEC(LooseText) texts; // assembly outside of functions
    CodeMarks marks;
    bool makes_text;
    SymbolId personality; // if any function has an exception table
};

Codegen *codegen_new(Pool *pool, const CodegenOptions *options) {
    Codegen *codegen = pool_alloc(pool, sizeof *codegen);
    codegen->options = *options;
    codegen->selector = x64_selector_new(pool);
    codegen->code = x64_selector_code(codegen->selector);
    codegen->arena = arena_new(pool);
    codegen->scratch = arena_new(pool);
    if (options->sources)
        x64_track_offsets(codegen->selector);
    return codegen;
}

static void give_unused_slots_room(Func *func) {
    VEC_EACH(slot, &func->slots)
        slot->accesses = slot->accesses ? slot->accesses : SLOT_ESCAPES;
}

// Of the function that was just selected.
static ALWAYS_INLINE void note_function(Codegen *codegen, const Func *func, CodeShape shape) {
    const Encoder *code = codegen->code;
    VEC_EACH(named, &func->named_labels) {
        // A label that was never placed is in code that was dropped; its address must still be some address.
        bool is_placed = func->labels.items[named->label.index].inst;
        VEC_PUSH(&codegen->arena, &codegen->labels,
                 (PlacedLabel){named->symbol, is_placed ? code->label_offsets.items[named->label.index] : 0});
    }
    const CallSites *sites = x64_call_sites(codegen->selector);
    VEC_EACH(site, sites) {
        VEC_PUSH(&codegen->arena, &codegen->labels, (PlacedLabel){.offset = site->end});
        VEC_PUSH(&codegen->arena, &codegen->labels,
                 (PlacedLabel){.offset = code->label_offsets.items[site->pad.index]});
    }
    VEC_PUSH(&codegen->arena, &codegen->functions,
             (Function){.symbol = func->header.symbol,
                        .section = func->header.section,
                        .alignment = func->header.alignment,
                        .shape = shape,
                        .size = x64_offset(code),
                        .relocations_end = code->relocations.count,
                        .labels_end = codegen->labels.count,
                        .marks_end = codegen->marks.count,
                        .templates_end = code->templates.count,
                        .distances_end = code->distances.count,
                        .has_templates = code->templates_end,
                        .first_call_site = codegen->labels.count - 2 * sites->count,
                        .call_site_count = sites->count,
                        .bytes = code->start});
}

void codegen_function(Codegen *codegen, Func *func) {
    ir_assert_valid(func, codegen->scratch);
    Arena scratch = codegen->scratch;
    if (UNLIKELY(func->header.is_debugged))
        give_unused_slots_room(func);
    FramePlan plan = plan_frame(func, &scratch);
    CodeShape shape = x64_select(codegen->selector, func, &plan);
    if (UNLIKELY(codegen->options.sources))
        note_code_marks(&codegen->arena, &codegen->marks, func, x64_instruction_offsets(codegen->selector));
    note_function(codegen, func, shape);
}

void codegen_planned_function(Codegen *codegen, PlannedFunc *planned) {
    CodeShape shape = x64_select_planned(codegen->selector, planned);
    if (planned->whereabouts && !codegen->arena.pool->diags->error_count)
        note_planned_marks(&codegen->arena, &codegen->marks, &(Selected){planned, .selector = codegen->selector});
    note_function(codegen, &planned->func, shape);
}

void codegen_assembly(Codegen *codegen, Str text, SrcLoc loc) {
    VEC_PUSH(&codegen->arena, &codegen->texts, (LooseText){text, loc, codegen->functions.count});
}

void codegen_name_offset(Codegen *codegen, SymbolId symbol, uint32_t offset) {
    VEC_PUSH(&codegen->arena, &codegen->labels, (PlacedLabel){symbol, offset});
    VEC_LAST(&codegen->functions).labels_end = codegen->labels.count;
}

void codegen_name_place(Codegen *codegen, SymbolId symbol, uint32_t inst) {
    Function *function = &VEC_LAST(&codegen->functions);
    uint32_t offset = inst == END_OF_CODE ? function->shape.size
                      : inst              ? x64_instruction_offsets(codegen->selector)[inst]
                                          : 0;
    codegen_name_offset(codegen, symbol, offset);
}

Selected codegen_selected(const Codegen *codegen, const PlannedFunc *planned) {
    const Function *function = &VEC_LAST(&codegen->functions);
    return (Selected){planned, codegen->selector, function->shape.size, function->has_templates || codegen->makes_text};
}

DwarfHome codegen_home(const Codegen *codegen, Ref address) {
    return x64_home(codegen->selector, address);
}

// ---- Into the object

static ObjSymbol *place_symbol(Object *object, SymbolId id, SectionId section, uint64_t offset) {
    ObjSymbol *symbol = object_symbol(object, id);
    symbol->place = SYMBOL_IN_SECTION;
    symbol->section = section;
    symbol->value = offset;
    return symbol;
}

static void write_exception_tables(Codegen *codegen, Object *object) {
    VEC_EACH(function, &codegen->functions) {
        uint32_t count = function->call_site_count;
        if (LIKELY(!count))
            continue;
        Arena scratch = codegen->scratch;
        LandingSite *sites = ARENA_ARRAY_UNSET(&scratch, LandingSite, count);
        PlacedLabel *label = &codegen->labels.items[function->first_call_site];
        for (uint32_t i = 0; i < count; i++) {
            sites[i].return_address = label++->symbol = object_private_symbol(object, STR(""));
            sites[i].pad = label++->symbol = object_private_symbol(object, STR(""));
        }
        function->shape.exception_table = write_exception_table(object, function->symbol, sites, count);
        if (!codegen->personality.index)
            codegen->personality = write_personality_pointer(object);
    }
}

static Str bytes_of(const Function *function) {
    return (Str){(const char *)function->bytes, function->size};
}

static void place_functions(Codegen *codegen, Object *object) {
    uint32_t label = 0;
    VEC_EACH(function, &codegen->functions) {
        ObjSymbol *symbol = object_symbol(object, function->symbol);
        if (symbol->type == STT_NOTYPE)
            symbol->type = STT_FUNC;
        if (UNLIKELY(function->has_templates)) {
            label = function->labels_end;
            continue;
        }
        function->offset = object_lend(object, function->section, bytes_of(function), function->alignment);
        place_symbol(object, function->symbol, function->section, function->offset)->size = function->shape.size;
        for (; label < function->labels_end; label++)
            place_symbol(object, codegen->labels.items[label].symbol, function->section,
                         function->offset + codegen->labels.items[label].offset);
    }
}

static bool has_unwind_tables(const Codegen *codegen) {
    return codegen->options.unwind_tables || codegen->personality.index;
}

static bool describes_frames(const Codegen *codegen) {
    return has_unwind_tables(codegen) || codegen->options.sources;
}

// ---- Through the assembler

// The function whose records end where those of `function` start.
static const Function *previous(const Codegen *codegen, const Function *function) {
    static const Function none;
    return function == codegen->functions.items ? &none : function - 1;
}

// Turns each offset that was noted in a function into what it is now that the templates have their sizes.
static void move_offsets(Codegen *codegen, Object *object, Function *function, const CodeMap *map) {
    const Function *before = previous(codegen, function);
    const Encoder *code = codegen->code;
    function->offset = object_symbol(object, map->stretches[0])->value;
    function->shape.size = code_map_offset(map, object, function->shape.size);
    object_symbol(object, function->symbol)->size = function->shape.size;
    for (uint32_t i = before->relocations_end; i < function->relocations_end; i++)
        code->relocations.items[i].offset = code_map_offset(map, object, code->relocations.items[i].offset);
    for (uint32_t i = before->marks_end; i < function->marks_end; i++)
        codegen->marks.items[i].offset = code_map_offset(map, object, codegen->marks.items[i].offset);
    for (uint32_t i = before->distances_end; i < function->distances_end; i++) {
        Distance old = code->distances.items[i];
        int64_t distance = (int64_t)code_map_offset(map, object, old.to) - code_map_offset(map, object, old.from);
        if (distance != (int64_t)old.to - old.from)
            object_store_difference(object, function->section,
                                    function->offset + code_map_offset(map, object, old.field), sizeof(int32_t),
                                    map->stretches[0], map->stretches[0], distance);
    }
}

static void add_to_stream(Codegen *codegen, Stream *stream, const Function *function, CodeMap *map) {
    const Function *before = previous(codegen, function);
    uint32_t label_count = function->labels_end - before->labels_end;
    map->templates = &codegen->code->templates.items[before->templates_end];
    map->count = function->templates_end - before->templates_end;
    stream_function(stream, function->symbol, function->section, function->alignment, bytes_of(function),
                    function->shape, map, label_count ? &codegen->labels.items[before->labels_end] : NULL, label_count);
}

// In the order of the source, so that what one text defines holds for the later ones.
static NOINLINE void assemble(Codegen *codegen, Object *object) {
    Pool *pool = codegen->arena.pool;
    Stream stream = stream_new(pool, object, &codegen->options.assembler);
    stream.describes_frames = describes_frames(codegen);
    stream.personality = codegen->personality;
    if (stream.describes_frames && !has_unwind_tables(codegen))
        assembler_use_debug_frame(stream.assembler);
    Function *functions = codegen->functions.items;
    uint32_t count = codegen->functions.count;
    CodeMap *maps = ARENA_ARRAY(&codegen->arena, CodeMap, count);
    for (uint32_t i = 0, text = 0; i <= count; i++) {
        for (; text < codegen->texts.count && codegen->texts.items[text].functions_before == i; text++)
            assembler_add_text(stream.assembler, codegen->texts.items[text].text, codegen->texts.items[text].loc);
        if (i < count && functions[i].has_templates)
            add_to_stream(codegen, &stream, &functions[i], &maps[i]);
    }
    assembler_finish(stream.assembler);
    for (uint32_t i = 0; i < count && !pool->diags->error_count; i++)
        if (functions[i].has_templates)
            move_offsets(codegen, object, &functions[i], &maps[i]);
}

// ---- The end

// What is private to the object and in the same section is reached without the linker's help.
static void relocate(Codegen *codegen, Object *object, const Function *function, const CodeRelocation *relocation) {
    SymbolId target = {relocation->target};
    if (relocation->is_runtime)
        target = object_named_symbol(object, str_from(codegen->code->runtime_names.items[relocation->target]));
    const ObjSymbol *symbol = object_symbol(object, target);
    uint64_t offset = function->offset + relocation->offset;
    if (symbol->binding == STB_LOCAL && symbol->place == SYMBOL_IN_SECTION && symbol->type != STT_GNU_IFUNC &&
        symbol->section.index == function->section.index && x64_relocation_is_relative(relocation->type) &&
        !function->has_templates) {
        uint32_t distance = (uint32_t)(symbol->value - offset) + (uint32_t)relocation->addend;
        memcpy(function->bytes + relocation->offset, &distance, sizeof distance);
    } else {
        object_relocate(object, function->section, offset, relocation->type, target, relocation->addend);
    }
}

void codegen_finish(Codegen *codegen, Object *object) {
    write_exception_tables(codegen, object);
    place_functions(codegen, object);
    if (UNLIKELY(codegen->texts.count || codegen->code->templates.count))
        assemble(codegen, object);
    uint32_t relocation = 0;
    VEC_EACH(function, &codegen->functions)
        for (; relocation < function->relocations_end; relocation++)
            relocate(codegen, object, function, &codegen->code->relocations.items[relocation]);

    if (describes_frames(codegen) && codegen->functions.count) {
        UnwindTable table = x64_begin_unwind_table(object, has_unwind_tables(codegen));
        if (codegen->personality.index)
            x64_name_personality(&table, codegen->personality);
        VEC_EACH(function, &codegen->functions)
            if (LIKELY(!function->has_templates)) // the assembler has described those
                x64_describe_function(&table, function->section, function->offset, function->shape, codegen->scratch);
    }
}

void codegen_write_lines(Codegen *codegen, Object *object) {
    DwarfLines *lines = dwarf_lines_new(codegen->arena.pool, object);
    // In the order of their addresses: the assembler's come last.
    for (int has_templates = 0; has_templates < 2; has_templates++) {
        VEC_EACH(function, &codegen->functions) {
            uint32_t first = previous(codegen, function)->marks_end;
            if (function->has_templates == has_templates)
                add_rows(lines, codegen->options.sources, function->section, function->offset,
                         codegen->marks.items + first, function->marks_end - first);
        }
    }
    write_line_table(lines, codegen->options.sources);
}

// ---- As text

void codegen_keep_instructions(Codegen *codegen) {
    codegen->makes_text = true;
    x64_start_recording(codegen->code);
}

// Only the order of the values means anything: the assembler that reads the text decides the rest.
void codegen_finish_symbols(Codegen *codegen, Object *object) {
    write_exception_tables(codegen, object);
    uint64_t order = 0;
    uint32_t label = 0;
    VEC_EACH(function, &codegen->functions) {
        place_symbol(object, function->symbol, function->section, order++);
        for (; label < function->labels_end; label++)
            place_symbol(object, codegen->labels.items[label].symbol, function->section, order);
    }
}

static void print_texts_before(const Codegen *codegen, ObjectPrinter *out, uint32_t function, uint32_t *next) {
    for (; *next < codegen->texts.count && codegen->texts.items[*next].functions_before == function; ++*next)
        print_verbatim(out, codegen->texts.items[*next].text);
}

void codegen_print(Codegen *codegen, ObjectPrinter *out) {
    Listing listing = {out, codegen->code, codegen->options.sources, codegen->personality,
                       .has_unwind_tables = has_unwind_tables(codegen)};
    listing_begin(&listing);
    uint32_t label = 0, mark = 0, text = 0;
    VEC_EACH(function, &codegen->functions) {
        print_texts_before(codegen, out, (uint32_t)(function - codegen->functions.items), &text);
        for (; label < function->labels_end; label++)
            VEC_PUSH(&codegen->arena, &listing.labels,
                     (ListedLabel){codegen->labels.items[label].symbol, codegen->labels.items[label].offset});
        listing_add_function(&listing,
                             &(ListedFunction){.symbol = function->symbol,
                                               .section = function->section,
                                               .alignment = function->alignment,
                                               .size = function->size,
                                               .shape = function->shape,
                                               .bytes = function->bytes,
                                               .marks = listing.sources ? codegen->marks.items + mark : NULL,
                                               .mark_count = function->marks_end - mark},
                             codegen->scratch);
        mark = function->marks_end;
    }
    print_texts_before(codegen, out, codegen->functions.count, &text);
}
