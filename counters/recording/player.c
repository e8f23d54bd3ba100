#include "counters/recording/player.h"

#include "common/base/error.h"
#include "counters/recording/recording.h"
#include "counters/sampler/internal.h"

#include <errno.h>
#include <stdlib.h>

struct gg_player {
    struct gg_io_interceptor interceptor; /* first, so that it can be cast to the player */
    char *path;
    struct gg_recording recording;
    bool *used; /* for each line */
    /* The current block, which replies are taken from: the lines from `first` up to `end`. */
    size_t first;
    size_t end;
    size_t cursor;
    bool may_repeat; /* a file's reply may be reused, since several sources read the same file */
    int64_t now_ns;
};

/* `mark` is the index of the line that begins the block. */
static void enter_block(struct gg_player *player, size_t mark)
{
    const struct gg_recording_line *lines = player->recording.lines;
    player->first = player->cursor = player->end = mark + 1;
    while (player->end < player->recording.count && lines[player->end].kind < GG_LINE_SECTION)
        player->used[player->end++] = false;
    if (lines[mark].kind == GG_LINE_COMMIT || lines[mark].kind == GG_LINE_ASLEEP)
        player->now_ns = GG_MAX(lines[mark].number, 0);
    player->may_repeat = lines[mark].kind == GG_LINE_SECTION;
}

/* Requests mostly come in the recorded order, so the search starts after the last match. */
static const struct gg_recording_line *take_line(struct gg_player *player, unsigned kind,
                                                 const char *key)
{
    const struct gg_recording_line *repeated = NULL;
    size_t count = player->end - player->first;
    for (size_t step = 0; step < count; step++) {
        size_t index = player->first + (player->cursor - player->first + step) % count;
        const struct gg_recording_line *line = &player->recording.lines[index];
        if (line->kind != kind || strcmp(line->key, key) != 0)
            continue;
        if (!player->used[index]) {
            player->used[index] = true;
            player->cursor = index + 1;
            return line;
        }
        repeated = line;
    }
    return player->may_repeat && kind < GG_IO_QUERY ? repeated : NULL;
}

static void replay_reply(struct gg_io_interceptor *interceptor, struct gg_io *io,
                         struct gg_io_reply *reply)
{
    (void)io;
    static const struct gg_recording_line unrecorded = {
        .number = -1, .error = ENODATA, .bytes = ""};
    struct gg_player *player = (struct gg_player *)interceptor;
    const struct gg_recording_line *line = take_line(player, reply->operation, reply->key);
    line = line ? line : &unrecorded;
    reply->result = line->number;
    reply->error = line->error;
    reply->bytes = line->bytes;
    reply->length = line->length;
    if (reply->operation == GG_IO_CLOCK)
        reply->result = player->now_ns = line->number < 0 ? player->now_ns : line->number;
}

struct gg_player *gg_player_create(const char *path)
{
    struct gg_player *player = calloc(1, sizeof *player);
    if (player && !gg_recording_init(&player->recording, path)) {
        gg_player_destroy(player);
        return NULL;
    }
    if (!player || !(player->path = strdup(path)) ||
        !(player->used = calloc(player->recording.count + 1, sizeof *player->used))) {
        gg_player_destroy(player);
        gg_fail_memory();
        return NULL;
    }
    player->interceptor.replay = replay_reply;
    gg_io_set_interceptor(&player->interceptor);
    return player;
}

void gg_player_destroy(struct gg_player *player)
{
    if (!player)
        return;
    gg_io_set_interceptor(NULL);
    gg_recording_finish(&player->recording);
    free(player->used);
    free(player->path);
    free(player);
}

bool gg_player_is_cut_off(const struct gg_player *player)
{
    return player->recording.is_cut_off;
}

bool gg_player_enter_section(struct gg_player *player, const char *what,
                             const struct gpugauge_gpu *gpu)
{
    char name[GG_SECTION_NAME_SIZE];
    gg_recording_section_name(name, what, gpu ? gpu->id : NULL);
    for (size_t i = 0; i < player->recording.count; i++) {
        const struct gg_recording_line *line = &player->recording.lines[i];
        if (line->kind == GG_LINE_SECTION && strcmp(line->key, name) == 0) {
            enter_block(player, i);
            return true;
        }
    }
    player->first = player->end;
    gg_fail(ENODATA, "%s %s %s%s%s", player->path,
            player->recording.is_cut_off ? "is cut off before the" : "does not hold the", what,
            gpu ? " of " : "", gpu ? gpu->id : "");
    return false;
}

struct gpugauge_machine *gg_player_create_machine(struct gg_player *player)
{
    if (!gg_player_enter_section(player, "machine", NULL))
        return NULL;
    return gpugauge_machine_create(take_line(player, GG_LINE_SETTING, "root") ? "a snapshot"
                                                                              : NULL);
}

bool gg_player_set_up_sampler(struct gg_player *player, struct gpugauge_sampler *sampler)
{
    if (!gg_player_enter_section(player, "samples", gg_sampler_get_setup(sampler).gpu))
        return false;
    const struct gg_recording_line *line;
    if ((line = take_line(player, GG_LINE_SETTING, "pid")))
        gpugauge_sampler_set_process(sampler, (int32_t)GG_MIN(line->number, INT32_MAX));
    if ((line = take_line(player, GG_LINE_SETTING, "history")))
        gpugauge_sampler_keep_history(sampler, (uint64_t)line->number);
    /* Whichever source a metric came from, its samples must be found. */
    while ((line = take_line(player, GG_LINE_SETTING, "metric")))
        gpugauge_sampler_demand_metric(sampler, line->bytes);
    return true;
}

int gg_player_start_sampler(struct gpugauge_sampler *sampler)
{
    return gg_sampler_start_without_threads(sampler);
}

static struct gg_runner *find_runner(const struct gpugauge_sampler *sampler, const char *name)
{
    struct gg_runner *runner;
    for (size_t i = 0; (runner = gg_sampler_runner_at(sampler, i)); i++) {
        if (runner->wanted && !runner->source.type->fed &&
            strcmp(runner->source.type->name, name) == 0)
            return runner;
    }
    return NULL;
}

/* Repeats the step that the source's thread took during the recording. */
static void play(struct gg_runner *runner, const struct gg_recording_line *mark)
{
    struct gg_source *source = &runner->source;
    if (mark->kind == GG_LINE_OPEN && !runner->opened)
        gg_runner_open(runner);
    else if (mark->kind == GG_LINE_SAMPLE && runner->opened)
        source->type->read(source);
    else if (mark->kind == GG_LINE_SUSPEND)
        gg_runner_suspend(runner);
    else if (mark->kind == GG_LINE_COMMIT || mark->kind == GG_LINE_ASLEEP)
        gg_runner_end_sample(runner, mark->kind == GG_LINE_ASLEEP ? &gg_asleep : NULL);
    runner->cost.period_ns = source->period_ns;
}

bool gg_player_next_row(struct gg_player *player, struct gpugauge_sampler *sampler,
                        uint64_t *begin_ns, uint64_t *end_ns)
{
    while (player->end < player->recording.count) {
        const struct gg_recording_line *mark = &player->recording.lines[player->end];
        if (mark->kind == GG_LINE_SECTION)
            break;
        enter_block(player, player->end);
        if (mark->kind == GG_LINE_ROW) {
            *begin_ns = strtoull(mark->key, NULL, 10);
            *end_ns = (uint64_t)mark->number;
            return true;
        }
        struct gg_runner *runner = find_runner(sampler, mark->key);
        if (runner)
            play(runner, mark);
    }
    return false;
}
