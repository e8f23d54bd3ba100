/* A monitor and scripted games, on the test's own socket. */
#pragma once

#include "tests/support/client.h"
#include "tests/support/process.h"

#define RIG_TIMED (GG_DEVICE_TIMESTAMPS | GG_DEVICE_CALIBRATED)

/* Unsets DISPLAY and puts scripted-game on PATH. */
void rig_isolate(void);
/* Starts `gpugauge monitor FLAGS` and waits until it listens. Call rig_isolate() first. */
struct process *rig_monitor(const char *flags);
/* Ends the monitor with SIGTERM, and checks that it exits with 0. */
struct process *rig_stop(struct process *monitor);

/* A link from this process, closed when the test ends. */
struct client *rig_link(struct client_setup setup);
/* An accepted link, with a software device that has timestamps. */
struct client *rig_game(const char *program);
/* Presents frames at the real time, about 2 ms apart, and waits until the monitor has read them. */
void rig_draw(struct client *client, unsigned frames);

/* The output of `gpugauge ctl list --json`. */
json_t *rig_list(void);
/* Waits up to a minute for a member of the list, as in "games/0/set", to be this JSON text.
 * Meanwhile `drawing` draws, unless it is NULL. */
void rig_wait_for(struct client *drawing, const char *path, const char *json);
