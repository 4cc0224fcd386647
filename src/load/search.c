#include "load/search.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/vec.h"
#include "load/cache.h"
#include "load/x64_platform.h"

typedef struct {
    Search *search;
    Arena *arena;
    const char *name;
    CandidateVisitor *visit;
    void *context;
} Walk;

const char *search_rule_name(SearchRule rule) {
#define AS_TEXT(id, text) text,
    static const char *const names[] = {SEARCH_RULES(AS_TEXT)};
    return names[rule];
}

const char *search_place_name(Candidate candidate) {
    return candidate.rule == RULE_CACHE ? LIBRARY_CACHE : candidate.folder ? candidate.folder : candidate.path;
}

static bool continues_word(char character) {
    return character == '_' || (character >= '0' && character <= '9') ||
           ((character | 32) >= 'a' && (character | 32) <= 'z');
}

// Takes `WORD` or `{WORD}` from the start of `text`, if it is there.
static bool take_token(Str *text, Str word) {
    size_t braces = str_starts_with(*text, STR("{"));
    if (!str_starts_with((Str){text->data + braces, text->length - braces}, word))
        return false;
    size_t end = braces + word.length;
    char next = end < text->length ? text->data[end] : '\0';
    if (braces ? next != '}' : continues_word(next))
        return false;
    *text = (Str){text->data + end + braces, text->length - end - braces};
    return true;
}

const char *search_expand(Arena *arena, const Requester *requester, Str text) {
    Bytes result = {0};
    for (const char *dollar; result.count < PATH_MAX && (dollar = memchr(text.data, '$', text.length));) {
        bytes_append(arena, &result, text.data, (size_t)(dollar - text.data));
        str_take_until(&text, '$');
        const char *value = take_token(&text, STR("ORIGIN"))     ? requester->origin
                            : take_token(&text, STR("LIB"))      ? platform_library_folder()
                            : take_token(&text, STR("PLATFORM")) ? platform_name()
                                                                 : "$";
        bytes_append(arena, &result, value, strlen(value));
    }
    bytes_append(arena, &result, text.data, text.length);
    VEC_PUSH(arena, &result, '\0');
    return result.items;
}

const char *search_origin_of(Arena *arena, const char *path) {
    char current[PATH_MAX];
    if (*path != '/' && getcwd(current, sizeof current))
        path = path_join(arena, current, path);
    const char *slash = strrchr(path, '/');
    return slash ? arena_string(arena, (Str){path, MAX((size_t)(slash - path), 1)}) : ".";
}

static bool has_levels(Walk *walk, const char *folder) {
    Search *search = walk->search;
    uint32_t known = map_get(&search->has_levels, str_from(folder));
    if (!known) {
        known = 1 + (access(path_join(walk->arena, *folder ? folder : ".", "glibc-hwcaps"), F_OK) == 0);
        *map_slot(&search->arena, &search->has_levels, str_from(arena_string(&search->arena, str_from(folder)))) =
            known;
    }
    return known == 2;
}

// An empty folder is the current one.
static bool visit_in(Walk *walk, const char *folder, const char *inner_path, SearchRule rule) {
    const char *path = *folder ? path_join(walk->arena, folder, inner_path) : inner_path;
    return walk->visit(walk->context, walk->arena, (Candidate){path, *folder ? folder : ".", rule});
}

static bool visit_folder(Walk *walk, const char *folder, SearchRule rule) {
    if (has_levels(walk, folder))
        for (const char *const *level = platform_levels(); *level; level++)
            if (visit_in(walk, folder, arena_format(walk->arena, "glibc-hwcaps/%s/%s", *level, walk->name), rule))
                return true;
    return visit_in(walk, folder, walk->name, rule);
}

static bool visit_list(Walk *walk, const char *list, const Requester *owner, SearchRule rule) {
    if (!list || !*list)
        return false;
    for (;;) {
        Str folder = {list, strcspn(list, rule == RULE_LIBRARY_PATH ? ":;" : ":")};
        list += folder.length;
        while (folder.length > 1 && str_ends_with(folder, STR("/")))
            folder.length--;
        if (visit_folder(walk, search_expand(walk->arena, owner, folder), rule))
            return true;
        if (!*list++)
            return false;
    }
}

static Str map_cache(void) {
    int descriptor = open(LIBRARY_CACHE, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return STR("");
    struct stat status;
    const char *bytes = fstat(descriptor, &status) == 0
                            ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                            : MAP_FAILED;
    close(descriptor);
    return bytes == MAP_FAILED ? STR("") : (Str){bytes, (size_t)status.st_size};
}

void search_forget_cache(Search *search) {
    if (search->cache.length)
        munmap((void *)search->cache.data, search->cache.length);
    search->cache = (Str){0};
}

static bool is_in_system_folder(const char *path) {
    for (Str folders = str_from(platform_system_folders()); folders.length;) {
        Str folder = str_take_until(&folders, ':');
        if (str_starts_with(str_from(path), folder) && path[folder.length] == '/')
            return true;
    }
    return false;
}

static bool visit_cache(Walk *walk, const Requester *requester) {
    if (!walk->search->cache.data)
        walk->search->cache = map_cache();
    const char *path = cache_find(walk->search->cache, walk->name);
    if (path && requester->shuns_system_folders && is_in_system_folder(path))
        path = NULL;
    return walk->visit(walk->context, walk->arena, (Candidate){path, NULL, RULE_CACHE});
}

bool search_visit(Search *search, Arena *arena, const Requester *requester, const char *name, CandidateVisitor *visit,
                  void *context) {
    if (strchr(name, '/'))
        return visit(context, arena, (Candidate){name, NULL, RULE_PATH});
    Walk walk = {search, arena, name, visit, context};
    if (!requester->runpath)
        for (const Requester *owner = requester; owner; owner = owner->parent)
            if (visit_list(&walk, owner->rpath, owner, RULE_RPATH))
                return true;
    return visit_list(&walk, search->library_path, search->program, RULE_LIBRARY_PATH) ||
           visit_list(&walk, requester->runpath, requester, RULE_RUNPATH) || visit_cache(&walk, requester) ||
           (!requester->shuns_system_folders && visit_list(&walk, platform_system_folders(), requester, RULE_SYSTEM));
}
