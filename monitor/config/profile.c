#include "monitor/config/profile.h"

#include "common/base/ini.h"
#include "common/base/path.h"
#include "common/base/text.h"
#include "common/tool/message.h"
#include "monitor/config/lists.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SUFFIX ".ini"
#define MAX_ENTRIES 1000
#define MAX_ERRORS_REPORTED 10

struct profile_reader {
    struct gg_profile *profile;
    const struct gg_option *const *options;
    struct gpugauge_catalog *catalog;
    struct gg_settings_scope scope;
    char section[64];
    bool skipping_section; /* the current section is unknown */
    bool aborted;
    unsigned error_count;
};

static void report_error(struct profile_reader *reader, unsigned line, const char *format, ...)
    GG_PRINTF(3, 4);

static void report_error(struct profile_reader *reader, unsigned line, const char *format, ...)
{
    if (reader->aborted)
        return;
    char cause[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    struct gg_profile *profile = reader->profile;
    gg_message("%s:%u: %s", profile->path, line, cause);
    if (reader->error_count++ == 0)
        snprintf(profile->first_error, sizeof profile->first_error, "%.60s:%u: %.160s",
                 basename(profile->path), line, cause);
    reader->aborted = reader->error_count == MAX_ERRORS_REPORTED;
}

/* The option's key without "SECTION.", or NULL if it belongs to another section. */
static const char *name_in_section(const struct gg_option *option, const char *section)
{
    size_t length = strlen(section);
    bool in_section = strncmp(option->key, section, length) == 0 && option->key[length] == '.';
    return in_section ? option->key + length + 1 : NULL;
}

static void read_section(void *context, const char *kind, const char *name, unsigned line)
{
    struct profile_reader *reader = context;
    snprintf(reader->section, sizeof reader->section, "%s", kind);
    bool known = strcmp(kind, "file") == 0;
    for (size_t i = 0; !known && reader->options[i]; i++)
        known = name_in_section(reader->options[i], kind);
    reader->skipping_section = !known || *name;
    if (reader->skipping_section)
        report_error(reader, line, "profiles have no section [%.60s%s%.60s]", kind,
                     *name ? " " : "", name);
}

static void read_version(struct profile_reader *reader, const char *key, const char *value,
                         unsigned line)
{
    char *end;
    unsigned long version = strtoul(value, &end, 10);
    if (strcmp(key, "version") != 0) {
        report_error(reader, line, "[file] has no key '%.60s', only version", key);
    } else if (*end || *value == '-' || version == 0) {
        report_error(reader, line, "'%.60s' is not a version", value);
    } else if (version > GG_PROFILE_VERSION) {
        report_error(reader, line, "this profile is of version %lu, and needs a newer gpugauge",
                     version);
        reader->aborted = true;
    }
}

static const struct gg_option *find_option(struct profile_reader *reader, const char *key,
                                           unsigned line)
{
    char keys[400] = "";
    const struct gg_option *option;
    for (size_t i = 0; (option = reader->options[i]); i++) {
        const char *name = name_in_section(option, reader->section);
        if (!name)
            continue;
        if (strcmp(name, key) == 0)
            return option;
        gg_append(keys, sizeof keys, "%s%s", *keys ? ", " : "", name);
    }
    report_error(reader, line, "[%s] has no key '%.60s', only %s", reader->section, key, keys);
    return NULL;
}

static void read_entry(void *context, const char *key, const char *value, unsigned line)
{
    struct profile_reader *reader = context;
    if (reader->skipping_section || reader->aborted)
        return;
    if (!*reader->section) {
        report_error(reader, line, "'%.60s' stands before any [section]", key);
        return;
    }
    if (strcmp(reader->section, "file") == 0) {
        read_version(reader, key, value, line);
        return;
    }
    const struct gg_option *option = find_option(reader, key, line);
    if (!option)
        return;
    const struct gg_settings earlier = {{&reader->scope}};
    if (reader->scope.count == MAX_ENTRIES) {
        report_error(reader, line, "a profile holds at most %d settings", MAX_ENTRIES);
        reader->aborted = true;
    } else if (!option->repeats && gg_settings_text(&earlier, option->key, NULL)) {
        report_error(reader, line, "%s is set a second time", key);
    } else if ((option->check && option->check(value, reader->catalog) < 0) ||
               gg_settings_scope_add(&reader->scope, option, value) < 0) {
        report_error(reader, line, "%s: %s", key, gpugauge_last_error());
    }
}

static void read_syntax_error(void *context, const char *cause, unsigned line)
{
    report_error(context, line, "%s", cause);
}

static void read_file(struct gg_profile *profile, const struct gg_option *const *options,
                      const struct gg_settings *flags)
{
    static const struct gg_ini_handler handler = {read_section, read_entry, read_syntax_error};
    struct profile_reader reader = {
        .profile = profile, .options = options, .catalog = gg_settings_create_catalog(flags)};
    if (!reader.catalog || !gg_ini_read_file(profile->path, &handler, &reader)) {
        gg_message("%s", gpugauge_last_error());
        snprintf(profile->first_error, sizeof profile->first_error, "%s", gpugauge_last_error());
    }
    gpugauge_catalog_destroy(reader.catalog);
    if (*profile->first_error) {
        gg_message("%s is not used%s", profile->path,
                   profile->scope.count ? "; its last good settings stay" : "");
        gg_settings_scope_finish(&reader.scope);
        return;
    }
    gg_settings_scope_finish(&profile->scope);
    profile->scope = reader.scope;
}

bool gg_profile_refresh(struct gg_profile *profile, const struct gg_option *const *options,
                        const struct gg_settings *flags)
{
    struct stat current;
    if (stat(profile->path, &current) < 0)
        current = (struct stat){0};
    const struct stat *file_status = &profile->file_status;
    if (current.st_ino == file_status->st_ino && current.st_size == file_status->st_size &&
        current.st_ctim.tv_sec == file_status->st_ctim.tv_sec &&
        current.st_ctim.tv_nsec == file_status->st_ctim.tv_nsec)
        return false;
    profile->file_status = current;
    profile->first_error[0] = '\0';
    if (current.st_mode)
        read_file(profile, options, flags);
    else
        gg_settings_scope_finish(&profile->scope);
    return true;
}

static bool has_ini_suffix(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, SUFFIX) == 0;
}

