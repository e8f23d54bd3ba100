#include "monitor/server/control.h"

#include "common/tool/json.h"
#include "monitor/config/lists.h"
#include "monitor/system/socket.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool matches_selector(const struct gg_game *game, const char *selector)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", game->pid);
    return !selector || strcmp(selector, pid) == 0 || gg_program_matches(game->program, selector);
}

static json_t *run_action(struct gg_game *game, const char *action, const char *argument)
{
    bool done = gg_game_run_action(game, action, argument) == 0;
    json_t *message = gg_json_text(done ? game->notice : gpugauge_last_error());
    return json_pack("{s:i, s:o, s:b, s:o}", "pid", game->pid, "program",
                     gg_json_text(game->program), "done", done, "message", message);
}

static json_t *handle_request(const struct gg_session *session, struct gg_game *games,
                              json_t *request)
{
    int version = 0;
    const char *action = NULL, *argument = "", *selector = NULL;
    if (json_unpack(request, "{s:i, s?s, s?s, s?s}", "version", &version, "action", &action,
                    "argument", &argument, "game", &selector) < 0 ||
        version != GG_CONTROL_VERSION)
        return json_pack("{s:s}", "error",
                         "it is gpugauge " GG_VERSION ", and does not understand the request");
    json_t *entries = json_array();
    for (struct gg_game *game = games; game; game = game->next) {
        if (matches_selector(game, selector) && !gg_game_is_over(game))
            json_array_append_new(entries, action ? run_action(game, action, argument)
                                                  : gg_game_describe(game));
    }
    return json_pack("{s:s, s:o}", "mode", session->mode, "games", entries);
}

void gg_control_answer(struct gg_session *session, struct gg_game *games, int socket,
                       const char *request, size_t size)
{
    json_t *parsed = json_loadb(request, size, 0, NULL);
    json_t *answer = handle_request(session, games, parsed);
    char *text = json_dumps(answer, JSON_COMPACT | GG_JSON_DIGITS);
    int memfd = memfd_create("gpugauge-answer", MFD_CLOEXEC);
    if (text && memfd >= 0 && pwrite(memfd, text, strlen(text), 0) == (ssize_t)strlen(text))
        gg_socket_send(socket, "", 1, memfd);
    if (memfd >= 0)
        close(memfd);
    free(text);
    json_decref(answer);
    json_decref(parsed);
}
