/* Runs the Windows programs of tests/games/truth/. A test program's tests share a prefix. */
#pragma once

enum wine_direct3d {
    WINE_BUILT_IN, /* WineD3D, and vkd3d for Direct3D 12 */
    WINE_DXVK,
};

/* Sets Wine's variables and makes its prefix. Start a display first. Wine is stopped when the test
 * ends. */
void wine_prepare(void);
/* Copies the program into the test's folder, then calls wine_prepare(). Skips the test if Wine,
 * MinGW or DXVK is missing. */
void wine_install(const char *program, enum wine_direct3d direct3d);
/* Starts Wine's services now, so that a test's many runs do not each wait for them. */
void wine_boot(void);
