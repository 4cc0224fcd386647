// x64/notes.h: what an object tells the linker about all of its code.
#pragma once

#include "obj/object.h"

// `features` are GNU_PROPERTY_X86_FEATURE_1_ bits. The processor only checks a program whose objects all have them.
void x64_note_control_flow_features(Object *object, uint32_t features);
