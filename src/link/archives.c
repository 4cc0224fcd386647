#include "link/archives.h"

#include "link/errands.h"
#include "link/explain.h"
#include "link/inputs.h"
#include "link/libraries.h"
#include "link/object_file.h"
#include "link/prefetch.h"
#include "link/resolve.h"
#include "link/symbols.h"
#include "link/workers.h"

enum { NAMES_AHEAD = 2048 };

static void check(Linker *linker, const ArchiveFile *file, const char *problem) {
    if (problem)
        diag_fatal(linker->diags, NO_LOC, "'%s' %s", file->path, problem);
}

static void hash_index(const Linker *linker, Worker *worker, void *subject) {
    (void)linker;
    ArchiveFile *file = subject;
    const Archive *archive = &file->archive;
    file->names = ARENA_ARRAY_UNSET(&worker->arena, const char *, archive->symbol_count);
    file->keys = ARENA_ARRAY_UNSET(&worker->arena, NameKey, archive->symbol_count);
    size_t offset = 0;
    for (uint32_t i = 0; i < archive->symbol_count; i++) {
        if (offset >= archive->symbol_names.length)
            diag_fatal(worker->diags, NO_LOC, "'%s' is corrupt: its index has too few names", file->path);
        const char *name = file->names[i] = archive->symbol_names.data + offset;
        prefetch(name + NAMES_AHEAD);
        NameKey key = file->keys[i] = symbols_key(name);
        offset += key.length + (UNLIKELY(name[key.length]) ? strlen(name + key.length) : 0) + 1;
    }
}

static ArchiveFile *new_archive(Linker *linker, const char *path) {
    ArchiveFile *file = ARENA_NEW(&linker->arena, ArchiveFile);
    file->path = path;
    file->hashing.task = hash_index;
    file->hashing.subject = file;
    return file;
}

// The same object each time. It may not be parsed yet.
static ObjectFile *open_member(Linker *linker, ArchiveFile *file, uint64_t offset) {
    uint32_t known = map_get(&file->members, (Str){(const char *)&offset, sizeof offset});
    if (known)
        return file->opened.items[known - 1];
    ArchiveMember member;
    check(linker, file, archive_member(&file->archive, offset, &member));
    Str image = file->archive.is_thin ? inputs_read(linker, archive_thin_path(&linker->arena, file->path, member.name))
                                      : member.contents;
    VEC_PUSH(&linker->arena, &file->opened, object_file_new(linker, file->path, member.name, image));
    Str key = {arena_copy(&linker->arena, &offset, sizeof offset), sizeof offset};
    *map_slot(&linker->arena, &file->members, key) = file->opened.count;
    return VEC_LAST(&file->opened);
}

void archives_load_whole(Linker *linker, ArchiveFile *file) {
    ArchiveMember member;
    for (uint64_t offset = file->archive.first_member; offset < file->archive.image.length; offset = member.next) {
        check(linker, file, archive_member(&file->archive, offset, &member));
        inputs_queue_object(linker, open_member(linker, file, offset));
    }
}

static bool is_sought(const Symbol *symbol) {
    return symbol->state == STATE_COMMON || (symbol->state == STATE_UNDEFINED && symbol->is_wanted);
}

static void add_offer(Linker *linker, uint32_t id) {
    Symbol *symbol = link_symbol(linker, id);
    uint32_t offer = linker->offers.count++;
    linker->offers.items[offer] = (Offer){id, symbol->offers};
    if (symbol->state == STATE_DEFINED)
        return;
    symbol->offers = offer;
    linker->pending_offers.items[offer / 64] |= (uint64_t)is_sought(symbol) << offer % 64;
}

typedef struct {
    Bytes names;
    VEC(uint64_t) offsets; // big-endian, as in an archive
} MadeIndex;

