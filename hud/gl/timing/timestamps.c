#include "hud/gl/timing/timestamps.h"

#include "common/base/macros.h"
#include "hud/common/frame.h"
#include "hud/gl/loader.h"

#define ROUNDING_TOLERANCE_NS GG_MICROSECOND

static void mark_queries_unhooked(struct gg_gl_timestamps *timestamps)
{
    timestamps->has_unhooked_queries = true;
    gg_gl_busy_stop();
}

/* A library that links to glBeginQuery bypasses our hooks, and may be loaded at any time. */
static bool game_queries_are_hooked(struct gg_gl_timestamps *timestamps)
{
    const uint64_t load_count = gg_loader_load_count();
    if (!timestamps->has_unhooked_queries &&
        (gg_hook_was_bypassed("glBeginQuery") ||
         (load_count != timestamps->load_count && gg_loader_is_imported("glBeginQuery"))))
        mark_queries_unhooked(timestamps);
    timestamps->load_count = load_count;
    return !timestamps->has_unhooked_queries;
}

static void create_busy_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    GLuint names[GG_GL_SPAN_COUNT];
    gg_gl_generate_names(gl, gl->GenQueries, gl->DeleteQueries, GG_GL_SPAN_COUNT, names);
    for (size_t i = 0; i < GG_GL_SPAN_COUNT; i++)
        timestamps->spans[i].busy.queries[0] = names[i];
}

/* OpenGL reads only the GPU's clock, so we take the middle of the call as the CPU's time. */
static bool read_clocks(const void *context, struct gg_gpu_clock_reading *reading)
{
    const struct gg_gl *gl = context;
    GLint64 ticks = 0;
    const uint64_t before_ns = gg_clock_ns();
    gl->GetInteger64v(GL_TIMESTAMP, &ticks);
    const uint64_t half_ns = (gg_clock_ns() - before_ns) / 2;
    *reading = (struct gg_gpu_clock_reading){(uint64_t)ticks, before_ns + half_ns, half_ns};
    return true;
}

uint32_t gg_gl_timestamps_init(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                               const struct gg_device *device)
{
    GLint bits = 0;
    if (gl->has[GG_GL_TIMESTAMPS] && gl->has[GG_GL_QUERIES])
        gl->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    if (bits <= 0)
        return 0;
    timestamps->valid_bits = (unsigned)GG_MIN(bits, 64);
    /* No extra tolerance for late spans: it would hide disjoint events (see
     * gg_gl_timestamps_convert()). */
    timestamps->clock = (struct gg_gpu_clock){.read = gl->has[GG_GL_CLOCK] ? read_clocks : NULL,
                                              .context = gl,
                                              .tick_ns = 1,
                                              .max_tolerance_ns = GG_GPU_CLOCK_MIN_TOLERANCE_NS};
    /* Without a flush, llvmpipe renders the whole frame tile by tile and takes both timestamps in
     * the last tile. */
    timestamps->flush_first = device->flags & GG_DEVICE_SOFTWARE;
    gg_gl_generate_names(gl, gl->GenQueries, gl->DeleteQueries, 2 * GG_GL_SPAN_COUNT,
                         timestamps->queries[0]);
    timestamps->supports_busy = gg_gl_busy_is_supported(device->name, device->driver);
    if (timestamps->supports_busy)
        create_busy_queries(timestamps, gl);
    return GG_DEVICE_TIMESTAMPS | GG_DEVICE_SPANS_ONLY |
           (gl->has[GG_GL_CLOCK] ? GG_DEVICE_CALIBRATED : 0);
}

bool gg_gl_timestamps_is_measuring_busy(const struct gg_gl_timestamps *timestamps)
{
    return timestamps->measures_busy && !gg_gl_busy_is_stopped();
}

void gg_gl_timestamps_begin_statistics(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                                       struct gg_gl_statistics *statistics)
{
    enum gg_query_problem context_problem = GG_QUERY_UNSUPPORTED;
    if (gl->has[GG_GL_STATISTICS])
        context_problem = game_queries_are_hooked(timestamps) ? GG_QUERY_FINE : GG_QUERY_LINKED;
    const bool is_radeon = timestamps->supports_busy; /* only radeonsi and r600 do */
    gg_gl_statistics_begin(statistics, gl, context_problem, is_radeon);
}

static void begin_queries(struct gg_gl_timestamps *timestamps, struct gg_gl_span *span,
                          const struct gg_gl *gl)
{
    span->part = 0;
    span->suspended = span->busy.complete = false;
    timestamps->measures_busy =
        timestamps->supports_busy && gg_gl_busy_may_begin() && game_queries_are_hooked(timestamps);
    if (timestamps->measures_busy)
        gg_gl_busy_begin(&span->busy, gl, 0);
    span->statistics.requested = gg_link_wants(GG_FEATURE_STATISTICS);
    if (span->statistics.requested)
        gg_gl_timestamps_begin_statistics(timestamps, gl, &span->statistics);
}

