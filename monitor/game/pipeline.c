#include "monitor/game/pipeline.h"

#include "common/base/error.h"
#include "common/tool/message.h"
#include "monitor/causes/causes.h"
#include "monitor/causes/rules.h"
#include "monitor/causes/sensors.h"
#include "monitor/frames/limit.h"
#include "monitor/game/gpu-match.h"
#include "monitor/game/stall.h"
#include "monitor/system/processes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Must stay well below the number of frames in the sampler's history. */
#define QUEUE_CAPACITY 4000u
#define FLUSH_TIMEOUT_NS (200 * GG_MILLISECOND)
#define NEIGHBOUR_TIMEOUT_NS (500 * GG_MILLISECOND)
#define IDLE_AFTER_NS (2 * GG_SECOND)
#define RECENT_SPAN_NS (500 * GG_MILLISECOND)
#define RECENT_PERIOD_NS (250 * GG_MILLISECOND)
#define BUSY_HELD_SHARE 0.75
#define LAYERED_LAG_NS GG_SECOND
#define FIRST_PRESENT_TIMEOUT_NS (2 * GG_SECOND)

struct gg_frame_pipeline {
    bool metrics_stale;
    bool failed;
    bool in_frame_hook;
    uint64_t now_ns;
    uint64_t presented_ns;    /* when we last saw a present */
    uint64_t queued_until_ns; /* the end of the last frame that was queued */
    /* The latest span that finished frames cover without a gap. */
    uint64_t contiguous_begin_ns, contiguous_end_ns;
    uint64_t recent_read_ns;
    /* The presenter's latest successful present, when we first saw it, and the frame time before.
     */
    uint64_t shown_ns, shown_seen_ns, frame_time_ns;
    uint64_t outdated_until_ns; /* frames up to this one say nothing about the present moment */
    uint64_t marks_deferred_until_ns; /* 0 before the first marked frame */
    uint32_t presenting_thread;       /* of the latest present */
    enum gg_limit limit;              /* of the latest frame */
    struct gg_causes *causes;
    struct gg_usual_sensors usual_sensors;
    struct {
        int clock, throttle, evictions, moved;
    } sensors; /* indexes in game->metrics, or -1 */
    /* A ring buffer of the frames that wait for their samples. */
    size_t first, count;
    struct gg_frame queue[QUEUE_CAPACITY];
};

struct gg_frame_pipeline *gg_frame_pipeline_create(void)
{
    struct gg_frame_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline || !(pipeline->causes = gg_causes_create())) {
        free(pipeline);
        return NULL;
    }
    pipeline->metrics_stale = true;
    return pipeline;
}

void gg_frame_pipeline_destroy(struct gg_frame_pipeline *pipeline)
{
    if (pipeline)
        gg_causes_destroy(pipeline->causes);
    free(pipeline);
}

bool gg_frame_pipeline_failed(const struct gg_frame_pipeline *pipeline)
{
    return pipeline->failed;
}

static double reading(const struct gg_game_metrics *metrics, int index)
{
    return index >= 0 ? metrics->frame_values[index].number : NAN;
}

static void refine_cause(struct gg_game *game, struct gg_frame *frame)
{
    struct gg_frame_pipeline *pipeline = game->pipeline;
    const struct gg_game_metrics *metrics = game->metrics;
    for (size_t i = 0; i < pipeline->count && frame->stutter.rival; i++) {
        const struct gg_frame *next = &pipeline->queue[(pipeline->first + i) % QUEUE_CAPACITY];
        if (next->begin_ns >= frame->stutter.sampled_until_ns)
            break;
        gg_consider_neighbour(frame, next->frame_ms);
    }
    if (pipeline->queued_until_ns < frame->stutter.sampled_until_ns)
        gg_consider_neighbour(frame, INFINITY);
    struct gg_sensor_readings readings = {.clock_mhz = reading(metrics, pipeline->sensors.clock),
                                          .evictions_hz =
                                              reading(metrics, pipeline->sensors.evictions),
                                          .moved_mib_s = reading(metrics, pipeline->sensors.moved)};
    const double throttle = reading(metrics, pipeline->sensors.throttle);
    char reasons[GG_ITEM_SIZE];
    if (frame->stutter.cause && throttle > 0) {
        gpugauge_metric_format(metrics->items[pipeline->sensors.throttle], throttle, reasons,
                               sizeof reasons);
        readings.throttle_reasons = reasons;
    }
    gg_refine_cause(&pipeline->usual_sensors, &readings, frame);
}

