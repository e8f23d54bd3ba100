#include "monitor/frames/tasks.h"

#include "common/base/proc-stat.h"
#include "common/base/text.h"
#include "common/tool/terminal.h"
#include "monitor/system/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static size_t kept_files;

/* Most descriptors are left for games, logs and sensors. */
static bool may_keep_another_file(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && kept_files < limit.rlim_cur / 4;
}

void gg_task_file_close(struct gg_task_file *file)
{
    if (file->is_open) {
        close(file->descriptor);
        kept_files--;
    }
    file->is_open = false;
}

static bool read_kept_text(struct gg_task task, const char *name, struct gg_task_file *file,
                           char *text, size_t size)
{
    const bool was_open = file && file->is_open;
    char path[80];
    if (!was_open)
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", task.pid, task.tid, name);
    const int descriptor = was_open ? file->descriptor : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const ssize_t length = pread(descriptor, text, size - 1, 0);
    if (!was_open && file && may_keep_another_file()) {
        *file = (struct gg_task_file){true, descriptor};
        kept_files++;
    } else if (!was_open) {
        close(descriptor);
    }
    text[GG_MAX(length, 0)] = '\0';
    return length > 0;
}

static bool read_text(struct gg_task task, const char *name, char *text, size_t size)
{
    return read_kept_text(task, name, NULL, text, size);
}

bool gg_task_read_times(struct gg_task task, struct gg_task_file *file, struct gg_task_times *times)
{
    char text[80], *rest = text;
    if (!read_kept_text(task, "schedstat", file, text, sizeof text))
        return false;
    times->ran_ns = strtoull(rest, &rest, 10);
    times->runqueue_ns = strtoull(rest, &rest, 10);
    times->runs = strtoull(rest, &rest, 10);
    return true;
}

bool gg_task_read_faults(struct gg_task task, struct gg_task_file *file,
                         struct gg_task_faults *faults)
{
    char text[2048];
    struct gg_proc_stat stat;
    if (!read_kept_text(task, "stat", file, text, sizeof text) || !gg_proc_stat_parse(text, &stat))
        return false;
    *faults = (struct gg_task_faults){
        .runnable = stat.state == 'R',
        .major = (uint64_t)gg_proc_stat_number(&stat, GG_PROC_STAT_MAJOR_FAULTS),
        .minor = (uint64_t)gg_proc_stat_number(&stat, GG_PROC_STAT_MINOR_FAULTS),
        .kernel_ns = (uint64_t)gg_proc_stat_number(&stat, GG_PROC_STAT_SYSTEM_TICKS) *
                     (GG_SECOND / (uint64_t)sysconf(_SC_CLK_TCK)),
    };
    return true;
}

double gg_task_read_disk_bytes(struct gg_task task, struct gg_task_file *file)
{
    static const char key[] = "\nread_bytes:";
    char text[512];
    const char *line =
        read_kept_text(task, "io", file, text, sizeof text) ? strstr(text, key) : NULL;
    return line ? (double)strtoull(line + strlen(key), NULL, 10) : NAN;
}

/* The kernel cuts a name after 15 bytes, even inside a character. */
static void make_valid_utf8(char *name)
{
    json_t *valid;
    for (size_t i = strlen(name); !(valid = json_string(name)) && i > 0; i--) {
        if (name[i - 1] & 0x80)
            name[i - 1] = '?';
    }
    json_decref(valid);
}

bool gg_task_read_info(struct gg_task task, struct gg_task_file *file, struct gg_task_info *info)
{
    char text[2048];
    struct gg_proc_stat stat;
    if (!read_kept_text(task, "stat", file, text, sizeof text) || !gg_proc_stat_parse(text, &stat))
        return false;
    *info = (struct gg_task_info){
        .runnable = stat.state == 'R',
        .nice = (long)gg_proc_stat_number(&stat, GG_PROC_STAT_NICE),
        .policy = (long)gg_proc_stat_number(&stat, GG_PROC_STAT_POLICY),
    };
    snprintf(info->name, sizeof info->name, "%.*s", (int)stat.name_length, stat.name);
    gg_sanitize_text(info->name, sizeof info->name);
    make_valid_utf8(info->name);
    return true;
}

/* The task folder has a link for each thread, and the usual two. */
size_t gg_task_count_threads(pid_t pid)
{
    char path[40];
    struct stat folder;
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return stat(path, &folder) == 0 && folder.st_nlink > 2 ? folder.st_nlink - 2 : 0;
}

double gg_task_read_process_cpu_ns(pid_t pid)
{
    clockid_t clock;
    struct timespec ran;
    if (pid <= 0 || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &ran) != 0)
        return NAN;
    return (double)ran.tv_sec * (double)GG_SECOND + (double)ran.tv_nsec;
}

