/* The script is a file that only grows, a line for each change: "NS GPU KEY VALUE". */
#include "tests/fake-kernel/core.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

struct change {
    uint64_t ns;
    int gpu;
    char *key;
    char *text;
    double number;
};

static struct change *changes; /* in order of time */
static size_t change_count;

uint64_t fake_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

static void add_change(char *line)
{
    struct change change;
    change.ns = strtoull(strsep(&line, " "), NULL, 10);
    change.gpu = (int)strtol(strsep(&line, " "), NULL, 10);
    change.key = strdup(strsep(&line, " "));
    change.text = strdup(strsep(&line, "\n"));
    change.number = strtod(change.text, NULL);
    struct change *grown = reallocarray(changes, change_count + 1, sizeof *changes);
    if (!grown)
        abort();
    changes = grown;
    size_t place = change_count++;
    for (; place > 0 && changes[place - 1].ns > change.ns; place--)
        changes[place] = changes[place - 1];
    changes[place] = change;
}

void fake_load_script(void)
{
    static off_t loaded;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/script", fake_root());
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size == loaded)
        return;
    FILE *script = fopen(path, "re");
    if (!script)
        return;
    fseeko(script, loaded, SEEK_SET);
    char line[PATH_MAX];
    while (fgets(line, sizeof line, script) && strchr(line, '\n')) {
        loaded += (off_t)strlen(line);
        add_change(line);
    }
    fclose(script);
}

static bool matches(const struct change *change, const struct fake_gpu *gpu, const char *key)
{
    return change->gpu == gpu->index && strcmp(change->key, key) == 0;
}

static const struct change *change_at(const struct fake_gpu *gpu, const char *key, uint64_t ns)
{
    for (size_t i = change_count; i-- > 0;) {
        if (changes[i].ns <= ns && matches(&changes[i], gpu, key))
            return &changes[i];
    }
    return NULL;
}

double fake_value_at(const struct fake_gpu *gpu, const char *key, uint64_t ns, double fallback)
{
    const struct change *change = change_at(gpu, key, ns);
    return change ? change->number : fallback;
}

const char *fake_text(const struct fake_gpu *gpu, const char *key, const char *fallback)
{
    const struct change *change = change_at(gpu, key, fake_now_ns());
    return change ? change->text : fallback;
}

double fake_integral(const struct fake_gpu *gpu, const char *key, uint64_t from_ns, uint64_t to_ns,
                     double fallback)
{
    double value = fallback;
    double sum = 0;
    for (size_t i = 0; i < change_count && changes[i].ns < to_ns; i++) {
        if (!matches(&changes[i], gpu, key))
            continue;
        if (changes[i].ns > from_ns) {
            sum += value * (double)(changes[i].ns - from_ns);
            from_ns = changes[i].ns;
        }
        value = changes[i].number;
    }
    if (to_ns > from_ns)
        sum += value * (double)(to_ns - from_ns);
    return sum / (double)GG_SECOND;
}
