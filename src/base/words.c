#include "base/words.h"

#include <ctype.h>

enum { LONGEST_COMPARED = 128, CASE_COST = 1, EDIT_COST = 2 };

bool word_is_among(const char *list, Str word) {
    for (const char *end; *list; list = end + 1) {
        end = strchr(list, ' ');
        if (str_equal((Str){list, (size_t)(end - list)}, word))
            return true;
    }
    return false;
}

static unsigned replacement_cost(char a, char b) {
    return a == b ? 0 : tolower((unsigned char)a) == tolower((unsigned char)b) ? CASE_COST : EDIT_COST;
}

// Swapping two neighbours counts as one edit.
static unsigned edit_distance(Str a, Str b) {
    unsigned rows[3][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a.length; i++) {
        unsigned *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.length; j++) {
            if (!i || !j) {
                row[j] = (unsigned)(i + j) * EDIT_COST;
                continue;
            }
            unsigned replaced = above[j - 1] + replacement_cost(a.data[i - 1], b.data[j - 1]);
            row[j] = MIN(replaced, MIN(above[j], row[j - 1]) + EDIT_COST);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + EDIT_COST);
        }
    }
    return rows[a.length % 3][b.length];
}

void suggestion_consider(Suggestion *suggestion, Str candidate) {
    size_t longer = MAX(suggestion->typed.length, candidate.length);
    size_t shorter = MIN(suggestion->typed.length, candidate.length);
    size_t allowed = longer < 3 ? CASE_COST : longer / 3 * EDIT_COST;
    if (longer > LONGEST_COMPARED || (longer - shorter) * EDIT_COST > allowed)
        return;
    unsigned distance = edit_distance(suggestion->typed, candidate);
    if (distance && distance <= allowed && (!suggestion->best.length || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
