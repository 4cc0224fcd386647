#include <unistd.h>

#include "base/file.h"
#include "driver/as_command.h"

static Str read_input(Arena *arena, const char *path) {
    File file;
    int error =
        strcmp(path, "-") == 0 ? file_read_descriptor(arena, STDIN_FILENO, &file) : file_read(arena, path, &file);
    if (error)
        diag_fatal(arena->pool->diags, NO_LOC, "cannot read '%s': %s", path, strerror(error));
    return file.contents;
}

static void state_stack(Object *object, StackChoice stack) {
    object_leave_stack_unstated(object);
    if (stack == STACK_AS_IN_TEXT)
        return;
    SectionId note = object_section(object, STR(".note.GNU-stack"), SHT_PROGBITS, 0);
    object_add_section_flags(object, note, stack == STACK_EXECUTABLE ? SHF_EXECINSTR : 0);
}

AsResult as_assemble(Pool *pool, const AsCommand *command, const AsInput *inputs, size_t input_count) {
    Diags *diags = pool->diags;
    Arena arena = arena_new(pool);
    diags->sources = diags->sources ? diags->sources : source_map_new(pool);
    const WarningLevels *outer_levels = diags->levels;
    WarningLevels *levels = ARENA_NEW(&arena, WarningLevels);
    levels->severity[WARN_UNNAMED] = command->hides_warnings       ? SEVERITY_IGNORED
                                     : command->has_fatal_warnings ? SEVERITY_ERROR
                                                                   : SEVERITY_WARNING;
    diags->levels = levels;

    // Every object from GNU as has these three, and scripts that copy or measure sections count on it.
    Object *object = object_new(pool);
    object_section(object, STR(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    object_section(object, STR(".data"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
    object_section(object, STR(".bss"), SHT_NOBITS, SHF_ALLOC | SHF_WRITE);

    Assembler *as = assembler_new(pool, object, &command->options);
    for (const AsInput *input = inputs; input < inputs + input_count; input++)
        assembler_add_file(as, input->contents.data ? input->contents : read_input(&arena, input->path),
                           strcmp(input->path, "-") == 0 ? "<stdin>" : input->path);
    assembler_finish(as);
    diags->levels = outer_levels;
    AsResult result = {.included = assembler_files_read(as)};
    state_stack(object, command->stack);
    if (!diags->error_count)
        result.object = object_write_elf(object, assembler_source_name(as));
    return result;
}
