// What can be wrong with a finished layout, and the reports on it.
#include <inttypes.h>
#include <stdlib.h>

#include "link/reports.h"
#include "link/script/steps.h"
#include "link/segments.h"

typedef struct {
    uint64_t first, last;
    const OutputStatement *output;
} Extent;

static int compare_extents(const void *left, const void *right) {
    const Extent *a = left, *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first) : a->output->index - b->output->index;
}

// Sections may start at one address if they are loaded apart: they are overlays.
static bool check_overlaps(Linker *linker, bool of_load_addresses) {
    VEC(Extent) extents = {0};
    VEC_EACH(output, &linker->script->outputs) {
        const OutputSection *section = script_output(linker, *output);
        if (!output_is_loaded(section) || !section->header.sh_size || !output_takes_addresses(section) ||
            (of_load_addresses && output_is_zeros(section)))
            continue;
        uint64_t first = of_load_addresses ? output_load_address(section) : section->header.sh_addr;
        if (first + section->header.sh_size - 1 < first)
            SCRIPT_FAIL(linker, (*output)->place, "section '%s' runs past the end of the address space",
                        (*output)->name);
        VEC_PUSH(&linker->arena, &extents, (Extent){first, first + section->header.sh_size - 1, *output});
    }
    if (extents.count)
        qsort(extents.items, extents.count, sizeof(Extent), compare_extents);
    for (uint32_t i = 1; i < extents.count && !of_load_addresses; i++)
        if (extents.items[i].first == extents.items[i - 1].first)
            return true;
    for (uint32_t i = 1; i < extents.count; i++) {
        Extent a = extents.items[i - 1], b = extents.items[i];
        if (b.first > a.last)
            continue;
        script_error(
            linker, b.output->place,
            "section '%s' %s [%#" PRIx64 ", %#" PRIx64 "] overlaps section '%s' at [%#" PRIx64 ", %#" PRIx64 "]",
            b.output->name, of_load_addresses ? "loaded at" : "at", b.first, b.last, a.output->name, a.first, a.last);
        return false;
    }
    return true;
}

static void check_region(Linker *linker, const Region *region) {
    const OutputStatement *misfit = region->first_misfit;
    if (!misfit)
        return;
    uint64_t address = script_output(linker, misfit)->header.sh_addr;
    if (misfit->address && misfit->region == region && address - region->origin > region->length)
        script_error(linker, misfit->place, "the address %#" PRIx64 " of section '%s' is not within region '%s'",
                     address, misfit->name, region->name);
    else
        script_error(linker, misfit->place.text ? misfit->place : region->place,
                     "section '%s' will not fit in region '%s', which overflowed by %" PRIu64 " bytes", misfit->name,
                     region->name, region->next - region->origin - region->length);
}

static void print_size(Linker *linker, uint64_t size) {
    static const char *const units[] = {" B", "KB", "MB", "GB"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && size % 1024 == 0; unit++)
        size /= 1024;
    reports_print(linker, &linker->report, "%*" PRIu64 " %s", unit ? 10 : 11, size, units[unit] + !unit);
}

void script_print_memory_usage(Linker *linker) {
    reports_print(linker, &linker->report, "Memory region         Used Size  Region Size  %%age Used\n");
    VEC_EACH(item, &script_of(linker)->regions) {
        const Region *region = *item;
        uint64_t used = region->next - region->origin;
        reports_print(linker, &linker->report, "%16s: ", region->name);
        print_size(linker, used);
        print_size(linker, region->length);
        if (region->length)
            reports_print(linker, &linker->report, "    %6.2f%%", 100.0 * (double)used / (double)region->length);
        reports_print(linker, &linker->report, "\n");
    }
}

void script_print_map(Linker *linker, Bytes *text) {
    const Script *script = linker->script;
    if (script->regions.count)
        reports_print(linker, text, "\nMemory Configuration\n\n%-16s %-18s %s\n", "Name", "Origin", "Length");
    VEC_EACH(region, &script->regions)
        reports_print(linker, text, "%-16s 0x%016" PRIx64 " 0x%016" PRIx64 "\n", (*region)->name, (*region)->origin,
                      (*region)->length);
    reports_print(linker, text, "\nSymbols that scripts define\n\n");
    VEC_EACH(symbol, &script->symbols)
        if ((*symbol)->marker)
            reports_print(linker, text, "%16s 0x%016" PRIx64 " %15s%s\n", "", (*symbol)->symbol->value, "",
                          (*symbol)->symbol->name);
}

void script_check_layout(Linker *linker) {
    const Script *script = linker->script;
    VEC_EACH(item, &script->outputs) {
        const OutputStatement *output = *item;
        const OutputSection *section = script_output(linker, output);
        if (script->regions.count && output->region == &script->anywhere && !output->address && section->is_present &&
            output_is_loaded(section) && output_takes_addresses(section))
            script_error(linker, output->place,
                         "no memory region is given for section '%s', and none has attributes that suit it",
                         output->name);
    }
    VEC_EACH(region, &script->regions)
        check_region(linker, *region);
    if (!linker->options->allows_overlaps && check_overlaps(linker, true))
        check_overlaps(linker, false);
}