/* Causes use the sensors that are read anyway, and AMD's evictions wherever VRAM is read. */
static void request_sensors(struct gg_frame_pipeline *pipeline, struct gg_game_metrics *metrics,
                            const struct gpugauge_gpu *gpu)
{
    if (gpu && strcmp(gpugauge_gpu_driver(gpu), "amdgpu") == 0 &&
        gg_game_metrics_find(metrics, "vram_used_mib") >= 0)
        gg_game_metrics_add_list(metrics, "amd_evictions_hz,amd_moved_mib_s");
    pipeline->sensors.clock = gg_game_metrics_find(metrics, "gpu_clock_mhz");
    pipeline->sensors.throttle = gg_game_metrics_find(metrics, "throttle_reasons");
    pipeline->sensors.evictions = gg_game_metrics_find(metrics, "amd_evictions_hz");
    pipeline->sensors.moved = gg_game_metrics_find(metrics, "amd_moved_mib_s");
}

static void finish_oldest(struct gg_game *game)
{
    struct gg_frame_pipeline *pipeline = game->pipeline;
    struct gg_frame frame = pipeline->queue[pipeline->first];
    pipeline->first = --pipeline->count ? (pipeline->first + 1) % QUEUE_CAPACITY : 0;
    if (frame.begin_ns != pipeline->contiguous_end_ns)
        pipeline->contiguous_begin_ns = frame.begin_ns;
    pipeline->contiguous_end_ns = frame.end_ns;

    struct gg_game_metrics *metrics = game->metrics;
    gpugauge_sampler_read(metrics->sampler, frame.begin_ns, frame.end_ns, metrics->frame_values);
    if (metrics->held_gpu_busy >= 0)
        frame.gpu_busy_ms = metrics->frame_values[metrics->held_gpu_busy].number;
    refine_cause(game, &frame);
    pipeline->in_frame_hook = true;
    GG_CALL_MODULES(game, frame, &frame, metrics->frame_values)
    pipeline->in_frame_hook = false;
}

/* A cause that has a rival also waits a little for the frames that can put it in doubt. */
static bool is_settled(const struct gg_frame_pipeline *pipeline, uint64_t settled_ns)
{
    const struct gg_frame *frame = &pipeline->queue[pipeline->first];
    const uint64_t needed_ns = frame->stutter.rival ? frame->stutter.sampled_until_ns : 0;
    return frame->end_ns <= settled_ns &&
           (pipeline->queued_until_ns >= needed_ns || settled_ns == UINT64_MAX ||
            pipeline->now_ns > needed_ns + NEIGHBOUR_TIMEOUT_NS);
}

static void finish_until(struct gg_game *game, uint64_t settled_ns)
{
    struct gg_frame_pipeline *pipeline = game->pipeline;
    while (pipeline->count && is_settled(pipeline, settled_ns))
        finish_oldest(game);
}

void gg_game_flush(struct gg_game *game)
{
    if (!game->pipeline->count || game->pipeline->in_frame_hook)
        return;
    gpugauge_sampler_flush(game->metrics->sampler, FLUSH_TIMEOUT_NS);
    finish_until(game, UINT64_MAX);
}

void gg_game_invalidate_metrics(struct gg_game *game)
{
    game->pipeline->metrics_stale = true;
}

static const struct gpugauge_gpu *choose_gpu(const struct gg_game *game)
{
    const char *name = gg_settings_text(&game->settings, "metrics.gpu", NULL);
    if (name)
        return gpugauge_machine_find_gpu(game->machine, name);
    const struct gg_device *device = gg_game_device(game);
    return device ? gg_match_gpu(game->machine, device) : NULL;
}

