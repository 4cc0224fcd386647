#include "tools/stamp.h"

#include <sys/stat.h>
#include <time.h>

static void put_permissions(Text *out, uint32_t mode) {
    for (int who = 0; who < 3; who++) {
        uint32_t bits = mode >> (6 - 3 * who);
        bool is_special = mode & (S_ISUID >> who);
        text_char(out, bits & 4 ? 'r' : '-');
        text_char(out, bits & 2 ? 'w' : '-');
        text_char(out, (!is_special ? "-x" : who == 2 ? "Tt" : "Ss")[bits & 1]);
    }
}

void put_stamp(Text *out, const ArchiveStamp *stamp) {
    char date[64] = "<time data corrupt>";
    struct tm parts;
    if (localtime_r(&(time_t){(time_t)stamp->modified}, &parts))
        strftime(date, sizeof date, "%b %e %H:%M %Y", &parts);
    put_permissions(out, stamp->mode);
    text_format(out, " %u/%u %6lu %s ", stamp->owner, stamp->group, stamp->size, date);
}
