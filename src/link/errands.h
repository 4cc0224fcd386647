// link/errands.h: work that other threads may do ahead of the one that resolves names, which must go in order.
//
// An errand touches nothing that is shared. What it reports is held back until it is awaited, so one that turns out not
// to be needed has no effect. While there are runners, link_for_each may not be used.
#pragma once

#include "link/linker.h"

// Offers it to the runners, which start here once the link is large. Posting it again does nothing.
void errands_post(Linker *linker, Errand *errand);
// Returns once it is done, by whichever thread. It need not have been posted, and may be fatal.
void errands_await(Linker *linker, Errand *errand);
// Ends the runners for good. What they have not begun is left to errands_await.
void errands_stop(Linker *linker);
// At the end of the link.
void errands_release(Linker *linker);
