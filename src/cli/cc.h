// cli/cc.h: the tools that take gcc's command line. In each, argv[0] is the tool's name.
#pragma once

int cc_main(int argc, char **argv);
int cpp_main(int argc, char **argv);
// Returns only if the program could not be built or started.
int run_main(int argc, char **argv);
