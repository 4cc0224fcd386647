// link/frame_sections.h: an object with several .eh_frame sections, as other linkers make under -r.
#pragma once

#include "link/linker.h"

// Reopens the object on a copy in which the first of them has all the records, and the others are empty.
void frame_sections_join(Worker *worker, ObjectFile *file);
