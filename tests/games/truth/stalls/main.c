/* Games whose stutters have a known cause: stall-vulkan, stall-opengl and stall-d3d11.exe. They run
 * at 60 FPS, plant one stall every half second or so, and write down what they planted. They need
 * tests/stage/ around them:
 *
 *   stage gpugauge run --log log.csv -- stall-API [OPTION VALUE]...
 *   awk -f score.awk truth.csv log.csv
 *
 *   --plants A,B  names or causes from plants.c; by default all
 *   --decoys A,B  names from decoys.c, "none" among them; by default all
 *   --count N     how often each plant meets each decoy; 1
 *   --seed N      for the order, lengths and pauses; 1
 *   --truth FILE  truth.csv
 *   --thread NAME plays on a thread of that name, while the main thread spins for nothing
 *
 * In the truth, `asked_ms` is the seeded length, and `measured_ms` is the longest frame that the
 * game saw from `frame` to `last_frame`, which count from 0 as in the log. A stall that needs a
 * disk and has none is at frame 0. */
#include "tests/games/truth/stalls/stalls.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PERIOD_NS = SECOND / 60,
    LOGIC_NS = 2 * MILLISECOND,
    WARM_UP_FRAMES = 75,
    /* A queue of frames can pass a stall on to a later one. */
    STALL_FRAMES = 6,
    MIN_PAUSE_FRAMES = 10,
    MAX_PAUSE_FRAMES = 16,
    MIN_DECOY_MS = 20,
    MAX_DECOY_MS = 250,
    MAX_PLANTS = 32,
    MAX_DECOYS = 8,
};

#define CONSTANT_DECOY_NS ((int64_t)SECOND * 1000000)

struct stage *stage;
static const char *plant_names = "", *decoy_names = "", *count_text = "1", *seed_text = "1",
                  *truth_path = "truth.csv", *thread_name;
static FILE *truth;
static uint64_t random_state;
static long frames;
static int64_t first_present_ns, last_present_ns, due_ns;

/* Knuth's linear congruential generator, so that a seed means the same on Windows. */
static unsigned random_between(unsigned least, unsigned most)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return least + (unsigned)(random_state >> 33) % (most - least + 1);
}

static void begin_frame(void)
{
    sleep_ns(due_ns - now_ns());
    const int64_t now = now_ns();
    due_ns = (now - due_ns < PERIOD_NS / 2 ? due_ns : now) + PERIOD_NS;
    renderer_begin_frame();
}

/* Returns the time since the last frame's end. */
static int64_t end_frame(void)
{
    spin_for(LOGIC_NS);
    renderer_draw(1);
    renderer_present();
    const int64_t before_ns = last_present_ns;
    last_present_ns = now_ns();
    if (frames++ == 0)
        first_present_ns = last_present_ns;
    return last_present_ns - before_ns;
}

static int64_t play_frame(void)
{
    begin_frame();
    return end_frame();
}

static void play_frames(unsigned count)
{
    while (count--)
        play_frame();
}

/* Plays on until nothing is left of a stall and its decoy, and then a little longer. */
static void recover(struct worker *burst, bool read_disk)
{
    const long end = frames + (long)random_between(MIN_PAUSE_FRAMES, MAX_PAUSE_FRAMES);
    while (plants_tidy() || (burst && !worker_is_idle(burst)))
        play_frame();
    stage->evict = read_disk;
    while (stage->evict)
        play_frame();
    do
        play_frame();
    while (frames < end);
}

static void plant_stall(const struct plant *plant, const struct decoy *decoy, struct worker *burst)
{
    const unsigned asked_ms = random_between(MIN_STALL_MS, MAX_STALL_MS);
    const unsigned decoy_ms = random_between(MIN_DECOY_MS, MAX_DECOY_MS);
    const bool reads_disk = plant->reads_disk || decoy->reads_disk;
    fprintf(truth, "%s,%s,%s,%s,%u,", plant->name, decoy->name, plant->cause,
            plant->thread ? plant->thread : "", asked_ms);
    if (reads_disk && !stage->has_disk) {
        fputs(",0,0,\n", truth);
        return;
    }

    begin_frame();
    const long first_frame = frames;
    const int64_t begin_ns = now_ns();
    if (burst)
        worker_post(burst, (int64_t)(decoy->mimics ? asked_ms : decoy_ms) * MILLISECOND);
    plant->stall((int64_t)asked_ms * MILLISECOND);
    int64_t longest_ns = end_frame();
    for (int i = 1; i < STALL_FRAMES; i++) {
        const int64_t ns = play_frame();
        longest_ns = ns > longest_ns ? ns : longest_ns;
    }
    fprintf(truth, "%.1f,%ld,%ld,%.3f\n", (double)longest_ns / MILLISECOND, first_frame, frames - 1,
            (double)(begin_ns - first_present_ns) / SECOND);
    recover(burst, reads_disk);
}

