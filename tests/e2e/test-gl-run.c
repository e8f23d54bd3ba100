/* OpenGL programs under `gpugauge run`, and all the other programs that inherit the preload. */
#include "tests/support/display.h"
#include "tests/support/table.h"

#include <unistd.h>

static const struct table *log_of(const char *command)
{
    CHECK_EXIT(process_run("gpugauge run --overwrite --log run.csv -- %s", command), 0);
    return table_read("run.csv");
}

static const char *described(const char *path)
{
    return json_string_value(test_json_at(test_json(test_read("run.csv.json")), path));
}

static size_t row_of_most(const struct table *log, const char *column)
{
    size_t most = 5;
    for (size_t row = most; row < log->rows; row++) {
        if (table_number(log, row, column) > table_number(log, most, column))
            most = row;
    }
    return most;
}

TEST(every_way_to_a_swap_gives_one_row)
{
    static const char *const programs[] = {"gl-game", "gl-game-linked"};
    static const char *const ways[] = {"swap=symbol", "swap=looked-up", "egl=1 swap=symbol",
                                       "egl=1 swap=looked-up", "egl=1 swap=extended profile=es"};
    display_start();
    for (size_t i = 0; i < GG_COUNT(programs) * GG_COUNT(ways); i++) {
        const char *command = test_format("%s frames=12 %s", programs[i % 2], ways[i / 2]);
        const struct table *log = log_of(command);
        CHECK_THAT(log->rows == 12, "%s: %zu rows", command, log->rows);
        CHECK_THAT(table_number(log, 5, "gpu_span_ms") > 0, "%s has no span", command);
        CHECK_TEXT(described("api"), "OpenGL");
    }
}

TIMED_TEST(slow_frames_show_in_their_own_rows_and_busy_time_stays_unknown)
{
    display_start();
    const struct table *log = log_of("gl-game frames=30 frame_ms=10 busy=10 heavy=20 triangles=1");
    CHECK(table_number(log, 10, "cpu_busy_ms") >= 200);
    CHECK(table_number(log, 20, "gpu_span_ms") > 20);
    /* Neither sleep nor the wait for the heavy frame passes for work. */
    CHECK(table_number(log, 5, "cpu_busy_ms") < 5);
    CHECK_EQUAL(row_of_most(log, "cpu_busy_ms"), 10);
    for (size_t row = 0; row < log->rows; row++)
        CHECK_TEXT(table_text(log, row, "gpu_busy_ms"), "");
    CHECK_TEXT(table_text(log, 10, "limit"), "cpu");
    CHECK_CONTAINS(test_read("run.csv.json"), "only a span in OpenGL");
}

static void check_limit(const char *command, const char *limit)
{
    const struct table *log = log_of(test_format("%s frames=24", command));
    size_t count = 0;
    for (size_t row = 0; row < log->rows; row++)
        count += strcmp(table_text(log, row, "limit"), limit) == 0;
    CHECK_THAT(count > log->rows / 2, "%s: %s in %zu frames", command, limit, count);
}

TIMED_TEST(a_span_tells_a_loaded_gpu_from_a_sleeping_game)
{
    display_start();
    check_limit("gl-game triangles=5 flush=1 frame_ms=20", "wait");
    check_limit("gl-game triangles=20 width=800 height=600", "gpu");
}

TEST(the_busy_query_reaches_the_log)
{
    display_start();
    test_setenv("force_gl_renderer", "llvmpipe (radeonsi, navi21, ACO, DRM 3.61, 6.12.0)");
    const struct table *log = log_of("gl-game frames=60 frame_ms=20 triangles=5 settle=1 share=40");
    CHECK(table_number(log, 30, "gpu_busy_ms") > 0);
    CHECK_TEXT(table_text(log, 50, "gpu_busy_ms"), "");
}

TIMED_TEST(work_left_to_the_drivers_thread_is_not_our_cost)
{
    display_start();
    test_setenv("mesa_glthread", "true");
    CHECK_EXIT(process_run("gpugauge run --no-hud --log run.csv -- "
                           "gl-game frames=8 heavy=4 triangles=1 copy=1"),
               0);
    const struct table *log = table_read("run.csv");
    const double heavy_ms = table_number(log, 4, "frame_ms");
    const double cost_us = test_json_number(
        test_json_at(test_json(test_read("run.csv.json")), "cost/hooks_us_per_frame"));
    CHECK_THAT(cost_us > 0 && 8 * cost_us / 1000 < heavy_ms / 2,
               "%g us in each frame, beside a heavy one of %g ms", cost_us, heavy_ms);
}

TEST(without_timer_queries_there_is_no_span)
{
    display_start();
    test_setenv("MESA_GL_VERSION_OVERRIDE", "2.1");
    test_setenv("MESA_EXTENSION_OVERRIDE", "-GL_ARB_timer_query");
    const struct table *log = log_of("gl-game frames=10");
    CHECK(table_number(log, 5, "frame_ms") > 0);
    CHECK_TEXT(table_text(log, 5, "gpu_span_ms"), "");
    CHECK_CONTAINS(test_read("run.csv.json"), "no GPU timestamps");
}

