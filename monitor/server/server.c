#include "monitor/server/server.h"

#include "common/base/error.h"
#include "common/tool/message.h"
#include "monitor/server/control.h"
#include "monitor/system/processes.h"
#include "monitor/system/socket.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK_NS (33 * GG_MILLISECOND)
#define HURRIED_TICK_NS (2 * GG_MILLISECOND)
#define EMPTY_TICK_NS (250 * GG_MILLISECOND)
#define CALLER_TIMEOUT_NS (5 * GG_SECOND)
#define MAX_CALLERS 64
#define MAX_LINKS 256
#define MAX_COMPLAINTS 50

/* A connection whose first message has not come. */
struct caller {
    int socket;
    pid_t pid;
    uint64_t since_ns;
};

struct gg_server {
    struct gg_session *session;
    int listener;
    struct caller callers[MAX_CALLERS];
    size_t caller_count;
    struct gg_game *games;
    uint64_t next_tick_ns;
    uint64_t checked_ns;
    bool accept_failed; /* for want of descriptors: the listener rests until the next tick */
    size_t turned_away;
    pid_t drew[16]; /* the last that ended */
    size_t drew_count;
};

struct gg_server *gg_server_create(struct gg_session *session, const char *socket_name)
{
    struct gg_server *server = calloc(1, sizeof *server);
    if (!server) {
        gg_fail_memory();
        return NULL;
    }
    server->session = session;
    server->listener = gg_socket_listen(socket_name);
    if (server->listener < 0) {
        free(server);
        return NULL;
    }
    return server;
}

struct gg_game *gg_server_games(struct gg_server *server)
{
    return server->games;
}

size_t gg_server_turned_away(const struct gg_server *server)
{
    return server->turned_away;
}

static void end_game(struct gg_server *server, struct gg_game *game)
{
    struct gg_game **place = &server->games;
    while (*place != game)
        place = &(*place)->next;
    *place = game->next;
    for (struct gg_link *link = game->links; link; link = link->next)
        gg_game_close_link(link);
    if (game->presenter)
        server->drew[server->drew_count++ % GG_COUNT(server->drew)] = game->pid;
    gg_game_destroy(game);
}

static void reject_client(struct gg_server *server, const char *who)
{
    if (server->turned_away++ < MAX_COMPLAINTS)
        gg_message("leaving %s alone: %s", who, gpugauge_last_error());
}

static size_t count_open_links(const struct gg_server *server)
{
    size_t count = 0;
    for (const struct gg_game *game = server->games; game; game = game->next) {
        for (const struct gg_link *link = game->links; link; link = link->next)
            count += !link->closed;
    }
    return count;
}

static int attach(struct gg_server *server, struct gg_link *link, pid_t pid)
{
    if (count_open_links(server) == MAX_LINKS)
        return gg_fail(EMLINK, "%d links are open already", MAX_LINKS);
    struct gg_game **place = &server->games;
    while (*place && !(pid && (*place)->pid == pid && !gg_game_is_over(*place)))
        place = &(*place)->next;
    if (!*place)
        *place = gg_game_create(server->session, pid, &link->hello);
    server->next_tick_ns = GG_MIN(server->next_tick_ns, gpugauge_now_ns() + TICK_NS);
    return *place ? gg_game_add_link(*place, link) : -1;
}

static void accept_link(struct gg_server *server, const struct caller *caller,
                        const struct gg_hello *hello, int memfd)
{
    struct gg_link *link = gg_link_create(caller->socket, hello, memfd);
    if (!link) {
        reject_client(server, "a program");
        close(caller->socket);
    } else if (attach(server, link, caller->pid) < 0) {
        reject_client(server, link->hello.program);
        gg_link_answer(link, GG_LINK_CLOSED, 0);
        gg_link_destroy(link);
    }
}

/* False if it has said nothing yet. */
static bool read_first_message(struct gg_server *server, const struct caller *caller)
{
    union {
        struct gg_hello hello;
        char request[GG_REQUEST_SIZE];
    } message = {0};
    int memfd;
    ssize_t size = gg_socket_receive(caller->socket, &message, sizeof message, &memfd);
    if (size < 0 && errno == EAGAIN)
        return false;
    if (size > 0 && message.hello.magic == GG_PROTOCOL_MAGIC) {
        accept_link(server, caller, &message.hello, memfd);
    } else {
        if (size > 0)
            gg_control_answer(server->session, server->games, caller->socket, message.request,
                              (size_t)size);
        close(caller->socket);
    }
    if (memfd >= 0)
        close(memfd);
    return true;
}

static void accept_callers(struct gg_server *server)
{
    for (size_t i = server->caller_count; i < MAX_CALLERS; i++) {
        struct caller *caller = &server->callers[server->caller_count];
        caller->socket = gg_socket_accept(server->listener, &caller->pid);
        caller->since_ns = gpugauge_now_ns();
        if (caller->socket >= 0) {
            server->caller_count++;
        } else if (errno == EPERM) {
            reject_client(server, "a program");
        } else {
            server->accept_failed = errno != EAGAIN;
            return;
        }
    }
}

