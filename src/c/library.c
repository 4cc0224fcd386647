#include "c/library.h"

#include "base/words.h"
#include "ir/hints.h"

typedef struct {
    const char *header, *signature, *names;
} Family;

// clang-format off
static const Family families[] = {
    {"stdio.h", "iS.", "printf scanf printf_unlocked "},
    {"stdio.h", "ipS.", "fprintf fscanf fprintf_unlocked "},
    {"stdio.h", "isS.", "sprintf "},
    {"stdio.h", "iSS.", "sscanf "},
    {"stdio.h", "iszS.", "snprintf "},
    {"stdio.h", "iSp", "vprintf vscanf fputs fputs_unlocked "},
    {"stdio.h", "ipSp", "vfprintf vfscanf "},
    {"stdio.h", "isSp", "vsprintf "},
    {"stdio.h", "iSSp", "vsscanf "},
    {"stdio.h", "iszSp", "vsnprintf "},
    {"stdio.h", "iS", "puts puts_unlocked "},
    {"stdio.h", "ii", "putchar putchar_unlocked "},
    {"stdio.h", "iip", "putc fputc putc_unlocked fputc_unlocked "},
    {"stdio.h", "zPzzp", "fwrite fwrite_unlocked "},
    {"stdlib.h", "v", "abort "},
    {"stdlib.h", "vi", "exit _Exit "},
    {"stdlib.h", "pz", "malloc "},
    {"stdlib.h", "pzz", "calloc aligned_alloc "},
    {"stdlib.h", "ppz", "realloc "},
    {"stdlib.h", "vp", "free "},
    {"stdlib.h", "ipzz", "posix_memalign "},
    {"stdlib.h", "ii", "abs "},
    {"stdlib.h", "ll", "labs "},
    {"stdlib.h", "LL", "llabs "},
    {"inttypes.h", "ll", "imaxabs "},
    {"alloca.h", "pz", "alloca "},
    {"unistd.h", "vi", "_exit "},
    {"unistd.h", "i", "fork "},
    {"string.h", "ppPz", "memcpy memmove mempcpy "},
    {"string.h", "ppiz", "memset "},
    {"string.h", "iPPz", "memcmp "},
    {"string.h", "pPiz", "memchr "},
    {"string.h", "ssS", "strcpy strcat stpcpy "},
    {"string.h", "ssSz", "strncpy strncat stpncpy "},
    {"string.h", "iSS", "strcmp "},
    {"string.h", "iSSz", "strncmp "},
    {"string.h", "zS", "strlen "},
    {"string.h", "zSz", "strnlen "},
    {"string.h", "sS", "strdup "},
    {"string.h", "sSz", "strndup "},
    {"string.h", "sSi", "strchr strrchr "},
    {"string.h", "sSS", "strstr strpbrk "},
    {"string.h", "zSS", "strspn strcspn "},
    {"strings.h", "iSS", "strcasecmp "},
    {"strings.h", "iSSz", "strncasecmp "},
    {"strings.h", "sSi", "index rindex "},
    {"strings.h", "vpz", "bzero "},
    {"strings.h", "vPpz", "bcopy "},
    {"strings.h", "iPPz", "bcmp "},
    {"ctype.h", "ii", "isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace "
                      "isupper isxdigit toascii tolower toupper "},
    {"math.h", "rr", "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor "
                     "gamma j0 j1 lgamma log log10 log1p log2 logb nearbyint rint round roundeven significand sin sinh "
                     "sqrt tan tanh tgamma trunc y0 y1 "},
    {"math.h", "rrr", "atan2 copysign drem fdim fmax fmin fmod hypot nextafter pow remainder scalb "},
    {"math.h", "rrrr", "fma "},
    {"math.h", "rri", "ldexp scalbn "},
    {"math.h", "rrl", "scalbln "},
    {"math.h", "rre", "nexttoward "},
    {"math.h", "rir", "jn yn "},
    {"math.h", "rrp", "frexp modf lgamma_r "},
    {"math.h", "rrrp", "remquo "},
    {"math.h", "vrpp", "sincos "},
    {"math.h", "rS", "nan "},
    {"math.h", "ir", "ilogb "},
    {"math.h", "lr", "lrint lround "},
    {"math.h", "Lr", "llrint llround "},
    {"complex.h", "cc", "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog clog10 conj cproj csin csinh csqrt "
                        "ctan ctanh "},
    {"complex.h", "rc", "cabs carg cimag creal "},
    {"complex.h", "ccc", "cpow "},
    {"wctype.h", "iu", "iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct iswspace "
                       "iswupper iswxdigit "},
    {"wctype.h", "uu", "towlower towupper "},
    {"fenv.h", "i", "fegetround "},
    {"fenv.h", "ii", "feclearexcept feraiseexcept fesetround fetestexcept "},
    {"fenv.h", "ip", "fegetenv feholdexcept "},
    {"fenv.h", "iP", "fesetenv feupdateenv "},
    {"unistd.h", "iSS.", "execl execle execlp "},
    {"unistd.h", "iSP", "execv execvp "},
    {"unistd.h", "iSPP", "execve "},
    {"time.h", "zszSP", "strftime "},
    {"libintl.h", "sS", "gettext "},
    {"libintl.h", "sSS", "dgettext "},
    {"libintl.h", "sSSi", "dcgettext "},
    {NULL, "iiSp", "__vprintf_chk "},
    {NULL, "ipiSp", "__vfprintf_chk "},
    {NULL, "ppPzz", "__memcpy_chk __memmove_chk __mempcpy_chk "},
    {NULL, "ppizz", "__memset_chk "},
    {NULL, "ssSz", "__strcpy_chk __strcat_chk __stpcpy_chk "},
    {NULL, "ssSzz", "__strncpy_chk __strncat_chk __stpncpy_chk "},
    {NULL, "isizS.", "__sprintf_chk "},
    {NULL, "iszizS.", "__snprintf_chk "},
    {NULL, "isizSp", "__vsprintf_chk "},
    {NULL, "iszizSp", "__vsnprintf_chk "},
    {NULL, "iiS.", "__printf_chk "},
    {NULL, "ipiS.", "__fprintf_chk "},
    {"stddef.h", NULL, "NULL size_t ptrdiff_t wchar_t offsetof "},
    {"stdbool.h", NULL, "bool true false "},
    {"stdarg.h", NULL, "va_list va_start va_arg va_end va_copy "},
    {"stdint.h", NULL, "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t "
                       "SIZE_MAX INT32_MAX INT64_MAX UINT32_MAX UINT64_MAX "},
    {"limits.h", NULL, "CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX PATH_MAX "},
    {"stdio.h", NULL, "FILE EOF stdin stdout stderr fopen fclose fgets fread fflush getchar perror "},
    {"stdlib.h", NULL, "EXIT_SUCCESS EXIT_FAILURE atoi strtol strtod getenv qsort rand "},
    {"errno.h", NULL, "errno "},
    {"assert.h", NULL, "assert static_assert "},
    {"time.h", NULL, "time_t "},
    {"unistd.h", NULL, "ssize_t pid_t "},
};
// clang-format on

