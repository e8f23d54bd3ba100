/* Listens for games and for `ctl`, and serves them all from the calling thread. */
#pragma once

#include "monitor/game/game.h"

struct gg_server;

/* NULL on failure, with the cause in gpugauge_last_error(). */
struct gg_server *gg_server_create(struct gg_session *session, const char *socket_name);
/* Detaches the server's games, which keep running. */
void gg_server_destroy(struct gg_server *server);
/* One iteration of the event loop; waits no longer than the next tick. True if the descriptor
 * `other` is readable. */
bool gg_server_step(struct gg_server *server, int other);
/* The list of attached games, oldest first. */
struct gg_game *gg_server_games(struct gg_server *server);
/* Detaches the game of a process that has exited. True if that process has drawn frames. */
bool gg_server_process_ended(struct gg_server *server, pid_t pid, int wait_status);
/* How many processes were refused or skipped. */
size_t gg_server_rejected_count(const struct gg_server *server);
