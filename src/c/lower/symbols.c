// The symbols and sections of functions and variables.
//
// A later declaration can make a name weak or hidden, so a symbol only gets its binding at the end.
#include "c/lower/lowerer.h"

const Attribute *alias_target(const Entity *entity) {
    for (const Attribute *attribute = entity->attributes; attribute; attribute = attribute->next)
        if (attribute->kind == ATTRIBUTE_ALIAS || attribute->kind == ATTRIBUTE_IFUNC ||
            (attribute->kind == ATTRIBUTE_WEAKREF && attribute->text.length))
            return attribute;
    return NULL;
}

static Str symbol_name(const Lowerer *l, const Entity *entity) {
    const Attribute *renamed = entity_has(entity, ATTRIBUTE_WEAKREF) ? alias_target(entity) : NULL;
    if (!renamed)
        renamed = attribute_find(entity->attributes, ATTRIBUTE_ASM_NAME);
    return renamed ? renamed->text : entity_name(l->unit, entity);
}

SymbolId create_symbol(Lowerer *l, Entity *entity) {
    Arena *arena = &l->unit->arena;
    if (entity->linkage) {
        entity->symbol = object_named_symbol(l->object, symbol_name(l, entity));
        VEC_PUSH(arena, &l->named, entity);
    } else {
        Str name = entity->name.id ? symbol_name(l, entity) : STR("");
        if (name.length && !entity_has(entity, ATTRIBUTE_ASM_NAME))
            name = str_from(arena_format(arena, "%.*s.%u", STR_ARGS(name), l->static_count++));
        entity->symbol = object_private_symbol(l->object, name);
    }
    if (entity->is_thread_local)
        object_symbol(l->object, entity->symbol)->type = STT_TLS;
    if (entity->kind == ENTITY_FUNCTION && entity->body && !entity->is_nested)
        VEC_PUSH(arena, &l->wanted, entity);
    return entity->symbol;
}

void report_symbol_clash(Lowerer *l, const Entity *entity, SymbolId symbol) {
    diag_fatal(l->unit->diags, entity->loc, "the symbol '%.*s' is defined twice, under different names in C",
               STR_ARGS(object_symbol(l->object, symbol)->name));
}

SymbolId label_symbol(Lowerer *l, JumpTarget *label) {
    if (!label->symbol.index)
        label->symbol = object_private_symbol(l->object, STR(""));
    return label->symbol;
}

// ---- Addresses

static bool is_defined_here(const Entity *entity) {
    return (entity->is_defined || entity->is_tentative) &&
           !(entity->kind == ENTITY_FUNCTION && function_is_inline_only(entity));
}

uint8_t visibility_of(const Lowerer *l, const Entity *entity) {
    const Attribute *visibility = attribute_find(entity->attributes, ATTRIBUTE_VISIBILITY);
    return visibility ? (uint8_t)visibility->number : is_defined_here(entity) ? l->options->visibility : STV_DEFAULT;
}

bool binds_locally(const Lowerer *l, const Entity *entity) {
    if (UNLIKELY(entity->attributes) && (entity_has(entity, ATTRIBUTE_WEAK) || entity_has(entity, ATTRIBUTE_WEAKREF) ||
                                         entity_has(entity, ATTRIBUTE_IFUNC)))
        return false;
    if (entity->linkage != LINKAGE_EXTERNAL)
        return true;
    CodeModel model = l->options->code_model;
    if (model != CODE_PIC && (is_defined_here(entity) || (model == CODE_FIXED && !entity->is_thread_local)))
        return true;
    uint8_t visibility = visibility_of(l, entity);
    return visibility == STV_HIDDEN || visibility == STV_INTERNAL;
}

static TlsModel tls_model_of(const Lowerer *l, const Entity *entity) {
    TlsModel model = l->options->code_model == CODE_PIC ? TLS_GLOBAL_DYNAMIC
                     : binds_locally(l, entity)         ? TLS_LOCAL_EXEC
                                                        : TLS_INITIAL_EXEC;
    const Attribute *asked = attribute_find(entity->attributes, ATTRIBUTE_TLS_MODEL);
    return asked ? MAX(model, (TlsModel)asked->number) : model;
}