bool gg_gl_timestamps_has_active_query(const struct gg_gl_timestamps *timestamps)
{
    const struct gg_gl_span *span = &timestamps->spans[timestamps->ended % GG_GL_SPAN_COUNT];
    return span->busy.active || span->statistics.active;
}

bool gg_gl_timestamps_is_active_query(const struct gg_gl_timestamps *timestamps, GLuint query)
{
    const struct gg_gl_span *span = &timestamps->spans[timestamps->ended % GG_GL_SPAN_COUNT];
    return gg_gl_statistics_is_active_query(&span->statistics, query) ||
           (span->busy.active && span->busy.queries[span->busy.part] == query);
}

void gg_gl_timestamps_yield_target(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                                   GLenum target)
{
    struct gg_gl_span *span = &timestamps->spans[timestamps->ended % GG_GL_SPAN_COUNT];
    /* Return before any glGet, which would make the game wait for a threaded driver. */
    if (target == GL_TIME_ELAPSED && !span->busy.active)
        return;
    /* A display list would record our glEndQuery too, and later begin the game's query without
     * passing our hooks. */
    if (gl->has[GG_GL_COMPATIBILITY] && gg_gl_integer(gl, GL_LIST_INDEX))
        mark_queries_unhooked(timestamps);
    else if (target == GL_TIME_ELAPSED)
        gg_gl_busy_end(&span->busy, gl);
    else
        gg_gl_statistics_yield_target(&span->statistics, gl, target);
}

static void discard_queries(struct gg_gl_span *span)
{
    span->suspended = span->busy.complete = false;
    gg_gl_statistics_discard(&span->statistics);
}

static void end_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    struct gg_gl_span *span = &timestamps->spans[timestamps->ended % GG_GL_SPAN_COUNT];
    /* The context has been current without them: a release failed, or a bind went unseen. */
    if (span->suspended)
        discard_queries(span);
    gg_gl_statistics_end(&span->statistics, gl);
    /* If the game ended our query, it must have called glBeginQuery without passing our hooks. */
    if (!gg_gl_busy_end(&span->busy, gl))
        mark_queries_unhooked(timestamps);
}

void gg_gl_timestamps_suspend_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    const bool active = gg_gl_timestamps_has_active_query(timestamps);
    /* A display list would record our glEndQuery. */
    if (active && gg_gl_is_listing_or_selecting(gl))
        return;
    end_queries(timestamps, gl);
    timestamps->spans[timestamps->ended % GG_GL_SPAN_COUNT].suspended = active;
}

void gg_gl_timestamps_cancel_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    struct gg_gl_span *span = &timestamps->spans[timestamps->ended % GG_GL_SPAN_COUNT];
    gg_gl_timestamps_suspend_queries(timestamps, gl);
    if (span->suspended)
        discard_queries(span);
}

void gg_gl_timestamps_resume_queries(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    struct gg_gl_span *span = &timestamps->spans[timestamps->ended % GG_GL_SPAN_COUNT];
    if (!span->suspended)
        return;
    span->suspended = false;
    if (++span->part == GG_GL_MAX_PARTS || !game_queries_are_hooked(timestamps)) {
        discard_queries(span);
        return;
    }
    span->busy.complete &= !gg_gl_busy_is_stopped();
    if (span->busy.complete)
        gg_gl_busy_begin(&span->busy, gl, span->part);
    if (span->statistics.requested)
        gg_gl_statistics_resume(&span->statistics, gl, span->part);
}

void gg_gl_timestamps_begin(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    timestamps->begun =
        timestamps->valid_bits && timestamps->ended - timestamps->collected < GG_GL_SPAN_COUNT;
    if (!timestamps->begun)
        return;
    const uint32_t index = timestamps->ended % GG_GL_SPAN_COUNT;
    struct gg_gl_span *span = &timestamps->spans[index];
    span->frame = gg_frame_number();
    span->thread = gg_thread_id();
    span->begun_ns = gg_clock_ns();
    gl->QueryCounter(timestamps->queries[index][0], GL_TIMESTAMP);
    if (timestamps->flush_first)
        gl->Flush();
    begin_queries(timestamps, span, gl);
}

bool gg_gl_timestamps_end(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    const uint32_t index = timestamps->ended % GG_GL_SPAN_COUNT;
    end_queries(timestamps, gl);
    /* If another context swapped meanwhile, the span covers more than this frame. */
    const bool timed = timestamps->begun && timestamps->spans[index].frame == gg_frame_number();
    timestamps->begun = false;
    if (!timed)
        return false;
    gl->QueryCounter(timestamps->queries[index][1], GL_TIMESTAMP);
    timestamps->spans[index].frame = gg_frame_add_batch();
    timestamps->ended++;
    return true;
}

