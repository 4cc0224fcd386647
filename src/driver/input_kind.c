#include "driver/input_kind.h"

#include "base/path.h"
#include "driver/gcc_names.h"

struct Language {
    const char *name, *suffixes;
    InputKind kind;
    const char *refusal;
};

static const char not_cxx[] = "is C++, and Lathe compiles only C";

static const Language languages[] = {
    {"c", ".c ", .kind = INPUT_C},
    {"cpp-output", ".i ", .kind = INPUT_PREPROCESSED},
    {"c-header", ".h ", .kind = INPUT_HEADER},
    {"assembler", ".s ", .kind = INPUT_ASSEMBLY},
    {"assembler-with-cpp", ".S .sx ", .kind = INPUT_ASSEMBLY_WITH_CPP},
    {"c++", ".cc .cp .cxx .cpp .CPP .c++ .C .ii ", .refusal = not_cxx},
    {"c++-header", ".hh .H .hp .hxx .hpp .HPP .h++ .tcc ", .refusal = not_cxx},
    {"objective-c", ".m .mi .mm .M ", .refusal = "is Objective-C, and Lathe compiles only C"},
    {"f95", ".f .for .F .f90 .F90 .f95 .f03 .f08 ", .refusal = "is Fortran, and Lathe compiles only C"},
};

const Language *language_named(Diags *diags, const char *name) {
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (strcmp(name, languages[i].name) == 0)
            return &languages[i];
    if (strcmp(name, "none") != 0)
        diag_error(diags, NO_LOC, "language '%s' not recognized", name);
    return NULL;
}

InputKind input_kind(Diags *diags, const Language *language, const char *path) {
    const char *suffix = path_suffix(path);
    for (size_t i = 0; !language && i < COUNT_OF(languages); i++)
        if (gcc_names_have(languages[i].suffixes, suffix))
            language = &languages[i];
    if (language && language->refusal)
        diag_error(diags, NO_LOC, "'%s' %s", path, language->refusal);
    return language ? language->kind : INPUT_LINKER_FILE;
}