Ref lower_global_address(Lowerer *l, Entity *entity) {
    if (UNLIKELY(!l->func->reachable))
        return ref_immediate(0);
    if (UNLIKELY(entity->is_nested))
        return entity->body->trampoline;
    if (UNLIKELY(entity->is_register))
        return lower_register_address(l, entity);
    if (UNLIKELY(entity->is_thread_local))
        return ir_thread_local(l->func, symbol_of(l, entity), tls_model_of(l, entity));
    return ir_symbol(symbol_of(l, entity), binds_locally(l, entity));
}

SymbolId inline_copy_of(const Lowerer *l, const Entity *function) {
    const SymbolId *copy = name_map_get(&l->inline_copies, function->name);
    return copy ? *copy : (SymbolId){0};
}

// A program may count on such a function being inlined, and have no external definition of it.
static SymbolId want_inline_copy(Lowerer *l, Entity *function) {
    Arena *arena = &l->unit->arena;
    if (!inline_copy_of(l, function).index) {
        Str name = str_from(arena_format(arena, "%.*s.inline", STR_ARGS(entity_name(l->unit, function))));
        SymbolId copy = object_private_symbol(l->object, name);
        *name_map_slot(arena, &l->inline_copies, function->name) = arena_copy(arena, &copy, sizeof copy);
        VEC_PUSH(arena, &l->wanted, function);
    }
    return inline_copy_of(l, function);
}

static void report_marked_call(Lowerer *l, const Entity *function, SrcLoc loc) {
    Str name = entity_name(l->unit, function);
    for (const Attribute *mark = function->attributes; mark; mark = mark->next) {
        if (mark->kind == ATTRIBUTE_ERROR)
            diag_error(l->unit->diags, loc, "'%.*s' may not be called: %.*s", STR_ARGS(name), STR_ARGS(mark->text));
        else if (mark->kind == ATTRIBUTE_WARNING)
            diag_warning(l->unit->diags, WARN_ATTRIBUTE_WARNING, loc, "'%.*s' should not be called: %.*s",
                         STR_ARGS(name), STR_ARGS(mark->text));
        else
            continue;
        return;
    }
}

// Each refused intrinsic is an entity of its own, which is declared at its call.
void lower_report_call(Lowerer *l, SymbolId callee, SrcLoc loc) {
    const Entity *marked = NULL;
    VEC_EACH(each, &l->named) {
        const Entity *entity = *each;
        if (entity->symbol.index == callee.index && (!marked || entity->loc.offset == loc.offset) &&
            (entity_has(entity, ATTRIBUTE_ERROR) || entity_has(entity, ATTRIBUTE_WARNING)))
            marked = entity;
    }
    if (marked)
        report_marked_call(l, marked, loc);
}

static bool calls_inline_copy(const Lowerer *l, const Entity *function) {
    if (!function_is_inline_only(function) || function == l->function)
        return false;
    bool has_copy = function->body ? !function->body->forwards_arguments : inline_copy_of(l, function).index;
    // Where gcc would inline it, a program may lack the external definition. So the quick path calls the copy too.
    bool would_inline = l->optimizes && !l->options->no_inlining && !l->body->is_unoptimized;
    return has_copy && (entity_has(function, ATTRIBUTE_ALWAYS_INLINE) || l->func->header.is_optimized || would_inline);
}

Ref lower_callee(Lowerer *l, Entity *function, SrcLoc loc) {
    if (UNLIKELY((function->attributes || function->is_inline) && l->func->reachable)) {
        if (!l->func->header.is_optimized)
            report_marked_call(l, function, loc);
        if (calls_inline_copy(l, function))
            return ir_symbol(want_inline_copy(l, function), true);
    }
    return lower_global_address(l, function);
}

// ---- Sections

