// obj/object_print_data.h: the part of object_print.h that prints what sections hold.
#pragma once

#include "obj/object_print.h"

// Of each section, with the symbols in it that have not been defined yet.
void print_section_contents(ObjectPrinter *printer);