static void hear_callers(struct gg_server *server)
{
    size_t kept = 0;
    for (size_t i = 0; i < server->caller_count; i++) {
        const struct caller caller = server->callers[i];
        if (read_first_message(server, &caller))
            continue;
        if (gpugauge_now_ns() - caller.since_ns > CALLER_TIMEOUT_NS)
            close(caller.socket);
        else
            server->callers[kept++] = caller;
    }
    server->caller_count = kept;
}

static void record_exit_signal(struct gg_game *game)
{
    if (game->fatal_signal <= 0)
        game->fatal_signal = gg_process_fatal_signal(game->pid, game->watch);
}

static void end_finished_games(struct gg_server *server, uint64_t now_ns)
{
    /* A forked child may hold the socket of a game that is gone. */
    bool check = now_ns - server->checked_ns > GG_SECOND;
    if (check)
        server->checked_ns = now_ns;
    for (struct gg_game *game = server->games, *next; game; game = next) {
        next = game->next;
        bool gone = check && game->pid && gg_process_is_gone(game->pid);
        if (gone)
            record_exit_signal(game);
        if (gone || gg_game_is_over(game))
            end_game(server, game);
    }
}

static void tick(struct gg_server *server, uint64_t now_ns)
{
    bool wants_early_tick = false;
    for (struct gg_game *game = server->games; game; game = game->next)
        wants_early_tick |= gg_game_tick(game, gpugauge_now_ns());
    if (!server->games)
        gg_session_refresh(server->session);
    server->accept_failed = false;
    uint64_t period_ns = server->games ? TICK_NS : EMPTY_TICK_NS;
    server->next_tick_ns = now_ns + (wants_early_tick ? HURRIED_TICK_NS : period_ns);
}

static bool serve(struct gg_server *server, int other, int timeout_ms)
{
    enum {
        OTHER,
        LISTENER,
        FIRST_LINK
    };
    bool listening = server->caller_count < MAX_CALLERS && !server->accept_failed;
    struct pollfd watched[FIRST_LINK + MAX_LINKS + MAX_CALLERS] = {
        [OTHER] = {.fd = other, .events = POLLIN},
        [LISTENER] = {.fd = listening ? server->listener : -1, .events = POLLIN},
    };
    struct gg_link *links[MAX_LINKS];
    size_t link_count = 0;
    for (struct gg_game *game = server->games; game; game = game->next) {
        for (struct gg_link *link = game->links; link; link = link->next) {
            if (link->closed)
                continue;
            watched[FIRST_LINK + link_count] = (struct pollfd){link->socket, POLLRDHUP, 0};
            links[link_count++] = link;
        }
    }
    size_t count = FIRST_LINK + link_count;
    for (size_t i = 0; i < server->caller_count; i++)
        watched[count++] = (struct pollfd){server->callers[i].socket, POLLIN, 0};
    poll(watched, count, timeout_ms);

    for (size_t i = 0; i < link_count; i++) {
        if (!watched[FIRST_LINK + i].revents)
            continue;
        record_exit_signal(links[i]->game);
        gg_game_close_link(links[i]);
    }
    end_finished_games(server, gpugauge_now_ns());
    if (watched[LISTENER].revents)
        accept_callers(server);
    hear_callers(server);
    return watched[OTHER].revents;
}

bool gg_server_step(struct gg_server *server, int other)
{
    uint64_t now_ns = gpugauge_now_ns();
    uint64_t wait_ns = server->next_tick_ns > now_ns ? server->next_tick_ns - now_ns : 0;
    bool readable = serve(server, other, (int)((wait_ns + GG_MILLISECOND - 1) / GG_MILLISECOND));
    now_ns = gpugauge_now_ns();
    if (now_ns >= server->next_tick_ns)
        tick(server, now_ns);
    return readable;
}

bool gg_server_process_ended(struct gg_server *server, pid_t pid, int wait_status)
{
    /* It may have come and gone before we got to its call. */
    accept_callers(server);
    hear_callers(server);
    for (struct gg_game *game = server->games, *next; game; game = next) {
        next = game->next;
        if (game->pid != pid)
            continue;
        game->fatal_signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
        end_game(server, game);
    }
    for (size_t i = 0; i < GG_COUNT(server->drew); i++) {
        if (server->drew[i] == pid)
            return true;
    }
    return false;
}

void gg_server_destroy(struct gg_server *server)
{
    if (!server)
        return;
    close(server->listener);
    for (size_t i = 0; i < server->caller_count; i++)
        close(server->callers[i].socket);
    while (server->games)
        end_game(server, server->games);
    free(server);
}
