/* Runs a program under a gpugauge that also writes down each marker it decodes. */
#pragma once

#include "tests/support/process.h"
#include "tests/support/table.h"

struct spied {
    struct process *run;
    struct table *markers; /* see tests/games/itt/spy.c; a frame of the log has the kind "row" */
};

/* The log is run.csv. The test games are on PATH. `command` may start with flags and "--". */
struct spied spy_on(const char *command);
/* spy_on() in two steps, for a test that acts while the program runs. */
struct process *spy_start(const char *command);
struct spied spy_wait(struct process *run);
/* A `name` of NULL matches all. */
size_t spied_count(struct spied spied, const char *kind, const char *name);
/* The row of the last match. Aborts the test if there is none. */
size_t spied_find(struct spied spied, const char *kind, const char *name);
#define spied_number(spied, kind, name, column)                                                    \
    table_number((spied).markers, spied_find(spied, kind, name), column)
#define spied_text(spied, kind, name, column)                                                      \
    table_text((spied).markers, spied_find(spied, kind, name), column)
/* True if the time of row `inner` lies within that of row `outer`. */
bool spied_within(struct spied spied, size_t inner, size_t outer);

/* Checks what `PROGRAM all-kinds` sends, where that is a build of tests/games/itt-client.c. */
void spy_check_all_kinds(const char *program);
