#include "monitor/game/game.h"

#include "common/base/error.h"
#include "common/tool/json.h"
#include "common/tool/message.h"
#include "monitor/config/lists.h"
#include "monitor/game/pipeline.h"
#include "monitor/game/stall.h"
#include "monitor/system/processes.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROFILE_PERIOD_NS (500 * GG_MILLISECOND)
#define MAX_LINKS 32

static void free_game(struct gg_game *game)
{
    for (struct gg_link *link; (link = game->links);) {
        game->links = link->next;
        gg_link_destroy(link);
    }
    for (size_t i = 0; game->module_states && i < game->session->modules->count; i++)
        free(game->module_states[i]);
    free(game->module_states);
    gg_frame_pipeline_destroy(game->pipeline);
    gg_threads_destroy(game->threads);
    gg_game_metrics_destroy(game->metrics);
    gpugauge_machine_destroy(game->machine);
    gg_profile_finish(&game->profile);
    gg_process_close(&game->process);
    free(game);
}

static int set_up(struct gg_game *game, const struct gg_hello *hello)
{
    gg_session_refresh(game->session);
    game->generation = game->session->generation;
    gg_profile_init_for_program(&game->profile, game->program);
    gg_session_refresh_profile(game->session, &game->profile);
    game->settings = game->session->settings;
    game->settings.scopes[GG_SCOPE_PROGRAM] = &game->profile.scope;
    const char *reason = gg_skip_reason(&game->settings, hello);
    if (reason)
        return gg_fail(ECANCELED, "%s", reason);

    game->pipeline = gg_frame_pipeline_create();
    game->module_states = calloc(game->session->modules->count, sizeof *game->module_states);
    game->threads = gg_threads_create(game->pid);
    if (!game->pipeline || !game->module_states || !game->threads)
        return gg_fail_memory();
    for (size_t i = 0; i < game->session->modules->count; i++) {
        game->module_states[i] = calloc(1, GG_MAX(game->session->modules->items[i]->state_size, 1));
        if (!game->module_states[i])
            return gg_fail_memory();
    }
    GG_CALL_MODULES(game, configure)
    return 0;
}

struct gg_game *gg_game_create(struct gg_session *session, int32_t pid,
                               const struct gg_hello *hello)
{
    struct gg_game *game = calloc(1, sizeof *game);
    if (!game) {
        gg_fail_memory();
        return NULL;
    }
    game->session = session;
    game->pid = pid;
    game->process = gg_process_open(pid);
    game->fate.wait_status = -1;
    snprintf(game->program, sizeof game->program, "%s", hello->program);
    if (set_up(game, hello) < 0) {
        int error = errno;
        free_game(game);
        errno = error;
        return NULL;
    }
    return game;
}

static void announce_stall(struct gg_game *game)
{
    struct gg_frame frame;
    if (!gg_stall_find(game, &frame))
        return;
    const struct gpugauge_value *values = gg_stall_read_values(game, &frame);
    GG_CALL_MODULES(game, stall, &frame, values)
}

void gg_game_destroy(struct gg_game *game)
{
    if (game->presenter)
        gg_game_close_link(game->presenter);
    for (struct gg_link *link = game->links; link; link = link->next)
        gg_game_close_link(link);
    gg_game_flush(game);
    announce_stall(game);
    game->ending = gg_ending_of(game);
    GG_CALL_MODULES(game, detach)
    free_game(game);
}

static uint32_t wanted_features(const struct gg_game *game)
{
    uint32_t features = 0;
    for (size_t i = 0; i < game->session->modules->count; i++) {
        const struct gg_module *module = game->session->modules->items[i];
        features |= module->features ? module->features(game, game->module_states[i]) : 0;
    }
    return features;
}

int gg_game_add_link(struct gg_game *game, struct gg_link *link)
{
    struct gg_link **end = &game->links;
    for (size_t count = 1; *end; end = &(*end)->next) {
        if (++count > MAX_LINKS)
            return gg_fail(EMLINK, "it has made %d links already", MAX_LINKS);
    }
    link->game = game;
    if (gg_frame_pipeline_add_link(link) < 0)
        return -1;
    *end = link;
    gg_link_answer(link, GG_LINK_ACCEPTED, wanted_features(game));
    return 0;
}

void gg_game_close_link(struct gg_link *link)
{
    if (link->closed)
        return;
    atomic_store(&link->shared->control.state, GG_LINK_CLOSED);
    gg_frame_pipeline_close_link(link);
    link->closed = true;
}

