// Portable code reads and writes a word byte by byte, and swaps bytes with shifts. This finds where each byte of such a
// word comes from, and makes one access or one BSWAP of it. It also joins stores of constants that lie side by side.
// Memory is little-endian, and an access need not be aligned.
// Keeps: the blocks and edges.
#include "opt/fold/folder.h"
#include "opt/passes.h"

enum { WORD_SIZE = 8, DEEPEST = 12, MOST_STEPS = 64, FARTHEST = 96 }; // the last is in nodes of a block

typedef struct {
    Ref source; // NO_REF: the byte is `number` itself
    uint8_t number;
} Byte;

typedef struct {
    Byte bytes[WORD_SIZE]; // from the lowest; those beyond the value's type are 0
} Word;

static bool is_zero(Byte byte) {
    return !byte.source.bits && !byte.number;
}

// ---- Where bytes come from

static Word bytes_of(const Graph *graph, Ref value, int size) {
    Word word = {0};
    bool is_constant = graph_is_constant(graph, value);
    for (int i = 0; i < size; i++)
        word.bytes[i] = is_constant ? (Byte){NO_REF, (uint8_t)(graph_constant_bits(graph, value) >> 8 * i)}
                                    : (Byte){value, (uint8_t)i};
    return word;
}

static bool is_unsigned_narrow(IrType type) {
    return type == IR_U8 || type == IR_U16;
}

// Byte `i` of an operation on `a` with a constant, or with nothing else. False if it is no whole byte of `a`.
static bool pick_byte(const Node *node, const Word *a, uint64_t constant, int i, Byte *byte) {
    int size = (int)ir_type_size(node->type), by = (int)(constant / 8) & (size - 1), from = i;
    switch (node->op) {
    case IR_SHL: from = i - by; break;
    case IR_LSHR:
    case IR_ASHR: from = i + by; break;
    case IR_ROTATE_LEFT: from = (i - by) & (size - 1); break;
    case IR_BSWAP: from = size - 1 - i; break;
    case IR_AND: from = (uint8_t)(constant >> 8 * i) ? i : -1; break;
    default: break;
    }
    bool is_filled = from < 0 || from >= size;
    *byte = is_filled ? (Byte){0} : a->bytes[from];
    if (node->op == IR_AND)
        return is_zero(*byte) || (uint8_t)(constant >> 8 * i) == UINT8_MAX;
    if (node->op == IR_SIGN_EXTEND)
        return i < 4 || is_zero(a->bytes[3]);
    return constant % 8 == 0 &&
           !(is_filled && (node->op == IR_ASHR || (node->op == IR_NARROW && !is_unsigned_narrow(node->type))));
}

// A byte that cannot be traced further is the value's own.
static Word trace(const Graph *graph, IrType type, Ref value, int depth, int *steps_left) {
    value = graph_resolve(graph, value);
    const Node *node = graph_node(graph, value);
    int size = (int)ir_type_size(type);
    Word word = bytes_of(graph, value,
                         node->op == IR_LOAD && is_unsigned_narrow(node->type) ? (int)ir_type_size(node->type) : size);
    if (!depth || --*steps_left < 0)
        return word;
    switch (node->op) {
    case IR_OR:
    case IR_XOR:
    case IR_ADD: {
        Word a = trace(graph, type, node->args[0], depth - 1, steps_left);
        Word b = trace(graph, type, node->args[1], depth - 1, steps_left);
        for (int i = 0; i < size && (is_zero(a.bytes[i]) || is_zero(b.bytes[i])); i++)
            word.bytes[i] = is_zero(a.bytes[i]) ? b.bytes[i] : a.bytes[i];
        return word;
    }
    case IR_TRUNCATE:
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND: type = (IrType)node->detail; break;
    case IR_NARROW:
    case IR_BSWAP:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTATE_LEFT:
    case IR_AND: break;
    default: return word;
    }
    if (!ir_type_is_word(type) || (node->args[1].bits && !graph_is_constant(graph, node->args[1])))
        return word;
    Word operand = trace(graph, type, node->args[0], depth - 1, steps_left);
    Byte byte;
    for (int i = 0; i < size; i++)
        if (pick_byte(node, &operand, node->args[1].bits ? (uint64_t)constant_right(graph, node) : 0, i, &byte))
            word.bytes[i] = byte;
    return word;
}

