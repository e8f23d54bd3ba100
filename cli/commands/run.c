#include "cli/commands.h"
#include "cli/common.h"
#include "cli/session-flags.h"
#include "monitor/launch.h"

static const char synopsis[] =
    "usage: gpugauge run [OPTION...] -- COMMAND...\n\n"
    "Runs a command, and measures each of its processes that draws. The command's streams and\n"
    "exit status are passed on.\n";

static const struct gg_option options[] = {
    {"wait", "wait", "TIME", "how long a game may take to start after its launcher exits",
     .check = gg_check_duration},
};

static int run_session(struct gg_session *session, int argc, char **argv)
{
    if (!gg_read_session_flags(session, argc, argv, synopsis, options, GG_COUNT(options)))
        return GG_EXIT_USAGE;
    if (optind == argc) {
        gg_say("run: name a command, as in: gpugauge run -- vkcube");
        return GG_EXIT_USAGE;
    }
    return gg_session_start(session) ? gg_launch(session, argv + optind) : GG_EXIT_USAGE;
}

static int run(int argc, char **argv)
{
    struct gg_session session;
    gg_session_init(&session, "run");
    int status = run_session(&session, argc, argv);
    gg_session_finish(&session);
    return status;
}

const struct gg_command gg_command_run = {"run a game with the HUD, and log its frames", run};
