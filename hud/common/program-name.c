/* argv[0] alone cannot be trusted. Wine puts the first word of the Windows command line there,
 * which need not be the program, and Chromium puts the whole command line there. So argv[0] is used
 * only if it matches a file's name, or has not been rewritten. */
#include "hud/common/program-name.h"

#include "hud/common/utf8.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

/* How likely a mapped file is to be Wine's main program. */
enum program_rank {
    RANK_NONE,
    RANK_NAMED, /* argv[0] names the file; some games end in .bin or .dat */
    RANK_EXE,
    RANK_NAMED_EXE,
};

struct mappings {
    bool has_wine;
    enum program_rank rank;
    char program[NAME_MAX + 1];
};

static int argument_count;
static char **arguments;

/* glibc gives every library's constructors the arguments of main(). */
__attribute__((constructor)) static void remember_arguments(int argc, char **argv)
{
    argument_count = argc;
    arguments = argv;
}

/* True if argv[0] is one word and still ends where another argument begins. That argument need not
 * be argv[1], since getopt() reorders argv. */
static bool is_unmodified_argv0(const char *first)
{
    bool ends_in_place = argument_count == 1;
    for (int i = 1; i < argument_count; i++) {
        if (!arguments[i])
            return false;
        ends_in_place |= arguments[i] == first + strlen(first) + 1;
    }
    return ends_in_place && *first && !strchr(first, ' ');
}

static const char *last_component(const char *path)
{
    const char *name = path;
    for (; *path; path++) {
        if (*path == '/' || *path == '\\')
            name = path + 1;
    }
    return name;
}

static bool has_suffix(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

/* Strips the folder, and the suffix that /proc adds when an update has replaced the file. */
static const char *file_name_in_proc(char *path)
{
    static const char deleted_suffix[] = " (deleted)";
    if (has_suffix(path, deleted_suffix))
        path[strlen(path) - strlen(deleted_suffix)] = '\0';
    return last_component(path);
}

static void copy_name(char *name, size_t size, const char *text)
{
    const size_t length = gg_utf8_fitting_length(text, size);
    memcpy(name, text, length);
    name[length] = '\0';
}

static enum program_rank rank_mapped_file(const char *file, const char *argv0_name)
{
    if (!has_suffix(file, ".exe"))
        return strcasecmp(file, argv0_name) == 0 ? RANK_NAMED : RANK_NONE;
    /* A Windows command line may leave out the suffix. */
    const size_t length = strlen(argv0_name);
    const bool named = strncasecmp(file, argv0_name, length) == 0 &&
                       (!file[length] || strcasecmp(file + length, ".exe") == 0);
    return named ? RANK_NAMED_EXE : RANK_EXE;
}

static void read_mappings(struct mappings *mappings, const char *argv0_name)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        if (!strchr(line, '/'))
            continue;
        line[strcspn(line, "\n")] = '\0';
        const char *file = file_name_in_proc(line);
        mappings->has_wine |= strcmp(file, "ntdll.so") == 0;
        const enum program_rank rank = rank_mapped_file(file, argv0_name);
        if (rank > mappings->rank) {
            mappings->rank = rank;
            copy_name(mappings->program, sizeof mappings->program, file);
        }
    }
    free(line);
    fclose(maps);
}

void gg_program_name(char *name, size_t size)
{
    /* Not program_invocation_short_name, whose offset goes stale when argv[0] is rewritten. */
    const char *argument = program_invocation_name, *argv0_name = last_component(argument);
    const char *exec_path = (const char *)getauxval(AT_EXECFN);
    const char *exec_name = last_component(exec_path ? exec_path : "");
    const bool is_self_link = strcmp(argument, "/proc/self/exe") == 0;
    if (!is_self_link && strcmp(argv0_name, exec_name) == 0) {
        copy_name(name, size, argv0_name);
        return;
    }

    char path[PATH_MAX] = "";
    const char *executable =
        readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? file_name_in_proc(path) : exec_name;
    struct mappings mappings = {.has_wine = strncmp(executable, "wine", strlen("wine")) == 0};
    read_mappings(&mappings, argv0_name);
    if (mappings.has_wine && mappings.rank != RANK_NONE) {
        copy_name(name, size, mappings.program);
        return;
    }
    /* Wine reads a program from removable media instead of mapping it, which leaves only argv[0].
     * For a native program, a wrapper script may pass a better name than the executable's. */
    const bool confirmed = mappings.has_wine ? has_suffix(argv0_name, ".exe")
                                             : !is_self_link && is_unmodified_argv0(argument);
    copy_name(name, size, confirmed ? argv0_name : executable);
}
