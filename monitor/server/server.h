/* Listens for games and for `ctl`, and serves them all from the calling thread. */
#pragma once

#include "monitor/game/game.h"

struct gg_server;

/* NULL on failure, through gg_fail(). */
struct gg_server *gg_server_create(struct gg_session *session, const char *socket_name);
/* Ends its games, which go on without us. */
void gg_server_destroy(struct gg_server *server);
/* Waits for a tick at most, and does what is due. True if `other` has become readable. */
bool gg_server_step(struct gg_server *server, int other);
/* The list of attached games, oldest first. */
struct gg_game *gg_server_games(struct gg_server *server);
/* Ends a process's game. True if it has drawn, now or lately. */
bool gg_server_process_ended(struct gg_server *server, pid_t pid, int wait_status);
/* How many processes were refused or skipped. */
size_t gg_server_rejected_count(const struct gg_server *server);
