#include "monitor/modules/triggers/command.h"

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/message.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_RUNNING 8
/* The main thread reaps every child, so waitpid() cannot be used here. An outer shell writes the
 * command's exit status to a pipe instead. */
#define STATUS_DESCRIPTOR 3
#define OUTER_SCRIPT "/bin/sh -c \"$1\" 3>&-; echo $? >&3"

static struct job {
    atomic_int ticket; /* 0 while the slot is free */
    char *command;
    json_t *variables;
    struct gg_trace *trace;
} jobs[MAX_RUNNING];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Broadcast whenever a job's ticket goes back to 0. */
static pthread_cond_t job_finished = PTHREAD_COND_INITIALIZER;

static bool is_replaced(const char *entry, json_t *variables)
{
    return json_object_getn(variables, entry, strcspn(entry, "="));
}

/* Frees the array and its first `owned` entries. The others belong to `environ`. */
static void free_environment(char **entries, size_t owned)
{
    for (size_t i = 0; i < owned; i++)
        free(entries[i]);
    free(entries);
}

/* `variables` come first, then what is inherited. NULL if memory ran out. */
static char **make_environment(json_t *variables)
{
    size_t count = 0, inherited = 0;
    while (environ[inherited])
        inherited++;
    char **entries = calloc(json_object_size(variables) + inherited + 1, sizeof *entries);
    if (!entries)
        return NULL;
    const char *name;
    json_t *value;
    json_object_foreach (variables, name, value) {
        const char *text = json_string_value(value);
        if (asprintf(&entries[count], "%s=%s", name, text ? text : "") < 0) {
            free_environment(entries, count);
            return NULL;
        }
        count++;
    }
    for (size_t i = 0; i < inherited; i++) {
        if (!is_replaced(environ[i], variables))
            entries[count++] = environ[i];
    }
    return entries;
}

/* Returns 0 or an errno value. The command reads /dev/null and writes to stderr, which leaves stdin
 * and stdout to the game. */
static int spawn(const struct job *job, int status_pipe)
{
    char **environment = make_environment(job->variables);
    if (!environment)
        return ENOMEM;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, status_pipe, STATUS_DESCRIPTOR);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    /* xe cannot open an OA stream close-on-exec, and a command that kept one would hold the unit.
     */
    posix_spawn_file_actions_addclosefrom_np(&files, STATUS_DESCRIPTOR + 1);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    char *arguments[] = {"sh", "-c", OUTER_SCRIPT, "sh", job->command, NULL};
    int error = posix_spawn(NULL, "/bin/sh", &files, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free_environment(environment, json_object_size(job->variables));
    return error;
}

static int run_and_wait(const struct job *job)
{
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) < 0)
        return gg_fail(errno, "did not start: %s", strerror(errno));
    int error = spawn(job, pipe_fds[1]);
    close(pipe_fds[1]);
    char status[16] = "";
    bool reported = !error && read(pipe_fds[0], status, sizeof status - 1) > 0;
    close(pipe_fds[0]);
    if (error)
        return gg_fail(error, "did not start: %s", strerror(error));
    if (!reported)
        return gg_fail(EINTR, "was killed");
    return strcmp(gg_trim(status), "0") == 0 ? 0 : gg_fail(EIO, "exited with status %s", status);
}

static void job_free(struct job *job)
{
    free(job->command);
    json_decref(job->variables);
    gg_trace_unref(job->trace);
    pthread_mutex_lock(&lock);
    job->ticket = 0;
    pthread_cond_broadcast(&job_finished);
    pthread_mutex_unlock(&lock);
}

static void *command_thread(void *context)
{
    struct job *job = context;
    const char *path = "";
    const bool saved = job->trace && gg_trace_await(job->trace, &path) == GG_TRACE_SAVED;
    json_object_set_new(job->variables, "GPUGAUGE_TRACE", json_string_nocheck(saved ? path : ""));
    if (run_and_wait(job) < 0)
        gg_message("a trigger's command %s: %s", gpugauge_last_error(), job->command);
    job_free(job);
    return NULL;
}

static struct job *find_job(int ticket)
{
    for (size_t i = 0; i < MAX_RUNNING; i++) {
        if (jobs[i].ticket == ticket)
            return &jobs[i];
    }
    return NULL;
}

int gg_command_start(const char *command, json_t *variables, struct gg_trace *trace)
{
    static int last_ticket;
    struct job *job = find_job(0);
    if (!job) {
        json_decref(variables);
        return gg_fail(EBUSY, "%d commands are running already", MAX_RUNNING);
    }
    last_ticket = last_ticket % INT_MAX + 1;
    job->ticket = last_ticket;
    job->command = strdup(command);
    job->variables = variables;
    job->trace = gg_trace_ref(trace);
    pthread_t thread;
    int error = job->command ? pthread_create(&thread, NULL, command_thread, job) : ENOMEM;
    if (error) {
        job_free(job);
        return gg_fail(error, "%s", strerror(error));
    }
    pthread_detach(thread);
    return last_ticket;
}

bool gg_command_is_running(int ticket)
{
    return ticket > 0 && find_job(ticket);
}

static size_t count_running(void)
{
    size_t count = 0;
    for (size_t i = 0; i < MAX_RUNNING; i++)
        count += jobs[i].ticket != 0;
    return count;
}

void gg_command_await_all(void)
{
    const uint64_t deadline_ns = gpugauge_now_ns() + GG_COMMAND_TIMEOUT_NS;
    const struct timespec deadline = {(time_t)(deadline_ns / GG_SECOND),
                                      (long)(deadline_ns % GG_SECOND)};
    pthread_mutex_lock(&lock);
    for (int error = 0; !error && count_running() > 0;)
        error = pthread_cond_clockwait(&job_finished, &lock, CLOCK_MONOTONIC, &deadline);
    const size_t left_running = count_running();
    pthread_mutex_unlock(&lock);
    if (left_running)
        gg_message("triggers' commands that are left running: %zu", left_running);
}
