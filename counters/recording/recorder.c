#include "counters/recording/recorder.h"

#include "common/base/error.h"
#include "counters/recording/format.h"
#include "counters/sampler/internal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Leaves room under the size limit for what is written after the last row. */
#define MAX_BYTES_BEFORE_ROW (GG_RECORDING_MAX_BYTES / 8 * 7)

/* Wraps a source's type, to record where each of the runner's calls begins and ends. */
struct source_proxy {
    struct gg_source_type type;
    const struct gg_source_type *real;
    struct gg_recorder *recorder;
    const struct gg_runner *runner;
    FILE *block; /* buffers the lines of the call in progress, to keep them together */
    struct source_proxy *next;
};

struct gg_recorder {
    struct gg_io_interceptor interceptor; /* first, so that it can be cast to the recorder */
    char *path;
    FILE *file; /* flockfile on it also guards `error` */
    int error;
    bool has_sampler;
    bool error_reported; /* a row has returned `error` to the caller */
    struct source_proxy *proxies;
};

static void check_file(struct gg_recorder *recorder)
{
    if (!recorder->error && ferror(recorder->file))
        recorder->error = errno ? errno : EIO;
}

static void write_line(struct gg_recorder *recorder, struct gg_recording_line line)
{
    flockfile(recorder->file);
    gg_recording_line_write(recorder->file, &line);
    check_file(recorder);
    funlockfile(recorder->file);
}

static void write_setting(struct gg_recorder *recorder, const char *key, const char *value)
{
    write_line(recorder, (struct gg_recording_line){GG_LINE_SETTING, key, .bytes = value,
                                                    .length = strlen(value)});
}

static void record_reply(struct gg_io_interceptor *interceptor, struct gg_io *io,
                         const struct gg_io_reply *reply)
{
    struct gg_recorder *recorder = (struct gg_recorder *)interceptor;
    const struct source_proxy *proxy = io->interceptor_data;
    if (!proxy) {
        flockfile(recorder->file);
        gg_recording_line_write_scrubbed(recorder->file, reply);
        check_file(recorder);
        funlockfile(recorder->file);
    } else if (proxy->block) {
        gg_recording_line_write_scrubbed(proxy->block, reply);
    } else if (reply->operation == GG_IO_CLOCK) {
        /* Outside the source's calls, a runner reads the clock only to end a sample. */
        const struct gg_counter_state *state = &proxy->runner->counters[0];
        bool asleep = state->is_staged && state->staged.absence == &gg_asleep;
        write_line(recorder, (struct gg_recording_line){asleep ? GG_LINE_ASLEEP : GG_LINE_COMMIT,
                                                        proxy->type.name, .number = reply->result});
    }
}

static void record_call(struct gg_source *source, enum gg_recording_line_kind kind,
                        void (*call)(struct gg_source *source))
{
    struct source_proxy *proxy = source->io->interceptor_data;
    struct gg_recorder *recorder = proxy->recorder;
    char *text = NULL;
    size_t length = 0;
    proxy->block = open_memstream(&text, &length);
    call(source);
    bool is_complete = proxy->block && fclose(proxy->block) == 0;
    proxy->block = NULL;

    flockfile(recorder->file);
    if (is_complete) {
        gg_recording_line_write(recorder->file,
                                &(struct gg_recording_line){kind, .key = proxy->type.name});
        fwrite(text, 1, length, recorder->file);
        check_file(recorder);
    } else {
        recorder->error = ENOMEM;
    }
    funlockfile(recorder->file);
    free(text);
}

static const struct gg_source_type *real_type(const struct gg_source *source)
{
    return ((const struct source_proxy *)source->io->interceptor_data)->real;
}

static void record_open(struct gg_source *source)
{
    record_call(source, GG_LINE_OPEN, real_type(source)->open);
}

static void record_read(struct gg_source *source)
{
    record_call(source, GG_LINE_SAMPLE, real_type(source)->read);
}

static void record_suspend(struct gg_source *source)
{
    record_call(source, GG_LINE_SUSPEND, real_type(source)->suspend);
}

static bool add_proxy(struct gg_recorder *recorder, struct gg_runner *runner)
{
    struct source_proxy *proxy = malloc(sizeof *proxy);
    if (!proxy)
        return false;
    const struct gg_source_type *real = runner->source.type;
    *proxy = (struct source_proxy){*real, real, recorder, runner, NULL, recorder->proxies};
    proxy->type.open = record_open;
    proxy->type.read = record_read;
    proxy->type.suspend = real->suspend ? record_suspend : NULL;
    recorder->proxies = proxy;
    runner->source.type = &proxy->type;
    runner->io.interceptor_data = proxy;
    return true;
}

