#include "monitor/launch/launch.h"

#include "common/tool/message.h"
#include "common/tool/signals.h"
#include "monitor/launch/environment.h"
#include "monitor/server/server.h"
#include "monitor/system/processes.h"
#include "monitor/system/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long what the command left behind gets to start drawing. */
#define WAIT_FOR_FIRST_GAME_NS (5 * GG_SECOND)
#define WAIT_FOR_NEXT_GAME_NS (2 * GG_SECOND)
#define WAIT_FOR_LOADING_GAME_NS (60 * GG_SECOND)

#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127
#define EXIT_BY_SIGNAL 128

struct launch {
    struct gg_session *session;
    struct gg_server *server;
    pid_t command; /* 0 once it has ended */
    int status;
    bool has_children;
    bool stopping; /* `stop_signal` asked for it */
    struct signalfd_siginfo stop_signal;
    uint64_t quiet_since_ns;
    uint64_t looked_ns;
    size_t games_drawn;
};

/* Returns the pid, or -1 with errno. No other thread runs yet. */
static pid_t start_command(const struct gg_session *session, char **command, const char *socket)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) < 0)
        return -1;
    pid_t pid = fork();
    int error = errno;
    if (pid == 0) {
        command = gg_prepare_command(&session->settings, socket, command);
        gg_signals_restore();
        execvp(command[0], command);
        error = errno;
        _exit(write(report[1], &error, sizeof error) < 0 ? EXIT_FAILURE : EXIT_NOT_FOUND);
    }
    close(report[1]);
    if (pid > 0 && read(report[0], &error, sizeof error) == sizeof error) {
        waitpid(pid, NULL, 0);
        pid = -1;
    }
    close(report[0]);
    errno = error;
    return pid;
}

static void collect_children(struct launch *launch)
{
    int wait_status;
    pid_t pid;
    while ((pid = waitpid(-1, &wait_status, WNOHANG)) > 0) {
        int status = WIFSIGNALED(wait_status) ? EXIT_BY_SIGNAL + WTERMSIG(wait_status)
                                              : WEXITSTATUS(wait_status);
        bool drew = gg_server_process_ended(launch->server, pid, wait_status);
        /* A launcher's success does not hide the failure of the game that it left to us. */
        if (pid == launch->command ? status != 0 : drew && launch->status == 0)
            launch->status = status;
        if (pid == launch->command)
            launch->command = 0;
    }
    launch->has_children = pid == 0;
}

static void pass_on(const struct signalfd_siginfo *signal, pid_t pid)
{
    /* The terminal sends its keys' signals to the whole group itself. */
    bool has_it =
        signal->ssi_code == SI_KERNEL && signal->ssi_signo != SIGHUP && getpgid(pid) == getpgrp();
    if (pid > 0 && !has_it && (pid_t)signal->ssi_pid != pid)
        kill(pid, (int)signal->ssi_signo);
}

static bool is_attached(struct launch *launch, pid_t pid)
{
    for (struct gg_game *game = gg_server_games(launch->server); game; game = game->next) {
        if (game->pid == pid && game->presenter)
            return true;
    }
    return false;
}

struct delivery {
    struct launch *launch;
    const struct signalfd_siginfo *signal;
    bool games_have_it;
};

/* To the command and the games; once the command is gone, to what it left as well. */
static bool deliver(pid_t pid, bool is_child, void *context)
{
    const struct delivery *delivery = context;
    struct launch *launch = delivery->launch;
    bool left_to_us = is_child && !launch->command;
    if (pid != launch->command &&
        (is_attached(launch, pid) ? !delivery->games_have_it : left_to_us))
        pass_on(delivery->signal, pid);
    return false;
}

static void take_signals(struct launch *launch, int watched)
{
    for (struct signalfd_siginfo signal; gg_signals_take(watched, &signal);) {
        if (signal.ssi_signo == SIGCHLD) {
            bool was_running = launch->command;
            collect_children(launch);
            /* A wrapper that died of it has not told a game that is still loading. */
            if (was_running && !launch->command && launch->stopping &&
                launch->status == EXIT_BY_SIGNAL + (int)launch->stop_signal.ssi_signo)
                gg_find_descendant(deliver, &(struct delivery){launch, &launch->stop_signal, true});
            continue;
        }
        if (gg_signal_means_stop((int)signal.ssi_signo)) {
            launch->stopping = true;
            launch->stop_signal = signal;
        }
        gg_find_descendant(deliver, &(struct delivery){launch, &signal, false});
        pass_on(&signal, launch->command);
    }
}