static Word trace_word(const Graph *graph, IrType type, Ref value) {
    return trace(graph, type, value, DEEPEST, &(int){MOST_STEPS});
}

// 1 if the numbers ascend one by one, -1 if they descend so, and else 0.
static int direction_of(const int64_t *numbers, int count) {
    int64_t step = numbers[1] - numbers[0];
    for (int i = 1; i < count; i++)
        if (numbers[i] - numbers[i - 1] != step)
            return 0;
    return step == 1 || step == -1 ? (int)step : 0;
}

// ---- Words

static IrType type_of_size(int size) {
    return size == 2 ? IR_U16 : size == 4 ? IR_I32 : IR_I64;
}

static IrType value_type_of_size(int size) {
    return size == WORD_SIZE ? IR_I64 : IR_I32;
}

static Ref resized(Folder *f, IrType to, IrType from, Ref value) {
    return to == from ? value : make_conversion(f, to == IR_I32 ? IR_TRUNCATE : IR_ZERO_EXTEND, to, from, value);
}

// Any bytes above `size` become 0.
static Ref swapped(Folder *f, Ref value, int size) {
    Ref whole = make_unary(f, IR_BSWAP, value_type_of_size(size), value);
    return size == 2 ? make_with_constant(f, IR_LSHR, IR_I32, whole, 16) : whole;
}

// If the bytes are neighbours in one value. Unless they are swapped, those above may be anything.
static Ref gather_from_value(Folder *f, const Byte *bytes, int size, bool must_swap) {
    int64_t numbers[WORD_SIZE];
    for (int i = 0; i < size; i++) {
        if (!ref_is_node(bytes[i].source) || !ref_equal(bytes[i].source, bytes[0].source))
            return NO_REF;
        numbers[i] = bytes[i].number;
    }
    int direction = direction_of(numbers, size);
    if (!direction || (must_swap && direction > 0))
        return NO_REF;
    IrType type = node_value_type(graph_node(f->graph, bytes[0].source));
    Ref lowest =
        make_with_constant(f, IR_LSHR, type, bytes[0].source, 8 * (uint64_t)MIN(numbers[0], numbers[size - 1]));
    lowest = resized(f, value_type_of_size(size), type, lowest);
    return direction > 0 ? lowest : swapped(f, lowest, size);
}

// ---- Addresses

typedef struct {
    Ref base, index;
    int scale;
    int64_t offset;
} Location;

static Location location_of(const Graph *graph, const Node *access) {
    Ref address = graph_resolve(graph, access->args[0]);
    const Node *sum = graph_node(graph, address);
    if (sum->op != IR_INDEX)
        return (Location){address, NO_REF, 0, access->detail};
    Displaced base = split_offset(graph, sum->args[0]), index = split_offset(graph, sum->args[1]);
    uint64_t offset = (uint64_t)base.offset + (uint64_t)index.offset * (uint64_t)sum->detail;
    return ref_fits_immediate((int64_t)offset)
               ? (Location){base.base, index.base, sum->detail, (int64_t)offset + access->detail}
               : (Location){address, NO_REF, 0, access->detail};
}

static bool share_base(Location a, Location b) {
    return ref_equal(a.base, b.base) && ref_equal(a.index, b.index) && a.scale == b.scale;
}

// Makes `access` one of a wider type at another offset from its base. False if that is out of reach.
static bool widen(const Graph *graph, Node *access, int64_t offset, int size) {
    int64_t displacement = access->detail + offset - location_of(graph, access).offset;
    access->type = type_of_size(size);
    access->detail = (int16_t)displacement;
    return access->detail == displacement;
}

// ---- Loads

static bool is_source(Ref ref, const Byte *bytes, int size) {
    for (int i = 0; i < size; i++)
        if (ref_equal(bytes[i].source, ref))
            return true;
    return false;
}

