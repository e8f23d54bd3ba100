#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/ctl/answer.h"
#include "cli/ctl/experiment.h"
#include "monitor/modules/modules.h"
#include "monitor/server/control-client.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    if (word_count == 1 && strcmp(action, "experiment") == 0)
        return gg_ctl_experiment(selector, as_json);
    char *argument = join_argument(words, word_count);
    json_t *result = listing ? gg_control_list(selector, GG_CTL_TIMEOUT_MS)
                             : gg_control_act(selector, action, argument, GG_CTL_TIMEOUT_MS);
    free(argument);
    if (!result) {
        gg_message("%s", gpugauge_last_error());
        return EXIT_FAILURE;
    }
    int status = gg_ctl_print_answer(result, selector, listing, as_json);
    json_decref(result);
    return status;
}

const struct gg_command gg_command_ctl = {"ctl", "list and control the games being measured", run};
