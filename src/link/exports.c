#include "link/exports.h"

#include "link/libraries.h"
#include "link/object_file.h"
#include "link/patterns.h"
#include "link/resolve.h"
#include "link/script.h"
#include "link/symbols.h"
#include "link/versions.h"
#include "link/workers.h"

static bool has_own_version(const Symbol *symbol) {
    return symbol->has_version_suffix || symbol->name[symbol->name_length];
}

static void set_version(Symbol *symbol, uint16_t version) {
    symbol->version = version;
    symbol->is_localized = version == VER_NDX_LOCAL;
}

static void apply_wildcards(Linker *linker, const SymbolPatterns *patterns) {
    PatternIndex index = patterns_index(&linker->arena, patterns);
    for (uint32_t id = 1; !index.is_empty && id < linker->symbols.count; id++) {
        Symbol *symbol = link_symbol(linker, id);
        if (!symbol_is_defined(symbol) || symbol_is_hidden(symbol) || has_own_version(symbol))
            continue;
        const SymbolPattern *best = patterns_best(&index, linker->arena, symbol_name(symbol));
        if (best)
            set_version(symbol, best->version);
    }
}

static void apply_exact_name(Linker *linker, const SymbolPattern *pattern) {
    Symbol *symbol = symbols_find(linker, str_from(pattern->text));
    if (symbol && symbol_is_defined(symbol)) {
        if (!has_own_version(symbol))
            set_version(symbol, pattern->version);
        return;
    }
    if (!linker->options->no_undefined_version || pattern->version == VER_NDX_LOCAL)
        return;
    if (pattern->version >= FIRST_VERSION) {
        const char *version = linker->versions.items[pattern->version - FIRST_VERSION].name;
        symbol = symbols_find(linker, str_from(arena_format(&linker->arena, "%s@%s", pattern->text, version)));
    }
    if (!symbol || !symbol_is_defined(symbol))
        diag_error(linker->diags, NO_LOC, "the version script exports '%s', which is not defined", pattern->text);
}

static void apply_version_scripts(Linker *linker) {
    SymbolPatterns patterns = script_version_patterns(linker);
    VEC_EACH(path, &linker->options->version_scripts)
        script_read_versions(linker, *path, &patterns);
    apply_wildcards(linker, &patterns);
    for (uint32_t i = patterns.count; i--;) // so that the first mention of a name wins
        if (patterns.items[i].is_exact && !patterns.items[i].is_demangled)
            apply_exact_name(linker, &patterns.items[i]);
}

// `.symver name, name@VERSION` leaves `name` behind, which is not meant to be a second export.
static void hide_unversioned_twin(const Linker *linker, const Symbol *symbol) {
    Symbol *twin = symbols_find(linker, symbol_base_name(symbol));
    if (twin && symbol_is_defined(twin) && !has_own_version(twin) &&
        (twin->version == (symbol->version & ~ELF_VERSION_HIDDEN) ||
         (twin->section == symbol->section && twin->value == symbol->value)))
        set_version(twin, VER_NDX_LOCAL);
}

static void apply_own_versions(Linker *linker) {
    for (uint32_t id = 1; id < linker->symbols.count; id++) {
        Symbol *symbol = link_symbol(linker, id);
        if (!symbol_is_defined(symbol) || !has_own_version(symbol))
            continue;
        Str name = symbol_version_name(symbol);
        uint16_t version = (uint16_t)map_get(&linker->versions_by_name, name);
        if (!version && name.length && linker->is_shared) {
            diag_error(linker->diags, NO_LOC, "'%s' defines '%s', but no version script has the version '%.*s'",
                       object_file_name(&linker->arena, linker->objects.items[symbol->file]), symbol->name,
                       STR_ARGS(name));
            continue;
        }
        symbol->version = MAX(version, VER_NDX_GLOBAL);
        if (!symbol->has_version_suffix)
            continue;
        symbol->version |= ELF_VERSION_HIDDEN;
        hide_unversioned_twin(linker, symbol);
    }
}

