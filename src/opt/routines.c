// Turns calls of memcpy, memmove, memset and memcmp with a small constant size into the accesses that they make.
// Keeps: the blocks and edges.
#include "opt/bytes.h"
#include "opt/passes.h"

enum {
    WORD = sizeof(uint64_t),
    MOST_WORDS = 4,      // that are spelt out
    LARGEST_BLOCK = 256, // of a COPY or a ZERO; a larger one would become a call again
};

typedef struct {
    Ref ref;
    Routine routine;
    Ref first, second; // its arguments
    int32_t size;
} Call;

// Accesses of one type that cover a size. The last may overlap the one before.
typedef struct {
    IrType type;
    int count;
    int16_t offsets[MOST_WORDS];
} Words;

static Words words_for(int32_t size) {
    int32_t width = WORD;
    while (width > MAX(size, 1))
        width /= 2;
    Words words = {.type = integer_of_size((uint64_t)width)};
    for (int32_t done = 0; done < size; done += width)
        words.offsets[words.count++] = (int16_t)MIN(done, size - width);
    return words;
}

static Ref add(Graph *graph, const Call *call, Node node) {
    return graph_insert(graph, call->ref, node);
}

static Ref load(Graph *graph, const Call *call, Ref address, const Words *words, int number) {
    return add(graph, call, (Node){IR_LOAD, words->type, words->offsets[number], .args = {address}});
}

static void store(Graph *graph, const Call *call, const Words *words, int number, Ref value) {
    add(graph, call, (Node){IR_STORE, words->type, words->offsets[number], .args = {call->first, value}});
}

// ---- Each routine

// All loads come first, so the two ranges may overlap.
static Ref move(Graph *graph, const Call *call) {
    Words words = words_for(call->size);
    Ref values[MOST_WORDS];
    for (int i = 0; i < words.count; i++)
        values[i] = load(graph, call, call->second, &words, i);
    for (int i = 0; i < words.count; i++)
        store(graph, call, &words, i, values[i]);
    return call->first;
}

static Ref fill(Graph *graph, const Call *call) {
    Words words = words_for(call->size);
    Ref bytes = add(graph, call, (Node){IR_NARROW, IR_U8, .args = {call->second}});
    IrType type = words.type == IR_I64 ? IR_I64 : IR_I32;
    if (type == IR_I64)
        bytes = add(graph, call, (Node){IR_ZERO_EXTEND, IR_I64, IR_I32, .args = {bytes}});
    if (words.type != IR_U8)
        bytes = add(graph, call, (Node){IR_MUL, type, .args = {bytes, graph_constant(graph, type, UINT64_MAX / 255)}});
    for (int i = 0; i < words.count; i++)
        store(graph, call, &words, i, bytes);
    return call->first;
}

// Beyond one byte, it only tells whether they differ.
static Ref compare(Graph *graph, const Call *call) {
    Words words = words_for(call->size);
    IrType type = words.type == IR_I64 ? IR_I64 : IR_I32;
    Ref difference = ref_immediate(0);
    for (int i = 0; i < words.count; i++) {
        Ref left = load(graph, call, call->first, &words, i), right = load(graph, call, call->second, &words, i);
        if (call->size == 1)
            return add(graph, call, (Node){IR_SUB, type, .args = {left, right}});
        Ref bits = add(graph, call, (Node){IR_XOR, type, .args = {left, right}});
        difference = i ? add(graph, call, (Node){IR_OR, type, .args = {difference, bits}}) : bits;
    }
    return add(graph, call, (Node){IR_COMPARE, type, COND_NE, .args = {difference, ref_immediate(0)}});
}

static Ref copy_or_zero(Graph *graph, const Call *call) {
    Ref size = ref_immediate(call->size);
    add(graph, call,
        call->routine == ROUTINE_MEMCPY ? (Node){IR_COPY, .args = {call->first, call->second, size}}
                                        : (Node){IR_ZERO, .args = {call->first, size}});
    return call->first;
}

// ---- The pass

// False if it is no routine, or was declared with other types.
static bool read_call(const Graph *graph, const Program *program, Ref ref, Call *call) {
    const Node *node = graph_node(graph, ref);
    Routine routine = program_facts(program, node->args[0])->routine;
    if (!routine || routine == ROUTINE_STRLEN || node->type != (routine == ROUTINE_MEMCMP ? IR_I32 : IR_I64) ||
        graph_node(graph, node->next)->op == IR_SECOND_RESULT || node_hint(node) & HINT_IS_REPORTED)
        return false;
    Ref arguments[3];
    for (int i = 3; i--;) {
        node = graph_node(graph, node->previous);
        if (node->op != IR_ARGUMENT || node->type != (i == 1 && routine == ROUTINE_MEMSET ? IR_I32 : IR_I64))
            return false;
        arguments[i] = graph_resolve(graph, node->args[0]);
    }
    *call = (Call){ref, routine, arguments[0], arguments[1], ref_immediate_value(arguments[2])};
    return !node_is_argument(graph_node(graph, node->previous)) && ref_kind(arguments[2]) == REF_IMMEDIATE &&
           (uint32_t)call->size <= LARGEST_BLOCK;
}

// By node: whether something asks more of it than whether it is zero.
static bool *find_valued(const Graph *graph, Arena *arena) {
    uint32_t *uses = graph_count_uses(graph, arena);
    VEC_EACH(node, &graph->nodes) {
        bool tests_zero = node->op == IR_BRANCH || node->op == IR_SELECT ||
                          (node->op == IR_COMPARE && node->detail <= COND_NE && ref_is_zero(node->args[1]));
        if (node->block && tests_zero && ref_is_node(node->args[0]))
            uses[ref_index(node->args[0])]--;
    }
    bool *is_valued = ARENA_ARRAY_UNSET(arena, bool, graph->nodes.count);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        is_valued[i] = uses[i];
    return is_valued;
}

static bool expand(Graph *graph, const Call *call, const bool *is_valued) {
    bool is_block = call->size > WORD || (call->size && !is_power_of_two((uint64_t)call->size));
    is_block &= call->routine == ROUTINE_MEMCPY || (call->routine == ROUTINE_MEMSET && ref_is_zero(call->second));
    if ((!is_block && call->size > MOST_WORDS * WORD) ||
        (call->routine == ROUTINE_MEMCMP && call->size > 1 && is_valued[ref_index(call->ref)]))
        return false;
    for (int i = 0; i < 3; i++)
        graph_remove(graph, graph_node(graph, call->ref)->previous);
    graph_replace(graph, call->ref,
                  is_block                          ? copy_or_zero(graph, call)
                  : call->routine == ROUTINE_MEMCMP ? compare(graph, call)
                  : call->routine == ROUTINE_MEMSET ? fill(graph, call)
                                                    : move(graph, call));
    return true;
}

bool opt_expand_routines(Graph *graph, const Program *program, Arena scratch) {
    VEC(Call) calls = {0};
    const bool *is_valued = NULL;
    VEC_EACH(node, &graph->nodes) {
        Call call;
        if (LIKELY(node->op != IR_CALL) || !node->block ||
            !read_call(graph, program, ref_make(REF_INST, (uint32_t)(node - graph->nodes.items)), &call))
            continue;
        VEC_PUSH(&scratch, &calls, call);
        if (call.routine == ROUTINE_MEMCMP && !is_valued)
            is_valued = find_valued(graph, &scratch);
    }
    bool changed = false;
    VEC_EACH(call, &calls)
        changed |= expand(graph, call, is_valued);
    return changed;
}
