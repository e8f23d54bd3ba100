#include "hud/gl/timing/timed-calls.h"

#include "common/base/macros.h"
#include "hud/common/timed-calls.h"
#include "hud/gl/capture/capture.h"
#include "hud/gl/imports.h"
#include "hud/gl/overrides/programs.h"
#include "hud/gl/overrides/tracking.h"
#include "hud/gl/timing/image-size.h"
#include "hud/gl/timing/new-programs.h"

#include <errno.h>
#include <sys/resource.h>
#include <time.h>

#define GL_VERTEX_PROGRAM_ARB 0x8620

struct call {
    bool timed;
    enum gg_call_kind kind;
    uint32_t count;
    uint64_t bytes;
};

struct thread_usage {
    uint64_t ran_ns;
    long sleeps;
};

struct timer {
    struct call call;
    uint64_t begin_ns;
    struct thread_usage usage; /* of a first draw, if `has_usage` */
    bool has_usage;
};

/* A layered driver or another preload may make further calls inside the game's. */
static _Thread_local __attribute__((tls_model("initial-exec"))) bool timing;
static _Atomic uint32_t fields_seen; /* a call that counts in these has passed our hooks */

static struct thread_usage read_thread_usage(void)
{
    const int saved_errno = errno;
    struct timespec ran = {0};
    struct rusage usage = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ran);
    getrusage(RUSAGE_THREAD, &usage);
    errno = saved_errno;
    return (struct thread_usage){(uint64_t)ran.tv_sec * GG_SECOND + (uint64_t)ran.tv_nsec,
                                 usage.ru_nvcsw};
}

static bool is_the_games(struct call call)
{
    return call.timed && !timing && !gg_gl_calls_are_ours;
}

static struct timer start_timer(struct call call)
{
    struct timer timer = {call, .has_usage = call.kind == GG_CALL_FIRST_DRAW && gg_link_shared()};
    timing = true;
    timer.begin_ns = gg_clock_ns();
    if (timer.has_usage)
        timer.usage = read_thread_usage();
    return timer;
}

/* A draw that slept may have waited for earlier work, so only its CPU time counts as compiling. */
static uint64_t begin_of_compile(const struct timer *timer)
{
    const struct thread_usage usage = read_thread_usage();
    if (usage.sleeps == timer->usage.sleeps)
        return timer->begin_ns;
    const uint64_t begin_ns = gg_clock_ns() - (usage.ran_ns - timer->usage.ran_ns);
    return GG_MAX(begin_ns, timer->begin_ns);
}

static void note_seen(uint32_t fields)
{
    if (!(fields_seen & fields))
        fields_seen |= fields;
}

static void stop_timer(const struct timer *timer)
{
    const struct call *call = &timer->call;
    timing = false;
    if (call->kind == GG_CALL_GPU_WAIT) {
        const uint64_t waited_ns = gg_clock_ns() - timer->begin_ns;
        /* Most maps and query results wait for nothing, and would crowd out other brief calls. */
        if (waited_ns < GG_BRIEF_CALL_NS)
            return;
        struct gg_gl_context *context = gg_gl_capture_pass_context();
        if (context)
            gg_gl_passes_note_wait(context, waited_ns);
    }
    gg_timed_call_end(call->kind, timer->has_usage ? begin_of_compile(timer) : timer->begin_ns,
                      call->count, call->bytes);
    if (call->kind == GG_CALL_PROGRAM)
        note_seen(GG_COMPILE_FIELDS);
    else if (call->kind == GG_CALL_BUFFER)
        note_seen(GG_ALLOCATION_FIELDS);
}

/* The functions from here to the handlers are the `call` column of timed-hooks.h. */

static struct call compile_shader(int count)
{
    return (struct call){true, GG_CALL_SHADER, .count = (uint32_t)GG_MAX(count, 0)};
}

static struct call link_program(enum gg_gl_slot slot, unsigned program)
{
    gg_gl_program_note_linked(slot, program);
    return (struct call){true, GG_CALL_PROGRAM, .count = 1};
}

static struct call link_glsl(unsigned program, bool from_shaders)
{
    gg_gl_program_note_link(program, from_shaders);
    return link_program(GG_GL_PROGRAM, program);
}

static enum gg_gl_slot assembly_slot(unsigned target)
{
    return target == GL_VERTEX_PROGRAM_ARB ? GG_GL_VERTEX_ASSEMBLY : GG_GL_FRAGMENT_ASSEMBLY;
}

