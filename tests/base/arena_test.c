#include "base/diag.h"
#include "base/map.h"
#include "base/random.h"
#include "base/vec.h"

static bool is_filled(const char *bytes, size_t size, char value) {
    return !size || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

// Sizes from a few bytes to more than a huge page.
static size_t random_size(uint64_t *state) {
    return random_below(state, 8U << random_below(state, 20));
}

static void test_pool_memory_is_zeroed_after_each_reset(Pool *pool) {
    uint64_t state = 1;
    for (int round = 0; round < 200; round++) {
        for (uint32_t count = random_below(&state, 12); count; count--) {
            size_t size = random_size(&state);
            char *block = pool_alloc(pool, size);
            assert((uintptr_t)block % 64 == 0 && is_filled(block, size, 0));
            memset(block, 1, size);
        }
        pool_reset(pool);
    }
}

static void test_allocations_never_overlap(Pool *pool) {
    uint64_t state = 2;
    Arena arena = arena_new(pool);
    Str blocks[120];
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        Arena scratch = arena;
        size_t wasted = random_size(&state), size = random_size(&state), alignment = 1U << random_below(&state, 8);
        memset(arena_alloc(&scratch, wasted), -1, wasted);
        blocks[i] = (Str){memset(arena_alloc_aligned(&arena, size, alignment), (int)i, size), size};
        assert((uintptr_t)blocks[i].data % alignment == 0);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        assert(is_filled(blocks[i].data, blocks[i].length, (char)i));
}

static void test_released_memory_is_reused(Pool *pool) {
    Arena arena = arena_new(pool), first = arena, second = arena;
    const void *one = arena_alloc(&first, 1 << 20), *other = arena_alloc(&second, 1 << 20);
    assert(one == other);
}

static void test_containers_keep_their_items_as_they_grow(Pool *pool) {
    Arena arena = arena_new(pool);
    StringList keys = {0};
    Map map = {0};
    for (uint32_t i = 1; i <= 20000; i++) {
        VEC_PUSH(&arena, &keys, arena_concat(&arena, "key", arena_format(&arena, "%*u", (int)(i % 40), i)));
        uint32_t *slot = map_slot(&arena, &map, str_from(VEC_LAST(&keys)));
        assert(*slot == 0);
        *slot = i;
    }
    for (uint32_t i = 1; i <= keys.count; i++)
        assert(map_get(&map, str_from(keys.items[i - 1])) == i);
    assert(map_get(&map, STR("key")) == 0 && map_get(&map, STR("")) == 0);
}

static void allocate_too_much(void *pool) {
    pool_alloc(pool, (size_t)1 << 60);
}

static void test_running_out_is_a_diagnostic(Pool *pool) {
    bool finished = diag_guard(pool->diags, allocate_too_much, pool);
    assert(!finished && pool->diags->out_of_memory && pool->diags->error_count == 1);
}

int main(void) {
    WarningLevels levels = warning_default_levels();
    Diags diags = diags_new(&levels);
    Pool pool = pool_new(&diags);
    test_pool_memory_is_zeroed_after_each_reset(&pool);
    test_allocations_never_overlap(&pool);
    test_released_memory_is_reused(&pool);
    test_containers_keep_their_items_as_they_grow(&pool);
    test_running_out_is_a_diagnostic(&pool);
    pool_release(&pool);
}
