#include "monitor/launch/environment.h"

#include "common/base/text.h"
#include "common/protocol/protocol.h"
#include "common/tool/message.h"
#include "monitor/config/profile.h"
#include "monitor/launch/wrappers.h"
#include "monitor/modules/capture/options.h"

#include <errno.h>
#include <glib.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The dynamic loader expands $PLATFORM to each program's architecture. */
#ifdef __x86_64__
#define PRELOAD_FOLDER "lib/gpugauge/preload/$PLATFORM"
#else
#define PRELOAD_FOLDER "lib/gpugauge"
#endif
#define GL_HOOK "libgpugauge-gl.so"

/* LD_PRELOAD cannot hold a path with a space. If the installation's path has one, the hook is
 * preloaded by its file name and found through LD_LIBRARY_PATH. */
enum folder {
    ANY_FOLDER,
    WITHOUT_SPACE,
    WITH_SPACE
};

/* Paths are relative to the installation's prefix; the build tree has the same layout. */
static const struct variable {
    const char *name;
    const char *text;          /* the value, if `path` is NULL */
    const char *path;          /* the value, as a path under the prefix */
    const char *required_file; /* the variable is skipped if this file is missing */
    const char *purpose;
    const char *list_default; /* for a list, which we prepend to: its value when unset */
    enum folder folder;
    bool also_last; /* append too: Vulkan loaders take either the first or last duplicate layer */
} variables[] = {
    {GG_ENABLE_VARIABLE, .text = "1"},
    {"XDG_DATA_DIRS", .path = "share/gpugauge",
     .required_file = "lib/gpugauge/libgpugauge-vulkan.so", .purpose = "Vulkan programs",
     .list_default = "/usr/local/share:/usr/share", .also_last = true},
    {"LD_PRELOAD", .path = PRELOAD_FOLDER "/" GL_HOOK, .required_file = "lib/gpugauge/" GL_HOOK,
     .purpose = "OpenGL programs", .list_default = "", .folder = WITHOUT_SPACE},
    {"LD_PRELOAD", .text = GL_HOOK, .required_file = "lib/gpugauge/" GL_HOOK,
     .purpose = "OpenGL programs", .list_default = "", .folder = WITH_SPACE},
    {"LD_LIBRARY_PATH", .path = PRELOAD_FOLDER, .list_default = "", .folder = WITH_SPACE},
    /* Otherwise a program built with AddressSanitizer refuses to start with any preload. */
    {"ASAN_OPTIONS", .text = "verify_asan_link_order=0", .list_default = ""},
};

#define COLLECTOR "libgpugauge-itt.so"

/* Each variable names a single library, so another tool's value is kept. The last two are set only
 * if there is a 32-bit build. */
static const struct variable collectors[] = {
    {sizeof(void *) == 8 ? "INTEL_LIBITTNOTIFY64" : "INTEL_LIBITTNOTIFY32",
     .path = "lib/gpugauge/" COLLECTOR, .purpose = "ITT markers"},
    {sizeof(void *) == 8 ? "GPUGAUGE_MARKERS64" : "GPUGAUGE_MARKERS32",
     .path = "lib/gpugauge/" COLLECTOR},
    {"INTEL_LIBITTNOTIFY32", .path = "lib/gpugauge/32/" COLLECTOR},
    {"GPUGAUGE_MARKERS32", .path = "lib/gpugauge/32/" COLLECTOR},
};

/* The folder above bin/gpugauge. */
static bool find_installation(char prefix[PATH_MAX])
{
    if (!realpath("/proc/self/exe", prefix))
        return false;
    for (int level = 0; level < 2 && strrchr(prefix, '/'); level++)
        *strrchr(prefix, '/') = '\0';
    return true;
}

static bool applies_to_prefix(const struct variable *variable, const char *prefix)
{
    return !variable->folder ||
           variable->folder == (strchr(prefix, ' ') ? WITH_SPACE : WITHOUT_SPACE);
}

static bool is_usable(const struct variable *variable, const char *prefix)
{
    if (!applies_to_prefix(variable, prefix))
        return false;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", prefix,
             variable->required_file ? variable->required_file : "");
    if (variable->required_file && access(path, R_OK) < 0) {
        gg_message("%s cannot be measured: %s: %s", variable->purpose, path, strerror(errno));
        return false;
    }
    if (variable->list_default && strchr(prefix, ':')) {
        if (variable->purpose)
            gg_message("%s cannot be measured: %s cannot hold the colon in %s", variable->purpose,
                       variable->name, prefix);
        return false;
    }
    return true;
}

static bool starts_with_item(const char *list, const char *item)
{
    return gg_starts_with(list, item) && strchr(":", list[strlen(item)]);
}

static void format_our_value(const struct variable *variable, const char *prefix,
                             char our_value[2 * PATH_MAX])
{
    if (variable->path)
        snprintf(our_value, 2 * PATH_MAX, "%s/%s", prefix, variable->path);
    else
        snprintf(our_value, 2 * PATH_MAX, "%s", variable->text);
}

static void export_variable(const struct variable *variable, const char *prefix,
                            void (*set)(const char *name, const char *value))
{
    char our_value[2 * PATH_MAX];
    format_our_value(variable, prefix, our_value);
    const char *old_value = variable->list_default ? getenv(variable->name) : "";
    if (!old_value || !*old_value)
        old_value = variable->list_default ? variable->list_default : "";
    char *value;
    int length =
        starts_with_item(old_value, our_value)
            ? asprintf(&value, "%s", old_value)
            : asprintf(&value, "%s%s%s%s%s", our_value, *old_value ? ":" : "", old_value,
                       variable->also_last ? ":" : "", variable->also_last ? our_value : "");
    if (length >= 0) {
        set(variable->name, value);
        free(value);
    }
}

