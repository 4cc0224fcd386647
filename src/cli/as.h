// cli/as.h: `lathe as`.
#pragma once

#include "driver/as_command.h"

// Answers --help, --version and -v. False if there is nothing more to do.
bool as_answer_queries(const AsCommand *command);

int as_main(int argc, char **argv);
