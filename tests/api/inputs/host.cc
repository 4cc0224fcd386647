// Links its arguments, and calls `run`, which is to call back. An exception then passes through the loaded code.
#include <lathe.h>

#include <cstdio>
#include <stdexcept>

static void fail(int number) {
    throw std::runtime_error("thrown " + std::to_string(number));
}

int main(int argc, char **argv) {
    Lathe *lathe = lathe_new();
    lathe_add_function(lathe, "fail", reinterpret_cast<LatheFunction>(fail));
    lathe_add_data(lathe, "on_stack", &argc);
    for (int i = 1; i < argc; i++)
        argv[i][0] == '-' ? lathe_add_options(lathe, argv[i]) : lathe_add_file(lathe, argv[i]);
    try {
        if (lathe_link(lathe))
            lathe_function(lathe, "run")();
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
    std::fputs(lathe_messages(lathe), stdout);
    lathe_free(lathe);
}
