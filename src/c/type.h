// c/type.h: C's types.
//
// Qualifiers and alignment attributes make variants of a plain type. Basic types, tagged types and the pointers
// to one type are made once, so that most comparisons end at `a->plain == b->plain`.
// An enumeration has the kind of its underlying integer type. An array's qualifiers are its element's.
#pragma once

#include "base/name_map.h"
#include "ir/func.h"

typedef enum {
    IS_INTEGER = 1 << 0,
    IS_SIGNED = 1 << 1,
    IS_FLOAT = 1 << 2, // a real one
    IS_POINTER = 1 << 3,
    IS_COMPLEX = 1 << 4,
    IS_RECORD = 1 << 5, // a structure or a union
    IS_VECTOR = 1 << 6,
    IS_DECAYING = 1 << 7, // an array or a function
    IS_INCOMPLETE = 1 << 8,
    IS_VARIABLY_MODIFIED = 1 << 9,
    // An integer of `width` bits, which has the kind of the type that holds it. In memory, the other bits mean nothing.
    IS_BIT_PRECISE = 1 << 10,
    IS_NULL_POINTER = 1 << 11, // nullptr_t, which is otherwise like `void *`
    IS_VECTOR_VALUE = 1 << 14, // a vector that the IR has a type for
    IS_DECIMAL = 1 << 12,      // a record that stands in for a decimal float, so that headers can lay them out
    IS_WIDE_INTEGER = 1 << 13, // a `_BitInt` that no scalar holds; it is not IS_INTEGER

    IS_REAL = IS_INTEGER | IS_FLOAT,
    IS_ARITHMETIC = IS_REAL | IS_COMPLEX | IS_WIDE_INTEGER,
    IS_SCALAR = IS_ARITHMETIC | IS_POINTER,
    IS_IR_VALUE = IS_REAL | IS_POINTER, // but for IS_VECTOR_VALUE, the others live in memory
} TypeTraits;

// The rank orders the usual arithmetic conversions (C17 6.3.1.8; ISO/IEC TS 18661-3 for the _FloatN types).
// clang-format off
#define BASIC_TYPES(X)                                                   \
    /* kind      text                  IR       rank  traits */          \
    X(VOID,      "void",               IR_VOID, 0,  IS_INCOMPLETE)       \
    X(BOOL,      "_Bool",              IR_U8,   1,  IS_INTEGER)          \
    X(CHAR,      "char",               IR_I8,   2,  IS_INTEGER | IS_SIGNED) \
    X(SCHAR,     "signed char",        IR_I8,   2,  IS_INTEGER | IS_SIGNED) \
    X(UCHAR,     "unsigned char",      IR_U8,   2,  IS_INTEGER)          \
    X(SHORT,     "short",              IR_I16,  3,  IS_INTEGER | IS_SIGNED) \
    X(USHORT,    "unsigned short",     IR_U16,  3,  IS_INTEGER)          \
    X(INT,       "int",                IR_I32,  4,  IS_INTEGER | IS_SIGNED) \
    X(UINT,      "unsigned int",       IR_I32,  4,  IS_INTEGER)          \
    X(LONG,      "long",               IR_I64,  5,  IS_INTEGER | IS_SIGNED) \
    X(ULONG,     "unsigned long",      IR_I64,  5,  IS_INTEGER)          \
    X(LLONG,     "long long",          IR_I64,  6,  IS_INTEGER | IS_SIGNED) \
    X(ULLONG,    "unsigned long long", IR_I64,  6,  IS_INTEGER)          \
    X(INT128,    "__int128",           IR_I128, 7,  IS_INTEGER | IS_SIGNED) \
    X(UINT128,   "unsigned __int128",  IR_I128, 7,  IS_INTEGER)          \
    X(FLOAT,     "float",              IR_F32,  8,  IS_FLOAT)            \
    X(FLOAT32,   "_Float32",           IR_F32,  9,  IS_FLOAT)            \
    X(FLOAT32X,  "_Float32x",          IR_F64,  10, IS_FLOAT)            \
    X(DOUBLE,    "double",             IR_F64,  11, IS_FLOAT)            \
    X(FLOAT64,   "_Float64",           IR_F64,  12, IS_FLOAT)            \
    X(FLOAT64X,  "_Float64x",          IR_F80,  13, IS_FLOAT)            \
    X(LDOUBLE,   "long double",        IR_F80,  14, IS_FLOAT)            \
    X(FLOAT128,  "_Float128",          IR_F128, 15, IS_FLOAT)
