/* Reads a capture and validates it against a schema, so that later code can trust its types. */
#include "report/capture/capture.h"

#include "common/base/error.h"
#include "common/base/text-file.h"
#include "common/base/text.h"
#include "common/tool/formats.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <png.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_MIB 256
#define MAX_DEPTH 34
#define MAX_NODES 65536
#define MAX_NUMBER 1e20
#define PNG_SIGNATURE_SIZE 8

enum value_type {
    TEXT,
    NODE_TYPE,
    NUMBER,
    NON_NEGATIVE,
    PNG,
    OBJECT,
    NUMBERS,
    METRICS,
    TEXTS,
    NODES
};

static const char *const type_names[] = {
    [TEXT] = "a text",         [NODE_TYPE] = "submit, label, pass, dispatch, draw or commands",
    [NUMBER] = "a number",     [NON_NEGATIVE] = "a number of at least 0",
    [PNG] = "a PNG in base64", [OBJECT] = "an object",
    [NUMBERS] = "an object",   [METRICS] = "an object",
    [TEXTS] = "a list",        [NODES] = "a list",
};

/* A JSON member's schema. A NULL key ends a list. An optional member may be missing or null. */
struct member {
    const char *key;
    enum value_type type;
    bool required;
    const struct member *members; /* an OBJECT's schema; NULL accepts any object */
};

static const struct member node_members[] = {
    {"type", NODE_TYPE, true, NULL},
    {"name", TEXT, true, NULL},
    {"start_ms", NUMBER, false, NULL},
    {"gpu_ms", NON_NEGATIVE, false, NULL},
    {"reason", TEXT, false, NULL},
    {"details", NUMBERS, false, NULL},
    {"statistics", NUMBERS, false, NULL},
    {"counters", NUMBERS, false, NULL},
    {"counters_reason", TEXT, false, NULL},
    {"children", NODES, false, NULL},
    {0},
};
static const struct member metric_members[] = {
    {"label", TEXT, false, NULL}, {"unit", TEXT, false, NULL},   {"value", NUMBER, false, NULL},
    {"text", TEXT, false, NULL},  {"reason", TEXT, false, NULL}, {0},
};
static const struct member device_members[] = {{"name", TEXT, false, NULL}, {0}};
static const struct member image_members[] = {{"width", NON_NEGATIVE, true, NULL},
                                              {"height", NON_NEGATIVE, true, NULL},
                                              {"png", PNG, true, NULL},
                                              {0}};
static const struct member capture_members[] = {
    {"version", NON_NEGATIVE, true, NULL},
    {"program", TEXT, false, NULL},
    {"time", TEXT, false, NULL},
    {"cause", TEXT, false, NULL},
    {"device", OBJECT, false, device_members},
    {"system", OBJECT, false, NULL},
    {"gpu", OBJECT, false, NULL},
    {"frame", NUMBERS, false, NULL},
    {"metrics", METRICS, false, NULL},
    {"notes", TEXTS, false, NULL},
    {"tree", NODES, true, NULL},
    {"image", OBJECT, false, image_members},
    {0},
};

struct checker {
    const char *path;
    char location[256]; /* such as ".tree[0].children[2]" */
    size_t nodes;
    unsigned depth;
};

static bool fail_at(const struct checker *checker, const char *problem, const char *detail)
{
    gg_fail(EINVAL, "%s: %s %s%s", checker->path, checker->location + 1, problem, detail);
    return false;
}

static bool is_node_type(const char *text)
{
    static const char *const types[] = {"submit", "label", "pass", "dispatch", "draw", "commands"};
    for (size_t i = 0; text && i < GG_COUNT(types); i++) {
        if (strcmp(text, types[i]) == 0)
            return true;
    }
    return false;
}

static bool is_png(const char *base64)
{
    if (!base64)
        return false;
    size_t size;
    g_autofree uint8_t *bytes = g_base64_decode(base64, &size);
    /* GLib skips invalid characters, so only a round trip shows that there were none. */
    g_autofree char *encoded = g_base64_encode(bytes, size);
    return strcmp(encoded, base64) == 0 && size >= PNG_SIGNATURE_SIZE &&
           png_sig_cmp(bytes, 0, PNG_SIGNATURE_SIZE) == 0;
}

