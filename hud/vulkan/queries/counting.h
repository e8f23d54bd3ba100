/* Records the queries of pipeline statistics and of the driver's counters. A query covers at most
 * one subpass or dispatch of one command buffer, so that it can always be ended before a command of
 * the game's that is invalid inside it. */
#pragma once

#include "hud/vulkan/queries/recording.h"

void gg_counting_begin(struct gg_command_recording *recording);
/* Does nothing unless a query is active. */
void gg_counting_end(struct gg_command_recording *recording);
/* Call before a draw that may use mesh shaders. */
void gg_counting_allow_mesh(struct gg_command_recording *recording);
/* Call after a draw. Gives it the counts since the previous one. True if it recorded commands. */
bool gg_counting_split(struct gg_command_recording *recording, struct gg_pending_node *draw);
/* Call before the game begins a query, and after it has ended one. Accepts NULL. */
void gg_counting_track_game_query(struct gg_command_recording *recording, VkQueryPool pool,
                                  bool begins);
/* These note that some work of the open scope has no such query. They ignore GG_QUERY_FINE. */
void gg_counting_miss_statistics(struct gg_command_recording *recording,
                                 enum gg_query_problem problem);
void gg_counting_miss_counters(struct gg_command_recording *recording,
                               enum gg_query_problem problem);
void gg_counting_note_mesh(struct gg_command_recording *recording);
