// The macros that gcc 12.2 predefines for x86-64 Linux, but for those that promise what Lathe lacks.
//
// They are one text, a definition to a line. At the start only their names are read, and a body when it is used.
#include "c/pp/state.h"

// clang-format off
#define TYPE(name, type) "__" name "_TYPE__ " type "\n"
#define LARGEST(name, value) "__" name "_MAX__ " value "\n"
#define WIDTH(name, bits) "__" name "_WIDTH__ " bits "\n"
#define RANGE(name, type, value) TYPE(name, type) LARGEST(name, value)
#define CONSTANT(name, suffix) "__" name "_C(c) c" suffix "\n"
#define SIZE(name, bytes) "__SIZEOF_" name "__ " bytes "\n"
#define LOCK_FREE(name) "__GCC_ATOMIC_" name "_LOCK_FREE 2\n"

// A signed and an unsigned integer type, by their width.
#define PAIR_8(name) RANGE(name, "signed char", "0x7f") RANGE("U" name, "unsigned char", "0xff")
#define PAIR_16(name) RANGE(name, "short int", "0x7fff") RANGE("U" name, "short unsigned int", "0xffff")
#define PAIR_32(name) RANGE(name, "int", "0x7fffffff") RANGE("U" name, "unsigned int", "0xffffffffU")
#define LONG(name) RANGE(name, "long int", "0x7fffffffffffffffL")
#define UNSIGNED_LONG(name) RANGE(name, "long unsigned int", "0xffffffffffffffffUL")
#define PAIR_64(name) LONG(name) UNSIGNED_LONG("U" name)
#define INTEGERS(bits, fast_bits, suffix, unsigned_suffix) \
    PAIR_##bits("INT" #bits) CONSTANT("INT" #bits, suffix) CONSTANT("UINT" #bits, unsigned_suffix) \
    PAIR_##bits("INT_LEAST" #bits) WIDTH("INT_LEAST" #bits, #bits) \
    PAIR_##fast_bits("INT_FAST" #bits) WIDTH("INT_FAST" #bits, #fast_bits)

// A floating type. Its constants stand between `open` and `close`.
#define FLOATING(name, open, close, bits, digits, decimal_digits, min_exp, max_exp, min_10_exp, max_10_exp, \
                 max, min, epsilon, denorm_min) \
    "__" name "_MANT_DIG__ " bits "\n"             "__" name "_DIG__ " digits "\n" \
    "__" name "_MIN_EXP__ (" min_exp ")\n"         "__" name "_MAX_EXP__ " max_exp "\n" \
    "__" name "_MIN_10_EXP__ (" min_10_exp ")\n"   "__" name "_MAX_10_EXP__ " max_10_exp "\n" \
    "__" name "_MAX__ " open max close "\n"        "__" name "_NORM_MAX__ " open max close "\n" \
    "__" name "_MIN__ " open min close "\n"        "__" name "_DENORM_MIN__ " open denorm_min close "\n" \
    "__" name "_EPSILON__ " open epsilon close "\n" "__" name "_DECIMAL_DIG__ " decimal_digits "\n" \
    "__" name "_HAS_DENORM__ 1\n"                  "__" name "_HAS_INFINITY__ 1\n" \
    "__" name "_HAS_QUIET_NAN__ 1\n"               "__" name "_IS_IEC_60559__ 2\n"
#define BINARY32(name, open, close) FLOATING(name, open, close, "24", "6", "9", "-125", "128", "-37", "38", \
    "3.40282346638528859811704183484516925e+38", "1.17549435082228750796873653722224568e-38", \
    "1.19209289550781250000000000000000000e-7", "1.40129846432481707092372958328991613e-45")
#define BINARY64(name, open, close) FLOATING(name, open, close, "53", "15", "17", "-1021", "1024", "-307", "308", \
    "1.79769313486231570814527423731704357e+308", "2.22507385850720138309023271733240406e-308", \
    "2.22044604925031308084726333618164062e-16", "4.94065645841246544176568792868221372e-324")