static const struct table *statistics_of(const char *command)
{
    CHECK_EXIT(process_run("gpugauge run --overwrite --log run.csv --set statistics -- %s "
                           "frames=40 frame_ms=5 triangles=4 width=64 height=64",
                           command),
               0);
    return table_read("run.csv");
}

TEST(statistics_count_the_games_work_and_not_the_huds)
{
    display_start();
    const struct table *log = statistics_of("gl-game profile=core");
    for (size_t row = 1; row < 35; row++) {
        CHECK_EQUAL(table_number(log, row, "vertices"), 12);
        CHECK_EQUAL(table_number(log, row, "primitives"), 4);
        /* llvmpipe counts whole blocks along the edges of a clipped triangle. */
        CHECK_NEAR(table_number(log, row, "fragment_invocations"), 4 * 64 * 68, 4 * 64 * 4);
    }
    CHECK_TEXT(table_text(statistics_of("gl-game egl=1 profile=es"), 5, "vertices"), "");
}

TEST(statistics_give_way_to_the_games_own)
{
    display_start();
    const struct table *log = statistics_of("gl-game own_query=1");
    CHECK_EQUAL(table_number(log, 10, "vertices"), 12);
    CHECK_TEXT(table_text(log, 11, "vertices"), "");
    CHECK_EQUAL(table_number(log, 11, "primitives"), 4);
    CHECK_TEXT(table_text(statistics_of("gl-game-linked own_query=1"), 10, "vertices"), "");
}

TEST(statistics_are_whole_or_empty_if_the_game_rebinds_its_context)
{
    static const char *const ways[] = {"plain", "other", "thread egl=1"};
    display_start();
    for (size_t i = 0; i < GG_COUNT(ways); i++) {
        const struct table *log =
            statistics_of(test_format("gl-game rebind=7 release=%s", ways[i]));
        CHECK_EQUAL(table_number(log, 20, "vertices"), 8 * 12);
    }
    CHECK_TEXT(table_text(statistics_of("gl-game rebind=8 release=plain"), 20, "vertices"), "");
}

TEST(the_rows_are_the_main_windows)
{
    display_start();
    const struct table *log = log_of("gl-game frames=40 frame_ms=5 two=windows");
    CHECK_EQUAL(log->rows, 20);
    for (size_t row = 1; row < log->rows; row++)
        CHECK(table_number(log, row, "frame_ms") >= 10);
}

TEST(swaps_after_the_window_has_gone_cause_no_error)
{
    display_start();
    CHECK_EQUAL(log_of("gl-game frames=20 frame_ms=50 destroy=3")->rows, 20);
    CHECK_EQUAL(log_of("gl-game frames=8 destroy=3 grow=5")->rows, 8);
}

TEST(zink_gives_one_row_for_each_swap)
{
    display_start();
    test_setenv("GALLIUM_DRIVER", "zink");
    test_setenv("XDG_RUNTIME_DIR", getcwd(test_allocate(4096), 4096));
    if (process_run("gl-game frames=1")->status) {
        /* Newer Mesas choose it in the loader. */
        test_setenv("GALLIUM_DRIVER", NULL);
        test_setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink");
    }
    if (process_run("gl-game frames=1")->status)
        test_skip("this Mesa cannot run Zink on lavapipe");
    const struct table *log = log_of("gl-game frames=300 frame_ms=1 triangles=1");
    CHECK_EQUAL(log->rows, 300);
    CHECK_TEXT(described("api"), "OpenGL");
    CHECK_CONTAINS(test_read("run.csv.json"), "zink");
}

TEST(another_hook_works_before_and_after_ours)
{
    display_start();
    const char *rival = test_build_path("tests/games/gl-rival.so");
    const char *orders[] = {"$LD_PRELOAD:$0", "$0:$LD_PRELOAD"};
    for (size_t i = 0; i < 2 * GG_COUNT(orders); i++) {
        test_setenv("RIVAL_LOOKS_UP", i / 2 ? "1" : NULL);
        struct process *run = process_run("gpugauge run --overwrite --log run.csv -- sh -c "
                                          "'LD_PRELOAD=%s exec gl-game-linked frames=10' '%s'",
                                          orders[i % 2], rival);
        CHECK_EXIT(run, 0);
        CHECK_TEXT(run->out, "the rival saw 10 swaps\n");
        CHECK_EQUAL(table_read("run.csv")->rows, 10);
    }
}

TEST(the_users_preloads_are_kept_and_ours_is_added_once)
{
    struct process *run = process_run("LD_PRELOAD=libm.so.6 gpugauge run -- gpugauge run -- "
                                      "sh -c 'echo \"$LD_PRELOAD\"'");
    CHECK_TEXT(strrchr(run->out, '/'), "/libgpugauge-gl.so:libm.so.6\n");
    CHECK(strchr(run->out, ':') == strrchr(run->out, ':'));
}

