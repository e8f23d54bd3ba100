/* Reads a capture and validates it against a schema, so that later code can trust its types. */
#include "report/capture/capture.h"

#include "common/base/error.h"
#include "common/base/text-file.h"
#include "common/base/text.h"
#include "common/tool/formats.h"
#include "report/capture/pictures.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_MIB 256
#define MAX_DEPTH 34
#define MAX_NODES 131072
#define MAX_NUMBER 1e20
#define MAX_IMAGE_EDGE 65536
#define MAX_IMAGE_PIXELS (1u << 25)
#define MAX_PREVIEW_EDGE 1024
#define MAX_PREVIEW_PIXELS (1u << 28) /* of all previews together */

enum value_type {
    TEXT,
    NODE_TYPE,
    ASPECT,
    BOOLEAN,
    NUMBER,
    NON_NEGATIVE,
    ORDINAL,
    RANGE,
    OBJECT,
    IMAGE,
    PREVIEW_IMAGE,
    NUMBERS, /* an object whose other members are numbers */
    METRICS,
    TEXTS,
    OBJECTS,
    NODES
};

static const char *const type_names[] = {
    [TEXT] = "a text",
    [NODE_TYPE] = "submit, label, pass, dispatch, draw, transfer or commands",
    [ASPECT] = "colour or depth",
    [BOOLEAN] = "true or false",
    [NUMBER] = "a number",
    [NON_NEGATIVE] = "a number of at least 0",
    [ORDINAL] = "a whole number of at least 1",
    [RANGE] = "a list of two numbers",
    [OBJECT] = "an object",
    [IMAGE] = "an object",
    [PREVIEW_IMAGE] = "an object",
    [NUMBERS] = "an object",
    [METRICS] = "an object",
    [TEXTS] = "a list",
    [OBJECTS] = "a list",
    [NODES] = "a list",
};

/* A JSON member's schema. A NULL key ends a list. An optional member may be missing or null. */
struct member {
    const char *key;
    enum value_type type;
    bool required;
    const struct member *members; /* of an object, or of each in a list; NULL accepts any */
};

static const struct member image_members[] = {
    {"width", NON_NEGATIVE, true, NULL},
    {"height", NON_NEGATIVE, true, NULL},
    {"png", TEXT, true, NULL},
    {0},
};
static const struct member preview_members[] = {
    {"aspect", ASPECT, true, NULL},
    {"attachment", NON_NEGATIVE, false, NULL},
    {"format", TEXT, false, NULL},
    {"width", NON_NEGATIVE, false, NULL},
    {"height", NON_NEGATIVE, false, NULL},
    {"samples", NON_NEGATIVE, false, NULL},
    {"layers", NON_NEGATIVE, false, NULL},
    {"name", TEXT, false, NULL},
    {"image", PREVIEW_IMAGE, false, image_members},
    {"range", RANGE, false, NULL},
    {"reason", TEXT, false, NULL},
    {0},
};
static const struct member node_members[] = {
    {"type", NODE_TYPE, true, NULL},
    {"name", TEXT, true, NULL},
    {"start_ms", NUMBER, false, NULL},
    {"gpu_ms", NON_NEGATIVE, false, NULL},
    {"captured_start_ms", NUMBER, false, NULL},
    {"captured_ms", NON_NEGATIVE, false, NULL},
    {"reason", TEXT, false, NULL},
    {"details", NUMBERS, false, NULL},
    {"statistics", NUMBERS, false, NULL},
    {"counters", NUMBERS, false, NULL},
    {"counters_reason", TEXT, false, NULL},
    {"pipeline", ORDINAL, false, NULL},
    {"pipeline_name", TEXT, false, NULL},
    {"image_name", TEXT, false, NULL},
    {"previews", OBJECTS, false, preview_members},
    {"children", NODES, false, NULL},
    {0},
};
static const struct member metric_members[] = {
    {"label", TEXT, false, NULL}, {"unit", TEXT, false, NULL},   {"value", NUMBER, false, NULL},
    {"text", TEXT, false, NULL},  {"reason", TEXT, false, NULL}, {0},
};
static const struct member device_members[] = {{"name", TEXT, false, NULL}, {0}};
static const struct member frame_members[] = {
    {"undisturbed", NUMBERS, false, NULL},
    {"overrides", TEXTS, false, NULL},
    {"reasons", OBJECT, false, NULL},
    {0},
};
static const struct member trigger_members[] = {
    {"condition", TEXT, true, NULL},
    {"frame", NON_NEGATIVE, false, NULL},
    {"frame_ms", NUMBER, false, NULL},
    {0},
};
static const struct member capture_members[] = {
    {"version", NON_NEGATIVE, true, NULL},
    {"program", TEXT, false, NULL},
    {"time", TEXT, false, NULL},
    {"cause", TEXT, false, NULL},
    {"trigger", OBJECT, false, trigger_members},
    {"device", OBJECT, false, device_members},
    {"system", OBJECT, false, NULL},
    {"gpu", OBJECT, false, NULL},
    {"frame", NUMBERS, false, frame_members},
    {"pass_times_frame", NON_NEGATIVE, false, NULL},
    {"complete_ranking", BOOLEAN, false, NULL},
    {"metrics", METRICS, false, NULL},
    {"notes", TEXTS, false, NULL},
    {"tree", NODES, true, NULL},
    {"image", IMAGE, false, image_members},
    {0},
};

