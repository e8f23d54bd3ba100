/* `gpugauge run` with one more module, which writes each decoded marker to markers.csv. */
#include "cli/run/run.h"
#include "monitor/modules/markers/markers.h"
#include "monitor/modules/modules.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

static FILE *file;

static void write_marker(struct gg_game *game, void *state, const struct gg_marker *marker)
{
    static const char *const kinds[] = {"",        "task",    "span",  "frame",
                                        "instant", "counter", "thread"};
    (void)state;
    fprintf(file, "%s,%s,%s,%s,%" PRIu32 ",%" PRIu64 ",%" PRIu64 ",%.17g,%d,%d\n", game->program,
            kinds[marker->kind], marker->domain, marker->name, marker->thread, marker->begin_ns,
            marker->end_ns, marker->value, marker->scope, marker->unfinished);
}

static void write_frame(struct gg_game *game, void *state, const struct gg_frame *frame)
{
    (void)state;
    fprintf(file, "%s,row,,%" PRIu64 ",0,%" PRIu64 ",%" PRIu64 ",0,0,0\n", game->program,
            frame->number, frame->begin_ns, frame->end_ns);
}

static int prepare(struct gg_session *session)
{
    (void)session;
    file = fopen("markers.csv", "we");
    if (!file)
        return -1;
    fputs("program,kind,domain,name,thread,begin_ns,end_ns,value,scope,unfinished\n", file);
    return fflush(file);
}

static const struct gg_module spy = {
    .prepare = prepare, .marker = write_marker, .frame_timed = write_frame};

/* argv[1] is "run". */
int main(int argc, char **argv)
{
    g_autofree const struct gg_module **items =
        g_new(const struct gg_module *, gg_modules.count + 1);
    for (size_t i = 0; i < gg_modules.count; i++)
        items[i] = gg_modules.items[i];
    items[gg_modules.count] = &spy;
    return gg_run_with_modules(&(struct gg_module_list){items, gg_modules.count + 1}, argc - 1,
                               argv + 1);
}
