/* The timing of OpenGL's compiles, allocations and waits for the GPU. */
#include "hud/gl/hooks.h"
#include "tests/support/display.h"
#include "tests/support/stand-in.h"
#include "tests/support/table.h"

#include <math.h>

enum {
    FRAMES = 10,
    STALL_FRAME = 4, /* as in tests/games/gl/stalls.c */
};

static struct stand_in *set_up(void)
{
    display_start();
    test_setenv("MESA_SHADER_CACHE_DISABLE", "true");
    return stand_in_start();
}

static void play(struct stand_in *monitor, const char *command)
{
    struct process *game =
        process_start("exec env LD_PRELOAD='%s' %s triangles=2 frames=%d",
                      test_build_path("lib/gpugauge/libgpugauge-gl.so"), command, FRAMES);
    stand_in_accept(monitor);
    stand_in_answer(monitor, GG_LINK_ACCEPTED, GG_FEATURE_HUD);
    stand_in_wait_for_exit(monitor);
    CHECK_EXIT(process_wait(game), 0);
}

/* Each call as "frame:kind", with "+" if it made an object. Waits for the GPU are left out. */
static const char *calls_of(struct stand_in *monitor, const char *command)
{
    static const char *const kinds[GG_CALL_KINDS] = {[GG_CALL_SHADER] = "shader",
                                                     [GG_CALL_PROGRAM] = "program",
                                                     [GG_CALL_FIRST_DRAW] = "draw",
                                                     [GG_CALL_BUFFER] = "buffer",
                                                     [GG_CALL_TEXTURE] = "texture"};
    play(monitor, command);
    const char *text = "";
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_event *event = &monitor->events[i];
        if (event->type == GG_EVENT_CALL && event->call.kind != GG_CALL_GPU_WAIT)
            text = test_format("%s%s%u:%s%s", text, *text ? " " : "", event->frame,
                               kinds[event->call.kind], event->call.count ? "+" : "");
    }
    return text;
}

/* 0 if there was no such call. */
static double longest_ms(const struct stand_in *monitor, enum gg_call_kind kind, uint32_t frame)
{
    uint64_t ns = 0;
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_event *event = &monitor->events[i];
        if (event->type == GG_EVENT_CALL && event->call.kind == kind && event->frame == frame)
            ns = GG_MAX(ns, event->call.end_ns - event->call.begin_ns);
    }
    return (double)ns / GG_MILLISECOND;
}

static void build_library(const char *name, const char *flags, const char *source)
{
    test_write("library.c", test_format("#define _GNU_SOURCE\n#include <dlfcn.h>\n%s\n", source));
    CHECK_EXIT(process_run("cc -O1 -shared -fPIC -o %s library.c %s", name, flags), 0);
}

static const struct table *log_of(const char *command)
{
    CHECK_EXIT(process_run("gpugauge run --overwrite --log run.csv -- %s triangles=2 frames=%d",
                           command, FRAMES),
               0);
    return table_read("run.csv");
}

/* One letter for each frame after the first: + above zero, 0, or - for an empty cell. */
static const char *signs_of(const struct table *log, const char *column)
{
    const char *letters = "";
    for (size_t row = 1; row < log->rows; row++) {
        const double value = table_number(log, row, column);
        letters = test_format("%s%c", letters, isnan(value) ? '-' : value > 0 ? '+' : '0');
    }
    return letters;
}

TEST(each_kind_of_program_is_timed_until_its_first_draw)
{
    static const char *const cases[][2] = {
        {"link", "4:shader+ 4:program+ 4:program 6:program 6:draw"},
        {"link egl=1", "4:shader+ 4:program+ 4:program 6:program 6:draw"},
        {"arb", "4:shader+ 4:program+ 6:program 6:draw"},
        {"relink", "4:program+ 4:draw"},
        {"pipeline", "4:program+ 4:program 6:draw"},
        {"assembly", "4:program+ 6:draw"},
    };
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(cases); i++)
        CHECK_TEXT(calls_of(monitor, test_format("gl-game stall=%s", cases[i][0])), cases[i][1]);
}

