#include "tests/games/truth/stalls/stalls.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    READ_SIZE = 4 * PAGE,
    READ_PIECES = STAGE_FILE_SIZE / READ_SIZE,
    FILE_PAGES = STAGE_FILE_SIZE / PAGE,
    /* A prime, so that steps of this many pieces or pages visit each one once. */
    STRIDE = 4099,
    BLOCK_SIZE = 16 * MIB,
    MAX_BLOCKS = 64,
    CALIBRATION_MS = 60,
};

#define WORKER_NAME "pathfinding"

static unsigned calibrated_layers;
static struct worker *pathfinder, *saver;
static pthread_mutex_t world_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t world_locked;
static _Atomic int64_t saving_ns;
static volatile char *mapped_file;
static char *blocks[MAX_BLOCKS];
static size_t block_count;

static void queue_heavy_draws(int64_t ns)
{
    renderer_draw((unsigned)(calibrated_layers * ns / MILLISECOND / CALIBRATION_MS));
}

/* It also calibrates anew, because a shared machine's speed can change threefold within seconds. */
static void wait_for_heavy_draws(int64_t ns)
{
    const int64_t start_ns = now_ns();
    queue_heavy_draws(ns);
    renderer_set_fence();
    renderer_wait_for_fence();
    calibrated_layers = (unsigned)(calibrated_layers * ns / (now_ns() - start_ns)) + 2;
}

static void find_path(void)
{
    spin_for(MILLISECOND);
}

static void wait_for_worker(int64_t ns)
{
    worker_post(pathfinder, ns);
    worker_wait(pathfinder, false);
}

static void touch_evicted_file(int64_t ns)
{
    const int64_t end_ns = now_ns() + ns;
    mapped_file = system_map_file(stage->paths[STAGE_LEVEL_FILE], STAGE_FILE_SIZE, false);
    for (size_t i = 0; i < FILE_PAGES && now_ns() < end_ns; i++)
        (void)mapped_file[i * STRIDE % FILE_PAGES * PAGE];
}

static void touch_fresh_memory(int64_t ns)
{
    for (const int64_t end_ns = now_ns() + ns; block_count < MAX_BLOCKS && now_ns() < end_ns;) {
        volatile char *block = blocks[block_count++] = system_allocate(BLOCK_SIZE);
        for (size_t at = 0; at < BLOCK_SIZE && now_ns() < end_ns; at += PAGE)
            block[at] = 1;
    }
}

void read_next_piece(int file, unsigned *pieces_read)
{
    char room[READ_SIZE + PAGE];
    char *aligned = room + -(uintptr_t)room % PAGE;
    const unsigned piece = (*pieces_read)++ * STRIDE % READ_PIECES;
    const off_t at = READ_SIZE * (off_t)piece;
    require(lseek(file, at, SEEK_SET) == at && read(file, aligned, READ_SIZE) == READ_SIZE, "read");
}

static void read_level(int64_t ns, bool direct)
{
    const int64_t end_ns = now_ns() + ns;
    const int file = system_open(stage->paths[STAGE_LEVEL_FILE], direct);
    for (unsigned pieces_read = 0; pieces_read < READ_PIECES && now_ns() < end_ns;)
        read_next_piece(file, &pieces_read);
    close(file);
}

static void read_evicted_file(int64_t ns)
{
    read_level(ns, false);
}

static void read_directly(int64_t ns)
{
    read_level(ns, true);
}

/* The frame's usual work follows, on a CPU that is now crowded. */
static void call_competitors(int64_t ns)
{
    stage->compete_us = (uint32_t)(ns / 1000);
    while (stage->compete_us)
        sleep_ns(MILLISECOND);
}

static void save_game(void)
{
    pthread_mutex_lock(&world_lock);
    sem_post(&world_locked);
    sleep_ns(saving_ns);
    pthread_mutex_unlock(&world_lock);
}

static void wait_for_lock(int64_t ns)
{
    saving_ns = ns;
    worker_post(saver, 0);
    wait_for(&world_locked);
    pthread_mutex_lock(&world_lock);
    pthread_mutex_unlock(&world_lock);
    worker_wait(saver, false);
}

static void delay_present(int64_t ns)
{
    stage->delay_us[STAGE_PRESENT] = (uint32_t)(ns / 1000);
}

static void delay_acquire(int64_t ns)
{
    stage->delay_us[STAGE_ACQUIRE] = (uint32_t)(ns / 1000);
}

static void delay_flush(int64_t ns)
{
    stage->delay_us[STAGE_UNFLUSHED_SWAP] = (uint32_t)(ns / 1000);
}

const struct plant *plants_init(const char *main_thread)
{
    calibrated_layers = layers_that_take((int64_t)CALIBRATION_MS * MILLISECOND);
    content.init();
    sem_init(&world_locked, 0, 0);
    pathfinder = worker_start(WORKER_NAME, stage->game_cpu, find_path);
    saver = worker_start("save-game", stage->game_cpu, save_game);
    wait_for(&world_locked);

    const char *compiler = content.compile_thread ? content.compile_thread : main_thread;
    const struct plant all[] = {
        {"gpu-queued", "gpu", .stall = queue_heavy_draws},
        {"gpu-fence", "gpu", .stall = wait_for_heavy_draws},
        {"cpu-main", "cpu", spin_for, .thread = main_thread},
        {"cpu-worker", "cpu", wait_for_worker, .thread = WORKER_NAME},
        {"compile", "compile", content.compile, .thread = compiler},
        {"compile-draw", "compile", content.compile_at_draw, .thread = compiler},
        {"allocation", "allocation", .stall = content.allocate},
        {"paging-file", "paging", touch_evicted_file, .reads_disk = true},
        {"paging-fresh", "paging", .stall = touch_fresh_memory},
        {"disk-evicted", "disk", read_evicted_file, .reads_disk = true},
        {"disk-direct", "disk", system_reads_directly ? read_directly : NULL, .reads_disk = true},
        {"preempted", "preempted", .stall = call_competitors},
        {"blocked-sleep", "blocked", .stall = sleep_ns},
        {"blocked-lock", "blocked", .stall = wait_for_lock},
        {"present", "present", .stall = delay_present},
        {"present-acquire", "present", .stall = content.acquires ? delay_acquire : NULL},
        {"present-early", "present", .stall = content.acquires ? NULL : delay_flush},
        {0},
    };
    static struct plant plants[sizeof all / sizeof *all];
    return memcpy(plants, all, sizeof all);
}

bool plants_tidy(void)
{
    if (mapped_file) {
        system_unmap_file((void *)mapped_file, STAGE_FILE_SIZE);
        mapped_file = NULL;
        return true;
    }
    if (block_count) {
        system_free(blocks[--block_count], BLOCK_SIZE);
        return true;
    }
    return content.free_some && content.free_some();
}
