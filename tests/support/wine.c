#include "tests/support/wine.h"

#include "tests/support/process.h"

#include <stdlib.h>
#include <unistd.h>

/* No downloads of Mono or Gecko, no menu entries, and no debugger to wait for after a crash. */
#define DISABLED_MODULES "mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
#define STOP_WINE "wineserver -k; wineserver -w"
#define DXVK_FOLDER "/usr/lib/dxvk/wine64"

/* The program's tests share a Wine prefix, because making one takes many seconds. */
static char *prefix;

static void stop_wine(void *unused)
{
    (void)unused;
    process_run(STOP_WINE);
}

static void remove_prefix(void)
{
    test_remove_folder(prefix);
}

static void use_prefix(void)
{
    const bool is_new = !prefix;
    if (is_new) {
        prefix = test_make_temporary_folder();
        atexit(remove_prefix);
    }
    test_setenv("WINEPREFIX", prefix);
    test_setenv("TMPDIR", NULL); /* Debian's Wine 10 aborts in free() if this is set */
    test_defer(stop_wine, NULL);
    if (!is_new)
        return;
    /* Xvfb's RandR mode has a refresh rate of 0, which DXVK divides by. */
    REQUIRE(CHECK_EXIT(process_run("wine reg add 'HKCU\\Software\\Wine\\X11 Driver' "
                                   "/v UseXRandR /d N /f"),
                       0));
    process_run(STOP_WINE);
}

/* Debian names DXVK's libraries .dll.so, but they are ordinary DLLs. */
static void install_dxvk(void)
{
    if (access(DXVK_FOLDER, F_OK) != 0)
        test_skip("DXVK is not installed in " DXVK_FOLDER);
    REQUIRE(CHECK_EXIT(process_run("for name in d3d9 d3d11 dxgi; do "
                                   "cp " DXVK_FOLDER "/$name.dll.so $name.dll || exit; done"),
                       0));
    test_setenv("WINEDLLOVERRIDES", "d3d9,d3d11,dxgi=n;" DISABLED_MODULES);
    test_setenv("DXVK_LOG_LEVEL", "error");
}

void wine_prepare(void)
{
    test_setenv("HOME", test_defer(free, getcwd(NULL, 0)));
    test_setenv("WINEDLLOVERRIDES", DISABLED_MODULES);
    test_setenv("WINEDEBUG", "-all");
    use_prefix();
}

void wine_install(const char *program, enum wine_direct3d direct3d)
{
    require_program("wine");
    const char *built = test_build_path(test_format("tests/games/%s", program));
    if (access(built, R_OK) != 0)
        test_skip("%s is not built: it needs MinGW", program);
    REQUIRE(CHECK_EXIT(process_run("cp '%s' .", built), 0));
    wine_prepare();
    if (direct3d == WINE_DXVK)
        install_dxvk();
}

/* The server ends by itself after 30 idle seconds, should the test be killed. */
void wine_boot(void)
{
    REQUIRE(CHECK_EXIT(process_run("wineserver -p30 && wine cmd /c exit"), 0));
}
