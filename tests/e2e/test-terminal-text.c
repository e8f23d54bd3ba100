/* Control characters from arguments, files and games never reach the terminal. */
#include "tests/support/rig.h"

/* ESC, DEL, U+009B and the raw byte 0x9B. */
#define HOSTILE "a\033b\177c\xc2\x9bq\x9bz"
#define SHOWN "a?b?c?q?z"
#define HOSTILE_JSON "a\\u001bb\\u007fc\\u009bq\\u0085z"

static void check_shows(const struct process *process, const char *expected)
{
    const char *text = test_format("%s%s", process->out, process->err);
    CHECK_CONTAINS(text, expected);
    CHECK_THAT(!strpbrk(text, "\033\177\x85\x9b"), "a control character is in: %s", text);
}

TEST(arguments_in_messages)
{
    check_shows(process_run("gpugauge '" HOSTILE "'"), "unknown command '" SHOWN "'");
    check_shows(process_run("gpugauge 'one\ngpugauge: two'"), "'one?gpugauge: two'");
}

TEST(a_logs_name_cells_and_description)
{
    test_write(HOSTILE, "frame,frame_ms,cpu_thread,limit,throttle_reasons\n"
                        "0,10," HOSTILE ",cpu,none\n1,10," HOSTILE ",cpu," HOSTILE "\n3,9,,,\n");
    test_write(HOSTILE ".json", "{\"format\": \"gpugauge-log\", \"version\": 2, "
                                "\"program\": \"" HOSTILE_JSON "\", \"translator\": \"" HOSTILE_JSON
                                "\", \"error\": \"" HOSTILE_JSON "\"}");
    const struct process *report = process_run("gpugauge report '" HOSTILE "'");
    check_shows(report, "(gpugauge log): " SHOWN ", " SHOWN ", ");
    CHECK_CONTAINS(report->err, "warning: " SHOWN ": the log ends early: " SHOWN "\n");
    check_shows(process_run("gpugauge report --json '" HOSTILE "'"),
                "a\\u001Bb\\u007Fc\\u009Bq\\u0085z");
}

TEST(a_metric_files_texts_and_problems)
{
    test_write("config/gpugauge/metrics/mine.ini",
               "[metric mine]\ndescription = " HOSTILE "\nformula = 1\n"
               "[set own]\ndescription = set " HOSTILE "\nmetrics = mine\n");
    const struct process *list = process_run("gpugauge metrics list");
    check_shows(list, "  " SHOWN "\n");
    CHECK_CONTAINS(list->out, " set " SHOWN "\n");
    test_write("bad.ini", "[metric other]\nformula = 1\n" HOSTILE " = 1\n");
    check_shows(process_run("gpugauge metrics check bad.ini"), SHOWN);
}

TEST(a_snapshots_facts)
{
    test_write("root/proc/cpuinfo", "processor\t: 0\nmodel name\t: " HOSTILE "\n");
    check_shows(process_run("mkdir root/sys && gpugauge probe --root root"), SHOWN);
}

TEST(a_games_name)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--no-trace --trigger 'frame_ms > 0'");
    struct client *game = rig_game(HOSTILE);
    rig_draw(game, 20);
    rig_wait_for(game, "games/0/program", "\"" SHOWN "\"");
    check_shows(process_run("gpugauge ctl list"), " " SHOWN " ");
    check_shows(rig_stop(monitor), SHOWN ": trigger");
}
