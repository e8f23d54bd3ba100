/* What a process is called, and which are left alone by name or engine. */
#include "tests/support/display.h"
#include "tests/support/rig.h"
#include "tests/support/wine.h"

#include <stdlib.h>
#include <unistd.h>

#define PROTON                                                                                     \
    "home/deck/.local/share/Steam/steamapps/common/Proton - Experimental/files/bin/wine64"

static void install_game(const char *path)
{
    test_write(path, "");
    REQUIRE(CHECK_EXIT(process_run("rm '%s' && cp '%s' '%s'", path,
                                   test_build_path("tests/games/renamed-game"), path),
                       0));
}

static const char *name_of(const char *command)
{
    const struct process *run =
        process_run("gpugauge run --allow nothing --wait 1ms -- env %s", command);
    const char *name = strstr(run->err, "leaving "), *end = strstr(run->err, " alone: ");
    if (!CHECK_EXIT(run, 0) || !name || !end)
        return run->err;
    name += strlen("leaving ");
    return test_format("%.*s", (int)(end - name), name);
}

static char *repeated(const char *text, size_t count)
{
    char *result = "";
    while (count--)
        result = test_format("%s%s", result, text);
    return result;
}

TEST(under_wine_it_is_the_windows_programs_name)
{
    static const char *const loaders[] = {"wine", "usr/lib/wine/wine64-preloader", PROTON};
    const char *const cases[][2] = {
        {"game.exe", "game.exe"},
        {"'C:\\game.exe' -nosplash --token=a/b 'c\\d.exe'", "game.exe"},
        {"'/home/me/My Games/My Game.EXE' '-save dir=/x/y z'", "My Game.EXE"},
        {test_format("'Z:%s\\Cyberpunk2077.exe' %s", repeated("\\a folder", 100),
                     repeated("-AUTH_PASSWORD=0123456789abcdef ", 10)),
         "Cyberpunk2077.exe"},
    };
    rig_isolate();
    for (size_t i = 0; i < GG_COUNT(loaders); i++) {
        install_game(loaders[i]);
        for (size_t k = 0; k < GG_COUNT(cases); k++)
            CHECK_TEXT(name_of(test_format("REWRITE=wine './%s' %s", loaders[i], cases[k][0])),
                       cases[k][1]);
    }
}

TEST(wines_mapped_program_outranks_its_command_line)
{
    static const char *const cases[][3] = {
        {"Hades.exe", "-token=secret", "Hades.exe"},
        {"Hades.exe", "-updater=C:/secret.exe", "Hades.exe"},
        {"Hades.exe", "'C:\\Program' 'Files\\Hades.exe'", "Hades.exe"},
        {"Hades.exe:icons.exe", "hades", "Hades.exe"},
        {"icons.exe:Hades.exe", "HADES.EXE", "Hades.exe"},
        {"game.dat", "game.dat -win", "game.dat"},
        {"game.dat", "-token=secret", "loader"},
    };
    rig_isolate();
    install_game("loader");
    CHECK_EXIT(process_run("touch ntdll.so Hades.exe icons.exe game.dat"), 0);
    for (size_t i = 0; i < GG_COUNT(cases); i++)
        CHECK_TEXT(name_of(test_format("REWRITE=wine MAP=ntdll.so:%s ./loader %s", cases[i][0],
                                       cases[i][1])),
                   cases[i][2]);
}

TEST(real_wine_gives_the_windows_programs_name)
{
    require_program("wine");
    require_program("x86_64-w64-mingw32-gcc");
    display_start();
    const char *path = test_format("%sMy Game 原.exe", repeated("a long folder/", 10));
    test_write(path, "");
    CHECK_EXIT(process_run("x86_64-w64-mingw32-gcc '%s' -o game.exe -lopengl32 -lgdi32 && "
                           "cp game.exe '%s'",
                           test_source_path("tests/games/wine-swapper.c"), path),
               0);
    test_setenv("LC_ALL", "C.UTF-8");
    wine_prepare();
    CHECK_TEXT(name_of("wine game.exe -nosplash --token=a/b"), "game.exe");
    CHECK_TEXT(name_of(test_format("wine '%s' 'C:\\x y'", path)), "My Game 原.exe");
    CHECK_TEXT(name_of("CHILD_COMMAND_LINE='-token=a/secret.exe -x' wine game.exe"), "game.exe");
}