#define X87(name, close) FLOATING(name, "", close, "64", "18", "21", "-16381", "16384", "-4931", "4932", \
    "1.18973149535723176502126385303097021e+4932", "3.36210314311209350626267781732175260e-4932", \
    "1.08420217248550443400745280086994171e-19", "3.64519953188247460252840593361941982e-4951")
#define BINARY128(name, close) FLOATING(name, "", close, "113", "33", "36", "-16381", "16384", "-4931", "4932", \
    "1.18973149535723176508575932662800702e+4932", "3.36210314311209350626267781732175260e-4932", \
    "1.92592994438723585305597794258492732e-34", "6.47517511943802511092443895822764655e-4966")

static const char system_macros[] =
    // The compiler
    "__GNUC__ 12\n" "__GNUC_MINOR__ 2\n" "__GNUC_PATCHLEVEL__ 0\n" "__VERSION__ \"12.2.0\"\n"
    "__GXX_ABI_VERSION 1017\n" "__PRAGMA_REDEFINE_EXTNAME 1\n"
    "__GNUC_EXECUTION_CHARSET_NAME \"UTF-8\"\n"
    "__GCC_ASM_FLAG_OUTPUTS__ 1\n" "__HAVE_SPECULATION_SAFE_VALUE 1\n"
    // The system
    "__linux 1\n" "__linux__ 1\n" "__gnu_linux__ 1\n" "__unix 1\n" "__unix__ 1\n" "__ELF__ 1\n"
    "__REGISTER_PREFIX__\n" "__USER_LABEL_PREFIX__\n"
    // The processor
    "__x86_64 1\n" "__x86_64__ 1\n" "__amd64 1\n" "__amd64__ 1\n" "__code_model_small__ 1\n"
    "__MMX_WITH_SSE__ 1\n" "__SSE_MATH__ 1\n"
    "__SSE2_MATH__ 1\n" "__GCC_CONSTRUCTIVE_SIZE 64\n" "__GCC_DESTRUCTIVE_SIZE 64\n"
    // Layout
    "_LP64 1\n" "__LP64__ 1\n" "__CHAR_BIT__ 8\n"
    "__ORDER_LITTLE_ENDIAN__ 1234\n" "__ORDER_BIG_ENDIAN__ 4321\n" "__ORDER_PDP_ENDIAN__ 3412\n"
    "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__\n" "__FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__\n"
    SIZE("SHORT", "2") SIZE("INT", "4") SIZE("LONG", "8") SIZE("LONG_LONG", "8") SIZE("INT128", "16")
    SIZE("FLOAT", "4") SIZE("DOUBLE", "8") SIZE("LONG_DOUBLE", "16") SIZE("FLOAT80", "16") SIZE("FLOAT128", "16")
    SIZE("POINTER", "8") SIZE("SIZE_T", "8") SIZE("PTRDIFF_T", "8") SIZE("WINT_T", "4")
    // Integers
    LARGEST("SCHAR", "0x7f") WIDTH("SCHAR", "8") LARGEST("SHRT", "0x7fff") WIDTH("SHRT", "16")
    LARGEST("INT", "0x7fffffff") WIDTH("INT", "32") LARGEST("LONG", "0x7fffffffffffffffL") WIDTH("LONG", "64")
    LARGEST("LONG_LONG", "0x7fffffffffffffffLL") WIDTH("LONG_LONG", "64")
    INTEGERS(8, 8, "", "") INTEGERS(16, 64, "", "") INTEGERS(32, 64, "", " ## U") INTEGERS(64, 64, " ## L", " ## UL")
    PAIR_64("INTMAX") WIDTH("INTMAX", "64") CONSTANT("INTMAX", " ## L") CONSTANT("UINTMAX", " ## UL")
    PAIR_64("INTPTR") WIDTH("INTPTR", "64") "__BITINT_MAXWIDTH__ 65535\n"
    LONG("PTRDIFF") WIDTH("PTRDIFF", "64") UNSIGNED_LONG("SIZE") WIDTH("SIZE", "64")
    RANGE("WINT", "unsigned int", "0xffffffffU") WIDTH("WINT", "32") "__WINT_MIN__ 0U\n"
    RANGE("SIG_ATOMIC", "int", "0x7fffffff") WIDTH("SIG_ATOMIC", "32") "__SIG_ATOMIC_MIN__ (-__SIG_ATOMIC_MAX__ - 1)\n"
    TYPE("CHAR16", "short unsigned int") TYPE("CHAR32", "unsigned int")
    // Floating point
    "__FLT_RADIX__ 2\n" "__FLT_EVAL_METHOD__ 0\n" "__FLT_EVAL_METHOD_TS_18661_3__ 0\n" "__DECIMAL_DIG__ 21\n"
    BINARY32("FLT", "", "F") BINARY64("DBL", "((double)", "L)") X87("LDBL", "L") BINARY32("FLT32", "", "F32")
    BINARY64("FLT64", "", "F64") BINARY128("FLT128", "F128") BINARY64("FLT32X", "", "F32x") X87("FLT64X", "F64x")
    // Atomics
    "__ATOMIC_RELAXED 0\n" "__ATOMIC_CONSUME 1\n" "__ATOMIC_ACQUIRE 2\n" "__ATOMIC_RELEASE 3\n"
    "__ATOMIC_ACQ_REL 4\n" "__ATOMIC_SEQ_CST 5\n" "__GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1\n"
    LOCK_FREE("BOOL") LOCK_FREE("CHAR") LOCK_FREE("CHAR16_T") LOCK_FREE("CHAR32_T") LOCK_FREE("WCHAR_T")
    LOCK_FREE("SHORT") LOCK_FREE("INT") LOCK_FREE("LONG") LOCK_FREE("LLONG") LOCK_FREE("POINTER")
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 1\n" "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 1\n"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 1\n" "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 1\n";

