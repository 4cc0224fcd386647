#include "link/link.h"

#include "link/agreement.h"
#include "link/arrangement.h"
#include "link/build_id.h"
#include "link/dependencies.h"
#include "link/dynamic.h"
#include "link/eh_frame.h"
#include "link/errands.h"
#include "link/explain.h"
#include "link/exports.h"
#include "link/folding.h"
#include "link/gc.h"
#include "link/got.h"
#include "link/host.h"
#include "link/inputs.h"
#include "link/late_sections.h"
#include "link/layout.h"
#include "link/libraries.h"
#include "link/merge.h"
#include "link/notes.h"
#include "link/object_file.h"
#include "link/properties.h"
#include "link/provided.h"
#include "link/relocatable.h"
#include "link/relocate.h"
#include "link/reports.h"
#include "link/resolve.h"
#include "link/scan.h"
#include "link/script.h"
#include "link/sections.h"
#include "link/symbols.h"
#include "link/symtab.h"
#include "link/usage_warnings.h"
#include "link/workers.h"
#include "link/write.h"

static void stop_if_failed(Linker *linker) {
    if (link_has_failed(linker))
        diag_abandon(linker->diags);
}

static void start(Linker *linker) {
    linker->arena = arena_new(linker->pool);
    linker->own_worker = (Worker){.arena = arena_new(linker->pool), .diags = linker->diags};
    linker->is_shared = linker->options->kind == LINK_SHARED;
    linker->is_position_independent = linker->is_shared || linker->options->kind == LINK_PIE;
    // A static PIE calls its start-up code through the GOT before it has relocated that.
    linker->relaxes_got =
        !linker->options->no_relax || (linker->options->kind == LINK_PIE && !linker->options->interpreter);
    symbols_init(linker);
    sections_init(linker);
    VEC_PUSH(&linker->arena, &linker->objects, object_file_new(linker, "the linker", STR(""), STR("")));
}

static void resolve_symbols(Linker *linker) {
    resolve_options(linker);
    script_read_definitions(linker);
    inputs_load(linker);
    dependencies_load(linker);
    resolve_finish(linker);
    linker->is_dynamic = linker->is_position_independent || linker->needed_libraries.count;
    script_complete(linker);
    sections_name_outputs(linker);
    if (linker->script)
        script_define_symbols(linker);
    provided_define(linker);
    if (linker->options->unique_patterns.count || linker->options->keeps_text_prefixes)
        arrangement_separate(linker);
    if (linker->options->host)
        host_finish(linker);
    exports_decide(linker);
}

static void choose_contents(Linker *linker) {
    if (linker->options->gc_sections)
        gc_sections(linker);
    else if (linker->options->explained_symbols.count)
        diag_warning(linker->diags, WARN_UNNAMED, NO_LOC,
                     "everything is live without '--gc-sections', so '--why-live' has nothing to say");
    if (linker->options->folding)
        fold_identical_code(linker);
    sections_collect(linker);
    if (linker->options->section_order || linker->options->ordering_path)
        arrangement_sort(linker);
    merge_fill_pools(linker);
    merge_mark_outputs(linker);
    eh_frame_select(linker);
    if (linker->script)
        script_prepare(linker);
}

static void check_references(Linker *linker) {
    scan_relocations(linker);
    explain_undefined(linker);
    agreement_check(linker);
    usage_warnings_report(linker);
    libraries_check_undefined(linker);
}

static void make_tables(Linker *linker) {
    properties_allocate(linker);
    if (linker->options->package_metadata)
        notes_add_package(linker);
    got_allocate(linker);
    if (linker->is_dynamic)
        dynamic_allocate(linker);
    if (linker->options->build_id)
        build_id_allocate(linker);
    late_sections_allocate(linker);
    if (linker->options->strip != STRIP_ALL)
        symtab_allocate(linker);
}

static void join_objects(Linker *linker) {
    resolve_options(linker);
    Aliases aliases = relocatable_read_aliases(linker);
    inputs_load(linker);
    if (linker->script && script_places_or_defines(linker))
        diag_error(linker->diags, NO_LOC, "a script's SECTIONS and assignments are not supported with '-r'");
    if (linker->libraries.count)
        diag_error(linker->diags, NO_LOC, "'-r' cannot take the shared library '%s'", linker->libraries.items[0]->path);
    reports_extractions(linker);
    stop_if_failed(linker);
    relocatable_write(linker, &aliases);
}

static void run_passes(void *context) {
    Linker *linker = context;
    start(linker);
    if (linker->options->kind == LINK_RELOCATABLE) {
        join_objects(linker);
        return;
    }
    resolve_symbols(linker);
    reports_extractions(linker);
    choose_contents(linker);
    check_references(linker);
    stop_if_failed(linker);
    make_tables(linker);
    layout_image(linker);
    relocate_prepare(linker);
    if (late_sections_are_wanted(linker->options))
        late_sections_finish(linker);
    reports_layout(linker);
    stop_if_failed(linker);
    write_output(linker);
}

Str link_program(Pool *pool, const LinkOptions *options) {
    Diags *diags = pool->diags;
    Linker linker = {.options = options, .pool = pool, .diags = diags, .earlier_errors = diags->error_count};
    // A compiler's -w and -Werror do not reach the linker.
    const WarningLevels *callers_levels = diags->levels;
    WarningLevels levels = {0};
    levels.severity[WARN_UNNAMED] = options->no_warnings      ? SEVERITY_IGNORED
                                    : options->fatal_warnings ? SEVERITY_ERROR
                                                              : SEVERITY_WARNING;
    diags->levels = &levels;

    diag_guard(diags, run_passes, &linker);

    errands_release(&linker);
    if (linker.is_output_open)
        output_discard(&linker.output);
    reports_flush(&linker);
    link_release_workers(&linker);
    diags->levels = callers_levels;
    return linker.image;
}
