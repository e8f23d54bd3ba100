/* The stress runs are small under `make test`, and full size with STRESS=full. */
#pragma once

#include "tests/support/rig.h"

unsigned stress_size(unsigned quick, unsigned full);
/* Prints a figure of a full run. */
void stress_note(const char *format, ...) GG_PRINTF(1, 2);
void stress_pause(unsigned max_ms);

/* Starts a game that loads the hooks for the rig's monitor. Its pid is the game's own. */
struct process *stress_start_game(const char *command);

/* A process's resources. */
struct usage {
    long memory_kib, descriptors, mappings;
};
struct usage stress_usage(const struct process *process);
/* Checks that an idle monitor uses no more than it did earlier. A quick run ends before caches have
 * filled, so it checks only descriptors, and reports a skip. */
void stress_check_flat(const struct process *monitor, struct usage early);
/* Waits for the game however long it takes, as long as its log grows. Checks that it ends well, and
 * that neither it nor the monitor uses more towards the end than in the middle. */
void stress_watch(struct process *game, const struct process *monitor, const char *log);

/* The number before " presents" in a test game's output. */
unsigned stress_presents(const struct process *game);
/* A member of a log's description, such as "dropped/frames". */
json_t *stress_described(const char *log, const char *path);
/* Checks that the log is complete and opens, and that each present has a row or is counted as
 * dropped. Returns the number of rows. */
size_t stress_check_log(const char *log, unsigned presents);