bool gg_game_is_over(const struct gg_game *game)
{
    for (const struct gg_link *link = game->links; link; link = link->next) {
        if (!link->closed)
            return gg_frame_pipeline_failed(game->pipeline);
    }
    return true;
}

static void reload_profiles(struct gg_game *game)
{
    gg_session_refresh(game->session);
    bool changed = gg_session_refresh_profile(game->session, &game->profile);
    if (!changed && game->generation == game->session->generation)
        return;
    game->generation = game->session->generation;
    GG_CALL_MODULES(game, configure)
    gg_game_invalidate_metrics(game);
    const char *reason = game->links ? gg_skip_reason(&game->settings, &game->links->hello) : NULL;
    if (!reason)
        return;
    gg_message("leaving %s alone from now on: %s", game->program, reason);
    for (struct gg_link *link = game->links; link; link = link->next)
        gg_game_close_link(link);
}

int gg_game_quit(struct gg_game *game)
{
    if (game->pid <= 0)
        return gg_fail(ESRCH, "it runs in a namespace that we cannot see into");
    const uint64_t now_ns = gpugauge_now_ns();
    if (gg_process_signal(&game->process, SIGTERM) < 0)
        return -1;
    if (!game->told_to_quit)
        game->told_to_quit_ns = now_ns;
    game->told_to_quit = game->session->quit_requested = true;
    gg_message("ending %s (pid %d)", game->program, game->pid);
    return 0;
}

static void kill_if_overdue(struct gg_game *game, uint64_t now_ns)
{
    if (!game->told_to_quit || game->killed || now_ns < game->told_to_quit_ns + GG_QUIT_TIMEOUT_NS)
        return;
    gg_message("killing %s, which did not quit", game->program);
    gg_process_signal(&game->process, SIGKILL);
    game->killed = true;
}

bool gg_game_tick(struct gg_game *game, uint64_t now_ns)
{
    kill_if_overdue(game, now_ns);
    if (now_ns - game->profile_checked_ns >= PROFILE_PERIOD_NS) {
        game->profile_checked_ns = now_ns;
        reload_profiles(game);
    }
    const bool is_urgent = gg_frame_pipeline_advance(game, now_ns);
    if (gg_frame_pipeline_failed(game->pipeline))
        return false;
    announce_stall(game);
    game->wants_early_tick = false;
    GG_CALL_MODULES(game, tick, now_ns)
    uint32_t features = wanted_features(game);
    for (struct gg_link *link = game->links; link; link = link->next)
        atomic_store_explicit(&link->shared->control.features, features, memory_order_relaxed);
    return game->wants_early_tick || is_urgent;
}

const struct gg_device *gg_game_device(const struct gg_game *game)
{
    if (game->presenter && game->presenter->has_device)
        return &game->presenter->device;
    for (const struct gg_link *link = game->links; link; link = link->next) {
        if (link->has_device)
            return &link->device;
    }
    return NULL;
}

const char *gg_game_translator(const struct gg_game *game)
{
    static const char *const names[] = {[GG_TRANSLATOR_DXVK] = "DXVK",
                                        [GG_TRANSLATOR_VKD3D] = "vkd3d",
                                        [GG_TRANSLATOR_WINED3D] = "WineD3D",
                                        [GG_TRANSLATOR_ZINK] = "Zink"};
    const struct gg_device *device = gg_game_device(game);
    const uint32_t translator = gg_threads_show_wined3d(game->threads) ? GG_TRANSLATOR_WINED3D
                                : device                               ? device->translator
                                                                       : GG_TRANSLATOR_NONE;
    return translator < GG_COUNT(names) ? names[translator] : NULL;
}

bool gg_game_has_spans_only(const struct gg_game *game)
{
    const struct gg_link *link = game->presenter;
    return link && link->device.flags & GG_DEVICE_SPANS_ONLY &&
           !(link->device.flags & GG_DEVICE_BUSY_QUERY) && !link->has_zink_batches;
}

static bool has_promised(const struct gg_link *link, uint32_t field)
{
    return link && gg_assembler_totals(link->assembler)->promised_fields & GG_FIELD_BIT(field);
}

uint32_t gg_game_display_source(const struct gg_game *game)
{
    if (!has_promised(game->presenter, GG_SCREEN_TIME))
        return GG_DISPLAY_NONE;
    uint32_t source = game->presenter->shared->status.display_source;
    for (const struct gg_link *link = game->links; link && !source; link = link->next) {
        if (link->device.translator == GG_TRANSLATOR_ZINK)
            source = link->shared->status.display_source;
    }
    return source;
}

