// What the builder folds, drops and notes.
#include "codegen/harness.h"
#include "ir/text.h"

static void expect_text(Workshop *shop, const Func *func, const char *expected) {
    Bytes text = {0};
    ir_print(func, shop->object, &shop->arena, &text);
    if (!str_equal(bytes_text(&text), str_from(expected))) {
        fprintf(stderr, "expected:\n%sbut got:\n%.*s", expected, STR_ARGS(bytes_text(&text)));
        exit(1);
    }
}

static void test_control(Workshop *shop, Func *func) {
    Ref value = ir_parameter(func, IR_I32);
    Label skip = ir_new_label(func), out = ir_new_label(func), never = ir_new_label(func);
    ir_branch(func, COND_BELOW, IR_I32, ir_int(func, IR_I32, -1), ir_int(func, IR_I32, 1), true, never);
    ir_branch(func, COND_EQ, IR_I32, value, ir_int(func, IR_U8, 257), false, skip);
    ir_jump(func, out);
    assert(ref_is_zero(ir_unary(func, IR_NEG, IR_I32, value)));
    ir_jump(func, never);
    ir_place_label(func, skip);
    ir_jump(func, out);
    ir_place_label(func, out);
    ir_return(func, IR_VOID, NO_REF, IR_VOID, NO_REF);

    assert(!ir_label_is_used(func, never));
    expect_text(shop, func,
                "function @f {\n"
                "    %1 = parameter.i32\n"
                "    %2 = compare.i32[eq] %1, 1\n"
                "    branch[1] %2, L2\n"
                "L1:\n"
                "L2:\n"
                "    return\n"
                "}\n");
}

static IrType variable_type(const Func *func, Ref slot) {
    return ir_slot_variable_type(&func->slots.items[ref_index(slot)]);
}

static void test_slots(Func *func) {
    Ref plain = ir_slot(func, 8, 8), punned = ir_slot(func, 8, 8), taken = ir_slot(func, 8, 8);
    Ref shared = ir_slot(func, 8, 8), inner = ir_slot(func, 8, 8);
    ir_store(func, IR_I64, ir_at(taken), ir_load(func, IR_I64, ir_at(punned)));
    ir_store(func, IR_I64, ir_at(plain), taken);
    ir_load(func, IR_F64, ir_at(punned));
    ir_load_volatile(func, IR_I64, ir_at(shared));
    ir_load(func, IR_I32, (Address){inner, 4});

    assert(variable_type(func, plain) == IR_I64);
    assert(variable_type(func, punned) == IR_VOID && variable_type(func, taken) == IR_VOID);
    assert(variable_type(func, shared) == IR_VOID && variable_type(func, inner) == IR_VOID);
}

static bool spans_call(const Func *func, Ref slot) {
    return func->slots.items[ref_index(slot)].spans_call;
}

static void test_slots_at_calls(Func *func) {
    Ref outer = ir_slot(func, 8, 8);
    SlotMark mark = ir_mark_slots(func);
    Ref before = ir_slot(func, 8, 8);
    ir_release_slots(func, mark);
    Ref during = ir_slot(func, 8, 8);
    ir_call(func, &(Call){.callee = ir_symbol(func->header.symbol, true)});
    Ref after = ir_slot(func, 8, 8);

    assert(spans_call(func, outer) && spans_call(func, during));
    assert(!spans_call(func, before) && !spans_call(func, after));
}

int main(void) {
    Workshop shop;
    open_workshop(&shop);
    Func *func = ir_func_new(&shop.pool);
    FuncHeader header = {.symbol = object_named_symbol(shop.object, STR("f"))};
    ir_begin(func, &header);
    test_control(&shop, func);
    ir_begin(func, &header);
    test_slots(func);
    ir_begin(func, &header);
    test_slots_at_calls(func);
    close_workshop(&shop);
    return 0;
}
