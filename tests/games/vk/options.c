#include "tests/games/vk/options.h"

#include <stdio.h>
#include <string.h>

/* `format` ends in %n, and has at most two values before that. */
static bool scan(const char *text, const char *format, void *first, void *second)
{
    int length = -1;
    if (second)
        sscanf(text, format, first, second, &length);
    else
        sscanf(text, format, first, &length);
    return length >= 0 && text[length] == '\0';
}

static bool parse_sizes(struct options *options, char *list)
{
    while (list && options->size_count < GG_COUNT(options->sizes)) {
        VkExtent2D *size = &options->sizes[options->size_count++];
        if (!scan(strsep(&list, ","), "%ux%u%n", &size->width, &size->height))
            return false;
    }
    return !list;
}

static bool parse_value(struct options *options, const char *name, char *value)
{
    const struct {
        const char *name, *format;
        void *first, *second;
    } numbers[] = {
        {"--frames", "%u%n", &options->frames, NULL},
        {"--size", "%ux%u%n", &options->window.size.width, &options->window.size.height},
        {"--colour", "%6x%n", &options->window.colour, NULL},
        {"--colour-space", "%u%n", &options->window.colour_space, NULL},
        {"--frame-ms", "%lf%n", &options->frame_ms, NULL},
        {"--cpu-stall", "%u:%u%n", &options->stall_frame, &options->stall_ms},
        {"--gpu-heavy", "%u%n", &options->heavy_frame, NULL},
        {"--gpu-load", "%u%n", &options->load_rounds, NULL},
        {"--load-assets", "%u%n", &options->asset_frame, NULL},
        {"--submits", "%u%n", &options->submits, NULL},
        {"--kill-at", "%u%n", &options->kill_frame, NULL},
        {"--linger", "%u%n", &options->linger_ms, NULL},
        {"--threads", "%u:%u%n", &options->threads, &options->thread_rounds},
        {"--reopen", "%u%n", &options->reopen_period, NULL},
        {"--recreate", "%u%n", &options->recreations, NULL},
        {"--swapchains", "%u%n", &options->swapchains, NULL},
        {"--throwaway", "%u%n", &options->throwaways, NULL},
        {"--chain", "%u%n", &options->chained, NULL},
        {"--submit-on", "%u%n", &options->side_family, NULL},
        {"--present-on", "%u,%u%n", &options->present_families[0], &options->present_families[1]},
        {"--metered", "%u%n", &options->metered_batch, NULL},
        {"--out-of-band", "%u%n", &options->out_of_band_type, NULL},
        {"--fork", "%u%n", &options->forks, NULL},
    };
    for (size_t i = 0; i < GG_COUNT(numbers); i++) {
        if (strcmp(name, numbers[i].name) == 0)
            return scan(value, numbers[i].format, numbers[i].first, numbers[i].second);
    }
    if (strcmp(name, "--format") == 0) {
        options->window.srgb = strcmp(value, "srgb") == 0;
        options->window.ten_bits = strcmp(value, "10-bit") == 0;
        return options->window.srgb || options->window.ten_bits || strcmp(value, "unorm") == 0;
    }
    if (strcmp(name, "--engine") == 0) {
        options->engine = value;
        return true;
    }
    if (strcmp(name, "--uses") == 0) {
        options->uses = value;
        return true;
    }
    if (strcmp(name, "--exec") == 0) {
        const char *count = strsep(&value, ":");
        options->command = value ? value : "true";
        return scan(count, "%u%n", &options->execs, NULL);
    }
    unsigned minor;
    if (strcmp(name, "--api") == 0 && scan(value, "1.%u%n", &minor, NULL)) {
        options->api_version = VK_MAKE_API_VERSION(0, 1, minor, 0);
        return true;
    }
    return strcmp(name, "--resize") == 0 && parse_sizes(options, value);
}

static bool parse_switch(struct options *options, const char *name)
{
    const struct {
        const char *name;
        bool *value;
    } switches[] = {
        {"--submit2", &options->submit2},
        {"--transfer-only", &options->window.transfer_only},
        {"--reuse", &options->window.reuse},
        {"--present-apart", &options->presents_apart},
        {"--queries", &options->queries},
        {"--mailbox", &options->window.mailbox},
        {"--usage2", &options->window.usage2},
        {"--device-group", &options->device_group},
        {"--surface-info", &options->surface_info},
        {"--timeline", &options->timeline},
        {"--no-cleanup", &options->no_cleanup},
    };
    for (size_t i = 0; i < GG_COUNT(switches); i++) {
        if (strcmp(name, switches[i].name) == 0)
            return *switches[i].value = true;
    }
    return false;
}

struct options options_parse(int argc, char **argv)
{
    struct options options = {.window = {.size = {640, 480}, .colour = 0x336699},
                              .frames = 60,
                              .stall_frame = NEVER,
                              .heavy_frame = NEVER,
                              .kill_frame = NEVER,
                              .asset_frame = NEVER,
                              .out_of_band_type = NEVER,
                              .swapchains = 1};
    for (int i = 1; i < argc; i++) {
        const char *name = argv[i];
        if (!parse_switch(&options, name) && (++i == argc || !parse_value(&options, name, argv[i])))
            fail("bad option %s: see the top of tests/games/vk-game.c", name);
    }
    if (options.swapchains < 1 || options.swapchains > WINDOW_LIMIT)
        fail("--swapchains takes 1 to %d", WINDOW_LIMIT);
    return options;
}