static struct call load_assembly(unsigned target)
{
    return link_program(assembly_slot(target), gg_gl_bound_program(assembly_slot(target)));
}

/* A driver may link on another thread, and wait for it when the game first needs the result. */
static struct call await_link(unsigned program)
{
    return (struct call){gg_gl_program_is_new(GG_GL_PROGRAM, program), .kind = GG_CALL_PROGRAM};
}

static struct call bind_program(enum gg_gl_slot slot, unsigned program)
{
    gg_gl_program_note_bound(slot, program);
    return (struct call){0};
}

static struct call bind_pipeline(unsigned pipeline)
{
    gg_gl_track_pipeline(pipeline);
    return bind_program(GG_GL_PIPELINE, pipeline);
}

static struct call use_program(unsigned program)
{
    gg_gl_track_program(program);
    gg_gl_program_note_bound(GG_GL_PROGRAM, program);
    return await_link(program);
}

static struct call use_stages(unsigned pipeline, unsigned stages, unsigned program)
{
    gg_gl_track_stages(pipeline, stages, program);
    const struct call call = await_link(program);
    gg_gl_program_note_staged(pipeline, program);
    return call;
}

static struct call allocate_buffer(intptr_t size)
{
    return (struct call){true, GG_CALL_BUFFER, 1, size > 0 ? (uint64_t)size : 0};
}

/* A proxy target only asks whether a texture would fit. */
static bool is_proxy(unsigned target)
{
    static const uint16_t proxies[] = {
        GL_PROXY_TEXTURE_1D,
        GL_PROXY_TEXTURE_2D,
        GL_PROXY_TEXTURE_3D,
        GL_PROXY_TEXTURE_1D_ARRAY,
        GL_PROXY_TEXTURE_2D_ARRAY,
        GL_PROXY_TEXTURE_RECTANGLE,
        GL_PROXY_TEXTURE_CUBE_MAP,
        GL_PROXY_TEXTURE_CUBE_MAP_ARRAY,
        GL_PROXY_TEXTURE_2D_MULTISAMPLE,
        GL_PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY,
    };
    for (size_t i = 0; i < GG_COUNT(proxies); i++) {
        if (proxies[i] == target)
            return true;
    }
    return false;
}

static struct call allocate_texture(unsigned target, uint64_t bytes)
{
    if (gg_gl_draws_are_captured())
        gg_gl_passes_forget_framebuffers();
    return (struct call){!is_proxy(target), GG_CALL_TEXTURE, 1, bytes};
}

static struct call allocate_compressed(unsigned target, int size)
{
    return allocate_texture(target, size > 0 ? (uint64_t)size : 0);
}

/* `format` is signed in some of OpenGL's functions and unsigned in others. */
static struct call allocate_image(unsigned target, int64_t format, int width, int height, int depth,
                                  int samples)
{
    const struct gg_gl_image image = {target, (unsigned)format, width, height, depth, 1, samples};
    return allocate_texture(target, gg_gl_image_bytes(&image));
}

static struct call allocate_levels(unsigned target, int levels, unsigned format, int width,
                                   int height, int depth)
{
    const struct gg_gl_image image = {target, format, width, height, depth, levels, 1};
    return allocate_texture(target, gg_gl_image_bytes(&image));
}

/* A call that only polls may flush too, and the GPU may idle after a flush. */
static struct call await_gpu(bool may_wait)
{
    gg_gl_capture_suspend_pass();
    return (struct call){may_wait, .kind = GG_CALL_GPU_WAIT};
}

static struct call map_range(unsigned access)
{
    return access & GL_MAP_UNSYNCHRONIZED_BIT ? (struct call){0} : await_gpu(true);
}

/* Such a call always waits for all of the pass. */
static struct call await_pass(void)
{
    gg_gl_capture_end_pass();
    return await_gpu(true);
}

/* llvmpipe flushes at a fence. */
static struct call add_fence(void)
{
    const struct call call = await_gpu(false);
    struct gg_gl_context *context = gg_gl_capture_pass_context();
    if (context)
        gg_gl_passes_note_flush(context);
    return call;
}