struct gg_recorder *gg_recorder_create(const char *path, const char *root)
{
    struct gg_recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder && (recorder->path = strdup(path)))
        recorder->file = fopen(path, "wxe");
    if (!recorder || !recorder->file) {
        gg_fail(errno, "cannot create %s: %s", path,
                errno == EEXIST ? "it exists, and is not overwritten" : strerror(errno));
        free(recorder ? recorder->path : NULL);
        free(recorder);
        return NULL;
    }
    fprintf(recorder->file, GG_RECORDING_MAGIC "%d\n", GG_RECORDING_VERSION);
    gg_recorder_begin_section(recorder, "machine", NULL);
    write_setting(recorder, "gpugauge", gpugauge_version());
    if (root)
        write_setting(recorder, "root", "a snapshot");
    recorder->interceptor.record = record_reply;
    gg_io_set_interceptor(&recorder->interceptor);
    return recorder;
}

void gg_recorder_begin_section(struct gg_recorder *recorder, const char *what,
                               const struct gpugauge_gpu *gpu)
{
    char name[GG_SECTION_NAME_SIZE];
    if (recorder)
        write_line(recorder, (struct gg_recording_line){GG_LINE_SECTION,
                                                        .key = gg_recording_section_name(
                                                            name, what, gpu ? gpu->id : NULL)});
}

int gg_recorder_start_sampler(struct gg_recorder *recorder, struct gpugauge_sampler *sampler)
{
    if (!recorder)
        return gpugauge_sampler_start(sampler);
    recorder->has_sampler = true;
    struct gg_sampler_setup setup = gg_sampler_get_setup(sampler);
    gg_recorder_begin_section(recorder, "samples", setup.gpu);
    write_line(recorder, (struct gg_recording_line){GG_LINE_SETTING, "pid", .number = setup.pid});
    write_line(recorder, (struct gg_recording_line){GG_LINE_SETTING, "history",
                                                    .number = (int64_t)setup.history_ns});
    for (size_t i = 0; i < gpugauge_sampler_metric_count(sampler); i++)
        write_setting(recorder, "metric",
                      gpugauge_metric_name(gpugauge_sampler_metric_at(sampler, i)));
    if (gpugauge_sampler_prepare(sampler) < 0)
        return -1;
    struct gg_runner *runner;
    for (size_t i = 0; (runner = gg_sampler_runner_at(sampler, i)); i++) {
        if (!add_proxy(recorder, runner))
            return gg_fail_memory();
    }
    return gpugauge_sampler_start(sampler);
}

static bool flush(struct gg_recorder *recorder)
{
    flockfile(recorder->file);
    fflush(recorder->file);
    check_file(recorder);
    int error = recorder->error;
    funlockfile(recorder->file);
    if (error)
        gg_fail(error, "cannot write %s: %s", recorder->path, strerror(error));
    return !error;
}

bool gg_recorder_mark_row(struct gg_recorder *recorder, uint64_t begin_ns, uint64_t end_ns)
{
    if (!recorder)
        return true;
    /* Flush before writing the row, so that no slow write delays the caller's read after it. */
    recorder->error_reported = !flush(recorder);
    if (recorder->error_reported)
        return false;
    if (ftello(recorder->file) > (off_t)MAX_BYTES_BEFORE_ROW) {
        gg_fail(EFBIG, "%s is full: a recording holds at most 1 GiB", recorder->path);
        return false;
    }
    char begin[24];
    snprintf(begin, sizeof begin, "%" PRIu64, begin_ns);
    write_line(recorder, (struct gg_recording_line){GG_LINE_ROW, begin, .number = (int64_t)end_ns});
    return true;
}

bool gg_recorder_close(struct gg_recorder *recorder)
{
    if (!recorder)
        return true;
    gg_io_set_interceptor(NULL);
    write_line(recorder, (struct gg_recording_line){GG_LINE_END, .key = ""});
    bool written = recorder->error_reported || flush(recorder);
    if (fclose(recorder->file) != 0 && !recorder->error) {
        gg_fail(errno, "cannot write %s: %s", recorder->path, strerror(errno));
        written = false;
    }
    if (!recorder->has_sampler)
        unlink(recorder->path);
    while (recorder->proxies) {
        struct source_proxy *next = recorder->proxies->next;
        free(recorder->proxies);
        recorder->proxies = next;
    }
    free(recorder->path);
    free(recorder);
    return written;
}