// clang-format on

#define AS_TYPE_KIND(kind, ...) TYPE_##kind,
typedef enum {
    BASIC_TYPES(AS_TYPE_KIND) BASIC_TYPE_COUNT,
    TYPE_POINTER,
    TYPE_WIDE_INTEGER, // its `length` is its width
    TYPE_COMPLEX,
    TYPE_VECTOR,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_STRUCT,
    TYPE_UNION,
} TypeKind;
#undef AS_TYPE_KIND

typedef enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4, QUALIFIER_ATOMIC = 8 } Qualifier;

// Whatever walks a type may recurse this deep.
enum { TYPE_DEPTH_LIMIT = 2000, WIDEST_INTEGER = 128, WIDEST_BIT_PRECISE = 65535 };
#define OBJECT_SIZE_LIMIT ((uint64_t)INT64_MAX)

typedef struct Type Type;
typedef struct Entity Entity;
typedef struct Tag Tag;

// A typedef's name. It makes a variant of its target, which means the same to all but a debugger.
typedef struct {
    Name name;
    SrcLoc loc;
    Type *target, *type;
} TypeAlias;

typedef struct Member Member;
struct Member {
    Name name; // none for an anonymous structure or union, or for padding bits
    SrcLoc loc;
    Type *type;
    const Type *declared_type; // of a wide bit-field, whose `type` is narrower; else NULL
    uint64_t offset;           // of its first byte
    uint32_t alignment;
    bool is_bit_field, is_packed;
    uint8_t bit_offset, bit_width; // the offset is below 8
    Entity *offset_variable;       // to add to `offset`, after a member of variable size
    const Member *through;         // the anonymous member that it is inside of, if any
};

typedef enum { TAG_STRUCT, TAG_UNION, TAG_ENUM } TagKind;

struct Tag {
    Name name;
    SrcLoc loc;
    Type *type;
    Tag *shadowed;
    Tag *namesake; // in C23, the definition with this name that came before, in any scope
    uint32_t scope_depth;
    uint8_t kind; // a TagKind
    bool is_being_defined, has_const_member, has_volatile_member, is_transparent, may_alias;
    bool may_be_unused;    // so may its variables
    bool has_fixed_type;   // `enum e : short`
    uint32_t member_count; // or how many enumerators it has
    Member *members;
    Entity **enumerators;  // for debugging information and warnings
    NameMap by_name;       // also of those inside anonymous members, with offsets from the start of this type
    uint32_t alias_number; // these three are for lowering
    uint32_t last_visit;
    uint64_t visited_offsets;
};

struct Type {
    uint8_t kind, qualifiers, rank;
    uint8_t memory_ir, value_ir; // how the IR stores it, and how it computes with it
    bool has_own_alignment;
    uint16_t traits;
    uint32_t alignment;
    uint16_t depth;
    uint8_t width;              // of an integer or a pointer, in bits
    uint64_t size;              // 1 for void and functions, as in GNU C; 0 if incomplete or variable
    Type *base;                 // what it points to, holds or returns
    Type *plain, *next_variant; // variants with no alias come first, and those of one alias stand together
    const TypeAlias *alias;
    Type *pointer; // to this type, once made
    union {
        Tag *tag; // NULL for an integer type that is not an enumeration
        struct {
            uint64_t length;
            Entity *size_variable; // holds the size in bytes of a variable-length array, or of a record with one
        };
        struct {
            Type **parameters; // adjusted and unqualified, but not always plain: an alias stays
            uint32_t parameter_count;
            bool is_variadic, has_prototype;
            bool is_microsoft; // `ms_abi`
        };
    };
};

typedef struct {
    Arena *arena;
    Type basic[BASIC_TYPE_COUNT];
    Type *complex_of[BASIC_TYPE_COUNT];
    Type *null_pointer;  // made on first use
    NameMap bit_precise; // keyed by width and sign
} Types;

void types_init(Types *types, Arena *arena, bool unsigned_char);

static inline bool type_is(const Type *type, TypeTraits any_of) {
    return type->traits & any_of;
}