static bool has_type(const json_t *value, enum value_type type)
{
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    switch (type) {
    case TEXT:
        return json_is_string(value);
    case NODE_TYPE:
        return is_node_type(json_string_value(value));
    case NUMBER:
        return fabs(number) < MAX_NUMBER;
    case NON_NEGATIVE:
        return number >= 0 && number < MAX_NUMBER;
    case PNG:
        return is_png(json_string_value(value));
    case TEXTS:
    case NODES:
        return json_is_array(value);
    default:
        return json_is_object(value);
    }
}

static bool check(struct checker *checker, json_t *value, const struct member *member,
                  size_t index);

static bool check_contents(struct checker *checker, json_t *value, const struct member *member)
{
    bool valid = true;
    for (const struct member *inner = member->members; valid && inner && inner->key; inner++)
        valid = check(checker, json_object_get(value, inner->key), inner, 0);

    if (member->type == NUMBERS || member->type == METRICS) {
        const char *key;
        json_t *item;
        json_object_foreach (value, key, item) {
            const struct member number = {key, NUMBER, false, NULL};
            const struct member metric = {key, OBJECT, true, metric_members};
            valid = valid && check(checker, item, member->type == NUMBERS ? &number : &metric, 0);
        }
    }

    static const struct member text = {NULL, TEXT, true, NULL};
    static const struct member node = {NULL, OBJECT, true, node_members};
    bool is_node_list = member->type == NODES && json_array_size(value) > 0;
    checker->nodes += is_node_list ? json_array_size(value) : 0;
    checker->depth += is_node_list;
    if (checker->nodes > MAX_NODES || checker->depth > MAX_DEPTH) {
        gg_fail(E2BIG, "%s: the tree has more than %d nodes, or is over %d deep", checker->path,
                MAX_NODES, MAX_DEPTH);
        return false;
    }
    for (size_t i = 0; valid && i < json_array_size(value); i++)
        valid = check(checker, json_array_get(value, i), is_node_list ? &node : &text, i);
    checker->depth -= is_node_list;
    return valid;
}

/* If `member` has no key, `value` is element `index` of an array. */
static bool check(struct checker *checker, json_t *value, const struct member *member, size_t index)
{
    size_t length = strlen(checker->location);
    if (member->key)
        gg_append(checker->location, sizeof checker->location, ".%s", member->key);
    else
        gg_append(checker->location, sizeof checker->location, "[%zu]", index);
    if (!value || json_is_null(value)) {
        if (member->required)
            return fail_at(checker, "is missing", "");
    } else if (!has_type(value, member->type)) {
        return fail_at(checker, "is not ", type_names[member->type]);
    } else if (!check_contents(checker, value, member)) {
        return false;
    }
    checker->location[length] = '\0';
    return true;
}

static bool check_capture(const char *path, json_t *capture)
{
    const char *format = json_string_value(json_object_get(capture, "format"));
    double version = json_number_value(json_object_get(capture, "version"));
    if (format && strcmp(format, GG_LOG_FORMAT) == 0)
        gg_fail(EINVAL, "%s describes a log; name the log itself, without .json", path);
    else if (json_object_get(capture, "traceEvents"))
        gg_fail(EINVAL, "%s is a trace; open it in Perfetto, or in Chrome's Performance panel",
                path);
    else if (!format || strcmp(format, GG_CAPTURE_FORMAT) != 0)
        gg_fail(EINVAL, "%s is no frame capture: its \"format\" is not \"%s\"", path,
                GG_CAPTURE_FORMAT);
    else if (version > GG_CAPTURE_VERSION)
        gg_fail(ENOTSUP, "%s: the capture has version %g, and this gpugauge reads up to version %d",
                path, version, GG_CAPTURE_VERSION);
    else
        return check_contents(&(struct checker){.path = path}, capture,
                              &(struct member){NULL, OBJECT, true, capture_members});
    return false;
}

json_t *gg_capture_read(const char *path)
{
    FILE *file = gg_open_text(path);
    if (!file)
        return NULL;
    struct stat status;
    json_t *capture = NULL;
    json_error_t error;
    if (stat(path, &status) == 0 && status.st_size > (off_t)MAX_FILE_MIB << 20)
        gg_fail(EFBIG, "%s is larger than %d MiB", path, MAX_FILE_MIB);
    else if (!(capture = json_loadf(file, JSON_REJECT_DUPLICATES, &error)))
        gg_fail(EINVAL, "%s:%d:%d: %s", path, error.line, error.column, error.text);
    fclose(file);
    if (capture && check_capture(path, capture))
        return capture;
    json_decref(capture);
    return NULL;
}