static void index_member(Linker *linker, MadeIndex *index, ObjectFile *member, uint64_t offset) {
    errands_await(linker, &member->parsing);
    for (uint32_t i = member->symbols.first_global; i < member->symbols.count; i++) {
        if (member->symbols.items[i].st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_symbol_name(&member->symbols, i);
        bytes_append(&linker->arena, &index->names, name, strlen(name) + 1);
        VEC_PUSH(&linker->arena, &index->offsets, __builtin_bswap64(offset));
    }
}

static void install_index(Archive *archive, const MadeIndex *index) {
    archive->has_index = true;
    archive->offset_size = sizeof(uint64_t);
    archive->symbol_count = index->offsets.count;
    archive->symbol_offsets = (const char *)index->offsets.items;
    archive->symbol_names = bytes_text(&index->names);
}

// As ranlib would, this passes over members that are not objects.
static COLD void make_index(Linker *linker, ArchiveFile *file) {
    MadeIndex index = {0};
    ArchiveMember member;
    for (uint64_t offset = file->archive.first_member; offset < file->archive.image.length; offset = member.next) {
        check(linker, file, archive_member(&file->archive, offset, &member));
        ObjectFile *object = open_member(linker, file, offset);
        if (elf_has_magic(object->elf.image))
            index_member(linker, &index, object, offset);
    }
    install_index(&file->archive, &index);
}

ArchiveFile *archives_open(Linker *linker, const char *path, Str image) {
    ArchiveFile *file = new_archive(linker, path);
    check(linker, file, archive_open(&file->archive, image));
    if (!file->archive.has_index)
        make_index(linker, file);
    return file;
}

ArchiveFile *archives_wrap_object(Linker *linker, ObjectFile *object) {
    static const uint64_t offset = 0;
    ArchiveFile *file = new_archive(linker, object->path);
    VEC_PUSH(&linker->arena, &file->opened, object);
    *map_slot(&linker->arena, &file->members, (Str){(const char *)&offset, sizeof offset}) = file->opened.count;
    MadeIndex index = {0};
    index_member(linker, &index, object, offset);
    install_index(&file->archive, &index);
    return file;
}

static void read_index(Linker *linker, ArchiveFile *file) {
    const Archive *archive = &file->archive;
    if (!linker->offers.count)
        VEC_PUSH(&linker->arena, &linker->offers, (Offer){0});
    file->first_offer = linker->offers.count;
    symbols_reserve(linker, archive->symbol_count);
    VEC_RESERVE(&linker->arena, &linker->offers, archive->symbol_count);
    while (linker->pending_offers.count <= ((size_t)file->first_offer + archive->symbol_count) / 64)
        VEC_PUSH(&linker->arena, &linker->pending_offers, 0);

    errands_await(linker, &file->hashing);
    for (uint32_t done = 0; done < archive->symbol_count; done += SYMBOLS_PER_BATCH) {
        uint32_t count = MIN(archive->symbol_count - done, SYMBOLS_PER_BATCH), ids[SYMBOLS_PER_BATCH];
        symbols_intern_batch(linker, file->names + done, file->keys + done, count, ids);
        for (uint32_t i = 0; i < count; i++)
            add_offer(linker, ids[i]);
    }
}

// The first pending offer from `offer` on, or `end`.
static uint32_t next_pending(const Linker *linker, uint32_t offer, uint32_t end) {
    for (; offer < end; offer = (offer | 63) + 1) {
        uint64_t bits = linker->pending_offers.items[offer / 64] >> offer % 64;
        if (bits)
            return MIN(offer + (uint32_t)__builtin_ctzll(bits), end);
    }
    return end;
}

static void list_initialized_data(Linker *linker, ObjectFile *member) {
    const ElfSymbols *symbols = &member->symbols;
    member->initialized_data = ARENA_NEW(&linker->arena, Map);
    for (uint32_t i = symbols->first_global; i < symbols->count; i++) {
        uint8_t info = symbols->items[i].st_info;
        if (elf_symbol_section(symbols, i) && ELF64_ST_BIND(info) == STB_GLOBAL && ELF64_ST_TYPE(info) != STT_FUNC)
            *map_slot(&linker->arena, member->initialized_data, str_from(elf_symbol_name(symbols, i))) = i;
    }
}

static bool replaces_common(Linker *linker, ObjectFile *member, const Symbol *symbol) {
    if (!member->initialized_data)
        list_initialized_data(linker, member);
    return map_get(member->initialized_data, symbol_name(symbol));
}

static bool is_due(Linker *linker, uint32_t offer) {
    Symbol *symbol = link_symbol(linker, linker->offers.items[offer].symbol);
    libraries_search(linker, symbol);
    return linker->is_looking_back ? symbol->state == STATE_UNDEFINED && symbol_looks_back(symbol) : is_sought(symbol);
}

static ObjectFile *member_of(Linker *linker, ArchiveFile *file, uint32_t offer) {
    return open_member(linker, file, archive_symbol_member(&file->archive, offer - file->first_offer));
}

static bool take_offer(Linker *linker, ArchiveFile *file, uint32_t offer) {
    if (!is_due(linker, offer))
        return false;
    uint32_t id = linker->offers.items[offer].symbol;
    const Symbol *symbol = link_symbol(linker, id);
    ObjectFile *member = member_of(linker, file, offer);
    errands_await(linker, &member->parsing);
    if (member->id || (symbol->state == STATE_COMMON && !replaces_common(linker, member, symbol)))
        return false;
    if (linker->is_looking_back && linker->options->warn_backrefs)
        explain_backward_reference(linker, id, file->path);
    member->pulled_by = id;
    resolve_object(linker, member);
    return true;
}

// A member that is about to be taken can be parsed meanwhile, though it must be resolved in its turn.
static void parse_ahead(Linker *linker, ArchiveFile *file, uint32_t offer) {
    if (link_is_large(linker) && is_due(linker, offer))
        errands_post(linker, &member_of(linker, file, offer)->parsing);
}

static void parse_fresh_offers_ahead(Linker *linker, ArchiveFile *file) {
    VEC_EACH(offer, &linker->fresh_offers)
        if (*offer - file->first_offer < file->archive.symbol_count)
            parse_ahead(linker, file, *offer);
    linker->fresh_offers.count = 0;
}

bool archives_search(Linker *linker, ArchiveFile *file) {
    if (!file->first_offer)
        read_index(linker, file);
    if (linker->options->undefined_patterns.count)
        resolve_patterns(linker);
    uint32_t first = file->first_offer, end = first + file->archive.symbol_count;
    linker->fresh_offers.count = 0;
    for (uint32_t offer = first; (offer = next_pending(linker, offer, end)) < end; offer++)
        parse_ahead(linker, file, offer);
    bool loaded = false;
    for (uint32_t offer; (offer = next_pending(linker, first, end)) < end;) {
        for (; offer < end; offer = next_pending(linker, offer + 1, end)) {
            linker->pending_offers.items[offer / 64] &= ~((uint64_t)1 << offer % 64);
            loaded |= take_offer(linker, file, offer);
            parse_fresh_offers_ahead(linker, file);
        }
    }
    return loaded;
}
