/* usage: stage COMMAND...
 * Runs a command that starts a game of tests/games/truth/stalls/, and does for that game what must
 * happen outside it: it evicts files, crowds a CPU, and puts the slow driver below our hooks. The
 * files, of 512 MiB in all, are in the current folder and have no name there. */
#include "tests/stage/stage.h"

#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Enough that a thread of equal priority waits some 100 ms for its turn. */
    COMPETITORS = 64,
    POLL_US = 1000,
    PIECE_SIZE = 1 << 20,
};

static struct stage *stage;
static int files[STAGE_FILES];
static struct crowd {
    sem_t start;
    _Atomic int64_t end_us;
} * crowd;

static void require(bool succeeded, const char *what)
{
    if (!succeeded)
        err(EXIT_FAILURE, "%s", what);
}

static int64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void *map(int file, size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    require(start != MAP_FAILED, "mmap");
    return start;
}

/* Others open our files through /proc, so that none is left behind however we end. */
static void name_file(char path[STAGE_PATH_SIZE], int file)
{
    snprintf(path, STAGE_PATH_SIZE, "/proc/%d/fd/%d", getpid(), file);
}

static void share_stage(void)
{
    const int file = memfd_create("stage", MFD_CLOEXEC);
    require(file >= 0 && ftruncate(file, sizeof *stage) == 0, "memfd_create");
    stage = map(file, sizeof *stage);
    char path[STAGE_PATH_SIZE];
    name_file(path, file);
    setenv(STAGE_VARIABLE, path, 1);
}

static void choose_cpus(void)
{
    cpu_set_t allowed;
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    if (CPU_COUNT(&allowed) < 2)
        errx(EXIT_FAILURE, "a decoy needs a second CPU");
    while (!CPU_ISSET(stage->other_cpu, &allowed))
        stage->other_cpu++;
    for (stage->game_cpu = stage->other_cpu + 1; !CPU_ISSET(stage->game_cpu, &allowed);)
        stage->game_cpu++;
}

static void pin(unsigned cpu)
{
    cpu_set_t set = {0};
    CPU_SET(cpu, &set);
    require(sched_setaffinity(0, sizeof set, &set) == 0, "sched_setaffinity");
}

static void evict_files(void)
{
    for (size_t i = 0; i < STAGE_FILES; i++)
        posix_fadvise(files[i], 0, 0, POSIX_FADV_DONTNEED);
}

static bool is_on_disk(const char *path, int file)
{
    void *start = map(file, 1);
    unsigned char resident = 1;
    mincore(start, 1, &resident);
    munmap(start, 1);
    const int direct = open(path, O_RDONLY | O_DIRECT);
    return direct >= 0 && close(direct) == 0 && !(resident & 1);
}

static void write_files(void)
{
    /* Random, because a file system may compress. */
    static uint32_t piece[PIECE_SIZE / sizeof(uint32_t)];
    for (size_t i = 0; i < sizeof piece / sizeof *piece; i++)
        piece[i] = (uint32_t)mrand48();
    for (size_t i = 0; i < STAGE_FILES; i++) {
        char name[] = "stage-XXXXXX";
        files[i] = mkostemp(name, O_CLOEXEC);
        require(files[i] >= 0 && unlink(name) == 0, "a file in the current folder");
        for (size_t size = 0; size < STAGE_FILE_SIZE; size += sizeof piece)
            require(write(files[i], piece, sizeof piece) == sizeof piece, "write");
        require(fdatasync(files[i]) == 0, "fdatasync");
        name_file(stage->paths[i], files[i]);
    }
    evict_files();
    stage->has_disk = is_on_disk(stage->paths[0], files[0]);
}

/* Returns 0 in the child, which ends with us. */
static pid_t fork_follower(int last_signal)
{
    const pid_t parent = getpid(), child = fork();
    require(child >= 0, "fork");
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, last_signal) < 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

static _Noreturn void compete(void)
{
    prctl(PR_SET_NAME, "competitor");
    pin(stage->game_cpu);
    for (;;) {
        sem_wait(&crowd->start);
        while (now_us() < crowd->end_us)
            continue;
    }
}

static void start_competitors(void)
{
    crowd = map(-1, sizeof *crowd);
    sem_init(&crowd->start, 1, 0);
    for (int i = 0; i < COMPETITORS; i++) {
        if (fork_follower(SIGKILL) == 0)
            compete();
    }
}

static _Noreturn void run(char **command)
{
    char *program = realpath("/proc/self/exe", NULL), *library;
    require(program, "/proc/self/exe");
    const char *folder = dirname(program);
    require(asprintf(&library, "%s/slow-driver.so", folder) > 0, "asprintf");
    setenv("LD_PRELOAD", library, 1);
    setenv("VK_LAYER_PATH", folder, 1);
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_GPUGAUGE_slow_driver", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    setenv("DXVK_STATE_CACHE", "0", 1);
    setenv("DXVK_SHADER_CACHE", "0", 1);
    execvp(command[0], command);
    err(127, "%s", command[0]);
}

static void serve(void)
{
    if (stage->evict) {
        evict_files();
        stage->evict = 0;
    }
    if (stage->compete_us) {
        crowd->end_us = now_us() + stage->compete_us;
        for (int i = 0; i < COMPETITORS; i++)
            sem_post(&crowd->start);
        stage->compete_us = 0;
    }
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: stage COMMAND...");
    share_stage();
    choose_cpus();
    write_files();
    start_competitors();
    const pid_t child = fork_follower(SIGTERM);
    if (child == 0)
        run(argv + 1);
    pin(stage->other_cpu);
    int status;
    /* It polls, because a Windows game has no way to wake a Linux process. */
    for (pid_t ended; (ended = waitpid(child, &status, WNOHANG)) != child; usleep(POLL_US)) {
        require(ended == 0, "waitpid");
        serve();
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
