#include "monitor/config/lists.h"

#include "common/base/text.h"

#include <fnmatch.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Launchers, overlays and compositors: they present frames, but are not games. */
static const char *const skipped_by_default[] = {
    /* Steam and its helpers */
    "steam, steamwebhelper, gldriverquery, vulkandriverquery, fossilize_replay",
    "gamescope, gamescope-wl, gamescopereaper, mangoapp",
    "vrcompositor, vrmonitor, vrwebhelper, monado-service",
    /* Wine's and Proton's own programs */
    "explorer.exe, wineboot.exe, winecfg.exe, rundll32.exe, iexplore.exe, tabtip.exe, xalia.exe",
    /* Stores */
    "heroic, lutris, Amazon Games UI.exe, Battle.net.exe, GalaxyClient.exe",
    "EpicGamesLauncher.exe, EpicWebHelper.exe, EOSOverlayRenderer-*.exe",
    "EADesktop.exe, EALauncher.exe, EACefSubProcess.exe, Link2EA.exe, IGOProxy.exe, IGOProxy64.exe",
    "Origin.exe, OriginThinSetupInternal.exe",
    "UbisoftConnect.exe, UbisoftGameLauncher.exe, upc.exe, UplayWebCore.exe",
    /* Publishers' launchers */
    "REDlauncher.exe, REDprelauncher.exe, SocialClubHelper.exe, BethesdaNetLauncher.exe",
    "LariLauncher.exe, Paradox Launcher.exe, RSI Launcher.exe, StarCitizen_Launcher.exe",
    "ffxivlauncher.exe, ffxivlauncher64.exe, LeagueClient.exe, LeagueClientUxRender.exe",
    /* Desktops */
    "Xorg, Xwayland, gnome-shell, kwin_x11, kwin_wayland, plasmashell, sway, Hyprland, weston",
};

/* GTK 4 draws every window with Vulkan, so its programs are recognised by the engine name. */
static const char toolkit_engine[] = "GTK";

bool gg_program_matches(const char *program, const char *pattern)
{
    char stem[GG_ITEM_SIZE];
    snprintf(stem, sizeof stem, "%s", program);
    char *dot = strrchr(stem, '.');
    if (dot && strcasecmp(dot, ".exe") == 0)
        *dot = '\0';
    return strcasecmp(pattern, program) == 0 || fnmatch(pattern, program, FNM_CASEFOLD) == 0 ||
           fnmatch(pattern, stem, FNM_CASEFOLD) == 0;
}

static bool matches_any(const char *program, const char *patterns)
{
    g_autofree char *copy = g_strdup(patterns);
    for (char *rest = copy, *pattern; (pattern = gg_next_item(&rest, ","));) {
        if (gg_program_matches(program, pattern))
            return true;
    }
    return false;
}

static bool is_listed(const struct gg_settings *settings, const char *key, const char *program,
                      bool *has_items)
{
    const char *patterns;
    for (size_t i = 0; (patterns = gg_settings_text_at(settings, key, i)); i++) {
        if (matches_any(program, patterns))
            return true;
        if (has_items && patterns[strspn(patterns, ", \t")])
            *has_items = true;
    }
    return false;
}

const char *gg_skip_reason(const struct gg_settings *settings, const struct gg_hello *hello)
{
    const char *program = hello->program;
    bool has_allow_list = false;
    if (is_listed(settings, "programs.skip", program, NULL))
        return "it is on the skip list";
    if (is_listed(settings, "programs.allow", program, &has_allow_list))
        return NULL;
    if (has_allow_list)
        return "it is not on the allow list";
    for (size_t i = 0; i < GG_COUNT(skipped_by_default); i++) {
        if (matches_any(program, skipped_by_default[i]))
            return "it is a launcher or desktop, unless --allow names it";
    }
    if (strcmp(hello->engine, toolkit_engine) == 0)
        return "it is a GTK application, unless --allow names it";
    return NULL;
}

const struct gg_option gg_skip_option = {"programs.skip", "skip", "NAME",
                                         "leave these programs alone (names or globs)",
                                         .repeats = true};
const struct gg_option gg_allow_option = {"programs.allow", "allow", "NAME",
                                          "serve only these programs", .repeats = true};
