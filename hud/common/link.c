#include "hud/common/link.h"

#include "common/base/macros.h"
#include "hud/common/program-name.h"
#include "hud/common/thread-slot.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define UNREAD_TIMEOUT_NS (GG_SECOND / 2)
/* Without the socket, a monitor counts as dead after this many such timeouts in a row. */
#define MAX_UNREAD_TIMEOUTS 10

static struct {
    pthread_mutex_t lock; /* held by gg_link_open() and gg_link_watch() */
    struct gg_shared *_Atomic shared;
    bool connected; /* stays set after the link has ended */
    bool refused;
    char refused_engine[sizeof((struct gg_hello){0}.engine)];
    bool has_capture;
    int socket;
    ino_t socket_inode;
    _Atomic uint32_t events_written;
    uint32_t events_read;
    uint64_t read_ns; /* when events_read was last seen to change */
    unsigned unread_timeouts;
} self = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct gg_thread_slot thread_id;

uint64_t gg_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * GG_SECOND + (uint64_t)now.tv_nsec;
}

uint32_t gg_thread_id(void)
{
    uintptr_t id = (uintptr_t)gg_thread_slot_get(&thread_id);
    if (!id) {
        id = (uintptr_t)syscall(SYS_gettid);
        gg_thread_slot_set(&thread_id, (void *)id);
    }
    return (uint32_t)id;
}

/* This file uses raw system calls for functions whose glibc symbol is newer than 2.17, so that the
 * OpenGL hook loads in any program that inherits the preload. */
static bool raw_fstat(int descriptor, struct stat *status)
{
#if defined __x86_64__
    return syscall(SYS_fstat, descriptor, status) == 0;
#elif defined __i386__ && !defined _TIME_BITS
    return syscall(SYS_fstat64, descriptor, status) == 0;
#else
    return fstat(descriptor, status) == 0;
#endif
}

/* Some programs close every descriptor, and may then reuse our socket's number. */
static bool socket_is_ours(void)
{
    struct stat status;
    return self.connected && raw_fstat(self.socket, &status) && S_ISSOCK(status.st_mode) &&
           status.st_ino == self.socket_inode;
}

static void end_link(void)
{
    self.shared = NULL;
    if (socket_is_ours())
        close(self.socket);
}

static void reset_after_fork(void)
{
    int saved_errno = errno;
    end_link();
    self.connected = false;
    self.events_written = 0;
    pthread_mutex_init(&self.lock, NULL);
    if (gg_thread_slot_get(&thread_id))
        gg_thread_slot_set(&thread_id, NULL);
    errno = saved_errno;
}

static void record_exit(int status, void *unused)
{
    (void)unused;
    struct gg_shared *shared = gg_link_shared();
    if (!shared)
        return;
    atomic_compare_exchange_strong(&shared->status.closed_ns, &(uint64_t){0}, gg_clock_ns());
    shared->status.exit_status = (uint32_t)status;
    shared->status.exited = 1;
}

static void init_process(void)
{
    /* Unlike a destructor, this runs before the game's static objects are destroyed. */
    on_exit(record_exit, NULL);
    pthread_atfork(NULL, NULL, reset_after_fork);
}

/* Moves a descriptor above 2. A program that was started with a standard stream closed would
 * otherwise print into it. */
static int above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = (int)syscall(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static int connect_to_monitor(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char *name = address.sun_path + 1;
    const size_t capacity = sizeof address.sun_path - 1;
    const char *chosen = secure_getenv(GG_SOCKET_VARIABLE);
    int length = chosen && *chosen ? snprintf(name, capacity, "%s", chosen)
                                   : snprintf(name, capacity, GG_DEFAULT_SOCKET_FORMAT, geteuid());
    if (length < 0 || (size_t)length >= capacity)
        return -1;

    int peer =
        above_standard_streams(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (peer < 0)
        return -1;
    struct ucred owner;
    socklen_t owner_size = sizeof owner;
    socklen_t address_size =
        (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    if (connect(peer, (struct sockaddr *)&address, address_size) == 0 &&
        getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &owner, &owner_size) == 0 &&
        owner.uid == geteuid())
        return peer;
    close(peer);
    return -1;
}

static bool send_hello(int peer, enum gg_api api, const char *engine, int memory)
{
    struct gg_hello hello = {
        GG_PROTOCOL_MAGIC, GG_PROTOCOL_VERSION, api, sizeof(void *) * 8, "", ""};
    snprintf(hello.engine, sizeof hello.engine, "%s", engine);
    gg_program_name(hello.program, sizeof hello.program);
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&hello, sizeof hello},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof memory);
    memcpy(CMSG_DATA(rights), &memory, sizeof memory);
    return sendmsg(peer, &message, MSG_NOSIGNAL) == (ssize_t)sizeof hello;
}

/* Growing a file past RLIMIT_FSIZE raises SIGXFSZ, even for a memfd. */
static bool file_size_allowed(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= size;
}

/* What is mapped at first: a game may lack the address space for the capture area. */
#define HEAD_SIZE offsetof(struct gg_shared, capture)

