#include "tests/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <gpugauge.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only this function reaps a command. Until then its pid, which is also the id of its group, cannot
 * go to another process. */
static void end_group(void *object)
{
    const struct process *process = object;
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
}

struct process *process_spawn(bool new_session, const char *command, ...)
{
    static unsigned started;
    char *line;
    va_list arguments;
    va_start(arguments, command);
    if (vasprintf(&line, command, arguments) < 0)
        abort();
    va_end(arguments);
    test_defer(free, line);

    struct process *process = test_allocate(sizeof *process);
    process->out_path = test_format(".process-%u.out", ++started);
    process->err_path = test_format(".process-%u.err", started);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, process->out_path, O_WRONLY | O_CREAT, 0644);
    posix_spawn_file_actions_addopen(&files, 2, process->err_path, O_WRONLY | O_CREAT, 0644);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all_signals;
    sigfillset(&all_signals);
    posix_spawnattr_setsigdefault(&attributes, &all_signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGDEF |
                                 (new_session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP));
    char *argv[] = {"sh", "-c", line, NULL};
    int error = posix_spawn(&process->pid, "/bin/sh", &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error)
        test_abort(__FILE__, __LINE__, "cannot start %s: %s", line, strerror(error));
    return test_defer(end_group, process);
}

/* Does not reap. si_pid is 0 if the process is in none of the states that `options` name. */
static siginfo_t peek_state(const struct process *process, int options)
{
    siginfo_t state = {0};
    if (waitid(P_PID, (id_t)process->pid, &state, options | WNOWAIT) < 0)
        test_abort(__FILE__, __LINE__, "cannot wait for pid %d: %s", process->pid, strerror(errno));
    return state;
}

bool process_has_ended(const struct process *process)
{
    return peek_state(process, WEXITED | WNOHANG).si_pid;
}

struct process *process_wait(struct process *process)
{
    uint64_t deadline = gpugauge_now_ns() + 120 * GG_SECOND;
    while (!process_has_ended(process)) {
        if (gpugauge_now_ns() > deadline)
            test_abort(__FILE__, __LINE__, "a command hangs: %s", test_read(process->err_path));
        test_sleep_ms(2);
    }
    const siginfo_t end = peek_state(process, WEXITED);
    process->status = end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
    process->out = test_read(process->out_path);
    process->err = test_read(process->err_path);
    return process;
}

void process_signal(const struct process *process, int number)
{
    /* Aborts the test unless the pid is that of our own, unreaped child. */
    peek_state(process, WEXITED | WNOHANG);
    kill(process->pid, number);
}

void process_freeze(const struct process *process)
{
    process_signal(process, SIGSTOP);
    peek_state(process, WSTOPPED | WEXITED);
}

void process_signal_member(const struct process *process, const char *pid_path, int number)
{
    wait_for_text(pid_path, "\n");
    const pid_t pid = (pid_t)strtol(test_read(pid_path), NULL, 10);
    /* The pidfd comes before the check, so that a reused pid cannot slip in between. */
    const int pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    const bool sent = pidfd >= 0 && getpgid(pid) == process->pid &&
                      syscall(SYS_pidfd_send_signal, pidfd, number, NULL, 0) == 0;
    if (pidfd >= 0)
        close(pidfd);
    if (!sent)
        test_abort(__FILE__, __LINE__, "%s names no process of group %d", pid_path, process->pid);
}

pid_t process_fork(void)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child < 0)
        test_abort(__FILE__, __LINE__, "cannot fork: %s", strerror(errno));
    return child;
}

bool process_check_exit(const struct process *process, int expected, const char *file, int line)
{
    return test_check(process->status == expected, file, line, "exit status %d, not %d: %.4000s",
                      process->status, expected, process->err);
}

void wait_for_text(const char *path, const char *text)
{
    uint64_t deadline = gpugauge_now_ns() + 60 * GG_SECOND;
    while (access(path, R_OK) != 0 || !strstr(test_read(path), text)) {
        if (gpugauge_now_ns() > deadline)
            test_abort(__FILE__, __LINE__, "\"%s\" never came to %s", text, path);
        test_sleep_ms(20);
    }
}

void require_program(const char *name)
{
    if (process_run("command -v %s", name)->status != 0)
        test_skip("%s is not installed", name);
}
