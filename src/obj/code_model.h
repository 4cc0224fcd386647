// obj/code_model.h: where code may be loaded, which decides how it reaches its data.
#pragma once

typedef enum {
    CODE_FIXED, // at the address that the linker chose
    CODE_PIE,   // anywhere, as part of the executable
    CODE_PIC,   // anywhere, perhaps in a shared library whose names others can override
} CodeModel;
