/* Shell commands, each in a process group of its own that is killed when the test ends. */
#pragma once

#include "tests/support/test.h"

#include <signal.h>
#include <sys/types.h>

struct process {
    pid_t pid;  /* of the shell: start the command with `exec` to signal the program itself */
    int status; /* the exit status, or 128 plus the signal */
    char *out;
    char *err;
    char *out_path; /* these grow while it runs */
    char *err_path;
};

struct process *process_spawn(bool new_session, const char *command, ...) GG_PRINTF(2, 3);
#define process_start(...) process_spawn(false, __VA_ARGS__)
/* As a session leader: the first terminal that the shell opens becomes its controlling terminal. */
#define process_start_session(...) process_spawn(true, __VA_ARGS__)
/* Fills in status, out and err. A process that takes over two minutes aborts the test. */
struct process *process_wait(struct process *process);
#define process_run(...) process_wait(process_start(__VA_ARGS__))
#define CHECK_EXIT(process, expected) process_check_exit(process, expected, __FILE__, __LINE__)
bool process_check_exit(const struct process *process, int expected, const char *file, int line);
bool process_has_ended(const struct process *process);

/* Tests send signals only through these three, which refuse a pid that is not the test's own. */
void process_signal(const struct process *process, int number);
/* Sends SIGSTOP, and waits until the process has stopped. */
void process_freeze(const struct process *process);
/* Signals a process of the command's group. Waits for its pid to be written to the file, as by
 * `echo $$ >game.pid`. */
void process_signal_member(const struct process *process, const char *pid_path, int number);

/* fork(), which aborts the test if it fails. The caller reaps the child. */
pid_t process_fork(void);

/* Waits for a file to hold `text`, and aborts the test after a minute. */
void wait_for_text(const char *path, const char *text);
/* Skips the test unless the program is on PATH. */
void require_program(const char *name);