static void send_oldest(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl,
                        struct gg_batch batch)
{
    const uint32_t index = timestamps->collected % GG_GL_SPAN_COUNT;
    const struct gg_gl_span *span = &timestamps->spans[index];
    batch.submit_ns = span->begun_ns;
    if (timestamps->before_batch)
        timestamps->before_batch(timestamps, index, gl, &batch);
    gg_frame_send_batch(span->frame, span->thread, &batch);
    timestamps->collected++;
}

/* The busy query runs between the span's two timestamps, so a longer result is wrong. */
static void add_busy_time(const struct gg_gl_busy *busy, const struct gg_gl *gl,
                          struct gg_batch *batch)
{
    if (!busy->complete)
        return;
    const uint64_t length_ns = batch->end_ns - batch->begin_ns;
    uint64_t busy_ns = 0;
    for (size_t part = 0; part <= busy->part; part++) {
        GLuint64 part_ns = 0;
        gl->GetQueryObjectui64v(busy->queries[part], GL_QUERY_RESULT, &part_ns);
        busy_ns += part_ns;
    }
    if (busy_ns > length_ns + ROUNDING_TOLERANCE_NS)
        return;
    batch->busy_ns = GG_MIN(busy_ns, length_ns);
    batch->flags |= GG_BATCH_HAS_BUSY;
}

/* Reading GL_GPU_DISJOINT_EXT would clear it for the game, so we detect a jump of the GPU's clock
 * from the result: a span cannot be longer than the CPU time since it began. */
bool gg_gl_timestamps_convert(struct gg_gl_timestamps *timestamps, uint64_t begin, uint64_t end,
                              uint64_t begun_ns, struct gg_gpu_interval *interval)
{
    const struct gg_gpu_ticks ticks = {begin, end, timestamps->valid_bits};
    const int64_t length_ns = gg_gpu_clock_duration_ns(&timestamps->clock, ticks);
    const uint64_t waited_ns = gg_clock_ns() - begun_ns;
    *interval = (struct gg_gpu_interval){begun_ns, begun_ns + (uint64_t)length_ns};
    return begin && length_ns >= 0 && (uint64_t)length_ns <= waited_ns + waited_ns / 100 &&
           (!timestamps->clock.read ||
            gg_gpu_clock_convert(&timestamps->clock, ticks, begun_ns, interval));
}

static struct gg_batch read_oldest(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    const uint32_t index = timestamps->collected % GG_GL_SPAN_COUNT;
    GLuint64 begin = 0, end = 0;
    gl->GetQueryObjectui64v(timestamps->queries[index][0], GL_QUERY_RESULT, &begin);
    gl->GetQueryObjectui64v(timestamps->queries[index][1], GL_QUERY_RESULT, &end);
    struct gg_gpu_interval interval;
    if (!gg_gl_timestamps_convert(timestamps, begin, end, timestamps->spans[index].begun_ns,
                                  &interval))
        return (struct gg_batch){.flags = GG_BATCH_LOST};

    struct gg_batch batch = {.begin_ns = interval.begin_ns, .end_ns = interval.end_ns};
    add_busy_time(&timestamps->spans[index].busy, gl, &batch);
    return batch;
}

static bool is_ready(const struct gg_gl *gl, GLuint query)
{
    GLuint ready = GL_FALSE;
    gl->GetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &ready);
    return ready;
}

static bool is_busy_time_ready(const struct gg_gl *gl, const struct gg_gl_busy *busy)
{
    for (size_t part = 0; busy->complete && part <= busy->part; part++) {
        if (!is_ready(gl, busy->queries[part]))
            return false;
    }
    return true;
}

void gg_gl_timestamps_collect(struct gg_gl_timestamps *timestamps, const struct gg_gl *gl)
{
    if (timestamps->collected == timestamps->ended)
        return;
    const GLuint buffer = gg_gl_unbind_query_buffer(gl);
    while (timestamps->collected != timestamps->ended) {
        const uint32_t index = timestamps->collected % GG_GL_SPAN_COUNT;
        const struct gg_gl_span *span = &timestamps->spans[index];
        if (!is_ready(gl, timestamps->queries[index][1]) || !is_busy_time_ready(gl, &span->busy) ||
            !gg_gl_statistics_send(&span->statistics, gl, span->frame))
            break;
        send_oldest(timestamps, gl, read_oldest(timestamps, gl));
    }
    gg_gl_rebind_query_buffer(gl, buffer);
}

void gg_gl_timestamps_abandon(struct gg_gl_timestamps *timestamps)
{
    while (timestamps->collected != timestamps->ended)
        send_oldest(timestamps, NULL, (struct gg_batch){.flags = GG_BATCH_LOST});
    timestamps->begun = false;
}