TEST(allocations_have_their_sizes)
{
    static const uint64_t bytes[] = {
        1000,         2000,          3000,       256 * 256 * 8, 32, 6 * (16 + 4 + 1),
        2 * (64 + 8), 5 * (64 + 16), 4 * 4 * 100};
    struct stand_in *monitor = set_up();
    play(monitor, "gl-game stall=allocate");
    size_t count = 0;
    for (size_t i = 0; i < monitor->event_count; i++) {
        const struct gg_call *call = &monitor->events[i].call;
        if (monitor->events[i].type != GG_EVENT_CALL)
            continue;
        REQUIRE(count < GG_COUNT(bytes));
        CHECK_EQUAL(call->kind, count < 3 ? GG_CALL_BUFFER : GG_CALL_TEXTURE);
        CHECK_EQUAL(call->bytes, bytes[count]);
        count++;
    }
    CHECK_THAT(count == GG_COUNT(bytes), "%zu calls", count);
}

TEST(waits_for_the_gpu_are_timed)
{
    static const char *const ways[] = {"finish", "fence", "read"};
    struct stand_in *monitor = set_up();
    for (size_t i = 0; i < GG_COUNT(ways); i++) {
        play(monitor, test_format("gl-game stall=%s width=600 height=400", ways[i]));
        CHECK_THAT(longest_ms(monitor, GG_CALL_GPU_WAIT, STALL_FRAME) > 1, "%s", ways[i]);
    }
}

TEST(the_log_has_the_games_calls_and_not_the_huds)
{
    display_start();
    const struct table *log = log_of("gl-game stall=link");
    CHECK_TEXT(signs_of(log, "compile_ms"), "000+0+000");
    CHECK_EQUAL(table_number(log, 0, "compiles"), 3);
    CHECK_EQUAL(table_number(log, STALL_FRAME, "compiles"), 2);
    CHECK_TEXT(signs_of(log, "allocation_ms"), "000000000");
    /* Each new context builds the HUD's shaders too. */
    CHECK_EQUAL(table_number(log_of("gl-game renew=4"), 4, "compiles"), 3);
    CHECK_EQUAL(table_number(table_read("run.csv"), 5, "compiles"), 0);
}

/* The driver calls the game's debug callback inside the faulty draw. */
#define SLOW_FIRST_DRAW(delay)                                                                     \
    "#define GL_GLEXT_PROTOTYPES\n#include <GL/gl.h>\n#include <time.h>\n#include <unistd.h>\n"    \
    "static void delay() { glBufferData(GL_ARRAY_BUFFER, 24, 0, GL_STATIC_DRAW); " delay "; }\n"   \
    "void play(long frame) { if (frame != 4) return;\n"                                            \
    "  int program; glGetIntegerv(GL_CURRENT_PROGRAM, &program); glLinkProgram(program);\n"        \
    "  glEnable(GL_DEBUG_OUTPUT); glDebugMessageCallback((GLDEBUGPROC)delay, 0);\n"                \
    "  glDrawArrays(GL_TRIANGLES, 0, -1); glDebugMessageCallback(0, 0); glGetError(); }"

TEST(a_first_draw_counts_no_sleep_and_no_nested_call)
{
    struct stand_in *monitor = set_up();
    build_library("sleeps.so", "-lGL", SLOW_FIRST_DRAW("usleep(300000)"));
    CHECK_TEXT(calls_of(monitor, "gl-game plug_in=./sleeps.so"), "4:program+ 4:draw");
    CHECK(longest_ms(monitor, GG_CALL_FIRST_DRAW, STALL_FRAME) < 200);
    build_library("spins.so", "-lGL",
                  SLOW_FIRST_DRAW("struct timespec t, u; int c = CLOCK_THREAD_CPUTIME_ID;"
                                  "clock_gettime(c, &t); do clock_gettime(c, &u); while ("
                                  "(u.tv_sec - t.tv_sec) * 1e9 + u.tv_nsec - t.tv_nsec < 5e7)"));
    play(monitor, "gl-game plug_in=./spins.so");
    CHECK(longest_ms(monitor, GG_CALL_FIRST_DRAW, STALL_FRAME) >= 50);
}

