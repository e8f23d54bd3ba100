/* Implements include/gpugauge-markers.h. Its tasks have no domain. */
#include "hud/itt/recorder.h"

#include <gpugauge-markers.h>

static void begin(const char *name)
{
    gg_task_begin(GG_NAME_NONE, gg_name_intern(name));
}

static void end(void)
{
    gg_task_end(GG_NAME_NONE);
}

static void instant(const char *name)
{
    gg_record_instant(GG_NAME_NONE, gg_name_intern(name), GG_SCOPE_THREAD);
}

static void counter(const char *name, double value)
{
    gg_record_counter(GG_NAME_NONE, gg_name_intern(name), value);
}

static void thread(const char *name)
{
    if (name && *name)
        gg_record_thread_name(gg_name_intern(name));
}

static void frame(void)
{
    static _Atomic uint64_t previous_ns;
    const uint64_t now_ns = gg_clock_ns();
    gg_marked_frame_submit(gg_name_intern("frame"), atomic_exchange(&previous_ns, now_ns), now_ns);
}

GG_EXPORT struct gpugauge_mark_calls *gpugauge_mark_open_v1(void);
struct gpugauge_mark_calls *gpugauge_mark_open_v1(void)
{
    static struct gpugauge_mark_calls calls = {begin, end, instant, counter, thread, frame};
    return gg_recorder_open() ? &calls : NULL;
}