// The last of the loads, if all are shortly before `root` and have no effect between them; or NO_REF.
static Ref last_of_loads(const Graph *graph, Ref root, const Byte *bytes, int size) {
    int missing = 0;
    for (int i = 0; i < size; i++)
        missing += !is_source(bytes[i].source, bytes, i);
    Ref last = NO_REF, ref = root;
    for (int i = 0; i < FARTHEST && missing && (ref = graph_node(graph, ref)->previous).bits; i++) {
        const Node *node = graph_node(graph, ref);
        if (is_source(ref, bytes, size)) {
            last = last.bits ? last : ref;
            missing--;
        } else if (last.bits && node->op != IR_LOAD && !op_is_pure(node->op)) {
            break;
        }
    }
    return missing ? NO_REF : last;
}

static Ref gather_from_memory(Folder *f, const Byte *bytes, int size) {
    Graph *graph = f->graph;
    Node wide = *graph_node(graph, bytes[0].source);
    int64_t offsets[WORD_SIZE];
    for (int i = 0; i < size; i++) {
        const Node *load = graph_node(graph, bytes[i].source);
        if (load->op != IR_LOAD || bytes[i].number >= ir_type_size(load->type) ||
            (int)ir_type_size(load->type) >= size || !share_base(location_of(graph, load), location_of(graph, &wide)))
            return NO_REF;
        offsets[i] = location_of(graph, load).offset + bytes[i].number;
        wide.args[2] = ref_equal(load->args[2], wide.args[2]) ? wide.args[2] : NO_REF;
    }
    int direction = direction_of(offsets, size);
    Ref last = direction ? last_of_loads(graph, f->place, bytes, size) : NO_REF;
    if (!last.bits || !widen(graph, &wide, MIN(offsets[0], offsets[size - 1]), size))
        return NO_REF;
    Ref value = graph_insert(graph, last, wide);
    return direction > 0 ? value : swapped(f, value, size);
}

static bool join_word(Folder *f, Ref root) {
    IrType type = graph_node(f->graph, root)->type;
    Word word = trace_word(f->graph, type, root);
    int first = 0, end = WORD_SIZE;
    while (first < end && is_zero(word.bytes[first]))
        first++;
    while (first < end && is_zero(word.bytes[end - 1]))
        end--;
    int size = end - first;
    if (size < 2 || !is_power_of_two((uint64_t)size) || is_source(root, word.bytes, end))
        return false;
    fold_at(f, root);
    Ref value = gather_from_memory(f, word.bytes + first, size);
    value = value.bits ? value : gather_from_value(f, word.bytes + first, size, true);
    if (!value.bits)
        return false;
    value = resized(f, type, value_type_of_size(size), value);
    graph_replace(f->graph, root, make_with_constant(f, IR_SHL, type, value, 8 * (uint64_t)first));
    return true;
}

// ---- Stores

static bool is_partial_store(const Node *node) {
    return node->op == IR_STORE && (ir_type_is_narrow(node->type) || node->type == IR_I32);
}

// The store before this one, if only pure nodes stand between; or NO_REF.
static Ref previous_store(const Graph *graph, Ref ref) {
    for (int i = 0; i < DEEPEST; i++) {
        ref = graph_node(graph, ref)->previous;
        if (!op_is_pure(graph_node(graph, ref)->op))
            break;
    }
    return is_partial_store(graph_node(graph, ref)) ? ref : NO_REF;
}

// A constant that is no immediate would need an instruction of its own.
static Ref gather_constant(Graph *graph, const Byte *bytes, int size) {
    uint64_t bits = 0;
    for (int i = 0; i < size; i++) {
        if (bytes[i].source.bits)
            return NO_REF;
        bits |= (uint64_t)bytes[i].number << 8 * i;
    }
    return size < WORD_SIZE || (int64_t)bits == (int32_t)bits ? graph_constant(graph, value_type_of_size(size), bits)
                                                              : NO_REF;
}

