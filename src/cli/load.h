// cli/load.h: `lathe load`, which finds a program as a shell and the kernel would, and hands it to the loader's host.
#pragma once

int load_main(int argc, char **argv);
