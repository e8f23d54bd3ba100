#include "monitor/server/control-client.h"

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/json.h"
#include "monitor/server/control.h"
#include "monitor/system/socket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SOCKET_LIST "/proc/net/unix"
#define LISTENING_FLAG 0x10000u

/* The socket's name if this line of /proc/net/unix is a gpugauge listener, or else NULL. */
static const char *parse_listener_name(char *line, const char *base)
{
    unsigned flags;
    int start = 0;
    if (sscanf(line, "%*s %*x %*x %x %*x %*x %*u @%n", &flags, &start) != 1 || !start ||
        !(flags & LISTENING_FLAG))
        return NULL;
    char *name = line + start;
    name[strcspn(name, "\n")] = '\0';
    bool ours = gg_starts_with(name, base) && strchr(".", name[strlen(base)]);
    return ours ? name : NULL;
}

static json_t *exchange(int connection, const char *request)
{
    char byte;
    int memfd;
    if (gg_socket_send(connection, request, strlen(request), -1) < 0 ||
        gg_socket_receive(connection, &byte, sizeof byte, &memfd) < 0)
        return NULL;
    FILE *file = memfd < 0 ? NULL : fdopen(memfd, "r");
    json_t *answer = file ? json_loadf(file, 0, NULL) : NULL;
    if (file)
        fclose(file);
    if (!answer)
        gg_fail(memfd < 0 ? ECONNRESET : EPROTO, "its answer cannot be read");
    return answer;
}

static void query_monitor(const char *name, const char *request, unsigned timeout_ms,
                          json_t *result)
{
    pid_t pid = 0;
    int connection = gg_socket_connect(name, timeout_ms, &pid);
    json_t *answer = connection < 0 ? NULL : exchange(connection, request);
    /* These errors mean that the monitor is another user's, or has just exited. */
    bool absent = !answer && (errno == EPERM || errno == ECONNREFUSED || errno == ECONNRESET ||
                              errno == EPIPE);
    if (connection >= 0)
        close(connection);
    if (absent)
        return;
    const char *error =
        answer ? json_string_value(json_object_get(answer, "error")) : gpugauge_last_error();
    json_array_append_new(json_object_get(result, "monitors"),
                          json_pack("{s:i, s:O?, s:o}", "pid", pid, "mode",
                                    json_object_get(answer, "mode"), "error", gg_json_text(error)));
    size_t index;
    json_t *game;
    json_array_foreach (json_object_get(answer, "games"), index, game) {
        json_object_set_new(game, "monitor_pid", json_integer(pid));
        json_array_append(json_object_get(result, "games"), game);
    }
    json_decref(answer);
}

/* Collects all names before connecting to any, because a connection changes /proc/net/unix while it
 * is being read. */
static json_t *find_listeners(void)
{
    FILE *list = fopen(SOCKET_LIST, "re");
    if (!list) {
        gg_fail(errno, "cannot read " SOCKET_LIST ": %s", strerror(errno));
        return NULL;
    }
    char base[GG_SOCKET_NAME_SIZE], line[512];
    gg_socket_base_name(base);
    json_t *names = json_object();
    while (fgets(line, sizeof line, list)) {
        const char *name = parse_listener_name(line, base);
        if (name)
            json_object_set_new_nocheck(names, name, json_true());
    }
    fclose(list);
    return names;
}

static json_t *query_monitors(const char *game, const char *action, const char *argument,
                              unsigned timeout_ms)
{
    json_t *parsed = json_pack("{s:i}", "version", GG_CONTROL_VERSION);
    const char *const members[][2] = {{"game", game}, {"action", action}, {"argument", argument}};
    bool valid = true;
    for (size_t i = 0; i < GG_COUNT(members); i++) {
        if (members[i][1])
            valid &= json_object_set_new(parsed, members[i][0], json_string(members[i][1])) == 0;
    }
    char *request = valid ? json_dumps(parsed, JSON_COMPACT) : NULL;
    json_decref(parsed);
    json_t *names = NULL;
    if (!request || strlen(request) > GG_REQUEST_SIZE)
        gg_fail(EINVAL, "a request must be UTF-8, and under %d bytes", GG_REQUEST_SIZE);
    else
        names = find_listeners();
    json_t *result = names ? json_pack("{s:[], s:[]}", "monitors", "games") : NULL;
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        query_monitor(json_object_iter_key(at), request, timeout_ms, result);
    json_decref(names);
    free(request);
    return result;
}

json_t *gg_control_list(const char *game, unsigned timeout_ms)
{
    return query_monitors(game, NULL, NULL, timeout_ms);
}

json_t *gg_control_act(const char *game, const char *action, const char *argument,
                       unsigned timeout_ms)
{
    return query_monitors(game, action, argument, timeout_ms);
}