#define ALLOCATE(function)                                                                         \
    "#include <GL/glx.h>\ntypedef __typeof__(glTexImage2D) *allocate;\n"                           \
    "void play(long frame) { if (frame == 4 || frame == 6) (" function ")"                         \
    "(GL_TEXTURE_2D, 0, GL_RGBA, 512, 512, 0, GL_RGBA, GL_UNSIGNED_BYTE, 0); }"

TEST(a_library_that_links_to_opengl_is_timed_from_its_second_frame)
{
    static const char *const ways[] = {"-Wl,-z,lazy", "-Wl,-z,now,-z,relro"};
    display_start();
    for (size_t i = 0; i < GG_COUNT(ways); i++) {
        build_library("linked.so", test_format("%s -lGL", ways[i]), ALLOCATE("glTexImage2D"));
        const struct table *log = log_of("gl-game plug_in=./linked.so plug_in_frame=2");
        CHECK_TEXT(signs_of(log, "allocated_mib"), "0-0+0+000");
        CHECK_EQUAL(table_number(log, 4, "allocated_mib"), 1);
    }
    CHECK_TEXT(signs_of(log_of("gl-game plug_in=./linked.so plug_in_frame=4"), "allocated_mib"),
               "000-0+000");
}

TEST(a_library_without_a_plt_has_its_calls_timed_and_no_sums)
{
    struct stand_in *monitor = set_up();
    build_library("direct.so", "-fno-plt -Wl,-z,now,-z,relro -lGL", ALLOCATE("glTexImage2D"));
    CHECK_TEXT(calls_of(monitor, "gl-game plug_in=./direct.so"), "4:texture+ 6:texture+");
}

TEST(an_address_copied_without_a_plt_gives_no_false_zero)
{
    display_start();
    build_library("copies.so", "-fno-plt -lGL",
                  "static void *volatile copy;\n" ALLOCATE(
                      "(allocate)copy") "\n"
                                        "__attribute__((constructor)) void start(void) { copy = "
                                        "glTexImage2D; }");
    CHECK_TEXT(signs_of(log_of("gl-game plug_in=./copies.so"), "allocated_mib"), "---------");
}

/* The loader's lock is held while a constructor runs. */
TEST(a_swap_does_not_wait_for_a_constructor_that_waits_for_it)
{
    display_start();
    build_library(
        "waits.so", "-lGL",
        "#include <fcntl.h>\n#include <stdlib.h>\n#include <unistd.h>\nvoid glTexImage2D();\n"
        "void unused(void) { glTexImage2D(); }\n"
        "__attribute__((constructor)) void start(void) { close(creat(\"begun\", 0600));\n"
        "  for (int i = 0; access(\"swapped\", F_OK); i++, usleep(1000))\n"
        "    if (i == 20000) abort(); }");
    build_library(
        "swaps.so", "-pthread -lGL",
        "#include <GL/glx.h>\n#include <fcntl.h>\n#include <pthread.h>\n#include <unistd.h>\n"
        "static void *load(void *path) { return dlopen(path, RTLD_NOW); }\n"
        "void play(long frame) { pthread_t loader; if (frame != 4) return;\n"
        "  Display *display = glXGetCurrentDisplay();\n"
        "  glXSwapBuffers(display, glXGetCurrentDrawable());\n"
        "  pthread_create(&loader, 0, load, \"./waits.so\");\n"
        "  while (access(\"begun\", F_OK)) usleep(1000);\n"
        "  glXSwapBuffers(display, glXGetCurrentDrawable());\n"
        "  close(creat(\"swapped\", 0600)); pthread_join(loader, 0); }");
    CHECK_TEXT(signs_of(log_of("gl-game plug_in=./swaps.so"), "allocated_mib"), "0000-------");
}