static int rebuild_metrics(struct gg_game *game)
{
    if (!game->machine)
        game->machine = gpugauge_machine_create(gg_settings_text(&game->settings, "root", NULL));
    struct gg_game_metrics *metrics =
        game->machine ? gg_game_metrics_create(gg_settings_create_catalog(&game->settings)) : NULL;
    if (!metrics)
        return -1;
    const struct gpugauge_gpu *gpu = choose_gpu(game);
    metrics->gpu = gpu;
    GG_CALL_MODULES(game, request_metrics, metrics)
    request_sensors(game->pipeline, metrics, gpu);
    if (gpu && gg_game_has_spans_only(game))
        gg_game_metrics_hold_gpu_busy(metrics);
    if (game->metrics && game->metrics->gpu == gpu &&
        gg_game_metrics_equal(game->metrics, metrics)) {
        gg_game_metrics_destroy(metrics);
        return 0;
    }
    /* The old sampler is destroyed first, because some counters serve one reader at a time. */
    gg_game_metrics_destroy(game->metrics);
    game->metrics = NULL;
    if (gg_game_metrics_start(metrics, game->machine, game->pid) < 0) {
        gg_game_metrics_destroy(metrics);
        return -1;
    }
    game->metrics = metrics;
    gpugauge_sampler_set_idle(metrics->sampler, game->idle);
    game->pipeline->contiguous_end_ns = 0;
    game->pipeline->recent_read_ns = 0;
    return 0;
}

void gg_frame_pipeline_update_metrics(struct gg_game *game)
{
    struct gg_frame_pipeline *pipeline = game->pipeline;
    if (!pipeline->metrics_stale || !game->presenter || pipeline->failed || pipeline->in_frame_hook)
        return;
    gg_game_flush(game);
    pipeline->metrics_stale = false;
    if (rebuild_metrics(game) < 0) {
        gg_message("cannot measure %s: %s", game->program, gpugauge_last_error());
        pipeline->failed = true;
        return;
    }
    GG_CALL_MODULES(game, metrics_started)
}

static bool has_rendering_link(const struct gg_game *game)
{
    for (const struct gg_link *link = game->links; link; link = link->next) {
        if (link->has_device && !link->closed && gg_assembler_totals(link->assembler)->presents)
            return true;
    }
    return false;
}

/* True if a graphics link has presented, even if that event is still in its ring. */
static bool has_presented(const struct gg_game *game)
{
    for (const struct gg_link *link = game->links; link; link = link->next) {
        if (link->hello.api != GG_API_MARKERS && link->shared->status.frames_presented)
            return true;
    }
    return false;
}

/* Only one link's presents count as frames, so that OpenGL on top of Vulkan is not counted twice. A
 * graphics link is preferred to a marker link. Otherwise a link takes over only after a whole frame
 * in which the current one did not present. Returns whether `link` is the presenter. */
static bool select_presenter(struct gg_game *game, struct gg_link *link,
                             const struct gg_frame *frame)
{
    if (!link->has_device && has_rendering_link(game))
        return false;
    struct gg_link *current = game->presenter;
    if (link == current)
        return true;
    bool has_priority = link->has_device && !current->has_device;
    uint64_t lag_ns = current->device.flags & GG_DEVICE_OVER_VULKAN ? LAYERED_LAG_NS : 0;
    bool current_is_silent =
        frame->frame_ms > 0 && frame->end_ns < game->pipeline->now_ns &&
        frame->begin_ns > gg_assembler_totals(current->assembler)->last_present_ns + lag_ns;
    if (frame->begin_ns < game->pipeline->queued_until_ns ||
        !(has_priority || current_is_silent || current->closed))
        return false;
    /* The current presenter's last frames must be delivered before the new one's first. */
    gg_assembler_deliver(current->assembler, UINT64_MAX);
    if (frame->begin_ns < game->pipeline->queued_until_ns)
        return false;
    game->presenter = link;
    gg_game_invalidate_metrics(game);
    return true;
}

static bool is_untimed_software_renderer(const struct gg_game *game)
{
    return gg_game_has_spans_only(game) && game->presenter->device.flags & GG_DEVICE_SOFTWARE;
}

/* The game's share of the GPU as the kernel accounts it, over the last half second; or NaN. */
static double held_gpu_share(struct gg_game *game)
{
    const struct gg_game_metrics *metrics = game->metrics;
    if (is_untimed_software_renderer(game))
        return gg_rasteriser_busy_share(gg_threads_rasteriser(game->threads));
    if (metrics->held_gpu_busy < 0)
        return NAN;
    return gg_game_recent_values(game)[metrics->held_gpu_load].number / 100;
}

