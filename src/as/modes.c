// Directives that change how text is read, or that only speak to the user.
#include "as/scan.h"

static void choose_syntax(Assembler *as, int syntax) {
    as->syntax = (uint8_t)syntax;
    as->has_bare_registers = as_take_keyword(as, "noprefix");
    if (!as->has_bare_registers)
        as_take_keyword(as, "prefix");
}

static void allow_zero_indices(Assembler *as, int allows) {
    as->has_zero_indices = allows;
}

static void ignore(Assembler *as, int unused) {
    (void)unused;
    as_skip_statement(as);
}

static void refuse_mode(Assembler *as, int bits) {
    as_fail(as, as->statement, "Lathe assembles only 64-bit code, not %d-bit code", bits);
}

static void tell_user(Assembler *as, int is_error) {
    Str text = as_at_end(as) ? STR("the text asks for this message") : as_parse_string(as);
    if (is_error)
        as_fail(as, as->statement, "%s", text.data);
    as_warn(as, as->statement, "%s", text.data);
}

static void end_text(Assembler *as, int unused) {
    (void)unused;
    as->has_ended = true;
    as->at = as->source.end;
}

const Directive as_mode_directives[] = {
    {".att_syntax", choose_syntax, SYNTAX_ATT},
    {".intel_syntax", choose_syntax, SYNTAX_INTEL},
    {".allow_index_reg", allow_zero_indices, true},
    {".disallow_index_reg", allow_zero_indices, false},
    {".code16", refuse_mode, 16},
    {".code16gcc", refuse_mode, 16},
    {".code32", refuse_mode, 32},
    {".error", tell_user, true},
    {".err", tell_user, true},
    {".warning", tell_user, false},
    {".end", end_text, 0},
    // These are so anyway, or only limit what is accepted, or shape a listing.
    {".code64", ignore, 0},
    {".extern", ignore, 0},
    {".arch", ignore, 0},
    {".sse_check", ignore, 0},
    {".operand_check", ignore, 0},
    {".line", ignore, 0},
    {".list", ignore, 0},
    {".nolist", ignore, 0},
    {".title", ignore, 0},
    {".sbttl", ignore, 0},
    {".psize", ignore, 0},
    {".eject", ignore, 0},
    // These only add to stabs.
    {".func", ignore, 0},
    {".endfunc", ignore, 0},
    {"", NULL, 0},
};
