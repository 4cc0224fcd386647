// Fills, queries and updates a database in memory. Prints a checksum of every result.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sqlite3.h"

enum { ROWS = 12000 };

static sqlite3 *database;
static unsigned long checksum;

static unsigned random_below(unsigned limit) {
    static unsigned state = 1;
    state = state * 1103515245U + 12345U;
    return (state >> 8) % limit;
}

static int add_row(void *unused, int count, char **values, char **names) {
    (void)unused, (void)names;
    for (int i = 0; i < count; i++)
        for (const char *at = values[i]; at && *at; at++)
            checksum = checksum * 31 + (unsigned char)*at;
    return 0;
}

static void run(const char *format, ...) {
    char text[256], *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (sqlite3_exec(database, text, add_row, NULL, &error) != SQLITE_OK) {
        fprintf(stderr, "%s: %s\n", text, error);
        exit(1);
    }
}

static void fill(void) {
    run("create table t(a integer primary key, b int, c text, d real)");
    run("create table u(k int, v text); create index uk on u(k); begin");
    sqlite3_stmt *insert;
    sqlite3_prepare_v2(database, "insert into t values(?, ?, ?, ?)", -1, &insert, NULL);
    for (int i = 0; i < ROWS; i++) {
        char text[64];
        unsigned number = random_below(100000);
        snprintf(text, sizeof text, "row %u text %u", number, random_below(1 << 24));
        sqlite3_bind_int(insert, 1, i);
        sqlite3_bind_int(insert, 2, (int)random_below(ROWS));
        sqlite3_bind_text(insert, 3, text, -1, SQLITE_TRANSIENT);
        sqlite3_bind_double(insert, 4, random_below(1000) / 8.0);
        sqlite3_step(insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    for (int i = 0; i < ROWS / 4; i++) {
        unsigned key = random_below(ROWS);
        run("insert into u values(%u, 'v%u')", key, random_below(1 << 24));
    }
    run("commit; create index tb on t(b); create index tc on t(c)");
}

static void query(void) {
    for (int i = 0; i < 10; i++)
        run("select count(*), sum(b), avg(d) from t where c like '%%%d%d%%'", i, 9 - i);
    for (int i = 0; i < 1600; i++) {
        unsigned key = random_below(ROWS);
        run("select count(*), max(c) from t where b between %u and %u", key, key + 10);
    }
    run("select b %% 100, count(*), sum(d) from t group by 1 order by 2, 1");
    run("select count(*), sum(length(v)) from t join u on u.k = t.b");
    run("select c from t order by d, c limit 4000");
    run("with recursive r(i) as (select 1 union all select i + 1 from r where i < 40000) select sum(i * i %% 7) from "
        "r");
}

int main(void) {
    sqlite3_open(":memory:", &database);
    fill();
    query();
    run("update t set b = b + 1, c = upper(c) where a %% 3 = 0; delete from t where a %% 5 = 0");
    run("pragma integrity_check");
    printf("%lx\n", checksum);
    return sqlite3_close(database);
}