static void apply_dynamic_lists(Linker *linker) {
    SymbolPatterns patterns = {0};
    VEC_EACH(path, &linker->options->dynamic_lists)
        script_read_versions(linker, *path, &patterns);
    VEC_EACH(path, &linker->options->export_lists)
        script_read_versions(linker, *path, &patterns);
    VEC_EACH(text, &linker->options->listed_cxx_patterns)
        VEC_PUSH(&linker->arena, &patterns, (SymbolPattern){*text, VER_NDX_GLOBAL, .is_demangled = true});
    VEC_EACH(text, &linker->options->exported_patterns)
        VEC_PUSH(&linker->arena, &patterns, script_pattern(*text, VER_NDX_GLOBAL));
    VEC_EACH(pattern, &patterns) {
        Symbol *symbol =
            pattern->is_exact && !pattern->is_demangled ? symbols_find(linker, str_from(pattern->text)) : NULL;
        if (symbol)
            symbol->is_listed = true;
    }
    PatternIndex index = patterns_index(&linker->arena, &patterns);
    for (uint32_t id = 1; !index.is_empty && id < linker->symbols.count; id++) {
        Symbol *symbol = link_symbol(linker, id);
        if (symbol_is_defined(symbol) && patterns_best(&index, linker->arena, symbol_name(symbol)))
            symbol->is_listed = true;
    }
}

static bool is_from_excluded_archive(const Linker *linker, const ObjectFile *file) {
    const char *slash = strrchr(file->path, '/');
    Str archive = str_from(slash ? slash + 1 : file->path);
    Str stem = {archive.data, archive.length - (str_ends_with(archive, STR(".a")) ? 2 : 0)};
    VEC_EACH(name, &linker->options->excluded_archives)
        if (!strcmp(*name, "ALL") || str_equal(str_from(*name), archive) || str_equal(str_from(*name), stem))
            return true;
    return false;
}

static void exclude_archive_member(Linker *linker, const ObjectFile *file) {
    if (!file->member.length || !is_from_excluded_archive(linker, file))
        return;
    for (uint32_t i = file->symbols.first_global; i < file->symbols.count; i++) {
        Symbol *symbol = object_global(linker, file, i);
        if (symbol_is_defined(symbol) && symbol->file == file->id)
            set_version(symbol, VER_NDX_LOCAL);
    }
}

static bool binds_locally(const Linker *linker, const Symbol *symbol) {
    const LinkOptions *options = linker->options;
    if (!linker->is_shared || options->host || symbol->visibility == STV_PROTECTED)
        return true;
    if (symbol->is_listed || symbol->binding == STB_GNU_UNIQUE)
        return false;
    bool is_function = symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
    Symbolic least = symbol->binding == STB_WEAK ? (is_function ? SYMBOLIC_FUNCTIONS : SYMBOLIC_ALL)
                                                 : (is_function ? SYMBOLIC_STRONG_FUNCTIONS : SYMBOLIC_STRONG);
    return (options->symbolic & least) == least || options->dynamic_lists.count || options->lists_data ||
           options->listed_cxx_patterns.count;
}

static void decide_symbol(Linker *linker, Symbol *symbol) {
    if (symbol->state == STATE_SHARED) {
        symbol->is_preemptible = true;
    } else if (symbol->state == STATE_UNDEFINED) {
        // A static PIE has nobody to supply even a weak one.
        symbol->is_preemptible =
            symbol->visibility == STV_DEFAULT && (linker->is_shared || linker->options->interpreter);
        if (UNLIKELY(linker->options->no_dynamic_weak) && !symbol->is_required)
            symbol->is_preemptible = false;
    } else if (!symbol_is_hidden(symbol)) {
        symbol->is_listed |= linker->options->lists_data && symbol->type == STT_OBJECT;
        symbol->is_exported =
            linker->is_shared || linker->options->export_all || symbol->is_listed || libraries_mention(linker, symbol);
        symbol->is_preemptible = symbol->is_exported && !binds_locally(linker, symbol);
    }
}

// Whatever has no version yet gets one that is named after the file.
static void apply_default_version(Linker *linker) {
    VEC_PUSH(&linker->arena, &linker->versions, (Version){.name = versions_file_name(linker)});
    for (uint32_t id = 1; id < linker->symbols.count; id++) {
        Symbol *symbol = link_symbol(linker, id);
        if (symbol_is_defined(symbol) && symbol->version == VER_NDX_GLOBAL)
            symbol->version = (uint16_t)(FIRST_VERSION + linker->versions.count - 1);
    }
}

void exports_decide(Linker *linker) {
    apply_version_scripts(linker);
    if (linker->has_versioned_names)
        apply_own_versions(linker);
    if (linker->options->default_version)
        apply_default_version(linker);
    apply_dynamic_lists(linker);
    for (uint32_t i = 1; linker->options->excluded_archives.count && i < linker->objects.count; i++)
        exclude_archive_member(linker, linker->objects.items[i]);
    if (linker->is_dynamic)
        link_for_each_symbol(linker, decide_symbol);
}