static void check_same_as_bare(const char *program)
{
    const struct process *bare = process_run("'%s'", program);
    CHECK_EXIT(process_run("gpugauge run -- sh -c '\"$0\" >out 2>err' '%s'", program), 0);
    CHECK_TEXT(test_read("out"), bare->out);
    CHECK_TEXT(test_read("err"), "");
    CHECK_CONTAINS(bare->out, "glXSwapBuffers in default: absent, error");
}

TEST(a_child_that_never_draws_finds_all_as_without_us)
{
    check_same_as_bare(test_build_path("tests/games/gl-prober"));
}

TEST(so_does_a_32_bit_child)
{
    const char *prober = test_build_path("tests/games/32/gl-prober");
    if (access(prober, X_OK) < 0)
        test_skip("the compiler cannot build for 32 bits");
    check_same_as_bare(prober);
}

TEST(a_plug_in_finds_what_its_own_libraries_have)
{
    test_write("plug-in.c",
               "#define _GNU_SOURCE\n#include <dlfcn.h>\n"
               "int finds(void) { return !!dlsym(RTLD_DEFAULT, \"glBeginQuery\"); }\n");
    test_write("host.c",
               "#include <dlfcn.h>\nint main(void) {\n"
               "int (*finds)(void) = dlsym(dlopen(\"./plug-in.so\", RTLD_LAZY), \"finds\");\n"
               "return 6 + finds(); }\n");
    CHECK_EXIT(process_run("cc -shared -fPIC -o plug-in.so plug-in.c -Wl,--no-as-needed -lGL -ldl "
                           "&& cc -o host host.c -ldl && ./host"),
               7);
    CHECK_EXIT(process_run("gpugauge run -- ./host"), 7);
}

TEST(a_child_built_with_a_sanitizer_starts)
{
    test_write("child.c", "int main(void) { return 7; }\n");
    test_setenv("ASAN_OPTIONS", NULL);
    if (process_run("cc -fsanitize=address -o child child.c && ./child")->status != 7)
        test_skip("AddressSanitizer does not work here");
    CHECK_EXIT(process_run("gpugauge run -- ./child"), 7);
}

TEST(it_is_inert_without_a_monitor_or_when_disabled)
{
    display_start();
    struct process *game = process_run("LD_PRELOAD='%s' gl-game odd_state=1",
                                       test_build_path("lib/gpugauge/libgpugauge-gl.so"));
    CHECK_EXIT(game, 0);
    CHECK_TEXT(game->err, "");
    game = process_run("GPUGAUGE_DISABLE=1 gpugauge run -- gl-game");
    CHECK_EXIT(game, 0);
    CHECK(!strstr(game->err, "30 frames"));
}

TEST(an_installation_in_a_folder_with_a_space_works)
{
    display_start();
    CHECK_EXIT(process_run("mkdir -p 'my tools/lib' && cp -R '%s' '%s' 'my tools' && "
                           "cp -R '%s' 'my tools/lib'",
                           test_build_path("bin"), test_build_path("share"),
                           test_build_path("lib/gpugauge")),
               0);
    struct process *run = process_run("'my tools/bin/gpugauge' run --log run.csv -- gl-game");
    CHECK(!strstr(run->err, "ld.so"));
    CHECK_EQUAL(table_read("run.csv")->rows, 30);
}

TEST(the_hook_needs_only_libc_and_exports_only_hooks)
{
#ifdef __SANITIZE_ADDRESS__
    test_skip("a sanitized hook needs the sanitizers");
#endif
    const char *hook = test_build_path("lib/gpugauge/libgpugauge-gl.so");
    CHECK_TEXT(
        process_run("readelf -d '%s' | grep NEEDED | grep -Ev 'lib(c|dl|pthread).so'", hook)->out,
        "");
    CHECK_TEXT(process_run("nm -Dj --defined-only '%s' | grep -Ev '^e?gl[A-Z]'", hook)->out,
               "dlsym\n");
    /* A game's library may keep its pointers to extensions in variables of those names. */
    CHECK_TEXT(process_run("nm -Dj --defined-only '%s' | grep -E '(ARB|EXT|KHR|OML)$'", hook)->out,
               "glXGetProcAddressARB\n");
}

/* The loader stops a program whose preload needs a version that its glibc lacks. */
TEST(the_hook_needs_no_glibc_after_2_17)
{
#if defined __SANITIZE_ADDRESS__ || !defined __x86_64__
    test_skip("it holds for the plain x86-64 build");
#endif
    CHECK_TEXT(process_run("cd '%s' && objdump -p libgpugauge-gl.so 32/libgpugauge-gl.so | "
                           "grep -o 'GLIBC_.*' | sort -V | tail -n 1",
                           test_build_path("lib/gpugauge"))
                   ->out,
               "GLIBC_2.17\n");
}
