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

struct reading {
    struct gg_profile *profile;
    const struct gg_option *const *options;
    struct gpugauge_catalog *catalog;
    struct gg_settings_scope scope;
    char section[64];
    bool passing_over; /* the entries of a section that was refused */
    bool given_up;
    unsigned mistakes;
};

static void mistake(struct reading *reading, unsigned line, const char *format, ...)
    GG_PRINTF(3, 4);

static void mistake(struct reading *reading, unsigned line, const char *format, ...)
{
    if (reading->given_up)
        return;
    char cause[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    struct gg_profile *profile = reading->profile;
    gg_message("%s:%u: %s", profile->path, line, cause);
    if (reading->mistakes++ == 0)
        snprintf(profile->mistake, sizeof profile->mistake, "%.60s:%u: %.160s",
                 basename(profile->path), line, cause);
    reading->given_up = reading->mistakes == MAX_ERRORS_REPORTED;
}

/* The option's name if it belongs to `section`. */
static const char *name_in_section(const struct gg_option *option, const char *section)
{
    size_t length = strlen(section);
    bool within = strncmp(option->key, section, length) == 0 && option->key[length] == '.';
    return within ? option->key + length + 1 : NULL;
}

static void read_section(void *context, const char *kind, const char *name, unsigned line)
{
    struct reading *reading = context;
    snprintf(reading->section, sizeof reading->section, "%s", kind);
    bool known = strcmp(kind, "file") == 0;
    for (size_t i = 0; !known && reading->options[i]; i++)
        known = name_in_section(reading->options[i], kind);
    reading->passing_over = !known || *name;
    if (reading->passing_over)
        mistake(reading, line, "profiles have no section [%.60s%s%.60s]", kind, *name ? " " : "",
                name);
}

static void read_version(struct reading *reading, const char *key, const char *value, unsigned line)
{
    char *end;
    unsigned long version = strtoul(value, &end, 10);
    if (strcmp(key, "version") != 0) {
        mistake(reading, line, "[file] has no key '%.60s', only version", key);
    } else if (*end || *value == '-' || version == 0) {
        mistake(reading, line, "'%.60s' is not a version", value);
    } else if (version > GG_PROFILE_VERSION) {
        mistake(reading, line, "this profile is of version %lu, and needs a newer gpugauge",
                version);
        reading->given_up = true;
    }
}

static const struct gg_option *find_option(struct reading *reading, const char *key, unsigned line)
{
    char keys[400] = "";
    const struct gg_option *option;
    for (size_t i = 0; (option = reading->options[i]); i++) {
        const char *name = name_in_section(option, reading->section);
        if (!name)
            continue;
        if (strcmp(name, key) == 0)
            return option;
        gg_append(keys, sizeof keys, "%s%s", *keys ? ", " : "", name);
    }
    mistake(reading, line, "[%s] has no key '%.60s', only %s", reading->section, key, keys);
    return NULL;
}

static void read_entry(void *context, const char *key, const char *value, unsigned line)
{
    struct reading *reading = context;
    if (reading->passing_over || reading->given_up)
        return;
    if (!*reading->section) {
        mistake(reading, line, "'%.60s' stands before any [section]", key);
        return;
    }
    if (strcmp(reading->section, "file") == 0) {
        read_version(reading, key, value, line);
        return;
    }
    const struct gg_option *option = find_option(reading, key, line);
    if (!option)
        return;
    const struct gg_settings so_far = {{&reading->scope}};
    if (reading->scope.count == MAX_ENTRIES) {
        mistake(reading, line, "a profile holds at most %d settings", MAX_ENTRIES);
        reading->given_up = true;
    } else if (!option->repeats && gg_settings_text(&so_far, option->key, NULL)) {
        mistake(reading, line, "%s is set a second time", key);
    } else if ((option->check && option->check(value, reading->catalog) < 0) ||
               gg_settings_scope_add(&reading->scope, option, value) < 0) {
        mistake(reading, line, "%s: %s", key, gpugauge_last_error());
    }
}

static void read_problem(void *context, const char *cause, unsigned line)
{
    mistake(context, line, "%s", cause);
}

static void read_file(struct gg_profile *profile, const struct gg_option *const *options,
                      const struct gg_settings *flags)
{
    static const struct gg_ini_handler handler = {read_section, read_entry, read_problem};
    struct reading reading = {
        .profile = profile, .options = options, .catalog = gg_settings_create_catalog(flags)};
    if (!reading.catalog || !gg_ini_read_file(profile->path, &handler, &reading)) {
        gg_message("%s", gpugauge_last_error());
        snprintf(profile->mistake, sizeof profile->mistake, "%s", gpugauge_last_error());
    }
    gpugauge_catalog_destroy(reading.catalog);
    if (*profile->mistake) {
        gg_message("%s is not used%s", profile->path,
                   profile->scope.count ? "; its last good settings stay" : "");
        gg_settings_scope_finish(&reading.scope);
        return;
    }
    gg_settings_scope_finish(&profile->scope);
    profile->scope = reading.scope;
}

bool gg_profile_refresh(struct gg_profile *profile, const struct gg_option *const *options,
                        const struct gg_settings *flags)
{
    struct stat now;
    if (stat(profile->path, &now) < 0)
        now = (struct stat){0};
    const struct stat *seen = &profile->seen;
    if (now.st_ino == seen->st_ino && now.st_size == seen->st_size &&
        now.st_ctim.tv_sec == seen->st_ctim.tv_sec && now.st_ctim.tv_nsec == seen->st_ctim.tv_nsec)
        return false;
    profile->seen = now;
    profile->mistake[0] = '\0';
    if (now.st_mode)
        read_file(profile, options, flags);
    else
        gg_settings_scope_finish(&profile->scope);
    return true;
}

static bool has_suffix(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, SUFFIX) == 0;
}

void gg_profile_init(struct gg_profile *profile, const char *name)
{
    *profile = (struct gg_profile){0};
    char relative[PATH_MAX];
    snprintf(relative, sizeof relative, "profiles/%s%s", name, has_suffix(name) ? "" : SUFFIX);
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
        if (!has_suffix(entry->d_name))
            continue;
        snprintf(path, sizeof path, "%.*s", (int)(strlen(entry->d_name) - strlen(SUFFIX)),
                 entry->d_name);
        if (gg_program_matches(program, path))
            gg_profile_init(profile, entry->d_name);
    }
    closedir(folder);
}

void gg_profile_finish(struct gg_profile *profile)
{
    gg_settings_scope_finish(&profile->scope);
}
