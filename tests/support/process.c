#include "tests/support/process.h"

#include <fcntl.h>
#include <gpugauge.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void end_group(void *object)
{
    const struct process *process = object;
    kill(-process->pid, SIGKILL);
    if (!process->out)
        waitpid(process->pid, NULL, 0);
}

struct process *process_start(const char *command, ...)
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
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    char *argv[] = {"sh", "-c", line, NULL};
    int error = posix_spawn(&process->pid, "/bin/sh", &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error)
        test_abort(__FILE__, __LINE__, "cannot start %s: %s", line, strerror(error));
    return test_defer(end_group, process);
}

struct process *process_wait(struct process *process)
{
    uint64_t deadline = gpugauge_now_ns() + 120 * GG_SECOND;
    int status;
    while (waitpid(process->pid, &status, WNOHANG) != process->pid) {
        if (gpugauge_now_ns() > deadline)
            test_abort(__FILE__, __LINE__, "a command hangs: %s", test_read(process->err_path));
        test_sleep_ms(2);
    }
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    process->out = test_read(process->out_path);
    process->err = test_read(process->err_path);
    return process;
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
