/* Signals reach `run` and `monitor` through a descriptor, so that nothing is interrupted. */
#pragma once

#include <stdbool.h>
#include <sys/signalfd.h>
#include <sys/types.h>

/* Call it before any thread starts. Returns the descriptor, or gg_fail(). */
int gg_signals_watch(void);
/* False if none waits. */
bool gg_signals_take(int watched, struct signalfd_siginfo *signal);
bool gg_signal_means_stop(int number);
/* In a forked child: puts the signals back as we found them. The main loop collects any child. */
void gg_signals_restore(void);
