/* The frame loop of the benchmark's programs, and its clocks. */
#pragma once

enum {
    WINDOW_SIDE = 320
};

/* Around each acquire, submit and present. */
void frames_enter_driver(void);
void frames_leave_driver(void);

/* Takes the arguments SECONDS FPS LAUNCH_TIME X_SERVER_PID THREADS: 0 FPS is as fast as it goes,
 * the time is in microseconds since 1970, and the threads are those of threads.h. Calls `draw` for
 * a second of warming up and then for SECONDS, and prints lines of a figure's name and value.
 * Returns the exit status. */
int frames_run(int argc, char **argv, void (*draw)(void));