static void set_cpu_time_and_limit(struct gg_game *game, const struct gg_frame_load *load,
                                   struct gg_frame *frame)
{
    if (!(frame->frame_ms > 0))
        return;
    /* The held load is an average over recent frames, so it does not apply to a spike. */
    const double held = held_gpu_share(game);
    const bool is_long = load->ratio_to_recent > GG_LONG_FRAME_RATIO;
    /* With no busy time and no load, the GPU may have worked through all of an OpenGL span.
     * Software rendering would show as CPU time. */
    const bool may_be_busy = isnan(frame->gpu_busy_ms) && isnan(held) &&
                             !is_untimed_software_renderer(game) &&
                             frame->gpu_span_ms > BUSY_HELD_SHARE * frame->frame_ms;
    const struct gg_frame_shares shares = {
        .gpu = fmax(load->gpu_occupied_ms / frame->frame_ms, is_long ? NAN : held),
        .gpu_is_lower_bound =
            load->gpu_partly_known || may_be_busy || (is_long && held > BUSY_HELD_SHARE),
        .cpu = gg_threads_measure(game->threads, load, frame, gpugauge_now_ns()),
        .ratio_to_recent = load->ratio_to_recent,
    };
    frame->limit = game->pipeline->limit = gg_limit_of(shares, game->pipeline->limit);
}

static void receive_frame(void *context, const struct gg_frame *received,
                          const struct gg_frame_load *load)
{
    struct gg_link *link = context;
    struct gg_game *game = link->game;
    struct gg_frame_pipeline *pipeline = game->pipeline;
    if (!select_presenter(game, link, received))
        return;
    gg_frame_pipeline_update_metrics(game);
    if (pipeline->failed)
        return;
    struct gg_frame frame = *received;
    frame.number = game->next_frame + frame.lost_before;
    game->next_frame = frame.number + 1;
    game->lost_frames += frame.lost_before;
    pipeline->queued_until_ns = frame.end_ns;
    pipeline->frame_time_ns = frame.end_ns - frame.begin_ns;
    game->several_windows |= gg_assembler_totals(link->assembler)->several_windows;
    set_cpu_time_and_limit(game, load, &frame);
    gg_causes_measure(pipeline->causes, game->threads, load, &frame);

    if (pipeline->count == QUEUE_CAPACITY)
        finish_oldest(game);
    pipeline->queue[(pipeline->first + pipeline->count++) % QUEUE_CAPACITY] = frame;
    pipeline->in_frame_hook = true;
    GG_CALL_MODULES(game, frame_timed, &frame)
    pipeline->in_frame_hook = false;
    const char *missing_reasons[GG_FIELD_COUNT];
    for (enum gg_field field = 0; field < GG_FIELD_COUNT; field++)
        missing_reasons[field] = gg_game_missing_reason(game, field);
    gg_game_metrics_feed(game->metrics, &frame, missing_reasons);
}

int gg_frame_pipeline_add_link(struct gg_link *link)
{
    link->assembler = gg_assembler_create(receive_frame, link);
    return link->assembler ? 0 : gg_fail_memory();
}

/* Zink's Vulkan batches give OpenGL its busy time, if both links' times are on CLOCK_MONOTONIC. */
static void connect_zink_links(struct gg_game *game)
{
    struct gg_link *opengl = NULL, *vulkan = NULL;
    for (struct gg_link *link = game->links; link; link = link->next) {
        if (link->device.translator == GG_TRANSLATOR_ZINK &&
            link->device.flags & GG_DEVICE_CALIBRATED)
            *(link->hello.api == GG_API_OPENGL ? &opengl : &vulkan) = link;
    }
    if (opengl && vulkan) {
        gg_assembler_use_zink_batches(opengl->assembler, vulkan->assembler);
        opengl->has_zink_batches = true;
    }
}

static void refresh_device(struct gg_link *link)
{
    if (gg_link_refresh_device(link)) {
        gg_assembler_set_device(link->assembler, link->device.flags);
        connect_zink_links(link->game);
        gg_game_invalidate_metrics(link->game);
    }
}

