/* The server's side of `ctl`. A request is one JSON message with `version`, optionally `game`, and
 * `action` and `argument` unless it asks for the list. The answer is one byte with a memfd that
 * holds JSON, so that it can have any length and the server never waits for the client to read. */
#pragma once

#include "monitor/game/game.h"

#define GG_CONTROL_VERSION 1
#define GG_REQUEST_SIZE 16384

void gg_control_answer(struct gg_session *session, struct gg_game *games, int socket,
                       const char *request, size_t size);