static bool may_be_loading(pid_t pid, bool is_child, void *context)
{
    (void)is_child;
    (void)context;
    return gg_process_has_graphics(pid);
}

static bool is_over(struct launch *launch)
{
    uint64_t now_ns = gpugauge_now_ns();
    bool drawing = false;
    for (struct gg_game *game = gg_server_games(launch->server); game; game = game->next)
        drawing = drawing || game->presenter;
    if (launch->command || drawing || launch->games_drawn != launch->session->games_drawn) {
        launch->games_drawn = launch->session->games_drawn;
        launch->quiet_since_ns = now_ns;
        return false;
    }
    if (!launch->has_children && !gg_server_games(launch->server))
        return true;
    uint64_t quiet_ns = now_ns - launch->quiet_since_ns;
    /* A game's links close a moment before its status comes. */
    if (launch->stopping)
        return quiet_ns > GG_SECOND / 2;
    const struct gg_settings *settings = &launch->session->settings;
    if (gg_settings_text(settings, "wait", NULL))
        return quiet_ns >= gg_settings_duration(settings, "wait", 0);
    if (quiet_ns < (launch->games_drawn ? WAIT_FOR_NEXT_GAME_NS : WAIT_FOR_FIRST_GAME_NS) ||
        now_ns - launch->looked_ns < GG_SECOND)
        return false;
    launch->looked_ns = now_ns;
    return quiet_ns > WAIT_FOR_LOADING_GAME_NS || !gg_find_descendant(may_be_loading, NULL);
}

static void explain_nothing_drawn(const struct launch *launch, const char *program,
                                  size_t turned_away)
{
    if (turned_away)
        gg_message("nothing was measured: no program that we serve drew a frame");
    else if (launch->has_children && !launch->stopping)
        gg_message(
            "nothing drew a frame, but %s left processes running. If one of them is the game, "
            "give it longer to start, with --wait 60s",
            program);
    else
        gg_message(
            "nothing drew a frame. Perhaps %s draws nothing, failed first, or handed the game "
            "to a launcher that was already running, such as Steam; or it is set-uid or in a "
            "sandbox that hides our hooks",
            program);
}

static int follow(struct launch *launch, char **command, const char *socket, int watched)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    launch->command = start_command(launch->session, command, socket);
    if (launch->command < 0) {
        int error = errno;
        gg_message("cannot run %s: %s", command[0], strerror(error));
        if (error == ENOENT && strchr(command[0], '='))
            gg_message("variables go in front, as in: NAME=VALUE gpugauge run -- GAME");
        gg_server_destroy(launch->server);
        return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    }
    while (!is_over(launch)) {
        if (gg_server_step(launch->server, watched))
            take_signals(launch, watched);
    }
    size_t turned_away = gg_server_turned_away(launch->server);
    gg_server_destroy(launch->server);
    if (!launch->session->games_drawn)
        explain_nothing_drawn(launch, command[0], turned_away);
    gg_session_end(launch->session);
    /* Dying of our signal is no failure of the game's. */
    if (launch->session->told_game_to_quit &&
        (launch->status == EXIT_BY_SIGNAL + SIGTERM || launch->status == EXIT_BY_SIGNAL + SIGKILL))
        launch->status = 0;
    return launch->session->exit_status ? launch->session->exit_status : launch->status;
}

int gg_launch(struct gg_session *session, char **command)
{
    /* Nobody can take a name first that they cannot guess. */
    uint32_t secret = (uint32_t)gpugauge_now_ns();
    if (getrandom(&secret, sizeof secret, GRND_NONBLOCK) < 0)
        secret ^= (uint32_t)getpid();
    char base[GG_SOCKET_NAME_SIZE], socket[GG_SOCKET_NAME_SIZE];
    snprintf(socket, sizeof socket, "%.90s.%08x", gg_socket_base_name(base), secret);

    int watched = gg_signals_watch_as_parent();
    struct launch launch = {.session = session};
    launch.server = watched < 0 ? NULL : gg_server_create(session, socket);
    if (!launch.server) {
        gg_message("%s", gpugauge_last_error());
        gg_signals_restore();
        return -1;
    }
    int status = follow(&launch, command, socket, watched);
    close(watched);
    return status;
}