/* Prefers the OpenGL link under Zink. Zink presents to Vulkan from its own thread, so the game's
 * frames are the OpenGL swaps. */
static struct gg_link *first_presenter(struct gg_link *link)
{
    for (struct gg_link *other = link->game->links; other; other = other->next) {
        refresh_device(other);
        if (other->device.flags & GG_DEVICE_OVER_VULKAN)
            return other;
    }
    return link;
}

static void record_present(struct gg_link *link, uint64_t now_ns)
{
    struct gg_game *game = link->game;
    game->pipeline->presented_ns = now_ns;
    if (!game->presenter) {
        game->presenter = first_presenter(link);
        game->session->games_drawn++;
    }
}

/* A game may send frame markers before its first present. They stay unread for a while, so that
 * they do not become log rows if real presents follow. */
static bool should_defer_marked_frames(struct gg_link *link, uint64_t now_ns)
{
    struct gg_game *game = link->game;
    const uint32_t marked = link->shared->status.frames_presented;
    if (link->hello.api != GG_API_MARKERS || link->shared->control.state == GG_LINK_CLOSED)
        return false;
    if (!marked)
        return true;
    if (!game->pipeline->marks_deferred_until_ns) {
        bool may_draw = gg_process_has_graphics(game->pid);
        game->pipeline->marks_deferred_until_ns =
            now_ns + (may_draw ? FIRST_PRESENT_TIMEOUT_NS : 0);
        /* Without --gpu, starting the metrics now would wrongly report that there is no GPU. */
        if (gg_settings_text(&game->settings, "metrics.gpu", NULL))
            record_present(link, now_ns);
    }
    return now_ns < game->pipeline->marks_deferred_until_ns && marked < GG_EVENT_CAPACITY / 4 &&
           !has_presented(game);
}

static size_t drain(struct gg_link *link, uint64_t now_ns)
{
    struct gg_game *game = link->game;
    struct gg_event event;
    size_t taken = 0;
    if (should_defer_marked_frames(link, now_ns))
        return 0;
    refresh_device(link);
    for (; taken < GG_EVENT_CAPACITY && gg_link_take_event(link, &event); taken++) {
        if (link->hello.api == GG_API_MARKERS && has_presented(game))
            continue;
        if (event.type == GG_EVENT_PRESENT) {
            refresh_device(link);
            record_present(link, now_ns);
            if (link == game->presenter)
                game->pipeline->presenting_thread = event.thread;
        }
        if (!game->presenter || link == game->presenter)
            gg_causes_add_event(game->pipeline->causes, &event, link->device.flags);
        GG_CALL_MODULES(game, event, link, &event)
        gg_assembler_add(link->assembler, &event, now_ns);
    }
    return taken;
}

void gg_frame_pipeline_close_link(struct gg_link *link)
{
    struct gg_game *game = link->game;
    game->pipeline->now_ns = gpugauge_now_ns();
    /* The hooks stop sending once the link is closed. The bound guards against a hostile game. */
    for (size_t taken = 0; taken < 2 * GG_EVENT_CAPACITY; taken++) {
        taken += drain(link, gpugauge_now_ns());
        if (!gg_link_skip_hole(link))
            break;
    }
    gg_assembler_deliver(link->assembler, UINT64_MAX);
    uint32_t unreceived_frames = atomic_load(&link->shared->status.frames_presented) -
                                 gg_assembler_totals(link->assembler)->next_frame;
    if (link == game->presenter &&
        unreceived_frames <= atomic_load(&link->shared->status.events_dropped))
        game->lost_frames += unreceived_frames;
}

/* Returns true while an overdue frame's threads are being sampled closely. */
static bool update_threads(struct gg_game *game)
{
    struct gg_frame_pipeline *pipeline = game->pipeline;
    if (!game->presenter || !game->presenter->has_device || game->idle)
        return false;
    gg_threads_update(game->threads, pipeline->presenting_thread, gpugauge_now_ns());
    const bool watches_closely =
        gg_causes_sample(pipeline->causes, game->threads, gpugauge_now_ns());
    if (is_untimed_software_renderer(game))
        gg_rasteriser_sample(gg_threads_rasteriser(game->threads));
    const uint32_t *nominees = gg_threads_nominees(game->threads);
    for (size_t i = 0; i < GG_NOMINATED_THREADS; i++)
        atomic_store_explicit(&game->presenter->shared->control.threads[i], nominees[i],
                              memory_order_relaxed);
    return watches_closely;
}

