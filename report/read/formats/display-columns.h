/* Gives a log of PresentMon's family our display columns, from those that it has. */
#pragma once

#include "report/read/log.h"

/* Adds `dropped`, `displayed_ms` and `display_latency_ms` where the log settles them. Call it while
 * the rows still have their times between presents. False if memory ran out. */
bool gg_derive_display_columns(struct gg_log *log, bool has_generated_frames);
