// cli/save_temps.h: -save-temps. Our stages pass no files, so each of gcc's is made by a compilation of its own.
#pragma once

#include "driver/command.h"

// False after an error, which has been printed. Warnings are left to the compilation that counts.
bool save_temporaries(Arena *arena, const Command *command);
