/* Runs the games of tests/games/truth/ under gpugauge, and compares the log with the truth. */
#pragma once

#include "tests/support/table.h"

enum {
    TRUTH_PLANTED_MS = 25
};

struct truth_game {
    const char *command;    /* without the scenario */
    const char *program;    /* as in the log's description */
    const char *translator; /* likewise, or NULL */
    bool spans_only;        /* the driver gives no GPU busy time */
};

/* Returns the frames after the warm-up. */
struct table *truth_run(const struct truth_game *game, const char *scenario);
/* Empty cells are left out; NaN if there are no others. */
double truth_median(const struct table *frames, const char *column);
/* Checks the limit, CPU time, thread, GPU time and description in each scenario. */
void truth_check_scenarios(const struct truth_game *game);