static const struct {
    const char *name;
    uint32_t type;
    uint64_t flags;
} usual_sections[] = {
    [IN_TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    [IN_DATA] = {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    [IN_ZEROS] = {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
    [IN_CONSTANTS] = {".rodata", SHT_PROGBITS, SHF_ALLOC},
    [IN_RELOCATED_CONSTANTS] = {".data.rel.ro", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    [IN_THREAD_DATA] = {".tdata", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
    [IN_THREAD_ZEROS] = {".tbss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
};

static bool is_section_or_below(Str name, const char *prefix) {
    size_t length = strlen(prefix);
    return str_starts_with(name, (Str){prefix, length}) && (name.length == length || name.data[length] == '.');
}

// As in the assembler, some names imply a type.
static uint32_t section_type_by_name(Str name) {
    return is_section_or_below(name, ".bss") || is_section_or_below(name, ".tbss") ? SHT_NOBITS
           : is_section_or_below(name, ".init_array")                              ? SHT_INIT_ARRAY
           : is_section_or_below(name, ".fini_array")                              ? SHT_FINI_ARRAY
           : is_section_or_below(name, ".preinit_array")                           ? SHT_PREINIT_ARRAY
           : is_section_or_below(name, ".note")                                    ? SHT_NOTE
                                                                                   : SHT_PROGBITS;
}

static SectionId named_section(Lowerer *l, const Entity *entity, Str name, UsualSection usual) {
    uint64_t flags = usual_sections[usual].flags | (entity_has(entity, ATTRIBUTE_RETAIN) ? SHF_GNU_RETAIN : 0);
    SectionId section = object_section(l->object, name, section_type_by_name(name), flags);
    uint64_t clash = (flags ^ object_section_flags(l->object, section)) & SHF_TLS;
    if (clash)
        diag_fatal(l->unit->diags, entity->loc,
                   "'%.*s' would make the section '%.*s' a mix of thread-local and other data",
                   STR_ARGS(entity_name(l->unit, entity)), STR_ARGS(name));
    object_add_section_flags(l->object, section, flags);
    return section;
}

SectionId section_for(Lowerer *l, const Entity *entity, UsualSection usual) {
    if (entity && entity->name.id) {
        const Attribute *asked = attribute_find(entity->attributes, ATTRIBUTE_SECTION);
        if (asked)
            return named_section(l, entity, asked->text, usual);
        if ((usual == IN_TEXT ? l->options->function_sections : l->options->data_sections) ||
            entity_has(entity, ATTRIBUTE_RETAIN)) {
            Arena scratch = l->scratch;
            Str symbol =
                entity->symbol.index ? object_symbol(l->object, entity->symbol)->name : entity_name(l->unit, entity);
            return named_section(
                l, entity, str_from(arena_format(&scratch, "%s.%.*s", usual_sections[usual].name, STR_ARGS(symbol))),
                usual);
        }
    }
    if (UNLIKELY(!l->sections[usual].index))
        l->sections[usual] = object_section(l->object, str_from(usual_sections[usual].name), usual_sections[usual].type,
                                            usual_sections[usual].flags);
    return l->sections[usual];
}

static void register_in(Lowerer *l, Entity *function, const Attribute *attribute, const char *table) {
    if (!attribute)
        return;
    Arena scratch = l->scratch;
    Str name = str_from(
        attribute->number == DEFAULT_PRIORITY ? table : arena_format(&scratch, "%s.%05lu", table, attribute->number));
    SectionId section = object_section(l->object, name, section_type_by_name(name), SHF_ALLOC | SHF_WRITE);
    uint64_t offset = object_reserve(l->object, section, sizeof(uint64_t), sizeof(uint64_t));
    object_relocate(l->object, section, offset, ABI_POINTER_RELOCATION, symbol_of(l, function), 0);
}

void register_constructors(Lowerer *l, Entity *function) {
    register_in(l, function, attribute_find(function->attributes, ATTRIBUTE_CONSTRUCTOR), ".init_array");
    register_in(l, function, attribute_find(function->attributes, ATTRIBUTE_DESTRUCTOR), ".fini_array");
}

// ---- The end

static void make_alias(Lowerer *l, SymbolId alias, SymbolId target, uint8_t type) {
    ObjSymbol *symbol = object_symbol(l->object, alias);
    symbol->place = SYMBOL_ALIAS;
    symbol->target = target;
    symbol->type = type;
}

static uint8_t symbol_type_of(const Entity *entity) {
    if (entity->kind == ENTITY_FUNCTION)
        return entity_has(entity, ATTRIBUTE_IFUNC) ? STT_GNU_IFUNC : STT_FUNC;
    return entity->is_thread_local ? STT_TLS : STT_OBJECT;
}

static void define_aliases(Lowerer *l, const Entity *entity) {
    const Attribute *target = alias_target(entity);
    if (target && !entity_has(entity, ATTRIBUTE_WEAKREF))
        make_alias(l, entity->symbol, object_named_symbol(l->object, target->text), symbol_type_of(entity));
    for (const Attribute *version = entity->attributes; version && is_defined_here(entity); version = version->next)
        if (version->kind == ATTRIBUTE_SYMVER)
            make_alias(l, object_named_symbol(l->object, version->text), entity->symbol, symbol_type_of(entity));
    if (entity->kind == ENTITY_FUNCTION && inline_copy_of(l, entity).index && !function_is_inline_only(entity))
        make_alias(l, inline_copy_of(l, entity), entity->symbol, STT_FUNC);
}

static void check_alias(Lowerer *l, const Entity *entity) {
    ObjSymbol *alias = object_symbol(l->object, entity->symbol);
    const ObjSymbol *target = alias;
    for (uint32_t steps = 0; target->place == SYMBOL_ALIAS && steps <= l->named.count; steps++)
        target = object_symbol(l->object, target->target);
    const Attribute *named = alias_target(entity);
    if (target->place != SYMBOL_IN_SECTION && named)
        diag_error(l->unit->diags, named->loc, "'%.*s' is an alias of '%.*s', which is not defined in this file",
                   STR_ARGS(alias->name), STR_ARGS(named->text));
    else if (alias->type != STT_GNU_IFUNC)
        alias->type = target->type;
}

static void bind(Lowerer *l, const Entity *entity) {
    ObjSymbol *symbol = object_symbol(l->object, entity->symbol);
    if (entity->linkage == LINKAGE_INTERNAL && symbol->place != SYMBOL_UNDEFINED) {
        symbol->binding = STB_LOCAL;
        return;
    }
    if (entity->linkage == LINKAGE_INTERNAL && symbol->type == STT_FUNC) // the optimizer has dropped it
        return;
    if (entity->linkage == LINKAGE_INTERNAL)
        diag_warning(l->unit->diags, WARN_UNNAMED, entity->loc, "'%.*s' is 'static' and is used, but is never defined",
                     STR_ARGS(symbol->name));
    if (entity_has(entity, ATTRIBUTE_WEAK))
        symbol->binding = STB_WEAK;
    if (visibility_of(l, entity) != STV_DEFAULT)
        symbol->visibility = visibility_of(l, entity);
}

// It makes its target weak, unless something else names the target.
static void bind_weak_reference(Lowerer *l, const Entity *reference) {
    VEC_EACH(other, &l->named)
        if ((*other)->symbol.index == reference->symbol.index && !entity_has(*other, ATTRIBUTE_WEAKREF))
            return;
    object_symbol(l->object, reference->symbol)->binding = STB_WEAK;
}

void lower_finish_symbols(Lowerer *l) {
    VEC_EACH(each, &l->inline_allocas)
        if (object_symbol(l->object, each->function)->place != SYMBOL_UNDEFINED)
            diag_error(l->unit->diags, each->loc,
                       "'alloca' in an 'always_inline' function is not supported unless all its callers are optimized: "
                       "they would lose the memory");
    VEC_EACH(entity, &l->named)
        if ((*entity)->attributes)
            define_aliases(l, *entity);
    VEC_EACH(entity, &l->named) {
        if (entity_has(*entity, ATTRIBUTE_WEAKREF)) {
            bind_weak_reference(l, *entity);
            continue;
        }
        if (object_symbol(l->object, (*entity)->symbol)->place == SYMBOL_ALIAS)
            check_alias(l, *entity);
        bind(l, *entity);
        if (UNLIKELY(l->describer) && (*entity)->kind == ENTITY_STATIC_DATA)
            debug_describe_global(l->describer, *entity);
    }
}
