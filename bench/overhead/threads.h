/* The other threads of a large game: a few that work in each frame, and many that sleep. */
#pragma once

void threads_start(unsigned count);
/* Gives each job thread a little work, and does not wait for it. */
void threads_post_jobs(void);