static void plant_beside(const struct decoy *decoy, struct worker *worker,
                         const struct plant **plants, unsigned plant_count)
{
    if (decoy->constant) {
        worker_post(worker, CONSTANT_DECOY_NS);
        play_frames(WARM_UP_FRAMES);
    }
    for (long round = strtol(count_text, NULL, 10); round > 0; round--) {
        for (unsigned left = plant_count; left > 0; left--) {
            const unsigned pick = random_between(0, left - 1);
            const struct plant *plant = plants[pick];
            plants[pick] = plants[left - 1];
            plants[left - 1] = plant;
            plant_stall(plant, decoy, decoy->constant ? NULL : worker);
        }
    }
    if (worker)
        worker_wait(worker, true);
}

/* Whether a list with commas has the name. An empty list has all. */
static bool lists(const char *list, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at++) {
        if ((at == list || at[-1] == ',') && (at[length] == ',' || !at[length]))
            return true;
    }
    return !*list;
}

static void require_known(const char *list, const struct plant *plants)
{
    for (const char *at = list; *at; at += *at == ',') {
        const int length = (int)strcspn(at, ",");
        char name[64], complaint[128];
        snprintf(name, sizeof name, "%.*s", length, at);
        bool known = false;
        for (const struct plant *plant = plants; plant && plant->name; plant++)
            known |= strcmp(name, plant->name) == 0 || strcmp(name, plant->cause) == 0;
        for (const struct decoy *decoy = decoys; !plants && decoy->name; decoy++)
            known |= strcmp(name, decoy->name) == 0;
        snprintf(complaint, sizeof complaint, "there is no %s %s", plants ? "plant" : "decoy",
                 name);
        require(known, complaint);
        at += length;
    }
}

static void parse_arguments(char **arguments)
{
    static const struct {
        const char *name;
        const char **value;
    } options[] = {{"--plants", &plant_names}, {"--decoys", &decoy_names},
                   {"--count", &count_text},   {"--seed", &seed_text},
                   {"--truth", &truth_path},   {"--thread", &thread_name}};
    for (; *arguments; arguments += 2) {
        const char **value = NULL;
        for (size_t i = 0; i < sizeof options / sizeof *options; i++)
            value = strcmp(*arguments, options[i].name) == 0 ? options[i].value : value;
        require(value && arguments[1], "usage: stall-API [--plants A,B] [--decoys A,B] [--count N] "
                                       "[--seed N] [--truth FILE] [--thread NAME]");
        *value = arguments[1];
    }
    random_state = strtoull(seed_text, NULL, 10);
    require_known(decoy_names, NULL);
}

static const char *base_name(const char *path)
{
    for (const char *slash; (slash = strpbrk(path, "/\\"));)
        path = slash + 1;
    return path;
}

static _Noreturn void play(const char *own_name)
{
    truth = fopen(truth_path, "wb");
    require(truth, truth_path);
    /* The truth is written at the end, so that no frame waits for it. */
    static char buffer[MIB];
    setvbuf(truth, buffer, _IOFBF, sizeof buffer);
    fputs("plant,decoy,cause,thread,asked_ms,measured_ms,frame,last_frame,time_s\n", truth);

    renderer_init(LAYER_SIDE);
    renderer_begin_frame();
    const struct plant *all_plants = plants_init(own_name), *plants[MAX_PLANTS];
    require_known(plant_names, all_plants);
    unsigned plant_count = 0;
    for (const struct plant *plant = all_plants; plant->name; plant++) {
        if (plant->stall && (lists(plant_names, plant->name) || lists(plant_names, plant->cause)))
            plants[plant_count++] = plant;
    }
    struct worker *workers[MAX_DECOYS] = {0};
    for (size_t i = 0; decoys[i].name; i++)
        workers[i] = lists(decoy_names, decoys[i].name) ? decoy_start(&decoys[i]) : NULL;
    /* After the first frame, so that the driver's threads do not inherit it. */
    play_frame();
    system_pin_thread(stage->game_cpu);

    play_frames(WARM_UP_FRAMES);
    for (size_t i = 0; decoys[i].name; i++) {
        if (lists(decoy_names, decoys[i].name))
            plant_beside(&decoys[i], workers[i], plants, plant_count);
    }
    require(fclose(truth) == 0, truth_path);
    printf("%ld frames of %.1f ms\n", frames,
           (double)(last_present_ns - first_present_ns) / MILLISECOND / (double)frames);
    fflush(stdout);
    /* Drivers must be idle when the process exits. */
    renderer_set_fence();
    renderer_wait_for_fence();
    exit(EXIT_SUCCESS);
}

static void *play_on_thread(void *unused)
{
    (void)unused;
    name_this_thread(thread_name);
    play(thread_name);
}

int main(int argc, char **argv)
{
    (void)argc;
    parse_arguments(argv + 1);
    const char *stage_path = getenv(STAGE_VARIABLE);
    require(stage_path, "this game runs under build/tests/stage/stage");
    stage = system_map_file(stage_path, sizeof *stage, true);
    if (!thread_name)
        play(base_name(argv[0]));
    pthread_t thread;
    require(!pthread_create(&thread, NULL, play_on_thread, NULL), "a thread");
    system_pin_thread(stage->other_cpu);
    for (;;)
        spin_for(SECOND);
}
