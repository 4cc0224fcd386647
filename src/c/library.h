// c/library.h: what the compiler knows of the C library without reading a header.
#pragma once

#include "c/type.h"

// Calls with no declaration, and calls of `__builtin_NAME`, use these types. The second gives NULL for another name.
bool library_has_function(Str name);
Type *library_function_type(Types *types, Str name);
// The standard header that declares a well-known name, or NULL.
const char *library_header_of(Str name);
bool library_returns_twice(Str name);
// Those of ir/hints.h that hold for its calls.
uint8_t library_hints(Str name);

// If `name` ends in a suffix such as the `f` of `sinf`, removes it and gives the type; else TYPE_DOUBLE.
TypeKind library_strip_float_suffix(Str *name);

// A signature is the result, then the parameters, then `.` if more may follow:
//   v void   i int   u unsigned   l long   L long long   z size_t   e long double
//   p void *   P const void *   s char *   S const char *
//   r the floating type that the name's suffix picks   c its complex type
Type *library_signature_type(Types *types, const char *signature, TypeKind real);
