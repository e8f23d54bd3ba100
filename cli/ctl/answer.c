#include "cli/ctl/answer.h"

#include "cli/common/common.h"
#include "common/base/number.h"
#include "common/tool/terminal.h"

#include <stdio.h>
#include <stdlib.h>

const char *gg_ctl_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "-";
}

long long gg_ctl_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void print_list(json_t *games)
{
    size_t index;
    json_t *game;
    bool has_overrides = false;
    json_array_foreach (games, index, game)
        has_overrides |= json_is_object(json_object_get(game, "override"));
    printf("%-8s %-20s %-8s %7s %9s  %-7s %-12s %sLOG\n", "PID", "PROGRAM", "API", "FPS", "FRAMES",
           "HUD", "SET", has_overrides ? "OVERRIDE        " : "");
    json_array_foreach (games, index, game) {
        json_t *fps =
            json_object_get(json_object_get(json_object_get(game, "metrics"), "fps"), "value");
        char rate[GG_NUMBER_SIZE] = "-";
        if (json_is_number(fps))
            snprintf(rate, sizeof rate, "%.1f", json_number_value(fps));
        gg_printf(stdout, "%-8lld %-*s %-8s %7s %9lld  %-7s %-12s ", gg_ctl_integer(game, "pid"),
                  gg_field_width(gg_ctl_text(game, "program"), 20), gg_ctl_text(game, "program"),
                  gg_ctl_text(game, "api"), rate, gg_ctl_integer(game, "frames"),
                  gg_ctl_text(game, "hud"), gg_ctl_text(game, "set"));
        if (has_overrides)
            gg_printf(stdout, "%-15s ", gg_ctl_text(json_object_get(game, "override"), "active"));
        gg_printf(stdout, "%s\n", gg_ctl_text(game, "log"));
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
            gg_message("%s (%lld): %s", gg_ctl_text(game, "program"), gg_ctl_integer(game, "pid"),
                       gg_ctl_text(game, "message"));
        else if (!quiet)
            gg_printf(stdout, "%s (%lld): %s\n", gg_ctl_text(game, "program"),
                      gg_ctl_integer(game, "pid"), gg_ctl_text(game, "message"));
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
        gg_message("process %lld: %s", gg_ctl_integer(monitor, "pid"),
                   gg_ctl_text(monitor, "error"));
        all_answered = false;
    }
    return all_answered;
}

int gg_ctl_print_answer(json_t *result, const char *selector, bool listing, bool as_json)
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
