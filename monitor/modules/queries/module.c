/* Asks a game to run the GPU queries that its metrics need, and feeds the sampler the results. */
#include "common/protocol/counter-names.h"
#include "common/tool/message.h"
#include "monitor/game/pipeline.h"
#include "monitor/modules/capture/capture.h"
#include "monitor/modules/queries/counts.h"
#include "monitor/modules/queries/vulkan-link.h"

#include <stdlib.h>

enum {
    MAX_STORED_FRAMES = 2 * GG_ASSEMBLER_WINDOW
};

struct queries {
    struct gg_link *link;      /* from counting_link() */
    uint32_t enabled_features; /* the features enabled when the game created its device */
    uint64_t wanted;           /* a mask with a bit for each count */
    int slots[GG_COUNT_LIMIT];
    struct gg_frame_counts *frames;
    const char *reported_reasons[GG_QUERY_PROBLEMS + 4];
    bool reported_cost;
};

extern const struct gg_module gg_queries_module;

static uint64_t find_slots(const struct gpugauge_sampler *sampler, int *slots)
{
    uint64_t wanted = 0;
    for (size_t i = 0; i < GG_COUNT_LIMIT; i++) {
        slots[i] = gg_count_name(i) ? gpugauge_sampler_feed_slot(sampler, gg_count_name(i)) : -1;
        wanted |= (uint64_t)(slots[i] >= 0 && !gg_count_lack(i)) << i;
    }
    return wanted;
}

/* The game's metrics are created at its first frame, but the game must know which queries to run
 * before it creates its device. So resolve the metrics in a temporary sampler. */
static uint64_t predict_wanted_counters(struct gg_game *game)
{
    struct gg_game_metrics *metrics =
        gg_game_metrics_create(gg_settings_create_catalog(&game->settings));
    if (!metrics)
        return 0;
    GG_CALL_MODULES(game, request_metrics, metrics)
    struct gpugauge_machine *machine =
        gpugauge_machine_create(gg_settings_text(&game->settings, "root", NULL));
    struct gpugauge_sampler *sampler = gpugauge_sampler_create(machine, NULL, metrics->catalog);
    uint64_t wanted = 0;
    for (size_t i = 0; sampler && i < metrics->count; i++)
        gpugauge_sampler_add_metric(sampler, metrics->names[i]);
    if (sampler && gpugauge_sampler_set_process(sampler, GG_MAX(game->pid, 1)) == 0 &&
        gpugauge_sampler_prepare(sampler) == 0)
        wanted = find_slots(sampler, (int[GG_COUNT_LIMIT]){0});
    gpugauge_sampler_destroy(sampler);
    gpugauge_machine_destroy(machine);
    gg_game_metrics_destroy(metrics);
    return wanted;
}

static void adopt_link(struct gg_game *game, struct queries *queries, struct gg_link *link)
{
    if (!game->metrics)
        queries->wanted = predict_wanted_counters(game);
    queries->link = link;
    queries->enabled_features = gg_counts_features(queries->wanted);
    const bool for_captures = gg_capture_wants_counters(game);
    if ((queries->enabled_features & GG_FEATURE_COUNTERS) || for_captures)
        gg_counts_request(queries->wanted, for_captures, link->shared->counter_requests);
    if (queries->enabled_features && !queries->frames)
        queries->frames = calloc(MAX_STORED_FRAMES, sizeof *queries->frames);
}

/* The link that runs the queries, which is chosen before the first present. Under Zink the game has
 * both an OpenGL and a Vulkan link, and the OpenGL link is used. */
static struct gg_link *counting_link(const struct gg_game *game)
{
    for (struct gg_link *link = game->links; link; link = link->next) {
        if (link->hello.api == GG_API_OPENGL && (!game->presenter || game->presenter == link))
            return link;
    }
    return gg_vulkan_link(game);
}

static uint32_t features(const struct gg_game *game, const void *state)
{
    const struct queries *queries = state;
    struct gg_link *link = counting_link(game);
    if (link && link != queries->link)
        adopt_link(link->game, gg_module_state(game, &gg_queries_module), link);
    return gg_counts_features(queries->wanted) & queries->enabled_features;
}

static void metrics_started(struct gg_game *game, void *state)
{
    struct queries *queries = state;
    queries->wanted = find_slots(game->metrics->sampler, queries->slots);
}