/* The last number in a line of the status file, or 0. */
static long read_status(struct gg_task task, const char *key)
{
    char text[8192], start[32];
    snprintf(start, sizeof start, "\n%s:", key);
    char *line = read_text(task, "status", text, sizeof text) ? strstr(text, start) : NULL;
    if (!line)
        return 0;
    *strchrnul(line + 1, '\n') = '\0';
    const char *last = strrchr(line, '\t');
    return last ? strtol(last, NULL, 10) : 0;
}

uint32_t gg_task_namespace_id(struct gg_task task)
{
    const long id = read_status(task, "NSpid");
    return (uint32_t)(id ? id : task.tid);
}

/* Before Linux 5.9, the status file has the seccomp mode but no count of filters. */
static long seccomp_depth(struct gg_task task)
{
    const long mode = read_status(task, "Seccomp");
    return mode ? mode + read_status(task, "Seccomp_filters") : 0;
}

bool gg_task_sandboxed_itself(struct gg_task task)
{
    const long depth = seccomp_depth(task);
    const pid_t parent = depth ? gg_process_parent(task.pid) : 0;
    return depth && depth > seccomp_depth((struct gg_task){parent, parent});
}

uint64_t gg_task_count_waits(struct gg_task task)
{
    return (uint64_t)read_status(task, "voluntary_ctxt_switches");
}

/* The `syscall` file has the current system call's number and arguments. Yama may let only an
 * ancestor read it, and logs each refusal, so a process is not tried again after one failure. */
static bool first_argument_is_zero(struct gg_task task, bool if_hidden)
{
    static pid_t refused_pid;
    char text[256];
    if (task.pid == refused_pid || !read_text(task, "syscall", text, sizeof text)) {
        refused_pid = task.pid;
        return if_hidden;
    }
    const char *space = strchr(text, ' ');
    return space && gg_starts_with(space, " 0x0 ");
}

enum gg_task_wait gg_task_read_wait(struct gg_task task)
{
    /* Parts of the names of the kernel functions in which a thread waits. */
    static const struct {
        const char *part;
        enum gg_task_wait wait;
    } functions[] = {
        {"nanosleep", GG_TASK_SLEEPS},          {"futex", GG_TASK_WAITS_FOR_LOCK},
        {"ntsync", GG_TASK_WAITS_FOR_LOCK},     {"dma_fence", GG_TASK_WAITS_FOR_GPU},
        {"drm_syncobj", GG_TASK_WAITS_FOR_GPU}, {"i915_request_wait", GG_TASK_WAITS_FOR_GPU},
    };
    char text[2048];
    if (!read_text(task, "wchan", text, sizeof text) || strcmp(text, "0") == 0)
        return GG_TASK_RUNS;
    for (size_t i = 0; i < GG_COUNT(functions); i++) {
        if (strstr(text, functions[i].part))
            return functions[i].wait;
    }
    /* Wine sleeps in a select() with no descriptors. Some kernels show poll()'s wchan for that. */
    const bool selects = strstr(text, "do_select");
    if (selects || strstr(text, "poll_schedule"))
        return first_argument_is_zero(task, selects) ? GG_TASK_SLEEPS : GG_TASK_IS_BLOCKED;
    struct gg_proc_stat stat;
    if (!read_text(task, "stat", text, sizeof text) || !gg_proc_stat_parse(text, &stat) ||
        stat.state == 'R')
        return GG_TASK_RUNS;
    if (stat.state == 'T' || stat.state == 't')
        return GG_TASK_IS_STOPPED;
    return stat.state == 'D' ? GG_TASK_WAITS_FOR_DISK : GG_TASK_IS_BLOCKED;
}

/* Two processes share a wineserver if their identities are equal. */
struct wine_identity {
    char prefix[PATH_MAX];
    char pid_namespace[64];
};

static void read_wine_identity(pid_t pid, struct wine_identity *identity)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/ns/pid", pid);
    memset(identity, 0, sizeof *identity);
    gg_process_variable(pid, "WINEPREFIX", identity->prefix, sizeof identity->prefix);
    if (readlink(path, identity->pid_namespace, sizeof identity->pid_namespace - 1) < 0)
        identity->pid_namespace[0] = '\0';
}

pid_t gg_find_wineserver(pid_t pid)
{
    struct wine_identity wanted, other;
    read_wine_identity(pid, &wanted);
    DIR *folder = *wanted.pid_namespace ? opendir("/proc") : NULL;
    if (!folder)
        return 0;
    pid_t found = 0;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        const pid_t candidate = (pid_t)strtol(entry->d_name, NULL, 10);
        char name[32];
        if (!candidate ||
            !read_text((struct gg_task){candidate, candidate}, "comm", name, sizeof name) ||
            !gg_starts_with(name, "wineserver"))
            continue;
        read_wine_identity(candidate, &other);
        found = memcmp(&wanted, &other, sizeof other) == 0 ? candidate : 0;
    }
    closedir(folder);
    return found;
}