#define WCHAR(type, min, max, bytes, bits) \
    RANGE("WCHAR", type, max) "__WCHAR_MIN__ " min "\n" SIZE("WCHAR_T", bytes) WIDTH("WCHAR", bits) \
    "__GNUC_WIDE_EXECUTION_CHARSET_NAME \"UTF-" bits "LE\"\n"

static const char *const versions[] = {
    [C94] = "__STDC_VERSION__ 199409L\n", [C99] = "__STDC_VERSION__ 199901L\n", [C11] = "__STDC_VERSION__ 201112L\n",
    [C17] = "__STDC_VERSION__ 201710L\n", [C23] = "__STDC_VERSION__ 202311L\n",
};
// clang-format on

static Str predefined_text(Preprocessor *pp) {
    const COptions *options = pp->options;
    CDialect dialect = options->dialect;
    bool system = !options->no_system_macros, is_pic = system && options->code_model != CODE_FIXED;
    MathLiberties math = options->math;
    bool is_small_pic = options->pic_level == 1, optimizes = options_use_optimizer(options);
    static const char *const protections[] = {[PROTECT_NONE] = "__SSP_EXPLICIT__ 4\n",
                                              [PROTECT_BUFFERS] = "__SSP__ 1\n",
                                              [PROTECT_ADDRESSED] = "__SSP_STRONG__ 3\n",
                                              [PROTECT_ALL] = "__SSP_ALL__ 2\n"};
    static const char *const control_flow[] = {"", "__CET__ 1\n", "__CET__ 2\n", "__CET__ 3\n"};
    const struct {
        bool applies;
        const char *lines;
    } groups[] = {
        {true, "__STDC__ 1\n__STDC_EMBED_NOT_FOUND__ 0\n__STDC_EMBED_FOUND__ 1\n__STDC_EMBED_EMPTY__ 2\n"},
        {dialect.standard != C89 && !dialect.is_assembly, versions[dialect.standard]},
        {dialect.is_assembly, "__ASSEMBLER__ 1\n"},
        {true, dialect.freestanding ? "__STDC_HOSTED__ 0\n" : "__STDC_HOSTED__ 1\n"},
        {dialect.standard >= (dialect.gnu ? C99 : C11), "__STDC_UTF_16__ 1\n__STDC_UTF_32__ 1\n"},
        {system, system_macros},
        {system, pp_target_macros(pp)},
        {system, dialect.gnu ? "linux 1\nunix 1\n" : "__STRICT_ANSI__ 1\n"},
        {system, dialect.gnu_inline ? "__GNUC_GNU_INLINE__ 1\n" : "__GNUC_STDC_INLINE__ 1\n"},
        {system && dialect.standard >= C23, TYPE("CHAR8", "unsigned char") LOCK_FREE("CHAR8_T")},
        {system && !dialect.short_wchar, WCHAR("int", "(-__WCHAR_MAX__ - 1)", "0x7fffffff", "4", "32")},
        {system && dialect.short_wchar, WCHAR("short unsigned int", "0", "0xffff", "2", "16")},
        {system, math.breaks_ieee ? "__GCC_IEC_559 0\n" : "__GCC_IEC_559 2\n"},
        {system, math.breaks_ieee || math.limited_complex ? "__GCC_IEC_559_COMPLEX 0\n" : "__GCC_IEC_559_COMPLEX 2\n"},
        {system, math.finite_only ? "__FINITE_MATH_ONLY__ 1\n" : "__FINITE_MATH_ONLY__ 0\n"},
        {system && optimizes, "__OPTIMIZE__ 1\n"},
        {system && optimizes && options->optimizer.level == OPT_SIZE, "__OPTIMIZE_SIZE__ 1\n"},
        {system && (!optimizes || options->no_inlining), "__NO_INLINE__ 1\n"},
        {system && math.is_fast, "__FAST_MATH__ 1\n"},
        {system && math.no_errno, "__NO_MATH_ERRNO__ 1\n"},
        {system && math.no_signed_zeros, "__NO_SIGNED_ZEROS__ 1\n"},
        {system && math.no_traps, "__NO_TRAPPING_MATH__ 1\n"},
        {system && math.reciprocal, "__RECIPROCAL_MATH__ 1\n"},
        {system && math.associative, "__ASSOCIATIVE_MATH__ 1\n"},
        {system && dialect.rounding_math, "__ROUNDING_MATH__ 1\n"},
        {system && options->signaling_nans, "__SUPPORT_SNAN__ 1\n"},
        {system && dialect.unsigned_char, "__CHAR_UNSIGNED__ 1\n"},
        {system && options->unwind_tables, "__GCC_HAVE_DWARF2_CFI_ASM 1\n"},
        {system && dialect.standard >= C23, "__BITINT_MAXWIDTH__ 128\n"},
        {system && options->exceptions, "__EXCEPTIONS 1\n"},
        {system && options->protects_marked_functions, protections[options->hardening.stack_protection]},
        {system, control_flow[options->control_flow_features]},
        {is_pic, is_small_pic ? "__PIC__ 1\n__pic__ 1\n" : "__PIC__ 2\n__pic__ 2\n"},
        {is_pic && options->code_model == CODE_PIE, is_small_pic ? "__PIE__ 1\n__pie__ 1\n" : "__PIE__ 2\n__pie__ 2\n"},
    };
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        length += groups[i].applies ? strlen(groups[i].lines) : 0;
    char *text = pool_alloc(pp->arena.pool, length + FILE_PADDING), *end = text;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        end = groups[i].applies ? stpcpy(end, groups[i].lines) : end;
    return (Str){text, length};
}

void pp_predefine(Preprocessor *pp) {
    Str text = predefined_text(pp);
    SrcLoc start = source_add_file(pp->sources, text, (Presumed){.path = "<built-in>"}, NO_LOC);
    LexInput input = lex_input(text, start);
    for (const char *line = text.data; *line; line = strchr(line, '\n') + 1) {
        SrcLoc loc = {start.offset + (uint32_t)(line - text.data)};
        pp_define_unread(pp, &input, pp_make_token(pp, TOKEN_IDENTIFIER, (Str){line, strcspn(line, " (\n")}, loc));
    }
}