static struct gg_frame_counts *counts_of(const struct queries *queries, uint32_t frame)
{
    struct gg_frame_counts *counts = &queries->frames[frame % MAX_STORED_FRAMES];
    if (counts->frame != frame)
        *counts = (struct gg_frame_counts){.frame = frame};
    return counts;
}

static void on_event(struct gg_game *game, void *state, struct gg_link *link,
                     const struct gg_event *event)
{
    (void)game;
    const struct queries *queries = state;
    if (link == queries->link && queries->frames &&
        (event->type == GG_EVENT_PRESENT || event->type == GG_EVENT_COUNTS))
        gg_frame_counts_add(counts_of(queries, event->frame), event);
}

static struct gg_absence_reason
check_count(const struct gg_game *game, const struct queries *queries, uint32_t frame, size_t count)
{
    const bool opengl = game->presenter->hello.api == GG_API_OPENGL;
    if (game->presenter != queries->link || (opengl && count >= GG_STATISTIC_COUNT))
        return (struct gg_absence_reason){GPUGAUGE_UNSUPPORTED, "only Vulkan games have it"};
    if (gg_count_lack(count))
        return (struct gg_absence_reason){GPUGAUGE_UNSUPPORTED, gg_count_lack(count)};
    if (!queries->frames || !(queries->enabled_features & gg_counts_features(UINT64_C(1) << count)))
        return (struct gg_absence_reason){GPUGAUGE_NOT_SAMPLED,
                                          "it must be chosen before the game starts"};
    return gg_frame_counts_check(counts_of(queries, frame), count);
}

/* Reports each permanent reason for missing counts once. Also warns once that performance counters
 * slow the game. */
static void report_absence(struct gg_game *game, struct queries *queries, size_t count,
                           struct gg_absence_reason absence)
{
    const bool block = count >= GG_STATISTIC_COUNT;
    if (block && !absence.status && !queries->reported_cost) {
        queries->reported_cost = true;
        gg_game_notify(game, "counting slows the game");
        gg_message("%s: %s", game->program, GG_BLOCK_NOTE);
    }
    if (!absence.status || absence.status == GPUGAUGE_GAP)
        return;
    for (size_t i = 0;
         i < GG_COUNT(queries->reported_reasons) && queries->reported_reasons[i] != absence.reason;
         i++) {
        if (!queries->reported_reasons[i]) {
            queries->reported_reasons[i] = absence.reason;
            gg_message("%s has frames without %s: %s", game->program,
                       block ? gg_count_name(count) : "pipeline statistics", absence.reason);
            return;
        }
    }
}

/* A frame's counts include those of the presents that were merged into it. */
static struct gg_absence_reason sum_count(const struct gg_game *game, const struct queries *queries,
                                          const struct gg_frame *frame, size_t count, double *sum)
{
    struct gg_absence_reason absence = {0};
    *sum = 0;
    if (frame->merged_before >= MAX_STORED_FRAMES - GG_ASSEMBLER_WINDOW)
        return (struct gg_absence_reason){GPUGAUGE_GAP, "other windows presented too often"};
    for (uint32_t age = 0; age <= frame->merged_before && !absence.status; age++) {
        absence = check_count(game, queries, frame->link_frame - age, count);
        if (!absence.status)
            *sum += counts_of(queries, frame->link_frame - age)->sums[count];
    }
    return absence;
}

static void feed(struct gg_game *game, void *state, const struct gg_frame *frame)
{
    struct queries *queries = state;
    struct gpugauge_sampler *sampler = game->metrics->sampler;
    for (size_t i = 0; i < GG_COUNT_LIMIT; i++) {
        if (queries->slots[i] < 0)
            continue;
        double sum;
        const struct gg_absence_reason absence = sum_count(game, queries, frame, i, &sum);
        report_absence(game, queries, i, absence);
        if (absence.status)
            gpugauge_sampler_feed_absence(sampler, queries->slots[i], absence.status,
                                          absence.reason);
        else
            gpugauge_sampler_feed_number(sampler, queries->slots[i], sum);
    }
}

static void detach(struct gg_game *game, void *state)
{
    (void)game;
    free(((struct queries *)state)->frames);
}

const struct gg_module gg_queries_module = {
    .state_size = sizeof(struct queries),
    .features = features,
    .metrics_started = metrics_started,
    .event = on_event,
    .frame_timed = feed,
    .detach = detach,
};
