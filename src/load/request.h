// load/request.h: how `lathe load` tells the host what to run.
//
// The host is started with the program's own arguments, so that the kernel and glibc already hold the right ones.
// The request is the last variables of its environment, in the order below.
#pragma once

#define REQUEST_FILE "LATHE_LOAD_FILE="   // the ELF file
#define REQUEST_NAME "LATHE_LOAD_NAME="   // what the user named: that file, or a script that it interprets
#define REQUEST_TRACE "LATHE_LOAD_TRACE=" // empty, or not

enum { REQUEST_VARIABLE_COUNT = 3 };

// The variables that begin with LD_ are for the program, so glibc's loader must not see them while it starts the host.
#define LOADER_PREFIX "LD_"
#define HIDDEN_LOADER_PREFIX "\1D_"

// The exit statuses of a shell.
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };
