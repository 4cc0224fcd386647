// Options, sources and diagnostics.
#include <fenv.h>
#include <sys/stat.h>

#include "api/host.h"

static void test_options(void) {
    assert(evaluate("", "int f(int x) { return x * x + 1; }", 3) == 10);
    assert(evaluate("-O2 -g -DA=4 -D 'B=(1 + 1)' -std=c99", "int f(int x) { return A * B + __OPTIMIZE__ + x; }", 1) ==
           10);
    assert(evaluate("-std=c11", "int f(int x) { return __STDC_VERSION__ + x; }", 0) == 201112);

    mkdir("my folder", 0777);
    write_file("my folder/seven.h", "enum { SEVEN = 7 };");
    assert(evaluate("'-Imy folder'", "#include <seven.h>\nint f(int x) { return SEVEN * x; }", 2) == 14);

    Lathe *lathe = lathe_new();
    require_refusal(lathe, lathe_add_options(lathe, "-DKEPT -bogus"), "unrecognized command-line option '-bogus'");
    require_refusal(lathe, lathe_add_options(lathe, "-I"), "missing argument to '-I'");
    require_refusal(lathe, lathe_add_options(lathe, "-c"), "writes no files");
    require_refusal(lathe, lathe_add_options(lathe, "--version"), "prints nothing");
    require_refusal(lathe, lathe_add_options(lathe, "-static"), "links into this process");
    require_refusal(lathe, lathe_add_options(lathe, "main.c"), "lathe_add_file");
    require_refusal(lathe, lathe_compile(lathe, NULL, NULL), "null pointer");
    require(lathe, lathe_add_option_words(lathe, (const char *[]){"-D", "TEXT=\"a 'b'\""}, 2));
    require(lathe, lathe_compile(lathe, "my folder/one.c",
                                 "#include \"seven.h\"\n#ifndef KEPT\nchar text[SEVEN] = TEXT;\n#endif"));
    require(lathe, lathe_compile(lathe, NULL, "") && lathe_link(lathe));
    assert(strcmp(lathe_data(lathe, "text"), "a 'b'") == 0);
    require_refusal(lathe, lathe_compile(lathe, NULL, "int late;"), "has been linked");
    require_refusal(lathe, lathe_link(lathe), "has been linked");
    assert(lathe_data(lathe, "text"));
    lathe_free(lathe);
}

static void test_headers_of_the_compiler_and_the_system(void) {
    assert(evaluate("-O1",
                    "#include <emmintrin.h>\n#include <limits.h>\n#include <stddef.h>\n#include <stdio.h>\n"
                    "int f(int x) { return _mm_movemask_epi8(_mm_set1_epi8(x)) + CHAR_BIT + sizeof(ptrdiff_t); }",
                    -1) == 0xffff + 16);
}

static void test_files(void) {
    write_file("-one.c", "\xef\xbb\xbfint two(int), three(int);\r\nint f(int x) { return two(x) + three(x); }");
    write_file("two.s", ".globl two\ntwo: lea 2(%rdi), %eax\nret\n");
    write_file("three.S", "#define N 3\n.globl three\nthree: lea N(%rdi), %eax\nret\n");
    write_file("other.cc", "");
    Lathe *lathe = lathe_new();
    require_refusal(lathe, lathe_add_file(lathe, "absent.o"), "cannot read 'absent.o': No such file");
    require_refusal(lathe, lathe_add_file(lathe, "other.cc"), "is C++");
    require(lathe,
            lathe_add_file(lathe, "-one.c") && lathe_add_file(lathe, "two.s") && lathe_add_file(lathe, "three.S"));
    require(lathe, lathe_link(lathe));
    assert(call(lathe, "f", 10) == 25);
    lathe_free(lathe);
}

static void check(const LatheDiagnostic *diagnostic, LatheSeverity severity, unsigned line, unsigned column) {
    assert(diagnostic && diagnostic->severity == severity && strcmp(diagnostic->file, "test.c") == 0);
    assert(diagnostic->line == line && diagnostic->column == column);
}

static void test_diagnostics(void) {
    Lathe *lathe = compiled("-Wall", "void f(void) {\n    int idle;\n}\n");
    assert(strcmp(lathe_messages(lathe), "test.c:2:9: warning: the variable 'idle' is unused [-Wunused-variable]\n"
                                         "    2 |     int idle;\n"
                                         "      |         ^\n") == 0);
    assert(!lathe_compile(lathe, "test.c", "int twin;\nlong twin;\n"));
    check(lathe_diagnostic(lathe, 0), LATHE_WARNING, 2, 9);
    assert(strcmp(lathe_diagnostic(lathe, 0)->message, "the variable 'idle' is unused") == 0);
    check(lathe_diagnostic(lathe, 1), LATHE_ERROR, 2, 6);
    check(lathe_diagnostic(lathe, 2), LATHE_NOTE, 1, 5);
    assert(!lathe_diagnostic(lathe, 3));
    lathe_clear_diagnostics(lathe);
    assert(!*lathe_messages(lathe) && !lathe_diagnostic(lathe, 0));

    require(lathe, lathe_add_options(lathe, "-Werror -fno-rtti"));
    require_refusal(lathe, false, "valid for C++");
    require_refusal(lathe, lathe_compile(lathe, NULL, "void g(void) { int idle; }"),
                    "<string>:1:20: error: the variable");
    require(lathe, lathe_link(lathe) && !*lathe_messages(lathe));
    assert(lathe_function(lathe, "f") && !lathe_function(lathe, "g"));
    lathe_free(lathe);
}

static void test_no_context(void) {
    require_refusal(NULL, lathe_compile(NULL, NULL, "") || lathe_link(NULL), "out of memory");
    assert(lathe_diagnostic(NULL, 0)->severity == LATHE_ERROR && !lathe_function(NULL, "f"));
    lathe_free(NULL);
}

static void test_rounding_mode_of_the_host(void) {
    fesetround(FE_UPWARD);
    Lathe *lathe = linked("", "double third = 1.0 / 3, read = 0.3;");
    assert(fegetround() == FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert(*(double *)lathe_data(lathe, "third") == 1.0 / 3 && *(double *)lathe_data(lathe, "read") == 0.3);
    lathe_free(lathe);
}

static char *nested(const char *start, const char *open, const char *middle, const char *close, int depth) {
    char *text = malloc(100 + (size_t)depth * (strlen(open) + strlen(close))), *end = stpcpy(text, start);
    for (int i = 0; i < depth; i++)
        end = stpcpy(end, open);
    end = stpcpy(end, middle);
    for (int i = 0; i < depth; i++)
        end = stpcpy(end, close);
    stpcpy(end, "; }");
    return text;
}

static void *test_deep_nesting(void *unused) {
    char *deep = nested("int f(int x) { return ", "(1 + ", "x", ")", 1500);
    assert(evaluate("", deep, 1) == 1501 && evaluate("-O2", deep, 2) == 1502);
    free(deep);
    char *too_deep[] = {nested("int f(int x) { return ", "(", "x", ")", 100000),
                        nested("void f(void) {", "{", "", "}", 100000)};
    Lathe *lathe = lathe_new();
    for (size_t i = 0; i < 2; i++) {
        require_refusal(lathe, lathe_compile(lathe, NULL, too_deep[i]), "nest");
        free(too_deep[i]);
    }
    lathe_free(lathe);
    return unused;
}

int main(void) {
    test_options();
    test_headers_of_the_compiler_and_the_system();
    test_files();
    test_diagnostics();
    test_no_context();
    test_rounding_mode_of_the_host();
    run_on_threads(1, 64 << 10, test_deep_nesting, NULL);
}
