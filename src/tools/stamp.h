// tools/stamp.h: the header of an archive's member, as `ar tv` and `objdump -a` list it.
#pragma once

#include "base/text.h"
#include "obj/archive.h"

// Ends in a space, for the name to follow.
void put_stamp(Text *out, const ArchiveStamp *stamp);
