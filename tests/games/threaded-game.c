/* A game with the real hooks' frame code and no graphics: threaded-game MODE THREAD_NAME
 *
 *   plain    each frame waits for 20 ms of the named thread's work
 *   raised   likewise, with the main thread alone at a high priority
 *   sandbox  likewise, under a seccomp filter like Chromium's, which kills on a foreign CPU clock
 *   stutter  the main thread is half busy, and one frame waits for 60 ms of that thread's work
 *   nice     frames wait on a timer, beside that thread, which always spins at a low priority */
#include "common/base/macros.h"
#include "hud/common/frame.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

enum {
    FRAMES = 50,
    STUTTER_FRAME = 30,
    FRAME_MS = 20,
};

static const char *mode;
static sem_t start, done;

static bool is_mode(const char *name)
{
    return strcmp(mode, name) == 0;
}

static uint64_t thread_cpu_ns(void)
{
    struct timespec ran;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ran);
    return (uint64_t)ran.tv_sec * GG_SECOND + (uint64_t)ran.tv_nsec;
}

static void spin(uint64_t ms)
{
    const uint64_t until_ns = thread_cpu_ns() + ms * GG_MILLISECOND;
    while (thread_cpu_ns() < until_ns)
        continue;
}

static void *work(void *name)
{
    prctl(PR_SET_NAME, name);
    if (is_mode("nice"))
        setpriority(PRIO_PROCESS, 0, 19);
    const uint64_t work_ms = is_mode("stutter") ? 3 * FRAME_MS : FRAME_MS;
    while (is_mode("nice") || sem_wait(&start) == 0) {
        spin(work_ms);
        sem_post(&done);
    }
    return NULL;
}

static bool enter_sandbox(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 1u << 31, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){GG_COUNT(code), code}) ==
               0;
}

int main(int argc, char **argv)
{
    pthread_t worker;
    if (argc != 3)
        return EXIT_FAILURE;
    mode = argv[1];
    if (sem_init(&start, 0, 0) || sem_init(&done, 0, 0) ||
        pthread_create(&worker, NULL, work, argv[2]) || !gg_link_open(GG_API_VULKAN, "") ||
        (is_mode("raised") && setpriority(PRIO_PROCESS, 0, -10)) ||
        (is_mode("sandbox") && !enter_sandbox()))
        return EXIT_FAILURE;
    gg_frame_set_device(1, &(struct gg_device){.flags = GG_DEVICE_SOFTWARE | GG_DEVICE_TIMESTAMPS});
    for (int frame = 0; frame < FRAMES; frame++) {
        if (is_mode("stutter"))
            spin(FRAME_MS);
        if (is_mode("nice") || (is_mode("stutter") && frame != STUTTER_FRAME)) {
            poll(&(struct pollfd){.fd = -1}, 1, FRAME_MS);
        } else {
            sem_post(&start);
            sem_wait(&done);
        }
        gg_frame_present(gg_clock_ns(), 1, 64, 64, 0, 0);
    }
    return EXIT_SUCCESS;
}
