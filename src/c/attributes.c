#include "c/attributes.h"

#include "base/words.h"

// clang-format off
static const char hints[] =
    "nothrow leaf access alloc_align nonstring assume_aligned designated_init externally_visible"
    " no_icf no_profile_instrument_function no_reorder no_sanitize"
    " no_sanitize_address no_address_safety_analysis no_sanitize_coverage no_sanitize_thread no_sanitize_undefined"
    " no_split_stack no_stack_limit noclone noplt nocf_check"
    " returns_nonnull sentinel simd tainted_args target_clones uninitialized volatile warn_if_not_aligned"
    " warn_unused sysv_abi gcc_struct cdecl stdcall fastcall thiscall regparm sseregparm ";
static const char unsupported[] =
    "interrupt no_caller_saved_registers scalar_storage_order noinit persistent"
    " patchable_function_entry zero_call_used_regs ";
// clang-format on

Str attribute_bare_name(Str name) {
    bool is_wrapped = name.length > 4 && str_starts_with(name, STR("__")) && str_ends_with(name, STR("__"));
    return is_wrapped ? (Str){name.data + 2, name.length - 4} : name;
}

AttributeKind attribute_kind(Str name) {
    name = attribute_bare_name(name);
#define AS_TEST(id, text)           \
    if (str_equal(name, STR(text))) \
        return ATTRIBUTE_##id;
    ATTRIBUTES(AS_TEST)
    return word_is_among(hints, name)         ? ATTRIBUTE_HINT
           : word_is_among(unsupported, name) ? ATTRIBUTE_UNSUPPORTED
                                              : ATTRIBUTE_UNKNOWN;
}

AttributeKind attribute_standard_kind(Str name) {
    name = attribute_bare_name(name);
    if (word_is_among("deprecated fallthrough noreturn ", name))
        return attribute_kind(name);
    return str_equal(name, STR("maybe_unused"))               ? ATTRIBUTE_UNUSED
           : str_equal(name, STR("nodiscard"))                ? ATTRIBUTE_NODISCARD
           : str_equal(name, STR("_Noreturn"))                ? ATTRIBUTE_NORETURN
           : word_is_among("unsequenced reproducible ", name) ? ATTRIBUTE_HINT
                                                              : ATTRIBUTE_UNKNOWN;
}

bool attribute_is_supported(Str name) {
    AttributeKind kind = attribute_kind(name);
    return kind != ATTRIBUTE_UNKNOWN && kind != ATTRIBUTE_UNSUPPORTED;
}
