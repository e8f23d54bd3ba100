/* usage: gl-game [NAME=VALUE...], with the names of struct options. frames=0 runs until SIGTERM. */
#include "tests/games/gl/game.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_THREADS = 8,
    OWN_NAMES = 1100,
    HEAVY_TRIANGLES = 3000,
    BUSY_MS = 200,
    SETTLE_MS = 3050
};

struct options options = {
    "compatibility",    "symbol",     "",          .frames = 30, .width = 200, .height = 100,
    .colour = 0x336699, .threads = 1, .heavy = -1, .busy = -1,   .grow = -1};
static atomic_bool stopping;

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(1);
}

bool is_profile(const char *name)
{
    return strcmp(options.profile, name) == 0;
}

int context_version(void)
{
    const char *number = strpbrk((const char *)GL(GetString)(GL_VERSION), "123456789");
    return (number[0] - '0') * 10 + number[2] - '0';
}

static void read_option(char *word)
{
#define TEXT(name)                                                                                 \
    {                                                                                              \
#name, &options.name, NULL                                                                 \
    }
#define NUMBER(name)                                                                               \
    {                                                                                              \
#name, NULL, &options.name                                                                 \
    }
    static const struct {
        const char *name;
        const char **text;
        long *number;
    } known[] = {TEXT(profile),         TEXT(swap),        TEXT(across),
                 NUMBER(egl),           NUMBER(srgb),      NUMBER(frames),
                 NUMBER(frame_ms),      NUMBER(width),     NUMBER(height),
                 NUMBER(colour),        NUMBER(threads),   NUMBER(renew),
                 NUMBER(grow),          NUMBER(heavy),     NUMBER(busy),
                 NUMBER(triangles),     NUMBER(odd_state), NUMBER(own_names),
                 NUMBER(own_query),     NUMBER(copy),      NUMBER(no_query),
                 NUMBER(keep_viewport), NUMBER(destroy),   NUMBER(no_compile),
                 TEXT(partial),         TEXT(own_timer),   TEXT(two),
                 TEXT(plug_in),         NUMBER(flush),     NUMBER(settle),
                 NUMBER(share),         NUMBER(linger),    TEXT(stall),
                 NUMBER(plug_in_frame), TEXT(release),     NUMBER(rebind)};
    const char *name = strsep(&word, "=");
    for (size_t i = 0; word && i < sizeof known / sizeof *known; i++) {
        if (strcmp(known[i].name, name) != 0)
            continue;
        if (known[i].text)
            *known[i].text = word;
        else
            *known[i].number = strtol(word, NULL, 0);
        return;
    }
    fail("unknown option %s", name);
}

static void add_shader(GLuint program, GLenum stage, const char *source)
{
    const char *start = is_profile("es")     ? "#version 100\nprecision mediump float;\n"
                        : is_profile("core") ? "#version 140\n"
                                             : "#version 110\n";
    const GLuint shader = GL(CreateShader)(stage);
    GL(ShaderSource)(shader, 2, (const char *[]){start, source}, NULL);
    GL(CompileShader)(shader);
    GL(AttachShader)(program, shader);
}

