#include "monitor/modules/trace/file.h"

#include "common/base/error.h"
#include "common/tool/message.h"
#include "monitor/game/output.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define SUFFIX ".trace.json"
/* Whoever watches the folder never sees half a trace under a trace's name. */
#define UNFINISHED_SUFFIX SUFFIX ".part"
#define WRITER_NICENESS 10

struct gg_trace {
    atomic_uint holders;
    _Atomic enum gg_trace_state state;
    int file;
    char stem[PATH_MAX];
    char unfinished_path[PATH_MAX];
    char intended_path[PATH_MAX + sizeof SUFFIX];
    char outcome[PATH_MAX + 200];
    struct gg_trace_content content;
};

static atomic_uint being_written;

/* A name whose trace is finished is held while the next is sought, so that it is passed over. */
static int reserve_name(struct gg_trace *trace, const struct gg_game *game)
{
    char path[PATH_MAX];
    trace->file = gg_create_output(game, UNFINISHED_SUFFIX, path);
    if (trace->file < 0)
        return -1;
    memcpy(trace->unfinished_path, path, sizeof path);
    snprintf(trace->stem, sizeof trace->stem, "%.*s",
             (int)(strlen(path) - strlen(UNFINISHED_SUFFIX)), path);
    snprintf(trace->intended_path, sizeof trace->intended_path, "%s" SUFFIX, trace->stem);
    if (access(trace->intended_path, F_OK) < 0)
        return 0;
    close(trace->file);
    int result = reserve_name(trace, game);
    unlink(path);
    return result;
}

struct gg_trace *gg_trace_create(const struct gg_game *game)
{
    struct gg_trace *trace = calloc(1, sizeof *trace);
    if (!trace) {
        gg_fail_memory();
        return NULL;
    }
    trace->holders = 1;
    if (reserve_name(trace, game) == 0)
        return trace;
    free(trace);
    return NULL;
}

struct gg_trace *gg_trace_ref(struct gg_trace *trace)
{
    if (trace)
        trace->holders++;
    return trace;
}

void gg_trace_unref(struct gg_trace *trace)
{
    if (trace && --trace->holders == 0)
        free(trace);
}

enum gg_trace_state gg_trace_poll(struct gg_trace *trace, const char **text)
{
    enum gg_trace_state state = trace->state;
    *text = state == GG_TRACE_PENDING ? trace->intended_path : trace->outcome;
    return state;
}

static int fail_writing(const struct gg_trace *trace, int error)
{
    return gg_fail(error, "cannot write %s: %s", trace->intended_path, strerror(error));
}

static int fill_file(struct gg_trace *trace)
{
    FILE *file = fdopen(trace->file, "w");
    if (!file) {
        close(trace->file);
        return fail_writing(trace, ENOMEM);
    }
    __fsetlocking(file, FSETLOCKING_BYCALLER);
    bool whole = gg_chrome_write(&trace->content, file) && !ferror(file);
    int error = errno;
    if (fclose(file) != 0)
        return fail_writing(trace, errno);
    return whole ? 0 : fail_writing(trace, error);
}

/* Only an empty file of our own is renamed over. */
static int publish(struct gg_trace *trace)
{
    int claim = gg_create_numbered(trace->stem, SUFFIX, trace->outcome);
    if (claim < 0)
        return -1;
    close(claim);
    if (rename(trace->unfinished_path, trace->outcome) == 0)
        return 0;
    int error = errno;
    unlink(trace->outcome);
    return fail_writing(trace, error);
}

static void conclude(struct gg_trace *trace, bool saved)
{
    struct gg_trace_content *content = &trace->content;
    const char *program = json_string_value(json_object_get(content->description, "program"));
    bool complete = json_is_true(json_object_get(content->description, "complete"));
    if (saved) {
        gg_message("saved a trace of %s to %s%s", program, trace->outcome,
                   complete ? ""
                            : "; it is cut short, and a larger --trace-memory would hold it all");
    } else {
        snprintf(trace->outcome, sizeof trace->outcome, "%s", gpugauge_last_error());
        gg_message("no trace of %s: %s", program, trace->outcome);
        unlink(trace->unfinished_path);
    }
    gg_ring_snapshot_finish(&content->snapshot);
    json_decref(content->threads);
    json_decref(content->description);
    trace->state = saved ? GG_TRACE_SAVED : GG_TRACE_FAILED;
    gg_trace_unref(trace);
    being_written--;
}

static void *write_in_background(void *context)
{
    struct gg_trace *trace = context;
    /* On Linux this is the thread's alone. Saving one slow frame should not cause the next. */
    setpriority(PRIO_PROCESS, 0, GG_MAX(getpriority(PRIO_PROCESS, 0), WRITER_NICENESS));
    conclude(trace, fill_file(trace) == 0 && publish(trace) == 0);
    return NULL;
}

void gg_trace_write(struct gg_trace *trace, struct gg_trace_content *content)
{
    trace->content = *content;
    *content = (struct gg_trace_content){0};
    being_written++;
    pthread_t thread;
    int error = pthread_create(&thread, NULL, write_in_background, gg_trace_ref(trace));
    if (!error) {
        pthread_detach(thread);
        return;
    }
    close(trace->file);
    fail_writing(trace, error);
    conclude(trace, false);
}

void gg_trace_await_all(void)
{
    while (being_written)
        usleep(2000);
}
