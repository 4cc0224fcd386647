// c/parse/builtins.h: the names that the compiler itself gives a meaning.
//
// Each builtin is a row in one of the tables below, with a function that turns a use of it into ordinary trees.
#pragma once

#include "c/parse/expr.h"

typedef struct Builtin Builtin;

// One use of a builtin.
typedef struct {
    const Builtin *builtin;
    Type *type; // the one that the name's suffix picks
    SrcLoc loc;
    Name name;
    Expr **arguments; // values; none if the builtin reads its own
    uint32_t count;
} BuiltinUse;

// Which suffixes a name may have.
typedef enum {
    SUFFIX_NONE,
    SUFFIX_FLOAT,    // none for double, f, l, f32...
    SUFFIX_SIGNED,   // none for int, l, ll, imax
    SUFFIX_UNSIGNED, // the same, unsigned
    SUFFIX_SIZE,     // _1, _2, _4, _8, _16, or none
} SuffixKind;

enum { ANY_COUNT = UINT8_MAX, READS_ITS_OWN = UINT8_MAX };

struct Builtin {
    const char *name;
    Expr *(*build)(Parser *p, const BuiltinUse *use);
    uint8_t least, most; // arguments; `least` may be READS_ITS_OWN, and `most` ANY_COUNT
    uint8_t suffix;      // a SuffixKind
    uint8_t detail;      // for `build` to tell its builtins apart
};

// Each ends in a row with no name.
extern const Builtin general_builtins[], query_builtins[], integer_builtins[], float_builtins[], atomic_builtins[],
    target_builtins[], machine_builtins[];

// The name has been read.
Expr *parse_builtin(Parser *p, const Entity *entity, SrcLoc loc);
COLD _Noreturn void fail_builtin_argument(Parser *p, const BuiltinUse *use, uint32_t index, const char *wanted);
// An argument, converted to `type` as for a call.
Expr *builtin_argument(Parser *p, const BuiltinUse *use, uint32_t index, Type *type);
uint64_t builtin_constant_argument(Parser *p, const BuiltinUse *use, uint32_t index);
// `result`, after the effects of the arguments from `first` on, which mean nothing else to it.
Expr *builtin_after_rest(Parser *p, const BuiltinUse *use, uint32_t first, Expr *result);

// How much of its variable, or of its member, lies from `offset` bytes after a pointer on. False if that is not plain.
bool bytes_left_at(const Expr *pointer, bool in_member, int64_t offset, uint64_t *left);

// Has the optimizer told how large the array is that a pointer was taken from, if only the tree shows that.
void bound_pointer(Parser *p, Expr **pointer);
// For a call such as __memcpy_chk: the plain function is called instead where the check is known to pass.
Expr *skip_needless_check(Parser *p, Expr *call, Str checked);

// Some library functions need no call, or a special one. This fills in `builtin` and `returns_twice`.
void classify_library_function(Parser *p, Entity *function);
Expr *simplify_library_call(Parser *p, Expr *call);
Expr *expr_alloca(Parser *p, Expr *size, uint64_t alignment, SrcLoc loc);
// `call` is of a function with the `intrinsic` attribute. (intrinsic.c)
Expr *expand_intrinsic(Parser *p, Expr *call);
