#include "cli/common/command.h"
#include "cli/common/live/live.h"
#include "cli/top/screen.h"
#include "cli/top/view.h"

#include <stdlib.h>
#include <unistd.h>

static const char synopsis[] =
    "usage: gpugauge top [OPTION...]\n"
    "\n"
    "Shows the attached games, every GPU with its processes, and the host, in the terminal.\n"
    "q quits; the arrows, Page Up and Page Down scroll.\n";

static void watch(struct gg_live *live)
{
    struct gg_view view = {0};
    do {
        if (gg_live_is_due(live))
            gg_view_update(&view, gg_live_snapshot(live));
        gg_view_draw(&view);
    } while (gg_live_wait(live, STDIN_FILENO, UINT64_MAX) && gg_screen_read_keys());
    gg_view_finish(&view);
}

static int run(int argc, char **argv)
{
    const struct gg_live_options options = gg_live_parse(synopsis, NULL, argc, argv);
    struct gg_live *live = gg_live_create(&options);
    bool opened = live && gg_screen_open();
    if (opened) {
        watch(live);
        gg_screen_close();
    }
    gg_live_destroy(live);
    return opened ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct gg_command gg_command_top = {"top", "a live view of GPUs, their processes and games",
                                          run};