TEST(a_library_loaded_below_its_preferred_address_is_timed)
{
    display_start();
    build_library("high.so", "-Wl,-Ttext-segment=0xfff0000000000000 -lGL",
                  ALLOCATE("glTexImage2D"));
    CHECK_TEXT(signs_of(log_of("gl-game plug_in=./high.so"), "allocated_mib"), "000+0+000");
}

TEST(a_program_drawn_in_immediate_mode_stops_being_new)
{
    display_start();
    build_library("immediate.so", "-lGL",
                  "#define GL_GLEXT_PROTOTYPES\n#include <GL/gl.h>\n"
                  "void play(long frame) { static int own; int other;\n"
                  "  glGetIntegerv(GL_CURRENT_PROGRAM, &other);\n"
                  "  if (frame == 2) glLinkProgram(own = glCreateProgram());\n"
                  "  glUseProgram(own); glBegin(GL_POINTS); glVertex2f(0, 0); glEnd();\n"
                  "  glUseProgram(other); }");
    CHECK_TEXT(signs_of(log_of("gl-game plug_in=./immediate.so"), "compile_ms"), "0+0000000");
}

TEST(calls_are_timed_after_a_debug_callback_has_jumped_out_of_one)
{
    display_start();
    build_library("jumps.so", "-lGL",
                  "#define GL_GLEXT_PROTOTYPES\n#include <GL/gl.h>\n#include <setjmp.h>\n"
                  "static jmp_buf back; static void jump() { longjmp(back, 1); }\n"
                  "void play(long frame) { if (frame != 2) return;\n"
                  "  glEnable(GL_DEBUG_OUTPUT); glDebugMessageCallback((GLDEBUGPROC)jump, 0);\n"
                  "  if (!setjmp(back)) glBufferData(0, 1, 0, 0);\n"
                  "  glDebugMessageCallback(0, 0); glGetError(); }");
    CHECK_TEXT(signs_of(log_of("gl-game plug_in=./jumps.so stall=allocate"), "allocated_mib"),
               "0-0+00000");
}

/* Mesa lets a user rename the driver. */
TEST(zink_has_no_compile_time)
{
    display_start();
    const struct table *log = log_of("env force_gl_renderer=zink gl-game stall=link");
    CHECK_TEXT(signs_of(log, "compile_ms"), "---------");
    CHECK_TEXT(signs_of(log, "compiles"), "000+00000");
}

TEST(a_program_that_links_to_opengl_is_timed_from_the_start)
{
    static const char *const ways[] = {"-no-pie -fno-pie", "-pie -fpie -Wl,-z,now,-z,relro"};
    display_start();
    test_setenv("LSAN_OPTIONS", "detect_leaks=0"); /* the driver leaks */
    test_write(
        "game.c",
        ALLOCATE(
            "glTexImage2D") "\nint main(void) { Display *d = XOpenDisplay(0);\n"
                            "XVisualInfo *v = glXChooseVisual(d, 0, (int[]){GLX_RGBA, "
                            "GLX_DOUBLEBUFFER, 0});\n"
                            "Window r = DefaultRootWindow(d);\n"
                            "XSetWindowAttributes a = {.colormap = XCreateColormap(d, r, "
                            "v->visual, 0)};\n"
                            "Window w = XCreateWindow(d, r, 0, 0, 64, 64, 0, v->depth, "
                            "InputOutput, v->visual,"
                            " CWColormap | CWBorderPixel, &a);\n"
                            "glXMakeCurrent(d, w, glXCreateContext(d, v, 0, 1)); play(4);\n"
                            "for (int i = 0; i < 10; i++) { play(i); glXSwapBuffers(d, w); } }\n");
    for (size_t i = 0; i < GG_COUNT(ways); i++) {
        CHECK_EXIT(process_run("cc %s -o game game.c -lGL -lX11", ways[i]), 0);
        const struct table *log = log_of("./game");
        CHECK_EQUAL(table_number(log, 0, "allocated_mib"), 1);
        CHECK_TEXT(signs_of(log, "allocated_mib"), "000+0+000");
    }
}

