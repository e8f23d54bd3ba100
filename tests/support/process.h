/* Shell commands, each in a process group of its own that is killed when the test ends. */
#pragma once

#include "tests/support/test.h"

#include <sys/types.h>

struct process {
    pid_t pid;  /* of the shell: start the command with `exec` to signal the program itself */
    int status; /* the exit status, or 128 plus the signal */
    char *out;
    char *err;
    char *out_path; /* these grow while it runs */
    char *err_path;
};

struct process *process_start(const char *command, ...) GG_PRINTF(1, 2);
/* Fills in status, out and err. A process that takes over two minutes aborts the test. */
struct process *process_wait(struct process *process);
#define process_run(...) process_wait(process_start(__VA_ARGS__))
#define CHECK_EXIT(process, expected) process_check_exit(process, expected, __FILE__, __LINE__)
bool process_check_exit(const struct process *process, int expected, const char *file, int line);

/* Waits for a file to hold `text`, and aborts the test after a minute. */
void wait_for_text(const char *path, const char *text);
/* Skips the test unless the program is on PATH. */
void require_program(const char *name);
