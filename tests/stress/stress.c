#include "tests/stress/stress.h"

#include "common/base/text.h"

#include <dirent.h>
#include <gpugauge.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define TIMEOUT_NS (60 * GG_SECOND)
#define MAX_POLLS 20000
#define MIN_SAMPLES 10
#define SLACK_KIB 2048
#define SLACK_MAPPINGS 16

static bool is_full(void)
{
    const char *size = getenv("STRESS");
    return size && strcmp(size, "full") == 0;
}

unsigned stress_size(unsigned quick, unsigned full)
{
    return is_full() ? full : quick;
}

void stress_note(const char *format, ...)
{
    if (!is_full())
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("    ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

void stress_pause(unsigned max_ms)
{
    test_sleep_ms((unsigned)(test_random() % max_ms));
}

struct process *stress_start_game(const char *command)
{
    return process_start("set -a; eval \"$(gpugauge monitor --environment)\"; exec %s", command);
}

static long count_descriptors(pid_t pid)
{
    long count = 0;
    DIR *folder = opendir(test_format("/proc/%d/fd", pid));
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return count;
}

/* Counts the lines of a file in /proc, and takes the number after `key`. */
static long scan_lines(pid_t pid, const char *name, const char *key, long *number)
{
    long count = 0;
    FILE *file = fopen(test_format("/proc/%d/%s", pid, name), "re");
    for (char line[1024]; file && fgets(line, sizeof line, file); count++) {
        if (key && gg_starts_with(line, key))
            *number = strtol(line + strlen(key), NULL, 10);
    }
    if (file)
        fclose(file);
    return count;
}

struct usage stress_usage(const struct process *process)
{
    struct usage usage = {.descriptors = count_descriptors(process->pid),
                          .mappings = scan_lines(process->pid, "maps", NULL, NULL)};
    scan_lines(process->pid, "status", "RssAnon:", &usage.memory_kib);
    return usage;
}

/* Why memory and mappings cannot be checked, or NULL. */
static const char *memory_check_obstacle(void)
{
#ifdef __SANITIZE_ADDRESS__
    return "the sanitizer keeps freed memory";
#else
    return is_full() ? NULL : "the check for growth needs STRESS=full";
#endif
}

static void check_descriptors_and_memory(const char *who, struct usage early, struct usage late)
{
    const char *change = test_format(
        "%s: %ld to %ld KiB, %ld to %ld descriptors, %ld to %ld mappings", who, early.memory_kib,
        late.memory_kib, early.descriptors, late.descriptors, early.mappings, late.mappings);
    stress_note("%s", change);
    CHECK_THAT(early.descriptors > 0 && late.descriptors > 0, "%s could not be read", change);
    CHECK_THAT(late.descriptors <= early.descriptors + 1, "%s", change);
    if (!memory_check_obstacle())
        CHECK_THAT(late.memory_kib <= early.memory_kib + SLACK_KIB &&
                       late.mappings <= early.mappings + SLACK_MAPPINGS,
                   "%s", change);
}

void stress_check_flat(const struct process *monitor, struct usage early)
{
    if (memory_check_obstacle())
        test_skip_check(memory_check_obstacle());
    /* The monitor may still be closing the last caller's socket or the last game's files. */
    const uint64_t deadline_ns = gpugauge_now_ns() + TIMEOUT_NS;
    struct usage late = stress_usage(monitor);
    while (late.descriptors > early.descriptors + 1 && gpugauge_now_ns() < deadline_ns) {
        test_sleep_ms(20);
        late = stress_usage(monitor);
    }
    check_descriptors_and_memory("monitor", early, late);
}

/* The minimum of each figure, because objects come and go between samples. */
static struct usage minimum(const struct usage *samples, size_t from, size_t to)
{
    struct usage low = samples[from];
    for (size_t i = from; i < to; i++) {
        low.memory_kib = GG_MIN(low.memory_kib, samples[i].memory_kib);
        low.descriptors = GG_MIN(low.descriptors, samples[i].descriptors);
        low.mappings = GG_MIN(low.mappings, samples[i].mappings);
    }
    return low;
}

void stress_watch(struct process *game, const struct process *monitor, const char *log)
{
    const struct process *watched[] = {game, monitor};
    struct usage(*samples)[MAX_POLLS] = test_allocate(GG_COUNT(watched) * sizeof *samples);
    size_t count = 0;
    off_t size = 0;
    for (uint64_t grew_ns = gpugauge_now_ns(); !process_has_ended(game); test_sleep_ms(100)) {
        struct stat file;
        if (stat(log, &file) != 0 || file.st_size == size) {
            if (gpugauge_now_ns() - grew_ns > TIMEOUT_NS)
                test_abort(__FILE__, __LINE__, "%s has stopped growing", log);
            continue;
        }
        size = file.st_size;
        grew_ns = gpugauge_now_ns();
        for (size_t i = 0; count < MAX_POLLS && i < GG_COUNT(watched); i++)
            samples[i][count] = stress_usage(watched[i]);
        count += count < MAX_POLLS;
    }
    REQUIRE(CHECK_EXIT(process_wait(game), 0));
    if (memory_check_obstacle())
        test_skip_check(memory_check_obstacle());
    else if (count < MIN_SAMPLES)
        test_skip_check("the run was too short for the check for growth");
    for (size_t i = 0; count >= MIN_SAMPLES && i < GG_COUNT(watched); i++)
        check_descriptors_and_memory(i ? "monitor" : "game",
                                     minimum(samples[i], count * 4 / 10, count * 6 / 10),
                                     minimum(samples[i], count * 7 / 10, count * 9 / 10));
}

unsigned stress_presents(const struct process *game)
{
    char *end;
    const unsigned long presents = strtoul(game->out, &end, 10);
    REQUIRE(gg_starts_with(end, " presents"));
    return (unsigned)presents;
}

json_t *stress_described(const char *log, const char *path)
{
    return test_json_at(test_json(test_read(test_format("%s.json", log))), path);
}

size_t stress_check_log(const char *log, unsigned presents)
{
    size_t rows = 0, disordered = 0;
    unsigned long next = 0;
    for (const char *end = strchr(test_read(log), '\n'); end && end[1];
         end = strchr(end + 1, '\n'), rows++) {
        const unsigned long frame = strtoul(end + 1, NULL, 10);
        disordered += frame < next;
        next = frame + 1;
    }
    CHECK(disordered == 0 && next <= presents);
    CHECK(json_is_true(stress_described(log, "complete")));
    CHECK_EQUAL(test_json_number(stress_described(log, "frames")), rows);
    CHECK_EQUAL(test_json_number(stress_described(log, "dropped/frames")), presents - rows);
    CHECK_EQUAL(test_json_number(stress_described(log, "dropped/invalid_events")), 0);
    CHECK_EXIT(process_run("gpugauge report '%s'", log), 0);
    return rows;
}
