// The text form reads back as it was printed, and the verifier names what is wrong with a function.
#include "ir/text.h"

#include "codegen/harness.h"
#include "ir/verify.h"

typedef struct {
    Workshop shop;
    Str text;
    Func *func;
} Job;

static void parse(void *context) {
    Job *job = context;
    job->func = ir_func_new(&job->shop.pool);
    assert(ir_parse(job->func, job->shop.object, job->shop.arena, &job->text));
}

static void expect_round_trip(Str text) {
    Job job = {.text = text};
    open_workshop(&job.shop);
    work_in(&job.shop, parse, &job);
    assert(!ir_verify(job.func, job.shop.arena).text);
    Bytes printed = {0};
    ir_print(job.func, job.shop.object, &job.shop.arena, &printed);
    assert(str_equal(bytes_text(&printed), text));
    close_workshop(&job.shop);
}

static void test_round_trip(void) {
    expect_round_trip(STR("function @f variadic {\n"
                          "    slot $1 8, 8\n"
                          "    slot $2 100, 64\n"
                          "    slot $3 4, 4 after $1\n"
                          "    name L1 @here\n"
                          "    %1 = parameter.u8\n"
                          "    %2 = block_parameter.i64[3] 24\n"
                          "    %3 = constant.f64 0x3ff0000000000000\n"
                          "    store.f64[-8] %2, %3\n"
                          "    %5 = compare.i32[below_or_equal] %1, -5\n"
                          "    branch[1] %5, L1\n"
                          "    switch.i32[1] %1, L1, -3 to 4 L2, 9 L1\n"
                          "L2:\n"
                          "    copy $2, @@table.1\n"
                          "    operand.i64 100\n"
                          "L1:\n"
                          "    argument.i64 $3\n"
                          "    %13 = call.i64 @f\n"
                          "    return.i64[f64] %13, %3\n"
                          "}\n"));
    expect_round_trip(
        STR("function @g naked global_registers 0x8 features 0x1f {\n"
            "    slot $1 0, 1\n"
            "    %1 = parameter.v128\n"
            "    pin[3] $1\n"
            "    asm_input.v128[1] %1\n"
            "    asm_input.i64[2] @g\n"
            "    asm \"a \\042%0\\042\\012b\" volatile clobbers_memory, register[0] 16 in 1:0xffff written early, "
            "tied[0] 16 in 1:0x0 read, memory[-8] 4 read float, immediate[5] 1 read, clobber 0:0x6, goto L1\n"
            "    %6 = asm_output.v128\n"
            "    trap\n"
            "L1:\n"
            "    return.v128 %6\n"
            "}\n"));
}

// Either the parser or the verifier must refuse `body`.
static void expect_refusal(const char *body, const char *reason) {
    Job job;
    open_workshop(&job.shop);
    job.text = str_from(arena_format(&job.shop.arena, "function @f {\n%%p = parameter.i32\n%s\n}", body));
    const char *given = diag_guard(&job.shop.diags, parse, &job) ? ir_verify(job.func, job.shop.arena).text
                                                                 : job.shop.diags.first->text;
    if (!given || !strstr(given, reason)) {
        fprintf(stderr, "%s\nexpected '%s', but got '%s'\n", body, reason, given ? given : "no fault");
        exit(1);
    }
    close_workshop(&job.shop);
}

int main(void) {
    test_round_trip();
    expect_refusal("frobnicate", "expected an operation");
    expect_refusal("return.i32 %q", "already defined");
    expect_refusal("return.i64 $1", "a number from");
    expect_refusal("return.i32 %p, 1, 2", "nothing more");
    expect_refusal("%a = add.i32 %p, 1", "falls through");
    expect_refusal("return.i64 %p", "wrong type");
    expect_refusal("return.f64 1", "integer for a float");
    expect_refusal("%a = add.f32 0, 0\nreturn", "cannot have this type");
    expect_refusal("jump nowhere", "never placed");
    expect_refusal("argument.i32 %p\nreturn", "between an argument and its call");
    expect_refusal("fence\n%q = parameter.i32\nreturn", "does not come first");
    expect_refusal("switch.i32 %p, a, 5 a, 4 a\na:\nreturn", "out of order");
    expect_refusal("branch %p, skip\n%a = neg.i32 %p\nskip:\nreturn.i32 %a", "not defined on every path");
    expect_refusal("asm_input.i32 %p\nasm \"\"\nreturn", "operand with no rule");
    expect_refusal("asm \"\", memory[0] 4 read\nreturn", "does not go with its rule");
    return 0;
}