/* Once a present is overdue, the last frames' rate must not pass for the current one. A slow game
 * gets longer, so that its values do not vanish between its frames. */
static void outdate_frames(struct gg_game *game, uint64_t now_ns)
{
    struct gg_frame_pipeline *pipeline = game->pipeline;
    const uint64_t shown_ns = gg_assembler_shown_ns(game->presenter->assembler);
    if (shown_ns != pipeline->shown_ns) {
        pipeline->shown_ns = shown_ns;
        pipeline->shown_seen_ns = now_ns;
    }
    const uint64_t due_ns =
        GG_MAX(RECENT_SPAN_NS, GG_MIN(2 * pipeline->frame_time_ns, GG_STALL_NS));
    if (now_ns > pipeline->shown_seen_ns + due_ns && pipeline->outdated_until_ns != shown_ns) {
        pipeline->outdated_until_ns = shown_ns;
        pipeline->recent_read_ns = 0;
    }
}

bool gg_game_frame_is_overdue(const struct gg_game *game)
{
    return game->pipeline->queued_until_ns <= game->pipeline->outdated_until_ns;
}

bool gg_frame_pipeline_advance(struct gg_game *game, uint64_t now_ns)
{
    struct gg_frame_pipeline *pipeline = game->pipeline;
    pipeline->now_ns = now_ns;
    /* The presenter is read first, so that select_presenter() sees its latest present. */
    struct gg_link *first = game->presenter;
    size_t max_events = first && !first->closed ? drain(first, gpugauge_now_ns()) : 0;
    for (struct gg_link *link = game->links; link; link = link->next) {
        size_t taken = link == first || link->closed ? 0 : drain(link, gpugauge_now_ns());
        max_events = GG_MAX(max_events, taken);
    }
    const bool watches_closely = update_threads(game);
    gg_frame_pipeline_update_metrics(game);
    for (struct gg_link *link = game->links; link; link = link->next)
        gg_assembler_deliver(link->assembler, gpugauge_now_ns());
    const bool wants_early_tick = max_events > GG_EVENT_CAPACITY / 8 || watches_closely;
    if (!game->presenter || !game->metrics)
        return wants_early_tick;
    if (pipeline->count)
        finish_until(game, gpugauge_sampler_settled_ns(game->metrics->sampler));
    outdate_frames(game, now_ns);
    bool idle = now_ns > pipeline->presented_ns + IDLE_AFTER_NS;
    if (idle != game->idle)
        gpugauge_sampler_set_idle(game->metrics->sampler, idle);
    game->idle = idle;
    return wants_early_tick;
}

const struct gpugauge_value *gg_game_recent_values(struct gg_game *game)
{
    struct gg_frame_pipeline *pipeline = game->pipeline;
    struct gg_game_metrics *metrics = game->metrics;
    uint64_t now_ns = gpugauge_now_ns();
    if (pipeline->recent_read_ns && now_ns - pipeline->recent_read_ns < RECENT_PERIOD_NS)
        return metrics->recent_values;
    bool has_frames = pipeline->contiguous_end_ns >
                      GG_MAX(pipeline->contiguous_begin_ns, pipeline->outdated_until_ns);
    /* Without frames, the span ends after the last one, so that the frame metrics are unknown. */
    uint64_t end_ns = has_frames ? pipeline->contiguous_end_ns
                                 : GG_MAX(now_ns - RECENT_SPAN_NS, pipeline->outdated_until_ns + 1);
    uint64_t begin_ns =
        GG_MAX(end_ns - RECENT_SPAN_NS, has_frames ? pipeline->contiguous_begin_ns : 0);
    gpugauge_sampler_read(metrics->sampler, begin_ns, end_ns, metrics->recent_values);
    pipeline->recent_read_ns = now_ns;
    return metrics->recent_values;
}