static struct gg_shared *share_memory(int peer, enum gg_api api, const char *engine)
{
    const size_t size = sizeof(struct gg_shared);
    if (!file_size_allowed(size))
        return NULL;
    int memory = above_standard_streams(
        (int)syscall(SYS_memfd_create, "gpugauge", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (memory < 0)
        return NULL;
    void *shared = MAP_FAILED;
    if (ftruncate(memory, (off_t)size) == 0 &&
        syscall(SYS_fcntl, memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        shared = mmap(NULL, HEAD_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (shared != MAP_FAILED && !send_hello(peer, api, engine, memory)) {
        munmap(shared, HEAD_SIZE);
        shared = MAP_FAILED;
    }
    close(memory);
    if (shared == MAP_FAILED)
        return NULL;
    madvise(shared, HEAD_SIZE, MADV_DONTDUMP);
    return shared;
}

/* False if the monitor hung up. A timeout counts as acceptance. */
static bool await_answer(int peer)
{
    const uint64_t deadline_ns = gg_clock_ns() + GG_ANSWER_TIMEOUT_MS * GG_MILLISECOND;
    for (uint64_t now_ns; (now_ns = gg_clock_ns()) < deadline_ns;) {
        struct pollfd wanted = {peer, POLLIN, 0};
        int ready = poll(&wanted, 1, (int)((deadline_ns - now_ns) / GG_MILLISECOND));
        char answer;
        if (ready > 0)
            return recv(peer, &answer, 1, 0) == 1;
        if (ready == 0 || errno != EINTR)
            break;
    }
    return true;
}

/* Returns the memory's new address. A 32-bit game is short of address space, so it maps the area
 * only if the monitor wants captures. */
static struct gg_shared *map_capture_area(struct gg_shared *head)
{
    const bool is_wanted = sizeof(void *) > 4 || (head->control.features & GG_FEATURE_CAPTURE);
    void *whole = is_wanted ? mremap(head, HEAD_SIZE, sizeof *head, MREMAP_MAYMOVE) : MAP_FAILED;
    self.has_capture = whole != MAP_FAILED;
    return self.has_capture ? whole : head;
}

static void open_link(enum gg_api api, const char *engine)
{
    int peer = connect_to_monitor();
    if (peer < 0)
        return;
    struct stat status;
    struct gg_shared *shared = raw_fstat(peer, &status) ? share_memory(peer, api, engine) : NULL;
    if (!shared) {
        close(peer);
        return;
    }
    self.socket = peer;
    self.socket_inode = status.st_ino;
    self.connected = true;
    self.refused = !await_answer(peer) || shared->control.state == GG_LINK_CLOSED;
    if (!self.refused) {
        self.read_ns = gg_clock_ns();
        self.shared = map_capture_area(shared);
    } else {
        snprintf(self.refused_engine, sizeof self.refused_engine, "%s", engine);
        end_link();
        munmap(shared, HEAD_SIZE);
    }
}

/* The monitor may refuse a UI toolkit's engine, but accept the game's engine that starts later in
 * the same process. */
static bool may_reconnect(const char *engine)
{
    return self.refused &&
           strncmp(engine, self.refused_engine, sizeof self.refused_engine - 1) != 0;
}

bool gg_link_open(enum gg_api api, const char *engine)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, init_process);
    pthread_mutex_lock(&self.lock);
    if (!self.connected || may_reconnect(engine))
        open_link(api, engine);
    pthread_mutex_unlock(&self.lock);
    errno = saved_errno;
    return gg_link_shared();
}

struct gg_shared *gg_link_shared(void)
{
    struct gg_shared *shared = self.shared;
    return shared && shared->control.state != GG_LINK_CLOSED ? shared : NULL;
}

struct gg_capture *gg_link_capture(void)
{
    struct gg_shared *shared = gg_link_shared();
    return shared && self.has_capture ? &shared->capture : NULL;
}

bool gg_link_wants(uint32_t features)
{
    const struct gg_shared *shared = gg_link_shared();
    return shared && (shared->control.features & features);
}

void gg_link_send(const struct gg_event *event)
{
    struct gg_shared *shared = gg_link_shared();
    if (!shared)
        return;
    uint32_t index;
    do {
        /* Load the read count first, so that it cannot be ahead of `index`. */
        uint32_t read = shared->control.events_read;
        index = self.events_written;
        if (index - read >= GG_EVENT_CAPACITY) {
            shared->status.events_dropped++;
            return;
        }
    } while (!atomic_compare_exchange_weak(&self.events_written, &index, index + 1));

    struct gg_event *slot = &shared->events[index % GG_EVENT_CAPACITY];
    const size_t start = offsetof(struct gg_event, type);
    memcpy((char *)slot + start, (const char *)event + start, sizeof *event - start);
    atomic_store_explicit(&slot->sequence, index + 1, memory_order_release);
}

/* Opens no new socket: a game that closes descriptors which are not its own could take that one's
 * number while we use it. */
static bool monitor_is_dead(void)
{
    if (socket_is_ours())
        return poll(&(struct pollfd){self.socket, POLLRDHUP, 0}, 1, 0) > 0;
    return ++self.unread_timeouts >= MAX_UNREAD_TIMEOUTS;
}

void gg_link_watch(uint64_t now_ns)
{
    struct gg_shared *shared = gg_link_shared();
    if (!shared || pthread_mutex_trylock(&self.lock) != 0)
        return;
    uint32_t read = shared->control.events_read;
    if (read != self.events_read) {
        self.events_read = read;
        self.read_ns = now_ns;
        self.unread_timeouts = 0;
    } else if (now_ns > self.read_ns + UNREAD_TIMEOUT_NS) {
        int saved_errno = errno;
        self.read_ns = now_ns;
        if (monitor_is_dead()) {
            shared->status.abandoned = 1;
            end_link();
        }
        errno = saved_errno;
    }
    pthread_mutex_unlock(&self.lock);
}
