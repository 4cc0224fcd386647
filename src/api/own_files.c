#include "api/own_files.h"

#include "base/file.h"

typedef struct {
    const char *name; // below CARRIED_FOLDER; NULL after the last
    Str contents;
} OwnFile;

extern const OwnFile own_files[] __attribute__((visibility("hidden")));
static_assert(FILE_PADDING <= 128, "own_files.s leaves this much");

Str own_file(const char *path) {
    const OwnFile *file = own_files;
    while (file->name && strcmp(file->name, path + strlen(CARRIED_FOLDER "/")) != 0)
        file++;
    return file->contents;
}