static void export_collector(const struct variable *variable, const char *prefix,
                             void (*set)(const char *name, const char *value))
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", prefix, variable->path);
    const char *other = getenv(variable->name);
    if (other && *other && strcmp(basename(other), COLLECTOR) != 0)
        gg_message(
            "%s names another collector, %s, which stays: those markers go to it and not to us",
            variable->name, other);
    else if (access(path, R_OK) == 0)
        set(variable->name, path);
    else if (variable->purpose)
        gg_message("%s cannot be collected: %s: %s", variable->purpose, path, strerror(errno));
}

/* DXVK takes one mode, so the user's own stays. vkd3d-proton takes a list. */
static void ask_translators_for_labels(void (*set)(const char *name, const char *value))
{
    const char *mode = getenv("DXVK_DEBUG"), *flags = getenv("VKD3D_CONFIG");
    if (!mode || !*mode)
        set("DXVK_DEBUG", "markers");
    if (flags && strstr(flags, "debug_utils"))
        return;
    g_autofree char *all = g_strjoin(",", "debug_utils", flags && *flags ? flags : NULL, NULL);
    set("VKD3D_CONFIG", all);
}

void gg_game_environment(const struct gg_settings *settings, const char *socket_name,
                         void (*set)(const char *name, const char *value))
{
    if (socket_name)
        set(GG_SOCKET_VARIABLE, socket_name);
    char prefix[PATH_MAX];
    if (!find_installation(prefix)) {
        gg_message("cannot find our hooks: /proc/self/exe: %s", strerror(errno));
        return;
    }
    for (size_t i = 0; i < GG_COUNT(variables); i++) {
        if (is_usable(&variables[i], prefix))
            export_variable(&variables[i], prefix, set);
    }
    if (gg_capture_wants_labels(settings))
        ask_translators_for_labels(set);
    if (!gg_settings_switch(settings, "markers.collect", true))
        return;
    for (size_t i = 0; i < GG_COUNT(collectors); i++)
        export_collector(&collectors[i], prefix, set);
}

static void set_variable(const char *name, const char *value)
{
    setenv(name, value, 1);
}

/* Steam's container has its own /usr, and mounts the host's under /run/host. It rewrites the paths
 * of preloads and layer manifests itself, but not those in the collectors' variables. */
static void move_collectors_into_container(void)
{
    for (size_t i = 0; i < GG_COUNT(collectors); i++) {
        const char *path = getenv(collectors[i].name);
        if (!path || !gg_starts_with(path, "/usr/") || strcmp(basename(path), COLLECTOR) != 0)
            continue;
        char moved[2 * PATH_MAX];
        snprintf(moved, sizeof moved, "/run/host%s", path);
        set_variable(collectors[i].name, moved);
    }
}

/* If gamescope has CAP_SYS_NICE, glibc removes the LD_* variables when it starts. This inserts a
 * shell between gamescope and the game that adds our entries back if they are missing. The result
 * is never freed, since exec follows. */
static char **restore_loader_variables(char **command, size_t game)
{
    static char script[1024], values[GG_COUNT(variables)][2 * PATH_MAX];
    char prefix[PATH_MAX],
        *inserted[4 + GG_COUNT(variables)] = {"/bin/sh", "-c", script, "gpugauge"};
    size_t inserted_count = 4, count = game;
    script[0] = '\0';
    if (!find_installation(prefix))
        return command;
    for (size_t i = 0; i < GG_COUNT(variables); i++) {
        const char *name = variables[i].name, *value = getenv(name);
        format_our_value(&variables[i], prefix, values[i]);
        if (!gg_starts_with(name, "LD_") || !value || !starts_with_item(value, values[i]))
            continue;
        inserted[inserted_count++] = values[i];
        gg_append(script, sizeof script,
                  "case $%s in *\"$1\"*) ;; *) export %s=\"$1${%s:+:$%s}\" ;; esac; shift; ", name,
                  name, name, name);
    }
    gg_append(script, sizeof script, "exec \"$@\"");

    while (command[count])
        count++;
    char **wrapped = calloc(count + inserted_count + 1, sizeof *wrapped);
    if (!wrapped)
        return command;
    memcpy(wrapped, command, game * sizeof *wrapped);
    memcpy(wrapped + game, inserted, inserted_count * sizeof *wrapped);
    memcpy(wrapped + game + inserted_count, command + game, (count - game) * sizeof *wrapped);
    return wrapped;
}

char **gg_prepare_command(const struct gg_settings *settings, const char *socket_name,
                          char **command)
{
    gg_game_environment(settings, socket_name, set_variable);
    /* Which profile applies is known only once a program connects. */
    if (gg_settings_text(settings, "override.name", NULL) || gg_profiles_have_section("override"))
        unsetenv(GG_NO_OVERRIDES_VARIABLE);
    else
        set_variable(GG_NO_OVERRIDES_VARIABLE, "1");
    if (gg_enters_steam_container(command))
        move_collectors_into_container();
    const size_t game = gg_find_gamescope_command(command);
    return game ? restore_loader_variables(command, game) : command;
}