// Has the first of the stores, which is the last to run, do the work of all, if they fill a word with no gap or
// overlap.
static bool merge_stores(Folder *f, const Ref *stores, int count) {
    Graph *graph = f->graph;
    Node wide = *graph_node(graph, stores[0]);
    int64_t start = INT64_MAX;
    int size = 0, constants = 0, computed = 0;
    for (int i = 0; i < count; i++) {
        const Node *store = graph_node(graph, stores[i]);
        start = MIN(start, location_of(graph, store).offset);
        size += (int)ir_type_size(store->type);
        constants += graph_is_constant(graph, store->args[1]);
        computed += op_is_pure(graph_node(graph, graph_resolve(graph, store->args[1]))->op);
    }
    bool may_be_one_value = constants ? constants == count : computed >= count - 1;
    if (!may_be_one_value || size > WORD_SIZE || !is_power_of_two((uint64_t)size))
        return false;
    Word word;
    unsigned filled = 0;
    for (int i = 0; i < count; i++) {
        const Node *store = graph_node(graph, stores[i]);
        int64_t at = location_of(graph, store).offset - start, length = ir_type_size(store->type);
        if (at + length > size)
            return false;
        memcpy(&word.bytes[at], trace_word(graph, IR_I32, store->args[1]).bytes, (size_t)length * sizeof(Byte));
        filled |= ((1U << length) - 1) << at;
        wide.args[2] = ref_equal(store->args[2], wide.args[2]) ? wide.args[2] : NO_REF;
    }
    if (filled != (1U << size) - 1 || !widen(graph, &wide, start, size))
        return false;
    fold_at(f, stores[0]);
    wide.args[1] = gather_constant(graph, word.bytes, size);
    wide.args[1] = wide.args[1].bits ? wide.args[1] : gather_from_value(f, word.bytes, size, false);
    if (!wide.args[1].bits)
        return false;
    for (int i = 1; i < count; i++)
        graph_remove(graph, stores[i]);
    Node *last = graph_node(graph, stores[0]);
    last->type = wide.type;
    last->detail = wide.detail;
    memcpy(last->args, wide.args, sizeof wide.args);
    return true;
}

static bool join_stores(Folder *f, Ref last) {
    const Graph *graph = f->graph;
    Ref stores[WORD_SIZE] = {last};
    int count = 1;
    for (Ref ref = last; count < WORD_SIZE && (ref = previous_store(graph, ref)).bits; stores[count++] = ref)
        if (!share_base(location_of(graph, graph_node(graph, ref)), location_of(graph, graph_node(graph, last))))
            break;
    for (; count > 1; count--)
        if (merge_stores(f, stores, count))
            return true;
    return false;
}

// ---- The walk

static bool is_byte_shift(const Graph *graph, Ref ref) {
    const Node *node = graph_node(graph, ref);
    return (node->op == IR_SHL || node->op == IR_LSHR) && ref_kind(node->args[1]) == REF_IMMEDIATE &&
           ref_immediate_value(node->args[1]) % 8 == 0;
}

static bool may_join_bytes(const Graph *graph, const Node *node) {
    if ((node->op != IR_OR && node->op != IR_ADD && node->op != IR_XOR) || !ref_is_node(node->args[1]) ||
        node->type == IR_I128)
        return false;
    const Node *left = graph_node(graph, node->args[0]), *right = graph_node(graph, node->args[1]);
    return left->op == node->op || right->op == node->op || is_byte_shift(graph, node->args[0]) ||
           is_byte_shift(graph, node->args[1]) ||
           (node->op == IR_OR && (node_traits(left) | node_traits(right)) & OP_INTEGER);
}

// It goes backward, to meet a whole word before its parts.
bool opt_join_bytes(Graph *graph, const Program *program, Arena scratch) {
    graph_find_order(graph, scratch);
    Folder f = {graph, .program = program};
    bool changed = false;
    VEC_EACH(block, &graph->order) {
        for (Ref ref = (*block)->last, previous; ref.bits; ref = previous) {
            const Node *node = graph_node(graph, ref);
            previous = node->previous;
            if (may_join_bytes(graph, node)) {
                changed |= join_word(&f, ref);
            } else if (is_partial_store(node) && join_stores(&f, ref)) {
                previous = graph_node(graph, ref)->previous;
                changed = true;
            }
        }
    }
    return changed;
}
