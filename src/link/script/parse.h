// link/script/parse.h: the grammar, in three parts: commands, SECTIONS, and expressions.
#pragma once

#include "link/script/tree.h"

#define FILE_NAME_STOPS "(){},;"
#define NAME_STOPS "(){},;:=<>"

Expression *script_parse_expression(ScriptLexer *lexer);
Expression *script_parse_constant(Linker *linker, uint64_t number);
// An assignment, also within PROVIDE or its kin, or an ASSERT. NULL if there is none here.
Statement *script_parse_try_assignment(ScriptLexer *lexer);
Statement *script_statement(Linker *linker, StatementKind kind, ScriptPlace place);

// What follows the keyword.
void script_parse_sections(ScriptLexer *lexer, Statements *statements);
void script_parse_version_block(ScriptLexer *lexer, SymbolPatterns *patterns);

typedef void ParseItem(ScriptLexer *lexer, void *context);
// One item, or those of the file that an INCLUDE names.
void script_parse_item(ScriptLexer *lexer, ParseItem *parse, void *context);
// Items in braces.
void script_parse_block(ScriptLexer *lexer, ParseItem *parse, void *context);
// ENTRY, if it is here.
bool script_parse_try_entry(ScriptLexer *lexer);
// The layout for a link that places sections without a script of its own.
Str script_default_text(Linker *linker);
