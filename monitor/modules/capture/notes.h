/* The `notes` of a capture file: what the capture lacks, and how that bears on its rankings. */
#pragma once

#include "monitor/modules/capture/pass-times.h"

#include <jansson.h>

/* `present` is the captured frame's, or NULL for a whole frame that was timed by pass alone.
 * `truncated` says that nodes were dropped. True if the rankings are complete. */
bool gg_notes_add_gaps(json_t *notes, const struct gg_nodes *nodes,
                       const struct gg_present *present, bool truncated);
void gg_notes_add_pass_times(json_t *notes, const struct gg_pass_times *times);
