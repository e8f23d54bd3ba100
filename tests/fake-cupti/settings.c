#include "tests/fake-cupti/fake.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

FILE *fake_open(const char *suffix, const char *mode)
{
    char path[PATH_MAX];
    const char *base = getenv("FAKE_CUPTI");
    snprintf(path, sizeof path, "%s%s", base ? base : "", suffix);
    return base ? fopen(path, mode) : NULL;
}

const char *fake_text(const char *key, const char *fallback)
{
    static _Thread_local char value[1024];
    FILE *file = fake_open("", "re");
    char word[sizeof value];
    while (file && fscanf(file, "%1023s", word) == 1) {
        if (strncmp(word, key, strlen(key)) == 0 && word[strlen(key)] == '=') {
            snprintf(value, sizeof value, "%s", word + strlen(key) + 1);
            fallback = value;
        }
    }
    if (file)
        fclose(file);
    return fallback;
}

double fake_number(const char *key, double fallback)
{
    const char *text = fake_text(key, NULL);
    return text ? strtod(text, NULL) : fallback;
}

static int fault(const char *kind, const char *call)
{
    char key[128];
    snprintf(key, sizeof key, "%s:%s", kind, call);
    return (int)fake_number(key, 0);
}

int fake_enter(const char *call)
{
    FILE *log = fake_open(".log", "ae");
    if (log) {
        fprintf(log, "%s\n", call);
        fclose(log);
    }
    int delay_ms = fault("delay", call);
    if (delay_ms)
        usleep((useconds_t)(1000 * delay_ms));
    return fault("fail", call);
}

int64_t fake_now_ns(int clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * FAKE_MS + now.tv_nsec;
}