void gg_profile_init(struct gg_profile *profile, const char *name)
{
    *profile = (struct gg_profile){0};
    char relative[PATH_MAX];
    snprintf(relative, sizeof relative, "profiles/%s%s", name, has_ini_suffix(name) ? "" : SUFFIX);
    if (strchr(name, '/'))
        snprintf(profile->path, sizeof profile->path, "%s", name);
    else if (!gg_config_path(relative, profile->path, sizeof profile->path))
        profile->path[0] = '\0';
}

void gg_profile_init_for_program(struct gg_profile *profile, const char *program)
{
    gg_profile_init(profile, program);
    char path[PATH_MAX];
    DIR *folder = gg_config_path("profiles", path, sizeof path) ? opendir(path) : NULL;
    if (!folder)
        return;
    struct stat exact;
    for (struct dirent *entry; stat(profile->path, &exact) < 0 && (entry = readdir(folder));) {
        if (!has_ini_suffix(entry->d_name))
            continue;
        snprintf(path, sizeof path, "%.*s", (int)(strlen(entry->d_name) - strlen(SUFFIX)),
                 entry->d_name);
        if (gg_program_matches(program, path))
            gg_profile_init(profile, entry->d_name);
    }
    closedir(folder);
}

/* `context` points to the wanted section's name, which is cleared once it is found. */
static void match_section(void *context, const char *kind, const char *name, unsigned line)
{
    (void)name, (void)line;
    const char **wanted = context;
    if (*wanted && strcmp(*wanted, kind) == 0)
        *wanted = NULL;
}

static void skip_entry(void *context, const char *key, const char *value, unsigned line)
{
    (void)context, (void)key, (void)value, (void)line;
}

static void skip_problem(void *context, const char *cause, unsigned line)
{
    (void)context, (void)cause, (void)line;
}

bool gg_profiles_have_section(const char *section)
{
    static const struct gg_ini_handler handler = {match_section, skip_entry, skip_problem};
    char path[PATH_MAX];
    DIR *folder = gg_config_path("profiles", path, sizeof path) ? opendir(path) : NULL;
    if (!folder)
        return false;
    for (struct dirent *entry; section && (entry = readdir(folder));) {
        if (!has_ini_suffix(entry->d_name))
            continue;
        struct gg_profile profile;
        gg_profile_init(&profile, entry->d_name);
        gg_ini_read_file(profile.path, &handler, &section);
    }
    closedir(folder);
    return !section;
}

void gg_profile_finish(struct gg_profile *profile)
{
    gg_settings_scope_finish(&profile->scope);
}
