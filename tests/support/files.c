#include "tests/support/test.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

void test_write_bytes(const char *path, const void *bytes, size_t size)
{
    char *folder = test_format("%s", path);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, 0755);
        *slash = '/';
    }
    /* Renamed into place, so that a running sampler never sees half a file. */
    char *temporary = test_format("%s.writing", path);
    FILE *file = fopen(temporary, "we");
    if (!file)
        test_abort(__FILE__, __LINE__, "cannot create %s: %s", path, strerror(errno));
    bool written = fwrite(bytes, 1, size, file) == size;
    if (fclose(file) != 0 || !written || rename(temporary, path) != 0)
        test_abort(__FILE__, __LINE__, "cannot write %s: %s", path, strerror(errno));
}

void test_write(const char *path, const char *text)
{
    test_write_bytes(path, text, strlen(text));
}

char *test_read(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        test_abort(__FILE__, __LINE__, "cannot read %s: %s", path, strerror(errno));
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    fclose(file);
    test_defer(free, text);
    return length < 0 ? test_allocate(1) : text;
}

static void release_json(void *json)
{
    json_decref(json);
}

json_t *test_json(const char *text)
{
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        test_abort(__FILE__, __LINE__, "no JSON (%s): %.400s", error.text, text);
    return test_defer(release_json, root);
}

json_t *test_json_at(json_t *root, const char *path)
{
    char *rest = test_format("%s", path);
    while (root && rest) {
        const char *step = strsep(&rest, "/");
        root = json_is_array(root) ? json_array_get(root, strtoul(step, NULL, 10))
                                   : json_object_get(root, step);
    }
    return root;
}

double test_require_number(const json_t *value, const char *what, const char *file, int line)
{
    if (!json_is_number(value))
        test_abort(file, line, "%s is not a number", what);
    return json_number_value(value);
}