/* Returns a program whose triangles cover the window and are fully transparent. */
static GLuint prepare_triangles(void)
{
    static const GLfloat corners[] = {-1, -1, 3, -1, -1, 3};
    const GLuint program = GL(CreateProgram)();
    add_shader(program, GL_VERTEX_SHADER, "attribute vec4 at; void main() { gl_Position = at; }");
    add_shader(program, GL_FRAGMENT_SHADER,
               "void main() { gl_FragColor = vec4(sin(gl_FragCoord.xyx), 0.0); }");
    GL(LinkProgram)(program);
    GL(UseProgram)(program);
    GLuint array, buffer;
    if (is_profile("core")) {
        GL(GenVertexArrays)(1, &array);
        GL(BindVertexArray)(array);
    }
    GL(GenBuffers)(1, &buffer);
    GL(BindBuffer)(GL_ARRAY_BUFFER, buffer);
    GL(BufferData)(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    GL(VertexAttribPointer)(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    GL(EnableVertexAttribArray)(0);
    GL(BlendFunc)(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    return program;
}

static void draw_triangles(long count)
{
    GL(Enable)(GL_BLEND);
    for (long i = 0; i < count; i++)
        GL(DrawArrays)(GL_TRIANGLES, 0, 3);
}

static void draw_counted_triangles(void)
{
    GLuint query, vertices = 0;
    GL(GenQueries)(1, &query);
    GL(BeginQuery)(GL_VERTICES_SUBMITTED, query);
    draw_triangles(options.triangles);
    GL(EndQuery)(GL_VERTICES_SUBMITTED);
    GL(GetQueryObjectuiv)(query, GL_QUERY_RESULT, &vertices);
    GL(DeleteQueries)(1, &query);
    if ((long)vertices != 3 * options.triangles)
        fail("its own query counted %u vertices", vertices);
}

/* Uses texture and query names without generating them, as games of the 1990s do. */
static void use_own_names(bool first)
{
    for (GLuint name = 1; name <= OWN_NAMES; name++) {
        GLuint texel = first ? name : 0;
        GLint width = 0;
        GL(BindTexture)(GL_TEXTURE_2D, name);
        if (first)
            GL(TexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
        GL(GetTexLevelParameteriv)(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
        if (width == 1)
            GL(GetTexImage)(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
        if (width != 1 || texel != name)
            fail("texture %u was overwritten", name);
    }
    for (GLuint name = 1; name <= 40; name++) {
        GL(BeginQuery)(GL_SAMPLES_PASSED, name);
        GL(EndQuery)(GL_SAMPLES_PASSED);
    }
}

static void work_on_cpu(void)
{
    struct timespec begin, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &begin);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - begin.tv_sec) * 1000 + (now.tv_nsec - begin.tv_nsec) / 1000000 <= BUSY_MS);
}

static void swap_with_something_open(struct window *window)
{
    if (strcmp(options.across, "query") == 0) {
        GLuint samples = 1;
        GL(BeginQuery)(GL_SAMPLES_PASSED, 1);
        window_swap(window);
        GL(EndQuery)(GL_SAMPLES_PASSED);
        GL(GetQueryObjectuiv)(1, GL_QUERY_RESULT, &samples);
        if (samples)
            fail("the swap drew %u samples", samples);
    } else if (strcmp(options.across, "list") == 0) {
        GL(NewList)(1, GL_COMPILE);
        window_swap(window);
        GL(EndList)();
        GL(Disable)(GL_BLEND);
        GL(CallList)(1);
        if (GL(IsEnabled)(GL_BLEND))
            fail("the swap wrote into a display list");
    } else {
        window_swap(window);
    }
}

/* Before every other swap it causes an OpenGL error, which must still be pending afterwards. */
static void swap_and_check(struct window *window, long frame, struct snapshot *snapshot)
{
    GLenum error = GL(GetError)();
    if (error)
        fail("error %#x in frame %ld", error, frame);
    if (snapshot)
        snapshot_take(snapshot);
    const GLenum expected = frame % 2 ? GL_INVALID_VALUE : GL_NO_ERROR;
    if (expected)
        GL(LineWidth)(-1);
    swap_with_something_open(window);
    error = GL(GetError)();
    if (error != expected)
        fail("error %#x after swap %ld, not %#x", error, frame, expected);
    if (snapshot)
        snapshot_check(snapshot);
}

void set_clear_colour(long colour)
{
    GL(ClearColor)
    ((GLfloat)(colour >> 16) / 255, (GLfloat)(colour >> 8 & 255) / 255,
     (GLfloat)(colour & 255) / 255, 1);
}

static void start_context(struct window *window)
{
    window_renew_context(window);
    set_clear_colour(options.colour);
    const GLuint program = context_version() >= 20 ? prepare_triangles() : 0;
    if (strcmp(options.across, "deleted-program") == 0)
        GL(DeleteProgram)(program);
    if (options.odd_state)
        set_odd_state();
}

static void run_plug_in(long frame)
{
    static void *library;
    if (!library && !(library = dlopen(options.plug_in, RTLD_LAZY)))
        fail("%s", dlerror());
    void (*play)(long) = dlsym(library, "play");
    if (play)
        play(frame);
    dlerror();
}

static void draw(struct window *window, long frame)
{
    if (frame == options.grow) {
        window_resize(window, (unsigned)options.width, 2 * (unsigned)options.height);
        GL(Viewport)
        (0, 0, (GLsizei)options.width, (options.keep_viewport ? 1 : 2) * (GLsizei)options.height);
    }
    if (frame && frame == options.destroy)
        window_destroy(window);
    if (options.settle && frame == 1)
        usleep(SETTLE_MS * 1000);
    if (frame && frame == options.share)
        window_create_shared_context(window);
    if (options.plug_in && frame >= options.plug_in_frame)
        run_plug_in(frame);
    if (options.stall)
        run_stall(frame);
    if (options.own_timer)
        run_own_timer(frame);
    if (options.partial)
        draw_partly(window, frame);
    else
        options.odd_state ? clear_in_odd_state() : GL(Clear)(GL_COLOR_BUFFER_BIT);
    if (options.own_query && frame % 2)
        draw_counted_triangles();
    else if (options.triangles || frame == options.heavy)
        draw_triangles(frame == options.heavy ? HEAVY_TRIANGLES : options.triangles);
    for (long i = 0; i < options.rebind; i++) {
        window_release_context(window);
        window_make_current(window);
        draw_triangles(options.triangles);
    }
    if (options.copy)
        GL(CopyTexImage2D)(GL_TEXTURE_2D, 0, GL_RGB, 0, 0, 1, 1, 0);
    if (options.flush)
        GL(Flush)();
    if (frame == options.busy)
        work_on_cpu();
    if (options.own_names && frame >= options.own_names)
        use_own_names(frame == options.own_names);
}

/* llvmpipe puts the shaders that it compiles into anonymous executable mappings. */
static void check_nothing_compiled(long frame)
{
    static unsigned long first_size;
    unsigned long size = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[512], *rest; maps && fgets(line, sizeof line, maps);) {
        const unsigned long begin = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
        size += rest[3] == 'x' && !strpbrk(rest, "/[") ? end - begin : 0;
    }
    if (maps)
        fclose(maps);
    first_size = frame ? first_size : size;
    if (!size || size != first_size)
        fail("%lu bytes of shaders in frame %ld, and %lu at first", size, frame, first_size);
}

/* Exchanges `window` and `other`, and makes the new `window` current. */
static void take_turns(struct window *window, struct window *other)
{
    if (!other->display && strcmp(options.two, "windows") == 0) {
        *other = window_open_second(window);
    } else if (!other->display) {
        *other = *window;
        other->context = NULL;
        start_context(other);
    }
    const struct window previous = *window;
    *window = *other;
    *other = previous;
    window_make_current(window);
}

/* Holds the game between two swaps for as long as the file "pause" exists. */
static void pause_on_request(void)
{
    if (access("pause", F_OK) != 0)
        return;
    dprintf(STDOUT_FILENO, "paused with %s query active\n",
            active_query(GL_VERTICES_SUBMITTED) ? "a" : "no");
    while (access("pause", F_OK) == 0)
        usleep(1000);
}

static void *play(void *index)
{
    struct window window = {0}, other = {0};
    window_open(&window, (int)((intptr_t)index * options.width));
    struct snapshot *snapshot = options.odd_state ? snapshot_create() : NULL;
    for (long frame = 0; !stopping && (!options.frames || frame < options.frames); frame++) {
        if (!frame || (options.renew && frame % options.renew == 0))
            start_context(&window);
        if (options.two && frame)
            take_turns(&window, &other);
        draw(&window, frame);
        if (options.frame_ms)
            usleep((useconds_t)options.frame_ms * 1000);
        options.copy ? window_swap(&window) : swap_and_check(&window, frame, snapshot);
        if (options.no_compile)
            check_nothing_compiled(frame);
        if (options.no_query)
            pause_on_request();
    }
    if (options.no_query && active_query(GL_VERTICES_SUBMITTED))
        fail("query %d is still active", active_query(GL_VERTICES_SUBMITTED));
    if (options.release && strcmp(options.release, "close") == 0)
        window_close_display(&window);
    if (options.linger) {
        window_give_up_context(&window);
        usleep((useconds_t)options.linger * 1000);
    }
    free(snapshot);
    return NULL;
}

static void stop(int number)
{
    (void)number;
    stopping = true;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        read_option(argv[i]);
    if (options.threads > MAX_THREADS)
        fail("at most %d threads", MAX_THREADS);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop, .sa_flags = SA_RESTART}, NULL);
    pthread_t threads[MAX_THREADS];
    const intptr_t count = options.threads;
    for (intptr_t i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, play, (void *)i);
    play(NULL);
    for (intptr_t i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
