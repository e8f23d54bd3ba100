/* Linked into gpugauge, it adds a part that writes each decoded marker to markers.csv. */
#include "monitor/game/module.h"
#include "monitor/modules/markers/markers.h"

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

/* The linker's --wrap puts these in the place of the list of parts. */
extern const struct gg_module *const __real_gg_modules[];
extern const size_t __real_gg_module_count;
const struct gg_module *__wrap_gg_modules[64];
size_t __wrap_gg_module_count;

__attribute__((constructor)) static void join_parts(void)
{
    for (; __wrap_gg_module_count < __real_gg_module_count; __wrap_gg_module_count++)
        __wrap_gg_modules[__wrap_gg_module_count] = __real_gg_modules[__wrap_gg_module_count];
    __wrap_gg_modules[__wrap_gg_module_count++] = &spy;
}
