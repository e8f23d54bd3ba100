/* The command line of vk-game, which is described at the top of vk-game.c. */
#pragma once

#include "tests/games/vk/window.h"

#define NEVER UINT32_MAX

struct options {
    struct window_settings window;
    unsigned frames;
    double frame_ms;
    unsigned stall_frame, stall_ms, heavy_frame, load_rounds, kill_frame, asset_frame;
    uint32_t api_version;
    unsigned submits, swapchains, threads, thread_rounds, recreations, throwaways, forks, execs;
    unsigned reopen_period, linger_ms;
    const char *command, *engine, *uses;
    VkExtent2D sizes[32];
    unsigned size_count;
    unsigned chained, side_family, present_families[2], metered_batch, out_of_band_type;
    bool device_group, surface_info, submit2, queries, timeline, no_cleanup;
    bool presents_apart;
};

struct options options_parse(int argc, char **argv);
