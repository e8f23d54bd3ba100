/* Reads a game's threads in /proc. */
#pragma once

#include "common/frame/frame.h"

#include <sys/types.h>

/* A thread. `tid` is its id in our PID namespace. */
struct gg_task {
    pid_t pid, tid;
};

struct gg_task_times {
    uint64_t ran_ns;
    uint64_t runqueue_ns; /* ready to run, without a CPU */
    uint64_t runs;        /* how often it got a CPU */
};

struct gg_task_info {
    char name[GG_THREAD_NAME_SIZE]; /* valid UTF-8, without control characters */
    bool runnable;
    long nice;
    long policy;
};

struct gg_task_faults {
    bool runnable;
    uint64_t major, minor;
    uint64_t kernel_ns; /* all the thread's time in the kernel, in steps of 10 ms */
};

/* Keeps a file open between reads, which makes them several times cheaper. Initialise with zeros.
 */
struct gg_task_file {
    bool is_open;
    int descriptor;
};

void gg_task_file_close(struct gg_task_file *file);

/* The functions below return false, or 0, if the thread has exited or is hidden from us. A `file`
 * serves one thread and one function, and may be NULL. */
bool gg_task_read_times(struct gg_task task, struct gg_task_file *file,
                        struct gg_task_times *times);
bool gg_task_read_faults(struct gg_task task, struct gg_task_file *file,
                         struct gg_task_faults *faults);
/* The bytes that the thread has read from storage; NaN if the kernel does not tell us. */
double gg_task_read_disk_bytes(struct gg_task task, struct gg_task_file *file);
bool gg_task_read_info(struct gg_task task, struct gg_task_file *file, struct gg_task_info *info);
size_t gg_task_count_threads(pid_t pid);
/* The CPU time of all the process's threads, exited ones included; NaN if it cannot be read. */
double gg_task_read_process_cpu_ns(pid_t pid);
/* The thread's id in the game's PID namespace, which is the id that the hooks send. */
uint32_t gg_task_namespace_id(struct gg_task task);
/* The thread's count of voluntary context switches. */
uint64_t gg_task_count_waits(struct gg_task task);
/* Whether the thread has a seccomp filter that the parent process lacks. */
bool gg_task_sandboxed_itself(struct gg_task task);

enum gg_task_wait {
    GG_TASK_RUNS,       /* also if the kernel hides the thread's wchan */
    GG_TASK_SLEEPS,     /* in a timed sleep */
    GG_TASK_IS_STOPPED, /* by a signal or a debugger */
    GG_TASK_WAITS_FOR_LOCK,
    GG_TASK_WAITS_FOR_GPU,
    GG_TASK_WAITS_FOR_DISK, /* or for anything else that a signal cannot interrupt */
    GG_TASK_IS_BLOCKED,     /* on anything else, such as a socket */
    GG_TASK_WAIT_KINDS
};

enum gg_task_wait gg_task_read_wait(struct gg_task task);

/* The wineserver that serves a Wine process, or 0. */
pid_t gg_find_wineserver(pid_t pid);
