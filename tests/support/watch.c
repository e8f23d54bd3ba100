#include "tests/support/watch.h"

#include "tests/support/table.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* The profile paints the HUD's background in this colour, which games hardly use. */
    MARK = 0x5a1e46,
    MIN_MARKED_PIXELS = 10000,
    MAX_POLLS = 240,
    LOOK_PERIOD_MS = 250,
};

static struct image *wait_for_hud(const struct watched *game, const struct process *run)
{
    for (int attempt = 0; attempt < MAX_POLLS; attempt++) {
        test_sleep_ms(LOOK_PERIOD_MS);
        struct image *screen = game->screenshot ? game->screenshot() : display_screenshot();
        if (image_count(screen, MARK, 2) >= MIN_MARKED_PIXELS)
            return screen;
    }
    test_abort(__FILE__, __LINE__, "%s never showed the HUD: %.2000s", game->command,
               test_read(run->err_path));
}

struct process *watch_game(struct watched game)
{
    test_write("config/gpugauge/profiles/default.ini",
               test_format("[hud]\nopacity = 1\n[colors]\nbackground = %06x\n", MARK));
    const char *wrapper = game.offline ? "unshare --map-current-user --net" : "";
    if (process_run("%s true", wrapper)->status)
        test_skip("the game cannot be kept off the network here");
    struct process *run = process_start("exec %s gpugauge run --overwrite --log run.csv -- %s",
                                        wrapper, game.command);
    wait_for_hud(&game, run);
    wait_for_text("run.csv", "\n40,");
    mkdir(test_build_path("screenshots"), 0777);
    image_save_png(wait_for_hud(&game, run),
                   test_build_path(test_format("screenshots/%s.png", game.picture)));
    process_signal(run, SIGTERM);
    process_wait(run);

    const struct table *log = table_read("run.csv");
    size_t timed = 0;
    for (size_t row = 1; row <= 40; row++) {
        CHECK(table_number(log, row, "frame_ms") > 0);
        timed += table_number(log, row, "gpu_span_ms") > 0;
    }
    CHECK_THAT(timed >= 30, "%s: only %zu of 40 frames have a GPU span", game.command, timed);
    CHECK_TEXT(json_string_value(test_json_at(test_json(test_read("run.csv.json")), "api")),
               game.api);
    return run;
}

void watch_prepare(const char *program)
{
    test_setenv("PATH", test_format("%s:/usr/games", getenv("PATH")));
    require_program(program);
    display_start_sized(1024, 768);
    const char *here = test_defer(free, getcwd(NULL, 0));
    test_setenv("HOME", here);
    test_setenv("XDG_RUNTIME_DIR", here);
    test_setenv("XDG_DATA_HOME", NULL);
    test_setenv("SDL_AUDIODRIVER", "dummy");
    test_setenv("ALSOFT_DRIVERS", "null");
}
