#include "link/host.h"

#include "link/libraries.h"
#include "link/provided.h"

void host_offer_symbols(Linker *linker) {
    const LinkHost *host = linker->options->host;
    VEC_EACH(id, &linker->unresolved) {
        Symbol *symbol = link_symbol(linker, *id);
        libraries_search(linker, symbol);
        if (symbol->state != STATE_UNDEFINED || symbol->is_from_host)
            continue;
        // What only a shared library wants is for dlopen to find.
        symbol->is_from_host =
            !symbol->is_required || (!provided_is_standard(symbol) && host->defines(host->context, symbol->name));
    }
}

void host_finish(Linker *linker) {
    const LinkOptions *options = linker->options;
    if (linker->has_scripted_layout || options->image_base || options->is_raw_binary || options->paging)
        diag_fatal(linker->diags, NO_LOC, "code that is loaded into this process cannot choose its layout");
    for (uint32_t id = 1; id < linker->symbols.count; id++) {
        Symbol *symbol = link_symbol(linker, id);
        if (symbol->has_version_suffix && symbol->is_referenced && !symbol_is_defined(symbol))
            diag_error(linker->diags, NO_LOC, "code that is loaded into this process cannot name a version, as in '%s'",
                       symbol->name);
        symbol->is_from_host = false; // a member that came later may be the first to require it
    }
    host_offer_symbols(linker);
    VEC_EACH(library, &linker->needed_libraries)
        VEC_PUSH(&linker->arena, &options->host->library_paths, (*library)->path);
}

Str link_for_host(Pool *pool, const LinkOptions *options, LinkHost *host) {
    LinkOptions own = *options;
    own.host = host;
    own.kind = LINK_SHARED;
    own.output_path = NULL;
    own.allow_undefined = LINK_NO;
    own.text_relocations = LINK_YES; // the loader protects the code only afterwards
    own.dynamic_flags_1 = DF_1_NOW;
    own.strip = STRIP_ALL;
    own.hash_style = HASH_STYLE_GNU;
    own.no_read_only_segment = true;
    own.page_size = 0;
    own.warn_unresolved = own.pack_relative_relocations = own.no_section_table = own.emits_relocations = false;
    return link_program(pool, &own);
}