static inline bool type_has_variable_size(const Type *type) {
    return UNLIKELY(type_is(type, IS_VARIABLY_MODIFIED)) && (type->kind == TYPE_ARRAY || type_is(type, IS_RECORD)) &&
           type->size_variable;
}

static inline unsigned type_width(const Type *integer) {
    return type_is(integer, IS_WIDE_INTEGER) ? (unsigned)integer->length : integer->width;
}

// Programs lower an alignment in order to pun, so one mark serves for both.
static inline bool type_aliases_all(const Type *type) {
    return type->has_own_alignment || (type_is(type, IS_RECORD | IS_INTEGER) && type->tag && type->tag->may_alias);
}

static inline bool type_is_enum(const Type *type) {
    return type_is(type, IS_INTEGER) && type->tag;
}

// Whether this is a bit-field that only pads, which an initializer skips.
static inline bool member_is_padding(const Member *member) {
    return member->is_bit_field && !member->name.id;
}

// How many bytes it touches.
static inline unsigned bit_field_size(const Member *field) {
    return (field->bit_offset + field->bit_width + 7U) / 8;
}

// ---- Making types

Type *type_new_pointer(Types *types, Type *base);

static inline Type *type_pointer_to(Types *types, Type *base) {
    return LIKELY(base->pointer) ? base->pointer : type_new_pointer(types, base);
}

Type *type_null_pointer(Types *types);
Type *type_array_of(Types *types, Type *element, uint64_t length);
Type *type_open_array_of(Types *types, Type *element);
Type *type_variable_array_of(Types *types, Type *element, Entity *size_variable);
Type *type_complex_of(Types *types, Type *real);
Type *type_vector_of(Types *types, Type *element, uint64_t length);
// Without a prototype until the caller gives it one.
Type *type_function_returning(Types *types, Type *result);
Type *type_with_microsoft_convention(Types *types, const Type *function);
// Incomplete until type_complete.
Type *type_for_tag(Types *types, Tag *tag);
// Copies what is now known of a plain type to its variants.
void type_complete(Type *plain);

// Makes a new definition stand for an earlier one, if they have the same members (C23 6.2.7).
bool type_merge_with(Types *types, Type *record, Type *earlier);

// Adds qualifiers.
Type *type_qualified(Types *types, Type *type, unsigned qualifiers);
// Removes them, also from the elements of an array.
Type *type_unqualified(Types *types, Type *type);
Type *type_aligned(Types *types, Type *type, uint32_t alignment);
// `may_alias`.
Type *type_aliasing_all(Types *types, Type *type);
Type *type_aliased(Types *types, Type *target, Name name, SrcLoc loc);

// The plain type, or an alias of it that adds nothing.
static inline Type *type_plain_or_alias(const Type *type) {
    if (LIKELY(!type->alias))
        return type->plain;
    Type *named = type->alias->type;
    return named->qualifiers || named->has_own_alignment ? type->plain : named;
}

// NULL if no integer has that size.
Type *type_integer_of_size(Types *types, uint64_t size, bool is_signed);
Type *type_bit_precise(Types *types, unsigned width, bool is_signed);
// What GNU C computes in when an operand is a bit-field that is too wide to be promoted.
Type *type_integer_of_width(Types *types, unsigned width, bool is_signed);

// ---- Asking about them

// The type itself, or the innermost element of an array.
Type *type_element(const Type *type);
// The integer promotions (C17 6.3.1.1). The result is plain, and no enumeration.
Type *type_promoted(Types *types, Type *type);
// The default argument promotions (C17 6.5.2.2).
Type *type_promoted_argument(Types *types, Type *type);
// The usual arithmetic conversions, of two real types that are already promoted.
Type *type_common(Types *types, Type *a, Type *b);
// C17 6.2.7.
bool types_compatible(Types *types, Type *a, Type *b);
Type *type_composite(Types *types, Type *a, Type *b);

// As C spells it.
const char *type_text(Arena *arena, const Names *names, const Type *type);

// ---- Layout

typedef struct {
    uint32_t alignment;     // asked for by an attribute, or 0
    bool is_microsoft;      // `ms_struct`
    uint32_t max_alignment; // from `#pragma pack`, or 0
} LayoutRequest;

// Places the members, whose `alignment` is what they ask for or 0, and completes the type. False if it is too large.
bool type_lay_out(Type *record, LayoutRequest request);
