#include "common/tool/signals.h"

#include "common/base/error.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static sigset_t found_mask;
static struct sigaction found_child_action;

bool gg_signal_means_stop(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

int gg_signals_watch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD};
    /* While SIGCHLD is ignored, children leave no exit status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &found_child_action);
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < GG_COUNT(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watched, numbers[i]);
    }
    /* A closed pipe or a file too large is an error of that one write. */
    sigset_t blocked = watched;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &found_mask);
    int descriptor = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    return descriptor < 0 ? gg_fail(errno, "cannot watch signals: %s", strerror(errno))
                          : descriptor;
}

bool gg_signals_take(int watched, struct signalfd_siginfo *signal)
{
    return read(watched, signal, sizeof *signal) == sizeof *signal;
}

void gg_signals_restore(void)
{
    sigaction(SIGCHLD, &found_child_action, NULL);
    sigprocmask(SIG_SETMASK, &found_mask, NULL);
}
