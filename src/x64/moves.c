// Makes several moves as if at once: the copies on an edge, the arguments of a call, the results of a step.
#include "x64/selector.h"

// Finding an order takes the square of their number. More than these all go by way of cells.
enum { MOST_ORDERED_MOVES = 40 };

static void make_move(Selector *s, Move move) {
    if (is_register(move.to)) {
        x64_move(s, value_width(move.type), operand_register(move.to), move.from);
        return;
    }
    RegisterSet temporaries = s->temporaries;
    s->temporaries = X64_SCRATCH_REGISTERS;
    s->locked = 0;
    x64_store(s, move.type == IR_I32 ? IR_I64 : move.type, move.to, move.from); // a clear upper half must stay so
    s->temporaries = temporaries;
}

static bool is_still_read(const Move *moves, uint32_t count, const Move *move) {
    RegisterSet written = is_register(move->to) ? REGISTER_BIT(operand_register(move->to)) : 0;
    for (const Move *other = moves; other < moves + count; other++)
        if (other != move && (operand_equal(other->from, move->to) || (registers_in(other->from) & written)))
            return true;
    return false;
}

// Those from registers go first, since a move within memory takes a scratch register.
static Move *find_ready_move(Move *moves, uint32_t count) {
    Move *ready = NULL;
    for (Move *move = moves; move < moves + count; move++) {
        if ((ready && !is_register(move->from)) || is_still_read(moves, count, move))
            continue;
        ready = move;
        if (is_register(move->from))
            break;
    }
    return ready;
}

static void set_aside(Selector *s, Move *move) {
    Operand cell = x64_new_cell(s, MAX(ir_type_size(move->type), 8), s->now);
    make_move(s, (Move){cell, move->from, move->type});
    move->from = cell;
}

// All that are left are in cycles, so no two have the same source.
static void break_cycle(Selector *s, Move *moves, uint32_t count) {
    Move *move = moves;
    while (move < moves + count - 1 && !(is_register(move->from) && is_register(move->to)))
        move++;
    if (!is_register(move->from) || !is_register(move->to)) {
        set_aside(s, move);
        return;
    }
    bool has_memory = false;
    for (const Move *other = moves; other < moves + count; other++)
        has_memory |= is_memory(other->from) && is_memory(other->to);
    if (!is_sse(operand_register(move->to))) {
        x64_r_rm(&s->code, X_XCHG, W64, operand_register(move->to), move->from);
        for (Move *other = moves; other < moves + count; other++)
            other->from = operand_equal(other->from, move->to) ? move->from : other->from;
        move->from = move->to;
    } else if (has_memory) {
        set_aside(s, move);
    } else {
        Operand spare = in_register(last_register(X64_SCRATCH_REGISTERS));
        make_move(s, (Move){spare, move->from, move->type});
        move->from = spare;
    }
}

void x64_move_in_parallel(Selector *s, Move *moves, uint32_t count) {
    if (UNLIKELY(count > MOST_ORDERED_MOVES)) {
        for (uint32_t i = 0; i < count; i++)
            set_aside(s, &moves[i]);
        while (count)
            make_move(s, moves[--count]);
    }
    while (count) {
        Move *move = count == 1 ? moves : find_ready_move(moves, count);
        if (!move) {
            break_cycle(s, moves, count);
            continue;
        }
        if (!operand_equal(move->to, move->from))
            make_move(s, *move);
        *move = moves[--count];
    }
}