TEST(a_native_program_is_never_named_by_an_argument)
{
    static const char *const cases[][2] = {
        {"'./a folder/My Game' --token=a/b", "My Game"},
        {"./link", "link"},
        {"MAP=assembly.exe ./link", "link"},
        {"bash -c 'exec -a bin/chosen ./link'", "chosen"},
        {"bash -c 'exec -a chosen ./link --token=secret'", "chosen"},
        {"bash -c 'exec -a \"game --token=a/secret\" ./link'", "My Game"},
        {"bash -c 'exec -a /proc/self/exe ./link'", "My Game"},
        {"REWRITE=title './a folder/My Game' --type=gpu --token=secret", "My Game"},
        {"REWRITE=title './a folder/My Game' --url=https://host/secret", "My Game"},
        {"REWRITE=title MAP=assembly.exe ./link '--run=C:\\secret.exe'", "My Game"},
        {"REWRITE=wine ./link secret", "My Game"},
        {"REWRITE=wine ./link secret -x", "My Game"},
    };
    rig_isolate();
    install_game("a folder/My Game");
    CHECK_EXIT(process_run("ln -s a*/My* link && touch assembly.exe"), 0);
    for (size_t i = 0; i < GG_COUNT(cases); i++)
        CHECK_TEXT(name_of(cases[i][0]), cases[i][1]);
}

TEST(a_long_name_is_cut_between_characters)
{
    const size_t room = sizeof((struct gg_hello){0}.program) - 1;
    rig_isolate();
    install_game("wine");
    for (size_t lead = 0; lead < 3; lead++) {
        const char *start = repeated("a", lead);
        CHECK_TEXT(name_of(test_format("REWRITE=wine ./wine %s%s.exe", start, repeated("原", 60))),
                   test_format("%s%s", start, repeated("原", (room - lead) / strlen("原"))));
    }
}

static const char *answers(const char *flags, const char *command)
{
    return process_run("gpugauge run %s -- env %s", flags, command)->out;
}

TEST(launchers_are_left_alone_unless_allowed)
{
    static const char *const launchers[] = {"REDprelauncher.exe", "SocialClubHelper.exe",
                                            "EALauncher.exe",     "Origin.exe",
                                            "TabTip.exe",         "Paradox Launcher.exe"};
    rig_isolate();
    install_game("wine");
    for (size_t i = 0; i < GG_COUNT(launchers); i++) {
        const char *command = test_format("REWRITE=wine ./wine 'C:\\%s'", launchers[i]);
        CHECK_TEXT(answers("", command), "refused\n");
        CHECK_TEXT(answers(test_format("--allow '%s'", launchers[i]), command), "served\n");
    }
    CHECK_TEXT(answers("", "REWRITE=wine ./wine Origins.exe"), "served\n");
}

TEST(gtk_is_left_alone_but_not_a_game_in_the_same_process)
{
    rig_isolate();
    CHECK_TEXT(answers("", "ENGINES=GTK:GTK renamed-game"), "refused\nrefused\n");
    CHECK_TEXT(answers("--allow renamed-game", "ENGINES=GTK renamed-game"), "served\n");
    CHECK_TEXT(answers("", "ENGINES=GTK:Unity renamed-game"), "refused\nserved\n");
    CHECK_TEXT(answers("--skip renamed-game", "ENGINES=GTK:Unity renamed-game"),
               "refused\nrefused\n");
}
