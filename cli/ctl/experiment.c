#include "cli/ctl/experiment.h"

#include "cli/common/common.h"
#include "cli/ctl/answer.h"
#include "common/tool/signals.h"
#include "common/tool/terminal.h"
#include "monitor/modules/overrides/experiment.h"
#include "monitor/server/control-client.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RENEWAL_NS (200 * GG_MILLISECOND)
#define PID_SIZE 24

static json_t *first_game(const json_t *answer)
{
    return json_array_get(json_object_get(answer, "games"), 0);
}

static double number_of(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

/* Two games would disturb each other's times. Returns how many draw, and the pid of the last. */
static size_t find_drawing_games(const json_t *list, char pid[PID_SIZE])
{
    size_t index, count = 0;
    const json_t *game;
    json_array_foreach (json_object_get(list, "games"), index, game) {
        if (json_is_true(json_object_get(game, "drawing"))) {
            snprintf(pid, PID_SIZE, "%lld", gg_ctl_integer(game, "pid"));
            count++;
        }
    }
    return count;
}

static bool is_done(const json_t *answer)
{
    return json_is_true(json_object_get(first_game(answer), "done"));
}

static bool send_word(const char *pid, const char *word)
{
    json_t *answer = gg_control_act(pid, "experiment", word, GG_CTL_TIMEOUT_MS);
    const bool done = is_done(answer);
    json_decref(answer);
    return done;
}

static void print_row(const json_t *row, const char *name, double unchanged_ms)
{
    static const char *const times[] = {"frame_ms", "cpu_busy_ms", "gpu_busy_ms"};
    /* Fast games need a third decimal. */
    const int decimals = unchanged_ms < 2 ? 3 : 2;
    const double saved_ms = number_of(row, "saved_ms");
    gg_printf(stdout, "%-14s", name);
    for (size_t i = 0; i < GG_COUNT(times); i++) {
        if (isnan(number_of(row, times[i])))
            printf(" %8s", "-");
        else
            printf(" %8.*f", decimals, number_of(row, times[i]));
    }
    gg_printf(stdout, "  %-*s", isnan(saved_ms) ? 0 : 5, gg_ctl_text(row, "limit"));
    if (!isnan(saved_ms))
        printf(" %9.*f %9.*f %5ld%%", decimals, saved_ms, decimals, number_of(row, "noise_ms"),
               lround(100 * saved_ms / unchanged_ms));
    if (fabs(saved_ms) <= number_of(row, "noise_ms"))
        fputs("  within noise", stdout);
    if (number_of(row, "missed_pct") > 0)
        printf("  %.0f%% of draws missed", ceil(number_of(row, "missed_pct")));
    if (number_of(row, "spared_pct") > 0)
        printf("  %.0f%% of draws spared", ceil(number_of(row, "spared_pct")));
    putchar('\n');
}

static void print_experiment(const json_t *experiment)
{
    const json_t *unchanged = json_object_get(experiment, "unchanged"), *row;
    if (json_is_object(unchanged)) {
        const double unchanged_ms = number_of(unchanged, "frame_ms");
        puts("OVERRIDE       FRAME ms   CPU ms   GPU ms  LIMIT  SAVED ms  NOISE ms  SAVED");
        print_row(unchanged, "unchanged", unchanged_ms);
        size_t index;
        json_array_foreach (json_object_get(experiment, "overrides"), index, row)
            print_row(row, gg_ctl_text(row, "name"), unchanged_ms);
        putchar('\n');
    }
    gg_printf(stdout, "%s\n", gg_ctl_text(experiment, "conclusion"));
}

static int print_result(const char *pid, bool as_json)
{
    json_t *list = gg_control_list(pid, GG_CTL_TIMEOUT_MS);
    const json_t *experiment = json_object_get(first_game(list), "experiment");
    const bool has_result = json_is_false(json_object_get(experiment, "running"));
    if (list && as_json)
        gg_print_json(list);
    if (!has_result)
        gg_message("the game ended during the experiment, or its monitor stopped answering");
    else if (!as_json)
        print_experiment(experiment);
    const bool ran_through = json_is_object(json_object_get(experiment, "unchanged"));
    json_decref(list);
    return ran_through ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_experiment(const char *pid, int signals, bool as_json)
{
    json_t *answer = gg_control_act(pid, "experiment", GG_EXPERIMENT_LEASE, GG_CTL_TIMEOUT_MS);
    const bool started = is_done(answer);
    if (!answer)
        gg_message("%s", gpugauge_last_error());
    else if (!started)
        gg_ctl_print_answer(answer, pid, false, as_json);
    else if (!as_json)
        gg_message("trying each override on %s (%s); hold the camera still for about 10 s",
                   gg_ctl_text(first_game(answer), "program"), pid);
    json_decref(answer);
    if (!started)
        return EXIT_FAILURE;
    do {
        if (gg_signals_wait_for_stop(signals, -1, gpugauge_now_ns() + RENEWAL_NS))
            send_word(pid, "stop");
    } while (send_word(pid, GG_EXPERIMENT_RENEW));
    return print_result(pid, as_json);
}

int gg_ctl_experiment(const char *selector, bool as_json)
{
    const int signals = gg_signals_watch();
    json_t *list = signals < 0 ? NULL : gg_control_list(selector, GG_CTL_TIMEOUT_MS);
    char pid[PID_SIZE];
    const size_t count = find_drawing_games(list, pid);
    if (!list)
        gg_message("%s", gpugauge_last_error());
    else if (!first_game(list))
        gg_ctl_print_answer(list, selector, false, as_json);
    else if (count == 0)
        gg_message("no attached game is drawing");
    else if (count > 1)
        gg_message("%zu games are drawing; --game chooses one", count);
    json_decref(list);
    const int status = count == 1 ? run_experiment(pid, signals, as_json) : EXIT_FAILURE;
    if (signals >= 0)
        close(signals);
    return status;
}