static const char *missing_display_reason(const struct gg_link *link)
{
    if (!link || !link->has_device)
        return "the program only marks frames";
    if (!(link->shared->control.features & GG_FEATURE_DISPLAY))
        return "switched off by --no-display-times";
    return link->hello.api == GG_API_VULKAN
               ? "no present timing in this driver, window system and present mode; outside Mesa, "
                 "the game must time its own presents"
               : "no feedback on swaps from this driver and window system";
}

const char *gg_game_missing_reason(const struct gg_game *game, enum gg_field field)
{
    const struct gg_link *link = game->presenter;
    const bool has_device = link && link->has_device;
    if ((field == GG_FIELD_CPU_BUSY || gg_fields[field].origin == GG_FROM_PROC) &&
        !gg_threads_are_visible(game->threads))
        return "/proc does not show its threads";
    const bool needs_batches = field == GG_FIELD_GPU_BUSY || field == GG_FIELD_GPU_OVERLAP;
    if ((needs_batches || field == GG_FIELD_GPU_SPAN) &&
        !(has_device && link->device.flags & GG_DEVICE_TIMESTAMPS))
        return has_device ? "no GPU timestamps" : "the program only marks frames";
    if (needs_batches && gg_game_has_spans_only(game))
        return "only a span in OpenGL";
    if (gg_fields[field].origin == GG_FROM_SCREEN && !has_promised(link, GG_SCREEN_TIME))
        return missing_display_reason(link);
    if (gg_fields[field].origin == GG_SENT && !has_promised(link, field))
        return "not given by this graphics API or driver";
    return NULL;
}

struct gg_drops gg_game_drops(const struct gg_game *game)
{
    struct gg_drops drops = {.frames = game->lost_frames};
    for (const struct gg_link *link = game->links; link; link = link->next) {
        drops.events += atomic_load(&link->shared->status.events_dropped);
        drops.invalid_events += gg_assembler_totals(link->assembler)->invalid_events;
    }
    return drops;
}

bool gg_game_measures(const struct gg_game *game, const struct gg_frame *frame)
{
    return frame->begin_ns >= game->measured_from_ns &&
           (!game->measured_until_ns || frame->begin_ns < game->measured_until_ns);
}

void gg_game_notify(struct gg_game *game, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(game->notice, sizeof game->notice, format, arguments);
    va_end(arguments);
    game->notice_ns = gpugauge_now_ns();
}

int gg_game_run_action(struct gg_game *game, const char *name, const char *argument)
{
    if (!gg_find_action(game->session->modules, name))
        return -1;
    game->notice[0] = '\0';
    for (size_t i = 0; i < game->session->modules->count; i++) {
        for (size_t j = 0; j < game->session->modules->items[i]->action_count; j++) {
            const struct gg_action *action = &game->session->modules->items[i]->actions[j];
            if (strcmp(action->name, name) == 0 &&
                action->run(game, game->module_states[i], argument) < 0)
                return -1;
        }
    }
    return 0;
}

static json_t *describe_metrics(struct gg_game *game)
{
    json_t *metrics = json_object();
    const struct gpugauge_value *values = game->metrics ? gg_game_recent_values(game) : NULL;
    for (size_t i = 0; values && i < game->metrics->count; i++)
        json_object_set_new(metrics, game->metrics->names[i],
                            gg_json_reading(game->metrics->items[i], &values[i]));
    return metrics;
}

json_t *gg_game_describe(struct gg_game *game)
{
    gg_frame_pipeline_update_metrics(game);
    const struct gg_device *device = gg_game_device(game);
    const struct gpugauge_gpu *gpu = game->metrics ? game->metrics->gpu : NULL;
    json_t *entry = json_pack(
        "{s:i, s:o, s:o, s:o, s:o, s:o, s:I, s:I, s:b}", "pid", game->pid, "program",
        gg_json_text(game->program), "api",
        gg_json_text(gg_link_api_name(game->presenter ? game->presenter : game->links)), "device",
        gg_json_text(device ? device->name : NULL), "gpu",
        gg_json_text(gpu ? gpugauge_gpu_id(gpu) : NULL), "set",
        gg_json_text(*game->set ? game->set : NULL), "frames", (json_int_t)game->next_frame,
        "dropped_frames", (json_int_t)game->lost_frames, "drawing", game->presenter && !game->idle);
    json_object_set_new(entry, "translator", gg_json_text(gg_game_translator(game)));
    GG_CALL_MODULES(game, list, entry)
    json_object_set_new(entry, "metrics", describe_metrics(game));
    return entry;
}