/* The timer stops as it leaves its scope, so that one body serves results of any type. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HANDLER(X, aliases, result, name, parameters, arguments, description)               \
    result gg_timed_##name(result(*next) parameters GG_FOLLOWED_BY(parameters, arguments))         \
    {                                                                                              \
        const struct call call = description;                                                      \
        if (!is_the_games(call))                                                                   \
            return next arguments;                                                                 \
        __attribute__((cleanup(stop_timer), unused)) const struct timer timer = start_timer(call); \
        return next arguments;                                                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GG_GL_COMPILE_CALLS(DEFINE_HANDLER, )
GG_GL_ALLOCATION_CALLS(DEFINE_HANDLER, )
GG_GL_WAIT_CALLS(DEFINE_HANDLER, )

/* A thread has one timer at a time, so that of a first draw need not be on the stack. */
static _Thread_local __attribute__((tls_model("initial-exec"))) struct timer first_draw;

bool gg_gl_first_draw_begin(void)
{
    const struct call call = {!gg_gl_calls_are_ours && gg_gl_program_note_drawn(),
                              .kind = GG_CALL_FIRST_DRAW};
    if (!is_the_games(call))
        return false;
    first_draw = start_timer(call);
    return true;
}

void gg_gl_first_draw_end(void)
{
    stop_timer(&first_draw);
}

unsigned gg_gl_create_shader_program(unsigned (*next)(unsigned, int, const char *const *),
                                     unsigned type, int count, const char *const *sources)
{
    const struct call call = {true, GG_CALL_PROGRAM, .count = 1};
    if (!is_the_games(call))
        return next(type, count, sources);
    const struct timer timer = start_timer(call);
    const unsigned program = next(type, count, sources);
    stop_timer(&timer);
    if (program) {
        gg_gl_program_note_linked(GG_GL_PROGRAM, program);
        gg_gl_program_note_created(program, type, count, sources);
    }
    return program;
}

/* Each name also matches its aliases, which only add a suffix. */
#define NAME(X, aliases, result, name, ...) #name,
static const char *const compile_names[] = {
    GG_GL_COMPILE_CALLS(NAME, ) GG_GL_DRAW_CALLS(NAME, ) "glEnd", "glCreateShaderProgramv"};
static const char *const allocation_names[] = {GG_GL_ALLOCATION_CALLS(NAME, )};
static const char *const lookup_names[] = {"glXGetProcAddress", "eglGetProcAddress"};

static bool any_was_bypassed(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (gg_hook_was_bypassed(names[i]))
            return true;
    }
    return false;
}

/* A game that has a lookup function past our hook may have found any function with it. But other
 * preloads get one too, to pass calls on. So a call that did reach us clears the suspicion, if it
 * is one that games look up. */
static uint32_t unseen_fields(void)
{
    static _Atomic uint32_t bypass_count, bypassed, suspected;
    const uint32_t count = gg_hook_bypass_count();
    if (count != bypass_count) {
        if (any_was_bypassed(compile_names, GG_COUNT(compile_names)))
            bypassed |= GG_COMPILE_FIELDS;
        if (any_was_bypassed(allocation_names, GG_COUNT(allocation_names)))
            bypassed |= GG_ALLOCATION_FIELDS;
        if (any_was_bypassed(lookup_names, GG_COUNT(lookup_names)))
            suspected = GG_COMPILE_FIELDS | GG_ALLOCATION_FIELDS;
        bypass_count = count;
    }
    return bypassed | (suspected & ~fields_seen);
}

/* A game that has none of our wrappers finds its functions in a way that we do not know. */
static bool has_our_wrappers(void)
{
    static atomic_bool found;
    if (!found && (fields_seen || gg_hook_was_wrapped("glDraw") || gg_hook_was_wrapped("glTex") ||
                   gg_hook_was_wrapped("glEnd")))
        found = true;
    return found;
}

uint32_t gg_gl_timed_call_fields(const struct gg_device *device)
{
    /* The game's debug callback may have left a timed call by an exception or a longjmp(). */
    const bool left_a_call = timing;
    timing = false;
    if (gg_imports_missed_calls() || left_a_call || !has_our_wrappers())
        return GG_FIELD_BIT(GG_FIELD_PRESENT_TIME);
    /* Zink makes its pipelines on its own threads, after the game's calls have returned. */
    const uint32_t elsewhere =
        device->flags & GG_DEVICE_OVER_VULKAN ? GG_FIELD_BIT(GG_FIELD_COMPILE_TIME) : 0;
    return GG_CALL_FIELDS & ~unseen_fields() & ~elsewhere;
}
