#include "common/base/error.h"
#include "common/base/text-file.h"
#include "common/tool/formats.h"
#include "report/read/ending.h"
#include "report/read/header.h"

#include <errno.h>
#include <gpugauge.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Version 1 lacks the first four columns below, so there a user's metric may have any of their
 * names. */
#define FIELDS_ADDED_IN_VERSION_2 4
static const struct gg_layout_column fields[] = {
    {"cpu_thread", GG_ROLE_THREAD, NULL, 1},   {"flags", GG_ROLE_FLAGS, NULL, 1},
    {"cause", GG_ROLE_CAUSE, NULL, 1},         {"evidence", GG_ROLE_EVIDENCE, NULL, 1},
    {"frame", GG_ROLE_NUMBER, NULL, 1},        {"time_s", GG_ROLE_TIME, NULL, 1},
    {"frame_ms", GG_ROLE_FRAME_TIME, NULL, 1}, {"limit", GG_ROLE_LIMIT, NULL, 1},
    {"fps", GG_ROLE_IGNORED, NULL, 1},         {0},
};

/* Reads the optional description, LOG.json. Fails only if its version is newer than ours. One that
 * cannot be read is a fault, because it may tell of a crash. */
static bool read_description(struct gg_log *log)
{
    char path[PATH_MAX];
    if ((size_t)snprintf(path, sizeof path, "%s.json", log->path) >= sizeof path ||
        access(path, F_OK) < 0)
        return true;
    FILE *file = gg_open_text(path);
    if (!file) {
        gg_log_add_fault(log, "the description is left out: %s", gpugauge_last_error());
        return true;
    }
    json_error_t error;
    json_t *description = json_loadf(file, 0, &error);
    fclose(file);
    const char *format = json_string_value(json_object_get(description, "format"));
    double version = json_number_value(json_object_get(description, "version"));
    bool ours = format && strcmp(format, GG_LOG_FORMAT) == 0;
    if (!description)
        gg_log_add_fault(log, "the description is left out: %s:%d: %s", path, error.line,
                         error.text);
    else if (!ours)
        gg_log_warn(log, "%s is left out: it does not describe a gpugauge log", path);
    else
        json_object_update(log->description, description);
    json_decref(description);
    if (ours && version > GG_LOG_VERSION) {
        gg_fail(ENOTSUP, "%s: the log has version %g, and this gpugauge reads up to version %d",
                path, version, GG_LOG_VERSION);
        return false;
    }
    return true;
}

static void add_warnings(struct gg_log *log)
{
    /* Words in a "flags" metric reveal a version 2 log: a user's metric would hold numbers. */
    const struct gg_column *flags = gg_log_column(log, "flags");
    if (flags && flags->words)
        gg_log_warn(log, "it is read as version 1, so its flagged frames count like any other; "
                         "version 2 needs the cpu_thread column or its own description");
    if (log->cpu_meaning == GG_CPU_PRESENTING_THREAD &&
        json_is_true(json_object_get(log->description, "several_windows")))
        gg_log_warn(log,
                    "the program has several windows, and each one's presents count as frames");
}

static bool finish(struct gg_log *log, const struct gg_log_metadata *metadata)
{
    log->has_causes = metadata->has_role[GG_ROLE_CAUSE];
    if (log->cpu_meaning != GG_CPU_PRESENTING_THREAD)
        gg_log_classify_columns(log);
    gg_log_check_ending(log);
    add_warnings(log);
    return true;
}

static const struct gg_layout version_1 = {
    .format = "gpugauge",
    .fields = fields + FIELDS_ADDED_IN_VERSION_2,
    .identifying_role = GG_ROLE_FRAME_TIME,
    .other_columns = GG_ROLE_METRIC,
    .cpu_meaning = GG_CPU_PRESENTING_THREAD,
    .finish = finish,
};

static const struct gg_layout *choose_version(struct gg_log *log, const struct gg_header *header)
{
    if (!read_description(log))
        return NULL;
    const json_t *version = json_object_get(log->description, "version");
    const bool has_new_columns =
        gg_header_has(header, "cpu_thread") ||
        (gg_header_has(header, "cause") && gg_header_has(header, "evidence"));
    const bool is_new = json_is_number(version) ? json_number_value(version) >= 2 : has_new_columns;
    return is_new ? &gg_layout_gpugauge : &version_1;
}

const struct gg_layout gg_layout_gpugauge = {
    .format = "gpugauge",
    .fields = fields,
    .identifying_role = GG_ROLE_FRAME_TIME,
    .other_columns = GG_ROLE_METRIC,
    .cpu_meaning = GG_CPU_BUSIEST_THREAD,
    .choose_version = choose_version,
    .finish = finish,
};
