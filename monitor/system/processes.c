#include "monitor/system/processes.h"

#include "common/base/error.h"
#include "common/base/proc-stat.h"
#include "common/base/text.h"
#include "common/tool/json.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_PROCESS_DEPTH 256

static FILE *open_proc_file(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

static int64_t read_stat_field(pid_t pid, enum gg_proc_stat_field field)
{
    char text[2048];
    FILE *file = open_proc_file(pid, "stat");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    struct gg_proc_stat stat;
    return gg_proc_stat_parse(text, &stat) ? gg_proc_stat_number(&stat, field) : 0;
}

pid_t gg_process_parent(pid_t pid)
{
    return (pid_t)read_stat_field(pid, GG_PROC_STAT_PARENT);
}

bool gg_process_is_gone(pid_t pid)
{
    return kill(pid, 0) < 0 && errno == ESRCH;
}

struct gg_process_handle gg_process_open(pid_t pid)
{
    const int pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    return (struct gg_process_handle){pid, pidfd, read_stat_field(pid, GG_PROC_STAT_START_TICKS)};
}

void gg_process_close(struct gg_process_handle *process)
{
    if (process->pidfd >= 0)
        close(process->pidfd);
    *process = (struct gg_process_handle){.pidfd = -1};
}

static bool still_owns_its_pid(const struct gg_process_handle *process)
{
    return process->pid > 0 && process->start_ticks > 0 &&
           read_stat_field(process->pid, GG_PROC_STAT_START_TICKS) == process->start_ticks;
}

int gg_process_signal(const struct gg_process_handle *process, int number)
{
    if (process->pidfd < 0 && !still_owns_its_pid(process))
        return gg_fail(ESRCH, "%s", strerror(ESRCH));
    const long sent = process->pidfd >= 0
                          ? syscall(SYS_pidfd_send_signal, process->pidfd, number, NULL, 0)
                          : kill(process->pid, number);
    return sent < 0 ? gg_fail(errno, "%s", strerror(errno)) : 0;
}

/* Uses the PIDFD_GET_INFO ioctl of Linux 6.15, defined here because older headers lack it. */
static bool read_exit_status(int pidfd, int *status)
{
    const uint64_t exit_bit = 1u << 3;
    struct {
        uint64_t mask, cgroup;
        uint32_t ids[11];
        int32_t status;
    } info = {.mask = exit_bit};
    bool known = ioctl(pidfd, _IOWR(0xff, 11, info), &info) == 0 && info.mask & exit_bit;
    *status = info.status;
    return known;
}

int gg_process_fatal_signal(const struct gg_process_handle *process)
{
    const pid_t pid = process->pid;
    int status = (int)read_stat_field(pid, GG_PROC_STAT_EXIT_CODE);
    /* If the parent has already reaped the process, only the pidfd still has its exit status. */
    if (!status && (pid <= 0 || gg_process_is_gone(pid)) &&
        !read_exit_status(process->pidfd, &status))
        return -1;
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static bool maps_any(pid_t pid, const char *const *libraries, size_t count)
{
    FILE *maps = open_proc_file(pid, "maps");
    if (!maps)
        return false;
    bool found = false;
    for (char line[4400]; !found && fgets(line, sizeof line, maps);) {
        for (size_t i = 0; i < count; i++)
            found = found || strstr(line, libraries[i]);
    }
    fclose(maps);
    return found;
}

bool gg_process_has_graphics(pid_t pid)
{
    static const char *const libraries[] = {"/libvulkan.so", "/libGL.so", "/libGLX.so",
                                            "/libEGL.so"};
    return maps_any(pid, libraries, GG_COUNT(libraries));
}

bool gg_process_is_wine(pid_t pid)
{
    static const char *const libraries[] = {"/ntdll.so", "/ntdll.dll.so"};
    return maps_any(pid, libraries, GG_COUNT(libraries));
}

static bool is_vulkan_layer(const char *library)
{
    static const char *const patterns[] = {"*VkLayer*.so*",   "*vulkan*layer*.so*",
                                           "*lsfg*.so*",      "libMangoHud.so*",
                                           "libvkbasalt.so*", "liblatencyflex_layer.so*"};
    for (size_t i = 0; i < GG_COUNT(patterns); i++) {
        if (fnmatch(patterns[i], library, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

json_t *gg_process_vulkan_layers(pid_t pid)
{
    FILE *maps = open_proc_file(pid, "maps");
    if (!maps)
        return json_null();
    json_t *layers = json_array();
    char last[NAME_MAX + 1] = "";
    bool alive = false;
    for (char line[4400]; fgets(line, sizeof line, maps); alive = true) {
        const char *slash = strrchr(gg_trim(line), '/');
        /* A library's mappings are adjacent, so comparing with the last name skips duplicates. */
        if (!slash || strcmp(slash + 1, last) == 0 || !is_vulkan_layer(slash + 1))
            continue;
        snprintf(last, sizeof last, "%s", slash + 1);
        json_array_append_new(layers, gg_json_text(last));
    }
    fclose(maps);
    if (alive)
        return layers;
    json_decref(layers);
    return json_null();
}

bool gg_process_variable(pid_t pid, const char *name, char *value, size_t size)
{
    FILE *file = open_proc_file(pid, "environ");
    if (!file)
        return false;
    char *entry = NULL;
    size_t capacity = 0, length = strlen(name);
    bool found = false;
    while (!found && getdelim(&entry, &capacity, '\0', file) > 0)
        found = strncmp(entry, name, length) == 0 && entry[length] == '=';
    if (found)
        snprintf(value, size, "%s", entry + length + 1);
    free(entry);
    fclose(file);
    return found;
}

/* 1 for a child of this process, 2 for a grandchild, and so on; 0 if it is not a descendant. */
static unsigned descendant_depth(pid_t pid)
{
    for (unsigned depth = 1; pid > 1 && depth < MAX_PROCESS_DEPTH; depth++) {
        pid = gg_process_parent(pid);
        if (pid == getpid())
            return depth;
    }
    return 0;
}

bool gg_find_descendant(bool (*visit)(pid_t pid, bool is_child, void *context), void *context)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return false;
    bool found = false;
    for (struct dirent *entry; !found && (entry = readdir(folder));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        unsigned depth = descendant_depth(pid);
        found = depth && visit(pid, depth == 1, context);
    }
    closedir(folder);
    return found;
}