TEST(calls_that_we_cannot_see_leave_their_cells_empty)
{
    static const char *const sources[] = {
        "void glTexImage2D();\nvoid *table[] = {glTexImage2D};\n"
        "void play(long frame) { (void)frame; }",
        "void glTexImage2D();\nvoid *play(void) { dlerror(); return glTexImage2D; }",
        ALLOCATE("(allocate)dlsym(RTLD_NEXT, \"glTexImage2D\")"),
    };
    display_start();
    for (size_t i = 0; i < GG_COUNT(sources); i++) {
        build_library("unseen.so", "-Wl,--no-as-needed -lGL", sources[i]);
        const struct table *log = log_of("gl-game plug_in=./unseen.so");
        CHECK_TEXT(signs_of(log, "allocation_ms") + 3, "------");
        CHECK_TEXT(signs_of(log, "compile_ms"), "000000000");
    }
}

/* Under GLX, Mesa 22 itself makes its OpenGL functions global. */
TEST(a_variable_with_a_functions_name_is_left_alone)
{
    display_start();
    build_library("libloader.so", "", "long glCompileShader = 7, glDrawArrays = 7;");
    build_library("user.so", "-L. -lloader -Wl,-rpath,'$ORIGIN'",
                  "#include <stdlib.h>\nextern long glCompileShader, glDrawArrays;\n"
                  "void play(long frame) { if (glCompileShader++ != 7 + frame || "
                  "glDrawArrays++ != 7 + frame) abort(); }");
    CHECK_TEXT(signs_of(log_of("gl-game egl=1 plug_in=./user.so"), "compile_ms"), "000000000");
}

TEST(dlsym_finds_a_variable_with_a_functions_name)
{
    display_start();
    build_library("finds.so", "",
                  "#include <stdlib.h>\nlong glDrawArrays = 7;\n"
                  "void play(long frame) { void *self = dlopen(\"./finds.so\", RTLD_LAZY);\n"
                  "  if (*(long *)dlsym(self, \"glDrawArrays\") != 7) abort(); }");
    CHECK_EQUAL(log_of("gl-game plug_in=./finds.so")->rows, FRAMES);
}

TEST(a_library_keeps_an_opengl_of_its_own)
{
    display_start();
    build_library("libown.so", "", "long finishes; void glFinish(void) { finishes++; }");
    build_library("user.so", "-L. -lown -Wl,-rpath,'$ORIGIN'",
                  "#include <stdlib.h>\nextern long finishes; void glFinish(void);\n"
                  "void play(long frame) { if (frame > 2 && (glFinish(), finishes != frame - 2)) "
                  "abort(); }");
    CHECK_EQUAL(log_of("gl-game egl=1 plug_in=./user.so")->rows, FRAMES);
}

#define DECLARATION(visibility, result, name, handler, parameters, arguments)                      \
#result " " #name #parameters ";\n",

/* A wrong parameter would corrupt the game's call. Here it conflicts with the header's. */
TEST(each_hook_has_the_parameters_that_khronos_declares)
{
    static const char *const lines[] = {GG_GL_TIMED_HOOKS(DECLARATION)};
    const char *source = "#define GL_GLEXT_PROTOTYPES\n#include <GL/gl.h>\n";
    for (size_t i = 0; i < GG_COUNT(lines); i++)
        source = test_format("%s%s", source, lines[i]);
    test_write("check.c", source);
    CHECK_EXIT(process_run("cc -fsyntax-only check.c"), 0);
}
