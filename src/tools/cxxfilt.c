// c++filt: demangles its arguments, or the symbols in its input.
#include "base/demangle.h"
#include "tools/tools.h"

static void run(Job *job) {
    static const struct option words[] = {{0}};
    while (job_next_option(job, "", words) != -1) {
    }
    StringList symbols = job_operands(job, NULL);
    if (!symbols.count)
        diag_fatal(job->diags, NO_LOC, "reading symbols from the input is not supported");
    VEC_EACH(symbol, &symbols) {
        text_put(&job->out, demangle(&job->arena, *symbol));
        text_char(&job->out, '\n');
    }
}

const ObjectTool cxxfilt_tool = {"c++filt", "SYMBOL...\n", run};