TypeKind library_strip_float_suffix(Str *name) {
    static const struct {
        const char *text;
        TypeKind kind;
    } suffixes[] = {{"f", TYPE_FLOAT},       {"l", TYPE_LDOUBLE},     {"f32", TYPE_FLOAT32},   {"f64", TYPE_FLOAT64},
                    {"f128", TYPE_FLOAT128}, {"f32x", TYPE_FLOAT32X}, {"f64x", TYPE_FLOAT64X}, {"q", TYPE_FLOAT128}};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (str_ends_with(*name, str_from(suffixes[i].text))) {
            name->length -= strlen(suffixes[i].text);
            return suffixes[i].kind;
        }
    }
    return TYPE_DOUBLE;
}

static const Family *find_family(Str name, TypeKind *real) {
    Str stem = name;
    TypeKind suffixed = library_strip_float_suffix(&stem);
    for (const Family *family = families; family < families + COUNT_OF(families); family++) {
        *real = TYPE_DOUBLE;
        if (word_is_among(family->names, name))
            return family;
        *real = suffixed;
        if (suffixed != TYPE_DOUBLE && family->signature && strpbrk(family->signature, "rc") &&
            word_is_among(family->names, stem))
            return family;
    }
    return NULL;
}

static Type *decode(Types *types, char code, TypeKind real) {
    Type *pointee = &types->basic[code == 'p' || code == 'P' ? TYPE_VOID : TYPE_CHAR];
    switch (code) {
    case 'v': return &types->basic[TYPE_VOID];
    case 'i': return &types->basic[TYPE_INT];
    case 'u': return &types->basic[TYPE_UINT];
    case 'l': return &types->basic[TYPE_LONG];
    case 'L': return &types->basic[TYPE_LLONG];
    case 'z': return &types->basic[TYPE_ULONG];
    case 'e': return &types->basic[TYPE_LDOUBLE];
    case 'r': return &types->basic[real];
    case 'c': return type_complex_of(types, &types->basic[real]);
    case 'p':
    case 's': return type_pointer_to(types, pointee);
    default: return type_pointer_to(types, type_qualified(types, pointee, QUALIFIER_CONST));
    }
}

Type *library_signature_type(Types *types, const char *signature, TypeKind real) {
    Type *type = type_function_returning(types, decode(types, signature[0], real));
    type->has_prototype = true;
    type->is_variadic = strchr(signature, '.');
    type->parameter_count = (uint32_t)strlen(signature) - 1 - type->is_variadic;
    type->parameters = ARENA_ARRAY_UNSET(types->arena, Type *, type->parameter_count);
    for (uint32_t i = 0; i < type->parameter_count; i++)
        type->parameters[i] = decode(types, signature[i + 1], real);
    return type;
}

bool library_has_function(Str name) {
    TypeKind real;
    const Family *family = find_family(name, &real);
    return family && family->signature;
}

Type *library_function_type(Types *types, Str name) {
    TypeKind real;
    const Family *family = find_family(name, &real);
    return family && family->signature ? library_signature_type(types, family->signature, real) : NULL;
}

const char *library_header_of(Str name) {
    TypeKind real;
    const Family *family = find_family(name, &real);
    return family ? family->header : NULL;
}

uint8_t library_hints(Str name) {
    if (word_is_among("abort exit _exit _Exit ", name))
        return HINT_NEVER_RETURNS;
    if (word_is_among("malloc calloc aligned_alloc strdup strndup ", name))
        return HINT_FRESH_RESULT;
    bool only_reads = word_is_among("strlen strnlen strcmp strncmp strchr strrchr strstr strpbrk strspn strcspn "
                                    "memcmp memchr bcmp ",
                                    name);
    return only_reads ? HINT_WRITES_NOTHING : 0;
}

bool library_returns_twice(Str name) {
    while (name.length && name.data[0] == '_')
        name = (Str){name.data + 1, name.length - 1};
    return word_is_among("setjmp sigsetjmp savectx vfork getcontext ", name);
}
