// Generated code must get on with gcc's, in each kind of executable; and a frame past the limit must be refused.
#include "base/file.h"
#include "harness.h"
#include "ir/text.h"

typedef struct {
    Workshop shop;
    Str text;
} Job;

static void compile(void *context) {
    Job *job = context;
    Func *func = ir_func_new(&job->shop.pool);
    while (ir_parse(func, job->shop.object, job->shop.arena, &job->text))
        codegen_function(job->shop.codegen, func);
    save_object(&job->shop, "interop.o");
}

static void test_interoperation(void) {
    Job job;
    open_workshop(&job.shop);
    File file;
    assert(!file_read(&job.shop.arena, arena_format(&job.shop.arena, "%s/inputs/interop.ir", getenv("HERE")), &file));
    job.text = file.contents;
    work_in(&job.shop, compile, &job);
    close_workshop(&job.shop);
    run_shell("gcc -c -Wno-psabi \"$HERE/inputs/interop_main.c\" && for kind in -pie -no-pie -static; do "
              "gcc $kind -Wl,--fatal-warnings interop_main.o interop.o -o interop && ./interop || exit; done");
}

static void test_huge_frame(void) {
    Job job = {.text = STR("function @f {\n"
                           "slot $1 0x7fffffffffffffff, 1\n"
                           "slot $2 0x7fffffffffffffff, 1\n"
                           "copy $1, $2\n"
                           "operand.i64 1\n"
                           "return\n"
                           "}")};
    open_workshop(&job.shop);
    assert(!diag_guard(&job.shop.diags, compile, &job));
    assert(strstr(job.shop.diags.first->text, "bytes of stack"));
    close_workshop(&job.shop);
}

int main(void) {
    test_interoperation();
    test_huge_frame();
    return 0;
}
