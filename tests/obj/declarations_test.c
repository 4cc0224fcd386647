// Objects that users have kept must stay readable: these bytes are version 1, as docs/object-format.md gives it.
#include "obj/declarations.h"

// Two files after `ld -r`, with one from a later version between them.
static const char stored[] = "\1\26"
                             "\3buf"
                             "\6int[2]"
                             "\5one.c"
                             "\7"
                             "\5"
                             "\1\4"
                             "\2"
                             "\77\3"
                             "new"
                             "\1\33"
                             "\1f"
                             "\12void(long)"
                             "\5two.c"
                             "\202\1"
                             "\2"
                             "\0\0"
                             "\1"
                             "\1\10";

int main(void) {
    Declaration found;
    DeclarationReader reader = {.rest = {stored, sizeof stored - 1}};
    assert(declaration_read(&reader, &found) && str_equal(found.name, STR("buf")));
    assert(str_equal(found.type_text, STR("int[2]")) && str_equal(found.file, STR("one.c")) && found.line == 7);
    assert(found.flags == (DECLARES_DEFINITION | DECLARES_ARRAY) && found.count == 2);
    assert(found.value.kind == SHAPE_IS_INTEGER && found.value.size == 4);
    assert(declaration_read(&reader, &found) && found.line == 130 && found.flags == DECLARES_FUNCTION);
    assert(found.count == 1 && found.parameters[0].kind == SHAPE_IS_INTEGER && found.parameters[0].size == 8);
    assert(!declaration_read(&reader, &found));

    for (size_t length = 0; length < sizeof stored - 1; length++) {
        size_t count = 0;
        for (reader = (DeclarationReader){.rest = {stored, length}}; declaration_read(&reader, &found);)
            count++;
        assert(count < 2);
    }
}
