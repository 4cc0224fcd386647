// Which instruction sets a function may use, and the builtins that ask the running processor for its own.
#include "c/target.h"

#include "base/words.h"
#include "c/parse/builtins.h"
#include "c/parse/declaration.h"

Str parse_target_strings(Parser *p) {
    SrcLoc loc = here(p);
    Str text = parse_string_text(p);
    while (take_if(p, TOKEN_COMMA)) {
        Str more = parse_string_text(p);
        text = str_from(arena_format(&p->unit->arena, "%.*s,%.*s", STR_ARGS(text), STR_ARGS(more)));
    }
    FeatureSet features = p->features;
    return target_apply(p->diags, loc, text, &features) ? text : STR("");
}

FeatureSet function_features(Parser *p, Entity *function) {
    FeatureSet features = p->features;
    for (const Attribute *mark = function->attributes; mark; mark = mark->next)
        if (mark->kind == ATTRIBUTE_TARGET)
            target_apply(p->diags, mark->loc, mark->text, &features);
    if (entity_has(function, ATTRIBUTE_ALWAYS_INLINE))
        function->vector_limit = (uint8_t)__builtin_ctz(features_vector_size(features) / 8);
    return features;
}

// ---- libgcc's record of the processor. A name's place in a list is its number there.

static const char *const cpu_kinds[] = {
    "intel amd ",
    "bonnell,atom core2 corei7 amdfam10h amdfam15h silvermont,slm knl btver1 btver2 amdfam17h knm goldmont "
    "goldmont-plus tremont amdfam19h ",
    "nehalem westmere sandybridge barcelona shanghai istanbul bdver1 bdver2 bdver3 bdver4 znver1 ivybridge haswell "
    "broadwell skylake skylake-avx512 cannonlake icelake-client icelake-server znver2 cascadelake tigerlake "
    "cooperlake sapphirerapids alderlake znver3 rocketlake ",
};

static const char cpu_features[] =
    "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 aes pclmul "
    "avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps "
    "avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp "
    "adx abm cldemote clflushopt clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp "
    "lzcnt movbe movdir64b movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm "
    "serialize sgx sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 "
    "amx-bf16 uintr hreset kl aeskle widekl avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4 ";

// From 0; -1 if the name is not there.
static int place_in(const char *list, Suggestion *name) {
    int place = 0;
    for (Str rest = str_from(list); rest.length; place++) {
        for (Str synonyms = str_take_until(&rest, ' '); synonyms.length;) {
            Str known = str_take_until(&synonyms, ',');
            if (str_equal(known, name->typed))
                return place;
            suggestion_consider(name, known);
        }
    }
    return -1;
}

static Suggestion name_argument(Parser *p, const BuiltinUse *use) {
    LinkConstant address;
    if (!constant_evaluate(use->arguments[0], &address) || !address.base || address.base->kind != EXPR_STRING ||
        address.bits)
        fail_builtin_argument(p, use, 0, "a string literal");
    return (Suggestion){.typed = address.base->string->bytes};
}

static _Noreturn void fail_unknown_name(Parser *p, const BuiltinUse *use, Suggestion name) {
    Diag *diag = diag_error(p->diags, use->arguments[0]->loc, "'%s' does not know the name '%.*s'", spell(p, use->name),
                            STR_ARGS(name.typed));
    if (name.best.length)
        diag_help(diag, "did you mean '%.*s'?", STR_ARGS(name.best));
    parse_unwind(p);
}

static Expr *record_word(Parser *p, Str symbol, int index, SrcLoc loc) {
    Type *type = type_open_array_of(p->types, basic(p, TYPE_UINT));
    Entity *record = declare_runtime_function(p, symbol, type);
    record->kind = ENTITY_STATIC_DATA;
    return expr_subscript(p, expr_entity(p, record, type, loc), expr_int(p, index, loc), loc);
}

static Expr *build_cpu_init(Parser *p, const BuiltinUse *use) {
    Type *type = type_function_returning(p->types, basic(p, TYPE_INT));
    type->has_prototype = true;
    Expr *none = NULL;
    return expr_runtime_call(p, "__cpu_indicator_init", type, use->loc, &none);
}

static Expr *build_cpu_is(Parser *p, const BuiltinUse *use) {
    Suggestion name = name_argument(p, use);
    for (int word = 0; word < (int)COUNT_OF(cpu_kinds); word++) {
        int place = place_in(cpu_kinds[word], &name);
        if (place >= 0)
            return expr_binary(p, OP_EQUAL, record_word(p, STR("__cpu_model"), word, use->loc),
                               expr_int(p, place + 1, use->loc), use->loc);
    }
    fail_unknown_name(p, use, name);
}

static Expr *build_cpu_supports(Parser *p, const BuiltinUse *use) {
    enum { WORD_BITS = 32 };
    Suggestion name = name_argument(p, use);
    int place = place_in(cpu_features, &name);
    if (place < 0)
        fail_unknown_name(p, use, name);
    Expr *word = place < WORD_BITS ? record_word(p, STR("__cpu_model"), COUNT_OF(cpu_kinds), use->loc)
                                   : record_word(p, STR("__cpu_features2"), place / WORD_BITS - 1, use->loc);
    word = expr_binary(p, OP_SHIFT_RIGHT, word, expr_int(p, place % WORD_BITS, use->loc), use->loc);
    return expr_convert(p, expr_binary(p, OP_AND, word, expr_int(p, 1, use->loc), use->loc), basic(p, TYPE_INT));
}

const Builtin target_builtins[] = {
    {"__builtin_cpu_init", build_cpu_init, 0, 0, SUFFIX_NONE, 0},
    {"__builtin_cpu_is", build_cpu_is, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_cpu_supports", build_cpu_supports, 1, 1, SUFFIX_NONE, 0},
    {0},
};