struct checker {
    const char *path;
    char location[256]; /* such as ".tree[0].children[2]" */
    size_t nodes;
    unsigned depth;
    uint64_t preview_pixels_left;
};

static bool fail_at(const struct checker *checker, const char *problem, const char *detail)
{
    gg_fail(EINVAL, "%s: %s%s%s", checker->path, checker->location + 1, problem, detail);
    return false;
}

static bool is_one_of(const json_t *value, const char *const *words)
{
    for (; json_is_string(value) && *words; words++) {
        if (strcmp(json_string_value(value), *words) == 0)
            return true;
    }
    return false;
}

static bool has_type(const json_t *value, enum value_type type)
{
    static const char *const node_types[] = {"submit", "label",    "pass",     "dispatch",
                                             "draw",   "transfer", "commands", NULL};
    static const char *const aspects[] = {"colour", "depth", NULL};
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    switch (type) {
    case TEXT:
        return json_is_string(value);
    case NODE_TYPE:
        return is_one_of(value, node_types);
    case ASPECT:
        return is_one_of(value, aspects);
    case BOOLEAN:
        return json_is_boolean(value);
    case NUMBER:
        return fabs(number) < MAX_NUMBER;
    case NON_NEGATIVE:
        return number >= 0 && number < MAX_NUMBER;
    case ORDINAL:
        return json_is_integer(value) && number >= 1 && number <= UINT32_MAX;
    case RANGE: /* of a float target's values, which may be past MAX_NUMBER */
        return json_array_size(value) == 2 && json_is_number(json_array_get(value, 0)) &&
               json_is_number(json_array_get(value, 1));
    case TEXTS:
    case OBJECTS:
    case NODES:
        return json_is_array(value);
    default:
        return json_is_object(value);
    }
}

static bool check(struct checker *checker, json_t *value, const struct member *member,
                  size_t index);

static bool is_listed(const struct member *members, const char *key)
{
    while (members && members->key && strcmp(members->key, key) != 0)
        members++;
    return members && members->key;
}

static bool check_object(struct checker *checker, json_t *object, const struct member *member)
{
    bool valid = true;
    for (const struct member *inner = member->members; valid && inner && inner->key; inner++)
        valid = check(checker, json_object_get(object, inner->key), inner, 0);

    if (member->type == NUMBERS || member->type == METRICS) {
        const char *key;
        json_t *item;
        json_object_foreach (object, key, item) {
            const struct member number = {key, NUMBER, false, NULL};
            const struct member metric = {key, OBJECT, true, metric_members};
            if (valid && !is_listed(member->members, key))
                valid = check(checker, item, member->type == NUMBERS ? &number : &metric, 0);
        }
    }

    const char *problem = NULL;
    if (valid && member->type == IMAGE)
        problem = gg_picture_problem(object, MAX_IMAGE_EDGE, &(uint64_t){MAX_IMAGE_PIXELS});
    if (valid && member->type == PREVIEW_IMAGE)
        problem = gg_picture_problem(object, MAX_PREVIEW_EDGE, &checker->preview_pixels_left);
    return problem ? fail_at(checker, ".png ", problem) : valid;
}

static bool check_list(struct checker *checker, json_t *list, const struct member *member)
{
    const bool has_nodes = member->type == NODES && json_array_size(list) > 0;
    const struct member item = {NULL, member->type == TEXTS ? TEXT : OBJECT, true,
                                has_nodes ? node_members : member->members};
    checker->nodes += has_nodes ? json_array_size(list) : 0;
    checker->depth += has_nodes;
    if (checker->nodes > MAX_NODES || checker->depth > MAX_DEPTH) {
        gg_fail(E2BIG, "%s: the tree has more than %d nodes, or is over %d deep", checker->path,
                MAX_NODES, MAX_DEPTH);
        return false;
    }
    bool valid = true;
    for (size_t i = 0; valid && i < json_array_size(list); i++)
        valid = check(checker, json_array_get(list, i), &item, i);
    checker->depth -= has_nodes;
    return valid;
}

/* If `member` has no key, `value` is element `index` of an array. */
static bool check(struct checker *checker, json_t *value, const struct member *member, size_t index)
{
    const bool is_missing = !value || json_is_null(value);
    if (is_missing && !member->required)
        return true;
    size_t length = strlen(checker->location);
    if (member->key)
        gg_append(checker->location, sizeof checker->location, ".%s", member->key);
    else
        gg_append(checker->location, sizeof checker->location, "[%zu]", index);
    if (is_missing)
        return fail_at(checker, " is missing", "");
    if (!has_type(value, member->type))
        return fail_at(checker, " is not ", type_names[member->type]);
    if (json_is_object(value) && !check_object(checker, value, member))
        return false;
    if (json_is_array(value) && member->type != RANGE && !check_list(checker, value, member))
        return false;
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
        return check_object(
            &(struct checker){.path = path, .preview_pixels_left = MAX_PREVIEW_PIXELS}, capture,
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
