#include "cli/common/command.h"
#include "cli/common/common.h"
#include "common/base/number.h"
#include "common/tool/terminal.h"
#include "monitor/modules/modules.h"
#include "monitor/server/control-client.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TIMEOUT_MS 5000

static const char synopsis[] =
    "usage: gpugauge ctl [OPTION...] ACTION\n\n"
    "Controls the games of this user's `run`s and `monitor`: all, or those of --game.\n";

static const struct gg_option game_option = {
    .flag = "game",
    .argument = "PID|NAME",
    .help = "only the games with this process id, name or glob"};

/* The help's list of actions. The caller frees it. */
static char *describe_actions(void)
{
    GString *text = g_string_new("Actions:\n");
    g_string_append_printf(text, "  %-32s %s\n", "list", "list the attached games");
    const struct gg_action *action;
    for (size_t i = 0; (action = gg_action_at(&gg_modules, i)); i++) {
        char form[80];
        snprintf(form, sizeof form, "%s %s", action->name,
                 action->argument ? action->argument : "");
        if (action->help)
            g_string_append_printf(text, "  %-32s %s\n", form, action->help);
    }
    return g_string_free(text, false);
}

static const char *text_of(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "-";
}

static long long integer_of(json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void print_list(json_t *games)
{
    printf("%-8s %-20s %-8s %7s %9s  %-7s %-12s %s\n", "PID", "PROGRAM", "API", "FPS", "FRAMES",
           "HUD", "SET", "LOG");
    size_t index;
    json_t *game;
    json_array_foreach (games, index, game) {
        json_t *fps =
            json_object_get(json_object_get(json_object_get(game, "metrics"), "fps"), "value");
        char rate[GG_NUMBER_SIZE] = "-";
        if (json_is_number(fps))
            snprintf(rate, sizeof rate, "%.1f", json_number_value(fps));
        gg_printf(stdout, "%-8lld %-*s %-8s %7s %9lld  %-7s %-12s %s\n", integer_of(game, "pid"),
                  gg_field_width(text_of(game, "program"), 20), text_of(game, "program"),
                  text_of(game, "api"), rate, integer_of(game, "frames"), text_of(game, "hud"),
                  text_of(game, "set"), text_of(game, "log"));
    }
}

/* True if the action succeeded for every game. */
static bool print_outcomes(json_t *games, bool quiet)
{
    bool all_done = true;
    size_t index;
    json_t *game;
    json_array_foreach (games, index, game) {
        bool done = json_is_true(json_object_get(game, "done"));
        all_done &= done;
        if (!done)
            gg_message("%s (%lld): %s", text_of(game, "program"), integer_of(game, "pid"),
                       text_of(game, "message"));
        else if (!quiet)
            gg_printf(stdout, "%s (%lld): %s\n", text_of(game, "program"), integer_of(game, "pid"),
                      text_of(game, "message"));
    }
    return all_done;
}

/* True if every monitor answered. */
static bool print_monitor_errors(json_t *monitors)
{
    bool all_answered = true;
    size_t index;
    json_t *monitor;
    json_array_foreach (monitors, index, monitor) {
        if (!json_is_string(json_object_get(monitor, "error")))
            continue;
        gg_message("process %lld: %s", integer_of(monitor, "pid"), text_of(monitor, "error"));
        all_answered = false;
    }
    return all_answered;
}

static int print_result(json_t *result, const char *selector, bool listing, bool as_json)
{
    json_t *monitors = json_object_get(result, "monitors");
    json_t *games = json_object_get(result, "games");
    bool succeeded = print_monitor_errors(monitors);
    if (as_json)
        gg_print_json(result);
    if (json_array_size(games) == 0) {
        if (json_array_size(monitors) == 0)
            gg_message("this user has no gpugauge run or gpugauge monitor running");
        else if (selector)
            gg_message("no attached game matches '%s'", selector);
        else if (succeeded)
            gg_message("no game is attached");
        succeeded &= listing;
    } else if (!listing) {
        succeeded &= print_outcomes(games, as_json);
    } else if (!as_json) {
        print_list(games);
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Joins the words after the action's name. The FILE of `log start FILE` is made absolute, because
 * the monitor has another working directory. */
static char *join_argument(char **words, int count)
{
    char *argument = NULL, folder[PATH_MAX];
    size_t size;
    FILE *text = open_memstream(&argument, &size);
    if (!text)
        return NULL;
    for (int i = 1; i < count; i++) {
        fputs(i > 1 ? " " : "", text);
        if (i == 2 && strcmp(words[0], "log") == 0 && *words[i] != '/' &&
            getcwd(folder, sizeof folder))
            fprintf(text, "%s/", folder);
        fputs(words[i], text);
    }
    fclose(text);
    return argument;
}

static int run(int argc, char **argv)
{
    const char *selector = NULL;
    bool as_json = false;
    const struct gg_flag flags[] = {
        {&game_option, .text = &selector},
        {&gg_json_option, .given = &as_json},
        {0},
    };
    g_autofree char *actions = describe_actions();
    char **words =
        gg_parse_flags(&(struct gg_usage){synopsis, flags, .notes = actions}, argc, argv);
    const int word_count = (int)g_strv_length(words);
    const char *action = word_count ? words[0] : "list";
    bool listing = strcmp(action, "list") == 0;
    if (listing ? word_count > 1 : !gg_find_action(&gg_modules, action)) {
        gg_message("ctl: %s",
                   listing ? "list takes no argument; --game chooses" : gpugauge_last_error());
        return GG_EXIT_USAGE;
    }
    char *argument = join_argument(words, word_count);
    json_t *result = listing ? gg_control_list(selector, TIMEOUT_MS)
                             : gg_control_act(selector, action, argument, TIMEOUT_MS);
    free(argument);
    if (!result) {
        gg_message("%s", gpugauge_last_error());
        return EXIT_FAILURE;
    }
    int status = print_result(result, selector, listing, as_json);
    json_decref(result);
    return status;
}

const struct gg_command gg_command_ctl = {"ctl", "list and control the games being measured", run};
