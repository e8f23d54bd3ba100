#include "tests/window-systems/script.h"

#include <GL/gl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct script script;

void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "not true: %s\n", what);
    exit(1);
}

void script_read(int count, char **arguments)
{
    require(count >= 3, "the arguments are FRAMES PERIOD_US [WORD...]");
    script = (struct script){(unsigned)strtoul(arguments[1], NULL, 10),
                             strtoul(arguments[2], NULL, 10) * GG_MICROSECOND, arguments + 3};
    setvbuf(stdout, NULL, _IOLBF, 0);
}

bool script_says(const char *word)
{
    for (char **given = script.words; *given; given++) {
        if (strcmp(*given, word) == 0)
            return true;
    }
    return false;
}

uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

void script_draw(void)
{
    static uint64_t due_ns;
    const uint64_t now_ns = read_clock(CLOCK_MONOTONIC);
    due_ns = GG_MAX(due_ns + script.period_ns, now_ns);
    const struct timespec due = {(time_t)(due_ns / GG_SECOND), (long)(due_ns % GG_SECOND)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    glClear(GL_COLOR_BUFFER_BIT);
}

void script_print_answer(unsigned swap, uint64_t shown_ns)
{
    printf("%u %" PRIu64 "\n", swap, shown_ns);
}
