/* The server's side of `ctl`. A request is one message of JSON: `version`, and unless it asks for
 * the list, `action`, `argument` and perhaps `game`. The answer is one byte with a memfd that holds
 * JSON, so that it has any length and the server never waits for its reader. */
#pragma once

#include "monitor/game/game.h"

#define GG_CONTROL_VERSION 1
#define GG_REQUEST_SIZE 16384

void gg_control_answer(struct gg_session *session, struct gg_game *games, int socket,
                       const char *request, size_t size);
