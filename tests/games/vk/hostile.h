/* Legal things that games do, and that overlays break on. Each checks its own results. */
#pragma once

#include "tests/games/vk/heavy.h"

/* Threads that make objects, submit work with them and destroy them, `rounds` times each. */
struct workers *workers_start(struct gpu *gpu, unsigned count, unsigned rounds);
bool workers_busy(const struct workers *workers);
/* Returns the total number of rounds done. */
uint64_t workers_join(struct workers *workers);

/* Makes another instance and device, submits to it and destroys it. */
void use_throwaway_gpu(void);
/* Submits shader work inside timestamp and statistics queries, and waits for their results. */
void run_own_queries(const struct heavy *heavy);
/* Submits work that waits for a timeline value, which the host signals only afterwards. */
void wait_before_signal(struct gpu *gpu);
/* Runs a child to its end: a copy of this process that exits, or a shell command. */
void run_child(const char *command);
